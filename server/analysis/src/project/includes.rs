//! Finds the file that an include names, or says why there is none.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tdlens_families::prose::list;
use tdlens_syntax::{Resolver, Source, Unresolved};

use super::settings::View;
use super::{Project, discovery, listing};
use crate::lint::closest;

/// The endings of the files that MLIR's build generates. Generated files are otherwise learned from `CMakeLists.txt`,
/// which a partial copy of MLIR may lack.
const KNOWN_OUTPUTS: [&str; 3] = ["/OmpCommon.td", "/AccCommon.td", ".yamlgen.td"];

pub(super) struct IncludePath<'a> {
    pub(super) view: &'a View,
    pub(super) folders: &'a [PathBuf],
    /// The top folders of the root's project, which are searched for an include that no include folder has.
    pub(super) tops: &'a [PathBuf],
    /// Whether a file keeps the path that it was found by, instead of its normalized path.
    pub(super) keeps_names: bool,
    pub(super) companion: Option<Arc<Source>>,
}

impl Resolver for IncludePath<'_> {
    fn resolve(&self, include: &str, _from: &Path) -> Result<Arc<Source>, Unresolved> {
        let files = &self.view.files;
        let found = files.find_as_named(include, self.folders).or_else(|| self.find_in_build_folder(include));
        let found = found.ok_or_else(|| self.explain(include))?;
        let path = if self.keeps_names { found } else { files.normalize(&found) };
        files.source(&path).map_err(|why| format!("cannot read \"{include}\": {why}").into())
    }

    fn companion(&self) -> Option<Arc<Source>> {
        self.companion.clone()
    }
}

impl IncludePath<'_> {
    /// Where the file would lie among the sources, if the build generates it.
    fn source_path_of_generated(&self, include: &str) -> Option<PathBuf> {
        let is_known = KNOWN_OUTPUTS.iter().any(|end| include.ends_with(end));
        self.folders.iter().map(|folder| folder.join(include)).find(|path| {
            let Some((folder, name)) = path.parent().zip(path.file_name()) else { return false };
            self.view.files.is_folder(folder)
                && (is_known || self.view.hints(folder).generates(&name.to_string_lossy()))
        })
    }

    /// Finds a generated file in a build folder. A build folder mirrors the sources of the project that it was
    /// configured for, and LLVM's build folder has the other projects under `tools`.
    fn find_in_build_folder(&self, include: &str) -> Option<PathBuf> {
        let unbuilt = self.source_path_of_generated(include)?;
        let top = self.view.layout(&unbuilt).top.clone()?;
        let from_top = unbuilt.strip_prefix(&top).ok()?;
        let places = [Path::new("tools").join(from_top), from_top.to_owned(), from_top.iter().skip(1).collect()];
        let builds = self.view.build_folders(&top);
        let mut paths = builds.iter().flat_map(|build| places.iter().map(|place| build.join(place)));
        paths.find(|path| self.view.files.exists(path))
    }

    fn explain(&self, include: &str) -> Unresolved {
        if self.source_path_of_generated(include).is_some() {
            let message = format!("\"{include}\" is generated; build first to have the names from it checked");
            return Unresolved { message, is_generated: true, near_path: None };
        }
        if let Some(hint) = self.view.where_to_find(include, self.tops, self.folders) {
            let message = format!("cannot find \"{include}\" in any include folder; {hint}");
            return Unresolved { message, near_path: None, is_generated: false };
        }
        let near_path = self.folders.iter().filter_map(|folder| self.near_path(folder, include));
        let near_path = near_path.min_by_key(|near| strsim::osa_distance(near, include));
        let message = match &near_path {
            Some(near) => format!("cannot find \"{include}\"; did you mean \"{near}\"?"),
            None => format!("cannot find \"{include}\" in any include folder (add one with -I or in tdlens.toml)"),
        };
        Unresolved { message, near_path, is_generated: false }
    }

    /// Suggests a similar path that exists, by correcting the first component that is missing below the folder.
    fn near_path(&self, folder: &Path, include: &str) -> Option<String> {
        let (mut parts, mut parent) = (Vec::from_iter(include.split('/')), folder.to_owned());
        let wrong = parts.iter().position(|part| {
            let exists = self.view.files.exists(&parent.join(part));
            parent.extend(exists.then_some(part));
            !exists
        })?;
        // Names are compared without `.td`, which would make all of them look alike.
        let (names, is_last) = (self.view.names_in(&parent), wrong + 1 == parts.len());
        let extension = if is_last { ".td" } else { "" };
        let stem = if is_last { parts[wrong].split('.').next()? } else { parts[wrong] };
        let near = closest(stem, names.iter().filter_map(|name| name.strip_suffix(extension)));
        let near = near.filter(|near| strsim::osa_distance(stem, near) * 2 < stem.len())?.to_owned() + extension;
        parts[wrong] = &near;
        Some(parts.join("/")).filter(|path| self.view.files.find(path, self.folders).is_some())
    }
}

impl View {
    /// The part of a message that names the folders that have the file. Installed LLVMs are named only if the project
    /// has no such folder.
    fn where_to_find(&self, include: &str, tops: &[PathBuf], folders: &[PathBuf]) -> Option<String> {
        let own = Some(self.candidate_dirs(include, tops, folders)).filter(|found| !found.is_empty());
        let found = own.unwrap_or_else(|| discovery::installed_dirs(include));
        let name = |folder: &PathBuf| {
            let inside = tops.iter().find_map(|top| folder.strip_prefix(top).ok()).unwrap_or(folder);
            format!("`{}`", if inside.as_os_str().is_empty() { Path::new(".") } else { inside }.display())
        };
        let which = if found.len() == 1 { "that" } else { "the right one" };
        let names = list(&Vec::from_iter(found.iter().map(name)));
        (!found.is_empty()).then(|| format!("it is in {names} (add {which} with -I or in tdlens.toml)"))
    }
}

impl Project {
    /// The first component of an include's path, if none of the file's include folders has it. A whole dependency is
    /// missing in that case.
    pub fn absent_dependency<'a>(&self, file: &Path, include: &'a str) -> Option<&'a str> {
        let first = include.split_inclusive('/').next()?;
        self.settings(file).include_dirs.iter().all(|folder| !self.files.exists(&folder.join(first))).then_some(first)
    }

    /// What can follow `include "folder/`: the names of `.td` files, and of folders with a closing `/`.
    pub fn list_includes(&self, root: &Path, folder: &str) -> Vec<String> {
        let mut names = Vec::new();
        for base in &self.settings(root).include_dirs {
            for path in listing::entries(&base.join(folder)) {
                match path.file_name().and_then(|name| name.to_str()) {
                    Some(name) if path.is_dir() => names.push(format!("{name}/")),
                    Some(name) if listing::is_tablegen(&path) => names.push(name.to_owned()),
                    _ => {}
                }
            }
        }
        names.sort();
        names.dedup();
        names
    }
}
