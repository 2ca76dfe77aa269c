use memchr::memmem;
use rustc_hash::FxHashMap;
use tdlens_records::{Record, Value};
use tdlens_syntax::{Diagnostic, Severity, Span, TokenKind, rule};

use super::Context;
use crate::dollar::{LARGEST_DAG, find_tokens};
use crate::query;
use crate::target::regex::{Literal, literals};

rule! {
    /// An `instregex`, or one branch of it, has text that is in no instruction's name.
    ///
    /// A branch with a typo matches nothing, and the instructions that it was meant for keep their default costs.
    /// `--gen-subtarget` stops only if the whole expression matches nothing, and that is an error here.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : InstRW<[], (instregex "^(ADD|LAOD)$")> { let SchedModel = NoSchedModel; }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : InstRW<[], (instregex "^(ADD|LOAD)$")> { let SchedModel = NoSchedModel; }
    /// ```
    pub static RULE = "target-dead-regex", Warning;
}

pub fn check(cx: &mut Context<'_>) {
    let instances = |class| query::instances(cx.records, class);
    let (mappings, Some(operator)) = (instances("InstRW"), cx.records.def("instregex")) else { return };
    // A broken statement may have failed to define the instructions that a regex is meant for. A root without a
    // `Target` is a library, which has no instructions of its own.
    if mappings.is_empty() || cx.records.has_errors() || instances("Target").is_empty() {
        return;
    }
    let mut names = Vec::from_iter(instances("Instruction").into_iter().map(Record::name_bytes));
    names.sort_unstable();
    let (all_names, mut known) = (names.join(&b' '), FxHashMap::default());
    let mut is_in_a_name = |&Literal { text, is_prefix, .. }: &Literal<'_>| match is_prefix {
        true => names
            .get(names.partition_point(|it| *it < text.as_bytes()))
            .is_some_and(|it| it.starts_with(text.as_bytes())),
        false => *known.entry(text.to_owned()).or_insert_with(|| memmem::find(&all_names, text.as_bytes()).is_some()),
    };
    let mut regexes = Vec::new();
    for mapping in cx.cancellable(mappings) {
        mapping.get("Instrs").into_iter().for_each(|set| collect_regexes(set, operator, &mut regexes));
        for regex in regexes.drain(..).filter_map(Value::as_str) {
            for literal in literals(&regex).iter().filter(|literal| !is_in_a_name(literal)) {
                report(cx, mapping, &regex, literal);
            }
        }
    }
}

fn collect_regexes<'a>(set: Value<'a>, instregex: Record<'_>, regexes: &mut Vec<Value<'a>>) {
    let Some(mut parts) = set.dag_parts().filter(|_| set.size() <= LARGEST_DAG) else { return };
    if parts.next().and_then(|(operator, _)| operator.as_record()) == Some(instregex) {
        regexes.extend(parts.map(|(regex, _)| regex));
    } else {
        parts.for_each(|(inner, _)| collect_regexes(inner, instregex, regexes));
    }
}

fn report(cx: &mut Context<'_>, mapping: Record<'_>, regex: &str, literal: &Literal<'_>) {
    let (unit, text) = (cx.records.unit(), literal.text);
    let offset = text.as_ptr() as usize - regex.as_ptr() as usize;
    let in_string = |wanted: &str, offset: usize| {
        find_tokens(unit, mapping, "Instrs", |kind, token| {
            let start = token.find(wanted).filter(|_| kind == TokenKind::StringLiteral)? + offset;
            Some(Span::of(start..start + text.len()))
        })
    };
    let written = in_string(regex, offset).first().copied().or_else(|| in_string(text, 0).first().copied());
    let location = written.or_else(|| Some(mapping.trace("Instrs")?.location())).unwrap_or(mapping.location());
    let (severity, effect) = match literal.is_required {
        true => (Severity::Error, "this `instregex` matches nothing"),
        false => (Severity::Warning, "this branch of the `instregex` matches nothing"),
    };
    let verb = if literal.is_prefix { "starts with" } else { "has" };
    let message = format!("no instruction's name {verb} `{text}`, so {effect}");
    cx.add_once(mapping.id(), Diagnostic::new(&RULE, location, message).with_severity(severity));
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::target::check;

    #[test]
    fn tells_a_dead_branch_from_a_dead_expression() {
        check(
            &RULE,
            r#"
            def : InstRW<[], (instregex "^L(OAD|AOD)$", "ADDS?", "[AL].*D")>;
            //                                  ^^^ warning: no instruction's name has `AOD`, so this branch
            def : InstRW<[], (add (instregex "OAD"))>;
            //                                ^^^ error: no instruction's name starts with `OAD`, so this `instregex`
            foreach suffix = ["", "x"] in def : InstRW<[], (instregex "(ADD|SUB)" # suffix # "*")>;
            //                                                              ^^^ warning: `SUB`
            "#,
        );
    }
}
