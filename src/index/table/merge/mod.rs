//! Merges tables into one, in linear time and bounded memory.
//!
//! The inputs are already in the order of the result, so their suffixes only have to be interleaved. That takes each
//! one's key, which is read from the text. It goes in rounds: each input's next suffixes are given their keys, one
//! shard at a time, and those up to the lowest last key are merged and written.

mod input;
mod output;
mod part;
mod words;

use rayon::prelude::*;

use super::Table;
use super::search::POSITIONS;
use super::text::{self, Text};
use super::writer::SearchWriter;
use crate::error::At;
use crate::index::Shard;
use crate::index::storage::{Access, SectionWriter};
use crate::progress::Progress;
use crate::{Error, Result};
use input::{Input, Suffix};
use output::Output;
use part::Part;

/// What a merge holds for each distinct word of its tables, while it gives them their codes.
pub(in crate::index) const BYTES_PER_WORD: u64 = 120;
/// However much memory there is, a table has no more words than fit in this. Their strings then stay below 4 GiB.
pub(in crate::index) const MOST_WORD_MEMORY: u64 = BYTES_PER_WORD * 200_000_000;
/// Each round maps all the text anew, which must not cost more than the round's own work. So a merge takes at least a
/// byte of memory for so many symbols.
pub(in crate::index) const SYMBOLS_PER_BYTE: u64 = 8;

/// Writes the table of all the shards of `tables`, in that order, with `memory` bytes beside the text of one shard.
/// `progress` advances by a step for each suffix.
pub(in crate::index) fn write_merged(
    file: &mut SectionWriter,
    tables: &[Table],
    memory: u64,
    progress: &dyn Progress,
) -> Result<()> {
    let shards: Vec<&Shard> = tables.iter().flat_map(|table| &table.shards).collect();
    tables.iter().for_each(|table| table.advise(Access::Whole));
    let starts = text::starts(shards.iter().map(|shard| shard.stream.len()))?;
    text::write_starts(file, &starts)?;
    let codes = words::write(file, &shards, progress)?;
    let text = Text::new(&shards, starts, &codes);
    let text = text.ok_or_else(|| Error::Failed("the tables to merge have no shard".to_owned()))?;

    // Only the first input's first suffix, which is an end, stays.
    let suffixes = tables.iter().map(|table| table.suffixes.len() - 1).sum::<u64>() + 1;
    let budget = Budget::new(memory, suffixes);
    let mut inputs = Input::all(tables, &text, budget.buffered as f64 / suffixes as f64);
    let (mut writer, path) = (SearchWriter::new(file, suffixes)?, file.path().to_owned());
    file.try_put_with(POSITIONS, |out| {
        let (mut output, mut merged, mut rank) =
            (Output::new(out, text.start(shards.len()), &mut writer), Vec::new(), 0);
        while rank < suffixes {
            for input in &mut inputs {
                progress.checkpoint()?;
                input.refill(|| codes.release());
            }
            let (parts, ends) = part::cut(&inputs, budget.part, &mut rank);
            for some in parts.chunks(budget.parts_at_a_time) {
                progress.checkpoint()?;
                let merge = |part: &Part| part.merge(&inputs);
                let (written, next) =
                    rayon::join(|| output.write(&merged), || some.par_iter().map(merge).collect());
                progress.advance(written.at(&path)?);
                merged = next;
            }
            inputs.iter_mut().zip(ends).for_each(|(input, end)| input.consume(end));
        }
        output
            .write(&merged)
            .map(|written| progress.advance(written))
            .and_then(|()| output.finish())
            .at(&path)
    })?;
    drop(inputs);
    writer.finish(file, memory / 2)
}

/// How a merge's memory is shared out, in suffixes.
struct Budget {
    /// Those that wait with their keys.
    buffered: usize,
    /// Those that one thread merges at a time.
    part: usize,
    parts_at_a_time: usize,
}

impl Budget {
    fn new(memory: u64, suffixes: u64) -> Self {
        /// More rounds than this spend much of their time on mapping the text.
        const ROUNDS: u64 = 128;
        const LEAST_ROUND: u64 = 1 << 22;
        let affordable = memory * 2 / 3 / size_of::<Suffix>() as u64;
        let buffered = affordable.min((suffixes / ROUNDS).max(LEAST_ROUND)) as usize;
        let parts_at_a_time = 4 * rayon::current_num_threads();
        let (buffered, part) = if cfg!(test) { (60, 7) } else { (buffered, buffered / 8 / parts_at_a_time) };
        Self { buffered, part: part.clamp(1, 1 << 15), parts_at_a_time }
    }
}
