//! Phrases that are tokenised once, and can then be looked up in any shard.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::lookup::Key;
use crate::text;

/// Tokenised phrases. It holds words and no ids, so it means the same to every shard.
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
        for phrase in phrases {
            text::for_each_symbol(phrase.as_ref(), |symbol| {
                let key = Key::of_ascii_word(symbol).unwrap_or_else(|| batch.fold(symbol));
                batch.keys.push(key);
            });
            batch.ends.push(batch.keys.len());
        }
        batch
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
