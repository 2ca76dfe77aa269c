//! Tests the comparison of an OpenCL table with its header, in both directions. Clang verifies the text that tdlens
//! writes into either file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::llvm::checkout;
use crate::sandbox::{OPENCL, Sandbox, text};

const TABLE: &str = "clang/lib/Sema/OpenCLBuiltins.td";
const CHECK: &str = "check table.td --opencl-header opencl-c.h";
const MACROS: &str = "#define __ovld __attribute__((overloadable))\n#define __cnfn __attribute__((const))\n\
                      #define __purefn __attribute__((pure))\n#define __conv __attribute__((convergent))\n";

fn example_with_header() -> (Sandbox, String) {
    let sandbox = Sandbox::new(&[("table.td", OPENCL)]);
    let header = MACROS.to_owned() + &sandbox.run("signatures table.td --format header").exits(0).out;
    sandbox.write("opencl-c.h", &header);
    (sandbox, header)
}

#[test]
fn the_header_format_is_what_check_expects() {
    let (sandbox, header) = example_with_header();
    assert_eq!(findings(&sandbox), [""; 0]);
    assert!(header.contains("float __ovld __purefn vload_half(size_t, const half *);"), "{header}");
}

#[test]
fn a_mistake_in_the_header_is_reported_there() {
    let (sandbox, header) = example_with_header();
    let right = header.lines().find(|line| line.starts_with("uint4 __ovld __cnfn popcount")).unwrap();
    for (wrong, rule) in [
        (right.replace("__ovld ", ""), "opencl-not-overloadable"),
        (right.replace("__cnfn ", ""), "opencl-header-attributes"),
        (right.replacen("uint4", "int4", 1), "opencl-header-result"),
        (right.replace("(uint4", "(unit4"), "opencl-not-in-header"),
        (right.replace(';', ""), "opencl-unreadable-header"),
    ] {
        sandbox.write("opencl-c.h", header.replace(right, &wrong));
        let [finding] = &sandbox.run("check opencl-c.h --format json").entries()[..] else { panic!("{wrong}") };
        assert_eq!([text(finding, "rule"), text(finding, "file")], [rule, "opencl-c.h"]);
        assert_eq!(finding["line"], header.lines().position(|line| line == right).unwrap() + 1);
        assert_eq!(finding["related"][0]["file"], "table.td");
    }
    Sandbox::new(&[("opencl-c.h", &header)]).run("check opencl-c.h").exits(2).says("found no OpenCL table");
}

#[test]
fn a_finding_shows_each_line_once() {
    let (sandbox, header) = example_with_header();
    sandbox.write("opencl-c.h", header.lines().filter(|it| !it.contains("popcount")).collect::<Vec<_>>().join("\n"));
    let out = sandbox.run(CHECK).out;
    assert_eq!((out.matches("Builtin<\"popcount\"").count(), out.matches("also `").count()), (1, 8), "{out}");
}

#[test]
fn signatures_are_chosen_by_pattern_and_extension() {
    let sandbox = Sandbox::new(&[("table.td", OPENCL)]);
    let names = |flags: &str| {
        let entries = sandbox.run(&format!("signatures table.td --format json {flags}")).exits(0).entries();
        BTreeSet::from_iter(entries.iter().map(|it| text(it, "record").to_owned()))
    };
    assert_eq!(names("--name *count,vload_hal?"), BTreeSet::from(["popcount".into(), "vload_half".into()]));
    assert_eq!(
        names("--extension __opencl_c_generic_address_space --name v*,cos"),
        BTreeSet::from(["vload_half".into(), "vstore_half".into()])
    );
    let misspelt = "unknown extension `cl_khr_fp61`; did you mean `cl_khr_fp16`?";
    sandbox.run("signatures table.td --extension cl_khr_fp61").exits(2).says(misspelt);
    sandbox.run("signatures table.td --cl-ext=-cl_khr_fp61").exits(0).says(misspelt);
    sandbox.run("signatures table.td --name [a").exits(2).says("[a");
}

const LIST: &str = "clang/include/clang/Basic/OpenCLExtensions.def";
const BASE: &str = "clang/lib/Headers/opencl-c-base.h";

