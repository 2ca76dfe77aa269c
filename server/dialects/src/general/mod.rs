//! Slips that llvm-tblgen's front end accepts, in any TableGen.

mod dropped_list;
mod duplicate_feature;
mod overridden_let;

use rustc_hash::FxHashSet;
use tdlens_records::{Record, Records};
use tdlens_syntax::{Diagnostic, Rule, Symbol};

use crate::Run;
use crate::dialect::{Dialect, Family};
use crate::engine::{self, rules_of};

pub(crate) static FAMILY: Family =
    Family { title: "TableGen", detect: |_, _| Some(Box::new(General)), rules: || rules_of(RULES), ..Family::PLAIN };

/// A rule blames a field.
type Context<'a> = engine::Context<'a, (), Symbol>;
type Check = fn(&mut Context<'_>);

static RULES: &[(&Rule, Check)] = &[
    (&dropped_list::RULE, dropped_list::check),
    (&overridden_let::RULE, overridden_let::check),
    (&duplicate_feature::RULE, duplicate_feature::check),
];

struct General;

impl Dialect for General {
    /// What a broken statement would have made might change each verdict.
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        let mut cx = Context::new(&(), records, run);
        if !records.has_errors() {
            cx.run(RULES, |cx, check| check(cx));
        }
        cx.finish()
    }
}

/// One def for each way through the `defm`s. The rounds of a loop all meet the same `let`s.
fn one_of_each_making(records: &Records) -> impl Iterator<Item = Record<'_>> {
    let mut seen = FxHashSet::default();
    records.defs().filter(move |def| !def.is_class_value() && seen.insert((def.statement(), def.step_locations())))
}

#[cfg(test)]
#[track_caller]
fn check(rule: &Rule, source: &str) {
    crate::testing::check("class I { int x = 0; bits<4> b; list<I> l = []; } def p : I; def q : I;", rule, source);
}
