use tdlens_records::{Record, WriteKind};
use tdlens_syntax::ast::StatementKind;
use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::prose::code_list;

rule! {
    /// A `let` around a `defm` drops elements of a list that the multiclass sets.
    ///
    /// The outer `let` replaces the list and does not add to it, so an instruction loses a predicate or a register that it
    /// clobbers. Repeat the inner elements, or from LLVM 23 write `let append`. It is off by default because LLVM often means to
    /// replace a list.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// class Predicate;
    /// def HasVectors : Predicate;
    /// def Is64Bit : Predicate;
    /// class Instruction { list<Predicate> Predicates = []; }
    /// multiclass Adds { let Predicates = [Is64Bit] in def _wide : Instruction; }
    /// let Predicates = [HasVectors] in defm ADD : Adds;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// class Predicate;
    /// def HasVectors : Predicate;
    /// def Is64Bit : Predicate;
    /// class Instruction { list<Predicate> Predicates = []; }
    /// multiclass Adds<Predicate needed> { let Predicates = [needed, Is64Bit] in def _wide : Instruction; }
    /// defm ADD : Adds<HasVectors>;
    /// ```
    pub static RULE = "td-dropped-list", Warning, default: false;
}

pub fn check(cx: &mut Context<'_>) {
    let mut writes = cx.model.writes.borrow_mut();
    let lists = cx.records.list_fields();
    let reached = cx.model.defs_reached(|each| each.may_reach_defm && lists.contains(&each.binding.name.symbol));
    for record in cx.cancellable(reached).filter(|record| record.is_from_defm()) {
        let groups = writes.by_def_and_defms(record);
        let all = || groups.iter().flat_map(|group| group.iter());
        for outer in all().filter(|it| matches!(it.target.kind, StatementKind::Defm(_)) && !it.is_partial()) {
            let inside = all().take_while(|it| !std::ptr::eq(it.target, outer.target));
            let Some(inner) = inside.filter(|it| it.field == outer.field).last() else { continue };
            if inner.is_in_multiclass
                && inner.kind != WriteKind::Declaration
                && let Some(kept) = record.value(outer.field).and_then(|list| list.as_list())
                && record.field(outer.field.as_str()).map(|field| field.set_at) == outer.value
                && let Some(list) = inner.value
            {
                let is_lost = |def: &Record<'_>| kept.iter().all(|element| element.as_record() != Some(*def));
                let dropped = record.defs_listed_at(list).into_iter().filter(is_lost);
                let lost = Vec::from_iter(dropped.map(|def| def.name()));
                if lost.is_empty() {
                    continue;
                }
                let (field, names) = (outer.field, code_list(&lost));
                let message = format!("this `let` replaces the `{field}` that the multiclass sets, and drops {names}");
                cx.mark_reported(record.id(), [field]);
                let mut finding = Diagnostic::new(&RULE, outer.whole, message).with_related(inner.whole, "set here");
                finding.add_parts(lost);
                cx.add_once(record.id(), finding);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::general::check;

    #[test]
    fn reports_only_what_is_lost() {
        check(
            &RULE,
            r#"
            multiclass M<I needed> { let l = [needed] in def a : I; def b : I; }
            let l = [q] in { defm x : M<p>; defm y : M<p>; }
            //  ^^^^^^^ warning: drops `p`
            let l = [q, p] in defm z : M<p>;
            let append l = [q] in defm w : M<p>;
            multiclass Outer<list<I> given> { let l = given in foreach i = [0] in defm _#i : M<q>; }
            //                                    ^^^^^^^^^ warning: drops `q`
            defm v : Outer<[p]>;
            "#,
        );
    }
}