/// A committed checkout whose table is the example plus one builtin. The checkout defines every macro that the table
/// uses.
fn checkout_with_macros() -> Sandbox {
    let turn = "let Extension = FunctionExtension<\"cl_acme_turn\"> in def : Builtin<\"turn\", [Int, Int]>;\n";
    let sandbox = Sandbox::new(&[(TABLE, &format!("{OPENCL}{turn}"))]);
    let entries = sandbox.run(&format!("signatures {TABLE} --format json")).exits(0).entries();
    let names = entries.iter().flat_map(|it| it["extensions"].as_array().unwrap()).map(|it| it.as_str().unwrap());
    let names = BTreeSet::from_iter(names.filter(|&name| name != "cl_acme_turn"));
    sandbox.write(LIST, String::from_iter(names.iter().map(|name| format!("OPENCL_EXTENSION({name}, true, 100)\n"))));
    sandbox.write(BASE, "#if __OPENCL_C_VERSION__ >= 200\n#define cl_acme_turn 1\n#endif\n");
    sandbox.commit();
    sandbox
}

#[test]
fn signatures_say_why_the_checkout_hides_a_function() {
    let sandbox = checkout_with_macros();
    let run = |version: &str| sandbox.run(&format!("signatures {TABLE} --name turn --cl-std {version}"));
    run("1.2").exits(0).says("`int turn(int)` needs `cl_acme_turn`, which opencl-c-base.h:2 defines only from 2.0");
    run("CL3.1").exits(0).prints("int turn(int);");
    run("3.2").exits(2).says("expected one of 1.0, 1.1, 1.2, 2.0, 3.0, 3.1");
}

#[test]
fn an_edit_of_the_checkouts_macros_is_a_change() {
    for (file, text) in [(LIST, "OPENCL_EXTENSION(cl_other, true, 100)\n"), (BASE, "#define OTHER\n")] {
        let sandbox = checkout_with_macros();
        assert_eq!(sandbox.findings(TABLE), [""; 0]);
        sandbox.write(file, text);
        for arguments in ["--changed HEAD", file, &format!("--all-roots {file}")] {
            let findings = sandbox.findings(arguments);
            let is_undefined = |it: &String| it.starts_with(TABLE) && it.ends_with("opencl-undefined-extension");
            assert!(!findings.is_empty() && findings.iter().all(is_undefined), "{arguments}: {findings:?}");
        }
        sandbox.run("diff --base HEAD").prints("callable_from");
    }
    let sandbox = checkout_with_macros();
    fs::remove_file(sandbox.path(BASE)).unwrap();
    sandbox.run("diff --base HEAD").prints("callable_from");
}

