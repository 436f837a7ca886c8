//! Reads one file of any format.

use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use super::entries::Entries;
use super::fields::Fields;
use super::format::{Format, Name, PROBE_BYTES};
use super::input::{Input, Stop};
use super::json_lines::JsonLines;
use super::language::LanguageFilter;
use super::unpack::Unpacker;
use super::warc::Warc;
use super::{Entry, ReadOptions};
use crate::Result;
use crate::error::At;

enum State {
    Warc(Warc),
    JsonLines(JsonLines),
    Finished,
}

/// The entries of one file, in order. Memory is bounded by the largest record, and whatever is wrong with the
/// file's content comes as an [`Entry::Loss`].
pub struct Reader {
    input: Input,
    state: State,
    entries: Entries,
}

impl Reader {
    /// Opens a file. It is an error only if the system refuses that.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let unpacker = Unpacker::new(Box::new(File::open(path).at(path)?)).at(path)?;
        Ok(Self::new(path, unpacker, options))
    }

    /// Reads `bytes` as the content of a file called `name`.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]> + Send + 'static, options: &ReadOptions) -> Self {
        let unpacker = Unpacker::new(Box::new(Cursor::new(bytes))).expect("reading memory cannot fail");
        Self::new(Path::new(name), unpacker, options)
    }

    /// How much of the file, as it lies on disk, has been read.
    pub fn bytes_read(&self) -> u64 {
        self.input.bytes_read()
    }

    fn new(path: &Path, unpacker: Unpacker, options: &ReadOptions) -> Self {
        let mut input = Input::new(unpacker);
        let mut entries = Entries::new(LanguageFilter::new(&options.languages));
        // Damage at the very start must not hide the format of what follows it.
        while Format::of_content(input.peek(PROBE_BYTES)).is_none()
            && input.gap().is_some()
            && Name::of(path).format().is_none()
        {
            let piece = input.take_until(|_| None);
            if let Stop::Gap(gap) = piece.stop {
                entries.loss(piece.offset, gap.describe(piece.offset));
            }
        }
        let name = Name::of(path);
        let damaged = input.gap().is_some();
        let format = Format::choose(&name, input.peek(PROBE_BYTES));
        let state = match format.or_else(|cause| name.format().filter(|_| damaged).ok_or(cause)) {
            Ok(Format::Warc) => State::Warc(Warc::default()),
            Ok(Format::JsonLines) => State::JsonLines(JsonLines::new(Fields::new(options))),
            Ok(format) => {
                entries.loss(0, format!("{format:?} files cannot be read yet"));
                State::Finished
            }
            Err(cause) => {
                entries.loss(input.offset(), cause);
                State::Finished
            }
        };
        Self { input, state, entries }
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
                State::JsonLines(lines) => lines.read(&mut self.input, &mut self.entries),
                State::Finished => return None,
            };
            if !more {
                self.entries.flush();
                self.state = State::Finished;
            }
        }
    }
}
