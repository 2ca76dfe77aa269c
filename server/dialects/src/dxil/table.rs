//! The facts about DXIL's opcodes that operations are compared with.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use tdlens_syntax::{Symbol, is_identifier};

use super::model::Position;
use super::types::{Scalar, Type};
use crate::Version;

const COLUMNS: [&str; 10] =
    ["opcode", "name", "class", "since", "overloads", "vector_overloads", "result", "arguments", "attribute", "stages"];

/// Read from the operation database of Microsoft's DirectXShaderCompiler.
static BUILT_IN: LazyLock<Arc<DxilTable>> =
    LazyLock::new(|| Arc::new(DxilTable::parse(include_str!("dxil-ops.tsv")).expect("a test reads this table")));

/// The facts about DXIL's opcodes that operations are compared with.
#[derive(Debug, Default)]
pub struct DxilTable {
    /// `None` for a reserved opcode.
    by_opcode: BTreeMap<i64, Option<Arc<Row>>>,
    by_class: FxHashMap<String, Vec<Arc<Row>>>,
}

/// Why a table of opcodes cannot be read.
#[derive(Debug, PartialEq, Eq)]
pub struct TableError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

/// One of DXIL's operations.
#[derive(Debug)]
pub(crate) struct Row {
    pub opcode: i64,
    pub name: String,
    pub class: String,
    pub since: Version,
    /// Scalars, or a word such as `udt` for the shader's own types.
    pub overloads: Vec<Type>,
    /// The elements of its vector overloads.
    pub vector_overloads: Vec<Type>,
    pub result: Pattern,
    pub arguments: Vec<Parameter>,
    pub attribute: Option<Symbol>,
    /// `None`: all.
    pub stages: Option<Vec<Symbol>>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub pattern: Pattern,
}

/// A type that may depend on the overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Fixed(Type),
    Overload,
    ResRet,
    CBufRet,
    Four,
}

impl DxilTable {
    pub(crate) fn built_in() -> Arc<DxilTable> {
        BUILT_IN.clone()
    }

    /// Reads tab-separated text whose first line names the columns.
    pub fn parse(text: &str) -> Result<DxilTable, TableError> {
        let mut reader = csv::ReaderBuilder::new();
        // Editors strip the tabs at the end of a reserved row.
        reader.delimiter(b'\t').has_headers(false).flexible(true).trim(csv::Trim::All);
        let records = reader.from_reader(text.as_bytes()).into_records().flatten();
        let mut records = records.filter(|record| record.iter().any(|cell| !cell.is_empty()));
        let error = |record: &csv::StringRecord, message| {
            // The reader's position is the end of the record before, and it counts only some line endings.
            let rest = text.get(record.position().map_or(0, |it| it.byte() as usize)..).unwrap_or_default();
            let before = text[..text.len() - rest.trim_start_matches(['\r', '\n']).len()].replace("\r\n", "\n");
            TableError { line: before.split(['\r', '\n']).count(), message }
        };
        let header = records.next().unwrap_or_default();
        let mut places = [0; COLUMNS.len()];
        for (place, column) in places.iter_mut().zip(COLUMNS) {
            let message = format!("the first line must name the columns, separated by tabs, and lacks `{column}`");
            let names = |cell: &str| cell.replace(' ', "_").eq_ignore_ascii_case(column);
            *place = header.iter().position(names).ok_or_else(|| error(&header, message))?;
        }
        let mut table = DxilTable::default();
        for record in records {
            let cells = places.map(|place| record.get(place).unwrap_or_default());
            table.add(cells).map_err(|message| error(&record, message))?;
        }
        Ok(table)
    }

    fn add(&mut self, cells: [&str; COLUMNS.len()]) -> Result<(), String> {
        let [opcode, name, ..] = cells;
        let opcode: u32 = opcode.parse().map_err(|_| format!("expected an opcode, found {opcode:?}"))?;
        let row = if name == "reserved" { None } else { Some(Arc::new(Row::parse(opcode.into(), cells)?)) };
        if let Some(row) = &row {
            self.by_class.entry(row.class.clone()).or_default().push(row.clone());
        }
        match self.by_opcode.insert(opcode.into(), row) {
            Some(_) => Err(format!("opcode {opcode} has a row already")),
            None => Ok(()),
        }
    }

