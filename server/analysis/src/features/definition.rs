//! Go to definition.

use tdlens_records::{Record, Records, Reference, Role, TargetKind};
use tdlens_syntax::visit::path_to;
use tdlens_syntax::{FileId, Location, Span};

use super::dollar_names;
use super::links::include_links;
use super::resolve::{def_named_by_string, makers, references_at};
use crate::Analysis;

pub struct Definition {
    pub origin: Span,
    pub targets: Vec<Location>,
}

pub fn definition(analysis: &Analysis, file: FileId, offset: u32) -> Option<Definition> {
    let (records, unit) = (&analysis.records, analysis.unit());
    let references = references_at(records, file, offset);
    if let Some(first) = references.first() {
        let mut targets: Vec<_> = references.iter().flat_map(|each| declarations(records, each)).collect();
        targets.dedup();
        return Some(Definition { origin: first.location.span, targets });
    }
    if let Some((origin, record)) = def_named_by_string(records, &path_to(&unit.file(file).statements, offset)) {
        return Some(Definition { origin, targets: origins(records, record) });
    }
    if let Some(definition) = dollar_names::definition(records, file, offset) {
        return Some(definition);
    }
    if let Some(found) = analysis.families.explain(records, Location { file, span: Span::new(offset, offset) })
        && !found.definitions.is_empty()
    {
        return Some(Definition { origin: found.span, targets: found.definitions });
    }
    let link = include_links(unit, file).into_iter().find(|link| link.span.touches(offset))?;
    Some(Definition { origin: link.span, targets: vec![Location { file: link.target, span: Span::default() }] })
}

fn declarations(records: &Records, reference: &Reference<'_>) -> Vec<Location> {
    let declaration = reference.target.declaration;
    match (reference.target.kind, reference.target.record) {
        (TargetKind::Def, Some(id)) if reference.role != Role::Declaration => origins(records, records.record(id)),
        // Skip a forward declaration and go to the class's definition.
        (TargetKind::Class, _) => {
            vec![records.class(records.unit().text(declaration)).map_or(declaration, |class| class.location())]
        }
        _ => vec![declaration],
    }
}

/// The outermost `defm`, which gave the record its name, and the `def`, which gave it its body.
pub(super) fn origins(records: &Records, record: Record<'_>) -> Vec<Location> {
    let mut names = makers(records.unit(), record);
    if names.len() > 2 {
        names.drain(1..names.len() - 1);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::super::FileSpan;
    use super::super::testing::Fixture;
    use super::*;

    #[track_caller]
    fn check(source: &str) {
        let fixture = Fixture::new(source);
        let targets = definition(&fixture.analysis, fixture.file, fixture.offset).into_iter().flat_map(|it| it.targets);
        fixture.assert_marked(&targets.map(|at| FileSpan::new(fixture.unit(), at)).collect::<Vec<_>>());
    }

    #[test]
    fn classes_multiclasses_and_defs_have_their_own_names() {
        check("class «A»; multiclass A { def x; } def A : $0A;");
        check("class A; multiclass «A» { def x; } def A; defm y : A$0;");
        check("class A; def «A» : A; defvar v = $0A;");
        check("class A; class «A» { int x; } def : $0A;");
        check("deftype «T» = int; class A<list<$0T> l>;");
    }

    #[test]
    fn names_resolve_by_scope() {
        check("defvar x = 1; class A<int «x»> { int y = $0x; }");
        check("defvar x = 1; foreach «x» = [1] in def a#$0x;");
        check("defvar «x» = 1; foreach i = [1] in { defvar x = 2; } defvar y = $0x;");
        check("defvar x = [1]; defvar y = !foreach(«x», x, $0x);");
        check("class A<int «n» = 0>; def : A<$0n = 1>;");
    }

    #[test]
    fn fields_lead_to_their_declaration() {
        check("class A { int «x»; } class B : A { let x = 1; } def : B { let $0x = 2; }");
        check("class A { int «x» = 0; } def a : A; defvar v = a.$0x;");
        check("class A { int «x»; } class B { int «x»; } let $0x = 1 in { def : A; def : B; }");
    }

    #[test]
    fn generated_names_lead_to_what_made_them() {
        check("foreach i = 0...8 in def «V1_ # i»; defvar v = $0V1_6;");
        check("multiclass M { def «rr»; } multiclass N { defm _32 : M; } defm «ADD» : N; defvar v = $0ADD_32rr;");
        check("class A; def «a» : A; defvar v = !cast<A>(\"$0a\");");
    }

    #[test]
    fn an_operand_in_a_string_or_dag_leads_to_its_declaration() {
        let head = "def ops; class Instruction<dag o, string s> { dag OutOperandList = o; string AsmString = s; }";
        check(&format!("{head} def : Instruction<(ops $r, «$rd»), \"mov ${{r$0d:x}}\">;"));
        check(&format!("{head} class I<dag o> : Instruction<o, \"$r$0d\">; def : I<(ops «$rd»)>;"));
        check(
            "def op; class Pattern<dag a, dag b> { dag PatternToMatch = a; dag R = b; } def : Pattern<(op «$x»), (op $x$0)>;",
        );
    }

    #[test]
    fn crosses_files_errors_and_wide_characters() {
        check("include \"a.td\"\ndef broken : ;\n/* é😀 */ def : $0A;\n//- a.td\n/* ü */ class «A»;");
        check("include \"$0a.td\"\n//- a.td\n«»class A;");
        check("class A; // $0A");
    }
}
