//! Writes what is searched beside a table's suffixes, from what is known of them in order.

use std::io::{self, Write};

use super::boundaries::{BLOCK, BoundariesWriter};
use super::pairs::PairsWriter;
use super::tree::Tree;
use crate::Result;
use crate::index::storage::{SectionWriter, Spool};

/// Sorting one shard and merging tables both end in this. Each part waits in a temporary file.
pub(super) struct SearchWriter {
    pub boundaries: BoundariesWriter,
    pub pairs: PairsWriter,
    heads: Spool,
    suffixes: u64,
}

impl SearchWriter {
    pub fn new(file: &SectionWriter, suffixes: u64) -> Result<Self> {
        let (boundaries, pairs) = (BoundariesWriter::new(file, suffixes)?, PairsWriter::new(file)?);
        Ok(Self { boundaries, pairs, heads: file.spool()?, suffixes })
    }

    /// Takes the heads of the codes of further blocks' first suffixes.
    pub fn extend_heads(&mut self, heads: &[u64]) -> io::Result<()> {
        self.heads.write_all(bytemuck::cast_slice(heads))
    }

    pub fn finish(self, file: &mut SectionWriter, memory: u64) -> Result<()> {
        Tree::write(file, self.heads, self.suffixes.div_ceil(BLOCK as u64) as usize)?;
        self.boundaries.finish(file)?;
        self.pairs.finish(file, memory)
    }
}
