//! The rules for intrinsics, one to a file, and their helpers for reporting. Start with `RULES`, which gives their
//! order.

mod contradictory_memory;
mod missing_argument;
mod missing_overload;
mod property_type;
mod twins_differ;
mod wrong_name;

pub use missing_overload::supersede;
use tdlens_records::{Record, RecordId};
use tdlens_syntax::{Diagnostic, Location, Rule};

use super::model::{Intrinsic, Model};
use crate::edit::Spot;
use crate::engine::{self, rules_of};
use crate::query::traced_element;

pub type Context<'a> = engine::Context<'a, Model>;

enum Check {
    Once(fn(&mut Context<'_>)),
    /// Called for each group of records that have the same types and properties.
    PerGroup(fn(&mut Context<'_>, &Intrinsic, &[RecordId])),
}

use Check::*;

static RULES: &[(&Rule, Check)] = &[
    (&wrong_name::RULE, Once(wrong_name::check)),
    (&missing_overload::RULE, PerGroup(missing_overload::check)),
    (&missing_argument::RULE, PerGroup(missing_argument::check)),
    (&property_type::RULE, PerGroup(property_type::check)),
    (&contradictory_memory::RULE, PerGroup(contradictory_memory::check)),
    (&twins_differ::RULE, Once(twins_differ::check)),
];

pub fn all() -> Vec<&'static Rule> {
    rules_of(RULES)
}

pub fn check(mut cx: Context<'_>) -> Vec<Diagnostic> {
    cx.run(RULES, |cx, check| match check {
        Once(check) => check(cx),
        PerGroup(check) => cx.cancellable(&cx.model.groups).for_each(|(intrinsic, ids)| check(cx, intrinsic, ids)),
    });
    cx.finish()
}

/// Where an element of a list field was written, or else the record's name.
fn element(record: Record<'_>, field: &str, index: usize) -> Spot {
    traced_element(record, field, index).map_or(Spot::near(record.location()), |traced| Spot::of(&traced))
}

impl Context<'_> {
    /// Reports the property at `index` in each of the records. `finding` is given its location and the record's name.
    fn report_property(&mut self, ids: &[RecordId], index: usize, finding: impl Fn(Location, &str) -> Diagnostic) {
        for &id in ids {
            let record = self.record(id);
            self.add_once(id, finding(element(record, "IntrProperties", index).location, &record.name()));
        }
    }
}
