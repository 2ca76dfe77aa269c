//! The `let`s of a root and the defs that they reach. Few can be at fault, so most defs need no closer look.

use std::cell::{OnceCell, RefCell};

use tdlens_records::{Record, Records, Writes};
use tdlens_syntax::ast::{Binding, Item, ItemKind, Statement, StatementKind};
use tdlens_syntax::{FileId, Location, Span, Unit};

/// The rules that use it are off by default, so it is read when one asks.
pub struct Lets<'a> {
    records: &'a Records,
    all: OnceCell<Vec<Let<'a>>>,
    pub writes: RefCell<Writes<'a>>,
}

/// One that replaces a whole value. Those in classes are left out: they are defaults, there to be overridden.
pub struct Let<'a> {
    pub binding: &'a Binding,
    /// The `let ... in` statement, or the `def` that has it in its body.
    reach: Location,
    /// A `defm` stands in it, or an `include` that may have one.
    pub may_reach_defm: bool,
}

impl Let<'_> {
    pub fn value(&self) -> Location {
        Location { span: self.binding.value.span, ..self.reach }
    }
}

impl<'a> Lets<'a> {
    pub fn new(records: &'a Records) -> Lets<'a> {
        Lets { records, all: OnceCell::new(), writes: RefCell::new(Writes::new(records)) }
    }

    pub fn all(&self) -> &[Let<'a>] {
        self.all.get_or_init(|| {
            let mut lets = Vec::new();
            for (id, file) in self.records.unit().files() {
                file.statements.iter().for_each(|statement| _ = collect(id, statement, &mut lets));
            }
            lets
        })
    }

    /// One def for each way through the `defm`s that meets a suspect. The rounds of a loop all meet the same `let`s.
    pub fn defs_reached(&self, is_suspect: impl Fn(&Let<'a>) -> bool) -> Vec<Record<'a>> {
        let reaches = Vec::from_iter(self.all().iter().filter(|each| is_suspect(each)).map(|each| each.reach));
        if reaches.is_empty() {
            return Vec::new();
        }
        let region = Region::new(self.records.unit(), &reaches);
        self.records.makings_through(|at| region.covers(at))
    }
}

/// The `let`s in the body of a class or def.
pub fn body_lets(body: &[Item]) -> impl Iterator<Item = &Binding> {
    body.iter().filter_map(|item| if let ItemKind::Let(binding) = &item.kind { Some(binding) } else { None })
}

/// Whether the statement may hold a `defm`.
fn collect<'a>(file: FileId, statement: &'a Statement, lets: &mut Vec<Let<'a>>) -> bool {
    let (first, reach) = (lets.len(), Location { file, span: statement.span });
    let whole = |binding: &'a Binding| (!binding.is_partial()).then_some(Let { binding, reach, may_reach_defm: false });
    match &statement.kind {
        StatementKind::Defm(_) | StatementKind::Include(_) => return true,
        StatementKind::Let(outer) => lets.extend(outer.bindings.iter().filter_map(whole)),
        StatementKind::Def(def) => lets.extend(body_lets(&def.body).filter_map(whole)),
        _ => {}
    }
    let (own, mut has_defm) = (first..lets.len(), false);
    for inner in statement.blocks().flat_map(|block| &block.statements) {
        has_defm |= collect(file, inner, lets);
    }
    lets[own].iter_mut().for_each(|each| each.may_reach_defm = has_defm);
    has_defm
}

/// Some statements, with the files that they include. By file, in order, and none inside another.
struct Region(Vec<Vec<Span>>);

impl Region {
    /// The statements come in the order of the text.
    fn new(unit: &Unit, statements: &[Location]) -> Region {
        let mut region = Region(unit.files().map(|_| Vec::new()).collect());
        for &statement in statements {
            if !region.covers(statement) {
                region.0[statement.file.index()].push(statement.span);
            }
        }
        // A file comes after its includer.
        for (id, file) in unit.files() {
            if file.included_from.is_some_and(|include| region.covers(include)) {
                region.0[id.index()] = vec![Span::new(0, u32::MAX)];
            }
        }
        region
    }

    fn covers(&self, at: Location) -> bool {
        let spans = &self.0[at.file.index()];
        let started = spans.partition_point(|span| span.start <= at.span.start);
        spans[..started].last().is_some_and(|span| span.covers(at.span))
    }
}
