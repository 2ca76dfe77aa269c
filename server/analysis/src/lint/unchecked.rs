//! Replaces all errors of a root with one finding when they would mislead: the file is not meant to be a root, or its
//! LLVM is too old.

use std::path::PathBuf;

use tdlens_syntax::{Diagnostic, FileId, Location, SYNTAX_ERROR, Span, TableGenVersion, Unit, rule, tokens};

rule! {
    /// Nothing includes this file, and it cannot stand alone, so it is not checked.
    ///
    /// The file builds on the classes of a root nearby, ten times or more, or it is a copy of a file of that root, such as
    /// `git mergetool` leaves. Only its syntax is checked. Include it, delete it, or give it the includes that it needs.
    /// To see its errors instead, list it under `roots` in `tdlens.toml`. The examples lie beside this root:
    ///
    /// ```tablegen
    /// class Register;
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def R0 : Register; def R1 : Register; def R2 : Register; def R3 : Register; def R4 : Register;
    /// def R5 : Register; def R6 : Register; def R7 : Register; def R8 : Register; def R9 : Register;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// include "root.td"
    /// foreach i = 0...9 in def R#i : Register;
    /// ```
    pub static UNINCLUDED_FILE = "td-unincluded-file", Info;
}

rule! {
    /// The root has errors, and its LLVM is too old for tdlens to tell the true ones from the false.
    ///
    /// Before LLVM 13, llvm-tblgen did not check the types of template arguments, and it read `##` as `#`. Files of that
    /// time depend on both. A root without errors is checked as usual. To see the errors all the same, pass
    /// `--tablegen-version 13`. The examples have this `tdlens.toml`:
    ///
    /// ```toml
    /// tablegen-version = 10
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Names { string Short = "r" ## "0"; }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Names { string Short = "r" # "0"; }
    /// ```
    pub static UNSUPPORTED_VERSION = "td-unsupported-version", Error;
}

/// Why the errors of a root are not shown.
pub enum UncheckedRoot {
    TooOld(TableGenVersion),
    MergeCopy,
    Part { host: PathBuf, most_used: String },
}

impl UncheckedRoot {
    pub(super) fn findings(&self, unit: &Unit) -> Vec<Diagnostic> {
        let rule = if matches!(self, UncheckedRoot::TooOld(_)) { &UNSUPPORTED_VERSION } else { &UNINCLUDED_FILE };
        let first = tokens(unit.source(FileId::ROOT).text()).find(|token| !token.kind.is_comment());
        let location = Location { file: FileId::ROOT, span: first.map_or(Span::default(), |token| token.span) };
        let mut findings = vec![Diagnostic::new(rule, location, self.message())];
        if matches!(self, UncheckedRoot::Part { .. }) {
            let own = unit.diagnostics().iter().filter(|each| each.location.file == FileId::ROOT);
            findings.extend(own.filter(|each| *each.rule == SYNTAX_ERROR).cloned());
        }
        findings
    }

    fn message(&self) -> String {
        match self {
            UncheckedRoot::TooOld(version) => {
                let oldest = TableGenVersion::OLDEST_READABLE;
                format!("{version} is too old: tdlens needs {oldest} or later, so roots with errors are not checked")
            }
            UncheckedRoot::MergeCopy => {
                "nothing includes this copy that `git mergetool` left, so it is not checked".into()
            }
            UncheckedRoot::Part { host, most_used } => {
                let host = host.file_name().unwrap_or_default().display();
                format!(
                    "nothing includes this file, so it is not checked; it needs classes of {host}, such as `{most_used}`"
                )
            }
        }
    }
}

/// Whether the finding is the one that an [`UncheckedRoot`] gets in place of its errors.
pub fn replaces_errors(finding: &Diagnostic) -> bool {
    [&UNINCLUDED_FILE, &UNSUPPORTED_VERSION].contains(&finding.rule)
}
