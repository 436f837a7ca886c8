//! What a file holds, whatever its compression.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::unpack::Unpacker;
use crate::Result;

/// Stands for the unpacked bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Content {
    /// How many there are.
    pub bytes: u64,
    /// Their 128-bit hash, in hexadecimal.
    pub hash: String,
    /// Whether a part of the file could not be unpacked.
    pub damaged: bool,
}

/// Works out a [`Content`] as its bytes go by.
#[derive(Default)]
pub struct Digest {
    hasher: Xxh3,
    bytes: u64,
    damaged: bool,
}

impl Digest {
    pub(super) fn update(&mut self, bytes: &[u8], gap_follows: bool) {
        self.hasher.update(bytes);
        self.bytes += bytes.len() as u64;
        self.damaged |= gap_follows;
    }

    /// That of the bytes so far.
    pub fn content(&self) -> Content {
        Content {
            bytes: self.bytes,
            hash: format!("{:032x}", self.hasher.digest128()),
            damaged: self.damaged,
        }
    }
}

impl io::Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes, false);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads the unpacked bytes of a file, and passes over any that are damaged. Lack of memory is an error, since
/// it would make the file look like another.
pub struct Unpacked {
    unpacker: Unpacker,
    damaged: bool,
}

impl Unpacked {
    /// It is an error only if the system refuses to open the file.
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { unpacker: Unpacker::new(Box::new(File::open(path)?), path)?, damaged: false })
    }

    /// Fails if unpacking the file, which is at `path`, takes more than `memory` bytes.
    pub(crate) fn check_window(&self, memory: u64, path: &Path) -> Result<()> {
        self.unpacker.check_window(memory, path)
    }

    /// Whether the bytes differ from those on disk.
    pub fn is_compressed(&self) -> bool {
        self.unpacker.is_compressed()
    }

    /// Whether any bytes have been passed over.
    pub fn is_damaged(&self) -> bool {
        self.damaged
    }
}

impl Read for Unpacked {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while !output.is_empty() {
            let (count, gap) = self.unpacker.read(output);
            if gap.as_ref().is_some_and(|gap| gap.out_of_memory) {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            self.damaged |= gap.is_some();
            if count > 0 || gap.is_none() {
                return Ok(count);
            }
        }
        Ok(0)
    }
}
