//! The differences between the versions of TableGen. The first version of each [`Operator`] is in the table of
//! operators instead.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::Operator;
use crate::ast::Joining;

/// The major version of the LLVM whose llvm-tblgen reads a root. A version outside `OLDEST..=NEWEST` has the
/// [`Feature`]s of the nearest version inside. The methods below know a few more differences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableGenVersion(pub u32);

/// Something that not every version has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    Operator(Operator),
    /// `let append` or `let prepend`.
    JoiningLet(Joining),
    /// `let X{3-0} = ... in`.
    BracedOuterBits,
    /// `let X<3-0> = ... in`.
    AngledOuterBits,
    /// What a multiclass passes to its parent is checked and converted, as all other arguments are.
    CheckedMulticlassParents,
    /// `!cond` and `!switch` drop the cases after the first true one, without resolving them.
    ShortCircuitCond,
}

impl Feature {
    pub fn versions(self) -> RangeInclusive<TableGenVersion> {
        let since = |first| TableGenVersion(first)..=TableGenVersion::NEWEST;
        match self {
            Feature::Operator(operator) => since(operator.facts().since.0),
            Feature::JoiningLet(_) | Feature::BracedOuterBits | Feature::CheckedMulticlassParents => since(23),
            Feature::AngledOuterBits => TableGenVersion::OLDEST..=TableGenVersion(22),
            Feature::ShortCircuitCond => since(24),
        }
    }

    pub fn is_in_all_versions(self) -> bool {
        self.versions() == (TableGenVersion::OLDEST..=TableGenVersion::NEWEST)
    }
}

/// Writes the feature's name as it appears in a message.
impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Feature::Operator(operator) => write!(f, "`!{}`", operator.name()),
            Feature::JoiningLet(joining) => write!(f, "`let {}`", joining.word()),
            Feature::BracedOuterBits => f.write_str("a bit range in `{}` in an outer `let`"),
            Feature::AngledOuterBits => f.write_str("a bit range in `<>` in an outer `let`"),
            Feature::CheckedMulticlassParents => f.write_str("checking the arguments of a multiclass's parent"),
            Feature::ShortCircuitCond => f.write_str("a `!cond` that stops at its first true test"),
        }
    }
}

impl TableGenVersion {
    /// The oldest version whose evaluation tdlens follows exactly.
    pub const OLDEST: TableGenVersion = TableGenVersion(22);
    /// The oldest version whose files tdlens can read. LLVM 12 and earlier accept text that all later versions
    /// reject, and their own files rely on that.
    pub const OLDEST_READABLE: TableGenVersion = TableGenVersion(13);
    pub const NEWEST: TableGenVersion = TableGenVersion(24);

    pub fn has(self, feature: Feature) -> bool {
        feature.versions().contains(&self.clamp(TableGenVersion::OLDEST, TableGenVersion::NEWEST))
    }

    /// Whether `!getop` and `!setop` exist. The tests of the versions before `OLDEST` still use them.
    pub fn has_getop_and_setop(self) -> bool {
        self < TableGenVersion::OLDEST
    }

    /// Whether WebAssembly's reference types are target extension types in IR, and not pointers.
    pub fn has_wasm_target_types(self) -> bool {
        self >= TableGenVersion(23)
    }

    /// Whether the fields of an instruction's encoding must have the names of operands. Earlier versions also match them by position.
    pub fn matches_operands_by_name(self) -> bool {
        self >= TableGenVersion(17)
    }

    /// Chooses a version for a root that has none set: the oldest, or the newest if the oldest lacks some of the root's
    /// syntax.
    pub(crate) fn inferred_from(mut used: impl Iterator<Item = Feature>) -> TableGenVersion {
        let is_old = used.all(|feature| TableGenVersion::OLDEST.has(feature));
        if is_old { TableGenVersion::OLDEST } else { TableGenVersion::NEWEST }
    }
}

impl fmt::Display for TableGenVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LLVM {}", self.0)
    }
}

/// Takes `23`, and a whole version such as `23.1.0`.
impl FromStr for TableGenVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<TableGenVersion, String> {
        let major = text.split('.').next().and_then(|major| major.parse().ok()).filter(|&major| major > 0);
        let newest = TableGenVersion::NEWEST.0;
        major.map(TableGenVersion).ok_or_else(|| format!("expected a version of LLVM such as {newest}, found {text:?}"))
    }
}
