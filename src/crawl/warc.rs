//! Frames the records of WARC and WET files.
//!
//! A record is as long as its header says, provided that another record or the end of the file follows. Only
//! where that fails is the content searched for the start of a record.

use memchr::memmem;

use super::MAX_TEXT_BYTES;
use super::entries::{Entries, too_large};
use super::format::WARC_MAGIC as MAGIC;
use super::header::find_blank_line;
use super::input::{Input, Stop};
use super::page::{Header, Record};

/// What follows each record.
const TRAILER: &[u8] = b"\r\n\r\n";

/// How far past a record's end the next one is expected; line ends make up the distance.
const LOOKAHEAD: usize = 64;

/// Enough of a record to tell a large video, which is no loss, from a large page.
const HTTP_HEADER_BYTES: usize = 8 << 10;

#[derive(Default)]
pub(super) struct Warc {
    records: u64,
    /// Whether this file ends its header lines in a bare line feed, as a quotation in a WET record does.
    bare_line_feeds: bool,
}

impl Warc {
    /// Reads one record or one stretch of damage, and says whether more may follow.
    pub fn read(&mut self, input: &mut Input, entries: &mut Entries) -> bool {
        input.skip_while(u8::is_ascii_whitespace);
        let offset = input.offset();
        if input.peek(MAGIC.len()) != MAGIC {
            let junk = input.take_until(|bytes| self.find_record(bytes));
            tell_of_junk(offset, junk.length, &junk.stop, entries);
            return !matches!(junk.stop, Stop::End);
        }

        self.records += 1;
        let piece = input.take_until(find_blank_line);
        let header = match (piece.bytes, piece.stop) {
            (_, Stop::Gap(gap)) => Err(gap.describe(offset)),
            (_, Stop::End) => Err("the file is cut short in a record's header".to_owned()),
            (None, _) => Err(too_large("a record's header")),
            (Some(bytes), _) => {
                self.bare_line_feeds = !bytes.ends_with(b"\r\n");
                let (header, whole) = Header::parse(bytes);
                if !whole {
                    entries.loss(offset, "a record's header is damaged");
                }
                Ok(header)
            }
        };
        match header {
            Ok(header) => {
                let blank_line = if input.peek(1) == b"\r" { 2 } else { 1 };
                input.take(blank_line);
                self.read_body(header, offset, input, entries);
            }
            Err(cause) => entries.loss(offset, cause),
        }
        true
    }

    fn read_body(&self, header: Header, offset: u64, input: &mut Input, entries: &mut Entries) {
        let number = self.records;
        let declared = header.length;
        if let Some(length) = declared.filter(|&length| length <= MAX_TEXT_BYTES as u64)
            && ends_after(length as usize, input)
        {
            let body = input.take(length as usize);
            return Record { header, body, number, offset, whole: true }.read(entries);
        }

        let objection = header.objection(input.peek(HTTP_HEADER_BYTES));
        let piece = input.take_until(|bytes| self.find_record(bytes));
        let found = piece.length;
        let kept = found.min(declared.unwrap_or(found));
        let garbled = matches!(&piece.stop, Stop::Gap(gap) if gap.sound_until < piece.offset + kept);
        let readable = piece.bytes.filter(|_| !garbled).map(|bytes| bytes.split_at(kept as usize));
        if let Some((body, after)) = readable
            && after.starts_with(TRAILER)
        {
            // The record is sound, and the damage follows it.
            Record { header, body, number, offset, whole: true }.read(entries);
            let junk = (after.len() - TRAILER.len()) as u64;
            return tell_of_junk(piece.offset + found - junk, junk, &piece.stop, entries);
        }
        let cause = match (&piece.stop, declared) {
            (Stop::Gap(gap), _) => gap.describe(offset),
            (_, None) => "the record has no valid Content-Length".to_owned(),
            (Stop::End, Some(length)) if found < length => {
                format!("the file is cut short, {found} bytes into a record of {length}")
            }
            (_, Some(length)) if piece.bytes.is_none() && found.abs_diff(length) <= LOOKAHEAD as u64 => {
                match objection {
                    Some(reason) => return entries.remark(reason),
                    None => too_large("the record"),
                }
            }
            (_, Some(length)) => format!("the record's Content-Length is {length}, but {found} bytes follow"),
        };
        entries.loss(offset, cause);
        if let Some((body, _)) = readable {
            Record { header, body, number, offset, whole: false }.read(entries);
        }
    }

    /// Where the first line such as `WARC/1.0` is. What precedes it may have been cut short in mid-line.
    fn find_record(&self, bytes: &[u8]) -> Option<usize> {
        memmem::find_iter(bytes, MAGIC).find(|at| match &bytes[at + MAGIC.len()..] {
            [b'0'..=b'9', b'.', b'0'..=b'9', b'0'..=b'9', rest @ ..]
            | [b'0'..=b'9', b'.', b'0'..=b'9', rest @ ..] => {
                rest.starts_with(b"\r\n") || (self.bare_line_feeds && rest.starts_with(b"\n"))
            }
            _ => false,
        })
    }
}

/// Tells of `length` bytes between records, and of the gap that they may end in.
fn tell_of_junk(offset: u64, length: u64, stop: &Stop, entries: &mut Entries) {
    match stop {
        Stop::Gap(gap) => entries.loss(offset, gap.describe(offset)),
        _ if length > 0 => entries.loss(offset, format!("{length} bytes are not a WARC record")),
        _ => {}
    }
}

/// Whether a record can end after `length` more bytes. Looking past them also checks its gzip member.
fn ends_after(length: usize, input: &mut Input) -> bool {
    let end = input.offset() + length as u64;
    let Some(after) = input.peek(length + LOOKAHEAD).get(length..) else { return false };
    let next = after.trim_ascii_start();
    if next.starts_with(MAGIC) {
        return true;
    }
    let stopped = after.len() < LOOKAHEAD;
    MAGIC.starts_with(next) && !(stopped && input.gap().is_some_and(|gap| gap.sound_until < end))
}
