//! Reads one file of any format.

use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use super::encoding::marked_as_other;
use super::entries::Entries;
use super::fields::Fields;
use super::format::{self, Format, Name, PROBE_BYTES};
use super::input::{Input, Stop};
use super::json_lines::JsonLines;
use super::language::LanguageFilter;
use super::line_records::LineRecords;
use super::parquet_rows::ParquetRows;
use super::unpack::Unpacker;
use super::warc::Warc;
use super::{Entry, ReadOptions, plain_text};
use crate::Result;
use crate::error::At;

enum State {
    Warc(Warc),
    Lines(LineRecords),
    Parquet(Box<ParquetRows>),
    Text { by_line: bool },
    Finished,
}

/// The entries of one file, in order. Memory is bounded by the largest record, and whatever is wrong with the
/// file's content comes as an [`Entry::Loss`].
pub struct Reader {
    input: Input,
    state: State,
    entries: Entries,
    bytes_read: u64,
}

impl Reader {
    /// Opens a file. It is an error only if the system refuses that.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        Self::open_within(u64::MAX, path, options)
    }

    /// [`Self::open`], but it is also an error if unpacking the file takes more than `memory` bytes.
    pub(crate) fn open_within(memory: u64, path: &Path, options: &ReadOptions) -> Result<Self> {
        let file = File::open(path).at(path)?;
        let unpacker = file.try_clone().and_then(|file| Unpacker::new(Box::new(file), path)).at(path)?;
        unpacker.check_window(memory, path)?;
        Ok(Self::new(path, unpacker, Some(file), options))
    }

    /// Reads `bytes` as the content of a file called `name`, in any format but Parquet.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]> + Send + 'static, options: &ReadOptions) -> Self {
        let unpacker =
            Unpacker::new(Box::new(Cursor::new(bytes)), Path::new(name)).expect("reading memory cannot fail");
        Self::new(Path::new(name), unpacker, None, options)
    }

    /// How much of the file, as it lies on disk, has been read.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// What the whole file unpacks to.
    pub fn into_content(self) -> super::Content {
        self.input.into_content()
    }

    fn new(path: &Path, unpacker: Unpacker, file: Option<File>, options: &ReadOptions) -> Self {
        let compressed = unpacker.is_compressed();
        let entries = Entries::new(LanguageFilter::new(&options.languages));
        let mut reader = Self { input: Input::new(unpacker), state: State::Finished, entries, bytes_read: 0 };
        match reader.start(&Name::of(path), compressed, file, options) {
            Ok(state) => reader.state = state,
            Err(cause) => reader.entries.loss(reader.input.offset(), cause),
        }
        reader
    }

    /// The state to start in, or why the file cannot be read.
    fn start(
        &mut self,
        name: &Name,
        compressed: bool,
        file: Option<File>,
        options: &ReadOptions,
    ) -> Result<State, String> {
        let Self { input, entries, .. } = self;
        let named = name.format();
        // Damage at the very start must not hide the format of what follows it.
        while Format::choose(named, input.peek(PROBE_BYTES)).is_none() && input.gap().is_some() {
            let piece = input.take_until(|_| None);
            if let Stop::Gap(gap) = piece.stop {
                entries.loss(piece.offset, gap.describe(piece.offset));
            }
        }
        let damaged = input.gap().is_some();
        let start = input.peek(PROBE_BYTES);
        let format = Format::choose(named, start);
        // Only in UTF-8 can the ends of lines be found before decoding.
        let text = match options.lines {
            true if marked_as_other(start).is_none() => State::Lines(LineRecords::new(None)),
            by_line => State::Text { by_line },
        };
        // Any content is a text, unless the name promises a compression that is not there.
        if format == Some(Format::Text) && (compressed || !name.compressed) {
            return Ok(text);
        }
        if start.is_empty() && !damaged {
            return if entries.is_empty() {
                Err("the file is empty".to_owned())
            } else {
                Ok(State::Finished)
            };
        }
        if let Some(Format::Foreign(advice)) = format {
            return Err(advice.to_owned());
        }
        entries.diagnosis = format::diagnose(start).filter(|_| !damaged);
        let fields = Fields::new(options);
        match format {
            Some(Format::Warc) => Ok(State::Warc(Warc::default())),
            Some(Format::JsonLines) => Ok(State::Lines(LineRecords::new(Some(JsonLines::new(fields))))),
            Some(Format::Parquet) => {
                let file =
                    file.filter(|_| !compressed).ok_or("the Parquet file is packed; unpack it first")?;
                Ok(State::Parquet(Box::new(ParquetRows::open(file, fields)?)))
            }
            Some(Format::Text) if entries.diagnosis.is_none() => Ok(text),
            _ => {
                Err("the file is not WET, WARC, JSON Lines or Parquet; if it is text, name it .txt"
                    .to_owned())
            }
        }
    }
}

impl Iterator for Reader {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        loop {
            if let Some(entry) = self.entries.pop() {
                return Some(entry);
            }
            let more = match &mut self.state {
                State::Warc(warc) => warc.read(&mut self.input, &mut self.entries),
                State::Lines(lines) => lines.read(&mut self.input, &mut self.entries),
                State::Parquet(rows) => rows.read(&mut self.entries),
                State::Text { by_line } => {
                    plain_text::read(&mut self.input, *by_line, &mut self.entries);
                    false
                }
                State::Finished => return None,
            };
            self.bytes_read = match &self.state {
                State::Parquet(rows) => rows.bytes_read(),
                _ => self.input.bytes_read(),
            };
            if !more {
                self.entries.flush();
                self.state = State::Finished;
            }
        }
    }
}
