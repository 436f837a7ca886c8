//! The phrase table: a shard's text as word ids, and a suffix array over it. `docs/format.md` has the layout.

mod batch;
mod block;
mod code;
mod documents;
mod intake;
mod lookup;
mod numbered;
mod pairs;
mod search;
mod sort;
mod stream;
mod tree;
mod vocabulary;

use std::borrow::Cow;
use std::ops::{AddAssign, Range};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use batch::Batch;
pub use documents::Documents;
pub(super) use documents::TextHash;
pub(super) use intake::Intake;
pub(super) use numbered::Numbered;
pub use search::Hits;
pub use stream::{Stream, Token};
pub use vocabulary::{Vocabulary, WordId};

use super::storage::{Kind, SectionFile};
use crate::Result;
use search::Suffixes;

/// A section of the table. They change version together.
const fn section(name: &str) -> Kind<'_> {
    Kind { name, version: 1 }
}

/// How often a phrase occurs.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Zeroable,
)]
pub struct Count {
    /// The documents that hold it.
    pub documents: u64,
    /// Every match, overlapping ones too.
    pub occurrences: u64,
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.documents += other.documents;
        self.occurrences += other.occurrences;
    }
}

/// The half of a shard that counts phrases and gives back their text.
///
/// No method panics on a position, an id or a rank that is out of range.
pub struct Table {
    /// The distinct words.
    pub vocabulary: Vocabulary,
    /// The text, symbol by symbol.
    pub stream: Stream,
    /// Where each document lies in the stream, and where it came from.
    pub documents: Documents,
    suffixes: Suffixes,
}

impl Table {
    pub(super) fn open(file: &SectionFile) -> Result<Self> {
        let vocabulary = Vocabulary::open(file)?;
        Ok(Self {
            stream: Stream::open(file, vocabulary.len())?,
            vocabulary,
            documents: Documents::open(file)?,
            suffixes: Suffixes::open(file)?,
        })
    }

    /// The hash of each document's text, in order.
    pub(super) fn text_hashes(&self) -> Cow<'_, [TextHash]> {
        let from_stream = |document| {
            let Range { start, end } = self.documents.range(document);
            TextHash::of(&self.stream.text_with_gap(start..end.saturating_add(1)))
        };
        match &self.documents.texts {
            Some(texts) => Cow::Borrowed(texts),
            None => (0..self.documents.len()).into_par_iter().map(from_stream).collect::<Vec<_>>().into(),
        }
    }

    /// Finds the phrases of `batch`, and calls `found` with the number and the hits of each that has any.
    pub fn find_all(&self, batch: &Batch, found: impl FnMut(usize, Hits)) {
        let words = self.vocabulary.resolve(batch);
        self.find_all_words(batch.spans().map(|span| &words[span]), found);
    }

    /// [`Self::find_all`] for phrases that are already this shard's word ids.
    pub fn find_all_words<'a>(
        &self,
        phrases: impl IntoIterator<Item = &'a [WordId]>,
        mut found: impl FnMut(usize, Hits),
    ) {
        self.suffixes.find_all(&self.stream, phrases.into_iter(), &mut found);
    }

    /// The hits of one phrase. Many phrases are found several times as fast together.
    pub fn find(&self, phrase: &[WordId]) -> Hits {
        let mut hits = Hits::default();
        self.find_all_words([phrase], |_, found| hits = found);
        hits
    }

    /// Where in the stream each hit starts, in the order of the words that follow.
    ///
    /// The text of the next few hits is loaded ahead, so reading around each position is cheap.
    pub fn positions(&self, hits: Hits) -> impl ExactSizeIterator<Item = u32> {
        self.positions_of(hits.ranks())
    }

    /// [`Self::positions`] in parts, for several threads.
    pub fn positions_in_parts(&self, hits: Hits) -> impl ParallelIterator<Item = impl Iterator<Item = u32>> {
        const PART: u32 = if cfg!(test) { 5 } else { 1 << 14 };
        let ranks = hits.ranks();
        let part = move |start: u32| self.positions_of(start..ranks.end.min(start.saturating_add(PART)));
        ranks.into_par_iter().step_by(PART as usize).map(part)
    }

    fn positions_of(&self, Range { start, end }: Range<u32>) -> impl ExactSizeIterator<Item = u32> {
        const BURST: u32 = 32;
        let load = move |from: u32, count: u32| {
            for rank in from..end.min(from + count) {
                self.stream.prefetch(self.suffixes.position(rank).saturating_sub(3), 8);
            }
        };
        load(start, BURST);
        (start..end).map(move |rank| {
            if (rank - start).is_multiple_of(BURST) {
                load(rank + BURST, BURST);
            }
            self.suffixes.position(rank)
        })
    }
}