    pub(crate) fn row(&self, opcode: i64) -> Option<&Arc<Row>> {
        self.by_opcode.get(&opcode)?.as_ref()
    }

    pub(crate) fn is_reserved(&self, opcode: i64) -> bool {
        matches!(self.by_opcode.get(&opcode), Some(None))
    }

    /// By opcode.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Arc<Row>> {
        self.by_opcode.values().flatten()
    }

    pub(crate) fn rows_of(&self, class: &str) -> &[Arc<Row>] {
        self.by_class.get(class).map_or(&[], Vec::as_slice)
    }
}

impl Row {
    fn parse(opcode: i64, cells: [&str; COLUMNS.len()]) -> Result<Row, String> {
        let [_, name, class, since, overloads, vector_overloads, result, arguments, attribute, stages] = cells;
        let types = |cell: &str| -> Result<Vec<Type>, String> {
            let overload =
                |text| Some(Type::of_table(word("an overload", text).ok()?)).filter(|it| it.suffix().is_some());
            let each = |text| overload(text).ok_or_else(|| format!("expected an overload such as f32, found {text:?}"));
            cell.split_whitespace().map(each).collect()
        };
        let parameter = |text: &str| {
            let (name, ty) = text.split_once(':').ok_or_else(|| format!("expected `name:type`, found {text:?}"))?;
            Ok(Parameter { name: word("an argument's name", name)?.to_owned(), pattern: Pattern::parse(ty)? })
        };
        let stage = |text| word("a stage", text).map(Symbol::new);
        let row = Row {
            opcode,
            name: word("a name", name)?.to_owned(),
            class: word("a class", class)?.to_owned(),
            // A spreadsheet saves `1.0` as `1`.
            since: since.parse().or_else(|why| format!("{since}.0").parse().map_err(|_| why))?,
            overloads: types(overloads)?,
            vector_overloads: types(vector_overloads)?,
            result: Pattern::parse(result)?,
            arguments: arguments.split_whitespace().map(parameter).collect::<Result<_, String>>()?,
            attribute: if attribute.is_empty() { None } else { Some(Symbol::new(word("an attribute", attribute)?)) },
            stages: match stages {
                "" => return Err("expected `all` or a list of stages in the last column".into()),
                "all" => None,
                _ => Some(stages.split_whitespace().map(stage).collect::<Result<_, _>>()?),
            },
        };
        match (row.position(), row.allowed().is_empty()) {
            (Some(_), true) => Err(format!("`{name}` uses `T` and has no overloads")),
            (None, false) => Err(format!("`{name}` has overloads and does not use `T`")),
            _ => Ok(row),
        }
    }

    /// The overloads that a record may list. LLVM has no vector types there, so elements stand for vectors.
    pub fn allowed(&self) -> &[Type] {
        if self.overloads.is_empty() { &self.vector_overloads } else { &self.overloads }
    }

    pub fn allows(&self, overload: Type) -> bool {
        overload.element().is_none_or(|scalar| self.allowed().contains(&Type::Scalar(scalar)))
    }

    pub fn allows_stage(&self, stage: Symbol) -> bool {
        self.stages.as_ref().is_none_or(|stages| stages.contains(&stage))
    }

    /// The type that gives its name the suffix.
    pub fn position(&self) -> Option<Position> {
        let argument = self.arguments.iter().position(|it| it.pattern.is_overloaded());
        argument.map(Position::Argument).or(self.result.is_overloaded().then_some(Position::Result))
    }

    pub fn pattern(&self, position: Position) -> Option<Pattern> {
        match position {
            Position::Result => Some(self.result),
            Position::Argument(index) => self.arguments.get(index).map(|it| it.pattern),
        }
    }

    /// An overload as a record lists it: `ResRetFloatTy` for `f32` where the result is a `ResRet`.
    pub fn listed(&self, overload: Type) -> Type {
        self.position().and_then(|it| self.pattern(it)).map_or(overload, |it| it.with(Some(overload)))
    }

    pub fn listed_overloads(&self) -> Vec<Type> {
        self.allowed().iter().map(|&overload| self.listed(overload)).collect()
    }

    /// As a record lists them.
    pub fn stage_names(&self) -> Vec<&'static str> {
        self.stages.as_ref().map_or(vec![super::model::ALL_STAGES], |all| all.iter().map(|it| it.as_str()).collect())
    }
}

