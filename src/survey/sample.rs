//! Samples that merge: of each name's mentions, those whose wordings have the smallest hashes.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use bytemuck::{CheckedBitPattern, NoUninit};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::index::codec::Flat;
use crate::index::prefetch;
use crate::query::merge_sorted;

/// A mention. Its order begins with its identity, and settles which of several copies is kept.
pub(crate) trait Item: Ord + Copy + Send {
    /// Its name, and the hash of its wording.
    fn identity(&self) -> (u64, u32);

    /// What is kept of it and one of its copies. The rule must be associative and commutative.
    fn with_copy(self, copy: Self) -> Self {
        self.min(copy)
    }
}

/// The size of each name's sample.
pub(crate) type Quota<'a> = &'a (dyn Fn(u64) -> usize + Sync);

/// At `most` so many of each name's `items`, sorted, and no two of them copies.
pub(crate) fn of<T: Item>(mut items: Vec<T>, most: Quota) -> Vec<T> {
    items.sort_by_key(T::identity);
    items.dedup_by(|copy, kept| {
        (copy.identity() == kept.identity()).then(|| *kept = kept.with_copy(*copy)).is_some()
    });
    cut(items, most)
}

/// The sample of all that two samples were drawn from.
pub(crate) fn merge<T: Item>(one: Vec<T>, other: Vec<T>, most: Quota) -> Vec<T> {
    let order = |one: &T, other: &T| one.identity().cmp(&other.identity());
    let mut merged = cut(merge_sorted(one, other, order, |kept, copy| *kept = kept.with_copy(copy)), most);
    merged.shrink_to_fit();
    merged
}

fn cut<T: Item>(mut items: Vec<T>, most: Quota) -> Vec<T> {
    let (mut last, mut room) = (None, 0);
    items.retain(|item| {
        let name = item.identity().0;
        room = if last.replace(name) == Some(name) { usize::saturating_sub(room, 1) } else { most(name) };
        room > 0
    });
    items
}

/// A large sample is kept in so many buckets, which are sorted and merged apart.
const BUCKETS: usize = 256;

/// The samples of many names, which are numbered from zero.
#[derive(Serialize, Deserialize)]
#[serde(bound = "T: NoUninit + CheckedBitPattern")]
pub(crate) struct Samples<T> {
    buckets: Vec<Flat<T>>,
}

impl<T> Default for Samples<T> {
    fn default() -> Self {
        Self { buckets: (0..BUCKETS).map(|_| Flat(Vec::new())).collect() }
    }
}

impl<T: Item> Samples<T> {
    pub fn merge(self, other: Self, most: Quota) -> Self {
        Self {
            buckets: self
                .buckets
                .into_par_iter()
                .zip(other.buckets)
                .map(|(one, other)| Flat(merge(one.0, other.0, most)))
                .collect(),
        }
    }

    /// The items of all of them.
    pub fn into_items(self) -> Vec<T> {
        let mut items = Vec::with_capacity(self.buckets.iter().map(|bucket| bucket.0.len()).sum());
        self.buckets.into_iter().for_each(|bucket| items.extend(bucket.0));
        items
    }

    /// Makes it quick to find the sample of each of so many `names`.
    pub(super) fn by_name(self, names: usize) -> ByName<T> {
        let mut ranges = vec![0..0; names];
        for Flat(bucket) in &self.buckets {
            let mut start = 0;
            for sample in bucket.chunk_by(have_one_name) {
                ranges[sample[0].identity().0 as usize] = start..start + sample.len() as u32;
                start += sample.len() as u32;
            }
        }
        ByName { buckets: self.buckets, ranges }
    }
}

fn have_one_name<T: Item>(one: &T, other: &T) -> bool {
    one.identity().0 == other.identity().0
}

pub(super) struct ByName<T> {
    buckets: Vec<Flat<T>>,
    ranges: Vec<Range<u32>>,
}

