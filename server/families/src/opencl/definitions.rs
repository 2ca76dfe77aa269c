//! Which extension macros Clang can define, as `OpenCLExtensions.def` and `opencl-c-base.h` say.
//!
//! Clang defines each entry of the list that the device supports, from the entry's first version on. Every program then
//! includes the base header, which defines more. A built-in text stands in for a file that is absent or unreadable.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use tdlens_syntax::Source;

use super::files::file_name;
use super::header::HeaderError;
use super::header::configs::ConfigSet;
use super::header::lexer::{self, text_at};
use super::header::preprocessor;
use super::language::{self, C_VERSIONS, CPP, INT64, Standard};

const BUILT_IN_LIST: &str = include_str!("built_in/extensions.def");
const BUILT_IN_BASE: &str = include_str!("built_in/base.h");

/// Clang has the functions of these extensions, but leaves it to the user to define the macros.
const LEFT_TO_THE_USER: [&str; 4] = [
    "cl_arm_integer_dot_product_accumulate_int16",
    "cl_arm_integer_dot_product_accumulate_int8",
    "cl_arm_integer_dot_product_accumulate_saturate_int8",
    "cl_arm_integer_dot_product_int8",
];

static BUILT_IN: LazyLock<Definitions> = LazyLock::new(|| Definitions::read(None, None));

pub struct Definitions {
    /// `OpenCLExtensions.def` and `opencl-c-base.h`. Each is `None` if the built-in text is used instead.
    list: Option<Arc<Source>>,
    base: Option<Arc<Source>>,
    listed: FxHashMap<String, Listed>,
    in_base: FxHashMap<String, InBase>,
    /// The newest version of OpenCL C that this Clang knows.
    pub newest: u32,
    /// For each file that could not be read, its name and the reason.
    pub errors: Vec<String>,
}

struct Listed {
    first_version: u32,
    line: u32,
}

struct InBase {
    /// The line of the macro's first `#define`.
    line: u32,
    /// The extension macros that are tested in the conditions around the macro's `#define`s.
    inputs: Vec<String>,
}

impl Definitions {
    pub fn read(list: Option<&Arc<Source>>, base: Option<&Arc<Source>>) -> Definitions {
        let mut errors = Vec::new();
        let (list, listed) = read_or_built_in(list, BUILT_IN_LIST, read_list, &mut errors);
        let (base, in_base) = read_or_built_in(base, BUILT_IN_BASE, read_base, &mut errors);
        let named = list.iter().chain(&base).map(|source| language::newest_version_in(source.text())).max();
        let newest = named.unwrap_or(C_VERSIONS[C_VERSIONS.len() - 1]);
        Definitions { list, base, listed, in_base, newest, errors }
    }

    /// Whether both files are the checkout's own, so that a macro which they lack is not defined.
    pub fn is_complete(&self) -> bool {
        self.list.is_some() && self.base.is_some()
    }

    pub fn has(&self, name: &str) -> bool {
        self.listed.contains_key(name) || self.in_base.contains_key(name) || name == INT64 || name == CPP
    }

    /// Whether Clang surely never defines the macro. A name that the built-in texts lack may be a newer Clang's.
    pub fn lacks(&self, name: &str) -> bool {
        !self.has(name) && (self.is_complete() || LEFT_TO_THE_USER.contains(&name))
    }

    /// The extension macros of this Clang and of the built-in one. A name may come twice.
    pub fn known_names(&self) -> impl Iterator<Item = &str> {
        let names = [self, &*BUILT_IN].into_iter().flat_map(|it| it.listed.keys().chain(it.in_base.keys()));
        names.map(String::as_str).filter(|name| language::is_extension(name)).chain(LEFT_TO_THE_USER).chain([INT64])
    }

    /// Whether the macro is derived: it follows from the language or from other macros, and no device chooses it.
    pub fn is_derived(&self, name: &str) -> bool {
        let is_feature = (name.starts_with("cl_") || name.starts_with("__opencl_c_")) && !name.ends_with("_builtins");
        name == CPP || !is_feature && self.in_base.contains_key(name) && !self.listed.contains_key(name)
    }

    /// The macros that a derived one follows from.
    pub fn inputs(&self, name: &str) -> &[String] {
        self.in_base.get(name).filter(|_| self.is_derived(name)).map_or(&[], |it| &it.inputs)
    }

    /// The derived macros that stand for extensions, in the order of the base header.
    pub fn derived(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.in_base.keys().map(String::as_str).collect();
        names.retain(|name| language::is_extension(name) && self.is_derived(name));
        names.sort_by_key(|&name| self.in_base[name].line);
        names
    }

    /// Says for a message where the macro is defined in a version: a file and line, or "Clang 22" for a built-in text.
    pub fn place(&self, name: &str, version: u32) -> String {
        let listed = self.listed.get(name).filter(|it| it.first_version <= version).map(|it| (&self.list, it.line));
        match listed.or_else(|| Some((&self.base, self.in_base.get(name)?.line))) {
            Some((Some(source), line)) => format!("{}:{line}", file_name(source)),
            _ => "Clang 22".to_owned(),
        }
    }

