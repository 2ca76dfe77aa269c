//! Findings, and the rules that they come from.

use std::collections::BTreeMap;

use crate::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Info,
    Warning,
    Error,
}

/// A kind of mistake. Declare one with [`rule!`](crate::rule).
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub name: &'static str,
    /// The usual severity. A single finding may have another.
    pub severity: Severity,
    /// False for a rule whose findings are true but too numerous. The user must enable such a rule.
    pub is_default: bool,
    /// The rule reports nothing in a lit test, or in a dependency that the user cannot mend.
    pub own_files_only: bool,
    /// The lines of the doc comment, each with its leading space.
    pub doc: &'static [&'static str],
}

/// Declares a rule whose doc comment is also its page in `tdlens explain` and `docs/rules.md`.
///
/// The comment is Markdown: a one-line summary, why it matters, then `## Bad` and `## Good`, each with one fenced
/// `tablegen` or `llvm` block. A test runs both blocks. The severity may be followed by `default: false` and
/// `own_files_only: true`.
#[macro_export]
macro_rules! rule {
    (
        $(#[doc = $doc:literal])+
        $visibility:vis static $constant:ident = $name:literal, $severity:ident
        $(, default: $is_default:literal)? $(, own_files_only: $own_files_only:literal)?;
    ) => {
        $(#[doc = $doc])+
        $visibility static $constant: $crate::Rule =
            $crate::Rule {
                name: $name,
                severity: $crate::Severity::$severity,
                is_default: true $(&& $is_default)?,
                own_files_only: false $(|| $own_files_only)?,
                doc: &[$($doc),+],
            };
    };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// The token to change.
    pub location: Location,
    pub message: String,
    /// The operation, builtin name or def that the finding is about.
    pub record: Option<String>,
    /// The other things that this one finding covers, such as overloads or further records, each with a count.
    /// Baselines store these keys, so a key must hold no line number, and a release must not reword it.
    pub parts: BTreeMap<String, usize>,
    pub related: Vec<Related>,
    /// Alternatives, the preferred one first.
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// Leaves the generated code unchanged, or fixes a file that did not build.
    Safe,
    /// Changes the generated code.
    Unsafe,
    /// May not be what the author meant, so only an editor offers it.
    Guess,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub location: Location,
    /// Lines end in `\n`. Whoever applies the edit converts them to the file's own endings.
    pub text: String,
}

impl Diagnostic {
    pub fn new(rule: &'static Rule, location: Location, message: impl Into<String>) -> Diagnostic {
        let (record, parts, related, fixes) = Default::default();
        Diagnostic { rule, severity: rule.severity, location, message: message.into(), record, parts, related, fixes }
    }

    pub fn with_severity(mut self, severity: Severity) -> Diagnostic {
        self.severity = severity;
        self
    }

    pub fn about(mut self, record: impl Into<String>) -> Diagnostic {
        self.record = Some(record.into());
        self
    }

    /// Adds to [`Diagnostic::parts`].
    pub fn add_parts(&mut self, parts: impl IntoIterator<Item = impl ToString>) -> &mut Diagnostic {
        parts.into_iter().for_each(|part| *self.parts.entry(part.to_string()).or_default() += 1);
        self
    }

    pub fn with_related(mut self, location: Location, message: impl Into<String>) -> Diagnostic {
        self.related.push(Related { location, message: message.into() });
        self
    }

    pub fn with_fix(mut self, fix: Fix) -> Diagnostic {
        self.fixes.push(fix);
        self
    }

    /// The finding's own location, its related locations, and the locations of the edits in its fixes.
    pub fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let related = self.related.iter_mut().map(|each| &mut each.location);
        let edited = self.fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.location);
        related.chain(edited).chain([&mut self.location])
    }
}

impl Fix {
    pub fn replace(title: impl Into<String>, safety: Safety, location: Location, text: impl Into<String>) -> Fix {
        Fix { title: title.into(), safety, edits: vec![Edit { location, text: text.into() }] }
    }
}
