//! Lists the declarations and `let`s that wrote each field of a record, in the order in which they took effect.
//!
//! The store keeps only the last write of a field, so the list is read from the syntax on demand.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_syntax::ast::{Binding, ClassRef, Item, ItemKind, Statement, StatementKind};
use tdlens_syntax::visit::Node;
use tdlens_syntax::{FileId, Location, Symbol};

use super::{Record, Records};
use crate::store::{ClassId, RecordId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteKind {
    Declaration,
    /// A `let` in the body of a class or def.
    Item,
    /// A `let ... in` statement.
    Statement,
}

#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub field: Symbol,
    pub kind: WriteKind,
    /// From the field's name to the end of the value.
    pub whole: Location,
    pub value: Option<Location>,
    /// The `class`, `def` or `defm` that the write applies to.
    pub target: &'a Statement,
    /// Whether the write itself is inside a multiclass.
    pub is_in_multiclass: bool,
    binding: Option<&'a Binding>,
}

impl<'a> Write<'a> {
    pub fn is_partial(&self) -> bool {
        self.binding.is_some_and(Binding::is_partial)
    }

    /// The positions that the write sets in a field of `width` bits. `None` if an end of a range is computed.
    pub fn bits(&self, record: Record<'a>, width: usize) -> Option<Vec<usize>> {
        let Some(binding) = self.binding.filter(|binding| !binding.bits.is_empty()) else {
            return Some((0..width).collect());
        };
        let mut bits = Vec::new();
        for range in &binding.bits {
            let [first, last] = record.ends_of(self.whole, range)?.map(|end| end.unsigned_abs() as usize);
            bits.extend(first.min(last)..width.min(first.max(last).saturating_add(1)));
        }
        Some(bits)
    }
}

/// What one `class`, `def` or `defm` does to a record.
#[derive(Default)]
struct Site<'a> {
    /// The superclasses that the statement adds, the most general first.
    classes: Vec<ClassId>,
    writes: Rc<[Write<'a>]>,
}

/// Finds the writes of records. It caches the writes of each statement, since records share most of their statements.
pub struct Writes<'a> {
    records: &'a Records,
    sites: FxHashMap<Location, Rc<Site<'a>>>,
    /// The statements around each file's `include`, outermost first.
    around_files: FxHashMap<FileId, Vec<(FileId, &'a Statement)>>,
    /// The writes of the record `indexed`, grouped by field.
    by_field: FxHashMap<Symbol, Vec<Write<'a>>>,
    indexed: Option<RecordId>,
}

impl<'a> Writes<'a> {
    pub fn new(records: &'a Records) -> Writes<'a> {
        let (sites, around_files, by_field, indexed) = Default::default();
        Writes { records, sites, around_files, by_field, indexed }
    }

    /// The writes of one field. Consecutive calls for the same record are cheap.
    pub fn of(&mut self, record: Record<'a>, field: &str) -> &[Write<'a>] {
        if self.indexed != Some(record.id()) {
            self.indexed = Some(record.id());
            self.by_field.clear();
            for &write in self.by_statement(record).iter().flat_map(|group| group.iter()) {
                self.by_field.entry(write.field).or_default().push(write);
            }
        }
        Symbol::find(field).and_then(|field| self.by_field.get(&field)).map_or(&[], Vec::as_slice)
    }

    /// The writes of all fields, in one group for each of the record's classes, for its `def` and for each of its
    /// `defm`s.
    pub fn by_statement(&mut self, record: Record<'a>) -> Vec<Rc<[Write<'a>]>> {
        let store = &*self.records.store;
        let sites = match record.is_class_value() {
            true => vec![Rc::new(Site { classes: store.superclasses(record.parent_ids()), ..Site::default() })],
            false => record.makers().into_iter().map(|at| self.site(at)).collect(),
        };
        let mut groups = Vec::new();
        for site in sites {
            groups.extend(site.classes.iter().map(|&id| self.site(store.class_location(id)).writes.clone()));
            groups.push(site.writes.clone());
        }
        groups
    }

    /// Like [`Writes::by_statement`], without the classes.
    pub fn by_def_and_defms(&mut self, record: Record<'a>) -> Vec<Rc<[Write<'a>]>> {
        record.makers().into_iter().map(|at| self.site(at).writes.clone()).collect()
    }

    fn site(&mut self, at: Location) -> Rc<Site<'a>> {
        let Writes { records, sites, around_files, .. } = self;
        let read = || {
            let outside = around_files.entry(at.file).or_insert_with(|| {
                let includes = Vec::from_iter(records.unit.include_chain(at.file));
                includes.into_iter().rev().flat_map(|include| statements_around(records, include)).collect()
            });
            let around = Vec::from_iter(outside.iter().copied().chain(statements_around(records, at)));
            Rc::new(read_site(records, at, around).unwrap_or_default())
        };
        sites.entry(at).or_insert_with(read).clone()
    }
}

