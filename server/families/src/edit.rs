//! Builds the text edits of fixes. A function returns `None` if the source text does not allow its edit.

use tdlens_records::{Record, Records, Traced};
use tdlens_syntax::ast::{Binding, Expr, ExprKind, Item, ItemKind, StatementKind};
use tdlens_syntax::visit::Node;
use tdlens_syntax::{Diagnostic, Edit, FileId, Fix, Location, Safety, Source, Span, tokens};

use crate::groups::group_by;
use crate::prose::count;

pub type Edits = Option<Vec<Edit>>;

pub fn fix(title: impl Into<String>, safety: Safety, edits: Edits) -> Option<Fix> {
    edits.filter(|edits| !edits.is_empty()).map(|edits| Fix { title: title.into(), safety, edits })
}

/// Fixes that insert at the same location conflict, so `--fix` can apply only one of them in each of its limited
/// rounds. If many fixes insert at one location, the first of them is extended to make the insertions of all.
pub fn join_crowded_insertions(findings: &mut [Diagnostic]) {
    const MAX_AT_ONE_PLACE: usize = 8;
    let fixes = findings.iter_mut().filter_map(|it| it.fixes.first_mut()).filter(|fix| fix.safety != Safety::Guess);
    let mut fixes: Vec<&mut Fix> = fixes.collect();
    let places = fixes.iter().enumerate().flat_map(|(index, fix)| fix.edits.iter().map(move |it| (it.location, index)));
    let crowded = group_by(places, |&(at, _)| at).into_iter().filter(|group| group.len() > MAX_AT_ONE_PLACE);
    let mut members: Vec<usize> = crowded.flatten().map(|(_, index)| index).collect();
    members.sort_unstable();
    members.dedup();
    let Some(&first) = members.first() else { return };
    let places = group_by(members.iter().flat_map(|&index| &fixes[index].edits), |edit| edit.location).into_iter();
    let joined =
        places.map(|all| Edit { location: all[0].location, text: all.iter().map(|it| it.text.as_str()).collect() });
    fixes[first].edits = joined.collect();
    fixes[first].title += &format!(", and those of {}", count(members.len() - 1, "more finding"));
}

/// The token that a finding points at and a fix would change.
#[derive(Clone, Copy)]
pub struct Spot {
    pub location: Location,
    /// Whether the text at the location is the value itself, so that replacing the text replaces the value.
    pub is_exact: bool,
}

impl Spot {
    pub fn near(location: Location) -> Spot {
        Spot { location, is_exact: false }
    }

    pub fn of(traced: &Traced<'_>) -> Spot {
        Spot { location: traced.location(), is_exact: traced.is_exact() }
    }

    /// Where the field's value was written. For a value that is inherited from a class, this is the record's name.
    pub fn of_field(record: Record<'_>, field: &str) -> Spot {
        let traced = record.trace(field).filter(|traced| !traced.is_inherited());
        traced.map_or(Spot::near(record.location()), |traced| Spot::of(&traced))
    }

    pub fn replace(self, text: &str, safety: Safety) -> Option<Fix> {
        self.is_exact.then(|| Fix::replace(format!("Change to `{text}`"), safety, self.location, text))
    }
}

/// Combines several changes. Returns `None` if one of them is impossible, or if two overlap.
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

/// Inserts lines after the line on which a statement ends.
pub fn insert_after(records: &Records, statement: Location, lines: &str) -> Edits {
    let end = line_at(records.unit().source(statement.file), statement.span.end).end;
    edit(statement.file, Span::new(end, end), format!("\n{lines}"))
}

/// The line that contains the offset, without its line break.
pub fn line_at(source: &Source, offset: u32) -> Span {
    source.lines().line_span(source.lines().line(offset))
}

/// The indentation of the line on which the location starts.
pub fn indent_at(records: &Records, at: Location) -> &str {
    let source = records.unit().source(at.file);
    let line = source.slice(line_at(source, at.span.start));
    &line[..line.len() - line.trim_start().len()]
}

/// The elements of the innermost list literal around the location that `is_wanted` accepts.
fn list_around(records: &Records, at: Location, is_wanted: impl Fn(&Expr, &[Expr]) -> bool) -> Option<&[Expr]> {
    records.unit().nodes_at(at).into_iter().rev().find_map(|node| {
        let Node::Expr(list) = node else { return None };
        let elements = match &list.kind {
            ExprKind::List(elements) => elements,
            ExprKind::TypedList(typed) => &typed.0,
            _ => return None,
        };
        is_wanted(list, elements).then_some(&elements[..])
    })
}

/// Appends an element to a list literal.
pub fn append(records: &Records, list: Location, text: &str) -> Edits {
    match list_around(records, list, |it, _| it.span == list.span)?.last() {
        Some(last) => edit(list.file, Span::new(last.span.end, last.span.end), format!(", {text}")),
        None => edit(list.file, Span::new(list.span.start + 1, list.span.start + 1), text),
    }
}

