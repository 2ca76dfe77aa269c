//! Finds the roots of the selected files, checks them, and decides which findings the user sees.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use tdlens_analysis::Analysis;
use tdlens_analysis::lint::{self, Baseline};
use tdlens_analysis::project::{IrFile, Project, Request, Workload};
use tdlens_records::{Evaluator, Options};
use tdlens_syntax::{Diagnostic, Location};

use super::root::{Checked, Results};
use super::selection::Selection;
use crate::cli::args::Check;
use crate::cli::pool::Pool;
use crate::cli::progress::searching;
use crate::cli::report::Report;
use crate::cli::{NEVER, Names, escape, require_settings};

pub struct Checker<'a> {
    pub project: &'a Project,
    pub names: &'a Names,
    pub args: &'a Check,
    /// The files and folders that were asked for.
    paths: &'a [PathBuf],
    accepted: Baseline,
    planned: BTreeMap<PathBuf, Workload>,
    /// The selected files and the files that they include. Lint findings in the rest of their roots are not reported.
    wanted: HashSet<PathBuf>,
    /// The number of lit tests that were skipped.
    pub left_out: usize,
}

impl<'a> Checker<'a> {
    pub fn new(
        project: &'a Project,
        args: &'a Check,
        paths: &'a [PathBuf],
        names: &'a Names,
        accepted: Baseline,
    ) -> Self {
        Checker { project, names, args, paths, accepted, planned: BTreeMap::new(), wanted: HashSet::new(), left_out: 0 }
    }

    pub fn check(&mut self, Selection { files, named, ir_files }: Selection) -> Result<Results, String> {
        let mut results = self.check_tablegen(files, named)?;
        self.check_ir(ir_files, &mut results)?;
        // A submodule supplies includes, but its findings are reported only if the user has named a path inside it.
        let is_named = |repository: PathBuf| self.paths.iter().any(|path| path.starts_with(&repository));
        self.wanted.retain(|file| self.project.nested_repository(file).is_none_or(is_named));
        self.wanted.extend(results.checked().filter_map(|(_, checked)| checked.companion.clone()));
        Ok(results)
    }

    /// Checks each file of LLVM IR as a root of its own.
    fn check_ir(&mut self, files: Vec<IrFile>, results: &mut Results) -> Result<(), String> {
        let files = files.into_iter().filter(|file| !self.is_excluded(&file.path));
        let (left_out, checked): (Vec<_>, Vec<_>) = files.partition(|file| file.expects_error);
        let roots = BTreeSet::from_iter(checked.into_iter().map(|file| file.path));
        self.left_out += left_out.iter().filter(|file| !roots.contains(&file.path)).count();
        self.wanted.extend(roots.iter().cloned());
        self.add_roots(Vec::from_iter(roots), results)
    }

    fn check_tablegen(&mut self, mut files: Vec<PathBuf>, mut named: Vec<PathBuf>) -> Result<Results, String> {
        require_settings(self.project, &files, self.names)?;
        let all_roots = self.args.all_roots || self.args.changed.is_some();
        // A change to an excluded file can still break the roots that include it.
        files.retain(|file| all_roots || !self.is_excluded(file));
        named.retain(|file| !self.is_excluded(file));
        let mut results = Results::default();

        // A build names a root as one file with `-I`. If that file has no errors by itself, no search is needed.
        if files.len() == 1 && files == self.paths && !self.args.input.include_dirs.is_empty() && !all_roots {
            results = self.check_roots(files.iter().cloned());
            if let Some(Ok(root)) = results.0.get(&files[0])
                && root.errors.is_empty()
            {
                self.wanted.extend(root.files.iter().cloned());
                return Ok(results);
            }
        }

        let plan = searching(|search| self.project.plan(Request { files: &files, named: &named, all_roots }, search));
        named.retain(|file| plan.reached.contains(file));
        self.wanted.extend(plan.reached);
        (self.planned, self.left_out) = (plan.roots, plan.left_out.len());
        results.0.retain(|root, _| self.planned.contains_key(root));
        self.add_roots(self.planned.keys().cloned().collect(), &mut results)?;

        // The plan is made from include lines alone. If the preprocessor has disabled one, a named file may be in none
        // of the planned roots, and needs a root of its own.
        let missed = named.iter().filter(|file| results.roots_holding(file).next().is_none());
        let roots = missed.map(|file| searching(|search| self.project.root_for(file, search))).collect();
        self.add_roots(roots, &mut results)?;
        Ok(results)
    }

