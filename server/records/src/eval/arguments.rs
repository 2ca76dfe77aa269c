//! Matches template arguments with the parameters of a class or multiclass.

use smallvec::SmallVec;
use tdlens_syntax::ast::{Argument, ClassRef};
use tdlens_syntax::{Diagnostic, Location};

use super::Machine;
use crate::store::{Health, Owner, ParameterData, Store, Type, Value, Values, Var};
use crate::{INVALID_ARGUMENTS, MISTYPED_ARGUMENT, TargetKind};

pub type Arguments = SmallVec<[(Var, Value); 12]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// The arguments are converted to the types of the parameters.
    Converted,
    /// llvm-tblgen 22 neither converts nor checks what a multiclass passes to its parent.
    AsWritten,
}

impl Store {
    pub fn parameters(&self, owner: Owner) -> &[ParameterData] {
        match owner {
            Owner::Class(id) => &self.class(id).parameters,
            Owner::Multiclass(id) => &self.multiclass(id).parameters,
            Owner::None => &[],
        }
    }

    /// The arguments of the parent whose name is at the location, encoded as in [`Machine::arguments`].
    pub fn arguments_at(&self, parent: Location) -> &[Value] {
        self.arguments.get(&parent).map_or(&[][..], |&run| &self.items[run])
    }

    /// Decodes the result of [`Machine::arguments`] into the position of each argument's parameter, and its value.
    pub fn given<'a>(&'a self, arguments: &'a [Value]) -> impl Iterator<Item = (usize, Value)> + 'a {
        let position = |key: Value| self.as_int(key).map_or(0, |key| key.max(!key) as usize);
        arguments.chunks(2).map(move |pair| (position(pair[0]), pair[1]))
    }
}

