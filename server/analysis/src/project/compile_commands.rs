//! Reads `tablegen_compile_commands.yml`, the list of roots and include folders that LLVM's CMake writes into a build
//! folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser};

use super::Problem;
use super::files::Files;

const FILE_NAME: &str = "tablegen_compile_commands.yml";

/// The include folders of each root.
pub(super) type CompileCommands = FxHashMap<PathBuf, Vec<PathBuf>>;

pub(super) fn find(build_folders: &[PathBuf], files: &Files) -> Option<PathBuf> {
    build_folders.iter().map(|folder| folder.join(FILE_NAME)).find(|path| files.exists(path))
}

/// `path` is the file or its folder.
pub(super) fn read(path: &Path, files: &Files) -> Result<CompileCommands, Problem> {
    let path = &if files.is_folder(path) { path.join(FILE_NAME) } else { path.to_owned() };
    let source = files.settings_source(path, "compile commands")?;
    let documents = documents(source.text()).map_err(|(line, message)| Problem::new(path, Some(line), message))?;

    let folder = path.parent().unwrap_or(path);
    let mut commands = CompileCommands::default();
    for Document { line, values } in documents {
        let root = values.get("filepath").ok_or_else(|| Problem::new(path, Some(line), "missing key `filepath`"))?;
        let includes = values.get("includes").map_or("", String::as_str).split(';').filter(|each| !each.is_empty());
        let folders = commands.entry(files.normalize(&folder.join(root))).or_default();
        folders.extend(includes.map(|each| files.normalize(&folder.join(each))));
    }
    Ok(commands)
}

struct Document {
    line: usize,
    values: FxHashMap<String, String>,
}

/// Reads flat mappings from the YAML parser's events. Building trees would lose the line numbers, and would let aliases
/// multiply the size of the input.
fn documents(text: &str) -> Result<Vec<Document>, (usize, String)> {
    let mut parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    let (mut documents, mut open, mut key) = (Vec::new(), None::<Document>, None::<String>);
    loop {
        let (event, mark) = parser.next_token().map_err(|error| (error.marker().line(), error.info().to_owned()))?;
        match (event, &mut open) {
            (Event::StreamEnd, _) => return Ok(documents),
            (Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, _) => {}
            (Event::MappingStart(..), None) => {
                open = Some(Document { line: mark.line(), values: FxHashMap::default() })
            }
            (Event::MappingEnd, _) => documents.extend(open.take()),
            (Event::Scalar(text, ..), None) if text.is_empty() => {}
            (Event::Scalar(text, ..), Some(document)) => match key.take() {
                Some(key) => _ = document.values.insert(key, text),
                None => key = Some(text),
            },
            _ => {
                let expected = key.map_or("expected the keys `filepath` and `includes`".into(), |key| {
                    format!("`{key}` must be one string; separate folders with `;`")
                });
                return Err((mark.line(), expected));
            }
        }
    }
}
