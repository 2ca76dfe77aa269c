//! Finds which of DXIL's operations each record is meant to be, so that a wrong opcode or class is one finding.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::evidence::{Evidence, has_name, has_word_only_of};
use super::model::{Model, OpcodeStatus, Operation, UNKNOWN_CLASS};
use super::opcode::Opcode;
use super::row::Row;

/// The margin by which another operation must outscore the opcode's own before the opcode is called wrong. A smaller
/// margin counts as a tie, for two reasons: a wrong class tends to come with that class's signature, and a changed
/// opcode makes the call compute something else.
const CLEAR_LEAD: i32 = 3;

/// A DXIL operation that a record may be meant to be, although it has another opcode than the record.
struct Rival<'a> {
    row: &'a Arc<Row>,
    evidence: Evidence,
    /// No other rival has as much evidence.
    is_alone: bool,
}

impl Rival<'_> {
    /// Whether the record is clearly meant to be the rival, and not `owner`, the DXIL operation that has the record's
    /// opcode. Class and signature are not enough, because both may be copied from another record. A name must favour
    /// the rival too, or the opcode must be off by one.
    fn outweighs(&self, operation: &Operation, owner: &Row) -> bool {
        let (own, rival) = (Evidence::weigh(operation, owner), self.evidence);
        let is_off_by_one = owner.opcode.number().abs_diff(self.row.opcode.number()) == 1;
        let is_contradicted =
            own.has_a_closer_name(&rival) || (!rival.is_named() && has_word_only_of(operation, owner, self.row));
        rival.total() - own.total() >= CLEAR_LEAD
            && !is_contradicted
            && (rival.has_a_closer_name(&own) || is_off_by_one)
    }
}

/// Sets the `opcode_status` and the `row` of every operation.
pub fn identify(model: &mut Model) {
    let mut keepers: FxHashMap<Opcode, usize> = FxHashMap::default();
    for (index, operation) in model.operations.iter().enumerate() {
        let keeper = keepers.entry(operation.opcode).or_insert(index);
        if *keeper != index && claim_to_opcode(model, index) > claim_to_opcode(model, *keeper) {
            *keeper = index;
        }
    }
    for index in 0..model.operations.len() {
        let operation = &model.operations[index];
        let (opcode_status, row) = match keepers[&operation.opcode] {
            keeper if keeper == index => classify(model, operation),
            keeper => (OpcodeStatus::Taken(keeper), intended(model, operation)),
        };
        let row = row.cloned();
        (model.operations[index].opcode_status, model.operations[index].row) = (opcode_status, row);
    }
}

fn classify<'a>(model: &'a Model, operation: &Operation) -> (OpcodeStatus, Option<&'a Arc<Row>>) {
    if model.table.is_reserved(operation.opcode) {
        return (OpcodeStatus::Reserved, intended(model, operation));
    }
    let Some(owner) = model.table.row(operation.opcode) else {
        return match operation.opcode.is_in_range() {
            true => (OpcodeStatus::UnknownOpcode, None),
            false => (OpcodeStatus::WrongOpcode, intended(model, operation)),
        };
    };
    let has_class = owner.class == operation.class;
    let opcode_status = if has_class { OpcodeStatus::Agrees } else { OpcodeStatus::WrongClass };
    if has_name(operation, owner) || operation.class == UNKNOWN_CLASS {
        return (opcode_status, Some(owner));
    }
    let own = Evidence::weigh(operation, owner);
    // Where opcode and class agree, only a name can tell that another operation is meant.
    let is_serious = |rival: &Rival<'_>| {
        let is_named = rival.evidence.is_named() && (rival.row.class == operation.class || own.differences > 0);
        is_named || (!has_class && rival.evidence.total() >= own.total())
    };
    match best_rival(model, operation).filter(is_serious) {
        None => (opcode_status, Some(owner).filter(|_| has_class || own.total() > 0)),
        Some(rival) if rival.outweighs(operation, owner) => {
            (OpcodeStatus::WrongOpcode, rival.is_alone.then_some(rival.row))
        }
        Some(rival) => (OpcodeStatus::Undecided(rival.row.opcode), None),
    }
}

/// Ranks the operations that share an opcode. The highest keeps the opcode, and the others are reported.
fn claim_to_opcode(model: &Model, index: usize) -> impl Ord {
    let operation = &model.operations[index];
    let row = model.table.row(operation.opcode)?;
    // Files are sorted by opcode, so the record whose opcode is further from its neighbours' is the likelier mistake.
    let gap = |earlier: &Operation, later: &Operation| {
        later.opcode.number().abs_diff(earlier.opcode.number().saturating_add(1))
    };
    let before = index.checked_sub(1).map_or(0, |before| gap(&model.operations[before], operation));
    let after = model.operations.get(index + 1).map_or(before, |after| gap(operation, after));
    let is_another = best_rival(model, operation).is_some_and(|rival| rival.evidence.is_named());
    let likeness = (has_name(operation, row), !is_another, Evidence::weigh(operation, row).total());
    Some((likeness, Reverse(before.saturating_add(after))))
}

/// The row that an operation with a certainly wrong opcode was meant to be, if one row is convincing.
fn intended<'a>(model: &'a Model, operation: &Operation) -> Option<&'a Arc<Row>> {
    let is_convincing = |it: &Rival<'_>| it.is_alone && (it.evidence.is_named() || it.evidence.differences == 0);
    best_rival(model, operation).filter(is_convincing).map(|rival| rival.row)
}

/// The rival with the highest score. The candidates are the row with the record's name, and the rows of the record's
/// class whose opcodes no record uses.
fn best_rival<'a>(model: &'a Model, operation: &Operation) -> Option<Rival<'a>> {
    let is_free = |row: &&Arc<Row>| !model.opcodes.contains(&row.opcode) && !has_name(operation, row);
    let rows = model.table.rows_of(&operation.class).iter().filter(is_free);
    let rows = rows.chain(model.table.row_named(&operation.name)).filter(|row| row.opcode != operation.opcode);
    let weighed: Vec<_> = rows.map(|row| (row, Evidence::weigh(operation, row))).collect();
    let &(row, evidence) = weighed.iter().min_by_key(|(_, it)| Reverse(it.total())).filter(|it| it.1.total() > 0)?;
    let is_alone = weighed.iter().filter(|(_, other)| other.total() == evidence.total()).count() == 1;
    Some(Rival { row, evidence, is_alone })
}
