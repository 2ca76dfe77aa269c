//! The thread that evaluates one root after each change, and publishes findings as early as it can.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tdlens_families::{FamilyModels, FindingCache};
use tdlens_records::{Evaluator, Options, Records, Until};
use tdlens_syntax::{FileId, Location, Span, Unit};

use super::publish::FindingsByFile;
use super::report::Report;
use super::state::{Root, Stage, State};
use super::{Event, Shared, Task, catch_panic};
use crate::project::Settings;
use crate::{Analysis, lint};

/// A root that is evaluated within this time usually replays an edit within a few milliseconds.
const QUICK: Duration = Duration::from_millis(400);

/// How long typing must pause before `catch_up` runs. Faster keystrokes are amended one after another, with no replay
/// between them.
const PAUSE: Duration = Duration::from_millis(300);

pub(super) fn run(shared: &Shared, path: PathBuf) {
    let cancel = shared.state.lock().roots[&path].cancel.clone();
    let mut worker = Worker {
        shared,
        path: &path,
        cancel: &cancel,
        started: Instant::now(),
        evaluator: None,
        evaluated: None,
        finding_cache: FindingCache::default(),
        shown: None,
        has_panicked: false,
    };
    let mut loading = Some(Task::Load(path.clone()));
    (shared.listener)(Event::Working { task: Task::Load(path.clone()), done: 0, total: 0 });
    let root = loop {
        if let Some(expired) = worker.wait_for_work() {
            break expired;
        }
        if worker.pass_or_fail().is_some()
            && let Some(task) = loading.take()
        {
            (shared.listener)(Event::Finished(task));
        }
    };
    if let Some(task) = loading {
        (shared.listener)(Event::Finished(task));
    }
    drop((worker, root));
    shared.project.sweep();
    (shared.listener)(Event::Freed);
}

/// The state of one root's thread. The steps of a pass return `None` when the text has changed again, which ends the
/// pass.
struct Worker<'a> {
    shared: &'a Shared,
    path: &'a Path,
    cancel: &'a AtomicBool,
    started: Instant,
    evaluator: Option<Evaluator>,
    /// The evaluator's last complete snapshot.
    evaluated: Option<Records>,
    finding_cache: FindingCache,
    shown: Option<Report>,
    has_panicked: bool,
}

