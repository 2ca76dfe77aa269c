//! Files, configuration and roots. This is the only module that reads the disk or runs Git. It caches what it reads, so
//! loading a root again costs no I/O.
//!
//! Start with [`Project`]. `files` reads files, `settings` works out how a root is loaded, and `roots` chooses the root
//! of a file. `change` and `git` give the two sides of a change.
//!
//! Every path that goes in or comes out is [`normalize`]d.

mod affected;
mod change;
mod cmake;
mod committed;
mod compile_commands;
mod config;
mod consult;
mod discovery;
mod files;
mod fragment;
mod git;
mod graph;
mod includes;
mod layout;
mod listing;
mod lit;
mod plan;
mod roots;
mod settings;
#[cfg(test)]
mod tests;
mod text_search;
mod uses;
mod version;
mod vocabulary;

use std::fmt;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use dashmap::DashMap;
use parking_lot::RwLock;
use tdlens_records::NEVER;
use tdlens_syntax::{Loader, Source, TableGenVersion, Unit};

use crate::lint::Selector;
pub use change::ChangeSet;
use change::OldSide;
use committed::Committed;
use consult::Consulted;
use files::Files;
pub use files::{is_repository, normalize, read_file};
pub use git::{ChangedLines, LineFinder, Revision, Since};
use includes::IncludePath;
use listing::Listings;
pub use listing::{is_ir, is_tablegen};
pub use plan::{Plan, Request, Workload};
use settings::View;
pub use settings::{Settings, parse_define};
pub use text_search::IrFile;
pub(crate) use text_search::search_files;

/// The patterns of the files whose changes should be passed to [`Project::files_changed`].
pub const WATCHED: &[&str] = &[
    "**/*.td",
    "**/tdlens.toml",
    "**/tablegen_compile_commands.yml",
    "**/opencl-c.h",
    "**/opencl-c-base.h",
    "**/OpenCLExtensions.def",
    "**/*.tsv",
    "**/.gitignore",
    "**/LLVMVersion.cmake",
    "**/CMakeLists.txt",
    "**/.gitmodules",
];

/// The settings from command-line flags or from the editor. They take precedence over the settings in files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// Where to look for roots, besides the project that a file lies in.
    pub folders: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    /// Includes are looked for here last.
    pub working_dir: Option<PathBuf>,
    pub defines: Vec<String>,
    pub tablegen_version: Option<TableGenVersion>,
    /// Whether a lit test is read like any other file, as llvm-tblgen itself would read it.
    pub ignores_run_lines: bool,
    pub compilation_database: Option<PathBuf>,
    /// Candidates for when `compilation_database` is not set. Of those that exist, the first that lists the root is
    /// used, or else the first.
    pub candidate_databases: Vec<PathBuf>,
    pub opencl_header: Option<PathBuf>,
    pub dxil_table: Option<PathBuf>,
    /// The configuration file to use instead of the nearest `tdlens.toml`.
    pub config: Option<PathBuf>,
    pub select: Vec<Selector>,
    pub ignore: Vec<Selector>,
    /// The editor can fade text, so unused definitions are looked for even while their rule is off by default.
    pub fades_unused: bool,
}

/// A mistake in a file of settings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Problem {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: Option<u32>,
    pub message: String,
    /// The file is used in spite of the mistake.
    pub is_warning: bool,
}

impl Problem {
    fn new(path: &Path, line: Option<usize>, message: impl Into<String>) -> Problem {
        let line = line.map(|line| line as u32);
        Problem { path: path.to_owned(), line, message: message.into(), is_warning: false }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.path.display(), self.message)
    }
}

/// The progress callback and the cancellation flag of a search through the project.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// Called with the work done and the total, which is 0 while folders are listed. It is not called if everything is
    /// cached.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
    /// Once this flag is set, the search stops early and its result may lack roots.
    pub cancel: &'a AtomicBool,
}

impl Search<'_> {
    pub fn quiet() -> Search<'static> {
        Search { progress: &|_, _| {}, cancel: &NEVER }
    }
}

