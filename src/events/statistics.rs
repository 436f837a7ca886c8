//! Counts how patterns behave in a set of documents. AutoSlog-TS and the web step both rank by these counts.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::rules::{Matcher, Origin, Rule};
use super::syntax::{Sentence, Token};

/// What is counted of one pattern.
#[derive(Clone, Default)]
pub(super) struct PatternCounts {
    /// The templates that give the pattern, and how often each does.
    templates: Vec<(&'static str, u64)>,
    /// The noun groups that it extracts, pronouns too.
    pub extractions: u64,
    /// Those of them in text that is relevant to the domain.
    pub relevant: u64,
    /// Those that are of no role's classes.
    pub other: u64,
    /// For each role, those of its classes.
    pub fitting: Vec<u64>,
    /// For each role, those of its classes that are known to fill it.
    pub right: Vec<u64>,
}

impl PatternCounts {
    fn add(&mut self, other: &Self) {
        for &(template, count) in &other.templates {
            match self.templates.iter_mut().find(|known| known.0 == template) {
                Some(known) => known.1 += count,
                None => self.templates.push((template, count)),
            }
        }
        self.extractions += other.extractions;
        self.relevant += other.relevant;
        self.other += other.other;
        for (sums, more) in [(&mut self.fitting, &other.fitting), (&mut self.right, &other.right)] {
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
    }

    /// The pattern's commonest template. The others mostly come from wrong tags.
    pub fn template(&self) -> &'static str {
        self.templates.iter().max_by_key(|&&(template, count)| (count, template)).map_or("", |both| both.0)
    }

    /// The share of the extractions of the role's classes that are right, drawn a little towards zero.
    pub fn precision(&self, role: usize) -> f64 {
        self.right[role] as f64 / (self.fitting[role] + 1) as f64
    }

    /// The rule that gives `pattern`, whose counts these are, the role.
    pub fn rule(&self, pattern: &str, role: usize, origin: Origin, score: f64) -> Rule {
        let (probability, extractions) = (self.precision(role), self.fitting[role]);
        Rule {
            role,
            pattern: pattern.into(),
            probability,
            origin,
            template: self.template().into(),
            extractions,
            score,
        }
    }
}

/// `part / whole × log2(part)`: the form of both RlogF and semantic affinity.
pub(super) fn rlogf(part: u64, whole: u64) -> f64 {
    if part == 0 { 0.0 } else { part as f64 / whole as f64 * libm::log2(part as f64) }
}

/// The counts of every pattern.
#[derive(Default)]
pub(super) struct Statistics(pub FxHashMap<String, PatternCounts>);

impl Statistics {
    /// Has `count` add each of `documents`, on all threads.
    pub fn of<D: Sync>(documents: &[D], count: impl Fn(&mut Self, &D) + Sync) -> Self {
        let parts = documents
            .par_chunks(documents.len().div_ceil(2 * rayon::current_num_threads()).max(1))
            .map(|documents| {
                let mut statistics = Self::default();
                documents.iter().for_each(|document| count(&mut statistics, document));
                statistics
            });
        let merged = parts.reduce_with(|mut all, more| {
            more.0.iter().for_each(|(pattern, counts)| all.add(pattern, counts));
            all
        });
        merged.unwrap_or_default()
    }

    fn add(&mut self, pattern: &str, counts: &PatternCounts) {
        match self.0.get_mut(pattern) {
            Some(sum) => sum.add(counts),
            None => _ = self.0.insert(pattern.into(), counts.clone()),
        }
    }

    /// Counts the patterns of a sentence. `fills` says whether a noun is known to fill a role.
    pub fn count(
        &mut self,
        sentence: &Sentence,
        relevant: bool,
        matcher: &Matcher,
        fills: impl Fn(&Token, usize) -> bool,
    ) {
        for (group, matches) in sentence.matches.iter().enumerate().filter(|(_, matches)| !matches.is_empty())
        {
            let heads = matcher.heads(sentence, group);
            let fitting: Vec<u64> = heads.iter().map(|head| head.is_some().into()).collect();
            let right = heads
                .iter()
                .enumerate()
                .map(|(role, head)| head.is_some_and(|head| fills(&sentence.tokens[head], role)).into())
                .collect();
            let other = u64::from(!fitting.contains(&1) && sentence.head(group).tag.is_noun());
            let mut counts = PatternCounts {
                templates: vec![("", 1)],
                extractions: 1,
                relevant: relevant.into(),
                other,
                fitting,
                right,
            };
            for found in matches.iter().filter(|found| found.is_asserted()) {
                counts.templates[0].0 = found.template;
                matcher
                    .with_modifiers(sentence, found)
                    .into_iter()
                    .for_each(|pattern| self.add(pattern, &counts));
                self.add(&found.pattern, &counts);
            }
        }
    }

    /// The rules that `rule` makes of each pattern and role, highest score first.
    pub fn rank(&self, rule: impl Fn(&str, &PatternCounts, usize) -> Option<Rule>) -> Vec<Rule> {
        let pairs = self.0.iter().flat_map(|entry| (0..entry.1.fitting.len()).map(move |role| (entry, role)));
        let mut rules: Vec<Rule> =
            pairs.filter_map(|((pattern, counts), role)| rule(pattern, counts, role)).collect();
        rules.sort_by(|one, other| {
            other
                .score
                .total_cmp(&one.score)
                .then_with(|| (&one.pattern, one.role).cmp(&(&other.pattern, other.role)))
        });
        rules
    }
}
