//! Parses the table of DXIL's opcodes, which records and calls are compared with.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use tdlens_syntax::Symbol;

use super::model::STAGES;
use super::opcode::Opcode;
use super::overload::{Arrival, FIRST_WITH_VECTORS, MAX_DIMENSIONS};
use super::pattern::Pattern;
use super::row::{Parameter, Row};
use super::types::{Type, Vector, is_word};
use crate::Version;
use crate::prose::count;

const COLUMNS: [&str; 11] = [
    "opcode",
    "name",
    "class",
    "since",
    "overloads",
    "vector_overloads",
    "result",
    "arguments",
    "attribute",
    "stages",
    LATER,
];

/// The only optional column.
const LATER: &str = "later";

/// The most overloads that a row may have. Listings show every combination of a row's dimensions, and DXIL's largest
/// row has 216.
const MAX_COMBINATIONS: usize = 4096;

/// What the version 1.10 becomes when a spreadsheet treats it as a number.
const SHORTENED_TEN: Version = Version::new(1, 1);

/// DXIL gives out opcodes in order, and this is the last one of DXIL 1.1.
const LAST_OPCODE_OF_1_1: i64 = 138;

/// The built-in table. The data comes from the operation database of Microsoft's DirectXShaderCompiler.
static BUILT_IN: LazyLock<Arc<DxilTable>> =
    LazyLock::new(|| Arc::new(DxilTable::parse(include_str!("dxil-ops.tsv")).expect("a test reads this table")));

/// DXIL's operations, indexed by opcode, by class and by name.
#[derive(Debug, Default)]
pub struct DxilTable {
    /// `None` for a reserved opcode.
    by_opcode: BTreeMap<Opcode, Option<Arc<Row>>>,
    by_class: FxHashMap<String, Vec<Arc<Row>>>,
    /// The keys are in lower case.
    by_name: FxHashMap<String, Arc<Row>>,
    warning: Option<TableError>,
}

/// A mistake in a table of opcodes.
#[derive(Debug, PartialEq, Eq)]
pub struct TableError {
    /// The line number, counted from 1.
    pub line: usize,
    pub message: String,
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
            // The reader's position is the end of the previous record, and its line count misses some kinds of line
            // ending. So count the lines here.
            let rest = text.get(record.position().map_or(0, |it| it.byte() as usize)..).unwrap_or_default();
            let before = text[..text.len() - rest.trim_start_matches(['\r', '\n']).len()].replace("\r\n", "\n");
            TableError { line: before.split(['\r', '\n']).count(), message }
        };
        let header = records.next().unwrap_or_default();
        let names = |cell: &str, column| cell.replace(' ', "_").eq_ignore_ascii_case(column);
        let places = COLUMNS.map(|column| header.iter().position(|cell| names(cell, column)));
        if let Some((column, _)) = COLUMNS.iter().zip(places).find(|&(&it, place)| place.is_none() && it != LATER) {
            let message = format!("the first line must name the columns, separated by tabs, and lacks `{column}`");
            return Err(error(&header, message));
        }
        let (mut table, mut shortened) = (DxilTable::default(), Vec::new());
        for record in records {
            let cells = places.map(|place| place.and_then(|it| record.get(it)).unwrap_or_default());
            let opcode = table.add(cells).map_err(|message| error(&record, message))?;
            let row = table.row(opcode).filter(|row| row.since == SHORTENED_TEN);
            shortened.extend(row.filter(|_| opcode.number() > LAST_OPCODE_OF_1_1).map(|row| (row.clone(), record)));
        }
        table.warning = shortened.first().map(|(row, record)| error(record, describe_shortened(row, shortened.len())));
        Ok(table)
    }

    /// A mistake that does not keep the table from being used.
    pub fn warning(&self) -> Option<&TableError> {
        self.warning.as_ref()
    }

    fn add(&mut self, cells: [&str; COLUMNS.len()]) -> Result<Opcode, String> {
        let [opcode, name, ..] = cells;
        let opcode: Opcode = opcode.parse()?;
        let row = if name == "reserved" { None } else { Some(Arc::new(parse_row(opcode, cells)?)) };
        if let Some(row) = &row {
            self.by_class.entry(row.class.clone()).or_default().push(row.clone());
            self.by_name.entry(row.name.to_ascii_lowercase()).or_insert_with(|| row.clone());
        }
        match self.by_opcode.insert(opcode, row) {
            Some(_) => Err(format!("opcode {opcode} has a row already")),
            None => Ok(opcode),
        }
    }

    pub(crate) fn row(&self, opcode: Opcode) -> Option<&Arc<Row>> {
        self.by_opcode.get(&opcode)?.as_ref()
    }

    /// Looks up a row by its name, ignoring case.
    pub(crate) fn row_named(&self, name: &str) -> Option<&Arc<Row>> {
        self.by_name.get(&name.to_ascii_lowercase())
    }

    pub(crate) fn is_reserved(&self, opcode: Opcode) -> bool {
        matches!(self.by_opcode.get(&opcode), Some(None))
    }

    /// All rows, sorted by opcode.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Arc<Row>> {
        self.by_opcode.values().flatten()
    }

    pub(crate) fn rows_of(&self, class: &str) -> &[Arc<Row>] {
        self.by_class.get(class).map_or(&[], Vec::as_slice)
    }
}

