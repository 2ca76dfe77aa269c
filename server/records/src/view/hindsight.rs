//! Explains errors whose cause lies outside their own statement: a name that is defined later, or a file that is
//! included twice. These messages are worded from the whole root when findings are read, because an edit elsewhere can
//! change them without evaluating that statement again.

use tdlens_syntax::ast::{Item, ItemKind, Name, Statement, StatementKind};
use tdlens_syntax::visit::Node;
use tdlens_syntax::{Diagnostic, FileId, Location, Symbol, Unit};

use crate::DUPLICATE_NAME;
use crate::store::{Namespace, Store};

/// If the unknown name is defined later, says so in the error, and drops the suggestion of a similar name.
pub(super) fn explain_if_defined_later(
    unit: &Unit,
    store: &Store,
    namespace: Namespace,
    name: &str,
    error: &mut Diagnostic,
) {
    let used = error.location;
    let Some(defined) = definition(unit, store, namespace, name, used) else { return };
    let (source, is_same_file) = (unit.source(defined.file), defined.file == used.file);
    let line = source.lines().line(defined.span.start) + 1;
    let file = if is_same_file { String::new() } else { format!(" of {}", file_name(unit, defined.file)) };
    error.message = if is_same_file && defined.span.start <= used.span.start {
        format!("`{name}` of line {line} is defined later: it exists only once the statement around it is complete")
    } else {
        format!("`{name}` is defined later, on line {line}{file}; a name must be defined before it is used")
    };
    error.fixes.clear();
    *error = error.clone().with_related(defined, "defined here");
}

fn definition(unit: &Unit, store: &Store, namespace: Namespace, name: &str, used: Location) -> Option<Location> {
    let def = || {
        let record = store.record(store.find_def(name.as_bytes())?);
        Some(store.outermost_defm(record.chain).unwrap_or(store.location(record.origin)))
    };
    let symbol = || Symbol::new(name);
    match namespace {
        Namespace::Classes => {
            let class = store.class_names.get(&symbol()).map(|&id| store.class_location(id));
            class.or_else(|| Some(store.type_aliases.get(&symbol())?.1))
        }
        Namespace::Multiclasses => Some(store.multiclass_location(*store.multiclass_names.get(&symbol())?)),
        Namespace::Values => {
            later_local(unit, symbol(), used).or_else(def).or_else(|| Some(store.globals.get(&symbol())?.location))
        }
        Namespace::Defs => def(),
    }
}

/// A field, parameter or variable with this name that an enclosing scope declares after the use.
fn later_local(unit: &Unit, name: Symbol, used: Location) -> Option<Location> {
    let mut found = None;
    for scope in unit.nodes_at(used).into_iter().rev() {
        scope.children(&mut |child| {
            found = found.or(declared(child).filter(|it| it.symbol == name && it.span.start > used.span.start));
        });
    }
    found.map(|name| Location { span: name.span, ..used })
}

fn declared(node: Node<'_>) -> Option<Name> {
    match node {
        Node::Parameter(parameter) => Some(parameter.name),
        Node::Item(Item { kind: ItemKind::Field(field), .. }) => Some(field.name),
        Node::Item(Item { kind: ItemKind::Defvar(defvar), .. }) => Some(defvar.name),
        Node::Statement(Statement { kind: StatementKind::Defvar(defvar), .. }) => Some(defvar.name),
        _ => None,
    }
}

/// The error for a file that is included twice. It stands at the second `include`. If that is in a library, the error
/// stands where the root's own files include the library, since their author can change that line.
pub(super) fn included_twice(unit: &Unit, first: FileId, again: FileId) -> Option<Diagnostic> {
    let own_folder = unit.root_path().parent()?;
    let second = unit.file(again).included_from?;
    let own = unit.include_chain(again).find(|at| unit.source(at.file).path().starts_with(own_folder))?;
    let name = file_name(unit, again);
    let subject = if own == second { format!("{name} is included") } else { format!("this includes {name}") };
    let message = format!("{subject} a second time and has no include guard, so its names are defined twice");
    let mut error = Diagnostic::new(&DUPLICATE_NAME, own, message);
    if own != second {
        error = error.with_related(second, "included again here");
    }
    let mut earlier = unit.include_chain(first).take_while(|at| *at != own);
    error = error.with_related(earlier.next()?, "first included here");
    Some(earlier.fold(error, |error, at| error.with_related(at, "by way of this")))
}

fn file_name(unit: &Unit, file: FileId) -> String {
    unit.source(file).path().file_name().unwrap_or_default().display().to_string()
}
