//! What is known about the boundaries between neighbouring suffixes, in little more than a byte each.
//!
//! Boundary `r` lies between the suffixes of ranks `r` and `r + 1`. Its *split* is the number of bits that
//! their codes share; the splits of a run of suffixes are the shape of a Patricia trie over them. Its
//! *repeats* (Sadakane 2007) make the documents of a phrase its hits less the repeats between them. Few boundaries
//! have any. Those are *marked*, and their repeats are kept apart.

use std::hint::select_unpredictable;
use std::io::{self, Write};

use bytemuck::{Pod, Zeroable};
use wide::i8x16;

use super::code::{CODE_BITS, Code};
use super::section;
use crate::Result;
use crate::error::At;
use crate::index::storage::{Array, Kind, Packed, Packer, SectionFile, SectionWriter, Spool};

const BLOCKS: Kind = section("boundaries");
const MARKS: Kind = section("boundaries.marks");
const REPEATS: Kind = section("boundaries.repeats");

/// The boundaries in a block, which is one cache line.
pub(super) const BLOCK: usize = 64;
const MARK: u8 = 0x80;

/// For each boundary, its split and its mark.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Block([u8; BLOCK]);

impl Block {
    /// Walks on through a Patricia trie, from left to right, by the bits of a phrase (Ferguson 1992). Splits from `limit`
    /// up are inside a branch that the phrase does not take. Returns a bit for each boundary at which the walk turns
    /// right, and so leaves all earlier suffixes behind, and the limit after the block.
    #[inline(always)]
    pub fn walk(&self, turns: &Turns, mut limit: u8) -> (u64, u8) {
        // From the first split below the true limit on, a walk is the same whatever limit it began with. So the quarters
        // are walked side by side with none, and then each is cut down to that part.
        const QUARTER: usize = BLOCK / 4;
        let (splits, mut limits, mut ends) = (self.0.map(|byte| byte & !MARK), [0; BLOCK], [MARK; 4]);
        for offset in 0..QUARTER {
            for (quarter, limit) in ends.iter_mut().enumerate() {
                let split = splits[quarter * QUARTER + offset];
                *limit = select_unpredictable(split < *limit, turns.0[usize::from(split & !MARK)], *limit);
                limits[quarter * QUARTER + offset] = *limit;
            }
        }
        let (quarters, mut valid): ([i8x16; 4], u64) = (bytemuck::cast(splits), 0);
        for (quarter, (splits, end)) in quarters.into_iter().zip(ends).enumerate() {
            let below = splits.simd_lt(i8x16::splat(limit.min(CODE_BITS as u8) as i8)).to_bitmask() as u16;
            valid |= u64::from(below | below.wrapping_neg()) << (quarter * QUARTER);
            limit = select_unpredictable(below != 0, end, limit);
        }
        (Self(limits).marks() & valid, limit)
    }

    /// A bit for each boundary whose split is below `bits`, which is at most [`CODE_BITS`].
    #[inline(always)]
    pub fn splits_below(&self, bits: u32) -> u64 {
        self.mask(|bytes| (bytes & i8x16::splat(!MARK as i8)).simd_lt(i8x16::splat(bits as i8)))
    }

    #[inline(always)]
    fn marks(&self) -> u64 {
        self.mask(|bytes| bytes)
    }

    /// The highest bit of what `test` makes of each byte.
    #[inline(always)]
    fn mask(&self, test: impl Fn(i8x16) -> i8x16) -> u64 {
        let quarters: [i8x16; 4] = bytemuck::cast(self.0);
        quarters.into_iter().rev().fold(0, |mask, quarter| mask << 16 | u64::from(test(quarter).to_bitmask()))
    }
}

/// For each split, the limit of a [walk](Block::walk) after it. That is the split itself if the phrase has a zero there.
/// Otherwise it is marked, and so above every split.
pub(super) struct Turns([u8; 128]);

impl Turns {
    #[inline(always)]
    pub fn of(code: Code) -> Self {
        const EACH: u64 = u64::MAX / 255;
        let (bytes, mut turns) = (code.bits.to_be_bytes(), [0u64; 16]);
        for ((eight, byte), first) in turns.iter_mut().zip(bytes).zip((0..).step_by(8)) {
            let bits = (u64::from(byte) * EACH) & 0x0102_0408_1020_4080;
            *eight = ((bits + 0x7F * EACH) & (0x80 * EACH)) | (0x0706_0504_0302_0100 + first * EACH);
        }
        Self(bytemuck::cast(turns))
    }
}

pub(super) struct Boundaries {
    pub blocks: Array<Block>,
    /// For each block, the marks before it.
    marks: Packed,
    /// For each number of marks, the repeats at so many first ones.
    repeats: Packed,
}

