//! Lists of configurations, and the macros that each defines. A configuration is a standard with some extensions off.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::groups::distinct;
use crate::opencl::definitions::Definitions;
use crate::opencl::language::{self, C_VERSIONS, CPP_VERSIONS, FP16, GENERIC_SPACE, Standard, Versions};

/// The most extensions that get a configuration in which they are off. Any further extensions stay on.
const MAX_EXTENSIONS: usize = 160;
/// The versions in which each extension is turned off in turn. Those before 1.2 are compared only with everything on.
const WITH_ONE_OFF: &[u32] = C_VERSIONS.split_at(2).1;
const MAX_CONFIGS: usize = C_VERSIONS.len() + CPP_VERSIONS.len() + WITH_ONE_OFF.len() * (MAX_EXTENSIONS + 1);
const WORDS: usize = MAX_CONFIGS.div_ceil(64);

/// A set of indexes into [`Configs`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ConfigSet([u64; WORDS]);

impl ConfigSet {
    /// Builds a set from one flag for each configuration.
    pub fn of(members: impl IntoIterator<Item = bool>) -> ConfigSet {
        let mut set = ConfigSet::default();
        for (index, is_member) in members.into_iter().enumerate() {
            set.0[index / 64] |= u64::from(is_member) << (index % 64);
        }
        set
    }

    pub fn union(sets: impl Iterator<Item = ConfigSet>) -> ConfigSet {
        sets.fold(ConfigSet::default(), |all, set| all.combine(set, u64::bitor))
    }

    pub fn is_subset(self, other: ConfigSet) -> bool {
        (self - other).is_empty()
    }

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

/// Which extensions a configuration turns off.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Off {
    Nothing,
    /// One extension. For a derived macro, all the macros that it follows from are off.
    Extension(String),
    /// Every extension that has no configuration of its own. Only the table can depend on such an extension.
    Untested,
    /// The extensions that `-cl-ext` turns off. The other variants model any device, whose vendor may add or omit
    /// macros. This variant models Clang alone: the base header overrides the switches, and an unknown macro is
    /// undefined.
    Switches(Vec<(String, bool)>),
}

#[derive(Clone)]
pub struct Config {
    pub standard: Standard,
    pub off: Off,
}

#[derive(Clone)]
pub struct Configs {
    pub list: Vec<Config>,
    definitions: Arc<Definitions>,
    /// The extensions that are turned off in turn.
    varied: Vec<String>,
    /// The configurations that define each macro of `definitions`.
    defined: FxHashMap<String, ConfigSet>,
    /// The configurations that define each macro that the header tests, before the header is read.
    tested: FxHashMap<String, ConfigSet>,
}

/// Whether `-cl-ext` with these switches turns the macro off. The last switch that names it wins.
pub fn turns_off(switches: &[(String, bool)], name: &str, definitions: &Definitions) -> bool {
    let names_it =
        |given: &str| given == name || given == "all" && !definitions.is_derived(name) && name != language::INT64;
    switches.iter().rfind(|(given, _)| names_it(given)).is_some_and(|&(_, is_on)| !is_on)
}

impl Configs {
    /// The configurations in which a table is compared with a header that tests `extensions`: each standard up to
    /// `newest` with everything on, and then each version from 1.2 with one extension off at a time.
    pub fn for_header(definitions: &Arc<Definitions>, newest: u32, extensions: &[&str]) -> Configs {
        // Pointers without an address space depend on `GENERIC_SPACE`, even in a header that never tests it.
        let tested = || [GENERIC_SPACE].into_iter().chain(extensions.iter().copied());
        let derived = definitions.derived();
        let inputs = derived.iter().flat_map(|name| definitions.inputs(name)).map(String::as_str);
        let chosen = tested().chain(inputs).filter(|name| !definitions.is_derived(name));
        // A macro that follows from any of several inputs is off only if all are, so it needs its own configuration.
        let shared = derived.iter().copied().filter(|name| definitions.inputs(name).len() > 1);
        let varied = distinct(chosen.chain(shared)).into_iter().take(MAX_EXTENSIONS);
        let varied: Vec<String> = varied.map(str::to_owned).collect();

        let standards = Standard::all().filter(|standard| standard.version <= newest);
        let mut list: Vec<Config> = standards.map(|standard| Config { standard, off: Off::Nothing }).collect();
        for standard in WITH_ONE_OFF.iter().rev().filter(|&&version| version <= newest).map(|&it| Standard::c(it)) {
            let optional = varied.iter().filter(|name| !standard.has_as_core(name));
            let offs = optional.cloned().map(Off::Extension).chain([Off::Untested]);
            list.extend(offs.map(|off| Config { standard, off }));
        }
        Configs::new(definitions, list, varied, tested())
    }

