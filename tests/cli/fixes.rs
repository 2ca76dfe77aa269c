//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::fs;
use std::process::{Command, Stdio};

use crate::sandbox::{DXIL, NONE, Run, Sandbox};

/// An unused suppression comment, which a safe fix removes.
const UNUSED: &str = "// tdlens: ignore[td-duplicate-macro]\n";

#[test]
fn unsafe_fixes_wait_to_be_asked_for() {
    let sandbox = Sandbox::new(&[("dxil.td", DXIL)]);
    sandbox.run("check --fix").exits(1).prints("--fix --unsafe-fixes mends 1 finding");
    assert_eq!(sandbox.read("dxil.td"), DXIL);

    sandbox.run("check --fix --unsafe-fixes").exits(0).prints("Fixed 1 finding in 1 file");
    sandbox.run("signatures dxil.td").prints("declare double @dx.op.makeDouble.f64(i32, i32, i32)");
    let fixed = sandbox.read("dxil.td");
    assert_eq!(sandbox.findings("--fix --unsafe-fixes"), NONE);
    assert_eq!(sandbox.read("dxil.td"), fixed);
}

#[test]
fn a_fix_keeps_line_endings_and_all_other_bytes() {
    let plain = Sandbox::new(&[("dxil.td", DXIL)]);
    plain.run("check --fix --unsafe-fixes").exits(0);
    for ending in ["\r\n", "\r"] {
        let saved = |text: &str| format!("{text}\t// caf\u{e9}  ").replace('\n', ending);
        let sandbox = Sandbox::new(&[("dxil.td", &saved(DXIL))]);
        sandbox.run("check --fix --unsafe-fixes").exits(0);
        assert_eq!(sandbox.read("dxil.td"), saved(&plain.read("dxil.td")));
    }
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_permissions_and_links_and_leaves_nothing_behind() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new(&[("real/a.td", &format!("{UNUSED}def A;\n"))]);
    fs::set_permissions(sandbox.path("real/a.td"), fs::Permissions::from_mode(0o651)).unwrap();
    symlink("real/a.td", sandbox.path("link.td")).unwrap();
    sandbox.run("check --fix link.td").exits(0);
    assert_eq!(sandbox.read("real/a.td"), "def A;\n");
    assert_eq!(fs::metadata(sandbox.path("real/a.td")).unwrap().permissions().mode() & 0o777, 0o651);
    assert!(sandbox.path("link.td").is_symlink());
    assert_eq!(fs::read_dir(sandbox.path("real")).unwrap().count(), 1);
}

