//! Merges flags, configuration, compile commands and layout into the settings of one root.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use tdlens_families::groups::distinct;
use tdlens_families::{DxilTable, FAMILIES, OpenclFiles};
use tdlens_syntax::Flags;

use super::cmake::{self, BuildHints};
use super::compile_commands::{self, CompileCommands};
use super::config::Config;
use super::files::Files;
use super::layout::{self, Layout};
use super::listing::Listings;
use super::{Overrides, Problem, cached, listing, version};
use crate::lint::{self, Policy};

pub struct Settings {
    /// The include folders, in the order in which they are searched.
    pub include_dirs: Vec<PathBuf>,
    /// The subset of `include_dirs` that is only a guess, such as the top of the project. The real build may lack them.
    pub fallback_dirs: Vec<PathBuf>,
    /// The project's folders, which are searched for a missing include.
    pub(super) tops: Vec<PathBuf>,
    pub flags: Flags,
    pub families: tdlens_families::Settings,
    pub policy: Policy,
    /// The problems in the files of settings. All other settings still apply.
    pub problems: Vec<Problem>,
    /// Whether the configuration or the compile commands list this file as a root.
    pub(super) is_declared_root: bool,
    /// Whether the file is a declared root, or a `CMakeLists.txt` or the file's own `RUN:` lines show that it is a
    /// root.
    pub(super) is_known_root: bool,
}

impl Settings {
    /// Whether both settings load a root in the same way and from the same places.
    pub(super) fn reads_like(&self, other: &Settings) -> bool {
        (&self.include_dirs, &self.flags, self.is_known_root)
            == (&other.include_dirs, &other.flags, other.is_known_root)
            && self.families.extra_inputs().eq(other.families.extra_inputs())
    }
}

/// Checks the name of a preprocessor macro.
pub fn parse_define(name: &str) -> Result<String, String> {
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_name {
        Ok(name.to_owned())
    } else {
        Err(format!("{name:?} is not a macro name; TableGen's macros have no value"))
    }
}

/// How many folders above a file count as near it.
const NEAR_LEVELS: usize = 3;

/// The parsed OpenCL headers. This cache outlasts a view, because parsing a header again on every save would be slow.
type Headers = DashMap<Vec<PathBuf>, Arc<OpenclFiles>>;

/// Everything that is derived from the overrides and one state of the disk. It is computed on demand and cached.
pub(super) struct View {
    pub(super) overrides: Overrides,
    pub(super) files: Arc<Files>,
    pub(super) listings: Arc<Listings>,
    headers: Arc<Headers>,
    pub(super) caches: Caches,
}

/// What a view has computed so far, by the path of the file or folder that was asked about.
#[derive(Default)]
pub(super) struct Caches {
    pub(super) dependencies: DashMap<PathBuf, Arc<[PathBuf]>>,
    pub(super) files_sharing_a_root: DashMap<PathBuf, Arc<[PathBuf]>>,
    hints: DashMap<PathBuf, Arc<BuildHints>>,
    names: DashMap<PathBuf, Arc<[String]>>,
    layouts: DashMap<PathBuf, Arc<Layout>>,
    configs: DashMap<PathBuf, Arc<Config>>,
    build_folders: DashMap<PathBuf, Arc<[PathBuf]>>,
    database_paths: DashMap<PathBuf, Option<PathBuf>>,
    databases: DashMap<PathBuf, Result<Arc<CompileCommands>, Problem>>,
    dxil_tables: DashMap<PathBuf, Result<Arc<DxilTable>, Problem>>,
    settings: DashMap<PathBuf, Arc<Settings>>,
}

impl View {
    pub(super) fn new(files: Arc<Files>, listings: Arc<Listings>, headers: Arc<Headers>, overrides: Overrides) -> View {
        View { overrides, files, listings, headers, caches: Caches::default() }
    }

    pub(super) fn renewed(&self, overrides: Overrides) -> View {
        View::new(self.files.clone(), self.listings.clone(), self.headers.clone(), overrides)
    }

    pub(super) fn layout(&self, file: &Path) -> Arc<Layout> {
        let of = |folder: &Path| cached(&self.caches.layouts, folder, || Arc::new(Layout::of(folder, &self.files)));
        folder_of(file).map(of).unwrap_or_else(|| {
            // A document that was never saved belongs to the workspace, and there to LLVM if that is open.
            let workspaces = self.overrides.folders.iter().map(|folder| of(folder));
            workspaces.min_by_key(|layout| layout.checkout.is_none()).unwrap_or_default()
        })
    }

