//! Finds the words of a text.

use unicode_normalization::char::is_combining_mark;
use wide::i8x16;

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

/// Whether `c` is a Han character, each of which is a word.
pub(crate) fn is_han(c: char) -> bool {
    matches!(c as u32, 0x3007 | 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF)
}

struct Words<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Word<'a>> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let mut start = self.position + usize::from(*bytes.get(self.position)? == b' ');
        while !bytes.get(start)?.is_ascii_alphanumeric() {
            if !bytes[start].is_ascii() {
                start += next_word(&text[start..])?;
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

#[inline(never)]
fn next_word(text: &str) -> Option<usize> {
    text.find(is_word_char)
}

/// How many ASCII letters and digits `bytes` starts with. It tests sixteen bytes at once, because a
/// branch for each byte would be mispredicted once a word.
#[inline(always)]
fn ascii_run(bytes: &[u8]) -> usize {
    let mut length = 0;
    if let Some(&sixteen) = bytes.first_chunk() {
        length = alphanumeric(sixteen).trailing_ones() as usize;
        if length < 16 {
            return length;
        }
    }
    length + bytes[length..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()
}

/// A bit for each of the bytes that is an ASCII letter or digit.
#[inline(always)]
pub(super) fn alphanumeric(sixteen: [u8; 16]) -> u32 {
    // Read as signed, the bytes that are not ASCII lie below all others.
    let bytes: i8x16 = bytemuck::cast(sixteen);
    let splat = |byte: u8| i8x16::splat(byte as i8);
    let within =
        |bytes: i8x16, first: u8, last: u8| bytes.simd_gt(splat(first - 1)) & bytes.simd_lt(splat(last + 1));
    (within(bytes | splat(0x20), b'a', b'z') | within(bytes, b'0', b'9')).to_bitmask()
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
