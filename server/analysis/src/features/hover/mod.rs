//! Hover. It shows a name's declaration, its doc comment, what a family says about it, and what it evaluates to.
//!
//! Start with [`hover`], which fills a `Page` with blocks of Markdown. `evaluated.rs` makes the blocks that show
//! values.

mod evaluated;
#[cfg(test)]
mod tests;

use tdlens_families::prose::commas;
use tdlens_families::{HoverTarget, markdown};
use tdlens_records::{Record, Reference, Role, TargetKind};
use tdlens_syntax::ast::{ExprKind, Statement, StatementKind};
use tdlens_syntax::visit::{Node, path_to, statements};
use tdlens_syntax::{FileId, Location, Span, TokenKind, Unit, tokens};

use super::describe::{LINE_WIDTH, class_names, count, def_header, documentation, excerpt, template, with_parents};
use super::language_help;
use super::links::include_links;
use super::resolve::{def_named_by_string, makers, name_span, references_at};
use crate::Analysis;

const NAME_HELP: &str =
    "In a class, the name of the def being built. In a multiclass, the name of the `defm` that uses it.";

pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

pub fn hover(analysis: &Analysis, file: FileId, offset: u32) -> Option<Hover> {
    let nodes = path_to(&analysis.unit().file(file).statements, offset);
    let mut page = Page { analysis, unit: analysis.unit(), file, nodes: &nodes, blocks: Vec::new() };
    let references = references_at(&analysis.records, file, offset);
    let is_use = |each: &&Reference<'_>| (each.target.kind, each.role) != (TargetKind::Def, Role::Declaration);
    let span = match references.iter().find(is_use) {
        Some(reference) => page.reference(reference).map(|()| reference.location.span),
        None => page
            .value(offset)
            .or_else(|| page.joining(offset))
            .or_else(|| page.statement(offset))
            .or_else(|| page.include(offset)),
    };
    let explanation = analysis.families.explain(&analysis.records, Location { file, span: Span::new(offset, offset) });
    let span = span.or(explanation.as_ref().map(|it| it.span));
    page.blocks.splice(0..0, explanation.map(|it| it.markdown));
    Some(Hover { span: span?, markdown: page.blocks.join("\n\n") })
}

/// The hover text of a record, for a name in C++ or IR. It ends with the record's file and line.
pub(super) fn of_record<'a>(analysis: &'a Analysis, record: Record<'a>) -> String {
    let (unit, at) = (analysis.unit(), record.location());
    let mut page = Page { analysis, unit, file: at.file, nodes: &[], blocks: Vec::new() };
    page.record(record);
    page.blocks.push(page.place(at));
    page.blocks.join("\n\n")
}

struct Page<'a> {
    analysis: &'a Analysis,
    unit: &'a Unit,
    file: FileId,
    /// The syntax nodes around the cursor, outermost first.
    nodes: &'a [Node<'a>],
    blocks: Vec<String>,
}

impl<'a> Page<'a> {
    fn code(&mut self, text: &str) {
        self.blocks.push(markdown::fenced("tablegen", text));
    }

    /// Adds a block of values, unless the declaration in the first block already shows the same value.
    fn add_values(&mut self, block: Option<String>) {
        let code = |block: &str| Some(block.strip_prefix("```tablegen")?.split_whitespace().collect::<String>());
        let declaration = self.blocks.first().and_then(|block| code(block)).unwrap_or_default();
        self.blocks.extend(block.filter(|block| code(block).is_none_or(|value| !declaration.ends_with(&value))));
    }

    fn here(&self, span: Span) -> Location {
        Location { file: self.file, span }
    }

    fn place(&self, at: Location) -> String {
        markdown::code(&self.unit.file_and_line(at))
    }

    fn written(&self, file: FileId, span: Span) -> String {
        excerpt(self.unit.source(file), span, 3 * LINE_WIDTH)
    }

    fn family_text(&self, target: HoverTarget<'_>) -> Option<String> {
        self.analysis.families.hover(&self.analysis.records, target)
    }

