//! Baseline files, which list the findings that a project has accepted for now.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tdlens_syntax::{Diagnostic, Source};

/// Version 1 has no `parts`.
const VERSION: u64 = 2;

/// How much of the text that a finding points at is kept, in characters.
const TEXT_LIMIT: usize = 120;

/// Identifies a finding within a file. It has no line number, which edits shift, and no message, which a release may
/// reword.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint {
    rule: String,
    record: Option<String>,
    text: String,
}

impl Fingerprint {
    pub fn new(finding: &Diagnostic, source: &Source) -> Fingerprint {
        let words = source.slice(finding.location.span).split_whitespace();
        // The name of an anonymous record is left out, because its number depends on all anonymous records before it.
        let is_numbered = |name: &&String| name.contains(super::ANONYMOUS);
        Fingerprint {
            rule: finding.rule.name.to_owned(),
            record: finding.record.as_ref().filter(|name| !is_numbered(name)).cloned(),
            text: words.flat_map(str::chars).take(TEXT_LIMIT).collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct BaselineEntry {
    file: String,
    #[serde(flatten)]
    fingerprint: Fingerprint,
    #[serde(flatten)]
    allowance: Allowance,
}

/// How many findings with one fingerprint a file may have, and how often they may include each part. A part is one of
/// the things that a grouped finding stands for, such as a record.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Allowance {
    count: usize,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    parts: BTreeMap<String, usize>,
}

impl Allowance {
    fn of(finding: &Diagnostic) -> Allowance {
        let mut allowance = Allowance { count: 1, parts: BTreeMap::new() };
        for (part, count) in &finding.parts {
            *allowance.parts.entry(super::without_numbers(part)).or_default() += count;
        }
        allowance
    }

    fn covers(&self, other: &Allowance) -> bool {
        self.count >= other.count && other.parts.iter().all(|(part, count)| self.parts.get(part) >= Some(count))
    }

    fn combine(&mut self, other: Allowance, operation: fn(usize, usize) -> usize) {
        self.count = operation(self.count, other.count);
        for (part, count) in other.parts {
            let total = self.parts.entry(part).or_default();
            *total = operation(*total, count);
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    findings: Vec<BaselineEntry>,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

/// Counts findings by fingerprint and file.
#[derive(Clone, Default)]
pub struct Baseline {
    allowances: BTreeMap<Fingerprint, BTreeMap<String, Allowance>>,
    /// Maps a rule and a part to the fingerprints of the entries that have the part.
    groups: BTreeMap<(String, String), Vec<Fingerprint>>,
    /// The baseline was read from format version 1, so it accepts a grouped finding whatever its parts are.
    pub lacks_parts: bool,
}

impl Baseline {
    pub fn parse(json: &[u8]) -> Result<Baseline, String> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let invalid = |error: serde_json::Error| format!("not a baseline in UTF-8 JSON: {error}");
        let Header { version } = serde_json::from_slice(json).map_err(invalid)?;
        if !(1..=VERSION).contains(&version) {
            return Err(format!("the baseline has format version {version}, and this tdlens reads 1 to {VERSION}"));
        }
        let mut baseline = Baseline { lacks_parts: version == 1, ..Baseline::default() };
        for entry in serde_json::from_slice::<Stored>(json).map_err(invalid)?.findings {
            baseline.insert(entry);
        }
        Ok(baseline)
    }

    /// Adds a finding. `file` is relative to its project, with `/` as the separator.
    pub fn add(&mut self, file: String, finding: &Diagnostic, source: &Source) {
        let fingerprint = Fingerprint::new(finding, source);
        self.insert(BaselineEntry { file, fingerprint, allowance: Allowance::of(finding) });
    }

    fn insert(&mut self, BaselineEntry { file, fingerprint, allowance }: BaselineEntry) {
        for part in allowance.parts.keys() {
            self.groups.entry((fingerprint.rule.clone(), part.clone())).or_default().push(fingerprint.clone());
        }
        let files = self.allowances.entry(fingerprint).or_default();
        files.entry(file).or_default().combine(allowance, usize::saturating_add);
    }

    /// Uses up an entry for the finding, and returns whether one was left. Only the end of the finding's path is
    /// compared, so that the project may lie anywhere. `is_other_file` rejects a stored path that names another file,
    /// such as `a.td` for `sub/a.td`.
    pub fn take(&mut self, finding: &Diagnostic, source: &Source, is_other_file: impl Fn(&str) -> bool) -> bool {
        let file = source.path().to_string_lossy();
        let names_file = |stored: &str| Path::new(&*file).ends_with(stored) && !is_other_file(stored);
        let needed =
            if self.lacks_parts { Allowance { count: 1, parts: BTreeMap::new() } } else { Allowance::of(finding) };
        let mut take_from = |fingerprint: &Fingerprint, needed: Allowance| {
            let entries = self.allowances.get_mut(fingerprint).into_iter().flatten();
            let left = entries.filter(|(stored, allowance)| allowance.covers(&needed) && names_file(stored));
            let nearest = left.max_by_key(|(stored, _)| stored.len());
            nearest.map(|(_, allowance)| allowance.combine(needed, usize::saturating_sub)).is_some()
        };
        let own = Fingerprint::new(finding, source);
        if take_from(&own, needed.clone()) {
            return true;
        }
        // A finding that stands for several records is named after the first. Once that record is fixed, the finding is
        // named after another record, which the entry has among its parts. If only one record is left, the finding may
        // also point at other text.
        let Some(record) = finding.record.as_deref().map(super::without_numbers) else { return false };
        let (has_own_parts, mut needed) = (!needed.parts.is_empty(), needed);
        *needed.parts.entry(record.clone()).or_default() += 1;
        let groups = self.groups.get(&(own.rule.clone(), record)).into_iter().flatten();
        let mut groups = groups.filter(|group| group.text == own.text || has_own_parts);
        groups.any(|group| take_from(group, needed.clone()))
    }

    pub fn to_json(&self) -> String {
        let mut findings = Vec::new();
        for (fingerprint, files) in &self.allowances {
            let entry = |(file, allowance)| BaselineEntry { file, fingerprint: fingerprint.clone(), allowance };
            findings.extend(files.clone().into_iter().map(entry));
        }
        findings.sort_by(|left, right| left.file.cmp(&right.file));
        serde_json::to_string_pretty(&Stored { version: VERSION, findings }).expect("strings and numbers are JSON")
            + "\n"
    }
}
