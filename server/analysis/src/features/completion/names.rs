//! Completes the names that the source declares: types, parents, fields, variables and defs.

use tdlens_records::{Class, Parameter, Record, Role, TargetKind};
use tdlens_syntax::{Location, TokenKind};

use super::list::{Group, List};
use super::{Completion, keywords};
use crate::features::Kind;
use crate::features::context::{Name, Ty};
use crate::features::describe::{LINE_WIDTH, class_names, cut, documentation};
use crate::features::values::show;

/// How a class or multiclass is used. This decides whether `<...>` is inserted after its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Type,
    Parent,
    Value,
}

impl<'a> List<'a> {
    pub(super) fn offer_types(&mut self) {
        let records = self.context.records;
        self.keywords(keywords::TYPES);
        self.offer_classes(records.classes(), Usage::Type);
        let aliases =
            records.references().filter(|it| it.target.kind == TargetKind::TypeAlias && it.role == Role::Declaration);
        for at in aliases.map(|alias| alias.location) {
            let name = records.unit().text(at);
            self.offer_declared(name, at, || Completion::new(name, Kind::TypeAlias));
        }
    }

    pub(super) fn offer_parents(&mut self) {
        let (context, records) = (self.context, self.context.records);
        let keyword = context.kind(context.head);
        // A new record usually has the same parent as the record above it, so the nearest parents rank first.
        let is_parent = |&index: &usize| context.before(index) == TokenKind::Colon;
        self.preferred.extend((0..context.end()).filter(is_parent).map(|index| (context.word(index), index)));
        if matches!(keyword, TokenKind::Defm | TokenKind::Multiclass) {
            for it in records.multiclasses() {
                self.offer_template(it.name(), Kind::Multiclass, it.location(), Usage::Parent, || it.parameters());
            }
        }
        if matches!(keyword, TokenKind::Class | TokenKind::Def)
            || (keyword, context.previous()) == (TokenKind::Defm, TokenKind::Comma)
        {
            let own_name = if keyword == TokenKind::Class { context.word(context.head + 1) } else { "" };
            self.offer_classes(records.classes().filter(|class| class.name() != own_name), Usage::Parent);
        }
    }

