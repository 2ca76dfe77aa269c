//! The process's memory allocator.

use libmimalloc_sys::{mi_calloc, mi_collect, mi_free, mi_malloc, mi_realloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// tree-sitter allocates each node by itself, which is slow with the C library's allocator.
///
/// # Safety
///
/// tree-sitter must not have been used yet.
pub unsafe fn share_with_tree_sitter() {
    // SAFETY: no memory of the former allocator is left to free.
    unsafe { tree_sitter::set_allocator(Some(mi_malloc), Some(mi_calloc), Some(mi_realloc), Some(mi_free)) }
}

/// Returns to the system what was allocated on this thread or the parsers' and has been freed since. mimalloc does
/// that only in the course of allocating, which an idle server does not do.
pub fn release_free_memory() {
    // SAFETY: it has no preconditions.
    let collect = || unsafe { mi_collect(true) };
    rayon::broadcast(|_| collect());
    collect();
}
