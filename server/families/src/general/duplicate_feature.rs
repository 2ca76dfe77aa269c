use rustc_hash::FxHashMap;
use tdlens_syntax::{Diagnostic, Safety, rule};

use super::Context;
use crate::edit::{fix, remove};
use crate::query;

rule! {
    /// A processor lists the same feature twice.
    ///
    /// The second entry does nothing, and often stands where another feature was meant.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// class SubtargetFeature;
    /// def FeatureAES : SubtargetFeature;
    /// def FeatureSHA : SubtargetFeature;
    /// class Processor<list<SubtargetFeature> features> { list<SubtargetFeature> Features = features; }
    /// def : Processor<[FeatureAES, FeatureAES]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// class SubtargetFeature;
    /// def FeatureAES : SubtargetFeature;
    /// def FeatureSHA : SubtargetFeature;
    /// class Processor<list<SubtargetFeature> features> { list<SubtargetFeature> Features = features; }
    /// def : Processor<[FeatureAES, FeatureSHA]>;
    /// ```
    pub static RULE = "td-duplicate-feature", Warning;
}

pub fn check(cx: &mut Context<'_>) {
    let processors = query::instances(cx.records, "Processor");
    for (processor, field) in cx.cancellable(processors).flat_map(|it| [(it, "Features"), (it, "TuneFeatures")]) {
        let mut first_index = FxHashMap::default();
        let features = query::elements(processor, field).enumerate();
        let repeats = features.map(|(index, feature)| (*first_index.entry(feature).or_insert(index), index));
        let repeats = Vec::from_iter(repeats.filter(|(first, index)| first != index));
        if repeats.is_empty() {
            continue;
        }
        let Some(written) = processor.trace(field).map(|list| list.elements()) else { continue };
        for (first, again) in repeats.into_iter().map(|(first, again)| (written[first], written[again])) {
            let Some(feature) = again.value().as_record().filter(|it| it.is_a("SubtargetFeature")) else { continue };
            let mut finding =
                Diagnostic::new(&RULE, again.location(), format!("`{}` is in `{field}` already", feature.name()));
            if first.location() != again.location() {
                finding = finding.with_related(first.location(), "first here");
                // The fix is a guess: another processor may share the list that has the second entry, and lack the
                // first.
                let edits = remove(cx.records, again.location()).filter(|_| again.is_exact());
                finding.fixes.extend(fix("Remove it", Safety::Guess, edits));
            }
            cx.add_once(processor.id(), finding);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::general::check;

    #[test]
    fn points_at_the_second_entry_through_shared_lists() {
        check(
            &RULE,
            r#"
            class SubtargetFeature; def A : SubtargetFeature; def B : SubtargetFeature;
            class Processor<list<SubtargetFeature> f, list<SubtargetFeature> t> { list<SubtargetFeature> Features = f; list<SubtargetFeature> TuneFeatures = t; }
            defvar base = [A, B];
            def : Processor<!listconcat(base, [A]), [B, B]>;
            //                                 ^ warning: `A` is in `Features` already
            //                                          ^ warning: in `TuneFeatures`
            def : Processor<base, base>;
            "#,
        );
    }
}
