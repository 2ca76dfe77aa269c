//! Signature help for template arguments and for the operands of operators.

use tdlens_syntax::{Operand, Source, Span};

use super::context::{Bracket, Context};
use super::describe::{documentation, parameter};
use super::language_help;
use crate::Analysis;

/// `parameters` are byte ranges in `label`. `documentation` is Markdown.
pub struct SignatureHelp {
    pub label: String,
    pub parameters: Vec<Span>,
    pub active: Option<usize>,
    pub documentation: Option<String>,
}

/// `offset` is in `current`, which may be newer than the analysis.
pub fn signature_help(analysis: &Analysis, current: &Source, offset: u32) -> Option<SignatureHelp> {
    let context = Context::new(&analysis.records, current.text(), offset);
    context.brackets.iter().rev().find_map(|it| of_template(&context, it).or_else(|| of_operator(&context, it)))
}

fn of_template(context: &Context<'_>, bracket: &Bracket) -> Option<SignatureHelp> {
    let (template, unit) = (context.template(bracket)?, context.records.unit());
    let written: Vec<_> = template.parameters.iter().map(|each| parameter(unit, each)).collect();
    let (label, parameters) = join(format!("{}<", template.name), &written, ">");
    let documentation = documentation(unit, template.location);
    Some(SignatureHelp { label, parameters, active: template.active, documentation })
}

fn of_operator(context: &Context<'_>, bracket: &Bracket) -> Option<SignatureHelp> {
    let operator = context.operator(bracket.opener)?.0;
    let (facts, position) = (operator.facts(), bracket.position());
    let (head, operands) = (language_help::head(operator) + "(", language_help::operands(operator));
    let (label, parameters) = join(head, &operands, &format!(") -> {}", facts.result));
    let active = match facts.operands.iter().position(|&operand| operand == Operand::More) {
        Some(more) => Some(position.min(more)),
        None => Some(position).filter(|&position| position < operands.len()),
    };
    Some(SignatureHelp { label, parameters, active, documentation: Some(language_help::of_operator(operator)) })
}

fn join(mut label: String, parts: &[impl AsRef<str>], end: &str) -> (String, Vec<Span>) {
    let mut spans = Vec::new();
    for part in parts {
        label += if spans.is_empty() { "" } else { ", " };
        spans.push(Span::new(label.len() as u32, (label.len() + part.as_ref().len()) as u32));
        label += part.as_ref();
    }
    (label + end, spans)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Fixture, with_insertions};
    use super::*;

    const PRELUDE: &str =
        "class A<string s = \"é\", list<int> l = []>; class M<bit c>; multiclass M<int m> { def a; }\n";

    /// In `expected`, `«` and `»` enclose the active parameter.
    #[track_caller]
    fn check(source: &str, expected: &str) {
        let fixture = Fixture::new(&format!("{PRELUDE}{source}"));
        let label = signature_help(&fixture.analysis, fixture.source(), fixture.offset).map(|help| {
            let active = help.active.map(|index| help.parameters[index]).into_iter();
            with_insertions(&help.label, active.flat_map(|span| [(span.start, "«".into()), (span.end, "»".into())]))
        });
        assert_eq!(label.unwrap_or_default(), expected);
    }

    #[test]
    fn follows_the_arguments_of_a_template() {
        check("def : A<$0", "A<«string s = \"é\"», list<int> l = []>");
        check("def : A<\"a, b\", [1, 2$0", "A<string s = \"é\", «list<int> l = []»>");
        check("def : A<l = $0>;", "A<string s = \"é\", «list<int> l = []»>");
        check("def : A<\"\", [], $0", "A<string s = \"é\", list<int> l = []>");
    }

    #[test]
    fn tells_a_multiclass_from_a_class() {
        check("defm : M<$0", "M<«int m»>");
        check("defm : M<M<$0", "M<«bit c»>");
        check("def : M<$0", "M<«bit c»>");
    }

    #[test]
    fn follows_the_operands_of_an_operator() {
        check("def : A<!if(1, $0", "!if(test, «then», else) -> value");
        check("defvar v = !add(1, 2, 3, $0", "!add(a, b, «...») -> int");
        check("defvar v = !switch(1, 1: 2, 3: 4, $0", "!switch(key, case: value, «...», default) -> value");
        check("defvar v = !cast<A>($0", "!cast<type>(«value») -> type");
    }

    #[test]
    fn is_silent_elsewhere() {
        check("def : A<\"\"> $0", "");
        check("def : A<\nclass A<$0", "");
        check("def : Unknown<$0", "");
    }
}