impl Worker<'_> {
    /// Blocks until the root needs a pass, and then returns `None`. If the root expires or the driver stops first,
    /// removes the root from the state and returns it.
    fn wait_for_work(&self) -> Option<Root> {
        let mut state = self.shared.state.lock();
        loop {
            let root = &state.roots[self.path];
            if state.is_stopped || root.expires.is_some_and(|expires| expires <= Instant::now()) {
                return state.roots.remove(self.path);
            }
            // The other roots wait until the root that the user types in has evaluated the edit, to leave it all cores.
            let is_answering = |root: &Root| root.unanswered_edit.is_some() && root.analysis.is_some();
            let must_yield = root.unanswered_edit.is_none() && state.roots.values().any(is_answering);
            match root.expires {
                Some(expires) => _ = self.shared.changed.wait_until(&mut state, expires),
                None if root.stage != Stage::Outdated || must_yield => self.shared.changed.wait(&mut state),
                None => break,
            }
        }
        self.root(&mut state).stage = Stage::Loading;
        self.cancel.store(false, Ordering::Relaxed);
        None
    }

    fn pass_or_fail(&mut self) -> Option<()> {
        let was_from_scratch = self.evaluator.is_none() && self.has_panicked;
        if let Some(outcome) = catch_panic(|| self.pass()) {
            return outcome;
        }
        (self.evaluator, self.evaluated, self.has_panicked) = (None, None, true);
        if !was_from_scratch {
            return self.pass_or_fail();
        }
        (self.shared.listener)(Event::Failed(self.path.to_owned()));
        self.advance(Stage::Done, |_| ())
    }

    fn pass(&mut self) -> Option<()> {
        let settings = self.shared.project.settings(self.path);
        let unit = match self.shared.project.load(self.path) {
            Ok(unit) => unit,
            Err(reason) => {
                tracing::info!("{reason}");
                return self.advance(Stage::Done, |state| state.must_place_all = true);
            }
        };
        let (edit, _old_unit) = self.advance(Stage::Loaded, |state| {
            let has_lost_a_document = state.documents_of(self.path).any(|(path, _)| unit.find(path).is_none());
            state.must_place_all |= has_lost_a_document;
            let root = self.root(state);
            root.problems.clone_from(&settings.problems);
            (root.unanswered_edit.clone(), root.unit.replace(unit.clone()))
        })?;
        match &mut self.evaluator {
            Some(evaluator) => self.finding_cache.invalidate(&evaluator.update(unit.clone())),
            None => {
                self.evaluator = Some(self.first_evaluator(unit.clone()));
                self.finding_cache = FindingCache::default();
            }
        }

        let edit = edit.and_then(|(path, offset)| Some((unit.find(&path)?, offset)));
        if let Some((file, offset)) = edit {
            self.show_partial(&unit, &settings, Until::Past(file, offset), false)?;
        }
        self.advance(Stage::Loaded, |state| self.root(state).unanswered_edit = None)?;
        if let Some(records) = self.evaluated.as_ref().and_then(|earlier| self.evaluator.as_ref()?.amend(earlier)) {
            self.run_rules(records, &settings)?;
            return self.catch_up(&settings);
        }
        if let Some((file, _)) = edit {
            // The end of an included file may be far from the end of the root, so its findings are published now even
            // if they are unchanged. That tells the editor which version they belong to.
            self.show_partial(&unit, &settings, Until::EndOf(file), file != FileId::ROOT)?;
        }
        let (records, _older) = self.evaluate()?;
        self.run_rules(records, &settings)
    }

    /// Evaluates to the end of the root. Also returns the previous snapshot, so that the caller can free it after
    /// publishing.
    fn evaluate(&mut self) -> Option<(Records, Option<Records>)> {
        let evaluator = self.evaluator.as_mut()?;
        let records = evaluator.run(Until::End, self.cancel).then(|| evaluator.snapshot())?;
        Some((records.clone(), self.evaluated.replace(records)))
    }

    /// Evaluates the statements that amending skipped, once the user pauses. An edit further down would otherwise have
    /// to wait for them.
    fn catch_up(&mut self, settings: &Settings) -> Option<()> {
        let is_quiet = |state: &mut State| !state.is_stopped && self.root(state).stage == Stage::Done;
        let has_paused = self.shared.changed.wait_while_for(&mut self.shared.state.lock(), is_quiet, PAUSE).timed_out();
        let (records, _) = has_paused.then(|| self.evaluate())??;
        // The amended records are equal to these, but keeping them would hold a second copy in memory.
        let analysis = Arc::new(self.shared.project.analyse(records, settings));
        drop(self.shared.update(|state| self.root(state).analysis.replace(analysis)));
        self.shared.project.sweep();
        Some(())
    }

    /// Creates an evaluator that reuses the statements that another root has already evaluated. After a panic, nothing
    /// is reused.
    fn first_evaluator(&self, unit: Arc<Unit>) -> Evaluator {
        let state = self.shared.state.lock();
        let others: Vec<_> = state.roots.values().filter_map(|root| root.analysis.clone()).collect();
        drop(state);
        let trusted = others.iter().filter(|_| !self.has_panicked).map(|other| &other.records);
        Evaluator::sharing(unit, Options { references: true }, trusted)
    }

    fn show_partial(&mut self, unit: &Arc<Unit>, settings: &Settings, until: Until, even_if_same: bool) -> Option<()> {
        let evaluator = self.evaluator.as_mut()?;
        evaluator.run(until, self.cancel).then_some(())?;
        if let Until::Past(file, _) | Until::EndOf(file) = until {
            // Building the families' models would delay the diagnostics, so the snapshot has none.
            let analysis = Arc::new(Analysis { records: evaluator.snapshot(), families: FamilyModels::default() });
            let unfinished = (analysis, Location { file, span: Span::new(0, evaluator.reached(file)) });
            let _older = self.shared.update(|state| self.root(state).unfinished.replace(unfinished));
        }
        let evaluator = self.evaluator.as_ref()?;
        let before = Report::relocated(self.shown.as_ref(), unit);
        // Only a complete pass can tell whether an unchecked root is still unchecked.
        let is_unchecked = before.diagnostics.iter().any(lint::replaces_errors);
        let report = if is_unchecked { before.clone() } else { before.updated(evaluator, &settings.policy) };
        if even_if_same || report.appearance() != before.appearance() {
            self.show(report, Stage::Loaded, |_| ())?;
        }
        Some(())
    }

    /// Runs the rules on the records of the whole root.
    fn run_rules(&mut self, records: Records, settings: &Settings) -> Option<()> {
        let unit = records.unit().clone();
        let analysis = Arc::new(self.shared.project.analyse(records, settings));
        // The analysis is stored even if the text has changed again, because requests have nothing newer to read.
        let old_analysis = self.shared.update(|state| {
            let root = self.root(state);
            root.is_quick |= self.started.elapsed() < QUICK;
            (root.analysis.replace(analysis.clone()), root.unfinished.take())
        });
        self.advance(Stage::Evaluated, |_| ())?;

        let diagnostics = lint::findings(&self.shared.project, &analysis, self.cancel, Some(&self.finding_cache));
        let (shared, path, complete) = (self.shared, self.path, Arc::from(diagnostics.as_slice()));
        self.show(Report { unit, diagnostics }, Stage::Done, |state| {
            state.roots.entry(path.to_owned()).and_modify(|root| root.diagnostics = Some(complete));
            let documents = state.documents_of(path).map(|(path, document)| (path.clone(), document.version)).collect();
            (shared.listener)(Event::Analyzed { root: path.to_owned(), documents });
        })?;
        drop(old_analysis);
        shared.project.sweep();
        Some(())
    }

    fn show(&mut self, report: Report, stage: Stage, then: impl FnOnce(&mut State)) -> Option<()> {
        let findings = FindingsByFile::new(&report);
        self.advance(stage, |state| {
            self.root(state).findings = Some(findings);
            state.publish(&self.shared.listener);
            then(state);
        })?;
        self.shown = Some(report);
        Some(())
    }

    fn advance<T>(&self, stage: Stage, change: impl FnOnce(&mut State) -> T) -> Option<T> {
        self.shared.update(|state| {
            let root = self.root(state);
            if root.stage == Stage::Outdated {
                return None;
            }
            root.stage = stage;
            if stage == Stage::Done {
                root.unanswered_edit = None;
            }
            Some(change(state))
        })
    }

    fn root<'s>(&self, state: &'s mut State) -> &'s mut Root {
        state.roots.get_mut(self.path).expect("only its worker removes a root")
    }
}
