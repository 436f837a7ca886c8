//! Counts the rows or the columns of a grid, each with all the frames that cross it.

use rayon::prelude::*;

use super::cell::GridCell;
use super::count::BATCH;
use super::frames::{Frame, Frames};
use crate::index::{Count, Hits, Table, WordCode};

/// Searching for a cell costs about as much as reading this many hits.
pub(super) const HITS_PER_SEARCH: u64 = 3;

/// Of crossing lines that have these numbers of hits with so many frames, in hits read.
pub(super) fn cost(lines: impl Iterator<Item = u64>, frames: usize) -> u64 {
    lines.map(|hits| hits.min(frames as u64 * HITS_PER_SEARCH)).sum()
}

struct Line<'a> {
    number: usize,
    words: &'a [WordCode],
    hits: Hits,
}

/// The rows or the columns of a grid that occur at all.
pub(super) struct Lines<'a> {
    table: &'a Table,
    lines: Vec<Line<'a>>,
}

impl<'a> Lines<'a> {
    pub fn new(table: &'a Table, phrases: &[&'a [WordCode]]) -> Self {
        let find = |(batch, some): (usize, &[&'a [WordCode]])| {
            let mut lines = Vec::new();
            let found =
                |line, hits| lines.push(Line { number: batch * BATCH + line, words: some[line], hits });
            table.find_all_words(some.iter().copied(), found);
            lines.sort_unstable_by_key(|line| line.number);
            lines
        };
        Self { table, lines: phrases.par_chunks(BATCH).enumerate().flat_map_iter(find).collect() }
    }

    pub fn hits(&self) -> impl Iterator<Item = u64> {
        self.lines.iter().map(|line| line.hits.count().occurrences)
    }

    /// Takes out the lines with more than `most` hits, and gives their numbers.
    pub fn remove_above(&mut self, most: u64) -> impl Iterator<Item = u32> {
        self.lines
            .extract_if(.., move |line| line.hits.count().occurrences > most)
            .map(|line| line.number as u32)
    }

    /// Counts every frame around every line, in parts that are each sorted by pattern. `place` gives the pattern
    /// and the instance of a line and a frame.
    pub fn count(
        &self,
        frames: &[Frame],
        place: impl Fn(usize, usize) -> (u32, u32) + Sync,
    ) -> Vec<Vec<GridCell>> {
        const MOST_PARTS: usize = 128;
        if frames.is_empty() || self.lines.is_empty() {
            return Vec::new();
        }
        let is_rare = |hits: u64| hits < frames.len() as u64 * HITS_PER_SEARCH;
        let (trie, junctions) = rayon::join(
            || Frames::new(if self.hits().any(is_rare) { frames } else { &[] }),
            || Junctions::new(if self.hits().all(is_rare) { &[] } else { frames }),
        );
        let count_part = |lines: &[Line]| {
            let mut cells = Vec::new();
            let mut found = |line: usize, frame: usize, count| {
                let (pattern, instance) = place(line, frame);
                cells.push(GridCell { pattern, instance, count });
            };
            let mut searches = Searches::default();
            for Line { number, words, hits } in lines {
                if is_rare(hits.count().occurrences) {
                    trie.count_around(self.table, hits, words.len() as i32, |frame, count| {
                        found(*number, frame as usize, count)
                    });
                } else {
                    junctions.for_each_likely(self.table, words, |frame| {
                        searches.add((*number, frame), frames[frame], words);
                        if searches.cells.len() == BATCH {
                            searches.run(self.table, &mut found);
                        }
                    });
                }
            }
            searches.run(self.table, &mut found);
            cells.sort_by_key(|cell| cell.pattern);
            cells
        };
        self.lines.par_chunks(self.lines.len().div_ceil(MOST_PARTS)).with_max_len(1).map(count_part).collect()
    }
}

/// The word of a frame that touches the line. Many frames have the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Junction {
    Left(WordCode),
    Right(WordCode),
    /// The frame has no word.
    None,
}

/// Frames by their junction, so that one look at the table's pairs can rule out several.
struct Junctions {
    junctions: Vec<Junction>,
    /// The numbers of the frames, and where those of each junction start.
    frames: Vec<u32>,
    starts: Vec<usize>,
}

impl Junctions {
    fn new(frames: &[Frame]) -> Self {
        let junction = |(&(left, right), number): (&Frame, u32)| {
            let junction = match (left.last(), right.first()) {
                _ if left.contains(&WordCode::UNKNOWN) || right.contains(&WordCode::UNKNOWN) => return None,
                (Some(&word), _) => Junction::Left(word),
                (None, Some(&word)) => Junction::Right(word),
                (None, None) => Junction::None,
            };
            Some((junction, number))
        };
        let mut sorted: Vec<(Junction, u32)> = frames.iter().zip(0..).filter_map(junction).collect();
        sorted.par_sort_unstable();
        let (mut junctions, mut starts) = (Vec::new(), vec![0]);
        for same in sorted.chunk_by(|one, other| one.0 == other.0) {
            junctions.push(same[0].0);
            starts.push(starts[starts.len() - 1] + same.len());
        }
        Self { junctions, frames: sorted.into_iter().map(|(_, number)| number).collect(), starts }
    }

    /// Calls `visit` with each frame that may stand around `line`.
    fn for_each_likely(&self, table: &Table, line: &[WordCode], mut visit: impl FnMut(usize)) {
        let pair = |junction: &Junction| match *junction {
            Junction::Left(word) => Some((word, line[0])),
            Junction::Right(word) => Some((line[line.len() - 1], word)),
            Junction::None => None,
        };
        let mut visit_all = |junction: usize| {
            self.frames[self.starts[junction]..self.starts[junction + 1]]
                .iter()
                .for_each(|&frame| visit(frame as usize));
        };
        table.sift_pairs(self.junctions.iter().map_while(pair), &mut visit_all);
        if self.junctions.last() == Some(&Junction::None) {
            visit_all(self.junctions.len() - 1);
        }
    }
}

/// Cells that wait to be searched for together.
#[derive(Default)]
struct Searches {
    /// Each one's line and frame, and where its words end.
    cells: Vec<((usize, usize), usize)>,
    words: Vec<WordCode>,
}

impl Searches {
    fn add(&mut self, cell: (usize, usize), (left, right): Frame, line: &[WordCode]) {
        for part in [left, line, right] {
            part.iter().for_each(|&word| self.words.push(word));
        }
        self.cells.push((cell, self.words.len()));
    }

    fn run(&mut self, table: &Table, mut found: impl FnMut(usize, usize, Count)) {
        let mut start = 0;
        let phrases = self.cells.iter().map(|&(_, end)| &self.words[std::mem::replace(&mut start, end)..end]);
        table.find_all_likely(phrases, |cell, hits| {
            let ((line, frame), _) = self.cells[cell];
            found(line, frame, hits.count());
        });
        self.cells.clear();
        self.words.clear();
    }
}
