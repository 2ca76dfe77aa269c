//! Amending: patches a completely evaluated store with the new output of one edited statement.
//!
//! This is sound if no later statement can tell the new output from the old. Both must have the same records by name,
//! class and layout, and values may differ only in records whose fields no later statement has read. The patched store
//! can be read, but not rolled back.

use std::ops::Range;
use std::sync::Arc;

use tdlens_syntax::{Location, Span};

use super::{
    ChainKind, ChainStep, Checkpoint, Head, Origin, RecordId, RecordKind, Relocation, Slot, State, Store, Value, Values,
};

/// What one statement has added to a store.
pub struct StatementOutput<'a> {
    pub store: &'a Store,
    pub from: Checkpoint,
    pub to: Checkpoint,
    pub statement: Location,
}

/// The range of indexes that a statement's output occupies in one part of its store.
macro_rules! range {
    ($output:expr, $part:ident) => {
        $output.from.$part..$output.to.$part
    };
}

impl Checkpoint {
    /// The lengths of the parts that the old and the new statement must grow equally, and of the parts that neither may
    /// grow. The pattern names every part of the store, so that a new part cannot be overlooked.
    fn layout(&self) -> ([u32; 12], [u32; 12]) {
        #[rustfmt::skip]
        let &Checkpoint {
            types, records, origins, joins, chains, arguments, mentions, field_writes, lookups_by_name, pending_lookups,
            variable_values, state: State { anonymous_names, .. },

            classes, class_names, replaced_classes, multiclasses, multiclass_names, globals, type_aliases, lost_names,
            findings, missing_names, repeated_files, messages_given,

            // Values, which `Import` copies, and the data that is derived from the records.
            nodes: _, items: _, text: _, slots: _, parents: _, records_before_type: _, record_types: _, defs: _,
            instances: _, merges: _, reads: _,
            // Scopes, which end with the statement.
            locals: _, variables: _, lets: _, defsets: _,
        } = self;
        #[rustfmt::skip]
        let must_grow_alike = [
            types, records, origins, joins, chains, arguments, mentions, field_writes, lookups_by_name, pending_lookups,
            variable_values, anonymous_names,
        ];
        #[rustfmt::skip]
        let must_not_grow = [
            classes, class_names, replaced_classes, multiclasses, multiclass_names, globals, type_aliases, lost_names,
            findings, missing_names, repeated_files, messages_given,
        ];
        (must_grow_alike, must_not_grow)
    }

    pub fn records(&self) -> u32 {
        self.records
    }
}

