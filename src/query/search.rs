//! Ranked search. tantivy finds the documents and their word frequencies.
//!
//! BM25 is worked out here, from corpus-wide counts and in a fixed order, so that a ranking is the same to the
//! last bit for any sharding.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Corpus, Request, parse_query};
use crate::index::{DocumentId, Member, Selector, Shard, WordId};
use crate::{Result, text};

const K1: f64 = 1.2;
const B: f64 = 0.75;
/// A passage has up to so many words on either side of its rarest match.
const REACH: u32 = 30;

/// A document that matches a query, with its best passage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Passage {
    /// The document's BM25 score.
    pub score: f64,
    /// Its URL.
    pub url: String,
    /// The sentence that has most of the query.
    pub text: String,
    /// The file that the document came from.
    pub source: String,
    /// Which record, line or row of that file it is, counting from 1.
    pub record: u64,
    hash: u64,
}

impl Corpus {
    /// The best `limit` documents for `query` (as `suchas search` reads it), and how many match in all.
    pub fn search(&self, query: &str, limit: usize) -> Result<(Vec<Passage>, u64)> {
        let selector = parse_query(query)?;
        let words: BTreeSet<&String> =
            phrases(&selector).into_iter().flatten().filter(|&word| word != text::BREAK).collect();
        let words: Vec<String> = words.into_iter().cloned().collect();
        let totals = self.index().totals();
        let rarity = |documents: u64| {
            libm::log1p((totals.documents.saturating_sub(documents) as f64 + 0.5) / (documents as f64 + 0.5))
        };
        let weights = self.count(&words)?.into_iter().map(|count| rarity(count.documents));
        let mean_length = totals.words.max(1) as f64 / totals.documents.max(1) as f64;
        self.ask(&Search { words: words.into_iter().zip(weights).collect(), selector, mean_length, limit })
    }
}

/// The phrases that make a document match.
fn phrases(selector: &Selector) -> Vec<&[String]> {
    match selector {
        Selector::Phrase(symbols) => vec![symbols],
        Selector::All(parts) | Selector::Any(parts) => parts.iter().flat_map(phrases).collect(),
        Selector::Site(_) | Selector::Not(_) => Vec::new(),
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Search {
    selector: Selector,
    /// Sorted, each with its inverse document frequency.
    words: Vec<(String, f64)>,
    mean_length: f64,
    limit: usize,
}

impl Request for Search {
    const NAME: &'static str = "search";
    type Part<'a> = Member<'a>;
    type Answer = (Vec<Passage>, u64);

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let (fulltext, documents) = (shard.fulltext()?, &shard.documents);
        let matching = fulltext.select(&self.selector)?;
        let mut scored: Vec<(f64, DocumentId)> = matching.iter().map(|&document| (0.0, document)).collect();
        for (word, weight) in &self.words {
            for ((score, document), frequency) in
                scored.iter_mut().zip(fulltext.frequencies(word, &matching)?)
            {
                let (frequency, length) =
                    (f64::from(frequency), documents.words(*document) as f64 / self.mean_length);
                *score += weight * frequency * (K1 + 1.0) / (frequency + K1 * (1.0 - B + B * length));
            }
        }
        if scored.len() > self.limit {
            let tie =
                |document| (documents.hash(document), documents.source(document), documents.record(document));
            scored.select_nth_unstable_by(self.limit, |one, other| {
                other.0.total_cmp(&one.0).then_with(|| tie(one.1).cmp(&tie(other.1)))
            });
            scored.truncate(self.limit);
        }
        let wanted = self.weighted_phrases(shard.shard());
        let passage = |(score, document)| Passage {
            score,
            url: documents.url(document).to_owned(),
            text: best_passage(shard.shard(), documents.range(document), &wanted),
            source: documents.source(document).to_owned(),
            record: documents.record(document),
            hash: documents.hash(document),
        };
        Ok(self.merge((scored.into_iter().map(passage).collect(), matching.len() as u64), Default::default()))
    }

    fn is_light(&self) -> bool {
        true
    }

    fn merge(&self, (mut best, total): Self::Answer, (more, more_total): Self::Answer) -> Self::Answer {
        best.extend(more);
        best.sort_by(|one, other| {
            let ties = (one.hash, &one.source, one.record).cmp(&(other.hash, &other.source, other.record));
            other.score.total_cmp(&one.score).then(ties)
        });
        best.truncate(self.limit);
        (best, total + more_total)
    }
}

impl Search {
    fn weighted_phrases(&self, shard: &Shard) -> Vec<(Vec<WordId>, f64)> {
        let weight = |symbol: &String| {
            self.words
                .binary_search_by_key(&symbol, |(word, _)| word)
                .map_or(0.0, |index| self.words[index].1)
        };
        let weighted = |symbols: &[String]| {
            (
                symbols.iter().map(|symbol| shard.vocabulary.id(symbol)).collect(),
                symbols.iter().map(weight).sum(),
            )
        };
        phrases(&self.selector).into_iter().map(weighted).collect()
    }
}

/// The first sentence with the greatest weight of distinct phrases. A title or a menu item counts for less.
fn best_passage(shard: &Shard, document: Range<u32>, phrases: &[(Vec<WordId>, f64)]) -> String {
    const FULL_SENTENCE: u32 = 8;
    let stream = &shard.stream;
    let (mut best, mut most, mut start) = (document.start..document.start, 0.0, document.start);
    while start < document.end.min(stream.len()) {
        let sentence = start..stream.sentence(start..start, 2 * REACH).end;
        let (mut weight, mut heaviest) = (0.0, (0.0, start..start));
        for (phrase, own) in phrases {
            if let Some(at) = sentence.clone().find(|&position| stream.matches(position, phrase)) {
                weight += own;
                if *own > heaviest.0 {
                    heaviest = (*own, at..at + phrase.len() as u32);
                }
            }
        }
        weight *= 1.0 + f64::from(FULL_SENTENCE.min(sentence.len() as u32)) / 100.0;
        if weight > most {
            (best, most) = (heaviest.1, weight);
        }
        start = sentence.end + u32::from(!stream.word(sentence.end).is_word());
    }
    stream.sentence_text(best, REACH)
}
