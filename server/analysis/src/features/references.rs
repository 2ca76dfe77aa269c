//! Find references, and highlight them in one file.

use rustc_hash::FxHashSet;
use tdlens_records::{Records, Role, Target, TargetKind};
use tdlens_syntax::ast::StatementKind;
use tdlens_syntax::visit::path_to;
use tdlens_syntax::{FileId, Location, Span};

use super::Place;
use super::resolve::{def_named_by_string, is_same, makers, name_span, references_at, statements};
use crate::Analysis;

/// `others` are further roots to search.
pub fn references(
    analysis: &Analysis,
    file: FileId,
    offset: u32,
    others: &[&Analysis],
    with_declaration: bool,
) -> Vec<Place> {
    let Some(wanted) = Wanted::at(&analysis.records, file, offset) else { return Vec::new() };
    let mut places = Vec::new();
    for other in [&analysis].into_iter().chain(others) {
        let found = wanted.moved(&analysis.records, &other.records).occurrences(&other.records).into_iter();
        let found = found.filter(|(_, role)| with_declaration || *role != Role::Declaration);
        places.extend(found.map(|(at, _)| Place::new(other.unit(), at)));
    }
    places.sort_by(|a, b| (a.source.path().as_os_str(), a.span).cmp(&(b.source.path().as_os_str(), b.span)));
    places.dedup_by(|a, b| a.key() == b.key());
    places
}

pub struct Highlight {
    pub span: Span,
    pub is_write: bool,
}

pub fn highlights(analysis: &Analysis, file: FileId, offset: u32) -> Vec<Highlight> {
    let records = &analysis.records;
    let found = Wanted::at(records, file, offset).into_iter().flat_map(|wanted| wanted.occurrences(records));
    let here = found.filter(|(at, _)| at.file == file);
    let mut highlights: Vec<_> =
        here.map(|(at, role)| Highlight { span: at.span, is_write: role != Role::Read }).collect();
    highlights.sort_by_key(|each| (each.span, !each.is_write));
    highlights.dedup_by_key(|each| each.span);
    highlights
}

enum Wanted {
    Declared(Vec<Target>),
    /// The records of one name, or all those of a `def` or `defm`, and that statement's name.
    Defs(FxHashSet<tdlens_records::RecordId>, Option<Location>),
}

impl Wanted {
    fn at(records: &Records, file: FileId, offset: u32) -> Option<Wanted> {
        let unit = records.unit();
        let one = |id| Wanted::Defs([id].into_iter().collect(), makers(unit, records.record(id)).first().copied());
        let found = references_at(records, file, offset);
        match found.first().map(|first| (first.target.kind, first.role, first.target.record)) {
            None | Some((TargetKind::Def, Role::Declaration, _)) => {}
            Some((TargetKind::Def, _, Some(id))) => return Some(one(id)),
            Some(_) => return Some(Wanted::Declared(found.iter().map(|each| each.target).collect())),
        }
        let nodes = path_to(&unit.file(file).statements, offset);
        if let Some((_, record)) = def_named_by_string(records, &nodes) {
            return Some(one(record.id()));
        }
        let statement = statements(&nodes).next()?;
        let name = Location { file, span: name_span(statement) };
        let is_name =
            matches!(statement.kind, StatementKind::Def(_) | StatementKind::Defm(_)) && name.span.touches(offset);
        let ids = || records.defs_from(Location { file, span: statement.span }).into_iter().map(|record| record.id());
        is_name.then(|| Wanted::Defs(ids().collect(), Some(name)))
    }

    /// The same things in another root, as far as that has the same text of their declarations.
    fn moved(&self, from: &Records, to: &Records) -> Wanted {
        let place = |at: Location| {
            let source = from.unit().source(at.file);
            let file = if std::ptr::eq(from, to) { at.file } else { to.unit().find(source.path())? };
            let other = to.unit().source(file);
            (std::sync::Arc::ptr_eq(source, other) || source.text() == other.text()).then_some(Location { file, ..at })
        };
        match self {
            Wanted::Declared(targets) => {
                let moved = targets.iter().filter_map(|it| Some(Target { declaration: place(it.declaration)?, ..*it }));
                Wanted::Declared(moved.collect())
            }
            Wanted::Defs(ids, name) if std::ptr::eq(from, to) => Wanted::Defs(ids.clone(), *name),
            Wanted::Defs(ids, name) => {
                let is_shared = name.and_then(place).is_some();
                let twins = ids.iter().filter(|_| is_shared).map(|&id| from.record(id)).filter_map(|record| {
                    to.def(&record.name()).filter(|twin| place(record.location()) == Some(twin.location()))
                });
                Wanted::Defs(twins.map(|twin| twin.id()).collect(), None)
            }
        }
    }

