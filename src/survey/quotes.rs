//! Fetches the text of mentions.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::index::{DocumentId, Member, Shard};
use crate::names::{Sentence, spelling};
use crate::query::{Corpus, Request, merge_sorted};

/// The most words that a quoted sentence has on either side of the name.
const REACH: u32 = 40;

/// Where a name stands, in terms that hold in any shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Place {
    /// The hash of the document.
    pub document: u64,
    /// How far from the document's start.
    offset: u32,
    words: u32,
}

impl Place {
    /// How many words stand there.
    pub fn words(self) -> u32 {
        self.words
    }

    pub fn of(shard: &Shard, document: DocumentId, sentence: &Sentence, words: &Range<usize>) -> Self {
        Self {
            document: shard.documents.hash(document),
            offset: sentence.start + words.start as u32 - shard.documents.range(document).start,
            words: words.len() as u32,
        }
    }
}

/// What stands at a [`Place`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Quote {
    pub spelling: String,
    /// Empty unless they were asked for.
    pub sentence: String,
    pub url: String,
}

/// The spelling at each place, with the sentence of those that are marked.
pub(crate) fn quote(corpus: &Corpus, places: Vec<(Place, bool)>) -> Result<Vec<Quote>> {
    Ok(corpus.ask(&FetchQuotes(places))?.into_iter().map(|quote| quote.1).collect())
}

#[derive(Serialize, Deserialize)]
pub(super) struct FetchQuotes(Vec<(Place, bool)>);

impl Request for FetchQuotes {
    const NAME: &'static str = "quotes";
    type Part<'a> = Member<'a>;
    /// With the index of each one's place, in that order.
    type Answer = Vec<(usize, Quote)>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let Shard { stream, documents, .. } = shard.shard();
        let numbers: FxHashMap<u64, DocumentId> =
            documents.ids().map(|number| (documents.hash(number), number)).collect();
        let quote = |(index, &(place, is_whole)): (usize, &(Place, bool))| {
            let document = *numbers.get(&place.document)?;
            let start = documents.range(document).start + place.offset;
            let words = start..start + place.words;
            let mut quote = Quote { spelling: spelling(stream, words.clone()), ..Quote::default() };
            if is_whole {
                quote.sentence = stream.sentence_text(words, REACH);
                quote.url = documents.url(document).to_owned();
            }
            Some((index, quote))
        };
        Ok(self.0.par_iter().enumerate().filter_map(quote).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        // Two shards have a place only if both have the same page.
        merge_sorted(one, other, |one, other| one.0.cmp(&other.0), |_, _| {})
    }
}
