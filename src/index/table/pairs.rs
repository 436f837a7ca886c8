//! A Bloom filter of the pairs of symbols that stand side by side. Most phrases with no hit have a pair that
//! never occurs, and are ruled out here for a fraction of the cost of a search.

use std::io::{self, Write};

use bytemuck::{Pod, Zeroable};

use super::code::WordCode;
use super::section;
use crate::Result;
use crate::index::storage::{Array, Kind, Scratch, SectionFile, SectionWriter, Spool, prefetch};

const PAIRS: Kind = section("pairs");

/// With about eleven bits a pair, 2% of absent pairs pass.
const PAIRS_A_CELL: usize = 6;

/// A word and the symbol after it, as where they stand in a filter: three bits of one `u64`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Pair(u64);

impl Pair {
    #[inline(always)]
    pub fn of(first: WordCode, second: WordCode) -> Self {
        // A code's lowest bits are zeros, so the halves of a wide product are folded together.
        let mixed = u128::from(u64::from(first.0) << 32 | u64::from(second.0)) * 0x9E37_79B9_7F4A_7C15;
        Self(((mixed >> 64) as u64 ^ mixed as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93))
    }

    #[inline(always)]
    fn cell(self, cells: usize) -> usize {
        ((u128::from(self.0) * cells as u128) >> 64) as usize
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        1 << (self.0 >> 14 & 63) | 1 << (self.0 >> 20 & 63) | 1 << (self.0 >> 26 & 63)
    }
}

pub(super) struct Pairs(Array<u64>);

impl Pairs {
    pub fn open(file: &SectionFile) -> Result<Self> {
        file.array(PAIRS).map(Self)
    }

    /// Calls `verdict` with the tag of each of `pairs`, and with whether it may occur.
    #[inline(always)]
    pub fn sift<T: Copy>(&self, pairs: &[((WordCode, WordCode), T)], mut verdict: impl FnMut(T, bool)) {
        let (cells, hash) = (&*self.0, |(first, second)| Pair::of(first, second));
        pairs.iter().for_each(|&(words, _)| prefetch(cells, hash(words).cell(cells.len())));
        for (pair, tag) in pairs.iter().map(|&(words, tag)| (hash(words), tag)) {
            verdict(
                tag,
                cells.get(pair.cell(cells.len())).is_some_and(|cell| cell & pair.bits() == pair.bits()),
            );
        }
    }
}

/// Takes each distinct pair once.
pub(super) struct PairsWriter {
    pairs: Spool,
    count: usize,
}

impl PairsWriter {
    pub fn new(file: &SectionWriter) -> Result<Self> {
        Ok(Self { pairs: file.spool()?, count: 0 })
    }

    pub fn extend(&mut self, pairs: &[Pair]) -> io::Result<()> {
        self.count += pairs.len();
        self.pairs.write_all(bytemuck::cast_slice(pairs))
    }

    /// Makes the filter in parts of up to `memory` bytes.
    pub fn finish(mut self, file: &mut SectionWriter, memory: u64) -> Result<()> {
        const AHEAD: usize = 32;
        let (cells, at_a_time) = (self.count.div_ceil(PAIRS_A_CELL), (memory as usize / 8).max(1));
        file.put_with(PAIRS, |out| {
            (0..cells).step_by(at_a_time).try_for_each(|first| {
                let mut part = Scratch::<u64>::new(at_a_time.min(cells - first));
                let (part, index) = (&mut *part, |pair: &Pair| pair.cell(cells).wrapping_sub(first));
                self.pairs.for_each(|pairs: &[Pair]| {
                    for (at, pair) in pairs.iter().enumerate() {
                        prefetch(part, pairs.get(at + AHEAD).map_or(0, index).min(part.len()));
                        part.get_mut(index(pair)).into_iter().for_each(|cell| *cell |= pair.bits());
                    }
                    Ok(())
                })?;
                out.write_all(bytemuck::cast_slice(part))
            })
        })
    }
}
