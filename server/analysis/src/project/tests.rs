//! Tests of what only a long-lived project does. The tests of the command line cover the rest.

use std::fs;

use tempfile::TempDir;

use super::*;

struct Folder {
    _guard: TempDir,
    top: PathBuf,
    project: Project,
}

impl Folder {
    fn new(files: &[(&str, &str)]) -> Folder {
        let guard = tempfile::Builder::new().prefix("tdlens").tempdir().unwrap();
        let top = normalize(guard.path());
        let project = Project::new(Overrides { folders: vec![top.clone()], ..Overrides::default() });
        let folder = Folder { _guard: guard, top, project };
        files.iter().for_each(|(name, text)| _ = folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.top.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn root_for(&self, name: &str) -> PathBuf {
        self.project.root_for(&self.top.join(name), &Search::quiet()).strip_prefix(&self.top).unwrap().to_owned()
    }
}

const INCLUDE: &str = "include \"part.td\"\n";

#[test]
fn the_nearest_and_smallest_root_is_best_until_another_is_chosen() {
    let (large, near) = (format!("{INCLUDE}def Large;"), "include \"a/part.td\"");
    let folder = Folder::new(&[("a/part.td", ""), ("a/small.td", INCLUDE), ("a/large.td", &large), ("b/far.td", near)]);
    let part = folder.top.join("a/part.td");
    let roots = folder.project.roots_including(&part, &Search::quiet());
    assert_eq!(roots, ["a/small.td", "a/large.td", "b/far.td"].map(|name| folder.top.join(name)));

    folder.project.choose_root(&part, Some(roots[2].clone()));
    assert_eq!(folder.root_for("a/part.td"), Path::new("b/far.td"));
    folder.project.files_changed(&[folder.write("b/far.td", "")]);
    assert_eq!(folder.root_for("a/part.td"), Path::new("a/small.td"));
}

#[test]
fn unsaved_text_wins_until_it_is_closed() {
    let folder = Folder::new(&[("part.td", ""), ("root.td", "")]);
    let root = folder.top.join("root.td");
    let type_in = |text: &str| folder.project.set_text(Arc::new(Source::new(root.clone(), text.into())));
    assert!(type_in(INCLUDE));
    assert!(!type_in(&format!("{INCLUDE}def A;")));
    assert_eq!(folder.root_for("part.td"), Path::new("root.td"));
    folder.project.close(&root);
    assert_eq!(folder.root_for("part.td"), Path::new("part.td"));
}

#[test]
fn refresh_notices_new_roots_includes_and_settings() {
    let folder = Folder::new(&[("part.td", "include \"base.td\"")]);
    let is_whole = || folder.project.load(&folder.top.join("part.td")).unwrap().diagnostics().is_empty();
    assert_eq!(folder.root_for("part.td"), Path::new("part.td"));
    assert!(!is_whole() && !folder.project.refresh());

    folder.write("root.td", INCLUDE);
    folder.write("lib/base.td", "");
    folder.write("tdlens.toml", "include-dirs = [\"lib\"]");
    assert!(folder.project.refresh() && is_whole());
    assert_eq!(folder.root_for("part.td"), Path::new("root.td"));
}

#[test]
fn a_broken_key_leaves_the_others_in_force() {
    let folder = Folder::new(&[("tdlens.toml", "defines = [\"A\"]\nroots = 1\n")]);
    let settings = folder.project.settings(&folder.top.join("a.td"));
    assert_eq!(settings.flags.defines, ["A"]);
    assert_eq!(Vec::from_iter(settings.problems.iter().map(|problem| problem.line)), [Some(2)]);
}

#[test]
fn a_cancelled_search_is_not_remembered() {
    let folder = Folder::new(&[("a/part.td", ""), ("b/root.td", "include \"a/part.td\"")]);
    let cancelled = Search { cancel: &AtomicBool::new(true), ..Search::quiet() };
    folder.project.root_for(&folder.top.join("a/part.td"), &cancelled);
    assert_eq!(folder.root_for("a/part.td"), Path::new("b/root.td"));
}

#[test]
fn lists_what_an_include_can_name() {
    let folder = Folder::new(&[("a.td", ""), ("notes.txt", ""), ("include/lib/b.td", "")]);
    let list = |start| folder.project.list_includes(&folder.top.join("a.td"), start);
    assert_eq!(list(""), ["a.td", "include/", "lib/"]);
    assert_eq!(list("lib/"), ["b.td"]);
}
