//! Finds phrases in the suffix array, with about four cache misses each.
//!
//! 0. [`Pairs`] rules out most phrases that have no hit.
//! 1. The phrase's [`Code`] is looked up in the [`Tree`], which gives the blocks that can hold its hits.
//! 2. The blocks' splits give the only run of suffixes that can match, without a look at the text.
//! 3. Unless the tree has already shown a match, one suffix of that run is compared with the phrase.
//!
//! A group of searches takes each step together, and what the next step reads is prefetched for all of them,
//! so their cache misses overlap. Prefetches have short loops to themselves: one that misses the TLB holds up
//! what follows it, and only those close behind it can miss at the same time.

use std::hint::select_unpredictable;
use std::ops::Range;

use multiversion::multiversion;

use super::block::{BLOCK, Block, Overflow};
use super::code::{CODE_BITS, Code};
use super::pairs::{Pair, Pairs};
use super::tree::{self, FANOUT, Node, Tree};
use super::{Count, Stream, WordId, section};
use crate::Result;
use crate::index::storage::{Array, Kind, Packed, SectionFile, prefetch};

pub(super) const POSITIONS: Kind = section("suffixes");
pub(super) const BLOCKS: Kind = section("suffixes.blocks");
pub(super) const OVERFLOWS: Kind = section("suffixes.overflows");

/// The searches that go in step.
const GROUP: usize = 128;
/// With no more searches than this there is little to overlap, and what counts is each one's chain of misses.
const FEW: usize = 4;
/// Only so many of a phrase's first words are tested for pairs.
const PAIRED_WORDS: usize = 8;
/// A level of the tree that is no larger stays in the cache.
const CACHED_NODES: usize = 4096;
/// Reading the splits of more blocks than this takes longer than a binary search of the text.
const LONGEST_WALK: usize = 128;

/// The hits of a phrase in one shard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hits {
    start: u32,
    end: u32,
    documents: u32,
}

impl Hits {
    /// How many there are.
    #[inline]
    pub fn count(self) -> Count {
        Count { documents: self.documents.into(), occurrences: (self.end - self.start).into() }
    }

    pub(super) fn ranks(self) -> Range<u32> {
        self.start..self.end
    }
}

pub(super) struct Suffixes {
    positions: Packed,
    pairs: Pairs,
    tree: Tree,
    blocks: Array<Block>,
    overflows: Array<Overflow>,
}

/// One phrase's search.
#[derive(Clone, Copy, Default)]
struct Search<'a> {
    number: usize,
    phrase: &'a [WordId],
    code: Code,
    /// The blocks from `first` to `last`, with the suffix after them, hold every hit.
    first: usize,
    last: usize,
    /// How many bits the phrase shares with the first suffix of block `first`, which is below it.
    fence: u32,
    /// The ranks that can still be hits.
    start: u32,
    end: u32,
    /// The position of the suffix of rank `start`.
    position: u32,
}

impl Suffixes {
    pub fn open(file: &SectionFile) -> Result<Self> {
        let (positions, blocks) = (Packed::open(file, POSITIONS)?, file.array::<Block>(BLOCKS)?);
        if blocks.is_empty() || blocks.len() != (positions.len() as usize).div_ceil(BLOCK) {
            return Err(file.damaged(BLOCKS, "has the wrong length"));
        }
        Ok(Self {
            positions,
            pairs: Pairs::open(file)?,
            tree: Tree::open(file, blocks.len())?,
            blocks,
            overflows: file.array(OVERFLOWS)?,
        })
    }

    #[inline(always)]
    pub fn position(&self, rank: u32) -> u32 {
        self.positions.get(rank)
    }

