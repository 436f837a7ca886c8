//! What is known about the boundaries between neighbouring suffixes, sixteen to half a cache line.
//!
//! Boundary `r` lies between the suffixes of ranks `r` and `r + 1`. Its *split* is the number of bits that
//! their codes share; the splits of a run of suffixes are the shape of a Patricia trie over them. Its
//! *repeats* (Sadakane 2007) make the documents of a phrase its hits less the repeats between them.

use bytemuck::{Pod, Zeroable};

use super::code::CODE_BITS;
use crate::index::storage::prefetch;

/// The boundaries in a block.
pub(super) const BLOCK: usize = 16;

/// For a block with a large number of repeats: the repeats of its first 1, 2, ... 16 boundaries.
pub(super) type Overflow = [u32; BLOCK];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    pub splits: [u8; BLOCK],
    /// Four bits a boundary, from the lowest up.
    repeats: u64,
    /// The repeats of all earlier blocks.
    earlier: u32,
    /// If not zero, one more than the index of the [`Overflow`] that stands in for `repeats`.
    overflow: u32,
}

impl Block {
    /// Up to [`BLOCK`] boundaries; those that are missing split nothing.
    pub fn new(splits: &[u8], repeats: &[u32], earlier: u32, overflows: &mut Vec<Overflow>) -> Self {
        let mut block = Self { splits: [CODE_BITS as u8; BLOCK], repeats: 0, earlier, overflow: 0 };
        block.splits[..splits.len()].copy_from_slice(splits);
        if repeats.iter().all(|&count| count < 16) {
            block.repeats = repeats.iter().rev().fold(0, |packed, &count| packed << 4 | u64::from(count));
        } else {
            overflows.push(std::array::from_fn(|last| repeats.iter().take(last + 1).sum()));
            block.overflow = overflows.len() as u32;
        }
        block
    }

    /// Starts to load what [`Self::repeats_before`] needs beyond the block itself.
    #[inline(always)]
    pub fn prefetch_overflow(&self, overflows: &[Overflow]) {
        prefetch(overflows, self.overflow.saturating_sub(1) as usize);
    }

    /// The repeats at all earlier blocks and at the first `count` boundaries of this one.
    #[inline(always)]
    pub fn repeats_before(&self, count: usize, overflows: &[Overflow]) -> u32 {
        const LOW_NIBBLES: u64 = 0x0F0F_0F0F_0F0F_0F0F;
        let within = match overflows.get((self.overflow as usize).wrapping_sub(1)) {
            Some(sums) => sums.get(count.wrapping_sub(1)).copied().unwrap_or(0),
            None => {
                let nibbles = self.repeats & !u64::MAX.checked_shl(4 * count as u32).unwrap_or(0);
                let bytes = (nibbles & LOW_NIBBLES) + (nibbles >> 4 & LOW_NIBBLES);
                (bytes.wrapping_mul(u64::MAX / 255) >> 56) as u32
            }
        };
        self.earlier.wrapping_add(within)
    }

    /// A bit for each boundary whose split is below `bits`, which is at most 128.
    #[inline(always)]
    pub fn splits_below(&self, bits: u32) -> u32 {
        const HIGH_BITS: u64 = u64::MAX / 255 * 0x80;
        let half = |splits: u64| {
            let at_least = (splits | HIGH_BITS).wrapping_sub(u64::MAX / 255 * u64::from(bits));
            ((!at_least & HIGH_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
        };
        let [low, high]: [u64; 2] = bytemuck::cast(self.splits);
        half(low) | half(high) << 8
    }
}
