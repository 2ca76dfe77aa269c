//! The context of the rules for operations: how a rule reports a finding, and how it skips what earlier rules reported.

use tdlens_syntax::{Diagnostic, Fix, Location, Related, Rule, Safety, Severity};

use super::difference::Difference;
use super::locate::{Part, Text};
use super::lowering::{Lowering, Misfit};
use super::model::{List, Model, Operation, Position};
use super::overload::Overload;
use super::row::Row;
use super::types::Type;
use crate::edit::{self, Edits};
use crate::engine;
use crate::groups::distinct;

/// A finding that points at a [`Part`] of an operation. [`Context::report`] looks up the part's location.
pub struct DraftFinding {
    rule: &'static Rule,
    part: Part,
    message: String,
    severity: Severity,
    listed: Vec<String>,
    related: Vec<Related>,
    fixes: Vec<Fix>,
}

impl DraftFinding {
    pub fn new(rule: &'static Rule, part: Part, message: String) -> DraftFinding {
        let (listed, related, fixes) = Default::default();
        DraftFinding { rule, part, message, severity: rule.severity, listed, related, fixes }
    }

    pub fn info_if(self, is_remark: bool) -> DraftFinding {
        DraftFinding { severity: if is_remark { Severity::Info } else { self.severity }, ..self }
    }

    pub fn warning_if(self, is_mild: bool) -> DraftFinding {
        DraftFinding { severity: if is_mild { Severity::Warning } else { self.severity }, ..self }
    }

    /// Records the items that the message lists, so that a baseline notices when the list grows.
    pub fn listing(self, things: impl IntoIterator<Item = impl ToString>) -> DraftFinding {
        DraftFinding { listed: things.into_iter().map(|thing| thing.to_string()).collect(), ..self }
    }

    pub fn related(mut self, location: Location, message: impl Into<String>) -> DraftFinding {
        self.related.push(Related { location, message: message.into() });
        self
    }

    pub fn fix(mut self, title: impl Into<String>, safety: Safety, edits: Edits) -> DraftFinding {
        self.fixes.extend(edit::fix(title, safety, edits));
        self
    }

    /// Adds a fix that replaces the reported part with `new`.
    pub fn change(self, text: Text<'_>, new: Option<String>, safety: Safety) -> DraftFinding {
        let title = format!("Change to `{}`", new.as_deref().unwrap_or_default());
        let edits = text.replace(self.part, new);
        self.fix(title, safety, edits)
    }
}

pub type Context<'a> = engine::Context<'a, Model, Part>;

impl<'a> Context<'a> {
    pub fn text(&self, operation: &Operation) -> Text<'a> {
        Text::new(self.records, operation.origin)
    }

    /// A finding at the opcode. If the intended operation is known, the message and a fix give its opcode.
    pub fn finding_at_opcode(&self, rule: &'static Rule, operation: &Operation, message: String) -> DraftFinding {
        let Some(row) = &operation.row else { return DraftFinding::new(rule, Part::Opcode, message) };
        let finding = DraftFinding::new(rule, Part::Opcode, format!("{message}; {row} is {}", row.opcode));
        finding.change(self.text(operation), Some(row.opcode.to_string()), Safety::Unsafe)
    }

    /// A finding where an operation names an intrinsic, with the intrinsic's def as a related location.
    pub fn finding_at_intrinsic(&self, rule: &'static Rule, lowering: &Lowering, message: String) -> DraftFinding {
        let finding = DraftFinding::new(rule, Part::Intrinsic(lowering.index), message);
        finding.related(self.record(lowering.intrinsic.record).location(), "the intrinsic")
    }

    pub fn mark_overloads_reported(&mut self, operation: &Operation) {
        let items = operation.listed_overloads().map(|(entry, item, _)| Part::Item(List::Overloads, entry, item));
        self.mark_reported(operation, items.chain([Part::List(List::Overloads)]));
    }

    /// Whether a list, or one of the items in it, has a finding.
    pub fn is_list_reported(&self, operation: &Operation, list: List) -> bool {
        self.is_reported(operation, Part::List(list))
    }

    /// The items of `overloads` that are a scalar or a struct of one scalar type, and have no finding. Empty for an
    /// operation without `OverloadTy`.
    pub fn valid_overload_items(&self, operation: &Operation) -> Vec<(Part, Type)> {
        let listed = operation.listed_overloads().filter(|(.., ty)| ty.element().is_some());
        let listed = listed.map(|(entry, item, ty)| (Part::Item(List::Overloads, entry, item), ty));
        listed.filter(|&(part, _)| operation.position().is_some() && !self.is_reported(operation, part)).collect()
    }

    /// The overloads with which to check the operation's other types. Just [`Overload::NONE`] if no listed overload is
    /// valid.
    pub fn valid_overloads(&self, operation: &Operation) -> Vec<Overload> {
        let overloads = distinct(self.valid_overload_items(operation).into_iter().map(|(_, ty)| Overload::of(ty)));
        if overloads.is_empty() { vec![Overload::NONE] } else { overloads }
    }

    /// The positions where an intrinsic's types do not fit the operation's, except positions that have a finding.
    pub fn misfits(&self, operation: &Operation, lowering: &Lowering, overload: Overload) -> Vec<Misfit> {
        let mut misfits = lowering.misfits(operation, overload);
        misfits.retain(|misfit| !self.is_reported(operation, Part::Type(misfit.position)));
        misfits
    }

    /// Compares the type at a position with DXIL's, and returns the first overload in which they differ. `None` if the
    /// position has a finding already.
    pub fn difference(
        &self,
        operation: &Operation,
        row: &Row,
        position: Position,
        overloads: &[Overload],
    ) -> Option<Difference> {
        let pattern = row.pattern(position)?;
        let written = operation.type_at(position)?;
        let each = |&overload| Difference {
            position,
            pattern,
            overload,
            found: operation.concrete(written, overload),
            wanted: pattern.with(overload),
        };
        let differs =
            |it: &Difference| it.found.differs_from(it.wanted) && ![it.found, it.wanted].contains(&Type::Overload);
        overloads.iter().map(each).find(differs).filter(|_| !self.is_reported(operation, Part::Type(position)))
    }

    /// Adds a finding at the location of its part, and marks the part as reported so that later rules skip it.
    pub fn report(&mut self, operation: &Operation, finding: DraftFinding) {
        let DraftFinding { rule, part, message, severity, listed, related, mut fixes } = finding;
        self.mark_reported(operation, [part]);
        if let Part::Items(list, _) | Part::Item(list, ..) = part {
            self.mark_reported(operation, [Part::List(list)]);
        }
        let text = self.text(operation);
        for fix in &mut fixes {
            // A fix outside the record and its intrinsics is a guess. It edits a `defvar`, a class or a loop, which
            // other operations use too, and they may be right as they are.
            let intrinsics = operation.lowerings.iter().map(|it| self.records.record(it.intrinsic.record));
            let owners: Vec<_> = intrinsics.chain([text.record]).filter(|it| it.step_locations().is_empty()).collect();
            if !fix.edits.iter().all(|edit| owners.iter().any(|it| it.statement().covers(edit.location))) {
                fix.safety = Safety::Guess;
            }
        }
        let mut finding =
            Diagnostic { severity, related, fixes, ..Diagnostic::new(rule, text.location(part), message) };
        finding.add_parts(listed);
        self.add_once(operation.into(), finding);
    }
}
