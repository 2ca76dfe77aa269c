//! Pairs the overloads of a table with those of the header, by name and parameters.

use rustc_hash::{FxHashMap, FxHashSet};

use super::c_type::{CType, STORAGE_HALF};
use super::header::configs::ConfigSet;
use super::header::{Declaration, Header, HeaderOverload};
use super::interner::Id;
use super::language::Versions;
use super::table::{Overload, Table};

/// The header entry that an unpaired overload of the table was probably meant to match.
#[derive(Clone, Copy)]
pub struct NearMiss {
    pub entry: usize,
    /// The position of the one type that differs. `None` if the name differs instead.
    pub position: Option<usize>,
}

pub struct Comparison<'a> {
    table: &'a Table,
    pub header: &'a Header,
    /// Overloads with their index in the header's entries.
    pub pairs: Vec<(Overload<'a>, usize)>,
    pub only_in_table: Vec<(Overload<'a>, Option<NearMiss>)>,
    /// The header entries that have no overload in the table, and are no near miss of one.
    pub only_in_header: Vec<usize>,
    /// For each header entry, the index in `pairs` of its first pair.
    pub pair_of: Vec<Option<usize>>,
    /// For each header entry, the configurations in which the table offers it.
    pub offered: Vec<ConfigSet>,
    /// Maps a name of the header to the index of the table's overload set.
    overload_sets: FxHashMap<Id, usize>,
    /// Names that are not compared, because an error on either side may hide some of their overloads.
    pub uncertain_names: FxHashSet<Id>,
    /// Maps a type name and width of the table to the header's interned name, such as `float4`.
    words: FxHashMap<(Id, u32), Id>,
    macro_lists: Vec<ConfigSet>,
    versions: FxHashMap<Versions, ConfigSet>,
}

impl<'a> Comparison<'a> {
    /// `is_broken` tells for each overload set of the table whether to leave it out.
    pub fn new(table: &'a Table, header: &'a Header, is_broken: &[bool]) -> Comparison<'a> {
        let mut versions = FxHashMap::default();
        for range in table.builtins.iter().map(|builtin| builtin.versions) {
            versions.entry(range).or_insert_with(|| header.configs.within(range));
        }
        let mut comparison = Comparison {
            table,
            header,
            pairs: Vec::with_capacity(header.entries.len()),
            only_in_table: Vec::new(),
            only_in_header: Vec::new(),
            pair_of: vec![None; header.entries.len()],
            offered: vec![ConfigSet::default(); header.entries.len()],
            overload_sets: FxHashMap::default(),
            uncertain_names: header.unparsed_names.clone(),
            words: shared_words(table, header),
            // A stray space has a finding of its own, so it hides no overload here.
            macro_lists: table.configs_of_macro_lists(&header.configs, header.configs.all()),
            versions,
        };
        comparison.pair(is_broken);
        comparison.pair_near_misses();
        comparison
    }

    fn pair(&mut self, is_broken: &[bool]) {
        let (table, header) = (self.table, self.header);
        let mut translated = Vec::new();
        let mut translate = |list: &[CType]| {
            translated.clear();
            for &ty in list {
                translated.push(self.translate(ty)?);
            }
            header.parameter_lists.find(&translated)
        };
        let lists: Vec<Option<Id>> = table.parameter_lists.iter().map(&mut translate).collect();
        for (index, set) in table.overload_sets.iter().enumerate() {
            let name = header.words.find(&set.name);
            self.overload_sets.extend(name.map(|name| (name, index)));
            self.uncertain_names.extend(name.filter(|_| is_broken[index]));
            if is_broken[index] || name.is_some_and(|name| self.uncertain_names.contains(&name)) {
                continue;
            }
            for overload in table.valid_overloads(set) {
                match name.zip(lists[overload.shape().parameters.index()]).and_then(|key| header.index.get(&key)) {
                    Some(&entry) => {
                        let availability = self.availability(overload);
                        self.offered[entry] |= availability;
                        self.pair_of[entry].get_or_insert(self.pairs.len());
                        self.pairs.push((overload, entry));
                    }
                    None if self.availability(overload).is_empty() => {}
                    None => self.only_in_table.push((overload, None)),
                }
            }
        }
    }

    /// Translates a type of the table to the header's interned names. `None` if the header never uses the name.
    pub fn translate(&self, ty: CType) -> Option<CType> {
        Some(CType { name: *self.words.get(&(ty.name, ty.width))?, width: 1, ..ty.unqualified() })
    }

    /// The parameters of an overload, each translated with [`Comparison::translate`].
    pub fn parameters(&self, overload: Overload<'_>) -> Vec<Option<CType>> {
        self.table.parameter_lists[overload.shape().parameters].iter().map(|&ty| self.translate(ty)).collect()
    }

    /// The table's overloads for a name of the header.
    pub fn table_overloads(&self, name: Id) -> impl Iterator<Item = Overload<'a>> {
        let table = self.table;
        let set = self.overload_sets.get(&name).map(|&index| &table.overload_sets[index]);
        set.into_iter().flat_map(move |set| table.valid_overloads(set))
    }

    /// The configurations that define every macro of the list.
    pub fn defining(&self, macro_list: Id) -> ConfigSet {
        self.macro_lists[macro_list.index()]
    }

    /// The configurations in which the overload's written guard holds.
    pub fn availability(&self, overload: Overload<'_>) -> ConfigSet {
        let builtin = overload.builtin;
        self.versions[&builtin.versions] & self.defining(builtin.macros) & self.defining(overload.shape().macros)
    }

    /// Finds the near miss of each unpaired overload: an unpaired header entry that differs from it in a single type,
    /// or by a typo in the name. The entries that are left over become `only_in_header`.
    fn pair_near_misses(&mut self) {
        let header = self.header;
        let mut unpaired: FxHashMap<Id, Vec<usize>> = FxHashMap::default();
        for index in (0..header.entries.len()).filter(|&index| self.is_missing(index)) {
            unpaired.entry(header.entries[index].name).or_default().push(index);
        }
        let mut absent: Vec<Id> =
            unpaired.keys().copied().filter(|name| !self.overload_sets.contains_key(name)).collect();
        absent.sort_unstable();
        let mut respelled = FxHashMap::default();
        for number in 0..self.only_in_table.len() {
            let overload = self.only_in_table[number].0;
            let own = header.words.find(overload.name());
            let is_typo = |&name: &Id| strsim::osa_distance(&header.words[name], overload.name()) == 1;
            let name = own.or_else(|| {
                *respelled.entry(overload.builtin.overload_set).or_insert_with(|| absent.iter().copied().find(is_typo))
            });
            let Some(candidates) = name.and_then(|name| unpaired.get_mut(&name)) else { continue };
            let ours = self.parameters(overload);
            let near = candidates.iter().enumerate().filter_map(|(at, &index)| {
                let theirs = &header.parameter_lists[header.entries[index].parameters];
                let differences = ours.iter().zip(theirs).filter(|&(ours, theirs)| *ours != Some(*theirs)).count();
                let allowed = if own.is_some() { 1 } else { 0 };
                (ours.len() == theirs.len() && differences == allowed).then(|| (distance(&ours, theirs), at))
            });
            if let Some(((_, position), at)) = near.min() {
                self.only_in_table[number].1 =
                    Some(NearMiss { entry: candidates.remove(at), position: own.map(|_| position) });
            }
        }
        self.only_in_header = unpaired.into_values().flatten().collect();
        self.only_in_header.sort_unstable();
    }

    /// Whether to report that the table lacks a header entry. The private fallback of a generic pointer is not reported
    /// if the table lacks the generic form too, or offers the generic form wherever the header has the fallback.
    fn is_missing(&self, index: usize) -> bool {
        let entry = &self.header.entries[index];
        let is_accounted_for =
            |twin: usize| self.pair_of[twin].is_none() || entry.configs.is_subset(self.offered[twin]);
        self.pair_of[index].is_none()
            && !self.uncertain_names.contains(&entry.name)
            && !(entry.is_fallback && self.header.generic_twin(entry).is_some_and(is_accounted_for))
    }

    /// Whether the overload's builtin stands for more than two widths, and has just one overload in `wrong`. No token
    /// of the table affects only one such overload, so the mistake must be in the header.
    pub fn is_isolated(&self, overload: Overload<'_>, wrong: &[Overload<'_>]) -> bool {
        let signature = self.table.signature(overload.builtin);
        let has_widths = signature.types.iter().any(|&index| self.table.extent(&self.table.types[index]).1 > 2);
        has_widths && wrong.iter().filter(|it| it.builtin.record == overload.builtin.record).count() == 1
    }

    /// Finds the paired overloads that have a header declaration for which `differs` holds. Returns the overloads and
    /// their declarations as parallel lists.
    pub fn contradictions(
        &self,
        differs: impl Fn(Overload<'a>, &Declaration) -> bool,
    ) -> (Vec<Overload<'a>>, Vec<&'a Declaration>) {
        let each = |&(overload, entry): &(Overload<'a>, usize)| {
            let mut declarations = self.header.entries[entry].declarations.iter();
            // The declaration counts only if some configuration has both it and the overload.
            let found =
                declarations.find(|it| differs(overload, it) && !(it.configs & self.availability(overload)).is_empty());
            Some((overload, found?))
        };
        self.pairs.iter().filter_map(each).unzip()
    }

    /// An entry's prototype and its place, for a message.
    pub fn cite(&self, entry: &HeaderOverload) -> String {
        format!("`{}` ({})", self.header.declaration(entry), self.header.place(entry.declarations[0].line))
    }
}

