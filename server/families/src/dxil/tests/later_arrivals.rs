//! Fixes for an operation whose overloads and stages arrive in several versions.

use tdlens_syntax::Safety;

use super::{check_fix, fixture, rules};
use crate::testing::Fixture;

/// DXIL has integer samples from 1.7, and samples in compute, mesh and amplification shaders from 1.6.
fn sample(overloads: &str, stages: &str) -> String {
    format!(
        "def Sample : Op<60, sample> {{
  let arguments = [HandleTy, HandleTy] # !listsplat(FloatTy, 4) # !listsplat(Int32Ty, 3) # [FloatTy];
  let result = OverloadTy;
  let overloads = [{overloads}];
  let stages = [{stages}];
  let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
}}"
    )
}

const ALL_OVERLOADS: &str = "ResRetHalfTy, ResRetFloatTy, ResRetInt16Ty, ResRetInt32Ty";
const ALL_STAGES: &str = "amplification, compute, library, mesh, node, pixel";

/// The lists to try: no entry, and one entry for each choice of version and items.
fn entries(class: &str, lists: &[&str]) -> Vec<String> {
    let of_version = |minor| lists.iter().map(move |items| format!("{class}<DXIL1_{minor}, [{items}]>"));
    [0, 6, 8].into_iter().flat_map(of_version).chain([String::new()]).collect()
}

/// How many overloads and stages the record offers in a version that lacks them.
fn early_offers(fixture: &Fixture) -> usize {
    let model = super::super::read::model(&fixture.records, &Default::default()).unwrap();
    let (operation, mut count) = (&model.operations[0], 0);
    let row = operation.row.as_ref().unwrap();
    for overload in operation.listed_overloads().map(|(.., ty)| operation.overload_of(ty)) {
        for period in operation.periods(overload) {
            count += usize::from(row.since_of(overload) > Some(period.first));
            count += period.stages.iter().filter(|it| row.since_of_stage(it.as_str()) > period.first).count();
        }
    }
    count
}

#[test]
fn no_fix_offers_an_overload_or_a_stage_too_early() {
    let (mut fixes, mut harmful) = (0, Vec::new());
    for overloads in entries("Overloads", &["ResRetFloatTy", "ResRetInt32Ty", "ResRetDoubleTy", ALL_OVERLOADS]) {
        for stages in entries("Stages", &["pixel", "compute", "vertex", ALL_STAGES]) {
            let before = fixture(&sample(&overloads, &stages));
            let findings = before.findings();
            // Such a record has the mistake before any fix.
            if findings.iter().any(|finding| finding.rule.name.starts_with("dxil-early-")) {
                continue;
            }
            assert_eq!(early_offers(&before), 0, "{overloads} {stages} has no finding");
            for fix in findings.iter().flat_map(|finding| &finding.fixes) {
                let after = before.fixed(fix);
                if early_offers(&fixture(&after)) > 0 {
                    harmful.push(format!("{overloads} {stages}: {}", fix.title));
                }
                fixes += 1;
            }
        }
    }
    assert!(harmful.is_empty() && fixes > 100, "of {fixes} fixes: {harmful:#?}");
}

#[test]
fn an_earlier_start_leaves_the_later_arrivals_behind() {
    let late = sample(&format!("Overloads<DXIL1_8, [{ALL_OVERLOADS}]>"), &format!("Stages<DXIL1_8, [{ALL_STAGES}]>"));
    let overloads = "Overloads<DXIL1_0, [ResRetHalfTy, ResRetFloatTy]>,\n                   Overloads<DXIL1_7";
    let stages = "Stages<DXIL1_0, [library, node, pixel]>,\n                Stages<DXIL1_6";
    let rule = rules::all().into_iter().find(|rule| rule.name == "dxil-late-version").unwrap();
    check_fix(rule, Safety::Guess, &late, &[("Overloads<DXIL1_8", overloads), ("Stages<DXIL1_8", stages)]);
}
