//! Counts which of many *frames*, each some words on the left and some on the right, stand around a phrase.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::index::{Count, Hits, Stream, Table, WordId};

/// The words before and after a phrase.
pub(super) type Frame<'a> = (&'a [WordId], &'a [WordId]);

/// A trie that reads a frame's left words outward, turns, and reads its right words outward.
pub(super) struct Frames {
    edges: FxHashMap<(u32, WordId), u32>,
    /// A bit for each edge, by a hash, which rules out most words without a look in `edges`.
    filter: Vec<u64>,
    nodes: Vec<Node>,
    /// For each frame, the next that ends at the same node.
    same_node: Vec<Option<u32>>,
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

    fn grow(&mut self, node: u32, word: WordId) -> u32 {
        let (cell, bit) = self.filter_bit(node, word);
        self.filter[cell] |= bit;
        self.nodes[node as usize].has_edges = true;
        *self.edges.entry((node, word)).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() as u32 - 1
        })
    }

    #[inline(always)]
    fn filter_bit(&self, node: u32, word: WordId) -> (usize, u64) {
        let hash = FxBuildHasher.hash_one((node, word));
        ((hash >> 6) as usize & (self.filter.len() - 1), 1 << (hash % 64))
    }

    /// Where the word at `position` leads from `node`.
    #[inline(always)]
    fn step(&self, node: u32, stream: &Stream, position: u32) -> Option<u32> {
        let word = self.nodes[node as usize].has_edges.then(|| stream.word(position))?;
        let (cell, bit) = self.filter_bit(node, word);
        if self.filter[cell] & bit == 0 { None } else { self.edges.get(&(node, word)).copied() }
    }

    /// Calls `found` with each frame that stands around any of the `hits` of a phrase of `length` symbols,
    /// and with its count there.
    pub fn count_around(&self, table: &Table, hits: Hits, length: u32, mut found: impl FnMut(u32, Count)) {
        const BURST: usize = 32;
        let (mut positions, mut burst, mut matches) =
            (table.positions(hits), Vec::with_capacity(BURST), Vec::new());
        while positions.len() > 0 {
            burst.clear();
            burst.extend(positions.by_ref().take(BURST));
            for &position in &burst {
                table.stream.prefetch_word(position.wrapping_sub(1));
                table.stream.prefetch_word(position.wrapping_add(length));
            }
            for &position in &burst {
                self.read_around(&table.stream, position, length, |frame| {
                    matches.push(u64::from(frame) << 32 | u64::from(position))
                });
            }
        }
        matches.sort_unstable();
        for same in matches.chunk_by(|one, other| one >> 32 == other >> 32) {
            let apart =
                same.windows(2).filter(|pair| !table.documents.are_together(pair[0] as u32, pair[1] as u32));
            let count = Count { documents: 1 + apart.count() as u64, occurrences: same.len() as u64 };
            let first = Some((same[0] >> 32) as u32);
            std::iter::successors(first, |&frame| self.same_node[frame as usize])
                .for_each(|frame| found(frame, count));
        }
    }

    /// Calls `found` with one frame for each node that the words around `position` lead to.
    #[inline(always)]
    fn read_around(&self, stream: &Stream, position: u32, length: u32, mut found: impl FnMut(u32)) {
        let (mut left, mut before) = (Some(0), position);
        while let Some(node) = left {
            let mut right = Some(self.nodes[node as usize].turn).filter(|&turn| turn != 0);
            let mut after = position.wrapping_add(length);
            while let Some(node) = right {
                self.nodes[node as usize].frame.into_iter().for_each(&mut found);
                right = self.step(node, stream, after);
                after = after.wrapping_add(1);
            }
            before = before.wrapping_sub(1);
            left = self.step(node, stream, before);
        }
    }
}
