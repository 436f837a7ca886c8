//! The likely names of a corpus, with the counts by which they are told from their fragments.

use std::cmp::Reverse;

use bytemuck::Zeroable;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::census::{self, Limits, Usage};
use super::key::{Key, Kind};
use crate::Result;
use crate::index::cache::Stored;
use crate::index::prefetch;
use crate::query::Corpus;

/// Only the commonest stretches are kept, so that memory and requests have a bounded size.
const MOST_STRETCHES: usize = 3_000_000;

/// A hash table of [`Usage`]s. The default one is empty, and knows nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Lexicon {
    /// In the order of their keys. Each lies at its [`home`] or as soon after it as there is room.
    pub slots: Stored<Usage>,
}

/// The first slot that may hold `key`, in a table of so many `slots`.
#[inline]
fn home(key: Key, slots: usize) -> usize {
    ((u128::from(key.hash()) * slots.saturating_sub(OVERFLOW) as u128) >> 64) as usize
}

/// So many slots at the end are no key's home.
const OVERFLOW: usize = 256;

impl Lexicon {
    /// Reads the whole corpus. Also returns how often a stretch must occur to be sure of a place.
    pub fn of(corpus: &Corpus) -> Result<(Self, u32)> {
        let (mut usages, mut least) = census::take(corpus, Limits::USUAL)?;
        usages.retain(is_likely);
        if usages.len() > MOST_STRETCHES {
            let order = |usage: &Usage| (Reverse(usage.sentences()), Reverse(usage.all), usage.key);
            least = least.max(usages.select_nth_unstable_by_key(MOST_STRETCHES, order).1.all + 1);
            usages.truncate(MOST_STRETCHES);
        }
        let titles: Vec<Usage> = usages.iter().copied().filter_map(title_sense).collect();
        usages.extend(titles);
        usages.par_sort_unstable_by_key(|usage| usage.key);
        let (mut slots, mut next) = (vec![Usage::zeroed(); usages.len() * 3 / 2 + OVERFLOW + 1], 0);
        for usage in usages {
            let slot = home(usage.key, slots.len()).max(next);
            slots.get_mut(slot).into_iter().for_each(|slot| *slot = usage);
            next = slot + 1;
        }
        Ok((Self { slots: slots.into() }, least))
    }

    /// Where `key` is among [`Self::slots`].
    #[inline]
    pub fn slot(&self, key: Key) -> Option<u32> {
        let slots = &*self.slots;
        let home = home(key, slots.len());
        let step = slots[home..].iter().position(|usage| usage.key >= key || usage.all == 0)?;
        (slots[home + step].key == key).then_some((home + step) as u32)
    }

    /// Starts to load what [`Self::slot`] needs.
    #[inline]
    pub fn prefetch(&self, key: Key) {
        prefetch(&self.slots, home(key, self.slots.len()));
    }

    /// How the stretch with `key` is used, if it is known.
    #[inline]
    pub fn get(&self, key: Key) -> Option<Usage> {
        self.slot(key).map(|slot| self.slots[slot as usize])
    }

    /// The keys of the `most` commonest words, the commonest first.
    pub fn commonest_words(&self, most: usize) -> Vec<Key> {
        let mut words: Vec<&Usage> =
            self.slots.iter().filter(|usage| usage.key.kind() == Kind::Word).collect();
        words.par_sort_unstable_by_key(|usage| (Reverse(usage.all), usage.key));
        words.into_iter().take(most).map(|usage| usage.key).collect()
    }
}

fn is_likely(usage: &Usage) -> bool {
    let signs = usage.sentences() + u32::from(usage.is_cued());
    match usage.key.kind() {
        // Capitals alone need no entry: a word that has none is taken to have them.
        Kind::Word => usage.sentences() > 0 && usage.all > 1 || usage.all > 20,
        // Words meet by chance more often than capitals do.
        Kind::Common => signs >= 3,
        Kind::Proper | Kind::Title => signs >= 2 || usage.all >= 4,
    }
}

/// The usage of a name as a title, if it is only now and then in quotes.
fn title_sense(mut usage: Usage) -> Option<Usage> {
    let is_apart = usage.quoted > 0 && usage.quoted < usage.all / 4;
    (usage.key, usage.all, usage.inner) = (usage.key.with(Kind::Title), usage.quoted, usage.quoted);
    is_apart.then_some(usage)
}
