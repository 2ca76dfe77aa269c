//! The rules for targets, one to a file. They run in the order of `RULES`. An instruction with a wrong operand name is
//! marked as reported, so that later rules do not report the effects.

mod dead_regex;
mod duplicate_operand;
mod field_without_operand;
mod operand_count;
mod unbound_name;
mod unknown_operand;
mod unset_bit;

use tdlens_syntax::Rule;

use super::model::Model;
use crate::engine;

pub type Context<'a> = engine::Context<'a, Model<'a>>;
pub type Check = fn(&mut Context<'_>);

pub static RULES: &[(&Rule, Check)] = &[
    (&duplicate_operand::RULE, duplicate_operand::check),
    (&unknown_operand::RULE, unknown_operand::check),
    (&field_without_operand::RULE, field_without_operand::check),
    (&unset_bit::RULE, unset_bit::check),
    (&dead_regex::RULE, dead_regex::check),
    (&unbound_name::RULE, unbound_name::check),
    (&operand_count::RULE, operand_count::check),
];
