//! Changes to the text of an operation. Each is `None` where the text does not allow it.

use tdlens_records::{Record, Records};
use tdlens_syntax::ast::{Binding, Expr, ExprKind, Item, ItemKind, StatementKind};
use tdlens_syntax::visit::{Node, path_to};
use tdlens_syntax::{Edit, FileId, Location, Source, Span, TokenKind, tokens};

use super::locate::{Part, Text};
use super::model::{List, Operation, Position, Schema};
use super::table::Row;
use super::types::Type;

pub type Edits = Option<Vec<Edit>>;

/// The order in which LLVM writes an operation's fields.
const FIELDS: [&str; 8] =
    ["Doc", "LLVMIntrinsic", "intrinsics", "arguments", "result", "overloads", "stages", "attributes"];

/// All of the changes or none.
pub fn all(changes: impl IntoIterator<Item = Edits>) -> Edits {
    let mut edits = changes.into_iter().collect::<Option<Vec<_>>>()?.concat();
    edits.sort_by_key(|edit| edit.location);
    edits.dedup();
    let is_apart =
        |a: &Edit, b: &Edit| a.location.file != b.location.file || a.location.span.end <= b.location.span.start;
    edits.is_sorted_by(is_apart).then_some(edits)
}

fn edit(file: FileId, span: Span, text: impl Into<String>) -> Edits {
    Some(vec![Edit { location: Location { file, span }, text: text.into() }])
}

pub fn replace_at(location: Location, text: &str) -> Edits {
    edit(location.file, location.span, text)
}

impl Text<'_> {
    pub fn replace(self, part: Part, text: Option<String>) -> Edits {
        replace_at(self.exact(part)?, &text?)
    }

    /// Takes an element out of its list.
    pub fn remove(self, part: Part) -> Edits {
        remove(self.words.records, self.exact(part)?)
    }

    /// Adds to the end of a list.
    pub fn append(self, part: Part, text: Option<String>) -> Edits {
        append(self.words.records, self.exact(part)?, &text?)
    }

    /// Gives a field a new value in the operation's own body.
    pub fn set(self, field: &str, value: Option<String>) -> Edits {
        self.record.get(field).filter(|_| self.words.schema != Schema::Mapping)?;
        Body::of(self.words.records, self.record)?.set(field, &value?)
    }

    /// Deletes the `let` of a field from the operation's own body.
    pub fn unset(self, field: &str) -> Edits {
        Body::of(self.words.records, self.record)?.unset(field)
    }

    /// Changes types in place where each has a token of its own in the body, and else writes the field anew.
    pub fn retype(self, operation: &Operation, changes: &[(Position, Type)]) -> Edits {
        let in_place = |&(position, ty): &(Position, Type)| {
            let location = self.exact(Part::Type(position)).filter(|&it| self.record.statement().covers(it))?;
            let mut others = operation.types().filter(|&(other, _)| other != position);
            let is_shared = others.any(|(other, _)| self.exact(Part::Type(other)) == Some(location));
            replace_at(location, &self.words.ty(ty).filter(|_| !is_shared)?)
        };
        let new = |position| changes.iter().find(|&&(at, _)| at == position);
        let arguments = all(changes.iter().filter(|(at, _)| *at != Position::Result).map(in_place)).or_else(|| {
            let types = operation.types().filter(|&(at, _)| at != Position::Result);
            self.set("arguments", self.words.types(types.map(|(at, ty)| new(at).map_or(ty, |&(_, new)| new))))
        });
        let result = new(Position::Result).map(|it| in_place(it).or_else(|| self.set("result", self.words.ty(it.1))));
        all([arguments].into_iter().chain(result))
    }

    /// Gives the operation the one entry that DXIL has, from the version in which the operation starts.
    pub fn set_list(self, operation: &Operation, row: &Row, list: List) -> Edits {
        let start = [List::Stages, List::Overloads].into_iter().find_map(|list| operation.start(list));
        let version = start.map_or(row.since, |(_, version)| version.max(row.since));
        self.set(list.field(), self.words.list_of(row, list, version))
    }
}

/// The elements of the innermost written list that `is_it` accepts, among those around a location.
fn list_around(records: &Records, at: Location, is_it: impl Fn(&Expr, &[Expr]) -> bool) -> Option<&[Expr]> {
    path_to(&records.unit().file(at.file).statements, at.span.start).into_iter().rev().find_map(|node| {
        let Node::Expr(list) = node else { return None };
        let elements = match &list.kind {
            ExprKind::List(elements) => elements,
            ExprKind::TypedList(typed) => &typed.0,
            _ => return None,
        };
        is_it(list, elements).then_some(&elements[..])
    })
}

/// Adds to the properties of an intrinsic that lists its own.
pub fn add_property(records: &Records, intrinsic: Record<'_>, property: &str) -> Edits {
    records.def(property)?;
    let list = intrinsic.trace("IntrProperties")?.location();
    append(records, list, property).filter(|_| intrinsic.statement().covers(list))
}

fn append(records: &Records, list: Location, text: &str) -> Edits {
    match list_around(records, list, |it, _| it.span == list.span)?.last() {
        Some(last) => edit(list.file, Span::new(last.span.end, last.span.end), format!(", {text}")),
        None => edit(list.file, Span::new(list.span.start + 1, list.span.start + 1), text),
    }
}

