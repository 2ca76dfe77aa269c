//! The outline of one file, as a tree of its declarations. It needs only the AST.

use std::sync::Arc;

use tdlens_syntax::ast::{ClassRef, Expr, Item, ItemKind, Statement, StatementKind};
use tdlens_syntax::{FileId, Source, Span, Unit};

use super::Kind;
use super::describe::excerpt;
use super::resolve::name_span;

const LABEL_WIDTH: usize = 60;

pub struct OutlineItem {
    pub name: String,
    pub kind: Kind,
    pub detail: Option<String>,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<OutlineItem>,
}

pub fn outline(unit: &Unit, file: FileId) -> Vec<OutlineItem> {
    Outliner(unit.source(file)).statements(&unit.file(file).statements)
}

struct Outliner<'a>(&'a Source);

impl Outliner<'_> {
    fn statements(&self, statements: &[Arc<Statement>]) -> Vec<OutlineItem> {
        let mut items = Vec::new();
        for statement in statements {
            let inner = statement.blocks().flat_map(|block| self.statements(&block.statements));
            // The parser's repair of a broken statement may have inserted an empty name.
            match self.statement(statement).filter(|item| !item.name.is_empty()) {
                Some(mut item) => {
                    item.children.extend(inner);
                    items.push(item);
                }
                // A `let` or an `if` gets no item, because nesting would only hide the names inside it.
                None => items.extend(inner),
            }
        }
        items
    }

    fn statement(&self, statement: &Statement) -> Option<OutlineItem> {
        let item = |kind, name, detail| self.item(kind, statement.span, name, detail);
        Some(match &statement.kind {
            StatementKind::Class(it) => {
                OutlineItem { children: self.body(&it.body), ..item(Kind::Class, it.name.span, span_of(&it.parents)) }
            }
            StatementKind::Def(it) => {
                OutlineItem { children: self.body(&it.body), ..self.def(Kind::Def, statement, &it.name, &it.parents) }
            }
            StatementKind::Defm(it) => self.def(Kind::Defm, statement, &it.name, &it.parents),
            StatementKind::Multiclass(it) => item(Kind::Multiclass, it.name.span, span_of(&it.parents)),
            StatementKind::Defvar(it) => item(Kind::Variable, it.name.span, Some(it.value.span)),
            StatementKind::Deftype(it) => item(Kind::TypeAlias, it.name.span, Some(it.ty.span)),
            StatementKind::Defset(it) => item(Kind::Defset, it.name.span, Some(it.ty.span)),
            StatementKind::Foreach(it) => {
                let ranges =
                    it.ranges.iter().map(|range| range.start.span.to(range.end.as_ref().unwrap_or(&range.start).span));
                let name = Span::new(statement.span.start, it.variable.span.end);
                item(Kind::Block, name, ranges.reduce(Span::to))
            }
            StatementKind::Broken(it) if it.repair().is_none() => {
                let kind = match it.keyword?.symbol.as_str() {
                    "class" => Kind::Class,
                    "def" => Kind::Def,
                    "defm" => Kind::Defm,
                    "multiclass" => Kind::Multiclass,
                    "defvar" => Kind::Variable,
                    "defset" => Kind::Defset,
                    "deftype" => Kind::TypeAlias,
                    _ => return None,
                };
                item(kind, it.name?.span, None)
            }
            _ => return None,
        })
    }

    /// The item for a `def` or `defm`. A nameless one is labelled with its parents and their arguments.
    fn def(&self, kind: Kind, statement: &Statement, name: &Option<Expr>, parents: &[ClassRef]) -> OutlineItem {
        let mut item = self.item(kind, statement.span, name_span(statement), span_of(parents));
        if name.as_ref().is_none_or(|name| self.0.slice(name.span) == "\"\"") {
            item.name = item.detail.take().unwrap_or(item.name);
        }
        item
    }

    fn body(&self, items: &[Item]) -> Vec<OutlineItem> {
        let named = items.iter().filter_map(|item| match &item.kind {
            ItemKind::Field(it) => Some(self.item(Kind::Field, item.span, it.name.span, Some(it.ty.span))),
            ItemKind::Defvar(it) => Some(self.item(Kind::Variable, item.span, it.name.span, Some(it.value.span))),
            _ => None,
        });
        named.collect()
    }

    fn item(&self, kind: Kind, span: Span, name_span: Span, detail: Option<Span>) -> OutlineItem {
        let detail = detail.filter(|span| span.start < span.end).map(|span| excerpt(self.0, span, LABEL_WIDTH));
        let name = excerpt(self.0, name_span, 4 * LABEL_WIDTH);
        OutlineItem { name, kind, detail, span, name_span, children: Vec::new() }
    }
}

fn span_of(parents: &[ClassRef]) -> Option<Span> {
    Some(parents.first()?.span.to(parents.last()?.span))
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    fn print(items: &[OutlineItem]) -> String {
        let printed = items.iter().map(|item| {
            assert!(item.span.covers(item.name_span));
            let detail = item.detail.as_ref().map_or(String::new(), |detail| format!(" ({detail})"));
            let children =
                if item.children.is_empty() { String::new() } else { format!(" [{}]", print(&item.children)) };
            format!("{:?} {}{detail}{children}", item.kind, item.name)
        });
        printed.collect::<Vec<_>>().join(", ")
    }

    #[track_caller]
    fn check(source: &str, expected: &str) {
        let fixture = Fixture::new(source);
        assert_eq!(print(&outline(fixture.unit(), fixture.file)), expected);
    }

    #[test]
    fn nests_what_has_a_name() {
        check("class A<int n> : B<n> { int x; let y = 1; }", "Class A (B<n>) [Field x (int)]");
        check("multiclass M { def a; defm b : N; }", "Multiclass M [Def a, Defm b (N)]");
        check("foreach i = 0...3 in def a # i;", "Block foreach i (0...3) [Def a # i]");
        check(
            "defset list<A> s = { defvar v = 1; } deftype T = int;",
            "Defset s (list<A>) [Variable v (1)], TypeAlias T (int)",
        );
    }

    #[test]
    fn looks_through_let_and_if() {
        check("let x = 1 in { def a; if 1 then def b; else def c; }", "Def a, Def b, Def c");
    }

    #[test]
    fn nameless_defs_go_by_their_parents() {
        check("def : Pat<\"é\", // why\n   1>; defm \"\" : M; def;", "Def Pat<\"é\", 1>, Defm M, Def def");
    }

    #[test]
    fn a_half_typed_statement_keeps_its_name() {
        check("class A : ;\ndef b : A<\ndef c;", "Class A, Def b (A<), Def c");
    }
}
