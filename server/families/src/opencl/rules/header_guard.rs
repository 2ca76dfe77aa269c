use tdlens_syntax::{Severity, rule};

use super::{guarded_storage_half, missing_guard, undefined_extension, unknown_extension};
use crate::edit::Spot;
use crate::groups::group_by;
use crate::opencl::comparison::Comparison;
use crate::opencl::context::Context;
use crate::opencl::header::configs::{ConfigSet, Off};
use crate::opencl::table::Overload;
use crate::prose;

rule! {
    /// The table offers an overload where `opencl-c.h` hides it, or the reverse.
    ///
    /// The two are compared for each version of OpenCL C and of C++ for OpenCL with all extensions on, and for OpenCL C
    /// from 1.2 with each extension off in turn. It is only information when the side that hides an overload takes the
    /// same calls through generic pointers. With this `opencl-c.h`:
    ///
    /// ```c
    /// #if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= CL_VERSION_2_0
    /// int __attribute__((overloadable)) ctz(int);
    /// #endif
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"ctz", [Int, Int]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let MinVersion = CL20 in
    /// def : Builtin<"ctz", [Int, Int]>;
    /// ```
    pub static RULE = "opencl-header-guard", Warning;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    table_offers: bool,
    severity: Severity,
    /// The first configuration that differs.
    config: usize,
}

struct Difference<'a> {
    overload: Overload<'a>,
    entry: usize,
    configs: ConfigSet,
    kind: Kind,
}

pub fn check<'a>(cx: &mut Context<'a>, comparison: &Comparison<'a>) {
    if !cx.model.has_guards {
        return;
    }
    let known =
        [&guarded_storage_half::RULE, &missing_guard::RULE, &undefined_extension::RULE, &unknown_extension::RULE];
    let is_misspelt = |name: &str| {
        let mut unknown = cx.findings.iter().filter(|it| it.rule.name == unknown_extension::RULE.name);
        unknown.any(|it| cx.records.unit().text(it.location) == name)
    };
    let misspelt: Vec<_> =
        comparison.header.configs.tested().filter(|(name, _)| is_misspelt(name)).map(|it| it.1).collect();
    let mut differences = Vec::new();
    for (pair, &(overload, entry)) in cx.cancellable(comparison.pairs.iter().enumerate()) {
        let declared = comparison.header.entries[entry].configs;
        if misspelt.iter().any(|&defining| declared.is_subset(defining)) {
            continue;
        }
        let only_table = comparison.availability(overload) - declared;
        // If the table has an error, the builtin that offers the entry may be missing from the model.
        let may_lack = cx.model.is_complete && comparison.pair_of[entry] == Some(pair);
        let only_header = if may_lack { declared - comparison.offered[entry] } else { ConfigSet::default() };
        for (configs, table_offers) in [(only_table, true), (only_header, false)] {
            if !configs.is_empty() && !cx.has_finding(&known, overload.builtin) {
                differences.extend(classify(comparison, overload, entry, configs, table_offers));
            }
        }
    }
    differences.sort_by_key(|difference| difference.overload.builtin.record);
    let by_origin = group_by(differences, |it| (it.kind, cx.origin(it.overload.builtin)));
    let located = by_origin.iter().map(|group| (spot_to_change(cx, comparison, &group[0]), group));
    let kinds = group_by(located, |(spot, group)| (spot.location, group[0].kind)).into_iter().map(|groups| {
        let (spot, first) = (groups[0].0, &groups[0].1[0]);
        (spot, first, Vec::from_iter(groups.iter().flat_map(|&(_, group)| group)))
    });
    // One wrong word in a guard makes the two sides differ in both directions.
    for group in
        group_by(kinds, |(spot, first, _)| (spot.location, first.kind.severity, (!spot.is_exact).then_some(first.kind)))
    {
        let (spot, first, _) = group[0];
        let (shown, rest) = group.split_at(group.len().min(2));
        let mut clauses = Vec::from_iter(shown.iter().map(|(_, first, all)| (message(comparison, first), all.len())));
        let others: usize = rest.iter().map(|(.., all)| all.len()).sum();
        if others > 0 {
            clauses.push((format!("{} in other compilations", prose::count(others, "more difference")), 0));
        }
        clauses.iter_mut().skip(1).for_each(|(text, _)| text.insert_str(0, "; "));
        let related = cx.in_header(comparison.header.entries[first.entry].declarations[0].line);
        let finding = cx.report_group(&RULE, first.overload.builtin, spot, String::new());
        finding.severity = first.kind.severity;
        finding.related.extend(related);
        let differences = group.iter().flat_map(|(.., all)| all);
        let part = |it: &&Difference<'_>| {
            format!("{} {}", if it.kind.table_offers { "offers" } else { "hides" }, it.overload.declaration())
        };
        finding.add_parts(differences.map(part));
        cx.set_counting_message(clauses);
    }
}

