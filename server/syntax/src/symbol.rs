//! Identifiers, interned for the life of the process so that every root can share one AST.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

struct Interned {
    text: Box<str>,
    hash: u32,
}

static TABLE: LazyLock<DashMap<&'static str, Symbol, FxBuildHasher>> = LazyLock::new(DashMap::default);

/// An interned identifier. Symbols are never freed, so the evaluator interns no string value and no generated name. The
/// DXIL model is an exception: it interns the names of a table's few types, stages and properties, which may be
/// generated.
#[derive(Clone, Copy)]
pub struct Symbol(&'static Interned);

impl Symbol {
    pub fn new(text: &str) -> Symbol {
        if let Some(known) = Symbol::find(text) {
            return known;
        }
        let hash = std::hash::BuildHasher::hash_one(&FxBuildHasher, text) as u32;
        let fresh = Symbol(Box::leak(Box::new(Interned { text: text.into(), hash })));
        *TABLE.entry(fresh.as_str()).or_insert(fresh)
    }

    /// Looks up a symbol without interning it. Returns `None` if the identifier has not been interned yet.
    pub fn find(text: &str) -> Option<Symbol> {
        TABLE.get(text).map(|known| *known)
    }

    pub fn as_str(self) -> &'static str {
        &self.0.text
    }

    /// A hash of the spelling, the same in every run.
    pub fn stable_hash(self) -> u32 {
        self.0.hash
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Symbol) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Symbol {}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