fn shared_words(table: &Table, header: &Header) -> FxHashMap<(Id, u32), Id> {
    let used: FxHashSet<usize> =
        table.signatures.iter().flat_map(|signature| signature.types.iter().copied()).collect();
    let defs = used.into_iter().map(|index| &table.types[index]);
    let expanded = defs.filter(|def| table.member_count(def) <= crate::overloads::MAX_BUILTIN_OVERLOADS);
    let members = expanded.flat_map(|def| (0..table.member_count(def)).map(move |index| table.member(def, index).ty));
    let half = table.words.find("half").map(|half| (half, 1));
    let keys: FxHashSet<(Id, u32)> = members.map(|ty| (ty.name, ty.width)).chain(half).collect();
    let translate = |(name, width): (Id, u32)| {
        let base = CType { width, ..CType::plain(name) }.base(&table.words);
        Some(((name, width), header.words.find(if base == STORAGE_HALF { "half" } else { &base })?))
    };
    keys.into_iter().filter_map(translate).collect()
}

/// Scores how much two parameter lists differ. Also returns the position of the first difference in the signature.
pub fn distance(table: &[Option<CType>], header: &[CType]) -> (usize, usize) {
    let unlike = |(ours, theirs): (&Option<CType>, &CType)| match ours {
        Some(ours) if ours == theirs => 0,
        Some(ours) if ours.name == theirs.name => 1,
        _ => 2,
    };
    let differences = table.iter().zip(header).map(unlike);
    let position = differences.clone().position(|difference| difference > 0).map_or(0, |index| index + 1);
    (differences.sum::<usize>() + 3 * table.len().abs_diff(header.len()), position)
}
