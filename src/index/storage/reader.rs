//! Opens a file of sections. Opening checks the header and the length; checking the rest is explicit.

use std::cmp::Ordering;
use std::fs::File;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use rayon::prelude::*;
use tantivy::directory::OwnedBytes;
use xxhash_rust::xxh3::xxh3_64;

use super::memory::{Access, Mapping};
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

    /// See [`Mapping::advise`].
    pub fn advise(&self, access: Access) {
        self.mapping.advise(&self.mapping, access);
    }

    /// See [`Mapping::release`].
    pub fn release(&self) {
        self.mapping.release();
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
            Ok(_) => Ok(Array { bytes, mapping: self.mapping.clone(), item: PhantomData }),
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
        /// So many pages are in this process's memory at once.
        const AT_A_TIME: usize = 256;
        self.advise(Access::Stretches);
        self.entries.iter().try_for_each(|entry| {
            let section = self.slice(entry);
            let pages = section.len().div_ceil(PAGE_BYTES);
            let padding =
                (entry.offset + entry.length + entry.checksums_length()) as usize..entry.end() as usize;
            let sound = xxh3_64(&section.checksums) == entry.checksum
                && self.bytes[padding].iter().all(|&byte| byte == 0)
                && (0..pages).step_by(AT_A_TIME).all(|first| {
                    let some = (first..pages.min(first + AT_A_TIME)).into_par_iter();
                    let sound = some.all(|page| section.is_sound(page));
                    self.release();
                    sound
                });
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
    let (age, advice) = match found.cmp(&expected) {
        Ordering::Equal => return Ok(()),
        Ordering::Less => ("an earlier", "Run `suchas upgrade`"),
        Ordering::Greater => ("a later", "Install a newer suchas"),
    };
    Err(Error::input(format!(
        "{} was written by {age} release of suchas ({part} has version {found}, and this release reads \
         {expected}). {advice}",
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
#[derive(Clone)]
pub(in crate::index) struct Array<T> {
    bytes: OwnedBytes,
    mapping: Mapping,
    item: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    /// All of `mapping`, which holds whole items.
    pub(super) fn of(mapping: Mapping) -> Self {
        Self { bytes: OwnedBytes::new(mapping.clone()), mapping, item: PhantomData }
    }

    /// `None` if `range` is not inside it.
    pub fn part(&self, range: Range<usize>) -> Option<Self> {
        self.get(range.clone())?;
        let bytes = self.bytes.slice(range.start * size_of::<T>()..range.end * size_of::<T>());
        Some(Self { bytes, ..self.clone() })
    }

    /// See [`Mapping::advise`].
    pub fn advise(&self, access: Access) {
        self.mapping.advise(&self.bytes, access);
    }

    /// [Releases](Mapping::release) the whole file that it lies in.
    pub fn release(&self) {
        self.mapping.release();
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes)
    }
}
