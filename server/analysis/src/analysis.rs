//! The result of evaluating one root.

use std::sync::Arc;

use tdlens_families::{FamilyModels, Settings};
use tdlens_records::Records;
use tdlens_syntax::Unit;

/// The records of one root, and the models that the rule families build from them.
pub struct Analysis {
    pub records: Records,
    pub families: FamilyModels,
}

impl Analysis {
    pub fn new(records: Records, settings: &Settings) -> Analysis {
        Analysis { families: FamilyModels::new(&records, settings), records }
    }

    pub fn unit(&self) -> &Arc<Unit> {
        self.records.unit()
    }
}