fn statements_around(records: &Records, at: Location) -> impl Iterator<Item = (FileId, &Statement)> {
    records.unit.nodes_at(at).into_iter().filter_map(Node::as_statement).map(move |statement| (at.file, statement))
}

fn read_site<'a>(records: &Records, at: Location, around: Vec<(FileId, &'a Statement)>) -> Option<Site<'a>> {
    let (_, target) = *around.last()?;
    let class_of = |parent: &ClassRef| records.store.class_names.get(&parent.name.symbol).copied();
    let (parents, items): (&[ClassRef], &[Item]) = match &target.kind {
        StatementKind::Class(class) => (&[], &class.body),
        StatementKind::Def(def) => (&def.parents, &def.body),
        StatementKind::Defm(defm) => (defm.parents.get(1..)?, &[]),
        _ => return None,
    };
    let of_let = |file: FileId, binding: &'a Binding, kind: WriteKind, is_in_multiclass: bool| {
        let [whole, value] = [Node::Binding(binding).span(), binding.value.span].map(|span| Location { file, span });
        let field = binding.name.symbol;
        Write { field, kind, whole, value: Some(value), target, is_in_multiclass, binding: Some(binding) }
    };
    let (mut writes, mut is_in_multiclass) = (Vec::new(), false);
    for (file, statement) in around {
        match &statement.kind {
            StatementKind::Multiclass(_) => is_in_multiclass = true,
            StatementKind::Let(outer) => {
                writes.extend(outer.bindings.iter().map(|it| of_let(file, it, WriteKind::Statement, is_in_multiclass)))
            }
            _ => {}
        }
    }
    writes.extend(items.iter().filter_map(|item| match &item.kind {
        ItemKind::Let(binding) => Some(of_let(at.file, binding, WriteKind::Item, is_in_multiclass)),
        ItemKind::Field(field) => {
            let value = field.value.as_ref().map(|value| Location { span: value.span, ..at });
            let whole = Location { span: value.map_or(field.name.span, |value| field.name.span.to(value.span)), ..at };
            let (field, kind) = (field.name.symbol, WriteKind::Declaration);
            Some(Write { field, kind, whole, value, target, is_in_multiclass, binding: None })
        }
        _ => None,
    }));
    let classes = records.store.superclasses(&Vec::from_iter(parents.iter().filter_map(class_of)));
    Some(Site { classes, writes: writes.into() })
}

impl Records {
    /// The defs that have a `def`, `defm`, loop or superclass at a wanted location. Of the defs that share their `def`
    /// and their chain of `defm`s and loops, only the first is returned.
    pub fn distinct_defs_through(&self, is_wanted: impl Fn(Location) -> bool) -> Vec<Record<'_>> {
        let (store, mut seen) = (&*self.store, FxHashSet::default());
        let is_own = Vec::from_iter(store.classes.iter().map(|class| is_wanted(store.location(class.body.origin))));
        let classes = store.classes.iter().zip(&is_own);
        let is_inherited =
            Vec::from_iter(classes.map(|(class, &own)| own || class.ancestors.iter().any(|id| is_own[id.0 as usize])));
        let passes = |def: &Record<'_>| {
            is_wanted(def.location())
                || store.chain(def.data().chain).any(|step| is_wanted(step.location))
                || def.parent_ids().iter().any(|id| is_inherited[id.0 as usize])
        };
        let wanted = self.defs().filter(|def| !def.is_class_value() && passes(def));
        wanted.filter(|def| seen.insert((def.statement(), def.step_locations()))).collect()
    }

    /// The names of the fields that are lists in some record.
    pub fn list_fields(&self) -> FxHashSet<Symbol> {
        let (store, mut seen) = (&*self.store, FxHashSet::default());
        let shapes = store.records.iter().map(|record| &record.shape).filter(|shape| seen.insert(Arc::as_ptr(shape)));
        let lists = shapes.flat_map(|shape| shape.fields()).filter(|field| store.element_type(field.ty).is_some());
        lists.map(|field| field.name).collect()
    }

    /// Each expression that was the last to set a field of some record.
    pub fn final_expressions(&self) -> FxHashSet<Location> {
        let store = &*self.store;
        let mut is_final = vec![false; store.origins.len() as usize];
        for record in store.records.iter() {
            store.slots[record.slots].iter().for_each(|slot| is_final[slot.origin.0 as usize] = true);
        }
        let finals = store.origins.iter().zip(is_final).filter(|&(_, is_final)| is_final);
        finals.map(|(written, _)| written.location).collect()
    }
}
