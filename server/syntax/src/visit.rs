//! Walks the syntax tree in the order of the text.

use std::sync::Arc;

use crate::ast::*;
use crate::{Location, Span, Unit};

/// Any part of the tree that has parts or names of its own.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Statement(&'a Statement),
    Item(&'a Item),
    Parameter(&'a Parameter),
    /// A parent, or the one child of an [`ExprKind::Instance`].
    ClassRef(&'a ClassRef),
    Argument(&'a Argument),
    Binding(&'a Binding),
    Type(&'a Type),
    Expr(&'a Expr),
}

/// Visits each node before its children. The children are skipped if `visit` returns false.
pub fn walk<'a>(statements: &'a [Arc<Statement>], visit: &mut dyn FnMut(Node<'a>) -> bool) {
    statements.iter().for_each(|statement| Node::Statement(statement).walk(visit));
}

/// Like [`walk`], but visits only statements, and all of them.
pub fn walk_statements<'a>(statements: &'a [Arc<Statement>], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in statements {
        visit(statement);
        statement.blocks().for_each(|block| walk_statements(&block.statements, visit));
    }
}

/// The nodes that touch an offset, the outermost first. Where two meet at the offset, the later one is taken.
pub fn path_to<'a>(statements: &'a [Arc<Statement>], offset: u32) -> Vec<Node<'a>> {
    let mut next = statement_at(statements, offset);
    let mut path = Vec::new();
    while let Some(node) = next.take() {
        path.push(node);
        let mut consider = |child: Node<'a>| next = Some(child).filter(|child| child.span().touches(offset)).or(next);
        let Node::Statement(statement) = node else {
            node.children(&mut consider);
            continue;
        };
        // A body may be very long, so use binary search instead of visiting each child.
        header(&statement.kind, &mut consider);
        let item = last_starting_by(statement.items(), offset, |item| item.span).map(Node::Item);
        next = statement.blocks().filter_map(|block| statement_at(&block.statements, offset)).last().or(item).or(next);
    }
    path
}

/// The statements among the nodes of a [`path_to`], the innermost first.
pub fn statements<'a>(nodes: &[Node<'a>]) -> impl Iterator<Item = &'a Statement> {
    nodes.iter().rev().filter_map(|node| node.as_statement())
}

impl Unit {
    /// The nodes that touch the start of a location, the outermost first.
    pub fn nodes_at(&self, at: Location) -> Vec<Node<'_>> {
        path_to(&self.file(at.file).statements, at.span.start)
    }

    /// The innermost statement that touches the start of a location.
    pub fn statement_at(&self, at: Location) -> Option<&Statement> {
        self.nodes_at(at).into_iter().rev().find_map(Node::as_statement)
    }
}

fn statement_at(statements: &[Arc<Statement>], offset: u32) -> Option<Node<'_>> {
    last_starting_by(statements, offset, |statement| statement.span).map(|statement| Node::Statement(statement))
}

/// The last element that starts at or before the offset, unless that element ends before the offset.
fn last_starting_by<T>(sorted: &[T], offset: u32, span: impl Fn(&T) -> Span) -> Option<&T> {
    sorted[..sorted.partition_point(|each| span(each).start <= offset)].last().filter(|last| span(last).touches(offset))
}

impl Statement {
    /// The parents of a class, multiclass, def or defm. `None` for any other statement.
    pub fn parents(&self) -> Option<&[ClassRef]> {
        match &self.kind {
            StatementKind::Class(Class { parents, .. })
            | StatementKind::Multiclass(Multiclass { parents, .. })
            | StatementKind::Def(Def { parents, .. })
            | StatementKind::Defm(Defm { parents, .. }) => Some(parents),
            _ => None,
        }
    }

    /// The body of a class or def.
    pub(crate) fn items(&self) -> &[Item] {
        match &self.kind {
            StatementKind::Class(Class { body, .. }) | StatementKind::Def(Def { body, .. }) => body,
            _ => &[],
        }
    }

    /// The blocks that are direct children of the statement.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = match &self.kind {
            StatementKind::Multiclass(Multiclass { body, .. })
            | StatementKind::Defset(Defset { body, .. })
            | StatementKind::Foreach(Foreach { body, .. })
            | StatementKind::Let(Let { body, .. })
            | StatementKind::Broken(Broken { body, .. }) => [Some(body), None],
            StatementKind::If(If { then, otherwise, .. }) => [Some(then), otherwise.as_ref()],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }
}

impl Block {
    /// The span from the block's first statement to its last. `None` if the block is empty.
    pub fn span(&self) -> Option<Span> {
        Some(self.statements.first()?.span.to(self.statements.last()?.span))
    }
}

type Visit<'a, 'v> = &'v mut dyn FnMut(Node<'a>);

