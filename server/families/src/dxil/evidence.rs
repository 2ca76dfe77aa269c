//! Weighs how much a record looks like one of DXIL's operations.

use super::model::{Operation, Position, REMOVED, items};
use super::overload::Overload;
use super::row::Row;
use crate::prose::snake_case;

/// The weight of a name that is the operation's own. A name that only shares words with it weighs less.
const SAME_NAME: i32 = 6;

/// Shorter words, such as `dx` or `op`, are in too many names to tell anything.
const SHORTEST_WORD: usize = 3;

/// What speaks for and against a record being one of DXIL's operations.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// One each for the same opcode and the same class.
    agreements: i32,
    name: i32,
    intrinsic: i32,
    /// How much of the signature, the overloads and the stages would have to change.
    pub differences: i32,
}

impl Evidence {
    pub fn weigh(operation: &Operation, row: &Row) -> Evidence {
        let dxil_name = letters(&row.name);
        let intrinsics = intrinsic_names(operation).map(|name| likeness(name, &dxil_name));
        Evidence {
            agreements: i32::from(operation.opcode == row.opcode) + i32::from(operation.class == row.class),
            name: likeness(&operation.name, &dxil_name),
            intrinsic: intrinsics.max().unwrap_or(0),
            differences: differences(operation, row),
        }
    }

    pub fn total(&self) -> i32 {
        self.agreements + self.name + self.intrinsic - self.differences
    }

    /// Whether the record or one of its intrinsics has the very name of the operation.
    pub fn is_named(&self) -> bool {
        self.name.max(self.intrinsic) == SAME_NAME
    }

    /// Whether the name of the record or that of an intrinsic is more like this operation's than like the other's.
    pub fn has_a_closer_name(&self, other: &Evidence) -> bool {
        self.name > other.name || self.intrinsic > other.intrinsic
    }
}

pub fn has_name(operation: &Operation, row: &Row) -> bool {
    operation.name.eq_ignore_ascii_case(&row.name)
}

/// Whether a word in the name of the record or of an intrinsic is in the name of `row`, and not in that of `other`.
pub fn has_word_only_of(operation: &Operation, row: &Row, other: &Row) -> bool {
    let (dxil_name, other_name) = (letters(&row.name), letters(&other.name));
    let distinguishes =
        |word: &str| word.len() >= SHORTEST_WORD && dxil_name.contains(word) && !other_name.contains(word);
    intrinsic_names(operation)
        .chain([operation.name.as_str()])
        .any(|name| snake_case(name).split('_').any(distinguishes))
}

/// Without the prefixes that all of them have.
fn intrinsic_names(operation: &Operation) -> impl Iterator<Item = &str> {
    operation.lowerings.iter().map(|it| it.intrinsic.name.trim_start_matches("int_").trim_start_matches("dx_"))
}

fn letters(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}

/// One for every three letters of the words that two names share, and always less than for the same name.
fn likeness(name: &str, dxil_name: &str) -> i32 {
    if letters(name) == dxil_name {
        return SAME_NAME;
    }
    let shared = |word: &str| match word {
        _ if dxil_name.contains(word) => word.len(),
        _ if word.contains(dxil_name) => dxil_name.len(),
        _ => 0,
    };
    let count: usize = snake_case(name).split('_').map(shared).filter(|&it| it >= SHORTEST_WORD).sum();
    (count / SHORTEST_WORD).min(SAME_NAME as usize / 2) as i32
}

fn differences(operation: &Operation, row: &Row) -> i32 {
    let overloads = Some(operation.overloads()).filter(|all| !all.is_empty()).unwrap_or(vec![Overload::NONE]);
    let differs = |(position, ty)| {
        let differs_in = |&overload: &Overload| {
            row.pattern(position).is_none_or(|it| it.with(overload).differs_from(operation.concrete(ty, overload)))
        };
        overloads.iter().any(differs_in)
    };
    let mut stages = items(operation.stage_entries()).map(|(.., stage)| stage);
    let has_other_count = operation.arguments.len() != row.arguments.len();
    let differences = [
        has_other_count,
        has_other_count || operation.types().filter(|&(position, _)| position != Position::Result).any(differs),
        operation.result.is_some_and(|ty| differs((Position::Result, ty))),
        overloads.iter().flat_map(|it| it.dimensions()).any(|ty| !row.allows(ty)),
        stages.any(|it| it.as_str() != REMOVED && !row.allows_stage(it)),
    ];
    differences.into_iter().map(i32::from).sum()
}
