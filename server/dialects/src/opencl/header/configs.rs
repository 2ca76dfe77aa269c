//! The compilations in which the table and the header are compared: each standard with everything on, and the main
//! standards with one extension off.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use rustc_hash::FxHashMap;

use crate::opencl::language::{self, GENERIC_SPACE, Standard};

/// How many of a header's extensions are turned off in turn. Further ones stay on.
pub const MAX_EXTENSIONS: usize = 160;
const WORDS: usize = 8;

pub const STANDARDS: [Standard; 7] = [
    Standard::c(100),
    Standard::c(110),
    Standard::c(120),
    Standard::c(200),
    Standard::c(300),
    Standard { version: 200, is_cpp: true },
    Standard { version: 300, is_cpp: true },
];
const WITH_ONE_OFF: [Standard; 3] = [Standard::c(300), Standard::c(200), Standard::c(120)];
const _: () = assert!(STANDARDS.len() + WITH_ONE_OFF.len() * (MAX_EXTENSIONS + 1) <= WORDS * 64);

/// A set of indexes into [`Configs`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ConfigSet([u64; WORDS]);

impl ConfigSet {
    pub fn is_empty(self) -> bool {
        self == ConfigSet::default()
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn contains(self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn first(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(word * 64 + self.0[word].trailing_zeros() as usize)
    }

    fn combine(self, other: ConfigSet, operation: impl Fn(u64, u64) -> u64) -> ConfigSet {
        ConfigSet(std::array::from_fn(|word| operation(self.0[word], other.0[word])))
    }
}

impl BitAnd for ConfigSet {
    type Output = ConfigSet;

    fn bitand(self, other: ConfigSet) -> ConfigSet {
        self.combine(other, u64::bitand)
    }
}

impl BitOrAssign for ConfigSet {
    fn bitor_assign(&mut self, other: ConfigSet) {
        *self = self.combine(other, u64::bitor);
    }
}

impl Sub for ConfigSet {
    type Output = ConfigSet;

    fn sub(self, other: ConfigSet) -> ConfigSet {
        self.combine(other, |kept, removed| kept & !removed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Off {
    Nothing,
    Extension(String),
    /// Every extension that the header does not test, which only the table can name.
    Untested,
}

#[derive(Clone)]
pub struct Config {
    pub standard: Standard,
    pub off: Off,
}

/// Begins with [`STANDARDS`], with nothing off.
#[derive(Clone)]
pub struct Configs {
    pub list: Vec<Config>,
    /// Where each macro that the header tests is defined, before the header is read.
    tested: FxHashMap<String, ConfigSet>,
}

impl Configs {
    pub fn new(extensions: &[&str]) -> Configs {
        // Pointers without an address space depend on this one, even in a header that never tests it.
        let names = || [GENERIC_SPACE].into_iter().chain(extensions.iter().copied().filter(|&it| it != GENERIC_SPACE));
        let mut list: Vec<Config> = STANDARDS.map(|standard| Config { standard, off: Off::Nothing }).into();
        for standard in WITH_ONE_OFF {
            let optional = names().take(MAX_EXTENSIONS).filter(|name| standard.is_optional(name));
            let offs = optional.map(|name| Off::Extension(name.to_owned())).chain([Off::Untested]);
            list.extend(offs.map(|off| Config { standard, off }));
        }
        let mut configs = Configs { list, tested: FxHashMap::default() };
        configs.tested = names().map(|name| (name.to_owned(), configs.compute(name, false))).collect();
        configs
    }

    pub fn select(&self, wanted: impl Fn(&Config) -> bool) -> ConfigSet {
        let mut set = ConfigSet::default();
        for (index, config) in self.list.iter().enumerate() {
            set.0[index / 64] |= u64::from(wanted(config)) << (index % 64);
        }
        set
    }

    pub fn is_tested(&self, name: &str) -> bool {
        self.tested.contains_key(name)
    }

    pub fn tested(&self) -> impl Iterator<Item = (&str, ConfigSet)> {
        self.tested.iter().map(|(name, &set)| (name.as_str(), set))
    }

    pub fn defining(&self, name: &str) -> ConfigSet {
        // Turning off what a tested macro requires would change the header too.
        let is_independent = || !self.tested.keys().any(|tested| language::requires(tested, name));
        self.tested.get(name).copied().unwrap_or_else(|| self.compute(name, is_independent()))
    }

    fn compute(&self, name: &str, is_untested: bool) -> ConfigSet {
        self.select(|Config { standard, off }| {
            let is_off = |other: &str| match off {
                Off::Nothing => false,
                Off::Extension(off) => off == other,
                Off::Untested => is_untested && other == name && standard.is_optional(name),
            };
            standard.defines(name, &is_off)
        })
    }
}
