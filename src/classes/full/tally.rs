//! Sightings of one kind, and what their number says of each entry.

use super::calibration;
use super::subject::Entry;

/// Its vectors have an item for each entry.
pub(super) struct Tally {
    pub counts: Vec<f64>,
    /// What a member's count is in proportion to.
    exposure: Vec<f64>,
}

impl Tally {
    pub fn new<'a>(
        entries: &[Entry<'a>],
        count: impl Fn(usize) -> f64,
        exposure: impl Fn(&Entry<'a>) -> f64,
    ) -> Self {
        Self {
            counts: (0..entries.len()).map(count).collect(),
            exposure: entries.iter().map(exposure).collect(),
        }
    }

    /// For an entry, the count to expect if it is a member. The entries with `scores` from `bar` up set the rate.
    pub fn expected(&self, scores: &[f64], bar: f64) -> impl Fn(usize) -> f64 + Sync + use<'_> {
        let sum = |values: &[f64]| {
            values.iter().zip(scores).filter(|item| *item.1 >= bar).map(|item| item.0).sum::<f64>()
        };
        let rate = sum(&self.counts) / (sum(&self.exposure) + 1.0);
        move |index| rate * self.exposure[index]
    }

    /// For an entry, what its count adds to its log odds.
    pub fn evidence(&self, scores: &[f64], bar: f64) -> impl Fn(usize) -> f64 + Sync + use<'_> {
        let expected = self.expected(scores, bar);
        move |index| calibration::evidence(self.counts[index], expected(index))
    }
}
