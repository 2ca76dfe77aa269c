//! Finds the folding ranges of a file: code, runs of comments or includes, and `#ifdef` regions.

use tdlens_syntax::ast::{ExprKind, StatementKind};
use tdlens_syntax::visit::{Node, walk};
use tdlens_syntax::{FileId, Source, Span, TokenKind, Unit, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Includes,
    Region,
}

/// Lines count from 0. When folded, `first_line` stays visible, and the lines up to and including `last_line` are
/// hidden.
pub struct Fold {
    pub first_line: u32,
    pub last_line: u32,
    pub kind: FoldKind,
}

pub fn folds(unit: &Unit, file: FileId) -> Vec<Fold> {
    let mut folder = Folder { source: unit.source(file), folds: Vec::new() };
    walk(&unit.file(file).statements, &mut |node| {
        folder.node(node);
        true
    });
    folder.comments_and_regions();
    let mut folds = folder.folds;
    folds.retain(|fold| fold.first_line < fold.last_line);
    // Editors show only one fold per starting line, so keep the longest.
    folds.sort_by_key(|fold| (fold.first_line, std::cmp::Reverse(fold.last_line)));
    folds.dedup_by_key(|fold| fold.first_line);
    folds
}

struct Folder<'a> {
    source: &'a Source,
    folds: Vec<Fold>,
}

impl Folder<'_> {
    fn node(&mut self, node: Node<'_>) {
        match node {
            Node::Statement(statement) if matches!(statement.kind, StatementKind::Include(_)) => {
                self.extend_run(statement.span, FoldKind::Includes);
            }
            Node::Statement(_) | Node::Item(_) => self.code(node.span()),
            Node::Expr(value)
                if matches!(value.kind, ExprKind::List(_) | ExprKind::TypedList(_) | ExprKind::Code(_)) =>
            {
                self.code(value.span);
            }
            _ => {}
        }
    }

    /// Adds a fold for code. If its last line only closes brackets, that line stays visible.
    fn code(&mut self, span: Span) {
        let lines = self.source.lines();
        let (first_line, last_line) = (lines.line(span.start), lines.line(span.end));
        if first_line < last_line {
            let last = self.source.slice(Span::new(lines.line_span(last_line).start, span.end));
            let only_closes = last.chars().all(|character| "}])>; \t".contains(character));
            self.folds.push(Fold { first_line, last_line: last_line - u32::from(only_closes), kind: FoldKind::Code });
        }
    }

    /// Extends the previous fold if it has the same kind and ends on the line above. Otherwise starts a new fold.
    fn extend_run(&mut self, span: Span, kind: FoldKind) {
        let (first_line, last_line) = (self.source.lines().line(span.start), self.source.lines().line(span.end));
        match self.folds.last_mut() {
            Some(run) if run.kind == kind && run.last_line + 1 == first_line => run.last_line = last_line,
            _ => self.folds.push(Fold { first_line, last_line, kind }),
        }
    }

    fn comments_and_regions(&mut self) {
        let (source, lines) = (self.source, self.source.lines());
        let (mut open_regions, mut previous_end) = (Vec::new(), None);
        for token in tokens(source.text()) {
            if token.kind.is_comment() && previous_end.is_none_or(|end| lines.line(end) < lines.line(token.span.start))
            {
                self.extend_run(token.span, FoldKind::Comment);
            } else if token.kind == TokenKind::Directive {
                let (directive, line) = (source.slice(token.span), lines.line(token.span.start));
                if matches!(directive, "#else" | "#endif")
                    && let Some(first_line) = open_regions.pop()
                {
                    self.folds.push(Fold { first_line, last_line: line.saturating_sub(1), kind: FoldKind::Region });
                }
                if matches!(directive, "#ifdef" | "#ifndef" | "#else") {
                    open_regions.push(line);
                }
            }
            previous_end = Some(token.span.end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::FoldKind::*;
    use super::*;

    #[track_caller]
    fn check(source: &str, expected: &[(u32, u32, FoldKind)]) {
        for ending in ["\n", "\r\n"] {
            let fixture = Fixture::new(&source.replace('\n', ending));
            let found = folds(fixture.unit(), fixture.file);
            assert_eq!(found.iter().map(|it| (it.first_line, it.last_line, it.kind)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_closing_line_stays_visible() {
        check("class A {\n  list<int> l = [\n    1,\n    2];\n}\ndef a;", &[(0, 3, Code), (1, 3, Code)]);
        check("def a {\n}\n", &[]);
    }

    #[test]
    fn folds_runs_of_comments_and_includes() {
        check("// é\n// b\n\n/* c\n*/\ndef a; // d\n// e\n", &[(0, 1, Comment), (3, 4, Comment)]);
        check("include \"a.td\"\ninclude \"b.td\"\n\ninclude \"c.td\"\n", &[(0, 1, Includes)]);
    }

    #[test]
    fn folds_each_branch_of_a_directive() {
        check("#ifdef A\ndef a;\n#else\ndef b;\n#endif\n#endif\n", &[(0, 1, Region), (2, 3, Region)]);
    }
}
