//! A shard's distinct words.

use super::lookup::{self, Key, Slot};
use super::{Batch, section};
use crate::Result;
use crate::index::storage::{Array, Kind, SectionFile, SectionWriter, Strings, StringsBuilder};

const WORDS: Kind = section("words");
const SLOTS: Kind = section("words.slots");

/// A folded word's number in one shard. Commoner words have smaller numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WordId(pub(super) u32);

impl WordId {
    /// Stands after each document, and before the first.
    pub const END: Self = Self(0);
    /// A sentence end or a line break.
    pub const BREAK: Self = Self(1);
    /// Any word that the shard lacks. It equals no word of the stream.
    pub const UNKNOWN: Self = Self(u32::MAX);

    /// For tables with a row for each word: below [`Vocabulary::len`], but for [`Self::UNKNOWN`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this is a word, and not a break or the end of a document.
    #[inline]
    pub fn is_word(self) -> bool {
        self > Self::BREAK
    }
}

/// The way between folded words and their ids.
pub struct Vocabulary {
    words: Strings,
    slots: Array<Slot>,
}

impl Vocabulary {
    pub(super) fn write(file: &mut SectionWriter, words: &StringsBuilder) -> Result<()> {
        words.write(file, WORDS)?;
        file.put(SLOTS, &lookup::table_of(words, words.len() * 2))
    }

    pub(super) fn open(file: &SectionFile) -> Result<Self> {
        Ok(Self { words: Strings::open(file, WORDS)?, slots: file.array(SLOTS)? })
    }

    /// The number of ids, the two that are no words included.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Every id, in order.
    pub fn ids(&self) -> impl Iterator<Item = WordId> + use<> {
        (0..self.len() as u32).map(WordId)
    }

    /// The folded word; [`crate::text::BREAK`] for a break, and empty for the end of a document.
    pub fn word(&self, id: WordId) -> &str {
        self.words.get(id.0)
    }

    /// The id of a word that is already folded.
    pub fn id(&self, folded: &str) -> WordId {
        self.find(Key::of(folded), folded)
    }

    /// The ids of the symbols of `phrase`.
    pub fn phrase(&self, phrase: &str) -> Vec<WordId> {
        self.resolve(&Batch::new(&[phrase]))
    }

    /// The ids of all the symbols of `batch`, to be cut up by [`Batch::spans`].
    pub fn resolve(&self, batch: &Batch) -> Vec<WordId> {
        const AHEAD: usize = 32;
        let slots = &*self.slots;
        let mut long_words = batch.long_words.split(' ');
        batch.keys.iter().take(AHEAD).for_each(|&key| lookup::prefetch_slot(slots, key));
        let resolve = |(index, &key): (usize, &Key)| {
            if let Some(&later) = batch.keys.get(index + AHEAD) {
                lookup::prefetch_slot(slots, later);
            }
            self.find(key, if key.is_hashed() { long_words.next().unwrap_or_default() } else { "" })
        };
        batch.keys.iter().enumerate().map(resolve).collect()
    }

    #[inline(always)]
    fn find(&self, key: Key, word: &str) -> WordId {
        lookup::find(&self.slots, key, |id| self.words.bytes(id) == word.as_bytes())
            .map_or(WordId::UNKNOWN, WordId)
    }
}