    pub(super) fn hints(&self, folder: &Path) -> Arc<BuildHints> {
        cached(&self.caches.hints, folder, || {
            let top = self.layout(&folder.join(cmake::FILE_NAME)).top.clone();
            let parent = folder.parent().filter(|parent| top.is_some_and(|top| parent.starts_with(top)));
            Arc::new(BuildHints::read(folder, &parent.map_or_else(Arc::default, |it| self.hints(it)), &self.files))
        })
    }

    pub(super) fn build_folders(&self, top: &Path) -> Arc<[PathBuf]> {
        cached(&self.caches.build_folders, top, || layout::build_folders(top, &self.files).into())
    }

    /// The names of the files and folders in a folder.
    pub(super) fn names_in(&self, folder: &Path) -> Arc<[String]> {
        let name = |path: PathBuf| Some(path.file_name()?.to_str()?.to_owned());
        cached(&self.caches.names, folder, || listing::entries(folder).filter_map(name).collect())
    }

    /// The file's folder and a few above it, within its project.
    pub(super) fn near_folders<'a>(&self, file: &'a Path) -> Vec<&'a Path> {
        let layout = self.layout(file);
        let inside = |folder: &&Path| layout.top.as_ref().is_none_or(|top| folder.starts_with(top));
        folder_of(file).into_iter().flat_map(Path::ancestors).take(1 + NEAR_LEVELS).take_while(inside).collect()
    }

    pub(super) fn settings(&self, root: &Path) -> Arc<Settings> {
        cached(&self.caches.settings, root, || Arc::new(self.merge(root)))
    }

    fn merge(&self, root: &Path) -> Settings {
        let (overrides, layout) = (&self.overrides, self.layout(root));
        let config = overrides.config.as_ref().or(layout.config.as_ref()).map_or_else(Arc::default, |path| {
            cached(&self.caches.configs, path, || Arc::new(Config::read(path, &self.files)))
        });
        let mut problems = config.problems.clone();

        let workspaces =
            overrides.folders.iter().filter(|folder| folder_of(root).is_none() || root.starts_with(folder));
        let tops = distinct(layout.top.iter().chain(workspaces).cloned());
        let lacks_root = |path: &&PathBuf| !self.database(path).is_ok_and(|it| it.contains_key(root));
        let possible =
            overrides.candidate_databases.iter().filter(|path| self.files.exists(path)).min_by_key(lacks_root);
        let database = overrides.compilation_database.as_ref().or(possible).or(config.compilation_database.as_ref());
        let database = database.cloned().or_else(|| tops.iter().find_map(|top| self.find_database(top)));
        let database = usable(database.map(|path| self.database(&path)), &mut problems);
        let command = database.as_ref().and_then(|database| database.get(root));

        let test = if overrides.ignores_run_lines { None } else { self.files.includes(root).test.clone() };
        let (is_test, test) = (test.is_some(), test.unwrap_or_default());
        let hints = Vec::from_iter(self.near_folders(root).into_iter().map(|folder| self.hints(folder)));
        let listing = hints.iter().find(|hints| hints.roots.contains_key(root));
        let build = listing.or(hints.first()).cloned().unwrap_or_default();

        let own_folder = folder_of(root).map(Path::to_owned);
        let mut include_dirs = [
            &overrides.include_dirs[..],
            &config.include_dirs,
            command.map_or(&[], Vec::as_slice),
            &Vec::from_iter(test.include_dirs.iter().map(|folder| self.files.normalize(folder))),
            own_folder.as_slice(),
            &build.include_dirs,
            &layout.include_dirs,
            &build.inherited_dirs,
        ]
        .concat();
        let mut fallback_dirs = [&tops, overrides.working_dir.as_slice()].concat();
        fallback_dirs.retain(|folder| !include_dirs.contains(folder));
        include_dirs = distinct([include_dirs, fallback_dirs.clone()].concat());
        if !tops.is_empty() && !layout.has_known_includes(root) {
            self.discover_include_dirs(root, &tops, &mut include_dirs);
        }

        let version = overrides.tablegen_version.or(config.tablegen_version).or_else(|| {
            let own = folder_of(root).and_then(|folder| version::of_checkout(folder, &self.files));
            // The working folder may come first among the include folders, but it says least about a root that lies
            // elsewhere, so it is tried last.
            let (working, others): (Vec<_>, Vec<_>) =
                include_dirs.iter().partition(|&folder| Some(folder) == overrides.working_dir.as_ref());
            own.or_else(|| others.iter().chain(&working).find_map(|each| version::of_include_folder(each, &self.files)))
        });

        let table = overrides.dxil_table.as_ref().or(config.dxil_table.as_ref());
        let header = overrides.opencl_header.as_ref().or(config.opencl_header.as_ref());
        let header = header.cloned().or_else(|| layout.opencl_header(&self.files));
        let families = tdlens_families::Settings {
            dxil_table: usable(table.map(|path| self.dxil_table(path)), &mut problems),
            dxil_table_path: table.cloned(),
            dxil_records: None,
            opencl: self.opencl_files(&layout, header.as_deref(), &mut problems),
        };
        if let Some((path, warning)) = table.zip(families.dxil_table.as_deref().and_then(DxilTable::warning)) {
            problems.push(Problem { is_warning: true, ..Problem::new(path, Some(warning.line), &warning.message) });
        }

        let dependencies = include_dirs.iter().filter(|folder| self.is_dependency(folder, root)).cloned().collect();
        let mut policy =
            Policy::new(&config.levels, &overrides.select, &overrides.ignore, config.exclude.clone(), dependencies);
        if overrides.fades_unused {
            policy = policy.with(&lint::UNUSED_DEFINITION);
        }
        if is_test {
            let skipped = FAMILIES.iter().filter(|family| family.skips_tests).flat_map(|family| (family.rules)());
            policy = policy.without(skipped.chain(lint::rules().iter().copied().filter(|rule| rule.own_files_only)));
        }
        let built_with = build.roots.get(root).map_or(&[][..], Vec::as_slice);
        let is_declared_root = command.is_some() || config.roots.iter().any(|each| each == root);
        let defines = [&overrides.defines[..], &config.defines, &test.defines, built_with].concat();
        Settings {
            include_dirs,
            fallback_dirs,
            tops,
            flags: Flags { defines, version, parts: test.parts },
            policy: policy.without(families.rules_lacking_sources()),
            families,
            problems,
            is_declared_root,
            is_known_root: is_declared_root || is_test || listing.is_some(),
        }
    }

    /// Whether an include folder belongs to another project than the root, or holds LLVM's installed headers.
    fn is_dependency(&self, folder: &Path, root: &Path) -> bool {
        let top = self.layout(&folder.join("any.td")).top.clone();
        let is_installed =
            || top.is_none() && ["llvm/IR", "mlir/IR"].iter().any(|it| self.files.is_folder(&folder.join(it)));
        !root.starts_with(folder) && (top != self.layout(root).top || is_installed())
    }

    fn find_database(&self, top: &Path) -> Option<PathBuf> {
        cached(&self.caches.database_paths, top, || compile_commands::find(&self.build_folders(top), &self.files))
    }

    fn database(&self, path: &Path) -> Result<Arc<CompileCommands>, Problem> {
        cached(&self.caches.databases, path, || compile_commands::read(path, &self.files).map(Arc::new))
    }

    /// Reads the OpenCL header and the files of macros. The macros come from the root's checkout, or from the header's
    /// checkout if the root is outside one.
    fn opencl_files(&self, layout: &Layout, header: Option<&Path>, problems: &mut Vec<Problem>) -> Arc<OpenclFiles> {
        let checkout = layout.checkout.clone().or_else(|| self.layout(header?).checkout.clone());
        let macro_paths =
            OpenclFiles::MACRO_FILES.map(|file| Some(self.files.normalize(&checkout.as_ref()?.join(file))));
        let mut read =
            |path: Option<&Path>, what: &str| usable(path.map(|it| self.files.settings_source(it, what)), problems);
        let header = read(header, "OpenCL header");
        let macro_files =
            macro_paths.each_ref().map(|it| read(it.as_deref().filter(|it| self.files.exists(it)), "OpenCL macros"));
        let files = OpenclFiles::new(header, macro_files, macro_paths.into_iter().flatten().collect());
        let key = Vec::from_iter(files.paths().into_iter().map(Path::to_owned));
        self.headers.remove_if(&key, |_, known| !known.is_like(&files));
        self.headers.entry(key).or_insert_with(|| Arc::new(files)).clone()
    }

    fn dxil_table(&self, path: &Path) -> Result<Arc<DxilTable>, Problem> {
        cached(&self.caches.dxil_tables, path, || {
            let source = self.files.settings_source(path, "DXIL table")?;
            let table = DxilTable::parse(source.text());
            table.map(Arc::new).map_err(|error| Problem::new(path, Some(error.line), error.message))
        })
    }
}

/// `None` for a document that was never saved, whose path is only a name.
pub(super) fn folder_of(file: &Path) -> Option<&Path> {
    file.parent().filter(|_| file.is_absolute())
}

fn usable<T>(result: Option<Result<T, Problem>>, problems: &mut Vec<Problem>) -> Option<T> {
    result?.map_err(|problem| problems.push(problem)).ok()
}
