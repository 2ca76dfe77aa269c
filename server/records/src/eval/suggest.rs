//! Reports unknown names, and suggests the most similar known name.

use tdlens_syntax::{Diagnostic, Fix, Location, Safety, Symbol};

use super::Machine;
use crate::UNKNOWN_NAME;
use crate::store::{LocalKind, Namespace, RecordKind, Type, Value};

/// Suggestions stop after this many errors. Something basic is wrong then, and searching all names would only cost
/// time.
const ERRORS_WITH_SUGGESTIONS: usize = 100;
/// Longer names are not suggested, because comparing two names takes time in the product of their lengths.
const LONGEST_NAME: usize = 200;

/// Finds the candidate with the smallest edit distance to a name.
pub struct Nearest {
    name: String,
    letters: u64,
    distance: usize,
    best: Option<String>,
}

fn letters(name: &[u8]) -> u64 {
    name.iter().fold(0, |set, byte| set | 1 << (byte.to_ascii_lowercase() % 64))
}

impl Nearest {
    pub fn to(name: &str) -> Nearest {
        let distance = (name.len() / 3).min(3) + 1;
        Nearest { name: name.to_ascii_lowercase(), letters: letters(name.as_bytes()), distance, best: None }
    }

    pub fn offer(&mut self, candidate: &[u8]) {
        // A cheap filter: one edit changes the length by at most one, and the set of letters by at most two.
        if candidate.len().abs_diff(self.name.len()) >= self.distance
            || candidate.len() > LONGEST_NAME
            || (letters(candidate) ^ self.letters).count_ones() as usize + 2 > 2 * self.distance
        {
            return;
        }
        let candidate = String::from_utf8_lossy(candidate);
        let distance = strsim::osa_distance(&self.name, &candidate.to_ascii_lowercase());
        if distance < self.distance {
            (self.distance, self.best) = (distance, Some(candidate.into_owned()));
        }
    }

    pub fn offer_all(&mut self, candidates: impl IntoIterator<Item = Symbol>) {
        candidates.into_iter().for_each(|candidate| self.offer(candidate.as_str().as_bytes()));
    }
}

impl Machine<'_> {
    pub(super) fn nearest(&self, name: &str, offer: impl FnOnce(&Self, &mut Nearest)) -> Option<String> {
        let mut nearest = Nearest::to(name);
        if !self.is_quiet && self.store.state.errors < ERRORS_WITH_SUGGESTIONS {
            offer(self, &mut nearest);
        }
        nearest.best.filter(|best| best != name)
    }

    /// Reports an unknown name, and suggests the nearest of the candidates that `offer` gives.
    pub(super) fn unknown(
        &mut self,
        (name, location): (Symbol, Location),
        message: String,
        offer: impl FnOnce(&Self, &mut Nearest),
    ) -> Value {
        if self.store.findings.get(&(UNKNOWN_NAME.name, location, None)).is_some() {
            return Value::POISON;
        }
        let diagnostic = match self.nearest(name.as_str(), offer) {
            Some(best) => Diagnostic::new(&UNKNOWN_NAME, location, format!("{message}; did you mean `{best}`?"))
                .with_fix(Fix::replace(format!("Change to `{best}`"), Safety::Guess, location, best)),
            None => Diagnostic::new(&UNKNOWN_NAME, location, message),
        };
        self.report(diagnostic)
    }

    /// Records the name that a finding looked for, so that its message can say if the name is defined later.
    pub(super) fn note_missing_name(&mut self, places: (Location, Option<Location>), namespace: Namespace, name: &str) {
        if !self.is_quiet {
            self.store.missing_names.insert(places, (namespace, name.into()));
        }
    }

    pub(super) fn offer_classes(&self, nearest: &mut Nearest) {
        nearest.offer_all(self.store.class_names.iter().map(|&(name, _)| name));
    }

    /// Offers the names of all defs, or only of those that fit `expected` if that is given.
    pub(super) fn offer_defs(&self, nearest: &mut Nearest, expected: Option<Type>) {
        let store = &*self.store;
        let mut fits_by_type = vec![None; store.types.len() as usize];
        let records = store.records.iter().zip(store.record_types.iter());
        for (record, &ty) in records.filter(|(record, _)| record.kind == RecordKind::Named) {
            let fits = || expected.is_none_or(|expected| store.is_a(ty, expected));
            if *fits_by_type[ty.0 as usize].get_or_insert_with(fits) {
                nearest.offer(store.as_string(record.name).unwrap_or_default());
            }
        }
    }

    pub(super) fn offer_values(&self, nearest: &mut Nearest, expected: Option<Type>) {
        for (number, local) in self.locals() {
            match local {
                LocalKind::Name(binding) => nearest.offer_all([binding.name]),
                LocalKind::Variables => {
                    let own = self.store.variables.iter().rev().filter(|((scope, _), _)| *scope == number);
                    nearest.offer_all(own.map(|(_, variable)| variable.name));
                }
                _ => {}
            }
        }
        nearest.offer_all(self.template.iter().flat_map(|template| &template.parameters).map(|each| each.name));
        nearest.offer_all(self.record.iter().flat_map(|record| record.shape.fields()).map(|field| field.name));
        nearest.offer_all(self.store.globals.iter().map(|&(name, _)| name));
        self.offer_defs(nearest, expected);
    }
}
