use rustc_hash::FxHashSet;
use tdlens_syntax::{Diagnostic, FileId, Fix, Location, Related, Safety, rule};

use crate::engine::MAX_RELATED;
use crate::groups::group_by;
use crate::opencl::comparison::{Comparison, and_others, distance};
use crate::opencl::context::Context;
use crate::opencl::header::Entry;
use crate::opencl::header::configs::{ConfigSet, Off};
use crate::opencl::table::{Builtin, Table};
use crate::opencl::table_text::{self, Writer, Written};
use crate::{edit, prose};

rule! {
    /// `opencl-c.h` has an overload that the table lacks.
    ///
    /// A kernel that uses it builds only when it includes the header. The finding stands at the most similar overload of the
    /// table. A vendor's functions are left out when the table has none with that prefix, or never names their extension.
    /// The fix adds builtins, with the table's generic types where they fit exactly. With this `opencl-c.h`:
    ///
    /// ```c
    /// float __attribute__((overloadable)) sqrt(float);
    /// float2 __attribute__((overloadable)) sqrt(float2);
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"sqrt", [Float, Float]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// foreach n = [1, 2] in
    ///   def : Builtin<"sqrt", [VectorType<Float, n>, VectorType<Float, n>]>;
    /// ```
    pub static RULE = "opencl-not-in-table", Warning;
}

/// An entry, and the builtin and position at which to report it.
struct Gap<'a> {
    entry: &'a Entry,
    neighbour: Option<(&'a Builtin, usize)>,
}

pub fn check<'a>(cx: &mut Context<'a>, comparison: &Comparison<'a>) {
    if !cx.model.is_whole {
        return;
    }
    let left_out = LeftOut::new(cx.model, comparison);
    let missing = comparison.only_in_header.iter().map(|&index| (index, &comparison.header.entries[index]));
    let missing = missing.filter(|(_, entry)| !left_out.has(comparison, entry));
    let mut gaps = Vec::new();
    for entries in cx.each(group_by(missing, |(_, entry)| entry.name)) {
        gaps.extend(locate(cx.model, comparison, &entries));
    }
    let start = cx.findings.len();
    for group in cx.each(group_by(gaps, |gap| gap.neighbour.map(|(builtin, _)| cx.origin(builtin)))) {
        report(cx, comparison, &group);
    }
    edit::join_crowded_insertions(&mut cx.findings[start..]);
}

/// The vendor families that the table leaves out altogether.
struct LeftOut<'a> {
    prefixes: FxHashSet<&'a str>,
    /// Where each of their extensions is on.
    extensions: Vec<ConfigSet>,
    /// Where some extension is off. What exists in none of these shows no sign of needing one.
    with_one_off: ConfigSet,
}

