//! Counts every pattern with every instance.
//!
//! Nearly all cells are zero. So where a line of the grid (an instance, or a pattern) is rare, its hits are
//! read once, which counts the whole line. Only where both lines are common is a cell searched for.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::count::BATCH;
use super::frames::{Frame, Frames};
use super::{Corpus, Count, Engine, Filter, Request, merge_sorted};
use crate::Result;
use crate::index::{Batch, Hits, Shard, Table, WordId};
use crate::text::{self, Pattern};

/// A search costs about as much as reading this many hits.
const HITS_PER_SEARCH: u64 = 4;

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
    fn place(&self) -> (u32, u32) {
        (self.pattern, self.instance)
    }
}

impl Corpus {
    /// The cells that are not zero, by pattern and then by instance. Each is the count of [`Pattern::with`]
    /// its instance; an instance with no word counts zero.
    pub fn grid<S: AsRef<str> + Sync>(&self, patterns: &[Pattern], instances: &[S]) -> Result<Vec<GridCell>> {
        text::check_lengths(instances)?;
        text::check_lengths(&patterns.iter().map(Pattern::to_string).collect::<Vec<_>>())?;
        if patterns.is_empty() || instances.is_empty() {
            return Ok(Vec::new());
        }
        // Where a break or a word could form at the edge of the slot, the whole phrase must be tokenised.
        let by_table = self.engine() == Engine::Table;
        let (rows, odd_rows): (Vec<u32>, Vec<u32>) =
            (0..patterns.len() as u32).partition(|&row| by_table && patterns[row as usize].keeps_apart());
        let instance = |column: &u32| instances[*column as usize].as_ref();
        let all_columns: Vec<u32> = (0..instances.len() as u32)
            .into_par_iter()
            .filter(|column| text::has_words(instance(column)))
            .collect();
        let (odd_columns, columns): (Vec<u32>, Vec<u32>) = all_columns.par_iter().partition(|column| {
            let (before, after) = text::edges(instance(column));
            text::may_break(before) || text::may_break(after)
        });

        let sides =
            rows.iter().flat_map(|&row| [&patterns[row as usize].left, &patterns[row as usize].right]);
        let mut cells = self.ask(&CountGrid {
            sides: Batch::new(&sides.collect::<Vec<_>>()),
            instances: columns
                .par_chunks(BATCH)
                .map(|some| Batch::new(&some.iter().map(instance).collect::<Vec<_>>()))
                .collect(),
        })?;
        if rows.len() < patterns.len() || columns.len() < instances.len() {
            for cell in &mut cells {
                (cell.pattern, cell.instance) =
                    (rows[cell.pattern as usize], columns[cell.instance as usize]);
            }
            let odd = cross(&odd_rows, &all_columns).chain(cross(&rows, &odd_columns));
            cells.extend(self.count_cells(odd, patterns, instances, &Filter::default())?);
            cells.sort();
        }
        Ok(cells)
    }

    /// [`Self::grid`] of the hits that `filter` lets.
    pub fn grid_where<S: AsRef<str> + Sync>(
        &self,
        patterns: &[Pattern],
        instances: &[S],
        filter: &Filter,
    ) -> Result<Vec<GridCell>> {
        // A bad filter is refused before the work.
        filter.resolve(self)?;
        let cells = self.grid(patterns, instances)?;
        if filter.is_open() {
            return Ok(cells);
        }
        self.count_cells(cells.iter().map(|cell| (cell.pattern, cell.instance)), patterns, instances, filter)
    }

