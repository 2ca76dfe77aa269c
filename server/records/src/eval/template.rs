//! Reads the parameters of a class or multiclass, and reports the unused ones.

use tdlens_syntax::Diagnostic;
use tdlens_syntax::ast::{Name, Parameter};

use super::Machine;
use crate::store::{Owner, ParameterData, Value};
use crate::{DUPLICATE_NAME, TargetKind, UNUSED_TEMPLATE_ARGUMENT};

pub struct Template {
    pub owner: Owner,
    pub parameters: Vec<ParameterData>,
    pub is_used: Vec<bool>,
    errors_before: usize,
}

impl Machine<'_> {
    pub(super) fn is_open(&self, owner: Owner) -> bool {
        self.template.as_ref().is_some_and(|template| template.owner == owner)
    }

    pub(super) fn open_template(&mut self, owner: Owner, parameters: &[Parameter]) {
        let errors_before = self.store.state.errors;
        self.template = Some(Template { owner, parameters: Vec::new(), is_used: Vec::new(), errors_before });
        for parameter in parameters {
            let parameter = self.read_parameter(parameter);
            if let Some(template) = &mut self.template {
                template.parameters.push(parameter);
                template.is_used.push(false);
            }
        }
    }

    fn read_parameter(&mut self, parameter: &Parameter) -> ParameterData {
        let (name, location, ty) = (parameter.name.symbol, self.at(parameter.name.span), self.ty(&parameter.ty));
        self.declare(TargetKind::Parameter, location, Some(ty));
        let earlier = self.template.as_ref().map_or(&[][..], |template| &template.parameters);
        self.steps += earlier.len() as u64;
        if let Some(first) = earlier.iter().find(|earlier| earlier.name == name) {
            self.duplicate(parameter.name, "a parameter", self.store.location(first.origin));
        }
        self.refuse_reserved(parameter.name);
        let default = parameter.default.as_ref().map_or(Value::UNSET, |written| {
            let value = self.value(written, Some(ty));
            self.store.fit(value, ty).unwrap_or_else(|| self.mismatch(self.at(written.span), ty, value))
        });
        let default = Some(default).filter(|&default| self.store.is_complete(default));
        ParameterData { name, ty, default, origin: self.origin_at(parameter.name.span) }
    }

    /// Reports a field or parameter that is called `NAME`.
    pub(super) fn refuse_reserved(&mut self, name: Name) {
        if name.symbol == self.name_symbol {
            self.error(&DUPLICATE_NAME, name.span, "`NAME` is reserved for the name of the record");
        }
    }

    /// Marks all parameters as used, because text that could not be read may have used any of them.
    pub(super) fn mark_parameters_used(&mut self) {
        if let Some(template) = &mut self.template {
            template.is_used.fill(true);
        }
    }

    pub(super) fn close_template(&mut self, name: Name) {
        let Some(template) = self.template.take() else { return };
        if template.errors_before != self.store.state.errors || self.store.state.has_unread_include {
            return;
        }
        for (parameter, _) in template.parameters.iter().zip(template.is_used).filter(|&(_, is_used)| !is_used) {
            let message = format!("`{}` never uses its parameter `{}`", name.symbol, parameter.name);
            self.report(Diagnostic::new(&UNUSED_TEMPLATE_ARGUMENT, self.store.location(parameter.origin), message));
        }
    }
}