impl<'a> LeftOut<'a> {
    fn new(table: &Table, comparison: &Comparison<'a>) -> LeftOut<'a> {
        let used: FxHashSet<&str> = table.families.iter().map(|family| prefix(&family.name)).collect();
        let with_one_off = comparison.header.configs.select(|config| config.off != Off::Nothing);
        let mut left_out = LeftOut { prefixes: FxHashSet::default(), extensions: Vec::new(), with_one_off };
        for (name, defining) in comparison.header.configs.tested() {
            let Some(vendor) = name.strip_prefix("cl_").map(prefix).filter(|&it| it != "khr" && it != "ext") else {
                continue;
            };
            left_out.prefixes.extend((!used.contains(vendor)).then_some(vendor));
            left_out.extensions.extend(table.words.find(name).is_none().then_some(defining));
        }
        left_out
    }

    fn has(&self, comparison: &Comparison<'_>, entry: &Entry) -> bool {
        self.prefixes.contains(prefix(&comparison.header.words[entry.name]))
            || (!(entry.configs & self.with_one_off).is_empty()
                && self.extensions.iter().any(|&defining| (entry.configs - defining).is_empty()))
    }
}

fn prefix(name: &str) -> &str {
    name.split_once('_').map_or(name, |(prefix, _)| prefix)
}

/// `entries` share a name. If the table lacks the name, the neighbour is what the header declares before it.
fn locate<'a>(table: &'a Table, comparison: &Comparison<'a>, entries: &[(usize, &'a Entry)]) -> Vec<Gap<'a>> {
    let (first, Entry { name, .. }) = entries[0];
    let family = comparison.families.get(name).map(|&index| &table.families[index]);
    let overloads = family.into_iter().flat_map(|family| table.sound_overloads(family));
    let siblings: Vec<_> = overloads.map(|overload| (overload.builtin, comparison.parameters(overload))).collect();
    let before = || {
        let (earlier, later) = comparison.pair_of.split_at(first);
        earlier.iter().rev().chain(later).flatten().next().map(|&pair| (comparison.pairs[pair].0.builtin, 0))
    };
    let gap = |&(_, entry): &(usize, &'a Entry)| {
        let wanted = &comparison.header.parameter_lists[entry.parameters];
        let distances = siblings.iter().map(|(builtin, parameters)| (*builtin, distance(parameters, wanted)));
        let nearest = distances.min_by_key(|&(_, (distance, _))| distance);
        Gap { entry, neighbour: nearest.map(|(builtin, (_, position))| (builtin, position)).or_else(before) }
    };
    entries.iter().map(gap).collect()
}

