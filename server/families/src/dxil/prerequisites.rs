//! Adds the defs of versions, types and classes that new text needs and the root lacks.

use tdlens_records::Records;
use tdlens_syntax::ast::StatementKind;
use tdlens_syntax::visit::Node;
use tdlens_syntax::{Location, is_identifier};

use super::vocabulary::{Vocabulary, version_name};
use crate::Version;
use crate::edit::{self, Edits};

/// A def that an operation needs and the root lacks.
pub struct Prerequisite {
    pub name: String,
    pub class: &'static str,
    arguments: String,
}

pub fn is_free(records: &Records, name: &str) -> bool {
    is_identifier(name)
        && records.def(name).is_none_or(|it| it.is_guess())
        && records.globals().all(|global| global.name != name)
}

impl Prerequisite {
    /// `None` if the name is taken.
    pub fn new(records: &Records, name: String, class: &'static str) -> Option<Prerequisite> {
        is_free(records, &name).then_some(Prerequisite { name, class, arguments: String::new() })
    }

    /// The def for a version. `None` if the root defines the version already, or if the def's name is taken.
    pub fn version(words: Vocabulary<'_>, version: Version) -> Option<Prerequisite> {
        let def = Prerequisite::new(words.records, version_name(version), "Version")?;
        let arguments = format!("<{}, {}>", version.major, version.minor);
        words.version(version).is_none().then_some(Prerequisite { arguments, ..def })
    }

    /// The edit that inserts the def after the last def of its class. Operation classes are kept in alphabetical order.
    pub fn insertion(&self, records: &Records) -> Edits {
        let class = records.class(self.class).filter(|it| it.parameters().is_empty() == self.arguments.is_empty())?;
        let siblings: Vec<_> = class.instances().into_iter().filter(|it| !it.is_anonymous()).collect();
        let is_before =
            |name: &str| name.starts_with(char::is_lowercase) && name.to_lowercase() < self.name.to_lowercase();
        let neighbour = siblings.iter().rfind(|it| is_before(&it.name())).or(siblings.last());
        let anchor = outermost_statement(records, neighbour.map_or(class.statement(), |it| it.statement()));
        let indent = edit::indent_at(records, anchor);
        edit::insert_after(records, anchor, &format!("{indent}def {} : {}{};", self.name, self.class, self.arguments))
    }
}

/// The outermost statement around a location. A new def must not land inside a loop or a `let`, but it does belong
/// inside a `defset`.
fn outermost_statement(records: &Records, at: Location) -> Location {
    let mut around = records.unit().nodes_at(at).into_iter().filter_map(Node::as_statement);
    let outermost = around.find(|it| !matches!(it.kind, StatementKind::Defset(_)));
    outermost.map_or(at, |statement| Location { span: statement.span, ..at })
}
