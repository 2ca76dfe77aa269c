//! Keeps `--fix` from applying a fix that would lose a comment, or that is right only for the present `-D` flags.
//!
//! A rule sees evaluated records, which show neither comments nor `#ifdef`s, so every fix of every rule is checked
//! here. A fix that fails the check becomes a `Safety::Guess`, which only an editor offers.

use std::cell::OnceCell;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_syntax::visit::{path_to, walk_statements};
use tdlens_syntax::{Diagnostic, FileId, Fix, Location, Safety, Span, Token, TokenKind, Unit, tokens};

pub(super) fn demote_risky_fixes(unit: &Unit, findings: &mut [Diagnostic]) {
    let mut conditions = None;
    for finding in findings {
        let evidence = Vec::from_iter(finding.related.iter().map(|it| it.location).chain([finding.location]));
        for fix in finding.fixes.iter_mut().filter(|fix| fix.safety != Safety::Guess) {
            let mut holds_always =
                || conditions.get_or_insert_with(|| Conditions::new(unit)).holds_always(fix, &evidence);
            if loses_comment(unit, fix) || fix.safety == Safety::Safe && !holds_always() {
                fix.safety = Safety::Guess;
            }
        }
    }
}

fn loses_comment(unit: &Unit, fix: &Fix) -> bool {
    let mut comments = fix.edits.iter().map(|edit| unit.text(edit.location)).flat_map(|replaced| {
        tokens(replaced).filter(|token| token.kind.is_comment()).map(|token| replaced[token.span.range()].trim_end())
    });
    comments.any(|comment| !fix.edits.iter().any(|edit| edit.text.contains(comment)))
}

/// What the `#ifdef`s of a root can change. Include guards do not count.
struct Conditions<'a> {
    unit: &'a Unit,
    /// Has entries only for the files with such an `#ifdef`.
    files: FxHashMap<FileId, Conditionals>,
    /// The names that inactive text defines. With other flags, they may mean something else.
    redefined: FxHashSet<&'a str>,
    /// False if other flags can only switch whole statements off. Definitions then need not be followed, which would
    /// take longer than all other work after a keystroke.
    can_vary: bool,
    /// The top-level statements that define each name.
    definitions: OnceCell<FxHashMap<&'a str, Vec<Location>>>,
    /// The top-level statements that are known to mean the same with all flags.
    constant: FxHashSet<Location>,
}

#[derive(Default)]
struct Conditionals {
    /// The span of each block, from `#ifdef` or `#ifndef` to `#endif`.
    blocks: Vec<Span>,
    /// The start of the first inactive text that lies between statements and leaves a statement open, as `let X = 1 in`
    /// does.
    open_from: Option<u32>,
    has_inactive_include: bool,
}