    /// Counts each (pattern, instance) as a phrase, and keeps those that are not zero.
    fn count_cells<S: AsRef<str> + Sync>(
        &self,
        mut wanted: impl Iterator<Item = (u32, u32)>,
        patterns: &[Pattern],
        instances: &[S],
        filter: &Filter,
    ) -> Result<Vec<GridCell>> {
        let mut cells = Vec::new();
        loop {
            let some: Vec<(u32, u32)> = wanted.by_ref().take(1 << 18).collect();
            if some.is_empty() {
                return Ok(cells);
            }
            let phrase = |&(row, column): &(u32, u32)| {
                patterns[row as usize].with(instances[column as usize].as_ref())
            };
            let counts = self.count_where(&some.par_iter().map(phrase).collect::<Vec<_>>(), filter)?;
            let counted = some.into_iter().zip(counts).map(|((pattern, instance), count)| GridCell {
                pattern,
                instance,
                count,
            });
            cells.extend(counted.filter(|cell| cell.count.documents > 0));
        }
    }
}

fn cross(rows: &[u32], columns: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)))
}

#[derive(Serialize, Deserialize)]
pub(super) struct CountGrid {
    /// Each pattern's left words, then its right words.
    sides: Batch,
    instances: Vec<Batch>,
}

impl Request for CountGrid {
    const NAME: &'static str = "grid";
    type Answer = Vec<GridCell>;

    fn answer(&self, shard: &Shard) -> Result<Vec<GridCell>> {
        let table = &shard.table;
        let side_words = table.vocabulary.resolve(&self.sides);
        let instance_words: Vec<_> =
            self.instances.par_iter().map(|batch| table.vocabulary.resolve(batch)).collect();
        let sides: Vec<&[WordId]> = self.sides.spans().map(|span| &side_words[span]).collect();
        let patterns: Vec<Frame> = sides.chunks(2).map(|sides| (sides[0], sides[1])).collect();
        let instances: Vec<&[WordId]> = (self.instances.iter().zip(&instance_words))
            .flat_map(|(batch, words)| batch.spans().map(|span| &words[span]))
            .collect();
        let columns = Lines::new(table, &instances);

        // A pattern with words on one side only is a phrase too, and the instances can be frames around it.
        let one_side = |is_left: bool| -> Vec<&[WordId]> {
            let sides =
                patterns.iter().map(|&(left, right)| if is_left { (left, right) } else { (right, left) });
            sides.map(|(side, other)| if other.is_empty() { side } else { &[] }).collect()
        };
        let (mut lefts, mut rights) =
            (Lines::new(table, &one_side(true)), Lines::new(table, &one_side(false)));
        let is_two_sided =
            |row: &u32| patterns[*row as usize].0.is_empty() == patterns[*row as usize].1.is_empty();
        let mut by_columns: Vec<u32> = (0..patterns.len() as u32).filter(is_two_sided).collect();

        // The rows with up to so many hits are counted as rows, and the others by columns.
        let total = |most: u64| {
            let (rare, common): (Vec<u64>, Vec<u64>) =
                lefts.hits().chain(rights.hits()).partition(|&hits| hits <= most);
            let trie = if rare.is_empty() { 0 } else { instances.len() as u64 * HITS_PER_SEARCH };
            trie + cost(rare.into_iter(), instances.len())
                + cost(columns.hits(), by_columns.len() + common.len())
        };
        let most = (0..32)
            .into_par_iter()
            .map(|bits| (1 << bits) - 1)
            .min_by_key(|&most| (total(most), most))
            .unwrap_or(0);
        by_columns.extend(lefts.remove_above(most).chain(rights.remove_above(most)));

        let by_rows = |rows: &Lines, frame: fn(&[WordId]) -> Frame| {
            let frames: Vec<Frame> = instances.iter().copied().map(frame).collect();
            rows.count(&frames, |line, frame| (line as u32, frame as u32))
        };
        let frames: Vec<Frame> = by_columns.iter().map(|&row| patterns[row as usize]).collect();
        let ((of_lefts, of_rights), of_columns) = rayon::join(
            || {
                rayon::join(
                    || by_rows(&lefts, |words| (&[], words)),
                    || by_rows(&rights, |words| (words, &[])),
                )
            },
            || columns.count(&frames, |line, frame| (by_columns[frame], line as u32)),
        );
        Ok(in_order(
            &[of_lefts, of_rights, of_columns].into_iter().flatten().collect::<Vec<_>>(),
            patterns.len(),
        ))
    }

