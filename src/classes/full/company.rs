//! What the company that a name keeps says of it: its neighbours in lists and addresses, the other names on its
//! pages, and those that end as it does.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::peers::Groups;
use super::subject::Entry;
use super::survey::Survey;
use crate::model::logit;
use crate::names::Kind;

/// List neighbours with this mean probability say nothing either way.
const NEUTRAL: f64 = 0.15;
/// The mean probability on a page of which nothing is known. It counts as two names.
const PAGE_PRIOR: f64 = 0.1;
/// The same for an ending, among the names that are at least [`PLAUSIBLE`]. It counts as three names.
const ENDING_PRIOR: f64 = 0.03;
const PLAUSIBLE: f64 = 0.001;
const MOST_PAGES: usize = 32;
/// Where each group of [`Company::addresses`] begins.
const ADDRESS_SHARES: [f64; 4] = [0.01, 0.025, 0.05, 0.1];

pub(super) struct Company {
    /// For each entry, its different neighbours; none for a candidate that is too unlikely to be an entry.
    neighbours: Vec<Vec<Option<u32>>>,
    /// For each entry, those that stand before it in addresses, and the number of its mentions.
    addresses: Vec<(Vec<u32>, usize)>,
    /// For each entry, some of its pages. The titles in quotes on a page are a page of their own.
    pages: Vec<Vec<usize>>,
    page_count: usize,
    /// For each entry, the last bytes of its name. Those of a proper name of several words, such as a person's, tell
    /// its language and not its class.
    endings: Vec<Option<[u8; 4]>>,
}

impl Company {
    pub fn of(survey: &Survey, entries: &[Entry]) -> Self {
        let indices: FxHashMap<u32, u32> = entries.iter().map(|entry| entry.number as u32).zip(0..).collect();
        let neighbours = |entry: &Entry| {
            let numbers = survey.mentions(entry.number).iter().flat_map(|mention| mention.neighbours);
            let is_candidate =
                |number: &u32| (*number as usize) < survey.shared || indices.contains_key(number);
            let numbers =
                distinct(numbers.filter(is_candidate).filter(|&number| number as usize != entry.number));
            numbers.iter().map(|number| indices.get(number).copied()).collect()
        };
        let addresses = |entry: &Entry| {
            let mentions = survey.mentions(entry.number);
            let others =
                mentions.iter().map(|mention| mention.inner).filter(|&other| other as usize != entry.number);
            (others.filter_map(|other| indices.get(&other).copied()).collect(), mentions.len())
        };
        let ending = |entry: &Entry| {
            let spelling = survey.mentions(entry.number)[0].spelling;
            (survey.kind == Kind::Common || !spelling.has_several_words()).then_some(spelling.ending)
        };
        let mut numbers = FxHashMap::default();
        let pages = |entry: &Entry| {
            distinct(survey.mentions(entry.number).iter().take(MOST_PAGES).map(|mention| {
                let next = numbers.len();
                *numbers.entry((mention.place.document, mention.spelling.is_quoted)).or_insert(next)
            }))
        };
        let pages = entries.iter().map(pages).collect();
        Self {
            neighbours: entries.par_iter().map(neighbours).collect(),
            addresses: entries.par_iter().map(addresses).collect(),
            pages,
            page_count: numbers.len(),
            endings: entries.iter().map(ending).collect(),
        }
    }

    /// For each entry, log odds from the `beliefs` in its neighbours. Few neighbours say less.
    pub fn lists(&self, beliefs: &[f64]) -> Vec<f64> {
        let odds = |neighbours: &Vec<Option<u32>>| {
            let sum: f64 = neighbours.iter().flatten().map(|&other| beliefs[other as usize]).sum();
            let count = neighbours.len() as f64;
            count / (count + 1.0) * (logit((sum / count.max(1.0)).clamp(0.02, 0.98)) - logit(NEUTRAL))
        };
        self.neighbours.par_iter().map(odds).collect()
    }

    /// Groups the entries by how often a member stands before them in an address. What that says depends on the
    /// class: it marks a region among cities, and nothing among elements.
    pub fn addresses(&self, beliefs: &[f64]) -> Groups {
        let group = |(others, mentions): &(Vec<u32>, usize)| {
            let share =
                others.iter().map(|&other| beliefs[other as usize]).sum::<f64>() / (*mentions as f64 + 2.0);
            ADDRESS_SHARES.iter().rposition(|&least| share > least).map(|group| group as u32)
        };
        self.addresses.par_iter().map(group).collect()
    }

    /// For each entry, log odds from the `beliefs` in the other plausible entries that end as it does.
    pub fn endings(&self, beliefs: &[f64]) -> Vec<f64> {
        let mut sums = FxHashMap::default();
        let entries = || {
            self.endings
                .iter()
                .zip(beliefs)
                .map(|(ending, &belief)| ending.as_ref().zip((belief > PLAUSIBLE).then_some(belief)))
        };
        for (ending, belief) in entries().flatten() {
            let sum = sums.entry(ending).or_insert((3.0 * ENDING_PRIOR, 3.0));
            *sum = (sum.0 + belief, sum.1 + 1.0);
        }
        let odds =
            |(ending, own)| logit((sums[ending].0 - own) / (sums[ending].1 - 1.0)) - logit(ENDING_PRIOR);
        entries().map(|entry: Option<(&[u8; 4], f64)>| entry.map_or(0.0, odds)).collect()
    }

    /// For each entry, log odds from the `beliefs` in the other entries on its pages.
    pub fn pages(&self, beliefs: &[f64]) -> Vec<f64> {
        let mut sums = vec![(2.0 * PAGE_PRIOR, 2.0); self.page_count];
        for (pages, belief) in self.pages.iter().zip(beliefs) {
            pages.iter().for_each(|&page| sums[page] = (sums[page].0 + belief, sums[page].1 + 1.0));
        }
        let odds = |(pages, own): (&Vec<usize>, &f64)| {
            let others = pages.iter().map(|&page| (sums[page].0 - own) / (sums[page].1 - 1.0));
            logit(others.sum::<f64>() / pages.len() as f64) - logit(PAGE_PRIOR)
        };
        self.pages.par_iter().zip(beliefs).map(odds).collect()
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
