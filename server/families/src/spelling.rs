//! How records are named outside TableGen: in C++, and in the IR of tests. Each family has a table of spellings.
//!
//! Spellings are searched for as plain text, and no C++ is parsed. So a name in a comment is found, and a name that a
//! macro pastes together is not.

use std::borrow::Cow;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::Span;

use crate::words::is_word_character;
use crate::{FAMILIES, query};

/// The extensions of C++ sources. TableGen files hold C++ too, in their code fragments.
pub const CPP_EXTENSIONS: [&str; 8] = ["c", "cc", "cpp", "cxx", "h", "hpp", "m", "mm"];
const OTHER_FILES_WITH_CPP: [&str; 3] = ["def", "inc", "td"];
/// The extensions of tests that may hold IR, or `CHECK` lines that match IR.
const TEST_EXTENSIONS: [&str; 10] = ["cl", "clcpp", "cu", "f90", "hip", "hlsl", "ll", "mir", "mlir", "test"];

/// The longest name that is recognised. This bounds the search from a cursor back to the start of a name.
const LONGEST_NAME: usize = 256;

/// One way in which C++ or IR names the records of some classes.
pub struct Spelling {
    pub(crate) classes: &'static [&'static str],
    pub(crate) form: Form,
    /// How the record would be spelled if its TableGen name were the given string.
    pub(crate) write: fn(Record<'_>, &str) -> Option<String>,
    /// The root that may define a spelled name, from the top of an LLVM checkout. `*` stands for any one folder.
    pub(crate) root: fn(&str) -> Option<String>,
    /// The spelling is searched for only in files whose path contains this text.
    pub(crate) only_in: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// `X86::ADD32rr`.
    Qualified,
    /// `llvm.dx.dot`, which the suffixes of an overload may follow.
    Dotted,
    /// A word that is the last argument of a macro.
    LastArgument,
    /// `dx.op.unary.f32(i32 13`, whose name is the opcode alone.
    DxilCall,
}

pub fn spellings() -> impl Iterator<Item = &'static Spelling> {
    FAMILIES.iter().flat_map(|family| family.spellings)
}

/// The longest prefix of the text that consists of word characters and of the characters in `others`.
fn leading_word<'a>(text: &'a str, others: &str) -> &'a str {
    let is_allowed = |&byte: &u8| is_word_character(byte.into()) || others.as_bytes().contains(&byte);
    let length = text.bytes().take(LONGEST_NAME).take_while(is_allowed).count();
    &text[..length]
}

impl Form {
    /// The names that the text at `start` could spell, longest first, each with the span to highlight.
    fn readings(self, text: &str, start: usize) -> Vec<(Cow<'_, str>, Span)> {
        let (before, rest) = text.split_at(start);
        if before.ends_with(is_word_character) {
            return Vec::new();
        }
        let whole = |name| (Cow::Borrowed(name), Span::of(start..start + str::len(name)));
        let word = leading_word(rest, "");
        match self {
            Form::Qualified => Vec::from_iter(rest[word.len()..].strip_prefix("::").map(|behind| {
                let name = start + word.len() + 2..start + word.len() + 2 + leading_word(behind, "").len();
                (text[start..name.end].into(), Span::of(name))
            })),
            Form::Dotted if before.ends_with('.') => Vec::new(),
            Form::Dotted => {
                let shorter = |name: &&'_ str| name.rfind('.').map(|dot| &rest[..dot]);
                std::iter::successors(Some(leading_word(rest, ".")), shorter).map(whole).collect()
            }
            Form::LastArgument => {
                let is_last = rest[word.len()..].starts_with(')') && before.trim_end().ends_with(',');
                Vec::from_iter(is_last.then(|| whole(word)))
            }
            Form::DxilCall => {
                let function = Some(leading_word(rest, ".")).filter(|function| function.starts_with(DXIL_FUNCTION));
                let opcode = function.and_then(|it| Some(leading_word(rest[it.len()..].strip_prefix("(i32 ")?, "-")));
                Vec::from_iter(function.zip(opcode).map(|(function, opcode)| (opcode.into(), whole(function).1)))
            }
        }
    }
}