/// The warning for the rows that claim DXIL 1.1 and are too new for it. `total` counts `first` too.
fn describe_shortened(first: &Row, total: usize) -> String {
    let others = if total > 1 { format!(" and {}", count(total - 1, "more operation")) } else { String::new() };
    format!(
        "`{}`{others} cannot be from DXIL 1.1, whose opcodes end at {LAST_OPCODE_OF_1_1}. A spreadsheet turns 1.10 \
         into 1.1: format the column `since` as text, and write 1.10 again",
        first.name
    )
}

fn parse_row(opcode: Opcode, cells: [&str; COLUMNS.len()]) -> Result<Row, String> {
    let [_, name, class, since, overloads, vector_overloads, result, arguments, attribute, stages, later] = cells;
    let parameter = |text: &str| {
        let (name, ty) = text.split_once(':').ok_or_else(|| format!("expected `name:type`, found {text:?}"))?;
        Ok(Parameter { name: word("an argument's name", name)?.to_owned(), pattern: parse_pattern(ty)? })
    };
    let stage = |text| word("a stage", text).map(Symbol::new);
    let (name, class) = (word("a name", name)?.to_owned(), word("a class", class)?.to_owned());
    // A spreadsheet saves `1.0` as `1`.
    let since = since.parse().or_else(|why| format!("{since}.0").parse().map_err(|_| why))?;
    let mut row = Row {
        opcode,
        name,
        class,
        since,
        dimensions: parse_dimensions(overloads, vector_overloads, since)?,
        result: parse_pattern(result)?,
        arguments: arguments.split_whitespace().map(parameter).collect::<Result<_, String>>()?,
        attribute: if attribute.is_empty() { None } else { Some(Symbol::new(word("an attribute", attribute)?)) },
        stages: match stages {
            "" => return Err("expected `all` or a list of stages in the column `stages`".into()),
            "all" => None,
            _ => Some(stages.split_whitespace().map(stage).collect::<Result<_, _>>()?),
        },
        later_stages: Vec::new(),
    };
    later.split_whitespace().try_for_each(|text| apply_later_arrival(&mut row, text))?;
    check_dimensions(&row).map(|()| row)
}

fn parse_pattern(text: &str) -> Result<Pattern, String> {
    Pattern::parse(text).ok_or_else(|| format!("expected a type, found {text:?}"))
}

/// Parses the cells `overloads` and `vector_overloads`. In both, `;` separates the dimensions, and `-` marks a
/// dimension that has no type in that cell.
fn parse_dimensions(plain: &str, vectors: &str, since: Version) -> Result<Vec<Vec<Arrival<Type>>>, String> {
    let split = |cell: &str| -> Result<Vec<Vec<Type>>, String> {
        let overload = |text: &str| {
            let ty = Type::of_table(text).filter(|it| it.suffix().is_some());
            ty.ok_or_else(|| format!("expected an overload such as f32, found {text:?}"))
        };
        let dimension = |text: &str| text.split_whitespace().filter(|&it| it != "-").map(overload).collect();
        cell.split(';').filter(|_| !cell.is_empty()).map(dimension).collect()
    };
    let (plain, vectors) = (split(plain)?, split(vectors)?);
    let count = plain.len().max(vectors.len());
    if count > MAX_DIMENSIONS {
        return Err(format!("an overload has at most {MAX_DIMENSIONS} dimensions, and this one has {count}"));
    }
    if ![plain.len(), vectors.len()].iter().all(|&it| it == 0 || it == count) {
        return Err("`overloads` and `vector_overloads` have different numbers of dimensions".into());
    }
    let vector = |&ty: &Type| {
        let item = ty.element().map_or(ty, |element| Type::Vector(Vector { element, length: None }));
        Arrival { item, since: since.max(FIRST_WITH_VECTORS) }
    };
    let dimension = |index: usize| {
        let plain = plain.get(index).into_iter().flatten().map(|&item| Arrival { item, since });
        plain.chain(vectors.get(index).into_iter().flatten().map(vector)).collect()
    };
    Ok((0..count).map(dimension).collect())
}

