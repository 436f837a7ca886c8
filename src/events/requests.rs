//! What is asked of the index: samples of its documents, and the fillers in those that match a query.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::extraction::Extraction;
use super::extractor::Extractor;
use super::model::Model;
use super::rules::Rule;
use super::settings::Web;
use crate::index::{DocumentId, Member, Selector, Shard};
use crate::query::{Corpus, Handler, Request, merge_sorted, parse_query};
use crate::{Result, text};

/// The requests of this module, for a worker to answer.
pub const HANDLERS: &[Handler] = &[Handler::of::<Sample>(), Handler::of::<Texts>(), Handler::of::<Extract>()];

/// The documents that match a query of `web`, or with no queries, that have the words of a `known` pattern.
pub fn domain_texts(corpus: &Corpus, web: &Web, known: &[Rule]) -> Result<Vec<String>> {
    let phrase = |rule: &Rule| Selector::Phrase(text::symbols(&rule.pattern.replace(text::SLOT, "")));
    let parts = match web.queries.is_empty() {
        true => known.iter().map(phrase).collect(),
        false => web.queries.iter().map(|query| parse_query(query)).collect::<Result<_>>()?,
    };
    sample(corpus, Some(Selector::Any(parts)), web.words)
}

/// Documents on any subject.
pub fn background_texts(corpus: &Corpus, web: &Web) -> Result<Vec<String>> {
    sample(corpus, None, web.background_words)
}

/// The matching documents in the order of their hashes, until they have so many `words`. Sizes are asked for
/// first, so that no shard reads text that is then left out.
fn sample(corpus: &Corpus, selector: Option<Selector>, words: u64) -> Result<Vec<String>> {
    let Some(&(last, _)) = corpus.ask(&Sample { selector: selector.clone(), words })?.last() else {
        return Ok(Vec::new());
    };
    Ok(corpus.ask(&Texts { selector, last })?.into_iter().map(|(_, text)| text).collect())
}

/// The hash and the number of each matching document, by hash. Copies count once.
fn matching(shard: &Shard, selector: Option<&Selector>) -> Result<Vec<(u64, DocumentId)>> {
    let documents = &shard.documents;
    let numbers = match selector {
        Some(selector) => shard.fulltext()?.select(selector)?,
        None => documents.ids().collect(),
    };
    let mut found: Vec<_> = numbers.into_iter().map(|number| (documents.hash(number), number)).collect();
    found.sort_unstable();
    found.dedup_by_key(|(hash, _)| *hash);
    Ok(found)
}

fn text_of(shard: &Shard, document: DocumentId) -> String {
    let range = shard.documents.range(document);
    shard.stream.text_with_gap(range.start..range.end + 1)
}

fn merge_by_hash<T>(one: Vec<(u64, T)>, other: Vec<(u64, T)>) -> Vec<(u64, T)> {
    merge_sorted(one, other, |one, other| one.0.cmp(&other.0), |_, _| ())
}

#[derive(Serialize, Deserialize)]
struct Sample {
    selector: Option<Selector>,
    words: u64,
}

impl Request for Sample {
    const NAME: &'static str = "events-sample";
    type Part<'a> = Member<'a>;
    /// The hash and the words of each document.
    type Answer = Vec<(u64, u64)>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let found = matching(&shard, self.selector.as_ref())?.into_iter();
        Ok(self
            .merge(found.map(|(hash, number)| (hash, shard.documents.words(number))).collect(), Vec::new()))
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        let mut before = 0;
        let has_room = |&(_, words): &(u64, u64)| {
            before += words;
            before - words < self.words
        };
        merge_by_hash(one, other).into_iter().take_while(has_room).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct Texts {
    selector: Option<Selector>,
    /// The highest hash that is wanted.
    last: u64,
}

impl Request for Texts {
    const NAME: &'static str = "events-texts";
    type Part<'a> = Member<'a>;
    type Answer = Vec<(u64, String)>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let wanted =
            matching(&shard, self.selector.as_ref())?.into_par_iter().filter(|&(hash, _)| hash <= self.last);
        Ok(wanted.map(|(hash, number)| (hash, text_of(&shard, number))).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        merge_by_hash(one, other)
    }
}

/// The fillers of one document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Story {
    /// The document's URL.
    pub url: String,
    /// As [`Extractor::extract`] gives them.
    pub extractions: Vec<Extraction>,
}

impl Extractor {
    /// The fillers in the documents of `corpus` that match `query`, by URL. On a cluster, each worker reads WordNet.
    pub fn extract_matching(&self, corpus: &Corpus, query: &str) -> Result<Vec<Story>> {
        let request = Extract { selector: parse_query(query)?, model: Cow::Borrowed(self.model()) };
        let mut stories: Vec<Story> = corpus.ask(&request)?.into_iter().map(|(_, story)| story).collect();
        stories.sort_by(|one, other| one.url.cmp(&other.url));
        Ok(stories)
    }
}

#[derive(Serialize, Deserialize)]
struct Extract<'a> {
    selector: Selector,
    model: Cow<'a, Model>,
}

impl Request for Extract<'_> {
    const NAME: &'static str = "events-extract";
    type Part<'a> = Member<'a>;
    type Answer = Vec<(u64, Story)>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let extractor = Extractor::new(self.model.clone().into_owned())?;
        let story = |(hash, number)| {
            let extractions =
                Some(extractor.extract(&text_of(&shard, number))).filter(|found| !found.is_empty())?;
            Some((hash, Story { url: shard.documents.url(number).into(), extractions }))
        };
        Ok(matching(&shard, Some(&self.selector))?.into_par_iter().filter_map(story).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        merge_by_hash(one, other)
    }
}
