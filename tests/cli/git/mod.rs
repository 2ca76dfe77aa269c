//! Tests, on real repositories, what `check --changed`, `fmt --changed` and `diff` treat as changed.

mod history;
mod includes;
mod isolation;
#[cfg(unix)]
mod random;
mod submodules;
mod work_trees;

use crate::sandbox::{Sandbox, text};

/// Runs `diff` in a folder, and lists its entries as `change name`.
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