pub struct Project {
    files: Arc<Files>,
    listings: Arc<Listings>,
    /// Shared with the project's revisions, so that a file which they have in common is parsed once.
    loader: Arc<Loader>,
    /// Each load holds this lock for reading. A sweep would otherwise free the trees that a load has parsed but does
    /// not hold yet.
    loading: Arc<RwLock<()>>,
    /// The view is replaced whole when it may be out of date, so that work under way cannot cache stale results in the
    /// new view.
    view: RwLock<Arc<View>>,
    chosen_roots: DashMap<PathBuf, PathBuf>,
    /// For a side of a change, the top folders of its repositories. They are searched for roots too.
    repositories: Vec<PathBuf>,
    /// Set only for the new side of a change.
    old_side: Option<OldSide>,
    consulted: Consulted,
}

impl Project {
    pub fn new(overrides: Overrides) -> Project {
        Project::of(Committed::default(), None, overrides)
    }

    /// The same project, as it is in a revision that is to be compared with the work tree.
    pub fn at(&self, revision: &Revision) -> Result<Project, String> {
        let mut committed = Committed::default();
        committed.add_revision(revision, None)?;
        Ok(self.beside(committed))
    }

    /// A project with the same overrides and parse cache, which reads its files from `committed`.
    fn beside(&self, committed: Committed) -> Project {
        let (loader, loading, repositories) = (self.loader.clone(), self.loading.clone(), self.repositories.clone());
        Project { loader, loading, repositories, ..Project::of(committed, None, self.overrides()) }
    }

    fn of(committed: Committed, tracked: Option<Vec<PathBuf>>, overrides: Overrides) -> Project {
        let files = Arc::new(Files::of(committed));
        let listings = Arc::new(Listings::new(files.clone(), tracked));
        let view = RwLock::new(Arc::new(View::new(files.clone(), listings.clone(), Arc::default(), overrides)));
        let (loader, loading, chosen_roots, repositories, old_side, consulted) = Default::default();
        Project { files, listings, loader, loading, view, chosen_roots, repositories, old_side, consulted }
    }

    /// Fails if Git could not supply an object. No result from this project can be trusted in that case.
    pub fn require_objects(&self) -> Result<(), String> {
        self.files.committed.as_ref().and_then(Committed::absent).cloned().map_or(Ok(()), Err)
    }

    pub fn overrides(&self) -> Overrides {
        self.view().overrides.clone()
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.files.exists(path) && !self.has_folder(path)
    }

    pub fn has_folder(&self, path: &Path) -> bool {
        self.files.is_folder(path)
    }

    pub fn set_overrides(&self, overrides: Overrides) {
        let mut view = self.view.write();
        *view = Arc::new(view.renewed(overrides));
    }

    /// Sets a file's unsaved text. Returns whether its includes or `RUN:` lines have changed, which may change the
    /// roots of other files.
    pub fn set_text(&self, source: Arc<Source>) -> bool {
        // Settings hold the OpenCL headers and the list of extensions.
        let is_header = source.path().extension().is_some_and(|extension| extension == "h" || extension == "def");
        let (before, after) = self.files.set_overlay(source);
        let is_read_differently = before.is_none_or(|before| before.names != after.names || before.test != after.test);
        if is_header || is_read_differently {
            self.renew_view();
        }
        is_read_differently
    }

    /// Drops the unsaved text. The file is read again, since it was probably saved in between.
    pub fn close(&self, path: &Path) {
        self.files.remove_overlay(path);
        self.renew_view();
    }

    pub fn source(&self, path: &Path) -> Result<Arc<Source>, String> {
        self.files.source(path).map_err(|why| format!("cannot read {}: {why}", path.display()))
    }

    /// Takes note of files that were created, changed or deleted.
    pub fn files_changed(&self, paths: &[PathBuf]) {
        paths.iter().for_each(|path| self.files.forget(path));
        self.files.revalidate();
        self.forget_derived(paths);
    }

