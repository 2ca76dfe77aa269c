//! Reads what a `CMakeLists.txt` says about TableGen files. CMake is not run, so the results are only hints: conditions
//! are ignored, and so are paths that need a variable other than a source folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::files::Files;
use super::parse_define;

pub(super) const FILE_NAME: &str = "CMakeLists.txt";

const ROOT_KEYWORDS: [&str; 3] = ["LLVM_TARGET_DEFINITIONS", "SOURCE", "TD_FILE"];
/// The first argument of `add_mlir_dialect` and its like is a root, without its extension.
const ROOT_COMMANDS: [&str; 3] = ["_dialect", "_interface", "_doc"];

#[derive(Default)]
pub(super) struct BuildHints {
    /// The roots, each with the macros that its first `tablegen` command defines.
    pub(super) roots: FxHashMap<PathBuf, Vec<String>>,
    /// From `-I` and `EXTRA_INCLUDES`.
    pub(super) include_dirs: Vec<PathBuf>,
    /// From `include_directories`, here and in the folders above.
    pub(super) inherited_dirs: Vec<PathBuf>,
    /// The variables that name a source folder, such as `PROJECT_SOURCE_DIR`.
    variables: Vec<(String, PathBuf)>,
    /// The `.td` files that the build writes into the matching folder of the build tree. A name may hold variables.
    outputs: Vec<String>,
}

impl BuildHints {
    pub(super) fn read(folder: &Path, parent: &BuildHints, files: &Files) -> BuildHints {
        let (inherited_dirs, variables) = (parent.inherited_dirs.clone(), parent.variables.clone());
        let mut hints = BuildHints { inherited_dirs, variables, ..Default::default() };
        let path = folder.join(FILE_NAME);
        let Some(source) = files.exists(&path).then(|| files.source(&path).ok()).flatten() else { return hints };
        if hints.variables.is_empty() {
            hints.variables.push(("CMAKE_SOURCE_DIR".to_owned(), folder.to_owned()));
        }
        // `tablegen` runs on the root that `LLVM_TARGET_DEFINITIONS` has named last, with `LLVM_TABLEGEN_FLAGS`.
        let (mut awaiting_run, mut common_defines) = (None, Vec::new());
        for (command, words) in commands(source.text()) {
            let resolve = |hints: &BuildHints, path: &str| Some(files.normalize(&hints.expand(folder, path)?));
            let is_root_command = command.starts_with("add_") && ROOT_COMMANDS.iter().any(|it| command.ends_with(it));
            let root_stem = words.first().filter(|_| is_root_command);
            if let Some(root) = root_stem.and_then(|stem| resolve(&hints, &format!("{stem}.td"))) {
                hints.roots.entry(root).or_default();
            }
            let is_run = command.contains("tablegen");
            let sets_flags = words.iter().take(2).any(|word| word == "LLVM_TABLEGEN_FLAGS");
            let (mut defines, mut keyword) = (Vec::new(), "");
            for (index, word) in words.iter().enumerate() {
                let before = index.checked_sub(1).map_or("", |before| &words[before]);
                let value_of = |flag| if before == flag { Some(&word[..]) } else { word.strip_prefix(flag) };
                if word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') && before != "-D" {
                    keyword = word;
                } else if word.ends_with(".td") && ROOT_KEYWORDS.contains(&before) {
                    let root = resolve(&hints, word);
                    awaiting_run = root.filter(|root| !hints.roots.contains_key(root));
                    hints.roots.extend(awaiting_run.clone().map(|root| (root, Vec::new())));
                } else if word.ends_with(".td") {
                    let output = word.strip_prefix("${CMAKE_CURRENT_BINARY_DIR}/");
                    let is_output = command.ends_with("tablegen") && index == 0 || before == "OUTPUT";
                    hints.outputs.extend(output.or(is_output.then_some(word)).map(String::from));
                } else if let Some(name) = value_of("-D") {
                    defines.extend(parse_define(name).ok().filter(|name| !name.is_empty()));
                } else if let Some(dir) = value_of("-I").or((keyword == "EXTRA_INCLUDES").then_some(word)) {
                    hints.include_dirs.extend(resolve(&hints, dir).filter(|_| !dir.is_empty()));
                } else if command == "include_directories" {
                    hints.inherited_dirs.extend(resolve(&hints, word).filter(|dir| files.is_folder(dir)));
                }
            }
            match (&command[..], &words[..]) {
                _ if sets_flags => common_defines.extend(defines),
                _ if is_run => {
                    hints.roots.extend(awaiting_run.take().map(|it| (it, [&common_defines[..], &defines].concat())))
                }
                ("project", [name, ..]) => {
                    let names = ["PROJECT_SOURCE_DIR".to_owned(), format!("{name}_SOURCE_DIR")];
                    hints.variables.extend(names.map(|name| (name, folder.to_owned())));
                }
                ("set", [name, value, ..]) if value.starts_with("${") => {
                    hints.variables.extend(hints.expand(folder, value).map(|path| (name.clone(), path)));
                }
                _ => {}
            }
        }
        hints
    }

    /// Resolves a path against `folder`, or against the variable that it starts with. `None` if the path has a variable
    /// that is not a known folder.
    fn expand(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        let Some((name, rest)) = path.strip_prefix("${").and_then(|rest| rest.split_once('}')) else {
            return (!path.contains('$')).then(|| folder.join(path));
        };
        let start = match name {
            "CMAKE_CURRENT_SOURCE_DIR" | "CMAKE_CURRENT_LIST_DIR" => folder,
            _ => self.variables.iter().rfind(|(it, _)| it == name)?.1.as_path(),
        };
        (!rest.contains('$')).then(|| start.join(rest.trim_start_matches('/')))
    }

    pub(super) fn generates(&self, name: &str) -> bool {
        self.outputs.iter().any(|output| match output.split_once("${").zip(output.rsplit_once('}')) {
            // A name that consists only of a variable would match every misspelled include.
            Some((("", _), (_, ".td"))) => false,
            Some(((start, _), (_, end))) => name.starts_with(start) && name.ends_with(end),
            None => output == name,
        })
    }
}

