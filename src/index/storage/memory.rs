//! Mapping, prefetching, writing back and the system's limits: all of the index's unsafe code.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytemuck::Pod;
#[cfg(target_os = "linux")]
use memmap2::Advice;
use memmap2::{Mmap, MmapMut};

/// The bytes that `ulimit -d` and `ulimit -v` allow.
#[cfg(unix)]
pub(super) fn resource_limits() -> (u64, u64) {
    let limit = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: it writes only to `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur as _
    };
    (limit(libc::RLIMIT_DATA), limit(libc::RLIMIT_AS))
}

#[cfg(not(unix))]
pub(super) fn resource_limits() -> (u64, u64) {
    (u64::MAX, u64::MAX)
}

/// Has the system start to put what has been written to `file` on the disk, so that little is left to wait for at the end.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(super) fn start_writeback(file: &File) {
    #[cfg(target_os = "linux")]
    // SAFETY: it touches no memory, and the descriptor is open. If it fails, the final sync does all the work.
    unsafe {
        libc::sync_file_range(std::os::fd::AsRawFd::as_raw_fd(file), 0, 0, libc::SYNC_FILE_RANGE_WRITE);
    }
}

/// How a mapped file is read, which says how much to load from the disk at each fault.
#[derive(Clone, Copy, Debug)]
pub(in crate::index) enum Access {
    /// A few bytes here and there: one page.
    Scattered,
    /// Stretches of it: the system's usual amount.
    Stretches,
    /// Most of it, in any order: a huge page, which also spares the TLB and most faults.
    Whole,
}

/// A mapped file.
#[derive(Clone, Debug)]
pub(super) struct Mapping(Arc<Mmap>);

impl Mapping {
    pub fn of(file: &File) -> io::Result<Self> {
        // SAFETY: a file of an index is never changed once it has its name; it is only ever unlinked.
        Ok(Self(Arc::new(unsafe { Mmap::map(file)? })))
    }

    /// Tells the kernel how `part` of the file is about to be read. It is free not to listen.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn advise(&self, part: &[u8], access: Access) {
        #[cfg(target_os = "linux")]
        for &advice in match access {
            Access::Scattered => &[Advice::Random][..],
            Access::Stretches => &[Advice::Normal],
            Access::Whole => &[Advice::Normal, Advice::HugePage],
        } {
            let _ = self.0.advise_range(advice, part.as_ptr().addr() - self.as_ptr().addr(), part.len());
        }
    }

    /// Takes the pages that have been read out of this process's memory. The system's cache keeps them.
    pub fn release(&self) {
        #[cfg(unix)]
        // SAFETY: the mapping is read-only, so its pages come back as they were.
        let _ = unsafe { self.0.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

// SAFETY: mapped pages keep their address when the handle moves.
unsafe impl stable_deref_trait::StableDeref for Mapping {}

/// Starts to load `items[index]` into the cache. Any index is harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch reads nothing and cannot fault.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// A large zeroed array, on huge pages where the system has them: building a suffix array is random access
/// to gigabytes, where small pages would miss the TLB on every step.
pub(in crate::index) struct Scratch<T> {
    pages: MmapMut,
    item: PhantomData<T>,
}

impl<T: Pod> Scratch<T> {
    /// Pages take up memory only once they are written. If the system refuses them, this unwinds with an
    /// [`io::Error`] as the payload, which the command line and Python report as such.
    pub fn new(length: usize) -> Self {
        let layout = std::alloc::Layout::array::<T>(length).expect("a shard is far smaller than memory");
        let pages = MmapMut::map_anon(layout.size())
            .unwrap_or_else(|error| std::panic::resume_unwind(Box::new(error)));
        // Advice only: a kernel without huge pages refuses it.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(Advice::HugePage);
        Self { pages, item: PhantomData }
    }
}

impl<T: Pod> Deref for Scratch<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.pages)
    }
}

impl<T: Pod> DerefMut for Scratch<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.pages)
    }
}
