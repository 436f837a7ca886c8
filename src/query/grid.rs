//! Counts every pattern with every instance.
//!
//! Nearly all cells are zero. So where a line of the grid (an instance, or a pattern) is rare, its hits are
//! read once, which counts the whole line. Only where both lines are common is a cell searched for.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cell::{GridCell, in_order};
use super::count::BATCH;
use super::frames::Frame;
use super::lines::{self, HITS_PER_SEARCH, Lines};
use super::{Corpus, Engine, Filter, Request, merge_sorted};
use crate::Result;
use crate::index::{Batch, Table, WordCode};
use crate::text::{self, Pattern};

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
        // Nor can hits be read where the text does not fit in memory.
        let is_swept = |table: &Table| table.is_worth_sweeping(patterns.len() * instances.len());
        let by_table = self.engine() == Engine::Table
            && !self.local_tables().is_some_and(|tables| tables.iter().any(is_swept));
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
        let sides = Batch::new(&sides.collect::<Vec<_>>());
        let share = self.share(columns.len())?;
        let request = |(number, columns): (usize, &[u32])| CountGrid {
            sides: sides.clone(),
            instances: columns
                .par_chunks(BATCH)
                .map(|some| Batch::new(&some.iter().map(instance).collect::<Vec<_>>()))
                .collect(),
            first_instance: (number * share) as u32,
        };
        let requests: Vec<CountGrid> =
            columns.chunks(share).enumerate().filter(|_| !rows.is_empty()).map(request).collect();
        let mut shares = self.ask_each(&requests)?;
        let mut cells = if shares.len() == 1 { shares.swap_remove(0) } else { in_order(&shares, rows.len()) };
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
            let some: Vec<(u32, u32)> = wanted.by_ref().take(1 << 22).collect();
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
    /// The number of the first of them.
    first_instance: u32,
}

impl Request for CountGrid {
    const NAME: &'static str = "grid";
    type Part<'a> = &'a Table;
    type Answer = Vec<GridCell>;

    fn answer(&self, table: &Table) -> Result<Vec<GridCell>> {
        let side_words = table.dictionary.resolve(&self.sides);
        let instance_words: Vec<_> =
            self.instances.par_iter().map(|batch| table.dictionary.resolve(batch)).collect();
        let sides: Vec<&[WordCode]> = self.sides.spans().map(|span| &side_words[span]).collect();
        let patterns: Vec<Frame> = sides.chunks(2).map(|sides| (sides[0], sides[1])).collect();
        let instances: Vec<&[WordCode]> = (self.instances.iter().zip(&instance_words))
            .flat_map(|(batch, words)| batch.spans().map(|span| &words[span]))
            .collect();
        let columns = Lines::new(table, &instances);

        // A pattern with words on one side only is a phrase too, and the instances can be frames around it.
        let one_side = |is_left: bool| -> Vec<&[WordCode]> {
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
            trie + lines::cost(rare.into_iter(), instances.len())
                + lines::cost(columns.hits(), by_columns.len() + common.len())
        };
        let most = (0..32)
            .into_par_iter()
            .map(|bits| (1 << bits) - 1)
            .min_by_key(|&most| (total(most), most))
            .unwrap_or(0);
        by_columns.extend(lefts.remove_above(most).chain(rights.remove_above(most)));

        let by_rows = |rows: &Lines, frame: fn(&[WordCode]) -> Frame| {
            let frames: Vec<Frame> = instances.iter().copied().map(frame).collect();
            rows.count(&frames, |line, frame| (line as u32, self.first_instance + frame as u32))
        };
        let frames: Vec<Frame> = by_columns.iter().map(|&row| patterns[row as usize]).collect();
        let ((of_lefts, of_rights), of_columns) = rayon::join(
            || {
                rayon::join(
                    || by_rows(&lefts, |words| (&[], words)),
                    || by_rows(&rights, |words| (words, &[])),
                )
            },
            || columns.count(&frames, |line, frame| (by_columns[frame], self.first_instance + line as u32)),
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