impl Boundaries {
    pub fn open(file: &SectionFile, suffixes: u64) -> Result<Self> {
        let blocks: Array<Block> = file.array(BLOCKS)?;
        if blocks.is_empty() || blocks.len() as u64 != suffixes.div_ceil(BLOCK as u64) {
            return Err(file.damaged(BLOCKS, "has the wrong length"));
        }
        Ok(Self { blocks, marks: Packed::open(file, MARKS)?, repeats: Packed::open(file, REPEATS)? })
    }

    /// The marks of the block of `boundary` that come before it.
    #[inline(always)]
    fn marks_within(&self, boundary: u64) -> u64 {
        self.blocks.get(boundary as usize / BLOCK).map_or(0, Block::marks)
            & ((1 << (boundary % BLOCK as u64)) - 1)
    }

    /// Whether any boundary from `first` up to `end` can have repeats, as far as one block tells.
    #[inline(always)]
    pub fn may_repeat(&self, first: u64, end: u64) -> bool {
        (first / BLOCK as u64 != end / BLOCK as u64) | (self.marks_within(end) >> (first % BLOCK as u64) != 0)
    }

    #[inline(always)]
    pub fn marks_before(&self, boundary: u64) -> u64 {
        self.marks.get(boundary / BLOCK as u64) + u64::from(self.marks_within(boundary).count_ones())
    }

    /// The repeats at the first so many `marks`.
    #[inline(always)]
    pub fn repeats_at(&self, marks: u64) -> u64 {
        self.repeats.get(marks)
    }

    #[inline(always)]
    pub fn prefetch_marks(&self, boundary: u64) {
        self.marks.prefetch(boundary / BLOCK as u64);
    }

    #[inline(always)]
    pub fn prefetch_repeats(&self, marks: u64) {
        self.repeats.prefetch(marks);
    }

    /// The repeats at the boundaries from `first` up to `end`.
    pub fn repeats_between(&self, first: u64, end: u64) -> u64 {
        if !self.may_repeat(first, end) {
            return 0;
        }
        self.repeats_at(self.marks_before(end)).wrapping_sub(self.repeats_at(self.marks_before(first)))
    }

    /// The repeats at each boundary from `first` on.
    pub fn repeats_from(&self, first: u64) -> impl Iterator<Item = u64> {
        let mut marks = self.marks_before(first);
        let mut earlier = self.repeats_at(marks);
        bytemuck::cast_slice::<Block, u8>(&self.blocks)[first as usize..].iter().map(move |&byte| {
            marks += u64::from(byte >= MARK);
            let sum = self.repeats_at(marks);
            sum - std::mem::replace(&mut earlier, sum)
        })
    }
}

/// Takes the boundaries in order.
pub(super) struct BoundariesWriter {
    blocks: Spool,
    marks: Packer<Spool>,
    repeats: Packer<Spool>,
    /// The block that is being filled, and the sum of the repeats after each of its marks.
    block: Block,
    sums: [u64; BLOCK],
    filled: usize,
    marked: usize,
    sum: u64,
}

impl BoundariesWriter {
    /// For a table of so many `suffixes`, which have fewer repeats than that.
    pub fn new(file: &SectionWriter, suffixes: u64) -> Result<Self> {
        let mut repeats = Packer::new(file.spool()?, suffixes);
        repeats.push(0).at(file.path())?;
        let (blocks, marks) = (file.spool()?, Packer::new(file.spool()?, suffixes));
        Ok(Self {
            blocks,
            marks,
            repeats,
            block: Block::zeroed(),
            sums: [0; _],
            filled: 0,
            marked: 0,
            sum: 0,
        })
    }

    #[inline(always)]
    pub fn push(&mut self, split: u8, repeats: u64) -> io::Result<()> {
        self.block.0[self.filled % BLOCK] = split | (u8::from(repeats > 0) * MARK);
        self.sum += repeats;
        self.sums[self.marked % BLOCK] = self.sum;
        self.marked += usize::from(repeats > 0);
        self.filled += 1;
        if self.filled == BLOCK { self.end_block() } else { Ok(()) }
    }

    fn end_block(&mut self) -> io::Result<()> {
        self.marks.push(self.repeats.len() - 1)?;
        self.sums[..self.marked].iter().try_for_each(|&sum| self.repeats.push(sum))?;
        (self.filled, self.marked) = (0, 0);
        self.blocks.write_all(&self.block.0)
    }

    pub fn finish(mut self, file: &mut SectionWriter) -> Result<()> {
        while self.filled > 0 {
            self.push(CODE_BITS as u8, 0).at(file.path())?;
        }
        self.blocks.copy_into(file, BLOCKS)?;
        self.marks.finish().at(file.path())?.copy_into(file, MARKS)?;
        self.repeats.finish().at(file.path())?.copy_into(file, REPEATS)
    }
}
