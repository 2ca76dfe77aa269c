use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, Severity, rule};

use super::{Context, element};
use crate::intrinsic::Intrinsic;
use crate::intrinsic::attributes::Memory;

rule! {
    /// One property says that an intrinsic uses memory which another rules out.
    ///
    /// Each property narrows what the intrinsic may do. llvm-tblgen stops at `IntrReadMem` or `IntrWriteMem` once nothing
    /// is left for it. Otherwise it makes the intrinsic `memory(none)` in silence, which is a warning.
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
    let limit = |(index, &property)| Some((index, property, Memory::allowed_by(cx.records, property)?));
    let limits: Vec<_> = intrinsic.properties.iter().enumerate().filter_map(limit).collect();
    let clash = limits.iter().enumerate().find_map(|(count, &(index, later, allowed))| {
        let mut earlier = limits[..count].iter().filter(|it| it.1.name != later.name);
        let &(_, earlier, left) = earlier.find(|it| it.2.and(allowed) == Memory::NONE)?;
        // The lists of `IntrRead` and `IntrWrite` may be empty on purpose.
        [earlier, later]
            .iter()
            .all(|it| !matches!(it.name, "IntrRead" | "IntrWrite"))
            .then_some((index, earlier, later, left))
    });
    let Some((index, earlier, later, left)) = clash else { return };
    let stops = later.name == "IntrReadMem" && !left.reads() || later.name == "IntrWriteMem" && !left.writes();
    let (severity, effect) = match stops {
        true => (Severity::Error, "llvm-tblgen stops"),
        false => (Severity::Warning, "it is taken to touch no memory"),
    };
    for &id in ids {
        let record = cx.record(id);
        let message = format!("`{}` is both `{}` and `{}`, so {effect}", record.name(), earlier.name, later.name);
        let location = element(record, "IntrProperties", index).location;
        cx.add_once(id, Diagnostic::new(&RULE, location, message).with_severity(severity));
    }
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
            def int_e : Intrinsic<[], [], [IntrWriteMem, IntrArgMemOnly]>;
            "#,
        );
    }
}
