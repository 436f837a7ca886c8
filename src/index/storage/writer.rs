//! Writes a file of sections.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::memory::start_writeback;
use super::{Entry, HEADER_BYTES, HEADER_VERSION, Kind, MAGIC, PAGE_BYTES, Spool, codec};
use crate::Result;
use crate::error::At;

/// Whole, aligned writes of this size let the page cache keep the file in huge pages.
const WRITE_BYTES: usize = 4 << 20;

/// Appends sections to a new file. The file opens only after [`Self::finish`].
pub(in crate::index) struct SectionWriter {
    path: PathBuf,
    output: Output,
    entries: Vec<Entry>,
}

impl SectionWriter {
    /// Fails if `path` exists.
    pub fn create(path: &Path) -> Result<Self> {
        let output = Output { file: File::create_new(path).at(path)?, buffer: vec![0; HEADER_BYTES] };
        Ok(Self { path: path.to_owned(), output, entries: Vec::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A temporary file in the same folder.
    pub fn spool(&self) -> Result<Spool> {
        Spool::new(self.path.parent().unwrap_or(&self.path))
    }

    /// Adds a section that holds `items` as they lie in memory.
    pub fn put<T: Pod>(&mut self, kind: Kind, items: &[T]) -> Result<()> {
        self.put_with(kind, |out| out.write_all(bytemuck::cast_slice(items)))
    }

    /// Adds a section that holds whatever `fill` writes.
    pub fn put_with(
        &mut self,
        kind: Kind,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.path.clone();
        self.try_put_with(kind, |out| fill(out).at(&path))
    }

    /// [`Self::put_with`], for a `fill` that can fail in other ways than by writing.
    pub fn try_put_with(
        &mut self,
        kind: Kind,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
    ) -> Result<()> {
        let offset = self.entries.last().map_or(HEADER_BYTES as u64, Entry::end);
        let mut body = Body { output: &mut self.output, length: 0, page: Xxh3::new(), checksums: Vec::new() };
        fill(&mut body)?;
        if !body.length.is_multiple_of(PAGE_BYTES) {
            body.end_page();
        }
        let Body { length, checksums: mut trailer, .. } = body;
        let (name, version) = (kind.name.to_owned(), kind.version);
        let entry = Entry { name, version, offset, length: length as u64, checksum: xxh3_64(&trailer) };
        trailer.resize((entry.end() - offset) as usize - length, 0);
        self.entries.push(entry);
        self.output.append(&trailer).at(&self.path)
    }

    /// Writes the header and makes the file durable. Returns the header's checksum, which covers every section.
    pub fn finish(self) -> Result<u64> {
        let mut header =
            [MAGIC.as_slice(), &HEADER_VERSION.to_le_bytes(), &codec::encode(&self.entries)].concat();
        assert!(header.len() <= HEADER_BYTES - 8, "the table of sections outgrew the header");
        header.resize(HEADER_BYTES - 8, 0);
        let checksum = xxh3_64(&header);
        header.extend(checksum.to_le_bytes());

        let Output { mut file, buffer } = self.output;
        file.write_all(&buffer)
            .and_then(|()| file.rewind())
            .and_then(|()| file.write_all(&header))
            .and_then(|()| file.sync_all())
            .at(&self.path)?;
        Ok(checksum)
    }
}

struct Output {
    file: File,
    buffer: Vec<u8>,
}

impl Output {
    fn append(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some((filling, rest)) = bytes.split_at_checked(WRITE_BYTES - self.buffer.len()) {
            self.buffer.extend_from_slice(filling);
            self.file.write_all(&self.buffer)?;
            start_writeback(&self.file);
            self.buffer.clear();
            bytes = rest;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }
}

/// The body of one section, checksummed page by page as it goes out.
struct Body<'a> {
    output: &'a mut Output,
    length: usize,
    page: Xxh3,
    checksums: Vec<u8>,
}

impl Body<'_> {
    fn end_page(&mut self) {
        self.checksums.extend(self.page.digest().to_le_bytes());
        self.page.reset();
    }
}

impl Write for Body<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = PAGE_BYTES - self.length % PAGE_BYTES;
        let bytes = &bytes[..bytes.len().min(room)];
        self.output.append(bytes)?;
        self.page.update(bytes);
        self.length += bytes.len();
        if bytes.len() == room {
            self.end_page();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
