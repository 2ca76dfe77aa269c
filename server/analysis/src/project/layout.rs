//! Infers a file's project and include folders from the folders around it.

use std::path::{Path, PathBuf};

use super::files::Files;
use super::{config, listing};

/// The parts of LLVM whose `.td` files others include.
const SHARED_PROJECTS: [&str; 3] = ["llvm", "mlir", "clang"];

/// Where projects that build on LLVM commonly keep their copy of it.
const VENDORED_CHECKOUTS: [&str; 5] =
    ["llvm", "llvm-project", "third_party/llvm-project", "external/llvm-project", "externals/llvm-project"];

#[derive(Default)]
pub(super) struct Layout {
    /// The top of the llvm-project checkout.
    pub(super) checkout: Option<PathBuf>,
    /// The checkout, or else the nearest folder with a configuration or a repository.
    pub(super) top: Option<PathBuf>,
    /// The top of the nearest repository, which may be a submodule below `top`.
    pub(super) repository: Option<PathBuf>,
    pub(super) config: Option<PathBuf>,
    pub(super) include_dirs: Vec<PathBuf>,
}

/// The folders in which LLVM may have been built: `top`, its subfolders, and a few other common places.
pub(super) fn build_folders(top: &Path, files: &Files) -> Vec<PathBuf> {
    let mut folders = vec![top.to_owned(), top.join("build"), top.join("llvm").join("build")];
    for parent in [top.to_owned(), top.join("build"), top.join("out")] {
        let first = folders.len();
        folders.extend(listing::entries(&parent).filter(|it| files.is_folder(it) && !files.is_stored_submodule(it)));
        folders[first..].sort();
    }
    folders
}

impl Layout {
    pub(super) fn of(folder: &Path, files: &Files) -> Layout {
        let nearest = |test: &dyn Fn(&Path) -> bool| folder.ancestors().find(|each| test(each)).map(Path::to_owned);
        let is_checkout = |each: &Path| {
            SHARED_PROJECTS.iter().any(|name| files.is_folder(&each.join(name).join("include").join(name)))
        };
        let checkout = nearest(&is_checkout);
        let configured = nearest(&|each| files.exists(&each.join(config::FILE_NAME)));
        let repository = nearest(&|each| files.exists(&each.join(".git")));
        let top = checkout.clone().or_else(|| configured.clone()).or_else(|| repository.clone());

        let inside = folder.ancestors().take_while(|each| top.as_ref().is_none_or(|top| each.starts_with(top)));
        let own = inside.map(|each| each.join("include")).filter(|each| files.is_folder(each));
        // Outside a project, only the nearest `include` folder is used, since those further up may be unrelated.
        let mut include_dirs: Vec<_> = own.take(if top.is_some() { usize::MAX } else { 1 }).collect();
        // Installed headers lie in a folder of any name, such as `/usr/include/llvm-22/llvm`.
        let installed = folder.ancestors().find(|each| SHARED_PROJECTS.iter().any(|name| each.ends_with(name)));
        if let Some(headers) = installed.and_then(Path::parent).filter(|_| top.is_none()) {
            include_dirs.insert(0, headers.to_owned());
        }
        let mut vendored = top.iter().flat_map(|top| VENDORED_CHECKOUTS.map(|name| top.join(name)));
        if let Some(checkout) = checkout.clone().or_else(|| vendored.find(|each| is_checkout(each))) {
            let shared = SHARED_PROJECTS.iter().map(|name| checkout.join(name).join("include"));
            include_dirs.extend(shared.filter(|each| files.is_folder(each)));
        }
        // LLVM's build lets one target include another's files.
        let targets = checkout.iter().map(|top| top.join("llvm/lib/Target"));
        include_dirs.extend(targets.filter(|targets| folder.starts_with(targets)));
        // A file directly in a folder named `include` may include its neighbours as `include/x.td`.
        include_dirs.extend(folder.parent().filter(|_| folder.ends_with("include")).map(Path::to_owned));
        Layout { checkout, top, repository, config: configured.map(|each| each.join(config::FILE_NAME)), include_dirs }
    }

    /// Whether the file is in a part of LLVM whose include folders are all known, so that none need be searched for.
    pub(super) fn has_known_includes(&self, file: &Path) -> bool {
        self.within_checkout(file).is_some_and(|rest| SHARED_PROJECTS.iter().any(|name| rest.starts_with(name)))
    }

    /// Whether the file is below an `include` folder of a checkout, so that it may be included from anywhere.
    pub(super) fn is_public(&self, file: &Path) -> bool {
        self.within_checkout(file).is_some_and(|rest| rest.iter().any(|name| name == "include"))
    }

    /// For a file of a checkout that is not public, the folder that holds all its includers, such as `llvm/lib`.
    pub(super) fn private_part(&self, file: &Path) -> Option<PathBuf> {
        let folder = self.within_checkout(file).filter(|_| !self.is_public(file))?.parent()?;
        let part: PathBuf = self.checkout.iter().map(|top| top.as_os_str()).chain(folder.iter().take(2)).collect();
        Some(self.repository.clone().filter(|nested| nested.starts_with(&part)).unwrap_or(part))
    }

    /// The folders to search for the includers of a file. A walk of `top` skips submodules, so the file's own submodule
    /// is added.
    pub(super) fn searched_trees(&self) -> impl Iterator<Item = &PathBuf> {
        let is_nested = |repository: &&PathBuf| self.top.as_ref().is_some_and(|top| repository.starts_with(top));
        self.top.iter().chain(self.repository.iter().filter(is_nested))
    }

    pub(super) fn opencl_header(&self, files: &Files) -> Option<PathBuf> {
        let header = self.checkout.as_ref()?.join("clang/lib/Headers/opencl-c.h");
        files.exists(&header).then_some(header)
    }

    fn within_checkout<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        file.strip_prefix(self.checkout.as_ref()?).ok()
    }
}
