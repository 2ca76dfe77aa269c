//! The records as `llvm-tblgen --dump-json` prints them: on one line, with all keys in byte order.

use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdlens_syntax::Location;

use super::Records;
use crate::limits::{VALUE_SIZE, deeper};
use crate::store::{ChainKind, Head, Printer, RecordId, RecordKind, Shape, Store, Value};

/// The output is flushed in pieces of about this many bytes.
const PIECE: usize = 1 << 16;

impl Records {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let store = &*self.store;
        let mut defs: Vec<RecordId> = self.defs().map(|record| record.id).collect();
        defs.sort_unstable_by_key(|&id| store.record_name(id));
        // A def with one of these names takes the place of that key.
        let mut extras =
            ["!instanceof", "!tablegen_json_version"].into_iter().filter(|key| self.def(key).is_none()).peekable();
        let mut json = Json { records: self, store, text: b"{".to_vec(), orders: FxHashMap::default() };
        for def in defs.iter().copied().map(Some).chain([None]) {
            while let Some(key) = extras.next_if(|key| def.is_none_or(|id| key.as_bytes() < store.record_name(id))) {
                json.key(key.as_bytes());
                if key == "!instanceof" { json.instance_lists(&defs) } else { json.put("1") }
            }
            if let Some(id) = def {
                json.key(store.record_name(id));
                json.record(id);
            }
            if json.text.len() > PIECE {
                // The last byte stays in the buffer, because `comma` looks at it.
                out.write_all(json.text.drain(..json.text.len() - 1).as_slice())?;
            }
        }
        json.put("}\n");
        out.write_all(&json.text)
    }
}

impl super::Value<'_> {
    /// The value as `--dump-json` prints it.
    pub fn to_json(self) -> String {
        let (records, orders) = (self.records, FxHashMap::default());
        let mut json = Json { records, store: &records.store, text: Vec::new(), orders };
        json.value(self.id);
        String::from_utf8_lossy(&json.text).into_owned()
    }
}

struct Json<'a> {
    records: &'a Records,
    store: &'a Store,
    text: Vec<u8>,
    /// The positions of each shape's fields, in the order of their names.
    orders: FxHashMap<*const Shape, Arc<[usize]>>,
}

