//! Flattens a unit into one sequence of steps. Evaluation can stop and resume between any two steps.
//!
//! Each statement in the body of a `let` or `defset` is a step of its own. A whole loop, `if` or multiclass is one
//! step, because it makes its records only at its end.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use tdlens_syntax::ast::{Defset, Let, Statement, StatementKind};
use tdlens_syntax::{FileId, Likeness, Location, Span, Statements, Unit};

use crate::limits::deeper;
use crate::store::Relocation;

pub enum Step {
    Run(Arc<Statement>),
    /// Enters a `let` or `defset`.
    Open(Arc<Statement>),
    Close(Arc<Statement>),
    /// A file could not be read here. It may have defined any name.
    Gap,
    /// Begins a part of a split test. The offset is that of the part's first statement.
    Part(u32),
}

impl Step {
    /// The span at which a passed limit is reported. Steps with the same effect have the same header.
    pub fn header(&self) -> Span {
        match self {
            Step::Run(statement) => statement.span,
            Step::Open(statement) | Step::Close(statement) => match &statement.kind {
                StatementKind::Defset(defset) => defset.name.span,
                StatementKind::Let(outer) => outer.bindings.first().map_or(Span::default(), |first| first.name.span),
                _ => Span::default(),
            },
            Step::Gap | Step::Part(_) => Span::default(),
        }
    }

    fn offset(&self) -> u32 {
        match self {
            Step::Run(statement) | Step::Open(statement) => statement.span.start,
            Step::Close(statement) => statement.span.end.saturating_sub(1),
            Step::Gap => u32::MAX,
            Step::Part(offset) => *offset,
        }
    }

    /// Whether the two steps are equal apart from their spans. Adds each pair of corresponding spans to `spans`.
    fn is_like(&self, other: &Step, spans: &mut Vec<[Span; 2]>) -> bool {
        use StatementKind::{Defset, Let};
        match (self, other) {
            (Step::Run(a), Step::Run(b)) => a.is_like(b, spans),
            (Step::Open(a), Step::Open(b)) => match (&a.kind, &b.kind) {
                (Let(a), Let(b)) => a.bindings.is_like(&b.bindings, spans) && a.body.braced == b.body.braced,
                (Defset(a), Defset(b)) => a.ty.is_like(&b.ty, spans) && a.name.is_like(&b.name, spans),
                _ => false,
            },
            // A `let` or `defset` has already been compared at its `Open` step.
            (Step::Close(_), Step::Close(_)) | (Step::Gap, Step::Gap) | (Step::Part(_), Step::Part(_)) => true,
            _ => false,
        }
    }
}

/// The steps of one file, split into pieces at its includes.
struct Pieces {
    statements: Arc<Statements>,
    includes: Vec<Span>,
    part_starts: Vec<u32>,
    /// Computed on first use, because other threads may still be parsing the file.
    cut: OnceLock<Vec<Piece>>,
}

struct Piece {
    steps: Vec<Step>,
    /// The `include` after this piece is nested in the next step, such as a loop, which evaluates the included file
    /// itself.
    next_step_includes: bool,
}

impl Pieces {
    fn get(&self, index: usize) -> Option<&Piece> {
        self.cut.get_or_init(|| Cutter::cut(self)).get(index)
    }
}

/// One piece of a file at its position in the plan. A segment without a piece stands for a file that could not be read.
pub struct Segment {
    pub file: FileId,
    piece: Option<(Arc<Pieces>, usize)>,
    /// These steps are not run, because their `include` is nested in a later step, such as a loop. They are listed
    /// before that step so that a change to them makes it run again.
    pub is_shadow: bool,
}

impl Segment {
    pub fn steps(&self) -> &[Step] {
        const GAP: &[Step] = &[Step::Gap];
        self.piece.as_ref().and_then(|(pieces, index)| pieces.get(*index)).map_or(GAP, |piece| &piece.steps)
    }

