use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::intrinsic::Intrinsic;
use crate::query;

rule! {
    /// `int_dx_X` and `int_spv_X` differ in convergence or in their effects on memory.
    ///
    /// Clang lowers one HLSL function to either, so the same shader is optimised differently for DirectX and for SPIR-V
    /// (LLVM issue 110895). That may be deliberate. The roots of other targets do not report it.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_dx_wave_any : Intrinsic<[llvm_i1_ty], [llvm_i1_ty], [IntrConvergent, IntrNoMem]>;
    /// def int_spv_wave_any : Intrinsic<[llvm_i1_ty], [llvm_i1_ty], [IntrNoMem]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_dx_wave_any : Intrinsic<[llvm_i1_ty], [llvm_i1_ty], [IntrConvergent, IntrNoMem]>;
    /// def int_spv_wave_any : Intrinsic<[llvm_i1_ty], [llvm_i1_ty], [IntrConvergent, IntrNoMem]>;
    /// ```
    pub static RULE = "intrinsic-twins-differ", Info;
}

pub fn check(cx: &mut Context<'_>) {
    // Every target includes all intrinsics, but the difference concerns only DirectX and SPIR-V.
    let targets = query::instances(cx.records, "Target");
    if !targets.is_empty() && targets.iter().all(|target| !matches!(&*target.name(), "DirectX" | "SPIRV")) {
        return;
    }
    for &id in &cx.model.all {
        let (spirv, name) = (cx.record(id), cx.record(id).name());
        let Some(stem) = name.strip_prefix("int_spv_") else { continue };
        let Some(directx) = cx.records.def(&format!("int_dx_{stem}")) else { continue };
        let (Some(own), Some(twin)) = (Intrinsic::read(spirv), Intrinsic::read(directx)) else { continue };
        let traits = |it: &Intrinsic| {
            let convergence = if it.has("IntrConvergent") { "convergent" } else { "not convergent" };
            [convergence.to_owned(), format!("`{}`", it.memory(cx.records).attribute())]
        };
        let (own, twin): (Vec<_>, Vec<_>) = traits(&own).into_iter().zip(traits(&twin)).filter(|(a, b)| a != b).unzip();
        if !own.is_empty() {
            let message =
                format!("`{name}` is {}, but `{}` is {}", own.join(" and "), directx.name(), twin.join(" and "));
            let finding = Diagnostic::new(&RULE, spirv.location(), message);
            cx.add_once(id, finding.with_related(directx.location(), "its twin"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::intrinsic::tests::check;

    #[test]
    fn names_each_difference() {
        check(
            &RULE,
            r#"
            def int_dx_a : Intrinsic<[], [], [IntrConvergent, IntrReadMem]>;
            def int_spv_a : Intrinsic<[]>;
            //  ^^^^^^^^^ info: is not convergent and `memory(readwrite)`, but `int_dx_a` is convergent and `memory(read)`
            def int_dx_b : Intrinsic<[llvm_i32_ty], [], [IntrNoMem, IntrNoDuplicate]>;
            def int_spv_b : Intrinsic<[llvm_i64_ty], [], [IntrNoMem]>;
            "#,
        );
    }
}
