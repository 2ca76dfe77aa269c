//! Measures the work that spans all roots of the checkout.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::json;
use tdlens_analysis::project::{Overrides, Project, Request, Search};

use crate::client::{Client, merged, tdlens};
use crate::cold::{run, usage};
use crate::latency::milliseconds_since;
use crate::{TBLGEN, report};

pub fn against_tblgen(checkout: &Path) {
    let theirs = tblgen_on_all_roots(checkout) / 1000.0;
    let [_, ours, _] = usage(tdlens(&["check", "."]).current_dir(checkout));
    report("Check of all roots, processor time", "s", ours / 1000.0, theirs, 0.15);

    let mut client = Client::start(checkout);
    let document = client.open(&checkout.join("llvm/include/llvm/Target/Target.td"));
    client.settled(&document);
    let start = Instant::now();
    client.ask("textDocument/rename", merged(document.at("class Register|Class<"), json!({ "newName": "Renamed" })));
    report("Rename of RegisterClass, time, against the same", "s", milliseconds_since(start) / 1000.0, theirs, 0.17);
}

pub fn formatting(checkout: &Path) {
    let files = Project::new(Overrides::default()).files_in(checkout, &Search::quiet());
    let [_, ours, _] = usage(tdlens(&["fmt", "--check"]).args(&files));
    let (_, [_, theirs, _]) = run(Command::new("clang-format-22").arg("--style=LLVM").args(&files));
    report("Formatting of all files, processor time", "s", ours / 1000.0, theirs / 1000.0, 1.0);
}

/// The processor time of llvm-tblgen for the roots that `tdlens check` checks, except those that llvm-tblgen rejects.
fn tblgen_on_all_roots(checkout: &Path) -> f64 {
    let (project, search) = (Project::new(Overrides::default()), Search::quiet());
    let files = project.files_in(checkout, &search);
    let roots = project.plan(Request { files: &files, ..Request::default() }, &search).roots.into_keys();
    let times = roots.filter_map(|root| {
        let (settings, mut command) = (project.settings(&root), Command::new(TBLGEN));
        command.arg("--null-backend").arg(&root);
        command.args(settings.include_dirs.iter().map(|folder| format!("-I{}", folder.display())));
        command.args(settings.flags.defines.iter().map(|name| format!("-D{name}")));
        let (code, [_, time, _]) = run(&mut command);
        (code == Some(0)).then_some(time)
    });
    times.sum()
}