    fn reference(&mut self, reference: &Reference<'a>) -> Option<()> {
        let (records, unit, declaration) = (&self.analysis.records, self.unit, reference.target.declaration);
        let name = unit.text(declaration);
        match reference.target.kind {
            TargetKind::Def => self.record(records.record(reference.target.record?)),
            TargetKind::Class => {
                let class = records.class(name)?;
                let head = format!("class {}", template(unit, name, &class.parameters()));
                self.code(&with_parents(head, &class_names(&class.parents())));
                self.blocks.extend(documentation(unit, class.location()));
                self.blocks.extend(self.family_text(HoverTarget::Class(class)));
                let def = self.nameless_def_of(reference.location.span);
                self.blocks.extend(def.and_then(|def| self.family_text(HoverTarget::Statement(def))));
                let (fields, defs) = (count(class.fields().len(), "field"), count(class.instances().len(), "record"));
                self.blocks.push(format!("{} · {fields} · {defs}", self.place(class.location())));
            }
            TargetKind::Multiclass => {
                let multiclass = records.multiclass(name)?;
                let parents = commas(multiclass.parents().iter().map(|parent| parent.name()));
                let head = format!("multiclass {}", template(unit, name, &multiclass.parameters()));
                self.code(&with_parents(head, &parents));
                self.blocks.extend(documentation(unit, declaration));
                self.blocks.push(self.place(declaration));
            }
            TargetKind::Field => {
                self.declaration(declaration, "Field");
                self.add_values(evaluated::field(records, self.file, self.nodes, name));
            }
            TargetKind::Parameter => self.declaration(declaration, "Template argument"),
            TargetKind::TypeAlias => self.declaration(declaration, ""),
            TargetKind::Variable | TargetKind::LoopVariable | TargetKind::Defset => {
                let ty = reference.ty.map_or(String::new(), |ty| format!("{ty} "));
                let head = self.head(declaration).unwrap_or(format!("{ty}{name}"));
                self.code(&head);
                self.blocks.extend(documentation(unit, declaration).filter(|_| self.head(declaration).is_some()));
                self.add_values(evaluated::variable(records, reference.target));
            }
        }
        Some(())
    }

    /// The enclosing `def`, if it has no name and `parent` is its first parent. Such a def has no name to hover over,
    /// so its first parent stands in.
    fn nameless_def_of(&self, parent: Span) -> Option<Location> {
        let statement = statements(self.nodes).next()?;
        let StatementKind::Def(def) = &statement.kind else { return None };
        (def.name.is_none() && def.parents.first()?.name.span == parent).then(|| self.here(statement.span))
    }

    /// The text that declares a name, without a body. `None` for the variable of an operator.
    fn head(&self, declaration: Location) -> Option<String> {
        let span = match *self.unit.nodes_at(declaration).iter().rfind(|node| !matches!(node, Node::Type(_)))? {
            Node::Statement(Statement { span, kind: StatementKind::Defset(it) }) => {
                Span { end: it.name.span.end, ..*span }
            }
            Node::Statement(Statement { span, kind: StatementKind::Foreach(it) }) => {
                Span { end: it.body.statements.first().map_or(span.end, |first| first.span.start), ..*span }
            }
            Node::Expr(_) => return None,
            node => node.span(),
        };
        let head = self.written(declaration.file, span);
        Some(head.trim_end_matches([';', '{', ' ']).trim_end_matches(" in").to_owned())
    }

    fn declaration(&mut self, declaration: Location, role: &str) {
        self.code(&self.head(declaration).unwrap_or_else(|| self.unit.text(declaration).to_owned()));
        self.blocks.extend(documentation(self.unit, declaration));
        let owner = self.unit.statement_at(declaration).and_then(|statement| match &statement.kind {
            StatementKind::Class(_) | StatementKind::Multiclass(_) => Some(name_span(statement)),
            StatementKind::Def(it) => Some(it.name.as_ref()?.span),
            _ => None,
        });
        let place = self.place(declaration);
        self.blocks.push(match owner {
            Some(span) => format!("{role} of {} · {place}", markdown::code(&self.written(declaration.file, span))),
            None => place,
        });
    }

