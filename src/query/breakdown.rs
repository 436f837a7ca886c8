//! Breaks counts down by site or by source file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::count::BATCH;
use super::filter::Scopes;
use super::selection::Selection;
use super::{Corpus, Count, Filter, Request, Scope, merge_maps};
use crate::index::{Batch, Documents, Table};
use crate::{Result, text};

/// What documents are grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[non_exhaustive]
pub enum Grouping {
    /// The host of the page's URL
    Site,
    /// The file that the page came from
    Source,
}

/// The size of a group, or of the part of it that a filter lets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// Its documents.
    pub documents: u64,
    /// Their words.
    pub words: u64,
}

/// The hits of one phrase in one group.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GroupCount {
    /// The index of the phrase.
    pub phrase: usize,
    /// The site or the source.
    pub name: String,
    /// The hits.
    pub count: Count,
    /// The group's size.
    pub group: Group,
}

impl GroupCount {
    /// Occurrences in a million of the group's words.
    pub fn per_million_words(&self) -> f64 {
        self.count.occurrences as f64 * 1e6 / self.group.words as f64
    }
}

impl Corpus {
    /// For each of `phrases`, the groups that have it, from the most occurrences down.
    pub fn count_by<S: AsRef<str>>(
        &self,
        phrases: &[S],
        grouping: Grouping,
        filter: &Filter,
    ) -> Result<Vec<GroupCount>> {
        text::check_lengths(phrases)?;
        let filter = filter.resolve(self)?;
        let phrases = phrases.iter().map(|phrase| phrase.as_ref().to_owned()).collect();
        let mut counts = Vec::new();
        for (name, (group, hits)) in self.ask(&CountByGroup { phrases, grouping, filter })? {
            counts.extend(hits.into_iter().map(|(phrase, count)| GroupCount {
                phrase,
                name: name.clone(),
                count,
                group,
            }));
        }
        counts.sort_by_key(|row| (row.phrase, Reverse(row.count.occurrences)));
        Ok(counts)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct CountByGroup {
    phrases: Vec<String>,
    grouping: Grouping,
    filter: Filter,
}

impl Request for CountByGroup {
    const NAME: &'static str = "count by group";
    type Part<'a> = &'a Table;
    /// Each group's size, and its count of each phrase that it has.
    type Answer = BTreeMap<String, (Group, BTreeMap<usize, Count>)>;

    fn answer(&self, table: &Table) -> Result<Self::Answer> {
        let (scopes, by_site) = (Scopes::new(&self.filter, table), self.grouping == Grouping::Site);
        let group_of = if by_site { Documents::site_id } else { Documents::source_id };
        let count_batch = |(number, phrases): (usize, &[String])| {
            let mut counts = BTreeMap::<(usize, u32, usize), Count>::new();
            table.find_all(&Batch::new(phrases), |phrase, hits| {
                Selection::of_phrase(&scopes, &phrases[phrase], hits).for_each_document(
                    |shard, document, count| {
                        let group = group_of(&table.shards()[shard].documents, document);
                        *counts.entry((shard, group, number * BATCH + phrase)).or_default() += count;
                    },
                );
            });
            counts
        };
        let mut counts: Vec<_> =
            self.phrases.par_chunks(BATCH).enumerate().flat_map_iter(count_batch).collect();
        counts.par_sort_unstable_by_key(|&(key, _)| key);

        let answer = |(shard, scope): (usize, &Scope)| -> Self::Answer {
            let documents = &scope.shard.documents;
            let names: Vec<&str> =
                if by_site { documents.sites().collect() } else { documents.sources().collect() };
            let mut groups: Vec<(Group, BTreeMap<usize, Count>)> = vec![Default::default(); names.len()];
            for document in documents.ids().filter(|&document| scope.holds(document)) {
                let (group, _) = &mut groups[group_of(documents, document) as usize];
                group.documents += 1;
                group.words += documents.words(document);
            }
            let own = counts[counts.partition_point(|(key, _)| key.0 < shard)..].iter();
            for &((_, group, phrase), count) in own.take_while(|(key, _)| key.0 == shard) {
                groups[group as usize].1.insert(phrase, count);
            }
            names
                .into_iter()
                .map(str::to_owned)
                .zip(groups)
                .filter(|(_, (group, _))| group.documents > 0)
                .collect()
        };
        Ok(scopes
            .of_shards
            .par_iter()
            .enumerate()
            .map(answer)
            .reduce(BTreeMap::new, |one, other| self.merge(one, other)))
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        merge_maps(one, other, |(sum, sums), (group, counts)| {
            sum.documents += group.documents;
            sum.words += group.words;
            counts.into_iter().for_each(|(phrase, count)| *sums.entry(phrase).or_default() += count);
        })
    }
}
