use rustc_hash::FxHashSet;
use tdlens_syntax::{Related, rule};

use super::{ignored_effect, mixed_attributes, no_version, stray_space};
use crate::edit::Spot;
use crate::groups::{distinct, group_by};
use crate::opencl::calls::Calls;
use crate::opencl::context::Context;
use crate::opencl::header::configs::Off;
use crate::opencl::merges::{self, Merge};
use crate::opencl::table::{Builtin, Overload, Table};
use crate::opencl::{OpenclFiles, language};
use crate::prose;

rule! {
    /// Clang merges two names whose guards or attributes differ.
    ///
    /// To save space, Clang's generator lets names with the same list of signatures share one list of overloads. It does so as
    /// soon as any one overload agrees in extension, versions and attributes, and the later name then gets those of the
    /// earlier for all its overloads. Make the two agree everywhere, or let their signatures differ.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// foreach name = ["low", "high"] in {
    ///   def : Builtin<name, [Int, Int]>;
    ///   let Extension = FunctionExtension<"cl_acme_" # name> in
    ///   def : Builtin<name, [Long, Long]>;
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// foreach name = ["low", "high"] in {
    ///   def : Builtin<name, [Int, Int]>;
    ///   let Extension = FunctionExtension<"cl_acme_halves"> in
    ///   def : Builtin<name, [Long, Long]>;
    /// }
    /// ```
    pub static RULE = "opencl-merged-names", Warning;
}

/// The builtins of one name that Clang replaces with different ones. Never empty.
struct Loss<'a> {
    lost: Vec<&'a Builtin>,
    /// The builtin that Clang uses instead of the first of `lost`.
    used: &'a Builtin,
}

pub fn check(cx: &mut Context<'_>, files: &OpenclFiles) {
    let table = cx.model;
    let merges = merges::find(table, cx.records);
    let known = [&mixed_attributes::RULE, &ignored_effect::RULE, &no_version::RULE, &stray_space::RULE];
    let losses = cx.cancellable(&merges).filter_map(|merge| loss(table, merge));
    let losses = losses.filter(|loss| !cx.has_finding(&known, loss.lost[0]) && !cx.has_finding(&known, loss.used));
    let groups = group_by(losses, |loss| cx.site(loss.lost[0]));
    if !groups.is_empty() {
        let calls = Calls::new(table, &merges, files.devices());
        groups.iter().for_each(|group| report(cx, &calls, group));
    }
}

fn loss<'a>(table: &Table, merge: &Merge<'a>) -> Option<Loss<'a>> {
    let meaning = |it: &Builtin| (it.signature, it.attributes, it.versions, table.sorted_macros(it.macros));
    let kept: FxHashSet<_> = merge.used.iter().map(|builtin| meaning(builtin)).collect();
    let mut lost = merge.own.clone();
    lost.retain(|it| !table.signature(it).shapes.is_empty() && !kept.contains(&meaning(it)));
    Some(Loss { used: merge.replacements(lost.first()?).first()?, lost })
}

/// Counts the overloads for a message, and lists the element type of each one's first type that is not `void`.
fn describe(table: &Table, overloads: &[Overload<'_>]) -> String {
    let element = |it: &Overload<'_>| it.types().map(|ty| &table.words[ty.name]).find(|&name| name != "void");
    let types = distinct(overloads.iter().filter_map(element));
    let of_types = prose::code_list(&types);
    format!("{}{}{of_types}", prose::count(overloads.len(), "overload"), if types.is_empty() { "" } else { " of " })
}

/// Describes the overloads that the merge hides on a device with every extension, in the first version where it hides
/// any.
fn uncallable(table: &Table, calls: &Calls<'_>, changed: &[Overload<'_>]) -> Option<String> {
    let complete = calls.configs.list.iter().enumerate().filter(|(_, it)| it.off == Off::Switches(Vec::new()));
    let mut losses = complete.map(|(index, config)| {
        let is_lost = |&it: &Overload<'_>| (calls.allowing_as_written(it) - calls.allowing(it)).contains(index);
        (config.standard.version, Vec::from_iter(changed.iter().copied().filter(is_lost)))
    });
    let (version, lost) = losses.find(|(_, lost)| !lost.is_empty())?;
    Some(format!(", and OpenCL C {} with every extension loses {}", language::version(version), describe(table, &lost)))
}

