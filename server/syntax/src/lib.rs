//! Turns TableGen text into syntax trees. This crate holds the preprocessor, the owned AST, the syntax errors and the
//! formatter. It does no I/O, and of the project's crates it uses only the grammar, `tree-sitter-td`.
//!
//! A file takes three steps. `preprocess` finds its active text and its includes. `check` finds the syntax errors and
//! cuts out the statements that have them. `parse` gives what remains to tree-sitter and lowers the trees to the AST.
//!
//! Start reading at [`Loader::load`], which takes a root file through these steps and returns a [`Unit`].

pub mod ast;
mod check;
mod columns;
mod comment;
mod diagnostic;
pub mod format;
mod lexer;
mod likeness;
pub mod limits;
mod lines;
pub mod lit;
mod loader;
mod lower;
mod operator;
mod parse;
mod parts;
mod preprocess;
mod rules;
mod source;
mod span;
mod statements;
mod symbol;
mod token;
mod unit;
mod version;
pub mod visit;

pub use columns::{ColumnUnit, floor_char_boundary};
pub use comment::doc_comment;
pub use diagnostic::{Diagnostic, Edit, Fix, Related, Rule, Safety, Severity};
pub use lexer::{is_identifier, tokens};
pub use likeness::Likeness;
pub use lines::LineIndex;
pub use loader::{Loader, Resolver, Unresolved};
pub use operator::{Operand, Operator, OperatorFacts, TypeArgument};
pub use preprocess::scan_includes;
pub use rules::*;
pub use source::{Position, Source};
pub use span::{FileId, Location, Span};
pub use statements::Statements;
pub use symbol::Symbol;
pub use token::{Flaw, Token, TokenKind};
pub use unit::{File, Flags, PartFlags, Unit};
pub use version::{Feature, TableGenVersion};
