//! Reads the section `tdlens` of the editor's settings, and combines it with the server's flags.

use std::path::{self, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tdlens_analysis::project::{Overrides, normalize};
use tdlens_syntax::TableGenVersion;

use super::Options;

pub(super) const SECTION: &str = "tdlens";

#[derive(Clone, Default)]
pub(super) struct Settings {
    include_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    tablegen_version: VersionSetting,
    compilation_database: PathBuf,
    opencl_header: PathBuf,
    dxil_table: PathBuf,
    pub(super) decorations: Decorations,
}

/// A TableGen version, given as a JSON number or a string. `"auto"` gives `None`.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Value")]
struct VersionSetting(Option<TableGenVersion>);

impl TryFrom<Value> for VersionSetting {
    type Error = String;

    fn try_from(value: Value) -> Result<VersionSetting, String> {
        match value.as_str().map_or_else(|| value.to_string(), str::to_owned).as_str() {
            "" | "auto" => Ok(VersionSetting(None)),
            text => text.parse().map(|version| VersionSetting(Some(version))),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Decorations {
    pub(super) parameter_names: bool,
    pub(super) expansion_counts: bool,
    pub(super) code_lens: bool,
}

impl Default for Decorations {
    fn default() -> Decorations {
        Decorations { parameter_names: true, expansion_counts: true, code_lens: true }
    }
}

impl Settings {
    /// Overwrites the settings that `json` has, with or without the `tdlens` section around them. A setting of the
    /// wrong type keeps its previous value. Returns a warning for each such setting.
    pub(super) fn read(&mut self, json: &Value) -> Vec<String> {
        let mut reader = Reader { section: json.get(SECTION).unwrap_or(json), warnings: Vec::new() };
        reader.take("includeDirs", &mut self.include_dirs);
        reader.take("defines", &mut self.defines);
        reader.take("tablegenVersion", &mut self.tablegen_version);
        reader.take("compilationDatabase", &mut self.compilation_database);
        reader.take("openclHeader", &mut self.opencl_header);
        reader.take("dxilTable", &mut self.dxil_table);
        reader.take("inlayHints.parameterNames", &mut self.decorations.parameter_names);
        reader.take("inlayHints.expansionCounts", &mut self.decorations.expansion_counts);
        reader.take("codeLens", &mut self.decorations.code_lens);
        reader.warnings
    }

    /// Relative paths in settings start at the first workspace folder, and those in flags at the working directory.
    pub(super) fn overrides(&self, flags: &Options, folders: &[PathBuf]) -> Overrides {
        let base = folders.first().cloned().unwrap_or_default();
        let from_working_folder = |path: &PathBuf| path::absolute(path).ok().map(|path| normalize(&path));
        let in_workspace = |path: &PathBuf| base.join(path.strip_prefix("${workspaceFolder}").unwrap_or(path));
        let from_workspace =
            |path: &PathBuf| if path.as_os_str().is_empty() { None } else { from_working_folder(&in_workspace(path)) };
        let configured_dirs = self.include_dirs.iter().filter_map(from_workspace);
        let extra_dirs = flags.extra_dirs.iter().filter_map(from_working_folder);
        Overrides {
            folders: folders.to_vec(),
            include_dirs: configured_dirs.chain(extra_dirs).collect(),
            defines: self.defines.clone(),
            tablegen_version: self.tablegen_version.0,
            compilation_database: from_workspace(&self.compilation_database),
            candidate_databases: flags.compilation_databases.iter().filter_map(from_working_folder).collect(),
            opencl_header: from_workspace(&self.opencl_header),
            dxil_table: from_workspace(&self.dxil_table),
            ..Overrides::default()
        }
    }
}

struct Reader<'a> {
    section: &'a Value,
    warnings: Vec<String>,
}

impl Reader<'_> {
    fn take<T: DeserializeOwned>(&mut self, key: &str, setting: &mut T) {
        let nested = key.split('.').try_fold(self.section, |value, part| value.get(part));
        match self.section.get(key).or(nested).filter(|value| !value.is_null()).map(T::deserialize) {
            Some(Ok(value)) => *setting = value,
            Some(Err(error)) => self.warnings.push(format!("The setting {SECTION}.{key} is ignored: {error}")),
            None => {}
        }
    }
}
