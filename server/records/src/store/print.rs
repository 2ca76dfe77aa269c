//! Prints values and records in llvm-tblgen's notation.

use std::cmp::Ordering;

use tdlens_syntax::Operator;

use super::{Head, Op, Owner, RecordId, Slot, Store, Type, Value, Var};
use crate::limits::deeper;

/// A printer that stops soon after `limit` bytes. A value that shares its parts may be small in memory and huge in
/// print.
pub struct Printer<'a> {
    store: &'a Store,
    limit: usize,
    pub text: Vec<u8>,
}

impl<'a> Printer<'a> {
    pub fn new(store: &'a Store, limit: usize) -> Printer<'a> {
        Printer { store, limit, text: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.text.len() > self.limit
    }

    /// The printed text, which ends in `…` if it was truncated.
    pub fn into_string(mut self) -> String {
        let ending = if self.is_full() { "…" } else { "" };
        self.text.truncate(self.limit);
        String::from_utf8_lossy(&self.text).into_owned() + ending
    }

    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.text.extend_from_slice(text.as_ref());
        self
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if self.is_full() {
                break;
            }
            print(self.put(if index == 0 { "" } else { ", " }), item);
        }
        self
    }

    fn values<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> &mut Self {
        self.separated(values, |printer, &value| _ = printer.value(value))
    }

    pub fn value(&mut self, value: Value) -> &mut Self {
        let store = self.store;
        if self.is_full() {
            self
        } else if let Some(id) = value.as_record() {
            self.put(store.record_name(id))
        } else if let Some(number) = store.as_int(value).or(value.as_bit().map(i64::from)) {
            self.put(number.to_string())
        } else if let Some(text) = store.as_string(value) {
            let (open, close) = if store.is_code(value) { ("[{", "}]") } else { ("\"", "\"") };
            self.put(open).put(text).put(close)
        } else if let Some(node) = store.node(value) {
            deeper(|| _ = self.node(node.head, node.ty, store.items(value)));
            self
        } else {
            self.put("?")
        }
    }

    fn node(&mut self, head: Head, ty: Type, items: &[Value]) -> &mut Self {
        match head {
            Head::Poison | Head::Int(_) | Head::String { .. } => self.put("<error>"),
            Head::Bits => self.put("{ ").values(items.iter().rev()).put(" }"),
            Head::List { .. } => self.put("[").values(items).put("]"),
            Head::Dag { .. } => {
                self.put("(").named(&items[..2]).put(if items.len() > 2 { " " } else { "" });
                self.separated(items[2..].chunks(2), |printer, pair| _ = printer.named(pair)).put(")")
            }
            Head::Var(var) => self.var(var),
            Head::BitOf { index, .. } => self.value(items[0]).put(format!("{{{index}}}")),
            Head::Member(name) => self.value(items[0]).put(".").put(name.as_str()),
            Head::Anonymous(number) => self.put(format!("anonymous_{number}")),
            Head::Op(Op::Element | Op::Slice, _) => self.value(items[0]).put("[").value(items[1]).put("]"),
            Head::Op(Op::Through, _) => self.value(items[0]).put("...").value(items[1]),
            Head::Op(Op::Bang(operator), asked) => self.call(operator, ty, asked, items),
            Head::Instance(id, _) => {
                let class = self.store.class(id);
                self.put(class.name.as_str()).put("<").separated(items.chunks(2), |printer, pair| {
                    let position = printer.store.as_int(pair[0]).unwrap_or_default();
                    match class.parameters.get(!position as usize) {
                        Some(named) => printer.put(format!("\"{}:{}\"", class.name, named.name)),
                        None => printer.value(pair[0]),
                    };
                    printer.put(": ").value(pair[1]);
                });
                self.put(">")
            }
        }
    }

    fn call(&mut self, operator: Operator, result: Type, asked: Type, operands: &[Value]) -> &mut Self {
        self.put("!").put(operator.name());
        let shown = if matches!(operator, Operator::Cast | Operator::GetDagArg) { result } else { asked };
        if shown != Type::UNKNOWN {
            self.put(format!("<{}>", self.store.type_name(shown)));
        }
        self.put("(");
        if operator == Operator::Cond {
            self.separated(operands.chunks(2), |printer, case| _ = printer.value(case[0]).put(": ").value(case[1]));
        } else {
            self.values(operands);
        }
        self.put(")")
    }

    fn named(&mut self, pair: &[Value]) -> &mut Self {
        self.value(pair[0]);
        match self.store.as_string(pair[1]) {
            Some(name) => self.put(":$").put(name),
            None => self,
        }
    }

    fn var(&mut self, var: Var) -> &mut Self {
        let (owner, separator) = match var.owner {
            Owner::None => ("", ""),
            Owner::Class(id) => (self.store.class(id).name.as_str(), ":"),
            Owner::Multiclass(id) => (self.store.multiclass(id).name.as_str(), "::"),
        };
        self.put(owner).put(separator).put(var.name.as_str())
    }

    /// The whole record, with the fields that are marked `field` first.
    pub fn record(&mut self, id: RecordId, slots: &[Slot]) -> &mut Self {
        let (store, record) = (self.store, self.store.record(id));
        self.put(store.record_name(id)).put(" {");
        for (index, class) in store.superclasses(&store.parents[record.parents]).into_iter().enumerate() {
            self.put(if index == 0 { "\t// " } else { " " }).put(store.class(class).name.as_str());
        }
        self.put("\n");
        for marked in [true, false] {
            let fields = record.shape.fields().iter().zip(slots);
            for (field, slot) in fields.filter(|(field, _)| field.marked == marked) {
                let ty = if store.is_code(slot.value) { "code".into() } else { store.type_name(field.ty) };
                self.put(if marked { "  field " } else { "  " }).put(format!("{ty} {} = ", field.name));
                self.value(slot.value).put(";\n");
            }
        }
        self.put("}\n")
    }
}

impl Store {
    /// The value for a message: short, and on one line.
    pub fn brief(&self, value: Value) -> String {
        let mut printer = Printer::new(self, 80);
        printer.value(value);
        printer.into_string().replace(['\n', '\r'], " ")
    }
}

/// The order in which `!instances` sorts names. Names are compared in runs of digits and of other bytes. A shorter run
/// of digits comes before a longer one, and any run of digits comes before a run of other bytes.
pub fn natural_order(left: &[u8], right: &[u8]) -> Ordering {
    fn runs(name: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
    }
    runs(left).cmp(runs(right))
}
