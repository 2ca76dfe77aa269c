//! `tdlens diff`: evaluates each affected root before and after a change, and prints how its signatures and records
//! differ. `tdlens_analysis::diff` does the comparison itself.
//!
//! Start reading at `run`. An array of two holds the old side at index 0 and the new side at index 1.

mod print;

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use tdlens_analysis::diff::{self, Changes, Filter, Kind, LastRoot, Pair, Report, Roots, Side};
use tdlens_analysis::lint::UncheckedRoot;
use tdlens_analysis::project::{ChangeSet, Overrides, Project, Search, Since, normalize};
use tdlens_analysis::{Analysis, lint};
use tdlens_families::prose::count;

use super::pool::Pool;
use super::progress::searching;
use super::{
    NEVER, Names, Outcome, args, escape, exit_code, fail, note_bases, output, require_settings, require_tablegen,
};

pub fn run(args: &args::Diff) -> Outcome {
    let filter = filter(args)?;
    let paths = Vec::from_iter(args.paths.iter().map(|path| normalize(path)));
    let names = Names::new(args.paths.iter().chain(&args.input.include_dirs));
    paths.iter().try_for_each(|path| require_tablegen(path, &names))?;
    let near = if paths.is_empty() { vec![normalize(Path::new("."))] } else { paths.clone() };
    let since = Since::Revision(&args.base);
    let head = args.head.as_deref().or(since.end());
    // Never dropped: the process ends soon, which frees memory faster than destructors do.
    let change = ManuallyDrop::new(ChangeSet::new(args.input.overrides(), &near, since, head)?);
    note_bases(change.revisions.iter().map(|(base, _)| base), &names);
    let sides = change.sides();
    sides.iter().for_each(|side| side.set_overrides(Overrides { folders: change.tops().to_vec(), ..side.overrides() }));

    let is_folder = |path: &PathBuf| sides.iter().any(|side| side.has_folder(path));
    let (mut folders, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_folder);
    if let Some(file) = files.iter().find(|file| !sides.iter().any(|side| side.has_file(file))) {
        change.require_objects()?;
        return Err(escape::line(&format!("{} exists on neither side", names.of(file))));
    }
    folders.extend(change.tops().iter().filter(|_| paths.is_empty()).cloned());
    let Roots { pairs, left_out } = searching(|search| diff::roots(&change, &files, &folders, search));
    change.require_objects()?;
    require_settings(&change.new, pairs.keys(), &names)?;
    if !left_out.is_empty() {
        let tests = count(left_out.len(), "lit test");
        output::note(&format!("left out {tests} that should fail or that another program rewrites first"));
    }

    let side_names = [format!("in {}", args.base), head.map_or("in the work tree".into(), |it| format!("in {it}"))];
    let comparer = Comparer { sides, pairs: &pairs, names: &names, named: &files, side_names };
    let pool = Pool { activity: "Comparing", names: &names, jobs: args.jobs, is_last: true };
    let roots = pairs.iter().map(|(root, pair)| (root.clone(), pair.workload.clone())).collect();
    let mut results = pool.run(roots, |root, previous| comparer.compare(root, previous));
    change.require_objects()?;
    results.sort_by(|left, right| left.0.cmp(&right.0));
    let (mut changes, mut failures) = (Vec::new(), Vec::new());
    for (_, result) in results {
        match result {
            Ok(found) => changes.extend(found),
            Err(why) => failures.push(escape::line(&why)),
        }
    }
    diff::drop_kept_elsewhere(&mut changes);
    let mut is_filtered = false;
    for root in &mut changes {
        root.entries.retain(|entry| !args.ignore_order || entry.kind() != Kind::Order);
        is_filtered |= filter.apply(root);
    }
    failures.dedup();
    // "no change" would be false if a root could not be compared.
    let differs = changes.iter().any(|root| !root.entries.is_empty());
    if failures.is_empty() || differs {
        let name_of = |path: &Path| names.of(path);
        let report = Report { all: &changes, name_of: &name_of, is_detailed: filter.names.is_some(), is_filtered };
        print::report(&report, &names, args.format)?;
    }
    Ok(if failures.is_empty() { exit_code(args.exit_code && differs) } else { fail(&failures.join("\n")) })
}

