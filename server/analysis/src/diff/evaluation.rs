//! Evaluates the two sides of one root after another, sharing as much work as they have text in common.

use std::sync::Arc;

use tdlens_records::{Evaluator, NEVER, Options, Records, Until};
use tdlens_syntax::Unit;

use super::{NEW, OLD, RecordDigests};
use crate::Analysis;
use crate::align::common_prefix;
use crate::project::Project;

/// The root that a thread compared last. The next root reuses the prefix that it shares with either side, and the
/// digests of the records in that prefix.
#[derive(Default)]
pub struct LastRoot {
    pub analyses: [Option<Analysis>; 2],
    pub digests: [RecordDigests; 2],
}

impl LastRoot {
    /// Replaces the analysis of each side that has a unit. The text before the first change is evaluated once, and the
    /// rest of the two sides in parallel.
    pub fn evaluate(&mut self, projects: [&Project; 2], [old, new]: [Option<Arc<Unit>>; 2]) {
        let mut earlier = self.analyses.each_ref().map(|analysis| Some(analysis.as_ref()?.records.clone()));
        let shared_text = old.as_ref().zip(new.as_ref()).map(|(old, new)| until_first_change(old, new));
        let mut old = old.map(|unit| self.start(OLD, unit, &earlier));
        if let Some(evaluator) = &mut old {
            shared_text.inspect(|&until| _ = evaluator.run(until, &NEVER));
            earlier[OLD] = Some(evaluator.snapshot());
        }
        let new = new.map(|unit| self.start(NEW, unit, &earlier));
        drop(earlier);
        projects.iter().for_each(|project| project.sweep());

        let finish = |side: usize, evaluator: Option<Evaluator>, analysis: &mut Option<Analysis>| {
            let Some(records) = evaluator.map(|evaluator| evaluator.finish(&NEVER)) else { return };
            let settings = projects[side].settings(records.unit().root_path());
            *analysis = Some(Analysis::new(records, &settings.families));
        };
        let [old_analysis, new_analysis] = &mut self.analyses;
        rayon::join(|| finish(OLD, old, old_analysis), || finish(NEW, new, new_analysis));
    }

    /// Starts from whichever side of `earlier` shares the most with the unit, and frees the side's last analysis.
    fn start(&mut self, side: usize, unit: Arc<Unit>, earlier: &[Option<Records>; 2]) -> Evaluator {
        let evaluator = Evaluator::sharing(unit, Options::default(), earlier.iter().flatten());
        let offered = Vec::from_iter([OLD, NEW].into_iter().filter(|&side| earlier[side].is_some()));
        let digests = evaluator.shared_prefix().map(|prefix| self.digests[offered[prefix.root]].prefix(prefix.records));
        (self.analyses[side], self.digests[side]) = (None, digests.unwrap_or_default());
        evaluator
    }
}

/// The place in the old unit where its first edited file starts to differ.
fn until_first_change(old: &Unit, new: &Unit) -> Until {
    let mut pairs = old.files().zip(new.files());
    let edited = pairs.find(|((_, old), (_, new))| old.source.text() != new.source.text());
    let Some(((file, old), (_, new))) = edited else { return Until::End };
    Until::Past(file, common_prefix(old.source.text().as_bytes(), new.source.text().as_bytes()) as u32)
}
