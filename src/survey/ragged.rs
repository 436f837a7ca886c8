//! Rows of any length that lie end to end in one array.

use bytemuck::Pod;
use rayon::prelude::*;

use crate::Result;
use crate::index::cache::{Stored, Transfer};

/// So many rows are made at a time, so that they are not all held twice.
const WAVE: usize = 1 << 16;
const CHUNK: usize = 256;

pub(crate) struct Ragged<T> {
    items: Stored<T>,
    /// Where each row starts, and where the last ends.
    bounds: Stored<u32>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { items: Stored::default(), bounds: vec![0].into() }
    }
}

impl<T: Pod + Send + Sync> Ragged<T> {
    /// Has `fill` put the items of each of so many `rows` in an empty vector.
    pub fn new(rows: usize, fill: impl Fn(usize, &mut Vec<T>) + Sync) -> Self {
        let (mut items, mut bounds) = (Vec::new(), vec![0]);
        for wave in (0..rows).step_by(WAVE) {
            let chunk = |start: usize| {
                let (mut row, mut items, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
                for index in start..rows.min(start + CHUNK) {
                    fill(index, &mut row);
                    lengths.push(row.len() as u32);
                    items.append(&mut row);
                }
                (items, lengths)
            };
            let chunks: Vec<_> =
                (wave..rows.min(wave + WAVE)).into_par_iter().step_by(CHUNK).map(chunk).collect();
            for (more, lengths) in chunks {
                items.extend(more);
                lengths.into_iter().for_each(|length| bounds.push(bounds[bounds.len() - 1] + length));
            }
        }
        items.shrink_to_fit();
        Self { items: items.into(), bounds: bounds.into() }
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[T] {
        &self.items[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }

    pub fn transfer(&mut self, name: &str, transfer: &mut impl Transfer) -> Result<()> {
        transfer.array(name, &mut self.items)?;
        transfer.array(&format!("{name}.bounds"), &mut self.bounds)
    }
}

impl Ragged<u8> {
    pub fn of_texts(texts: &[String]) -> Self {
        Self::new(texts.len(), |index, row| row.extend(texts[index].bytes()))
    }

    pub fn text(&self, index: usize) -> &str {
        str::from_utf8(self.row(index)).unwrap_or_default()
    }
}
