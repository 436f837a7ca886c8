//! Writes the merged suffixes in order, and moves their repeats to the boundaries of the new table.

use std::io::{self, Write};

use super::part::{Merged, MergedPart};
use crate::index::storage::Packer;
use crate::index::table::code::KEY_WORDS;
use crate::index::table::position::Position;
use crate::index::table::writer::SearchWriter;

pub(super) struct Output<'a, W> {
    positions: Packer<W>,
    writer: &'a mut SearchWriter,
    /// By the number of words that their two suffixes share, the repeats that wait for a boundary which shares just so
    /// many. The first such boundary lies between the two.
    waiting: [u64; KEY_WORDS + 1],
}

impl<'a, W: Write> Output<'a, W> {
    /// Positions, which are below `end`, go to `out`, and all else to `writer`.
    pub fn new(out: W, end: Position, writer: &'a mut SearchWriter) -> Self {
        Self { positions: Packer::new(out, end.get()), writer, waiting: [0; _] }
    }

    /// Returns how many suffixes `parts` have.
    pub fn write(&mut self, parts: &[MergedPart]) -> io::Result<u64> {
        for MergedPart { suffixes, heads, pairs } in parts {
            for &Merged { position, split, shared, repeats: (repeats, words) } in suffixes {
                self.positions.push(position.get())?;
                self.waiting[usize::from(words)] += repeats;
                self.writer.boundaries.push(split, std::mem::take(&mut self.waiting[usize::from(shared)]))?;
            }
            self.writer.extend_heads(heads)?;
            self.writer.pairs.extend(pairs)?;
        }
        Ok(parts.iter().map(|part| part.suffixes.len() as u64).sum())
    }

    pub fn finish(self) -> io::Result<()> {
        debug_assert_eq!(self.waiting, [0; KEY_WORDS + 1]);
        self.positions.finish().map(drop)
    }
}