    pub fn find_all<'a>(
        &self,
        stream: &Stream,
        phrases: impl Iterator<Item = &'a [WordId]>,
        found: &mut dyn FnMut(usize, Hits),
    ) {
        let capacity = phrases.size_hint().1.unwrap_or(GROUP).min(GROUP);
        let mut phrases =
            phrases.enumerate().filter(|(_, phrase)| phrase.first().is_some_and(|first| first.is_word()));
        let (mut group, mut candidates, mut pairs) =
            (Vec::with_capacity(capacity), Vec::with_capacity(capacity), Vec::new());
        loop {
            candidates.clear();
            candidates.extend(phrases.by_ref().take(GROUP));
            if candidates.is_empty() {
                break;
            }
            let mut may_occur = [true; GROUP];
            pairs.clear();
            for (index, (_, phrase)) in candidates.iter().enumerate() {
                let words = &phrase[..phrase.len().min(PAIRED_WORDS)];
                words.windows(2).for_each(|pair| pairs.push((Pair::of(pair[0], pair[1]), index)));
            }
            self.pairs.sift(&pairs, |index, verdict| may_occur[index] &= verdict);
            for (&(number, phrase), may_occur) in candidates.iter().zip(may_occur) {
                if may_occur && phrase.iter().all(|&word| word != WordId::UNKNOWN) {
                    group.push(Search { number, phrase, ..Search::default() });
                    if group.len() == GROUP {
                        find_group(self, stream, &mut group, found);
                        group.clear();
                    }
                }
            }
        }
        if !group.is_empty() {
            find_group(self, stream, &mut group, found);
        }
    }

    /// Sets `first`, `last` and `fence`.
    #[inline(always)]
    fn find_blocks(&self, group: &mut [Search]) {
        let (blocks, leaves) = (&*self.blocks, self.tree.levels().next_back().unwrap_or_default());
        let keys = leaves.as_flattened();
        let block_before = |rank: usize| rank.saturating_sub(1).min(blocks.len() - 1);
        let (mut heads, mut nodes) = ([0; GROUP], [0; GROUP]);
        for (search, head) in group.iter_mut().zip(&mut heads) {
            search.code = Code::of(search.phrase.iter().map(|word| word.0));
            *head = search.code.head();
        }
        self.descend(&heads[..group.len()], &mut nodes);
        if group.len() <= FEW {
            // All that a leaf can lead to is loaded along with it.
            for block in nodes[..group.len()]
                .iter()
                .flat_map(|&leaf| (0..FANOUT).map(move |key| leaf as usize * FANOUT + key))
            {
                prefetch(blocks, block_before(block));
                self.positions.prefetch((block_before(block) * BLOCK) as u32, BLOCK as u32);
            }
        }

        // A search whose hits go on past its leaf descends once more, for their end.
        let (mut wide, mut wide_count) = ([0u8; GROUP], 0);
        for (index, search) in group.iter_mut().enumerate() {
            let (node, head, past) = (nodes[index] as usize, search.code.head(), search.code.head_past());
            let below_past = tree::rank(&leaves[node], past);
            search.first = block_before(node * FANOUT + tree::rank(&leaves[node], head));
            search.last = block_before(node * FANOUT + below_past);
            (wide[wide_count], heads[wide_count]) = (index as u8, past);
            wide_count += usize::from(below_past == FANOUT);
        }
        self.descend(&heads[..wide_count], &mut nodes);
        for ((&index, &past), &node) in wide.iter().zip(&heads[..wide_count]).zip(&nodes) {
            let last = block_before(node as usize * FANOUT + tree::rank(&leaves[node as usize], past));
            group[usize::from(index)].last = last;
        }
        for search in &*group {
            prefetch(keys, search.first);
            prefetch(blocks, search.first);
            prefetch(blocks, search.last);
        }
        for search in group {
            search.fence = (keys[search.first] ^ search.code.head()).leading_zeros();
        }
    }

    /// For each of `heads`, the leaf that has the first key that is not below it.
    #[inline(always)]
    fn descend(&self, heads: &[u64], nodes: &mut [u32; GROUP]) {
        nodes[..heads.len()].fill(0);
        for (level, below) in self.tree.levels().zip(self.tree.levels().skip(1)) {
            for (&head, node) in heads.iter().zip(nodes.iter_mut()) {
                let child =
                    (*node as usize * FANOUT + tree::rank(&level[*node as usize], head)).min(below.len() - 1);
                *node = child as u32;
            }
            if below.len() > CACHED_NODES {
                nodes[..heads.len()].iter().for_each(|&node| prefetch::<Node>(below, node as usize));
            }
        }
    }

    /// The hits of a phrase whose whole code starts the keys of the blocks after `first`, up to `last`.
    #[inline(always)]
    fn run_around_keys(&self, search: &Search) -> (u32, u32) {
        let before = self.blocks[search.first].splits_below(search.code.length);
        let after = self.blocks[search.last].splits_below(search.code.length);
        let start = search.first * BLOCK + (u32::BITS - before.leading_zeros()) as usize;
        (start as u32, (search.last * BLOCK) as u32 + after.trailing_zeros() + 1)
    }

    /// Walks the Patricia trie of the search's blocks by the bits of the phrase (Ferguson 1992). If any
    /// suffix starts with the phrase's code, the run that this returns is all those that do.
    #[inline(always)]
    fn walk(&self, search: &Search) -> (u32, u32) {
        let (blocks, bits) = (&*self.blocks, search.code.bits.to_be_bytes());
        // Splits from `limit` up are inside a branch that the phrase does not take.
        let (mut start, mut limit) = (0, search.fence + 1);
        for (block, Block { splits, .. }) in (search.first..).zip(&blocks[search.first..search.last + 1]) {
            for (offset, &split) in splits.iter().enumerate() {
                let is_set = bits[usize::from(split / 8 % 16)] << (split % 8) >= 0x80;
                let (split, is_met) = (u32::from(split), u32::from(split) < limit);
                start = select_unpredictable(is_met & is_set, block * BLOCK + offset + 1, start);
                limit = select_unpredictable(is_met, select_unpredictable(is_set, u32::MAX, split), limit);
            }
        }
        if start == 0 {
            return (0, 0);
        }
        let length = search.code.length.min(CODE_BITS);
        let mut from = start;
        while let Some(block) = blocks.get(from / BLOCK).filter(|_| from / BLOCK <= search.last) {
            let ends = block.splits_below(length) >> (from % BLOCK);
            if ends != 0 {
                return (start as u32, from as u32 + ends.trailing_zeros() + 1);
            }
            from = (from + 1).next_multiple_of(BLOCK);
        }
        (start as u32, from as u32)
    }

    /// The hits among `ranks`, by binary search of the text.
    fn bisect(&self, stream: &Stream, phrase: &[WordId], ranks: Range<u32>) -> (u32, u32) {
        let compare = |rank| stream.compare(self.position(rank), phrase);
        let boundary = |mut low: u32, mut high: u32, is_before: fn(std::cmp::Ordering) -> bool| {
            while low < high {
                let middle = low.midpoint(high);
                if is_before(compare(middle)) { low = middle + 1 } else { high = middle }
            }
            low
        };
        let end = ranks.end.min(self.positions.len());
        // A passage that is repeated word for word needs only these two looks.
        if ranks.start < end && compare(ranks.start).is_eq() && compare(end - 1).is_eq() {
            return (ranks.start, end);
        }
        let start = boundary(ranks.start, end, std::cmp::Ordering::is_lt);
        (start, boundary(start, end, std::cmp::Ordering::is_le))
    }

    /// The repeats at all boundaries below `rank`.
    #[inline(always)]
    fn repeats_below(&self, rank: u32) -> u32 {
        let block = (rank as usize).saturating_sub(1) / BLOCK;
        self.blocks[block].repeats_before(rank as usize - block * BLOCK, &self.overflows)
    }

    #[inline(always)]
    fn report(&self, search: &Search, found: &mut dyn FnMut(usize, Hits)) {
        let (start, end) = (search.start, search.end.min(self.positions.len()));
        if start < end {
            let documents = (end - start)
                .saturating_sub(self.repeats_below(end - 1).wrapping_sub(self.repeats_below(start)));
            found(search.number, Hits { start, end, documents });
        }
    }
}