fn remove(records: &Records, element: Location) -> Edits {
    let Location { file, span } = element;
    let elements = list_around(records, element, |_, elements| elements.iter().any(|it| it.span == span))?;
    let index = elements.iter().position(|it| it.span == span)?;
    let source = records.unit().source(file);
    let gap = match (index.checked_sub(1), elements.get(index + 1)) {
        (_, Some(next)) => Span::new(span.end, next.span.start),
        (Some(before), None) => Span::new(elements[before].span.end, span.start),
        (None, None) => {
            let rest = tokens(&source.text()[span.end as usize..]).find(|it| !is_comment(it.kind))?;
            Span::new(span.end, span.end + if rest.kind.spelling() == Some(",") { rest.span.end } else { 0 })
        }
    };
    let between: Vec<_> = tokens(source.slice(gap)).collect();
    if between.len() <= 1 {
        return edit(file, span.to(gap), "");
    }
    let comma = between.iter().find(|it| it.kind.spelling() == Some(","))?.span;
    all([edit(file, span, ""), edit(file, Span::new(gap.start + comma.start, gap.start + comma.end), "")])
}

fn is_comment(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::LineComment | TokenKind::BlockComment)
}

/// The items of a `def`.
pub struct Body<'a> {
    source: &'a Source,
    statement: Location,
    items: &'a [Item],
}

impl<'a> Body<'a> {
    pub fn of(records: &'a Records, record: Record<'_>) -> Option<Body<'a>> {
        let statement = record.statement();
        let file = records.unit().file(statement.file);
        path_to(&file.statements, statement.span.start).into_iter().find_map(|node| match node {
            Node::Statement(it) if it.span == statement.span => match &it.kind {
                StatementKind::Def(def) => Some(Body { source: &file.source, statement, items: &def.body }),
                _ => None,
            },
            _ => None,
        })
    }

    /// How much further its items are indented than the `def`.
    pub fn step(&self) -> Option<&'a str> {
        self.indent(self.items.first()?.span)?.strip_prefix(self.indent(self.statement.span)?)
    }

    fn line(&self, offset: u32) -> Span {
        self.source.lines().line_span(self.source.lines().line(offset))
    }

    /// `None` for text that does not open its line.
    fn indent(&self, span: Span) -> Option<&'a str> {
        Some(self.source.slice(Span::new(self.line(span.start).start, span.start))).filter(|it| it.trim().is_empty())
    }

    fn find(&self, field: &str) -> Option<(&'a Item, &'a Binding)> {
        self.items.iter().rev().find_map(|item| match &item.kind {
            ItemKind::Let(binding) if binding.name.symbol.as_str() == field => Some((item, binding)),
            _ => None,
        })
    }

    fn set(&self, field: &str, value: &str) -> Edits {
        let Location { file, span } = self.statement;
        if let Some((_, old)) = self.find(field) {
            // The new value is the whole one, so an `append` or `prepend` goes too.
            let (span, text) = match old.mode {
                Some(mode) => (mode.span.to(old.value.span), format!("{field} = {value}")),
                None => (old.value.span, value.to_owned()),
            };
            // A fix keeps every comment.
            let has_comment = tokens(self.source.slice(span)).any(|it| is_comment(it.kind));
            return edit(file, span, text).filter(|_| !has_comment);
        }
        let binding = format!("let {field} = {value};");
        let earlier = FIELDS.iter().take_while(|&&it| it != field).filter_map(|it| Some(self.find(it)?.0));
        let Some(anchor) = earlier.last().or(self.items.last()) else {
            let indent = self.indent(span).unwrap_or_default();
            let end = Span::new(span.end - 1, span.end);
            return match self.source.slice(end) {
                ";" => edit(file, end, format!(" {{\n{indent}  {binding}\n{indent}}}")),
                _ if self.indent(end).is_some() => edit(file, end, format!("  {binding}\n{indent}}}")),
                _ => edit(file, end, format!("\n{indent}  {binding}\n{indent}}}")),
            };
        };
        let line_end = self.line(anchor.span.end).end;
        let rest = self.source.slice(Span::new(anchor.span.end, line_end)).trim();
        match self.indent(anchor.span).filter(|_| rest.is_empty() || rest.starts_with("//")) {
            Some(indent) => edit(file, Span::new(line_end, line_end), format!("\n{indent}{binding}")),
            None => edit(file, Span::new(anchor.span.end, anchor.span.end), format!(" {binding}")),
        }
    }

    fn unset(&self, field: &str) -> Edits {
        let span = self.find(field).filter(|(_, binding)| binding.mode.is_none())?.0.span;
        let before = &self.source.text()[..span.start as usize];
        let ends_line = self.source.slice(Span::new(span.end, self.line(span.end).end)).trim().is_empty();
        let start = match self.indent(span) {
            Some(_) if ends_line => self.line(self.line(span.start).start.saturating_sub(1)).end,
            Some(_) => span.start,
            None => before.trim_end_matches([' ', '\t']).len() as u32,
        };
        let has_comment = tokens(self.source.slice(span)).any(|it| is_comment(it.kind));
        edit(self.statement.file, Span::new(start, span.end), "").filter(|_| !has_comment)
    }
}
