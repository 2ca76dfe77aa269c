use tdlens_records::{Record, Value};
use tdlens_syntax::{Diagnostic, rule};

use super::{Context, declarations};
use crate::query;

rule! {
    /// An operation is `Pure` or has `NoMemoryEffect`, and also declares a memory effect.
    ///
    /// mlir-tblgen adds the effects up, so the operation keeps its effect and the trait says something false. `Pure` also
    /// marks the operation as safe to speculate.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Toy_StoreOp : Op<Toy_Dialect, "store", [Pure]> {
    ///   let arguments = (ins Arg<I32, "where to store", [MemWrite]>:$address);
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Toy_StoreOp : Op<Toy_Dialect, "store"> {
    ///   let arguments = (ins Arg<I32, "where to store", [MemWrite]>:$address);
    /// }
    /// ```
    pub static RULE = "mlir-pure-with-effect", Warning, own_files_only: true;
}

/// Bounds the expansion of nested trait lists, which can be huge when they share their parts.
const MAX_TRAITS: usize = 1000;

pub fn check(cx: &mut Context<'_>, record: Record<'_>) {
    let listed = records_in(record, "traits");
    let denies_effects =
        |listed: &Record<'_>| with_inner_traits(*listed).iter().any(|it| it.name() == "NoMemoryEffect");
    let Some(position) = listed.iter().position(denies_effects) else { return };

    let traits = listed.iter().flat_map(|&listed| with_inner_traits(listed));
    let of_traits = traits.flat_map(|it| records_in(it, "effects")).map(|effect| (effect, None));
    let variables = ["arguments", "results"].into_iter().flat_map(|field| declarations(record, field));
    let of_variables = variables
        .flat_map(|(entry, name)| records_in(entry, "decorators").into_iter().map(move |it| (it, name.clone())));
    let mut effects = of_traits.chain(of_variables);
    let Some((effect, variable)) = effects.find(|(it, _)| it.is_a("MemoryEffect")) else { return };

    let place = variable.map(|name| format!(" on `${name}`")).unwrap_or_default();
    let effect = if effect.is_anonymous() { effect.parents()[0].name().into() } else { effect.name() };
    let message =
        format!("`{}` has `{}` and also the effect `{effect}`{place}", record.name(), listed[position].name());
    // Other operations share a trait that a class has added, so the finding then points at this operation's name.
    let written = record.trace("traits").and_then(|traits| Some(traits.elements().get(position)?.location()));
    let location = written.filter(|&at| record.statement().covers(at)).unwrap_or(record.location());
    cx.add_once(record.id(), Diagnostic::new(&RULE, location, message));
}

fn records_in<'a>(record: Record<'a>, list: &str) -> Vec<Record<'a>> {
    query::elements(record, list).filter_map(Value::as_record).collect()
}

/// The trait itself and, for a `TraitList`, all traits nested in it.
fn with_inner_traits(listed: Record<'_>) -> Vec<Record<'_>> {
    let (mut all, mut next) = (vec![listed], 0);
    while let Some(&outer) = all.get(next).filter(|_| all.len() < MAX_TRAITS) {
        all.extend(records_in(outer, "traits"));
        next += 1;
    }
    all
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::mlir::check;

    #[test]
    fn finds_an_effect_in_a_trait_or_on_a_variable() {
        check(
            &RULE,
            r#"
            def A : Op<Toy_Dialect, "a", [MemoryEffects<[MemWrite]>, Pure]>;
            //                                                       ^^^^ warning: has `Pure` and also the effect `MemWrite`
            class Quiet : Op<Toy_Dialect, "q", [NoMemoryEffect]>;
            def B : Quiet { let arguments = (ins Arg<I32, "", [MemWrite]>:$to); }
            //  ^ warning: `MemWrite` on `$to`
            def C : Quiet { let arguments = (ins Arg<I32, "a number">:$n); }
            def D : Op<Toy_Dialect, "d", [MemoryEffects<[MemWrite]>]>;
            "#,
        );
    }
}
