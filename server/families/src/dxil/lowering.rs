//! The intrinsics that are lowered to an operation, and the comparison of their types with the operation's.

use tdlens_records::RecordId;
use tdlens_syntax::Symbol;

use super::llvm_type::{LlvmType, Range};
use super::model::{Operation, Position};
use super::overload::Overload;
use super::types::{Scalar, Type};

/// The property that has LLVM split a call on vectors into one call for each element. LLVM 21 lacks it.
pub const SCALARIZABLE: &str = "IntrTriviallyScalarizable";

pub struct Intrinsic {
    pub record: RecordId,
    pub name: String,
    pub results: Vec<LlvmType>,
    pub parameters: Vec<LlvmType>,
    pub properties: Vec<Symbol>,
}

/// One `IntrinSelect`, or the `LLVMIntrinsic` of an older schema.
pub struct Lowering {
    /// The position in the `intrinsics` list.
    pub index: usize,
    pub intrinsic: Intrinsic,
    /// The `arg_selects`. If this is empty, the intrinsic's arguments are passed in order.
    pub selects: Vec<Select>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Select {
    Index(i64),
    Constant(Scalar, i64),
    Other,
}

/// A place where the intrinsic has another type than the operation.
pub struct Misfit {
    pub position: Position,
    /// Whether the operation has `OverloadTy` at this position.
    pub is_overloaded: bool,
    /// The intrinsic's type, worded for a message.
    pub found: String,
    /// The operation's type.
    pub expected: Type,
}

impl Misfit {
    /// A clause that follows the intrinsic's name in a message, such as "returns `i32`".
    pub fn clause(&self) -> String {
        match self.position {
            Position::Result => format!("returns {}", self.found),
            position => format!("passes {} as {position}", self.found),
        }
    }
}

impl Intrinsic {
    pub fn has(&self, property: &str) -> bool {
        self.properties.iter().any(|each| each.as_str() == property)
    }

    pub fn takes_vectors(&self) -> bool {
        self.types().any(|ty| matches!(ty, LlvmType::Vector | LlvmType::Element(_) | LlvmType::Any(Range::Vector)))
    }

    fn types(&self) -> impl Iterator<Item = LlvmType> {
        self.results.iter().chain(&self.parameters).copied()
    }

    /// The type at `index` among the results and parameters, with its index. A type that refers to an overloaded type
    /// is resolved to that overloaded type.
    fn resolve(&self, index: usize) -> Option<(usize, LlvmType)> {
        match self.types().nth(index)? {
            LlvmType::Match(number) | LlvmType::Element(number) => {
                self.types().enumerate().filter(|(_, ty)| matches!(ty, LlvmType::Any(_))).nth(number)
            }
            ty => Some((index, ty)),
        }
    }
}

impl Lowering {
    /// The number of arguments that the lowering passes to the operation.
    pub fn count(&self) -> usize {
        if self.selects.is_empty() { self.intrinsic.parameters.len() } else { self.selects.len() }
    }

    /// The parameter of the intrinsic that becomes an argument of the operation.
    pub fn source(&self, argument: usize) -> Option<usize> {
        let index = match self.selects.get(argument) {
            None => argument,
            Some(&Select::Index(index)) => usize::try_from(index).ok()?,
            Some(_) => return None,
        };
        (index < self.intrinsic.parameters.len()).then_some(index)
    }

    /// Compares each type of the operation with the intrinsic's. Constants and arguments without a counterpart are
    /// skipped.
    pub fn misfits(&self, operation: &Operation, overload: Overload) -> Vec<Misfit> {
        let results = self.intrinsic.results.len();
        let mut misfits = Vec::new();
        let mut bound: Vec<(usize, Type)> = Vec::new();
        // Bind the intrinsic's types to the overload first, so that a conflict is reported at the fixed type.
        let overloaded = operation.types().filter(|&(_, ty)| ty == Type::Overload);
        for (position, written) in overloaded.chain(operation.types().filter(|&(_, ty)| ty != Type::Overload)) {
            let expected = operation.concrete(written, overload);
            if matches!(expected, Type::Overload | Type::Unknown(_)) {
                continue;
            }
            let mut unify = |index: usize, ty: Type| self.unify(index, ty, &mut bound);
            let found = match position {
                Position::Argument(_) if self.count() != operation.arguments.len() => None,
                Position::Argument(index) => self.source(index).and_then(|source| unify(results + source, expected)),
                Position::Result => match (expected.fields(), results) {
                    (_, 0) => (expected != Type::Void).then(|| "nothing".to_owned()),
                    (_, 1) => unify(0, expected),
                    (Some(fields), _) if fields.len() == results => {
                        let mut fields = fields.into_iter().enumerate();
                        let found = fields.find_map(|(index, field)| Some((index, unify(index, Type::Scalar(field))?)));
                        found.map(|(index, found)| format!("{found} as value {}", index + 1))
                    }
                    _ => Some(format!("{results} values")),
                },
            };
            let is_overloaded = written == Type::Overload;
            misfits.extend(found.map(|found| Misfit { position, is_overloaded, found, expected }));
        }
        misfits
    }

    /// Unifies the intrinsic's type at `index` with `ty`, and records in `bound` what an overloaded type is bound to.
    /// If the two conflict, returns a description of the intrinsic's type.
    fn unify(&self, index: usize, ty: Type, bound: &mut Vec<(usize, Type)>) -> Option<String> {
        let (root, llvm_type) = self.intrinsic.resolve(index)?;
        let exactly = |found: Type| (found != ty).then(|| format!("`{found}`"));
        let within = |range: Range| (!range.admits(ty)).then(|| range.description().to_owned());
        match llvm_type {
            LlvmType::Void => exactly(Type::Void),
            LlvmType::Scalar(scalar) => exactly(Type::Scalar(scalar)),
            LlvmType::Pointer => within(Range::Pointer),
            LlvmType::Any(range) => match bound.iter().find(|&&(known, _)| known == root) {
                Some(&(_, found)) => exactly(found),
                None if range.admits(ty) => {
                    bound.push((root, ty));
                    None
                }
                None => within(range),
            },
            _ => None,
        }
    }
}
