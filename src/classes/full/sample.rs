//! Samples that merge: of each name's mentions, those whose wordings have the smallest hashes.

use rayon::prelude::*;

use crate::query::merge_sorted;

/// A mention. Its order begins with its identity, and settles which of several copies is kept.
pub(super) trait Item: Ord + Copy + Send {
    /// Its name, and the hash of its wording.
    fn identity(&self) -> (u64, u32);
}

/// At most `most` of each name's `items`, sorted, and no two of them copies.
pub(super) fn of<T: Item>(mut items: Vec<T>, most: usize) -> Vec<T> {
    items.par_sort_unstable();
    items.dedup_by_key(|item| item.identity());
    cut(items, most)
}

/// The sample of all that two samples were drawn from.
pub(super) fn merge<T: Item>(one: Vec<T>, other: Vec<T>, most: usize) -> Vec<T> {
    let order = |one: &T, other: &T| one.identity().cmp(&other.identity());
    cut(merge_sorted(one, other, order, |kept, copy| *kept = copy.min(*kept)), most)
}

fn cut<T: Item>(mut items: Vec<T>, most: usize) -> Vec<T> {
    let (mut name, mut seen) = (None, 0);
    items.retain(|item| {
        seen = if name.replace(item.identity().0) == Some(item.identity().0) { seen + 1 } else { 1 };
        seen <= most
    });
    items.shrink_to_fit();
    items
}

/// How many different wordings a name has, judged from its `sample`: the more, the smaller its hashes are.
pub(super) fn wordings<T: Item>(sample: &[T], most: usize) -> f64 {
    match sample.get(most - 1) {
        Some(last) => {
            ((most - 1) as f64 * 2f64.powi(32) / (f64::from(last.identity().1) + 1.0)).max(most as f64)
        }
        None => sample.len() as f64,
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
            let merged = parts.into_iter().fold(Vec::new(), |all, part| merge(all, of(part, 3), 3));
            prop_assert_eq!(merged, naive.collect::<Vec<_>>());
        }
    }
}
