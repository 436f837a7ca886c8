//! Opens a file of sections. Opening checks the header and the length; checking the rest is explicit.

use std::fs::File;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use rayon::prelude::*;
use tantivy::directory::OwnedBytes;
use xxhash_rust::xxh3::xxh3_64;

use super::limits::physical_memory;
use super::memory::Mapping;
use super::stamp::Stamp;
use super::{Entry, HEADER_BYTES, HEADER_VERSION, Kind, MAGIC, PAGE_BYTES, codec};
use crate::error::At;
use crate::{Error, Result};

/// A mapped file of sections.
#[derive(Debug)]
pub(in crate::index) struct SectionFile {
    path: PathBuf,
    mapping: Mapping,
    bytes: OwnedBytes,
    entries: Vec<Entry>,
    checksum: u64,
    changed: Option<Stamp>,
}

impl SectionFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).at(path)?;
        let (changed, mapping) = (Stamp::of_change(&file.metadata().at(path)?), Mapping::of(&file).at(path)?);
        let bytes = OwnedBytes::new(mapping.clone());
        let damaged = |cause: &str| Error::damaged(path, cause);
        let (header, checksum) = bytes
            .get(..HEADER_BYTES)
            .and_then(<[u8]>::split_last_chunk)
            .ok_or_else(|| damaged("it is shorter than a header"))?;
        let checksum = u64::from_le_bytes(*checksum);
        let Some((version, table)) = header.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
            return Err(damaged("it does not start like a file of an index"));
        };
        if xxh3_64(header) != checksum {
            return Err(damaged("its header does not match its checksum"));
        }
        expect_version(path, "header", HEADER_VERSION, u32::from_le_bytes(*version))?;

        let entries: Vec<Entry> = codec::decode(table).map_err(|error| Error::damaged(path, error))?;
        let end = entries
            .iter()
            .try_fold(HEADER_BYTES as u64, |end, entry| (entry.offset == end).then(|| entry.end()));
        let end = end.ok_or_else(|| damaged("its sections overlap"))?;
        if end != bytes.len() as u64 {
            return Err(damaged(&format!("it has {} bytes instead of {end}", bytes.len())));
        }
        Ok(Self { path: path.to_owned(), mapping, bytes, entries, checksum, changed })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What [`super::SectionWriter::finish`] returned.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// The file's time of change when it was opened.
    pub fn changed(&self) -> Option<Stamp> {
        self.changed
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// See [`Mapping::expect_many_reads`].
    pub fn expect_many_reads(&self) {
        self.mapping.expect_many_reads(physical_memory());
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name)
    }

    pub fn section(&self, kind: Kind) -> Result<Section> {
        let entry = self.entries.iter().find(|entry| entry.name == kind.name);
        let entry = entry.ok_or_else(|| self.damaged(kind, "is missing"))?;
        expect_version(&self.path, kind.name, kind.version, entry.version)?;
        Ok(self.slice(entry))
    }

    /// A section as it lies, unchecked.
    pub fn array<T: Pod>(&self, kind: Kind) -> Result<Array<T>> {
        let bytes = self.section(kind)?.body;
        match bytemuck::try_cast_slice::<u8, T>(&bytes) {
            Ok(_) => Ok(Array { bytes, item: PhantomData }),
            Err(_) => Err(self.damaged(kind, "ends inside an item")),
        }
    }

    /// The whole of a small section, checked.
    pub fn read(&self, kind: Kind) -> Result<OwnedBytes> {
        let section = self.section(kind)?;
        section.read(0..section.len()).ok_or_else(|| self.damaged(kind, MISMATCH))
    }

    /// Checks every byte of the file that opening did not.
    pub fn verify(&self) -> Result<()> {
        self.entries.iter().try_for_each(|entry| {
            let section = self.slice(entry);
            let padding =
                (entry.offset + entry.length + entry.checksums_length()) as usize..entry.end() as usize;
            let sound = xxh3_64(&section.checksums) == entry.checksum
                && self.bytes[padding].iter().all(|&byte| byte == 0)
                && (0..section.len().div_ceil(PAGE_BYTES)).into_par_iter().all(|page| section.is_sound(page));
            let kind = Kind { name: &entry.name, version: entry.version };
            if sound { Ok(()) } else { Err(self.damaged(kind, MISMATCH)) }
        })
    }

    pub fn damaged(&self, kind: Kind, cause: &str) -> Error {
        Error::damaged(&self.path, format!("its section {:?} {cause}", kind.name))
    }

    fn slice(&self, entry: &Entry) -> Section {
        let (start, end) = (entry.offset as usize, (entry.offset + entry.length) as usize);
        let checksums = self.bytes.slice(end..end + entry.checksums_length() as usize);
        Section { body: self.bytes.slice(start..end), checksums }
    }
}

const MISMATCH: &str = "does not match its checksum";

fn expect_version(path: &Path, part: &str, expected: u32, found: u32) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} was written by a later release of suchas ({part} has version {found}, and this release reads \
         {expected}). Upgrade suchas",
        path.display()
    )))
}

/// A section whose parts are checked as they are read.
#[derive(Debug)]
pub(in crate::index) struct Section {
    body: OwnedBytes,
    checksums: OwnedBytes,
}

impl Section {
    pub fn len(&self) -> usize {
        self.body.len()
    }

    /// `None` if the range is outside the section, or on a damaged page.
    pub fn read(&self, range: Range<usize>) -> Option<OwnedBytes> {
        self.body.get(range.clone())?;
        let mut pages = range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES);
        pages.all(|page| self.is_sound(page)).then(|| self.body.slice(range))
    }

    fn is_sound(&self, page: usize) -> bool {
        let bytes = &self.body[page * PAGE_BYTES..self.len().min((page + 1) * PAGE_BYTES)];
        self.checksums[page * 8..][..8] == xxh3_64(bytes).to_le_bytes()
    }
}

/// A mapped section of fixed-size items.
pub(in crate::index) struct Array<T> {
    bytes: OwnedBytes,
    item: PhantomData<T>,
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes)
    }
}
