//! Scores how closely a record resembles one of DXIL's operations. `identify` compares these scores.

use super::model::{Operation, Position, REMOVED, items};
use super::overload::Overload;
use super::row::Row;
use crate::prose::snake_case;
use crate::words::letters;

/// The score of a name that equals the DXIL operation's. A name that only shares words with it scores less.
const SAME_NAME: i32 = 6;

/// Shorter words, such as `dx` or `op`, are in too many names to tell anything.
const SHORTEST_WORD: usize = 3;

/// The evidence for and against a record being one particular DXIL operation.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// One point for the same opcode, and one for the same class.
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

    /// Whether the record or one of its intrinsics has exactly the name of the DXIL operation.
    pub fn is_named(&self) -> bool {
        self.name.max(self.intrinsic) == SAME_NAME
    }

    /// Whether the record's name, or the name of an intrinsic, scores higher for this DXIL operation than for `other`.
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
    let mut names = intrinsic_names(operation).chain([operation.name.as_str()]);
    names.any(|name| snake_case(name).split('_').any(distinguishes))
}

/// The names of the operation's intrinsics, without the prefixes `int_` and `dx_`.
fn intrinsic_names(operation: &Operation) -> impl Iterator<Item = &str> {
    operation.lowerings.iter().map(|it| it.intrinsic.name.trim_start_matches("int_").trim_start_matches("dx_"))
}

/// Scores a name against a DXIL name: [`SAME_NAME`] if they are equal, and otherwise one point for every three letters
/// in shared words, up to half of [`SAME_NAME`].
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
