//! Relocation: shifts the locations in a store to another unit that has the same statements at other offsets.

use std::sync::Arc;

use tdlens_syntax::{FileId, Location, Span};

use super::{Binding, LocalKind, Store, StoredDiagnostic};

/// Twice an offset, plus one if a span starts there. This tells the end of one token from the start of the next, which
/// shift differently if text is inserted between them.
type Point = u64;

fn points(span: Span) -> [Point; 2] {
    [2 * Point::from(span.start) + Point::from(span.start < span.end), 2 * Point::from(span.end)]
}

/// Maps locations in an old unit to a new unit. It is built statement by statement, in the order of evaluation.
#[derive(Default)]
pub struct Relocation {
    /// Indexed by the old file id.
    files: Vec<Option<RelocatedFile>>,
    /// Whether each new file id is paired with an old one.
    is_taken: Vec<bool>,
}

struct RelocatedFile {
    id: FileId,
    /// How far the text has shifted from each point on, sorted by point.
    distances: Vec<(Point, i32)>,
}

impl RelocatedFile {
    fn note(&mut self, point: Point, distance: i32) {
        if self.distances.last().map_or(0, |&(_, last)| last) != distance {
            self.distances.push((point, distance));
        }
    }

    fn distance(&self, point: Point) -> i32 {
        let passed = &self.distances[..self.distances.partition_point(|&(from, _)| from <= point)];
        passed.last().map_or(0, |&(_, distance)| distance)
    }
}

impl Relocation {
    /// Pairs an old file with a new one. Returns false if either is already paired with another file.
    pub fn pair_files(&mut self, old: FileId, new: FileId) -> bool {
        self.files.resize_with(self.files.len().max(old.index() + 1), || None);
        self.is_taken.resize(self.is_taken.len().max(new.index() + 1), false);
        if self.files[old.index()].is_none() && !std::mem::replace(&mut self.is_taken[new.index()], true) {
            self.files[old.index()] = Some(RelocatedFile { id: new, distances: Vec::new() });
        }
        self.files[old.index()].as_ref().is_some_and(|file| file.id == new)
    }

    /// Whether the two files are paired and no text in them has shifted so far.
    pub fn is_in_place(&self, old: FileId, new: FileId) -> bool {
        matches!(self.files.get(old.index()), Some(Some(file)) if file.id == new && file.distances.is_empty())
    }

    /// Adds the old and new spans of a paired file's next statement. Returns false if one old point maps to two new
    /// ones.
    pub fn pair_spans(&mut self, old: FileId, spans: &[[Span; 2]]) -> bool {
        let Some(file) = &mut self.files[old.index()] else { return false };
        let shifts = spans.iter().flat_map(|&[old, new]| {
            let [start, end] = points(old);
            [(start, new.start.wrapping_sub(old.start) as i32), (end, new.end.wrapping_sub(old.end) as i32)]
        });
        let Some((first, distance)) = shifts.clone().min() else { return true };
        if shifts.clone().all(|(_, other)| other == distance) {
            file.note(first, distance);
            return true;
        }
        let mut shifts: Vec<_> = shifts.collect();
        shifts.sort_unstable();
        shifts.dedup();
        let is_clear = shifts.is_sorted_by(|a, b| a.0 < b.0);
        shifts.into_iter().filter(|_| is_clear).for_each(|(point, distance)| file.note(point, distance));
        is_clear
    }

    /// The old and the new id of each paired file.
    pub fn files(&self) -> impl Iterator<Item = (FileId, FileId)> {
        (0..).map(FileId).zip(&self.files).filter_map(|(old, file)| Some((old, file.as_ref()?.id)))
    }

    fn is_identity(&self) -> bool {
        self.files().all(|(old, new)| old == new) && self.files.iter().flatten().all(|file| file.distances.is_empty())
    }

    #[inline]
    pub fn of(&self, at: Location) -> Location {
        let Some(Some(file)) = self.files.get(at.file.index()) else { return at };
        let [start, end] = points(at.span).map(|point| file.distance(point));
        let span = Span::new(at.span.start.wrapping_add_signed(start), at.span.end.wrapping_add_signed(end));
        Location { file: file.id, span }
    }

    /// Copies the item and relocates each location that `visit` yields. `None` if none of them changes.
    #[inline]
    fn copy<T: Clone>(&self, item: &T, visit: impl Fn(&mut T, &mut dyn FnMut(&mut Location))) -> Option<T> {
        let (mut copy, mut has_moved) = (item.clone(), false);
        visit(&mut copy, &mut |at| has_moved |= std::mem::replace(at, self.of(*at)) != *at);
        has_moved.then_some(copy)
    }
}

impl Store {
    /// Relocates the store. Every part that holds a [`Location`] must be listed here.
    pub fn relocate(&mut self, relocation: &Relocation) {
        if relocation.is_identity() {
            return;
        }
        macro_rules! each {
            ($($part:ident: |$item:pat_param, $to_new:ident| $visit:expr;)*) => {
                $(self.$part.rewrite(|item| relocation.copy(item, |$item, $to_new| $visit));)*
            };
        }
        each! {
            origins: |written, to_new| {
                let mut whole = written.whole();
                to_new(&mut whole);
                to_new(&mut written.location);
                written.whole = whole.span;
            };
            chains: |step, to_new| to_new(&mut step.location);
            globals: |(_, global), to_new| to_new(&mut global.location);
            type_aliases: |(_, (_, at)), to_new| to_new(at);
            locals: |local, to_new| {
                if let LocalKind::Name(Binding { declaration, .. }) = &mut local.kind {
                    to_new(declaration);
                }
            };
            variables: |(_, variable), to_new| to_new(&mut variable.declaration);
            lets: |open, to_new| to_new(&mut open.assignment.location);
            defsets: |open, to_new| to_new(&mut open.location);
            findings: |((_, at, distinction), finding), to_new| {
                let StoredDiagnostic { diagnostic, culprit } = Arc::make_mut(finding);
                diagnostic.locations_mut().chain(culprit).chain(distinction).chain([at]).for_each(to_new);
            };
            missing_names: |((at, distinction), _), to_new| distinction.iter_mut().chain([at]).for_each(to_new);
            messages_given: |((at, _), ()), to_new| at.iter_mut().for_each(to_new);
            arguments: |(at, _), to_new| to_new(at);
            mentions: |mention, to_new| {
                to_new(&mut mention.location);
                to_new(&mut mention.target.declaration);
            };
            field_writes: |((at, _), ()), to_new| to_new(at);
            lookups_by_name: |((_, at), ()), to_new| to_new(at);
            pending_lookups: |(_, at), to_new| to_new(at);
            variable_values: |((at, _), ()), to_new| to_new(at);
        }
    }
}
