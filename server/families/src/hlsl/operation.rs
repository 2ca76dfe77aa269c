//! Matches an HLSL function to a DXIL operation by name, because the table does not say what a function is lowered to.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::DxilTable;
use crate::dxil::Row;
use crate::words::letters;

/// DXIL's operations, by their names in lower case and without underscores.
pub struct Operations(FxHashMap<String, Arc<Row>>);

impl Operations {
    pub fn new(table: &DxilTable) -> Operations {
        Operations(table.rows().map(|row| (letters(&row.name), row.clone())).collect())
    }

    /// The operation with the function's name, such as `Dot4AddI8Packed` for `dot4add_i8packed`.
    pub fn named(&self, function: &str) -> Option<Arc<Row>> {
        self.0.get(&letters(function)).cloned()
    }

    /// The operation that implements a group of wave or quad functions. It is named after their common prefix, as
    /// `WavePrefixOp` is for `WavePrefixSum`.
    pub fn of_group(&self, function: &str) -> Option<Arc<Row>> {
        lane_group(function)?;
        let serves = |row: &&Arc<Row>| row.name.strip_suffix("Op").is_some_and(|stem| function.starts_with(stem));
        self.0.values().filter(serves).max_by_key(|row| row.name.len()).cloned()
    }
}

/// "wave" for `WaveActiveSum` and "quad" for `QuadAny`, but nothing for `Quadratic`.
pub fn lane_group(function: &str) -> Option<&'static str> {
    let starts_with = |word| function.strip_prefix(word).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    [("Wave", "wave"), ("Quad", "quad")].into_iter().find(|&(word, _)| starts_with(word)).map(|(_, group)| group)
}

/// The suffixes of the operation's scalar overloads, such as `f32`.
pub fn suffixes(operation: &Row) -> Vec<String> {
    operation.scalars().filter_map(|scalar| Some(scalar.item.suffix()?.into_owned())).collect()
}