    /// Each version of OpenCL C with these switches, in the order of [`C_VERSIONS`].
    pub fn with_switches(definitions: &Arc<Definitions>, switches: &[(String, bool)]) -> Configs {
        let config = |&version| Config { standard: Standard::c(version), off: Off::Switches(switches.to_vec()) };
        Configs::new(definitions, C_VERSIONS.iter().map(config).collect(), Vec::new(), [])
    }

    /// For each version of OpenCL C, oldest first: a device with every extension, and then the devices that each lack
    /// one optional input of a derived macro. Some macros are defined only on a device that lacks an input.
    pub fn of_devices(definitions: &Arc<Definitions>) -> Configs {
        let derived = definitions.derived();
        let mut list = Vec::new();
        for standard in C_VERSIONS.iter().map(|&version| Standard::c(version)) {
            let inputs = derived.iter().flat_map(|name| definitions.inputs(name));
            let lacking = inputs.filter(|name| !standard.has_as_core(name)).map(|name| vec![(name.clone(), false)]);
            let devices = [Vec::new()].into_iter().chain(lacking).take(MAX_CONFIGS / C_VERSIONS.len());
            list.extend(devices.map(|switches| Config { standard, off: Off::Switches(switches) }));
        }
        Configs::new(definitions, list, Vec::new(), [])
    }

    fn new<'n>(
        definitions: &Arc<Definitions>,
        list: Vec<Config>,
        varied: Vec<String>,
        tested: impl IntoIterator<Item = &'n str>,
    ) -> Configs {
        let (definitions, defined) = (definitions.clone(), FxHashMap::default());
        let mut configs = Configs { list, definitions, varied, defined, tested: FxHashMap::default() };
        configs.tested = tested.into_iter().map(|name| (name.to_owned(), ConfigSet::default())).collect();
        let blocking = |name: &str| match language::is_extension(name) && !configs.definitions.is_derived(name) {
            true => configs.select(|it| !matches!(it.off, Off::Switches(_)) && configs.is_off(it, name)),
            false => ConfigSet::default(),
        };
        configs.defined = configs.definitions.evaluate(&configs.standards(), |name| configs.supporting(name), blocking);
        configs.tested = configs.tested.keys().map(|name| (name.clone(), configs.defining(name))).collect();
        configs
    }

    pub fn standards(&self) -> Vec<Standard> {
        self.list.iter().map(|config| config.standard).collect()
    }

    pub fn select(&self, wanted: impl Fn(&Config) -> bool) -> ConfigSet {
        ConfigSet::of(self.list.iter().map(wanted))
    }

    pub fn all(&self) -> ConfigSet {
        self.select(|_| true)
    }

    pub fn within(&self, versions: Versions) -> ConfigSet {
        self.select(|config| versions.contains(config.standard.version))
    }

    pub fn is_tested(&self, name: &str) -> bool {
        self.tested.contains_key(name)
    }

    pub fn tested(&self) -> impl Iterator<Item = (&str, ConfigSet)> {
        self.tested.iter().map(|(name, &set)| (name.as_str(), set))
    }

    pub fn defining(&self, name: &str) -> ConfigSet {
        self.defined.get(name).copied().unwrap_or_else(|| self.supporting(name))
    }

    /// The configurations whose device supports the macro, whatever their version.
    pub fn supporting(&self, name: &str) -> ConfigSet {
        let is_lacking = self.definitions.lacks(name);
        self.select(|config| !(is_lacking && matches!(config.off, Off::Switches(_)) || self.is_off(config, name)))
    }

    fn is_off(&self, config: &Config, name: &str) -> bool {
        let is_turned_off = |name: &str| match &config.off {
            Off::Nothing => false,
            Off::Extension(off) => off == name || self.definitions.inputs(off).iter().any(|input| input == name),
            Off::Untested => !config.standard.has_as_core(name) && !self.matters_to_header(config, name),
            Off::Switches(switches) => turns_off(switches, name, &self.definitions),
        };
        is_turned_off(name) || Configs::requirements(config, name).any(is_turned_off)
    }

    /// Whether the macro is turned off in turn, or the header would change without it.
    fn matters_to_header(&self, config: &Config, name: &str) -> bool {
        let mut names = self.varied.iter().chain(self.tested.keys());
        names.any(|other| other == name || Configs::requirements(config, other).any(|base| base == name))
    }

    fn requirements<'n>(config: &Config, name: &'n str) -> impl Iterator<Item = &'static str> + use<'n> {
        // Clang accepts the features for `half` atomics without `half`, but `opencl-c.h` does not compile then.
        let needs_half = name.starts_with("__opencl_c_ext_fp16") && !matches!(config.off, Off::Switches(_));
        language::requirements(name, config.standard.version).chain(needs_half.then_some(FP16))
    }
}
