use tdlens_records::Traced;
use tdlens_syntax::{Diagnostic, Related, Rule, Safety, rule};

use super::Context;
use crate::groups::group_by;
use crate::hlsl::table::{Builtin, Overload};
use crate::{duplicates, edit};

rule! {
    /// One overload is declared twice, by one builtin or by two.
    ///
    /// Two bodies do not compile. Two aliases do, even of different builtins, and one of them has no effect.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_abs : HLSLOneArgBuiltin<"abs", "__builtin_abs"> {
    ///   let VaryingTypes = [IntTy, UIntTy];
    /// }
    /// def hlsl_abs_unsigned : HLSLOneArgBuiltin<"abs", ""> {
    ///   let VaryingTypes = [UIntTy];
    ///   let Body = "return p0;";
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_abs : HLSLOneArgBuiltin<"abs", "__builtin_abs"> {
    ///   let VaryingTypes = [IntTy];
    /// }
    /// def hlsl_abs_unsigned : HLSLOneArgBuiltin<"abs", ""> {
    ///   let VaryingTypes = [UIntTy];
    ///   let Body = "return p0;";
    /// }
    /// ```
    pub static RULE = "hlsl-duplicate-overload", Error;
}

type Pair<'a> = (Overload<'a>, Overload<'a>);

pub fn check(cx: &mut Context<'_>, builtins: &[&Builtin]) {
    for (earlier, later) in pairs(builtins, |one, other| one.result() == other.result()) {
        report(cx, &RULE, (earlier, later), format!("`{}` is declared twice", later.declaration()));
    }
}

/// For each builtin, the first overload that repeats the parameters of an earlier overload. Only the pairs that
/// `counts` accepts are considered.
pub fn pairs<'a>(builtins: &[&'a Builtin], counts: fn(Overload<'_>, Overload<'_>) -> bool) -> Vec<Pair<'a>> {
    let overloads = builtins.iter().flat_map(|builtin| builtin.overloads());
    let mut pairs = duplicates::find(overloads, Overload::parameters, |_, _| true);
    pairs.retain(|&(earlier, later)| counts(earlier, later));
    pairs.dedup_by_key(|(_, later)| later.builtin.record);
    pairs
}

pub fn report(cx: &mut Context<'_>, rule: &'static Rule, (earlier, later): Pair<'_>, message: String) {
    let (first, second) = (cx.record(earlier.builtin.record), cx.record(later.builtin.record));
    let entry = repeated_entry(cx, later.builtin).filter(|_| first == second);
    let (at, other) = match (entry, duplicates::fork(cx.records, first, second)) {
        (Some(entry), _) if entry.is_exact() => (entry.location(), None),
        (_, Some(fork)) => fork,
        _ => {
            let field = if later.builtin.types.is_empty() { "Args" } else { "VaryingTypes" };
            (cx.written(later.builtin, field), (first.statement() != second.statement()).then(|| first.location()))
        }
    };
    let removal = entry.filter(Traced::is_exact).and_then(|entry| edit::remove(cx.records, entry.location()));
    cx.mark_reported(second.id(), [()]);
    if let Some(finding) = cx.add_once(second.id(), Diagnostic::new(rule, at, message)) {
        finding.related.extend(other.map(|location| Related { location, message: "the other one".to_owned() }));
        finding.fixes.extend(edit::fix("Remove the repeated entry", Safety::Unsafe, removal));
    }
}

/// A type or size that occurs twice in one list literal. A repeat that comes from joining two lists is not returned,
/// because each list may need its entry elsewhere.
fn repeated_entry<'a>(cx: &Context<'a>, builtin: &Builtin) -> Option<Traced<'a>> {
    ["VaryingTypes", "VaryingVecSizes", "VaryingMatDims"].into_iter().find_map(|field| {
        let list = cx.record(builtin.record).trace(field)?;
        let alike = group_by(list.elements(), Traced::value).into_iter().find(|alike| alike.len() > 1)?;
        let is_written_out = cx.records.unit().text(list.location()).starts_with('[');
        (is_written_out && alike.iter().all(|entry| list.location().covers(entry.location()))).then_some(alike[1])
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::{check, check_fix};

    #[test]
    fn reports_each_cause_once() {
        check(
            &RULE,
            r#"
            defvar Reals = [HalfTy, FloatTy];
            def a : HLSLOneArgBuiltin<"a", "b"> { let VaryingTypes = Reals; }
            def a2 : HLSLOneArgBuiltin<"a", "c"> { let VaryingTypes = Reals; }
            //                                                        ^^^^^ error: `half a(half)` is declared twice
            defvar Twice = [FloatTy, HalfTy, FloatTy];
            //                               ^^^^^^^ error: `float b(float)`
            foreach n = ["b", "c"] in def n#_ : HLSLOneArgBuiltin<n, "b"> { let VaryingTypes = Twice; }
            foreach n = ["d", "e", "d"] in def : HLSLBuiltin<n, "b">;
            //                     ^^^ error: `void d()`
            def f : HLSLOneArgBuiltin<"f", "b"> { let VaryingTypes = Reals # [HalfTy]; }
            //                                                       ^^^^^^^^^^^^^^^^ error: `half f(half)`
            "#,
        );
    }

    #[test]
    fn removes_a_repeated_entry() {
        check_fix(
            &RULE,
            r#"def a : HLSLOneArgBuiltin<"a", "b"> { let VaryingTypes = [HalfTy, HalfTy]; }"#,
            ", HalfTy",
            "",
        );
    }
}
