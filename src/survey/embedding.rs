//! A dense vector for each name: its features, weighted by PMI and projected on their main directions.
//!
//! One part of the vector says how the name is used, and the other what is talked about around it.

use std::ops::Range;

use rayon::prelude::*;

use super::features::{Entry, Family, Features};
use crate::model::dense::{Projection, SLAB, project};

/// The dimensions that come from contexts and hypernyms, and those that come from nearby words and topics.
pub(crate) const USE: Range<usize> = 0..5 * SLAB;
pub(crate) const TOPIC: Range<usize> = USE.end..USE.end + 3 * SLAB;

/// Each part has the length [`crate::model::dense::UNIT`], unless it is zero.
pub(crate) type Vector = [i8; TOPIC.end];

/// So many of the commonest contexts count.
const CONTEXTS: usize = 120_000;
/// The directions are found from about so many names, the most mentioned ones.
const NAMES_TO_FIT: usize = 60_000;

/// The cosine of `direction` with each of `vectors`.
pub(crate) fn likeness(direction: &[f32; TOPIC.end], vectors: &[Vector]) -> Vec<f32> {
    // Each vector has two parts of unit length.
    let length = (2.0 * direction.iter().map(|value| value * value).sum::<f32>()).sqrt().max(1e-9);
    project(&direction.map(|value| value / length), vectors)
}

/// `mentions` has the size of each name's sample.
pub(super) fn embed(features: &Features, mentions: &[usize]) -> Vec<Vector> {
    let mut fitted: Vec<usize> = (0..mentions.len()).collect();
    fitted.par_sort_by_key(|&name| std::cmp::Reverse(mentions[name].min(40)));
    fitted.truncate(NAMES_TO_FIT);

    let contexts = features.range(Family::Context);
    let of_use =
        [contexts.start..contexts.end.min(contexts.start + CONTEXTS), features.range(Family::Hypernym)];
    let of_topic = [Family::Nearby, Family::Topic].map(|family| features.range(family));
    let mut vectors = vec![[0; TOPIC.end]; mentions.len()];
    for (part, ranges) in [(USE, of_use), (TOPIC, of_topic)] {
        let block = Block::new(features, ranges, mentions);
        let row = |name: usize, row: &mut Vec<(u32, f32)>| block.row(name, mentions[name], row);
        let projection =
            Projection::fit(fitted.len(), |index, out| row(fitted[index], out), block.width(), part.len());
        vectors.par_iter_mut().enumerate().for_each_init(Vec::new, |sparse, (name, vector)| {
            row(name, sparse);
            projection.apply(sparse, &mut vector[part.clone()]);
        });
    }
    vectors
}

/// Two ranges of features, as the columns of one matrix.
struct Block<'a> {
    features: &'a Features,
    ranges: [Range<usize>; 2],
    /// By column, the logarithm of the share of all mentions that have it.
    log_shares: Vec<f32>,
    /// By count: its logarithm, and how far a PMI that rests on it is trusted.
    counts: [(f32, f32); 256],
}

impl<'a> Block<'a> {
    fn new(features: &'a Features, ranges: [Range<usize>; 2], mentions: &[usize]) -> Self {
        let total = mentions.iter().sum::<usize>() as f32;
        // A rare feature is taken for less rare, or it would outweigh all others.
        let smoothing = total / 50_000.0;
        let log_share =
            |feature: usize| libm::logf((features.frequencies[feature].mentions as f32 + smoothing) / total);
        Self {
            features,
            log_shares: ranges.iter().cloned().flatten().map(log_share).collect(),
            ranges,
            counts: std::array::from_fn(|count| {
                (libm::logf(count as f32), count as f32 / (count as f32 + 1.5))
            }),
        }
    }

    fn width(&self) -> usize {
        self.log_shares.len()
    }

    /// Replaces `row` with the positive PMI of a name with so many `mentions`, scaled to unit length.
    fn row(&self, name: usize, mentions: usize, row: &mut Vec<(u32, f32)>) {
        row.clear();
        let (log_mentions, mut first) = (libm::logf(mentions as f32 + 8.0), 0);
        for range in &self.ranges {
            let cell = |entry: &Entry| {
                let (column, (log_count, trust)) =
                    (first + entry.feature() - range.start, self.counts[usize::from(entry.count())]);
                (column as u32, trust * (log_count - log_mentions - self.log_shares[column]))
            };
            row.extend(
                self.features.within(name, range.clone()).iter().map(cell).filter(|cell| cell.1 > 0.0),
            );
            first += range.len();
        }
        let scale = row.iter().map(|cell| cell.1 * cell.1).sum::<f32>().sqrt().recip();
        row.iter_mut().for_each(|cell| cell.1 *= scale);
    }
}