fn report(cx: &mut Context<'_>, comparison: &Comparison<'_>, gaps: &[Gap<'_>]) {
    let Gap { entry, neighbour } = gaps[0];
    let location = match neighbour {
        Some((builtin, 0)) => Some(cx.site(builtin)),
        Some((builtin, position)) => Some(cx.slot(builtin, position).location),
        None => cx.records.class("Builtin").map(|class| class.location()),
    };
    let Some(location) = location else { return };
    let message = format!("the table lacks {}{}", comparison.cite(entry), and_others(gaps.len()));
    let mut finding = Diagnostic::new(&RULE, location, message).about(&comparison.header.words[entry.name]);
    finding.stands_for(gaps.iter().map(|gap| comparison.header.declaration(gap.entry)));
    finding.related.extend(gaps[1..].iter().take(MAX_RELATED).map(|gap| Related {
        location: gap.neighbour.map_or(location, |(builtin, _)| cx.record(builtin.record).location()),
        message: format!("also {}", comparison.cite(gap.entry)),
    }));
    finding.related.splice(0..0, cx.in_header(entry.declarations[0].line));
    finding.fixes.extend(additions(cx, comparison, gaps).into_iter().flatten());
    cx.findings.push(finding);
    cx.suspect(list_without(cx, comparison, &gaps[0]));
}

/// New builtins behind the top-level statement of the neighbour, where no `let` or loop reaches them.
fn additions(cx: &Context<'_>, comparison: &Comparison<'_>, gaps: &[Gap<'_>]) -> Option<Vec<Fix>> {
    let neighbour = gaps[0].neighbour.map(|(builtin, _)| builtin).or(cx.model.builtins.last())?;
    let entries: Vec<_> = gaps.iter().map(|gap| gap.entry).collect();
    let builtins = Writer::new(cx, comparison, neighbour.record).builtins(&entries);
    let (file, count) = cx.origin(neighbour);
    let statement = cx.records.unit().file(FileId(file)).statements.get(count.checked_sub(1)?)?;
    let statement = Location { file: FileId(file), span: statement.span };
    let fix = |chosen: Vec<&Written>, remark: &str, safety| {
        let text = format!("\n{}", table_text::text(chosen.iter().copied()).trim_end());
        let edits = edit::insert_after(cx.records, statement, &text).filter(|_| !chosen.is_empty());
        edit::fix(format!("Add {} to the table{remark}", prose::count(chosen.len(), "builtin")), safety, edits)
    };
    let (exact, others): (Vec<_>, Vec<_>) = builtins.iter().partition(|it| it.is_exact);
    let fixes = [fix(exact, "", Safety::Unsafe), fix(others, ", with guards as near as it allows", Safety::Guess)];
    Some(fixes.into_iter().flatten().collect())
}

/// The neighbour's list of several types, if the missing overload has another type in its place.
fn list_without(cx: &Context<'_>, comparison: &Comparison<'_>, gap: &Gap<'_>) -> Option<Location> {
    let (table, header, (builtin, position)) = (cx.model, comparison.header, gap.neighbour?);
    let wanted = header.parameter_lists[gap.entry.parameters].get(position.checked_sub(1)?)?;
    let wanted = header.words[wanted.name].trim_end_matches(|last: char| last.is_ascii_digit());
    let def = table.type_at(table.signature(builtin), position);
    let generic = Some(&table.generics[def.generic?]).filter(|generic| generic.elements.len() > 1)?;
    let list = cx.record(generic.record).trace("TypeList")?.field("List")?;
    table.elements(def).all(|element| &table.words[element.ty.name] != wanted).then(|| list.location())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check_with_header;

    #[test]
    fn stands_at_the_most_similar_overload() {
        check_with_header(
            &RULE,
            "
                int f(int, int);
                int f(read_only image2d_t);
                int f(write_only image2d_t);
            ",
            r#"
                def : Builtin<"f", [Int, Int, Int]>;
                def : Builtin<"f", [Int, ImageType<Image2d, "RO">]>;
                //                       ^^^^^^^^^^^^^^^^^^^^^^^^ warning: lacks `int f(__write_only image2d_t)` (opencl-c.h:4)
            "#,
        );
    }

    #[test]
    fn a_missing_name_stands_where_the_header_has_it() {
        check_with_header(
            &RULE,
            "
                int f(); int g(); int h(int); int h(long); int k();
            ",
            r#"
                def : Builtin<"f", [Int]>;
                def : Builtin<"g", [Int]>;
             // ^^^ warning: lacks `int h(int)` (opencl-c.h:2) (likewise 1 more overload)
                def : Builtin<"k", [Int]>;
            "#,
        );
    }

    #[test]
    fn leaves_out_whole_vendor_families_only() {
        check_with_header(
            &RULE,
            "
                #ifdef cl_acme_dot
                int acme_dot(int);
                int acme_dot(long);
                #endif
                #ifdef cl_acme_cross
                int acme_cross(int);
                #endif
                #if defined(cl_other_a) || defined(cl_other_b)
                int other_thing(int);
                #endif
            ",
            r#"
                let Extension = FunctionExtension<"cl_acme_dot"> in
                def : Builtin<"acme_dot", [Int, Int]>;
                //                              ^^^ warning: lacks `int acme_dot(long)` (opencl-c.h:4)
            "#,
        );
    }

    #[test]
    fn is_silent_while_the_table_has_errors() {
        check_with_header(
            &RULE,
            "
                int f(int); int f(long);
            ",
            r#"
                def : Builtin<"f", [Int, Int]>;
                def : Builtin<"f", [Int, Lung]>;
                //                       ^^^^ error[td-unknown-name]: Lung
            "#,
        );
    }

    #[test]
    fn what_only_cpp_has_is_no_vendor_family() {
        check_with_header(
            &RULE,
            "
                #ifdef cl_acme
                int acme_f(int);
                #endif
                int f(int);
                #ifdef __OPENCL_CPP_VERSION__
                int f(long);
                #endif
            ",
            r#"
                def : Builtin<"f", [Int, Int]>;
                //                       ^^^ warning: lacks `int f(long)`
            "#,
        );
    }

    #[test]
    fn blames_a_list_that_several_builtins_use() {
        check_with_header(
            &RULE,
            "
                void f(char); void f(int); void f(long);
                void g(char); void g(int); void g(long);
            ",
            r#"
                def Some : GenericType<"Some", TypeList<[Char, Int]>, Vec1>;
                //                                      ^^^^^^^^^^^ warning: lacks `void f(long)`
                def : Builtin<"f", [Void, Some]>;
                def : Builtin<"g", [Void, Some]>;
            "#,
        );
    }
}
