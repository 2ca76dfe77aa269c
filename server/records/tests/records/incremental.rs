//! Taking over from an earlier text or another root gives what evaluating from scratch gives.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use tdlens_records::{Evaluator, Options, Records, Role, Until, Value};
use tdlens_syntax::{FileId, Flags, Loader, Source, Token, TokenKind, Unit, tokens};

use crate::generator::{Generator, PRELUDE};
use crate::mutated::mutate;
use crate::{NEVER, evaluated, printed, seeds};

const FILES: [&str; 4] = ["root.td", "first.td", "second.td", "inner.td"];

/// Directives and includes that change which text is read, and in which context.
const STRUCTURE: [&str; 14] = [
    "include \"first.td\"",
    "include \"second.td\"",
    "include \"inner.td\"",
    "include \"missing.td\"",
    "#define ON",
    "#ifdef ON\ndef on;\n#else\ndef off;\n#endif",
    "#ifndef ON\ninclude \"inner.td\"\n#endif",
    "let v = 5 in {\ndef : Base<0>;\ndefvar local = 1;\ndef : Derived<local>;\n}",
    "defset list<Base> set = {\ndef member : Base<3>;\ndef : Base<4>;\n}",
    "foreach round = [1] in {\ninclude \"inner.td\"\n}",
    "let s = \"outer\" in {\ninclude \"inner.td\"\n}",
    "class Later;\nclass Early : Later;\ndef early : Early;",
    "class Later : Base<9>;",
    "dump \"here\";",
];

struct Project {
    rng: Rng,
    generator: Generator,
    /// Each file as a list of statements.
    files: [Vec<String>; 4],
    /// Earlier states to return to, because a user mostly fixes a mistake by undoing it.
    history: Vec<[Vec<String>; 4]>,
}

impl Project {
    fn new(seed: u64) -> Project {
        let mut generator = Generator::new(seed, 22 + seed as u32 % 3);
        let mut some = |count| (0..count).map(|_| generator.top_level()).collect::<Vec<_>>();
        let (first, second) = ([vec![PRELUDE.into()], some(3)].concat(), some(3));
        let root = [vec![STRUCTURE[0].into(), STRUCTURE[1].into(), STRUCTURE[7].into()], some(4)].concat();
        let files = [root, first, second, vec!["def : Base<7>;".into()]];
        Project { rng: Rng::with_seed(seed), generator, files, history: Vec::new() }
    }

    fn edit(&mut self) {
        self.history.push(self.files.clone());
        let (kind, file) = (self.rng.u8(..10), self.rng.usize(..FILES.len()));
        let statements = &mut self.files[file];
        let at = self.rng.usize(..=statements.len());
        match kind {
            0..3 => self.files = self.history[self.history.len().saturating_sub(self.rng.usize(2..5))].clone(),
            3 if at < statements.len() => _ = statements.remove(at),
            4..7 if at < statements.len() => statements[at] = mutate(&statements[at], &mut self.rng),
            7 => statements.insert(at, self.generator.top_level()),
            // A file includes only later ones, so there are no cycles.
            _ => statements
                .insert(at, STRUCTURE[self.rng.usize(if file == 3 { 11 } else { file }..STRUCTURE.len())].into()),
        }
    }

    /// Puts comments and white space between tokens, or takes them out again.
    fn edit_layout(&mut self) {
        const FILLERS: [&str; 4] = ["  ", "\t", " /* a */ ", " // b\n"];
        for statement in self.files.iter_mut().flatten().filter(|it| !it.contains("#if") && !it.contains("#define")) {
            let starts: Vec<_> = tokens(statement).map(|token| token.span.start as usize).collect();
            match self.rng.u8(..4) {
                0 => *statement = statement.replace("/* a */", ""),
                1 => self
                    .rng
                    .choice(starts)
                    .into_iter()
                    .for_each(|at| statement.insert_str(at, FILLERS[self.rng.usize(..4)])),
                _ => {}
            }
        }
    }

    /// Adds statements to the root, as far as they have no error.
    fn grow(&mut self, loader: &Loader) {
        self.files[1].truncate(1);
        self.files[2].clear();
        self.files[0].truncate(3);
        for _ in 0..24 {
            self.files[0].push(self.generator.top_level());
            if evaluated(self.load(loader)).has_errors() {
                self.files[0].pop();
            }
        }
    }

