//! Finds the words of a text.

use unicode_normalization::char::is_combining_mark;

/// A word as it is written, with what precedes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    /// Everything between the previous word, or the start of the text, and this word.
    pub gap: &'a str,
    /// The word itself.
    pub text: &'a str,
    /// The byte offset of the word in the text.
    pub start: usize,
}

impl Word<'_> {
    /// The byte offset just past the word.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The words of `text`, in order.
#[inline]
pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    Words { text, position: 0 }
}

/// Whether `text` has a word.
#[inline]
pub fn has_words(text: &str) -> bool {
    text.contains(is_word_char)
}

/// What stands before the first word of `text` and after its last. With no word, both are all of it.
pub fn edges(text: &str) -> (&str, &str) {
    (
        words(text).next().map_or(text, |first| first.gap),
        words(text).last().map_or(text, |last| &text[last.end()..]),
    )
}

/// Whether a word can start with `c`. A combining mark cannot: it belongs to the symbol before it, so
/// that "≠" and its decomposed form both hold no word.
pub fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() && c.is_alphanumeric() && !is_combining_mark(c)
}

pub(super) fn is_han(c: char) -> bool {
    matches!(c as u32, 0x3007 | 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF)
}

struct Words<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    #[inline]
    fn next(&mut self) -> Option<Word<'a>> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let mut start = self.position;
        while !bytes.get(start)?.is_ascii_alphanumeric() {
            if !bytes[start].is_ascii() {
                start += text[start..].find(is_word_char)?;
                break;
            }
            start += 1;
        }
        let mut end = start + ascii_run(&bytes[start..]);
        if bytes.get(end).is_some_and(|&next| next != b' ') {
            end = start + word_length(&text[start..], end - start);
        }
        let gap = &text[self.position..start];
        self.position = end;
        Some(Word { gap, text: &text[start..end], start })
    }
}

/// How many ASCII letters and digits `bytes` starts with. It tests eight bytes at once, because a
/// branch for each byte would be mispredicted once a word.
#[inline]
fn ascii_run(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::MAX / 255;
    let within = |low7: u64, first: u8, last: u8| {
        (low7 + EACH * u64::from(128 - first)) & !(low7 + EACH * u64::from(127 - last))
    };
    let mut length = 0;
    while let Some(chunk) = bytes[length..].first_chunk() {
        let chunk = u64::from_le_bytes(*chunk);
        let low7 = chunk & (EACH * 0x7F);
        let alphanumeric = (within(low7 | (EACH * 0x20), b'a', b'z') | within(low7, b'0', b'9')) & !chunk;
        let others = !alphanumeric & (EACH * 0x80);
        if others != 0 {
            return length + others.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length + bytes[length..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()
}

/// The length of the word that `text` starts with, of which `known` bytes are ASCII.
fn word_length(text: &str, known: usize) -> usize {
    let mut end = known;
    if !text.as_bytes()[known].is_ascii() {
        let run = |from: usize, continues: fn(char) -> bool| {
            text[from..].find(|c| !continues(c)).map_or(text.len(), |length| from + length)
        };
        if let Some(han) = text.chars().next().filter(|&c| is_han(c)) {
            return run(han.len_utf8(), is_combining_mark);
        }
        end = run(known, |c| is_word_char(c) && !is_han(c) || !c.is_ascii() && is_combining_mark(c));
    }
    match text.as_bytes()[end..] {
        [b'#', ..] => end + 1,
        [b'+', b'+', ..] => end + 2,
        _ => end,
    }
}
