//! Counts which of many *frames*, each some words on the left and some on the right, stand around a phrase.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::index::{Count, Hits, Place, Table, WordCode};

/// The words before and after a phrase.
pub(super) type Frame<'a> = (&'a [WordCode], &'a [WordCode]);

/// A trie that reads a frame's left words outward, turns, and reads its right words outward.
pub(super) struct Frames {
    edges: FxHashMap<(u32, WordCode), u32>,
    /// A bit for each edge, by a hash, which rules out most words without a look in `edges`.
    filter: Vec<u64>,
    nodes: Vec<Node>,
    /// For each frame, the next that ends at the same node.
    same_node: Vec<Option<u32>>,
    /// Whether any frame has words on that side.
    has_lefts: bool,
    has_rights: bool,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Where reading goes on to the right; 0 if no frame's left words end here.
    turn: u32,
    /// A frame that ends here.
    frame: Option<u32>,
    has_edges: bool,
}

impl Frames {
    pub fn new(frames: &[Frame]) -> Self {
        let words: usize = frames.iter().map(|(left, right)| left.len() + right.len()).sum();
        let edges = FxHashMap::with_capacity_and_hasher(words, FxBuildHasher);
        let mut trie = Self {
            edges,
            filter: vec![0; (words / 4).max(64).next_power_of_two()],
            nodes: vec![Node::default()],
            same_node: Vec::new(),
            has_lefts: frames.iter().any(|(left, _)| !left.is_empty()),
            has_rights: frames.iter().any(|(_, right)| !right.is_empty()),
        };
        for (number, (left, right)) in (0..).zip(frames) {
            let node = left.iter().rev().fold(0, |node, &word| trie.grow(node, word)) as usize;
            if trie.nodes[node].turn == 0 {
                trie.nodes[node].turn = trie.nodes.len() as u32;
                trie.nodes.push(Node::default());
            }
            let end = right.iter().fold(trie.nodes[node].turn, |node, &word| trie.grow(node, word));
            trie.same_node.push(trie.nodes[end as usize].frame.replace(number));
        }
        trie
    }

    fn grow(&mut self, node: u32, word: WordCode) -> u32 {
        let (cell, bit) = self.filter_bit(node, word);
        self.filter[cell] |= bit;
        self.nodes[node as usize].has_edges = true;
        *self.edges.entry((node, word)).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() as u32 - 1
        })
    }

    #[inline(always)]
    fn filter_bit(&self, node: u32, word: WordCode) -> (usize, u64) {
        let hash = FxBuildHasher.hash_one((node, word));
        ((hash >> 6) as usize & (self.filter.len() - 1), 1 << (hash % 64))
    }

    /// Where the word at `place` leads from `node`.
    #[inline(always)]
    fn step(&self, node: u32, table: &Table, place: Place) -> Option<u32> {
        let word = self.nodes[node as usize].has_edges.then(|| table.text.word(place))?;
        let (cell, bit) = self.filter_bit(node, word);
        if self.filter[cell] & bit == 0 { None } else { self.edges.get(&(node, word)).copied() }
    }

    /// Calls `found` with each frame that stands around any of the `hits` of a phrase of `length` symbols,
    /// and with its count there.
    pub fn count_around(&self, table: &Table, hits: &Hits, length: i32, mut found: impl FnMut(u32, Count)) {
        const BURST: usize = 64;
        let (text, sides) = (&table.text, [(self.has_lefts, -1), (self.has_rights, length)]);
        let sides = || sides.into_iter().filter(|&(is_read, _)| is_read).map(|(_, side)| side);
        let (mut places, mut burst, mut matches) =
            (table.places(hits), Vec::with_capacity(BURST), Vec::new());
        loop {
            burst.clear();
            burst.extend(places.by_ref().take(BURST));
            if burst.is_empty() {
                break;
            }
            for side in sides() {
                burst.iter().for_each(|place| text.prefetch(place.moved(side - 1), 3));
            }
            sides().for_each(|side| burst.iter().for_each(|place| text.prefetch_piece(place.moved(side))));
            sides().for_each(|side| burst.iter().for_each(|place| text.prefetch_word(place.moved(side))));
            for &place in &burst {
                self.read_around(table, place, length, |frame| matches.push((frame, place)));
            }
        }
        matches.sort_unstable_by_key(|&(frame, Place { shard, offset })| {
            u128::from(frame) << 64 | u128::from(shard) << 32 | u128::from(offset)
        });
        let are_together = |one: Place, other: Place| {
            one.shard == other.shard
                && table.shards()[one.shard as usize].documents.are_together(one.offset, other.offset)
        };
        for same in matches.chunk_by(|one, other| one.0 == other.0) {
            let apart = same.windows(2).filter(|pair| !are_together(pair[0].1, pair[1].1));
            let count = Count { documents: 1 + apart.count() as u64, occurrences: same.len() as u64 };
            std::iter::successors(Some(same[0].0), |&frame| self.same_node[frame as usize])
                .for_each(|frame| found(frame, count));
        }
    }

    /// Calls `found` with one frame for each node that the words around `place` lead to.
    #[inline(always)]
    fn read_around(&self, table: &Table, place: Place, length: i32, mut found: impl FnMut(u32)) {
        let (mut left, mut before) = (Some(0), place);
        while let Some(node) = left {
            let mut right = Some(self.nodes[node as usize].turn).filter(|&turn| turn != 0);
            let mut after = place.moved(length);
            while let Some(node) = right {
                self.nodes[node as usize].frame.into_iter().for_each(&mut found);
                right = self.step(node, table, after);
                after = after.moved(1);
            }
            before = before.moved(-1);
            left = self.step(node, table, before);
        }
    }
}
