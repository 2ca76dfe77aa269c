//! What every dialect offers, and the types of its answers.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use globset::{Glob, GlobSet};
use tdlens_records::{Class, Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, Edit, FileId, Location, Rule, Source, Span};

use crate::finding_cache::CacheScope;
use crate::{Run, Settings, Spelling};

type DefinesClass<'a> = &'a dyn Fn(&str) -> bool;

/// A family of rules, and what is known of its dialect without a file.
pub struct Family {
    pub title: &'static str,
    pub rules: fn() -> Vec<&'static Rule>,
    /// The definitions to put before the Bad and Good examples of its rules.
    pub example_prelude: &'static str,
    /// Whether a file that defines some classes can be one of its tables.
    pub may_be_table: fn(DefinesClass<'_>) -> bool,
    /// Builds the model if the records have the dialect's classes. Nearly free if they have not.
    pub(crate) detect: fn(&Records, &Settings) -> Option<Box<dyn FamilyModel>>,
    /// The files that its tables are read or compared with.
    pub(crate) second_sources: fn(&Settings) -> Vec<&Path>,
    pub(crate) can_run: fn(&Rule, &Settings) -> bool,
    /// Drops the TableGen errors that one of the findings says better.
    pub(crate) supersede: fn(&mut Vec<Diagnostic>, &[Diagnostic]),
    pub(crate) completes: bool,
    pub(crate) cache_scope: CacheScope,
    /// The family is skipped in lit tests, whose records only exercise a generator and may be wrong on purpose.
    pub skips_tests: bool,
    /// The dags of a record that declare its `$name`s. Empty for a record that is none of the family's.
    pub(crate) name_dags: fn(Record<'_>) -> &'static [&'static str],
    /// How its records are named in C++ and in IR.
    pub(crate) spellings: &'static [Spelling],
    /// The fields that a reviewer checks in a new record, wherever they were set. Empty for a record of no known kind.
    pub(crate) key_fields: fn(Record<'_>) -> &'static [&'static str],
}

impl Family {
    /// A family fills in what it has.
    pub(crate) const PLAIN: Family = Family {
        title: "",
        rules: Vec::new,
        example_prelude: "",
        may_be_table: |_| false,
        detect: |_, _| None,
        second_sources: |_| Vec::new(),
        can_run: |_, _| true,
        supersede: |_, _| {},
        completes: false,
        cache_scope: CacheScope::Uncached,
        skips_tests: false,
        name_dags: |_| &[],
        spellings: &[],
        key_fields: |_| &[],
    };

    pub fn has(&self, rule: &Rule) -> bool {
        (self.rules)().iter().any(|own| own.name == rule.name)
    }
}

/// The model of one root. It keeps ids and borrows nothing, so each method is given the records again.
pub(crate) trait FamilyModel: Send + Sync {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic>;

    fn signatures(&self, _: &Records, _: &Filter) -> Option<Signatures> {
        None
    }

    fn filter_notes(&self, _: &Records, _: &Filter) -> Vec<String> {
        Vec::new()
    }

    fn signature_fields(&self, _: Record<'_>) -> Option<&'static [&'static str]> {
        None
    }

    /// The fields that its hover says in other words.
    fn described_fields(&self, record: Record<'_>) -> Vec<&'static str> {
        self.signature_fields(record).unwrap_or_default().to_vec()
    }

    fn hover(&self, _: &Records, _: HoverTarget<'_>) -> Option<String> {
        None
    }

    fn expansions(&self, _: &Records, _: FileId) -> Vec<Expansion> {
        Vec::new()
    }

    fn labels(&self, _: &Records, _within: Location) -> Vec<Label> {
        Vec::new()
    }

    fn explain(&self, records: &Records, at: Location) -> Option<Explanation> {
        let Label { location, documentation, .. } = self.labels(records, at).pop()?;
        Some(Explanation { span: location.span, markdown: documentation, definitions: Vec::new() })
    }

    fn ir_names(&self, _: &Records) -> Vec<(String, RecordId)> {
        Vec::new()
    }

    fn functions(&self) -> Vec<(&str, RecordId)> {
        Vec::new()
    }

    fn unknown_extension(&self, _name: &str) -> Option<String> {
        None
    }

    fn cited_files(&self) -> Vec<&Arc<Source>> {
        Vec::new()
    }

    fn reads_companion(&self) -> bool {
        false
    }

    fn def_completions(&self, _: &Records) -> Vec<DefCompletion> {
        Vec::new()
    }

    fn value_completions(&self, _: &Records, _: &ArgumentSite<'_>) -> Vec<ValueCompletion> {
        Vec::new()
    }

    fn actions(&self, _: &Records, _at: Location) -> Vec<Action> {
        Vec::new()
    }
}

/// What a hover is about.
#[derive(Clone, Copy)]
pub enum HoverTarget<'a> {
    Record(Record<'a>),
    Class(Class<'a>),
    /// A whole `def` or `defm` statement, with all that it produces over its loop rounds.
    Statement(Location),
    /// A string, which may be the name of a function.
    Text(&'a str),
}

/// A version of DXIL or of OpenCL C, or a shader model.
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
    /// Only these builtins, operations or operation classes.
    pub names: Names,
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
    /// Only overloads that need this OpenCL extension or feature.
    pub needing: Option<String>,
    /// Only HLSL overloads that this shader model has when 16-bit types are on.
    pub shader_model: Option<Version>,
    /// Only what the statements in this range produce.
    pub within: Option<Location>,
    pub style: Style,
}

/// Patterns with `*`, `?` and `[a-z]`. If there are none, every name matches.
#[derive(Clone, Debug, Default)]
pub struct Names {
    patterns: Vec<String>,
    globs: GlobSet,
}

impl Names {
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Names, String> {
        let globs = patterns.iter().map(|pattern| Glob::new(pattern.as_ref())).collect::<Result<Vec<_>, _>>();
        let globs = globs.and_then(GlobSet::new).map_err(|error| error.to_string())?;
        Ok(Names { patterns: patterns.iter().map(|pattern| pattern.as_ref().to_owned()).collect(), globs })
    }

    pub(crate) fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn exactly(name: &str) -> Names {
        Names::new(&[globset::escape(name).replace('\\', "\\\\")]).expect("an escaped name is a pattern")
    }

    pub fn matches(&self, name: &str) -> bool {
        self.globs.is_empty() || self.globs.is_match(name)
    }
}

/// The form of [`Signatures::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Declarations,
    /// A test for llvm/test/CodeGen/DirectX.
    LitTest,
    /// Text for opencl-c.h.
    Header,
    /// Only the entries are wanted.
    Nothing,
}

impl Filter {
    /// Whether one of the names that something goes by is asked for.
    pub(crate) fn has_name(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.names.matches(name))
    }

    /// Whether a name of IR is asked for, which may be pasted with its `@`.
    pub(crate) fn has_ir_name(&self, name: &str) -> bool {
        self.has_name(&[name, &format!("@{name}")])
    }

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
    Hlsl,
}

impl Language {
    /// The name that editors and Markdown fences know it by.
    pub fn id(self) -> &'static str {
        match self {
            Language::Llvm => "llvm",
            Language::Opencl => "opencl",
            Language::Hlsl => "hlsl",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Signatures {
    pub language: Language,
    /// The entries as source text in `language`, ready to print.
    pub text: String,
    pub entries: Vec<Signature>,
    /// What the user should know besides, such as why something that was asked for is not in the text.
    pub notes: Vec<String>,
}

impl Signatures {
    /// For what two dialects have in one root.
    pub(crate) fn followed_by(mut self, mut other: Signatures) -> Signatures {
        self.notes.append(&mut other.notes);
        if self.entries.is_empty() {
            return Signatures { notes: self.notes, ..other };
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
    /// The name of the function, where `record` is another.
    pub function: Option<String>,
    pub declaration: String,
    /// Where it was written. `None` for an operation that the file lacks.
    pub location: Option<Location>,
    /// The record that declares it, where that has another name than the function.
    pub def: Option<RecordId>,
    pub details: Details,
}

impl Signature {
    /// What a caller knows the function by.
    pub fn name(&self) -> &String {
        self.function.as_ref().unwrap_or(&self.record)
    }
}

/// The dialect's own fields in the JSON output. Thousands of overloads may share them.
pub type Details = Arc<serde_json::Map<String, serde_json::Value>>;

pub(crate) fn details<const N: usize>(fields: [(&str, serde_json::Value); N]) -> Details {
    Arc::new(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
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

/// What a written value means, such as `op: Max` for a 3.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub location: Location,
    pub text: String,
    /// Markdown.
    pub documentation: String,
}

/// What hover says of a piece of text, and where definition leads from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    pub span: Span,
    pub markdown: String,
    pub definitions: Vec<Location>,
}

/// A whole record to offer after `def`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefCompletion {
    pub label: String,
    /// A number that finds it too.
    pub number: i64,
    pub detail: String,
    /// Markdown: what is left to do, or why there is no text.
    pub documentation: Option<String>,
    /// From `def` to the closing `}` or `;`, as plain text. Lines end in `\n`.
    pub text: Option<String>,
    /// Insertions of the definitions that it needs and the root lacks.
    pub prerequisites: Vec<Edit>,
}

/// A template argument that is being written in the body of a record.
pub struct ArgumentSite<'a> {
    pub record: Record<'a>,
    pub field: &'a str,
    /// For each open bracket, outermost first: the class before it, if any, and how many elements lie behind.
    pub brackets: Vec<(Option<&'a str>, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueCompletion {
    pub label: String,
    pub detail: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub title: String,
    pub edits: Vec<Edit>,
    pub new_file: Option<NewFile>,
    /// Why the action cannot be taken here. It then has no edits and no file.
    pub obstacle: Option<String>,
}

impl Action {
    pub(crate) fn impossible(title: String, obstacle: String) -> Action {
        Action { title, edits: Vec::new(), new_file: None, obstacle: Some(obstacle) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewFile {
    /// From the top of an LLVM checkout.
    pub folder: &'static str,
    pub name: String,
    pub text: String,
}
