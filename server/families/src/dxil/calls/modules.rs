//! The modules of a file, and the profiles that their calls and `CHECK` lines are meant for.

use std::ops::Range;

use tdlens_syntax::lit::{self, Command};

use super::cursor::lines_with;
use super::profile::{LIBRARY, Metadata, Profile};
use super::read::Call;

/// Texts that mark a module whose DXC passes have not all run. Such a module may use an operation before its version or
/// outside its stage, because a later pass replaces the call.
const MARKS_OF_UNFINISHED: [&str; 2] = ["dx.hl.", "!pauseresume"];

/// The substitutions by which DXC's tests run some of its passes on a module.
const PASS_DRIVERS: [&str; 2] = ["%dxopt ", "%opt "];

/// The limit on the `RUN:` lines and on the `split-file` parts that are read from one test.
const MAX_RUNS: usize = 256;

/// A whole file, or one of the parts that `split-file` cuts it into.
pub struct Module {
    pub range: Range<usize>,
    metadata: Metadata,
    triple: Option<Profile>,
    /// `None` if the file has no `RUN:` line.
    runs: Option<Vec<Run>>,
    is_unfinished: bool,
}

/// One `RUN:` line.
#[derive(Clone)]
struct Run {
    line: String,
    triple: Option<Profile>,
    check_prefixes: Vec<String>,
    may_fail: bool,
}

/// A profile that a call must be valid in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub profile: Profile,
    /// The stage of the calling function. Unknown in a library, unless the metadata names its entry points.
    pub stage: Option<&'static str>,
}

pub fn modules(text: &str) -> Vec<Module> {
    let runs = runs(text);
    let module = |range: Range<usize>, runs: Vec<Run>, has_runs: bool| {
        let own = &text[range.clone()];
        let is_input_of_pass = runs.iter().any(|run| PASS_DRIVERS.iter().any(|driver| run.line.contains(driver)));
        Module {
            range,
            metadata: Metadata::read(own),
            triple: Profile::of_target_triple(own),
            runs: has_runs.then_some(runs),
            is_unfinished: is_input_of_pass || MARKS_OF_UNFINISHED.iter().any(|mark| own.contains(mark)),
        }
    };
    let is_split = runs.iter().any(|run| run.line.contains("split-file"));
    let separators = lines_with(text, "--- ").filter(|_| is_split).filter_map(|(line, found)| {
        [";", "//"].contains(&&text[line.start..found]).then(|| (line.start, text[found + 4..line.end].trim()))
    });
    let parts = Vec::from_iter([(0, "")].into_iter().chain(separators).take(MAX_RUNS));
    let ends = parts.iter().skip(1).map(|&(start, _)| start).chain([text.len()]);
    let of_part = |(&(start, name), end): (&(usize, &str), usize)| {
        let own_runs = runs.iter().filter(|run| name.is_empty() || run.line.contains(&format!("/{name}")));
        module(start..end, own_runs.cloned().collect(), !runs.is_empty())
    };
    parts.iter().zip(ends).map(of_part).collect()
}

/// Whether the text is a lit test that expects an error, and so may have wrong calls on purpose.
pub fn expects_error(text: &str) -> bool {
    let runs = runs(text);
    let checks_for_error = || lines_with(text, "error:").any(|(line, _)| text[line].trim_start().starts_with(';'));
    // DXC's older tests run its validator without `not`, and check what it says.
    let checks_validator = |run: &Run| run.line.contains("%dxv") && !run.check_prefixes.is_empty();
    runs.iter().any(|run| run.may_fail)
        || runs.iter().any(checks_validator) && !text.contains("Validation succeeded")
        || !runs.is_empty() && (lit::is_expected_to_fail(text) || checks_for_error())
}

impl Module {
    /// The profiles in which a call must be valid. `None` for a comment that only looks like a `CHECK` line, and for
    /// the `CHECK` line of a run that should fail.
    pub fn targets(&self, call: &Call<'_>) -> Option<Vec<Target>> {
        let has_call = |run: &&Run| {
            call.check_prefix.is_none_or(|prefix| !run.may_fail && run.check_prefixes.iter().any(|it| it == prefix))
        };
        let runs = Vec::from_iter(self.runs.iter().flatten().filter(has_call));
        if call.check_prefix.is_some_and(|prefix| runs.is_empty() && (self.runs.is_some() || prefix != "CHECK")) {
            return None;
        }
        // A tool's `-mtriple` replaces the module's triple. The validator reads only the metadata.
        let mut profiles = Vec::from_iter(runs.iter().filter_map(|run| run.triple.or(self.triple)));
        profiles.extend(self.triple.filter(|_| runs.is_empty()));
        let profiles = self.metadata.profile.map_or(profiles, |profile| vec![profile]);
        let function_stage = || self.metadata.function_stage(call.span.start as usize - self.range.start);
        let target = |profile: Profile| match profile.stage {
            Some(LIBRARY) => Target { profile, stage: call.check_prefix.is_none().then(function_stage).flatten() },
            stage => Target { profile, stage },
        };
        Some(profiles.into_iter().filter(|_| !self.is_unfinished).map(target).collect())
    }
}

fn runs(text: &str) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let lines = if text.contains("RUN:") { lit::run_lines(text) } else { Vec::new() };
    for line in lines.into_iter().take(MAX_RUNS) {
        let commands = lit::commands(&line);
        let own_triple = commands.iter().flat_map(|command| &command.words).find_map(|word| Profile::of_triple(word));
        // A line that only runs FileCheck checks the output of the previous line, and so inherits its triple and
        // expected failure.
        let earlier = runs.last().filter(|_| commands.iter().all(is_file_check));
        runs.push(Run {
            triple: own_triple.or(earlier.and_then(|run| run.triple)),
            check_prefixes: commands.iter().filter(|it| is_file_check(it)).flat_map(check_prefixes).collect(),
            may_fail: commands.iter().any(|command| command.may_fail) || earlier.is_some_and(|run| run.may_fail),
            line,
        });
    }
    runs
}

fn is_file_check(command: &Command) -> bool {
    command.words.first().is_some_and(|program| program.ends_with("FileCheck"))
}

fn check_prefixes(file_check: &Command) -> Vec<String> {
    let (mut prefixes, mut words) = (Vec::new(), file_check.words.iter());
    while let Some(word) = words.next() {
        let (flag, joined) = word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
        if ["check-prefix", "check-prefixes"].contains(&flag.trim_start_matches('-')) {
            let list = joined.or_else(|| words.next().map(String::as_str)).unwrap_or_default();
            prefixes.extend(list.split(',').map(String::from));
        }
    }
    if prefixes.is_empty() { vec!["CHECK".to_owned()] } else { prefixes }
}
