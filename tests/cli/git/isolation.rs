//! Git runs none of the commands that a repository has configured.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::append;
use super::work_trees::partial_clone;
use crate::sandbox::Sandbox;

/// Writes a script that creates the file `ran` when it is executed.
fn tripwire(sandbox: &Sandbox, name: &str) -> String {
    sandbox.write(name, format!("#!/bin/sh\necho \"$0\" >> '{}'\nexit 1\n", sandbox.path("ran").display()));
    fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.path(name).display().to_string()
}

#[test]
fn no_monitor_filter_driver_or_hook_runs() {
    let sandbox = partial_clone();
    let script = tripwire(&sandbox, "script");
    for hook in ["post-index-change", "reference-transaction", "pre-auto-gc"] {
        tripwire(&sandbox, &format!("clone/.git/hooks/{hook}"));
    }
    sandbox.write("clone/.git/info/attributes", "a.td filter=one diff=one\nb.td filter=t=o\n");
    let keys = "core.fsmonitor filter.one.clean filter.t=o.process diff.external diff.one.textconv diff.one.command";
    keys.split(' ').for_each(|key| _ = sandbox.git(&format!("-C clone config {key} {script}")));
    sandbox.git("-C clone config filter.one.required true");
    for name in ["clone/in/a.td", "clone/out/b.td"] {
        append(&sandbox, name, "def  New ;\n");
    }
    // An index that is no newer than the files makes Git read them.
    let index = fs::File::options().write(true).open(sandbox.path("clone/.git/index")).unwrap();
    index.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();

    sandbox.run_in("clone", "check --changed HEAD~1").exits(0).prints("Checked 3 files");
    sandbox.run_in("clone", "diff --base HEAD~1").exits(0).prints("4 records added");
    sandbox.run_in("clone", "fmt --changed HEAD~1").exits(0).says("2 of 2 files changed");
    assert!(!sandbox.path("ran").exists(), "{}", sandbox.read("ran"));
    _ = sandbox.git_command("-C clone status").output();
    assert!(sandbox.path("ran").exists());
}

#[test]
fn a_partial_clone_does_not_fetch_through_a_configured_command() {
    let sandbox = partial_clone();
    let script = tripwire(&sandbox, "script");
    sandbox.git(&format!("-C clone config remote.origin.uploadpack {script}"));
    sandbox.run_in("clone", "diff --base HEAD~1").exits(2).says("the command in `remote.origin.uploadpack`");
    sandbox.git("-C clone config --unset remote.origin.uploadpack");
    sandbox.git("-C clone config protocol.ext.allow always");
    sandbox.git(&format!("-C clone config remote.origin.url ext::{script}"));
    sandbox.run_in("clone", "diff --base HEAD~1").exits(2).says("partial clone");
    assert!(!sandbox.path("ran").exists());
}
