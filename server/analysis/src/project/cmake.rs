//! What a `CMakeLists.txt` says about TableGen files. CMake is not run, so these are hints: conditions are ignored, and
//! so are paths that need a variable other than the current folder.

use std::path::{Path, PathBuf};

use shlex::Shlex;

use super::files::Files;

pub(super) const FILE_NAME: &str = "CMakeLists.txt";

const ROOT_KEYWORDS: [&str; 3] = ["LLVM_TARGET_DEFINITIONS", "SOURCE", "TD_FILE"];
/// The first argument of `add_mlir_dialect` and its like is a root, without its extension.
const ROOT_COMMANDS: [&str; 3] = ["_dialect", "_interface", "_doc"];

#[derive(Default)]
pub(super) struct BuildHints {
    pub(super) roots: Vec<PathBuf>,
    pub(super) include_dirs: Vec<PathBuf>,
    /// The `.td` files that the build writes into this folder's twin in the build folder. A name may hold variables.
    outputs: Vec<String>,
}

impl BuildHints {
    pub(super) fn read(folder: &Path, files: &Files) -> BuildHints {
        let (path, mut hints) = (folder.join(FILE_NAME), BuildHints::default());
        let Some(source) = files.exists(&path).then(|| files.source(&path).ok()).flatten() else { return hints };
        let text = source.text().trim_start_matches('\u{feff}');
        // With these changes, CMake's words, quotes and comments are those of a shell.
        let text = text.replace('(', " ( ").replace(')', " ) ").replace('\'', " ").replace('\r', "\n");
        let words = Vec::from_iter(Shlex::new(&text));
        let resolve = |path: &str| {
            let path = path.replace("${CMAKE_CURRENT_SOURCE_DIR}", ".").replace("${CMAKE_CURRENT_LIST_DIR}", ".");
            (!path.contains('$')).then(|| files.normalize(&folder.join(path)))
        };
        for window in words.windows(3) {
            let [command, before, word] = [0, 1, 2].map(|index| window[index].as_str());
            let command = if before == "(" { command } else { "" };
            if word.ends_with(".td") && ROOT_KEYWORDS.contains(&before) {
                hints.roots.extend(resolve(word));
            } else if command.starts_with("add_") && ROOT_COMMANDS.iter().any(|end| command.ends_with(end)) {
                hints.roots.extend(resolve(&format!("{word}.td")));
            } else if word.ends_with(".td") {
                let output = word.strip_prefix("${CMAKE_CURRENT_BINARY_DIR}/");
                let is_output = command.ends_with("tablegen") || before == "OUTPUT";
                hints.outputs.extend(output.or(is_output.then_some(word)).map(String::from));
            } else if let Some(dir) = if before == "-I" { Some(word) } else { word.strip_prefix("-I") } {
                hints.include_dirs.extend(resolve(dir).filter(|_| !dir.is_empty()));
            }
        }
        hints
    }

    pub(super) fn generates(&self, name: &str) -> bool {
        self.outputs.iter().any(|output| match output.split_once("${").zip(output.rsplit_once('}')) {
            // A name that is all variable would match every misspelled include.
            Some((("", _), (_, ".td"))) => false,
            Some(((start, _), (_, end))) => name.starts_with(start) && name.ends_with(end),
            None => output == name,
        })
    }
}
