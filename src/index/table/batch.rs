//! Phrases that are tokenised once, and can then be looked up in any table.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::index::storage::lookup::Key;
use crate::text;

const PADDING: &str = match str::from_utf8(&[0; text::PLAIN_BYTES]) {
    Ok(zeros) => zeros,
    Err(_) => unreachable!(),
};

/// Tokenised phrases. It holds words and no codes, so it means the same to every table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    pub(super) keys: Vec<Key>,
    /// The folded words whose keys are hashes, in order, each followed by a space.
    pub(super) long_words: String,
    /// Where each phrase ends in `keys`.
    ends: Vec<usize>,
}

impl Batch {
    /// Tokenises `phrases`.
    pub fn new<S: AsRef<str>>(phrases: &[S]) -> Self {
        let mut batch = Self {
            keys: Vec::with_capacity(phrases.len() * 6),
            long_words: String::new(),
            ends: Vec::with_capacity(phrases.len()),
        };
        // Joined and padded, the phrases can be read in wide loads up to their last letter.
        let bytes: usize = phrases.iter().map(|phrase| phrase.as_ref().len()).sum();
        let mut joined = String::with_capacity(bytes + PADDING.len());
        joined.extend(phrases.iter().map(AsRef::as_ref).chain([PADDING]));
        let mut rest = joined.as_str();
        for length in phrases.iter().map(|phrase| phrase.as_ref().len()) {
            match text::plain_words(rest.as_bytes(), length) {
                Some(words) => words.for_each(|word| batch.push(rest, word)),
                None => text::for_each_word_or_break(&rest[..length], |word| match word {
                    Some(word) => batch.push(rest, word.start..word.end()),
                    None => batch.keys.push(Key::of(text::BREAK)),
                }),
            }
            batch.ends.push(batch.keys.len());
            rest = &rest[length..];
        }
        batch
    }

    #[inline(always)]
    fn push(&mut self, padded: &str, word: Range<usize>) {
        let key = Key::within(padded, word.clone())
            .to_ascii_lowercase()
            .unwrap_or_else(|| self.fold(&padded[word]));
        self.keys.push(key);
    }

    fn fold(&mut self, word: &str) -> Key {
        let start = self.long_words.len();
        text::fold_into(word, &mut self.long_words);
        let key = Key::of(&self.long_words[start..]);
        if key.is_hashed() {
            self.long_words.push(' ');
        } else {
            self.long_words.truncate(start);
        }
        key
    }

    /// The number of phrases.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether it has no phrase.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Which of the batch's symbols each phrase has.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end))
    }
}
