//! Narrows the hits of a phrase by their case, their punctuation and where their page came from.

use serde::{Deserialize, Serialize};

use super::{Corpus, Engine};
use crate::index::{self, Count, Hits, Stream, Table, WordId};
use crate::text::{self, Case};
use crate::{Error, Result};

/// How closely a hit must be written like its phrase.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[non_exhaustive]
pub enum Match {
    /// The same words, in any letter case and with any punctuation
    #[default]
    Words,
    /// Also the same letter case: US is not us
    Case,
    /// Also the same punctuation, as in .NET and AT&T
    Exact,
}

/// Which hits count. The default lets all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// How closely they must match.
    pub matching: Match,
    /// If there are any, the page's host must be one of these or a subdomain of one.
    pub sites: Vec<String>,
    /// If there are any, one of these must name the page's file: its path, the end of it, or a folder on it.
    pub sources: Vec<String>,
}

impl Filter {
    /// Whether it lets every hit count.
    pub fn is_open(&self) -> bool {
        self.matching == Match::Words && self.sites.is_empty() && self.sources.is_empty()
    }

    /// The same filter, with hosts and the index's own names of sources in place of what was typed.
    pub(crate) fn resolve(&self, corpus: &Corpus) -> Result<Self> {
        if corpus.engine() == Engine::Tantivy && !self.is_open() {
            return Err(Error::input(
                "--match, --site and --source need the phrase table. Leave out --engine tantivy",
            ));
        }
        let host = |site: &String| match index::typed_host(site) {
            host if host.is_empty() => {
                Err(Error::input(format!("{site:?} is not a site. Give one host, such as example.org")))
            }
            host => Ok(host),
        };
        let mut sources =
            if self.sources.is_empty() { Vec::new() } else { corpus.index().source_names(&self.sources)? };
        sources.sort();
        Ok(Self {
            matching: self.matching,
            sites: self.sites.iter().map(host).collect::<Result<_>>()?,
            sources,
        })
    }

    /// Those of its sites that no page of `corpus` is from.
    pub(crate) fn unknown_sites(&self, corpus: &Corpus) -> Vec<&String> {
        let shards = corpus.index().shards();
        let domains =
            || shards.iter().flat_map(|shard| shard.table.documents.sites()).flat_map(index::domains);
        let is_unknown = |site: &&String| {
            let host = index::typed_host(site);
            !domains().any(|domain| domain == host)
        };
        self.sites.iter().filter(is_unknown).collect()
    }
}

/// A [resolved](Filter::resolve) [`Filter`] as it applies to one shard.
pub(crate) struct Scope<'a> {
    table: &'a Table,
    matching: Match,
    /// By id; `None` lets all.
    sites: Option<Vec<bool>>,
    sources: Option<Vec<bool>>,
}

impl<'a> Scope<'a> {
    pub fn new(filter: &Filter, table: &'a Table) -> Self {
        let hosts = &filter.sites;
        let is_wanted_site =
            |site| index::domains(site).any(|domain| hosts.iter().any(|host| host == domain));
        let is_wanted_source = |source| filter.sources.binary_search_by_key(&source, String::as_str).is_ok();
        Self {
            table,
            matching: filter.matching,
            sites: (!hosts.is_empty()).then(|| table.documents.sites().map(is_wanted_site).collect()),
            sources: (!filter.sources.is_empty())
                .then(|| table.documents.sources().map(is_wanted_source).collect()),
        }
    }

    pub fn holds(&self, document: u32) -> bool {
        let lets = |wanted: &Vec<bool>, id: u32| wanted.get(id as usize) == Some(&true);
        self.sites.as_ref().is_none_or(|sites| lets(sites, self.table.documents.site_id(document)))
            && self
                .sources
                .as_ref()
                .is_none_or(|sources| lets(sources, self.table.documents.source_id(document)))
    }

    /// Whether the page that `position` is in is let.
    pub fn holds_position(&self, position: u32) -> bool {
        self.sites.is_none() && self.sources.is_none() || self.holds(self.table.documents.at(position))
    }

