use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_syntax::{Related, rule};

use super::{ignored_effect, mixed_attributes, no_version};
use crate::edit::Spot;
use crate::groups::group_by;
use crate::opencl::c_type::Attributes;
use crate::opencl::context::Context;
use crate::opencl::interner::Id;
use crate::opencl::language::Versions;
use crate::opencl::table::{Builtin, Family, Indexes, Table};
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

/// A builtin, and the one of another name that Clang uses in its place.
type Loss<'a> = (&'a Builtin, &'a Builtin);

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    if !table.is_whole {
        return;
    }
    let signatures = |family: &&Family| {
        let mut signatures: Indexes = table.builtins_at(&family.builtins).map(|builtin| builtin.signature).collect();
        signatures.sort_unstable();
        signatures
    };
    let groups = group_by(table.families.iter().filter(|family| family.builtins.len() > 1), signatures);
    let mixed = groups.into_iter().filter(|group| !is_uniform(table, group));
    let losses = cx.each(mixed).flat_map(|group| losses(cx, &group));
    let is_known = |builtin| {
        [&mixed_attributes::RULE, &ignored_effect::RULE, &no_version::RULE]
            .iter()
            .any(|rule| cx.has_finding(rule, builtin))
    };
    let losses = losses.filter(|&(lost, used)| !is_known(lost) && !is_known(used));
    for group in group_by(losses, |(lost, _)| cx.site(lost)) {
        report(cx, &group);
    }
}

/// What Clang compares.
fn traits(builtin: &Builtin) -> (Attributes, Versions, Id) {
    (builtin.attributes, builtin.versions, builtin.macros)
}

fn is_uniform(table: &Table, group: &[&Family]) -> bool {
    let rows = |index: usize| table.builtins_at(&group[index].builtins).map(|it| (it.signature, traits(it)));
    (1..group.len()).all(|index| rows(index - 1).eq(rows(index)))
}

/// Clang goes through the builtins in the order of their records' names, and compares two names place by place.
fn losses<'a>(cx: &Context<'a>, group: &[&'a Family]) -> Vec<Loss<'a>> {
    let table = cx.model;
    let order = |builtin: &&Builtin| natural_key(&cx.record(builtin.record).name());
    let mut lists: Vec<Vec<&Builtin>> =
        group.iter().map(|family| table.builtins_at(&family.builtins).collect()).collect();
    lists.iter_mut().for_each(|list| list.sort_by_cached_key(order));
    lists.sort_by_cached_key(|list| order(&list[0]));

    let mut leader_with: FxHashMap<_, usize> = FxHashMap::default();
    let mut losses = Vec::new();
    for (number, list) in lists.iter().enumerate() {
        let places = list.iter().map(|builtin| traits(builtin)).enumerate();
        match places.clone().filter_map(|place| leader_with.get(&place).copied()).min() {
            Some(leader) => losses.extend(first_loss(table, list, &lists[leader])),
            None => leader_with.extend(places.map(|place| (place, number))),
        }
    }
    losses
}

fn first_loss<'a>(table: &Table, own: &[&'a Builtin], leader: &[&'a Builtin]) -> Option<Loss<'a>> {
    let meaning = |builtin: &Builtin| {
        let mut macros = table.macro_lists[builtin.macros].to_vec();
        macros.sort_unstable();
        (builtin.signature, builtin.attributes, builtin.versions, macros)
    };
    let kept: FxHashSet<_> = leader.iter().map(|builtin| meaning(builtin)).collect();
    let lost = own.iter().find(|it| !table.signature(it).shapes.is_empty() && !kept.contains(&meaning(it)))?;
    Some((lost, leader.iter().find(|builtin| builtin.signature == lost.signature)?))
}

/// Sorts runs of digits by their value, by putting its length before each.
fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 8);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run);
    }
    key
}

fn report(cx: &mut Context<'_>, losses: &[Loss<'_>]) {
    let (table, (lost, used)) = (cx.model, losses[0]);
    let (written, actual) = (table.overload(lost, 0), table.overload(used, 0));
    let change = if lost.attributes == used.attributes {
        let (written, actual) = (written.guard(), actual.guard());
        format!("needs {} instead of {}", actual.beyond(&written), written.beyond(&actual))
    } else {
        format!("is {} instead of {}", used.attributes, lost.attributes)
    };
    let mut message =
        format!("Clang merges `{}` with `{}`, so `{}` {change}", written.name(), actual.name(), written.declaration());
    let others: Vec<String> = losses[1..].iter().map(|(lost, _)| format!("`{}`", table.name(lost))).collect();
    if !others.is_empty() {
        message += &format!(" (likewise {})", prose::list(&others));
    }
    let other = Related { location: cx.site(used), message: "Clang uses this one instead".to_owned() };
    let finding = cx.report_group(&RULE, lost, Spot::near(cx.site(lost)), message);
    finding.stands_for(losses.iter().map(|(lost, _)| table.name(lost))).related.push(other);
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
}
