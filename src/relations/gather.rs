//! Reads the corpus for a sample of the statements about each subject.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ends::{Admits, Domain, SUBJECT};
use super::known::PairPattern;
use super::label::LabelWords;
use super::mentions::{Page, Resolver};
use super::pairing::{Line, Pairer};
use super::relation::Relation;
use super::statement::Statement;
use super::tokens::Alphabet;
use crate::Result;
use crate::index::{DocumentIds, Member};
use crate::names::{Key, Kind, Lexicon, Reader, Sentence, Usage, word_key};
use crate::query::{Corpus, Engine, Request};
use crate::survey::sample::{Sampler, Samples};
use crate::survey::symbols::{self, NONE, Symbols};
use crate::survey::{self, Survey};

/// The samples of all subjects together are held to this, whatever the size of the corpus.
const MOST_STATEMENTS: usize = 6_000_000;
/// No sample is larger. That of a seed's subject may always be so large.
const LARGEST_SAMPLE: usize = 1 << 14;
/// Subjects that the lexicon lacks share so many samples.
const SHARED_SAMPLES: usize = 1 << 17;
/// The size of such a sample, and of that of a subject outside the class.
const SMALL_SAMPLE: usize = 6;
/// A name is a short form if this share of its mentions follow a longer name that has it.
const SHORT_FORM_SHARE: f32 = 0.3;

/// The statements of `relation`, sorted by their subjects and objects.
pub(super) fn statements(
    corpus: &Corpus,
    survey: &Survey,
    relation: &Relation,
    domains: &[Domain; 2],
    seed: u64,
) -> Result<Vec<Statement>> {
    let is_short_form = |slot: usize| {
        let profile = survey.in_slot(slot as u32).map(|name| &survey.profiles[name as usize]);
        profile.is_none_or(|profile| profile.share(survey::Flag::Shortened) >= SHORT_FORM_SHARE)
    };
    let mut seeds: Vec<Key> =
        relation.seeds.iter().map(|pair| domains[SUBJECT].typed(&pair[SUBJECT])).collect();
    seeds.sort_unstable();
    let request = GatherStatements {
        lexicon: survey.lexicon.clone(),
        words: survey.lexicon.commonest_words(symbols::WORDS),
        is_short_form: (0..survey.lexicon.slots.len()).into_par_iter().map(is_short_form).collect(),
        quotas: quotas(&survey.lexicon, &domains[SUBJECT], &seeds),
        domains: domains.clone(),
        label: LabelWords::of(&relation.label),
        patterns: relation.patterns.clone(),
        seed,
    };
    let mut statements = corpus.clone().with_engine(Engine::Table).ask(&request)?.into_items();
    statements.par_sort_unstable_by_key(|statement| (statement.keys, statement.priority));
    Ok(statements)
}

/// By slot of the lexicon, the largest samples that there is room for.
fn quotas(lexicon: &Lexicon, subjects: &Domain, seeds: &[Key]) -> Vec<u16> {
    let wanted = |usage: &Usage| {
        let is_subject = subjects.member(usage.key) == Some(usage.key)
            || subjects.admits == Admits::Names && usage.key.kind() == Kind::Proper && usage.all > 0;
        if is_subject { (SMALL_SAMPLE + 3 * usage.all as usize).min(LARGEST_SAMPLE) } else { 0 }
    };
    let wanted: Vec<usize> = lexicon.slots.par_iter().map(wanted).collect();
    let fits =
        |&most: &usize| wanted.par_iter().map(|&size| size.min(most)).sum::<usize>() <= MOST_STATEMENTS;
    let most = (1..=LARGEST_SAMPLE).collect::<Vec<_>>().partition_point(fits).max(1);
    let quota = |(usage, size): (&Usage, usize)| match size {
        0 => SMALL_SAMPLE.min(most),
        _ if seeds.binary_search(&usage.key).is_ok() => size,
        _ => size.min(most),
    };
    lexicon.slots.iter().zip(wanted).map(|slot| quota(slot) as u16).collect()
}

