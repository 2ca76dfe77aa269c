//! `tdlens diff`.

mod print;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use tdlens_analysis::diff::{self, Changes, Pair, Side, Sides};
use tdlens_analysis::project::{Project, Revision, normalize};
use tdlens_analysis::{Analysis, lint};
use tdlens_records::{Evaluator, Options};

use super::pool::Pool;
use super::progress::searching;
use super::report::range;
use super::{NEVER, Names, Outcome, args, escape, exit_code, fail, require_settings};

/// A thread's last root, before and after the change.
type Analyses = [Option<Analysis>; 2];

pub fn run(args: &args::Diff) -> Outcome {
    let paths = Vec::from_iter(args.paths.iter().map(|path| normalize(path)));
    let names = Names::new(args.paths.iter().chain(&args.input.include_dirs));
    let near = paths.first().cloned().unwrap_or_else(|| normalize(Path::new(".")));
    let base = Revision::find(&near, &args.base)?;
    let head = args.head.as_ref().map(|head| Revision::find(&near, head)).transpose()?;
    let top = base.top().to_owned();
    let mut overrides = args.input.overrides();
    overrides.folders = vec![top.clone()];
    // The process ends after this, which frees memory faster than destructors do.
    let sides = ManuallyDrop::new(Sides::new(Project::new(overrides), base, head)?);

    let is_folder = |path: &PathBuf| sides.projects.iter().any(|project| project.has_folder(path));
    let (mut folders, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_folder);
    let complain = |path: &Path, what: &str| Err(escape::line(&format!("{} {what}", names.of(path))));
    if let Some(path) = paths.iter().find(|path| !path.starts_with(&top)) {
        return complain(path, &format!("is not in the repository at {}", top.display()));
    }
    if let Some(file) = files.iter().find(|file| !sides.projects.iter().any(|project| project.has_file(file))) {
        return complain(file, "exists on neither side");
    }
    folders.extend(paths.is_empty().then_some(top));
    let pairs = searching(|search| sides.roots(&files, &folders, search))?;
    require_settings(&sides.projects[1], pairs.keys(), &names)?;

    let places =
        [format!("in {}", args.base), args.head.as_ref().map_or("in the work tree".into(), |it| format!("in {it}"))];
    let comparer = Comparer { sides: &sides, names: &names, named: &files, places };
    let pool = Pool { activity: "Comparing", names: &names, jobs: args.jobs, is_last: true };
    let roots = pairs.iter().map(|(root, pair)| (root.clone(), pair.workload.clone())).collect();
    let mut results = pool.run(roots, |root, previous| comparer.compare(root, &pairs[root], previous));
    results.sort_by(|left, right| left.0.cmp(&right.0));
    let (mut changes, mut failures) = (Vec::new(), Vec::new());
    for (_, result) in results {
        match result {
            Ok(found) => changes.extend(found),
            Err(why) => failures.push(escape::line(&why)),
        }
    }
    // "no change" would be a false word on the roots that could not be compared.
    let differs = changes.iter().any(|root| !root.entries.is_empty());
    if failures.is_empty() || differs {
        print::changes(&changes, &names, args.format)?;
    }
    Ok(if failures.is_empty() { exit_code(args.exit_code && differs) } else { fail(&failures.join("\n")) })
}

struct Comparer<'a> {
    sides: &'a Sides,
    names: &'a Names,
    named: &'a [PathBuf],
    /// How messages name each side.
    places: [String; 2],
}

impl Comparer<'_> {
    /// `None` if there is nothing to compare.
    fn compare(&self, root: &Path, pair: &Pair, kept: &mut Analyses) -> Result<Option<Changes>, String> {
        let projects = self.sides.projects.each_ref();
        let [old, new] = [0, 1].map(|side| pair.paths[side].as_ref().map(|path| projects[side].load(path)).transpose());
        let units = [old?, new?];
        let is_named = self.named.iter().any(|file| units.iter().flatten().any(|unit| unit.find(file).is_some()));
        if let [Some(old), Some(new)] = &units
            && !is_named
            && diff::read_the_same(projects, [old, new])
        {
            return Ok(None);
        }
        let mut findings = [None, None];
        for (side, (unit, path)) in units.into_iter().zip(&pair.paths).enumerate() {
            let (Some(unit), Some(path)) = (unit, path) else { continue };
            let evaluator = Evaluator::sharing(unit, Options::default(), kept.iter().flatten().map(|it| &it.records));
            if kept[side].take().is_some() {
                projects[side].sweep();
            }
            let settings = projects[side].settings(path);
            let analysis = kept[side].insert(Analysis::new(evaluator.finish(&NEVER), &settings.dialects));
            if !analysis.records.has_errors() {
                findings[side] = Some(lint::findings(analysis, &settings.policy, &NEVER, None));
            } else if is_named || projects[side].fragment(&analysis.records).is_none() {
                return Err(self.first_error(path, side, analysis));
            }
        }
        let sides =
            [0, 1].map(|side| Some(Side { analysis: kept[side].as_ref()?, findings: findings[side].as_ref()? }));
        let lacking = projects[usize::from(sides[0].is_some())];
        Ok(sides.iter().any(Option::is_some).then(|| diff::compare(root, sides, |path| lacking.source(path).ok())))
    }

    fn first_error(&self, root: &Path, side: usize, analysis: &Analysis) -> String {
        let diagnostics = analysis.records.diagnostics();
        // An include that the build generates is no error, but it leaves the records incomplete.
        let first = diagnostics.iter().find(|it| lint::is_tablegen_error(it)).or(diagnostics.first()).map(|error| {
            let source = analysis.unit().source(error.location.file);
            format!(": {}:{}: {}", self.names.of(source.path()), range(source, error.location).line, error.message)
        });
        format!("{} has TableGen errors {}{}", self.names.of(root), self.places[side], first.unwrap_or_default())
    }
}
