//! The findings that a project has accepted for now.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tdlens_syntax::{Diagnostic, Source};

const VERSION: u64 = 1;

/// How much of the text that a finding points at is kept, in characters.
const TEXT_LIMIT: usize = 120;

/// What identifies a finding within a file. It has no line, which moves, and no message, which a release may reword.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint {
    rule: String,
    record: Option<String>,
    text: String,
}

impl Fingerprint {
    pub fn new(finding: &Diagnostic, source: &Source) -> Fingerprint {
        let words = source.slice(finding.location.span).split_whitespace();
        // An anonymous record's number changes with every one before it.
        let is_numbered = |name: &&String| name.contains(super::ANONYMOUS);
        Fingerprint {
            rule: finding.rule.name.to_owned(),
            record: finding.record.as_ref().filter(|name| !is_numbered(name)).cloned(),
            text: words.flat_map(str::chars).take(TEXT_LIMIT).collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    file: String,
    #[serde(flatten)]
    fingerprint: Fingerprint,
    count: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    findings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

/// Counts findings by fingerprint and file.
#[derive(Clone, Default)]
pub struct Baseline {
    counts: BTreeMap<Fingerprint, BTreeMap<String, usize>>,
}

impl Baseline {
    pub fn parse(json: &[u8]) -> Result<Baseline, String> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let invalid = |error: serde_json::Error| format!("not a baseline in UTF-8 JSON: {error}");
        let Header { version } = serde_json::from_slice(json).map_err(invalid)?;
        if version != VERSION {
            return Err(format!("the baseline has format version {version}, and this tdlens reads version {VERSION}"));
        }
        let mut baseline = Baseline::default();
        for entry in serde_json::from_slice::<Stored>(json).map_err(invalid)?.findings {
            baseline.add(entry.file, entry.fingerprint, entry.count);
        }
        Ok(baseline)
    }

    /// `file` is relative to its project, with `/` between its parts.
    pub fn add(&mut self, file: String, fingerprint: Fingerprint, count: usize) {
        let total = self.counts.entry(fingerprint).or_default().entry(file).or_default();
        *total = total.saturating_add(count);
    }

    /// Uses up an entry for the finding, if one is left. Only the end of `file` is compared, so that the project may
    /// lie anywhere. `is_other_file` tells `a.td` from `sub/a.td` all the same.
    pub fn take(&mut self, file: &Path, fingerprint: &Fingerprint, is_other_file: impl Fn(&str) -> bool) -> bool {
        let file = file.to_string_lossy();
        let names_file = |stored: &str| Path::new(&*file).ends_with(stored) && !is_other_file(stored);
        let entries = self.counts.get_mut(fingerprint).into_iter().flatten();
        let left = entries.filter(|(stored, count)| **count > 0 && names_file(stored));
        left.max_by_key(|(stored, _)| stored.len()).map(|(_, count)| *count -= 1).is_some()
    }

    pub fn to_json(&self) -> String {
        let mut findings = Vec::new();
        for (fingerprint, files) in &self.counts {
            let entry =
                |(file, &count): (&String, _)| Entry { file: file.clone(), fingerprint: fingerprint.clone(), count };
            findings.extend(files.iter().map(entry));
        }
        findings.sort_by(|left, right| left.file.cmp(&right.file));
        serde_json::to_string_pretty(&Stored { version: VERSION, findings }).expect("strings and numbers are JSON")
            + "\n"
    }
}