#[derive(Serialize, Deserialize)]
pub(super) struct GatherStatements {
    lexicon: Lexicon,
    /// The key of each word that has a symbol.
    words: Vec<Key>,
    /// By slot of the lexicon.
    is_short_form: Vec<bool>,
    quotas: Vec<u16>,
    domains: [Domain; 2],
    label: LabelWords,
    patterns: Vec<PairPattern>,
    seed: u64,
}

impl GatherStatements {
    fn quota(&self, sample: u64) -> usize {
        self.quotas.get(sample as usize).map_or(SMALL_SAMPLE, |&quota| quota.into())
    }

    fn sample_of(&self, subject: Key) -> u32 {
        let shared = || (self.quotas.len() + (subject.hash() >> 32) as usize % SHARED_SAMPLES) as u32;
        self.lexicon.slot(subject).unwrap_or_else(shared)
    }
}

impl Request for GatherStatements {
    const NAME: &'static str = "statements";
    const IS_LARGE: bool = true;
    type Part<'a> = Member<'a>;
    type Answer = Samples<Statement>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let (reader, quota) = (Reader::of_all(shard.shard()), |sample| self.quota(sample));
        let known = Symbols::of(&self.words);
        let Self { lexicon, domains, is_short_form, patterns, seed, .. } = self;
        let alphabet = Alphabet {
            symbols: known.by_word(&reader),
            possessive: known.find(word_key("s")).unwrap_or(NONE),
        };
        let gatherer = Gatherer {
            request: self,
            reader: &reader,
            resolver: Resolver { shard: shard.shard(), lexicon, domains, is_short_form },
            pairer: Pairer {
                stream: &shard.shard().stream,
                lexicon,
                domains,
                patterns,
                alphabet,
                seed: *seed,
            },
            is_of_label: reader
                .lexemes()
                .par_iter()
                .map(|lexeme| self.label.may_have(lexeme.key()))
                .collect(),
            sampler: Sampler::new(self.quotas.len() + SHARED_SAMPLES, &quota),
        };
        reader.parts().for_each(|documents| gatherer.gather(documents));
        Ok(gatherer.sampler.finish())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        one.merge(other, &|sample| self.quota(sample))
    }
}

struct Gatherer<'a> {
    request: &'a GatherStatements,
    reader: &'a Reader<'a>,
    resolver: Resolver<'a>,
    pairer: Pairer<'a>,
    /// By word.
    is_of_label: Vec<bool>,
    sampler: Sampler<'a, Statement>,
}

impl Gatherer<'_> {
    fn gather(&self, documents: DocumentIds) {
        let (mut sentence, mut page, mut line) = (Sentence::default(), Page::default(), Line::default());
        let mut found = Vec::new();
        for document in documents {
            page.turn_to(document);
            self.reader.for_each_sentence(document, &mut sentence, |sentence| {
                found.extend(self.read(sentence, &mut page, &mut line));
            });
            found.sort_unstable();
            found.dedup_by_key(|statement| (statement.sample, statement.priority));
            found.drain(..).for_each(|statement| self.sampler.add(statement));
        }
    }

    /// The statements of the next `sentence` of `page` that could still be in their samples.
    fn read(&self, sentence: &Sentence, page: &mut Page, line: &mut Line) -> Vec<Statement> {
        line.forms.clear();
        if sentence.words.iter().any(|word| self.is_of_label[word.id.index()]) {
            self.request.label.mark(&sentence.words, &mut line.forms);
        }
        line.number = page.lines;
        self.resolver.read(sentence, &line.forms, page, &mut line.mentions);
        let mut statements = self.pairer.statements(sentence, line);
        statements.retain_mut(|statement| {
            statement.sample = self.request.sample_of(statement.keys[SUBJECT]);
            self.sampler.admits(statement.sample, statement.priority)
        });
        statements
    }
}