fn classify<'a>(
    comparison: &Comparison<'_>,
    overload: Overload<'a>,
    entry: usize,
    configs: ConfigSet,
    table_offers: bool,
) -> Option<Difference<'a>> {
    let header = comparison.header;
    let twin = header.generic_twin(&header.entries[entry]);
    let covered = twin.map(|twin| if table_offers { header.entries[twin].configs } else { comparison.offered[twin] });
    let uncovered = configs - covered.unwrap_or_default();
    let (configs, severity) =
        if uncovered.is_empty() { (configs, Severity::Info) } else { (uncovered, Severity::Warning) };
    Some(Difference { overload, entry, configs, kind: Kind { table_offers, severity, config: configs.first()? } })
}

/// The part of the guard that hides the overload, or that would have to change in order to hide it.
fn spot_to_change(cx: &Context<'_>, comparison: &Comparison<'_>, difference: &Difference<'_>) -> Spot {
    let (overload, Kind { table_offers, config, .. }) = (difference.overload, difference.kind);
    let (builtin, version) = (overload.builtin, comparison.header.configs.list[config].standard.version);
    let hides = |macros| !comparison.defining(macros).contains(config);
    let field = match () {
        () if table_offers && comparison.header.configs.list[config].off == Off::Nothing => "MinVersion",
        () if version < builtin.versions.min => "MinVersion",
        () if version >= builtin.versions.max => "MaxVersion",
        () if table_offers || hides(builtin.macros) => "Extension",
        () => {
            let signature = cx.model.signature(builtin);
            let mut defs = signature.types.iter().flat_map(|&index| cx.model.elements(&cx.model.types[index]));
            let culprit = defs.find(|def| hides(def.macros));
            let root = culprit.and_then(|culprit| cx.model.types.iter().find(|def| def.macros == culprit.macros));
            let traced = root.and_then(|def| cx.record(def.record).trace("Extension"));
            return traced.map_or_else(|| Spot::near(cx.site(builtin)), |traced| Spot::of(&traced));
        }
    };
    Some(cx.field(builtin.record, field)).filter(|spot| spot.is_exact).unwrap_or_else(|| Spot::near(cx.site(builtin)))
}

