//! Works out in which configurations a program can call an overload.
//!
//! The written guard is only one condition. Clang must also define the guard's macros, and the program must be able to
//! name the overload's types. If Clang merges two names, the guard of the other name applies instead.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tdlens_records::RecordId;

use super::c_type::CType;
use super::header::configs::{ConfigSet, Configs};
use super::language::Versions;
use super::merges::Merge;
use super::table::{Builtin, Overload, Table};
use super::type_needs;

pub struct Calls<'a> {
    table: &'a Table,
    pub configs: &'a Configs,
    /// For each builtin of a merged name, the builtins that Clang has in its place.
    replacements: FxHashMap<RecordId, Vec<&'a Builtin>>,
    macro_lists: Vec<ConfigSet>,
    versions: RefCell<FxHashMap<Versions, ConfigSet>>,
    types: RefCell<FxHashMap<CType, ConfigSet>>,
}

impl<'a> Calls<'a> {
    pub fn new(table: &'a Table, merges: &[Merge<'a>], configs: &'a Configs) -> Calls<'a> {
        let replacements =
            merges.iter().flat_map(|merge| merge.own.iter().map(|own| (own.record, merge.replacements(own)))).collect();
        let macro_lists = table.configs_of_macro_lists(configs, ConfigSet::default());
        let (versions, types) = Default::default();
        Calls { table, configs, replacements, macro_lists, versions, types }
    }

    /// The configurations in which a program can call the overload.
    pub fn allowing(&self, overload: Overload<'_>) -> ConfigSet {
        let Some(replacements) = self.replacements.get(&overload.builtin.record) else {
            return self.allowing_as_written(overload);
        };
        let replacing = replacements.iter().map(|&builtin| self.table.overload(builtin, overload.index));
        ConfigSet::union(replacing.map(|it| self.allowing_as_written(it)))
    }

    /// Like [`Calls::allowing`], but as if Clang merged no names.
    pub fn allowing_as_written(&self, overload: Overload<'_>) -> ConfigSet {
        let lists = [overload.builtin.macros, overload.shape().macros].map(|list| self.macro_lists[list.index()]);
        let guarded = self.within(overload.builtin.versions) & lists[0] & lists[1];
        overload.types().fold(guarded, |configs, ty| configs & self.naming(ty))
    }

    /// The overload of another name whose guard Clang uses for this one.
    pub fn replacement(&self, overload: Overload<'_>) -> Option<Overload<'a>> {
        Some(self.table.overload(self.replacements.get(&overload.builtin.record)?.first()?, overload.index))
    }

    /// The oldest version of OpenCL C among the configurations that allow the call.
    pub fn first_version(&self, overload: Overload<'_>) -> Option<u32> {
        // The list of devices is sorted by version, oldest first.
        self.allowing(overload).first().map(|index| self.configs.list[index].standard.version)
    }

    /// The configurations that satisfy a macro of [`type_needs::guard`], or in which Clang does not test it.
    pub fn meeting_type_need(&self, name: &str) -> ConfigSet {
        // Clang asks the device, so a `#define` in the base header is not enough.
        let mut configs = self.configs.defining(name) & self.configs.supporting(name);
        configs |= self.configs.select(|it| it.standard.version < 300 && name.starts_with("__opencl_c_"));
        configs
    }

    fn within(&self, versions: Versions) -> ConfigSet {
        *self.versions.borrow_mut().entry(versions).or_insert_with(|| self.configs.within(versions))
    }

    /// The configurations in which a program can name the type.
    fn naming(&self, ty: CType) -> ConfigSet {
        *self.types.borrow_mut().entry(ty).or_insert_with(|| {
            if !self.table.is_opencl_c {
                return self.within(Versions::ALL);
            }
            let guard = type_needs::guard(&self.table.words[ty.name], ty);
            let in_versions = self.within(guard.versions);
            guard.macros.iter().fold(in_versions, |configs, name| configs & self.meeting_type_need(name))
        })
    }
}
