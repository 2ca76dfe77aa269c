//! Overloads, which select one of an operation's functions, and `Arrival`, which pairs an item with its first version.

use super::types::Type;
use crate::Version;

/// The most types that one operation of DXIL is overloaded on.
pub const MAX_DIMENSIONS: usize = 4;

/// The first version of DXIL with vector overloads.
pub const FIRST_WITH_VECTORS: Version = Version::new(1, 9);

/// One type for each dimension of an operation: a scalar, a vector, a matrix or a struct. Each dimension adds one
/// suffix to the name of the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overload([Option<Type>; MAX_DIMENSIONS]);

/// An overload, a stage or the like, with the first version of DXIL that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival<T> {
    pub item: T,
    pub since: Version,
}

impl Overload {
    /// The only overload of an operation that is not overloaded.
    pub const NONE: Overload = Overload([None; MAX_DIMENSIONS]);

    /// An overload with one dimension, which is all that a record can list.
    pub fn of(ty: Type) -> Overload {
        Overload::NONE.and(ty)
    }

    /// Adds a dimension. The table's parser rejects a row with more than [`MAX_DIMENSIONS`].
    pub fn and(mut self, ty: Type) -> Overload {
        if let Some(free) = self.0.iter_mut().find(|it| it.is_none()) {
            *free = Some(ty);
        }
        self
    }

    pub fn dimensions(self) -> impl Iterator<Item = Type> {
        self.0.into_iter().flatten()
    }

    pub fn dimension(self, index: usize) -> Option<Type> {
        *self.0.get(index)?
    }

    /// Replaces each struct such as `ResRet.f32` with its element type. Both overloads name the same function.
    pub fn bare(self) -> Overload {
        Overload(self.0.map(|it| it.map(Type::bare)))
    }

    pub fn has_vector(self) -> bool {
        self.dimensions().any(|ty| matches!(ty, Type::Vector(_)))
    }

    /// The suffix, such as `f32` or `v<N>i32.v<N>f16`. `None` if there is no dimension, or if tdlens does not know one
    /// of the types.
    pub fn suffix(self) -> Option<String> {
        let suffixes: Vec<_> = self.dimensions().map(Type::suffix).collect::<Option<_>>()?;
        (!suffixes.is_empty()).then(|| suffixes.join("."))
    }
}

impl<T> Arrival<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Arrival<U> {
        Arrival { item: change(self.item), since: self.since }
    }
}

/// Lists items for a message: "`i16` and `i32` from DXIL 1.7, and `i64` from DXIL 1.9". Items that already exist in the
/// version `start` are listed without a version.
pub fn describe_arrivals(arrivals: &[Arrival<impl std::fmt::Display>], start: Version) -> String {
    let mut groups = crate::groups::group_by(arrivals, |it| it.since.max(start));
    groups.sort_by_key(|group| group[0].since);
    let describe = |group: &Vec<&Arrival<_>>| {
        let items = crate::prose::code_list(group.iter().map(|it| &it.item));
        if group[0].since > start { format!("{items} from DXIL {}", group[0].since) } else { items }
    };
    groups.iter().map(describe).collect::<Vec<_>>().join(", and ")
}
