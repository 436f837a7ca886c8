//! The web step, or pattern expansion: new patterns from unlabelled text, by how they stand to the known ones.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::extraction::content_words;
use super::rules::{Hit, Matcher, Origin, Rule};
use super::settings::Settings;
use super::statistics::{PatternCounts, Statistics, rlogf};
use super::syntax::{Parser, Sentence, Token, in_other_voice, is_infinitival};
use super::wordnet::{Sense, WordNet};
use crate::Result;
use crate::names::{FactualityCue, word_key};
use crate::text::SLOT;

/// Ranking by agreement keeps a pattern that agrees with the known ones so often,
const MIN_AGREEMENTS: u64 = 3;
/// and that earns this probability by it.
const MIN_TRUST: f64 = 0.4;
/// If it has no word like theirs, this share of its extractions must be of the role's classes,
const MIN_FITTING: f64 = 0.2;
/// and it keeps only this share of its probability.
const UNRELATED: f64 = 0.3;

/// The patterns of a domain's unlabelled texts.
pub struct Expansion<'a> {
    settings: &'a Settings,
    wordnet: &'a WordNet,
    known: &'a [Rule],
    statistics: Statistics,
    /// The share of all extractions that are in a sentence with a known pattern.
    relevant_share: f64,
}

impl<'a> Expansion<'a> {
    /// A sentence is relevant if a known pattern extracts from it, and a noun fills a role if one extracts it
    /// from another sentence of its text.
    pub(super) fn new(
        settings: &'a Settings,
        parser: &'a Arc<Parser>,
        known: &'a [Rule],
        texts: &[String],
    ) -> Result<Self> {
        let matcher = Matcher::new(&settings.roles, known, parser.clone())?;
        let statistics = Statistics::of(texts, |statistics, text| {
            parser.passages(text).for_each(|passage| count(&passage, &matcher, statistics));
        });
        let total = |count: fn(&PatternCounts) -> u64| statistics.0.values().map(count).sum::<u64>() as f64;
        let relevant_share = total(|counts| counts.relevant) / total(|counts| counts.extractions).max(1.0);
        Ok(Self { settings, wordnet: &parser.wordnet, known, statistics, relevant_share })
    }

    /// How many distinct patterns the texts have.
    pub fn patterns(&self) -> usize {
        self.statistics.0.len()
    }

    /// The known rules, with the template and the number of extractions that the texts show for a given one.
    pub fn known(&self) -> Vec<Rule> {
        let seen = |rule: &Rule| {
            let counts = self.statistics.0.get(&rule.pattern).filter(|_| rule.origin == Origin::Given)?;
            Some(Rule {
                probability: rule.probability,
                ..counts.rule(&rule.pattern, rule.role, rule.origin, affinity(counts, rule.role))
            })
        };
        self.known.iter().map(|rule| seen(rule).unwrap_or_else(|| rule.clone())).collect()
    }

    /// The paper's ranking: new patterns that keep company with the known ones, by semantic affinity.
    pub fn by_affinity(&self) -> Vec<Rule> {
        self.statistics.rank(|pattern, counts, role| {
            let score = affinity(counts, role);
            let passes =
                score > self.settings.web.min_affinity && score > rlogf(counts.other, counts.extractions);
            (passes && self.is_candidate(counts) && self.is_new(pattern, role))
                .then(|| self.rule(pattern, counts, role, score))
        })
    }

    /// The ranking of the method `full`: patterns that often extract the very nouns that the known ones
    /// extract for a role, and for no other more often. Affinity alone cannot tell two roles of one class
    /// apart, as a buyer and what it buys.
    ///
    /// Such a pattern may still be about the buyer and not the buying. So it is trusted only if it has a word
    /// of a known pattern, or a synonym of one. The others are kept, with a low probability, if they are
    /// candidates in the paper's sense. What is trusted in one voice is trusted in the other.
    pub fn by_agreement(&self) -> Vec<Rule> {
        let agreeing = self.agreeing();
        let mut turned = Vec::new();
        for rule in self.known().iter().chain(&agreeing).filter(|rule| rule.probability >= MIN_TRUST) {
            let Some(pattern) = in_other_voice(&rule.pattern, &rule.template, self.wordnet) else { continue };
            let Some(counts) = self.statistics.0.get(&pattern) else { continue };
            let is_taken = agreeing
                .iter()
                .chain(&turned)
                .any(|other: &Rule| other.role == rule.role && other.pattern == pattern);
            if self.is_new(&pattern, rule.role) && !is_taken && counts.fitting[rule.role] > 0 {
                turned.push(Rule {
                    probability: rule.probability,
                    ..counts.rule(&pattern, rule.role, Origin::Web, rule.score)
                });
            }
        }
        [turned, agreeing].concat()
    }

    fn agreeing(&self) -> Vec<Rule> {
        let known: FxHashSet<Sense> = self.known.iter().flat_map(|rule| self.senses(&rule.pattern)).collect();
        let wants_unreal = self.known.iter().any(|rule| self.is_unreal(&rule.pattern));
        self.statistics.rank(|pattern, counts, role| {
            let may_fill = |role| !self.is_shaped_for_rival(pattern, counts.template(), role);
            let right = counts.right[role];
            if right < MIN_AGREEMENTS
                || !may_fill(role)
                || counts.right.iter().enumerate().any(|(rival, &more)| more > right && may_fill(rival))
                || self.is_unreal(pattern) && !wants_unreal
                || !self.is_new(pattern, role)
            {
                return None;
            }
            let mut rule =
                Some(self.rule(pattern, counts, role, 0.0)).filter(|rule| rule.probability >= MIN_TRUST)?;
            if !self.senses(pattern).any(|sense| known.contains(&sense))
                || self.has_new_preposition(pattern, counts.template(), role)
            {
                let selects = counts.fitting[role] as f64 >= MIN_FITTING * counts.extractions as f64;
                rule.probability =
                    (selects && self.is_candidate(counts)).then_some(rule.probability * UNRELATED)?;
            }
            Some(Rule { score: rule.probability * libm::log2(right as f64), ..rule })
        })
    }

