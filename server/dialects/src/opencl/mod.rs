//! OpenCL's builtins, as Clang's `OpenCLBuiltins.td` declares them.

use std::sync::Arc;

use tdlens_syntax::Source;

/// Clang's `opencl-c.h`. It is parsed once, when the first OpenCL table is checked against it.
pub struct OpenclHeader {
    pub source: Arc<Source>,
}

impl OpenclHeader {
    pub fn new(source: Arc<Source>) -> OpenclHeader {
        OpenclHeader { source }
    }
}
