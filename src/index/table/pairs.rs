//! A Bloom filter of the pairs of symbols that stand side by side. Most phrases with no hit have a pair that
//! never occurs, and are ruled out here for a fraction of the cost of a search.

use super::{WordId, section};
use crate::Result;
use crate::index::storage::{Array, Kind, Scratch, SectionFile, SectionWriter, prefetch};

const PAIRS: Kind = section("pairs");

/// Two bits a symbol are about ten for each distinct pair of English, with which 2% of absent pairs pass.
const SYMBOLS_A_CELL: usize = 32;

/// Where a pair stands in a filter: three bits of one `u64`.
#[derive(Clone, Copy, Default)]
pub(super) struct Pair(u64);

impl Pair {
    #[inline(always)]
    pub fn of(first: WordId, second: WordId) -> Self {
        let mixed = (u64::from(first.0) << 32 | u64::from(second.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self((mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93))
    }

    #[inline(always)]
    fn cell(self, cells: &[u64]) -> usize {
        (((self.0 >> 32) * cells.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        1 << (self.0 >> 14 & 63) | 1 << (self.0 >> 20 & 63) | 1 << (self.0 >> 26 & 63)
    }
}

pub(super) struct Pairs(Array<u64>);

impl Pairs {
    /// `text` holds word ids.
    pub fn write(file: &mut SectionWriter, text: &[u32]) -> Result<()> {
        const AHEAD: usize = 32;
        let mut scratch = Scratch::<u64>::new(text.len().div_ceil(SYMBOLS_A_CELL));
        let cells = &mut *scratch;
        let pair = |at: usize| Pair::of(WordId(text[at - 1]), WordId(text[at]));
        for position in 1..text.len() {
            prefetch(cells, pair((position + AHEAD).min(text.len() - 1)).cell(cells));
            cells[pair(position).cell(cells)] |= pair(position).bits();
        }
        file.put(PAIRS, cells)
    }

    pub fn open(file: &SectionFile) -> Result<Self> {
        file.array(PAIRS).map(Self)
    }

    /// Calls `verdict` with the tag of each of `pairs`, and with whether it may occur.
    #[inline(always)]
    pub fn sift<T: Copy>(&self, pairs: &[(Pair, T)], mut verdict: impl FnMut(T, bool)) {
        let cells = &*self.0;
        pairs.iter().for_each(|(pair, _)| prefetch(cells, pair.cell(cells)));
        for &(pair, tag) in pairs {
            verdict(tag, cells.get(pair.cell(cells)).is_some_and(|cell| cell & pair.bits() == pair.bits()));
        }
    }
}
