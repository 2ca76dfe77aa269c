use tdlens_syntax::{Symbol, rule};

use super::{Case, Mistake};
use crate::dxil::calls::fit::Fit;
use crate::dxil::calls::modules::Target;
use crate::dxil::calls::profile::LIBRARY;
use crate::prose::code_list;

rule! {
    /// An operation is called in a shader stage that does not have it.
    ///
    /// The stage comes from `!dx.shaderModel`, from the triple on the `RUN:` line, or from `target triple`. In a
    /// library each function has the stage that `!dx.entryPoints` gives it. Without that list, a library may hold any
    /// stage.
    ///
    /// ## Bad
    ///
    /// ```llvm
    /// target triple = "dxil-pc-shadermodel6.6-vertex"
    ///
    /// %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
    /// ```
    ///
    /// ## Good
    ///
    /// ```llvm
    /// target triple = "dxil-pc-shadermodel6.6-compute"
    ///
    /// %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
    /// ```
    pub static RULE = "dxil-call-stage", Error;
}

pub(super) fn check<'a>(case: &Case<'a>, fit: &Fit<'a>) -> Option<Mistake<'a>> {
    case.targets.iter().find_map(|&target| Some(case.not_available(target, objection(case, fit, target)?)))
}

fn objection(case: &Case<'_>, fit: &Fit<'_>, target: Target) -> Option<String> {
    let (row, subject, is_library) = (fit.row, case.subject(fit.row), target.profile.stage? == LIBRARY);
    // The table allows these two classes in all stages, but DXC's validator has a special check for each.
    match row.class.as_str() {
        "createHandle" if is_library => return Some(format!("a library cannot call {subject}")),
        "createHandleForLib" if !is_library => return Some(format!("only a library can call {subject}")),
        _ => {}
    }
    let stage = target.stage.filter(|stage| !row.allows_stage(Symbol::new(stage)))?;
    let caller =
        if stage == LIBRARY { "a function that is no entry point".into() } else { format!("the stage `{stage}`") };
    let allowed = code_list(row.stage_names().into_iter().filter(|&name| name != LIBRARY));
    Some(format!("{caller} cannot call {subject}, which is only for {allowed}"))
}
