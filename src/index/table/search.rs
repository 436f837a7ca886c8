//! Finds phrases in the suffix array, with a few cache misses each, however large it is.
//!
//! 0. [`Pairs`] rules out most phrases that have no hit.
//! 1. The phrase's [`Code`] is looked up in the [`Tree`], which gives the blocks that can hold its hits.
//! 2. The blocks' splits give the only run of suffixes that can match, without a look at the text.
//! 3. Unless the tree has already shown a match, one suffix of that run is compared with the phrase.
//! 4. A phrase that is longer than its code is narrowed down in the text, in `narrow.rs`.
//!
//! A group of searches takes each step together, and what the next step reads is prefetched for all of them,
//! so their cache misses overlap. Prefetches have short loops to themselves: one that misses the TLB holds up
//! what follows it, and only those close behind it can miss at the same time.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::boundaries::{BLOCK, Boundaries, Turns};
use super::code::{self, CODE_BITS, Code, KEY_WORDS, Key, WordCode};
use super::pairs::Pairs;
use super::position::{Place, Position};
use super::text::{GROUP, Text};
use super::tree::{self, FANOUT, Node, Tree};
use super::{Hits, Table, section};
use crate::Result;
use crate::index::storage::{Kind, Packed, SectionFile, prefetch};

pub(super) const POSITIONS: Kind = section("suffixes");

/// With no more searches than this there is little to overlap, and what counts is each one's chain of misses.
const FEW: usize = 4;
/// A level of the tree that is no larger stays in the cache.
const CACHED_NODES: usize = 4096;
/// Reading the splits of more blocks than this takes longer than a binary search of the text.
const LONGEST_WALK: usize = if cfg!(test) { 4 } else { 32 };

pub(super) struct Suffixes {
    positions: Packed,
    pub boundaries: Boundaries,
    pub pairs: Pairs,
    tree: Tree,
}

/// One phrase's search.
#[derive(Clone, Copy, Default)]
struct Search<'a> {
    number: usize,
    phrase: &'a [WordCode],
    key: Key,
    code: Code,
    /// The blocks from `first` to `last`, with the suffix after them, hold every hit.
    first: usize,
    last: usize,
    /// How many bits the phrase shares with the first suffix of block `first`, which is below it.
    fence: u32,
    /// The ranks that can still be hits.
    start: u64,
    end: u64,
}

/// A phrase that starts with a word, with its number and its key.
type Candidate<'a> = (usize, &'a [WordCode], Key);

/// A pair of words of the candidate with this index.
type TaggedPair = ((WordCode, WordCode), u8);

impl<'a> Search<'a> {
    #[inline(always)]
    fn new((number, phrase, key): Candidate<'a>) -> Self {
        Self { number, phrase, key, ..Self::default() }
    }

    /// Whether the code stands for all of the phrase.
    #[inline(always)]
    fn is_whole(&self) -> bool {
        (self.code.length <= CODE_BITS) & (self.phrase.len() <= KEY_WORDS)
    }
}

/// What becomes of the runs that a group of searches finds.
pub(super) trait Sink {
    /// Whether it takes runs before step 3, and compares them with the text itself.
    const CONFIRMS: bool = false;

    /// With `unconfirmed`, these are hits only if the phrase stands there.
    fn take(&mut self, number: usize, hits: Hits, unconfirmed: Option<Position>);
}

impl Sink for &mut dyn FnMut(usize, Hits) {
    #[inline(always)]
    fn take(&mut self, number: usize, hits: Hits, _: Option<Position>) {
        self(number, hits);
    }
}

/// The indices of some searches of a group. Adding one takes no branch.
struct Chosen {
    indices: [u8; GROUP],
    count: usize,
}

impl Chosen {
    const NONE: Self = Self { indices: [0; GROUP], count: 0 };

    #[inline(always)]
    fn add_if(&mut self, index: usize, is_chosen: bool) {
        self.indices[self.count % GROUP] = index as u8;
        self.count += usize::from(is_chosen);
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.indices[..self.count].iter().map(|&index| usize::from(index))
    }
}

