//! The way from a folded word to its code in one table.

use rustc_hash::FxHashSet;

use super::code::{WORD_BITS, WordCode};
use super::{Batch, section};
use crate::Result;
use crate::index::storage::lookup::{self, Key, Slot};
use crate::index::storage::{Array, Kind, SectionFile, SectionWriter, Strings, StringsBuilder};

const SLOTS: Kind = section("words.slots");
const LONG_WORDS: Kind = section("words.long");
const LONG_CODES: Kind = section("words.long.codes");

/// One word in so many is in a [`Dictionary::sample`].
pub(in crate::index) const SAMPLED: usize = if cfg!(test) { 1 } else { 64 };

/// A table's distinct words.
pub struct Dictionary {
    /// A short word's slot has its code, and a long one's its index in the other two.
    slots: Array<Slot>,
    long_words: Strings,
    long_codes: Array<WordCode>,
}

impl Dictionary {
    /// `codes` are by id, as `word` is.
    pub(super) fn write<'a>(
        file: &mut SectionWriter,
        word: impl Fn(u32) -> &'a str,
        codes: &[WordCode],
    ) -> Result<()> {
        let (mut long_words, mut long_codes) = (StringsBuilder::default(), Vec::new());
        // The commonest words go in first, so that they are found at the first slot.
        let lengths = [1..16, 16..20, 20..WORD_BITS + 1].into_iter();
        let words = lengths
            .flat_map(|lengths| (0..).zip(codes).filter(move |(_, code)| lengths.contains(&code.length())));
        let slot = |(id, &code): (u32, &WordCode)| {
            let key = Key::of(word(id));
            if !key.is_hashed() {
                return Slot { key, id: code.0 };
            }
            long_words.push(word(id));
            long_codes.push(code);
            Slot { key, id: long_codes.len() as u32 - 1 }
        };
        file.put(SLOTS, &lookup::table_of(words.map(slot), codes.len() * 3 / 2))?;
        long_words.write(file, LONG_WORDS)?;
        file.put(LONG_CODES, &long_codes)
    }

    pub(super) fn open(file: &SectionFile) -> Result<Self> {
        Ok(Self {
            slots: file.array(SLOTS)?,
            long_words: Strings::open(file, LONG_WORDS)?,
            long_codes: file.array(LONG_CODES)?,
        })
    }

    /// The code of a word that is already folded.
    pub fn code(&self, folded: &str) -> WordCode {
        self.find(&self.slots, Key::of(folded), folded)
    }

    /// The codes of all the symbols of `batch`, to be cut up by [`Batch::spans`].
    pub fn resolve(&self, batch: &Batch) -> Vec<WordCode> {
        const AHEAD: usize = 32;
        let slots = &*self.slots;
        let mut long_words = batch.long_words.split(' ');
        batch.keys.iter().take(AHEAD).for_each(|&key| lookup::prefetch_slot(slots, key));
        let resolve = |(index, &key): (usize, &Key)| {
            if let Some(&later) = batch.keys.get(index + AHEAD) {
                lookup::prefetch_slot(slots, later);
            }
            self.find(slots, key, if key.is_hashed() { long_words.next().unwrap_or_default() } else { "" })
        };
        batch.keys.iter().enumerate().map(resolve).collect()
    }

    #[inline(always)]
    fn find(&self, slots: &[Slot], key: Key, word: &str) -> WordCode {
        match lookup::find(slots, key, |index| self.long_words.bytes(index) == word.as_bytes()) {
            Ok(index) if key.is_hashed() => {
                self.long_codes.get(index as usize).copied().unwrap_or(WordCode::UNKNOWN)
            }
            Ok(code) => WordCode(code),
            Err(_) => WordCode::UNKNOWN,
        }
    }

    /// About one word in [`SAMPLED`], chosen by hash, so that the samples of tables tell how many words they have
    /// together.
    pub(in crate::index) fn sample(&self) -> FxHashSet<Key> {
        let first = self.slots[..self.slots.len() / SAMPLED].iter();
        first.filter(|slot| !slot.is_empty()).map(|slot| slot.key).collect()
    }
}
