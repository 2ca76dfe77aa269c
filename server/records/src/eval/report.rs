//! Reports each mistake once, with the chain of `defm`s and loop iterations that led to it.

use std::sync::Arc;

use tdlens_syntax::{Diagnostic, Location, Rule, Severity, Span};

use super::Machine;
use crate::store::{Draft, Head, Health, Link, Origin, StoredDiagnostic, Type, Value};
use crate::{LIMIT_EXCEEDED, TYPE_MISMATCH, limits};

/// A record or class that is being worked on, or an assertion or loop that is being expanded.
#[derive(Clone, Copy)]
pub struct WorkItem {
    pub origin: Origin,
    pub chain: Link,
    pub name: Value,
    pub is_record: bool,
    pub is_guess: bool,
}

/// The expression to which a failure points. An origin is turned into a location only if there is something to report.
#[derive(Clone, Copy)]
pub enum Culprit {
    At(Location),
    Origin(Origin),
}

impl From<Origin> for Culprit {
    fn from(origin: Origin) -> Culprit {
        Culprit::Origin(origin)
    }
}

impl WorkItem {
    pub fn of(draft: &Draft) -> WorkItem {
        let is_guess = draft.health == Health::Guessed;
        WorkItem { origin: draft.origin, chain: draft.chain, name: draft.name, is_record: true, is_guess }
    }

    /// The work item for an assertion or a loop.
    pub fn statement(origin: Origin, chain: Link) -> WorkItem {
        WorkItem { origin, chain, name: Value::UNSET, is_record: false, is_guess: false }
    }
}