    /// Replaces a token by another that may fit there, as a user does to change a value. Returns the position of the
    /// edit.
    fn edit_token(&mut self) -> Option<(&'static str, u32)> {
        let file = self.rng.usize(..3 * FILES.len()).saturating_sub(2 * FILES.len());
        let at = self.rng.choice(0..self.files[file].len())?;
        let statement = &self.files[file][at];
        let all: Vec<_> = tokens(statement).collect();
        let is_value = |token: &&Token| {
            matches!(token.kind, TokenKind::StringLiteral | TokenKind::Integer | TokenKind::Identifier)
        };
        let old = self.rng.choice(Vec::from_iter(all.iter().filter(is_value)))?;
        let other = self.rng.choice(Vec::from_iter(all.iter().filter(|it| it.kind == old.kind)))?;
        let new = match old.kind {
            TokenKind::StringLiteral => format!("\"{}\"", "x".repeat(self.rng.usize(..4))),
            TokenKind::Integer => self.rng.u8(..12).to_string(),
            _ => statement[other.span.range()].to_owned(),
        };
        self.files[file][at].replace_range(old.span.range(), &new);
        let before: usize = self.files[file][..at].iter().map(|it| it.len() + 1).sum();
        Some((FILES[file], before as u32 + old.span.start))
    }

    fn load(&self, loader: &Loader) -> Arc<Unit> {
        self.load_root(loader, None)
    }

    fn load_root(&self, loader: &Loader, other_root: Option<&str>) -> Arc<Unit> {
        let source = |(name, statements): (&&str, &Vec<String>)| {
            Arc::new(Source::new(name.into(), statements.join("\n") + "\n"))
        };
        let sources: Vec<_> = FILES.iter().zip(&self.files).map(source).collect();
        let root = other_root.map(|text| Arc::new(Source::new("other.td".into(), text.into())));
        loader.load(root.unwrap_or(sources[0].clone()), &Flags::default(), &sources)
    }
}

