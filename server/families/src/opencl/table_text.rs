//! Writes `Builtin`s for prototypes of the header, with the table's own types, generic types and extensions.

use std::cmp::Reverse;

use tdlens_records::{Record, RecordId};

use super::c_type::{Attributes, CType, STORAGE_HALF, Space};
use super::comparison::Comparison;
use super::context::Context;
use super::header::HeaderOverload;
use super::header::configs::ConfigSet;
use super::language::{FP16, Versions};
use super::read;
use super::table::TypeDef;
use crate::groups::group_by;
use crate::prose::commas;

/// One `def`, and the bindings of the `let` around it.
pub struct BuiltinText {
    limits: String,
    def: String,
    /// Whether the `let` reproduces the header's guard. A table cannot express every guard, such as one with `||`.
    pub is_exact: bool,
    pub overloads: usize,
}

pub fn text<'a>(builtins: impl Iterator<Item = &'a BuiltinText>) -> String {
    let block = |group: Vec<&BuiltinText>| {
        let indent = if group[0].limits.is_empty() { "" } else { "  " };
        let lines: String = group.iter().map(|it| format!("{indent}{}\n", it.def)).collect();
        if indent.is_empty() { lines } else { format!("let {} in {{\n{lines}}}\n", group[0].limits) }
    };
    group_by(builtins, |it| &it.limits).into_iter().map(block).collect()
}

/// A `let` binding that guards a builtin, and the configurations in which the guard holds.
struct Limit {
    binding: Option<String>,
    configs: ConfigSet,
}

/// Writes builtins with the types, extensions and versions that are defined at one place in the table.
pub struct TableWriter<'a> {
    cx: &'a Context<'a>,
    comparison: &'a Comparison<'a>,
    /// The named types without wrappers. `generics` has the named generic types whose elements have no wrappers.
    types: Vec<&'a TypeDef>,
    generics: Vec<&'a TypeDef>,
    spaces: Vec<(Space, String)>,
    extensions: Vec<Limit>,
    versions: Vec<Limit>,
}

/// One position of a signature that is being put together.
#[derive(Clone, Copy)]
struct Slot<'a> {
    def: &'a TypeDef,
    /// The qualifiers, pointer and width to wrap the def in.
    shape: CType,
}

impl<'a> TableWriter<'a> {
    /// Uses only what is defined before the record `end`.
    pub fn new(cx: &'a Context<'a>, comparison: &'a Comparison<'a>, end: RecordId) -> TableWriter<'a> {
        let (table, configs) = (cx.model, &comparison.header.configs);
        let is_usable = |record: &Record<'_>| !record.is_anonymous() && record.id() < end;
        let named = |class| read::instances(cx.records, class).into_iter().filter(is_usable);
        let is_plain = |def: &TypeDef| def.ty == CType::plain(def.ty.name);
        let usable = table.types.iter().filter(|def| is_usable(&cx.record(def.record)) && is_plain(def));
        let (generics, types): (Vec<_>, Vec<_>) = usable.partition(|def| def.generic.is_some());
        let generics =
            generics.into_iter().filter(|def| table.member_count(def) > 1 && table.elements(def).all(is_plain));