impl Json<'_> {
    fn put(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    fn comma(&mut self) {
        if !matches!(self.text.last(), Some(b'{' | b'[')) {
            self.text.push(b',');
        }
    }

    fn key(&mut self, key: &[u8]) {
        self.comma();
        self.string(key);
        self.text.push(b':');
    }

    fn array<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.text.push(b'[');
        for item in items {
            self.comma();
            write(self, item);
        }
        self.text.push(b']');
    }

    fn string(&mut self, bytes: &[u8]) {
        self.text.push(b'"');
        for &byte in String::from_utf8_lossy(bytes).as_bytes() {
            match byte {
                b'"' | b'\\' => self.text.extend([b'\\', byte]),
                b'\t' => self.put("\\t"),
                b'\n' => self.put("\\n"),
                b'\r' => self.put("\\r"),
                ..b' ' => self.put(&format!("\\u{byte:04x}")),
                _ => self.text.push(byte),
            }
        }
        self.text.push(b'"');
    }

    fn instance_lists(&mut self, defs: &[RecordId]) {
        let store = self.store;
        let mut lists = vec![Vec::new(); store.classes.len() as usize];
        for &id in defs {
            for class in store.superclasses(&store.parents[store.record(id).parents]) {
                lists[class.0 as usize].push(id);
            }
        }
        let mut classes: Vec<_> = store.class_names.iter().map(|&(name, id)| (name.as_str(), id.0 as usize)).collect();
        classes.sort_unstable();
        self.put("{");
        for (name, class) in classes {
            self.key(name.as_bytes());
            self.array(&lists[class], |json, &id| json.string(store.record_name(id)));
        }
        self.put("}");
    }

    fn record(&mut self, id: RecordId) {
        let (store, record) = (self.store, self.store.record(id));
        let fields = record.shape.fields();
        self.put(if record.kind == RecordKind::Named { "{\"!anonymous\":false" } else { "{\"!anonymous\":true" });
        self.key(b"!fields");
        self.array(fields.iter().filter(|field| field.marked), |json, field| {
            json.string(field.name.as_str().as_bytes())
        });
        self.key(b"!locs");
        let defms = store.chain(record.chain).filter(|step| matches!(step.kind, ChainKind::Defm { in_locs: true, .. }));
        let places: Vec<_> = defms.map(|step| step.location).chain([store.location(record.origin)]).collect();
        self.array(places.into_iter().rev(), Self::place);
        self.key(b"!name");
        self.string(store.record_name(id));
        self.key(b"!superclasses");
        let superclasses = store.superclasses(&store.parents[record.parents]);
        self.array(superclasses, |json, class| json.string(store.class(class).name.as_str().as_bytes()));
        let order = self.orders.entry(Arc::as_ptr(&record.shape)).or_insert_with(|| {
            let mut order: Vec<usize> = (0..fields.len()).collect();
            order.sort_unstable_by_key(|&position| fields[position].name.as_str());
            order.into()
        });
        for &position in order.clone().iter() {
            self.key(fields[position].name.as_str().as_bytes());
            self.value(store.slots[record.slots][position].value);
        }
        self.put("}");
    }

    fn place(&mut self, location: Location) {
        let source = self.records.unit.source(location.file);
        let file = source.path().file_name().unwrap_or_default().to_string_lossy();
        self.string(format!("{file}:{}", source.lines().line(location.span.start) + 1).as_bytes());
    }

    fn value(&mut self, value: Value) {
        let store = self.store;
        if value == Value::UNSET {
            self.put("null");
        } else if let Some(bit) = value.as_bit() {
            self.put(if bit { "1" } else { "0" });
        } else if let Some(number) = store.as_int(value) {
            self.put(&number.to_string());
        } else if let Some(text) = store.as_string(value) {
            self.string(text);
        } else if let Some(items) = store.as_bits(value).or_else(|| store.as_list(value)) {
            deeper(|| self.array(items, |json, &item| json.value(item)));
        } else {
            self.put("{");
            deeper(|| self.object(value));
            self.put("}");
        }
    }

    fn object(&mut self, value: Value) {
        let (store, items) = (self.store, self.store.items(value));
        let kind = |json: &mut Self, kind: &str| {
            json.key(b"kind");
            json.string(kind.as_bytes());
        };
        let mut variable = None;
        match store.head(value) {
            None => {
                self.printed("def", value);
                kind(self, "def");
            }
            Some(Head::Dag { .. }) => {
                self.key(b"args");
                self.array(items[2..].chunks(2), |json, pair| json.array(pair, |json, &item| json.value(item)));
                kind(self, "dag");
                if items[1] != Value::UNSET {
                    self.key(b"name");
                    self.value(items[1]);
                }
                self.key(b"operator");
                self.value(items[0]);
            }
            Some(Head::Var(_)) => {
                kind(self, "var");
                variable = Some(value);
            }
            Some(Head::BitOf { index, .. }) if store.as_var(items[0]).is_some() => {
                self.put(&format!("\"index\":{index}"));
                kind(self, "varbit");
                variable = Some(items[0]);
            }
            _ => kind(self, "complex"),
        }
        self.printed("printable", value);
        if let Some(variable) = variable {
            self.printed("var", variable);
        }
    }

    fn printed(&mut self, key: &str, value: Value) {
        self.key(key.as_bytes());
        if let Some(id) = value.as_record() {
            return self.string(self.store.record_name(id));
        }
        let mut printer = Printer::new(self.store, 4 * VALUE_SIZE);
        printer.value(value);
        self.string(&printer.text);
    }
}