fn report(cx: &mut Context<'_>, calls: &Calls<'_>, losses: &[Loss<'_>]) {
    let (table, lost, used) = (cx.model, losses[0].lost[0], losses[0].used);
    let (written, actual) = (table.overload(lost, 0), table.overload(used, 0));
    let change = if lost.attributes == used.attributes {
        let (written, actual) = (written.guard(), actual.guard());
        format!("needs {} instead of {}", actual.beyond(&written), written.beyond(&actual))
    } else {
        format!("is {} instead of {}", used.attributes, lost.attributes)
    };
    let mut message =
        format!("Clang merges `{}` with `{}`, so `{}` {change}", written.name(), actual.name(), written.declaration());
    let others: Vec<String> = losses[1..].iter().map(|loss| format!("`{}`", table.name(loss.lost[0]))).collect();
    if !others.is_empty() {
        message += &format!(" (likewise {})", prose::list(&others));
    }
    let changed: Vec<_> = losses.iter().flat_map(|loss| &loss.lost).flat_map(|it| table.overloads(it)).collect();
    if changed.len() > losses.len() {
        message += &format!("; in all that changes {}", describe(table, &changed));
        message.extend(uncallable(table, calls, &changed));
    }
    let other = Related { location: cx.site(used), message: "Clang uses this one instead".to_owned() };
    let finding = cx.report_group(&RULE, lost, Spot::near(cx.site(lost)), message);
    finding.add_parts(losses.iter().map(|loss| table.name(loss.lost[0]))).related.push(other);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_the_names_that_lose_their_guard() {
        check(
            &RULE,
            r#"
                foreach name = ["a", "b", "c"] in {
                  def : Builtin<name, [Int, Int]>;
                  let Extension = FunctionExtension<name> in
                  def : Builtin<name, [Long, Long]>;
               // ^^^ warning: merges `b` with `a`, so `long b(long)` needs `a` instead of `b` (likewise `c`)
                }
            "#,
        );
    }

    #[test]
    fn the_order_is_that_of_the_record_names() {
        check(
            &RULE,
            r#"
                def B10 : Builtin<"f", [Int, Int]>;
                def B11 : Builtin<"f", [Long, Long]> { let MinVersion = CL20; }
                //  ^^^ warning: merges `f` with `g`
                def B8 : Builtin<"g", [Int, Int]>;
                def B9 : Builtin<"g", [Long, Long]>;
            "#,
        );
    }

    #[test]
    fn accepts_names_that_agree_nowhere() {
        check(
            &RULE,
            r#"
                foreach name = ["a", "b"] in foreach type = [Int, Long] in
                  let Extension = FunctionExtension<name> in def : Builtin<name, [type, type]>;
            "#,
        );
    }

    #[test]
    fn accepts_the_same_guard_in_another_order() {
        check(
            &RULE,
            r#"
                foreach name = ["a b", "b a"] in {
                  def : Builtin<!subst(" ", "_", name), [Int, Int]>;
                  let Extension = FunctionExtension<name> in def : Builtin<!subst(" ", "_", name), [Long, Long]>;
                }
            "#,
        );
    }

    #[test]
    fn counts_every_overload_that_changes_or_is_lost() {
        check(
            &RULE,
            r#"
                foreach name = ["a", "b"] in def : Builtin<name, [Int, Int]>;
                let Extension = FuncExtOpenCLCNamedAddressSpaceBuiltins in def : Builtin<"a", [FGenType1, FGenType1]>;
                def : Builtin<"b", [FGenType1, FGenType1]>;
             // ^^^ warning: changes 4 overloads of `float`, `double`, `half` and `long`, and OpenCL C 2.0 with every extension loses 3 overloads of `float`, `double` and `half`
                let Extension = FunctionExtension<"cl_acme"> in def : Builtin<"a", [Long, Long]>;
                def : Builtin<"b", [Long, Long]>;
            "#,
        );
    }

    #[test]
    fn two_records_with_one_string_are_two_extensions() {
        check(
            &RULE,
            r#"
                def One : FunctionExtension<"cl_acme">;
                def Two : FunctionExtension<"cl_acme">;
                let Extension = One in { def : Builtin<"a", [Int, Int]>; def : Builtin<"a", [Long, Long]>; }
                let Extension = Two in def : Builtin<"b", [Int, Int]>;
                def : Builtin<"b", [Long, Long]>;
            "#,
        );
    }
}
