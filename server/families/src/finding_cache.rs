//! Caches each family's findings between the evaluations of a root. Checking all intrinsics and instructions again
//! would take longer than evaluating most edits.

use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use tdlens_records::{KeptPrefix, RecordId, Records};
use tdlens_syntax::Diagnostic;

use crate::Run;
use crate::family::{Family, FamilyModel};

/// What a family's findings depend on, and therefore which edits invalidate them.
pub(crate) enum CacheScope {
    /// Never cached: the family reads other files, or is cheap to run.
    Uncached,
    /// The records of the `judged` classes and all that they refer to, and the names of the records of the `named`
    /// class.
    Classes { judged: &'static [&'static str], named: Option<&'static str> },
    /// All statements, but not their comments or layout.
    Statements,
}

#[derive(Default)]
pub struct FindingCache(Mutex<Vec<CachedFindings>>);

struct CachedFindings {
    rules: Vec<&'static str>,
    key: CacheKey,
    findings: Vec<Diagnostic>,
}

/// The state of a [`CacheScope`] in one evaluation. Cached findings are reused only while the key stays equal.
#[derive(PartialEq)]
enum CacheKey {
    /// A record refers only to records made before it or with it. So if the `last` record is kept, all the others are.
    Records {
        last: Option<RecordId>,
        names: Vec<String>,
    },
    Statements {
        has_errors: bool,
    },
}

impl CacheScope {
    fn key(&self, records: &Records) -> Option<CacheKey> {
        match *self {
            CacheScope::Uncached => None,
            CacheScope::Classes { judged, named } => {
                let last = judged.iter().filter_map(|name| Some(records.class(name)?.last_instance()?.id())).max();
                let named = named.and_then(|name| records.class(name)).into_iter().flat_map(|class| class.instances());
                Some(CacheKey::Records { last, names: named.map(|record| record.name().into_owned()).collect() })
            }
            CacheScope::Statements => Some(CacheKey::Statements { has_errors: records.has_errors() }),
        }
    }
}

impl FindingCache {
    /// Drops the findings that an edit has invalidated, and relocates the others. Call this after each edit.
    pub fn invalidate(&mut self, kept: &KeptPrefix) {
        self.0.get_mut().retain_mut(|cached| {
            let is_valid = match cached.key {
                CacheKey::Records { last, .. } => last.is_none_or(|id| kept.has_record(id)),
                CacheKey::Statements { .. } => kept.is_unchanged,
            };
            is_valid && cached.findings.iter_mut().all(|finding| kept.relocate_finding(finding))
        });
    }

    /// Returns the family's cached findings, or else runs its rules and caches the result.
    pub(crate) fn check(
        &self,
        family: &Family,
        model: &dyn FamilyModel,
        records: &Records,
        run: Run<'_>,
    ) -> Vec<Diagnostic> {
        let Some(key) = family.cache_scope.key(records) else { return model.check(records, run) };
        let enabled = (family.rules)().into_iter().filter(|rule| (run.is_enabled)(rule));
        let rules = Vec::from_iter(enabled.map(|rule| rule.name));
        self.0.lock().retain(|it| it.rules != rules || it.key == key);
        if let Some(known) = self.0.lock().iter().find(|it| it.rules == rules) {
            return known.findings.clone();
        }
        let findings = model.check(records, run);
        if !run.cancel.load(Ordering::Relaxed) {
            self.0.lock().push(CachedFindings { rules, key, findings: findings.clone() });
        }
        findings
    }
}