impl Machine<'_> {
    pub(super) fn working_on<T>(&mut self, item: WorkItem, work: impl FnOnce(&mut Self) -> T) -> T {
        self.work_items.push(item);
        let was_quiet = self.is_quiet;
        self.is_quiet |= item.is_guess;
        let result = work(self);
        self.is_quiet = was_quiet;
        self.work_items.pop();
        result
    }

    pub(super) fn with_culprit<T>(&mut self, culprit: impl Into<Culprit>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.culprit.replace(culprit.into());
        let result = work(self);
        self.culprit = outer;
        result
    }

    pub(super) fn culprit_location(&self) -> Option<Location> {
        self.culprit.map(|culprit| match culprit {
            Culprit::At(location) => location,
            Culprit::Origin(origin) => self.store.location(origin),
        })
    }

    /// Where a work item's errors are reported: at its outermost `defm`, or else at its own name.
    pub(super) fn site(&self, item: WorkItem) -> Location {
        self.store.outermost_defm(item.chain).unwrap_or_else(|| self.store.location(item.origin))
    }

    /// Whether the item is a record that no `defm` made, and the location lies in the record's own statement.
    pub(super) fn is_within(&self, item: WorkItem, location: Location) -> bool {
        let written = self.store.written(item.origin);
        item.is_record && written.whole().covers(location) && self.site(item) == written.location
    }

    pub(super) fn name_of(&self, item: WorkItem) -> Option<String> {
        match self.store.head(item.name)? {
            Head::Anonymous(number) => Some(format!("anonymous_{number}")),
            _ => self.store.as_string(item.name).map(|name| String::from_utf8_lossy(name).into_owned()),
        }
    }

    /// Reports a mistake at a span of the file that is being read, and returns poison.
    pub(super) fn error(&mut self, rule: &'static Rule, span: Span, message: impl Into<String>) -> Value {
        self.report(Diagnostic::new(rule, self.at(span), message))
    }

    /// Reports the diagnostic. Returns poison, which stands for the value that could not be made.
    pub(super) fn report(&mut self, diagnostic: Diagnostic) -> Value {
        self.add_finding(diagnostic, None, None);
        Value::POISON
    }

    /// Reports a mistake that shows only once values are substituted. As in llvm-tblgen, the error stands at the
    /// record.
    pub(super) fn fail(&mut self, rule: &'static Rule, message: impl Into<String>) -> Value {
        let (culprit, message) = (self.culprit_location(), message.into());
        // A mistake in a class would repeat in every record of that class, so it is reported only for the first.
        if culprit.is_none() || self.is_new_message(culprit, &message) {
            self.add_finding(Diagnostic::new(rule, self.failure_site(), message), culprit, culprit);
        }
        Value::POISON
    }

    /// The site of the innermost work item that is in the same file as the outermost one. So an error stands at the
    /// user's record, and not in a library that the record uses.
    pub(super) fn failure_site(&self) -> Location {
        let mut sites = self.work_items.iter().map(|&item| self.site(item));
        match sites.next() {
            Some(outermost) => sites.rfind(|site| site.file == outermost.file).unwrap_or(outermost),
            None => self.culprit_location().unwrap_or(self.statement),
        }
    }

    /// Marks the message as given for the location, or with `None` for the root. Returns false if it was given before,
    /// or if diagnostics are suppressed.
    pub(super) fn is_new_message(&mut self, place: Option<Location>, message: &str) -> bool {
        !self.is_quiet && self.store.messages_given.insert((place, message.into()), ())
    }

    /// Reports that a limit is passed, and ends the evaluation.
    #[cold]
    pub(super) fn exceed(&mut self, what: String) -> Value {
        if !self.is_stopped {
            let culprit = self.culprit_location();
            let message = format!("{what}, which is the limit; nothing after this is checked");
            let diagnostic = Diagnostic::new(&LIMIT_EXCEEDED, self.failure_site(), message);
            self.keep_finding(diagnostic, culprit, culprit);
            (self.store.state.is_halted, self.is_stopped) = (true, true);
        }
        Value::POISON
    }

    /// Stores a finding. Findings with the same rule, location and `distinction` are deduplicated.
    pub(super) fn add_finding(
        &mut self,
        diagnostic: Diagnostic,
        culprit: Option<Location>,
        distinction: Option<Location>,
    ) {
        if self.is_quiet || !self.tick(100) || self.is_due_to_repeated_file(&diagnostic) {
            return;
        }
        self.keep_finding(diagnostic, culprit, distinction);
        if self.store.state.errors > limits::ERRORS {
            self.exceed(format!("there are more than {} errors", limits::ERRORS));
        }
    }

    fn keep_finding(&mut self, mut diagnostic: Diagnostic, culprit: Option<Location>, distinction: Option<Location>) {
        let key = (diagnostic.rule.name, diagnostic.location, distinction);
        if self.store.findings.get(&key).is_none() {
            self.add_context(&mut diagnostic);
            self.store.state.errors += usize::from(diagnostic.severity == Severity::Error);
            self.store.state.other_bytes += diagnostic.message.len();
            self.store.findings.insert(key, Arc::new(StoredDiagnostic { diagnostic, culprit }));
        }
    }

    fn add_context(&self, diagnostic: &mut Diagnostic) {
        let Some(&item) = self.work_items.first() else { return };
        let name = self.name_of(item);
        let steps = self.store.chain(item.chain);
        let mut related = Vec::from_iter(steps.map(|step| (step.location, self.store.describe_step(step))));
        let own = self.store.location(item.origin);
        if !self.is_within(item, diagnostic.location) {
            related.push((own, name.as_ref().map_or("for this".into(), |name| format!("for `{name}`"))));
        }
        for (location, message) in related.into_iter().rev() {
            if location != diagnostic.location && diagnostic.related.iter().all(|known| known.location != location) {
                diagnostic.related.push(tdlens_syntax::Related { location, message });
            }
        }
        diagnostic.record = diagnostic.record.take().or(name);
    }

    /// The value and its type, for a message.
    pub(super) fn describe(&self, value: Value) -> String {
        let Some(ty) = self.store.type_of(value) else { return "`?`, which has no type".into() };
        let text = match self.store.as_var(value) {
            Some(var) => var.name.to_string(),
            None if value.is_pending() => return format!("a value of type `{}`", self.store.type_name(ty)),
            None => self.store.brief(value),
        };
        match self.store.classes_of(ty) {
            Some([]) => format!("`{text}`, a record of no class"),
            _ => format!("`{text}` of type `{}`", self.store.type_name(ty)),
        }
    }

    /// Reports a value that is not what is `wanted`, and returns poison that remembers it.
    pub(super) fn misfit(&mut self, location: Location, wanted: &str, value: Value) -> Value {
        if !self.store.holds_poison(value) {
            let message = format!("expected {wanted}, found {}", self.describe(value));
            self.report(Diagnostic::new(&TYPE_MISMATCH, location, message));
        }
        self.store.rejected(value)
    }

    pub(super) fn mismatch(&mut self, location: Location, expected: Type, value: Value) -> Value {
        let wanted = match expected {
            Type::ANY_RECORD => "a record".into(),
            _ => format!("`{}`", self.store.type_name(expected)),
        };
        self.misfit(location, &wanted, value)
    }
}
