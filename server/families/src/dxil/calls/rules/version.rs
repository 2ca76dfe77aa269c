use tdlens_syntax::rule;

use super::{Case, Mistake};
use crate::Version;
use crate::dxil::calls::fit::Fit;
use crate::dxil::calls::modules::Target;
use crate::dxil::calls::profile::ShaderModel;
use crate::prose::code_list;

rule! {
    /// An operation is called in a shader model that does not have it.
    ///
    /// An overload or a stage may come later than its operation: `IsInf` takes `half` only from shader model 6.9, and a
    /// compute shader takes derivatives only from 6.6. The shader model comes from the same places as the stage.
    ///
    /// ## Bad
    ///
    /// ```llvm
    /// target triple = "dxil-pc-shadermodel6.3-library"
    ///
    /// %inf = call i1 @dx.op.isSpecialFloat.f16(i32 9, half %x)
    /// ```
    ///
    /// ## Good
    ///
    /// ```llvm
    /// target triple = "dxil-pc-shadermodel6.9-library"
    ///
    /// %inf = call i1 @dx.op.isSpecialFloat.f16(i32 9, half %x)
    /// ```
    pub static RULE = "dxil-call-version", Error;
}

/// From this version on, handles come from `CreateHandleFromBinding`.
const WITHOUT_CREATE_HANDLE: Version = Version::new(1, 6);

pub(super) fn check<'a>(case: &Case<'a>, fit: &Fit<'a>) -> Option<Mistake<'a>> {
    case.targets.iter().find_map(|&target| Some(case.not_available(target, objection(case, fit, target)?)))
}

fn objection(case: &Case<'_>, fit: &Fit<'_>, target: Target) -> Option<String> {
    let (row, subject, version) = (fit.row, case.subject(fit.row), target.profile.version?);
    if row.class == "createHandle" && version >= WITHOUT_CREATE_HANDLE {
        return Some(format!("{subject} ends with shader model 6.5, and this is 6.{}", version.minor));
    }
    let of_overload = fit.overload().and_then(|overload| row.later_version_of(overload));
    let types = || code_list(fit.choices.iter().flatten());
    let of_overload = of_overload.map(|since| (since, format!(" on {}", types())));
    // DXC's validator checks a stage's first version only against the profile's stage, so not for the functions of a
    // library.
    let of_stage = target.profile.stage.map(|stage| (row.since_of_stage(stage), format!(" in the stage `{stage}`")));
    let needs = [of_stage, of_overload, Some((row.since, String::new()))].into_iter().flatten();
    let (since, condition) = needs.max_by_key(|(since, _)| *since).filter(|(since, _)| *since > version)?;
    Some(format!("{subject}{condition} needs {}, and this is 6.{}", ShaderModel(since), version.minor))
}
