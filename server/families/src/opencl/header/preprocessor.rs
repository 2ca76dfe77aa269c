//! Runs the directives of a header for many configurations at once. `#include` is not followed: the caller predefines
//! what `opencl-c-base.h` defines.

use rustc_hash::{FxHashMap, FxHashSet};

use super::configs::ConfigSet;
use super::lexer::{Token, text_at};
use super::macros::Macros;
use super::{HeaderError, condition};
use crate::opencl::language::{self, CPP_VERSIONS, Standard};

type Line<'a> = Vec<Token<'a>>;

/// Expanded text between two directives, in each form that it takes.
pub type Passage<'a> = Vec<(ConfigSet, Vec<Token<'a>>)>;

fn directive<'t>(line: &'t [Token<'_>]) -> Option<&'t str> {
    (text_at(line, 0) == "#").then(|| text_at(line, 1))
}

/// The first occurrence of each name in a condition.
fn tested<'t, 'a>(lines: &'t [Line<'a>]) -> Vec<&'t Token<'a>> {
    let conditions =
        lines.iter().filter(|line| directive(line).is_some_and(|it| it.starts_with("if") || it.starts_with("elif")));
    let is_name = |line: &Line<'_>, index: usize| line[index].is_identifier() && text_at(line, index + 1) != "(";
    let names = conditions.flat_map(|line| (2..line.len()).filter(move |&at| is_name(line, at)).map(|at| &line[at]));
    let mut seen = FxHashSet::from_iter(["defined"]);
    names.filter(|name| seen.insert(&name.text)).collect()
}

/// The value of a macro that the compiler defines whatever the device supports.
fn constant(name: &str) -> Option<u32> {
    match name {
        "__SPIR__" | "__IMAGE_SUPPORT__" => Some(1),
        _ if name.starts_with("__CL_CPP_VERSION_") => {
            let is_named = |version: &str| name == format!("__CL_CPP_VERSION_{}__", version.replace('.', "_"));
            CPP_VERSIONS.iter().find(|it| is_named(it.0)).map(|it| it.1)
        }
        _ => Some(language::version_number(name.strip_prefix("CL_VERSION_")?.replace('_', ".").parse().ok()?)),
    }
}

/// The name of each `#define`, with the names in the conditions that lead to it.
pub fn definitions<'t, 'a>(lines: &'t [Line<'a>]) -> Vec<(&'t Token<'a>, Vec<&'t str>)> {
    let (mut found, mut open) = (Vec::new(), Vec::<Vec<&str>>::new());
    for line in lines {
        let names = line.iter().skip(2).filter(|token| token.is_identifier()).map(|token| &*token.text);
        match directive(line) {
            Some("if" | "ifdef" | "ifndef") => open.push(names.collect()),
            Some("elif" | "elifdef" | "elifndef") => {
                open.last_mut().into_iter().for_each(|it| it.extend(names.clone()))
            }
            Some("endif") => _ = open.pop(),
            Some("define") => found.extend(line.get(2).map(|name| (name, open.concat()))),
            _ => {}
        }
    }
    found
}

/// The macros that the header tests and that are defined outside it.
pub fn extensions<'t, 'a>(lines: &'t [Line<'a>]) -> Vec<&'t Token<'a>> {
    let own: FxHashSet<&str> =
        lines.iter().filter(|it| directive(it) == Some("define")).map(|it| text_at(it, 2)).collect();
    let is_extension = |name: &&str| {
        let is_foreign = !own.contains(name) && !name.starts_with("__OPENCL_") && constant(name).is_none();
        is_foreign || name.starts_with("cl_") || name.starts_with("__opencl_")
    };
    tested(lines).into_iter().filter(|token| is_extension(&&*token.text)).collect()
}

