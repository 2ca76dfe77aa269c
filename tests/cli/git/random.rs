//! Seeded random layouts and edits. Git's own diff and `tdlens records` are the references.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use crate::sandbox::{Run, Sandbox, tdlens};

const SEEDS: u64 = 80;
/// The folders for the files: two plain ones, a hidden one, an ignored one, an excluded one and the submodule.
const FOLDERS: [&str; 6] = ["lib", "lib/deep", ".hidden", "ignored", "excluded", "sub"];

/// A repository in the folder `work`. Its roots include parts, which include each other.
struct Layout {
    sandbox: Sandbox,
    rng: Rng,
    roots: Vec<String>,
    /// The paths of the parts. A part includes only later parts, and each has an include guard.
    parts: Vec<String>,
    /// Each symbolic link, and the two files that it may point at.
    links: Vec<(String, [String; 2])>,
    next_name: usize,
}

impl Layout {
    fn new(seed: u64) -> Layout {
        let (sandbox, rng) = (Sandbox::new(&[]), Rng::with_seed(seed));
        let mut layout = Layout { sandbox, rng, roots: Vec::new(), parts: Vec::new(), links: Vec::new(), next_name: 0 };
        for index in 0..layout.rng.usize(2..7) {
            let (folder, extension) = (layout.pick(&FOLDERS), layout.pick(&["td", "td", "inc"]));
            layout.parts.push(format!("{folder}/part{index}.{extension}"));
        }
        for (index, part) in layout.parts.clone().iter().enumerate() {
            let body = layout.includes(index + 1) + &layout.defs();
            layout.write(part, &format!("#ifndef PART{index}\n#define PART{index}\n{body}#endif\n"));
        }
        for index in 0..layout.rng.usize(1..4) {
            let root = format!("{}/root{index}.td", layout.pick(&FOLDERS[..4]));
            let text = layout.includes(0) + &layout.defs() + layout.pick(&["", "\n", "\n \n"]);
            layout.write(&root, &text);
            layout.roots.push(root);
        }
        layout.write(".gitignore", "ignored\n");
        layout.write("tdlens.toml", "exclude = [\"excluded/\"]\n");
        layout.write("sub/README", "");
        layout.sandbox.commit_in("work/sub");
        layout.sandbox.git("init -q -b main work");
        layout.commit();
        layout
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn write(&self, name: &str, text: &str) {
        self.sandbox.write(format!("work/{name}"), text);
    }

    fn read(&self, name: &str) -> String {
        self.sandbox.read(&format!("work/{name}"))
    }

    fn commit(&self) {
        self.sandbox.commit_in("work/sub");
        self.sandbox.git("-C work add --force --all");
        self.sandbox.git("-C work commit -q --allow-empty -m change");
    }

    /// Include lines for some of the parts from index `first` on. A few go through a symbolic link.
    fn includes(&mut self, first: usize) -> String {
        let (mut lines, later) = (String::new(), self.parts[first..].to_vec());
        for mut name in later.clone() {
            if self.rng.usize(..6) == 0 {
                let (link, other) = (format!("link{}.td", self.links.len()), self.pick(&later));
                self.sandbox.link(&format!("work/{link}"), &name);
                self.links.push((link.clone(), [name, other]));
                name = link;
            } else if self.rng.bool() {
                continue;
            }
            lines += &format!("include \"{name}\"\n");
        }
        lines
    }

    /// Badly formatted defs. Some lines repeat, so that a diff can align them in more than one way.
    fn defs(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..self.rng.usize(1..4) {
            self.next_name += 1;
            text += &format!("def  D{} {{\n int  size=1 ;\n }}  \n", self.next_name);
            text += self.pick(&["", "\n", " //\n"]);
        }
        text
    }

    fn edit(&mut self) {
        let files = Vec::from_iter(self.parts.iter().chain(&self.roots).cloned());
        let file = self.pick(&files);
        let mut lines = Vec::from_iter(self.read(&file).split_inclusive('\n').map(String::from));
        let starts = Vec::from_iter((0..lines.len()).filter(|&index| lines[index].starts_with("def")));
        let start = self.pick(&starts);
        match self.rng.usize(..8) {
            0 => lines.insert(start, self.defs()),
            1 => lines[start + 1] = format!(" int  size={} ;\n", self.rng.u8(1..4)),
            2 => lines.insert(start, "   // A remark.  \n".into()),
            3 if starts.len() > 1 => _ = lines.drain(start..start + 3),
            4 => _ = lines.iter().position(|line| line.starts_with("include")).map(|index| lines.remove(index)),
            5 if !self.links.is_empty() => {
                let (link, [_, target]) = self.pick(&self.links.clone());
                self.sandbox.link(&format!("work/{link}"), &target);
            }
            6 => lines[start + 2] = "  }\n".into(),
            _ => {}
        }
        self.write(&file, &lines.concat());
        match self.rng.usize(..4) {
            0 => self.commit(),
            1 => _ = self.sandbox.git("-C work add --force --all"),
            _ => {}
        }
    }

    /// The records of each root, without their source locations.
    fn records(&self) -> Vec<Value> {
        let of_root = |root: &String| {
            let mut records = self.sandbox.run_in("work", &format!("records {root}")).exits(0).json();
            let objects = records.as_object_mut().unwrap().values_mut().filter_map(Value::as_object_mut);
            objects.for_each(|record| _ = record.remove("!locs"));
            records
        };
        self.roots.iter().map(of_root).collect()
    }

    fn texts(&self) -> BTreeMap<String, String> {
        self.parts.iter().chain(&self.roots).map(|file| (file.clone(), self.read(file))).collect()
    }

    /// The numbers of the lines that `git diff` shows as added, counted from 1.
    fn added_lines(&self, base: &str, file: &str) -> BTreeSet<usize> {
        let patch = self.sandbox.git(&format!("-C work diff --unified=0 {base} -- {file}"));
        let ranges = patch.lines().filter_map(|line| line.strip_prefix("@@ ")?.split(' ').nth(1));
        let numbers = |range: &str| Vec::from_iter(range.split(',').map(|number| number.parse::<usize>().unwrap()));
        ranges.map(numbers).flat_map(|it| it[0]..it[0] + it.get(1).unwrap_or(&1)).collect()
    }

    /// Runs tdlens. With `is_hook`, it gets the environment that Git gives a hook in a linked work tree.
    fn run(&self, arguments: &str, is_hook: bool) -> Run {
        let mut command = tdlens(&self.sandbox.path("work"), arguments);
        Run::of(command.envs(is_hook.then(|| ("GIT_DIR", self.sandbox.path("work/.git")))))
    }
}

#[test]
fn fmt_keeps_to_gits_diff_and_diff_misses_no_change() {
    let (mut differing, mut formatted) = (0, 0);
    for seed in 0..SEEDS {
        let mut layout = Layout::new(seed);
        let (base, before) = (layout.sandbox.git("-C work rev-parse HEAD"), layout.records());
        // The upstream branch moves on, so that ours is behind.
        layout.sandbox.git("-C work checkout -q -b upstream");
        let root = layout.roots[0].clone();
        layout.write(&root, &layout.read(&root).replace("  ", " "));
        layout.sandbox.git("-C work commit -qam tidy");
        layout.sandbox.git("-C work checkout -q main");
        (0..layout.rng.usize(1..4)).for_each(|_| layout.edit());

        let (is_hook, differs) = (layout.rng.bool(), layout.records() != before);
        let run = layout.run("diff --base upstream --exit-code", is_hook);
        assert!(run.code == 1 || run.code == 0 && !differs, "seed {seed}: {run:?}");
        differing += usize::from(differs);

        let texts = layout.texts();
        let allowed = BTreeMap::from_iter(texts.keys().map(|file| (file, layout.added_lines(&base, file))));
        layout.run("fmt --changed upstream", is_hook).exits(0);
        for (file, text) in layout.texts() {
            let mut new_lines = text.split_inclusive('\n');
            for (index, line) in texts[&file].split_inclusive('\n').enumerate() {
                let is_altered = new_lines.next() != Some(line);
                assert!(!is_altered || allowed[&file].contains(&(index + 1)), "seed {seed}: {file}:{}", index + 1);
                formatted += usize::from(is_altered);
            }
        }
    }
    assert!(differing > SEEDS as usize / 3 && formatted > SEEDS as usize / 3, "{differing}, {formatted}");
}