fn filter(args: &args::Diff) -> Result<Filter, String> {
    let kinds = args.kinds.iter().map(|kind| match kind {
        args::DiffKind::Signature => Kind::Signature,
        args::DiffKind::Record => Kind::Record,
        args::DiffKind::Order => Kind::Order,
    });
    let names = (!args.names.is_empty()).then(|| tdlens_families::Names::new(&args.names)).transpose()?;
    Ok(Filter { names, kinds: kinds.collect() })
}

struct Comparer<'a> {
    sides: [&'a Project; 2],
    pairs: &'a BTreeMap<PathBuf, Pair>,
    names: &'a Names,
    named: &'a [PathBuf],
    /// How messages name each side.
    side_names: [String; 2],
}

impl Comparer<'_> {
    /// Evaluates both sides of a root and compares them. `None` if there is nothing to compare.
    fn compare(&self, root: &Path, last: &mut LastRoot) -> Result<Option<Changes>, String> {
        let (projects, pair) = (self.sides, &self.pairs[root]);
        let [old, new] = [0, 1].map(|side| pair.paths[side].as_ref().map(|path| projects[side].load(path)).transpose());
        let units = [old?, new?];
        let is_named = self.named.iter().any(|file| units.iter().flatten().any(|unit| unit.find(file).is_some()));
        if let [Some(old), Some(new)] = &units
            && !is_named
            && diff::have_same_input(projects, [old, new])
        {
            return Ok(None);
        }
        last.evaluate(projects, units);
        let mut is_sound = [false; 2];
        for (side, path) in pair.paths.iter().enumerate() {
            let Some(mut path) = path.clone() else { continue };
            let has_errors = last.analyses[side].as_ref().is_some_and(|analysis| analysis.records.has_errors());
            // The change may have made a root part of another one, or the other way round.
            if has_errors && pair.paths.iter().all(Option::is_some) {
                let includer = projects[side].root_for(&path, &Search::quiet());
                if includer != path && projects[side].is_trusted_root(&includer) {
                    if projects[1 - side].has_file(&includer) && !is_named && self.pairs.contains_key(&includer) {
                        return Ok(None);
                    }
                    let mut units = [None, None];
                    units[side] = Some(projects[side].load(&includer)?);
                    last.evaluate(projects, units);
                    path = includer;
                }
            }
            let Some(analysis) = last.analyses[side].as_ref().filter(|analysis| analysis.records.has_errors()) else {
                is_sound[side] = true;
                continue;
            };
            match projects[side].unchecked_reason(&analysis.records) {
                Some(UncheckedRoot::TooOld(version)) => {
                    return Err(format!("{version} is too old for tdlens to compare"));
                }
                Some(_) if !is_named => {}
                _ => return Err(self.first_error(&path, side, analysis)),
            }
        }
        let analyses = [0, 1].map(|side| last.analyses[side].as_ref().filter(|_| is_sound[side]));
        let lint = |side: usize| analyses[side].map(|analysis| lint::findings(projects[side], analysis, &NEVER, None));
        let findings: [_; 2] = rayon::join(|| lint(0), || lint(1)).into();
        let sides = [0, 1].map(|side| Some(Side { analysis: analyses[side]?, findings: findings[side].as_ref()? }));
        if sides.iter().all(Option::is_none) {
            return Ok(None);
        }
        let lacking = projects[usize::from(sides[0].is_some())];
        let mut changes = diff::compare(root, sides, &mut last.digests, |path| lacking.source(path).ok());
        if let [Some(old), Some(new)] = sides {
            changes.findings.extend(diff::newly_unused(projects, [old.analysis, new.analysis]));
        }
        Ok(Some(changes))
    }

    fn first_error(&self, root: &Path, side: usize, analysis: &Analysis) -> String {
        let diagnostics = analysis.records.diagnostics();
        // A missing include that the build generates is not a TableGen error, but it leaves the records incomplete. So
        // without an error, the first diagnostic is shown.
        let first = diagnostics.iter().find(|it| lint::is_tablegen_error(it)).or(diagnostics.first()).map(|error| {
            let at = self.names.file_line(analysis.unit(), error.location);
            format!(": {}:{}: {}", at.file, at.line, error.message)
        });
        format!("{} has TableGen errors {}{}", self.names.of(root), self.side_names[side], first.unwrap_or_default())
    }
}
