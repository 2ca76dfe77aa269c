use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, Severity, rule};

use super::Context;
use crate::intrinsic::Intrinsic;
use crate::intrinsic::attributes::Memory;
use crate::intrinsic::model::Property;

rule! {
    /// One property says that an intrinsic uses memory which another rules out.
    ///
    /// Each property narrows what the intrinsic may do. llvm-tblgen stops at `IntrReadMem` or `IntrWriteMem` once nothing
    /// is left for it. Otherwise it makes the intrinsic `memory(none)` in silence, which is a warning. With
    /// `IntrHasSideEffects`, an intrinsic that has nothing left may touch any memory.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_peek : Intrinsic<[llvm_i32_ty], [llvm_ptr_ty], [IntrNoMem, IntrReadMem]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_peek : Intrinsic<[llvm_i32_ty], [llvm_ptr_ty], [IntrArgMemOnly, IntrReadMem]>;
    /// ```
    pub static RULE = "intrinsic-contradictory-memory", Error;
}

pub fn check(cx: &mut Context<'_>, intrinsic: &Intrinsic, ids: &[RecordId]) {
    let limit = |(index, &property): (usize, &Property)| {
        Some((index, property.name, Memory::allowed_by(cx.records, property)?))
    };
    let limits: Vec<_> = intrinsic.properties.iter().enumerate().filter_map(limit).collect();
    // What the first `count` properties still allow.
    let left = |count: usize| limits[..count].iter().fold(Memory::ALL, |left, limit| left.and(limit.2));
    let stops_at = |&count: &usize| match limits[count].1 {
        "IntrReadMem" => !left(count).reads(),
        "IntrWriteMem" => !left(count).writes(),
        _ => false,
    };
    // The first earlier property that, with the properties before it, rules out all that the property at `count`
    // allows.
    let rival = |count: usize| (0..count).find(|&it| left(it + 1).and(limits[count].2) == Memory::NONE);
    // The lists of `IntrRead` and `IntrWrite` may be empty on purpose.
    let is_clash = |&count: &usize| {
        let names = rival(count).map(|earlier| [limits[earlier].1, limits[count].1]);
        names.is_some_and(|it| it[0] != it[1] && !it.iter().any(|name| matches!(*name, "IntrRead" | "IntrWrite")))
    };
    let stop = (0..limits.len()).find(stops_at);
    let Some(clash) = stop.or_else(|| (0..limits.len()).find(is_clash)) else { return };
    let Some((_, earlier, _)) = rival(clash).map(|it| limits[it]) else { return };
    let (index, later, _) = limits[clash];
    let (severity, effect) = match stop {
        Some(_) => (Severity::Error, "llvm-tblgen stops"),
        None if intrinsic.memory(cx.records) == Memory::ALL => {
            (Severity::Warning, "with `IntrHasSideEffects` it is taken to touch any memory")
        }
        None => (Severity::Warning, "it is taken to touch no memory"),
    };
    cx.report_property(ids, index, |at, name| {
        let message = format!("`{name}` is both `{earlier}` and `{later}`, so {effect}");
        Diagnostic::new(&RULE, at, message).with_severity(severity)
    });
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::intrinsic::tests::check;

    #[test]
    fn tells_what_stops_the_build_from_what_does_not() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[], [], [IntrReadMem, IntrWriteMem]>;
            //                                          ^^^^^^^^^^^^ error: llvm-tblgen stops
            def int_b : Intrinsic<[], [], [IntrReadMem, IntrNoMem]>;
            //                                          ^^^^^^^^^ warning: taken to touch no memory
            def int_c : Intrinsic<[], [], [IntrArgMemOnly, IntrInaccessibleMemOnly]>;
            //                                             ^^^^^^^^^^^^^^^^^^^^^^^ warning: both `IntrArgMemOnly` and
            def int_d : Intrinsic<[], [], [IntrNoMem, IntrHasSideEffects, IntrNoMem]>;
            def int_f : Intrinsic<[], [], [IntrArgMemOnly, IntrInaccessibleMemOnly, IntrReadMem]>;
            //                                                                      ^^^^^^^^^^^ error: llvm-tblgen stops
            def int_g : Intrinsic<[], [], [IntrWriteMem, IntrNoMem, IntrHasSideEffects]>;
            //                                           ^^^^^^^^^ warning: taken to touch any memory
            def int_e : Intrinsic<[], [], [IntrWriteMem, IntrArgMemOnly]>;
            "#,
        );
    }
}