    fn occurrences(&self, records: &Records) -> Vec<(Location, Role)> {
        match self {
            Wanted::Declared(targets) => {
                let is_wanted = |target| targets.iter().any(|&wanted| is_same(records.unit(), wanted, target));
                records.references().filter(|each| is_wanted(each.target)).map(|it| (it.location, it.role)).collect()
            }
            Wanted::Defs(ids, name) => {
                let uses = records.references().filter(|each| {
                    let is_use = each.target.kind == TargetKind::Def && each.role != Role::Declaration;
                    is_use && each.target.record.is_some_and(|id| ids.contains(&id))
                });
                let lookups = records.lookups().filter(|(id, _)| ids.contains(id)).map(|(_, at)| at);
                let uses = uses.map(|each| each.location).chain(lookups).map(|at| (at, Role::Read));
                uses.chain(name.map(|at| (at, Role::Declaration))).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Fixture, analyse};
    use super::*;

    #[track_caller]
    fn check(source: &str) {
        let fixture = Fixture::new(source);
        let others: Vec<_> = fixture.roots().into_iter().skip(1).map(analyse).collect();
        let others: Vec<_> = others.iter().collect();
        fixture.assert_marked(&references(&fixture.analysis, fixture.file, fixture.offset, &others, true));
    }

    #[test]
    fn finds_uses_and_not_spellings() {
        check("def «$0F»; // F\ndefvar a = [«F»]; defvar b = \"F\" # F; class C<int F> { int x = F; }");
        check("class «A»; class B<«A» a = ?>; class «$0A» { int x; } def : «A»; defvar v = !isa<«A»>(«A»<>); def A;");
        check("multiclass «$0M» { def a; } multiclass N : «M»; defm x : «M»;");
        check("class A<int «$0n»> { int x = «n»; } class B<int n> : A<«n» = n>;");
        check("foreach «i» = [1, 2] in def a # «$0i» { int x = «i»; } foreach i = [3] in def b # i;");
    }

    #[test]
    fn fields_belong_to_their_class() {
        check(
            "class A { int «$0x» = 0; int y = «x»; } class B { int x; } let «x» = 1 in def a : A; def : B { let x = a.«x»; }",
        );
    }

    #[test]
    fn looks_into_the_newer_forms() {
        check("class A { list<int> «$0l» = []; } let append «l» = [1] in def : A { let prepend «l» = [2]; }");
        check("def «$0a»; def b; defvar v = !sort(x, [«a», b], !switch(x, «a»: 1, 0));");
    }

    #[test]
    fn generated_names_are_told_apart() {
        check("foreach i = [1, 2] in def «V # i»; defvar a = [«$0V1», V2, «V1»];");
        check("foreach i = [1, 2] in def «$0V # i»; defvar a = [«V1», «V2»];");
        check("multiclass M { def a; def b; } defm «$0X» : M; defm Y : M; defvar v = [«Xa», «Xb», Ya];");
        check("multiclass M { def «$0a»; def b; } defm X : M; defm Y : M; defvar v = [«Xa», Xb, «Ya»];");
    }

    #[test]
    fn a_lookup_by_name_is_a_use() {
        check("class A; def «$0a1» : A; defvar v = «!cast<A>(\"a\" # 1)»;");
    }

    #[test]
    fn searches_other_roots_that_share_the_declaration() {
        let roots = "//- root2.td\ninclude \"a.td\"\ndefvar w = «a»;\n//- root3.td\ndef a; defvar x = a;\n";
        check(&format!("include \"a.td\"\ndefvar v = «$0a»;\n//- a.td\ndef «a»;\n{roots}"));
        let roots = "//- root2.td\ninclude \"a.td\"\ndef : «A»;\n//- root3.td\nclass A; def : A;\n";
        check(&format!("include \"a.td\"\ndef : «$0A»;\n//- a.td\nclass «A»;\n{roots}"));
    }

    #[test]
    fn the_declaration_can_be_left_out() {
        let fixture = Fixture::new("class $0A; def : «A»;");
        fixture.assert_marked(&references(&fixture.analysis, fixture.file, fixture.offset, &[], false));
    }

    #[test]
    fn highlights_tell_writes_from_reads() {
        let fixture = Fixture::new("class A { int $0x = 0; int y = x; } def : A { let x = 1; }");
        let found = highlights(&fixture.analysis, fixture.file, fixture.offset);
        assert_eq!(found.iter().map(|each| each.is_write).collect::<Vec<_>>(), [true, false, true]);
    }
}
