//! Traces a changed field to the edit that changed it.

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::limits::deeper;
use tdlens_records::{Record, RecordId, Records, Writes};
use tdlens_syntax::ast::StatementKind;
use tdlens_syntax::{Location, TokenKind, tokens};

use super::edits::Edits;
use super::{ChangedField, Line, NEW, OLD, Origin};
use crate::features::describe::LINE_WIDTH;

pub(super) struct Origins<'a> {
    sides: [&'a Records; 2],
    edits: &'a Edits,
    writes: [Writes<'a>; 2],
    /// The changed records of the new side.
    changed: FxHashSet<RecordId>,
    /// Caches, by name, whether a class or any class that its text names is edited.
    edited_classes: [FxHashMap<&'a str, bool>; 2],
}

impl<'a> Origins<'a> {
    pub(super) fn new(sides: [&'a Records; 2], edits: &'a Edits, changed: &[[Record<'a>; 2]]) -> Origins<'a> {
        let changed = changed.iter().map(|pair| pair[NEW].id()).collect();
        Origins { sides, edits, writes: sides.map(Writes::new), changed, edited_classes: Default::default() }
    }

    fn is_touched(&self, side: usize, at: Location) -> bool {
        self.edits.touches_any(side, self.sides[side].unit(), at)
    }

    /// The touched line that gave the field its value, if that can be told.
    pub(super) fn line_setting(&mut self, record: Record<'a>, field: &str) -> Option<Line> {
        let set_at = record.field(field)?.set_at;
        let touched = Some(set_at).filter(|&at| self.is_touched(NEW, at)).or_else(|| {
            let writes = self.writes[NEW].of(record, field).to_vec();
            let is_touched = |at: &Location| self.is_touched(NEW, *at);
            let sources = || record.sources(set_at).map(|source| source.location).find(is_touched);
            writes.iter().rev().map(|write| write.whole).find(is_touched).or_else(sources)
        });
        touched.map(|at| Line::of(self.sides[NEW].unit(), at))
    }

    /// Sets `follows` on each long change that is computed from another changed field or record, and from no other
    /// edit.
    pub(super) fn mark_derived(&mut self, pair: [Record<'a>; 2], fields: &mut [ChangedField]) {
        if !fields.iter().any(is_long_change) {
            return;
        }
        let inputs = Vec::from_iter(fields.iter().map(|field| self.inputs(pair, &field.whole.name)));
        let names = Vec::from_iter(fields.iter().map(|field| field.whole.name.clone()));
        let direct = Vec::from_iter(inputs.iter().zip(&names).filter_map(|(inputs, name)| {
            inputs.as_ref().filter(|inputs| inputs.is_direct).map(|inputs| (inputs, name))
        }));
        for (field, inputs) in fields.iter_mut().zip(&inputs).filter(|(field, _)| is_long_change(field)) {
            let Some(inputs) = inputs.as_ref().filter(|inputs| !inputs.is_direct) else { continue };
            let has_edits = inputs.touched.iter().any(|all| !all.is_empty());
            let is_within = |other: &Inputs<'_>| {
                inputs.touched.iter().zip(&other.touched).all(|(own, other)| own.iter().all(|at| other.contains(at)))
            };
            let source = direct.iter().find(|(other, _)| has_edits && is_within(other));
            let from_field = source.map(|(_, name)| Origin::Field((*name).clone()));
            field.follows = from_field.or_else(|| self.only_changed_def(inputs));
        }
    }

    /// A changed def that the field reads, if all the edits among the field's inputs are in such defs.
    fn only_changed_def(&self, inputs: &Inputs<'a>) -> Option<Origin> {
        let is_in_a_def = |side: usize, at: Location| {
            let mut defs = inputs.changed_defs.iter().filter_map(|def| def.same_name_in(self.sides[side]));
            defs.any(|def| def.statement().covers(at))
        };
        let is_explained = [OLD, NEW].iter().all(|&side| inputs.touched[side].iter().all(|&at| is_in_a_def(side, at)));
        inputs.changed_defs.first().filter(|_| is_explained).map(|def| Origin::Record(def.name().into_owned()))
    }

    /// Collects the edits that reach the field. `None` if either record lacks the field, or if the value goes through a
    /// `Class<arguments>` whose class is edited.
    fn inputs(&mut self, pair: [Record<'a>; 2], field: &str) -> Option<Inputs<'a>> {
        let mut inputs = Inputs::default();
        for side in [OLD, NEW] {
            let record = pair[side];
            let sources = record.sources(record.field(field)?.set_at).map(|source| source.location);
            let sources = Vec::from_iter(sources);
            let names = Vec::from_iter(sources.iter().flat_map(|&at| identifiers(self.sides[side], at)));
            if names.iter().any(|name| self.is_edited_class(side, name)) {
                return None;
            }
            let writes = Vec::from_iter(self.writes[side].of(record, field).iter().map(|write| write.whole));
            inputs.touched[side].extend(sources.iter().copied().chain(writes).filter(|&at| self.is_touched(side, at)));
            let traced = record.trace(field).map(|traced| traced.location());
            inputs.is_direct |= traced.is_some_and(|at| record.statement().covers(at) && self.is_touched(side, at));
            if side == NEW {
                // `parameter.Field` leads into another def without naming it.
                let enclosing = inputs.touched[NEW].iter().filter_map(|&at| enclosing_def(self.sides[NEW], at));
                let defs = names.iter().copied().chain(enclosing).filter_map(|name| self.sides[NEW].def(name));
                inputs.changed_defs.extend(defs.filter(|def| *def != record && self.changed.contains(&def.id())));
            }
        }
        Some(inputs)
    }

    fn is_edited_class(&mut self, side: usize, name: &'a str) -> bool {
        if let Some(&known) = self.edited_classes[side].get(name) {
            return known;
        }
        // This placeholder ends the recursion, since the text of a class has its own name.
        self.edited_classes[side].insert(name, false);
        let records = self.sides[side];
        let is_edited = records.class(name).map(|class| class.statement()).is_some_and(|at| {
            self.is_touched(side, at) || identifiers(records, at).any(|it| deeper(|| self.is_edited_class(side, it)))
        });
        self.edited_classes[side].insert(name, is_edited);
        is_edited
    }
}

fn enclosing_def(records: &Records, at: Location) -> Option<&str> {
    let StatementKind::Def(def) = &records.unit().statement_at(at)?.kind else { return None };
    Some(records.unit().text(Location { span: def.name.as_ref()?.span, ..at }))
}

fn identifiers(records: &Records, at: Location) -> impl Iterator<Item = &str> {
    let text = records.unit().text(at);
    tokens(text).filter(|token| token.kind == TokenKind::Identifier).map(|token| &text[token.span.range()])
}

/// The edited inputs of one field's value.
#[derive(Default)]
struct Inputs<'a> {
    /// The expressions and `let`s that the change has touched, on each side.
    touched: [Vec<Location>; 2],
    /// Whether the value itself is written in an edited part of the record's `def`.
    is_direct: bool,
    changed_defs: Vec<Record<'a>>,
}

/// Whether a note may replace the change in the report. A short value is quicker to read than a note about it, and bits
/// are always shown because they are encodings.
fn is_long_change(field: &ChangedField) -> bool {
    let name = &field.whole.name;
    let is_long = [&field.whole.old, &field.whole.new].into_iter().flatten().any(|text| text.len() > LINE_WIDTH);
    let has_part =
        |sign: char| field.parts.iter().any(|part| part.name.strip_prefix(name).is_some_and(|it| it.contains(sign)));
    (is_long || has_part('.')) && !has_part('{')
}