impl StatementOutput<'_> {
    /// Whether this output has the same records as `old`, apart from their values, and neither has any other effect.
    pub fn is_like(&self, old: &StatementOutput<'_>) -> bool {
        let is_alike = |id: RecordId| {
            let (now, before) = (self.store.record(id), old.store.record(id));
            (now.origin, now.chain, now.health, now.is_listed)
                == (before.origin, before.chain, before.health, before.is_listed)
                && self.store.record_name(id) == old.store.record_name(id)
                && self.store.parents[now.parents] == old.store.parents[before.parents]
                && (Arc::ptr_eq(&now.shape, &before.shape) || now.shape.fields() == before.shape.fields())
        };
        let effects = |state: &State| (state.errors, state.is_halted, state.has_unread_include);
        (self.from.layout(), self.to.layout(), self.from.nodes) == (old.from.layout(), old.to.layout(), old.from.nodes)
            && self.from.layout().1 == self.to.layout().1
            // The message of a later error may quote any value.
            && [&self.to.state, &old.to.state].iter().all(|state| effects(state) == effects(&old.store.state))
            && range!(self, types).all(|index| self.store.types[index] == old.store.types[index])
            && range!(self, records).map(RecordId).all(is_alike)
    }

    /// The old and the new span of each location in the statement that the rest of the store may refer to.
    pub fn relocations_from<'a>(&'a self, old: &'a StatementOutput<'_>) -> impl Iterator<Item = [Span; 2]> {
        let inside = old.places().zip(self.places()).filter(|&(before, _)| old.statement.covers(before));
        inside.map(|(before, now)| [before.span, now.span])
    }

    fn places(&self) -> impl Iterator<Item = Location> {
        let origins = range!(self, origins).map(|index| self.store.origins[index]);
        let mentions = range!(self, mentions).map(|index| self.store.mentions[index].location);
        origins.flat_map(|written| [written.location, written.whole()]).chain(mentions).chain([self.statement])
    }

    /// Writes this output over `old` in `store`, which is a clone of `old`'s store. [`StatementOutput::is_like`] must
    /// hold. Returns `None` if a later statement could depend on the difference.
    pub fn replace(&self, old: &StatementOutput<'_>, store: &mut Store, relocation: &Relocation) -> Option<()> {
        let values = Import::new(self, store);
        let changed = self.changed_records(old, &values)?;
        let is_changed = |read: &RecordId| changed.binary_search(read).is_ok();
        if (old.to.reads..store.reads.len()).any(|index| is_changed(&store.reads[index])) {
            return None;
        }
        store.relocate(relocation);
        if !self.has_same_entries(store, &values) {
            return None;
        }
        for id in changed {
            let slots = Vec::from_iter(self.slots(id, &values));
            store.records.get_mut(id.0).slots = store.slots.push(&slots);
        }
        for index in range!(self, chains) {
            let step = self.store.chains[index];
            let kind = match step.kind {
                ChainKind::Round { variable, value } => ChainKind::Round { variable, value: values.of(value) },
                defm => defm,
            };
            store.chains.replace(index, ChainStep { kind, ..step });
        }
        for index in range!(self, arguments) {
            let (parent, given) = self.store.arguments[index];
            store.arguments.replace(index, (parent, store.items.push(&values.of_all(&self.store.items[given]))));
        }
        for index in range!(self, variable_values) {
            let ((variable, value), ()) = self.store.variable_values[index];
            store.variable_values.replace(index, ((variable, values.of(value)), ()));
        }
        range!(self, mentions).for_each(|index| _ = store.mentions.replace(index, self.store.mentions[index]));
        Some(())
    }

    fn slots(&self, id: RecordId, values: &Import) -> impl Iterator<Item = Slot> {
        let slots = &self.store.slots[self.store.record(id).slots];
        slots.iter().map(|slot| Slot { value: values.of(slot.value), ..*slot })
    }

    /// The records whose fields differ, in order of their ids. `None` if the `Class<arguments>` values differ, because
    /// later statements reuse their records.
    fn changed_records(&self, old: &StatementOutput<'_>, values: &Import) -> Option<Vec<RecordId>> {
        let class_values = self.class_values().map(|(value, origin)| (values.of(value), origin));
        let has_same_kind = |id: RecordId| match self.store.record(id).kind {
            RecordKind::Instance(key) => RecordKind::Instance(values.of(key)) == old.store.record(id).kind,
            kind => kind == old.store.record(id).kind,
        };
        let differs =
            |&id: &RecordId| !self.slots(id, values).eq(old.store.slots[old.store.record(id).slots].iter().copied());
        let ids = range!(self, records).map(RecordId);
        (class_values.eq(old.class_values()) && ids.clone().all(has_same_kind)).then(|| ids.filter(differs).collect())
    }

    /// Each `Class<arguments>` value that this statement is the first to write.
    fn class_values(&self) -> impl Iterator<Item = (Value, Origin)> {
        range!(self, nodes).filter_map(|index| match self.store.nodes[index].head {
            Head::Instance(_, origin) => Some((self.store.value_at(index), origin.0)),
            _ => None,
        })
    }

    /// Whether the output adds the same entries to the side tables as the old one. Those tables deduplicate, so a later
    /// statement may have skipped an entry because the old output had already added it.
    fn has_same_entries(&self, relocated: &Store, values: &Import) -> bool {
        macro_rules! same {
            ($part:ident, $entry:pat => $imported:expr) => {
                range!(self, $part).all(|index| {
                    let $entry = self.store.$part[index];
                    relocated.$part[index] == $imported
                })
            };
        }
        let is_own_or_same = |index: u32| {
            let (((variable, value), ()), (before, ())) =
                (self.store.variable_values[index], relocated.variable_values[index]);
            before.0 == variable && (self.statement.covers(variable) || before.1 == values.of(value))
        };
        same!(origins, entry => entry)
            && same!(joins, entry => entry)
            && same!(field_writes, entry => entry)
            && same!(lookups_by_name, entry => entry)
            && same!(pending_lookups, (lookup, place) => (values.of(lookup), place))
            && range!(self, arguments).all(|index| relocated.arguments[index].0 == self.store.arguments[index].0)
            && range!(self, variable_values).all(is_own_or_same)
    }
}

/// Maps the values that a statement has interned to their ids in another store. Older values have the same id in both.
struct Import {
    nodes: Range<u32>,
    values: Vec<Value>,
}

impl Import {
    fn new(output: &StatementOutput<'_>, into: &mut Store) -> Import {
        let mut import = Import { nodes: range!(output, nodes), values: Vec::new() };
        for node in import.nodes.clone().map(|index| output.store.nodes[index]) {
            let head = match node.head {
                Head::BitOf { whole, index } => Head::BitOf { whole: import.of(whole), index },
                head => head,
            };
            import.values.push(match head {
                Head::String { is_code } => into.string(&output.store.text[node.items], is_code),
                _ => into.intern(head, node.ty, &import.of_all(&output.store.items[node.items])),
            });
        }
        import
    }

    fn of(&self, value: Value) -> Value {
        let made = value.node_index().filter(|index| self.nodes.contains(index));
        made.map_or(value, |index| self.values[(index - self.nodes.start) as usize])
    }

    fn of_all(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.of(value)).collect()
    }
}
