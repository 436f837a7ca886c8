//! Learns which contexts state a relation, from pairs that are believed: distant supervision (Mintz et al. 2009).
//!
//! A logistic regression tells the statements of those pairs from the others. A statement's score is the log-odds that its pair
//! holds, as judged on the subjects that have a believed object.

use rayon::prelude::*;

use super::ends::{OBJECT, SUBJECT};
use super::pairs::Pairs;
use super::statement::{Flag, Statement};
use crate::model::{Example, Logistic, Rows};
use crate::names::mix;
use crate::survey::symbols::{self, Symbol};

/// Features are hashed into so many bits.
const BITS: u32 = 20;
/// The regression learns from about so many positive statements at most, and so many negative ones.
const MOST_POSITIVES: f32 = 8000.0;
const NEGATIVES: f32 = 12_000.0;
/// The usual C, for a statement of full weight.
const COST: f32 = 0.25;
/// The negatives together weigh so many times what the positives do.
const NEGATIVE_WEIGHT: f32 = 3.0;
/// This share of them is from all pairs. The rest are the other objects of the subjects that have a believed one.
const BACKGROUND_SHARE: f32 = 0.4;
/// How far a pair's weight goes to those of its statements that scored best before: by this power of their odds.
const FOCUS: f32 = 0.35;
/// A word with a lower rank than this is too common to govern a phrase.
const COMMON_WORDS: usize = 40;
/// A statement with this score is taken to state its pair.
pub(super) const STATING: f32 = 0.0;
/// The score of every statement if there is nothing to learn from.
pub(super) const NO_SCORE: f32 = -4.0;

/// The score of each statement, given the `beliefs` in each pair. `earlier` scores say which statements of a pair are
/// the ones that state it. The subjects are dealt into so many `folds`, and if those are several, no pair is scored by
/// what its own subject taught.
pub(super) fn scores(pairs: &Pairs, beliefs: &[f32], earlier: Option<&[f32]>, folds: usize) -> Vec<f32> {
    let (chosen, offset) =
        (training_set(pairs, beliefs, earlier), libm::logf(NEGATIVE_WEIGHT * prior_odds(pairs, beliefs)));
    let rows: Rows = chosen.iter().map(|&(statement, ..)| row(&pairs.statements[statement])).collect();
    let fold_of = |statement: &Statement| (statement.keys[SUBJECT].hash() >> 40) as usize % folds;
    let fit = |fold: usize| {
        let example = |(row, &(statement, positive, weight)): (usize, &(usize, bool, f32))| {
            let is_held_out = folds > 1 && fold_of(&pairs.statements[statement]) == fold;
            Example { row, positive, cost: if is_held_out { 0.0 } else { f64::from(COST * weight) } }
        };
        let examples: Vec<Example> = chosen.iter().enumerate().map(example).collect();
        examples
            .iter()
            .any(|example| example.positive && example.cost > 0.0)
            .then(|| Logistic::fit(&rows, &examples).model)
    };
    let models: Vec<Option<Logistic>> = (0..folds).into_par_iter().with_max_len(1).map(fit).collect();
    let score = |row: &mut Vec<(u32, f32)>, statement: &Statement| {
        let Some(model) = &models[fold_of(statement)] else { return NO_SCORE };
        write_row(statement, row);
        model.score(row) as f32 + offset
    };
    pairs.statements.par_iter().map_init(Vec::new, score).collect()
}

/// The odds that a statement about a subject with a believed object is about such an object.
fn prior_odds(pairs: &Pairs, beliefs: &[f32]) -> f32 {
    let (best, mut odds) = (pairs.best_two(SUBJECT, beliefs, 0.0), [0.1; 2]);
    for (pair, belief) in beliefs.iter().enumerate() {
        let weight = (pairs.range(pair).len() as f32).sqrt();
        let own = [*belief, (1.0 - belief).powi(4) * best[pairs.index(pair, SUBJECT)][0]];
        odds = [0, 1].map(|side| odds[side] + f64::from(weight * own[side]));
    }
    (odds[0] / odds[1]).clamp(0.02, 1.0) as f32
}