/// The compiler's own macros in compilations of these standards, and the `extensions`.
pub fn predefined<'a>(
    lines: &'a [Line<'a>],
    standards: &[Standard],
    extensions: FxHashMap<&'a str, ConfigSet>,
) -> Macros<'a> {
    let mut macros = Macros::default();
    for (name, defining) in extensions {
        macros.predefine(name, 1, defining);
    }
    let everywhere = ConfigSet::of(standards.iter().map(|_| true));
    for (name, value) in tested(lines).into_iter().filter_map(|name| Some((&*name.text, constant(&name.text)?))) {
        macros.predefine(name, value, everywhere);
    }
    for standard in Standard::all() {
        let (name, value) = match standard.cpp_version() {
            Some((_, number)) => ("__OPENCL_CPP_VERSION__", number),
            None => ("__OPENCL_C_VERSION__", standard.version),
        };
        let selected = ConfigSet::of(standards.iter().map(|&it| it == standard));
        macros.predefine(name, value, selected);
        macros.predefine("__OPENCL_VERSION__", standard.version, selected);
    }
    macros
}

/// A directive that opens, changes or closes a conditional region.
pub struct Branch {
    /// The last line of the directive.
    pub line: u32,
    /// The configurations in which the text after the directive is active.
    pub active: ConfigSet,
    pub is_end: bool,
}

/// An `#if` that is not closed yet.
struct Open {
    line: u32,
    outer: ConfigSet,
    /// The configurations that have not taken a branch yet.
    waiting: ConfigSet,
}

/// Runs the directives, starting in the `active` configurations, and passes the expanded text between them to `read`.
pub fn run<'a>(
    lines: &'a [Line<'a>],
    macros: &mut Macros<'a>,
    mut active: ConfigSet,
    mut read: impl FnMut(Passage<'a>),
) -> Result<Vec<Branch>, HeaderError> {
    let mut branches = Vec::new();
    let mut open: Vec<Open> = Vec::new();
    for run in lines.chunk_by(|a, b| directive(a).is_none() && directive(b).is_none()) {
        let Some(name) = directive(&run[0]) else {
            read(macros.expand(&run.concat(), active)?);
            continue;
        };
        let (line, rest) = (run[0][0].line, run[0].get(2..).unwrap_or_default());
        let stray = || HeaderError::new(line, format!("`#{name}` has no `#if`"));
        if matches!(name, "if" | "ifdef" | "ifndef") {
            open.push(Open { line, outer: active, waiting: active });
        }
        match (name, rest) {
            ("if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else", _) => {
                let innermost = open.last_mut().ok_or_else(stray)?;
                active = taken(macros, name, rest, innermost.waiting, line)?;
                innermost.waiting = innermost.waiting - active;
            }
            ("endif", _) => active = open.pop().ok_or_else(stray)?.outer,
            ("define", [name, body @ ..]) => macros.define(name, body, active),
            ("undef", [name, ..]) => macros.undefine(&name.text, active),
            _ => {}
        }
        if name.starts_with("if") || name.starts_with("el") || name == "endif" {
            branches.push(Branch { line: run[0][run[0].len() - 1].line, active, is_end: name == "endif" });
        }
    }
    open.pop().map_or(Ok(branches), |unclosed| Err(HeaderError::new(unclosed.line, "this `#if` has no `#endif`")))
}

/// The part of `waiting` that takes a branch.
fn taken<'a>(
    macros: &Macros<'a>,
    directive: &str,
    tokens: &[Token<'a>],
    waiting: ConfigSet,
    line: u32,
) -> Result<ConfigSet, HeaderError> {
    Ok(match directive {
        "else" => waiting,
        "ifdef" | "elifdef" => waiting & macros.defining(text_at(tokens, 0)),
        "ifndef" | "elifndef" => waiting - macros.defining(text_at(tokens, 0)),
        _ => {
            let mut taken = ConfigSet::default();
            for (configs, expanded) in macros.expand(tokens, waiting)? {
                let holds = condition::holds(&expanded);
                if holds.ok_or_else(|| HeaderError::new(line, "this condition is no expression"))? {
                    taken |= configs;
                }
            }
            taken
        }
    })
}
