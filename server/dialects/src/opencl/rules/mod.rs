//! One file per rule.

mod atomic_value;
mod conflicting_types;
mod const_store;
mod duplicate_name;
mod duplicate_overload;
mod empty_list;
mod expansion_limit;
mod generic_mismatch;
mod generic_name;
mod guarded_storage_half;
mod header_attributes;
mod header_guard;
mod header_result;
mod ignored_effect;
mod image_access;
mod invalid_vector;
mod list_member;
mod merged_names;
mod missing_guard;
mod mixed_attributes;
mod nested_pointer;
mod no_version;
mod not_in_header;
mod not_in_table;
mod pure_and_const;
mod saturated_float;
mod shifted_pairs;
mod short_result;
mod storage_half_value;
mod suffix_mismatch;
mod unguarded_float;
mod unreadable_header;
mod void_parameter;
mod wrong_ast_type;

use rustc_hash::FxHashSet;
use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, Rule, Severity};

use super::OpenclHeader;
use super::comparison::Comparison;
use super::context::Context;
use super::table::Builtin;
use crate::engine::rules_of;

type TableCheck = fn(&mut Context<'_>);
type HeaderCheck = for<'a> fn(&mut Context<'a>, &Comparison<'a>);

/// In order: a rule may keep silent about what an earlier one has reported.
static ON_THE_TABLE: &[(&Rule, TableCheck)] = &[
    (&expansion_limit::RULE, expansion_limit::check),
    (&empty_list::RULE, empty_list::check),
    (&generic_mismatch::RULE, generic_mismatch::check),
    (&short_result::RULE, short_result::check),
    (&shifted_pairs::RULE, shifted_pairs::check),
    (&generic_name::RULE, generic_name::check),
    (&duplicate_name::RULE, duplicate_name::check),
    (&conflicting_types::RULE, conflicting_types::check),
    (&wrong_ast_type::RULE, wrong_ast_type::check),
    (&list_member::RULE, list_member::check),
    (&void_parameter::RULE, void_parameter::check),
    (&invalid_vector::RULE, invalid_vector::check),
    (&image_access::RULE, image_access::check),
    (&nested_pointer::RULE, nested_pointer::check),
    (&no_version::RULE, no_version::check),
    (&pure_and_const::RULE, pure_and_const::check),
    (&duplicate_overload::RULE, duplicate_overload::check),
    (&storage_half_value::RULE, storage_half_value::check),
    (&const_store::RULE, const_store::check),
    (&saturated_float::RULE, saturated_float::check),
    (&suffix_mismatch::RULE, suffix_mismatch::check),
    (&atomic_value::RULE, atomic_value::check),
    (&ignored_effect::RULE, ignored_effect::check),
    (&mixed_attributes::RULE, mixed_attributes::check),
    (&guarded_storage_half::RULE, guarded_storage_half::check),
    (&unguarded_float::RULE, unguarded_float::check),
    (&missing_guard::RULE, missing_guard::check),
    (&merged_names::RULE, merged_names::check),
];

static AGAINST_THE_HEADER: &[(&Rule, HeaderCheck)] = &[
    (&not_in_header::RULE, not_in_header::check),
    (&not_in_table::RULE, not_in_table::check),
    (&header_result::RULE, header_result::check),
    (&header_attributes::RULE, header_attributes::check),
    (&header_guard::RULE, header_guard::check),
];

pub fn all() -> Vec<&'static Rule> {
    [rules_of(ON_THE_TABLE), rules_of(AGAINST_THE_HEADER), vec![&unreadable_header::RULE]].concat()
}

/// Whether the rule runs only when there is an `opencl-c.h` to compare with.
pub fn needs_header(rule: &Rule) -> bool {
    rule.name == unreadable_header::RULE.name || AGAINST_THE_HEADER.iter().any(|(known, _)| known.name == rule.name)
}

pub fn check<'a>(mut cx: Context<'a>, header: Option<&'a OpenclHeader>) -> Vec<Diagnostic> {
    cx.run(ON_THE_TABLE, |cx, check| check(cx));
    if let Some(header) =
        header.filter(|_| cx.runs_any(AGAINST_THE_HEADER) || cx.runs_any(&[(&unreadable_header::RULE, ())]))
    {
        match header.parsed() {
            Ok(parsed) => {
                let comparison = Comparison::new(cx.model, parsed, header.file_name(), &broken_families(&cx));
                cx.run(AGAINST_THE_HEADER, |cx, check| check(cx, &comparison));
            }
            Err(error) => unreadable_header::report(&mut cx, &header.file_name(), error),
        }
    }
    cx.suspect_whole_statements();
    cx.finish()
}

/// The names with an error, whose differences from the header would only repeat it. A wrong atomic value is not among
/// them, since it takes the header to tell which of the two types was meant.
fn broken_families(cx: &Context<'_>) -> Vec<bool> {
    let is_error = |rule: &Rule| rule.severity == Severity::Error && rule.name != atomic_value::RULE.name;
    let errors: Vec<&str> = ON_THE_TABLE.iter().filter(|(rule, _)| is_error(rule)).map(|(rule, _)| rule.name).collect();
    let blamed: FxHashSet<RecordId> = cx.blamed().filter(|(_, rule)| errors.contains(rule)).map(|(id, _)| id).collect();
    let table = cx.model;
    let is_broken_type = |&index: &usize| {
        let def = &table.types[index];
        let generic = def.generic.map(|index| table.generics[index].record);
        generic.into_iter().chain(table.elements(def).map(|it| it.record)).any(|record| blamed.contains(&record))
    };
    let signatures: Vec<bool> = table
        .signatures
        .iter()
        .map(|it| it.fault.is_some() || (!blamed.is_empty() && it.types.iter().any(is_broken_type)))
        .collect();
    let is_broken = |builtin: &Builtin| signatures[builtin.signature] || blamed.contains(&builtin.record);
    table.families.iter().map(|family| table.builtins_at(&family.builtins).any(is_broken)).collect()
}