    fn record(&mut self, record: Record<'a>) {
        let makers = makers(self.unit, record);
        self.code(&def_header(record));
        self.blocks.extend(makers.iter().find_map(|&at| documentation(self.unit, at)));
        self.blocks.extend(self.family_text(HoverTarget::Record(record)));
        if makers.len() > 1 {
            let steps = makers.iter().filter_map(|&at| {
                let head = self.written(at.file, Span { end: at.span.end, ..self.unit.statement_at(at)?.span });
                Some(format!("{} ({})", markdown::code(&head), self.place(at)))
            });
            self.blocks.push(format!("Made by {}", steps.collect::<Vec<_>>().join(" → ")));
        }
        self.blocks.extend(evaluated::fields(self.analysis, record));
    }

    /// Describes an operator, `NAME`, the string in a `!cast`, or a string that names a family's function.
    fn value(&mut self, offset: u32) -> Option<Span> {
        if let Some((span, record)) = def_named_by_string(&self.analysis.records, self.nodes) {
            self.record(record);
            return Some(span);
        }
        let Some(Node::Expr(value)) = self.nodes.last() else { return None };
        match &value.kind {
            ExprKind::Call(call) if call.name.span.touches(offset) => {
                let operator = call.operator?;
                self.code(&language_help::signature(operator));
                self.blocks.push(language_help::of_operator(operator));
                self.blocks.extend(evaluated::enclosing(&self.analysis.records, self.file, self.nodes));
                Some(call.name.span)
            }
            ExprKind::String(text) => {
                let functions = self.family_text(HoverTarget::Text(text))?;
                self.blocks.push(format!("{} has {functions}", markdown::code(text)));
                Some(value.span)
            }
            ExprKind::Identifier(name) if name.as_str() == "NAME" => {
                self.code("string NAME");
                self.blocks.push(NAME_HELP.to_owned());
                Some(value.span)
            }
            _ => None,
        }
    }

    /// Describes the word `append` or `prepend` in a `let`.
    fn joining(&mut self, offset: u32) -> Option<Span> {
        let Some(Node::Binding(binding)) = self.nodes.last() else { return None };
        let (span, joining) = (binding.mode?.span, binding.joining()?);
        span.touches(offset).then(|| {
            let name = binding.name.symbol.as_str();
            self.code(&format!("let {} {name} = value", joining.word()));
            self.blocks.push(language_help::of_joining(joining));
            self.blocks.extend(evaluated::field(&self.analysis.records, self.file, self.nodes, name));
            span
        })
    }

    /// Describes a `def`, `defm` or `foreach`, if the cursor is on its keyword or on the name of the def.
    fn statement(&mut self, offset: u32) -> Option<Span> {
        let statement = statements(self.nodes).next()?;
        let keyword = tokens(self.unit.text(self.here(statement.span))).next()?;
        let keyword_span = Span { end: statement.span.start + keyword.span.end, ..statement.span };
        let (span, head) = match statement.kind {
            StatementKind::Def(_) | StatementKind::Defm(_) => {
                let name = name_span(statement);
                (if keyword_span.touches(offset) { keyword_span } else { name }, keyword_span.to(name))
            }
            StatementKind::Foreach(ref it) => (keyword_span, keyword_span.to(it.variable.span)),
            _ => return None,
        };
        if !span.touches(offset) {
            return None;
        }
        let range = self.here(statement.span);
        let defs = self.analysis.records.defs_from(range);
        if let ([only], TokenKind::Def) = (&defs[..], keyword.kind) {
            self.record(*only);
            return Some(span);
        }
        self.code(&self.written(self.file, head));
        self.blocks.extend(documentation(self.unit, range));
        self.blocks.extend(self.family_text(HoverTarget::Statement(range)));
        if self.analysis.records.is_complete() || !defs.is_empty() {
            self.blocks.push(evaluated::records(&defs));
        }
        Some(span)
    }

    fn include(&mut self, offset: u32) -> Option<Span> {
        let link = include_links(self.unit, self.file).into_iter().find(|link| link.span.touches(offset))?;
        self.blocks.push(markdown::code(&self.unit.source(link.target).path().to_string_lossy()));
        Some(link.span)
    }
}