/// A sample of the statements, each with its label and its weight.
fn training_set(pairs: &Pairs, beliefs: &[f32], earlier: Option<&[f32]>) -> Vec<(usize, bool, f32)> {
    let best = pairs.best_two(SUBJECT, beliefs, 0.0);
    // Most sentences of a famous pair say something else, and a famous subject has many objects.
    let damping = pairs.each(|pair| (pairs.range(pair).len() as f32).sqrt().recip());
    let crowds = pairs.sums(SUBJECT, &vec![1.0; pairs.len()]);
    let weights: Vec<[f32; 3]> = pairs.each(|pair| {
        let (belief, subject) = (beliefs[pair], pairs.index(pair, SUBJECT));
        let doubt = (1.0 - belief).powi(2) * damping[pair] / crowds[subject].sqrt();
        [belief * damping[pair], doubt * (best[subject][0] - belief), doubt]
    });
    let total = |kind: usize| {
        weights.iter().zip(&damping).map(|(own, damping)| f64::from(own[kind] / damping.powi(2))).sum::<f64>()
            as f32
    };
    let [positives, rivals, background] = [0, 1, 2].map(|kind| total(kind).max(1e-6));
    let (kept, mut chosen) = (positives.min(MOST_POSITIVES), Vec::new());
    let negatives = NEGATIVES.min(2000.0 + 20.0 * kept);
    for (pair, [positive, rival, any]) in weights.into_iter().enumerate() {
        let negative = (1.0 - BACKGROUND_SHARE) * rival / rivals + BACKGROUND_SHARE * any / background;
        // At least one statement of a true pair states it, and the others need not.
        let odds = |index: usize| earlier.map_or(1.0, |scores| libm::expf(FOCUS * scores[index].min(4.0)));
        let mean_odds = if positive > 0.0 {
            pairs.range(pair).map(odds).sum::<f32>() * damping[pair].powi(2)
        } else {
            1.0
        };
        for index in pairs.range(pair) {
            let positive = if positive > 0.0 { positive * odds(index) / mean_odds / positives } else { 0.0 };
            let draws = [
                (true, positive, MOST_POSITIVES.min(8.0 * kept), kept),
                (false, negative, negatives, NEGATIVE_WEIGHT * kept),
            ];
            let Statement { priority, keys, .. } = pairs.statements[index];
            let lot = (mix(keys[OBJECT].hash(), priority.into()) >> 40) as f32 / (1 << 24) as f32;
            for (label, share, size, weight) in draws {
                let chance = (share * size).min(1.0);
                if (if label { lot } else { 1.0 - lot }) < chance {
                    chosen.push((index, label, share * weight / chance));
                }
            }
        }
    }
    chosen
}

fn row(statement: &Statement) -> Vec<(u32, f32)> {
    let mut row = Vec::new();
    write_row(statement, &mut row);
    row.sort_unstable_by_key(|entry| entry.0);
    row.dedup_by_key(|entry| entry.0);
    row
}

/// Replaces `row` with the features of `statement`.
fn write_row(statement: &Statement, row: &mut Vec<(u32, f32)>) {
    row.clear();
    let (first, between) = (statement.first(), statement.between());
    let mut add = |kind: u64, symbols: &[Symbol], value: f32| {
        let hash = symbols.iter().fold(kind, |hash, &symbol| hash.rotate_left(17) ^ u64::from(symbol));
        row.push(((mix(hash, kind << 1 | first as u64) >> (64 - BITS)) as u32, value));
    };
    let [before, after] = statement.outer;
    let from_start = |count: usize| &between[..count.min(between.len())];
    let from_end = |count: usize| &between[between.len().saturating_sub(count)..];
    let edge = |symbols: &[Symbol]| symbols.first().copied().unwrap_or(symbols::NONE);
    let (opening, closing) = (edge(from_start(1)), edge(from_end(1)));
    if let Some(exact) = statement.exact_pattern() {
        add(exact, &[], 1.0);
        add(exact ^ 1, &[before[0]], 0.7);
        add(exact ^ 2, &[after[0]], 0.7);
    }
    for count in 1..=3 {
        add(10 + count as u64, from_start(count), 0.7);
        add(20 + count as u64, from_end(count), 0.7);
    }
    add(30, &before[..1], 0.5);
    add(31, &before, 0.5);
    add(32, &after[..1], 0.5);
    add(33, &after, 0.5);
    add(34, &[before[0], opening], 0.5);
    add(35, &[closing, after[0]], 0.5);
    add(36, &[opening, closing], 0.5);
    let is_content = |symbol: &&Symbol| symbols::word_rank(**symbol).is_some_and(|rank| rank >= COMMON_WORDS);
    add(37, &[between.iter().rfind(is_content).copied().unwrap_or(symbols::NONE), closing], 0.7);
    for (index, symbol) in between.iter().enumerate() {
        if !between[..index].contains(symbol) {
            add(40, &[*symbol], 0.5);
        }
    }
    let rivals = statement.rivals.map(|rivals| Symbol::from(rivals.min(2)));
    add(50, &[(u32::from(statement.distance) + 1).pow(2).ilog2() as Symbol], 0.7);
    add(51, &rivals, 0.7);
    add(52, &[statement.names.min(3).into()], 0.5);
    add(53, &[statement.anaphor], 0.5);
    for end in [SUBJECT, OBJECT] {
        let line =
            (u32::from(statement.line) + 1).ilog2() as Symbol * Symbol::from(statement.is(end, Flag::Topic));
        add(60 + end as u64, &[statement.flags[end].into()], 0.5);
        add(
            64 + end as u64,
            &[statement.is(end, Flag::Typed).into(), statement.is(end, Flag::Topic).into()],
            0.5,
        );
        add(62 + end as u64, &[line, statement.is(end, Flag::Anaphor).into()], 0.5);
    }
}
