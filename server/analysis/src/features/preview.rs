//! The preview of what a statement or a file yields: a family's signatures, or else the expanded records.

use tdlens_families::{Filter, Names, prose};
use tdlens_records::{Record, Records, Role};
use tdlens_syntax::ast::{Def, Defm, Expr, ExprKind, Statement, StatementKind};
use tdlens_syntax::visit::{Node, path_to, statements};
use tdlens_syntax::{FileId, Location, Span};

use super::describe::{count, excerpt};
use super::resolve::{makers, name_span, references_at};
use super::show::{Detail, Printer};
use super::values::name_of;
use crate::Analysis;

/// The most records that are printed. A preview is refreshed at each keystroke, and nobody reads more than this.
const MAX_RECORDS: usize = 100;
const MAX_NAMES: usize = 1000;
const TITLE_WIDTH: usize = 60;

/// The language server sends this struct as it is, so its field names are part of the protocol.
#[derive(serde::Serialize)]
pub struct Preview {
    pub title: String,
    pub language: &'static str,
    pub text: String,
}

/// The preview of the statement or name at the offset. Without an offset, the preview of the whole file.
pub fn preview(analysis: &Analysis, file: FileId, offset: Option<u32>) -> Option<Preview> {
    if let Some(preview) = offset.and_then(|offset| of_function(analysis, file, offset)) {
        return Some(preview);
    }
    let source = analysis.unit().source(file);
    let (span, title) = match offset.map(|offset| (offset, previewed_statement(analysis, file, offset))) {
        Some((_, Some(statement))) => (statement.span, title(analysis, file, statement)),
        Some((offset, None)) => return of_name(analysis, file, offset),
        None => (source.span(), analysis.unit().short_name(file).to_owned()),
    };
    let range = Location { file, span };
    let signatures =
        analysis.families.signatures(&analysis.records, &Filter { within: Some(range), ..Filter::default() });
    // Signatures take precedence over the record named at the cursor, so that they stay in view while the user edits a
    // type in their statement.
    if let Some(signatures) = signatures.filter(|signatures| !signatures.entries.is_empty()) {
        return Some(Preview { title, language: signatures.language.id(), text: signatures.text });
    }
    offset.and_then(|offset| of_name(analysis, file, offset)).or_else(|| {
        let defs = analysis.records.defs_from(range);
        (!defs.is_empty()).then(|| Preview { title, language: "tablegen", text: listing(&analysis.records, &defs) })
    })
}

/// The preview of the record that the name at the offset refers to.
fn of_name(Analysis { records, .. }: &Analysis, file: FileId, offset: u32) -> Option<Preview> {
    let uses = references_at(records, file, offset).into_iter().filter(|it| it.role != Role::Declaration);
    let record = records.record(uses.filter_map(|it| it.target.record).next()?);
    let place = records.unit().file_and_line(makers(records.unit(), record)[0]);
    let title = format!("def {} ({place})", name_of(record, TITLE_WIDTH));
    Some(Preview { title, language: "tablegen", text: listing(records, &[record]) })
}

/// If the string at the offset names a function, previews all its overloads, wherever they are declared.
fn of_function(analysis: &Analysis, file: FileId, offset: u32) -> Option<Preview> {
    let innermost = path_to(&analysis.unit().file(file).statements, offset).pop()?;
    let Node::Expr(Expr { kind: ExprKind::String(name), .. }) = innermost else { return None };
    analysis.families.functions().find(|(function, _)| *function == &**name)?;
    let filter = Filter { names: Names::exactly(name), ..Filter::default() };
    let signatures = analysis.families.signatures(&analysis.records, &filter)?;
    let title = format!("{} ({})", name.escape_debug(), count(signatures.entries.len(), "overload"));
    Some(Preview { title, language: signatures.language.id(), text: signatures.text })
}

/// The title of the statement's preview, without the cost of generating its text.
pub fn preview_title(analysis: &Analysis, file: FileId, offset: u32) -> Option<String> {
    previewed_statement(analysis, file, offset).map(|statement| title(analysis, file, statement))
}

