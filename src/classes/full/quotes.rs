//! Fetches the text of mentions.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::index::{Shard, Table};
use crate::names::{Name, Sentence};
use crate::query::{Request, merge_sorted};
use crate::text;

/// The most words that a quoted sentence has on either side of the name.
const REACH: u32 = 40;

/// Where a name stands, in terms that hold in any shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    /// The hash of the document.
    pub document: u64,
    /// How far from the document's start.
    offset: u32,
    words: u32,
}

impl Place {
    pub fn of(table: &Table, sentence: &Sentence, name: &Name) -> Self {
        let document = table.documents.at(sentence.start);
        Self {
            document: table.documents.hash(document),
            offset: sentence.start + name.words.start as u32 - table.documents.range(document).start,
            words: name.words.len() as u32,
        }
    }
}

/// What stands at a [`Place`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Quote {
    pub spelling: String,
    /// Empty unless they were asked for.
    pub sentence: String,
    pub url: String,
}

/// Asks for the spelling at each place, and for the sentence of those that are marked.
#[derive(Serialize, Deserialize)]
pub(super) struct FetchQuotes(pub Vec<(Place, bool)>);

impl Request for FetchQuotes {
    const NAME: &'static str = "quotes";
    /// With the index of each one's place, in that order.
    type Answer = Vec<(usize, Quote)>;

    fn answer(&self, shard: &Shard) -> Result<Self::Answer> {
        let Table { stream, documents, .. } = &shard.table;
        let numbers: FxHashMap<u64, u32> =
            (0..documents.len()).map(|number| (documents.hash(number), number)).collect();
        let quote = |(index, &(place, is_whole)): (usize, &(Place, bool))| {
            let document = *numbers.get(&place.document)?;
            let start = documents.range(document).start + place.offset;
            let words = start..start + place.words;
            let mut quote = Quote { spelling: spelling(&stream.text(words.clone())), ..Quote::default() };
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

/// A name's text with single spaces, and with the bracket that its last word leaves open closed.
fn spelling(written: &str) -> String {
    let spelling = text::nfc(written).split_whitespace().collect::<Vec<_>>().join(" ");
    if spelling.rfind('(') > spelling.rfind(')') { spelling + ")" } else { spelling }
}
