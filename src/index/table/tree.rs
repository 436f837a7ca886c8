//! A static search tree over the codes of each block's first suffix. A node is one cache line.

use std::io::Write;

use super::section;
use crate::Result;
use crate::index::storage::{Array, Kind, SectionFile, SectionWriter, Spool};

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
    /// Where each level starts, from the leaves up, and where the last ends.
    bounds: Vec<usize>,
}

impl Tree {
    /// `keys` has so many `u64`, sorted.
    pub fn write(file: &mut SectionWriter, mut keys: Spool, count: usize) -> Result<()> {
        let last_of_each =
            |level: &[u64]| level.iter().copied().skip(FANOUT - 1).step_by(FANOUT).collect::<Vec<_>>();
        file.put_with(TREE, |out| {
            let (sizes, mut level) = (level_sizes(count), Vec::new());
            (count..sizes[0] * FANOUT).try_for_each(|_| keys.write_all(&u64::MAX.to_le_bytes()))?;
            keys.for_each(|leaves: &[Node]| {
                level.extend(last_of_each(leaves.as_flattened()));
                out.write_all(bytemuck::cast_slice(leaves))
            })?;
            sizes[1..].iter().try_for_each(|nodes| {
                level.resize(nodes * FANOUT, u64::MAX);
                out.write_all(bytemuck::cast_slice(&level))?;
                level = last_of_each(&level);
                Ok(())
            })
        })
    }

    pub fn open(file: &SectionFile, keys: usize) -> Result<Self> {
        let nodes: Array<Node> = file.array(TREE)?;
        let mut bounds = vec![0];
        for size in level_sizes(keys) {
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
        self.bounds.windows(2).rev().map(|bounds| &self.nodes[bounds[0]..bounds[1]])
    }
}

/// The number of nodes in each level, from the leaves up. The leaves have room for one `u64::MAX` at
/// least, so that no search runs off the end.
fn level_sizes(keys: usize) -> Vec<usize> {
    std::iter::successors(Some(keys / FANOUT + 1), |&nodes| (nodes > 1).then(|| nodes.div_ceil(FANOUT)))
        .collect()
}
