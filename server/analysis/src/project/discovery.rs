//! Finds the include folders that no setting names: in the project, in its submodules, and among Bazel's downloads.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::settings::View;
use super::{Search, cached, listing};

/// Where Linux distributions and Homebrew install LLVM, besides a folder for each version in `/usr/lib`.
const INSTALL_PREFIXES: [&str; 4] = ["/usr", "/usr/local", "/opt/homebrew/opt/llvm", "/usr/local/opt/llvm"];

impl View {
    /// For each include of the root that is not found in `folders`, adds the folder that has it, if the project has
    /// exactly one such folder.
    pub(super) fn discover_include_dirs(&self, root: &Path, tops: &[PathBuf], folders: &mut Vec<PathBuf>) {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![root.to_owned()]);
        while let Some(file) = pending.pop() {
            for include in &self.files.includes(&file).names {
                if self.files.find(include, folders).is_none() && self.lacks_folder_of(include, folders) {
                    let candidates = self.candidate_dirs(include, tops, folders);
                    folders.extend(candidates.first().filter(|_| candidates.len() == 1).cloned());
                }
                pending.extend(self.files.find(include, folders).filter(|found| seen.insert(found.clone())));
            }
        }
    }

    /// Whether no include folder has the folder that the include's path names. If one has, or if the path names no
    /// folder, the file was more likely moved or deleted, and a file of the same name elsewhere must not hide that.
    fn lacks_folder_of(&self, include: &str, folders: &[PathBuf]) -> bool {
        let parent = Path::new(include).parent().unwrap_or(Path::new(""));
        folders.iter().all(|folder| !self.files.is_folder(&folder.join(parent)))
    }

    /// The folders of the project and of its dependencies that have the included file.
    pub(super) fn candidate_dirs(&self, include: &str, tops: &[PathBuf], folders: &[PathBuf]) -> Vec<PathBuf> {
        let path = Path::new(include);
        let Some(first) = path.iter().next().filter(|_| path.is_relative()) else { return Vec::new() };
        let mut found = BTreeSet::new();
        for top in tops {
            let own = self.listings.in_tree(top, &Search::quiet());
            let matching = own.iter().filter(|file| file.ends_with(path));
            found.extend(matching.filter_map(|file| file.ancestors().nth(path.iter().count())).map(Path::to_owned));
        }
        // One `-I` for MLIR's headers also tells where LLVM's are.
        let of_includes = folders.iter().filter(|it| it.ends_with("include")).filter_map(|it| it.ancestors().nth(2));
        let dependencies = tops.iter().flat_map(|top| self.dependencies(top).to_vec());
        // A dependency can be as large as LLVM, so only its usual folders are tried.
        for dependency in dependencies.chain(of_includes.map(Path::to_owned)) {
            let usual = [Path::new(first).join("include"), "include".into(), "src".into(), PathBuf::new()];
            let folder = usual.iter().map(|it| dependency.join(it)).find(|it| self.files.is_file(&it.join(path)));
            found.extend(folder.map(|folder| self.files.normalize(&folder)));
        }
        Vec::from_iter(found)
    }

    /// The submodules of the project and of the project that contains it, and the repositories that Bazel has fetched
    /// for it.
    fn dependencies(&self, top: &Path) -> Arc<[PathBuf]> {
        cached(&self.caches.dependencies, top, || {
            let outer = top.ancestors().skip(1).find(|it| self.files.exists(&it.join(".gitmodules")));
            let submodules = [top].into_iter().chain(outer).flat_map(|project| self.submodules(project));
            let is_link =
                |it: &PathBuf| it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("bazel-"));
            let fetched = listing::entries(top).filter(is_link).flat_map(|it| listing::entries(&it.join("external")));
            submodules.filter(|it| it != top).chain(fetched).collect()
        })
    }

    fn submodules(&self, top: &Path) -> Vec<PathBuf> {
        let Ok(source) = self.files.source(&top.join(".gitmodules")) else { return Vec::new() };
        let settings = source.text().lines().filter_map(|line| line.split_once('='));
        let paths = settings.filter(|(key, _)| key.trim() == "path").map(|(_, path)| path.trim().trim_matches('"'));
        // A revision cannot be searched in a submodule that is not checked out.
        paths.map(|path| top.join(path)).filter(|folder| listing::entries(folder).next().is_some()).collect()
    }
}

/// The include folders of the installed LLVMs that have the file. They are suggested in a message but never used, since
/// the project may need another version.
pub(super) fn installed_dirs(include: &str) -> Vec<PathBuf> {
    if !["mlir/", "llvm/", "clang/"].iter().any(|project| include.starts_with(project)) {
        return Vec::new();
    }
    let on_path = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let is_llvm = |it: &PathBuf| it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("llvm"));
    let versioned =
        ["/usr/lib", "/usr/lib64"].into_iter().flat_map(|lib| listing::entries(lib.as_ref())).filter(is_llvm);
    let prefixes = on_path.iter().filter_map(|bin| Some(bin.parent()?.to_owned()));
    let folders = prefixes.chain(INSTALL_PREFIXES.map(PathBuf::from)).chain(versioned).map(|it| it.join("include"));
    Vec::from_iter(BTreeSet::from_iter(folders.filter(|it| it.is_absolute() && it.join(include).is_file())))
}
