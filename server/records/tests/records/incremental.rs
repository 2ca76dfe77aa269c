//! After any edits, resuming from a checkpoint gives what evaluating from scratch gives.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use tdlens_records::{Evaluator, Options, Records, Until};
use tdlens_syntax::{FileId, Flags, Loader, Source, Unit};

use crate::generator::{Generator, PRELUDE};
use crate::mutated::mutate;
use crate::{NEVER, evaluated, printed, seeds};

const FILES: [&str; 4] = ["root.td", "first.td", "second.td", "inner.td"];

/// Lines that change which text is read, and in what.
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
    /// Earlier states, because mending is mostly going back.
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

    fn load(&self, loader: &Loader) -> Arc<Unit> {
        let source = |(name, statements): (&&str, &Vec<String>)| {
            Arc::new(Source::new(name.into(), statements.join("\n") + "\n"))
        };
        let sources: Vec<_> = FILES.iter().zip(&self.files).map(source).collect();
        loader.load(sources[0].clone(), &Flags::default(), &sources)
    }
}

/// All that can be read from the records.
fn contents(records: &Records) -> String {
    let references: Vec<_> = records.references().map(|each| (each.location, each.target, each.role)).collect();
    let places: Vec<_> = records.defs().map(|def| (def.statement(), def.step_locations(), def.is_poisoned())).collect();
    format!("{}\n{:#?}\n{references:?}\n{places:?}", printed(records), records.diagnostics())
}

#[test]
fn incremental_equals_fresh() {
    for seed in seeds(60) {
        let (mut project, loader) = (Project::new(seed), Loader::new());
        let mut evaluator = Evaluator::new(project.load(&loader), Options { references: true });
        let mut earlier: Option<(Records, String)> = None;
        for edit in 0..25 {
            project.edit();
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
