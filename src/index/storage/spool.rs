//! Temporary files for sections that are made side by side, and are too large to hold.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use bytemuck::Pod;

use super::memory::Mapping;
use super::{Array, Kind, SectionWriter};
use crate::Result;
use crate::error::At;

const BUFFER_BYTES: usize = 1 << 18;

/// Bytes that are written once and then read. The file has no name, so it goes with the process.
pub(in crate::index) struct Spool(BufWriter<File>);

impl Spool {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self(BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile_in(folder).at(folder)?)))
    }

    /// Reads from the start.
    pub fn reader(&mut self) -> io::Result<impl Read> {
        self.0.rewind()?;
        Ok(BufReader::with_capacity(BUFFER_BYTES, self.0.get_ref()))
    }

    /// Calls `visit` with all of it as items, many at a time.
    pub fn for_each<T: Pod>(&mut self, mut visit: impl FnMut(&[T]) -> io::Result<()>) -> io::Result<()> {
        self.0.flush()?;
        let mut left = self.0.get_ref().metadata()?.len() as usize / size_of::<T>();
        let (mut reader, mut items) =
            (self.reader()?, vec![T::zeroed(); left.min(BUFFER_BYTES / size_of::<T>())]);
        while left > 0 {
            items.truncate(left);
            reader.read_exact(bytemuck::cast_slice_mut(&mut items))?;
            visit(&items)?;
            left -= items.len();
        }
        Ok(())
    }

    /// Adds it to `file` as a section.
    pub fn copy_into(&mut self, file: &mut SectionWriter, kind: Kind) -> Result<()> {
        file.put_with(kind, |out| io::copy(&mut self.reader()?, out).map(drop))
    }

    pub fn into_array<T: Pod>(self) -> io::Result<Array<T>> {
        Ok(Array::of(Mapping::of(&self.0.into_inner()?)?))
    }
}

impl Write for Spool {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
