//! The rules for calls in IR, one to a file. `RULES` gives their order, and a call gets only the finding of the first
//! rule that objects to it.

mod class;
mod constant;
mod opcode;
mod overload;
mod stage;
mod suffix;
mod types;
mod version;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashSet;
use tdlens_syntax::{Diagnostic, FileId, Fix, Location, Related, Rule, Safety, Span, Symbol};

use super::Calls;
use super::fit::Fit;
use super::modules::{Module, Target, modules};
use super::read::{Call, calls};
use super::rename::Functions;
use crate::Run;
use crate::dxil::DxilTable;
use crate::dxil::model::{ALL_STAGES, NEWEST, Operation};
use crate::dxil::row::Row;
use crate::engine::rules_of;

/// A call, with everything that the rules check it against.
struct Case<'a> {
    table: &'a DxilTable,
    call: &'a Call<'a>,
    targets: &'a [Target],
    functions: &'a Functions<'a>,
}

/// What a rule has found.
struct Mistake<'a> {
    span: Span,
    message: String,
    fixes: Vec<Fix>,
    /// Tests whether a record of `DXIL.td` makes LLVM emit the same mistake.
    is_made_by: Box<dyn Fn(&Operation) -> bool + 'a>,
}

enum Check {
    Opcode(for<'a> fn(&Case<'a>) -> Option<Mistake<'a>>),
    /// Checks the name or the types of the function, which its calls and its declaration share.
    Function(for<'a> fn(&Case<'a>, &Fit<'a>) -> Option<Mistake<'a>>),
    /// Checks something that a call has and a declaration lacks, such as its stage or its constants.
    Use(for<'a> fn(&Case<'a>, &Fit<'a>) -> Option<Mistake<'a>>),
}

/// Rules for causes come before rules for their effects.
static RULES: &[(&Rule, Check)] = &[
    (&opcode::RULE, Check::Opcode(opcode::check)),
    (&class::RULE, Check::Function(class::check)),
    (&overload::RULE, Check::Function(overload::check)),
    (&suffix::RULE, Check::Function(suffix::check)),
    (&types::RULE, Check::Function(types::check)),
    (&stage::RULE, Check::Use(stage::check)),
    (&version::RULE, Check::Use(version::check)),
    (&constant::RULE, Check::Use(constant::check)),
];

type Enabled<'a> = &'a [&'static (&'static Rule, Check)];

pub fn all() -> Vec<&'static Rule> {
    rules_of(RULES)
}

pub(super) fn check(model: &Calls, text: &str, run: Run<'_>) -> Vec<Diagnostic> {
    let rules = Vec::from_iter(RULES.iter().filter(|(rule, _)| (run.is_enabled)(rule)));
    modules(text).iter().flat_map(|module| check_module(model, text, module, &rules, run)).collect()
}

fn check_module(model: &Calls, text: &str, module: &Module, rules: Enabled<'_>, run: Run<'_>) -> Vec<Diagnostic> {
    let functions = Functions::new(text, module.range.clone());
    let (mut findings, mut of_declarations, mut wrongly_called) = (Vec::new(), Vec::new(), FxHashSet::default());
    for call in calls(text, module.range.clone()).take_while(|_| !run.cancel.load(Ordering::Relaxed)) {
        let Some(targets) = module.targets(&call) else { continue };
        let case = Case { table: &model.table, call: &call, targets: &targets, functions: &functions };
        let Some((finding, check)) = case.judge(model, rules) else { continue };
        let function = (call.name, call.check_prefix.is_some());
        if call.is_declaration {
            of_declarations.push((function, finding));
        } else {
            wrongly_called.extend((!matches!(check, Check::Use(_))).then_some(function));
            findings.push(finding);
        }
    }
    // A wrong call and its declaration are one mistake, and the call has the better evidence.
    let uncalled = of_declarations.into_iter().filter(|(function, _)| !wrongly_called.contains(function));
    findings.extend(uncalled.map(|(_, finding)| finding));
    findings
}

