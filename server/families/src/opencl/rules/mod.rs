//! The OpenCL rules, one to a file. This file lists them in the order in which they run.
//!
//! A rule reads the table and reports through `Context`. The rules that compare the table with `opencl-c.h` run after
//! the others and also get a `Comparison`. `void_parameter.rs` is a short rule to start with.

mod atomic_value;
mod conflicting_types;
mod const_store;
mod duplicate_name;
mod duplicate_overload;
mod empty_list;
mod expansion_limit;
mod extension_not_in_table;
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
mod not_overloadable;
mod pure_and_const;
mod saturated_float;
mod shifted_pairs;
mod short_result;
mod storage_half_value;
mod stray_space;
mod suffix_mismatch;
mod undefined_extension;
mod unguarded_float;
mod unknown_extension;
mod unreadable_header;
mod void_parameter;
mod wrong_ast_type;

use rustc_hash::FxHashSet;
use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, Rule, Severity};

use super::OpenclFiles;
use super::comparison::Comparison;
use super::context::Context;
use super::table::{Builtin, Signature};
use crate::engine::rules_of;

enum TableCheck {
    /// Checks an assumption of Clang's generator, which holds for every table.
    OfAnyTable(fn(&mut Context<'_>)),
    /// Checks a demand of OpenCL C. Tables for other languages are skipped.
    OfOpenclC(fn(&mut Context<'_>)),
    /// Depends on the macros that Clang defines. A table for another language gets none of Clang's files.
    WithFiles(fn(&mut Context<'_>, &OpenclFiles)),
}

use TableCheck::*;

type HeaderCheck = for<'a> fn(&mut Context<'a>, &Comparison<'a>);

/// The rules for the table alone. The order matters: a rule may skip a builtin that an earlier rule has reported.
static ON_THE_TABLE: &[(&Rule, TableCheck)] = &[
    (&expansion_limit::RULE, OfAnyTable(expansion_limit::check)),
    (&stray_space::RULE, OfAnyTable(stray_space::check)),
    (&unknown_extension::RULE, WithFiles(unknown_extension::check)),
    (&undefined_extension::RULE, WithFiles(undefined_extension::check)),
    (&empty_list::RULE, OfAnyTable(empty_list::check)),
    (&generic_mismatch::RULE, OfAnyTable(generic_mismatch::check)),
    (&short_result::RULE, OfAnyTable(short_result::check)),
    (&shifted_pairs::RULE, OfAnyTable(shifted_pairs::check)),
    (&generic_name::RULE, OfAnyTable(generic_name::check)),
    (&duplicate_name::RULE, OfAnyTable(duplicate_name::check)),
    (&conflicting_types::RULE, OfAnyTable(conflicting_types::check)),
    (&wrong_ast_type::RULE, OfAnyTable(wrong_ast_type::check)),
    (&list_member::RULE, OfAnyTable(list_member::check)),
    (&void_parameter::RULE, OfAnyTable(void_parameter::check)),
    (&invalid_vector::RULE, OfAnyTable(invalid_vector::check)),
    (&image_access::RULE, OfOpenclC(image_access::check)),
    (&nested_pointer::RULE, OfAnyTable(nested_pointer::check)),
    (&no_version::RULE, OfAnyTable(no_version::check)),
    (&pure_and_const::RULE, OfAnyTable(pure_and_const::check)),
    (&duplicate_overload::RULE, OfAnyTable(duplicate_overload::check)),
    (&storage_half_value::RULE, OfOpenclC(storage_half_value::check)),
    (&const_store::RULE, OfOpenclC(const_store::check)),
    (&saturated_float::RULE, OfOpenclC(saturated_float::check)),
    (&suffix_mismatch::RULE, OfOpenclC(suffix_mismatch::check)),
    (&atomic_value::RULE, OfOpenclC(atomic_value::check)),
    (&ignored_effect::RULE, OfOpenclC(ignored_effect::check)),
    (&mixed_attributes::RULE, OfAnyTable(mixed_attributes::check)),
    (&guarded_storage_half::RULE, OfOpenclC(guarded_storage_half::check)),
    (&unguarded_float::RULE, OfAnyTable(unguarded_float::check)),
    (&missing_guard::RULE, OfOpenclC(missing_guard::check)),
    (&merged_names::RULE, WithFiles(merged_names::check)),
];

static AGAINST_THE_HEADER: &[(&Rule, HeaderCheck)] = &[
    (&not_overloadable::RULE, not_overloadable::check),
    (&not_in_header::RULE, not_in_header::check),
    (&not_in_table::RULE, not_in_table::check),
    (&extension_not_in_table::RULE, extension_not_in_table::check),
    (&header_result::RULE, header_result::check),
    (&header_attributes::RULE, header_attributes::check),
    (&header_guard::RULE, header_guard::check),
];

pub fn all() -> Vec<&'static Rule> {
    [rules_of(ON_THE_TABLE), rules_of(AGAINST_THE_HEADER), vec![&unreadable_header::RULE]].concat()
}

/// Whether the files that the rule reads are there.
pub fn can_run(rule: &Rule, files: &OpenclFiles) -> bool {
    if rule.name == unreadable_header::RULE.name {
        files.header.is_some() || files.macro_files().next().is_some()
    } else if rule.name == undefined_extension::RULE.name {
        files.macro_files().next().is_some()
    } else {
        files.header.is_some() || AGAINST_THE_HEADER.iter().all(|(known, _)| known.name != rule.name)
    }
}

pub fn check<'a>(mut cx: Context<'a>, files: &'a OpenclFiles) -> Vec<Diagnostic> {
    cx.run(ON_THE_TABLE, |cx, check| match check {
        OfAnyTable(check) => check(cx),
        OfOpenclC(check) if cx.model.is_opencl_c => check(cx),
        OfOpenclC(_) => {}
        WithFiles(check) => check(cx, files),
    });
    cx.run(&[(&unreadable_header::RULE, ())], |cx, ()| unreadable_header::check(cx, files));
    if let Some(Ok(header)) = files.parsed_header().filter(|_| cx.runs_any(AGAINST_THE_HEADER)) {
        let comparison = Comparison::new(cx.model, header, &broken_overload_sets(&cx));
        cx.run(AGAINST_THE_HEADER, |cx, check| check(cx, &comparison));
    }
    cx.suspect_whole_statements();
    cx.finish()
}

/// For each overload set, whether it has an error that its differences from the header would only repeat. A wrong
/// atomic value does not count, because only the header can tell which of the two types was meant.
fn broken_overload_sets(cx: &Context<'_>) -> Vec<bool> {
    let is_error = |rule: &Rule| rule.severity == Severity::Error && rule.name != atomic_value::RULE.name;
    let errors: Vec<&str> = ON_THE_TABLE.iter().filter(|(rule, _)| is_error(rule)).map(|(rule, _)| rule.name).collect();
    let reported: FxHashSet<RecordId> =
        cx.reported_parts().filter(|(_, rule)| errors.contains(rule)).map(|(id, _)| id).collect();
    let table = cx.model;
    let is_broken_type = |&index: &usize| {
        let def = &table.types[index];
        let generic = def.generic.map(|index| table.generics[index].record);
        generic.into_iter().chain(table.elements(def).map(|it| it.record)).any(|record| reported.contains(&record))
    };
    let is_broken_signature =
        |it: &Signature| it.fault.is_some() || (!reported.is_empty() && it.types.iter().any(is_broken_type));
    let signatures: Vec<bool> = table.signatures.iter().map(is_broken_signature).collect();
    let is_broken = |builtin: &Builtin| signatures[builtin.signature] || reported.contains(&builtin.record);
    table.overload_sets.iter().map(|set| table.builtins_at(&set.builtins).any(is_broken)).collect()
}
