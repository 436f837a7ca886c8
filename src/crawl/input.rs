//! A window on a file's content, which the readers of all streamed formats look through.

use super::MAX_TEXT_BYTES;
use super::content::{Content, Digest};
use super::unpack::{Gap, Unpacker};

/// The room that is offered to one read. It grows with what has been read, so that a short file costs little.
const LEAST_ROOM: u64 = 1 << 10;
const MOST_ROOM: u64 = 256 << 10;

/// The longest delimiter that [`Input::take_until`] can find.
const LONGEST_DELIMITER: usize = 16;

/// Why a [`Piece`] ends.
pub(super) enum Stop {
    Delimiter,
    Gap(Gap),
    End,
}

/// A stretch of content.
pub(super) struct Piece<'a> {
    pub offset: u64,
    pub length: u64,
    /// `None` if it is longer than [`MAX_TEXT_BYTES`].
    pub bytes: Option<&'a [u8]>,
    pub stop: Stop,
}

/// The window grows only as content arrives, and never reaches over a gap.
pub(super) struct Input {
    unpacker: Unpacker,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    /// The gap at which the window ends.
    gap: Option<Gap>,
    digest: Digest,
}

impl Input {
    pub fn new(unpacker: Unpacker) -> Self {
        Self {
            unpacker,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            offset: 0,
            gap: None,
            digest: Digest::default(),
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.unpacker.bytes_read()
    }

    /// The offset of the next byte of content.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The gap that cut the last [`Self::peek`] short, if one did.
    pub fn gap(&self) -> Option<&Gap> {
        self.gap.as_ref()
    }

    /// The next `wanted` bytes; fewer only before a gap or the end.
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        while self.end - self.start < wanted && self.fill() {}
        &self.buffer[self.start..self.end.min(self.start + wanted)]
    }

    /// Takes `count` bytes that have been peeked at.
    pub fn take(&mut self, count: usize) -> &[u8] {
        self.start += count;
        self.offset += count as u64;
        &self.buffer[self.start - count..self.start]
    }

    /// Drops leading bytes for as long as they are `unwanted`.
    pub fn skip_while(&mut self, unwanted: impl Fn(&u8) -> bool) {
        while self.peek(1).first().is_some_and(&unwanted) {
            self.take(1);
        }
    }

    /// Takes everything before the first position that `find` reports, or else up to and over the next gap.
    pub fn take_until(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> Piece<'_> {
        let offset = self.offset;
        let mut searched = 0;
        let (count, stop) = loop {
            if let Some(at) = find(&self.buffer[self.start + searched..self.end]) {
                break (searched + at, Stop::Delimiter);
            }
            searched = (self.end - self.start).saturating_sub(LONGEST_DELIMITER);
            if self.offset - offset + searched as u64 > MAX_TEXT_BYTES as u64 {
                self.take(std::mem::take(&mut searched));
            }
            if !self.fill() {
                break (self.end - self.start, self.gap.take().map_or(Stop::End, Stop::Gap));
            }
        };
        let length = self.offset - offset + count as u64;
        let bytes = Some(self.take(count)).filter(|_| length <= MAX_TEXT_BYTES as u64);
        Piece { offset, length, bytes, stop }
    }

    /// What the whole file unpacks to. Whatever is left of it is read.
    pub fn into_content(mut self) -> Content {
        while self.fill() || self.gap.take().is_some() {
            self.start = self.end;
        }
        self.digest.content()
    }

    /// Widens the window, and says whether it could.
    fn fill(&mut self) -> bool {
        if self.gap.is_some() {
            return false;
        }
        let room = (self.offset + (self.end - self.start) as u64).clamp(LEAST_ROOM, MOST_ROOM) as usize;
        if self.buffer.len() - self.end < room {
            // Moving only when a fair share is spent keeps the copying linear.
            if self.start >= self.end / 4 {
                self.buffer.copy_within(self.start..self.end, 0);
                (self.start, self.end) = (0, self.end - self.start);
            }
            self.buffer.resize(self.buffer.len().max(self.end + 2 * room), 0);
        }
        let (count, gap) = self.unpacker.read(&mut self.buffer[self.end..]);
        self.digest.update(&self.buffer[self.end..][..count], gap.is_some());
        self.end += count;
        self.gap = gap;
        count > 0
    }
}