impl<'a> Case<'a> {
    /// Finds the call's first mistake. If the opcode is unknown, the call is wrong only if it is wrong for every
    /// operation of its class.
    fn judge(&self, model: &Calls, rules: Enabled<'_>) -> Option<(Diagnostic, &'static Check)> {
        let first_mistake = |row: Option<&'a Row>| {
            let fit = row.map(|row| Fit::new(row, self.call));
            rules.iter().enumerate().find_map(|(rank, (rule, check))| {
                let mistake = match check {
                    Check::Opcode(check) => check(self),
                    Check::Use(_) if self.call.is_declaration => None,
                    Check::Function(check) | Check::Use(check) => check(self, fit.as_ref()?),
                };
                Some((rank, *rule, check, mistake?, row))
            })
        };
        let rows = self.rows();
        let each = rows.iter().map(|row| first_mistake(Some(row))).chain(rows.is_empty().then(|| first_mistake(None)));
        // The operation that passes the most rules is the likeliest to be meant.
        let (_, rule, check, mistake, row) =
            each.collect::<Option<Vec<_>>>()?.into_iter().rev().max_by_key(|it| it.0)?;
        Some((finding(model, rule, mistake, row.filter(|_| rows.len() == 1)), check))
    }

    /// The operations that the call may refer to.
    fn rows(&self) -> &'a [Arc<Row>] {
        let (class, suffix) = self.call.class_and_suffix();
        match self.call.opcode() {
            Some(opcode) => self.table.row(opcode).map_or(&[], std::slice::from_ref),
            None if self.call.is_name_complete || suffix.is_some() => self.table.rows_of(class),
            None => &[],
        }
    }

    /// How a message names the operation.
    fn subject(&self, row: &Row) -> String {
        if self.rows().len() == 1 { format!("`{}`", row.name) } else { format!("the class `{}`", row.class) }
    }

    /// The operations that the call would be right for if its opcode were ignored. All have the class in the call's
    /// name.
    fn rivals(&self) -> Vec<&'a Row> {
        let is_right = |fit: Fit<'_>| {
            fit.is_sound() && fit.function().is_none_or(|name| name == self.call.name || !self.call.is_name_complete)
        };
        let rows = self.table.rows_of(self.call.class_and_suffix().0).iter();
        rows.map(|row| &**row).filter(|row| is_right(Fit::new(row, self.call))).collect()
    }

    /// The fix that changes the opcode to the rival's. `None` unless there is exactly one rival.
    fn opcode_fix(&self, safety: Safety) -> Option<Fix> {
        let [rival] = self.rivals()[..] else { return None };
        let opcode = rival.opcode.in_ir().to_string();
        let title = format!("Change to {opcode}, the opcode of `{}`", rival.name);
        Some(Fix::replace(title, safety, here(self.call.operands.first()?.span), opcode))
    }

    /// A mistake in the name of the function. A record makes it too if LLVM emits that name for the record.
    fn mistake_in_name(&self, message: String) -> Mistake<'a> {
        let name = self.call.name;
        Mistake::new(self.call.name_span, message)
            .made_by(move |record| record.declarations().iter().any(|(_, declaration)| declaration.name() == name))
    }

    /// A mistake for a call that the target does not allow. A record makes the mistake too if it offers the function
    /// for that target.
    fn not_available(&self, target: Target, message: String) -> Mistake<'a> {
        let name = self.call.name;
        let has_stage = move |stages: &[Symbol]| {
            stages.iter().any(|it| it.as_str() == ALL_STAGES || Some(it.as_str()) == target.profile.stage)
        };
        Mistake::new(self.call.name_span, message).made_by(move |record| {
            let version = target.profile.version.unwrap_or(NEWEST);
            let mut overloads = record.overloads().into_iter().filter(|&it| record.function_name(it) == name);
            overloads.any(|overload| record.stages_in(version, overload).is_some_and(has_stage))
        })
    }
}

impl<'a> Mistake<'a> {
    fn new(span: Span, message: String) -> Mistake<'a> {
        Mistake { span, message, fixes: Vec::new(), is_made_by: Box::new(|_| false) }
    }

    fn with_fix(mut self, fix: Option<Fix>) -> Mistake<'a> {
        self.fixes.extend(fix);
        self
    }

    fn made_by(self, is_made_by: impl Fn(&Operation) -> bool + 'a) -> Mistake<'a> {
        Mistake { is_made_by: Box::new(is_made_by), ..self }
    }
}

fn finding(model: &Calls, rule: &'static Rule, mistake: Mistake<'_>, row: Option<&Row>) -> Diagnostic {
    let Mistake { span, message, fixes, is_made_by } = mistake;
    let record = row.map(|row| row.name.clone());
    let mut finding = Diagnostic { fixes, record, ..Diagnostic::new(rule, here(span), message) };
    let Some((record, place)) = row.and_then(|row| model.records.as_ref()?.with_opcode(row.opcode)) else {
        return finding;
    };
    let mut note = format!("the record `{}`", record.name);
    if is_made_by(record) {
        finding.message += "; its record in DXIL.td has the same mistake";
        note += " makes LLVM emit this call";
    }
    finding.related.extend(place.map(|location| Related { location, message: note }));
    finding
}

fn here(span: Span) -> Location {
    Location { file: FileId::ROOT, span }
}
