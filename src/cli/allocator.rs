//! Ends the program with advice and status 2 when memory runs out, where Rust would abort it, and asks for huge
//! pages for large blocks.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The status of a command that was not done.
pub(super) const NOT_DONE: u8 = 2;

pub(super) const ADVICE: &str = "allow suchas more memory (see ulimit -d, ulimit -v and the limits of your job or \
    container), or give it fewer --threads, or `index` a smaller --memory. An index keeps its finished shards, \
    and the same command resumes it";

/// The system's allocator, but for what happens when that fails. An index survives a kill at any moment, so
/// there is nothing to clean up.
pub struct Allocator;

// SAFETY: every call is passed on to `System`, and its result is returned unchanged or not at all.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    const LARGE: usize = 8 << 20;
    if block.is_null() {
        give_up()
    } else if size >= LARGE {
        prefer_huge_pages(block);
    }
    block
}

/// Faults on small pages would take a tenth of the time of counting a long list.
#[cold]
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn prefer_huge_pages(block: *mut u8) {
    #[cfg(target_os = "linux")]
    // SAFETY: `block` has just come from the system's allocator, and the advice changes no content.
    unsafe {
        // All of the block's pages get it, since a mapping that is split can no longer grow in place.
        let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(
            block.wrapping_sub(before).cast(),
            before + libc::malloc_usable_size(block.cast()),
            libc::MADV_HUGEPAGE,
        );
    }
}

/// It must not allocate, nor wait for a lock that a starved thread may hold, as that of `io::stderr`.
#[cold]
fn give_up() -> ! {
    static TOLD: AtomicBool = AtomicBool::new(false);
    if TOLD.swap(true, Ordering::Relaxed) {
        // The thread that came first is about to end the process.
        std::thread::sleep(Duration::from_secs(1));
    } else {
        for part in ["error: out of memory\nerror: ", ADVICE, "\n"] {
            // SAFETY: the pointer and the length are those of a string.
            unsafe { libc::write(2, part.as_ptr().cast(), part.len() as _) };
        }
    }
    // SAFETY: it runs no handler and no destructor.
    unsafe { libc::_exit(NOT_DONE.into()) }
}
