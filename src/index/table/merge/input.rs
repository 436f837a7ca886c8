//! Reads the suffixes of one table that is being merged, and gives them their keys.

use std::hint::select_unpredictable;

use multiversion::multiversion;
use rayon::prelude::*;

use crate::index::table::Table;
use crate::index::table::code::{self, KEY_WORDS, Key};
use crate::index::table::position::{Place, Position};
use crate::index::table::text::{GROUP, Text};

/// One thread reads so many suffixes at a time.
const SLICE: usize = if cfg!(test) { 5 } else { 1 << 14 };

/// A [`Key`] with nothing after an end, as two numbers that sort as it does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortKey(u128, u128);

impl SortKey {
    /// Above that of every suffix.
    pub const LAST: Self = Self(u128::MAX, u128::MAX);

    #[inline(always)]
    fn new(key: Key) -> Self {
        let mut key = code::up_to_end(key);
        key.reverse();
        let [low, high]: [u128; 2] = bytemuck::cast(key);
        Self(high, low)
    }

    #[inline(always)]
    pub fn words(self) -> Key {
        let mut key: Key = bytemuck::cast([self.1, self.0]);
        key.reverse();
        key
    }

    /// How many words two keys start with. Keys that are equal up to an end share all.
    #[inline(always)]
    pub fn shared_words(self, other: Self) -> usize {
        let (high, low) = ((self.0 ^ other.0).leading_zeros(), (self.1 ^ other.1).leading_zeros());
        ((high + high / u128::BITS * low) / u32::BITS) as usize
    }

    /// Itself if it `is_chosen`, and else `other`. It takes no branch.
    #[inline(always)]
    pub fn or_else(self, other: Self, is_chosen: bool) -> Self {
        Self(
            select_unpredictable(is_chosen, self.0, other.0),
            select_unpredictable(is_chosen, self.1, other.1),
        )
    }

    /// Whether it is below `other`, or equal to it and `wins_ties`. It takes no branch.
    #[inline(always)]
    pub fn precedes(self, other: Self, wins_ties: bool) -> bool {
        (self.0 < other.0) | (self.0 == other.0) & ((self.1 < other.1) | (self.1 == other.1) & wins_ties)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Suffix {
    pub key: SortKey,
    /// In the new table.
    pub position: Position,
    /// Those between it and the next suffix of its input.
    pub repeats: u64,
}

pub(super) struct Input<'a> {
    table: &'a Table,
    /// That of the new table, and the number there of this input's first shard.
    text: &'a Text,
    first_shard: usize,
    /// The next suffixes are those from `consumed` up to `filled`.
    buffer: Vec<Suffix>,
    consumed: usize,
    filled: usize,
    /// The rank of the first that has not been read.
    rank: u64,
}

impl<'a> Input<'a> {
    /// Each holds this `share` of its suffixes at a time.
    pub fn all(tables: &'a [Table], text: &'a Text, share: f64) -> Vec<Self> {
        let mut shards = 0;
        let input = |table: &'a Table| {
            let (first_shard, suffixes) = (shards, table.suffixes.len() as usize);
            shards += table.shards.len();
            let buffer = vec![Suffix::default(); ((suffixes as f64 * share) as usize).max(4).min(suffixes)];
            Self {
                table,
                text,
                first_shard,
                buffer,
                consumed: 0,
                filled: 0,
                rank: u64::from(first_shard > 0),
            }
        };
        tables.iter().map(input).collect()
    }

    /// The suffixes that have been read and not consumed. There are at least two, unless it [is read](Self::is_read).
    #[inline(always)]
    pub fn waiting(&self) -> &[Suffix] {
        &self.buffer[self.consumed..self.filled]
    }

    /// Whether no suffix follows those that are waiting.
    pub fn is_read(&self) -> bool {
        self.rank == self.table.suffixes.len()
    }

    pub fn consume(&mut self, suffixes: usize) {
        self.consumed += suffixes;
    }

    /// Reads more suffixes, if fewer than half as many are waiting as it can hold. It maps one shard at a time, and
    /// calls `release` after each.
    pub fn refill(&mut self, release: impl Fn()) {
        let waiting = self.waiting().len();
        if self.is_read() || 2 * waiting >= self.buffer.len() {
            return;
        }
        self.buffer.copy_within(self.consumed..self.filled, 0);
        let count = (self.buffer.len() - waiting).min((self.table.suffixes.len() - self.rank) as usize);
        let Self { table, text, first_shard, rank, .. } = *self;
        (self.consumed, self.filled, self.rank) = (0, waiting + count, rank + count as u64);

        let read = |(number, suffixes)| {
            Slice::read(table, rank + (number * SLICE) as u64, text.start(first_shard), suffixes)
        };
        let mut slices: Vec<Slice> =
            self.buffer[waiting..self.filled].par_chunks_mut(SLICE).enumerate().map(read).collect();
        table.file.release();
        for (number, shard) in table.shards.iter().enumerate() {
            slices.par_iter_mut().for_each(|slice| {
                let own = &slice.order[slice.starts[number] as usize..slice.starts[number + 1] as usize];
                read_keys(text, first_shard + number, own, slice.suffixes);
            });
            shard.release();
            release();
        }
    }
}

/// Neighbouring suffixes, while they wait for their keys.
struct Slice<'a> {
    suffixes: &'a mut [Suffix],
    /// Their indices, by shard, and where those of each shard start.
    order: Vec<u16>,
    starts: Vec<u16>,
}

impl<'a> Slice<'a> {
    /// Those of `table` from `rank` on, with their positions counted from `start`.
    fn read(table: &Table, rank: u64, start: Position, suffixes: &'a mut [Suffix]) -> Self {
        let (mut shards, mut starts) =
            (Vec::with_capacity(suffixes.len()), vec![0u16; table.shards.len() + 2]);
        let ranks = (rank..).zip(table.suffixes.boundaries.repeats_from(rank));
        for (suffix, (rank, repeats)) in suffixes.iter_mut().zip(ranks) {
            let position = table.suffixes.position(rank);
            suffix.position = Position::stored(position.get() - table.text.start(0).get() + start.get());
            suffix.repeats = repeats;
            shards.push(table.text.place(position).shard);
        }
        if table.shards.len() == 1 {
            return Self {
                order: (0..suffixes.len() as u16).collect(),
                starts: vec![0, suffixes.len() as u16],
                suffixes,
            };
        }
        shards.iter().for_each(|&shard| starts[shard as usize + 2] += 1);
        (1..starts.len()).for_each(|shard| starts[shard] += starts[shard - 1]);
        let mut order = vec![0; suffixes.len()];
        for (index, &shard) in shards.iter().enumerate() {
            let next = &mut starts[shard as usize + 1];
            order[usize::from(*next)] = index as u16;
            *next += 1;
        }
        Self { suffixes, order, starts }
    }
}

/// Gives those of `suffixes` at `indices`, which are all in one `shard`, their keys.
#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
fn read_keys(text: &Text, shard: usize, indices: &[u16], suffixes: &mut [Suffix]) {
    let (start, mut keys) = (text.start(shard), [Key::default(); GROUP]);
    let mut wanted = [(Place { shard: shard as u32, offset: 0 }, KEY_WORDS as u32); GROUP];
    for indices in indices.chunks(GROUP) {
        for ((place, _), &index) in wanted.iter_mut().zip(indices) {
            place.offset = suffixes[usize::from(index)].position.offset_from(start);
        }
        text.read_keys(&wanted[..indices.len()], &mut keys);
        for (&key, &index) in keys.iter().zip(indices) {
            suffixes[usize::from(index)].key = SortKey::new(key);
        }
    }
}