const DXIL_FUNCTION: &str = "dx.op.";

impl Spelling {
    /// Whether the spelling can occur in a file, judging by the file's path.
    pub fn may_be_in(&self, file: &Path) -> bool {
        let extension = file.extension().and_then(|it| it.to_str()).unwrap_or_default();
        let is_cpp = CPP_EXTENSIONS.contains(&extension) || OTHER_FILES_WITH_CPP.contains(&extension);
        let has_kind = match self.form {
            Form::Qualified | Form::LastArgument => is_cpp,
            Form::Dotted => is_cpp || TEST_EXTENSIONS.contains(&extension),
            Form::DxilCall => ["ll", "hlsl"].contains(&extension),
        };
        has_kind && file.to_string_lossy().contains(self.only_in)
    }

    /// The names that the text at a cursor could spell, likeliest first.
    pub fn names_at<'a>(&self, text: &'a str, offset: u32) -> Vec<(Cow<'a, str>, Span)> {
        let starts = (offset as usize).saturating_sub(LONGEST_NAME)..=offset as usize;
        let readings =
            starts.filter(|&start| text.is_char_boundary(start)).map(|start| self.form.readings(text, start));
        let mut here =
            readings.filter(|all| all.first().is_some_and(|(name, span)| !name.is_empty() && span.touches(offset)));
        here.next().unwrap_or_default()
    }

    /// The root that may define a name, from the top of an LLVM checkout. `*` stands for any one folder.
    pub fn root_of(&self, name: &str) -> Option<String> {
        (self.root)(name)
    }

    /// The records of a root by their spelled names.
    pub fn index(&self, records: &Records) -> FxHashMap<String, Vec<RecordId>> {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for record in self.classes.iter().flat_map(|class| query::instances(records, class)) {
            if let Some(name) = (self.write)(record, &record.name()) {
                index.entry(name).or_default().push(record.id());
            }
        }
        index
    }

    /// Prepares a search for the `wanted` records. Returns `None` if none of them has this spelling. With
    /// `only_by_name`, a record is included only if renaming it would change its spelling.
    pub fn finder(&'static self, records: &Records, wanted: &[RecordId], only_by_name: bool) -> Option<Finder> {
        let spelled = |record: Record<'_>| {
            let name =
                self.classes.iter().any(|it| record.is_a(it)).then(|| (self.write)(record, &record.name()))??;
            let follows_name = || (self.write)(record, &format!("{}_", record.name())).as_ref() != Some(&name);
            (!only_by_name || follows_name()).then(|| name.clone())
        };
        let names: FxHashSet<String> = wanted.iter().filter_map(|&id| spelled(records.record(id))).collect();
        let (first, last) = (names.iter().min()?, names.iter().max()?);
        let shared: String = first.chars().zip(last.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
        let start = if self.form == Form::DxilCall { DXIL_FUNCTION } else { &shared };
        let others =
            if self.form == Form::Dotted { self.index(records).into_keys().collect() } else { FxHashSet::default() };
        Some(Finder { spelling: self, start: memchr::memmem::Finder::new(start).into_owned(), names, others })
    }
}

/// Finds the spelled names of some records.
pub struct Finder {
    pub spelling: &'static Spelling,
    /// The text that all the names start with.
    start: memchr::memmem::Finder<'static>,
    names: FxHashSet<String>,
    /// The names of other records that may start with a wanted name, as `llvm.memcpy.inline` does.
    others: FxHashSet<String>,
}

impl Finder {
    /// A quick test of whether a file can contain a name. The file need not be decoded first.
    pub fn may_find(&self, bytes: &[u8]) -> bool {
        self.start.find(bytes).is_some()
    }

    pub fn find(&self, text: &str) -> Vec<Span> {
        let starts = self.start.find_iter(text.as_bytes()).filter(|&start| text.is_char_boundary(start));
        let is_known = |name: &str| self.names.contains(name) || self.others.contains(name);
        let known =
            starts.filter_map(|start| self.spelling.form.readings(text, start).into_iter().find(|it| is_known(&it.0)));
        known.filter(|(name, _)| self.names.contains(&**name)).map(|(_, span)| span).collect()
    }
}
