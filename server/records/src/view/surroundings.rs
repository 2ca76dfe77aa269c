//! Finds the syntax around a stored location. The store keeps no syntax, so `trace`, `writes` and `hindsight` read it
//! from the unit on demand.

use tdlens_syntax::ast::Statement;
use tdlens_syntax::visit::{Node, path_to};
use tdlens_syntax::{Location, Unit};

use super::Record;
use crate::store::ChainKind;

/// The nodes around the start of a location, outermost first.
pub(super) fn nodes_around(unit: &Unit, at: Location) -> Vec<Node<'_>> {
    path_to(&unit.file(at.file).statements, at.span.start)
}

/// The statements among the nodes, in the same order.
pub(super) fn statements(nodes: Vec<Node<'_>>) -> impl DoubleEndedIterator<Item = &Statement> {
    nodes.into_iter().filter_map(|node| if let Node::Statement(statement) = node { Some(statement) } else { None })
}

impl Record<'_> {
    /// A location in each statement that made the record: its `def`, and then each `defm` from the innermost out.
    pub(super) fn makers(self) -> Vec<Location> {
        let steps = self.records.store.chain(self.data().chain);
        let defms = steps.filter(|step| matches!(step.kind, ChainKind::Defm { .. })).map(|step| step.location);
        let mut makers = Vec::from_iter(defms.chain([self.statement()]));
        makers.reverse();
        makers
    }
}
