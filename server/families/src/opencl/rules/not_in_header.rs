use tdlens_syntax::{Diagnostic, Location, Related, Safety, rule};

use super::atomic_value;
use crate::edit::{self, Spot};
use crate::engine::MAX_RELATED;
use crate::groups::group_by;
use crate::opencl::comparison::{Comparison, NearMiss};
use crate::opencl::context::Context;
use crate::opencl::header_text::HeaderWriter;
use crate::opencl::table::Overload;
use crate::prose::count;

rule! {
    /// The table has an overload that `opencl-c.h` lacks.
    ///
    /// Clang declares its builtins from the table by default and from the header on request, so a kernel that uses the
    /// overload builds only one way. If the table in turn lacks one that differs in a single type or letter, the
    /// finding is at that difference and names both. The fix adds the prototypes to the header, next to related ones.
    /// With this `opencl-c.h`:
    ///
    /// ```c
    /// float __attribute__((overloadable)) sqrt(float);
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"sqrt", [Float, Float]>;
    /// def : Builtin<"sqrt", [Int, Int]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"sqrt", [Float, Float]>;
    /// ```
    pub static RULE = "opencl-not-in-header", Warning;
}

pub fn check<'a>(cx: &mut Context<'a>, comparison: &Comparison<'a>) {
    if comparison.only_in_table.is_empty() {
        return;
    }
    let (writer, start) = (HeaderWriter::new(cx, comparison), cx.findings.len());
    let runs = cx.cancellable(comparison.only_in_table.chunk_by(|a, b| a.0.builtin.record == b.0.builtin.record));
    let runs: Vec<_> = runs.filter(|run| !report_header_typo(cx, comparison, run)).collect();
    let located = runs.into_iter().map(|run| {
        let (builtin, miss) = (run[0].0.builtin, run.iter().find_map(|&(_, miss)| miss));
        let spot = match miss.map(|miss| miss.position) {
            Some(Some(position)) => cx.slot(builtin, position),
            Some(None) => cx.field(builtin.record, "Name"),
            None => Spot::near(cx.record(builtin.record).location()),
        };
        (spot, run)
    });
    let located: Vec<_> = located.collect();
    let plainly_absent = located.iter().filter(|(_, run)| run.iter().all(|(_, miss)| miss.is_none()));
    let extensions = cx.shared_extensions(plainly_absent.map(|(_, run)| run[0].0.builtin), |_| true);
    for group in group_by(located, |(spot, run)| extensions.get(&run[0].0.builtin.record).ok_or(spot.location)) {
        let mut extra: Vec<_> = group.iter().flat_map(|&(_, run)| run).collect();
        extra.sort_by_key(|(_, miss)| miss.is_none());
        let (spot, &(first, miss)) = (group[0].0, extra[0]);
        let cite = |miss: NearMiss| comparison.cite(&comparison.header.entries[miss.entry]);
        let mut clauses =
            vec![(format!("{} lacks `{}`", comparison.header.file_name, first.declaration()), extra.len())];
        let near_misses = extra.iter().filter(|(_, miss)| miss.is_some()).count();
        clauses.extend(miss.map(|miss| (format!(", and the table lacks its {}", cite(miss)), near_misses)));
        let related = extra[1..].iter().take(MAX_RELATED).map(|&&(overload, miss)| {
            let instead = miss.map(|miss| format!(" instead of {}", cite(miss))).unwrap_or_default();
            let location = if miss.is_some() { spot.location } else { cx.record(overload.builtin.record).location() };
            Related { location, message: format!("also `{}`{instead}", overload.declaration()) }
        });
        let related: Vec<_> = related.collect();
        let overloads: Vec<_> = extra.iter().map(|&&(overload, _)| overload).collect();
        let is_in_doubt =
            miss.is_some() || overloads.iter().any(|it| cx.has_finding(&[&atomic_value::RULE], it.builtin));
        let title = format!("Add {} to {}", count(overloads.len(), "prototype"), comparison.header.file_name);
        let safety = if is_in_doubt { Safety::Guess } else { Safety::Unsafe };
        let fix = edit::fix(title, safety, writer.as_ref().and_then(|writer| writer.edits(cx, &overloads)));
        let other = miss.and_then(|miss| cx.in_header(comparison.header.entries[miss.entry].declarations[0].line));
        let finding = cx.report_group(&RULE, first.builtin, spot, String::new());
        finding.add_parts(overloads.iter().map(|it| it.declaration()));
        finding.related.extend(other.into_iter().chain(related));
        finding.fixes.extend(fix);
        cx.set_counting_message(clauses);
        cx.note_possible_cause(surplus_element(cx, group[0].1));
    }
    edit::join_crowded_insertions(&mut cx.findings[start..]);
}

