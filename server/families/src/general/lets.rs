//! Collects the `let`s of a root and finds the defs that they apply to. A rule first picks the few `let`s that
//! could be wrong, and then only has to look at their defs.

use std::cell::{OnceCell, RefCell};

use tdlens_records::{Record, Records, Writes};
use tdlens_syntax::ast::{Binding, Item, ItemKind, Statement, StatementKind};
use tdlens_syntax::{FileId, Location, Span, Unit};

/// The `let`s of a root. They are collected on first use, because the rules that need them are off by default.
pub struct Lets<'a> {
    records: &'a Records,
    all: OnceCell<Vec<Let<'a>>>,
    /// Shared by the rules, so that each statement is read once.
    pub writes: RefCell<Writes<'a>>,
}

/// A `let` that replaces a whole value. The `let`s in classes are left out: they are defaults, meant to be overridden.
pub struct Let<'a> {
    pub binding: &'a Binding,
    /// The `let ... in` statement, or the `def` whose body contains the `let`.
    reach: Location,
    /// Whether `reach` contains a `defm`, or an `include` whose file may have one. Only then can the `let` override
    /// what a multiclass has set.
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

    /// The defs that the `let`s which `is_suspect` picks apply to. A written `def` yields one record for each chain of
    /// `defm`s that instantiates it. One record is enough for a loop, because the same `let`s apply in all iterations.
    pub fn defs_reached(&self, is_suspect: impl Fn(&Let<'a>) -> bool) -> Vec<Record<'a>> {
        let reaches = Vec::from_iter(self.all().iter().filter(|each| is_suspect(each)).map(|each| each.reach));
        if reaches.is_empty() {
            return Vec::new();
        }
        let region = Region::new(self.records.unit(), &reaches);
        self.records.distinct_defs_through(|at| region.covers(at))
    }
}

/// The `let`s in the body of a class or def.
pub fn body_lets(body: &[Item]) -> impl Iterator<Item = &Binding> {
    body.iter().filter_map(|item| if let ItemKind::Let(binding) = &item.kind { Some(binding) } else { None })
}

/// Appends the `let`s in the statement to `lets`. Returns whether the statement may contain a `defm`.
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

/// The text of some statements and of the files that they include. Each file has a sorted list of spans, none of which
/// is inside another.
struct Region(Vec<Vec<Span>>);

impl Region {
    /// The statements must be in the order of the text.
    fn new(unit: &Unit, statements: &[Location]) -> Region {
        let mut region = Region(unit.files().map(|_| Vec::new()).collect());
        for &statement in statements {
            if !region.covers(statement) {
                region.0[statement.file.index()].push(statement.span);
            }
        }
        // One pass is enough, because each file comes after the file that includes it.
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
