//! Narrows the hits of a phrase by their case, their punctuation and where their page came from.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sieve::{Match, Sieve};
use super::{Corpus, Engine};
use crate::index::{self, DocumentId, Shard, Table};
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
        let domains =
            || corpus.index().shards().flat_map(|shard| shard.documents.sites()).flat_map(index::domains);
        let is_unknown = |site: &&String| {
            let host = index::typed_host(site);
            !domains().any(|domain| domain == host)
        };
        self.sites.iter().filter(is_unknown).collect()
    }
}

/// A [resolved](Filter::resolve) [`Filter`] as it applies to one shard.
pub(crate) struct Scope<'a> {
    pub shard: &'a Shard,
    matching: Match,
    /// By id; `None` lets all.
    sites: Option<Vec<bool>>,
    sources: Option<Vec<bool>>,
}

impl<'a> Scope<'a> {
    pub fn new(filter: &Filter, shard: &'a Shard) -> Self {
        let hosts = &filter.sites;
        let is_wanted_site =
            |site| index::domains(site).any(|domain| hosts.iter().any(|host| host == domain));
        let is_wanted_source = |source| filter.sources.binary_search_by_key(&source, String::as_str).is_ok();
        Self {
            shard,
            matching: filter.matching,
            sites: (!hosts.is_empty()).then(|| shard.documents.sites().map(is_wanted_site).collect()),
            sources: (!filter.sources.is_empty())
                .then(|| shard.documents.sources().map(is_wanted_source).collect()),
        }
    }

    pub fn holds(&self, document: DocumentId) -> bool {
        let lets = |wanted: &Vec<bool>, id: u32| wanted.get(id as usize) == Some(&true);
        self.sites.as_ref().is_none_or(|sites| lets(sites, self.shard.documents.site_id(document)))
            && self
                .sources
                .as_ref()
                .is_none_or(|sources| lets(sources, self.shard.documents.source_id(document)))
    }

    /// Whether the page that `position` is in is let.
    pub fn holds_position(&self, position: u32) -> bool {
        self.sites.is_none() && self.sources.is_none() || self.holds(self.shard.documents.at(position))
    }

    /// The positions of each document that it lets.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let documents = &self.shard.documents;
        documents.ids().filter(|&document| self.holds(document)).map(|document| documents.range(document))
    }

    /// Those of the `positions` of hits of `phrase` that the filter lets, in rising order.
    pub fn positions(&self, phrase: &str, mut positions: Vec<u32>) -> Vec<u32> {
        positions.retain(|&position| self.holds_position(position));
        positions.par_sort_unstable();
        if self.matching == Match::Words {
            return positions;
        }
        let stream = &self.shard.stream;
        Sieve::new(phrase, self.matching).sift(stream, stream.read_ahead(positions)).collect()
    }
}

/// The [`Scope`] of each shard of a table.
pub(super) struct Scopes<'a> {
    pub table: &'a Table,
    pub of_shards: Vec<Scope<'a>>,
}

impl<'a> Scopes<'a> {
    pub fn new(filter: &Filter, table: &'a Table) -> Self {
        Self { table, of_shards: table.shards().iter().map(|shard| Scope::new(filter, shard)).collect() }
    }

    /// How many positions the documents have that the filter lets.
    pub fn symbols(&self) -> u64 {
        let of_shard = |scope: &Scope| match scope.sites.is_none() && scope.sources.is_none() {
            true => scope.shard.stream.len().into(),
            false => scope.ranges().map(|range| range.len() as u64).sum::<u64>(),
        };
        self.of_shards.iter().map(of_shard).sum()
    }
}