impl Machine<'_> {
    /// Evaluates the arguments. For each one, the result has its position (complemented if it is named) and then its
    /// value. A missing argument is filled in with poison.
    pub(super) fn arguments(&mut self, reference: &ClassRef, owner: Owner, passing: Passing) -> Values {
        let parameters = SmallVec::<[_; 16]>::from_slice(self.store.parameters(owner));
        let mut is_given = SmallVec::<[bool; 32]>::from_elem(false, parameters.len());
        let (mut arguments, mut is_sound) = (Values::new(), true);
        for (index, argument) in reference.arguments.iter().enumerate() {
            let position = self.position_of(reference, index, &parameters);
            let Some(position) =
                position.filter(|&position| self.is_first_for(argument, &parameters[position], is_given[position]))
            else {
                self.value(&argument.value, Some(Type::UNKNOWN));
                is_sound = false;
                continue;
            };
            is_given[position] = true;
            let key = if argument.name.is_some() { !(position as i64) } else { position as i64 };
            arguments.push(self.store.int(key));
            arguments.push(self.argument(argument, parameters[position].ty, passing));
        }
        let is_missing = |position: &usize| !is_given[*position] && parameters[*position].default.is_none();
        let missing: SmallVec<[usize; 4]> = (0..parameters.len()).filter(is_missing).collect();
        if is_sound && !missing.is_empty() {
            self.missing_arguments(reference, missing.iter().map(|&position| &parameters[position]).collect());
        }
        // A refused argument may have been meant for any parameter that has none.
        for position in
            (0..parameters.len()).filter(|position| is_missing(position) || !(is_sound || is_given[*position]))
        {
            arguments.extend([self.store.int(!(position as i64)), Value::POISON]);
        }
        arguments
    }

    fn position_of(&mut self, reference: &ClassRef, index: usize, parameters: &[ParameterData]) -> Option<usize> {
        let (argument, owner) = (&reference.arguments[index], reference.name.symbol);
        let Some(name) = argument.name else {
            if index > 0 && reference.arguments[index - 1].name.is_some() {
                let message = "an argument without a name cannot follow a named one";
                self.error(&INVALID_ARGUMENTS, argument.value.span, message);
                return None;
            }
            if index == parameters.len() {
                let plural = if index == 1 { "" } else { "s" };
                let message = format!("`{owner}` takes {index} argument{plural}, not {}", reference.arguments.len());
                self.error(&INVALID_ARGUMENTS, argument.value.span, message);
            }
            return (index < parameters.len()).then_some(index);
        };
        let Some(position) = parameters.iter().position(|parameter| parameter.name == name.symbol) else {
            let message = format!("`{owner}` has no parameter `{}`", name.symbol);
            let names = parameters.iter().map(|parameter| parameter.name);
            self.unknown((name.symbol, self.at(name.span)), message, |_, nearest| nearest.offer_all(names));
            return None;
        };
        let ParameterData { origin, ty, .. } = parameters[position];
        self.mention(name.span, TargetKind::Parameter, self.store.location(origin), Some(ty));
        Some(position)
    }

    fn is_first_for(&mut self, argument: &Argument, parameter: &ParameterData, is_given: bool) -> bool {
        if is_given {
            let span = argument.name.map_or(argument.value.span, |name| name.span);
            self.error(&INVALID_ARGUMENTS, span, format!("`{}` already has an argument", parameter.name));
        }
        !is_given
    }

    fn argument(&mut self, argument: &Argument, ty: Type, passing: Passing) -> Value {
        let value = self.value(&argument.value, Some(ty));
        if value == Value::UNSET && argument.name.is_some() {
            return self.error(&INVALID_ARGUMENTS, argument.value.span, "a named argument cannot be `?`");
        }
        let (converted, location) = (self.store.cast(value, ty), self.at(argument.value.span));
        if passing == Passing::Converted {
            return converted.unwrap_or_else(|| self.mismatch(location, ty, value));
        }
        if converted.is_none() && !self.store.holds_poison(value) {
            let message = format!("expected `{}`, found {}", self.store.type_name(ty), self.describe(value));
            self.report(Diagnostic::new(&MISTYPED_ARGUMENT, location, message));
        }
        value
    }

    fn missing_arguments(&mut self, reference: &ClassRef, missing: Vec<&ParameterData>) {
        let names: Vec<_> =
            missing.iter().map(|each| format!("`{} {}`", self.store.type_name(each.ty), each.name)).collect();
        let what = if names.len() == 1 { "an argument" } else { "arguments" };
        let message = format!("`{}` needs {what} for {}", reference.name.symbol, names.join(", "));
        let diagnostic = Diagnostic::new(&INVALID_ARGUMENTS, self.at(reference.name.span), message);
        let declaration = self.store.location(missing[0].origin);
        self.report(diagnostic.with_related(declaration, "declared here, with no complete default"));
    }

    /// Reads the arguments of an unknown class or multiclass, only to report their mistakes and record their names.
    pub(super) fn skip_arguments(&mut self, reference: &ClassRef) {
        for argument in &reference.arguments {
            self.value(&argument.value, Some(Type::UNKNOWN));
        }
    }

    /// Evaluates the arguments of a parent, and stores them so that a value can be traced through them.
    pub(super) fn parent_arguments(
        &mut self,
        reference: &ClassRef,
        owner: Owner,
        passing: Passing,
    ) -> (Values, Location) {
        let (arguments, location) = (self.arguments(reference, owner, passing), self.at(reference.name.span));
        if !arguments.is_empty() {
            let kept = self.store.items.push(&arguments);
            self.store.arguments.insert(location, kept);
        }
        (arguments, location)
    }

    /// Binds every parameter to its argument or default, and `NAME` to `name` if that is given.
    pub(super) fn bind(&self, owner: Owner, arguments: &[Value], name: Option<Value>) -> Arguments {
        let parameters = self.store.parameters(owner);
        let default = |each: &ParameterData| (Var { owner, name: each.name }, each.default.unwrap_or(Value::POISON));
        let mut bound: Arguments = parameters.iter().map(default).collect();
        for (position, value) in self.store.given(arguments) {
            bound[position].1 = value;
        }
        if let Some(name) = name {
            bound.push((Var { owner, name: self.name_symbol }, name));
        }
        bound
    }

    pub(super) fn health_of_new(&self) -> Health {
        match (self.is_guessing, self.is_quiet) {
            (true, _) => Health::Guessed,
            (false, true) => Health::MissingFields,
            (false, false) => Health::Sound,
        }
    }
}
