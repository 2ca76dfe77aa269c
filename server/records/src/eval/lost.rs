//! Names that a broken statement would have defined. Their uses report nothing.

use tdlens_syntax::ast::{Block, Broken, Name};
use tdlens_syntax::{Operator, Span};

use super::Machine;
use crate::limits::deeper;
use crate::store::{Entry, Head, Health, LostName, Op, RecordKind, Type, Value};

impl Machine<'_> {
    pub(super) fn is_lost(&mut self, name: &[u8]) -> bool {
        self.tick(self.store.lost_names.len() as usize);
        self.store.state.has_unread_include
            || self.store.lost_names.iter().any(|(lost, ())| match lost {
                LostName::Exactly(symbol) => symbol.as_str().as_bytes() == name,
                LostName::Containing(part) => memchr::memmem::find(name, part.as_bytes()).is_some(),
            })
    }

    /// Loses every name that has the longest known part of this one in it.
    pub(super) fn lose_name(&mut self, name: Value) {
        let (mut pending, mut longest) = (vec![name], &[][..]);
        // The parts may be shared, so that there are far more paths than nodes.
        for _ in 0..1000 {
            let Some(part) = pending.pop() else { break };
            match self.store.head(part) {
                Some(Head::Anonymous(_)) => return,
                Some(Head::Op(Op::Bang(Operator::StrConcat), _)) => pending.extend(self.store.items(part)),
                _ => {
                    longest =
                        std::cmp::max_by_key(longest, self.store.as_string(part).unwrap_or_default(), |it| it.len())
                }
            }
        }
        self.store.lost_names.insert(LostName::Containing(String::from_utf8_lossy(longest).into()), ());
    }

    /// Stands in for the defs, unknown in number, whose names would have started with this one.
    pub(super) fn lose_defs(&mut self, name: Value, span: Span) {
        let name = self.store.intern(
            Head::Op(Op::Bang(Operator::StrConcat), Type::UNKNOWN),
            Type::STRING,
            &[name, Value::POISON],
        );
        let mut draft = self.new_draft(name, RecordKind::Named, span, span);
        draft.health = Health::Orphaned;
        self.add_entry(Entry::Def(draft));
    }

    /// For a loop whose list is unknown.
    pub(super) fn lose_entries(&mut self, entries: &[Entry], resolve_name: &mut impl FnMut(&mut Self, Value) -> Value) {
        for entry in entries {
            match entry {
                Entry::Def(draft) => {
                    let name = resolve_name(self, draft.name);
                    self.lose_name(name);
                }
                Entry::Loop(inner) => deeper(|| self.lose_entries(&inner.entries, resolve_name)),
                Entry::Check(..) => {}
            }
        }
    }

    pub(super) fn broken(&mut self, broken: &Broken, span: Span) {
        self.excuse_parameters();
        let keyword = broken.keyword.map_or("", |keyword| keyword.symbol.as_str());
        if let Some(name) = broken.name {
            self.lose_declaration(keyword, name, span);
        }
        match keyword {
            "include" => self.store.state.has_unread_include = true,
            "multiclass" => self.discard(&broken.body),
            "foreach" | "if" => {
                let entries = self.quietly(|machine| machine.collect(|machine| machine.scoped_block(&broken.body)));
                self.add_unknown_loop(entries, span);
            }
            _ => self.quietly(|machine| machine.statements(&broken.body.statements)),
        }
    }

    fn lose_declaration(&mut self, keyword: &str, name: Name, span: Span) {
        if !matches!(keyword, "def" | "defm") {
            self.store.lost_names.insert(LostName::Exactly(name.symbol), ());
            return;
        }
        let known = self.local(name.symbol, name.span).filter(|&value| self.store.type_of(value) == Some(Type::STRING));
        let name = known.unwrap_or_else(|| self.store.string(name.symbol.as_str().as_bytes(), false));
        let name = self.with_multiclass_name(name);
        self.lose_defs(name, span);
    }

    /// Reads a block only for the names that it mentions.
    pub(super) fn discard(&mut self, block: &Block) {
        self.quietly(|machine| machine.collect(|machine| machine.scoped_block(block)));
    }
}
