//! Find references across roots, and highlight the references within one file.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use tdlens_records::{RecordId, Records, Role, Target, TargetKind};
use tdlens_syntax::visit::{path_to, statements};
use tdlens_syntax::{FileId, Location, Span};

use super::FileSpan;
use super::rename::{is_lexical, local_scope};
use super::resolve::{def_name_span, def_named_by_string, in_other_root, is_same, makers, references_at};
use super::search_extent::{RootEvaluator, SearchExtent, UnitsIncluding};
use crate::Analysis;
use crate::project::Search;

/// Searches the `loaded` roots. Another root is evaluated only if it has the name in text that no root searched so far
/// has read.
pub fn references(
    analysis: &Analysis,
    (file, offset): (FileId, u32),
    with_declaration: bool,
    loaded: &[&Analysis],
    units_including: UnitsIncluding<'_>,
    search: &Search<'_>,
) -> Vec<FileSpan> {
    let own = &analysis.records;
    let Some(wanted) = SearchTarget::at(own, file, offset) else { return Vec::new() };
    let mut places = Vec::new();
    let mut add_root = |records: &Records| {
        let found = wanted.in_root(own, records).occurrences(records).into_iter();
        let found = found.filter(|(_, role)| with_declaration || *role != Role::Declaration);
        places.extend(found.map(|(at, _)| FileSpan::new(records.unit(), at)));
    };
    let loaded = || [&analysis].into_iter().chain(loaded);
    loaded().for_each(|each| add_root(&each.records));

    let (names, declarations) = wanted.names_and_declarations(own);
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    let is_lexical = matches!(&wanted, SearchTarget::Declared(all) if all.iter().all(|&it| is_lexical(own.unit(), it)));
    let files: BTreeSet<_> = declarations.iter().map(|at| own.unit().source(at.file).path()).collect();
    let mut roots: Vec<_> = files.into_iter().flat_map(units_including).collect();
    // Roots with neighbouring paths share the longest evaluated prefix.
    roots.sort_by(|a, b| a.root_path().cmp(b.root_path()));
    let mut read: Vec<_> = loaded().map(|each| SearchExtent::of(each.unit(), &names, &[])).collect();
    let mut evaluator = RootEvaluator::new(own, search.cancel);
    for (index, root) in roots.iter().enumerate() {
        let extent = SearchExtent::of(root, &names, &[]);
        if !read.iter().any(|other| extent.adds_nothing_to(other)) {
            (search.progress)(index, roots.len());
            let Ok(records) = evaluator.run(root, extent.stops(is_lexical)) else { break };
            add_root(&records);
            read.push(extent);
        }
    }
    places.sort_by(|a, b| (a.source.path().as_os_str(), a.span).cmp(&(b.source.path().as_os_str(), b.span)));
    places.dedup_by(|a, b| a.key() == b.key());
    places
}

/// The defs that the name at the cursor stands for.
pub(super) fn defs_at(analysis: &Analysis, file: FileId, offset: u32) -> Vec<RecordId> {
    match SearchTarget::at(&analysis.records, file, offset) {
        Some(SearchTarget::Defs(ids, _)) => ids.into_iter().collect(),
        _ => Vec::new(),
    }
}

pub struct Highlight {
    pub span: Span,
    pub is_write: bool,
}

pub fn highlights(analysis: &Analysis, file: FileId, offset: u32) -> Vec<Highlight> {
    let records = &analysis.records;
    let found = SearchTarget::at(records, file, offset).into_iter().flat_map(|wanted| wanted.occurrences(records));
    let here = found.filter(|(at, _)| at.file == file);
    let mut highlights: Vec<_> =
        here.map(|(at, role)| Highlight { span: at.span, is_write: role != Role::Read }).collect();
    highlights.sort_by_key(|each| (each.span, !each.is_write));
    highlights.dedup_by_key(|each| each.span);
    highlights
}

enum SearchTarget {
    Declared(Vec<Target>),
    /// The record that a name refers to, or all records of a `def` or `defm`. The location is the name in the statement
    /// that made them.
    Defs(FxHashSet<RecordId>, Option<Location>),
}

impl SearchTarget {
    fn at(records: &Records, file: FileId, offset: u32) -> Option<SearchTarget> {
        let unit = records.unit();
        let one =
            |id| SearchTarget::Defs([id].into_iter().collect(), makers(unit, records.record(id)).first().copied());
        let found = references_at(records, file, offset);
        match found.first().map(|first| (first.target.kind, first.role, first.target.record)) {
            None | Some((TargetKind::Def, Role::Declaration, _)) => {}
            Some((TargetKind::Def, _, Some(id))) => return Some(one(id)),
            Some(_) => return Some(SearchTarget::Declared(found.iter().map(|each| each.target).collect())),
        }
        let nodes = path_to(&unit.file(file).statements, offset);
        if let Some((_, record)) = def_named_by_string(records, &nodes) {
            return Some(one(record.id()));
        }
        let statement = statements(&nodes).next()?;
        let name = Location { file, span: def_name_span(statement).filter(|name| name.touches(offset))? };
        let defs = records.defs_from(Location { file, span: statement.span });
        Some(SearchTarget::Defs(defs.into_iter().map(|record| record.id()).collect(), Some(name)))
    }