    /// For each macro that Clang [has](Definitions::has), the configurations that define it. `standards` has one entry
    /// for each configuration.
    ///
    /// `supporting` gives the configurations whose device supports a macro. `blocking` gives the configurations in
    /// which the base header must not define it.
    pub fn evaluate(
        &self,
        standards: &[Standard],
        supporting: impl Fn(&str) -> ConfigSet,
        blocking: impl Fn(&str) -> ConfigSet,
    ) -> FxHashMap<String, ConfigSet> {
        // The base header may test a version with `==`, and would then define too little for a version newer than
        // itself.
        let standards: Vec<_> =
            standards.iter().map(|&it| Standard { version: it.version.min(self.newest), ..it }).collect();
        let select = |wanted: &dyn Fn(Standard) -> bool| ConfigSet::of(standards.iter().map(|&it| wanted(it)));
        let mut defined = FxHashMap::from_iter([(INT64, select(&|_| true)), (CPP, select(&|it| it.is_cpp))]);
        for (name, listed) in &self.listed {
            defined.insert(name, supporting(name) & select(&|it| it.version >= listed.first_version));
        }
        let foreign = self.in_base.values().flat_map(|it| &it.inputs).filter(|name| !self.has(name));
        let given = defined.iter().map(|(&name, &set)| (name, set)).chain(foreign.map(|it| (&**it, supporting(it))));

        // `read_base` has lexed and preprocessed this text without errors. Only a condition that it never reached can
        // fail here.
        let lines = lexer::lines(self.base.as_ref().map_or(BUILT_IN_BASE, |it| it.text())).unwrap_or_default();
        let mut macros = preprocessor::predefined(&lines, &standards, FxHashMap::from_iter(given));
        self.in_base.keys().for_each(|name| macros.block(name, blocking(name)));
        _ = preprocessor::run(&lines, &mut macros, select(&|_| true), |_| {});
        defined.extend(self.in_base.keys().map(|name| (name.as_str(), macros.defining(name))));
        defined.into_iter().map(|(name, set)| (name.to_owned(), set)).collect()
    }
}

/// Reads the file, or the built-in text if the file is absent or unreadable. Also returns the file if it was used.
fn read_or_built_in<T: Default>(
    file: Option<&Arc<Source>>,
    built_in: &str,
    read: fn(&str) -> Result<T, HeaderError>,
    errors: &mut Vec<String>,
) -> (Option<Arc<Source>>, T) {
    if let Some(source) = file {
        match read(source.text()) {
            Ok(content) => return (Some(source.clone()), content),
            Err(HeaderError { line, message }) => {
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                errors.push(format!("{}{line}: {message}, so Clang 22's macros stand in for it", file_name(source)));
            }
        }
    }
    (None, read(built_in).unwrap_or_default())
}

/// Reads `OpenCLExtensions.def`. An entry is a call of any macro whose first argument is a name, and which has a
/// version among its other arguments.
fn read_list(text: &str) -> Result<FxHashMap<String, Listed>, HeaderError> {
    let lines = lexer::lines(text)?;
    let mut tokens = Vec::new();
    let (mut macros, everywhere) = (Default::default(), ConfigSet::of([true]));
    preprocessor::run(&lines, &mut macros, everywhere, |passage| {
        tokens.extend(passage.into_iter().flat_map(|it| it.1))
    })?;

    let (mut listed, mut rest) = (FxHashMap::default(), &tokens[..]);
    while let Some((first, after)) = rest.split_first() {
        let unreadable = || HeaderError::new(first.line, "this is no extension with its first version");
        let (arguments, after) = lexer::arguments(after).ok_or_else(unreadable)?;
        let number = |argument| text_at(argument, 0).trim_end_matches(['u', 'U']).parse::<u32>().ok();
        let first_version = arguments.iter().copied().filter_map(number).find(|&it| it >= C_VERSIONS[0]);
        let ([name], Some(first_version)) = (arguments[0], first_version) else { return Err(unreadable()) };
        listed.insert(name.text.to_string(), Listed { first_version, line: name.line });
        rest = after;
    }
    if listed.is_empty() { Err(HeaderError::of_file("the file lists no extension")) } else { Ok(listed) }
}

fn read_base(text: &str) -> Result<FxHashMap<String, InBase>, HeaderError> {
    let lines = lexer::lines(text)?;
    let standards: Vec<_> = Standard::all().collect();
    let mut macros = preprocessor::predefined(&lines, &standards, FxHashMap::default());
    preprocessor::run(&lines, &mut macros, ConfigSet::of(standards.iter().map(|_| true)), |_| {})?;

    let mut in_base = FxHashMap::<String, InBase>::default();
    for (name, tested) in preprocessor::definitions(&lines) {
        let entry = in_base.entry(name.text.to_string()).or_insert(InBase { line: name.line, inputs: Vec::new() });
        for input in tested.into_iter().filter(|&it| language::is_extension(it) && it != name.text) {
            if !entry.inputs.iter().any(|known| known == input) {
                entry.inputs.push(input.to_owned());
            }
        }
    }
    if in_base.is_empty() { Err(HeaderError::of_file("the file defines no macro")) } else { Ok(in_base) }
}
