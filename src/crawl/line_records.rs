//! Frames the records of files that have one a line: JSON Lines, and text under `--lines`.

use super::entries::{Entries, too_large};
use super::input::{Input, Stop};
use super::json_lines::JsonLines;
use super::plain_text;

pub(super) struct LineRecords {
    /// `None` for plain text.
    json: Option<JsonLines>,
    number: u64,
}

impl LineRecords {
    pub fn new(json: Option<JsonLines>) -> Self {
        Self { json, number: 0 }
    }

    /// Reads one line, and says whether more may follow.
    pub fn read(&mut self, input: &mut Input, entries: &mut Entries) -> bool {
        self.number += 1;
        let piece = match self.json {
            // In JSON a lone CR is a space, or part of a string that was written without escapes.
            Some(_) => input.take_until(|bytes| memchr::memchr(b'\n', bytes)),
            None => input.take_until(|bytes| memchr::memchr2(b'\n', b'\r', bytes)),
        };
        let offset = piece.offset;
        let (sound, whole) = match &piece.stop {
            Stop::Gap(gap) => (gap.sound_until >= offset + piece.length, false),
            _ => (true, true),
        };
        let outcome = match (piece.bytes, &mut self.json) {
            (None, _) => Err(too_large("is a record that")),
            // JSON shows by its last brace whether it is whole.
            (Some(line), Some(json)) if sound => json.read(line, self.number, entries),
            (Some(line), None) if whole => plain_text::read_line(line, self.number, entries),
            _ => Ok(()),
        };
        match (outcome, &piece.stop) {
            (_, Stop::Gap(gap)) => entries.loss(offset, gap.describe(offset)),
            (Err(cause), _) => entries.bad_record("line", self.number, offset, cause),
            (Ok(()), _) => {}
        }
        match piece.stop {
            Stop::Delimiter => {
                let line_end = if input.peek(2) == b"\r\n" { 2 } else { 1 };
                input.take(line_end);
            }
            Stop::Gap(_) => {}
            Stop::End => return false,
        }
        true
    }
}
