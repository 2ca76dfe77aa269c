use tdlens_syntax::{Related, Safety, rule};

use super::{ignored_effect, pure_and_const};
use crate::groups::group_by;
use crate::opencl::c_type::Attributes;
use crate::opencl::context::Context;
use crate::opencl::table::Builtin;

rule! {
    /// The overloads of one name differ in their attributes.
    ///
    /// Whether a function is pure, const or convergent does not depend on its types. An overload that lacks an attribute is
    /// optimised less, and one that has too many may be moved or removed wrongly. The rule reports the minority.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"fmin", [FGenTypeN, FGenTypeN, FGenTypeN], Attr.Const>;
    /// def : Builtin<"fmin", [GenTypeFloatVecNoScalar, GenTypeFloatVecNoScalar, Float], Attr.Pure>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"fmin", [FGenTypeN, FGenTypeN, FGenTypeN], Attr.Const>;
    /// def : Builtin<"fmin", [GenTypeFloatVecNoScalar, GenTypeFloatVecNoScalar, Float], Attr.Const>;
    /// ```
    pub static RULE = "opencl-mixed-attributes", Warning;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for set in cx.cancellable(&table.overload_sets) {
        let builtins = table.builtins_at(&set.builtins);
        if builtins.clone().all(|builtin| builtin.attributes == table.builtins[set.builtins[0]].attributes) {
            continue;
        }
        let is_known = |it: &Builtin| cx.has_finding(&[&pure_and_const::RULE, &ignored_effect::RULE], it);
        let usable = builtins.filter(|it| !table.signature(it).shapes.is_empty() && !is_known(it));
        let mut groups = group_by(usable, |builtin| builtin.attributes);
        if groups.len() < 2 {
            continue;
        }
        // Statements count first, so that a loop has one vote. In a tie the group with attributes wins, because an
        // attribute is more often forgotten than added by mistake.
        let statements = |group: &Vec<&Builtin>| group_by(group, |it| cx.record(it.record).statement()).len();
        let weight =
            |group: &Vec<&Builtin>| (statements(group), group[0].attributes != Attributes::default(), group.len());
        let majority = (0..groups.len()).rev().max_by_key(|&index| weight(&groups[index]));
        let usual = groups.remove(majority.unwrap_or(0))[0];
        let model = cx.attributes(usual);
        for builtin in cx.cancellable(groups.concat()) {
            let spot = cx.attributes(builtin);
            let fix = spot.replace(cx.records.unit().text(model.location), Safety::Guess).filter(|_| model.is_exact);
            let message = || {
                let (odd, other) = (table.overload(builtin, 0).declaration(), table.overload(usual, 0).declaration());
                format!("`{odd}` is {}, but `{other}` is {}", builtin.attributes, usual.attributes)
            };
            if let Some(finding) = cx.report(&RULE, builtin, spot, message) {
                finding.related.push(Related { location: model.location, message: "the other overloads".to_owned() });
                finding.fixes.extend(fix);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::{check, check_fix};

    #[test]
    fn blames_the_minority_once() {
        check(
            &RULE,
            r#"
                foreach name = ["f", "g"] in {
                  def : Builtin<name, [Int, Int], Attr.Pure>;
                //                                ^^^^^^^^^ warning: `int f(int)` is pure, but `long f(long)` is const
                  def : Builtin<name, [Long, Long], Attr.Const>;
                  def : Builtin<name, [Char, Char], Attr.Const>;
                }
            "#,
        );
    }

    #[test]
    fn blames_the_def_for_a_default() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Int, Int], Attr.Convergent>;
                def : Builtin<"f", [Long, Long]>;
             // ^^^ warning: is without attributes, but
            "#,
        );
    }

    #[test]
    fn copies_the_attributes() {
        check_fix(
            &RULE,
            Safety::Guess,
            r#"def : Builtin<"f", [Int], Attr.Const>; def : Builtin<"f", [Int, Int], Attr.Pure>;"#,
            r#"def : Builtin<"f", [Int], Attr.Const>; def : Builtin<"f", [Int, Int], Attr.Const>;"#,
        );
    }
}
