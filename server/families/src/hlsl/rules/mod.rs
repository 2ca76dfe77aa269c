//! The HLSL rules, one to a file, and their helpers for reporting. Start with `RULES`, which gives their order.

mod conflicting_implementations;
mod conflicting_result;
mod double_overload;
mod duplicate_overload;
mod early_shader_model;
mod expansion_limit;
mod fewer_overloads;
mod invalid_size;
mod missing_implementation;
mod missing_shader_model;
mod missing_shape;
mod missing_types;
mod missing_unsigned;
mod not_convergent;
mod nothing_varies;
mod parameter_names;
mod unguarded_type;

use rustc_hash::FxHashSet;
use tdlens_records::{Records, Traced};
use tdlens_syntax::{Diagnostic, Fix, Location, Rule, Safety};

use super::read;
use super::table::{Builtin, Table};
use crate::edit::{self, Body, Spot};
use crate::engine::{self, rules_of};
use crate::groups::group_by;
use crate::{Run, Version, query};

/// The context of an HLSL rule. A builtin is marked as reported as a whole, which is what the part `()` means. Its
/// overloads are then wrong, so the rules that compare overloads skip it.
type Context<'a> = engine::Context<'a, Table>;

enum Check {
    Once(fn(&mut Context<'_>)),
    PerBuiltin(fn(&mut Context<'_>, &Builtin)),
    /// Called for each function name, with the builtins of that name that are not marked as reported.
    PerFunction(fn(&mut Context<'_>, &[&Builtin])),
    /// For rules that look for missing overloads. Called only for a function whose builtins were all read, and none of
    /// which is marked as reported.
    PerCompleteFunction(fn(&mut Context<'_>, &[&Builtin])),
}

use Check::*;

/// The rules run in this order. A rule for a cause comes before the rules for its effects.
static RULES: &[(&Rule, Check)] = &[
    (&expansion_limit::RULE, Once(expansion_limit::check)),
    (&missing_types::RULE, PerBuiltin(missing_types::check)),
    (&missing_shape::RULE, PerBuiltin(missing_shape::check)),
    (&nothing_varies::RULE, PerBuiltin(nothing_varies::check)),
    (&invalid_size::RULE, PerBuiltin(invalid_size::check)),
    (&conflicting_result::RULE, PerFunction(conflicting_result::check)),
    (&duplicate_overload::RULE, PerFunction(duplicate_overload::check)),
    (&conflicting_implementations::RULE, PerBuiltin(conflicting_implementations::check)),
    (&missing_implementation::RULE, PerBuiltin(missing_implementation::check)),
    (&parameter_names::RULE, PerBuiltin(parameter_names::check)),
    (&unguarded_type::RULE, PerBuiltin(unguarded_type::check)),
    (&not_convergent::RULE, PerBuiltin(not_convergent::check)),
    (&missing_shader_model::RULE, PerBuiltin(missing_shader_model::check)),
    (&early_shader_model::RULE, PerBuiltin(early_shader_model::check)),
    (&double_overload::RULE, PerBuiltin(double_overload::check)),
    (&missing_unsigned::RULE, PerCompleteFunction(missing_unsigned::check)),
    (&fewer_overloads::RULE, PerCompleteFunction(fewer_overloads::check)),
];

pub fn all() -> Vec<&'static Rule> {
    rules_of(RULES)
}

pub fn check(table: &Table, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
    let functions = group_by(&table.builtins, |builtin| &builtin.name);
    let left_out = table.unread.iter().copied().chain(table.refused.iter().map(|&(id, _)| id));
    let incomplete: FxHashSet<String> = left_out.map(|id| query::text(records.record(id), "Name")).collect();
    let mut cx = Context::new(table, records, run);
    cx.run(RULES, |cx, check| match check {
        Once(check) => check(cx),
        PerBuiltin(check) => cx.cancellable(&table.builtins).for_each(|builtin| check(cx, builtin)),
        PerFunction(rule_check) | PerCompleteFunction(rule_check) => {
            for all in cx.cancellable(&functions) {
                let sound = Vec::from_iter(all.iter().copied().filter(|builtin| !cx.is_reported(builtin.record, ())));
                if matches!(check, PerFunction(_)) || sound.len() == all.len() && !incomplete.contains(&all[0].name) {
                    rule_check(cx, &sound);
                }
            }
        }
    });
    cx.finish()
}

impl<'a> Context<'a> {
    /// The value in the `let` that sets a field, or the record's name if a class has set the field.
    fn written(&self, builtin: &Builtin, field: &str) -> Location {
        let record = self.record(builtin.record);
        let value = Body::of(self.records, record).and_then(|body| body.value(field));
        value.unwrap_or_else(|| Spot::of_field(record, field).location)
    }

    /// The result and the arguments, in the order of [`Builtin::slots`].
    fn slots(&self, builtin: &Builtin) -> Vec<Traced<'a>> {
        let record = self.record(builtin.record);
        record.trace("ReturnType").into_iter().chain(query::traced_elements(record, "Args")).collect()
    }

    fn report(&mut self, rule: &'static Rule, builtin: &Builtin, at: Location, message: String, fix: Option<Fix>) {
        if let Some(finding) = self.add_once(builtin.record, Diagnostic::new(rule, at, message)) {
            finding.fixes.extend(fix);
        }
    }

    /// A fix that sets a field in the builtin's body. There is none inside a loop or a multiclass, where other builtins
    /// share the body.
    fn set(&self, builtin: &Builtin, field: &str, value: &str) -> Option<Fix> {
        let record = Some(self.record(builtin.record)).filter(|record| record.step_locations().is_empty())?;
        let edits = Body::of(self.records, record)?.set(field, value, read::BUILTIN_FIELDS);
        edit::fix(format!("Set `{field}` to `{value}`"), Safety::Unsafe, edits)
    }

    fn set_shader_model(&self, builtin: &Builtin, model: Version) -> Option<Fix> {
        let name = format!("SM{}_{}", model.major, model.minor);
        // A def can be used only below its definition. Record ids increase in the order of definition.
        self.records.def(&name).filter(|def| def.id() < builtin.record)?;
        self.set(builtin, "Availability", &name)
    }
}
