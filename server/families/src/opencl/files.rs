//! The files of a Clang checkout that accompany a table: `opencl-c.h` and the two files that define extension macros.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tdlens_syntax::Source;

use super::definitions::Definitions;
use super::header::configs::Configs;
use super::header::{Header, HeaderError};

/// Each file is parsed once, when the first OpenCL table needs it.
#[derive(Default)]
pub struct OpenclFiles {
    /// `opencl-c.h`.
    pub header: Option<Arc<Source>>,
    extension_list: Option<Arc<Source>>,
    base_header: Option<Arc<Source>>,
    /// The expected paths of the extension list and the base header, even if absent: deleting one is a change too.
    macro_paths: Vec<PathBuf>,
    definitions: OnceLock<Arc<Definitions>>,
    devices: OnceLock<Configs>,
    parsed_header: OnceLock<Result<Header, HeaderError>>,
}

impl OpenclFiles {
    /// The paths of the extension list and the base header, relative to the top of a checkout.
    pub const MACRO_FILES: [&str; 2] =
        ["clang/include/clang/Basic/OpenCLExtensions.def", "clang/lib/Headers/opencl-c-base.h"];

    /// `macro_files` are in the order of [`OpenclFiles::MACRO_FILES`].
    pub fn new(
        header: Option<Arc<Source>>,
        macro_files: [Option<Arc<Source>>; 2],
        macro_paths: Vec<PathBuf>,
    ) -> OpenclFiles {
        let [extension_list, base_header] = macro_files;
        OpenclFiles { header, extension_list, base_header, macro_paths, ..OpenclFiles::default() }
    }

    /// Whether both share the same `Source` objects, so that the parsed results of one are valid for the other.
    pub fn is_like(&self, other: &OpenclFiles) -> bool {
        let addresses = |files: &OpenclFiles| {
            [&files.header, &files.extension_list, &files.base_header].map(|file| file.as_ref().map(Arc::as_ptr))
        };
        addresses(self) == addresses(other)
    }

    pub fn paths(&self) -> Vec<&Path> {
        self.header.iter().map(|header| header.path()).chain(self.macro_paths.iter().map(PathBuf::as_path)).collect()
    }

    pub(super) fn macro_files(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.extension_list.iter().chain(&self.base_header)
    }

    pub(super) fn definitions(&self) -> &Arc<Definitions> {
        self.definitions
            .get_or_init(|| Arc::new(Definitions::read(self.extension_list.as_ref(), self.base_header.as_ref())))
    }

    pub(super) fn devices(&self) -> &Configs {
        self.devices.get_or_init(|| Configs::of_devices(self.definitions()))
    }

    pub(super) fn parsed_header(&self) -> Option<Result<&Header, &HeaderError>> {
        let source = self.header.as_ref()?;
        Some(self.parsed_header.get_or_init(|| Header::parse(source, self.definitions())).as_ref())
    }
}

pub(super) fn file_name(source: &Source) -> String {
    source.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
}
