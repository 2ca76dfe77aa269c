//! Go to implementation: from a class or multiclass to what derives from it, and from a field to what overrides it.

use rustc_hash::FxHashSet;
use tdlens_records::{Records, Role, Target, TargetKind};
use tdlens_syntax::visit::walk_statements;
use tdlens_syntax::{FileId, Location};

use super::FileSpan;
use super::resolve::{in_other_root, is_same, name_span, references_at};
use crate::Analysis;

/// Searches the document's root, and each root in `others` that includes the declaration.
pub fn implementations(analysis: &Analysis, file: FileId, offset: u32, others: &[&Analysis]) -> Vec<FileSpan> {
    let mut places = Vec::new();
    for target in references_at(&analysis.records, file, offset).iter().map(|reference| reference.target) {
        for records in [&analysis].into_iter().chain(others).map(|root| &root.records) {
            let Some(declaration) = in_other_root(&analysis.records, records, target.declaration) else { continue };
            let target = Target { declaration, ..target };
            let found = match target.kind {
                TargetKind::Class | TargetKind::Multiclass => descendants(records, target),
                TargetKind::Field => overrides(records, target),
                _ => Vec::new(),
            };
            places.extend(found.into_iter().map(|at| FileSpan::new(records.unit(), at)));
        }
    }
    places.sort_by(|a, b| a.key().cmp(&b.key()));
    places.dedup_by(|a, b| a.key() == b.key());
    places
}

fn overrides(records: &Records, field: Target) -> Vec<Location> {
    let writes = records.references().filter(|it| it.role == Role::Write && is_same(records.unit(), it.target, field));
    writes.map(|write| write.location).collect()
}

/// The location of the name of each statement that derives from the ancestor, directly or not.
fn descendants(records: &Records, ancestor: Target) -> Vec<Location> {
    let (unit, name) = (records.unit(), records.unit().text(ancestor.declaration));
    let mut derived = FxHashSet::from_iter([name]);
    if ancestor.kind == TargetKind::Class {
        derived.extend(records.class(name).into_iter().flat_map(|it| it.subclasses()).map(|it| it.name()));
    } else {
        // Multiclasses come in the order of their definitions, so parents are seen first.
        for multiclass in records.multiclasses() {
            let derives = multiclass.parents().iter().any(|parent| derived.contains(parent.name()));
            derived.extend(derives.then(|| multiclass.name()));
        }
    }
    // A class and a multiclass may share a name, so only the evaluator knows which one a parent is.
    let is_derived = |target: Target| target.kind == ancestor.kind && derived.contains(unit.text(target.declaration));
    let uses = FxHashSet::from_iter(records.references().filter(|it| is_derived(it.target)).map(|it| it.location));
    let mut found = Vec::new();
    for (file, contents) in unit.files() {
        walk_statements(&contents.statements, &mut |statement| {
            let parents = statement.parents().unwrap_or_default();
            let derives = parents.iter().any(|parent| uses.contains(&Location { file, span: parent.name.span }));
            found.extend(derives.then(|| Location { file, span: name_span(statement) }));
        });
    }
    found
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    #[track_caller]
    fn check(source: &str) {
        let fixture = Fixture::new(source);
        fixture.assert_marked(&implementations(&fixture.analysis, fixture.file, fixture.offset, &[]));
    }

    #[test]
    fn a_class_leads_to_all_that_derive_from_it() {
        check(
            "class $0A; class «B» : A; class C<A a>; def «b» : B; «def» : A; multiclass M { def «x» : B; } def : C<b>;",
        );
        check("class A; multiclass $0A { def x; } multiclass «N» : A; defm «y» : N; def z : A;");
    }

    #[test]
    fn a_field_leads_to_what_overrides_it() {
        check(
            "class A { int $0x = 0; int y = x; } class B : A { let «x» = 1; } let «x» = 2 in def : A; def { int x; }",
        );
    }
}
