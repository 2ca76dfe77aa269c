//! Slips that llvm-tblgen's front end accepts, in any TableGen.

mod dropped_list;
mod duplicate_feature;
mod overridden_let;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashSet;
use tdlens_records::{Record, Records, Writes};
use tdlens_syntax::{Diagnostic, Rule, Symbol};

use crate::Run;
use crate::dialect::{Dialect, Family};
use crate::engine::{self, rules_of};

pub(crate) static FAMILY: Family =
    Family { title: "TableGen", detect: |_, _| Some(Box::new(General)), rules: || rules_of(RULES), ..Family::PLAIN };

/// A rule blames a field.
type Context<'a> = engine::Context<'a, Model<'a>, Symbol>;
type Check = fn(&mut Context<'_>);

static RULES: &[(&Rule, Check)] = &[
    (&dropped_list::RULE, dropped_list::check),
    (&overridden_let::RULE, overridden_let::check),
    (&duplicate_feature::RULE, duplicate_feature::check),
];

struct General;

/// What the rules for `let`s share. They are off by default, so it is read when one asks.
struct Model<'a> {
    records: &'a Records,
    makings: OnceCell<Vec<Record<'a>>>,
    writes: RefCell<Writes<'a>>,
}

impl Dialect for General {
    /// What a broken statement would have made might change each verdict.
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        let model = Model { records, makings: OnceCell::new(), writes: RefCell::new(Writes::new(records)) };
        let mut cx = Context::new(&model, records, run);
        if !records.has_errors() {
            cx.run(RULES, |cx, check| check(cx));
        }
        cx.finish()
    }
}

impl<'a> Model<'a> {
    /// One def for each way through the `defm`s. The rounds of a loop all meet the same `let`s.
    fn one_of_each_making(&self) -> impl Iterator<Item = Record<'a>> {
        let mut seen = FxHashSet::default();
        let is_first = |def: &Record<'_>| !def.is_class_value() && seen.insert((def.statement(), def.step_locations()));
        self.makings.get_or_init(|| self.records.defs().filter(is_first).collect()).iter().copied()
    }
}

#[cfg(test)]
#[track_caller]
fn check(rule: &Rule, source: &str) {
    crate::testing::check("class I { int x = 0; bits<4> b; list<I> l = []; } def p : I; def q : I;", rule, source);
}
