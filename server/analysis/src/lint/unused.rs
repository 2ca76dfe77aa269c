//! Finds definitions that nothing uses. The rule is not in the `families` crate because it must look into other roots.

use std::path::Path;

use tdlens_records::{Record, Records};
use tdlens_syntax::{Diagnostic, Location, rule};

use crate::project::Project;

rule! {
    /// No root uses this class, multiclass or scheduling def.
    ///
    /// It is a leftover, or a copied line names another definition by mistake. A file is judged only if tdlens can see all
    /// that may include it, so not below a folder named `include` and not in a dependency. A name in a string or in text
    /// that the preprocessor switches off counts as a use. A backend may still ask for a class that has no records.
    ///
    /// LLVM has hundreds, so `check` reports them only on request. An editor fades them, and `diff` lists those whose last
    /// use a change removes. Set the rule to `"off"` to stop both.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// class Narrow;
    /// class Wide;
    /// def Byte : Narrow;
    /// def Word : Narrow;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// class Narrow;
    /// class Wide;
    /// def Byte : Narrow;
    /// def Word : Wide;
    /// ```
    pub static UNUSED_DEFINITION = "td-unused-definition", Info, default: false, own_files_only: true;
}

/// A def of these classes has no effect until another record names it.
const SCHEDULING_CLASSES: [&str; 2] = ["SchedReadWrite", "SchedPredicateBase"];

/// Reports the unused definitions among those whose names `is_wanted` accepts.
pub(crate) fn unused_definitions(
    project: &Project,
    records: &Records,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<Diagnostic> {
    if records.has_errors() {
        return Vec::new();
    }
    let unit = records.unit();
    let classes = records.classes().map(|class| ("class", class.location(), None));
    let multiclasses = records.multiclasses().map(|multiclass| ("multiclass", multiclass.location(), None));
    let defs = SCHEDULING_CLASSES.iter().filter_map(|name| records.class(name)).flat_map(|class| class.instances());
    let defs = defs.filter(|&def| is_written_alone(records, def)).map(|def| ("def", def.location(), Some(def.id())));
    let mut unused = Vec::from_iter(classes.chain(multiclasses).chain(defs));

    let policy = &project.settings(unit.root_path()).policy;
    let is_private = |path: &Path| !policy.is_in_dependency(path) && !project.is_library(path);
    let is_judged = Vec::from_iter(unit.files().map(|(_, file)| is_private(file.source.path())));
    unused.retain(|(_, at, _)| is_judged[at.file.index()] && is_wanted(unit.text(*at)));
    project.retain_unused(unit, &mut unused, |&(_, at, _)| at);
    // A `!cast` can find a def by a name that no token spells.
    if unused.iter().any(|(.., def)| def.is_some()) {
        let is_held = records.defs_held_in_values();
        unused.retain(|(.., def)| !def.is_some_and(&is_held));
    }
    let finding = |(kind, at, _): (&str, Location, _)| {
        Diagnostic::new(&UNUSED_DEFINITION, at, format!("nothing uses the {kind} `{}`", unit.text(at)))
            .about(unit.text(at))
    };
    unused.into_iter().map(finding).collect()
}

/// Whether the def has a statement of its own that spells its name, so that it can be deleted by itself.
fn is_written_alone(records: &Records, def: Record<'_>) -> bool {
    let (unit, at) = (records.unit(), def.location());
    unit.text(at).as_bytes() == def.name_bytes() && def.step_locations().is_empty()
}
