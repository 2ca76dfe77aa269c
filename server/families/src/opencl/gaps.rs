//! The prototypes of the header that the table lacks: where to report them, and the fix that adds them.

use rustc_hash::FxHashSet;
use tdlens_syntax::{Diagnostic, FileId, Fix, Location, Related, Rule, Safety};

use super::comparison::{Comparison, distance};
use super::context::Context;
use super::header::HeaderOverload;
use super::header::configs::{ConfigSet, Off};
use super::table::{Builtin, Table};
use super::table_text::{self, BuiltinText, TableWriter};
use crate::engine::MAX_RELATED;
use crate::groups::group_by;
use crate::{edit, prose};

/// A header entry that the table lacks. `neighbour` is the builtin and the position in its signature to report it at.
pub struct Gap<'a> {
    pub entry: &'a HeaderOverload,
    pub neighbour: Option<(&'a Builtin, usize)>,
    pub omission: Option<Omission<'a>>,
}

/// A whole part of the header that the table leaves out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Omission<'a> {
    /// An extension of Khronos that the table never names.
    Standard(&'a str),
    /// An extension of a vendor that the table never names.
    Vendor(&'a str),
    /// The functions whose names start with a vendor's name, of which the table has none.
    Prefix(&'a str),
}

impl Omission<'_> {
    pub fn is_of_vendor(self) -> bool {
        !matches!(self, Omission::Standard(_))
    }
}

/// Finds the gaps that belong to a vendor's omitted functions if `of_vendors` is set, and all other gaps if not.
pub fn find<'a>(cx: &Context<'a>, comparison: &Comparison<'a>, of_vendors: bool) -> Vec<Gap<'a>> {
    if !cx.model.is_complete {
        return Vec::new();
    }
    let omitted = Omitted::new(cx.model, comparison);
    let is_wanted = |&index: &usize| {
        omitted.part_of(comparison, &comparison.header.entries[index]).is_some_and(Omission::is_of_vendor) == of_vendors
    };
    let missing = comparison.only_in_header.iter().copied().filter(is_wanted);
    let names = cx.cancellable(group_by(missing, |&index| comparison.header.entries[index].name));
    names.flat_map(|indexes| locate(comparison, &omitted, &indexes)).collect()
}

/// The parts of the header that the table leaves out altogether.
struct Omitted<'a> {
    prefixes: FxHashSet<&'a str>,
    /// The omitted extensions, each with the configurations that define it. Vendors' extensions come first, and an
    /// inner guard comes before its outer one.
    extensions: Vec<(Omission<'a>, ConfigSet)>,
    /// The configurations with some extension off. An entry that exists in none of them gives no evidence of which
    /// extension it needs.
    with_one_off: ConfigSet,
}

impl<'a> Omitted<'a> {
    fn new(table: &Table, comparison: &Comparison<'a>) -> Omitted<'a> {
        let header = comparison.header;
        let used: FxHashSet<&str> = table.overload_sets.iter().map(|set| prefix(&set.name)).collect();
        let with_one_off = header.configs.select(|config| config.off != Off::Nothing);
        let mut omitted = Omitted { prefixes: FxHashSet::default(), extensions: Vec::new(), with_one_off };
        let mut tested: Vec<_> = header.configs.tested().collect();
        tested.sort_by_key(|&(name, _)| (header.first_test_of(name), name));
        for (name, defining) in tested.into_iter().rev() {
            let Some(author) = name.strip_prefix("cl_").map(prefix) else { continue };
            let omission =
                if ["khr", "ext"].contains(&author) { Omission::Standard(name) } else { Omission::Vendor(name) };
            omitted.prefixes.extend((omission.is_of_vendor() && !used.contains(author)).then_some(author));
            omitted.extensions.extend(table.words.find(name).is_none().then_some((omission, defining)));
        }
        omitted.extensions.sort_by_key(|(omission, _)| !omission.is_of_vendor());
        omitted
    }

    fn part_of(&self, comparison: &Comparison<'a>, entry: &HeaderOverload) -> Option<Omission<'a>> {
        let shows_needs = !(entry.configs & self.with_one_off).is_empty();
        let needed = self.extensions.iter().find(|&&(_, defining)| shows_needs && entry.configs.is_subset(defining));
        let extension = needed.map(|&(omission, _)| omission);
        let by_prefix = self.prefixes.get(prefix(&comparison.header.words[entry.name])).map(|it| Omission::Prefix(it));
        extension.filter(|it| it.is_of_vendor()).or(by_prefix).or(extension)
    }
}

fn prefix(name: &str) -> &str {
    name.split_once('_').map_or(name, |(prefix, _)| prefix)
}

/// Makes a gap of each entry at `indexes`, which all have one name. The neighbour is the most similar overload of that
/// name. If the table lacks the name, the neighbour is the builtin that the header declares before it.
fn locate<'a>(comparison: &Comparison<'a>, omitted: &Omitted<'a>, indexes: &[usize]) -> Vec<Gap<'a>> {
    let header = comparison.header;
    let overloads = comparison.table_overloads(header.entries[indexes[0]].name);
    let siblings: Vec<_> = overloads.map(|overload| (overload.builtin, comparison.parameters(overload))).collect();
    let before = || {
        let (earlier, later) = comparison.pair_of.split_at(indexes[0]);
        earlier.iter().rev().chain(later).flatten().next().map(|&pair| (comparison.pairs[pair].0.builtin, 0))
    };
    let gap = |&index: &usize| {
        let entry = &header.entries[index];
        let wanted = &header.parameter_lists[entry.parameters];
        let distances = siblings.iter().map(|(builtin, parameters)| (*builtin, distance(parameters, wanted)));
        let nearest = distances.min_by_key(|&(_, (distance, _))| distance);
        let neighbour = nearest.map(|(builtin, (_, position))| (builtin, position)).or_else(before);
        Gap { entry, neighbour, omission: omitted.part_of(comparison, entry) }
    };
    indexes.iter().map(gap).collect()
}

/// Adds one finding for all the gaps. Its message starts with `lead`.
pub fn report(cx: &mut Context<'_>, comparison: &Comparison<'_>, rule: &'static Rule, lead: &str, gaps: &[Gap<'_>]) {
    let Gap { entry, neighbour, .. } = gaps[0];
    let location = match neighbour {
        Some((builtin, 0)) => Some(cx.site(builtin)),
        Some((builtin, position)) => Some(cx.slot(builtin, position).location),
        None => cx.table_location(),
    };
    let Some(location) = location else { return };
    let mut finding = Diagnostic::new(rule, location, "").about(&comparison.header.words[entry.name]);
    finding.add_parts(gaps.iter().map(|gap| comparison.header.declaration(gap.entry)));
    finding.related.extend(gaps[1..].iter().take(MAX_RELATED).map(|gap| Related {
        location: gap.neighbour.map_or(location, |(builtin, _)| cx.record(builtin.record).location()),
        message: format!("also {}", comparison.cite(gap.entry)),
    }));
    finding.related.splice(0..0, cx.in_header(entry.declarations[0].line));
    finding.fixes.extend(additions(cx, comparison, gaps).into_iter().flatten());
    cx.findings.push(finding);
    cx.set_counting_message(vec![(format!("{lead}the table lacks {}", comparison.cite(entry)), gaps.len())]);
}

/// The fixes that add the missing builtins. They go after the neighbour's top-level statement, so that no `let` or loop
/// applies to them.
fn additions(cx: &Context<'_>, comparison: &Comparison<'_>, gaps: &[Gap<'_>]) -> Option<Vec<Fix>> {
    let neighbour = gaps[0].neighbour.map(|(builtin, _)| builtin).or(cx.model.builtins.last())?;
    let entries: Vec<_> = gaps.iter().map(|gap| gap.entry).collect();
    let builtins = TableWriter::new(cx, comparison, neighbour.record).builtins(&entries);
    let (file, count) = cx.origin(neighbour);
    let statement = cx.records.unit().file(FileId(file)).statements.get(count.checked_sub(1)?)?;
    let statement = Location { file: FileId(file), span: statement.span };
    let fix = |chosen: Vec<&BuiltinText>, remark: &str, safety| {
        let text = format!("\n{}", table_text::text(chosen.iter().copied()).trim_end());
        let edits = edit::insert_after(cx.records, statement, &text).filter(|_| !chosen.is_empty());
        edit::fix(format!("Add {} to the table{remark}", prose::count(chosen.len(), "builtin")), safety, edits)
    };
    let (exact, others): (Vec<_>, Vec<_>) = builtins.iter().partition(|it| it.is_exact);
    // After a partial fix, the rest of a vendor's extension would be reported as missing instead of as omitted.
    let is_partial = exact.iter().map(|it| it.overloads).sum::<usize>() < gaps.len();
    let (remark, safety) = match is_partial && gaps[0].omission.is_some_and(Omission::is_of_vendor) {
        true => (", which are only a part of the extension", Safety::Guess),
        false => ("", Safety::Unsafe),
    };
    let fixes = [fix(exact, remark, safety), fix(others, ", with guards as near as it allows", Safety::Guess)];
    Some(fixes.into_iter().flatten().collect())
}