/// Removes an element and its comma from a list literal, and keeps any comments around the element.
pub fn remove(records: &Records, element: Location) -> Edits {
    let Location { file, span } = element;
    let elements = list_around(records, element, |_, elements| elements.iter().any(|it| it.span == span))?;
    let index = elements.iter().position(|it| it.span == span)?;
    let source = records.unit().source(file);
    let gap = match (index.checked_sub(1), elements.get(index + 1)) {
        (_, Some(next)) => Span::new(span.end, next.span.start),
        (Some(before), None) => Span::new(elements[before].span.end, span.start),
        (None, None) => {
            let rest = tokens(&source.text()[span.end as usize..]).find(|it| !it.kind.is_comment())?;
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

/// The body of a `def`, for fixes that add, change or remove a `let`.
pub struct Body<'a> {
    source: &'a Source,
    statement: Location,
    items: &'a [Item],
}

impl<'a> Body<'a> {
    pub fn of(records: &'a Records, record: Record<'_>) -> Option<Body<'a>> {
        let statement = record.statement();
        let written = records.unit().statement_at(statement).filter(|it| it.span == statement.span)?;
        let StatementKind::Def(def) = &written.kind else { return None };
        Some(Body { source: records.unit().source(statement.file), statement, items: &def.body })
    }

    /// The indentation of the body's items, relative to the `def`.
    pub fn step(&self) -> Option<&'a str> {
        self.indent(self.items.first()?.span)?.strip_prefix(self.indent(self.statement.span)?)
    }

    /// The white space before the span on its line. `None` if other text comes before the span.
    fn indent(&self, span: Span) -> Option<&'a str> {
        let before = self.source.slice(Span::new(line_at(self.source, span.start).start, span.start));
        before.trim().is_empty().then_some(before)
    }

    fn find(&self, field: &str) -> Option<(&'a Item, &'a Binding)> {
        self.items.iter().rev().find_map(|item| match &item.kind {
            ItemKind::Let(binding) if binding.name.symbol.as_str() == field => Some((item, binding)),
            _ => None,
        })
    }

    /// The location of the value in the body's last `let` for the field.
    pub fn value(&self, field: &str) -> Option<Location> {
        self.find(field).map(|(_, binding)| Location { span: binding.value.span, ..self.statement })
    }

    /// Changes the field's `let`, or adds one. A new `let` goes after those of the fields that precede it in `order`.
    pub fn set(&self, field: &str, value: &str, order: &[&str]) -> Edits {
        let Location { file, span } = self.statement;
        if let Some((_, old)) = self.find(field) {
            // The new value replaces the whole old one, so an `append` or `prepend` is removed too.
            let (span, text) = match old.mode {
                Some(mode) => (mode.span.to(old.value.span), format!("{field} = {value}")),
                None => (old.value.span, value.to_owned()),
            };
            // A fix must not delete a comment.
            let has_comment = tokens(self.source.slice(span)).any(|it| it.kind.is_comment());
            return edit(file, span, text).filter(|_| !has_comment);
        }
        let binding = format!("let {field} = {value};");
        let earlier = order.iter().take_while(|&&it| it != field).filter_map(|it| Some(self.find(it)?.0));
        let Some(anchor) = earlier.last().or(self.items.last()) else {
            let indent = self.indent(span).unwrap_or_default();
            let end = Span::new(span.end - 1, span.end);
            return match self.source.slice(end) {
                ";" => edit(file, end, format!(" {{\n{indent}  {binding}\n{indent}}}")),
                _ if self.indent(end).is_some() => edit(file, end, format!("  {binding}\n{indent}}}")),
                _ => edit(file, end, format!("\n{indent}  {binding}\n{indent}}}")),
            };
        };
        let line_end = line_at(self.source, anchor.span.end).end;
        let rest = self.source.slice(Span::new(anchor.span.end, line_end)).trim();
        match self.indent(anchor.span).filter(|_| rest.is_empty() || rest.starts_with("//")) {
            Some(indent) => edit(file, Span::new(line_end, line_end), format!("\n{indent}{binding}")),
            None => edit(file, Span::new(anchor.span.end, anchor.span.end), format!(" {binding}")),
        }
    }

    /// Removes the field's `let`, unless the `let` appends, prepends or contains a comment.
    pub fn unset(&self, field: &str) -> Edits {
        let span = self.find(field).filter(|(_, binding)| binding.mode.is_none())?.0.span;
        let before = &self.source.text()[..span.start as usize];
        let ends_line = self.source.slice(Span::new(span.end, line_at(self.source, span.end).end)).trim().is_empty();
        let start = match self.indent(span) {
            Some(_) if ends_line => line_at(self.source, line_at(self.source, span.start).start.saturating_sub(1)).end,
            Some(_) => span.start,
            None => before.trim_end_matches([' ', '\t']).len() as u32,
        };
        let has_comment = tokens(self.source.slice(span)).any(|it| it.kind.is_comment());
        edit(self.statement.file, Span::new(start, span.end), "").filter(|_| !has_comment)
    }
}
