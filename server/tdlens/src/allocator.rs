//! Installs mimalloc as the allocator of the process and of tree-sitter.

use libmimalloc_sys::{mi_calloc, mi_collect, mi_free, mi_malloc, mi_realloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Makes tree-sitter use mimalloc. tree-sitter allocates each node separately, which is slow with the C library's
/// allocator.
///
/// # Safety
///
/// tree-sitter must not have been used yet.
pub unsafe fn share_with_tree_sitter() {
    // SAFETY: no memory of the former allocator is left to free.
    unsafe { tree_sitter::set_allocator(Some(mi_malloc), Some(mi_calloc), Some(mi_realloc), Some(mi_free)) }
}

/// Returns the freed memory of this thread and of rayon's threads, which do the parsing, to the system. mimalloc
/// otherwise does that only while allocating, so an idle server would keep the memory.
pub fn release_free_memory() {
    // SAFETY: `mi_collect` has no preconditions.
    let collect = || unsafe { mi_collect(true) };
    rayon::broadcast(|_| collect());
    collect();
}
