//! Lists the phrases that fit a pattern with wildcards, with exact counts and in bounded memory.
//!
//! With one table, its commonest phrases are the answer. With several, or by PMI, they only give a threshold. Each table then
//! lists all that reach its share of that, and those are counted everywhere (Cao and Wang 2004).

mod listing;
mod matcher;
#[cfg(test)]
mod tests;
mod top;

use std::cmp::Ordering;

use rayon::prelude::*;

use super::{Corpus, Count, Filter};
use crate::text::{self, Wildcards};
use crate::{Error, Result};
pub(super) use listing::ListPhrases;
use listing::Listed;
pub(super) use matcher::Matcher;
use top::{Measure, Partition, Wanted};

/// A table lists no more phrases than this at a time, unless the limit is higher.
const MOST_LISTED: usize = if cfg!(test) { 10 } else { 1 << 20 };
/// So many of the commonest phrases give the threshold for an order by PMI.
const PMI_SAMPLE: usize = if cfg!(test) { 4 } else { 1 << 14 };
/// Every filler is taken to be in so many more documents, so that a word which was seen once does not lead.
const PMI_PSEUDO_COUNT: u64 = 5;

/// The order of phrases. Those that tie are in the order of their bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum PhraseOrder {
    /// In the most documents first
    #[default]
    Documents,
    /// With the most occurrences first
    Occurrences,
    /// First those whose varying words are seldom found elsewhere
    Pmi,
}

/// Which phrases are listed.
#[derive(Clone, Debug)]
pub struct PhraseOptions {
    /// Which hits count. If it tells case or punctuation apart, phrases are told apart so too.
    pub filter: Filter,
    /// Their order.
    pub order: PhraseOrder,
    /// Only the first so many, up to [`Self::MOST`].
    pub limit: usize,
}

impl PhraseOptions {
    /// The highest limit, and the default.
    pub const MOST: usize = 1_000_000;
}

impl Default for PhraseOptions {
    fn default() -> Self {
        Self { filter: Filter::default(), order: PhraseOrder::default(), limit: Self::MOST }
    }
}

/// A phrase that fits a pattern.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhraseCount {
    /// In small letters, unless the filter tells case apart.
    pub phrase: String,
    /// What [`Corpus::count_where`] gives for it.
    pub count: Count,
    /// With [`PhraseOrder::Pmi`]: its documents, divided by five more than those of its filler. The filler is what
    /// the stars stand for, or else the alternatives.
    pub pmi: Option<f64>,
}

impl Corpus {
    /// The first phrases that fit `pattern`, and whether there are more than the limit.
    pub fn phrases(&self, pattern: &Wildcards, options: &PhraseOptions) -> Result<(Vec<PhraseCount>, bool)> {
        if options.limit > PhraseOptions::MOST {
            return Err(Error::input(format!("--limit can be at most {}", PhraseOptions::MOST)));
        }
        let measure =
            if options.order == PhraseOrder::Occurrences { Measure::Occurrences } else { Measure::Documents };
        let wanted = Wanted { measure, least: 1, most: options.limit + 1, partition: Partition::ALL };
        let mut request =
            ListPhrases { pattern: pattern.clone(), filter: options.filter.resolve(self)?, wanted };
        let mut first = First { corpus: self, pattern, options, measure, rows: Vec::new() };

        let by_pmi = options.order == PhraseOrder::Pmi;
        request.wanted.most = request.wanted.most.max(if by_pmi { PMI_SAMPLE } else { 0 });
        let (Listed { phrases, is_cut }, tables) = (self.ask(&request)?, self.index().tables().len() as u64);
        first.add(phrases)?;
        if !is_cut || tables <= 1 && !by_pmi {
            return Ok(first.finish());
        }
        request.wanted.least = first.take_threshold().div_ceil(tables).max(1);
        request.wanted.most = MOST_LISTED;
        let mut partitions = vec![Partition::ALL];
        while let Some(partition) = partitions.pop() {
            request.wanted.partition = partition;
            let Listed { mut phrases, is_cut } = self.ask(&request)?;
            if is_cut {
                partitions.extend(partition.split());
                continue;
            }
            if request.wanted.least > 1 {
                let texts: Vec<&str> = phrases.iter().map(|(phrase, _)| &**phrase).collect();
                let counts = self.count_where(&texts, &options.filter)?;
                phrases.iter_mut().zip(counts).for_each(|((_, partial), count)| *partial = count);
            }
            first.add(phrases)?;
        }
        Ok(first.finish())
    }
}

/// The first phrases so far, and one more.
struct First<'a> {
    corpus: &'a Corpus,
    pattern: &'a Wildcards,
    options: &'a PhraseOptions,
    measure: Measure,
    rows: Vec<PhraseCount>,
}

impl First<'_> {
    /// `phrases` are new.
    fn add(&mut self, phrases: Vec<(String, Count)>) -> Result<()> {
        let earlier = self.rows.len();
        self.rows.extend(phrases.into_iter().map(|(phrase, count)| PhraseCount { phrase, count, pmi: None }));
        if self.options.order == PhraseOrder::Pmi {
            let (fixed, new) = (self.pattern.frame(), &mut self.rows[earlier..]);
            let fillers: Vec<&str> = new.iter().map(|row| filler(&row.phrase, fixed)).collect();
            let counts = self.corpus.count_where(&fillers, &self.options.filter)?;
            let everywhere = self.corpus.totals().documents;
            for (row, filler) in new.iter_mut().zip(counts) {
                // A filler with no word counts zero, and is in every document.
                let documents = if filler.documents == 0 { everywhere } else { filler.documents };
                row.pmi = Some(row.count.documents as f64 / (documents + PMI_PSEUDO_COUNT) as f64);
            }
        }
        let measure = self.measure;
        self.rows.par_sort_unstable_by(|one, other| {
            (other.pmi.partial_cmp(&one.pmi).unwrap_or(Ordering::Equal))
                .then_with(|| measure.of(other.count).cmp(&measure.of(one.count)))
                .then_with(|| one.phrase.cmp(&other.phrase))
        });
        self.rows.truncate(self.options.limit + 1);
        Ok(())
    }

    /// Forgets the rows, whose counts may have been too low. Returns a count that each of the first phrases must reach.
    fn take_threshold(&mut self) -> u64 {
        let last = std::mem::take(&mut self.rows).pop();
        last.map_or(0, |row| match row.pmi {
            // A phrase has the highest PMI if its filler occurs nowhere else.
            Some(pmi) => (PMI_PSEUDO_COUNT as f64 * pmi / (1.0 - pmi) * 0.999) as u64,
            None => self.measure.of(row.count).0,
        })
    }

    fn finish(mut self) -> (Vec<PhraseCount>, bool) {
        let has_more = self.rows.len() > self.options.limit;
        self.rows.truncate(self.options.limit);
        (self.rows, has_more)
    }
}

/// `phrase` without so many words at its start and at its end.
fn filler(phrase: &str, (before, after): (usize, usize)) -> &str {
    let words: Vec<text::Word> = text::words(phrase).collect();
    match words.get(before..words.len().saturating_sub(after)) {
        Some([first, .., last] | [first @ last]) => &phrase[first.start..last.end()],
        _ => "",
    }
}