#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
fn find_group(
    suffixes: &Suffixes,
    stream: &Stream,
    group: &mut [Search<'_>],
    found: &mut dyn FnMut(usize, Hits),
) {
    suffixes.find_blocks(group);

    // The searches whose run either is all hits or has none.
    let (mut unsure, mut unsure_count) = ([0u8; GROUP], 0);
    for (index, search) in group.iter_mut().enumerate() {
        let blocks = search.last.wrapping_sub(search.first);
        if blocks > 0 && search.code.length <= u64::BITS {
            (search.start, search.end) = suffixes.run_around_keys(search);
        } else if blocks > LONGEST_WALK {
            let ranks = (search.first * BLOCK) as u32..((search.last + 1) * BLOCK) as u32;
            (search.start, search.end) = suffixes.bisect(stream, search.phrase, ranks);
        } else {
            (search.start, search.end) = suffixes.walk(search);
            if search.code.length > CODE_BITS && search.end - search.start > 1 {
                (search.start, search.end) = suffixes.bisect(stream, search.phrase, search.start..search.end);
            } else {
                unsure[unsure_count] = index as u8;
                unsure_count += usize::from(search.start < search.end);
            }
        }
    }

    let unsure = &unsure[..unsure_count];
    unsure.iter().for_each(|&index| suffixes.positions.prefetch(group[usize::from(index)].start, 0));
    for search in &*group {
        suffixes.blocks[search.first].prefetch_overflow(&suffixes.overflows);
        suffixes.blocks[search.last].prefetch_overflow(&suffixes.overflows);
    }
    for &index in unsure {
        let search = &mut group[usize::from(index)];
        search.position = suffixes.position(search.start);
    }
    for search in unsure.iter().map(|&index| &group[usize::from(index)]) {
        stream.prefetch(search.position, search.phrase.len() as u32);
    }
    for &index in unsure {
        let search = &group[usize::from(index)];
        (0..search.phrase.len().min(8) as u32)
            .for_each(|offset| stream.prefetch_word(search.position.wrapping_add(offset)));
    }
    for &index in unsure {
        let search = &mut group[usize::from(index)];
        search.end = select_unpredictable(stream.matches(search.position, search.phrase), search.end, 0);
    }
    group.iter().for_each(|search| suffixes.report(search, found));
}