/// Parses CMake text into commands: each name in lower case, with its arguments.
fn commands(mut text: &str) -> Vec<(String, Vec<String>)> {
    let (mut commands, mut name, mut depth) = (Vec::<(String, Vec<String>)>::new(), "", 0usize);
    while let Some(first) = text.chars().next() {
        let is_comment = first == '#';
        let (word, length) = match (first, bracketed(&text[usize::from(is_comment)..])) {
            ('#', Some((_, length))) => (None, length + 1),
            ('#', None) => (None, text.find(['\n', '\r']).unwrap_or(text.len())),
            (_, Some((inside, length))) => (Some(inside), length),
            ('"', _) => {
                let is_end = |&(index, _): &(usize, &str)| !text[..=index].ends_with('\\');
                let end = text[1..].match_indices('"').find(is_end).map_or(text.len(), |(index, _)| index + 1);
                (Some(&text[1..end]), text.len().min(end + 1))
            }
            _ if is_separator(first) => (None, first.len_utf8()),
            _ => text.split(is_separator).next().map_or((None, 1), |word| (Some(word), word.len())),
        };
        match (first, word, commands.last_mut()) {
            ('(', ..) => {
                commands.extend((depth == 0).then(|| (name.to_lowercase(), Vec::new())));
                depth += 1;
            }
            (')', ..) => depth = depth.saturating_sub(1),
            (_, Some(word), Some((_, words))) if depth > 0 => words.push(word.replace('"', "")),
            (_, Some(word), _) => name = word,
            _ => {}
        }
        text = &text[length..];
    }
    commands
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || "()#;\u{feff}".contains(character)
}

/// The content and the total length of `[[...]]` or `[=[...]=]`, if the text starts with such a bracket argument.
fn bracketed(text: &str) -> Option<(&str, usize)> {
    let after_signs = text.strip_prefix('[')?.trim_start_matches('=');
    let (inside, signs) = (after_signs.strip_prefix('[')?, text.len() - after_signs.len() - 1);
    let end = inside.find(&format!("]{}]", "=".repeat(signs)));
    Some(end.map_or((inside, text.len()), |end| (&inside[..end], end + 2 * (signs + 2))))
}