    /// Polls the disk for changes that were not reported. Returns whether there were any.
    pub fn refresh(&self) -> bool {
        let mut changed = self.files.revalidate();
        changed.extend(self.listings.changed_folders());
        if !changed.is_empty() {
            self.forget_derived(&changed);
        }
        !changed.is_empty()
    }

    fn forget_derived(&self, changed: &[PathBuf]) {
        self.listings.forget(changed);
        self.renew_view();
    }

    fn renew_view(&self) {
        let mut view = self.view.write();
        *view = Arc::new(view.renewed(view.overrides.clone()));
    }

    pub fn settings(&self, root: &Path) -> Arc<Settings> {
        self.view().settings(root)
    }

    /// The checkout, configured folder or repository that holds the file.
    pub fn top(&self, file: &Path) -> Option<PathBuf> {
        self.view().layout(file).top.clone()
    }

    /// The submodule or nested repository that holds the file, if one does.
    pub fn nested_repository(&self, file: &Path) -> Option<PathBuf> {
        self.view().layout(file).repository.clone().filter(|top| listing::is_nested_repository(top))
    }

    /// The path for a new file: in `folder` of the checkout that holds `near`, even if a sparse checkout lacks that
    /// folder. Outside a checkout, the file goes beside `near`. `None` if a file there has that name, ignoring case.
    pub fn place_for(&self, near: &Path, folder: &str, name: &str) -> Option<PathBuf> {
        let (own, project) = (settings::folder_of(near)?, Path::new(folder).iter().next()?);
        let is_top = |top: &&Path| top.join(folder).is_dir() || near.starts_with(top.join(project).join("lib"));
        let top = own.ancestors().find(is_top).map(Path::to_owned).or(self.view().layout(near).checkout.clone());
        let folder = top.map_or(own.to_owned(), |top| top.join(folder));
        let is_taken =
            listing::entries(&folder).any(|it| it.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name)));
        (!is_taken).then(|| folder.join(name))
    }

    pub fn load(&self, root: &Path) -> Result<Arc<Unit>, String> {
        if is_ir(root) {
            return Ok(self.load_ir(self.source(root)?));
        }
        self.load_with(root, &self.settings(root), false)
    }

    /// Loads a root whose files keep the names that they were found by, as in llvm-tblgen's output. Links are not
    /// resolved, and `root` need not be normalized.
    pub fn load_as_named(&self, root: &Path) -> Result<Arc<Unit>, String> {
        self.load_with(root, &self.settings(&normalize(root)), true)
    }

    fn load_with(&self, root: &Path, settings: &Settings, keeps_names: bool) -> Result<Arc<Unit>, String> {
        let _loading = self.loading.read_recursive();
        let companion = settings.families.companion().cloned();
        let Settings { include_dirs, tops, .. } = settings;
        let resolver = IncludePath { view: &self.view(), folders: include_dirs, tops, keeps_names, companion };
        Ok(self.loader.load(self.source(root)?, &settings.flags, &resolver))
    }

    /// Frees the trees and texts that no unit holds, unless a root is being loaded.
    pub fn sweep(&self) {
        if let Some(_no_loads) = self.loading.try_write() {
            self.loader.sweep();
            self.files.sweep();
        }
    }

    /// Makes `root` the answer of [`Project::root_for`] for as long as it includes the file.
    pub fn choose_root(&self, file: &Path, root: Option<PathBuf>) {
        self.chosen_roots.remove(file);
        if let Some(root) = root {
            self.chosen_roots.insert(file.to_owned(), root);
        }
    }

    fn view(&self) -> Arc<View> {
        self.view.read().clone()
    }
}

/// Returns the cached value of `key`, or computes and caches it. No lock is held meanwhile, so `compute` may do I/O and
/// use the same map.
fn cached<K, V>(map: &DashMap<K::Owned, V>, key: &K, compute: impl FnOnce() -> V) -> V
where
    K: ToOwned<Owned: Hash + Eq> + Hash + Eq + ?Sized,
    V: Clone,
{
    if let Some(known) = map.get(key) {
        return known.clone();
    }
    let value = compute();
    map.entry(key.to_owned()).or_insert(value).clone()
}