impl Pattern {
    fn parse(text: &str) -> Result<Pattern, String> {
        Ok(match text {
            "T" | "element<T>" => Pattern::Overload,
            "ResRet<T>" => Pattern::ResRet,
            "CBufRet<T>" => Pattern::CBufRet,
            "four<T>" => Pattern::Four,
            _ => Pattern::Fixed(word("a type", text.trim_end_matches('*')).map(|_| Type::of_table(text))?),
        })
    }

    pub fn is_overloaded(self) -> bool {
        !matches!(self, Pattern::Fixed(_))
    }

    /// As a record writes it.
    pub fn written(self) -> Type {
        self.with(None)
    }

    pub fn with(self, overload: Option<Type>) -> Type {
        let wrap: fn(Scalar) -> Type = match self {
            Pattern::Fixed(ty) => return ty,
            Pattern::Overload => Type::Scalar,
            Pattern::ResRet => Type::ResRet,
            Pattern::CBufRet => Type::CBufRet,
            Pattern::Four => Type::Four,
        };
        overload.map_or(Type::Overload, |overload| overload.element().map_or(overload, wrap))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DXIL's `{}`", self.name)
    }
}

/// The table's words end up in source text, through fixes and completions.
fn word<'a>(what: &str, text: &'a str) -> Result<&'a str, String> {
    let is_word = is_identifier(text) || (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic()));
    if is_word { Ok(text) } else { Err(format!("expected {what}, found {text:?}")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(rows: &str) -> Result<DxilTable, TableError> {
        DxilTable::parse(&format!("{}\n{}", COLUMNS.join("\t"), rows.replace('|', "\t")))
    }

    #[test]
    fn the_built_in_table_has_every_core_opcode() {
        let table = DxilTable::built_in();
        assert!((0..312).all(|opcode| table.row(opcode).is_some() != table.is_reserved(opcode)));
        assert!(table.row(312).is_none() && !table.is_reserved(312));
    }

    #[test]
    fn reads_a_table_as_editors_save_it() {
        let text = include_str!("dxil-ops.tsv").lines().map(str::trim_end).collect::<Vec<_>>().join("\r\n");
        let saved = DxilTable::parse(&format!("\u{feff}{text}\r\n\r\n")).unwrap();
        assert_eq!(format!("{:?}", saved.by_opcode), format!("{:?}", DxilTable::built_in().by_opcode));
    }

    #[test]
    fn reads_a_table_as_spreadsheets_save_it() {
        let (header, rows) = include_str!("dxil-ops.tsv").split_once('\n').unwrap();
        let text = format!("{}\n{}", header.to_uppercase(), rows.replace("\t1.0\t", "\t1\t"));
        let quoted = text.lines().map(|line| format!("\"{}\"\r\n", line.replace('\t', "\"\t\"")));
        let saved = DxilTable::parse(&(String::from_iter(quoted) + "\t\t\r\n")).unwrap();
        assert_eq!(format!("{:?}", saved.by_opcode), format!("{:?}", DxilTable::built_in().by_opcode));
    }

    #[test]
    fn an_error_names_its_line_and_cause() {
        assert!(DxilTable::parse("").unwrap_err().message.contains("lacks `opcode`"));
        for (rows, line, cause) in [
            ("x|A|a|1.0|||void|||all", 2, "expected an opcode"),
            ("1|reserved\n\n1|reserved", 4, "has a row already"),
            ("1|reserved\r\n2|reserved\r1|reserved", 4, "has a row already"),
            ("1|A|a|one|||void|||all", 2, "expected a version"),
            ("1|A|a|1.0|||void|i32||all", 2, "expected `name:type`"),
            ("1|A|a|1.0|||T|||all", 2, "has no overloads"),
            ("1|A|a|1.0|f32||void|||all", 2, "does not use `T`"),
            ("1|A|a|1.0|void||T|||all", 2, "expected an overload"),
            ("1|A {|a|1.0|||void|||all", 2, "expected a name"),
            ("1|A|a|1.0|||void", 2, "list of stages"),
        ] {
            let error = parse(rows).unwrap_err();
            assert!(error.line == line && error.message.contains(cause), "{rows}: {error:?}");
        }
    }
}
