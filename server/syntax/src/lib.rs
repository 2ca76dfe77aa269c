//! TableGen text to syntax trees: the preprocessor, the owned AST and syntax errors. Does no I/O.

pub mod ast;
mod diagnostic;
mod operator;
mod span;
mod symbol;

pub use diagnostic::{Diagnostic, Edit, Fix, Related, Rule, Safety, Severity};
pub use operator::Operator;
pub use span::{FileId, Location, Span};
pub use symbol::Symbol;
