//! The records of `DXIL.td`, for the findings in IR to lead to.

use tdlens_records::Records;
use tdlens_syntax::{FileId, Location};

use crate::Settings;
use crate::dxil::model::{Model, Operation};
use crate::dxil::opcode::Opcode;
use crate::dxil::read;

/// The operations of a root whose own file is the companion of a file of IR.
pub struct DxilRecords {
    model: Model,
    /// For each operation of the model, its name in the companion. `None` if an included file has it.
    places: Vec<Option<Location>>,
}

impl DxilRecords {
    /// The root, from the top of an LLVM checkout.
    pub const PATH: &str = "llvm/lib/Target/DirectX/DXIL.td";

    /// `companion` is the id that the unit of IR has for the root's file.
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
