use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::operation::suffixes;
use crate::hlsl::table::Builtin;
use crate::prose::code_list;

rule! {
    /// The DXIL operation of a function's name has a type that the function lacks.
    ///
    /// Only a function with `VaryingTypes` is compared. Either of the signed and the unsigned type stands for an integer.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let VaryingTypes = [FloatTy];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    /// }
    /// ```
    pub static RULE = "hlsl-fewer-overloads", Info;
}

/// Each overload suffix of DXIL, with the HLSL types that map to it.
const TYPES: [(&str, &[&str]); 7] = [
    ("f16", &["half"]),
    ("f32", &["float"]),
    ("f64", &["double"]),
    ("i1", &["bool"]),
    ("i16", &["int16_t", "uint16_t"]),
    ("i32", &["int", "uint"]),
    ("i64", &["int64_t", "uint64_t"]),
];

pub fn check(cx: &mut Context<'_>, builtins: &[&Builtin]) {
    let Some(builtin) = builtins.iter().find(|builtin| !builtin.types.is_empty()) else { return };
    let Some(row) = &builtin.operation else { return };
    let known = suffixes(row);
    let elements = || builtins.iter().flat_map(|it| it.types.iter().chain(it.parameter_elements()));
    let missing = TYPES.into_iter().filter(|(suffix, names)| {
        known.iter().any(|it| it == suffix) && !elements().any(|element| names.contains(&&*element.name))
    });
    let missing: Vec<&str> = missing.map(|(_, names)| names[0]).collect();
    if !missing.is_empty() {
        let message = format!("`{}` lacks {}, which {row} has", builtin.name, code_list(missing));
        cx.report(&RULE, builtin, cx.written(builtin, "VaryingTypes"), message, None);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn looks_at_all_builtins_of_a_function() {
        check(
            &RULE,
            r#"
            def a : HLSLOneArgBuiltin<"countbits", "b"> { let VaryingTypes = [UIntTy]; }
            //                                                               ^^^^^^^^ info: lacks `int64_t`, which DXIL's
            def b : HLSLBuiltin<"countbits", "b"> { let Args = [UInt16Ty]; }
            "#,
        );
    }
}
