//! One file per rule.

mod operand_count;
mod unbound_name;
mod unknown_operand;

use tdlens_syntax::{Diagnostic, Rule};

use super::model::Model;
use crate::engine::{self, rules_of};

pub type Context<'a> = engine::Context<'a, Model<'a>>;
type Check = fn(&mut Context<'_>);

static RULES: &[(&Rule, Check)] = &[
    (&unknown_operand::RULE, unknown_operand::check),
    (&unbound_name::RULE, unbound_name::check),
    (&operand_count::RULE, operand_count::check),
];

pub fn all() -> Vec<&'static Rule> {
    rules_of(RULES)
}

pub fn check(mut cx: Context<'_>) -> Vec<Diagnostic> {
    cx.run(RULES, |cx, check| check(cx));
    cx.finish()
}
