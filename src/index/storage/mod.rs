//! Bytes on disk and in memory: files of checksummed sections, and the arrays that lie in them.

pub(crate) mod codec;
mod limits;
pub(super) mod lookup;
mod memory;
mod packed;
mod reader;
mod skewed;
mod spool;
mod stamp;
mod strings;
mod writer;

use serde::{Deserialize, Serialize};

pub(crate) use limits::{memory_allowed, physical_memory};
pub(crate) use memory::prefetch;
pub(super) use memory::{Access, Scratch};
pub(super) use packed::{Packed, Packer};
pub(super) use reader::{Array, Section, SectionFile};
pub(super) use skewed::{Skewed, WINDOW};
pub(super) use spool::Spool;
pub(super) use stamp::Stamp;
pub(super) use strings::{Strings, StringsBuilder};
pub(super) use writer::SectionWriter;

#[cfg(target_endian = "big")]
compile_error!("an index is mapped as it lies, and it lies little-endian");

/// The header takes this much of the start of a file.
const HEADER_BYTES: usize = 4096;
const MAGIC: &[u8; 8] = b"suchas\0\0";
/// The version of the header. Each section has a version of its own.
const HEADER_VERSION: u32 = 1;
/// Sections start at multiples of this, so that no cache line holds parts of two tree nodes.
const ALIGNMENT: u64 = 64;
/// Each stretch of a section this long has a checksum, so that a part can be checked without the rest.
const PAGE_BYTES: usize = 1 << 16;

/// What a section is called, and which version of its layout this release reads and writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kind<'a> {
    pub name: &'a str,
    pub version: u32,
}

impl Kind<'_> {
    /// The name of a section that belongs to this one.
    fn part(self, part: &str) -> String {
        [self.name, ".", part].concat()
    }
}

/// A row of the header's table of sections.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    name: String,
    version: u32,
    offset: u64,
    length: u64,
    /// Of the pages' checksums, which follow the section.
    checksum: u64,
}

impl Entry {
    fn checksums_length(&self) -> u64 {
        self.length.div_ceil(PAGE_BYTES as u64) * 8
    }

    /// Where the next section starts.
    fn end(&self) -> u64 {
        self.offset
            .saturating_add(self.length)
            .saturating_add(self.checksums_length())
            .checked_next_multiple_of(ALIGNMENT)
            .unwrap_or(u64::MAX)
    }
}
