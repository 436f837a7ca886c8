//! Narrows the hits of a phrase by their case, their punctuation and where their page came from.

use serde::{Deserialize, Serialize};

use super::sieve::{Match, Sieve};
use super::{Corpus, Engine};
use crate::index::{self, Count, Hits, Table};
use crate::{Error, Result};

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
        let positions = self.table.positions(hits).filter(|&position| self.holds_position(position));
        Sieve::new(phrase, self.matching).sift(&self.table.stream, positions)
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
