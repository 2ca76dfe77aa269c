//! Reads from the `RUN:` lines of a lit test how TableGen is run on it.

use std::path::{Path, PathBuf};

use tdlens_syntax::PartFlags;
use tdlens_syntax::lit::{Command, commands, is_expected_to_fail, run_lines};

/// How a test is run. The flags are those of the first run that should succeed, or else of the first run.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LitTest {
    pub(super) include_dirs: Vec<PathBuf>,
    pub(super) defines: Vec<String>,
    /// The parts of `split-file` that should succeed, or else all that are run.
    pub(super) parts: Vec<PartFlags>,
    /// The other `.td` files that the `RUN:` lines name.
    pub(super) inputs: Vec<PathBuf>,
    /// False if every run is meant to fail, or reads what another program has made of the file.
    pub(super) must_build: bool,
    /// Whether reformatting may break the test: it expects a diagnostic, which has a column and quotes its line, or
    /// another program rewrites the test.
    pub(super) checks_layout: bool,
}

/// One command that runs a TableGen tool on the test.
#[derive(Default)]
struct Run {
    include_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    part: Option<String>,
    must_succeed: bool,
}

impl LitTest {
    /// `None` if no line runs TableGen on the text.
    pub(super) fn read(text: &str, file: &Path) -> Option<LitTest> {
        memchr::memmem::find(text.as_bytes(), b"RUN:")?;
        let folder = file.parent()?;
        let commands = Vec::from_iter(run_lines(text).iter().flat_map(|line| commands(line)));
        let mut runs = runs(&commands, folder);
        let must_build = !is_expected_to_fail(text) && runs.iter().any(|run| run.must_succeed);
        let words = commands.iter().flat_map(|command| &command.words);
        let reads_diagnostics = words.clone().any(|word| word.starts_with("2>") || word == "|&" || word == "&>");
        let checks_layout = !must_build || reads_diagnostics || runs.iter().any(|run| !run.must_succeed);
        runs.retain(|run| run.must_succeed || !must_build);

        let inputs = words.filter(|word| word.ends_with(".td")).filter_map(|word| path(word, folder)).collect();
        let first = runs.first()?;
        let mut test = LitTest { inputs, must_build, checks_layout, ..LitTest::default() };
        if first.part.is_none() {
            (test.include_dirs, test.defines) = (first.include_dirs.clone(), first.defines.clone());
            return Some(test);
        }
        for run in runs {
            test.include_dirs.extend(run.include_dirs);
            test.parts.extend(run.part.map(|name| PartFlags { name, defines: run.defines }));
        }
        Some(test)
    }
}

fn runs(commands: &[Command], folder: &Path) -> Vec<Run> {
    let (mut runs, mut parts_folder, mut is_rewritten, mut is_piped_in) = (Vec::new(), None, false, false);
    for Command { words, may_fail, pipes_output } in commands {
        let Some((program, arguments)) = words.split_first() else { continue };
        let reads_test = is_piped_in || arguments.iter().any(|word| word.trim_start_matches('<') == "%s");
        is_piped_in = *pipes_output && words == &["cat", "%s"];
        if program.contains("tblgen") {
            let mut run = flags(arguments, folder);
            let file = arguments.iter().find(|word| word.ends_with(".td") && path(word, folder).is_none());
            let part = file
                .zip(parts_folder)
                .map(|(file, parts)| Path::new(file).strip_prefix(parts).unwrap_or(file.as_ref()));
            run.part = part.filter(|_| !reads_test).map(|part| part.display().to_string());
            let is_as_written = reads_test || run.part.is_some();
            run.must_succeed = is_as_written && !may_fail;
            runs.extend((is_as_written || is_rewritten).then_some(run));
        } else if program == "split-file" && reads_test {
            parts_folder = arguments.iter().rfind(|word| !word.starts_with('-'));
        } else {
            is_rewritten |= reads_test && !is_piped_in && program != "FileCheck";
        }
    }
    runs
}

fn flags(arguments: &[String], folder: &Path) -> Run {
    let (mut run, mut words) = (Run::default(), arguments.iter().map(String::as_str));
    while let Some(word) = words.next() {
        let Some((flag @ ("-I" | "-D"), joined)) = word.split_at_checked(2) else { continue };
        let value = if joined.is_empty() { words.next().unwrap_or_default() } else { joined.trim_start_matches('=') };
        match flag {
            "-I" => run.include_dirs.extend(path(value, folder)),
            _ => run.defines.push(value.to_owned()),
        }
    }
    run
}

/// Resolves a path that starts at the test's folder. Any other path lies in the build folder or needs lit's
/// configuration, and gives `None`.
fn path(word: &str, folder: &Path) -> Option<PathBuf> {
    let rest = ["%p", "%S", "%/p", "%/S"].iter().find_map(|start| word.strip_prefix(start))?;
    (rest.is_empty() || rest.starts_with('/')).then(|| folder.join(rest.trim_start_matches('/')))
}