    fn is_excluded(&self, file: &Path) -> bool {
        self.project.settings(file).policy.excludes(file)
    }

    fn add_roots(&self, mut roots: Vec<PathBuf>, results: &mut Results) -> Result<(), String> {
        roots.retain(|root| !results.0.contains_key(root));
        require_settings(self.project, &roots, self.names)?;
        results.0.extend(self.check_roots(roots).0);
        Ok(())
    }

    /// Checks the roots in parallel.
    pub fn check_roots(&self, roots: impl IntoIterator<Item = PathBuf>) -> Results {
        let workload = |root: &PathBuf| {
            self.planned.get(root).cloned().unwrap_or(Workload { size: 0, main_include: root.clone() })
        };
        let roots: Vec<_> = roots.into_iter().map(|root| (root.clone(), workload(&root))).collect();
        let is_last = !self.args.fix && !self.args.diff;
        let pool = Pool { activity: "Checking", names: self.names, jobs: self.args.jobs, is_last };
        let results =
            pool.run(roots, |root, previous| self.check_root(root, previous).map_err(|why| escape::line(&why)));
        Results(results.into_iter().collect())
    }

    /// Checks one root. Reuses the prefix that it shares with `previous`, and then stores its analysis in `previous`.
    fn check_root(&self, root: &Path, previous: &mut Option<Analysis>) -> Result<Checked, String> {
        let (unit, settings) = (self.project.load(root)?, self.project.settings(root));
        let evaluator = Evaluator::sharing(unit, Options::default(), previous.iter().map(|it| &it.records));
        if previous.take().is_some() {
            self.project.sweep();
        }
        let analysis = previous.insert(self.project.analyse(evaluator.finish(&NEVER), &settings));
        Ok(Checked::new(self.project, analysis))
    }

    /// Returns the findings to show, and the number of findings that the baseline hides.
    pub fn report(&self, results: &Results) -> (Report, usize) {
        let mut report = results.merged();
        let mut findings = std::mem::take(&mut report.findings);
        let is_wanted = |at: Location| self.wanted.contains(report.path(at));
        // A change to one file can break another part of its root, or clash with it. So TableGen errors count anywhere,
        // and a related location in a wanted file counts too.
        let concerns_user = |finding: &Diagnostic| {
            let mut places = finding.related.iter().map(|each| each.location).chain([finding.location]);
            lint::is_tablegen_error(finding) || lint::replaces_errors(finding) || places.any(is_wanted)
        };
        findings.retain(concerns_user);
        report.findings = findings;

        let (all, mut accepted) = (report.findings.len(), self.accepted.clone());
        report.retain(|finding, source| {
            let file = source.path();
            let is_other_file =
                |stored: &str| Some(self.base(file).join(stored)).is_some_and(|it| it != file && it.is_file());
            !accepted.take(finding, source, is_other_file)
        });
        let in_baseline = all - report.findings.len();
        (report, in_baseline)
    }

    /// The folder that the file's path is relative to in a baseline.
    pub fn base(&self, file: &Path) -> PathBuf {
        let given = self.folders().filter(|folder| file.starts_with(folder)).min().or(file.parent());
        self.project.top(file).or(given.map(Path::to_owned)).unwrap_or_default()
    }

    /// Whether fixes may change the file. A file that an include folder brings in from another project is left alone.
    pub fn owns(&self, file: &Path) -> bool {
        let is_near = self.folders().any(|folder| file.starts_with(folder));
        let is_in_project = || {
            let top = self.project.top(file);
            top.is_some() && self.paths.iter().any(|path| !path.is_dir() && self.project.top(path) == top)
        };
        // A sparse checkout may have left the file out.
        self.wanted.contains(file) && !self.is_excluded(file) && file.exists() && (is_near || is_in_project())
    }

    /// The folders on the command line, and the parent folders of the files on it.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().filter_map(|path| if path.is_dir() { Some(path.as_path()) } else { path.parent() })
    }
}
