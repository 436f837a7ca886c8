//! A static search tree over the codes of each block's first suffix. A node is one cache line.

use super::section;
use crate::Result;
use crate::index::storage::{Array, Kind, SectionFile, SectionWriter};

const TREE: Kind = section("suffixes.tree");

pub(super) const FANOUT: usize = 8;

/// Sorted heads of codes. Above the leaves, each is the last of one child.
pub(super) type Node = [u64; FANOUT];

/// How many of the node's keys are below `key`.
#[inline(always)]
pub(super) fn rank(node: &Node, key: u64) -> usize {
    u64::from_le_bytes(node.map(|other| u8::from(other < key))).count_ones() as usize
}

pub(super) struct Tree {
    nodes: Array<Node>,
    /// Where each level starts, from the root down, and where the last ends.
    bounds: Vec<usize>,
}

impl Tree {
    /// `keys` are sorted.
    pub fn write(file: &mut SectionWriter, mut keys: Vec<u64>) -> Result<()> {
        let mut levels = Vec::new();
        for nodes in level_sizes(keys.len()) {
            keys.resize(nodes * FANOUT, u64::MAX);
            let above = keys.iter().copied().skip(FANOUT - 1).step_by(FANOUT).collect();
            levels.push(std::mem::replace(&mut keys, above));
        }
        file.put_with(TREE, |out| {
            levels.iter().rev().try_for_each(|level| out.write_all(bytemuck::cast_slice(level)))
        })
    }

    pub fn open(file: &SectionFile, keys: usize) -> Result<Self> {
        let nodes: Array<Node> = file.array(TREE)?;
        let mut bounds = vec![0];
        for size in level_sizes(keys).into_iter().rev() {
            bounds.push(bounds[bounds.len() - 1] + size);
        }
        if bounds.last() != Some(&nodes.len()) {
            return Err(file.damaged(TREE, "has the wrong length"));
        }
        Ok(Self { nodes, bounds })
    }

    /// The levels, from the root down to the leaves. None is empty.
    #[inline(always)]
    pub fn levels(&self) -> impl DoubleEndedIterator<Item = &[Node]> {
        self.bounds.windows(2).map(|bounds| &self.nodes[bounds[0]..bounds[1]])
    }
}

/// The number of nodes in each level, from the leaves up. The leaves have room for one `u64::MAX` at
/// least, so that no search runs off the end.
fn level_sizes(keys: usize) -> Vec<usize> {
    std::iter::successors(Some(keys / FANOUT + 1), |&nodes| (nodes > 1).then(|| nodes.div_ceil(FANOUT)))
        .collect()
}
