//! A shard's distinct words.

use super::section;
use crate::index::storage::lookup::Key;
use crate::index::storage::{Kind, Packed, SectionFile, SectionWriter, Strings, StringsBuilder};
use crate::{Result, text};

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
    /// A hash table of ids, with linear probing. An empty slot has that of the end.
    slots: Packed,
}

impl Vocabulary {
    pub(super) fn write(file: &mut SectionWriter, words: &StringsBuilder) -> Result<()> {
        words.write(file, WORDS)?;
        let mut slots = vec![0u32; words.len() * 3 / 2];
        for (id, word) in (0..).zip(words.iter()).skip(1) {
            if let Some(empty) = probes(word, slots.len()).find(|&slot| slots[slot] == 0) {
                slots[empty] = id;
            }
        }
        Packed::write(file, SLOTS, slots.into_iter().map(u64::from), words.len() as u64)
    }

    pub(in crate::index) fn open(file: &SectionFile) -> Result<Self> {
        Ok(Self { words: Strings::open(file, WORDS)?, slots: Packed::open(file, SLOTS)? })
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
        let ids = probes(folded, self.slots.len() as usize).map(|slot| self.slots.get(slot as u64) as u32);
        let found = ids.take_while(|&id| id != 0).find(|&id| self.words.bytes(id) == folded.as_bytes());
        found.map_or(WordId::UNKNOWN, WordId)
    }

    /// The ids of the symbols of `phrase`.
    pub fn phrase(&self, phrase: &str) -> Vec<WordId> {
        let (mut ids, mut folded) = (Vec::new(), String::new());
        text::for_each_symbol(phrase, |symbol| {
            folded.clear();
            text::fold_into(symbol, &mut folded);
            ids.push(self.id(&folded));
        });
        ids
    }
}

/// The slots of a table of `size`, in the order in which they are tried for `word`.
fn probes(word: &str, size: usize) -> impl Iterator<Item = usize> {
    let home = Key::of(word).home(size);
    (home..size).chain(0..home)
}
