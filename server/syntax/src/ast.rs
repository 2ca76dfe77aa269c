//! The owned syntax tree. It is complete even for broken text: what could not be read is a `Broken` or `Error` node.

use std::sync::Arc;

use crate::{Operator, Span, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// From the first keyword to the closing `;` or `}`.
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Include(Include),
    Class(Class),
    Def(Def),
    Defm(Defm),
    Multiclass(Multiclass),
    Defvar(Defvar),
    Deftype(Deftype),
    Defset(Defset),
    Foreach(Foreach),
    If(If),
    Let(Let),
    Assert(Assert),
    Dump(Expr),
    Broken(Broken),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// A block without braces holds one statement.
    pub braced: bool,
    pub statements: Vec<Arc<Statement>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    pub path: Box<str>,
    /// The string with its quotes.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    pub name: Name,
    pub parameters: Box<[Parameter]>,
    pub parents: Box<[ClassRef]>,
    pub body: Box<[Item]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Def {
    pub name: Option<Expr>,
    pub parents: Box<[ClassRef]>,
    pub body: Box<[Item]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defm {
    pub name: Option<Expr>,
    /// Multiclasses, then classes.
    pub parents: Box<[ClassRef]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Multiclass {
    pub name: Name,
    pub parameters: Box<[Parameter]>,
    pub parents: Box<[ClassRef]>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defvar {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deftype {
    pub name: Name,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defset {
    pub ty: Type,
    pub name: Name,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Foreach {
    pub variable: Name,
    /// Without braces there is exactly one entry. It is a range, or else holds any value in its `start`.
    pub ranges: Box<[Range]>,
    pub braced_ranges: bool,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct If {
    pub condition: Expr,
    pub then: Block,
    pub otherwise: Option<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Let {
    pub bindings: Box<[Binding]>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assert {
    pub condition: Expr,
    pub message: Expr,
}

/// A statement with a syntax error. It keeps the name that it would have declared, if that could be read, so that uses
/// of the name cause no further errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Broken {
    /// `class`, `def`, `defm` and so on.
    pub keyword: Option<Name>,
    /// The identifier that the statement declares, or the first identifier in a pasted name.
    pub name: Option<Name>,
    pub reading: Reading,
    /// The repaired statement. If there is no repair, the well-formed statements that were nested in the broken one.
    pub body: Block,
}

/// How much of a broken statement was parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The statement could not be repaired.
    Skipped,
    /// The missing tokens were guessed. An inserted name is empty, and an inserted value is an `Error`.
    Repaired,
    /// `check` accepted the statement but the grammar rejected it. That is a bug in one of the two, and this crate
    /// reports no error for it.
    Disputed,
}

impl Broken {
    pub fn repair(&self) -> Option<&Statement> {
        self.body.statements.first().filter(|_| self.reading == Reading::Repaired).map(|statement| &**statement)
    }
}

/// A template parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub ty: Type,
    pub name: Name,
    pub default: Option<Expr>,
}

/// `Name` or `Name<arguments>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassRef {
    pub span: Span,
    pub name: Name,
    pub arguments: Box<[Argument]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// An identifier or a string before `=`.
    pub name: Option<Name>,
    pub value: Expr,
}

/// One entry in the body of a class or def.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Includes the `;`.
    pub span: Span,
    pub kind: ItemKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Field(Field),
    Let(Binding),
    Defvar(Defvar),
    Assert(Assert),
    Dump(Expr),
    /// An item with a syntax error, and its repair if there is one. The item may have declared or set any field.
    Broken(Option<Box<Item>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Written with the `field` keyword.
    pub marked: bool,
    pub ty: Type,
    pub name: Name,
    pub value: Option<Expr>,
}

/// `name = value` or `name{bits} = value`. In a `let` statement, LLVM 22 has `name<bits> = value` instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// `append` or `prepend`.
    pub mode: Option<Name>,
    pub name: Name,
    pub bits: Box<[Range]>,
    pub value: Expr,
}

impl Binding {
    /// Whether the binding keeps some of the field's earlier value, as `let append` and `let X{3-0}` do.
    pub fn is_partial(&self) -> bool {
        !self.bits.is_empty() || self.mode.is_some()
    }

    pub fn joining(&self) -> Option<Joining> {
        Joining::from_word(self.mode?.symbol.as_str())
    }
}

/// The end of a field's value to which a `let` adds, instead of replacing the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Joining {
    Append,
    Prepend,
}

impl Joining {
    pub const ALL: [Joining; 2] = [Joining::Append, Joining::Prepend];

    pub fn word(self) -> &'static str {
        match self {
            Joining::Append => "append",
            Joining::Prepend => "prepend",
        }
    }

    pub fn from_word(word: &str) -> Option<Joining> {
        Joining::ALL.into_iter().find(|joining| joining.word() == word)
    }

    /// The earlier value and the added one, in the order that they have in the result.
    pub fn ordered<T>(self, earlier: T, added: T) -> [T; 2] {
        match self {
            Joining::Append => [earlier, added],
            Joining::Prepend => [added, earlier],
        }
    }
}

/// `a`, `a...b` or `a-b`. In `3-0` the end is the integer 0, although it is lexed as `-0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub start: Expr,
    pub end: Option<Expr>,
    /// Whether `...` or `-` is a token of its own before the end.
    pub has_separator: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub span: Span,
    pub kind: TypeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Bit,
    Bits(i64),
    Int,
    String,
    Code,
    Dag,
    List(Box<Type>),
    /// A class or a `deftype`.
    Named(Symbol),
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    Int(i64),
    /// `0b0110`, which is a `bits<4>`.
    Binary {
        value: u64,
        width: u32,
    },
    Bool(bool),
    /// Unescaped, with adjacent strings joined.
    String(Box<str>),
    /// The text between `[{` and `}]`.
    Code(Box<str>),
    /// A string or code that is not UTF-8.
    Bytes {
        bytes: Box<[u8]>,
        is_code: bool,
    },
    Unset,
    Identifier(Symbol),
    /// `Class<arguments>`.
    Instance(Box<ClassRef>),
    Bits(Box<[Expr]>),
    List(Box<[Expr]>),
    /// `[elements]<type>`.
    TypedList(Box<(Box<[Expr]>, Type)>),
    Dag(Box<Dag>),
    Call(Box<Call>),
    /// `base{ranges}`.
    BitSlice(Box<Slice>),
    /// `base[ranges]`.
    ListSlice(Box<Slice>),
    /// `base.name`.
    Member(Box<(Expr, Name)>),
    /// `left # right`. It nests to the right, and a trailing `#` has no right side.
    Paste(Box<(Expr, Option<Expr>)>),
    /// A value with a syntax error, which has already been reported.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dag {
    pub operator: DagArgument,
    pub arguments: Box<[DagArgument]>,
}

/// `value`, `value:$name` or `$name`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DagArgument {
    pub value: Option<Expr>,
    /// The span includes the `$`, and the symbol does not.
    pub name: Option<Name>,
}

/// `!operator<type>(operands)`, with any number of operands. A case such as `test: value` in `!cond` counts as two
/// operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// `None` for an unknown operator, which the evaluator reports.
    pub operator: Option<Operator>,
    /// The span includes the `!`, and the symbol does not.
    pub name: Name,
    pub ty: Option<Type>,
    pub operands: Box<[Expr]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    pub base: Expr,
    pub ranges: Box<[Range]>,
    /// `list[0,]` is a list and `list[0]` an element.
    pub trailing_comma: bool,
}
