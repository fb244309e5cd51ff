//! Huge pages spare a large file a fifth of its time, which else goes to page faults.
//!
//! The allocator is built without them, since they cost a server with small files too much memory.

use std::path::PathBuf;

/// In bytes. Below it, clearing a huge page takes longer than the faults that it saves.
const LARGE_FILE: u64 = 100_000;

pub fn use_for(paths: &[PathBuf]) {
    let is_large = |it: std::fs::Metadata| it.is_file() && it.len() >= LARGE_FILE;
    if paths.iter().any(|path| path.metadata().is_ok_and(is_large)) {
        advise();
    }
}

/// For the part of the allocator's reserve that it hands out next. The kernel is free to refuse.
#[cfg(target_os = "linux")]
fn advise() {
    const PAGE: usize = 2 << 20;
    const LENGTH: usize = 512 << 20;
    let probe = Box::new(0_u8);
    let start = std::ptr::from_ref(&*probe).addr().next_multiple_of(PAGE);
    let off: libc::c_ulong = 0;
    // SAFETY: both calls only choose the size of pages. Neither reads, changes or unmaps memory.
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, off, off, off, off);
        libc::madvise(std::ptr::without_provenance_mut(start), LENGTH, libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(target_os = "linux"))]
fn advise() {}
