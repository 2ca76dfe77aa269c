//! Semantic tokens, which colour what the grammar alone cannot tell apart, such as a def and a variable.

use tdlens_records::{Role, TargetKind};
use tdlens_syntax::ast::{Expr, ExprKind};
use tdlens_syntax::visit::{Node, walk};
use tdlens_syntax::{FileId, Span, is_identifier};

use super::Kind;
use crate::Analysis;

/// [`semantic_tokens`] returns these in order and without overlaps. No token spans several lines.
pub struct SemanticToken {
    pub span: Span,
    pub kind: Kind,
    pub is_declaration: bool,
}

pub fn semantic_tokens(analysis: &Analysis, file: FileId, within: Span) -> Vec<SemanticToken> {
    let (parsed, source) = (analysis.unit().file(file), analysis.unit().source(file));
    let is_wanted = |span: Span| span.start < within.end && within.start < span.end;
    let here = analysis.records.references().filter(|it| it.location.file == file && is_wanted(it.location.span));
    let names = here.filter(|it| is_identifier(source.slice(it.location.span)));
    let mut tokens = Vec::from_iter(names.map(|it| SemanticToken {
        span: it.location.span,
        kind: kind_of(it.target.kind),
        is_declaration: it.role == Role::Declaration,
    }));
    let mut add = |span: Span, kind| {
        if span.start < span.end && is_wanted(span) {
            tokens.push(SemanticToken { span, kind, is_declaration: false });
        }
    };
    walk(&parsed.statements, &mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node {
            add(call.name.span, Kind::Operator);
        }
        is_wanted(node.span())
    });
    for region in &parsed.inactive {
        let lines = source.lines();
        for line in (lines.line(region.start)..=lines.line(region.end)).map(|line| lines.line_span(line)) {
            add(Span::new(line.start.max(region.start), line.end.min(region.end)), Kind::Inactive);
        }
    }
    // In `def name`, where the name is a variable, the variable wins.
    tokens.sort_by_key(|token| (token.span, token.kind == Kind::Def));
    tokens.dedup_by(|next, kept| next.span.start < kept.span.end);
    tokens
}

/// Variables, loop variables and defsets share one colour.
fn kind_of(kind: TargetKind) -> Kind {
    match kind {
        TargetKind::Class => Kind::Class,
        TargetKind::Multiclass => Kind::Multiclass,
        TargetKind::Def => Kind::Def,
        TargetKind::Field => Kind::Field,
        TargetKind::Parameter => Kind::Parameter,
        TargetKind::Variable | TargetKind::LoopVariable | TargetKind::Defset => Kind::Variable,
        TargetKind::TypeAlias => Kind::TypeAlias,
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    #[track_caller]
    fn check(source: &str, expected: &str) {
        let fixture = Fixture::new(source);
        let tokens =
            semantic_tokens(&fixture.analysis, fixture.file, Span { start: fixture.offset, ..fixture.whole() });
        let printed = tokens.iter().map(|token| {
            format!(
                "{}:{:?}{}",
                fixture.source().slice(token.span),
                token.kind,
                if token.is_declaration { "*" } else { "" }
            )
        });
        assert_eq!(printed.collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn colours_names_by_meaning() {
        check("class A<int n> { int x = !not(n); }", "A:Class* n:Parameter* x:Field* !not:Operator n:Parameter");
        check("class A; $0def A : A; defvar v = A;", "A:Def* A:Class v:Variable* A:Def");
        check("deftype T = int; multiclass M<T t> { def; } $0defm : M<1>;", "M:Multiclass");
    }

    #[test]
    fn a_name_with_several_meanings_is_one_token() {
        check("class A { int x; } class B { int x; } $0let x = 1 in { def : A; def : B; }", "x:Field A:Class B:Class");
        check("foreach n = [\"a\", \"b\"] in $0def n;", "n:Variable");
    }

    #[test]
    fn inactive_text_is_split_into_lines() {
        check("#ifdef A\r\né\r\n\r\nb\r\n#endif\r\n", "é:Inactive b:Inactive");
    }
}
