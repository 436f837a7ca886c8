//! Frames the records of WARC and WET files.
//!
//! A record is as long as its header says, provided that another record or the end of the file follows. Only
//! where that fails is the content searched for the start of a record.

use memchr::memmem;

use super::MAX_TEXT_BYTES;
use super::entries::{Entries, too_large, utf8};
use super::input::{Input, Stop};
use super::page::{self, Header, Record};

pub(super) const MAGIC: &[u8] = b"WARC/";

/// How far past a record's end the next one is expected; line ends make up the distance.
const LOOKAHEAD: usize = 64;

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
            match junk.stop {
                Stop::Gap(gap) => entries.loss(offset, gap.describe(offset)),
                _ if junk.length == 0 => return false,
                _ => entries.loss(offset, format!("{} bytes are not a WARC record", junk.length)),
            }
            return true;
        }

        self.records += 1;
        let piece = input.take_until(find_blank_line);
        let header = match (piece.bytes, piece.stop) {
            (_, Stop::Gap(gap)) => Err(gap.describe(offset)),
            (_, Stop::End) => Err("the file is cut short in a record's header".to_owned()),
            (None, _) => Err(too_large("a record's header")),
            (Some(bytes), _) => {
                self.bare_line_feeds = !bytes.ends_with(b"\r\n");
                let (header, whole) = parse_header(&utf8(bytes).0);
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
            return page::read(Record { header, body, number, offset, whole: true }, entries);
        }

        let piece = input.take_until(|bytes| self.find_record(bytes));
        let found = piece.length;
        let cause = match (&piece.stop, declared) {
            (Stop::Gap(gap), _) => gap.describe(offset),
            (_, None) => "the record has no valid Content-Length".to_owned(),
            (Stop::End, Some(length)) if found < length => {
                format!("the file is cut short, {found} bytes into a record of {length}")
            }
            (_, Some(length)) if piece.bytes.is_none() && found.abs_diff(length) <= LOOKAHEAD as u64 => {
                too_large("the record")
            }
            (_, Some(length)) => format!("the record's Content-Length is {length}, but {found} bytes follow"),
        };
        entries.loss(offset, cause);
        let garbled = matches!(&piece.stop, Stop::Gap(gap) if gap.sound_until < piece.offset + found);
        if let Some(bytes) = piece.bytes.filter(|_| !garbled) {
            let body = &bytes[..found.min(declared.unwrap_or(found)) as usize];
            page::read(Record { header, body, number, offset, whole: false }, entries);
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

/// Where the first empty line starts.
pub(super) fn find_blank_line(bytes: &[u8]) -> Option<usize> {
    let mut line_starts = memchr::memchr_iter(b'\n', bytes).map(|at| at + 1);
    line_starts.find(|&at| matches!(bytes[at..], [b'\n', ..] | [b'\r', b'\n', ..]))
}

/// The fields that matter, and whether they are those of one whole header. A header that was cut short runs
/// into the next one, whose fields then prevail.
fn parse_header(text: &str) -> (Header, bool) {
    let mut header = Header::default();
    let mut length = String::new();
    let mut whole = true;
    let fields = [
        ("WARC-Type", &mut header.kind),
        ("WARC-Target-URI", &mut header.url),
        ("WARC-Record-ID", &mut header.id),
        ("WARC-Identified-Content-Language", &mut header.languages),
        ("Content-Type", &mut header.content_type),
        ("Content-Length", &mut length),
    ];
    let mut current: Option<usize> = None;
    for line in text.lines().skip(1) {
        if line.starts_with([' ', '\t']) {
            if let Some(field) = current {
                fields[field].1.push_str(line.trim());
            }
        } else if let Some((name, value)) = line.split_once(':') {
            current = fields.iter().position(|(wanted, _)| wanted.eq_ignore_ascii_case(name.trim_end()));
            if let Some(field) = current {
                let earlier = std::mem::replace(fields[field].1, value.trim().to_owned());
                whole &= earlier.is_empty() || earlier == value.trim();
            }
        } else {
            whole = false;
        }
    }
    header.length = length.parse().ok();
    (header, whole)
}
