//! LLVM's own table, with Clang's tools as the reference.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::with_settings;
use crate::opencl::header::configs::Off;
use crate::opencl::language::FP16;
use crate::testing::Fixture;
use crate::{Filter, Settings, Signature};

fn table(release: &str) -> PathBuf {
    let checkout = PathBuf::from(std::env::var_os("TDLENS_LLVM").expect("TDLENS_LLVM is not set"));
    checkout.with_file_name(release).join("clang/lib/Sema/OpenCLBuiltins.td")
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub(super) fn clang_header() -> PathBuf {
    Path::new(output(Command::new("clang-22").arg("-print-resource-dir")).trim()).join("include/opencl-c.h")
}

/// A declaration without its spaces, its attributes, and the terms of its guard.
type Guarded = (String, BTreeSet<String>, BTreeSet<String>);

fn generated_by_clang(table: &Path) -> Vec<Guarded> {
    let attributes = [("__purefn", "pure"), ("__cnfn", "const"), ("__conv", "convergent")];
    let header = output(Command::new("clang-tblgen-22").arg("--gen-clang-opencl-builtin-header").arg(table));
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for line in header.lines() {
        if let Some(condition) = line.strip_prefix("#if ") {
            open.push(condition);
        } else if line.starts_with("#endif") {
            open.pop();
        } else if line.contains(" __ovld ") && !line.starts_with('#') {
            let words: Vec<&str> = line.trim_end_matches(';').split(' ').filter(|&word| word != "__ovld").collect();
            let is_attribute = |word: &str| attributes.iter().any(|&(spelling, _)| spelling == word);
            found.push((
                words.iter().copied().filter(|word| !is_attribute(word)).collect(),
                attributes.iter().filter(|it| words.contains(&it.0)).map(|it| it.1.to_owned()).collect(),
                open.iter().flat_map(|condition| condition.split(" && ")).map(String::from).collect(),
            ));
        }
    }
    found
}

fn guarded(entry: &Signature) -> Guarded {
    let strings = |key: &str| entry.details[key].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let version = |key: &str, operator: &str| {
        let version = entry.details[key].as_str().filter(|&version| version != "1.0")?;
        Some(format!("__OPENCL_C_VERSION__ {operator} CL_VERSION_{}", version.replace('.', "_")))
    };
    let macros = strings("extensions").map(|name| format!("defined({name})"));
    let guard = macros.chain(version("min_version", ">=")).chain(version("max_version", "<"));
    (entry.declaration.replace(' ', ""), strings("attributes").map(String::from).collect(), guard.collect())
}

#[test]
#[ignore = "needs TDLENS_LLVM and clang-tblgen-22"]
fn overloads_attributes_and_guards_are_those_of_clang_tblgen() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/opencl.td");
    for path in [table("llvm-19"), table("llvm-21"), example] {
        let Fixture { records, families } = Fixture::new("", &read(&path));
        let entries = families.signatures(&records, &Filter::default()).unwrap().entries;
        let (mut ours, mut theirs) = (entries.iter().map(guarded).collect::<Vec<_>>(), generated_by_clang(&path));
        ours.sort();
        theirs.sort();
        assert_eq!(ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs), None, "{}", path.display());
        assert_eq!(ours.len(), theirs.len());
    }
}

