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
    text.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) || text.contains(is_word_char)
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
    c.is_ascii_alphanumeric()
        || !c.is_ascii() && c.is_alphanumeric() && !is_combining_mark(c) && !is_ignorable(c)
}

/// Whether `c` is a letter or a digit that makes one word with those beside it.
pub fn joins_words(c: char) -> bool {
    is_word_char(c) && !is_unspaced(c)
}

/// Whether `c` is a letter of a script that puts no space between words. Each of those is a word.
pub(crate) fn is_unspaced(c: char) -> bool {
    match c as u32 {
        ..0xE00 => false,
        // Han, and its marks of iteration and its zero.
        0x3005..=0x3007 | 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF => true,
        // Kana, Bopomofo and Yi.
        0x3040..=0x312F
        | 0x31A0..=0x31BF
        | 0x31F0..=0x31FF
        | 0xA000..=0xA48F
        | 0xFF66..=0xFF9F
        | 0x1AFF0..=0x1B16F => true,
        // Thai, Lao, Myanmar, Khmer, the Tai scripts, Balinese and Javanese. Their digits make numbers, as others do.
        0xE00..=0xEFF
        | 0x1000..=0x109F
        | 0x1780..=0x17FF
        | 0x1950..=0x19DF
        | 0x1A20..=0x1AAF
        | 0x1B00..=0x1B7F
        | 0xA980..=0xA9FF
        | 0xAA60..=0xAADF => !c.is_numeric(),
        _ => false,
    }
}

/// Whether `c` makes no difference to a word: it is invisible, like a soft hyphen, or it is the tatweel, which only
/// stretches Arabic letters. The invisible ones are Unicode's Default_Ignorable_Code_Point.
pub(super) fn is_ignorable(c: char) -> bool {
    matches!(
        c as u32,
        0xAD | 0x34F | 0x61C | 0x640 | 0x115F | 0x1160 | 0x17B4 | 0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F
            | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFF8
            | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF
    )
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
        // An ignorable character is part of the word only if the word goes on after it.
        let run = |from: usize, continues: fn(char) -> bool| {
            let visible = text[from..].char_indices().filter(|&(_, c)| !is_ignorable(c));
            visible
                .take_while(|&(_, c)| continues(c))
                .last()
                .map_or(from, |(offset, c)| from + offset + c.len_utf8())
        };
        if let Some(letter) = text.chars().next().filter(|&c| is_unspaced(c)) {
            return run(letter.len_utf8(), is_combining_mark);
        }
        end = run(known, |c| joins_words(c) || !c.is_ascii() && is_combining_mark(c));
    }
    match text.as_bytes()[end..] {
        [b'#', ..] if takes_sharp(&text[..end]) => end + 1,
        [b'+', b'+', ..] => end + 2,
        _ => end,
    }
}

/// Whether a `#` after `word` makes a name or a note of it, as in "C#". After any other it marks a number or a tag.
fn takes_sharp(word: &str) -> bool {
    // I, K and S are left out, since letters beyond ASCII fold to them.
    matches!(word.as_bytes(), [letter] if letter.is_ascii_alphabetic() && !b"iks".contains(&letter.to_ascii_lowercase()))
}
