use tdlens_syntax::{Location, Related, rule};

use super::conflicting_types;
use crate::duplicates;
use crate::edit::Spot;
use crate::opencl::context::Context;
use crate::opencl::language::{GENERIC_SPACE, NAMED_SPACES};
use crate::opencl::table::Overload;

rule! {
    /// Two overloads that can exist together have the same name and parameters.
    ///
    /// Every call to them is ambiguous, also when their results differ. Two overloads cannot exist together when their
    /// versions do not meet, or when one needs the generic address space and the other its absence.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"fmax", [FGenTypeN, FGenTypeN, FGenTypeN]>;
    /// def : Builtin<"fmax", [GenTypeFloatVecAndScalar, GenTypeFloatVecAndScalar, Float]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"fmax", [FGenTypeN, FGenTypeN, FGenTypeN]>;
    /// def : Builtin<"fmax", [GenTypeFloatVecNoScalar, GenTypeFloatVecNoScalar, Float]>;
    /// ```
    pub static RULE = "opencl-duplicate-overload", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    let conflicts = conflicting_types::names(table);
    for set in cx.cancellable(&table.overload_sets) {
        let mut pairs = duplicates::find(table.valid_overloads(set), |it| it.shape().parameters, can_coexist);
        pairs.retain(|(_, later)| !later.types().any(|ty| conflicts.contains(&ty.name)));
        pairs.dedup_by_key(|(_, later)| later.builtin.record);
        pairs.into_iter().for_each(|(earlier, later)| report(cx, earlier, later));
    }
}

fn can_coexist(one: Overload<'_>, other: Overload<'_>) -> bool {
    let needs = |name: &str| one.macros().chain(other.macros()).any(|it| it == name);
    one.builtin.versions.overlaps(other.builtin.versions) && !(needs(GENERIC_SPACE) && needs(NAMED_SPACES))
}

fn report(cx: &mut Context<'_>, earlier: Overload<'_>, later: Overload<'_>) {
    let (first, second) = (cx.record(earlier.builtin.record), cx.record(later.builtin.record));
    let signature = |id| cx.field(id, "Signature");
    let (spot, other) = match duplicates::fork(cx.records, first, second) {
        Some((ours, theirs)) => (Spot::near(ours), theirs),
        None if first.statement() == second.statement() => (signature(second.id()), None),
        None => (signature(second.id()), Some(signature(first.id()).location)),
    };
    let message = || match (earlier.declaration(), later.declaration()) {
        (one, other) if one == other => format!("`{one}` is declared twice, so calls to it are ambiguous"),
        (one, other) => format!("`{other}` has the same parameters as `{one}`, so calls to it are ambiguous"),
    };
    if let Some(finding) = cx.report(&RULE, later.builtin, spot, message) {
        finding.related.extend(other.map(|location| Related { location, message: "the other one".to_owned() }));
        if first == second {
            cx.note_possible_cause(repeated_entry(cx, earlier, later));
        }
    }
}

/// The entry of a type or width list that makes one builtin yield the same parameters twice.
fn repeated_entry(cx: &Context<'_>, earlier: Overload<'_>, later: Overload<'_>) -> Option<Location> {
    let (table, signature) = (cx.model, cx.model.signature(later.builtin));
    let mut generics =
        signature.types[1..].iter().filter_map(|&index| Some(&table.generics[table.types[index].generic?]));
    generics.find_map(|generic| {
        let (elements, widths) = (generic.elements.len(), generic.widths.len());
        let entries = |index: usize| [("TypeList", index % elements), ("VectorList", index / elements % widths)];
        let (_, (field, index)) = entries(earlier.index).into_iter().zip(entries(later.index)).find(|(a, b)| a != b)?;
        Some(cx.list_entry(generic, field, index).location)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_the_later_one_once() {
        check(
            &RULE,
            r#"
                foreach name = ["fmax", "fmin"] in {
                  def : Builtin<name, [FGenTypeN, FGenTypeN]>;
                  def : Builtin<name, [Float, Float]>;
                //                    ^^^^^^^^^^^^^^ error: `float fmax(float)` is declared twice
                }
            "#,
        );
    }

    #[test]
    fn ignores_results_and_qualifiers_of_values() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Int, Float, PointerType<Half>]>;
                def : Builtin<"f", [Long, ConstType<Float>, PointerType<StorageHalf>]>;
                //                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: has the same parameters as
            "#,
        );
    }

    #[test]
    fn sees_repeats_within_one_list() {
        check(
            &RULE,
            r#"
                def Twice : GenericType<"Twice", TypeList<[Int, Int]>, Vec1>;
                def : Builtin<"f", [Void, Twice]>;
                //                 ^^^^^^^^^^^^^ error: `void f(int)` is declared twice
            "#,
        );
    }

    #[test]
    fn blames_a_repeated_defm() {
        check(
            &RULE,
            r#"
                multiclass Both { foreach name = ["f", "g"] in def : Builtin<name, [Int, Int]>; }
                defm : Both;
                defm : Both;
                //     ^^^^ error: declared twice
            "#,
        );
    }

    #[test]
    fn accepts_overloads_that_exclude_each_other() {
        check(
            &RULE,
            r#"
                let MaxVersion = CL20 in def : Builtin<"f", [Int, Int]>;
                let MinVersion = CL20 in def : Builtin<"f", [Long, Int]>;
                let Extension = FuncExtOpenCLCGenericAddressSpace in def : Builtin<"g", [Int, Int]>;
                let Extension = FuncExtOpenCLCNamedAddressSpaceBuiltins in def : Builtin<"g", [Long, Int]>;
            "#,
        );
    }

    #[test]
    fn blames_a_list_that_several_builtins_use() {
        check(
            &RULE,
            r#"
                def Twice : GenericType<"Twice", TLFloat, IntList<"Widths", [2, 4, 2]>>;
                //                                                                 ^ error: `void f(float2)` is declared twice
                def : Builtin<"f", [Void, Twice]>;
                def : Builtin<"g", [Twice, Twice]>;
            "#,
        );
    }

    #[test]
    fn blames_an_entry_that_a_loop_has_twice() {
        check(
            &RULE,
            r#"
                foreach name = ["f", "g", "f"] in {
                //                        ^^^ error: `int f(int)` is declared twice
                  def : Builtin<name, [Int, Int]>;
                  def : Builtin<name, [Long, Long]>;
                }
                multiclass Each<list<Type> types> { foreach type = types in def : Builtin<"h", [Void, type]>; }
                defm : Each<[Int, Long, Long]>;
                //                      ^^^^ error: `void h(long)` is declared twice
            "#,
        );
    }
}
