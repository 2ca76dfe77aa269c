//! Evaluates and caches the roots that are needed only to answer a request about a C++ or IR file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tdlens_families::DxilRecords;
use tdlens_records::{Options, Records, evaluate};
use tdlens_syntax::{FileId, Source, Unit};

use super::{Project, Search, Settings, listing};
use crate::Analysis;

/// The number of cached roots. A target's C++ file names its instructions and LLVM's intrinsics, which two roots
/// define.
const MAX_KEPT: usize = 2;

/// The roots that were consulted last, the latest first.
#[derive(Default)]
pub(super) struct Consulted(Mutex<Vec<Arc<ConsultedRoot>>>);

struct ConsultedRoot {
    unit: Arc<Unit>,
    /// Concurrent requests share one evaluation.
    analysis: OnceLock<Arc<Analysis>>,
}

impl Project {
    /// The analysis of a root, cached while its files stay the same. The evaluation cannot be cancelled: an editor
    /// cancels a hover when the mouse moves, and the next hover needs the same root.
    pub fn consult(&self, root: &Path) -> Option<Arc<Analysis>> {
        let unit = self.load(root).ok()?;
        let entry = {
            let mut kept = self.consulted.0.lock();
            let known =
                kept.iter().position(|other| has_same_input(&other.unit, &unit)).map(|index| kept.remove(index));
            let entry = known.unwrap_or_else(|| Arc::new(ConsultedRoot { unit, analysis: OnceLock::new() }));
            kept.retain(|other| other.unit.root_path() != root);
            kept.insert(0, entry.clone());
            kept.truncate(MAX_KEPT);
            entry
        };
        let records = || evaluate(entry.unit.clone(), Options::default(), Search::quiet().cancel);
        Some(entry.analysis.get_or_init(|| Arc::new(Analysis::new(records(), &self.settings(root).families))).clone())
    }

    pub fn forget_consulted(&self) {
        self.consulted.0.lock().clear();
    }

    /// Builds the families' models for a root. For an IR file, the models also get the records of its checkout's
    /// `DXIL.td`.
    pub fn analyse(&self, records: Records, settings: &Settings) -> Analysis {
        let unit = records.unit().clone();
        let dxil_records = unit.companion().filter(|_| unit.is_ir()).and_then(|companion| {
            let table = self.consult(unit.source(companion).path())?;
            // `DXIL.td` may have been edited since the unit was loaded. Another pass follows in that case.
            table.unit().source(FileId::ROOT).has_same_bytes(unit.source(companion)).then_some(())?;
            DxilRecords::new(&table.records, &settings.families, companion).map(Arc::new)
        });
        Analysis::new(records, &tdlens_families::Settings { dxil_records, ..settings.families.clone() })
    }

    pub(super) fn load_ir(&self, source: Arc<Source>) -> Arc<Unit> {
        let has_calls = tdlens_families::has_dxil_calls(source.text().as_bytes());
        let table = self.in_checkout(source.path(), DxilRecords::PATH).filter(|_| has_calls);
        Unit::of_ir(source, table.and_then(|path| self.source(&path).ok()))
    }

    /// The file at a path from the top of the LLVM checkout that holds `near`. A `*` stands for any one folder.
    pub fn in_checkout(&self, near: &Path, path: &str) -> Option<PathBuf> {
        let top = self.view().layout(near).checkout.clone()?;
        let candidates = match path.split_once("/*/") {
            Some((parent, name)) => listing::entries(&top.join(parent)).map(|folder| folder.join(name)).collect(),
            None => vec![top.join(path)],
        };
        candidates.into_iter().filter(|file| file.is_file()).min().map(|file| self.files.normalize(&file))
    }
}

fn has_same_input(a: &Unit, b: &Unit) -> bool {
    let is_same = |a: &Arc<Source>, b: &Arc<Source>| Arc::ptr_eq(a, b) || a.path() == b.path() && a.has_same_bytes(b);
    a.flags() == b.flags()
        && a.files().count() == b.files().count()
        && a.files().zip(b.files()).all(|((_, a), (_, b))| is_same(&a.source, &b.source))
}
