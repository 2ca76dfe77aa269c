//! Finds the argument that a record's class or multiclass was given.

use tdlens_syntax::ast::{ClassRef, Statement};
use tdlens_syntax::visit::{Node, statements};
use tdlens_syntax::{FileId, Location};

use super::ScopedExpr;
use crate::limits::deeper;
use crate::store::{ChainKind, ClassId, Head, Owner, RecordKind, Value, Values};

/// How deep a value is searched for the variables in it.
const MAX_LEVELS: usize = 12;

type Parent<'a> = (FileId, &'a ClassRef);

impl<'a> ScopedExpr<'a> {
    /// The parents of the def, defm, class or multiclass at the location.
    fn parents_at(&self, location: Location) -> impl Iterator<Item = Parent<'a>> + use<'a> {
        let nodes = self.records.unit.nodes_at(location);
        let parents = statements(&nodes).find_map(Statement::parents);
        parents.unwrap_or_default().iter().map(move |parent| (location.file, parent))
    }

    /// The reference through which the innermost frame's record uses the class or multiclass. If a class is named in
    /// several places, the last one counts.
    fn reference_to(&self, owner: Owner) -> Option<Parent<'a>> {
        let (store, frame) = (&*self.records.store, self.frame()?);
        let record = self.records.record(frame.record);
        let Owner::Class(class) = owner else {
            let Owner::Multiclass(wanted) = owner else { return None };
            let is_use = |kind: ChainKind| matches!(kind, ChainKind::Defm { multiclass, .. } if multiclass == wanted);
            let step = store.chain(record.data().chain).find(|step| is_use(step.kind))?;
            return self.parents_at(step.location).find(|(_, parent)| parent.name.span == step.location.span);
        };
        let mut parents: Vec<Parent<'a>> = frame.reference.into_iter().collect();
        if !record.is_class_value() {
            parents.extend(record.makers().into_iter().flat_map(|location| self.parents_at(location)));
        }
        self.path_to_class(parents, class)
    }

    /// Walks up the hierarchy from the parents, and returns the reference that names the class itself.
    fn path_to_class(&self, parents: Vec<Parent<'a>>, class: ClassId) -> Option<Parent<'a>> {
        let store = &*self.records.store;
        let class_of = |parent: &Parent<'_>| store.class_names.get(&parent.1.name.symbol).copied();
        let leads_there = |&id: &ClassId| store.any_derives(&[id], class);
        let (parent, first) = parents.iter().rev().find_map(|it| Some((*it, class_of(it).filter(leads_there)?)))?;
        if first == class {
            return Some(parent);
        }
        let child = store.subclass_towards(class, first)?;
        self.parents_at(store.class_location(child)).filter(|it| class_of(it) == Some(class)).last()
    }

    /// Whether the reference is the innermost frame's own `Class<arguments>`. Names in its arguments are resolved in
    /// the enclosing frame.
    fn is_class_value(&self, reference: &ClassRef) -> bool {
        self.frame().and_then(|frame| frame.reference).is_some_and(|(_, own)| std::ptr::eq(own, reference))
    }

    /// The expression of the argument, or else of the parameter's default.
    pub(super) fn argument_expr(&self, owner: Owner, index: usize) -> Option<ScopedExpr<'a>> {
        let (parameter, (file, reference)) =
            (*self.records.store.parameters(owner).get(index)?, self.reference_to(owner)?);
        let mut arguments = reference.arguments.iter().enumerate();
        let given = arguments.find(|(position, argument)| {
            argument.name.map_or(*position == index, |name| name.symbol == parameter.name)
        });
        if let Some((_, argument)) = given {
            let around = if self.is_class_value(reference) { self.outside() } else { *self };
            return Some(around.at(Location { file, span: argument.value.span }));
        }
        let declared = self.at(self.records.store.location(parameter.origin));
        let mut path = declared.path().into_iter();
        let default = path.find_map(|node| if let Node::Parameter(it) = node { it.default.as_ref() } else { None })?;
        Some(ScopedExpr { is_inherited: true, ..declared.part(default) })
    }

    pub(super) fn argument_value(&self, owner: Owner, index: usize) -> Option<Value> {
        self.argument_within(owner, index, MAX_LEVELS)
    }

    fn argument_within(&self, owner: Owner, index: usize, levels: usize) -> Option<Value> {
        let (store, (file, reference)) = (&*self.records.store, self.reference_to(owner)?);
        let arguments = match store.record(self.frame()?.record).kind {
            RecordKind::Instance(key) if self.is_class_value(reference) => store.items(key),
            _ => store.arguments_at(Location { file, span: reference.name.span }),
        };
        let given = store.given(arguments).find(|&(position, _)| position == index).map(|(_, value)| value);
        let value = given.or(store.parameters(owner).get(index)?.default)?;
        Some(self.settled(value, levels).unwrap_or(value))
    }

    /// Replaces the variables in the value. The store is read-only here, so the result is `None` if that would need an
    /// operator to be applied or a new value to be interned.
    fn settled(&self, value: Value, levels: usize) -> Option<Value> {
        let store = &*self.records.store;
        let Some(node) = store.node(value).filter(|_| value.is_pending() && !store.is_poison(value)) else {
            return Some(value);
        };
        let levels = levels.checked_sub(1)?;
        let items =
            || store.items(value).iter().map(|&item| deeper(|| self.settled(item, levels))).collect::<Option<Values>>();
        match node.head {
            Head::Var(var) if var.owner == Owner::None => self.round_value(|_, variable| variable == var.name),
            Head::Var(var) => {
                let index = store.parameters(var.owner).iter().position(|parameter| parameter.name == var.name)?;
                self.argument_within(var.owner, index, levels)
            }
            Head::List { .. } => items().and_then(|items| store.find(node.head, node.ty, &items)),
            Head::Instance(..) => {
                store.instances.get(&store.find(node.head, node.ty, &items()?)?).copied().map(Value::record)
            }
            Head::Member(name) => Some(self.records.record(items()?[0].as_record()?).get(name.as_str())?.id),
            _ => None,
        }
    }
}
