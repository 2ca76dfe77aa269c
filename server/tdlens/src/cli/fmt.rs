//! `tdlens fmt`: formats files or standard input, and writes, lists or prints the changes.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use tdlens_analysis::lint::apply_edits;
use tdlens_analysis::project::{ChangedLines, LineFinder, Overrides, Project, Search, Since};
use tdlens_families::prose::count;
use tdlens_syntax::format::{Formatted, format};
use tdlens_syntax::{Source, limits};

use super::args::Fmt;
use super::report::Report;
use super::write::{self, Rewrite};
use super::{Names, Outcome, escape, existing, exit_code, fail, note_bases, output, patch, require_settings};

const STDIN: &str = "-";

pub fn run(args: &Fmt) -> Outcome {
    let written = if args.paths.is_empty() { &[PathBuf::from(".")][..] } else { &args.paths };
    let (names, is_piped) = (Names::new(written), written.iter().any(|path| path == Path::new(STDIN)));
    if is_piped && (written.len() > 1 || args.changed.is_some()) {
        return Err("`-` stands alone, without other paths and without --changed".into());
    }
    let results = if is_piped {
        vec![formatted(read_stdin()?, &ChangedLines::All, &names)]
    } else {
        format_files(written, args, &names)?
    };
    let (mut rewrites, mut errors, mut failures) = (Vec::new(), Report::default(), Vec::new());
    for result in results {
        match result {
            Ok((rewrite, report)) => {
                rewrites.push(rewrite);
                errors.append(report);
            }
            Err(why) => failures.push(escape::line(&why)),
        }
    }
    output::eprint_styled(|renderer| super::format::text::render(&errors, &names, renderer));

    let (total, is_dry_run) = (rewrites.len(), args.check || args.diff);
    if is_piped && !is_dry_run {
        rewrites.iter().try_for_each(|it| output::print(it.after.text()))?;
    }
    rewrites.retain(|it| it.before.text() != it.after.text());
    if args.diff {
        patch::print(&rewrites, &names, false)?;
    } else if args.check {
        output::print(&String::from_iter(rewrites.iter().map(|it| escape::line(&names.of(it.path())) + "\n")))?;
    } else if !is_piped {
        write::all(&rewrites, "format", &names)?;
    }
    if !is_piped {
        let verb = if is_dry_run { "would change" } else { "changed" };
        output::note(&format!("{} of {} {verb}", rewrites.len(), count(total, "file")));
    }
    let has_errors = !errors.findings.is_empty() || is_dry_run && !rewrites.is_empty();
    Ok(if failures.is_empty() { exit_code(has_errors) } else { fail(&failures.join("\n")) })
}

/// One file's old and new text with its syntax errors, or the reason why the file cannot be formatted.
type Formatting = Result<(Rewrite, Report), String>;

fn read_stdin() -> Result<Arc<Source>, String> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(limits::FILE_SIZE as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|why| format!("cannot read standard input: {why}"))? > limits::FILE_SIZE {
        return Err(format!("standard input is larger than the limit of {} MiB", limits::FILE_SIZE >> 20));
    }
    Ok(Arc::new(Source::from_bytes("<stdin>".into(), bytes)))
}

fn format_files(written: &[PathBuf], args: &Fmt, names: &Names) -> Result<Vec<Formatting>, String> {
    let paths = written.iter().map(|path| existing(path)).collect::<Result<Vec<_>, _>>()?;
    let project = Project::new(Overrides::default());
    let list =
        |path: &PathBuf| if path.is_dir() { project.files_in(path, &Search::quiet()) } else { vec![path.clone()] };
    let mut files = BTreeSet::from_iter(paths.iter().flat_map(list));
    let finder = args.changed.as_ref().map(|it| LineFinder::new(&paths, Since::MergeBase(it))).transpose()?;
    note_bases(finder.iter().flat_map(LineFinder::bases), names);
    files.retain(|file| finder.as_ref().is_none_or(|finder| finder.may_differ(file)));
    require_settings(&project, &files, names)?;
    files.retain(|file| !project.settings(file).policy.excludes(file));

    let tests = project.needed_verbatim_by_tests(&Vec::from_iter(files.iter().cloned()), &Search::quiet());
    if !tests.is_empty() {
        output::note(&format!("left {} of lit tests alone, which may check columns", count(tests.len(), "file")));
    }
    let format_file = |file: &PathBuf| {
        let source = project.source(file)?;
        let lines = finder.as_ref().map_or(Ok(ChangedLines::All), |finder| finder.lines(&source));
        let lines = lines.map_err(|why| format!("cannot format {}: {why}", names.of(file)))?;
        (!lines.is_empty()).then(|| formatted(source, &lines, names)).transpose()
    };
    Ok((&files - &tests).par_iter().filter_map(|file| format_file(file).transpose()).collect())
}

fn formatted(before: Arc<Source>, lines: &ChangedLines, names: &Names) -> Formatting {
    let refusal = |why: &str| format!("cannot format {}: {why}", names.of(before.path()));
    if !before.is_utf8() {
        return Err(refusal("it is not UTF-8"));
    }
    let Formatted { edits, errors } = format(&before, &|line| lines.contains(line)).map_err(|why| refusal(&why))?;
    let text = apply_edits(before.text(), &edits).ok_or_else(|| refusal("its edits overlap"))?;
    let (after, report) = (Arc::new(Source::new(before.path().to_owned(), text)), Report::of_source(&before, errors));
    Ok((Rewrite { before, after }, report))
}