/// Edits the table in a copy of Clang 24's files, and returns the messages of one rule.
fn messages_for_clang_24(old: &str, new: &str, rule: &str) -> Vec<String> {
    let sandbox = Sandbox::copy_of(&checkout().with_file_name("clang-24"));
    sandbox.write(TABLE, sandbox.read(TABLE).replacen(old, new, 1));
    let entries = sandbox.run(&format!("check {TABLE} --format json --select {rule}")).entries();
    entries.iter().map(|it| text(it, "message").to_owned()).collect()
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn one_cause_in_clang_24_is_one_finding_with_the_whole_count() {
    let messages =
        messages_for_clang_24("TypeList<[Float, Double, Half]>", "TypeList<[Float, Double]>", "opencl-not-in-table");
    let of_half: Vec<_> = messages.iter().filter(|it| it.contains("lacks `half")).collect();
    assert!(matches!(of_half[..], [only] if only.ends_with("(likewise 461 more overloads)")), "{of_half:#?}");
    let messages = messages_for_clang_24("", "", "opencl-header-attributes");
    assert!(matches!(&messages[..], [only] if only.ends_with("(likewise 11 more overloads)")), "{messages:#?}");
    let messages = messages_for_clang_24("", "", "opencl-merged-names");
    assert!(matches!(&messages[..], [only] if only.ends_with("24 overloads of `float` and `double`")), "{messages:#?}");
}

pub fn clang_includes() -> PathBuf {
    let output = Command::new("clang-22").arg("-print-resource-dir").output().unwrap();
    Path::new(String::from_utf8(output.stdout).unwrap().trim()).join("include")
}

fn clang(standard: &str, flags: &str, file: &Path) -> Result<String, String> {
    let mut clang = Command::new("clang-22");
    clang.args(["-cc1", "-triple", "spir64", "-x", "cl", &format!("-cl-std={standard}")]).args(flags.split(' '));
    let output = clang.arg("-internal-isystem").arg(clang_includes()).arg(file).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[track_caller]
fn assert_clang_accepts(header: &Path) {
    // Images stay on, because Clang's own header takes them for granted on SPIR.
    let with_everything = ["CL1.2", "CL2.0", "CL3.0", "CLC++1.0", "CLC++2021"].map(|standard| (standard, "+all"));
    for (standard, switches) in with_everything
        .into_iter()
        .chain([("CL3.0", "-all,+__opencl_c_images"), ("CL3.0", "-cl_khr_int64_base_atomics")])
    {
        clang(standard, &format!("-ferror-limit 3 -fsyntax-only -cl-ext={switches}"), header)
            .unwrap_or_else(|errors| panic!("{standard} {switches}: {errors}"));
    }
}

/// Copies of LLVM's table and Clang's header, and the number of findings in them.
fn real_files() -> (Sandbox, String, String, usize) {
    let [table, header] =
        [checkout().join(TABLE), clang_includes().join("opencl-c.h")].map(|it| fs::read_to_string(it).unwrap());
    let sandbox = Sandbox::new(&[("table.td", &table), ("opencl-c.h", &header)]);
    let known = findings(&sandbox).len();
    (sandbox, table, header, known)
}

fn findings(sandbox: &Sandbox) -> Vec<String> {
    let entries = sandbox.run(&format!("{CHECK} --format json")).entries();
    entries.iter().map(|it| format!("{} {}: {}", it["line"], it["rule"], it["message"])).collect()
}

#[track_caller]
fn fix_and_count(sandbox: &Sandbox, rule: &str, known: usize) {
    assert!(findings(sandbox).len() > known);
    sandbox.run(&format!("{CHECK} --select {rule} --fix --unsafe-fixes")).exits(0);
    let left = findings(sandbox);
    assert!(left.len() <= known, "{left:#?}");
}

#[test]
#[ignore = "needs TDLENS_LLVM and clang-22"]
fn the_fixes_give_the_header_its_families_back() {
    let (sandbox, _, header, known) = real_files();
    let families = " acos( fract( ctz( vload_half vstore4( convert_uchar work_group_ sub_group_shuffle atomic_fetch_add \
                    atom_xor( get_image_width( async_work_group_copy( get_work_dim( popcount( dot( wait_group_events(";
    let is_lost = |line: &str| {
        line.contains("__ovld")
            && line.ends_with(");")
            && families.split_whitespace().any(|it| line.contains(&format!(" {it}")))
    };
    sandbox.write("opencl-c.h", header.lines().filter(|line| !is_lost(line)).collect::<Vec<_>>().join("\n"));
    fix_and_count(&sandbox, "opencl-not-in-header", known);
    assert_clang_accepts(&sandbox.path("opencl-c.h"));
}

#[test]
#[ignore = "needs TDLENS_LLVM and clang-22"]
fn clang_accepts_the_whole_table_in_the_header_format() {
    let (sandbox, ..) = real_files();
    let prototypes = sandbox.run("signatures table.td --format header").exits(0).out;
    sandbox.write("opencl-c.h", format!("#include \"opencl-c-base.h\"\n{MACROS}{prototypes}"));
    assert_clang_accepts(&sandbox.path("opencl-c.h"));
    let mut differences = findings(&sandbox);
    differences.retain(|it| it.contains("opencl-header") || it.contains("opencl-not"));
    // The table's own defects: it offers `atomic_uintptr_t` where there are no 64-bit atomics, and generic pointers to
    // half atomics where there is no generic address space.
    assert!(
        matches!(&differences[..], [first, second] if first.contains("atomic_uintptr_t") && second.contains("__generic atomic_half")),
        "{differences:#?}"
    );
}

#[test]
#[ignore = "needs TDLENS_LLVM, clang-22 and clang-tblgen-22"]
fn the_fixes_give_the_table_its_families_back() {
    let (sandbox, table, _, known) = real_files();
    let prototypes = || {
        let mut tblgen = Command::new("clang-tblgen-22");
        let output = tblgen.arg("--gen-clang-opencl-builtin-header").arg(sandbox.path("table.td")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        BTreeSet::from_iter(
            String::from_utf8(output.stdout).unwrap().lines().filter(|it| it.contains("__ovld")).map(String::from),
        )
    };
    let before = prototypes();
    let lost = [
        "acos",
        "ldexp",
        "upsample",
        "frexp",
        "ctz",
        "mad24",
        "work_group_all",
        "get_image_depth",
        "atom_xor",
        "sub_group_shuffle_up",
        "get_work_dim",
        "prefetch",
        "select",
    ];
    let without = |table: String, name: &&str| {
        let table = table.replace(&format!("def : Builtin<\"{name}\""), &format!("def : Lost<\"{name}\""));
        let table = table.replace(&format!("\"{name}\", \""), "\"").replace(&format!(", \"{name}\""), "");
        table.replace(&format!("[\"{name}\"]"), "[]<string>")
    };
    let lost_class = "class Lost<string n, list<Type> s, list<bit> a = []> { list<Type> s2 = s; list<bit> a2 = a; string n2 = n; \
                      FunctionExtension Extension; Version MinVersion; Version MaxVersion; }\nclass Builtin<";
    sandbox.write("table.td", lost.iter().fold(table, without).replacen("class Builtin<", lost_class, 1));
    fix_and_count(&sandbox, "opencl-not-in-table", known);
    assert_eq!(Vec::from_iter(before.difference(&prototypes())), [""; 0]);
    let fixed = sandbox.read("table.td");
    assert!(fixed.contains("\ndef : Builtin<\"acos\", [FGenTypeN, FGenTypeN], Attr.Const>;\n"));
}

#[test]
#[ignore = "needs TDLENS_LLVM and clang-22"]
fn switches_drop_what_they_drop_in_clang() {
    let (sandbox, table, ..) = real_files();
    sandbox.write("empty.cl", "");
    let needs = |flags: &str| -> BTreeSet<Vec<String>> {
        let entries = sandbox.run(&format!("signatures table.td --format json {flags}")).exits(0).entries();
        entries.iter().map(|it| serde_json::from_value(it["extensions"].clone()).unwrap()).collect()
    };
    // Each guard of the table gets a probe function of its own, so that neither merged overloads nor a type's own
    // condition can hide the guard.
    let probe = |(number, macros): (usize, &Vec<String>)| {
        let extension = macros.join(" ");
        format!("let Extension = FunctionExtension<\"{extension}\"> in def : Builtin<\"probe{number}\", [Int]>;\n")
    };
    sandbox.write("table.td", table + &String::from_iter(needs("--name *").iter().enumerate().map(probe)));
    for version in ["1.2", "2.0", "3.0"] {
        let everything = needs(&format!("--name probe* --cl-std {version} --cl-ext=+all"));
        for switches in [
            "-all",
            "-all,+cl_khr_fp16",
            "-all,+cl_khr_subgroups",
            "+all,-cl_khr_fp16",
            "+all,-cl_khr_mipmap_image",
            "+all,-cl_ext_float_atomics",
            "+all,-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue",
            "-all,+__opencl_c_generic_address_space",
        ] {
            let flags = format!("-E -dM -finclude-default-header -fdeclare-opencl-builtins -cl-ext={switches}");
            let macros = clang(&format!("CL{version}"), &flags, &sandbox.path("empty.cl")).unwrap();
            let holds = |list: &&Vec<String>| list.iter().all(|name| macros.contains(&format!("#define {name} ")));
            let ours = needs(&format!("--name probe* --cl-std {version} --cl-ext={switches}"));
            let wrong = ours.iter().filter(|list| !holds(list));
            let lacking = everything.iter().filter(holds).filter(|list| !ours.contains(*list));
            assert_eq!(wrong.chain(lacking).next(), None, "{version} {switches}");
        }
    }
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn a_relative_of_the_table_is_held_to_its_own_declarations() {
    let table =
        fs::read_to_string(checkout().with_file_name("intel-llvm").join("clang/lib/Sema/SPIRVBuiltins.td")).unwrap();
    let sandbox = Sandbox::new(&[("table.td", &table), ("opencl-c.h", "int f(int);")]);
    let [set_twice, finding] = &findings(&sandbox)[..] else { panic!("{:#?}", findings(&sandbox)) };
    assert!(set_twice.starts_with("186 \"td-duplicate-let\": \"`AccessQualifier`"), "{set_twice}");
    assert!(finding.starts_with("847 \"opencl-duplicate-overload\""), "{finding}");
    let text = sandbox.run("signatures table.td --name __spirv_ocl_frexp --type float").out;
    for space in ["__sycl_global ", "__sycl_local ", "__sycl_private ", "__generic ", ""] {
        assert_eq!(text.matches(&format!("frexp(float, {space}int *)")).count(), 1, "{space}");
    }
}