/// Applies one item of the column `later`, such as `compute@1.6` or `i32@1.7`. A vector arrives no earlier than its
/// element.
fn apply_later_arrival(row: &mut Row, text: &str) -> Result<(), String> {
    let (name, version) =
        text.split_once('@').ok_or_else(|| format!("expected a later arrival such as i32@1.7, found {text:?}"))?;
    let since: Version = version.parse()?;
    if since <= row.since {
        return Err(format!("`{text}` is not later than `{}` itself, which is from {}", row.name, row.since));
    }
    let named = Type::of_table(name);
    let is_named = |ty: Type| match ty {
        Type::Vector(vector) => named == Some(Type::Scalar(vector.element)),
        _ => named == Some(ty),
    };
    let mut choices = row.dimensions.iter_mut().flatten().filter(|it| is_named(it.item)).peekable();
    if choices.peek().is_some() {
        choices.for_each(|choice| choice.since = choice.since.max(since));
    } else if row.stages.as_ref().map_or(STAGES.contains(&name), |all| all.iter().any(|it| it.as_str() == name)) {
        row.later_stages.push(Arrival { item: Symbol::new(name), since });
    } else {
        return Err(format!("`{name}` in the column `later` is no overload and no stage of `{}`", row.name));
    }
    Ok(())
}

/// Every dimension must have a type and be used, and every `T` must have a dimension.
fn check_dimensions(row: &Row) -> Result<(), String> {
    let (name, count) = (&row.name, row.dimensions.len());
    let variable = |index: usize| if index == 0 && count <= 1 { "T".to_owned() } else { format!("T{index}") };
    let used: Vec<usize> = row.patterns().filter_map(Pattern::dimension).collect();
    if let Some(&index) = used.iter().find(|&&index| row.dimensions.get(index).is_none_or(Vec::is_empty)) {
        return Err(format!("`{name}` uses `{}` and has no overloads for it", variable(index)));
    }
    if let Some(index) = (0..count).find(|index| !used.contains(index)) {
        return Err(format!("`{name}` has overloads and does not use `{}`", variable(index)));
    }
    if row.dimensions.iter().fold(1, |all: usize, it| all.saturating_mul(it.len())) > MAX_COMBINATIONS {
        return Err(format!("`{name}` has more than {MAX_COMBINATIONS} overloads"));
    }
    Ok(())
}

fn word<'a>(what: &str, text: &'a str) -> Result<&'a str, String> {
    if is_word(text) { Ok(text) } else { Err(format!("expected {what}, found {text:?}")) }
}

#[cfg(test)]
mod tests {
    use super::super::overload::Overload;
    use super::*;

    fn parse(rows: &str) -> Result<DxilTable, TableError> {
        DxilTable::parse(&format!("{}\n{}", COLUMNS.join("\t"), rows.replace('|', "\t")))
    }

    fn row(name: &str) -> Arc<Row> {
        DxilTable::built_in().rows().find(|row| row.name == name).unwrap().clone()
    }

    /// Each declaration of a row, prefixed with its first version.
    fn declarations(name: &str) -> Vec<String> {
        let row = row(name);
        row.overloads().iter().map(|it| format!("{} {}", it.since, row.declaration(it.item))).collect()
    }

    #[test]
    fn the_built_in_table_has_every_opcode() {
        let table = DxilTable::built_in();
        let is_known = |number| table.row(Opcode::new(number)).is_some() || table.is_reserved(Opcode::new(number));
        assert!((0..312).chain(0x8000_0000..0x8000_0023).all(is_known));
        assert!(!is_known(312) && !is_known(0x8000_0023));
        assert_eq!(table.rows().filter(|row| row.opcode.is_experimental()).count(), 34);
    }