    /// Where those of the `hits` of `phrase` start that the filter lets.
    pub fn positions(&self, phrase: &str, hits: Hits) -> impl Iterator<Item = u32> {
        let sieve = Sieve::new(phrase, self.matching);
        let table = self.table;
        table
            .positions(hits)
            .filter(move |&position| self.holds_position(position) && sieve.passes(&table.stream, position))
    }

    /// The documents of [`Self::positions`], in rising order, with how many each has.
    pub fn documents(&self, phrase: &str, hits: Hits) -> Vec<(u32, Count)> {
        let mut documents: Vec<u32> =
            self.positions(phrase, hits).map(|position| self.table.documents.at(position)).collect();
        documents.sort_unstable();
        let count = |run: &[u32]| (run[0], Count { documents: 1, occurrences: run.len() as u64 });
        documents.chunk_by(u32::eq).map(count).collect()
    }
}

/// Tells the hits of a phrase that are written as it is.
pub(crate) struct Sieve {
    /// Empty if any case will do.
    words: Vec<Spelling>,
    /// The gaps before, between and after the words; empty if any punctuation will do.
    gaps: Vec<String>,
}

struct Spelling {
    /// How many symbols of the phrase come before it.
    offset: u32,
    case: Case,
    text: String,
}

impl Sieve {
    pub fn new(phrase: &str, matching: Match) -> Self {
        let (mut words, mut gaps, mut offset) = (Vec::new(), Vec::new(), 0);
        if matching >= Match::Case {
            text::for_each_symbol(phrase, |symbol| {
                if symbol != text::BREAK {
                    words.push(Spelling {
                        offset,
                        case: Case::of(symbol),
                        text: text::nfc(symbol).into_owned(),
                    });
                }
                offset += 1;
            });
        }
        if matching == Match::Exact {
            let phrase = phrase.trim();
            gaps.extend(text::words(phrase).map(|word| plain_gap(word.gap)));
            gaps.push(plain_gap(text::edges(phrase).1));
        }
        Self { words, gaps }
    }

    /// How many characters of punctuation before and after its words are part of a hit.
    pub fn edges(&self) -> (usize, usize) {
        let length = |gap: Option<&String>| gap.map_or(0, |gap| gap.chars().count());
        (length(self.gaps.first()), length(self.gaps.last()))
    }

    /// Whether the hit at `position` is written as the phrase is.
    pub fn passes(&self, stream: &Stream, position: u32) -> bool {
        let at = |word: &Spelling| position.wrapping_add(word.offset);
        // A spelling is slow to read, and the token's case rules out most.
        self.words.iter().all(|word| !word.text.is_ascii() || stream.token(at(word)).case() == word.case)
            && self.words.iter().all(|word| text::nfc(stream.spelling(at(word))) == word.text)
            && self.words.iter().zip(&self.gaps).all(|(word, gap)| match word.offset {
                0 => gap.is_empty() || whole_gap(stream, position).ends_with(gap),
                _ => whole_gap(stream, at(word)) == *gap,
            })
            && self.words.last().zip(self.gaps.last()).is_none_or(|(word, gap)| {
                let next = at(word).wrapping_add(1);
                gap.is_empty()
                    || whole_gap(stream, next + u32::from(stream.word(next) == WordId::BREAK))
                        .starts_with(gap)
            })
    }
}

/// The gap before `position`, with the part of it that a break holds.
fn whole_gap(stream: &Stream, position: u32) -> String {
    let before = position.wrapping_sub(1);
    let of_break = if stream.word(before) == WordId::BREAK { stream.gap(before) } else { "" };
    plain_gap(&[of_break, stream.gap(position)].concat())
}

/// `gap` without what depends on the keyboard: the kind and amount of space, and the curl of quotes.
fn plain_gap(gap: &str) -> String {
    let plain = |c: char| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ if c.is_whitespace() => ' ',
        _ => c,
    };
    let mut chars: Vec<char> = text::nfc(gap).chars().map(plain).collect();
    chars.dedup_by(|one, other| (*one, *other) == (' ', ' '));
    chars.into_iter().collect()
}