    /// The location of the step's statement, if that statement defines nothing but records.
    fn record_maker(&self, step: &Step) -> Option<Location> {
        use StatementKind::{Def, Defm, Foreach, If};
        let Step::Run(statement) = step else { return None };
        let makes_records = matches!(statement.kind, Def(_) | Defm(_) | Foreach(_) | If(_));
        (makes_records && !self.is_shadow).then_some(Location { file: self.file, span: statement.span })
    }
}

/// The point before a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub segment: usize,
    pub step: usize,
}

impl Position {
    pub fn start_of(segment: usize) -> Position {
        Position { segment, step: 0 }
    }
}

#[derive(Default)]
pub struct Plan {
    pub segments: Vec<Segment>,
    /// The pieces of each file, keyed by the address of its statements. Each entry keeps those statements alive.
    pieces: FxHashMap<usize, Arc<Pieces>>,
}

impl Plan {
    /// Shares the steps of unchanged files with an earlier plan.
    pub fn new(unit: &Unit, earlier: &Plan) -> Plan {
        let mut plan = Plan::default();
        plan.add_file(unit, FileId::ROOT, false, earlier);
        plan
    }

    pub fn end(&self) -> Position {
        Position::start_of(self.segments.len())
    }

    fn add_file(&mut self, unit: &Unit, id: FileId, is_shadow: bool, earlier: &Plan) {
        let file = unit.file(id);
        let (key, includes) = (Arc::as_ptr(&file.statements) as usize, file.includes.iter().map(|&(span, _)| span));
        let pieces = earlier.pieces.get(&key).cloned().unwrap_or_else(|| {
            let (statements, part_starts) = (file.statements.clone(), file.part_starts.clone());
            Arc::new(Pieces { statements, includes: includes.collect(), part_starts, cut: OnceLock::new() })
        });
        self.pieces.insert(key, pieces.clone());
        let gap = |is_shadow| Segment { file: id, piece: None, is_shadow };
        for index in 0..=file.includes.len() {
            self.segments.push(Segment { file: id, piece: Some((pieces.clone(), index)), is_shadow });
            let Some(&(_, included)) = file.includes.get(index) else { break };
            let is_shadow = is_shadow || pieces.get(index).is_some_and(|piece| piece.next_step_includes);
            match included {
                Some(included) => self.add_file(unit, included, is_shadow, earlier),
                None => self.segments.push(gap(is_shadow)),
            }
        }
        self.segments.extend(file.unreadable.then(|| gap(is_shadow)));
    }

    fn steps(&self) -> impl Iterator<Item = (&Segment, &Step)> {
        self.segments.iter().flat_map(|segment| segment.steps().iter().map(move |step| (segment, step)))
    }

    /// The position after `count` steps have been run.
    pub fn after_steps(&self, count: u32) -> Position {
        let mut ahead = count as usize;
        for (segment, each) in self.segments.iter().enumerate().filter(|(_, each)| !each.is_shadow) {
            match ahead.checked_sub(each.steps().len()) {
                Some(rest) => ahead = rest,
                None => return Position { segment, step: ahead },
            }
        }
        self.end()
    }

    /// Counts how many of the first `done` steps of an earlier plan this plan starts with. Also returns the relocation
    /// from their old text to their new text.
    pub fn shared_with(&self, earlier: &Plan, done: u32) -> (u32, Relocation) {
        self.shared_across_edits(earlier, done, |_, _| None)
    }

