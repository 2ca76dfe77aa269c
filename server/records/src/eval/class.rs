//! Evaluates `class` and `multiclass` statements.

use std::sync::Arc;

use tdlens_syntax::Span;
use tdlens_syntax::ast::{Class, Multiclass};

use super::Machine;
use super::expand::Expansion;
use super::report::WorkItem;
use crate::store::{ClassData, ClassId, Draft, Health, LocalKind, MulticlassData, MulticlassId, Owner, RecordKind};
use crate::{TargetKind, limits};

impl Machine<'_> {
    pub(super) fn class(&mut self, class: &Class, span: Span) {
        let (symbol, location) = (class.name.symbol, self.at(class.name.span));
        let earlier = self.store.class_names.get(&symbol).filter(|_| !self.is_guessing);
        let earlier = earlier.map(|&id| (id, self.store.class(id).clone()));
        let is_declaration = |earlier: &ClassData| {
            earlier.parameters.is_empty() && earlier.body.slots.is_empty() && earlier.body.parents.is_empty()
        };
        let declared = earlier.clone().filter(|(_, earlier)| is_declaration(earlier));
        let id = declared.as_ref().map_or(ClassId(self.store.classes.len()), |&(id, _)| id);
        let name = self.store.string(symbol.as_str().as_bytes(), false);
        let mut body = self.new_draft(name, RecordKind::Class(id), class.name.span, span);
        self.declare(TargetKind::Class, location, None);

        if let Some((_, declaration)) = declared.clone() {
            body.checks = declaration.body.checks.clone();
            self.store.replaced_classes.push((id, declaration));
        } else {
            self.store.classes.push(Arc::new(ClassData {
                name: symbol,
                parameters: Arc::default(),
                body: body.clone(),
                ancestors: Vec::new(),
                paths: 0,
            }));
            if !self.is_guessing {
                self.store.class_names.insert(symbol, id);
            }
            if let Some((_, first)) = earlier {
                self.duplicate(class.name, "a class", self.store.location(first.body.origin));
            }
        }
        if let Some(&(_, first)) = self.store.type_aliases.get(&symbol) {
            self.duplicate(class.name, "a type", first);
        }

        self.working_on(WorkItem { name: crate::store::Value::UNSET, ..WorkItem::of(&body) }, |machine| {
            machine.record = Some(body);
            machine.in_scope(LocalKind::Fields, |machine| machine.open_template(Owner::Class(id), &class.parameters));
            machine.publish_class();
            machine.record_body(&class.parents, &class.body);
        });
        self.publish_class();
        if let Some(body) = self.record.take() {
            self.store.state.other_bytes += body.bytes() + size_of_val(&self.store.class(id).ancestors[..]);
            if body.health != Health::Sound {
                self.mark_parameters_used();
            }
        }
        self.close_template(class.name);
        if declared.is_some() && !class.parents.is_empty() {
            self.update_descendants(id);
        }
    }

    /// Stores the open class as far as it has been read, because its own body may use it.
    pub(super) fn publish_class(&mut self) {
        let (Some(body @ Draft { kind: RecordKind::Class(id), .. }), Some(template)) = (&self.record, &self.template)
        else {
            return;
        };
        let (id, (ancestors, paths)) = (*id, self.lineage(&body.parents));
        let (name, parameters) = (self.store.class(id).name, template.parameters[..].into());
        self.steps += (ancestors.len() + body.slots.len() / 8) as u64;
        self.store
            .classes
            .replace(id.0, Arc::new(ClassData { name, parameters, body: body.clone(), ancestors, paths }));
    }

    fn lineage(&self, parents: &[ClassId]) -> (Vec<ClassId>, usize) {
        let mut ancestors = parents.to_vec();
        ancestors.extend(parents.iter().flat_map(|&parent| &self.store.class(parent).ancestors));
        ancestors.sort_unstable();
        ancestors.dedup();
        (ancestors, parents.iter().map(|&parent| 1 + self.store.class(parent).paths).sum())
    }

    /// Classes that derive from a forward declaration gain the parents of its definition.
    fn update_descendants(&mut self, id: ClassId) {
        let classes = (0..).map(ClassId).zip(self.store.classes.iter().cloned());
        let mut descendants: Vec<_> = classes.filter(|(_, class)| class.ancestors.binary_search(&id).is_ok()).collect();
        // A class has more ancestors than its parents, so this order updates the parents first.
        descendants.sort_by_key(|(_, class)| class.ancestors.len());
        for (descendant, old) in descendants {
            let (ancestors, paths) = self.lineage(&old.body.parents);
            if paths > limits::SUPERCLASSES {
                self.exceed(format!("`{}` has more than {} superclasses", old.name, limits::SUPERCLASSES));
                return;
            }
            self.store.state.other_bytes += old.body.bytes() + size_of_val(&ancestors[..]);
            self.store.classes.replace(descendant.0, Arc::new(ClassData { ancestors, paths, ..(*old).clone() }));
            self.store.replaced_classes.push((descendant, old));
        }
    }

    pub(super) fn multiclass(&mut self, multiclass: &Multiclass, span: Span) {
        let (name, id) = (multiclass.name.symbol, MulticlassId(self.store.multiclasses.len()));
        let location = self.at(multiclass.name.span);
        let origin = self.store.add_origin(location, span);
        let mut data =
            MulticlassData { name, origin, parameters: Arc::default(), parents: Vec::new(), deferred: Vec::new() };
        self.store.multiclasses.push(Arc::new(data.clone()));
        self.declare(TargetKind::Multiclass, location, None);
        match self.store.multiclass_names.get(&name) {
            _ if self.is_guessing => {}
            Some(&first) => self.duplicate(multiclass.name, "a multiclass", self.store.multiclass_location(first)),
            None => _ = self.store.multiclass_names.insert(name, id),
        }
        let bytes_before = self.waiting_bytes;
        data.deferred = self.collect(|machine| {
            machine.in_scope(LocalKind::Parameters, |machine| {
                machine.open_template(Owner::Multiclass(id), &multiclass.parameters);
                data.parameters =
                    machine.template.as_ref().map_or(Arc::default(), |template| template.parameters[..].into());
                machine.store.multiclasses.replace(id.0, Arc::new(data.clone()));
                data.parents =
                    multiclass.parents.iter().filter_map(|parent| machine.inherit_multiclass(parent)).collect();
                machine.statements(&multiclass.body.statements);
            });
        });
        self.store.state.other_bytes += self.waiting_bytes - bytes_before;
        self.waiting_bytes = bytes_before;
        self.store.multiclasses.replace(id.0, Arc::new(data));
        self.close_template(multiclass.name);
    }

    fn inherit_multiclass(&mut self, reference: &tdlens_syntax::ast::ClassRef) -> Option<MulticlassId> {
        let name = self.multiclass_name()?;
        let mut deferred = Vec::new();
        let parent = self.expand_multiclass(reference, name, Expansion::inherited(), &mut deferred);
        self.waiting.last_mut()?.extend(deferred);
        parent
    }
}
