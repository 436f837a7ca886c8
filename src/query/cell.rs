//! The cells of a grid.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::index::Count;

/// A cell of a grid that is not zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, bytemuck::Zeroable)]
#[non_exhaustive]
pub struct GridCell {
    /// The index of the pattern.
    pub pattern: u32,
    /// The index of the instance.
    pub instance: u32,
    /// The count of the pattern with the instance in its slot.
    pub count: Count,
}

impl GridCell {
    pub(super) fn place(&self) -> (u32, u32) {
        (self.pattern, self.instance)
    }
}

/// The cells of all `parts`, each of which is sorted by pattern, in the order of a grid of so many `patterns`.
pub(super) fn in_order(parts: &[Vec<GridCell>], patterns: usize) -> Vec<GridCell> {
    const MOST_BANDS: usize = 512;
    let height = patterns.div_ceil(MOST_BANDS).max(1);
    let pieces = |band: usize| -> Vec<&[GridCell]> {
        let above =
            |part: &[GridCell], band| part.partition_point(|cell| (cell.pattern as usize) < band * height);
        parts.iter().map(|part| &part[above(part, band)..above(part, band + 1)]).collect()
    };
    let bands: Vec<Vec<&[GridCell]>> = (0..patterns.div_ceil(height)).into_par_iter().map(pieces).collect();
    let mut cells: Vec<GridCell> = bytemuck::zeroed_vec(parts.iter().map(Vec::len).sum());
    let mut rest = &mut cells[..];
    let room = |pieces: &Vec<&[GridCell]>| rest.split_off_mut(..pieces.iter().map(|piece| piece.len()).sum());
    let rooms: Vec<&mut [GridCell]> = bands.iter().filter_map(room).collect();
    rooms.into_par_iter().zip(bands).for_each(|(room, pieces)| {
        room.iter_mut().zip(pieces.into_iter().flatten()).for_each(|(place, cell)| *place = *cell);
        // They are nearly in order already.
        room.sort_by_key(GridCell::place);
    });
    cells
}