    /// Like [`Plan::shared_with`], but continues past an edited statement that only makes records if `pair_edited`
    /// returns its pairs of old and new spans. `pair_edited` gets the step's number and its old and new statement.
    pub fn shared_across_edits(
        &self,
        earlier: &Plan,
        done: u32,
        mut pair_edited: impl FnMut(u32, [Location; 2]) -> Option<Vec<[Span; 2]>>,
    ) -> (u32, Relocation) {
        let (mut count, mut relocation, mut spans) = (0, Relocation::default(), Vec::new());
        for ((old, old_step), (new, new_step)) in earlier.steps().zip(self.steps()) {
            spans.clear();
            let mut is_paired = |spans: &mut Vec<[Span; 2]>| {
                let statements = old.record_maker(old_step).zip(new.record_maker(new_step));
                statements.and_then(|both| pair_edited(count, both.into())).map(|pairs| *spans = pairs).is_some()
            };
            // Most steps are in unchanged files. Comparing their addresses avoids loading them from memory.
            let is_in_place = std::ptr::eq(old_step, new_step) && relocation.is_in_place(old.file, new.file);
            // A file that is included in a loop must keep its id, since only the id ties the file to its `include`.
            let is_shared = count < done
                && old.is_shadow == new.is_shadow
                && (!old.is_shadow || old.file == new.file)
                && (is_in_place
                    || (old_step.is_like(new_step, &mut spans) || is_paired(&mut spans))
                        && relocation.pair_files(old.file, new.file)
                        && relocation.pair_spans(old.file, &spans));
            if !is_shared {
                break;
            }
            count += u32::from(!old.is_shadow);
        }
        (count, relocation)
    }

    fn segments_of(&self, file: FileId) -> impl DoubleEndedIterator<Item = (usize, &Segment)> {
        self.segments.iter().enumerate().filter(move |(_, segment)| segment.file == file)
    }

    /// The position after the file's last step that starts at or before the offset.
    pub fn after(&self, file: FileId, offset: u32) -> Position {
        let found = self.segments_of(file).rev().find_map(|(index, segment)| {
            let step = segment.steps().partition_point(|step| step.offset() <= offset);
            let position = if segment.is_shadow { self.end() } else { Position { segment: index, step } };
            (step > 0 || offset == u32::MAX).then_some(position)
        });
        found.unwrap_or_default()
    }

    /// The offset up to which the file has been evaluated once evaluation has reached `done`.
    pub fn reached(&self, file: FileId, done: Position) -> u32 {
        let is_ahead = |(index, first): (usize, &Segment)| first.is_shadow || done.segment < index;
        if done < self.end() && self.segments_of(file).next().is_some_and(is_ahead) {
            return 0;
        }
        let mut open = self.segments_of(file).filter(|&(index, _)| index >= done.segment);
        let next =
            open.find_map(|(index, segment)| segment.steps().get(if index == done.segment { done.step } else { 0 }));
        next.map_or(u32::MAX, Step::offset)
    }
}

/// Cuts a file into pieces: one before each of its includes, and the rest.
struct Cutter<'a> {
    includes: &'a [Span],
    steps: Vec<Step>,
    pieces: Vec<Piece>,
}

impl Cutter<'_> {
    fn cut(file: &Pieces) -> Vec<Piece> {
        let mut cutter = Cutter { includes: &file.includes, steps: Vec::new(), pieces: Vec::new() };
        let mut rest = &file.statements[..];
        for &start in &file.part_starts {
            let before;
            (before, rest) = rest.split_at(rest.partition_point(|statement| statement.span.start < start));
            cutter.add(before);
            cutter.steps.extend(rest.first().map(|first| Step::Part(first.span.start)));
        }
        cutter.add(rest);
        while cutter.pieces.len() <= file.includes.len() {
            cutter.end_piece(false);
        }
        cutter.pieces
    }

    fn add(&mut self, statements: &[Arc<Statement>]) {
        for statement in statements {
            if let StatementKind::Let(Let { body, .. }) | StatementKind::Defset(Defset { body, .. }) = &statement.kind {
                self.steps.push(Step::Open(statement.clone()));
                deeper(|| self.add(&body.statements));
                self.steps.push(Step::Close(statement.clone()));
                continue;
            }
            let is_include = matches!(statement.kind, StatementKind::Include(_));
            while self.includes.get(self.pieces.len()).is_some_and(|span| span.start < statement.span.end) {
                self.end_piece(!is_include);
            }
            if !is_include {
                self.steps.push(Step::Run(statement.clone()));
            }
        }
    }

    fn end_piece(&mut self, next_step_includes: bool) {
        self.pieces.push(Piece { steps: std::mem::take(&mut self.steps), next_step_includes });
    }
}