fn summary(release: &str, settings: &Settings) -> String {
    let fixture = Fixture::with_settings("", &read(&table(release)), settings);
    let lines = fixture.records.unit().source(Fixture::SOURCE).lines();
    let rows = fixture.findings().into_iter().map(|it| {
        let line = lines.line(it.location.span.start) + 1;
        format!("{line} {:?} {} {}\n", it.severity, it.rule.name, it.record.unwrap_or_default())
    });
    rows.collect()
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn finds_the_known_defects_and_nothing_else() {
    insta::assert_snapshot!(summary("llvm-21", &Settings::default()), @r"
    1193 Error opencl-atomic-value atomic_store
    1217 Warning opencl-merged-names atomic_fetch_min
    1627 Warning opencl-missing-guard get_image_num_mip_levels
    ");
    insta::assert_snapshot!(summary("llvm-19", &Settings::default()), @r"
    962 Warning opencl-missing-guard wait_group_events
    1177 Error opencl-atomic-value atomic_store
    1201 Warning opencl-merged-names atomic_fetch_min
    1611 Warning opencl-missing-guard get_image_num_mip_levels
    ");
}

#[test]
#[ignore = "needs TDLENS_LLVM and clang-22"]
fn finds_the_known_differences_from_the_header() {
    insta::assert_snapshot!(summary("llvm-21", &with_settings(&read(&clang_header()))), @r"
    253 Warning opencl-header-guard read_imagef
    1065 Warning opencl-not-in-table atomic_xchg
    1160 Warning opencl-header-guard atomic_fetch_add
    1168 Warning opencl-not-in-table atomic_fetch_or
    1183 Info opencl-header-guard atomic_init
    1193 Error opencl-atomic-value atomic_store
    1193 Warning opencl-not-in-header atomic_store
    1194 Warning opencl-header-guard atomic_load
    1194 Warning opencl-header-guard atomic_load_explicit
    1194 Warning opencl-header-guard atomic_load
    1217 Warning opencl-merged-names atomic_fetch_min
    1273 Warning opencl-header-guard read_imagef
    1280 Warning opencl-header-guard read_imagef
    1391 Warning opencl-header-guard read_imageh
    1554 Warning opencl-not-in-table read_imagef
    1627 Warning opencl-missing-guard get_image_num_mip_levels
    1641 Warning opencl-not-in-table write_imagef
    1882 Info opencl-extension-not-in-table intel_sub_group_shuffle
    1882 Info opencl-extension-not-in-table intel_sub_group_shuffle
    1882 Info opencl-extension-not-in-table intel_sub_group_shuffle
    1882 Info opencl-extension-not-in-table intel_sub_group_block_read
    1882 Info opencl-extension-not-in-table intel_sub_group_block_prefetch_ui
    1882 Info opencl-extension-not-in-table intel_sub_group_block_read_ul
    1882 Info opencl-extension-not-in-table intel_sub_group_avc_mce_get_default_inter_base_multi_reference_penalty
    1882 Info opencl-extension-not-in-table intel_convert_bfloat16_as_ushort
    ");
}

/// Clang does not define the macros of Arm's extensions.
#[test]
#[ignore = "needs clang-22"]
fn the_header_is_read_as_clang_preprocesses_it() {
    let offs = ["cl_khr_fp16", "cl_khr_int64_base_atomics", "cl_khr_gl_msaa_sharing", "__opencl_c_read_write_images"];
    let path = clang_header();
    let whole = with_settings(&read(&path)).opencl;
    let whole = whole.parsed_header().unwrap().unwrap();
    // Clang 22 has no OpenCL C 3.1.
    for (index, config) in whole.configs.list.iter().enumerate().filter(|(_, it)| it.standard.version <= 300) {
        let switches = match &config.off {
            Off::Nothing => "-cl-ext=+all".to_owned(),
            Off::Extension(name) if offs.contains(&name.as_str()) => {
                let dependent = whole
                    .configs
                    .tested()
                    .filter(|(other, _)| name == FP16 && other.starts_with("__opencl_c_ext_fp16"));
                dependent.fold(format!("-cl-ext=+all,-{name}"), |switches, (other, _)| format!("{switches},-{other}"))
            }
            _ => continue,
        };
        let mut clang = Command::new("clang-22");
        clang.args(["-cc1", "-triple", "spir64", "-x", "cl", "-E", "-P", &switches]);
        let flat = with_settings(&output(clang.arg(format!("-cl-std={}", config.standard)).arg(&path)));
        let flat = flat.opencl.parsed_header().unwrap().unwrap();
        // Preprocessed text tests nothing, so only its standard matters.
        let standard = flat.configs.list.iter().position(|it| it.standard == config.standard).unwrap();
        let [ours, theirs] = [(whole, index), (flat, standard)].map(|(header, config)| -> BTreeSet<String> {
            let entries = header.entries.iter().filter(|entry| entry.configs.contains(config));
            entries.map(|entry| header.declaration(entry)).filter(|it| !it.contains(" arm_")).collect()
        });
        let differences: Vec<_> = ours.symmetric_difference(&theirs).take(5).collect();
        assert!(differences.is_empty() && ours.len() > 5000, "{} {switches}: {differences:#?}", config.standard);
    }
}
