use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::table::{Builtin, Shape, Slot};
use crate::query::traced_elements;

rule! {
    /// A vector or matrix size is not from 1 to 4.
    ///
    /// The generator spells a type such as `float8`, which does not exist. `VaryingLongVector` gives the longer vectors.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    ///   let VaryingVecSizes = [2, 4, 8];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    ///   let VaryingVecSizes = [2, 4];
    ///   let VaryingLongVector = 1;
    /// }
    /// ```
    pub static RULE = "hlsl-invalid-size", Error;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let fixed = builtin.slots().filter_map(|slot| if let &Slot::Fixed(_, shape) = slot { Some(shape) } else { None });
    if fixed.chain(builtin.shapes.iter().copied()).all(exists) {
        return;
    }
    let record = cx.record(builtin.record);
    let vectors = cx.slots(builtin).into_iter().filter_map(|slot| slot.field("Size"));
    let vectors = vectors.chain(traced_elements(record, "VaryingVecSizes")).map(|size| (size, "the size of a vector"));
    let matrices = traced_elements(record, "VaryingMatDims").into_iter().flat_map(|matrix| {
        [("Rows", "the number of rows"), ("Cols", "the number of columns")]
            .map(|(field, what)| Some((matrix.field(field)?, what)))
    });
    for (traced, what) in vectors.chain(matrices.flatten()) {
        if let Some(size) = traced.value().as_int().filter(|size| !(1..=4).contains(size)) {
            cx.report(&RULE, builtin, traced.location(), format!("{what} must be from 1 to 4, not {size}"), None);
        }
    }
}

fn exists(shape: Shape) -> bool {
    match shape {
        Shape::Scalar | Shape::LongVector => true,
        Shape::Vector(size) => (1..=4).contains(&size),
        Shape::Matrix(rows, columns) => (1..=4).contains(&rows) && (1..=4).contains(&columns),
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn points_at_each_size_once() {
        check(
            &RULE,
            r#"
            defvar Sizes = [1, 4, -1];
            //                    ^^ error: from 1 to 4, not -1
            let VaryingTypes = [FloatTy], VaryingVecSizes = Sizes in {
              def a : HLSLOneArgBuiltin<"a", "b"> { let VaryingMatDims = [MatDim<1, 5>]; }
            //                                                                      ^ error: number of columns
              def b : HLSLOneArgBuiltin<"b", "b"> { let ReturnType = VectorType<IntTy, 0>; }
            //                                                                         ^ error: not 0
            }
            "#,
        );
    }
}
