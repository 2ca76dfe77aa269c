//! The type hierarchy. There is one for classes, with their defs as leaves, and one for multiclasses.

use tdlens_records::{Class, Multiclass, Record, TargetKind};
use tdlens_syntax::{FileId, Location};

use super::Kind;
use super::resolve::{makers, references_at};
use crate::Analysis;

/// The most defs that are listed below one class. Subclasses have no limit.
const DEF_LIMIT: usize = 1000;

/// `kind` is `Class`, `Multiclass` or `Def`. Together, `kind` and `name` identify the item.
pub struct HierarchyItem {
    pub name: String,
    pub kind: Kind,
    pub detail: String,
    /// The location of the name.
    pub location: Location,
    /// The location of the whole statement.
    pub statement: Location,
}

pub fn hierarchy_item(analysis: &Analysis, file: FileId, offset: u32) -> Option<HierarchyItem> {
    let records = &analysis.records;
    let target = references_at(records, file, offset).first()?.target;
    let name = analysis.unit().text(target.declaration);
    match target.kind {
        TargetKind::Class => Some(of_class(analysis, records.class(name)?)),
        TargetKind::Multiclass => Some(of_multiclass(analysis, records.multiclass(name)?)),
        TargetKind::Def => Some(of_def(analysis, records.record(target.record?))),
        _ => None,
    }
}

pub fn supertypes(analysis: &Analysis, kind: Kind, name: &str) -> Vec<HierarchyItem> {
    let records = &analysis.records;
    let classes = match kind {
        Kind::Multiclass => {
            let parents = records.multiclass(name).into_iter().flat_map(|it| it.parents());
            return parents.map(|parent| of_multiclass(analysis, parent)).collect();
        }
        Kind::Class => records.class(name).map(|class| class.parents()),
        _ => records.def(name).map(|def| def.parents()),
    };
    classes.into_iter().flatten().map(|class| of_class(analysis, class)).collect()
}

pub fn subtypes(analysis: &Analysis, kind: Kind, name: &str) -> Vec<HierarchyItem> {
    let records = &analysis.records;
    let is_among = |parents: Vec<Class<'_>>| parents.iter().any(|parent| parent.name() == name);
    match (kind, records.class(name)) {
        (Kind::Multiclass, _) => {
            let children = records.multiclasses().filter(|it| it.parents().iter().any(|parent| parent.name() == name));
            children.map(|child| of_multiclass(analysis, child)).collect()
        }
        (Kind::Class, Some(class)) => {
            let classes = class.subclasses().into_iter().filter(|it| is_among(it.parents()));
            let defs = class.instances().into_iter().filter(|&it| !it.is_class_value() && is_among(it.parents()));
            let defs = defs.take(DEF_LIMIT).map(|def| of_def(analysis, def));
            classes.map(|class| of_class(analysis, class)).chain(defs).collect()
        }
        _ => Vec::new(),
    }
}

fn of_class(analysis: &Analysis, class: Class<'_>) -> HierarchyItem {
    item(analysis, Kind::Class, class.name(), class.location())
}

fn of_multiclass(analysis: &Analysis, multiclass: Multiclass<'_>) -> HierarchyItem {
    item(analysis, Kind::Multiclass, multiclass.name(), multiclass.location())
}

fn of_def(analysis: &Analysis, def: Record<'_>) -> HierarchyItem {
    item(analysis, Kind::Def, &def.name(), makers(analysis.unit(), def)[0])
}

fn item(analysis: &Analysis, kind: Kind, name: &str, location: Location) -> HierarchyItem {
    let span = analysis.unit().statement_at(location).map_or(location.span, |statement| statement.span);
    let detail = analysis.unit().file_and_line(location);
    HierarchyItem { name: name.to_owned(), kind, detail, location, statement: Location { span, ..location } }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    #[track_caller]
    fn check(source: &str, above: &[&str], below: &[&str]) {
        let Fixture { analysis, file, offset, .. } = Fixture::new(source);
        let item = hierarchy_item(&analysis, file, offset).unwrap();
        assert!(item.statement.covers(item.location));
        let names = |items: Vec<HierarchyItem>| items.into_iter().map(|item| item.name).collect::<Vec<_>>();
        assert_eq!(names(supertypes(&analysis, item.kind, &item.name)), above);
        assert_eq!(names(subtypes(&analysis, item.kind, &item.name)), below);
    }

    #[test]
    fn lists_direct_relatives_only() {
        let source =
            "class A; class B : A; class $0C : B; class D : C; class E : D; def c : C; def d : D; defvar v = C<>;";
        check(source, &["B"], &["D", "c"]);
        check("class A; class B; def $0A : A, B;", &["A", "B"], &[]);
        check("multiclass A { def a; } multiclass B : A; multiclass C : $0B;", &["A"], &["C"]);
    }
}
