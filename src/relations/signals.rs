//! Signals: each kind of evidence for a pair, as columns of numbers for the assessor to weigh.
//!
//! No signal knows any relation, or how much it counts. A change here needs the assessor trained again: see
//! `docs/relations.md`.

use rayon::prelude::*;

use super::ends::{OBJECT, SUBJECT};
use super::inquiry::Inquiry;
use super::pairs::{Pairs, keep_best, weighted_mean};
use super::patterns::{NO_SCORE, STATING};
use super::round::Round;
use super::statement::{Cue, Flag, Statement};
use crate::model::dense::{dot, sum_of};
use crate::model::{Signals, logit};
use crate::names::Kind;
use crate::survey::{TOPIC, Vector, likeness};

const ENDS: [(usize, &str); 2] = [(SUBJECT, "subject"), (OBJECT, "object")];
const SIGNALS: [fn(&mut Columns); 8] = [fit, company, cues, anchors, learned, rivals, vectors, modes];
/// So many columns come from [`modes`].
pub(super) const MODES: usize = 2;

/// Every signal of every pair.
pub(super) fn measure(inquiry: &Inquiry, round: &Round) -> Signals {
    let measure = |signal: &fn(&mut Columns)| {
        let mut columns = Columns { inquiry, pairs: &inquiry.pairs, round, all: Vec::new() };
        signal(&mut columns);
        columns.all
    };
    SIGNALS.par_iter().with_max_len(1).map(measure).collect::<Vec<_>>().into_iter().flatten().collect()
}

struct Columns<'a> {
    inquiry: &'a Inquiry<'a>,
    pairs: &'a Pairs,
    round: &'a Round,
    all: Vec<(String, Vec<f32>)>,
}

impl Columns<'_> {
    fn add(&mut self, name: impl Into<String>, value: impl Fn(usize) -> f32 + Sync + Send) {
        self.all.push((name.into(), self.pairs.each(value)));
    }

    /// How many of a pair's statements pass `test`.
    fn add_count(&mut self, name: impl Into<String>, test: impl Fn(&Statement) -> bool + Sync) {
        let pairs = self.pairs;
        self.add(name, |pair| log1p(pairs.statements_of(pair).iter().filter(|own| test(own)).count() as f32));
    }

    /// How far a pair's value is above that of the best other object of its subject, if a subject has only one.
    fn add_margin(&mut self, name: &str, end: usize, values: &[f32], floor: f32) {
        let (rivals, weight) = (self.pairs.best_rivals(end, values, floor), self.round.functionality[end]);
        self.add(format!("{name}, above rivals of the {}", ENDS[end].1), |pair| {
            weight * (values[pair] - rivals[pair]).clamp(-4.0, 2.0)
        });
    }

    /// The mean of the examples' `values`.
    fn typical(&self, values: &[f32]) -> f32 {
        weighted_mean(values, &self.round.examples)
    }

    /// What the `scores` of its statements come to.
    fn add_patterns(&mut self, name: &str, scores: &[f32]) {
        let pairs = self.pairs;
        let tops = pairs.each(|pair| {
            let mut best = [NO_SCORE; 2];
            scores[pairs.range(pair)].iter().for_each(|&score| keep_best(&mut best, score));
            best
        });
        let best = pairs.each(|pair| tops[pair][0]);
        let support =
            pairs.each(|pair| scores[pairs.range(pair)].iter().map(|&score| support(score)).sum::<f32>());
        let (totals, weight) = (pairs.sums(SUBJECT, &support), self.round.functionality[SUBJECT]);
        let typical = self.typical(&best);
        self.add(format!("{name}, best"), |pair| best[pair]);
        self.add(format!("{name}, against examples"), |pair| (best[pair] - typical).clamp(-6.0, 2.0));
        self.add(format!("{name}, second best"), |pair| tops[pair][1]);
        self.add(format!("{name}, support"), |pair| log1p(support[pair]));
        self.add(format!("{name}, mean support"), |pair| support[pair] / pairs.range(pair).len() as f32);
        self.add(format!("{name}, share of support"), |pair| {
            weight * (support[pair] / (totals[pairs.index(pair, SUBJECT)] + 0.2)).sqrt()
        });
        self.add_margin(name, SUBJECT, &best, NO_SCORE);
    }
}

/// What a statement with `score` adds to the evidence for its pair, from zero to one.
pub(super) fn support(score: f32) -> f32 {
    let odds = (1.0 + 0.25 * (score - STATING)).max(0.0).powi(4);
    odds / (1.0 + odds)
}