impl<T> ByName<T> {
    pub fn get(&self, name: usize) -> &[T] {
        let Range { start, end } = self.ranges[name];
        &self.buckets[name % BUCKETS].0[start as usize..end as usize]
    }
}

/// Draws [`Samples`] on many threads, in memory that follows their size and not what they are drawn from.
pub(crate) struct Sampler<'a, T> {
    /// Each with the length at which it is next cut down.
    buckets: Vec<Mutex<(Vec<T>, usize)>>,
    /// For each name, a hash that no wording in its sample is above.
    ceilings: Vec<AtomicU32>,
    most: Quota<'a>,
}

impl<'a, T: Item> Sampler<'a, T> {
    const LEAST_CUT: usize = if cfg!(test) { 4 } else { 2048 };

    pub fn new(names: usize, most: Quota<'a>) -> Self {
        Self {
            buckets: (0..BUCKETS).map(|_| Mutex::new((Vec::new(), Self::LEAST_CUT))).collect(),
            ceilings: (0..names).map(|_| AtomicU32::new(u32::MAX)).collect(),
            most,
        }
    }

    /// Whether an item could still be in the sample, and so is worth making.
    pub fn admits(&self, name: u32, wording: u32) -> bool {
        wording <= self.ceilings[name as usize].load(Relaxed)
    }

    /// Starts to load what [`Self::admits`] needs.
    pub fn prefetch(&self, name: u32) {
        prefetch(&self.ceilings, name as usize);
    }

    pub fn add(&self, item: T) {
        let bucket = &self.buckets[item.identity().0 as usize % BUCKETS];
        let (items, next_cut) = &mut *bucket.lock().unwrap_or_else(PoisonError::into_inner);
        items.push(item);
        if items.len() >= *next_cut {
            *items = of(std::mem::take(items), self.most);
            *next_cut = Self::LEAST_CUT.max(items.len() * 3 / 2);
            let samples = items.chunk_by(have_one_name);
            for (name, wording) in samples
                .filter_map(|sample| sample.get((self.most)(sample[0].identity().0) - 1))
                .map(T::identity)
            {
                self.ceilings[name as usize].store(wording, Relaxed);
            }
        }
    }

    pub fn finish(self) -> Samples<T> {
        let items = self
            .buckets
            .into_par_iter()
            .map(|bucket| bucket.into_inner().unwrap_or_else(PoisonError::into_inner));
        let sample = |(items, _)| {
            let mut sample = of(items, self.most);
            sample.shrink_to_fit();
            Flat(sample)
        };
        Samples { buckets: items.map(sample).collect() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    impl Item for (u64, u32, u8) {
        fn identity(&self) -> (u64, u32) {
            (self.0, self.1)
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn merged_samples_are_the_sample_of_all(
            parts in prop::collection::vec(prop::collection::vec((0..4u64, 0..9u32, 0..3u8), 0..20), 0..5),
        ) {
            let mut naive = BTreeMap::<u64, BTreeMap<u32, u8>>::new();
            for &(name, wording, rest) in parts.iter().flatten() {
                let kept = naive.entry(name).or_default().entry(wording).or_insert(rest);
                *kept = rest.min(*kept);
            }
            let naive = naive.into_iter().flat_map(|(name, all)| all.into_iter().take(3).map(move |one| (name, one.0, one.1)));
            let (naive, sampler) = (naive.collect::<Vec<_>>(), Sampler::new(4, &|_| 3));
            parts.iter().flatten().filter(|item| sampler.admits(item.0 as u32, item.1)).for_each(|&item| sampler.add(item));
            prop_assert_eq!(&sampler.finish().buckets.into_iter().flat_map(|bucket| bucket.0).collect::<Vec<_>>(), &naive);
            prop_assert_eq!(parts.into_iter().fold(Vec::new(), |all, part| merge(all, of(part, &|_| 3), &|_| 3)), naive);
        }
    }
}