/// The innermost statement at the offset that can yield records. A cursor in the indentation or after the code selects
/// the statement of its line.
fn previewed_statement(analysis: &Analysis, file: FileId, offset: u32) -> Option<&Statement> {
    use StatementKind::{Def, Defm, Defset, Foreach, Multiclass};
    let at = |offset| {
        let nodes = path_to(&analysis.unit().file(file).statements, offset);
        statements(&nodes).find(|it| matches!(it.kind, Def(_) | Defm(_) | Foreach(_) | Multiclass(_) | Defset(_)))
    };
    let text = analysis.unit().source(file).text();
    let line = &text[text.get(..offset as usize)?.rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
    let code_start = (text.len() - line.trim_start_matches([' ', '\t']).len()) as u32;
    at(offset.max(code_start)).or_else(|| at(code_start))
}

fn title(analysis: &Analysis, file: FileId, statement: &Statement) -> String {
    let name = match &statement.kind {
        StatementKind::Def(Def { name: None, parents, .. }) | StatementKind::Defm(Defm { name: None, parents })
            if !parents.is_empty() =>
        {
            parents[0].span
        }
        _ => name_span(statement),
    };
    let head = excerpt(analysis.unit().source(file), Span::new(statement.span.start, name.end), TITLE_WIDTH);
    format!("{head} ({})", analysis.unit().file_and_line(Location { file, span: statement.span }))
}

/// A single record is printed in full. Several records are preceded by a list of their names, and printed without their
/// defaults.
fn listing(records: &Records, defs: &[Record<'_>]) -> String {
    let mut printer = Printer::new(records);
    if let [only] = defs {
        return printer.record(*only, Detail::FULL);
    }
    let names = defs.iter().take(MAX_NAMES).map(|def| name_of(*def, TITLE_WIDTH));
    let rest = (defs.len() > MAX_NAMES).then(|| format!("and {} more", defs.len() - MAX_NAMES));
    let mut text = format!("// {}:\n{}", count(defs.len(), "record"), prose::comment("//   ", names.chain(rest)));
    for def in defs.iter().take(MAX_RECORDS) {
        text += "\n";
        text += &printer.record(*def, Detail { shows_defaults: false, max_fields: 200, width: 1000, ..Detail::FULL });
    }
    if defs.len() > MAX_RECORDS {
        text += &format!("\n// `tdlens show` prints the other {}.\n", count(defs.len() - MAX_RECORDS, "record"));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::super::testing::{DXIL, Fixture};
    use super::*;

    fn at_cursor(source: &str) -> Preview {
        let fixture = Fixture::new(source);
        preview(&fixture.analysis, fixture.file, Some(fixture.offset)).unwrap()
    }

    #[test]
    fn lists_the_records_of_the_innermost_statement() {
        let preview = at_cursor("class A<int n> { int x = n; }\nforeach i = [1, 2] in { def b#i; def a#i : A<$0i>; }");
        assert_eq!((&*preview.title, preview.language), ("def a#i (main.td:2)", "tablegen"));
        assert_eq!(
            preview.text,
            "// 2 records:\n//   a1, a2\n\ndef a1 : A { // main.td:2\n  int x = 1; // main.td:2\n}\n\ndef a2 : A { // main.td:2\n  int x = 2; // main.td:2\n}\n"
        );
    }

    #[test]
    fn takes_the_statement_of_the_line_from_its_indentation_and_from_behind_it() {
        assert_eq!(at_cursor("foreach i = [1] in\r\n$0 \tdef a#i;").title, "def a#i (main.td:2)");
        assert_eq!(at_cursor("def a;\n  def b; // $0why").title, "def b (main.td:2)");
    }

    #[test]
    fn shows_the_file_without_a_position_and_nothing_between_statements() {
        let fixture = Fixture::new("include \"a.td\"\n\ndef b;\n//- a.td\ndef a;");
        let blank_line = fixture.source().text().find("\ndef b").unwrap() as u32;
        assert!(preview(&fixture.analysis, fixture.file, Some(blank_line)).is_none());
        let preview = preview(&fixture.analysis, fixture.file, None).unwrap();
        assert_eq!((&*preview.title, &*preview.text), ("main.td", "def b { // main.td:3\n}\n"));
        let empty = Fixture::new("class A;");
        assert!(super::preview(&empty.analysis, empty.file, None).is_none());
    }

    #[test]
    fn shows_what_is_known_of_a_half_written_statement() {
        let preview = at_cursor("class A<int n, int m> { int x = n; int y = m; }\ndef a : A<$01,\ndef b;");
        assert!(preview.text.contains("def a : A { // main.td:2\n  int x = 1;"), "{}", preview.text);
    }

    #[test]
    fn shows_the_signatures_of_a_family() {
        let preview =
            at_cursor(&format!("{DXIL}$0def Sin : DXILOp<13, unary> {{ let result = FloatTy; let stages = []; }}"));
        assert_eq!(preview.language, "llvm");
        assert!(preview.text.contains("declare float @dx.op.unary"), "{}", preview.text);
    }

    #[test]
    fn says_what_it_leaves_out() {
        let text = at_cursor("$0foreach i = 1...1008 in def r#i;").text;
        assert!(text.contains("r1000, and 8 more\n") && text.ends_with("prints the other 908 records.\n"), "{text}");
    }

    #[test]
    fn a_name_shows_that_one_record() {
        let source = "class A; multiclass M { def a : A; def b : A; }\ndefm X : M;\n";
        for user in ["defvar v = X$0b;", "def user { A field_ = X$0b; }"] {
            assert_eq!(at_cursor(&format!("{source}{user}")).text, "def Xb : A { // main.td:2\n}\n");
        }
    }
}
