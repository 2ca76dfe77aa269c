//! Converts between byte offsets and the units that columns count, without scanning a line.

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnUnit {
    Utf8,
    Utf16,
    Char,
}

/// For each non-ASCII character, the length of the text up to and including that character. The text between two
/// entries is ASCII, so it has the same length in every unit.
pub(crate) struct ColumnIndex(Vec<Lengths>);

/// One length for each [`ColumnUnit`], in their order.
type Lengths = [u32; 3];

const BYTES: usize = ColumnUnit::Utf8 as usize;

impl ColumnIndex {
    pub(crate) fn new(text: &str) -> ColumnIndex {
        let (mut all, mut last) = (vec![Lengths::default()], Lengths::default());
        let searched = if text.is_ascii() { "" } else { text };
        for (offset, character) in searched.char_indices().filter(|(_, character)| !character.is_ascii()) {
            let (ascii, widths) = (offset as u32 - last[BYTES], [character.len_utf8(), character.len_utf16(), 1]);
            last = std::array::from_fn(|unit| last[unit] + ascii + widths[unit] as u32);
            all.push(last);
        }
        ColumnIndex(all)
    }

    /// The length, in `unit`, of the text before `offset`, which must be the start of a character.
    pub(crate) fn units_before(&self, offset: u32, unit: ColumnUnit) -> u32 {
        self.convert(offset, BYTES, unit as usize)
    }

    /// The byte offset at which the first `units` units of the text end. It lies inside a character if those units end
    /// inside one.
    pub(crate) fn offset_after(&self, units: u32, unit: ColumnUnit) -> u32 {
        self.convert(units, unit as usize, BYTES)
    }

    fn convert(&self, length: u32, from: usize, to: usize) -> u32 {
        let last = self.0[self.0.partition_point(|lengths| lengths[from] <= length) - 1];
        last[to].saturating_add(length - last[from])
    }
}

/// The start of the character at the offset, or the end of the text. `str::floor_char_boundary` needs Rust 1.91.
pub fn floor_char_boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rfind(|&it| text.is_char_boundary(it)).unwrap_or(0)
}