impl<'a> Conditions<'a> {
    fn new(unit: &'a Unit) -> Conditions<'a> {
        let (mut files, mut redefined) = (FxHashMap::default(), FxHashSet::default());
        for (id, file) in unit.files().filter(|(_, file)| memmem::find(file.source.text().as_bytes(), b"#if").is_some())
        {
            let mut found =
                Conditionals { blocks: blocks(file.source.text(), file.active_tokens()), ..Default::default() };
            for &part in file.inactive.iter().filter(|part| found.blocks.iter().any(|it| it.touches(part.start))) {
                let text = file.source.slice(part);
                redefined.extend(names(text).filter(|&(_, is_defined)| is_defined).map(|(name, _)| name));
                found.has_inactive_include |= tokens(text).any(|token| token.kind == TokenKind::Include);
                if leaves_statement_open(text) && path_to(&file.statements, part.start).is_empty() {
                    found.open_from.get_or_insert(part.start);
                }
            }
            files.extend((!found.blocks.is_empty()).then_some((id, found)));
        }
        let can_vary = !redefined.is_empty()
            || files.iter().any(|(&id, found): (_, &Conditionals)| {
                let is_in_statement = |offset| !path_to(&unit.file(id).statements, offset).is_empty();
                let cuts_statement = |block: &Span| is_in_statement(block.start) || is_in_statement(block.end);
                found.has_inactive_include || found.open_from.is_some() || found.blocks.iter().any(cuts_statement)
            });
        Conditions { unit, files, redefined, can_vary, definitions: OnceCell::new(), constant: FxHashSet::default() }
    }

    /// Whether the fix is right with all flags. `evidence` has the locations that the finding points at.
    fn holds_always(&mut self, fix: &Fix, evidence: &[Location]) -> bool {
        let edited = || fix.edits.iter().map(|edit| edit.location);
        // Flags that switch the evidence off must switch the edited text off too.
        let is_always_there =
            |&at: &Location| self.blocks_around(at).all(|block| edited().all(|edit| block.covers(edit)));
        evidence.iter().all(is_always_there)
            && (!self.can_vary || self.are_constant(edited().chain(evidence.iter().copied())))
    }

    fn blocks_around(&self, at: Location) -> impl Iterator<Item = Location> {
        let blocks = self.files.get(&at.file).into_iter().flat_map(|file| &file.blocks);
        blocks.map(move |&span| Location { span, ..at }).filter(move |block| block.covers(at))
    }

    /// Whether the statements at these locations, and the definitions that they use at any depth, are the same with all
    /// flags.
    fn are_constant(&mut self, places: impl Iterator<Item = Location>) -> bool {
        let mut pending = Vec::from_iter(places.filter_map(|at| {
            let outermost = *self.unit.nodes_at(at).first()?;
            Some(Location { span: outermost.span(), ..at })
        }));
        let mut seen = FxHashSet::default();
        while let Some(statement) = pending.pop() {
            if self.constant.contains(&statement) || !seen.insert(statement) {
                continue;
            }
            if self.varies(statement) {
                return false;
            }
            for (name, _) in names(self.unit.text(statement)).filter(|&(_, is_defined)| !is_defined) {
                if self.redefined.contains(name) {
                    return false;
                }
                pending.extend(self.definitions().get(name).into_iter().flatten());
            }
        }
        self.constant.extend(seen);
        true
    }

    /// Whether other flags give the statement another text.
    fn varies(&self, statement: Location) -> bool {
        let is_cut = |block: &Span| statement.span.touches(block.start) || statement.span.touches(block.end);
        let is_edited = self.files.get(&statement.file).is_some_and(|file| {
            file.blocks.iter().any(is_cut) || file.open_from.is_some_and(|start| start < statement.span.start)
        });
        let has_alternative = |include: Location| {
            self.blocks_around(include).next().is_some() && self.files[&include.file].has_inactive_include
        };
        is_edited || self.unit.include_chain(statement.file).any(has_alternative)
    }

    fn definitions(&self) -> &FxHashMap<&'a str, Vec<Location>> {
        self.definitions.get_or_init(|| {
            let mut definitions = FxHashMap::<_, Vec<_>>::default();
            for (file, statements) in self.unit.files().map(|(id, file)| (id, &file.statements)) {
                for outermost in statements.iter() {
                    walk_statements(std::slice::from_ref(outermost), &mut |statement| {
                        let name =
                            names(self.unit.text(Location { file, span: statement.span })).take(2).find(|it| it.1);
                        let at = Location { file, span: outermost.span };
                        name.into_iter().for_each(|(name, _)| definitions.entry(name).or_default().push(at));
                    });
                }
            }
            definitions
        })
    }
}

/// The conditional blocks among the tokens, except include guards.
fn blocks(text: &str, tokens: impl Iterator<Item = Token>) -> Vec<Span> {
    let code = Vec::from_iter(tokens.filter(|token| !token.kind.is_comment()));
    let word = |index: usize| code.get(index).map_or("", |token| &text[token.span.range()]);
    let (mut open, mut blocks) = (Vec::new(), Vec::new());
    for (index, token) in code.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Directive) {
        // When a file is included again, only the three tokens of its guard are active.
        let is_guard = || word(index + 2) == "#define" && word(index + 3) == word(index + 1) || code.len() == 3;
        match word(index) {
            "#ifdef" => open.push(Some(token.span)),
            "#ifndef" => open.push(Some(token.span).filter(|_| !is_guard())),
            "#endif" => blocks.extend(open.pop().flatten().map(|start| start.to(token.span))),
            _ => {}
        }
    }
    blocks
}

/// The identifiers of a text, each with whether a statement defines it there.
fn names(text: &str) -> impl Iterator<Item = (&str, bool)> {
    use TokenKind::*;
    let (mut previous, mut is_in_defset) = (End, false);
    tokens(text).filter(|token| !token.kind.is_comment()).filter_map(move |token| {
        // The name of a `defset` follows its type, which is a list.
        let is_defined = matches!(previous, Class | Def | Defm | Deftype | Defvar | Multiclass)
            || is_in_defset && previous == Greater;
        is_in_defset = token.kind == Defset || is_in_defset && !(is_defined && token.kind == Identifier);
        previous = token.kind;
        (token.kind == Identifier).then(|| (&text[token.span.range()], is_defined))
    })
}

fn leaves_statement_open(text: &str) -> bool {
    let kinds = Vec::from_iter(tokens(text).map(|token| token.kind).filter(|kind| !kind.is_comment()));
    let count = |brace| kinds.iter().filter(|&&kind| kind == brace).count();
    matches!(kinds.last(), Some(TokenKind::In | TokenKind::Then | TokenKind::Else))
        || count(TokenKind::LeftBrace) > count(TokenKind::RightBrace)
}
