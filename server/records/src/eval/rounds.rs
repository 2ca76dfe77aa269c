//! Computes the values that a `defvar` takes in each iteration of its loops and each use of its multiclass.
//!
//! Evaluation never needs these values, since it substitutes in whole records. Computing them can make anonymous
//! records, so it is done on request, in a copy of the store.

use tdlens_syntax::Location;

use super::Machine;
use super::resolve::Stage;
use super::substitution::Bindings;
use crate::store::{ChainKind, ChainStep, Link, Owner, Value, Var};

impl Machine<'_> {
    /// Resolves a variable's value as it was for the record with this chain. `scope` is the text that can see the
    /// variable.
    pub fn value_in_round(&mut self, value: Value, scope: Location, chain: Link) -> Value {
        let outside: Vec<ChainStep> =
            self.store.chain(chain).take_while(|step| !scope.covers(step.location)).copied().collect();
        let in_round = |machine: &mut Self| {
            outside.iter().rev().fold(value, |value, step| {
                let variables = machine.variables_of(step);
                let mut bindings = Bindings::new(machine, &variables, Stage::IN_RECORD);
                machine.substitute(&mut bindings, value)
            })
        };
        self.quietly(in_round)
    }

    fn variables_of(&self, step: &ChainStep) -> Vec<(Var, Value)> {
        match step.kind {
            ChainKind::Round { variable, value } => vec![(Var::plain(variable), value)],
            ChainKind::Defm { multiclass, .. } => {
                let arguments = self.store.arguments_at(step.location);
                self.bind(Owner::Multiclass(multiclass), arguments, None).to_vec()
            }
        }
    }
}