/// Reports the header's prototype if it is the near miss of a builtin's only unpaired overload, among many paired ones.
/// Returns whether it did.
fn report_header_typo(
    cx: &mut Context<'_>,
    comparison: &Comparison<'_>,
    run: &[(Overload<'_>, Option<NearMiss>)],
) -> bool {
    let &[(overload, Some(miss))] = run else { return false };
    let entry = &comparison.header.entries[miss.entry];
    let line = cx.header_line(entry.declarations[0].line);
    let Some(line) = line.filter(|_| comparison.is_isolated(overload, &[overload])) else { return false };
    let message =
        format!("the table has `{}`, and not `{}`", overload.declaration(), comparison.header.declaration(entry));
    cx.report_in_header(Diagnostic::new(&RULE, line, message), Some(overload.builtin));
    true
}

/// The entry of a list of several types that all these overloads of a builtin come from, if there is one.
fn surplus_element(cx: &Context<'_>, run: &[(Overload<'_>, Option<NearMiss>)]) -> Option<Location> {
    let (table, first) = (cx.model, run[0].0);
    let mut defs = table.signature(first.builtin).types[1..].iter().map(|&index| &table.types[index]);
    let (def, count) = defs.find_map(|def| Some((def, table.extent(def).0)).filter(|&(_, count)| count > 1))?;
    cx.element(def, first.index % count).filter(|_| run.iter().all(|(it, _)| it.index % count == first.index % count))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check_with_header;

    #[test]
    fn counts_the_overloads_of_one_statement() {
        check_with_header(
            &RULE,
            "
                float f(float);
            ",
            r#"
                def : Builtin<"f", [FGenTypeN, FGenTypeN]>;
             // ^^^ warning: opencl-c.h lacks `double f(double)` (likewise 16 more overloads)
            "#,
        );
    }

    #[test]
    fn points_at_the_one_type_that_differs() {
        check_with_header(
            &RULE,
            "
                void f(int, float);
            ",
            r#"
                def : Builtin<"f", [Void, Int, Long]>;
                //                             ^^^^ warning: the table lacks its `void f(int, float)` (opencl-c.h:2)
            "#,
        );
    }

    #[test]
    fn knows_the_spellings_of_c() {
        check_with_header(
            &RULE,
            "
                unsigned f(const __global half *p, const unsigned char n, const size_t a[2], image2d_t image);
                void g(void);
            ",
            r#"
                def : Builtin<"f", [UInt, PointerType<ConstType<StorageHalf>, GlobalAS>, Named<"uchar">,
                                    PointerType<ConstType<Size>, PrivateAS>, ImageType<Image2d, "RO">]>;
                def : Builtin<"g", [Void]>;
            "#,
        );
    }

    #[test]
    fn points_at_a_misspelled_name() {
        check_with_header(
            &RULE,
            "
                int cosh(int); int tanh(int);
            ",
            r#"
                foreach name = ["cosh", "tahn"] in
                //                      ^^^^^^ warning: lacks `int tahn(int)`, and the table lacks its `int tanh(int)`
                  def : Builtin<name, [Int, Int]>;
            "#,
        );
    }

    #[test]
    fn blames_a_list_that_several_builtins_use() {
        check_with_header(
            &RULE,
            "
                void f(char); void g(char);
            ",
            r#"
                def Some : GenericType<"Some", TypeList<[Char, Int]>, Vec1>;
                //                                             ^^^ warning: lacks `void f(int)` (likewise 1 more overload)
                def : Builtin<"f", [Void, Some]>;
                def : Builtin<"g", [Void, Some]>;
            "#,
        );
    }
}
