//! Clang itself confirms each kind of difference that is reported between LLVM's table and its header.

use std::process::Command;

use super::llvm::clang_header;

/// The LLVM IR, if the source compiles.
fn compile(flags: &str, source: &str, with_table: bool) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}")).unwrap();
    let mut clang = Command::new("clang-22");
    clang.args("-cc1 -triple spir -x cl -emit-llvm -o - -finclude-default-header".split(' ')).args(flags.split(' '));
    clang.args(with_table.then_some("-fdeclare-opencl-builtins"));
    clang.arg("-internal-isystem").arg(clang_header().parent().unwrap()).arg(file.path());
    let output = clang.output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

#[test]
#[ignore = "needs clang-22"]
fn calls_that_only_the_header_accepts() {
    for (flags, source) in [
        ("-cl-std=CL2.0", "void f(read_write image1d_t i, sampler_t s) { read_imagef(i, s, 0.f, 0.f); }"),
        ("-cl-std=CLC++1.0", "void f(volatile float *p) { atomic_xchg(p, 1.f); }"),
        (
            "-cl-std=CL3.0 -cl-ext=+all,-cl_khr_depth_images",
            "void f(read_only image2d_depth_t i, sampler_t s) { read_imagef(i, s, (int2)0); }",
        ),
        (
            "-cl-std=CL3.0 -cl-ext=+all,-__opencl_c_atomic_order_seq_cst",
            "void f(volatile global atomic_half *p) { atomic_load(p); }",
        ),
    ] {
        assert_eq!(
            [true, false].map(|with_table| compile(flags, source, with_table).is_some()),
            [false, true],
            "{source}"
        );
    }
}

#[test]
#[ignore = "needs clang-22"]
fn a_call_that_only_the_table_accepts() {
    let source = "void f(read_only image1d_array_t i, sampler_t s) { read_imagef(i, s, (int2)0); }";
    assert_eq!([true, false].map(|with_table| compile("-cl-std=CL1.1", source, with_table).is_some()), [true, false]);
}

#[test]
#[ignore = "needs clang-22"]
fn a_call_that_the_two_resolve_to_different_functions() {
    let source = "void f(volatile atomic_half *p, half h) { atomic_store(p, h); }";
    let [table, header] = [true, false].map(|with_table| compile("-cl-std=CL2.0", source, with_table).unwrap());
    assert!(table.contains("@_Z12atomic_storePU3AS4VU7_AtomicDhS_("), "{table}");
    assert!(header.contains("@_Z12atomic_storePU3AS4VU7_AtomicDhDh("), "{header}");
}