    fn merge(&self, one: Vec<GridCell>, other: Vec<GridCell>) -> Vec<GridCell> {
        merge_sorted(
            one,
            other,
            |one, other| one.place().cmp(&other.place()),
            |sum, cell| sum.count += cell.count,
        )
    }
}

/// The cells of all `parts`, each of which is sorted by pattern, in the order of a grid of so many `patterns`.
fn in_order(parts: &[Vec<GridCell>], patterns: usize) -> Vec<GridCell> {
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

/// Of crossing lines that have these numbers of hits with so many frames, in hits read.
fn cost(lines: impl Iterator<Item = u64>, frames: usize) -> u64 {
    lines.map(|hits| hits.min(frames as u64 * HITS_PER_SEARCH)).sum()
}

/// The rows or the columns of a grid that occur at all: their numbers, words and hits.
struct Lines<'a> {
    table: &'a Table,
    lines: Vec<(usize, &'a [WordId], Hits)>,
}

impl<'a> Lines<'a> {
    fn new(table: &'a Table, phrases: &[&'a [WordId]]) -> Self {
        let find = |(number, some): (usize, &[&'a [WordId]])| {
            let mut lines = Vec::new();
            let found = |line, hits| lines.push((number * BATCH + line, some[line], hits));
            table.find_all_words(some.iter().copied(), found);
            lines
        };
        Self { table, lines: phrases.par_chunks(BATCH).enumerate().flat_map_iter(find).collect() }
    }

    fn hits(&self) -> impl Iterator<Item = u64> {
        self.lines.iter().map(|(_, _, hits)| hits.count().occurrences)
    }

    /// Takes out the lines with more than `most` hits, and gives their numbers.
    fn remove_above(&mut self, most: u64) -> impl Iterator<Item = u32> {
        self.lines
            .extract_if(.., move |(_, _, hits)| hits.count().occurrences > most)
            .map(|(line, ..)| line as u32)
    }

    /// Counts every frame around every line, in parts that are each sorted by pattern. `place` gives the pattern
    /// and the instance of a line and a frame.
    fn count(
        &self,
        frames: &[Frame],
        place: impl Fn(usize, usize) -> (u32, u32) + Sync,
    ) -> Vec<Vec<GridCell>> {
        const MOST_PARTS: usize = 128;
        if frames.is_empty() || self.lines.is_empty() {
            return Vec::new();
        }
        let trie = Frames::new(frames);
        let count_part = |lines: &[(usize, &[WordId], Hits)]| {
            let mut cells = Vec::new();
            for &(line, phrase, hits) in lines {
                let mut found = |frame, count| {
                    let (pattern, instance) = place(line, frame);
                    cells.push(GridCell { pattern, instance, count });
                };
                if hits.count().occurrences < frames.len() as u64 * HITS_PER_SEARCH {
                    trie.count_around(self.table, hits, phrase.len() as u32, |frame, count| {
                        found(frame as usize, count)
                    });
                } else {
                    self.search_each(frames, phrase, found);
                }
            }
            cells.sort_by_key(|cell| cell.pattern);
            cells
        };
        self.lines.par_chunks(self.lines.len().div_ceil(MOST_PARTS)).with_max_len(1).map(count_part).collect()
    }

    fn search_each(&self, frames: &[Frame], phrase: &[WordId], mut found: impl FnMut(usize, Count)) {
        let (mut words, mut bounds) = (Vec::new(), vec![0]);
        for (number, frames) in frames.chunks(BATCH).enumerate() {
            words.clear();
            bounds.truncate(1);
            for &(left, right) in frames {
                for part in [left, phrase, right] {
                    part.iter().for_each(|&word| words.push(word));
                }
                bounds.push(words.len());
            }
            let phrases = bounds.windows(2).map(|bounds| &words[bounds[0]..bounds[1]]);
            self.table.find_all_words(phrases, |frame, hits| found(number * BATCH + frame, hits.count()));
        }
    }
}
