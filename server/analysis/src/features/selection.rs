//! Selection ranges: the nested spans through which the editor expands a selection.

use tdlens_syntax::visit::{Node, path_to};
use tdlens_syntax::{FileId, Span, TokenKind, Unit, tokens};

/// The spans around the offset, innermost first. The list is never empty.
pub fn selection_ranges(unit: &Unit, file: FileId, offset: u32) -> Vec<Span> {
    let source = unit.source(file);
    let whole = source.span();
    let mut spans: Vec<_> = path_to(&unit.file(file).statements, offset).into_iter().map(Node::span).collect();

    // The AST has no nodes for names and brackets, or inside an unrepaired statement, so add spans from the tokens.
    let outermost = spans.first().copied().unwrap_or(source.lines().line_span(source.lines().line(offset)));
    let mut openers = Vec::new();
    for token in tokens(source.slice(outermost)) {
        use TokenKind::*;
        let span = Span::new(outermost.start + token.span.start, outermost.start + token.span.end);
        match token.kind {
            LeftBrace | LeftBracket | LeftParen | Less => openers.push(span),
            RightBrace | RightBracket | RightParen | Greater => spans.extend(openers.pop().map(|open| open.to(span))),
            StringLiteral if token.flaw.is_none() => spans.extend([Span::new(span.start + 1, span.end - 1), span]),
            kind if kind.is_keyword() || kind.spelling().is_none() => spans.push(span),
            _ => {}
        }
        if span.start > offset && openers.first().is_none_or(|open| open.start > offset) {
            break;
        }
    }
    spans.retain(|span| span.touches(offset));
    spans.sort_by_key(|span| (span.range().len(), span.end == offset));

    let mut nested: Vec<Span> = Vec::new();
    for span in spans.into_iter().chain([whole]) {
        if nested.last().is_none_or(|&inner| span != inner && span.covers(inner)) {
            nested.push(span);
        }
    }
    nested
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    #[track_caller]
    fn check(source: &str, expected: &[&str]) {
        let fixture = Fixture::new(source);
        let spans = selection_ranges(fixture.unit(), fixture.file, fixture.offset);
        let (whole, inner) = spans.split_last().unwrap();
        assert_eq!(*whole, fixture.whole());
        assert_eq!(inner.iter().map(|&span| fixture.source().slice(span)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn grows_through_values_items_and_statements() {
        let (item, body) = ("let x = [\"é\"];", "{ let x = [\"é\"]; }");
        let expected = ["é", "\"é\"", "[\"é\"]", "x = [\"é\"]", item, body, &format!("def a {body}")];
        check("def a { let x = [\"$0é\"]; }\n", &expected);
        check("def a : Cl$0ass<1>;\n", &["Class", "Class<1>", "def a : Class<1>;"]);
    }

    #[test]
    fn works_in_broken_text_and_outside_statements() {
        check("def a : A<[b$0b, c] ;\n", &["bb", "[bb, c]", "A<[bb, c]", "def a : A<[bb, c] ;"]);
        check("def a;\n// no$0te\n", &["// note"]);
        check("$0", &[]);
    }
}
