//! The process's memory allocator.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Returns to the system what was allocated on this thread or the parsers' and has been freed since. mimalloc does
/// that only in the course of allocating, which an idle server does not do.
pub fn release_free_memory() {
    // SAFETY: it has no preconditions.
    let collect = || unsafe { libmimalloc_sys::mi_collect(true) };
    rayon::broadcast(|_| collect());
    collect();
}
