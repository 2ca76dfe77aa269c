//! Code lenses that open the preview.

use tdlens_syntax::{FileId, Span};

use super::expansion::expansions;
use crate::Analysis;

/// A lens that opens the preview of the statement at `span.start`.
pub struct CodeLens {
    pub span: Span,
    pub title: String,
}

pub fn code_lenses(analysis: &Analysis, file: FileId) -> Vec<CodeLens> {
    let lines = analysis.unit().source(file).lines();
    let lenses = expansions(analysis, file).into_iter().map(|expansion| {
        let Span { start, end } = expansion.statement.span;
        let span = Span::new(start, end.min(lines.line_span(lines.line(start)).end));
        CodeLens { span, title: format!("Show {}", expansion.amount) }
    });
    lenses.collect()
}

#[cfg(test)]
mod tests {
    use super::super::preview;
    use super::super::testing::{DXIL, Fixture};
    use super::*;

    #[track_caller]
    fn check(source: &str, expected: &[(&str, &str)]) {
        let fixture = Fixture::new(source);
        let lenses = code_lenses(&fixture.analysis, fixture.file);
        let found: Vec<_> = lenses.iter().map(|lens| (fixture.source().slice(lens.span), &*lens.title)).collect();
        assert_eq!(found, expected);
        assert!(lenses.iter().all(|lens| preview(&fixture.analysis, fixture.file, Some(lens.span.start)).is_some()));
    }

    #[test]
    fn stands_on_each_defm_and_foreach_that_yields_records() {
        let source =
            "multiclass M { def a; def b; }\nforeach i = [1, 2] in\n  defm x#i : M;\nforeach i = [1] in {}\ndef c;";
        check(source, &[("foreach i = [1, 2] in", "Show 4 records"), ("defm x#i : M;", "Show 4 records")]);
    }

    #[test]
    fn stands_on_each_operation_of_a_family() {
        let body = "let result = OverloadTy; let stages = []; let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];";
        let source = format!("include \"a.td\"\ndef Sin : DXILOp<13, unary> {{\n{body}\n}}\n//- a.td\n{DXIL}");
        check(&source, &[("def Sin : DXILOp<13, unary> {", "Show 2 declarations")]);
    }
}