    #[test]
    fn each_overload_has_its_declaration_and_its_version() {
        assert_eq!(
            declarations("IsInf"),
            [
                "1.9 declare i1 @dx.op.isSpecialFloat.f16(i32, half)",
                "1.0 declare i1 @dx.op.isSpecialFloat.f32(i32, float)",
                "1.9 declare <N x i1> @dx.op.isSpecialFloat.v<N>f16(i32, <N x half>)",
                "1.9 declare <N x i1> @dx.op.isSpecialFloat.v<N>f32(i32, <N x float>)",
            ]
        );
        for (name, index, expected) in [
            ("FDot", 1, "1.9 declare float @dx.op.dot.v<N>f32(i32, <N x float>, <N x float>)"),
            ("WaveMatch", 7, "1.9 declare %dx.types.fouri32 @dx.op.waveMatch.v<N>f16(i32, <N x half>)"),
            ("RawBufferVectorLoad", 7, "1.9 declare %dx.types.ResRet.v<N>f32 @dx.op.rawBufferVectorLoad.v<N>f32(i32"),
            ("CallShader", 0, "1.3 declare void @dx.op.callShader.<struct>(i32, i32, ptr)"),
            ("TriangleObjectPosition", 0, "1.10 declare <9 x float> @dx.op.triangleObjectPosition.f32(i32)"),
            ("LinAlgConvert", 1, "1.10 declare <N x half> @dx.op.linAlgConvert.v<N>f16.v<N>f32(i32, <N x float>, i32"),
            (
                "LinAlgMatrixLoadFromMemory",
                0,
                "1.10 declare %dx.types.LinAlgMatrix<X> @dx.op.linAlgMatrixLoadFromMemory.m<X>.f16(i32, ptr addrspace(3),",
            ),
        ] {
            let found = &declarations(name)[index];
            assert!(found.starts_with(expected), "{found}");
        }
        assert_eq!(declarations("LinAlgMatVecMulAdd").len(), 216);
    }

    #[test]
    fn the_first_version_of_an_overload_can_be_looked_up() {
        for row in DxilTable::built_in().rows() {
            assert!(row.overloads().iter().all(|it| row.since_of(it.item) == Some(it.since)), "{row}");
        }
        let since = |name, ty| row(name).since_of(Overload::of(Type::of_record(ty))).map(|it| it.to_string());
        assert_eq!(since("Sample", "ResRetInt32Ty").unwrap(), "1.7");
        assert_eq!([since("FDot", "FloatTy"), since("LinAlgMatrixGetElement", "FloatTy")], [None, None]);
    }

    #[test]
    fn a_table_need_not_have_the_column_later() {
        let lines = include_str!("dxil-ops.tsv").lines().map(|line| line.rsplit_once('\t').unwrap().0);
        let table = DxilTable::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
        assert_eq!(table.rows().count(), DxilTable::built_in().rows().count());
        assert!(table.rows().all(|row| row.later_stages.is_empty()));
    }

    #[test]
    fn version_1_1_draws_a_warning_only_where_it_cannot_be_right() {
        let table = DxilTable::parse(&include_str!("dxil-ops.tsv").replace("\t1.10\t", "\t1.1\t")).unwrap();
        let TableError { line, message } = table.warning().unwrap();
        assert!(*line == 314 && message.starts_with("`ExperimentalNop` and 33 more operations cannot"), "{message}");
        let table = parse("138|A|a|1.1|||void|||all\n400|B|b|1.1|||void|||all").unwrap();
        let TableError { line, message } = table.warning().unwrap();
        assert!(*line == 3 && message.starts_with("`B` cannot be from DXIL 1.1"), "{message}");
        assert_eq!(DxilTable::built_in().warning(), None);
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
            ("1|A|a|1.0|f32||T|||all|f32", 2, "expected a later arrival"),
            ("1|A|a|1.0|f32||T|||all|f32@soon", 2, "expected a version"),
            ("1|A|a|1.6|f32||T|||all|f32@1.1", 2, "is not later"),
            ("1|A|a|1.0|f32||T|||pixel|mesh@1.6", 2, "no overload and no stage"),
            ("1|A|a|1.0|f32 ; i32||T0|||all", 2, "does not use `T1`"),
            ("1|A|a|1.0|f32 ; -||T0|x:T1||all", 2, "uses `T1` and has no overloads"),
            ("1|A|a|1.0|f32 ; i32|f32|T0|x:T1||all", 2, "different numbers of dimensions"),
            ("1|A|a|1.0|i1;i1;i1;i1;i1||T|||all", 2, "at most 4 dimensions"),
            ("1|A|a|1.0|f32||vector<T>|||all", 2, "expected a type"),
        ] {
            let error = parse(rows).unwrap_err();
            assert!(error.line == line && error.message.contains(cause), "{rows}: {error:?}");
        }
    }
}