/// All that can be read from the records.
fn contents(records: &Records) -> String {
    let references: Vec<_> = records.references().map(|each| (each.location, each.target, each.role)).collect();
    let places: Vec<_> = records.defs().map(|def| (def.statement(), def.step_locations(), def.is_poisoned())).collect();
    let fields = records.defs().flat_map(|def| def.fields().into_iter().map(move |field| (def, field.name)));
    let traces: Vec<_> = fields.map(|(def, name)| def.trace(name).map(|it| (it.location(), it.binding()))).collect();
    let declarations = (records.classes().map(|it| it.location()))
        .chain(records.multiclasses().map(|it| it.location()))
        .chain(records.globals().map(|it| it.location))
        .chain(records.lookups().map(|(_, at)| at));
    // What still has variables in it may take megabytes to print.
    let known = |value| Some(value).filter(|it: &Value<'_>| !it.is_pending());
    let values = records.references().filter(|each| each.role == Role::Declaration);
    let values = values.map(|each| Vec::from_iter(records.values_of(each.target).into_iter().map(known)));
    let rounds = Vec::from_iter(records.defs().flat_map(|def| def.chain()).map(|step| step.description));
    let arguments = records.defs().flat_map(|def| def.parents().into_iter().map(move |class| def.argument(class, 0)));
    let arguments = arguments.map(|argument| argument.and_then(known));
    let rest = (references, places, traces, Vec::from_iter(declarations), Vec::from_iter(values));
    let rest = (rest, rounds, Vec::from_iter(arguments));
    format!("{}\n{:#?}\n{rest:?}", printed(records), records.diagnostics())
}

#[test]
fn incremental_equals_fresh() {
    for seed in seeds(60) {
        let (mut project, loader) = (Project::new(seed), Loader::new());
        let mut evaluator = Evaluator::new(project.load(&loader), Options { references: true });
        let mut earlier: Option<(Records, String)> = None;
        for edit in 0..25 {
            project.edit();
            if project.rng.bool() {
                project.edit_layout();
            }
            let unit = project.load(&loader);
            evaluator.update(unit.clone());
            let file = FileId(project.rng.u32(..unit.files().count() as u32));
            match project.rng.u8(..5) {
                0 => _ = evaluator.run(Until::End, &AtomicBool::new(true)),
                1 => assert!(evaluator.run(Until::Past(file, project.rng.u32(..400)), &NEVER)),
                2 => assert!(evaluator.run(Until::EndOf(file), &NEVER) && evaluator.reached(file) == u32::MAX),
                _ => {}
            }
            // Sometimes the next edit comes first.
            if project.rng.u8(..4) == 0 {
                continue;
            }
            assert!(evaluator.run(Until::End, &NEVER) && evaluator.is_complete());
            let (snapshot, fresh) = (evaluator.snapshot(), contents(&evaluated(project.load(&Loader::new()))));
            assert!(contents(&snapshot) == fresh, "seed {seed}, edit {edit}: {:#?}", project.files);
            if let Some((old, as_it_was)) = earlier.replace((snapshot, fresh)) {
                assert!(contents(&old) == as_it_was, "seed {seed}, edit {edit}: a snapshot changed");
            }
        }
    }
}

#[test]
fn an_edit_of_comments_and_white_space_evaluates_nothing_and_moves_every_location() {
    for seed in seeds(60) {
        let (mut project, loader) = (Project::new(seed), Loader::new());
        (0..seed % 8).for_each(|_| project.edit());
        let mut evaluator = Evaluator::new(project.load(&loader), Options { references: true });
        // Where the parser resumes after an error depends on the layout.
        let is_well_formed = project.load(&loader).diagnostics().is_empty();
        for edit in 0..5 {
            assert!(evaluator.run(Until::End, &NEVER));
            project.edit_layout();
            evaluator.update(project.load(&loader));
            assert!(evaluator.is_complete() || !is_well_formed, "seed {seed}, edit {edit}: {:#?}", project.files);
            assert!(evaluator.run(Until::End, &NEVER));
            let fresh = contents(&evaluated(project.load(&Loader::new())));
            assert!(contents(&evaluator.snapshot()) == fresh, "seed {seed}, edit {edit}: {:#?}", project.files);
        }
    }
}

#[test]
fn amended_equals_fresh() {
    let mut amended = 0;
    for seed in seeds(100) {
        let (mut project, loader) = (Project::new(seed), Loader::new());
        project.grow(&loader);
        (0..seed % 3 / 2).for_each(|_| project.edit());
        let mut evaluator = Evaluator::new(project.load(&loader), Options { references: true });
        for edit in 0..40 {
            assert!(evaluator.run(Until::End, &NEVER));
            let (earlier, files) = (evaluator.snapshot(), project.files.clone());
            // The second keystroke comes before the evaluator has caught up.
            for _ in 0..2 {
                if project.rng.u8(..4) == 0 {
                    project.edit_layout();
                }
                let Some((path, offset)) = project.edit_token() else { continue };
                let unit = project.load(&loader);
                evaluator.update(unit.clone());
                assert!(unit.find(path.as_ref()).is_none_or(|file| evaluator.run(Until::Past(file, offset), &NEVER)));
                if let Some(records) = evaluator.amend(&earlier) {
                    let fresh = contents(&evaluated(project.load(&Loader::new())));
                    assert!(contents(&records) == fresh, "seed {seed}, edit {edit}: {files:#?} {:#?}", project.files);
                    amended += 1;
                }
            }
            project.files = files;
            evaluator.update(project.load(&loader));
        }
    }
    assert!(amended > 50, "only {amended} edits were amended");
}

#[test]
fn an_edit_is_amended_unless_a_later_statement_can_tell() {
    let is_amended = |statement: &str, later: &str, [old, new]: [&str; 2]| {
        let start = "class C<string text> { string s = text; list<C> l = []; }\nclass D : C<\"\">;\n\
            multiclass M<string text> { def a : C<text>; def b : C<\"b\">; foreach i = [1] in def c#i : D; }\n\
            multiclass Each<list<int> all> { foreach i = all in def : D; }\ndef p : D;\ndef q : D;\n";
        let end = "foreach i = 0...9 in def : D;";
        let unit =
            |value| Unit::from_texts(&[("a.td", &format!("{start}{}\n{later}\n{end}", statement.replace('@', value)))]);
        let mut evaluator = Evaluator::new(unit(old), Options { references: true });
        assert!(evaluator.run(Until::End, &NEVER));
        let earlier = evaluator.snapshot();
        evaluator.update(unit(new));
        assert!(evaluator.run(Until::Past(FileId::ROOT, start.len() as u32), &NEVER));
        let amended = evaluator.amend(&earlier);
        amended.inspect(|records| assert_eq!(contents(records), contents(&evaluated(unit(new))))).is_some()
    };
    let strings = ["\"old\"", "\"newer\""];
    assert!(is_amended("def x : C<@>;", "def y : D { let l = [x]; }", strings));
    assert!(is_amended("defm x : M<@>;", "def y : C<xb.s>;", strings));
    assert!(is_amended("foreach t = [@, \"t\"] in def : C<t>;", "", strings));
    assert!(is_amended("def x : D { let l = [@]; bit own = 1; }", "def y { bit b = !isa<C>(x); }", ["p", "q"]));

    assert!(!is_amended("defm x : M<@>;", "def y : C<xa.s>;", strings));
    assert!(!is_amended("def x : C<@>;", "def y : C<!repr(x)>;", strings));
    assert!(!is_amended("def x : C<@>;", "class Later<C c> : C<c.s>;\ndef y : Later<x>;", strings));
    assert!(!is_amended("def x : C<@>;", "def y : Missing;", strings));
    assert!(!is_amended("def x#@ : D;", "", strings));
    assert!(!is_amended("def x : D { let l = [C<@>]; }", "def y : D { let l = [C<\"old\">]; }", strings));
    assert!(!is_amended("defvar x = @;", "def y : C<x>;", strings));
    assert!(!is_amended("def x { @ f; }", "", ["int", "bit"]));
    assert!(!is_amended("def x : D { assert @, \"no\"; }", "", ["1", "0"]));
    assert!(!is_amended("defm x : Each<[@]>;", "defm y : Each<[2]>;", ["2", "3"]));
}

#[test]
fn an_edit_that_is_undone_before_its_pass_ends_is_not_replayed() {
    let unit = |first: &str| Unit::from_texts(&[("a.td", &format!("class {first};\ndef a : C;\ndef b : C;\n"))]);
    let mut evaluator = Evaluator::new(unit("C"), Options { references: true });
    assert!(evaluator.run(Until::End, &NEVER));
    let earlier = evaluator.snapshot();
    evaluator.update(unit("Cq"));
    assert!(evaluator.amend(&earlier).is_none());
    evaluator.update(unit("  C"));
    assert_eq!(contents(&evaluator.amend(&earlier).unwrap()), contents(&evaluated(unit("  C"))));
}

#[test]
fn a_shared_prefix_equals_an_unshared_one() {
    for seed in seeds(60) {
        let (mut project, loader) = (Project::new(seed), Loader::new());
        (0..seed % 12).for_each(|_| project.edit());
        let own = project.generator.top_level();
        let roots = [
            Some(format!("include \"root.td\"\n{own}\n")),
            Some(format!("// Another.\ninclude \"first.td\"\n{own}\ninclude \"second.td\"\n")),
            Some(format!("{}\ninclude \"second.td\"\n", project.files[1].join("\n\n"))),
            Some("include \"first.td\"\ninclude \"first.td\"\n".into()),
            Some("#define ON\ninclude \"root.td\"\n".into()),
            None,
        ];
        let mut last = evaluated(project.load(&loader));
        for round in 0..12 {
            let (root, as_it_was) = (roots[project.rng.usize(..roots.len())].as_deref(), contents(&last));
            let evaluator = Evaluator::sharing(project.load_root(&loader, root), Options { references: true }, [&last]);
            let (shared, fresh) = (evaluator.finish(&NEVER), evaluated(project.load_root(&Loader::new(), root)));
            assert!(contents(&shared) == contents(&fresh), "seed {seed}, round {round}: {root:?} {:#?}", project.files);
            assert!(contents(&last) == as_it_was, "seed {seed}, round {round}: the other root changed");
            last = shared;
        }
    }
}

#[test]
fn a_root_takes_over_a_file_that_another_includes_deeper_down() {
    let library = [("target.td", "include \"base.td\"\ndef t : C;"), ("base.td", "class C;\ndef b : C;")];
    let unit = |root| Unit::from_texts(&[("root.td", root), library[0], library[1]]);
    let (target, unrelated) = (evaluated(unit("include \"target.td\"")), evaluated(unit("def other;")));
    let evaluator = Evaluator::sharing(
        unit("include \"base.td\"\ndef own : C;"),
        Options { references: true },
        [&target, &unrelated],
    );
    let records = evaluator.snapshot();
    let defs: Vec<_> = records.defs().map(|def| (def.name().into_owned(), def.location().file)).collect();
    assert_eq!(defs, [("b".to_owned(), FileId(1))]);
    assert_eq!(target.def("b").unwrap().location().file, FileId(2));
}

#[test]
fn an_edit_resumes_at_its_own_statement_even_inside_a_let() {
    let text = |last: &str| format!("class C {{ int v; }}\nlet v = 1 in {{\ndef a : C;\ndef {last} : C;\n}}\ndef z;\n");
    let unit = |last: &str| Unit::from_texts(&[("a.td", &text(last))]);
    let mut evaluator = Evaluator::new(unit("b"), Options::default());
    assert!(evaluator.run(Until::End, &NEVER));

    evaluator.update(unit("other"));
    let edited = text("other").find("def other").unwrap() as u32;
    assert_eq!(evaluator.reached(FileId::ROOT), edited);
    assert!(evaluator.run(Until::Past(FileId::ROOT, edited), &NEVER));
    let records = evaluator.snapshot();
    assert_eq!(records.defs().map(|def| def.name().into_owned()).collect::<Vec<_>>(), ["a", "other"]);
    assert_eq!(records.def("other").unwrap().get("v").unwrap().as_int(), Some(1));
    assert!(!records.is_complete());
}
