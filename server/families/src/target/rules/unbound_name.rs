use rustc_hash::FxHashSet;
use tdlens_records::Value;
use tdlens_syntax::rule;

use super::Context;
use crate::dollar::{LARGEST_DAG, collect_names, declared_names, unknown_name};
use crate::target::model::{Model, Pattern, Role};

rule! {
    /// A pattern's result uses a name that its source does not bind.
    ///
    /// The result can take only what the source has matched. `--gen-dag-isel` stops at any other name.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Pat<(shl GPR:$value, (i32 1)), (ADD GPR:$value, GPR:$val)>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Pat<(shl GPR:$value, (i32 1)), (ADD GPR:$value, GPR:$value)>;
    /// ```
    pub static RULE = "target-unbound-name", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let (mut bound, mut used) = (Vec::new(), Vec::new());
    for &Pattern { record, source, result } in cx.cancellable(&cx.model.patterns) {
        bound.clear();
        used.clear();
        collect_names(source, &mut bound);
        collect_names(result, &mut used);
        used.retain(|name| !bound.contains(name));
        if used.is_empty() || cx.model.is_turned_off(source) {
            continue;
        }
        collect_from_fragments(cx.model, source, &mut bound);
        for name in used.iter().filter(|name| !bound.contains(name)).filter_map(|name| name.as_str()) {
            let place = (&**cx.records.unit(), record, "ResultInstrs");
            let complaint = format!("the pattern's source binds no `${name}`");
            cx.add_once(record.id(), unknown_name(&RULE, place, &name, &declared_names(record), complaint));
        }
    }
}

/// Appends the names that the source binds through pattern fragments. A fragment binds each name in its body that is
/// not one of its parameters.
fn collect_from_fragments<'a>(model: &Model<'a>, source: Value<'a>, names: &mut Vec<Value<'a>>) {
    let (mut pending, mut seen) = (vec![source], FxHashSet::default());
    while let Some(value) = pending.pop().filter(|_| seen.len() < LARGEST_DAG as usize) {
        if !seen.insert(value) {
            continue;
        }
        pending.extend(value.dag_parts().into_iter().flatten().map(|(part, _)| part));
        if let Some(fragment) = value.as_record().filter(|_| model.role(value) == Role::Fragment) {
            let (mut parameters, mut inside) = (Vec::new(), Vec::new());
            fragment.get("Operands").into_iter().for_each(|dag| collect_names(dag, &mut parameters));
            let bodies = fragment.get("Fragments").and_then(Value::as_list).unwrap_or_default();
            bodies.iter().for_each(|&body| collect_names(body, &mut inside));
            names.extend(inside.into_iter().filter(|name| !parameters.contains(name)));
            pending.extend(bodies);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::target::check;

    #[test]
    fn reports_a_name_once_where_it_is_written() {
        check(
            &RULE,
            r#"
            multiclass Twice<dag result> { def : Pat<(add GPR:$x, GPR:$x), result>; def : Pat<(shl GPR:$x, 1), result>; }
            defm : Twice<(ADD GPR:$x, $y)>;
            //                        ^^ error: binds no `$y`
            "#,
        );
    }

    #[test]
    fn a_fragment_binds_its_own_names_but_not_its_parameters() {
        check(
            &RULE,
            r#"
            def plus : PatFrags<(ops node:$p), [(add node:$p, GPR:$inner)]>;
            def : Pat<(plus GPR:$x), (ADD $x, $inner)>;
            def : Pat<(plus GPR:$x), (ADD $x, $p)>;
            //                                ^^ error: did you mean `$x`?
            def : Pat<(null_frag GPR:$x), (ADD $x, $off)>;
            "#,
        );
    }
}
