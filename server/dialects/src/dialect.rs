//! What every dialect offers, and the types of its answers.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;

use tdlens_records::{Class, Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, FileId, Location, Rule};

use crate::Settings;

/// What is known of a dialect without a file.
pub(crate) struct Definition {
    /// Builds the model if the records have the dialect's classes. Nearly free if they have not.
    pub(crate) detect: fn(&Records, &Settings) -> Option<Box<dyn Dialect>>,
    pub(crate) rules: fn() -> Vec<&'static Rule>,
    pub(crate) example_prelude: fn(&Rule) -> &'static str,
}

/// The model of one table. It keeps ids and borrows nothing, so each method is given the records again.
pub(crate) trait Dialect: Send + Sync {
    fn check(&self, records: &Records, cancel: &AtomicBool) -> Vec<Diagnostic>;

    fn signatures(&self, records: &Records, filter: &Filter) -> Signatures;

    fn hover(&self, records: &Records, subject: Subject<'_>) -> Option<String>;

    fn expansions(&self, records: &Records, file: FileId) -> Vec<Expansion>;

    fn functions(&self) -> Vec<(&str, RecordId)> {
        Vec::new()
    }

    fn def_completions(&self, _records: &Records) -> Vec<DefCompletion> {
        Vec::new()
    }
}

/// What a hover is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Record(Record<'a>),
    Class(Class<'a>),
    /// A whole `def` or `defm` statement, with all that it produces over its loop rounds.
    Statement(Location),
}

/// A version of DXIL or of OpenCL C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    pub const fn new(major: u32, minor: u32) -> Version {
        Version { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Version, String> {
        text.split_once('.')
            .and_then(|(major, minor)| Some(Version::new(major.parse().ok()?, minor.parse().ok()?)))
            .ok_or_else(|| format!("expected a version such as 1.2, found {text:?}"))
    }
}

/// Which signatures to list. The default is all of them. A dialect ignores the fields of another.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only these builtins, operations or operation classes. Empty: all.
    pub names: Vec<String>,
    /// Only overloads that use this type.
    pub ty: Option<String>,
    /// Only overloads that exist in this DXIL version.
    pub dxil_version: Option<Version>,
    /// DXIL's operations that the file does not define, instead of those it does.
    pub missing: bool,
    /// Only overloads that exist in this version of OpenCL C.
    pub cl_std: Option<Version>,
    /// OpenCL extensions and features, each turned on or off. A later entry wins.
    pub extensions: Vec<(String, bool)>,
    /// Only what the statements in this range produce.
    pub within: Option<Location>,
}

impl Filter {
    /// Whether the record's own statement, or a `defm` that made it, lies in `within`.
    pub(crate) fn reaches(&self, record: Record<'_>) -> bool {
        self.within.is_none_or(|range| {
            range.covers(record.statement()) || record.step_locations().iter().any(|&step| range.covers(step))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Llvm,
    Opencl,
}

impl Language {
    /// The name that editors and Markdown fences know it by.
    pub fn id(self) -> &'static str {
        match self {
            Language::Llvm => "llvm",
            Language::Opencl => "opencl",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Signatures {
    pub language: Language,
    /// The entries as source text in `language`, ready to print.
    pub text: String,
    pub entries: Vec<Signature>,
}

impl Signatures {
    /// For the rare root that holds two dialects.
    pub(crate) fn followed_by(mut self, other: Signatures) -> Signatures {
        if self.entries.is_empty() {
            return other;
        }
        if !other.entries.is_empty() {
            self.text = format!("{}\n{}", self.text, other.text);
            self.entries.extend(other.entries);
        }
        self
    }
}

/// One overload of one record.
#[derive(Clone, Debug)]
pub struct Signature {
    pub record: String,
    pub declaration: String,
    /// Where it was written. `None` for an operation that the file lacks.
    pub location: Option<Location>,
    /// The dialect's own fields in the JSON output.
    pub details: serde_json::Map<String, serde_json::Value>,
}

/// How many functions one statement stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion {
    /// A whole `def`, or the name of the multiclass in a `defm`.
    pub statement: Location,
    pub count: usize,
    /// In the singular. The plural adds an `s`.
    pub noun: &'static str,
}

/// A whole record to offer after `def`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefCompletion {
    pub label: String,
    pub detail: String,
    /// What the typed word is matched against.
    pub filter_text: String,
    /// From `def` to the closing `}` or `;`, as plain text. Lines end in `\n`.
    pub text: String,
}
