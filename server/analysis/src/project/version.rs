//! Reads from LLVM's own files which version of LLVM a root is built with.

use std::path::Path;

use tdlens_syntax::TableGenVersion;

use super::cmake;
use super::files::Files;

pub(super) const CHECKOUT_FILE: &str = "cmake/Modules/LLVMVersion.cmake";
const INSTALLED_FILE: &str = "llvm/Config/llvm-config.h";

/// The version of the checkout that holds the folder.
pub(super) fn of_checkout(folder: &Path, files: &Files) -> Option<TableGenVersion> {
    // Before LLVM 19, the number stood in the top `CMakeLists.txt` of the folder `llvm`.
    let of_llvm =
        |top: &Path| files.is_folder(&top.join("include/llvm")).then(|| read(&top.join(cmake::FILE_NAME), files))?;
    let newer = folder.ancestors().find_map(|each| read(&each.join(CHECKOUT_FILE), files));
    newer.or_else(|| folder.ancestors().find_map(|each| of_llvm(each).or_else(|| of_llvm(&each.join("llvm")))))
}

/// The version of an include folder. Built or installed headers state their own version, which may differ from the
/// version of a checkout around them.
pub(super) fn of_include_folder(folder: &Path, files: &Files) -> Option<TableGenVersion> {
    read(&folder.join(INSTALLED_FILE), files).or_else(|| of_checkout(folder, files))
}

/// Finds the number in `set(LLVM_VERSION_MAJOR 23)` or in `#define LLVM_VERSION_MAJOR 23`.
fn read(path: &Path, files: &Files) -> Option<TableGenVersion> {
    let source = files.exists(path).then(|| files.source(path).ok())??;
    let code = source.text().lines().filter(|line| !line.trim_start().starts_with("# "));
    code.filter_map(|line| line.split_once("LLVM_VERSION_MAJOR")).find_map(|(_, rest)| {
        rest.trim_start_matches([' ', '\t', '"']).split(|each: char| !each.is_ascii_digit()).next()?.parse().ok()
    })
}
