//! The interface that each family of rules implements, and the types of its queries and results.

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

/// A family of rules: its static description, which does not depend on any root.
pub struct Family {
    pub title: &'static str,
    pub rules: fn() -> Vec<&'static Rule>,
    /// The definitions to put before the Bad and Good examples of its rules.
    pub example_prelude: &'static str,
    /// Whether a file can be one of the family's tables. The argument tells whether the file defines a given class.
    pub may_be_table: fn(DefinesClass<'_>) -> bool,
    /// Builds the model if the root has the family's classes. Costs almost nothing for any other root.
    pub(crate) detect: fn(&Records, &Settings) -> Option<Box<dyn FamilyModel>>,
    /// The files outside the root, such as `opencl-c.h`, that the family's tables are read or compared with.
    pub(crate) extra_inputs: fn(&Settings) -> Vec<&Path>,
    /// Whether the settings have the files that a rule needs.
    pub(crate) can_run: fn(&Rule, &Settings) -> bool,
    /// Removes each TableGen error that one of the family's findings explains better.
    pub(crate) supersede: fn(&mut Vec<Diagnostic>, &[Diagnostic]),
    /// Whether the family offers completions.
    pub(crate) completes: bool,
    pub(crate) cache_scope: CacheScope,
    /// The family is skipped in lit tests, whose records only exercise a generator and may be wrong on purpose.
    pub skips_tests: bool,
    /// The dag fields that declare a record's `$name`s. Empty for a record that does not belong to the family.
    pub(crate) name_dags: fn(Record<'_>) -> &'static [&'static str],
    /// How the family's records are named in C++ and in IR.
    pub(crate) spellings: &'static [Spelling],
    /// The fields that a reviewer checks in a new record, even if they are inherited. Empty for a record that does not
    /// belong to the family.
    pub(crate) key_fields: fn(Record<'_>) -> &'static [&'static str],
}

impl Family {
    /// The defaults. Each family overrides the fields that it needs.
    pub(crate) const PLAIN: Family = Family {
        title: "",
        rules: Vec::new,
        example_prelude: "",
        may_be_table: |_| false,
        detect: |_, _| None,
        extra_inputs: |_| Vec::new(),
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

/// A family's model of one root. A model stores ids and borrows nothing, so each method is given the records again.
/// [`FamilyModels`](crate::FamilyModels) documents the methods.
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

    /// The fields whose content the family's hover already describes.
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
    /// A whole `def` or `defm` statement, with the records that it produces in all iterations of its loops.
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

/// Which signatures to list. The default lists all of them. Each family ignores the fields that are meant for another.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only these builtins, operations or operation classes.
    pub names: Names,
    /// Only overloads that use this type.
    pub ty: Option<String>,
    /// Only overloads that exist in this DXIL version.
    pub dxil_version: Option<Version>,
    /// Lists the DXIL operations that the file lacks, instead of the operations that it defines.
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

/// Glob patterns for names, with `*`, `?` and `[a-z]`. If there are no patterns, every name matches.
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
    /// No text, for a caller that needs only [`Signatures::entries`].
    Nothing,
}

impl Filter {
    /// Whether the filter matches any of the names.
    pub(crate) fn has_name(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.names.matches(name))
    }

    /// Whether the filter matches the name of an IR function, with or without its leading `@`.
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
    /// The language's identifier in editors and in Markdown fences.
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
    /// Remarks for the user, such as why a requested signature is missing from the text.
    pub notes: Vec<String>,
}

impl Signatures {
    /// Concatenates the signatures that two families have for one root.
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
    /// The name of the function, if `record` is not that name.
    pub function: Option<String>,
    pub declaration: String,
    /// Where the overload is declared. `None` for an operation that the file lacks.
    pub location: Option<Location>,
    /// The record that declares the overload, if the record is not named after the function.
    pub def: Option<RecordId>,
    pub details: Details,
}

impl Signature {
    /// The name by which the function is called.
    pub fn name(&self) -> &String {
        self.function.as_ref().unwrap_or(&self.record)
    }
}

/// The family's own fields in the JSON output. Thousands of overloads may share one map.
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
    /// What is counted, in the singular. The plural adds an `s`.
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

/// The hover text for a span, and the targets of "go to definition" from that span.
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
    /// A number that the user can type instead of the label, such as an opcode.
    pub number: i64,
    pub detail: String,
    /// Markdown: what is left to do, or why there is no text.
    pub documentation: Option<String>,
    /// From `def` to the closing `}` or `;`, as plain text. Lines end in `\n`.
    pub text: Option<String>,
    /// Edits that insert the definitions which the record needs and the root lacks.
    pub prerequisites: Vec<Edit>,
}

/// A template argument that is being written in the body of a record.
pub struct ArgumentSite<'a> {
    pub record: Record<'a>,
    pub field: &'a str,
    /// For each open bracket, outermost first: the class named before the bracket, if any, and the number of elements
    /// between the bracket and the cursor.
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
    /// Why the action is not possible here. An action with an obstacle has no edits and no new file.
    pub obstacle: Option<String>,
}

impl Action {
    pub(crate) fn impossible(title: String, obstacle: String) -> Action {
        Action { title, edits: Vec::new(), new_file: None, obstacle: Some(obstacle) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewFile {
    /// Relative to the top of an LLVM checkout.
    pub folder: &'static str,
    pub name: String,
    pub text: String,
}