    /// Whether the grammar of `pattern` speaks for another role of the same classes, and not for `role`: if
    /// `<X> was acquired` finds what is bought, `<X> was purchased` finds no buyer.
    fn is_shaped_for_rival(&self, pattern: &str, template: &str, role: usize) -> bool {
        let roles = &self.settings.roles;
        let has_shape = |rule: &&Rule| {
            self.statistics.0.get(&rule.pattern).is_some_and(|counts| template.starts_with(counts.template()))
                && (!template.contains("Prep") || preposition(&rule.pattern) == preposition(pattern))
        };
        let shaped: Vec<usize> = self.known.iter().filter(has_shape).map(|rule| rule.role).collect();
        !shaped.contains(&role)
            && shaped.iter().any(|&rival| roles[rival].admitted().eq(roles[role].admitted()))
    }

    /// Whether its preposition may bring in a third party, as that of `bought from <X>` does.
    fn has_new_preposition(&self, pattern: &str, template: &str, role: usize) -> bool {
        let own = preposition(pattern);
        template.contains("Prep")
            && !matches!(own, Some("by" | "of"))
            && self.known.iter().all(|rule| rule.role != role || preposition(&rule.pattern) != own)
    }

    /// Whether a pattern tells of a plan or a failure, as `to buy <X>` and `<X> abandoned purchase` do.
    fn is_unreal(&self, pattern: &str) -> bool {
        self.statistics.0.get(pattern).is_some_and(|counts| is_infinitival(counts.template()))
            || content_words(pattern).any(|word| FactualityCue::of(word_key(word)).is_some())
    }

    /// The commonest sense of each noun and verb of a pattern.
    fn senses(&self, pattern: &str) -> impl Iterator<Item = Sense> {
        let lemmas = content_words(pattern).filter_map(|word| {
            self.wordnet.lemmas(word).into_iter().flatten().max_by_key(|lemma| lemma.frequency)
        });
        lemmas.filter_map(|lemma| lemma.senses.first().copied())
    }

    /// Known patterns miss most fillers, so even they agree with one another only so often. A new pattern is
    /// trusted as far as it comes near that, and the more so the more agreements it has.
    fn rule(&self, pattern: &str, counts: &PatternCounts, role: usize, score: f64) -> Rule {
        let known = self.known.iter().filter(|rule| rule.role == role);
        let (mut right, mut fitting, mut trust) = (1.0, 1.0, 0.0);
        for (rule, counts) in known.filter_map(|rule| Some((rule, self.statistics.0.get(&rule.pattern)?))) {
            right += counts.right[role] as f64;
            fitting += counts.fitting[role] as f64;
            trust += counts.fitting[role] as f64 * rule.probability;
        }
        let support = counts.right[role] as f64 / (counts.right[role] + 1) as f64;
        let probability = trust / fitting * (counts.precision(role) * fitting / right).min(1.0) * support;
        Rule { probability, ..counts.rule(pattern, role, Origin::Web, score) }
    }

    /// Whether `role` gains patterns, and lacks this one.
    fn is_new(&self, pattern: &str, role: usize) -> bool {
        let Settings { web, roles, .. } = self.settings;
        (web.roles.is_empty() || web.roles.contains(&roles[role].name))
            && self.known.iter().all(|rule| rule.pattern != pattern || rule.role != role)
    }

    /// Whether a pattern shares sentences with the known ones, and its PMI with them is high enough.
    fn is_candidate(&self, counts: &PatternCounts) -> bool {
        libm::log2(counts.relevant as f64 / counts.extractions as f64 / self.relevant_share)
            > self.settings.web.min_pmi
    }
}

fn count(sentences: &[Sentence], matcher: &Matcher, statistics: &mut Statistics) {
    // The first and the last sentence from which each noun is extracted for each role.
    let mut extracted: FxHashMap<(&str, usize), [usize; 2]> = FxHashMap::default();
    let mut relevant = vec![false; sentences.len()];
    for (index, sentence) in sentences.iter().enumerate() {
        for Hit { rule, head, .. } in matcher.hits(sentence) {
            extracted.entry((&sentence.tokens[head].lemma, rule.role)).or_insert([index; 2])[1] = index;
            relevant[index] = true;
        }
    }
    for (index, sentence) in sentences.iter().enumerate() {
        let fills = |noun: &Token, role| {
            extracted.get(&(noun.lemma.as_str(), role)).is_some_and(|ends| *ends != [index; 2])
        };
        statistics.count(sentence, relevant[index], matcher, fills);
    }
}

/// That of a pattern such as `sale of <X>`.
fn preposition(pattern: &str) -> Option<&str> {
    pattern.strip_suffix(SLOT)?.split_whitespace().next_back()
}

fn affinity(counts: &PatternCounts, role: usize) -> f64 {
    rlogf(counts.fitting[role], counts.extractions)
}

/// The rules for the first `patterns` distinct patterns of `ranked`.
pub fn top(ranked: &[Rule], patterns: usize) -> Vec<Rule> {
    let mut taken = FxHashSet::default();
    let is_taken = |rule: &&Rule| {
        taken.contains(&rule.pattern) || taken.len() < patterns && taken.insert(rule.pattern.clone())
    };
    ranked.iter().filter(is_taken).cloned().collect()
}