        let space = |it: Record<'_>| {
            let name = it.get("Name")?.as_str().filter(|name| name.contains("opencl_"))?;
            Some((Space::from_field(&name, true), it.name().into_owned()))
        };
        let everywhere = configs.all();
        let extension = |it: Record<'_>| {
            let names = it.get("ExtName")?.as_str().filter(|names| !read::has_stray_space(names))?;
            let defining = names.split_whitespace().fold(everywhere, |set, it| set & configs.defining(it));
            Some(Limit { binding: Some(format!("Extension = {}", it.name())), configs: defining })
        };
        let number = |it: Record<'_>| Some((u32::try_from(it.get("ID")?.as_int()?).ok()?, it.name().into_owned()));
        let numbers: Vec<_> = named("Version").filter_map(number).filter(|it| it.0 > Versions::ALL.min).collect();
        let bounds = || [None].into_iter().chain(numbers.iter().map(Some));
        let range = |[min, max]: [Option<&(u32, String)>; 2]| {
            let versions = Versions { min: min.map_or(0, |it| it.0), max: max.map_or(u32::MAX, |it| it.0) };
            let bindings =
                [("MinVersion", min), ("MaxVersion", max)].map(|(field, it)| Some(format!("{field} = {}", it?.1)));
            let binding = Some(commas(bindings.into_iter().flatten())).filter(|it| !it.is_empty());
            Limit { binding, configs: configs.within(versions) }
        };
        let no_limit = Limit { binding: None, configs: everywhere };
        TableWriter {
            cx,
            comparison,
            types,
            generics: generics.collect(),
            spaces: named("AddressSpace").filter_map(space).collect(),
            extensions: [no_limit].into_iter().chain(named("FunctionExtension").filter_map(extension)).collect(),
            versions: bounds().flat_map(|max| bounds().map(move |min| [min, max])).map(range).collect(),
        }
    }

    /// Writes builtins for the entries. An entry is skipped if the table lacks one of its types.
    pub fn builtins(&self, entries: &[&'a HeaderOverload]) -> Vec<BuiltinText> {
        let key = |entry: &&HeaderOverload| (entry.name, entry.declarations[0].attributes, self.types_of(entry).len());
        group_by(entries.iter().copied(), key).into_iter().flat_map(|alike| self.builtins_for_group(alike)).collect()
    }

    fn types_of(&self, entry: &HeaderOverload) -> Vec<CType> {
        [&[entry.declarations[0].result], &self.comparison.header.parameter_lists[entry.parameters]].concat()
    }

    /// Writes builtins for entries that agree in name, attributes and number of parameters. Generic types cover as many
    /// entries as they can, largest first. Each remaining entry gets a builtin of its own.
    fn builtins_for_group(&self, entries: Vec<&HeaderOverload>) -> Vec<BuiltinText> {
        let mut left: Vec<_> = entries.iter().map(|&entry| (entry, self.types_of(entry))).collect();
        let mut extents: Vec<_> = self.generics.iter().map(|def| self.cx.model.extent(def)).collect();
        extents.sort_by_key(|&(elements, widths)| (Reverse(elements * widths), elements));
        extents.dedup();
        let mut builtins = Vec::new();
        for extent in extents {
            while let Some((slots, limits, covered)) = self.fit_signature(&left, extent, &mut Vec::new(), None) {
                let (def, overloads) = (self.def(entries[0], &slots), covered.len());
                builtins.extend(def.map(|def| BuiltinText { limits, def, is_exact: true, overloads }));
                left.retain(|(entry, _)| covered.iter().all(|it| !std::ptr::eq(*it, *entry)));
            }
        }
        for (entry, types) in left {
            let slots: Option<Vec<_>> = types.iter().map(|&ty| self.concrete_slot(ty, entry)).collect();
            let Some(slots) = slots else { continue };
            let (limits, is_exact) = self.limits(&[(entry, self.where_types_exist(&slots, 0))]);
            builtins.extend(self.def(entry, &slots).map(|def| BuiltinText { limits, def, is_exact, overloads: 1 }));
        }
        builtins
    }

    /// Searches for a signature that starts with `slots`, uses generic types of the given extent, and expands only to
    /// overloads among `entries`. Returns the signature, its `let` bindings and the entries that it covers. `matching`
    /// has, for each overload, the entries that agree with it so far.
    fn fit_signature<'e>(
        &self,
        entries: &[(&'e HeaderOverload, Vec<CType>)],
        extent: (usize, usize),
        slots: &mut Vec<Slot<'a>>,
        matching: Option<Vec<Vec<usize>>>,
    ) -> Option<(Vec<Slot<'a>>, String, Vec<&'e HeaderOverload>)> {
        let (table, count, position) = (self.cx.model, extent.0 * extent.1, slots.len());
        if entries.len() < count {
            return None;
        }
        let matching = matching.unwrap_or_else(|| vec![Vec::from_iter(0..entries.len()); count]);
        if position == entries[0].1.len() {
            let covered: Vec<usize> = matching.iter().map(|indexes| indexes[0]).collect();
            let is_distinct = covered.iter().enumerate().all(|(at, index)| !covered[..at].contains(index));
            let offers =
                covered.iter().enumerate().map(|(at, &index)| (entries[index].0, self.where_types_exist(slots, at)));
            let (limits, _) = is_distinct.then(|| self.limits(&offers.collect::<Vec<_>>())).filter(|it| it.1)?;
            return Some((slots.clone(), limits, covered.into_iter().map(|index| entries[index].0).collect()));
        }
        // Clang repeats the element types of a shorter list, but the result has one type or all.
        let zips = |def: &&&TypeDef| table.extent(def) == extent || position > 0 && table.extent(def) == (extent.0, 1);
        for same_type in group_by(&matching[0], |&&index| entries[index].1[position]) {
            let (entry, types) = &entries[*same_type[0]];
            let ty = types[position];
            let generics = self.generics.iter().filter(zips).map(|&def| Slot { def, shape: ty });
            for slot in self.concrete_slot(ty, entry).into_iter().chain(generics) {
                let narrow = |(overload, indexes): (usize, &Vec<usize>)| {
                    let wanted = self.in_header(slot, overload)?;
                    let kept: Vec<_> =
                        indexes.iter().copied().filter(|&it| entries[it].1[position] == wanted).collect();
                    (!kept.is_empty()).then_some(kept)
                };
                let narrowed: Option<Vec<_>> = matching.iter().enumerate().map(narrow).collect();
                let Some(narrowed) = narrowed else { continue };
                slots.push(slot);
                let found = self.fit_signature(entries, extent, slots, Some(narrowed));
                slots.pop();
                if found.is_some() {
                    return found;
                }
            }
        }
        None
    }

    /// The slot that spells a type of the header without a generic type. A pointer to `half` becomes a pointer to the
    /// storage-only half if the entry exists without `cl_khr_fp16`.
    fn concrete_slot(&self, ty: CType, entry: &HeaderOverload) -> Option<Slot<'a>> {
        let (header, table) = (self.comparison.header, self.cx.model);
        let word = &header.words[ty.name];
        let is_storage =
            word == "half" && ty.pointer.is_some() && !entry.configs.is_subset(header.configs.defining(FP16));
        let find = |name: &str| self.types.iter().copied().find(|def| &table.words[def.ty.name] == name);
        if let Some(def) = is_storage.then(|| find(STORAGE_HALF)).flatten().or_else(|| find(word)) {
            return Some(Slot { def, shape: ty });
        }
        let element = word.trim_end_matches(|last: char| last.is_ascii_digit());
        Some(Slot { def: find(element)?, shape: CType { width: word[element.len()..].parse().ok()?, ..ty } })
    }

    /// The type that a slot has in one overload, with the header's interned name.
    fn in_header(&self, slot: Slot<'_>, overload: usize) -> Option<CType> {
        if slot.def.generic.is_none() {
            return Some(CType { width: 1, ..slot.shape });
        }
        let table = self.cx.model;
        let name = self.comparison.header.words.find(&table.member(slot.def, overload).ty.base(&table.words))?;
        Some(CType { name, ..slot.shape })
    }

    fn where_types_exist(&self, slots: &[Slot<'_>], overload: usize) -> ConfigSet {
        let needs = slots.iter().map(|slot| self.comparison.defining(self.cx.model.member(slot.def, overload).macros));
        needs.fold(self.extensions[0].configs, |set, other| set & other)
    }

    /// Chooses the `let` bindings for a builtin. `offers` pairs each entry with the configurations in which its types
    /// exist. Also returns whether the bindings offer each entry in exactly the header's configurations. An extension
    /// that the table already defines is preferred to a new one.
    fn limits(&self, offers: &[(&HeaderOverload, ConfigSet)]) -> (String, bool) {
        let fits =
            |[a, b]: &[&Limit; 2]| offers.iter().all(|(entry, types)| a.configs & b.configs & *types == entry.configs);
        let bindings = |limits: [&Limit; 2]| commas(limits.iter().filter_map(|limit| limit.binding.as_ref()));
        let mut named = self.versions.iter().flat_map(|versions| self.extensions.iter().map(move |it| [it, versions]));
        if let Some(limits) = named.find(fits) {
            return (bindings(limits), true);
        }
        let declared = ConfigSet::union(offers.iter().map(|(entry, _)| entry.configs));
        let possible = || self.versions.iter().filter(|it| declared.is_subset(it.configs));
        let narrowest = possible().min_by_key(|it| it.configs.len()).unwrap_or(&self.versions[0]);
        let extension = self.new_extension(offers, declared, narrowest.configs);
        match possible().map(|versions| [&extension, versions]).find(fits) {
            Some(limits) => (bindings(limits), true),
            None => (bindings([&extension, narrowest]), false),
        }
    }

    /// Makes an extension of the macros that all the entries need. A macro is left out if the types, the `versions` or
    /// another macro imply it. `declared` holds the configurations in which the header has any of the entries.
    fn new_extension(
        &self,
        offers: &[(&HeaderOverload, ConfigSet)],
        declared: ConfigSet,
        versions: ConfigSet,
    ) -> Limit {
        let header = self.comparison.header;
        let mut needed: Vec<_> =
            header.configs.tested().filter(|&(_, defining)| declared.is_subset(defining)).collect();
        needed.sort_by_key(|&(name, defining)| (defining.len(), name));
        let mut configs = self.extensions[0].configs;
        needed.retain(|&(_, defining)| {
            let hides_more = offers.iter().any(|&(_, types)| !(configs & versions & types).is_subset(defining));
            if hides_more {
                configs = configs & defining;
            }
            hides_more
        });
        // Clang's table names an extension before its features.
        needed.sort_by_key(|&(name, _)| (name.starts_with("__"), header.first_test_of(name), name));
        let names = needed.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(" ");
        Limit { binding: (!names.is_empty()).then(|| format!("Extension = FunctionExtension<\"{names}\">")), configs }
    }

    fn def(&self, entry: &HeaderOverload, slots: &[Slot<'_>]) -> Option<String> {
        let types = slots.iter().map(|&slot| self.spell(slot)).collect::<Option<Vec<_>>>()?;
        let Attributes { is_pure, is_const, is_convergent } = entry.declarations[0].attributes;
        let argument = match (is_pure, is_const, is_convergent) {
            (false, false, false) => String::new(),
            (true, false, false) => ", Attr.Pure".to_owned(),
            (false, true, false) => ", Attr.Const".to_owned(),
            (false, false, true) => ", Attr.Convergent".to_owned(),
            _ => format!(", [{}]", commas([is_pure, is_const, is_convergent].map(u8::from))),
        };
        let name = &self.comparison.header.words[entry.name];
        Some(format!("def : Builtin<\"{name}\", [{}]{argument}>;", commas(types)))
    }

    fn spell(&self, Slot { def, shape }: Slot<'_>) -> Option<String> {
        let space = match shape.pointer {
            Some(wanted) => Some(format!(", {}", self.spaces.iter().find(|(space, _)| *space == wanted)?.1)),
            None => None,
        };
        let wrappers = [
            ("VectorType", (shape.width > 1).then(|| format!(", {}", shape.width))),
            ("ImageType", shape.access.map(|access| format!(", \"{}\"", access.field()))),
            ("ConstType", shape.is_const.then(String::new)),
            ("VolatileType", shape.is_volatile.then(String::new)),
            ("PointerType", space),
        ];
        let mut needed = wrappers.into_iter().filter_map(|(class, rest)| Some((class, rest?)));
        needed.try_fold(self.cx.record(def.record).name().into_owned(), |inner, (class, rest)| {
            self.cx.records.class(class).map(|_| format!("{class}<{inner}{rest}>"))
        })
    }
}