fn message(comparison: &Comparison<'_>, difference: &Difference<'_>) -> String {
    let (overload, configs) = (difference.overload, &comparison.header.configs);
    let off = &configs.list[difference.kind.config].off;
    let alike =
        configs.list.iter().enumerate().filter(|&(index, it)| it.off == *off && difference.configs.contains(index));
    let mut standards: Vec<_> = alike.map(|(_, config)| config.standard).collect();
    standards.sort_by_key(|standard| (standard.is_cpp, standard.version));
    let without = match off {
        Off::Nothing | Off::Switches(_) => None,
        Off::Extension(name) => Some(name.as_str()),
        Off::Untested => overload.macros().find(|name| !configs.is_tested(name)),
    };
    let place = comparison.header.place(comparison.header.entries[difference.entry].declarations[0].line);
    let (offers, hides) =
        if difference.kind.table_offers { ("the table", place.as_str()) } else { (place.as_str(), "the table") };
    format!(
        "for {}{}, {offers} offers `{}` but {hides} hides it{}",
        prose::list(&standards),
        without.map(|name| format!(" without `{name}`")).unwrap_or_default(),
        overload.declaration(),
        if difference.kind.severity == Severity::Info { " and takes generic pointers instead" } else { "" },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check_with_header;

    #[test]
    fn compares_versions() {
        check_with_header(
            &RULE,
            "
                #if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= CL_VERSION_1_2
                int f(int); int g(int);
                #endif
            ",
            r#"
                def : Builtin<"f", [Int, Int]>;
             // ^^^ warning: for CL1.0 and CL1.1, the table offers `int f(int)` but opencl-c.h:3 hides it
                let MinVersion = CL20 in def : Builtin<"g", [Int, Int]>;
                //               ^^^^ warning: for CL1.2, opencl-c.h:3 offers `int g(int)` but the table hides it
            "#,
        );
    }

    #[test]
    fn turns_each_extension_off() {
        check_with_header(
            &RULE,
            "
                #ifdef cl_one_a
                int f(int);
                #endif
                int g(int); int g(long);
            ",
            r#"
                def : Builtin<"f", [Int, Int]>;
             // ^^^ warning: for CL1.2, CL2.0, CL3.0 and CL3.1 without `cl_one_a`, the table offers
                let Extension = FunctionExtension<"cl_two_b"> in {
                //              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning: without `cl_two_b`, opencl-c.h:5 offers
                  def : Builtin<"g", [Int, Int]>;
                  def : Builtin<"g", [Int, Long]>;
                }
            "#,
        );
    }

    #[test]
    fn a_pointer_without_address_space_is_generic_or_private() {
        check_with_header(
            &RULE,
            "
                void f(int *);
            ",
            r#"
                let Extension = FuncExtOpenCLCGenericAddressSpace in def : Builtin<"f", [Void, PointerType<Int, GenericAS>]>;
                let Extension = FuncExtOpenCLCNamedAddressSpaceBuiltins in def : Builtin<"f", [Void, PointerType<Int, PrivateAS>]>;
            "#,
        );
    }

    #[test]
    fn only_informs_when_generic_pointers_take_the_call() {
        check_with_header(
            &RULE,
            "
                #ifdef __opencl_c_generic_address_space
                void f(int *);
                #endif
                void f(__global int *);
            ",
            r#"
                let Extension = FuncExtOpenCLCGenericAddressSpace in def : Builtin<"f", [Void, PointerType<Int, GenericAS>]>;
                let Extension = FuncExtOpenCLCNamedAddressSpaceBuiltins in
                //              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ info: takes generic pointers instead
                def : Builtin<"f", [Void, PointerType<Int, GlobalAS>]>;
            "#,
        );
    }

    #[test]
    fn knows_which_features_imply_an_extension() {
        check_with_header(
            &RULE,
            "
                #ifdef __opencl_c_ext_fp64_local_atomic_add
                double f(double);
                #endif
            ",
            r#"
                let Extension = FunctionExtension<"__opencl_c_ext_fp64_local_atomic_add"> in
                def : Builtin<"f", [Double, Double]>;
            "#,
        );
    }

    #[test]
    fn a_wrong_extension_is_one_finding() {
        check_with_header(
            &RULE,
            "
                #ifdef cl_one_a
                int f(int);
                #endif
            ",
            r#"
                let Extension = FunctionExtension<"cl_two_b"> in def : Builtin<"f", [Int, Int]>;
                //              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning: hides it; for CL1.2, CL2.0, CL3.0 and CL3.1 without `cl_two_b`
            "#,
        );
    }

    #[test]
    fn a_feature_does_not_stand_for_its_extension() {
        check_with_header(
            &RULE,
            "
                #ifdef cl_khr_kernel_clock
                #ifdef __opencl_c_kernel_clock_scope_device
                long f();
                #endif
                #endif
            ",
            r#"
                let Extension = FunctionExtension<"__opencl_c_kernel_clock_scope_device"> in def : Builtin<"f", [Long]>;
                //              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning: without `cl_khr_kernel_clock`, the table offers
            "#,
        );
    }

    #[test]
    fn turns_off_all_that_a_derived_macro_follows_from() {
        check_with_header(
            &RULE,
            "
                #ifdef __opencl_subgroup_builtins
                #if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= CL_VERSION_2_0
                long f();
                #endif
                #endif
            ",
            r#"
                let MinVersion = CL20 in def : Builtin<"f", [Long]>;
                //                       ^^^ warning: without `__opencl_subgroup_builtins`, the table offers
            "#,
        );
    }
}
