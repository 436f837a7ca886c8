//! The web step: new patterns from unlabelled text, by how they stand to the known ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::extraction::{MAX_SENTENCES, Matcher, Origin, Rule};
use super::settings::Settings;
use super::syntax::{Parser, Sentence, Token};
use super::tally::{Tallies, Tally, rlogf};
use super::wordnet::{Sense, WordNet};
use crate::Result;

/// Ranking by agreement keeps a pattern that agrees with the known ones so often,
const MIN_AGREEMENTS: u64 = 3;
/// and that earns this probability by it.
const MIN_TRUST: f64 = 0.4;
/// If it has no word like theirs, this share of its extractions must be of the role's classes,
const MIN_FITTING: f64 = 0.2;
/// and it keeps only this share of its probability.
const UNRELATED: f64 = 0.3;

/// The patterns of a domain's unlabelled texts.
pub struct Survey<'a> {
    settings: &'a Settings,
    wordnet: &'a WordNet,
    known: &'a [Rule],
    tallies: Tallies,
    /// The share of all extractions that are in a sentence with a known pattern.
    relevant_share: f64,
}

impl<'a> Survey<'a> {
    /// A sentence is relevant if a known pattern extracts from it, and a noun fills a role if one extracts it
    /// from another sentence of its text.
    pub(super) fn new(
        settings: &'a Settings,
        parser: &'a Parser,
        known: &'a [Rule],
        texts: &[String],
    ) -> Result<Self> {
        let matcher = Matcher::new(&settings.roles, known, parser)?;
        let tallies = Tallies::of(texts, |tallies, text| {
            let mut rest = parser.parse(text).peekable();
            while rest.peek().is_some() {
                count(&rest.by_ref().take(MAX_SENTENCES).collect::<Vec<_>>(), &matcher, tallies);
            }
        });
        let total = |count: fn(&Tally) -> u64| tallies.0.values().map(count).sum::<u64>() as f64;
        let relevant_share = total(|tally| tally.relevant) / total(|tally| tally.extractions).max(1.0);
        Ok(Self { settings, wordnet: &parser.wordnet, known, tallies, relevant_share })
    }

    /// How many distinct patterns the texts have.
    pub fn patterns(&self) -> usize {
        self.tallies.0.len()
    }

    /// The known rules, with the template and the number of extractions that the texts show for a given one.
    pub fn known(&self) -> Vec<Rule> {
        let seen = |rule: &Rule| {
            let tally = self.tallies.0.get(&rule.pattern).filter(|_| rule.origin == Origin::Given)?;
            Some(Rule {
                probability: rule.probability,
                ..tally.rule(&rule.pattern, rule.role, rule.origin, affinity(tally, rule.role))
            })
        };
        self.known.iter().map(|rule| seen(rule).unwrap_or_else(|| rule.clone())).collect()
    }

    /// The paper's ranking: new patterns that keep company with the known ones, by semantic affinity.
    pub fn by_affinity(&self) -> Vec<Rule> {
        self.tallies.rank(|pattern, tally, role| {
            let score = affinity(tally, role);
            let passes =
                score > self.settings.web.min_affinity && score > rlogf(tally.other, tally.extractions);
            (passes && self.is_candidate(tally) && self.is_new(pattern, role))
                .then(|| self.rule(pattern, tally, role, score))
        })
    }

    /// The ranking of the method `full`: patterns that often extract the very nouns that the known ones
    /// extract for a role, and for no other more often. Affinity alone cannot tell two roles of one class
    /// apart, as a buyer and what it buys.
    ///
    /// Such a pattern may still be about the buyer and not the buying. So it is trusted only if it has a word
    /// of a known pattern, or a synonym of one. The others are kept, with a low probability, if they are
    /// candidates in the paper's sense.
    pub fn by_agreement(&self) -> Vec<Rule> {
        let known: FxHashSet<Sense> = self.known.iter().flat_map(|rule| self.senses(&rule.pattern)).collect();
        self.tallies.rank(|pattern, tally, role| {
            let right = tally.right[role];
            if right < MIN_AGREEMENTS
                || tally.right.iter().any(|&rival| rival > right)
                || !self.is_new(pattern, role)
            {
                return None;
            }
            let mut rule =
                Some(self.rule(pattern, tally, role, 0.0)).filter(|rule| rule.probability >= MIN_TRUST)?;
            if !self.senses(pattern).any(|sense| known.contains(&sense)) {
                let selects = tally.fitting[role] as f64 >= MIN_FITTING * tally.extractions as f64;
                rule.probability =
                    (selects && self.is_candidate(tally)).then_some(rule.probability * UNRELATED)?;
            }
            Some(Rule { score: rule.probability * libm::log2(right as f64), ..rule })
        })
    }

