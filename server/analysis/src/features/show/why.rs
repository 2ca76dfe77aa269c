//! Explains how a field got its value, for `tdlens show --why` and the editors' command of that kind.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use tdlens_records::{ExpansionKind, Record, Source, Value, Write, WriteKind};
use tdlens_syntax::ast::{Item, ItemKind, StatementKind};
use tdlens_syntax::visit::{Node, statements};
use tdlens_syntax::{Location, Span, Unit};

use super::Printer;
use crate::features::describe::{LINE_WIDTH, excerpt};
use crate::features::resolve::name_span;
use crate::features::values::bit_runs;

/// The most sources that are listed for one `let` or declaration that is still in effect.
const MAX_SOURCES: usize = 16;

pub struct TrailStep {
    pub at: Location,
    pub text: String,
}

/// Adjacent bits that one `let` or declaration has set.
pub(super) struct BitPart<'a> {
    pub(super) range: RangeInclusive<usize>,
    pub(super) text: String,
    pub(super) write: Option<Write<'a>>,
}

impl<'a> Printer<'a> {
    /// The steps that explain a field's value. First come the writes that are in effect, each with the sources of its
    /// value. The overridden writes follow, and then the `defm`s and loops that made the record.
    pub fn why(&mut self, record: Record<'a>, field: &str) -> Vec<TrailStep> {
        let mut steps = self.write_steps(record, field);
        steps.extend(self.expansion_steps(record));
        steps
    }

    pub(super) fn write_steps(&mut self, record: Record<'a>, field: &str) -> Vec<TrailStep> {
        let (unit, mut writes) = (self.unit, self.writes.of(record, field).to_vec());
        writes.reverse();
        // List each write once. One takes effect twice if its class is inherited twice, or if it is a `let` around
        // both a multiclass and its use.
        let mut seen = FxHashSet::default();
        writes.retain(|write| seen.insert(write.whole));
        let is_in_effect: Vec<bool> = match record.get(field).and_then(Value::as_bits) {
            Some(bits) => {
                let setters = self.bit_setters(record, field, bits.len());
                let lasting = FxHashSet::from_iter(setters.iter().flatten().map(|write| write.whole));
                writes.iter().map(|it| lasting.contains(&it.whole) || it.bits(record, bits.len()).is_none()).collect()
            }
            None => {
                let partial_writes = writes.iter().take_while(|write| write.is_partial()).count();
                (0..writes.len()).map(|index| index <= partial_writes).collect()
            }
        };
        let (mut steps, mut overridden) = (Vec::new(), Vec::new());
        for (write, is_in_effect) in writes.iter().zip(is_in_effect) {
            let text = describe_write(unit, write);
            if is_in_effect {
                steps.push(TrailStep { at: write.whole, text });
                let sources = write.value.into_iter().flat_map(|value| record.sources(value));
                steps.extend(sources.filter_map(|source| describe_source(unit, &source)).take(MAX_SOURCES));
            } else if write.value.is_some() {
                overridden.push(TrailStep { at: write.whole, text: format!("overridden: {text}") });
            }
        }
        steps.extend(overridden);
        steps
    }

    /// The `defm`s and loops that made the record, innermost first.
    pub(super) fn expansion_steps(&self, record: Record<'a>) -> Vec<TrailStep> {
        let step = |step: tdlens_records::ExpansionStep| {
            let header = self.unit.statement_at(step.location).filter(|it| matches!(it.kind, StatementKind::Defm(_)));
            let text = match (step.kind, header) {
                (ExpansionKind::Defm, Some(defm)) => {
                    let span = Span { end: name_span(defm).end, ..defm.span };
                    let head = written(self.unit, Location { span, ..step.location });
                    format!("made by `{head}`, from multiclass `{}`", self.unit.text(step.location))
                }
                (ExpansionKind::Defm, None) => format!("inherited from multiclass `{}`", self.unit.text(step.location)),
                (ExpansionKind::Loop, _) => format!("made in the round {}", step.description),
            };
            TrailStep { at: step.location, text }
        };
        record.chain().into_iter().map(step).collect()
    }

    /// Splits a `bits` field into parts by the write that set them, highest bit first.
    pub(super) fn bit_parts(&mut self, record: Record<'a>, field: &str, bits: &[Value<'a>]) -> Vec<BitPart<'a>> {
        let (setters, mut parts, mut end) = (self.bit_setters(record, field, bits.len()), Vec::new(), bits.len());
        for run in setters.chunk_by(|low, high| low.map(|it| it.whole) == high.map(|it| it.whole)).rev() {
            let start = end - run.len();
            let shifted = |range: RangeInclusive<usize>| start + range.start()..=start + range.end();
            for (range, text) in bit_runs(&bits[start..end]) {
                parts.push(BitPart { range: shifted(range), text, write: run[0] });
            }
            end = start;
        }
        parts
    }

    /// For each bit, the write that set it last. `None` if a `let` with a computed range may have set it.
    fn bit_setters(&mut self, record: Record<'a>, field: &str, width: usize) -> Vec<Option<Write<'a>>> {
        let mut setters = vec![None; width];
        for &write in self.writes.of(record, field) {
            match write.bits(record, width) {
                Some(bits) => bits.into_iter().for_each(|bit| setters[bit] = Some(write)),
                None => setters.fill(None),
            }
        }
        setters
    }
}

pub(super) fn written(unit: &Unit, at: Location) -> String {
    excerpt(unit.source(at.file), at.span, LINE_WIDTH)
}

fn describe_write(unit: &Unit, write: &Write<'_>) -> String {
    let owner = match &write.target.kind {
        StatementKind::Class(class) => format!("class `{}`", class.name.symbol),
        StatementKind::Defm(_) => "the `defm`".to_owned(),
        _ => "the `def`".to_owned(),
    };
    let text = written(unit, write.whole);
    match write.kind {
        WriteKind::Declaration => format!("`{text}`, declared in {owner}"),
        WriteKind::Item => format!("`let {text}` in {owner}"),
        WriteKind::Statement => format!("`let {text}` around {owner}"),
    }
}

fn describe_source(unit: &Unit, source: &Source) -> Option<TrailStep> {
    let nodes = unit.nodes_at(source.location);
    // There is no expression at the location if the field was declared without a value. It then gets no step.
    let own = nodes.iter().position(|node| matches!(node, Node::Expr(expr) if expr.span == source.location.span))?;
    let role = match &nodes[..own] {
        [.., Node::ClassRef(parent), Node::Argument(_)] => format!("given to `{}`", parent.name.symbol),
        [.., Node::Parameter(_)] => "by default".to_owned(),
        [.., Node::Item(Item { kind: ItemKind::Defvar(_), .. })] => "a `defvar`".to_owned(),
        [.., Node::Item(_) | Node::Binding(_)] => "a field".to_owned(),
        _ if matches!(statements(&nodes).next()?.kind, StatementKind::Foreach(_)) => "in this round".to_owned(),
        _ => "a `defvar`".to_owned(),
    };
    let (name, value) = (written(unit, source.via?), written(unit, source.location));
    let text = if name == value { format!("`{name}` is {role}") } else { format!("`{name}` is `{value}`, {role}") };
    Some(TrailStep { at: source.location, text })
}
