//! Chooses the roots that must be evaluated to check a set of files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::fragment::is_merge_copy;
use super::graph::Graph;
use super::{Project, Search};

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub files: &'a [PathBuf],
    /// The subset of `files` that the user named. Each gets its best root.
    pub named: &'a [PathBuf],
    /// Whether to take every root that includes one of the files. A Git hook passes all files of a commit in this mode,
    /// so lit tests that are meant to fail are left out even if they are named.
    pub all_roots: bool,
}

/// The work of checking some files.
#[derive(Default)]
pub struct Plan {
    /// The roots to evaluate. Together they include all the files, unless the preprocessor disables an include.
    pub roots: BTreeMap<PathBuf, Workload>,
    /// The files and what they include, as opposed to the rest of their roots.
    pub reached: FxHashSet<PathBuf>,
    /// The lit tests that are meant to fail, or that another program rewrites first.
    pub left_out: BTreeSet<PathBuf>,
}

/// An estimate of the cost of a root, from its include lines.
#[derive(Clone)]
pub struct Workload {
    /// The total size in bytes of the root and the files that it includes.
    pub size: usize,
    /// The last file in the chain of first includes that still brings in most of the root's text. It may be the root
    /// itself.
    pub main_include: PathBuf,
}

impl Project {
    /// Takes every root among the files, and then the best root of each file that those roots do not include.
    pub fn plan(&self, request: Request<'_>, search: &Search) -> Plan {
        let mut planner =
            Planner { graph: Graph::new(self, search), plan: Plan::default(), covered: FxHashMap::default() };
        planner.graph.scan(request.files);
        if request.all_roots {
            for file in request.files {
                planner.graph.scan_near(file);
                planner.graph.scan_project(file);
            }
            planner.graph.link_indirect_includers();
        }
        let (graph, named) = (&planner.graph, FxHashSet::from_iter(request.named));
        // A changed file may be the input of a test that has not changed.
        let known = if request.all_roots { Vec::from_iter(&graph.scanned) } else { Vec::from_iter(request.files) };
        let is_requested = |file: &PathBuf| !request.all_roots && named.contains(file);
        let failing = known.into_iter().filter(|file| !is_requested(file) && graph.is_test_that_need_not_build(file));
        let (asked, mut inputs) = (FxHashSet::from_iter(request.files), FxHashSet::default());
        for test in failing {
            let own = graph.inputs_of(test);
            planner.plan.left_out.extend(own.iter().any(|file| asked.contains(file)).then(|| test.clone()));
            inputs.extend(own);
        }

        let is_wanted = |file: &&PathBuf| is_requested(file) || !inputs.contains(*file) && !graph.is_excluded(file);
        let (tops, included): (Vec<_>, Vec<_>) =
            request.files.iter().filter(is_wanted).partition(|file| graph.is_root(file));
        for file in tops.into_iter().chain(included) {
            let root = planner.best_root(file, named.contains(file));
            if planner.graph.is_test_that_need_not_build(&root) && !is_requested(file) {
                planner.plan.left_out.insert(root);
            } else {
                planner.add(file, &root);
            }
        }
        if request.all_roots {
            request.files.iter().for_each(|file| planner.add_all_roots(file));
        }
        planner.plan
    }

    /// Returns the `files` whose formatting a lit test depends on: such a test itself, and the files that only tests
    /// read.
    pub fn needed_verbatim_by_tests(&self, files: &[PathBuf], search: &Search) -> BTreeSet<PathBuf> {
        let mut graph = Graph::new(self, search);
        graph.scan(files);
        files.iter().for_each(|file| graph.scan_near(file));
        let is_tied = |file: &&PathBuf| self.files.includes(file).test.as_ref().is_some_and(|test| test.checks_layout);
        let inputs = FxHashSet::from_iter(graph.scanned.iter().filter(is_tied).flat_map(|test| graph.inputs_of(test)));
        files.iter().filter(|file| inputs.contains(*file)).cloned().collect()
    }
}

impl Graph<'_> {
    /// The test, and the files beside or below it that it reads and that nothing else is known to need.
    fn inputs_of(&self, test: &Path) -> Vec<PathBuf> {
        let mut inputs = FxHashSet::clone(&self.closure(test));
        for input in self.project.files.includes(test).test.iter().flat_map(|test| &test.inputs) {
            self.reach(&self.project.files.normalize(input), test, &mut inputs);
        }
        let is_near = |file: &Path| test.parent().is_some_and(|folder| file.starts_with(folder));
        let is_input = |file: &PathBuf| file == test || is_near(file) && !self.view.settings(file).is_known_root;
        inputs.into_iter().filter(is_input).collect()
    }

    pub(super) fn is_excluded(&self, file: &Path) -> bool {
        self.view.settings(file).policy.excludes(file)
    }
}

struct Planner<'a> {
    graph: Graph<'a>,
    plan: Plan,
    /// The planned roots that include each file.
    covered: FxHashMap<PathBuf, Vec<PathBuf>>,
}

impl Planner<'_> {
    fn best_root(&mut self, file: &Path, is_named: bool) -> PathBuf {
        let needs_own_choice = is_named || self.graph.view.settings(file).is_known_root;
        let mut planned = self.covered.get(file).filter(|_| !needs_own_choice).into_iter().flatten();
        let planned = planned.find(|root| self.graph.is_trusted(root)).cloned();
        planned.unwrap_or_else(|| self.graph.likely_roots(file).swap_remove(0))
    }

    fn add_all_roots(&mut self, file: &Path) {
        for root in self.graph.unordered_roots(file) {
            if self.graph.is_excluded(&root) {
                continue;
            }
            if self.plan.roots.contains_key(&root) {
                self.graph.reach(file, &root, &mut self.plan.reached);
            } else if self.graph.is_test_that_need_not_build(&root) {
                self.plan.left_out.insert(root);
            } else if root != file && !is_merge_copy(&root) && self.graph.fragment(&root).is_none() {
                self.add(file, &root);
            }
        }
    }

    fn workload(&self, root: &Path) -> Workload {
        let (graph, files) = (&self.graph, &self.graph.project.files);
        let (size, settings) = (graph.size(root), graph.view.settings(root));
        let first_include = |file: &PathBuf| files.find(files.includes(file).names.first()?, &settings.include_dirs);
        let is_most = |file: &PathBuf| {
            let mut reached = FxHashSet::default();
            graph.reach(file, root, &mut reached);
            2 * graph.size_of(&reached) > size
        };
        let root = root.to_owned();
        // Includes may form a cycle, so the length of the chain is limited.
        let openings = std::iter::successors(first_include(&root), first_include).take(graph.closure(&root).len() - 1);
        Workload { size, main_include: openings.take_while(is_most).last().unwrap_or(root) }
    }

    fn add(&mut self, file: &Path, root: &Path) {
        if !self.plan.roots.contains_key(root) {
            for each in self.graph.closure(root).iter() {
                self.covered.entry(each.clone()).or_default().push(root.to_owned());
            }
            self.plan.roots.insert(root.to_owned(), self.workload(root));
        }
        self.graph.reach(file, root, &mut self.plan.reached);
    }
}
