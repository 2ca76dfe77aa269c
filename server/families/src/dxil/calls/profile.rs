//! The shader model and stage that a module states: in its triple, or in DXC's metadata.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, is_name_character, lines_with};
use crate::Version;
use crate::dxil::model::shader_model;

pub const LIBRARY: &str = "library";

/// The stages in the order of DXC's numbers for them, each with its short name in `!dx.shaderModel`.
const STAGES: [(&str, &str); 16] = [
    ("pixel", "ps"),
    ("vertex", "vs"),
    ("geometry", "gs"),
    ("hull", "hs"),
    ("domain", "ds"),
    ("compute", "cs"),
    (LIBRARY, "lib"),
    ("raygeneration", ""),
    ("intersection", ""),
    ("anyhit", ""),
    ("closesthit", ""),
    ("miss", ""),
    ("callable", ""),
    ("mesh", "ms"),
    ("amplification", "as"),
    ("node", ""),
];

/// The tags, among the properties of an entry point, of a hull shader's state and of the stage.
const HULL_STATE: i64 = 3;
const STAGE: i64 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// The version of DXIL. DXIL 1.N is shader model 6.N.
    pub version: Option<Version>,
    pub stage: Option<&'static str>,
}

/// Shows a version of DXIL as its shader model.
pub struct ShaderModel(pub Version);

impl fmt::Display for ShaderModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shader model {}", shader_model(self.0))
    }
}

impl Profile {
    /// Reads a text that holds a triple, such as `-mtriple=dxil-pc-shadermodel6.3-library`.
    pub fn of_triple(text: &str) -> Option<Profile> {
        let mut parts = text.split_once("-shadermodel")?.1.split(['-', '"']);
        let version = match parts.next()? {
            "6" => Some(Version::new(1, 0)),
            model => model.strip_prefix("6.").and_then(|minor| minor.parse().ok()).map(|minor| Version::new(1, minor)),
        };
        let stage = parts.next().and_then(|name| STAGES.iter().find(|(stage, _)| *stage == name));
        Some(Profile { version, stage: stage.map(|&(stage, _)| stage) })
    }

    pub fn of_target_triple(module: &str) -> Option<Profile> {
        code_lines(module, "target triple").find_map(|(_, line)| Profile::of_triple(line))
    }
}

/// The lines that start with `start` after any indentation, each with its offset.
fn code_lines<'a>(module: &'a str, start: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let lines = lines_with(module, start).filter(move |(line, found)| module[line.start..*found].trim().is_empty());
    lines.map(move |(line, found)| (found, &module[found..line.end]))
}

/// The contents of `!dx.shaderModel` and `!dx.entryPoints`.
#[derive(Default)]
pub struct Metadata {
    pub profile: Option<Profile>,
    /// Where each function of a library starts, with its stage.
    functions: Vec<(usize, &'static str)>,
}

impl Metadata {
    pub fn read(module: &str) -> Metadata {
        if code_lines(module, "!dx.shaderModel").next().is_none() {
            return Metadata::default();
        }
        let definitions = code_lines(module, "!").filter_map(|(_, line)| line.split_once('='));
        let nodes = Nodes(definitions.map(|(name, node)| (name.trim(), node)).collect());
        let profile = nodes.profile();
        if profile.and_then(|it| it.stage) != Some(LIBRARY) {
            return Metadata { profile, functions: Vec::new() };
        }
        let stages = nodes.entry_stages();
        let stage_of = |line| function_name(line).and_then(|name| stages.get(name).copied()).unwrap_or(LIBRARY);
        Metadata { profile, functions: code_lines(module, "define ").map(|(at, line)| (at, stage_of(line))).collect() }
    }

    /// The stage of the library function that contains an offset. A function that is not an entry point has the stage
    /// `library`.
    pub fn function_stage(&self, offset: usize) -> Option<&'static str> {
        self.functions[..self.functions.partition_point(|&(start, _)| start < offset)].last().map(|&(_, stage)| stage)
    }
}

/// The text of each metadata node, by its name.
struct Nodes<'a>(FxHashMap<&'a str, &'a str>);

impl<'a> Nodes<'a> {
    /// The operands of a metadata node. `node` is either the node's name or its text.
    fn operands(&self, node: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let text = self.0.get(node).copied().unwrap_or(node);
        let mut cursor = text.find("!{").map(|start| Cursor::new(text, start + 2, false));
        std::iter::from_fn(move || {
            let item = cursor.as_mut()?.item();
            cursor.take_if(|_| item.delimiter != Some(b','));
            Some(&text[item.span.range()])
        })
    }

    fn profile(&self) -> Option<Profile> {
        let mut operands = self.operands(self.operands("!dx.shaderModel").next()?);
        let name = operands.next()?.strip_prefix("!\"")?.strip_suffix('"')?;
        let (major, minor) = (integer(operands.next()?)?, integer(operands.next()?)?);
        Some(Profile {
            version: u32::try_from(minor).ok().filter(|_| major == 6).map(|minor| Version::new(1, minor)),
            stage: STAGES.iter().find(|&&(_, short)| short == name && !name.is_empty()).map(|&(stage, _)| stage),
        })
    }

    /// Maps the name of each entry point to its stage. The patch constant function of a hull shader has the stage
    /// `hull` too.
    fn entry_stages(&self) -> FxHashMap<&'a str, &'static str> {
        // An entry point has five operands, and its properties are fewer than 32 pairs of a tag and a value.
        const MAX_OPERANDS: usize = 64;
        let stage_numbered = |operand: &str| Some(STAGES.get(integer(operand)? as usize)?.0);
        let mut stages = FxHashMap::default();
        let entries: FxHashSet<_> = self.operands("!dx.entryPoints").collect();
        for entry in entries {
            let operands = Vec::from_iter(self.operands(entry).take(MAX_OPERANDS));
            let [function, _, _, _, properties] = operands[..] else { continue };
            for pair in Vec::from_iter(self.operands(properties).take(MAX_OPERANDS)).chunks_exact(2) {
                let (function, stage) = match integer(pair[0]) {
                    Some(STAGE) => (Some(function), stage_numbered(pair[1])),
                    Some(HULL_STATE) => (self.operands(pair[1]).next(), Some("hull")),
                    _ => continue,
                };
                stages.extend(function.and_then(function_name).zip(stage));
            }
        }
        stages
    }
}

fn integer(operand: &str) -> Option<i64> {
    operand.strip_prefix("i32")?.trim().parse().ok()
}

/// The first global name in a text.
fn function_name(text: &str) -> Option<&str> {
    let name = text.split_once('@')?.1;
    name.strip_prefix('"').map_or(name.split(|it| !is_name_character(it)).next(), |quoted| quoted.split('"').next())
}
