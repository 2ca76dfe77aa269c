//! All that a statement or a file yields: a dialect's signatures, or the expanded records.

use std::fmt::Write;

use tdlens_dialects::{Filter, Names};
use tdlens_records::Record;
use tdlens_syntax::ast::{Def, Defm, Expr, ExprKind, Statement, StatementKind};
use tdlens_syntax::visit::{Node, path_to};
use tdlens_syntax::{FileId, Location, Span};

use super::describe::{count, excerpt, file_name, position};
use super::resolve::{name_span, statements};
use crate::Analysis;

/// The bytes of records in one preview. Editors slow down on more.
const SIZE_LIMIT: usize = 4 << 20;
const TITLE_WIDTH: usize = 60;

pub struct Preview {
    pub title: String,
    pub language: &'static str,
    pub text: String,
}

/// Of the statement at the offset, or without an offset of the whole file.
pub fn preview(analysis: &Analysis, file: FileId, offset: Option<u32>) -> Option<Preview> {
    if let Some(preview) = offset.and_then(|offset| of_function(analysis, file, offset)) {
        return Some(preview);
    }
    let source = analysis.unit().source(file);
    let (span, title) = match offset {
        Some(offset) => subject(analysis, file, offset).map(|it| (it.span, title(analysis, file, it)))?,
        None => (Span::new(0, source.text().len() as u32), file_name(source)),
    };
    let range = Location { file, span };
    let signatures =
        analysis.dialects.signatures(&analysis.records, &Filter { within: Some(range), ..Filter::default() });
    if let Some(signatures) = signatures.filter(|signatures| !signatures.entries.is_empty()) {
        return Some(Preview { title, language: signatures.language.id(), text: signatures.text });
    }
    let defs = analysis.records.defs_from(range);
    (!defs.is_empty()).then(|| Preview { title, language: "tablegen", text: listing(&defs) })
}

/// All overloads of the function whose name is the string at the offset, wherever they are declared.
fn of_function(analysis: &Analysis, file: FileId, offset: u32) -> Option<Preview> {
    let Node::Expr(Expr { kind: ExprKind::String(name), .. }) =
        path_to(&analysis.unit().file(file).statements, offset).pop()?
    else {
        return None;
    };
    analysis.dialects.functions().find(|(function, _)| *function == &**name)?;
    let signatures = analysis
        .dialects
        .signatures(&analysis.records, &Filter { names: Names::exactly(name), ..Filter::default() })?;
    let title = format!("{} ({})", name.escape_debug(), count(signatures.entries.len(), "overload"));
    Some(Preview { title, language: signatures.language.id(), text: signatures.text })
}

/// The title of the statement's preview, without the cost of making it.
pub fn preview_title(analysis: &Analysis, file: FileId, offset: u32) -> Option<String> {
    subject(analysis, file, offset).map(|statement| title(analysis, file, statement))
}

/// A cursor in the indentation, or behind the code, means the statement of its line.
fn subject(analysis: &Analysis, file: FileId, offset: u32) -> Option<&Statement> {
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
        StatementKind::Foreach(it) => it.variable.span,
        StatementKind::Multiclass(it) => it.name.span,
        StatementKind::Defset(it) => it.name.span,
        StatementKind::Def(Def { name: None, parents, .. }) | StatementKind::Defm(Defm { name: None, parents })
            if !parents.is_empty() =>
        {
            parents[0].span
        }
        _ => name_span(statement),
    };
    let head = excerpt(analysis.unit().source(file), Span::new(statement.span.start, name.end), TITLE_WIDTH);
    format!("{head} ({})", position(analysis.unit(), Location { file, span: statement.span }))
}

fn listing(defs: &[Record<'_>]) -> String {
    let mut text = format!("// {}\n", count(defs.len(), "record"));
    for (index, def) in defs.iter().enumerate() {
        if text.len() > SIZE_LIMIT {
            let rest = count(defs.len() - index, "more record");
            return format!("{text}\n// {rest} would make this too long. `tdlens records` prints them all.\n");
        }
        _ = write!(text, "\ndef {def}");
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
            "// 2 records\n\ndef a1 {\t// A\n  int x = 1;\n}\n\ndef a2 {\t// A\n  int x = 2;\n}\n"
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
        assert_eq!((&*preview.title, &*preview.text), ("main.td", "// 1 record\n\ndef b {\n}\n"));
        let empty = Fixture::new("class A;");
        assert!(super::preview(&empty.analysis, empty.file, None).is_none());
    }

    #[test]
    fn shows_what_is_known_of_a_half_written_statement() {
        let preview = at_cursor("class A<int n, int m> { int x = n; int y = m; }\ndef a : A<$01,\ndef b;");
        assert!(preview.text.contains("def a {\t// A\n  int x = 1;\n"), "{}", preview.text);
    }

    #[test]
    fn shows_the_signatures_of_a_dialect() {
        let preview =
            at_cursor(&format!("{DXIL}$0def Sin : DXILOp<13, unary> {{ let result = FloatTy; let stages = []; }}"));
        assert_eq!(preview.language, "llvm");
        assert!(preview.text.contains("declare float @dx.op.unary"), "{}", preview.text);
    }

    #[test]
    fn says_what_it_leaves_out() {
        let source = "defvar s = !interleave(!listsplat(\"123456789\", 10000), \" \");\n$0foreach i = 1...50 in def { string x = s; }";
        assert!(
            at_cursor(source)
                .text
                .ends_with("// 8 more records would make this too long. `tdlens records` prints them all.\n")
        );
    }
}
