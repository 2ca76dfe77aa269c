//! Inlay hints: the names of template arguments, how many records a statement yields, and what a value means.

use tdlens_records::{Parameter, Records};
use tdlens_syntax::ast::{ClassRef, Statement, StatementKind};
use tdlens_syntax::visit::{Node, walk};
use tdlens_syntax::{FileId, Location, Source, Span, TokenKind, tokens};

use super::expansion::expansions;
use crate::Analysis;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    ParameterName,
    ExpansionCount,
    /// The meaning of a value, as a family explains it.
    Meaning,
}

/// A parameter's name is shown before its argument. Other hints are shown after the text that they describe.
pub struct InlayHint {
    pub offset: u32,
    pub label: String,
    pub kind: HintKind,
}

pub fn inlay_hints(analysis: &Analysis, file: FileId, within: Span) -> Vec<InlayHint> {
    let (records, source) = (&analysis.records, analysis.unit().source(file));
    let mut hints = Vec::new();
    // The parents of the statement being walked, if they may be multiclasses.
    let mut multiclasses: &[ClassRef] = &[];
    walk(&analysis.unit().file(file).statements, &mut |node| {
        match node {
            Node::Statement(Statement { kind: StatementKind::Defm(it), .. }) => multiclasses = &it.parents,
            Node::Statement(Statement { kind: StatementKind::Multiclass(it), .. }) => multiclasses = &it.parents,
            Node::ClassRef(template) if !template.arguments.is_empty() => {
                let position = multiclasses.iter().position(|parent| parent.span == template.span);
                let parameters = parameters(records, template.name.symbol.as_str(), position);
                hints.extend(argument_names(source, template, &parameters));
            }
            _ => {}
        }
        node.span().start <= within.end && within.start <= node.span().end
    });
    hints.extend(expansions(analysis, file).into_iter().map(|expansion| InlayHint {
        offset: header_end(source, expansion.statement),
        label: expansion.amount,
        kind: HintKind::ExpansionCount,
    }));
    let labels = analysis.families.labels(records, Location { file, span: within }).into_iter();
    hints.extend(labels.map(|it| InlayHint { offset: it.location.span.end, label: it.text, kind: HintKind::Meaning }));
    hints.retain(|hint| within.touches(hint.offset));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// The parameters of the class or multiclass `name`. If it is a parent of a `defm` or multiclass, `position` is its
/// index among the parents. The first such parent is a multiclass, and the others may also be classes.
fn parameters<'a>(records: &'a Records, name: &str, position: Option<usize>) -> Vec<Parameter<'a>> {
    let of_class = records.class(name).filter(|_| position != Some(0)).map(|class| class.parameters());
    of_class.or_else(|| position.and(records.multiclass(name)).map(|it| it.parameters())).unwrap_or_default()
}

fn argument_names(source: &Source, template: &ClassRef, parameters: &[Parameter<'_>]) -> Vec<InlayHint> {
    let positional = template.arguments.iter().take_while(|argument| argument.name.is_none()).zip(parameters);
    let unclear = positional.filter(|(argument, parameter)| {
        let last_name = source.slice(argument.value.span).rsplit('.').next().unwrap_or_default();
        !last_name.trim_matches('_').eq_ignore_ascii_case(parameter.name.trim_matches('_'))
    });
    let hints = unclear.map(|(argument, parameter)| InlayHint {
        offset: argument.value.span.start,
        label: format!("{}:", parameter.name),
        kind: HintKind::ParameterName,
    });
    hints.collect()
}

/// The offset after the `;` or `{` that ends a statement's header, or after the `in` of a loop without braces.
fn header_end(source: &Source, statement: &Statement) -> u32 {
    let last_part = match &statement.kind {
        StatementKind::Foreach(it) => it.ranges.last().map(|range| range.end.as_ref().unwrap_or(&range.start).span),
        StatementKind::Def(it) => it.parents.last().map(|parent| parent.span),
        _ => None,
    };
    let Some(Span { end: from, .. }) = last_part else { return statement.span.end };
    let marks = tokens(source.slice(Span::new(from, statement.span.end))).filter(|token| !token.kind.is_comment());
    let mut end = from;
    for token in marks {
        match token.kind {
            TokenKind::LeftBrace | TokenKind::Semicolon => return from + token.span.end,
            TokenKind::In | TokenKind::RightBrace => end = from + token.span.end,
            _ => break,
        }
    }
    end
}

#[cfg(test)]
mod tests {
    use super::super::testing::{DXIL, Fixture, with_insertions};
    use super::*;

    /// Hints are written as `‹label›`. They are requested for the text from the cursor to the end.
    #[track_caller]
    fn check(expected: &str) {
        let fixture = Fixture::new(&expected.split(['‹', '›']).step_by(2).collect::<String>());
        let hints = inlay_hints(&fixture.analysis, fixture.file, Span { start: fixture.offset, ..fixture.whole() });
        let hints = hints.into_iter().map(|hint| (hint.offset, format!("‹{}›", hint.label)));
        assert_eq!(with_insertions(fixture.source().text(), hints), expected.replace("$0", ""));
    }

    #[test]
    fn names_positional_arguments() {
        check("class A<string s, int b = 0>; def : A<‹s:›\"é\", b = 2>; defvar v = [A<‹s:›\"\", ‹b:›1, 2>];");
        check("class M<int c>; multiclass M<int m> { def a; } class C<int n>; defm : M<‹m:›1>, C<‹n:›2>;‹1 record›");
        check("class A<int n>; def : A<1>; $0def : A<‹n:›2>; def : Unknown<3>;");
    }

    #[test]
    fn says_nothing_that_the_argument_says() {
        check("class A<int _size> { int Size = _size; } class B<int size, A a> : A<size> { A b = A<a.Size>; }");
    }

    #[test]
    fn counts_what_a_statement_yields() {
        check("foreach i = {0-2} in {‹6 records›\n  foreach j = [0, 1] in‹6 records›\n def a#i#j;\n}");
        check("class A; multiclass M { def a { A x = A<>; } def b; } defm x : M;‹2 records›");
        check(&format!(
            "{DXIL}$0def Sin : DXILOp<‹number:›13, ‹family:›unary> {{‹1 declaration› let result = FloatTy; let stages = []; }}"
        ));
    }
}