impl Suffixes {
    pub fn open(file: &SectionFile) -> Result<Self> {
        let positions = Packed::open(file, POSITIONS)?;
        let boundaries = Boundaries::open(file, positions.len())?;
        Ok(Self {
            positions,
            pairs: Pairs::open(file)?,
            tree: Tree::open(file, boundaries.blocks.len())?,
            boundaries,
        })
    }

    pub fn len(&self) -> u64 {
        self.positions.len()
    }

    #[inline(always)]
    pub fn position(&self, rank: u64) -> Position {
        Position::stored(self.positions.get(rank))
    }

    #[inline(always)]
    pub fn prefetch_position(&self, rank: u64) {
        self.positions.prefetch(rank);
    }

    /// Step 0. Those of `candidates` that have no pair that the table lacks. `pairs` has room for all of theirs.
    #[inline(always)]
    fn sift(&self, candidates: &[Candidate], break_code: WordCode, pairs: &mut [TaggedPair]) -> Chosen {
        let (mut may_occur, mut chosen) = ([true; GROUP], Chosen::NONE);
        let mut count = 0;
        for (index, (.., key)) in candidates.iter().enumerate() {
            for word in 1..KEY_WORDS {
                pairs[count] = ((key[word - 1], key[word]), index as u8);
                count += usize::from((key[word - 1] != break_code) & (key[word] != WordCode::END));
            }
        }
        self.pairs.sift(&pairs[..count], |index, verdict| may_occur[usize::from(index) % GROUP] &= verdict);
        (0..candidates.len()).for_each(|index| chosen.add_if(index, may_occur[index]));
        chosen
    }