fn log1p(value: f32) -> f32 {
    if value == 0.0 { 0.0 } else { libm::log1pf(value) }
}

/// Does each end belong to its class, and how well known is it?
fn fit(columns: &mut Columns) {
    let Inquiry { pairs, survey, is_open, .. } = columns.inquiry;
    for (end, name) in ENDS {
        let arguments = pairs.arguments[end].par_iter();
        let fits: Vec<f32> = arguments
            .clone()
            .map(|argument| logit(f64::from(argument.fit.clamp(0.003, 0.95))) as f32)
            .collect();
        let wordings = |name: Option<u32>| name.map_or(0.0, |name| survey.profiles[name as usize].wordings);
        let fames: Vec<f32> = arguments.map(|argument| log1p(wordings(argument.name))).collect();
        // A short name is more often that of several things.
        let words = |pair: usize| {
            pairs.statements_of(pair).iter().map(|own| own.places[end].words()).max().unwrap_or(1)
        };
        let is_numeral = |pair: usize| pairs.end(pair, end).key.kind() == Kind::Word;
        columns.add(format!("shortness of the {name}"), |pair| {
            f32::from(!is_numeral(pair)) / words(pair) as f32
        });
        let typed = pairs
            .each(|pair| f32::from(pairs.statements_of(pair).iter().any(|own| own.is(end, Flag::Typed))));
        let usual = columns.typical(&typed);
        columns.add(format!("noun of the {name}'s class"), |pair| usual * (typed[pair] - usual));
        let closed = f32::from(!is_open[end]);
        columns.add(format!("fit of the {name}"), |pair| closed * fits[pairs.index(pair, end)]);
        columns.add(format!("any {name}"), |pair| (1.0 - closed) * (1.0 + pairs.end(pair, end).fit));
        columns.add(format!("mentions of the {name}"), |pair| fames[pairs.index(pair, end)]);
    }
}

/// How often are the two together, and how close?
fn company(columns: &mut Columns) {
    let Inquiry { pairs, is_label_a_class, .. } = columns.inquiry;
    let counts = pairs.each(|pair| pairs.range(pair).len() as f32);
    let closeness = |statement: &Statement| {
        let rivals = f32::from(statement.rivals[SUBJECT]) + f32::from(statement.rivals[OBJECT]);
        f32::from(!statement.is(SUBJECT, Flag::Fellow)) / (1.0 + 0.1 * f32::from(statement.distance) + rivals)
    };
    let closest = pairs.each(|pair| pairs.statements_of(pair).iter().map(closeness).fold(0.0, f32::max));
    let all = pairs.sums(SUBJECT, &counts);
    let share = |pair: usize| counts[pair] / (all[pairs.index(pair, SUBJECT)] + 1.0);
    let pages = pairs.each(|pair| {
        let mut pages: Vec<u64> =
            pairs.statements_of(pair).iter().map(|own| own.places[SUBJECT].document).collect();
        pages.sort_unstable();
        log1p(pages.chunk_by(u64::eq).count() as f32)
    });
    columns.add("pages", |pair| pages[pair]);
    columns.add_margin("pages", SUBJECT, &pages, 0.0);
    columns.add("statements", |pair| log1p(counts[pair]));
    columns.add("statements of the subject", |pair| log1p(all[pairs.index(pair, SUBJECT)]));
    columns.add("share of the subject's statements", |pair| share(pair).sqrt());
    columns.add("closeness", |pair| closest[pair]);
    columns.add("closeness, if the label is the class", |pair| {
        f32::from(*is_label_a_class) * (closest[pair] + share(pair))
    });
    columns.add_count("by name", |own| !own.is(SUBJECT, Flag::Anaphor) && !own.is(OBJECT, Flag::Anaphor));
    columns.add_count("in one list", |own| own.is(SUBJECT, Flag::Fellow));
    columns.add_count("on the subject's page", |own| own.is(SUBJECT, Flag::Topic));
    columns
        .add_count("at the top of the subject's page", |own| own.is(SUBJECT, Flag::Topic) && own.line <= 2);
}

