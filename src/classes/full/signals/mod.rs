//! Signals: each kind of evidence for a name, as columns of numbers for the ranker to weigh.
//!
//! No signal knows any class, or how much it counts. One that compares a name with the members leaves the name
//! itself out, so that it does not confirm itself. A change here needs the ranker trained again: see `docs/method.md`.

mod labels;
mod links;
mod regression;
mod shared;
mod tally;
mod usage;
mod vectors;

use rayon::prelude::*;

use super::round::Round;
use crate::model::Signals;
use tally::Tally;

/// Adds some columns. It adds the same ones, in the same order, in every round.
type Signal = fn(&mut Columns);

const SIGNALS: [Signal; 19] = [
    regression::contexts,
    vectors::neighbours,
    shared::features,
    shared::hypernyms,
    vectors::directions,
    vectors::examples,
    vectors::seeds,
    vectors::rejects,
    labels::sightings,
    labels::examples,
    labels::patterns,
    labels::agreement,
    labels::company,
    labels::qualifiers,
    links::links,
    links::parts,
    usage::usage,
    usage::class,
    usage::modes,
];

/// The last so many columns say what the user gave. They change what the others mean, so training never hides them.
pub(super) const MODES: usize = 3;

/// Every signal of every name of a round.
pub(super) fn measure(round: &Round) -> Signals {
    let tallies = &Tally::against_members(round);
    let measure = |signal: &Signal| {
        let mut columns = Columns { round, tallies, all: Vec::new() };
        signal(&mut columns);
        columns.all
    };
    SIGNALS.par_iter().with_max_len(1).map(measure).collect::<Vec<_>>().into_iter().flatten().collect()
}

/// Where a signal puts its columns, each with a value for every name of the round.
struct Columns<'a> {
    round: &'a Round<'a>,
    /// Of each name, against the members.
    tallies: &'a [Tally],
    all: Vec<(String, Vec<f32>)>,
}

impl Columns<'_> {
    /// A column that means the same for every class.
    fn add(&mut self, name: impl Into<String>, values: Vec<f32>) {
        self.all.push((name.into(), values));
    }

    /// One value for all names.
    fn add_constant(&mut self, name: &str, value: f32) {
        self.add(name, vec![value; self.round.len()]);
    }

    /// Also how far each value is from a typical member's, in standard deviations of the members.
    fn add_trait(&mut self, name: impl Into<String>, values: Vec<f32>) {
        let (name, mean) = (name.into(), self.round.typical(|index| values[index]));
        let overall =
            values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len().max(1) as f32;
        let spread =
            (self.round.typical(|index| (values[index] - mean).powi(2)) + 0.1 * overall + 1e-6).sqrt();
        self.add(
            format!("{name}, against members"),
            values.iter().map(|value| ((value - mean) / spread).clamp(-5.0, 5.0)).collect(),
        );
        self.add(name, values);
    }

    /// A column that is higher for members. Also as a trait, and as each name's rank against the number of members.
    fn add_score(&mut self, name: impl Into<String>, values: Vec<f32>) {
        let (name, mut order) = (name.into(), values.iter().copied().zip(0u32..).collect::<Vec<_>>());
        order.sort_unstable_by(|one, other| other.0.total_cmp(&one.0));
        let (members, mut ranks, mut above) =
            (self.round.memberships.iter().sum::<f32>() + 3.0, vec![0.0; values.len()], 0);
        for equals in order.chunk_by(|one, other| one.0 == other.0) {
            above += equals.len();
            let rank = members / (members + above as f32);
            equals.iter().for_each(|&(_, index)| ranks[index as usize] = rank);
        }
        self.add(format!("{name}, rank"), ranks);
        self.add_trait(name, values);
    }
}

fn log1p(value: f32) -> f32 {
    if value == 0.0 { 0.0 } else { libm::logf(1.0 + value) }
}

/// Column `at` of `rows`.
fn column<const N: usize>(rows: &[[f32; N]], at: usize) -> Vec<f32> {
    rows.iter().map(|row| row[at]).collect()
}
