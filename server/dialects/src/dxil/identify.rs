//! Finds which of DXIL's operations each record is meant to be, so that a wrong opcode or class is one finding.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::model::{Model, Operation, REMOVED, UNKNOWN_CLASS, Verdict, items};
use super::table::Row;

pub fn identify(model: &mut Model) {
    let mut keepers: FxHashMap<i64, usize> = FxHashMap::default();
    for (index, operation) in model.operations.iter().enumerate() {
        let keeper = keepers.entry(operation.opcode).or_insert(index);
        if *keeper != index && claim(model, index) > claim(model, *keeper) {
            *keeper = index;
        }
    }
    for index in 0..model.operations.len() {
        let operation = &model.operations[index];
        let (verdict, row) = match keepers[&operation.opcode] {
            keeper if keeper == index => judge(model, operation),
            keeper => (Verdict::Taken(keeper), intended(model, operation)),
        };
        let row = row.cloned();
        (model.operations[index].verdict, model.operations[index].row) = (verdict, row);
    }
}

fn judge<'a>(model: &'a Model, operation: &Operation) -> (Verdict, Option<&'a Arc<Row>>) {
    if !(0..=i32::MAX.into()).contains(&operation.opcode) {
        return (Verdict::WrongOpcode, intended(model, operation));
    }
    if model.table.is_reserved(operation.opcode) {
        return (Verdict::Reserved, intended(model, operation));
    }
    let Some(row) = model.table.row(operation.opcode) else { return (Verdict::UnknownOpcode, None) };
    let has_class = row.class == operation.class;
    let own = (if has_class { Verdict::Agrees } else { Verdict::WrongClass }, Some(row));
    if has_name(operation, row) || operation.class == UNKNOWN_CLASS {
        return own;
    }
    if let Some(namesake) = namesake(model, operation) {
        return (Verdict::WrongOpcode, Some(namesake));
    }
    if has_class {
        return own;
    }
    match (fits(operation, row), candidates(model, operation).next().is_some()) {
        (true, false) => own,
        (false, true) => (Verdict::WrongOpcode, intended(model, operation)),
        _ => (Verdict::WrongClass, None),
    }
}

/// Ranks the operations that share an opcode.
fn claim(model: &Model, index: usize) -> impl Ord {
    let operation = &model.operations[index];
    let row = model.table.row(operation.opcode)?;
    // Files are sorted by opcode, so the one that lies further from its neighbours is the one that changed.
    let gap = |earlier: &Operation, later: &Operation| later.opcode.abs_diff(earlier.opcode.saturating_add(1));
    let before = index.checked_sub(1).map_or(0, |before| gap(&model.operations[before], operation));
    let after = model.operations.get(index + 1).map_or(before, |after| gap(operation, after));
    let is_another = namesake(model, operation).is_some();
    let likeness = (has_name(operation, row), !is_another, row.class == operation.class, fits(operation, row));
    Some((likeness, Reverse(before.saturating_add(after))))
}

/// The row that an operation with a wrong opcode should have.
fn intended<'a>(model: &'a Model, operation: &Operation) -> Option<&'a Arc<Row>> {
    namesake(model, operation).or_else(|| {
        let mut candidates = candidates(model, operation);
        candidates.next().filter(|_| candidates.next().is_none())
    })
}

fn has_name(operation: &Operation, row: &Row) -> bool {
    operation.name.eq_ignore_ascii_case(&row.name)
}

/// The row of another opcode with the operation's name and class.
fn namesake<'a>(model: &'a Model, operation: &Operation) -> Option<&'a Arc<Row>> {
    model.table.rows_of(&operation.class).iter().find(|row| row.opcode != operation.opcode && has_name(operation, row))
}

/// The rows of the operation's class that it fits and that no record has.
fn candidates<'a>(model: &'a Model, operation: &Operation) -> impl Iterator<Item = &'a Arc<Row>> {
    let rows = model.table.rows_of(&operation.class).iter();
    rows.filter(|row| !model.opcodes.contains(&row.opcode) && fits(operation, row))
}

/// Whether the types, overloads and stages are ones that the row allows.
fn fits(operation: &Operation, row: &Row) -> bool {
    let has_types = |overload| {
        let has_type = |(position, ty)| {
            row.pattern(position).is_some_and(|it| !it.with(overload).differs_from(operation.concrete(ty, overload)))
        };
        operation.arguments.len() == row.arguments.len() && operation.types().all(has_type)
    };
    let mut stages = items(operation.stage_entries()).map(|(.., stage)| stage);
    operation.overloads().into_iter().all(|it| it.is_none_or(|ty| row.allows(ty)) && has_types(it))
        && stages.all(|it| it.as_str() == REMOVED || row.allows_stage(it))
}
