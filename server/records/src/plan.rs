//! A unit as one sequence of steps, between any two of which evaluation can stop and resume.
//!
//! The bodies of `let` and `defset` are steps of their own. A loop, `if` or multiclass is one step, because it makes
//! its records only at its end.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdlens_syntax::ast::{Defset, Let, Statement, StatementKind};
use tdlens_syntax::{File, FileId, Span, Unit};

use crate::limits::deeper;

pub enum Step {
    Run(Arc<Statement>),
    /// Enters a `let` or `defset`.
    Open(Arc<Statement>),
    Close(Arc<Statement>),
    /// Text is missing here that may have defined anything.
    Gap,
}

impl Step {
    /// Where to report a limit. It is the same for steps that have the same effect.
    pub fn header(&self) -> Span {
        match self {
            Step::Run(statement) => statement.span,
            Step::Open(statement) | Step::Close(statement) => match &statement.kind {
                StatementKind::Defset(defset) => defset.name.span,
                StatementKind::Let(outer) => outer.bindings.first().map_or(Span::default(), |first| first.name.span),
                _ => Span::default(),
            },
            Step::Gap => Span::default(),
        }
    }

    fn offset(&self) -> u32 {
        match self {
            Step::Run(statement) | Step::Open(statement) => statement.span.start,
            Step::Close(statement) => statement.span.end.saturating_sub(1),
            Step::Gap => u32::MAX,
        }
    }

    fn has_effect_of(&self, other: &Step) -> bool {
        use StatementKind::{Defset, Let};
        match (self, other) {
            (Step::Run(a), Step::Run(b)) => a == b,
            (Step::Open(a), Step::Open(b)) | (Step::Close(a), Step::Close(b)) => match (&a.kind, &b.kind) {
                (Let(a), Let(b)) => a.bindings == b.bindings && a.body.braced == b.body.braced,
                (Defset(a), Defset(b)) => a.ty == b.ty && a.name == b.name,
                _ => false,
            },
            (Step::Gap, Step::Gap) => true,
            _ => false,
        }
    }
}

/// The steps of one file up to an `include`, or up to its end.
struct Piece {
    steps: Arc<[Step]>,
    /// The next step carries the `include` out, as it does one in a loop.
    next_step_includes: bool,
}

/// A piece in its place.
pub struct Segment {
    pub file: FileId,
    pub steps: Arc<[Step]>,
    /// Another step carries these out. They stand before it, so that a change to them has it run again.
    pub is_shadow: bool,
    /// The number of steps before it.
    pub start: usize,
}

/// Kept by the address of the file's statements, which it holds on to.
type Pieces = FxHashMap<usize, (Arc<[Arc<Statement>]>, Arc<[Piece]>)>;

#[derive(Default)]
pub struct Plan {
    pub segments: Vec<Segment>,
    pieces: Pieces,
}

impl Plan {
    /// Shares the steps of unchanged files with an earlier plan.
    pub fn new(unit: &Unit, earlier: &Plan) -> Plan {
        let mut plan = Plan::default();
        plan.add_file(unit, FileId::ROOT, false, &earlier.pieces);
        plan
    }

    pub fn len(&self) -> usize {
        self.segments.last().map_or(0, |last| last.start + last.steps.len())
    }

    fn add_file(&mut self, unit: &Unit, id: FileId, is_shadow: bool, earlier: &Pieces) {
        let (file, key) = (unit.file(id), unit.file(id).statements.as_ptr() as usize);
        let pieces = earlier.get(&key).map_or_else(|| Cutter::cut(file), |(_, pieces)| pieces.clone());
        self.pieces.insert(key, (file.statements.clone(), pieces.clone()));
        for (index, piece) in pieces.iter().enumerate() {
            self.add(id, piece.steps.clone(), is_shadow);
            let is_shadow = is_shadow || piece.next_step_includes;
            match file.includes.get(index) {
                Some(&(_, Some(included))) => self.add_file(unit, included, is_shadow, earlier),
                Some((_, None)) => self.add(id, Arc::new([Step::Gap]), is_shadow),
                None => {}
            }
        }
        if file.unreadable {
            self.add(id, Arc::new([Step::Gap]), is_shadow);
        }
    }

    fn add(&mut self, file: FileId, steps: Arc<[Step]>, is_shadow: bool) {
        self.segments.push(Segment { file, steps, is_shadow, start: self.len() });
    }

    /// How many steps at the start of both plans are the same.
    pub fn shared_steps(&self, other: &Plan) -> usize {
        for (a, b) in self.segments.iter().zip(&other.segments) {
            if (a.file, a.is_shadow) != (b.file, b.is_shadow) {
                return a.start;
            }
            if !Arc::ptr_eq(&a.steps, &b.steps) {
                let same = a.steps.iter().zip(&*b.steps).take_while(|(a, b)| a.has_effect_of(b)).count();
                if same < a.steps.len().max(b.steps.len()) {
                    return a.start + same;
                }
            }
        }
        self.len().min(other.len())
    }

    /// The number of steps after which those of the file up to the offset are done.
    pub fn steps_through(&self, file: FileId, offset: u32) -> usize {
        let mut end = None;
        for segment in self.segments.iter().filter(|segment| segment.file == file) {
            if segment.is_shadow {
                return self.len();
            }
            let count = segment.steps.partition_point(|step| step.offset() <= offset);
            if count > 0 || end.is_none() || offset == u32::MAX {
                end = Some(segment.start + count);
            }
        }
        end.unwrap_or(0)
    }

    /// The offset in the file before which all is evaluated, once so many steps are done.
    pub fn reached(&self, file: FileId, done: usize) -> u32 {
        let mut segments = self.segments.iter().filter(|segment| segment.file == file).peekable();
        if done < self.len()
            && segments.peek().is_some_and(|first| first.is_shadow || done <= first.start && !first.steps.is_empty())
        {
            return 0;
        }
        segments
            .find_map(|segment| segment.steps.get(done.saturating_sub(segment.start)))
            .map_or(u32::MAX, Step::offset)
    }
}

/// Cuts a file into pieces: one before each of its includes, and the rest.
struct Cutter<'a> {
    includes: &'a [(Span, Option<FileId>)],
    steps: Vec<Step>,
    pieces: Vec<Piece>,
}

impl Cutter<'_> {
    fn cut(file: &File) -> Arc<[Piece]> {
        let mut cutter = Cutter { includes: &file.includes, steps: Vec::new(), pieces: Vec::new() };
        cutter.add(&file.statements);
        cutter.end_piece(false);
        cutter.pieces.into()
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
            while self.includes.get(self.pieces.len()).is_some_and(|(span, _)| span.start < statement.span.end) {
                self.end_piece(!is_include);
            }
            if !is_include {
                self.steps.push(Step::Run(statement.clone()));
            }
        }
    }

    fn end_piece(&mut self, next_step_includes: bool) {
        self.pieces.push(Piece { steps: self.steps.drain(..).collect(), next_step_includes });
    }
}