    /// The names to look for in other roots, and the declarations that a root must include to use them.
    fn names_and_declarations<'a>(&self, records: &'a Records) -> (BTreeSet<Cow<'a, str>>, Vec<Location>) {
        let unit = records.unit();
        match self {
            SearchTarget::Declared(targets) => {
                // A parameter is local, but a named argument can refer to it from anywhere.
                let is_shared = |it: &&Target| it.kind == TargetKind::Parameter || local_scope(unit, **it).is_none();
                let shared = targets.iter().filter(is_shared);
                shared.map(|it| (unit.text(it.declaration).into(), it.declaration)).unzip()
            }
            SearchTarget::Defs(ids, name) => {
                let named = ids.iter().map(|&id| records.record(id)).filter(|record| !record.is_anonymous());
                (named.map(|record| record.name()).collect(), Vec::from_iter(*name))
            }
        }
    }

    /// Translates the target to another root. Declarations are dropped if that root lacks their file or has another
    /// text for it.
    fn in_root(&self, from: &Records, to: &Records) -> SearchTarget {
        let place = |at: Location| in_other_root(from, to, at);
        match self {
            SearchTarget::Declared(targets) => {
                let moved = targets.iter().filter_map(|it| Some(Target { declaration: place(it.declaration)?, ..*it }));
                SearchTarget::Declared(moved.collect())
            }
            SearchTarget::Defs(ids, name) if std::ptr::eq(from, to) => SearchTarget::Defs(ids.clone(), *name),
            SearchTarget::Defs(ids, name) => {
                let is_shared = name.and_then(place).is_some();
                let counterparts = ids.iter().filter(|_| is_shared).map(|&id| from.record(id)).filter_map(|record| {
                    to.def(&record.name()).filter(|other| place(record.location()) == Some(other.location()))
                });
                SearchTarget::Defs(counterparts.map(|other| other.id()).collect(), None)
            }
        }
    }

    fn occurrences(&self, records: &Records) -> Vec<(Location, Role)> {
        match self {
            SearchTarget::Declared(targets) => {
                let is_wanted = |target| targets.iter().any(|&wanted| is_same(records.unit(), wanted, target));
                records.references().filter(|each| is_wanted(each.target)).map(|it| (it.location, it.role)).collect()
            }
            SearchTarget::Defs(ids, name) => {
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
        let (analysis, at) = (&fixture.analysis, (fixture.file, fixture.offset));
        fixture.assert_marked(&references(analysis, at, true, &[], &|_| fixture.roots(), &Search::quiet()));
        let loaded: Vec<_> = fixture.roots().into_iter().skip(1).map(analyse).collect();
        let loaded: Vec<_> = loaded.iter().collect();
        fixture.assert_marked(&references(analysis, at, true, &loaded, &|_| Vec::new(), &Search::quiet()));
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
        check(
            r#"class I; def «$0a_VV» : I; def b_VV : I; class Base<dag d> { dag Result = d; }
               class Pat<string n> : Base<(«!cast<I>(n # "_VV")»)>;
               multiclass M<string n> { def : Pat<n>; }
               defm : «M»<"a">; defm : M<"b">; def «p» : Pat<"a">;"#,
        );
    }

    #[test]
    fn names_in_half_written_statements_are_uses() {
        check("def «$0a»; class C<list<int> l> { int x; }\ndef : C<[«a», 1\ndef z { defvar v = [«a»]; }");
        check("class C<int n> { int «$0x»; }\ndef : C<1 {\n  let «x» = 1;\n  let «x» = !add(«x»,\n}");
        check("foreach «$0i» = [1, 2 in {\n  def a # «i»;\n}");
        check("multiclass M<int «$0n»,> {\n  def a # «n»;\n}");
        check("class «$0C»;\nclass D<«C» ");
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
        let at = (fixture.file, fixture.offset);
        fixture.assert_marked(&references(&fixture.analysis, at, false, &[], &|_| Vec::new(), &Search::quiet()));
    }

    #[test]
    fn highlights_tell_writes_from_reads() {
        let fixture = Fixture::new("class A { int $0x = 0; int y = x; } def : A { let x = 1; }");
        let found = highlights(&fixture.analysis, fixture.file, fixture.offset);
        assert_eq!(found.iter().map(|each| each.is_write).collect::<Vec<_>>(), [true, false, true]);
    }
}
