//! A count-min sketch, which tells in a fixed amount of memory which keys may be among the commonest.

use serde::{Deserialize, Serialize};

use super::key::Key;
use super::words::mix;
use crate::index::codec::Flat;

/// Each key is counted in so many cells.
const HASHES: u64 = 3;

fn cells_of(key: Key, cells: usize) -> impl Iterator<Item = usize> {
    (0..HASHES).map(move |hash| (mix(hash, key.hash()) % cells as u64) as usize)
}

/// The default one is empty, and takes the size of whatever it is merged with.
#[derive(Serialize, Deserialize)]
pub(super) struct Sketch(Flat<u16>);

impl Default for Sketch {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Sketch {
    pub fn new(cells: usize) -> Self {
        Self(Flat(vec![0; cells]))
    }

    pub fn add(&mut self, key: Key, count: u32) {
        let Self(Flat(cells)) = self;
        for cell in cells_of(key, cells.len()) {
            cells[cell] = cells[cell].saturating_add(count.try_into().unwrap_or(u16::MAX));
        }
    }

    pub fn merge(self, other: Self) -> Self {
        let (Flat(mut sum), Flat(more)) =
            if self.0.0.is_empty() { (other.0, self.0) } else { (self.0, other.0) };
        sum.iter_mut().zip(more).for_each(|(sum, more)| *sum = sum.saturating_add(more));
        Self(Flat(sum))
    }

    /// Passes about so many `keys`, the commonest among them.
    pub fn commonest(&self, keys: usize) -> BloomFilter {
        let Self(Flat(cells)) = self;
        let mut histogram = vec![0; 1 << u16::BITS];
        cells.iter().for_each(|&count| histogram[usize::from(count)] += 1);
        let mut above = 0;
        let is_too_low = |&count: &u16| {
            above += histogram[usize::from(count)];
            above > keys * HASHES as usize
        };
        let least = (1..u16::MAX).rev().find(is_too_low).map_or(1, |count| count + 1);
        let byte =
            |eight: &[u16]| eight.iter().rev().fold(0, |bits, &count| bits << 1 | u8::from(count >= least));
        BloomFilter {
            bits: Flat(cells.chunks(8).map(byte).collect()),
            cells: cells.len(),
            least: least.into(),
        }
    }
}

/// Passes every key that was counted [`Self::least`] times, and few others.
#[derive(Serialize, Deserialize)]
pub(super) struct BloomFilter {
    bits: Flat<u8>,
    cells: usize,
    pub least: u32,
}

impl BloomFilter {
    pub fn passes(&self, key: Key) -> bool {
        cells_of(key, self.cells).all(|cell| self.bits.0[cell / 8] >> (cell % 8) & 1 == 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn the_commonest_pass_and_few_others(counts in prop::collection::vec(1..500u32, 200), split in 0..500u32) {
            let key = |number: usize| Key::of(&format!("n{number}"));
            let [mut one, mut other] = [4096; 2].map(Sketch::new);
            for (number, &count) in counts.iter().enumerate() {
                one.add(key(number), count.min(split));
                other.add(key(number), count - count.min(split));
            }
            let filter = Sketch::default().merge(one).merge(other).commonest(40);
            let passed: Vec<bool> = (0..counts.len()).map(|number| filter.passes(key(number))).collect();
            prop_assert!(counts.iter().zip(&passed).all(|(&count, &passed)| passed || count < filter.least));
            prop_assert!((10..=50).contains(&passed.iter().filter(|&&passed| passed).count()));
        }
    }
}
