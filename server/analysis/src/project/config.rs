//! Reads `tdlens.toml`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tdlens_syntax::{Severity, TableGenVersion};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Problem;
use super::files::Files;
use crate::lint::{Selector, suggestion};

pub(super) const FILE_NAME: &str = "tdlens.toml";

const KEYS: [&str; 9] = [
    "include-dirs",
    "defines",
    "tablegen-version",
    "roots",
    "exclude",
    "compilation-database",
    "opencl-header",
    "dxil-table",
    "rules",
];

#[derive(Default)]
pub(super) struct Config {
    pub(super) include_dirs: Vec<PathBuf>,
    pub(super) defines: Vec<String>,
    pub(super) tablegen_version: Option<TableGenVersion>,
    pub(super) roots: Vec<PathBuf>,
    pub(super) exclude: Option<Gitignore>,
    pub(super) compilation_database: Option<PathBuf>,
    pub(super) opencl_header: Option<PathBuf>,
    pub(super) dxil_table: Option<PathBuf>,
    /// `None` turns rules off.
    pub(super) levels: Vec<(Selector, Option<Severity>)>,
    /// The mistakes in the file. A key with a mistake is ignored, and the other keys still apply.
    pub(super) problems: Vec<Problem>,
}

impl Config {
    pub(super) fn read(path: &Path, files: &Files) -> Config {
        let mut config = Config::default();
        match files.settings_source(path, "configuration") {
            Ok(source) if source.is_utf8() => Reader { path, text: source.text(), files }.read(&mut config),
            Ok(_) => config.problems.push(Problem::new(path, None, "the configuration is not UTF-8; save it as UTF-8")),
            Err(problem) => config.problems.push(problem),
        }
        config.problems.sort();
        config
    }
}

type Value<'a> = Spanned<DeValue<'a>>;
type Parsed<T> = Result<T, Problem>;

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    files: &'a Files,
}

impl Reader<'_> {
    fn read(&self, config: &mut Config) {
        match DeTable::parse(self.text) {
            Ok(table) => {
                for (key, value) in table.get_ref() {
                    let problem = self.read_key(key.get_ref(), value, config).err();
                    config.problems.extend(problem);
                }
            }
            Err(error) => {
                let span = error.span().unwrap_or_default();
                let line = self.text.lines().nth(self.line(&span) - 1).unwrap_or_default().trim();
                config.problems.push(self.problem(&span, format!("{} in `{line:.80}`", error.message())));
            }
        }
    }

    fn read_key(&self, key: &str, value: &Value, config: &mut Config) -> Parsed<()> {
        let path = |text: &str| Ok(self.files.normalize(&self.folder().join(text)));
        match key {
            "include-dirs" => config.include_dirs = self.list(key, value, path)?,
            "defines" => config.defines = self.list(key, value, super::parse_define)?,
            "tablegen-version" => config.tablegen_version = Some(self.version(key, value)?),
            "roots" => config.roots = self.list(key, value, path)?,
            "exclude" => config.exclude = Some(self.patterns(key, value)?),
            "compilation-database" => config.compilation_database = Some(self.string(key, value, path)?),
            "opencl-header" => config.opencl_header = Some(self.string(key, value, path)?),
            "dxil-table" => config.dxil_table = Some(self.string(key, value, path)?),
            "rules" => {
                let table = value.get_ref().as_table().ok_or_else(|| self.mismatch(key, value, "a table"))?;
                for (name, level) in table {
                    match self.level(name.get_ref(), level) {
                        Ok(level) => config.levels.push(level),
                        Err(problem) => config.problems.push(problem),
                    }
                }
            }
            _ => {
                let hint = suggestion(key, KEYS).unwrap_or_else(|| format!("; the keys are {}", KEYS.join(", ")));
                return Err(self.problem(&value.span(), format!("unknown key `{key}`{hint}")));
            }
        }
        Ok(())
    }

    fn level(&self, name: &str, value: &Value) -> Parsed<(Selector, Option<Severity>)> {
        if KEYS.contains(&name) {
            return Err(self.problem(&value.span(), format!("`{name}` must stand above `[rules]`")));
        }
        let selector = name.parse().map_err(|why| self.problem(&value.span(), why))?;
        let level = self.string(&format!("rules.{name}"), value, |text| match text {
            "off" => Ok(None),
            "info" => Ok(Some(Severity::Info)),
            "warning" => Ok(Some(Severity::Warning)),
            "error" => Ok(Some(Severity::Error)),
            _ => Err(format!("expected \"off\", \"info\", \"warning\" or \"error\", found {text:?}")),
        })?;
        Ok((selector, level))
    }

    /// A version may be written as a number or as a string.
    fn version(&self, key: &str, value: &Value) -> Parsed<TableGenVersion> {
        let text = value.get_ref().as_str().or(self.text.get(value.span())).unwrap_or_default();
        text.parse().map_err(|why| self.problem(&value.span(), format!("`{key}`: {why}")))
    }

    fn patterns(&self, key: &str, value: &Value) -> Parsed<Gitignore> {
        let mut builder = GitignoreBuilder::new(self.folder());
        self.list(key, value, |pattern| {
            // In a `.gitignore` pattern, `./a` matches nothing, so it is read as `/a`.
            let pattern = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern);
            builder.add_line(None, pattern).map(drop).map_err(|error| error.to_string())
        })?;
        builder.build().map_err(|error| self.problem(&value.span(), format!("`{key}`: {error}")))
    }

    fn list<T>(&self, key: &str, value: &Value, mut convert: impl FnMut(&str) -> Result<T, String>) -> Parsed<Vec<T>> {
        let list = value.get_ref().as_array().ok_or_else(|| self.mismatch(key, value, "a list of strings"))?;
        list.iter().map(|element| self.string(key, element, &mut convert)).collect()
    }

    fn string<T>(&self, key: &str, value: &Value, convert: impl FnOnce(&str) -> Result<T, String>) -> Parsed<T> {
        let text = value.get_ref().as_str().ok_or_else(|| self.mismatch(key, value, "a string"))?;
        convert(text).map_err(|why| self.problem(&value.span(), format!("`{key}`: {why}")))
    }

    fn mismatch(&self, key: &str, value: &Value, expected: &str) -> Problem {
        self.problem(&value.span(), format!("`{key}`: expected {expected}, found {}", value.get_ref().type_str()))
    }

    fn problem(&self, span: &Range<usize>, message: String) -> Problem {
        Problem::new(self.path, Some(self.line(span)), message)
    }

    fn line(&self, span: &Range<usize>) -> usize {
        1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(self.path)
    }
}
