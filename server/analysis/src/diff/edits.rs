//! Finds the lines that a change has touched, and maps a location in the old text to the new text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{DiffOp, DiffTag};
use tdlens_records::Record;
use tdlens_syntax::{Location, Source, Unit};

use super::{Line, NEW, OLD};
use crate::align::align;
use crate::features::resolve::makers;

#[derive(Default)]
pub(super) struct Edits {
    /// The hunks of each pair of files, or `None` if their text is the same.
    files: Vec<Option<Vec<DiffOp>>>,
    /// For each side, maps a path to its index in `files`. A file without a counterpart on the other side is absent.
    indices: [FxHashMap<PathBuf, usize>; 2],
}

/// A position that can be compared across the sides: the index of a file and a line of its new text. All lines of a
/// changed hunk have the same anchor.
pub(super) type Anchor = (usize, usize);

impl Edits {
    pub(super) fn new(old: &[Arc<Source>], new: &[Arc<Source>]) -> Edits {
        let mut edits = Edits::default();
        for [before, after] in pair_files(old, new) {
            edits.indices[OLD].insert(before.path().to_owned(), edits.files.len());
            edits.indices[NEW].insert(after.path().to_owned(), edits.files.len());
            let hunks = (!before.has_same_bytes(after)).then(|| align(&lines(before), &lines(after)));
            edits.files.push(hunks);
        }
        edits
    }

    /// Returns the index of the file, and the run of equal or differing lines that holds `line`. Lines count from 0.
    fn hunk(&self, side: usize, file: &Path, line: usize) -> Option<(usize, Option<&DiffOp>)> {
        let index = *self.indices[side].get(file)?;
        let end = |hunk: &DiffOp| if side == OLD { hunk.old_range().end } else { hunk.new_range().end };
        let hunks = self.files[index].as_deref().unwrap_or_default();
        Some((index, hunks.get(hunks.partition_point(|hunk| end(hunk) <= line))))
    }

    /// Whether the other side lacks the file, or has other text in it.
    pub(super) fn is_edited(&self, side: usize, file: &Path) -> bool {
        self.indices[side].get(file).is_none_or(|&index| self.files[index].is_some())
    }

    /// Whether the change has added, removed or edited the line.
    pub(super) fn touches(&self, side: usize, line: &Line) -> bool {
        self.touches_lines(side, &line.file, line.number as usize - 1, line.number as usize - 1)
    }

    /// Whether the change has touched one of the lines of the location, or has added or removed lines between them.
    pub(super) fn touches_any(&self, side: usize, unit: &Unit, at: Location) -> bool {
        let source = unit.source(at.file);
        let [first, last] = [at.span.start, at.span.end].map(|offset| source.lines().line(offset) as usize);
        self.touches_lines(side, source.path(), first, last)
    }

    fn touches_lines(&self, side: usize, file: &Path, first: usize, last: usize) -> bool {
        let [Some((_, first)), Some((_, last))] = [first, last].map(|line| self.hunk(side, file, line)) else {
            return true;
        };
        first != last || first.is_some_and(|hunk| hunk.tag() != DiffTag::Equal)
    }

    /// The outermost `defm` or `def` that made the record and that the change has touched.
    pub(super) fn touched_maker(&self, side: usize, unit: &Unit, record: Record<'_>) -> Option<Location> {
        makers(unit, record).into_iter().find(|&at| {
            let whole = unit.statement_at(at).map_or(at, |statement| Location { span: statement.span, ..at });
            self.touches_any(side, unit, whole)
        })
    }

    /// Returns an anchor for each of the record's [`places`], or `None` if a place is in a file that the other side
    /// lacks.
    pub(super) fn anchors(&self, side: usize, unit: &Unit, record: Record<'_>) -> Option<Vec<Anchor>> {
        places(record).map(|at| self.anchor(side, unit, at)).collect()
    }

    fn anchor(&self, side: usize, unit: &Unit, at: Location) -> Option<Anchor> {
        let source = unit.source(at.file);
        let line = source.lines().line(at.span.start) as usize;
        Some(match self.hunk(side, source.path(), line)? {
            (file, Some(hunk)) if hunk.tag() != DiffTag::Equal => (file, hunk.new_range().start),
            (file, Some(hunk)) if side == OLD => (file, hunk.new_range().start + line - hunk.old_range().start),
            (file, _) => (file, line),
        })
    }
}

/// The locations of the record's `def`, and of the `defm`s and loops that instantiated it.
pub(super) fn places(record: Record<'_>) -> impl Iterator<Item = Location> {
    [record.statement()].into_iter().chain(record.step_locations())
}

fn lines(source: &Source) -> Vec<&str> {
    (0..source.lines().len()).map(|line| source.slice(source.lines().line_span(line)).trim()).collect()
}

/// Pairs the old and the new files that have the same path. Then pairs each deleted file with the most similar added
/// file that has the same file name or shares at least half of its lines.
pub(super) fn pair_files<'a>(old: &'a [Arc<Source>], new: &'a [Arc<Source>]) -> Vec<[&'a Arc<Source>; 2]> {
    let mut unpaired = FxHashMap::from_iter(new.iter().map(|source| (source.path(), source)));
    let mut seen = FxHashSet::default();
    let (mut pairs, mut gone) = (Vec::new(), Vec::new());
    for before in old.iter().filter(|source| seen.insert(source.path())) {
        match unpaired.remove(before.path()) {
            Some(after) => pairs.push([before, after]),
            None => gone.push(before),
        }
    }
    let distinct = |source| FxHashSet::from_iter(lines(source).into_iter().filter(|line| !line.is_empty()));
    let mut added = Vec::from_iter(unpaired.into_values().filter(|_| !gone.is_empty()).map(|it| (it, distinct(it))));
    added.sort_by_key(|(source, _)| source.path());
    for before in gone {
        let own = distinct(before);
        let likeness = |(index, (after, lines)): (usize, &(&Arc<Source>, FxHashSet<&str>))| {
            let percent = 100 * own.intersection(lines).count() / own.len().max(lines.len()).max(1);
            let has_same_name = after.path().file_name() == before.path().file_name();
            (has_same_name || percent >= 50).then_some(((percent, has_same_name), index))
        };
        if let Some((_, index)) = added.iter().enumerate().filter_map(likeness).max() {
            pairs.push([before, added.remove(index).0]);
        }
    }
    pairs
}