impl<'a> Node<'a> {
    pub fn as_statement(self) -> Option<&'a Statement> {
        if let Node::Statement(statement) = self { Some(statement) } else { None }
    }

    pub fn span(self) -> Span {
        match self {
            Node::Statement(Statement { span, .. })
            | Node::Item(Item { span, .. })
            | Node::ClassRef(ClassRef { span, .. })
            | Node::Type(Type { span, .. })
            | Node::Expr(Expr { span, .. }) => *span,
            Node::Parameter(it) => it.ty.span.to(it.default.as_ref().map_or(it.name.span, |value| value.span)),
            Node::Argument(it) => it.name.map_or(it.value.span, |name| name.span.to(it.value.span)),
            Node::Binding(it) => it.mode.unwrap_or(it.name).span.to(it.value.span),
        }
    }

    /// Visits this node, and if that returns true, its children in the same way.
    pub fn walk(self, visit: &mut dyn FnMut(Node<'a>) -> bool) {
        if visit(self) {
            self.children(&mut |child| child.walk(visit));
        }
    }

    /// Visits the nodes right inside this one.
    pub fn children(self, visit: Visit<'a, '_>) {
        match self {
            Node::Statement(statement) => {
                header(&statement.kind, visit);
                statement.items().iter().for_each(|item| visit(Node::Item(item)));
                statement.blocks().flat_map(|block| &block.statements).for_each(|each| visit(Node::Statement(each)));
            }
            Node::Item(item) => match &item.kind {
                ItemKind::Field(field) => declaration(&field.ty, &field.value, visit),
                ItemKind::Let(binding) => visit(Node::Binding(binding)),
                ItemKind::Defvar(Defvar { value, .. }) | ItemKind::Dump(value) => visit(Node::Expr(value)),
                ItemKind::Assert(assert) => values([&assert.condition, &assert.message], visit),
                ItemKind::Broken(repair) => repair.iter().for_each(|item| visit(Node::Item(item))),
            },
            Node::Parameter(parameter) => declaration(&parameter.ty, &parameter.default, visit),
            Node::ClassRef(class) => class.arguments.iter().map(Node::Argument).for_each(visit),
            Node::Argument(argument) => visit(Node::Expr(&argument.value)),
            Node::Binding(binding) => {
                ranges(&binding.bits, visit);
                visit(Node::Expr(&binding.value));
            }
            Node::Type(Type { kind: TypeKind::List(element), .. }) => visit(Node::Type(element)),
            Node::Type(_) => {}
            Node::Expr(value) => operands(&value.kind, visit),
        }
    }
}

/// Visits the children of a statement, except for its items and blocks.
fn header<'a>(kind: &'a StatementKind, visit: Visit<'a, '_>) {
    match kind {
        StatementKind::Class(class) => record(&class.parameters, &class.parents, visit),
        StatementKind::Multiclass(multiclass) => record(&multiclass.parameters, &multiclass.parents, visit),
        StatementKind::Def(Def { name, parents, .. }) | StatementKind::Defm(Defm { name, parents }) => {
            values(name, visit);
            record(&[], parents, visit);
        }
        StatementKind::Defvar(Defvar { value, .. })
        | StatementKind::If(If { condition: value, .. })
        | StatementKind::Dump(value) => visit(Node::Expr(value)),
        StatementKind::Deftype(Deftype { ty, .. }) | StatementKind::Defset(Defset { ty, .. }) => visit(Node::Type(ty)),
        StatementKind::Foreach(foreach) => ranges(&foreach.ranges, visit),
        StatementKind::Let(outer) => outer.bindings.iter().map(Node::Binding).for_each(visit),
        StatementKind::Assert(assert) => values([&assert.condition, &assert.message], visit),
        StatementKind::Include(_) | StatementKind::Broken(_) => {}
    }
}

fn operands<'a>(kind: &'a ExprKind, visit: Visit<'a, '_>) {
    match kind {
        ExprKind::Instance(class) => visit(Node::ClassRef(class)),
        ExprKind::Bits(elements) | ExprKind::List(elements) => values(elements, visit),
        ExprKind::TypedList(list) => {
            values(&list.0, visit);
            visit(Node::Type(&list.1));
        }
        ExprKind::Dag(dag) => values([&dag.operator].into_iter().chain(&dag.arguments).flat_map(|it| &it.value), visit),
        ExprKind::Call(call) => {
            call.ty.iter().map(Node::Type).chain(call.operands.iter().map(Node::Expr)).for_each(visit)
        }
        ExprKind::BitSlice(slice) | ExprKind::ListSlice(slice) => {
            visit(Node::Expr(&slice.base));
            ranges(&slice.ranges, visit);
        }
        ExprKind::Member(member) => visit(Node::Expr(&member.0)),
        ExprKind::Paste(paste) => values([&paste.0].into_iter().chain(&paste.1), visit),
        ExprKind::Int(_)
        | ExprKind::Binary { .. }
        | ExprKind::Bool(_)
        | ExprKind::String(_)
        | ExprKind::Code(_)
        | ExprKind::Bytes { .. }
        | ExprKind::Unset
        | ExprKind::Identifier(_)
        | ExprKind::Error => {}
    }
}

fn record<'a>(parameters: &'a [Parameter], parents: &'a [ClassRef], visit: Visit<'a, '_>) {
    parameters.iter().map(Node::Parameter).chain(parents.iter().map(Node::ClassRef)).for_each(visit);
}

fn declaration<'a>(ty: &'a Type, value: &'a Option<Expr>, visit: Visit<'a, '_>) {
    visit(Node::Type(ty));
    values(value, visit);
}

fn ranges<'a>(ranges: &'a [Range], visit: Visit<'a, '_>) {
    values(ranges.iter().flat_map(|range| [&range.start].into_iter().chain(&range.end)), visit);
}

fn values<'a>(values: impl IntoIterator<Item = &'a Expr>, visit: Visit<'a, '_>) {
    values.into_iter().map(Node::Expr).for_each(visit);
}