    /// The commonest sense of each noun and verb of a pattern. Its auxiliaries and prepositions are short.
    fn senses(&self, pattern: &str) -> impl Iterator<Item = Sense> {
        let words = pattern.split(' ').filter(|word| word.len() > 2 && !matches!(*word, "was" | "had"));
        let lemmas = words.filter_map(|word| {
            self.wordnet.lemmas(word).into_iter().flatten().max_by_key(|lemma| lemma.frequency)
        });
        lemmas.filter_map(|lemma| lemma.senses.first().copied())
    }

    /// Known patterns miss most fillers, so even they agree with one another only so often. A new pattern is
    /// trusted as far as it comes near that, and the more so the more agreements it has.
    fn rule(&self, pattern: &str, tally: &Tally, role: usize, score: f64) -> Rule {
        let known = self.known.iter().filter(|rule| rule.role == role);
        let (mut right, mut fitting, mut trust) = (1.0, 1.0, 0.0);
        for (rule, tally) in known.filter_map(|rule| Some((rule, self.tallies.0.get(&rule.pattern)?))) {
            right += tally.right[role] as f64;
            fitting += tally.fitting[role] as f64;
            trust += tally.fitting[role] as f64 * rule.probability;
        }
        let support = tally.right[role] as f64 / (tally.right[role] + 1) as f64;
        let probability = trust / fitting * (tally.precision(role) * fitting / right).min(1.0) * support;
        Rule { probability, ..tally.rule(pattern, role, Origin::Web, score) }
    }

    /// Whether `role` gains patterns, and lacks this one.
    fn is_new(&self, pattern: &str, role: usize) -> bool {
        let Settings { web, roles, .. } = self.settings;
        (web.roles.is_empty() || web.roles.contains(&roles[role].name))
            && self.known.iter().all(|rule| rule.pattern != pattern || rule.role != role)
    }

    /// Whether a pattern shares sentences with the known ones, and its PMI with them is high enough.
    fn is_candidate(&self, tally: &Tally) -> bool {
        libm::log2(tally.relevant as f64 / tally.extractions as f64 / self.relevant_share)
            > self.settings.web.min_pmi
    }
}

fn count(sentences: &[Sentence], matcher: &Matcher, tallies: &mut Tallies) {
    // The first and the last sentence from which each noun is extracted for each role.
    let mut extracted: FxHashMap<(&str, usize), [usize; 2]> = FxHashMap::default();
    let mut relevant = vec![false; sentences.len()];
    for (index, sentence) in sentences.iter().enumerate() {
        for (rule, _, head) in matcher.matches(sentence) {
            extracted.entry((&sentence.tokens[head].lemma, rule.role)).or_insert([index; 2])[1] = index;
            relevant[index] = true;
        }
    }
    for (index, sentence) in sentences.iter().enumerate() {
        let fills = |noun: &Token, role| {
            extracted.get(&(noun.lemma.as_str(), role)).is_some_and(|ends| *ends != [index; 2])
        };
        tallies.count(sentence, relevant[index], matcher, fills);
    }
}

fn affinity(tally: &Tally, role: usize) -> f64 {
    rlogf(tally.fitting[role], tally.extractions)
}

/// The rules for the first `patterns` distinct patterns of `ranked`.
pub fn top(ranked: &[Rule], patterns: usize) -> Vec<Rule> {
    let mut taken = FxHashSet::default();
    let is_taken = |rule: &&Rule| {
        taken.contains(&rule.pattern) || taken.len() < patterns && taken.insert(rule.pattern.clone())
    };
    ranked.iter().filter(is_taken).cloned().collect()
}
