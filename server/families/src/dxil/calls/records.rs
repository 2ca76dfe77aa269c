//! The records of `DXIL.td`, to which findings and definitions in IR can point.

use tdlens_records::Records;
use tdlens_syntax::{FileId, Location};

use crate::Settings;
use crate::dxil::model::{Model, Operation};
use crate::dxil::opcode::Opcode;
use crate::dxil::read;

/// The operations of `DXIL.td`. That file is the companion of a file of IR: a second file that locations may point
/// into.
pub struct DxilRecords {
    model: Model,
    /// For each operation of the model, the location of its name in the companion file. `None` if an included file
    /// defines the operation.
    places: Vec<Option<Location>>,
}

impl DxilRecords {
    /// The path of the root, relative to the top of an LLVM checkout.
    pub const PATH: &str = "llvm/lib/Target/DirectX/DXIL.td";

    /// `companion` is the id of `DXIL.td` within the unit of the IR file.
    pub fn new(records: &Records, settings: &Settings, companion: FileId) -> Option<DxilRecords> {
        let model = read::model(records, settings)?;
        let place = |operation: &Operation| {
            let at = records.record(operation.origin.record).location();
            (at.file == FileId::ROOT).then_some(Location { file: companion, ..at })
        };
        Some(DxilRecords { places: model.operations.iter().map(place).collect(), model })
    }

    pub(super) fn with_opcode(&self, opcode: Opcode) -> Option<(&Operation, Option<Location>)> {
        self.model.operations.iter().zip(self.places.iter().copied()).find(|(it, _)| it.opcode == opcode)
    }
}
