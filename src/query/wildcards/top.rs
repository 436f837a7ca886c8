//! Keeps the commonest of the phrases that several threads find.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::index::Count;

/// By which of its counts a phrase is common.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Measure {
    Documents,
    Occurrences,
}

impl Measure {
    /// The count that it goes by, and the other, which settles ties.
    pub fn of(self, Count { documents, occurrences }: Count) -> (u64, u64) {
        if self == Self::Documents { (documents, occurrences) } else { (occurrences, documents) }
    }
}

/// One in so many phrases, by a hash of their text.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Partition {
    index: u64,
    count: u64,
}

impl Partition {
    pub const ALL: Self = Self { index: 0, count: 1 };
    /// [`Self::split`] makes so many.
    pub const PARTS: u64 = 4;

    pub fn holds(self, phrase: &str) -> bool {
        self.count == 1 || xxh3_64(phrase.as_bytes()) % self.count == self.index
    }

    pub fn split(self) -> impl Iterator<Item = Self> {
        (0..Self::PARTS)
            .map(move |part| Self { index: self.index + part * self.count, count: self.count * Self::PARTS })
    }
}

/// Which of a table's phrases are wanted.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Wanted {
    pub measure: Measure,
    /// Those with at least this count.
    pub least: u64,
    /// But only so many of the commonest.
    pub most: usize,
    pub partition: Partition,
}

/// A phrase with both of its counts, which sorts commonest first.
type Row = (Reverse<(u64, u64)>, String);

pub(super) struct Top {
    pub wanted: Wanted,
    rows: Mutex<BTreeSet<Row>>,
    floor: AtomicU64,
}

impl Top {
    pub fn new(wanted: Wanted) -> Self {
        Self { wanted, rows: Mutex::default(), floor: wanted.least.into() }
    }

    /// No phrase with a lower count can get in any more.
    pub fn floor(&self) -> u64 {
        self.floor.load(Ordering::Relaxed)
    }

    pub fn weight(&self, count: Count) -> u64 {
        self.wanted.measure.of(count).0
    }

    /// `count` is that of `phrase` in the whole table, so offering it again changes nothing.
    pub fn offer(&self, phrase: String, count: Count) {
        if self.weight(count) < self.floor() || !self.wanted.partition.holds(&phrase) {
            return;
        }
        let mut rows = self.rows.lock().expect("keeping a row does not panic");
        rows.insert((Reverse(self.wanted.measure.of(count)), phrase));
        if rows.len() > self.wanted.most {
            rows.pop_last();
        }
        if let Some((Reverse((lowest, _)), _)) = rows.last().filter(|_| rows.len() == self.wanted.most) {
            self.floor.store(*lowest, Ordering::Relaxed);
        }
    }

    pub fn into_phrases(self) -> Vec<(String, Count)> {
        let row = |(Reverse((first, second)), phrase): Row| {
            let (documents, occurrences) =
                self.wanted.measure.of(Count { documents: first, occurrences: second });
            (phrase, Count { documents, occurrences })
        };
        self.rows.into_inner().expect("keeping a row does not panic").into_iter().map(row).collect()
    }
}
