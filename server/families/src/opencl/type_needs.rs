//! What Clang demands before a program can name a type, whatever guard the table gives it.

use super::c_type::{Access, CType, Space, is_image};
use super::language::{FP16, FP64, GENERIC_SPACE, Guard, IMAGE_3D_WRITES, IMAGES, READ_WRITE_IMAGES, Versions};

const INT64_ATOMICS: [&str; 2] = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

pub fn is_new_in_2_0(name: &str) -> bool {
    const NAMES: [&str; 7] =
        ["memory_order", "memory_scope", "queue_t", "clk_event_t", "ndrange_t", "reserve_id_t", "clk_profiling_info"];
    name.starts_with("atomic_") || NAMES.contains(&name)
}

/// The guard that a type needs on a 64-bit device. The caller must ignore the `__opencl_c_` features in it before
/// OpenCL C 3.0, since Clang does not test them there.
pub fn guard(name: &str, ty: CType) -> Guard<'static> {
    let (is_generic_pointer, is_read_write) =
        (ty.pointer == Some(Space::Generic), ty.access == Some(Access::ReadWrite));
    let mut macros = match name.strip_prefix("atomic_") {
        Some("half") => vec![FP16],
        Some("double") => [&INT64_ATOMICS[..], &[FP64]].concat(),
        Some("long" | "ulong" | "intptr_t" | "uintptr_t" | "size_t" | "ptrdiff_t") => INT64_ATOMICS.to_vec(),
        _ if is_image(name) => vec![IMAGES],
        _ => Vec::new(),
    };
    macros.extend(is_generic_pointer.then_some(GENERIC_SPACE));
    macros.extend(is_read_write.then_some(READ_WRITE_IMAGES));
    macros.extend((name == "image3d_t" && ty.access == Some(Access::WriteOnly)).then_some(IMAGE_3D_WRITES));
    let min = if is_generic_pointer || is_read_write || is_new_in_2_0(name) { 200 } else { Versions::ALL.min };
    Guard { macros, versions: Versions { min, ..Versions::ALL } }
}