#[test]
fn a_read_only_file_is_refused_before_any_is_written() {
    let sandbox = Sandbox::new(&[("a.td", UNUSED), ("b.td", UNUSED)]);
    let mut permissions = fs::metadata(sandbox.path("b.td")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("b.td"), permissions).unwrap();
    sandbox.run("check --fix").exits(2).says("cannot fix b.td: it is read-only");
    assert_eq!([sandbox.read("a.td"), sandbox.read("b.td")], [UNUSED; 2]);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
mod while_files_are_staged {
    use super::*;

    const FILES: usize = 300;

    fn staged(sandbox: &Sandbox) -> usize {
        let names = fs::read_dir(sandbox.path("")).unwrap().flatten().map(|entry| entry.file_name());
        names.filter(|name| name.to_string_lossy().starts_with(".tdlens")).count()
    }

    /// Pauses `--fix` when some files are staged and none is replaced yet. Then calls `meddle` with a function that
    /// sends a signal to the process.
    fn fix_with(meddle: impl Fn(&Sandbox, &dyn Fn(&str))) -> (Sandbox, String) {
        for _attempt in 0..50 {
            let sandbox = Sandbox::new(&[]);
            (0..FILES).for_each(|number| sandbox.write(format!("{number:03}.td"), UNUSED));
            let mut command = with_default_signals(sandbox.command("check --fix"));
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
            let id = child.id();
            let signal = |name: &str| _ = Run::of(Command::new("sh").args(["-c", &format!("kill -{name} {id}")]));
            while staged(&sandbox) == 0 && child.try_wait().unwrap().is_none() {}
            signal("STOP");
            let is_in_time = (1..FILES - 1).contains(&staged(&sandbox)) && sandbox.read("000.td") == UNUSED;
            if is_in_time {
                meddle(&sandbox, &signal);
            }
            signal("CONT");
            let output = child.wait_with_output().unwrap();
            if is_in_time {
                assert_eq!((output.status.code(), staged(&sandbox)), (Some(2), 0));
                return (sandbox, String::from_utf8(output.stderr).unwrap());
            }
        }
        panic!("the files were always written before the signal came")
    }

    #[test]
    fn a_save_is_kept() {
        let (sandbox, complaint) = fix_with(|sandbox, _| sandbox.write("000.td", "def Saved;\n"));
        assert!(complaint.contains("cannot fix 000.td: it has changed since it was read"), "{complaint}");
        assert_eq!([sandbox.read("000.td"), sandbox.read("001.td")], ["def Saved;\n", ""]);
    }

    #[test]
    fn ctrl_c_or_a_closed_terminal_changes_nothing() {
        for name in ["TERM", "HUP", "INT"] {
            let (sandbox, complaint) = fix_with(|_, signal| signal(name));
            assert!(complaint.contains("no file was changed"), "{complaint}");
            assert_eq!(sandbox.read("000.td"), UNUSED);
        }
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_works_again_once_the_files_are_written() {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;

    // The report is printed after the writing and overfills the pipe, so the process waits until it is read.
    let errors = String::from_iter((0..2000).map(|number| format!("def Broken{number} : Missing{number};\n")));
    let sandbox = Sandbox::new(&[("a.td", UNUSED), ("b.td", &errors)]);
    let mut child = with_default_signals(sandbox.command("check --fix")).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = child.stdout.take().unwrap();
    output.read_exact(&mut [0]).unwrap();
    Run::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    std::io::copy(&mut output, &mut std::io::sink()).unwrap();
    assert_eq!((child.wait().unwrap().signal(), &*sandbox.read("a.td")), (Some(libc::SIGINT), ""));
}

/// Restores the default signal handlers for the command. It would otherwise inherit the ignored signals of a test run
/// in the background or under `nohup`.
#[cfg(unix)]
fn with_default_signals(mut command: Command) -> Command {
    let reset = || {
        // SAFETY: `signal` may be called between `fork` and `exec`.
        [libc::SIGINT, libc::SIGHUP].into_iter().for_each(|signal| _ = unsafe { libc::signal(signal, libc::SIG_DFL) });
        Ok(())
    };
    // SAFETY: `reset` allocates nothing and takes no lock.
    unsafe { std::os::unix::process::CommandExt::pre_exec(&mut command, reset) };
    command
}

/// Adds an operation to the example, with `above` before it and `fields` in its body. Returns the safety of each fix
/// that the rule offers.
fn safeties(rule: &str, above: &str, fields: &str) -> Vec<String> {
    let common = "let arguments = [OverloadTy]; let result = OverloadTy;";
    let text = format!("{DXIL}\n{above}\ndef Added : DXILOp<4000, unary> {{\n{common}\n{fields}\n}}\n");
    let findings = Sandbox::new(&[("a.td", &text)]).run(&format!("check --format json --select {rule}")).entries();
    let fixes = findings.iter().flat_map(|finding| finding["fixes"].as_array().unwrap());
    fixes.map(|fix| crate::sandbox::text(fix, "safety").to_owned()).collect()
}

#[test]
fn a_fix_that_would_lose_a_comment_is_a_guess() {
    let twice =
        |comment| format!("let stages = [Stages<DXIL1_0, [all_stages]>, Stages<DXIL1_0, {comment}[all_stages]>];");
    assert_eq!(safeties("dxil-duplicate-version", "", &twice("")), ["safe"]);
    assert_eq!(safeties("dxil-duplicate-version", "", &twice("/* why */")), ["guess"]);

    // The first fix replaces the whole list, and the second only adds to a list.
    let commented =
        DXIL.replacen("[FloatTy]", "[ // Wrong.\nDoubleTy]", 1).replacen("[all_stages]", "[ // To do.\n]", 1);
    let sandbox = Sandbox::new(&[("a.td", &commented)]);
    sandbox.run("check --fix --unsafe-fixes").exits(1).prints("dxil-extra-overload");
    assert!(["// Wrong.", "// To do."].iter().all(|comment| sandbox.read("a.td").contains(comment)));
}

#[test]
fn a_fix_that_holds_only_without_some_macro_is_a_guess() {
    let safety = |above, types: &str| {
        safeties("dxil-duplicate-overload", above, &format!("let overloads = [Overloads<DXIL1_0, [{types}]>];"))
    };
    assert_eq!(safety("#ifndef OTHER\ndefvar unrelated = 1;\n#endif", "HalfTy, HalfTy"), ["safe"]);
    assert_eq!(safety("", "\n#ifndef SMALL\nHalfTy,\n#endif\nHalfTy"), ["guess"]);
    let chosen = "#ifdef WIDE\ndefvar inner = FloatTy;\n#else\ndefvar inner = HalfTy;\n#endif\ndefvar first = !if(1, inner, inner);";
    assert_eq!(safety(chosen, "first, HalfTy"), ["guess"]);
    assert_eq!(safety("#ifdef OLD\nlet Doc = \"\" in\n#endif", "HalfTy, HalfTy"), ["guess"]);
}

#[test]
fn a_fix_must_not_break_a_root_that_was_not_asked_for() {
    let other = "include \"../dxil.td\"\nassert !empty(MakeDouble.overloads), \"no overloads, please\";\n";
    let sandbox = Sandbox::new(&[("dxil.td", DXIL), ("tdlens.toml", "roots = [\"dxil.td\"]"), ("far/other.td", other)]);
    let run = sandbox.run("check --fix --unsafe-fixes dxil.td").exits(2);
    run.says("did not fix dxil.td: the result would have a new error in far/other.td");
    assert_eq!(sandbox.read("dxil.td"), DXIL);
}

#[test]
fn a_fix_that_would_break_the_build_is_not_written() {
    let guarded = format!("{DXIL}assert !empty(MakeDouble.overloads), \"no overloads, please\";\n");
    let sandbox = Sandbox::new(&[("dxil.td", &guarded), ("other.td", UNUSED)]);
    let run = sandbox.run("check --fix --unsafe-fixes --ignore td-failed-assertion").exits(2).prints("MakeDouble");
    run.says("did not fix dxil.td: the result would have a new error in dxil.td").says("no overloads, please");
    assert_eq!(sandbox.read("dxil.td"), guarded);
    assert_eq!(sandbox.read("other.td"), "");
}

#[test]
fn a_file_that_is_not_utf8_is_not_written() {
    let (sandbox, latin1) = (Sandbox::new(&[]), [b"// caf\xe9\n", UNUSED.as_bytes()].concat());
    sandbox.write("a.td", &latin1);
    sandbox.run("check --fix").exits(2).says("did not fix a.td: it is not UTF-8");
    assert_eq!(fs::read(sandbox.path("a.td")).unwrap(), latin1);
}

#[test]
fn a_shared_file_is_fixed_once() {
    let root = "include \"shared.td\"\n";
    let sandbox = Sandbox::new(&[("a.td", root), ("b.td", root), ("shared.td", "\u{feff}def A;\n")]);
    sandbox.run("check --fix").exits(0).prints("Fixed 1 finding in 1 file");
    assert_eq!(sandbox.read("shared.td"), "def A;\n");
}

#[test]
fn includes_from_elsewhere_are_not_changed() {
    let root = "include \"own.td\"\ninclude \"theirs.td\"\n";
    let sandbox = Sandbox::new(&[("src/a.td", root), ("src/own.td", UNUSED), ("sdk/theirs.td", UNUSED)]);
    assert_eq!(sandbox.findings("--fix src/a.td -Isdk"), ["sdk/theirs.td:1 td-unused-suppression"]);
    assert_eq!([sandbox.read("src/own.td"), sandbox.read("sdk/theirs.td")], ["", UNUSED]);
}

#[test]
fn findings_in_the_baseline_are_not_fixed() {
    let sandbox = Sandbox::new(&[("a.td", UNUSED)]);
    sandbox.run("check --write-baseline known.json").exits(0);
    sandbox.run("check --fix --baseline known.json").exits(0);
    assert_eq!(sandbox.read("a.td"), UNUSED);
}

#[test]
fn a_diff_changes_nothing() {
    let source = format!("def A;\r\n{UNUSED}def B;");
    let sandbox = Sandbox::new(&[("a.td", &source)]);
    let patch =
        format!("--- a.td\n+++ a.td\n@@ -1,3 +1,2 @@\n def A;\r\n-{UNUSED} def B;\n\\ No newline at end of file\n");
    assert_eq!(sandbox.run("check --diff --fix").exits(0).says("1 finding would be fixed").out, patch);
    assert!(sandbox.run("check --diff --format github").prints(&patch).out.starts_with("::stop-commands::"));
    assert_eq!(sandbox.read("a.td"), source);
}
