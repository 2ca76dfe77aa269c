//! Evaluates `assert` and `dump`.

use tdlens_syntax::ast::{Assert, Expr};
use tdlens_syntax::{Diagnostic, FileId, Location, Severity, Span};

use super::Machine;
use super::resolve::Stage;
use super::substitution::Bindings;
use crate::store::{Check, Value};
use crate::{DUMP, FAILED_ASSERTION, UNRESOLVED_VALUE};

/// The most bytes of a user's message that are shown.
const LONGEST_MESSAGE: usize = 1 << 16;

impl Machine<'_> {
    pub(super) fn read_assert(&mut self, assert: &Assert) -> Check {
        let condition = Some(self.value(&assert.condition, None));
        Check { condition, message: self.value(&assert.message, None), origin: self.origin_at(assert.condition.span) }
    }

    pub(super) fn read_dump(&mut self, written: &Expr, span: Span) -> Check {
        let value = self.value(written, None);
        let message = value.as_record().and_then(|_| self.repr(value)).unwrap_or(value);
        Check { condition: None, message, origin: self.origin_at(span) }
    }

    /// Runs a check that stands outside any record. A `dump` first decides late operators such as `!exists`, but an
    /// `assert` does not.
    pub(super) fn run_lone_check(&mut self, mut check: Check) {
        if check.condition.is_none() {
            let mut nothing = Bindings::new(self, &[], Stage::LAST_OUTSIDE);
            check = self.substitute_check(&mut nothing, check);
        }
        self.run_check(check);
    }

    pub(super) fn run_check(&mut self, check: Check) {
        let text = self.store.as_string(check.message);
        let text =
            || text.map(|text| String::from_utf8_lossy(&text[..text.len().min(LONGEST_MESSAGE)]).trim_end().to_owned());
        match check.condition.map(|condition| (condition, self.store.to_int(condition))) {
            Some((_, Some(0))) => {
                self.failed(check, text().map_or("assertion failed".into(), |text| format!("assertion failed: {text}")))
            }
            Some((_, Some(_))) => {}
            Some((condition, None)) => self.unusable(check, condition, "a bit or number as the condition"),
            None => match text() {
                Some(text) => self.dump(check, text),
                None => self.unusable(check, check.message, "a string or record to dump"),
            },
        }
    }

    fn failed(&mut self, check: Check, message: String) {
        let (site, location) = (self.failure_site(), self.store.location(check.origin));
        let at = |location| Diagnostic::new(&FAILED_ASSERTION, location, &message);
        if site.file != location.file {
            return self.add_finding(at(site), Some(location), Some(location));
        }
        let is_far = site != location && !self.work_items.first().is_some_and(|&item| self.is_within(item, location));
        self.add_finding(at(location), None, Some(site));
        if is_far {
            let note = at(site).with_severity(Severity::Info).with_related(location, "the assertion");
            self.add_finding(note, None, Some(location));
        }
    }

    fn dump(&mut self, check: Check, text: String) {
        let location = self.store.location(check.origin);
        if !self.is_stopped
            && self.store.findings.len() < crate::limits::ERRORS as u32
            && self.is_new_message(Some(location), &text)
        {
            // Findings are deduplicated by location, so a made-up second location keeps each distinct text apart.
            let number = Location { file: FileId(u32::MAX), span: Span::new(self.store.messages_given.len(), 0) };
            self.add_finding(Diagnostic::new(&DUMP, location, text), None, Some(number));
        }
    }

    fn unusable(&mut self, check: Check, value: Value, wanted: &str) {
        let location = self.store.location(check.origin);
        if !value.is_pending() {
            self.misfit(location, wanted, value);
        } else if !self.store.holds_poison(value) {
            let message = format!("this is not known when it is needed: {}", self.explain(value, None));
            self.report(Diagnostic::new(&UNRESOLVED_VALUE, location, message));
        }
    }
}
