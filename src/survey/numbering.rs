//! A hash table from codes to their numbers. Unlike the usual one it can be prefetched, and a survey looks up a hundred
//! million codes in a table that no cache holds.

use crate::index::prefetch;

const EMPTY: u32 = u32::MAX;

/// It is probed linearly, and is under half full.
pub(super) struct Numbering {
    slots: Vec<(u64, u32)>,
}

impl Numbering {
    /// Numbers `codes`, which all differ, from zero.
    pub fn of(codes: &[u64]) -> Self {
        let mut table = Self { slots: vec![(0, EMPTY); (2 * codes.len() + 1).next_power_of_two()] };
        for (&code, number) in codes.iter().zip(0..) {
            let slot = table.slot(code);
            table.slots[slot] = (code, number);
        }
        table
    }

    #[inline]
    pub fn get(&self, code: u64) -> Option<u32> {
        Some(self.slots[self.slot(code)].1).filter(|&number| number != EMPTY)
    }

    /// Starts to load what [`Self::get`] needs.
    #[inline]
    pub fn prefetch(&self, code: u64) {
        prefetch(&self.slots, self.home(code));
    }

    #[inline]
    fn home(&self, code: u64) -> usize {
        let hash = (code ^ code >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// Where `code` is, or else would be put.
    #[inline]
    fn slot(&self, code: u64) -> usize {
        let mut slot = self.home(code);
        while self.slots[slot].0 != code && self.slots[slot].1 != EMPTY {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn gives_each_code_its_place_in_the_list(codes in prop::collection::btree_set(0..200u64, 0..40)) {
            let codes: Vec<u64> = codes.into_iter().rev().collect();
            let numbering = Numbering::of(&codes);
            for code in 0..200 {
                let naive = codes.iter().position(|&other| other == code);
                prop_assert_eq!(numbering.get(code).map(|number| number as usize), naive);
            }
        }
    }
}
