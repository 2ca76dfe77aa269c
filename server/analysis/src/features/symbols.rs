//! Workspace symbols: a fuzzy search for classes, defs, globals and a family's functions in all loaded roots.

use rustc_hash::FxHashSet;
use tdlens_records::{Record, RecordId};
use tdlens_syntax::Location;

use super::describe::class_names;
use super::matching::{Best, Quality, quality};
use super::resolve::makers;
use super::{FileSpan, Kind};
use crate::Analysis;

const LIMIT: usize = 256;

pub struct WorkspaceSymbol {
    pub name: String,
    pub kind: Kind,
    pub container: Option<String>,
    pub place: FileSpan,
}

/// The symbols that match the query, best first.
pub fn workspace_symbols(analyses: &[&Analysis], query: &str) -> Vec<WorkspaceSymbol> {
    let query = query.trim().trim_start_matches('@');
    let mut best = Best::new(LIMIT);
    // Roots share files, so the same symbol can be found more than once.
    let mut seen = FxHashSet::default();
    for analysis in analyses {
        let (records, unit) = (&analysis.records, analysis.unit());
        let mut offer = |name: &str, kind, is_anonymous: bool, details: &dyn Fn() -> (Location, String)| {
            let Some(quality) = quality(query, name) else { return };
            best.offer((quality, is_anonymous, name.len()), || {
                let (at, container) = details();
                let (place, container) = (FileSpan::new(unit, at), Some(container).filter(|text| !text.is_empty()));
                let is_new = seen.insert((name.to_owned(), unit.source(at.file).path(), at.span));
                is_new.then(|| WorkspaceSymbol { name: name.to_owned(), kind, container, place })
            });
        };
        let def_details = |def: Record<'_>| (makers(unit, def)[0], class_names(&def.parents()));
        for class in records.classes() {
            offer(class.name(), Kind::Class, false, &|| (class.location(), class_names(&class.parents())));
        }
        for multiclass in records.multiclasses() {
            offer(multiclass.name(), Kind::Multiclass, false, &|| (multiclass.location(), String::new()));
        }
        for global in records.globals() {
            let kind = if global.is_defset { Kind::Defset } else { Kind::Variable };
            offer(global.name, kind, false, &|| (global.location, String::new()));
        }
        for (name, id) in analysis.families.functions() {
            offer(name, Kind::Def, false, &|| def_details(records.record(id)));
        }
        for def in records.defs() {
            offer(&def.name(), Kind::Def, def.is_anonymous(), &|| def_details(def));
        }
        for (name, def) in ir_matches(analysis, query).into_iter().map(|(name, id)| (name, records.record(id))) {
            // An editor filters the symbols by the query again, so the symbol's name must contain the IR name.
            let name = format!("{} ({name})", def.name());
            offer(&name, Kind::Def, false, &|| def_details(def));
        }
    }
    best.into_items().collect()
}

/// The records whose name in IR matches the query, each with its shortest matching name. A number must equal an opcode.
/// A query with a dot may be part of a function's name, or an intrinsic's name followed by the suffixes of an overload.
fn ir_matches(analysis: &Analysis, query: &str) -> Vec<(String, RecordId)> {
    if !query.contains('.') && !query.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit()) {
        return Vec::new();
    }
    let names = analysis.families.ir_names(&analysis.records);
    let is_match = |name: &str| match query.contains('.') {
        true => quality(query, name).is_some_and(|it| it < Quality::Scattered),
        false => name.eq_ignore_ascii_case(query),
    };
    let mut found = Vec::from_iter(names.iter().filter(|(name, _)| is_match(name)).cloned());
    if found.is_empty() {
        let mut shorter = query.rmatch_indices('.').map(|(dot, _)| &query[..dot]);
        let base = shorter.find(|base| names.iter().any(|(name, _)| name == base));
        let of_base = names.iter().filter(|(name, _)| Some(name.as_str()) == base);
        found.extend(of_base.map(|&(_, id)| (query.to_owned(), id)));
    }
    found.sort_by_key(|(name, _)| name.len());
    let mut seen = FxHashSet::default();
    found.retain(|&(_, id)| seen.insert(id));
    found
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Fixture, analyse};
    use super::*;

    #[track_caller]
    fn check(source: &str, query: &str, expected: &[&str]) {
        let fixture = Fixture::new(source);
        let analyses: Vec<_> = fixture.roots().into_iter().map(analyse).collect();
        let found = workspace_symbols(&analyses.iter().collect::<Vec<_>>(), query);
        assert_eq!(found.iter().map(|each| each.name.as_str()).collect::<Vec<_>>(), expected);
        fixture.assert_marked(&found.into_iter().map(|each| each.place).collect::<Vec<_>>());
    }

    #[test]
    fn the_best_match_comes_first() {
        let source = "class «FAdd»; multiclass «AddMany» { def x; } defvar «aXdXd» = 1; def «Add»; def Sub;";
        check(source, "Add", &["Add", "AddMany", "FAdd", "aXdXd"]);
    }

    #[test]
    fn finds_generated_and_anonymous_names() {
        check("multiclass M { def rr; def ri; } defm «ADD» : M;", "addrr", &["ADDrr"]);
        check("class A<int n>; def : A<0>; «def» : A<1>;", "anonymous_1", &["anonymous_1"]);
        check("class A<int n>; defvar v = «A<1>»;", "anonymous_0", &["anonymous_0"]);
    }

    #[test]
    fn finds_opencl_builtins_once_for_each_statement() {
        let table = "class Type { string Name = \"int\"; int VecWidth = 1; } def Int : Type;
            class Builtin<string n, list<Type> s> { string Name = n; list<Type> Signature = s; }
            foreach s = [[Int], [Int, Int]] in «def» : Builtin<\"vload\" # 2, s>;
            «def» : Builtin<\"vload2\", [Int, Int, Int]>;";
        check(table, "vload2", &["vload2", "vload2"]);
    }

    #[test]
    fn a_shared_file_counts_once() {
        check("include \"a.td\"\n//- a.td\nclass «A»;\n//- root2.td\ninclude \"a.td\"\n", "", &["A"]);
    }

    #[test]
    fn an_exact_match_survives_the_limit() {
        let fixture = Fixture::new("foreach i = 0...999 in def R # i; def R;");
        let found = workspace_symbols(&[&fixture.analysis], "R");
        assert_eq!((found.len(), found[0].name.as_str()), (LIMIT, "R"));
    }
}
