//! Finds which of many *frames*, each some words on the left and some on the right, stand around a phrase.

use rustc_hash::FxHashMap;

use crate::index::{Hits, Table, WordId};

/// The words before and after a phrase.
pub(super) type Frame<'a> = (&'a [WordId], &'a [WordId]);

/// A trie that reads a frame's left words outward, turns, and reads its right words outward.
pub(super) struct Frames {
    edges: FxHashMap<(u32, WordId), u32>,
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
    /// A bit for each edge's word, by a hash, which rules out most words without a look in `edges`.
    next_words: [u64; 4],
}

impl Frames {
    pub fn new(frames: &[Frame]) -> Self {
        let mut trie =
            Self { edges: FxHashMap::default(), nodes: vec![Node::default()], same_node: Vec::new() };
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
        self.nodes[node as usize].next_words[word.index() / 64 % 4] |= 1 << (word.index() % 64);
        *self.edges.entry((node, word)).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() as u32 - 1
        })
    }

    #[inline(always)]
    fn step(&self, node: u32, word: WordId) -> Option<u32> {
        let may_have =
            self.nodes[node as usize].next_words[word.index() / 64 % 4] >> (word.index() % 64) & 1 == 1;
        if may_have { self.edges.get(&(node, word)).copied() } else { None }
    }

    /// The frames that stand around any of the `hits` of a phrase of `length` symbols, each once.
    pub fn around(&self, table: &Table, hits: Hits, length: u32) -> Vec<u32> {
        let mut ends = Vec::new();
        for position in table.positions(hits) {
            let (mut left, mut before) = (Some(0), position);
            while let Some(node) = left {
                let (mut right, mut after) =
                    (Some(self.nodes[node as usize].turn).filter(|&turn| turn != 0), position + length);
                while let Some(node) = right {
                    ends.extend(self.nodes[node as usize].frame);
                    right = self.step(node, table.stream.word(after));
                    after += 1;
                }
                before = before.wrapping_sub(1);
                left = self.step(node, table.stream.word(before));
            }
        }
        ends.sort_unstable();
        ends.dedup();
        let same_node =
            |&first: &u32| std::iter::successors(Some(first), |&frame| self.same_node[frame as usize]);
        ends.iter().flat_map(same_node).collect()
    }
}
