//! Turns beliefs into rows that people read: names as they are written, sentences, and patterns in words.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ends::{Domain, OBJECT, SUBJECT};
use super::pairs::Pairs;
use super::patterns::STATING;
use super::relation::{End, Relation};
use super::statement::{Cue, Flag, Statement};
use super::{Fact, Facts, inquiry, warnings};
use crate::Result;
use crate::classes::{BELIEVED, Origin, PatternKind, PatternRow, is_listed};
use crate::names::Key;
use crate::query::Corpus;
use crate::survey::{Quote, Survey, quote};

/// So many patterns are shown.
const PATTERNS: usize = 300;

/// What a method makes of some [`Pairs`].
pub(super) struct Assessment {
    /// By pair: its probability.
    pub beliefs: Vec<f32>,
    /// By statement: how well it states the relation. From [`STATING`] on, it is taken to.
    pub scores: Vec<f32>,
    pub functionality: Option<f32>,
    /// Whether pairs lost probability for lack of a cue.
    pub is_held_back: bool,
}

pub(super) struct Listing<'a> {
    pub survey: &'a Survey,
    pub relation: &'a Relation,
    pub domains: &'a [Domain; 2],
    pub pairs: &'a Pairs,
    pub assessment: &'a Assessment,
}

impl Listing<'_> {
    /// The seeds come first, and then the other pairs down to the `least` probability.
    pub fn facts(&self, corpus: &Corpus, least: f64) -> Result<Facts> {
        let (Self { relation, domains, pairs, .. }, beliefs) = (self, &self.assessment.beliefs);
        let given = inquiry::given(relation, domains, pairs);
        let mut found: Vec<usize> =
            (0..pairs.len()).filter(|pair| beliefs[*pair] > 0.0 && !given.contains_key(pair)).collect();
        found.par_sort_by(|&one, &other| beliefs[other].total_cmp(&beliefs[one]));
        let believed = &found[..found.partition_point(|&pair| beliefs[pair] >= BELIEVED)];
        let (patterns, shortfall) =
            (self.patterns(believed), warnings::shortfall(relation, domains, pairs, believed.len()));
        let listed = found.iter().enumerate();
        let listed = listed
            .take_while(|&(rank, &pair)| is_listed(rank, beliefs[pair]) && f64::from(beliefs[pair]) >= least);

        let mut seen = FxHashSet::default();
        let is_new =
            |seed: &&[String; 2]| seen.insert([SUBJECT, OBJECT].map(|end| domains[end].typed(&seed[end])));
        let seeds: Vec<_> = relation
            .seeds
            .iter()
            .filter(is_new)
            .map(|seed| (seed, inquiry::find(seed, domains, pairs)))
            .collect();
        let rows: Vec<usize> =
            seeds.iter().filter_map(|seed| seed.1).chain(listed.map(|row| *row.1)).collect();
        let mut rows = self.rows(corpus, &rows)?.into_iter();
        let mut facts = Vec::with_capacity(rows.len());
        for ([subject, object], pair) in seeds {
            let (subject, object, stated) = (subject.clone(), object.clone(), pair.and_then(|_| rows.next()));
            facts.push(Fact {
                subject,
                object,
                probability: 1.0,
                origin: Origin::Given,
                ..stated.unwrap_or_default()
            });
        }
        facts.extend(rows);
        let functionality = self.assessment.functionality.map(f64::from);
        let held_back = (self.assessment.is_held_back && shortfall.is_none())
            .then(|| warnings::of_held_back_pairs(relation, domains));
        let warnings =
            held_back.into_iter().chain(warnings::of_given_pairs(relation, domains, pairs)).collect();
        Ok(Facts { pairs: facts, patterns, functionality, shortfall, warnings })
    }

    fn rows(&self, corpus: &Corpus, rows: &[usize]) -> Result<Vec<Fact>> {
        let best: Vec<&Statement> =
            rows.par_iter().map(|&pair| &self.pairs.statements[self.evidence(pair)]).collect();
        // The sentence is that of the end which it names.
        let places =
            best.iter().flat_map(|own| [SUBJECT, OBJECT].map(|end| (own.places[end], end == named_end(own))));
        let (quotes, typed) = (quote(corpus, places.collect())?, self.typed_names());
        let row = |((&pair, statement), quotes): ((&usize, &&Statement), &[Quote])| {
            let [subject, object] = [SUBJECT, OBJECT].map(|end| {
                let argument = self.pairs.end(pair, end);
                // The last digit of "5.5." is no initial.
                let quoted = quotes[end]
                    .spelling
                    .trim_end_matches(|mark| mark == '.' && self.domains[end].takes_numerals());
                let usual = argument.name.map(|name| self.survey.spelling(name));
                typed[end].get(&argument.key).copied().or(usual).unwrap_or(quoted).to_owned()
            });
            let (named, Quote { sentence, url, .. }) = (named_end(statement), &quotes[named_end(statement)]);
            let antecedent = &quotes[1 - named].spelling;
            let is_whole = !statement.is(1 - named, Flag::Anaphor) || sentence.contains(antecedent);
            Fact {
                subject,
                object,
                probability: self.assessment.beliefs[pair].into(),
                documents: self.documents(pair),
                pattern: self.wording(statement),
                evidence: if is_whole { sentence.clone() } else { format!("{antecedent} … {sentence}") },
                url: url.clone(),
                origin: Origin::Found,
            }
        };
        Ok(rows.par_iter().zip(&best).zip(quotes.par_chunks(2)).map(row).collect())
    }

    /// For each end, how the user wrote the names of its list.
    fn typed_names(&self) -> [FxHashMap<Key, &str>; 2] {
        [(SUBJECT, &self.relation.of), (OBJECT, &self.relation.value)].map(|(end, own)| match own {
            End::Names(entities) => {
                let names = entities.iter().rev().filter_map(|names| names.first());
                names.map(|name| (self.domains[end].typed(name), name.as_str())).collect()
            }
            _ => FxHashMap::default(),
        })
    }

    fn is_stating(&self, statement: usize) -> bool {
        self.assessment.scores[statement] >= STATING || self.pairs.statements[statement].cue().is_strong()
    }

    /// The statement that a reader is most likely to accept: one with the label and with both names, if there is one.
    fn evidence(&self, pair: usize) -> usize {
        let merit = |&index: &usize| {
            let statement = &self.pairs.statements[index];
            let is_named = !statement.is(1 - named_end(statement), Flag::Anaphor);
            self.assessment.scores[index]
                + 3.0 * f32::from(statement.cue().is_strong())
                + 1.5 * f32::from(is_named)
        };
        self.pairs.range(pair).max_by(|one, other| merit(one).total_cmp(&merit(other))).unwrap_or_default()
    }

    /// How many documents state `pair`. Copies of a page have the same statements, and the same one of them is kept.
    fn documents(&self, pair: usize) -> u64 {
        let (best, mut copies) = (self.evidence(pair), BTreeMap::<u64, u32>::new());
        for index in self.pairs.range(pair).filter(|&index| index == best || self.is_stating(index)) {
            let statement = &self.pairs.statements[index];
            let most = copies.entry(statement.places[SUBJECT].document).or_default();
            *most = statement.copies.max(*most);
        }
        copies.into_values().map(u64::from).sum()
    }

    fn wording(&self, statement: &Statement) -> String {
        match statement.cue() {
            Cue::Given => self.relation.patterns[usize::from(statement.pattern)].to_string(),
            _ => statement.describe(|rank| self.survey.word(rank)),
        }
    }

    /// The patterns that state most of the `believed` pairs.
    fn patterns(&self, believed: &[usize]) -> Vec<PatternRow> {
        let mut uses = FxHashMap::<String, (PatternKind, u64, f64)>::default();
        for &pair in believed {
            let mut seen = FxHashSet::default();
            for index in self.pairs.range(pair).filter(|&index| self.is_stating(index)) {
                let statement = &self.pairs.statements[index];
                if seen.insert(statement.exact_pattern()) {
                    let kind =
                        if statement.cue().is_strong() { PatternKind::Generic } else { PatternKind::Learned };
                    let (_, count, sum) = uses.entry(self.wording(statement)).or_insert((kind, 0, 0.0));
                    (*count, *sum) = (*count + 1, *sum + f64::from(self.assessment.scores[index]));
                }
            }
        }
        let row = |(pattern, (kind, count, sum))| PatternRow {
            pattern,
            kind,
            extractions: Some(count),
            weight: Some(sum / count as f64),
            ..PatternRow::default()
        };
        let mut rows: Vec<PatternRow> = uses.into_iter().map(row).collect();
        rows.sort_unstable_by(|one, other| {
            (Reverse(one.extractions), &one.pattern).cmp(&(Reverse(other.extractions), &other.pattern))
        });
        rows.truncate(PATTERNS);
        rows
    }
}

/// An end that the statement's own sentence names.
fn named_end(statement: &Statement) -> usize {
    if statement.is(OBJECT, Flag::Anaphor) { SUBJECT } else { OBJECT }
}