/// Does a generic pattern state it?
fn cues(columns: &mut Columns) {
    let pairs = columns.pairs;
    columns.add_count("strong cues", |own| own.cue().is_strong());
    columns.add_count("strong cues in a doubtful sense", |own| own.cue().is_strong() && own.is_doubtful());
    columns.add_count("active cues", |own| own.cue() == Cue::Active);
    columns.add_count("weak cues", |own| matches!(own.cue(), Cue::Qualified | Cue::Beside));
    columns.add_count("inverse cues", |own| own.cue() == Cue::Inverse);
    let strong = pairs.each(|pair| {
        log1p(pairs.statements_of(pair).iter().filter(|own| own.cue().is_strong()).count() as f32)
    });
    columns.add_margin("strong cues", SUBJECT, &strong, 0.0);
}

/// Is it in the patterns that the label's own pairs are in, and the seeds? These never change, so they keep later
/// rounds from drifting to another relation.
fn anchors(columns: &mut Columns) {
    let Inquiry { anchors, anchor_scores: [either, both], .. } = columns.inquiry;
    let amount = log1p(anchors.iter().sum::<f32>().min(30.0));
    columns.add("anchors", |_| amount);
    // A name that is stated to direct other films is a director, whatever its class says.
    let pairs = columns.pairs;
    let (stated, all) = (pairs.sums(OBJECT, anchors), pairs.sums(OBJECT, &vec![1.0; pairs.len()]));
    let share = pairs.each(|pair| {
        ((stated[pairs.index(pair, OBJECT)] - anchors[pair]).max(0.0)
            / (all[pairs.index(pair, OBJECT)] + 2.0))
            .sqrt()
    });
    let usual = columns.typical(&share) + 0.05;
    columns.add("anchors of the object", |pair| (share[pair] / usual).min(2.0));
    columns.add_patterns("patterns of the seeds or the label", either);
    columns.add_patterns("patterns of the seeds and the label", both);
}

/// Is it in the patterns of the pairs that are believed?
fn learned(columns: &mut Columns) {
    let Round { scores, functionality, .. } = columns.round;
    columns.add_patterns("learned patterns", scores);
    columns.add("functionality", |_| functionality[SUBJECT]);
}

/// What is believed of it, and of the pairs that share one of its ends?
fn rivals(columns: &mut Columns) {
    let (pairs, Round { beliefs, .. }) = (columns.pairs, columns.round);
    let odds = pairs.each(|pair| logit(f64::from(beliefs[pair].clamp(0.002, 0.998))) as f32);
    columns.add("last belief", |pair| odds[pair]);
    for (end, name) in ENDS {
        columns.add_margin("last belief", end, &odds, -6.0);
        let sums = pairs.sums(end, beliefs);
        columns.add(format!("other pairs of the {name}"), |pair| {
            log1p((sums[pairs.index(pair, end)] - beliefs[pair]).max(0.0))
        });
    }
}

/// Is each end used as those of the believed pairs are? Do the two keep the same company?
fn vectors(columns: &mut Columns) {
    let (Inquiry { pairs, survey, .. }, Round { examples, .. }) = (columns.inquiry, columns.round);
    const ZERO: &Vector = &[0; TOPIC.end];
    let vector = |name: Option<u32>| name.map_or(ZERO, |name| &survey.vectors[name as usize]);
    for (end, name) in ENDS {
        let vectors: Vec<Vector> =
            pairs.arguments[end].par_iter().map(|argument| *vector(argument.name)).collect();
        let believed: Vec<f32> = pairs.best_two(end, examples, 0.0).iter().map(|best| best[0]).collect();
        let weighted = || vectors.iter().zip(believed.iter().copied()).filter(|both| both.1 > 0.01);
        let cosines = likeness(&sum_of(weighted()), &vectors);
        let typical = weighted_mean(&cosines, &believed);
        let has_vector = |pair: usize| f32::from(pairs.end(pair, end).name.is_some());
        columns.add(format!("likeness of the {name}"), |pair| {
            has_vector(pair) * (cosines[pairs.index(pair, end)] - typical)
        });
    }
    let unit = crate::model::dense::UNIT.powi(2);
    let topics = pairs.each(|pair| {
        let [subject, object] = [SUBJECT, OBJECT].map(|end| &vector(pairs.end(pair, end).name)[TOPIC]);
        dot(subject, object) as f32 / unit
    });
    columns.add("shared topics", |pair| topics[pair]);
    columns.add_margin("shared topics", SUBJECT, &topics, 0.0);
}

/// What says which relation is meant?
fn modes(columns: &mut Columns) {
    let inquiry = columns.inquiry;
    columns.add("the label alone", |_| f32::from(inquiry.rests_on_label()));
    columns.add("the label is the class", |_| f32::from(inquiry.is_label_a_class));
}
