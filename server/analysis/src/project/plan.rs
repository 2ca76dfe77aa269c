//! The roots to evaluate so that some files are checked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::fragment::is_merge_copy;
use super::graph::Graph;
use super::{Project, Search};

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub files: &'a [PathBuf],
    /// Those of the files that the user named. Each gets its best root, and none is left out.
    pub named: &'a [PathBuf],
    /// Whether to take every root that includes one of the files.
    pub all_roots: bool,
}

/// The work of checking some files.
#[derive(Default)]
pub struct Plan {
    /// They cover all the files, if the preprocessor lets them.
    pub roots: BTreeMap<PathBuf, Workload>,
    /// The files and what they include, as opposed to the rest of their roots.
    pub reached: FxHashSet<PathBuf>,
    /// The lit tests that are meant to fail, or that another program rewrites first.
    pub left_out: BTreeSet<PathBuf>,
}

/// What a root will take, as far as include lines tell.
#[derive(Clone)]
pub struct Workload {
    /// The bytes of TableGen that it reaches.
    pub size: usize,
    /// The innermost file that it starts with and that brings in most of its text. That may be the root itself.
    pub bulk: PathBuf,
}

impl Project {
    /// Takes every root among the files, and the best root of each file that those leave out.
    pub fn plan(&self, request: Request<'_>, search: &Search) -> Plan {
        let mut planner =
            Planner { graph: Graph::new(self, search), plan: Plan::default(), covered: FxHashMap::default() };
        planner.graph.scan(request.files);
        let named = FxHashSet::from_iter(request.named);
        let is_left_out = |file: &&PathBuf| !named.contains(file) && planner.graph.is_failing_test(file);
        planner.plan.left_out = request.files.iter().filter(is_left_out).cloned().collect();
        let inputs = FxHashSet::from_iter(planner.plan.left_out.iter().flat_map(|test| planner.inputs_of(test)));

        let is_wanted = |file: &&PathBuf| named.contains(file) || !inputs.contains(*file);
        let (tops, included): (Vec<_>, Vec<_>) =
            request.files.iter().filter(is_wanted).partition(|file| planner.graph.is_root(file));
        for file in tops.into_iter().chain(included) {
            planner.add_best_root(file, named.contains(file));
        }
        if request.all_roots {
            request.files.iter().for_each(|file| planner.add_all_roots(file));
        }
        planner.plan
    }
}

struct Planner<'a> {
    graph: Graph<'a>,
    plan: Plan,
    /// The planned roots that include each file.
    covered: FxHashMap<PathBuf, Vec<PathBuf>>,
}

impl Planner<'_> {
    /// The test, and the files beside or below it that it reads and that nothing else is known to need.
    fn inputs_of(&self, test: &Path) -> Vec<PathBuf> {
        let (graph, mut inputs) = (&self.graph, FxHashSet::clone(&self.graph.closure(test)));
        for input in graph.project.files.includes(test).test.iter().flat_map(|test| &test.inputs) {
            graph.reach(&graph.project.files.normalize(input), test, &mut inputs);
        }
        let is_near = |file: &Path| test.parent().is_some_and(|folder| file.starts_with(folder));
        inputs
            .into_iter()
            .filter(|file| file == test || is_near(file) && !graph.view.settings(file).is_known_root)
            .collect()
    }

    fn add_best_root(&mut self, file: &Path, is_named: bool) {
        let needs_own_choice = is_named || self.graph.view.settings(file).is_known_root;
        let mut planned = self.covered.get(file).filter(|_| !needs_own_choice).into_iter().flatten();
        let planned = planned.find(|root| self.graph.is_trusted(root)).cloned();
        let root = planned.unwrap_or_else(|| self.graph.likely_roots(file).swap_remove(0));
        self.add(file, &root);
    }

    fn add_all_roots(&mut self, file: &Path) {
        self.graph.scan_near(file);
        self.graph.scan_project(file);
        for root in self.graph.unordered_roots(file) {
            if self.plan.roots.contains_key(&root) || self.graph.view.settings(&root).policy.excludes(&root) {
                continue;
            }
            if self.graph.is_failing_test(&root) {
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
        // Includes may go round in a circle.
        let openings = std::iter::successors(first_include(&root), first_include).take(graph.closure(&root).len() - 1);
        Workload { size, bulk: openings.take_while(is_most).last().unwrap_or(root) }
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
