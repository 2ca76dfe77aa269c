//! What `check --changed`, `fmt --changed` and `diff` take for a change, on real repositories.

mod history;
mod includes;
mod isolation;
#[cfg(unix)]
mod random;
mod submodules;
mod work_trees;

use crate::sandbox::{Sandbox, text};

/// `change name` for each entry of `diff`, run in a folder.
#[track_caller]
fn differences(sandbox: &Sandbox, folder: &str, arguments: &str) -> Vec<String> {
    let run = sandbox.run_in(folder, &format!("diff --exit-code --format json {arguments}"));
    let entries = run.entries();
    run.exits(i32::from(!entries.is_empty()));
    entries.iter().map(|it| format!("{} {}", text(it, "change"), text(it, "name"))).collect()
}

fn append(sandbox: &Sandbox, name: &str, text: &str) {
    sandbox.write(name, sandbox.read(name) + text);
}