    /// Step 1. Sets `first`, `last` and `fence`.
    #[inline(always)]
    fn find_blocks(&self, group: &mut [Search]) {
        let (blocks, leaves) = (&*self.boundaries.blocks, self.tree.levels().next_back().unwrap_or_default());
        let keys = leaves.as_flattened();
        let block_before = |rank: usize| rank.saturating_sub(1).min(blocks.len() - 1);
        let (mut heads, mut nodes) = ([0; GROUP], [0; GROUP]);
        for (search, head) in group.iter_mut().zip(&mut heads) {
            search.code = Code::of(&search.key);
            *head = search.code.head();
        }
        self.descend(&heads[..group.len()], &mut nodes);
        if group.len() <= FEW {
            // All that a leaf can lead to is loaded along with it.
            for &leaf in &nodes[..group.len()] {
                (0..FANOUT).for_each(|key| prefetch(blocks, block_before(leaf as usize * FANOUT + key)));
                self.boundaries.prefetch_marks((leaf as usize * FANOUT * BLOCK) as u64);
            }
        }

        // A search whose hits go on past its leaf descends once more, for their end.
        let mut wide = Chosen::NONE;
        for (index, search) in group.iter_mut().enumerate() {
            let (node, head, past) = (nodes[index] as usize, search.code.head(), search.code.head_past());
            let below_past = tree::rank(&leaves[node], past);
            search.first = block_before(node * FANOUT + tree::rank(&leaves[node], head));
            search.last = block_before(node * FANOUT + below_past);
            heads[wide.count] = past;
            wide.add_if(index, below_past == FANOUT);
        }
        self.descend(&heads[..wide.count], &mut nodes);
        for ((index, &past), &node) in wide.iter().zip(&heads).zip(&nodes) {
            group[index].last =
                block_before(node as usize * FANOUT + tree::rank(&leaves[node as usize], past));
        }
        for search in &*group {
            prefetch(keys, search.first);
            prefetch(blocks, search.first);
            prefetch(blocks, search.last);
        }
        if group.len() <= FEW {
            for search in &*group {
                (0..=BLOCK)
                    .step_by(16)
                    .for_each(|rank| self.positions.prefetch((search.first * BLOCK + rank) as u64));
            }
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

    /// The suffixes with a phrase's code, which starts the keys of the blocks after `first`, up to `last`.
    #[inline(always)]
    fn run_around_keys(&self, search: &Search) -> (u64, u64) {
        let before = self.boundaries.blocks[search.first].splits_below(search.code.length);
        let after = self.boundaries.blocks[search.last].splits_below(search.code.length);
        let start = search.first * BLOCK + (u64::BITS - before.leading_zeros()) as usize;
        (start as u64, (search.last * BLOCK) as u64 + u64::from(after.trailing_zeros()) + 1)
    }

    /// Walks the trie of the search's blocks. If any suffix starts with the phrase's code, the run that this returns
    /// is all those that do.
    #[inline(always)]
    fn walk(&self, search: &Search) -> (u64, u64) {
        let (blocks, turns) = (&*self.boundaries.blocks, Turns::of(search.code));
        let (mut start, mut limit) = (0, search.fence as u8 + 1);
        for (number, block) in (search.first..).zip(&blocks[search.first..search.last + 1]) {
            let right_turns;
            (right_turns, limit) = block.walk(&turns, limit);
            let after_last = number * BLOCK + (u64::BITS - right_turns.leading_zeros()) as usize;
            start = select_unpredictable(right_turns != 0, after_last, start);
        }
        if start == 0 {
            return (0, 0);
        }
        let length = search.code.length.min(CODE_BITS);
        let mut from = start;
        while let Some(block) = blocks.get(from / BLOCK).filter(|_| from / BLOCK <= search.last) {
            let ends = block.splits_below(length) >> (from % BLOCK);
            if ends != 0 {
                return (start as u64, from as u64 + u64::from(ends.trailing_zeros()) + 1);
            }
            from = (from + 1).next_multiple_of(BLOCK);
        }
        (start as u64, from as u64)
    }

    /// Step 3. Empties the run of each of the `unsure` searches whose phrase is not at its first suffix.
    #[inline(always)]
    fn confirm(&self, text: &Text, group: &mut [Search], unsure: &Chosen) {
        let wanted =
            |index: usize| (text.place(self.position(group[index].start)), group[index].phrase.len() as u32);
        let wanted: Vec<(Place, u32)> = unsure.iter().map(wanted).collect();
        let mut keys = vec![Key::default(); wanted.len()];
        text.read_keys(&wanted, &mut keys);
        for (index, key) in unsure.iter().zip(&keys) {
            let search = &mut group[index];
            let differs =
                |(&wanted, &word): (&WordCode, &WordCode)| (wanted != WordCode::END) & (wanted != word);
            let is_miss = search.key.iter().zip(key).fold(false, |is_miss, words| is_miss | differs(words));
            search.end = select_unpredictable(is_miss, 0, search.end);
        }
    }

    /// Calls `take` with the run of each of `chosen`, with its documents.
    #[inline(always)]
    fn report(&self, group: &[Search], chosen: &Chosen, mut take: impl FnMut(&Search, Hits)) {
        let (boundaries, mut repeating) = (&self.boundaries, Chosen::NONE);
        for (index, search) in chosen.iter().map(|index| (index, &group[index])) {
            repeating.add_if(index, boundaries.may_repeat(search.start, search.end - 1));
        }
        let mut marks = Vec::with_capacity(repeating.count);
        for search in repeating.iter().map(|index| &group[index]) {
            let ends = [search.start, search.end - 1].map(|rank| boundaries.marks_before(rank));
            ends.into_iter().for_each(|marks| boundaries.prefetch_repeats(marks));
            marks.push(ends);
        }
        let mut repeats = [0; GROUP];
        for (index, [first, last]) in repeating.iter().zip(marks) {
            repeats[index] = boundaries.repeats_at(last).wrapping_sub(boundaries.repeats_at(first));
        }
        for (index, search) in chosen.iter().map(|index| (index, &group[index])) {
            take(search, Hits::new(search.start..search.end, repeats[index]));
        }
    }
}

/// Finds `phrases`. If they are `likely` to occur, or turn out to be, the pairs are not asked.
pub(super) fn find_all<'a>(
    table: &Table,
    phrases: impl Iterator<Item = &'a [WordCode]>,
    mut is_likely: bool,
    sink: &mut impl Sink,
) {
    let (capacity, break_code) = (phrases.size_hint().1.unwrap_or(GROUP).min(GROUP), table.break_code());
    let mut phrases =
        phrases.enumerate().filter(|(_, phrase)| phrase.first().is_some_and(|&first| first > break_code));
    let (mut candidates, mut group) = (Vec::with_capacity(capacity), Vec::with_capacity(2 * capacity));
    let mut pairs = vec![TaggedPair::default(); if is_likely { 0 } else { capacity * KEY_WORDS }];
    // The first few show whether sifting pays.
    let mut wanted = GROUP / 4;
    loop {
        candidates.clear();
        let mut taken = 0;
        for (number, phrase) in phrases.by_ref().take(wanted) {
            let key = code::key_of(phrase);
            if !key.iter().fold(false, |found, &word| found | (word == WordCode::UNKNOWN)) {
                candidates.push((number, phrase, key));
            }
            taken += 1;
        }
        if is_likely {
            group.extend(candidates.iter().copied().map(Search::new));
        } else {
            let passed = sift(&table.suffixes, &candidates, break_code, &mut pairs);
            group.extend(passed.iter().map(|index| Search::new(candidates[index])));
            is_likely = passed.count >= wanted / 8 * 7;
        }
        let is_last = taken < wanted;
        wanted = GROUP;
        let ready = if is_last { group.len() } else { group.len() / GROUP * GROUP };
        group[..ready]
            .chunks_mut(GROUP)
            .for_each(|some| find_group(&table.suffixes, &table.text, some, sink));
        group.drain(..ready);
        if is_last {
            return;
        }
    }
}

#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
fn sift(
    suffixes: &Suffixes,
    candidates: &[Candidate<'_>],
    break_code: WordCode,
    pairs: &mut [TaggedPair],
) -> Chosen {
    suffixes.sift(candidates, break_code, pairs)
}

/// Steps 1 to 4, for up to [`GROUP`] searches.
#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
fn find_group<S: Sink>(suffixes: &Suffixes, text: &Text, group: &mut [Search<'_>], sink: &mut S) {
    suffixes.find_blocks(group);

    // The run of a sure search is all hits, that of an unsure one is all or none, and a long one's has its hits in it.
    let (mut sure, mut unsure, mut long) = (Chosen::NONE, Chosen::NONE, Chosen::NONE);
    for (index, search) in group.iter_mut().enumerate() {
        let blocks = search.last.wrapping_sub(search.first);
        let is_sure = blocks > 0 && search.code.length <= u64::BITS;
        (search.start, search.end) = match blocks {
            _ if is_sure => suffixes.run_around_keys(search),
            0..=LONGEST_WALK => suffixes.walk(search),
            _ => ((search.first * BLOCK) as u64, ((search.last + 1) * BLOCK) as u64),
        };
        search.end = search.end.min(suffixes.len());
        let (has_run, is_exact) =
            (search.start < search.end, search.is_whole() & (is_sure | (blocks <= LONGEST_WALK)));
        sure.add_if(index, has_run & is_exact & is_sure);
        unsure.add_if(index, has_run & is_exact & !is_sure);
        long.add_if(index, has_run & !is_exact);
    }
    unsure.iter().chain(long.iter()).for_each(|index| suffixes.positions.prefetch(group[index].start));
    for search in sure.iter().map(|index| &group[index]) {
        suffixes.boundaries.prefetch_marks(search.start);
        suffixes.boundaries.prefetch_marks(search.end - 1);
    }

    if S::CONFIRMS {
        suffixes.report(group, &unsure, |search, hits| {
            sink.take(search.number, hits, Some(suffixes.position(search.start)))
        });
    } else {
        for search in unsure.iter().map(|index| &group[index]) {
            let may_repeat = suffixes.boundaries.may_repeat(search.start, search.end - 1);
            suffixes.boundaries.prefetch_marks(select_unpredictable(may_repeat, search.start, 0));
        }
        suffixes.confirm(text, group, &unsure);
        unsure.iter().for_each(|index| sure.add_if(index, group[index].end > 0));
    }
    suffixes.report(group, &sure, |search, hits| sink.take(search.number, hits, None));

    const FIRST_SUFFIXES: u64 = 8;
    let first_places = |search: &Search| {
        (search.start..search.end.min(search.start + FIRST_SUFFIXES))
            .map(|rank| text.place(suffixes.position(rank)))
    };
    for search in long.iter().map(|index| &group[index]) {
        first_places(search).for_each(|place| text.prefetch(place, search.phrase.len() as u32));
    }
    for search in long.iter().map(|index| &group[index]) {
        let hits = suffixes.narrow(text, search.phrase, search.start..search.end);
        if hits.count().occurrences > 0 {
            sink.take(search.number, hits, None);
        }
    }
}
