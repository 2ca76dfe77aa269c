use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::Write;
use tdlens_syntax::{Diagnostic, Location, rule};

use super::lets::Let;
use super::{Context, duplicate_let};

rule! {
    /// A `let` changes no record, because another always overrides it.
    ///
    /// A `let` in a body wins over one around its statement, and a `let` around a `defm` wins over all inside the multiclass. The
    /// one that loses still reads as if it held. It is off by default because LLVM has many, most of them harmless.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// class Instruction { bit mayLoad = false; }
    /// multiclass Loads { let mayLoad = true in def _byte : Instruction; }
    /// let mayLoad = false in defm LOAD : Loads;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// class Instruction { bit mayLoad = false; }
    /// multiclass Loads { let mayLoad = true in def _byte : Instruction; }
    /// defm LOAD : Loads;
    /// ```
    pub static RULE = "td-overridden-let", Warning, default: false;
}

pub fn check(cx: &mut Context<'_>) {
    let (final_expressions, mut writes) = (cx.records.final_expressions(), cx.model.writes.borrow_mut());
    let values = cx.model.all().iter().map(Let::value);
    let lost = FxHashSet::from_iter(values.filter(|value| !final_expressions.contains(value)));
    let is_suspect = |write: &Write<'_>| write.value.is_some_and(|value| lost.contains(&value));
    let mut suspects = FxHashMap::<_, Vec<usize>>::default();
    // For each suspect `let`: a record, the field, and the `let` that overrides it there. The entry becomes `None` once
    // the suspect takes effect in some record.
    let mut outcomes = BTreeMap::<Location, Option<_>>::new();
    for record in cx.cancellable(cx.model.defs_reached(|each| lost.contains(&each.value()))) {
        let groups = writes.by_statement(record);
        for (position, group) in groups.iter().enumerate() {
            let all = || (0..group.len()).filter(|&index| is_suspect(&group[index])).collect();
            for &index in suspects.entry(Rc::as_ptr(group)).or_insert_with(all).iter() {
                let (write, later) = (group[index], groups[position + 1..].iter().flat_map(|later| later.iter()));
                let winner =
                    group[index + 1..].iter().chain(later).rfind(|it| it.field == write.field && !it.is_partial());
                // Another root may use the `let` without the file that overrides it.
                let outcome =
                    winner.filter(|it| it.whole.file == write.whole.file).map(|it| (record, write.field, it.whole));
                let known = outcomes.entry(write.whole).or_insert(outcome);
                *known = outcome.and(*known);
            }
        }
    }
    for (location, outcome) in outcomes {
        let Some((record, field, winner)) = outcome else { continue };
        let is_duplicate = |it: &Diagnostic| *it.rule == duplicate_let::RULE && location.covers(it.related[0].location);
        if cx.is_reported(record.id(), field) || cx.findings.iter().any(is_duplicate) {
            continue;
        }
        let message = format!("this `let` changes no record: `{field}` is set again in each that it reaches");
        cx.add(record.id(), Diagnostic::new(&RULE, location, message).with_related(winner, "this one wins"));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Unit;

    use super::RULE;
    use crate::Settings;
    use crate::general::check;
    use crate::testing::Fixture;

    #[test]
    fn reports_a_let_that_loses_everywhere() {
        check(
            &RULE,
            r#"
            let x = 1 in { def a : I { let x = 2; } let x = 3 in def b : I; }
            //  ^^^^^ warning: changes no record
            multiclass M { def a : I { let x = 4; } }
            //                             ^^^^^ warning: set again
            let x = 5 in defm m : M;
            let x = 6 in class C : I { let x = 7; }
            //  ^^^^^ warning: changes no record
            def c : C;
            "#,
        );
    }

    #[test]
    fn follows_a_let_into_an_included_file() {
        let root = r#"
            class I { int x = 0; }
            let x = 1 in { def a : I { let x = 2; } include "inner.td" }
            let x = 3 in def b : I { let x = 4; }
        "#;
        let unit = Unit::from_texts(&[("root.td", root), ("inner.td", "def c : I { let x = 5; }")]);
        let findings = Fixture::of(unit, &Settings::default()).findings_of(&|rule| *rule == RULE);
        // In `c`, another file overrides the first.
        assert_eq!(Vec::from_iter(findings.iter().map(|it| &root[it.location.span.range()])), ["x = 3"]);
    }

    #[test]
    fn one_record_or_one_bit_that_keeps_it_is_enough() {
        check(
            &RULE,
            r#"
            let x = 1 in { def a : I { let x = 2; } def b : I; }
            let b = 1 in def c : I { let b{3} = 1; }
            class Default : I { let x = 3; }
            def d : Default { let x = 4; }
            let x = 5 in multiclass Unused { def a : I; }
            "#,
        );
    }
}
