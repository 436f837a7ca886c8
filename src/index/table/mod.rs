//! The phrase table: one suffix array over the text of many shards. `docs/format.md` has the layout.

mod alphabet;
mod batch;
mod boundaries;
mod branches;
mod code;
mod dictionary;
mod hits;
mod member;
pub(super) mod merge;
mod narrow;
mod pairs;
mod position;
mod search;
pub(super) mod sort;
mod sweep;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod writer;

use std::path::Path;
use std::sync::{Once, OnceLock};

pub use batch::Batch;
pub use branches::Branch;
pub use code::WordCode;
pub use dictionary::Dictionary;
pub(super) use dictionary::SAMPLED;
pub use hits::{Count, Hits};
pub use member::Member;
pub use position::Place;
pub use text::Text;

use super::Shard;
use super::storage::{Access, Kind, SectionFile, physical_memory};
use crate::Result;
use search::Suffixes;
use text::GROUP;

/// A section of a table. They change version together.
const fn section(name: &str) -> Kind<'_> {
    Kind { name, version: 2 }
}

/// Some shards, and the means to find a phrase in all of them with one search.
///
/// No method panics on a position, a code or a rank that is out of range.
pub struct Table {
    /// The distinct words of its shards.
    pub dictionary: Dictionary,
    /// Their text.
    pub text: Text,
    shards: Vec<Shard>,
    suffixes: Suffixes,
    break_code: OnceLock<WordCode>,
    file: SectionFile,
    advised: Once,
}

impl Table {
    pub(super) fn new(file: SectionFile, shards: Vec<Shard>) -> Result<Self> {
        let table = Self {
            dictionary: Dictionary::open(&file)?,
            text: Text::open(&file, &shards)?,
            suffixes: Suffixes::open(&file)?,
            shards,
            break_code: OnceLock::new(),
            file,
            advised: Once::new(),
        };
        table.advise(Access::Scattered);
        Ok(table)
    }

    /// Its shards, in the order by which a [`Place`] numbers them.
    pub fn shards(&self) -> &[Shard] {
        &self.shards
    }

    /// The table's own file.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The size of that file and of its shards.
    pub fn bytes(&self) -> u64 {
        self.file.bytes() + self.shards.iter().map(Shard::bytes).sum::<u64>()
    }

    /// The part of [`Self::bytes`] that counting reads.
    pub fn searched_bytes(&self) -> u64 {
        self.file.bytes() + self.shards.iter().map(Shard::stream_bytes).sum::<u64>()
    }

    /// Whether all that counting reads can be in this machine's memory at once.
    pub fn fits_in_memory(&self) -> bool {
        self.searched_bytes() <= physical_memory()
    }

    /// Checks every byte of its own file against its checksum.
    pub(super) fn verify(&self) -> Result<()> {
        self.file.verify()
    }

    fn advise(&self, access: Access) {
        self.file.advise(access);
        self.shards.iter().for_each(|shard| shard.advise(access));
    }

    /// Says that far more than a few phrases are about to be looked up. If the table does not fit in memory, reading
    /// ahead would only push out what is needed, so nothing changes.
    pub fn expect_many_reads(&self) {
        self.advised.call_once(|| {
            if self.fits_in_memory() {
                self.advise(Access::Whole);
            }
        });
    }

    /// Takes its files out of this process's memory, until they are read again.
    pub(super) fn release(&self) {
        self.file.release();
        self.shards.iter().for_each(Shard::release);
    }

    /// The code of a break. That of the end is below it, and those of all words above.
    pub fn break_code(&self) -> WordCode {
        *self.break_code.get_or_init(|| self.dictionary.code(crate::text::BREAK))
    }

    /// Finds the phrases of `batch`, and calls `found` with the number and the hits of each that has any, in no order.
    pub fn find_all(&self, batch: &Batch, found: impl FnMut(usize, Hits)) {
        let words = self.dictionary.resolve(batch);
        self.find_all_words(batch.spans().map(|span| &words[span]), found);
    }

    /// [`Self::find_all`] for phrases that are already this table's codes.
    pub fn find_all_words<'a>(
        &self,
        phrases: impl IntoIterator<Item = &'a [WordCode]>,
        mut found: impl FnMut(usize, Hits),
    ) {
        search::find_all(self, phrases.into_iter(), false, &mut (&mut found as &mut dyn FnMut(usize, Hits)));
    }

    /// [`Self::find_all_words`] for phrases that are likely to occur, so that sifting them would gain nothing.
    pub fn find_all_likely<'a>(
        &self,
        phrases: impl IntoIterator<Item = &'a [WordCode]>,
        mut found: impl FnMut(usize, Hits),
    ) {
        search::find_all(self, phrases.into_iter(), true, &mut (&mut found as &mut dyn FnMut(usize, Hits)));
    }

    /// Calls `found` with the number of each of `pairs` whose second symbol may follow its first, which is a word.
    /// That is true of all that occur, and of few others.
    pub fn sift_pairs(
        &self,
        pairs: impl Iterator<Item = (WordCode, WordCode)>,
        mut found: impl FnMut(usize),
    ) {
        let pairs: Vec<_> = pairs.zip(0..).collect();
        for some in pairs.chunks(GROUP) {
            self.suffixes.pairs.sift(some, |number, may_occur| {
                if may_occur {
                    found(number);
                }
            });
        }
    }

    /// The hits of one phrase. Many phrases are found several times as fast together.
    pub fn find(&self, phrase: &str) -> Hits {
        let mut hits = Hits::default();
        self.find_all(&Batch::new(&[phrase]), |_, found| hits = found);
        hits
    }

    /// The hits of all of `phrases`, none of which starts another. Their documents may count more than once.
    pub fn find_any<'a>(&self, phrases: impl IntoIterator<Item = &'a [WordCode]>) -> Hits {
        let mut all = Hits::default();
        self.find_all_words(phrases, |_, hits| all.join(hits));
        all
    }

    /// Where each hit starts.
    pub fn places(&self, hits: &Hits) -> impl Iterator<Item = Place> {
        hits.runs().flatten().map(|rank| self.text.place(self.suffixes.position(rank)))
    }

    /// The number of each shard that has any of `hits`, with where they start in it, in no order. The shards come a
    /// few at a time, so that not all the hits of a common phrase are held at once.
    pub fn offsets_by_shard<'a>(&'a self, hits: &'a Hits) -> impl Iterator<Item = Vec<(usize, Vec<u32>)>> {
        const MANY_HITS: u64 = 1 << 12;
        const AT_A_TIME: u64 = if cfg!(test) { 16 } else { 1 << 24 };
        if hits.count().occurrences > MANY_HITS {
            self.members().for_each(Member::expect_many_reads);
        }
        let passes = hits.count().occurrences.div_ceil(AT_A_TIME).max(1) as usize;
        let shards_a_pass = self.shards.len().div_ceil(passes);
        (0..self.shards.len()).step_by(shards_a_pass).map(move |first| {
            let (mut lists, mut list_of) = (Vec::new(), vec![usize::MAX; shards_a_pass]);
            for Place { shard, offset } in self.places(hits) {
                if let Some(list) = list_of.get_mut((shard as usize).wrapping_sub(first)) {
                    if *list == usize::MAX {
                        *list = lists.len();
                        lists.push((shard as usize, Vec::new()));
                    }
                    lists[*list].1.push(offset);
                }
            }
            lists
        })
    }
}