    pub(super) fn offer_fields_to_set(&mut self, is_wanted: fn(&Ty<'_>) -> bool) {
        let ending = match (self.ends_line(), self.context.is_in_record()) {
            (false, _) => None,
            (true, true) => Some(" = $0;"),
            (true, false) => Some(" = $0"),
        };
        for field in self.context.settable_fields().into_iter().filter(|field| is_wanted(&field.ty)) {
            let group = match field.declaration {
                Some(at) if !self.is_declared(at) => continue,
                Some(at) if !self.context.is_in_record() => self.group(at),
                _ => Group::Field,
            };
            self.offer_name(&field, group, ending);
        }
    }

    pub(super) fn offer_names(&mut self, names: Vec<Name<'_>>) {
        names.iter().for_each(|name| self.offer_name(name, Group::Field, None));
    }

    pub(super) fn offer_locals(&mut self) {
        self.offer_names(self.context.names());
        self.offer_own_name();
    }

    /// Offers values of the expected type. If none matches the typed word, values of any type are offered, because the
    /// user may be about to take a field of one.
    pub(super) fn offer_values(&mut self) {
        let expected = self.context.expected();
        self.offer_values_of(&expected);
        self.offer_argument_names();
        if !matches!(expected, Ty::Unknown) {
            self.may_gain_candidates = true;
            if self.is_empty() && self.context.current.is_some() {
                self.offer_values_of(&Ty::Unknown);
            }
        }
    }

    fn offer_values_of(&mut self, expected: &Ty<'a>) {
        let records = self.context.records;
        // A field cannot be set from itself.
        let own_field = self.context.field_being_set();
        for name in self.context.names().into_iter().filter(|it| it.kind != Kind::Field || Some(it.text) != own_field) {
            let is_field = name.kind == Kind::Field;
            if expected.accepts(&name.ty) {
                self.offer_name(&name, if is_field { Group::Field } else { Group::Local }, None);
            } else if !is_field && matches!(name.ty, Ty::Record(_) | Ty::Def(_) | Ty::List(_)) {
                self.offer_name(&name, Group::Receiver, None);
            }
        }
        if expected.accepts(&Ty::String) {
            self.offer_own_name();
        }
        if expected.accepts(&Ty::Number) {
            self.keywords(&[("true", ""), ("false", "")]);
        }
        for global in records.globals().filter(|global| expected.accepts(&Ty::of_value(global.value))) {
            let kind = if global.is_defset { Kind::Defset } else { Kind::Variable };
            self.offer_declared(global.name, global.location, || Completion {
                detail: Some(show(global.value, LINE_WIDTH)),
                ..Completion::new(global.name, kind)
            });
        }
        match expected {
            Ty::Record(classes) if !classes.is_empty() => {
                let mut defs = classes[0].instances();
                defs.retain(|&def| classes[1..].iter().all(|&class| def.derives_from(class)));
                self.offer_defs(defs);
                let fitting = records.classes().filter(|&class| expected.accepts(&Ty::Record(vec![class])));
                self.offer_classes(fitting, Usage::Value);
            }
            Ty::Record(_) | Ty::Def(_) | Ty::Unknown => {
                self.offer_defs(records.defs().collect());
                self.offer_classes(records.classes(), Usage::Value);
            }
            Ty::Number | Ty::String | Ty::Dag | Ty::List(_) => self.offer_constant_holders(expected),
        }
    }

    /// Offers the defs without parents that have a field of the expected type. Such defs group constants, as in
    /// `Attr.Const`.
    fn offer_constant_holders(&mut self, expected: &Ty<'a>) {
        let holds_one = |def: &Record<'_>| def.fields().iter().any(|field| expected.accepts(&Ty::of(field.ty)));
        let holders = self.context.records.defs().filter(|def| !def.has_parents() && holds_one(def));
        self.offer_defs_in(holders.collect(), Some(Group::Receiver));
    }

    fn offer_own_name(&mut self) {
        if self.context.has_name() {
            self.offer("NAME", Group::Field, || Some(Completion::new("NAME", Kind::Parameter)));
        }
    }

    /// Offers `name =` for each template argument that is not given yet.
    fn offer_argument_names(&mut self) {
        let context = self.context;
        let Some(bracket) = context.brackets.last().filter(|it| it.element_start() == context.end()) else { return };
        let (named, positional): (Vec<usize>, _) = bracket.elements[..bracket.position()]
            .iter()
            .partition(|&&start| context.kind(start + 1) == TokenKind::Equals);
        let parameters = context.template(bracket).into_iter().flat_map(|template| template.parameters);
        for parameter in
            parameters.skip(positional.len()).filter(|it| named.iter().all(|&at| context.word(at) != it.name))
        {
            self.offer(parameter.name, Group::ArgumentName, || {
                Some(Completion {
                    detail: Some(parameter.ty.to_string()),
                    filter: Some(parameter.name.to_owned()),
                    text: Some(format!("{} = ", parameter.name)),
                    ..Completion::new(format!("{} =", parameter.name), Kind::Parameter)
                })
            });
        }
    }

    pub(super) fn offer_defs(&mut self, defs: Vec<Record<'_>>) {
        self.offer_defs_in(defs, None);
    }

    fn offer_defs_in(&mut self, mut defs: Vec<Record<'_>>, group: Option<Group>) {
        let unit = self.context.records.unit();
        self.retain_declared(&mut defs);
        for def in defs {
            let name = def.name();
            self.offer(&name, group.unwrap_or(self.group(def.location())), || {
                let (detail, documentation) = (Some(class_names(&def.parents())), documentation(unit, def.location()));
                Some(Completion { detail, documentation, ..Completion::new(&*name, Kind::Def) })
            });
        }
    }

    fn offer_classes(&mut self, classes: impl Iterator<Item = Class<'a>>, usage: Usage) {
        classes.for_each(|it| self.offer_template(it.name(), Kind::Class, it.location(), usage, || it.parameters()));
    }

    fn offer_template(
        &mut self,
        name: &str,
        kind: Kind,
        at: Location,
        usage: Usage,
        parameters: impl Fn() -> Vec<Parameter<'a>>,
    ) {
        let takes_arguments = usage != Usage::Type && !self.is_followed_by(['<']);
        self.offer_declared(name, at, || {
            let parameters = parameters();
            let typed: Vec<_> = parameters.iter().map(|it| format!("{} {}", it.ty, it.name)).collect();
            let required =
                &parameters[..parameters.iter().rposition(|it| it.default.is_none()).map_or(0, |last| last + 1)];
            let stops: Vec<_> = (1..).zip(required).map(|(stop, it)| format!("${{{stop}:{}}}", it.name)).collect();
            let has_brackets = takes_arguments && (usage == Usage::Value || !stops.is_empty());
            Completion {
                detail: (!typed.is_empty()).then(|| cut(&format!("<{}>", typed.join(", ")), 2 * LINE_WIDTH)),
                snippet: has_brackets.then(|| format!("{name}<{}>", stops.join(", "))),
                ..Completion::new(name, kind)
            }
        });
    }

    /// Offers a global name, if it is declared before the cursor.
    fn offer_declared(&mut self, name: &str, at: Location, make: impl FnOnce() -> Completion) {
        let unit = self.context.records.unit();
        if self.is_declared(at) {
            self.offer(name, self.group(at), || Some(Completion { documentation: documentation(unit, at), ..make() }));
        }
    }

    fn offer_name(&mut self, name: &Name<'_>, group: Group, ending: Option<&str>) {
        let unit = self.context.records.unit();
        self.offer(name.text, group, || {
            Some(Completion {
                detail: name.detail.clone(),
                documentation: name.declaration.and_then(|at| documentation(unit, at)),
                snippet: ending.map(|ending| format!("{}{ending}", name.text)),
                ..Completion::new(name.text, name.kind)
            })
        });
    }
}
