//! Read-only handles for classes, multiclasses and their parameters.

use tdlens_syntax::Location;

use super::{Field, Record, Records, Type, Value};
use crate::store::{ClassData, ClassId, MulticlassData, MulticlassId, ParameterData};

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub(super) records: &'a Records,
    pub(super) id: ClassId,
}

#[derive(Clone, Copy)]
pub struct Multiclass<'a> {
    pub(super) records: &'a Records,
    pub(super) id: MulticlassId,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub ty: Type<'a>,
    pub default: Option<Value<'a>>,
    pub location: Location,
}

impl Records {
    fn parameters(&self, parameters: &[ParameterData]) -> Vec<Parameter<'_>> {
        let view = |each: &ParameterData| Parameter {
            name: each.name.as_str(),
            ty: self.ty(each.ty),
            default: each.default.map(|default| self.value(default)),
            location: self.store.location(each.origin),
        };
        parameters.iter().map(view).collect()
    }
}

impl<'a> Class<'a> {
    fn data(self) -> &'a ClassData {
        self.records.store.class(self.id)
    }

    pub fn name(self) -> &'a str {
        self.data().name.as_str()
    }

    /// The class's name in its last definition.
    pub fn location(self) -> Location {
        self.records.store.class_location(self.id)
    }

    pub fn statement(self) -> Location {
        self.records.store.written(self.data().body.origin).whole()
    }

    pub fn parameters(self) -> Vec<Parameter<'a>> {
        self.records.parameters(&self.data().parameters)
    }

    pub fn parents(self) -> Vec<Class<'a>> {
        self.data().body.parents.iter().map(|&id| self.records.class_at(id)).collect()
    }

    pub fn superclasses(self) -> Vec<Class<'a>> {
        self.records.superclasses(&self.data().body.parents)
    }

    /// A class does not derive from itself.
    pub fn derives_from(self, ancestor: Class<'_>) -> bool {
        self.data().ancestors.binary_search(&ancestor.id).is_ok()
    }

    /// The direct and indirect subclasses.
    pub fn subclasses(self) -> Vec<Class<'a>> {
        self.records.classes().filter(|class| class.derives_from(self)).collect()
    }

    pub fn fields(self) -> Vec<Field<'a>> {
        let body = &self.data().body;
        body.shape.fields().iter().zip(&body.slots).map(|(field, slot)| self.records.field(field, slot)).collect()
    }

    pub fn field(self, name: &str) -> Option<Field<'a>> {
        let body = &self.data().body;
        let found = body.shape.fields().iter().zip(&body.slots).find(|(field, _)| field.name.as_str() == name);
        found.map(|(field, slot)| self.records.field(field, slot))
    }

    /// The records that derive from the class, in order of definition.
    pub fn instances(self) -> Vec<Record<'a>> {
        self.records.store.instances_of(self.id).map(|id| self.records.record(id)).collect()
    }

    pub fn last_instance(self) -> Option<Record<'a>> {
        self.records.store.instances_of(self.id).next_back().map(|id| self.records.record(id))
    }
}

impl<'a> Multiclass<'a> {
    fn data(self) -> &'a MulticlassData {
        self.records.store.multiclass(self.id)
    }

    pub fn name(self) -> &'a str {
        self.data().name.as_str()
    }

    pub fn location(self) -> Location {
        self.records.store.multiclass_location(self.id)
    }

    pub fn statement(self) -> Location {
        self.records.store.written(self.data().origin).whole()
    }

    pub fn parameters(self) -> Vec<Parameter<'a>> {
        self.records.parameters(&self.data().parameters)
    }

    pub fn parents(self) -> Vec<Multiclass<'a>> {
        self.data().parents.iter().map(|&id| self.records.multiclass_at(id)).collect()
    }
}
