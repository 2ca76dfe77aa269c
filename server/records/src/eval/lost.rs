//! Handles statements with syntax errors. A name that such a statement would have defined is called lost, and its uses
//! are not reported. A repair of the statement is read for its names, and nothing in it is reported either.

use tdlens_syntax::ast::{Block, Broken, Defvar, Name, Reading, Statement, StatementKind};
use tdlens_syntax::{Operator, SYNTAX_ERROR, Span};

use super::Machine;
use crate::TargetKind;
use crate::limits::deeper;
use crate::store::{Deferred, Head, Health, LostName, Op, RecordKind, Type, Value};

impl Machine<'_> {
    pub(super) fn is_lost(&mut self, name: &[u8]) -> bool {
        self.tick(self.store.lost_names.len() as usize);
        self.store.state.has_unread_include
            || self.store.lost_names.iter().any(|(lost, ())| match lost {
                LostName::Exactly(symbol) => symbol.as_str().as_bytes() == name,
                LostName::Containing(part) => memchr::memmem::find(name, part.as_bytes()).is_some(),
            })
    }

    /// Marks as lost every name that contains the longest known part of this partly unknown name.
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

    /// Adds a placeholder def that marks as lost all the defs whose names would have started with `name`.
    pub(super) fn lose_defs(&mut self, name: Value, span: Span) {
        let concatenation = Head::Op(Op::Bang(Operator::StrConcat), Type::UNKNOWN);
        let name = self.store.intern(concatenation, Type::STRING, &[name, Value::POISON]);
        let mut draft = self.new_draft(name, RecordKind::Named, span, span);
        draft.health = Health::MissingParents;
        self.add_deferred(Deferred::Def(draft));
    }

    /// Marks as lost the names of all defs in the body of a loop whose list is unknown.
    pub(super) fn lose_names_in(
        &mut self,
        deferred: &[Deferred],
        resolve_name: &mut impl FnMut(&mut Self, Value) -> Value,
    ) {
        for statement in deferred {
            match statement {
                Deferred::Def(draft) => {
                    let name = resolve_name(self, draft.name);
                    self.lose_name(name);
                }
                Deferred::Loop(inner) => deeper(|| self.lose_names_in(&inner.deferred, resolve_name)),
                Deferred::Check(..) => {}
            }
        }
    }

    pub(super) fn broken(&mut self, broken: &Broken, span: Span) {
        self.mark_parameters_used();
        let keyword = broken.keyword.map_or("", |keyword| keyword.symbol.as_str());
        if let Some(name) = broken.name {
            self.lose_declaration(keyword, name, span);
        }
        if let Some(repair) = broken.repair() {
            return self.quietly(|machine| machine.repaired(repair));
        }
        if broken.reading == Reading::Disputed {
            let message =
                "internal error: tdlens cannot read this statement, though it sees no mistake; please report it";
            self.error(&SYNTAX_ERROR, span, message);
            self.store.state.has_unread_include = true;
        }
        match keyword {
            "include" => self.store.state.has_unread_include = true,
            "multiclass" => self.discard(&broken.body),
            "foreach" | "if" => self.quietly(|machine| machine.unknown_block(&broken.body, span)),
            _ => self.quietly(|machine| machine.statements(&broken.body.statements)),
        }
    }

    /// Reads the repair of a broken statement. The repair is a guess, so its definitions are not made usable: correct
    /// uses of them could look like mistakes.
    fn repaired(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Let(_) => self.statement(statement),
            StatementKind::Foreach(foreach) => self.foreach(foreach, true),
            StatementKind::If(branches) => {
                self.value(&branches.condition, None);
                self.unknown_block(&branches.then, statement.span);
            }
            StatementKind::Defset(defset) => {
                let ty = self.ty(&defset.ty);
                self.declare(TargetKind::Defset, self.at(defset.name.span), Some(ty));
                self.statements(&defset.body.statements);
            }
            StatementKind::Defvar(defvar) => self.read_repaired_defvar(defvar),
            StatementKind::Deftype(deftype) => _ = self.ty(&deftype.ty),
            kind => {
                let waited = self.waiting.last().map_or(0, Vec::len);
                let was_guessing = std::mem::replace(&mut self.is_guessing, true);
                self.statement(statement);
                self.is_guessing = was_guessing;
                // Deferred loops and assertions would run later, when diagnostics are not suppressed, so they are
                // dropped.
                if let Some(waiting) = self.waiting.last_mut().filter(|_| !matches!(kind, StatementKind::Def(_))) {
                    waiting.truncate(waited);
                }
            }
        }
    }

    pub(super) fn read_repaired_defvar(&mut self, defvar: &Defvar) {
        let value = self.value(&defvar.value, None);
        self.declare(TargetKind::Variable, self.at(defvar.name.span), self.store.type_of(value));
    }

    /// Reads a block that is carried out an unknown number of times.
    fn unknown_block(&mut self, block: &Block, span: Span) {
        let deferred = self.collect(|machine| machine.scoped_block(block));
        self.add_unknown_loop(deferred, span);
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
