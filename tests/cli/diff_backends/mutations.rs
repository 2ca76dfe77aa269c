//! Generates small edits of any TableGen text from its syntax tree.

use tdlens_syntax::ast::{Expr, ExprKind, Statement, StatementKind};
use tdlens_syntax::visit::{Node, walk};
use tdlens_syntax::{FileId, Span, Unit};

/// A span and its new text.
pub type Edit = (Span, String);

pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut edits = edits.to_vec();
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut text = text.to_owned();
    edits.iter().for_each(|(span, new)| text.replace_range(span.range(), new));
    text
}

fn each_node(text: &str, mut visit: impl FnMut(Node<'_>)) {
    let unit = Unit::from_texts(&[("main.td", text)]);
    walk(&unit.file(FileId::ROOT).statements, &mut |node| {
        visit(node);
        true
    });
}

/// All the mutations of the text, each with the name of its kind.
pub fn mutations(text: &str) -> Vec<(&'static str, Vec<Edit>)> {
    let mut found = Mutations { text, all: Vec::new() };
    let unit = Unit::from_texts(&[("main.td", text)]);
    found.siblings(STATEMENTS, unit.file(FileId::ROOT).statements.iter().map(|it| it.span).collect());
    each_node(text, |node| match node {
        Node::Statement(statement) => found.statement(statement),
        Node::Expr(expr) => found.expression(expr),
        _ => {}
    });
    found.all
}

/// The names of three kinds of mutation: swapping two neighbours, dropping an item, and duplicating an item.
type Kinds = [&'static str; 3];
const STATEMENTS: Kinds = ["swap statements", "drop statement", "repeat statement"];
const ITEMS: Kinds = ["swap fields", "drop field", "repeat field"];

struct Mutations<'a> {
    text: &'a str,
    all: Vec<(&'static str, Vec<Edit>)>,
}

impl Mutations<'_> {
    fn at(&self, span: Span) -> String {
        self.text[span.range()].to_owned()
    }

    fn replace(&mut self, kind: &'static str, span: Span, new: String) {
        self.all.push((kind, vec![(span, new)]));
    }

    fn swaps(&mut self, kind: &'static str, spans: &[Span]) {
        for pair in spans.windows(2) {
            self.all.push((kind, vec![(pair[0], self.at(pair[1])), (pair[1], self.at(pair[0]))]));
        }
    }

    fn siblings(&mut self, [swap, drop, repeat]: Kinds, spans: Vec<Span>) {
        self.swaps(swap, &spans);
        for span in spans {
            self.replace(drop, span, String::new());
            if !self.at(span).starts_with("def ") || self.at(span).starts_with("def :") {
                self.replace(repeat, span, self.at(span).repeat(2));
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        for block in statement.blocks().filter(|block| block.braced) {
            self.siblings(STATEMENTS, block.statements.iter().map(|it| it.span).collect());
        }
        let (parents, items) = match &statement.kind {
            StatementKind::Class(class) => (&class.parents, &class.body),
            StatementKind::Def(def) => (&def.parents, &def.body),
            _ => return,
        };
        self.swaps("swap parents", &Vec::from_iter(parents.iter().map(|it| it.span)));
        self.siblings(ITEMS, items.iter().map(|it| it.span).collect());
    }

    fn expression(&mut self, expr: &Expr) {
        let (span, written) = (expr.span, self.at(expr.span));
        match &expr.kind {
            ExprKind::Int(number) => self.replace("change number", span, (number ^ 1).to_string()),
            ExprKind::String(text) => {
                self.replace("add space", span, format!("{} \"", &written[..written.len() - 1]));
                self.replace("make code", span, format!("[{{{text}}}]"));
            }
            ExprKind::Code(text) => self.replace("add space", span, format!("[{{{text} }}]")),
            ExprKind::List(elements) => {
                self.swaps("swap elements", &Vec::from_iter(elements.iter().map(|it| it.span)));
                if let Some((first, rest)) = elements.split_first() {
                    let rest = Vec::from_iter(rest.iter().map(|it| self.at(it.span)));
                    self.replace("drop element", span, format!("[{}]", rest.join(", ")));
                    self.replace("repeat element", first.span, format!("{0}, {0}", self.at(first.span)));
                }
            }
            ExprKind::Dag(dag) => {
                let values = dag.arguments.iter().filter_map(|argument| argument.value.as_ref());
                self.swaps("swap operands", &Vec::from_iter(values.map(|it| it.span)));
            }
            _ => {}
        }
    }
}

/// Moves each literal and each `Class<arguments>` that a top-level `def` passes or sets into a `defvar` above the def.
pub fn with_defvars(text: &str) -> String {
    let (unit, mut edits) = (Unit::from_texts(&[("main.td", text)]), Vec::new());
    let statements = unit.file(FileId::ROOT).statements.iter();
    for statement in statements.filter(|statement| matches!(statement.kind, StatementKind::Def(_))) {
        let mut defvars = String::new();
        Node::Statement(statement).walk(&mut |node| {
            let Node::Expr(Expr { span, kind }) = node else { return true };
            let is_moved =
                matches!(kind, ExprKind::Int(_) | ExprKind::String(_) | ExprKind::Code(_) | ExprKind::Instance(_));
            if is_moved {
                defvars += &format!("defvar moved{} = {};\n", span.start, &text[span.range()]);
                edits.push((*span, format!("moved{}", span.start)));
            }
            matches!(kind, ExprKind::List(_) | ExprKind::Dag(_))
        });
        edits.push((Span::new(statement.span.start, statement.span.start), defvars));
    }
    apply(text, &edits)
}

/// Puts a comment and a line break before each statement, field and template argument.
pub fn with_comments(text: &str) -> String {
    let mut edits = Vec::new();
    each_node(text, |node| {
        if let Node::Statement(_) | Node::Item(_) | Node::Argument(_) = node {
            edits.push((Span::new(node.span().start, node.span().start), "/* a note */ // and another\n\t".to_owned()));
        }
    });
    apply(text, &edits)
}
