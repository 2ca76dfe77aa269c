//! DXIL operations.

use tdlens_syntax::Diagnostic;

use crate::dialect::Definition;

pub(crate) static DEFINITION: Definition = Definition { detect: |_, _| None, rules: Vec::new, example_prelude: |_| "" };

/// The facts about DXIL's opcodes that operations are compared with.
pub struct DxilTable;

/// Why a table of opcodes cannot be read.
#[derive(Debug, PartialEq, Eq)]
pub struct TableError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

impl DxilTable {
    pub fn parse(_text: &str) -> Result<DxilTable, TableError> {
        Err(TableError { line: 1, message: "tables of opcodes cannot be read yet".into() })
    }
}

pub(crate) fn supersede(_td_errors: &mut Vec<Diagnostic>, _findings: &[Diagnostic]) {}
