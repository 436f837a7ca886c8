//! The way from a folded word to its code in one table.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::code::{WORD_BITS, WordCode};
use super::{Batch, section};
use crate::Result;
use crate::index::storage::lookup::{Key, Slot};
use crate::index::storage::{
    Access, Array, Kind, Scratch, SectionFile, SectionWriter, Strings, StringsBuilder, prefetch,
};

const SLOTS: Kind = section("words.slots");
const LONG_WORDS: Kind = section("words.long");
const LONG_CODES: Kind = section("words.long.codes");

/// So many words' buckets are loaded ahead.
const AHEAD: usize = 32;

/// One word in so many is in a [`Dictionary::sample`].
pub(in crate::index) const SAMPLED: usize = if cfg!(test) { 1 } else { 64 };

/// One cache line. A word that finds its own full is in the next that has room.
type Bucket = [Slot; 4];

/// A table's distinct words.
pub struct Dictionary {
    /// A short word's slot has its code, and a long one's its index in the other two.
    buckets: Array<Bucket>,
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
        // The commonest words go in first, so that they are found in their own bucket.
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
        // Two slots in three are taken.
        let mut buckets = Scratch::<Bucket>::new(codes.len() * 3 / 8 + 1);
        let (size, mut slots, mut some) = (buckets.len(), words.map(slot).peekable(), Vec::new());
        while slots.peek().is_some() {
            some.extend(slots.by_ref().take(AHEAD).inspect(|slot| prefetch(&buckets, slot.key.home(size))));
            for slot in some.drain(..) {
                let (before, from_home) = buckets.split_at_mut(slot.key.home(size));
                let empty = from_home.iter_mut().chain(before).flatten().find(|slot| slot.is_empty());
                *empty.expect("there are more slots than words") = slot;
            }
        }
        file.put(SLOTS, &buckets)?;
        long_words.write(file, LONG_WORDS)?;
        file.put(LONG_CODES, &long_codes)
    }

    pub(super) fn open(file: &SectionFile) -> Result<Self> {
        Ok(Self {
            buckets: file.array(SLOTS)?,
            long_words: Strings::open(file, LONG_WORDS)?,
            long_codes: file.array(LONG_CODES)?,
        })
    }

    /// The code of a word that is already folded.
    pub fn code(&self, folded: &str) -> WordCode {
        self.find(&self.buckets, Key::of(folded), folded)
    }

    /// The codes of all the symbols of `batch`, to be cut up by [`Batch::spans`].
    pub fn resolve(&self, batch: &Batch) -> Vec<WordCode> {
        let buckets = &*self.buckets;
        let mut long_words = batch.long_words.split(' ');
        batch.keys.iter().take(AHEAD).for_each(|&key| prefetch(buckets, key.home(buckets.len())));
        let resolve = |(index, &key): (usize, &Key)| {
            if let Some(&later) = batch.keys.get(index + AHEAD) {
                prefetch(buckets, later.home(buckets.len()));
            }
            self.find(buckets, key, if key.is_hashed() { long_words.next().unwrap_or_default() } else { "" })
        };
        batch.keys.iter().enumerate().map(resolve).collect()
    }

    #[inline(always)]
    fn find(&self, buckets: &[Bucket], key: Key, word: &str) -> WordCode {
        // Nearly every word is short and in its own bucket. Which slot it has there cannot be predicted.
        let own = buckets.get(key.home(buckets.len())).into_iter().flatten();
        match own.fold(0, |code, slot| code | slot.id_if(key)) {
            code @ 1.. if !key.is_hashed() => WordCode(code),
            _ => self.probe(buckets, key, word).unwrap_or(WordCode::UNKNOWN),
        }
    }

    #[inline(never)]
    fn probe(&self, buckets: &[Bucket], key: Key, word: &str) -> Option<WordCode> {
        let (before, from_home) = buckets.split_at(key.home(buckets.len()));
        let taken = from_home.iter().chain(before).flatten().take_while(|slot| !slot.is_empty());
        let mut ids = taken.filter(|slot| slot.key == key).map(|slot| slot.id);
        if !key.is_hashed() {
            return ids.next().map(WordCode);
        }
        let index = ids.find(|&index| self.long_words.bytes(index) == word.as_bytes())?;
        self.long_codes.get(index as usize).copied()
    }

    /// A little more than the number of words.
    pub fn capacity(&self) -> u64 {
        self.buckets.as_flattened().len() as u64
    }

    /// The codes of the words that are `wanted`, given their UTF-8. It goes through all words.
    pub fn codes_where(&self, wanted: impl Fn(&[u8]) -> bool + Sync) -> Vec<WordCode> {
        self.buckets.advise(Access::Stretches);
        let short =
            self.buckets.as_flattened().par_iter().filter(|slot| slot.key.inline().is_some_and(&wanted));
        let long = self
            .long_codes
            .par_iter()
            .enumerate()
            .filter(|&(index, _)| wanted(self.long_words.bytes(index as u32)));
        short.map(|slot| WordCode(slot.id)).chain(long.map(|(_, &code)| code)).collect()
    }

    /// About one word in [`SAMPLED`], chosen by hash, so that the samples of tables tell how many words they have
    /// together.
    pub(in crate::index) fn sample(&self) -> FxHashSet<Key> {
        let first = self.buckets[..self.buckets.len() / SAMPLED].as_flattened().iter();
        first.filter(|slot| !slot.is_empty()).map(|slot| slot.key).collect()
    }
}
