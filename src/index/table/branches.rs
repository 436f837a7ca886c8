//! Grows phrases word by word, and finds the words that they go on with.

use super::code::{KEY_WORDS, Key, WordCode};
use super::text::GROUP;
use super::{Hits, Place, Table};

/// A phrase that occurs in a table, and can be made longer at a cost that does not grow with its length.
#[derive(Clone, Debug)]
pub struct Branch {
    /// Where it occurs.
    pub hits: Hits,
    /// In symbols.
    length: usize,
    key: Key,
}

/// Evenly spaced hits of some branches. Each is the number of its branch, and its rank.
pub struct Probes {
    ranks: Vec<(usize, u64)>,
    stride: u64,
}

impl Table {
    /// The phrase with no word, which occurs at every word.
    pub fn root(&self) -> Branch {
        Branch { hits: Hits::new(1..self.suffixes.len().max(1), 0), length: 0, key: Key::default() }
    }

    /// Adds each step's symbols to its branch. Calls `found` with the number and the result of each that occurs.
    pub fn grow(&self, steps: &[(&Branch, &[WordCode])], mut found: impl FnMut(usize, Branch)) {
        let mut finish = |number: usize, key: Key, hits: &Hits| {
            let (branch, words) = steps[number];
            let skipped = branch.length.max(KEY_WORDS);
            let hits = match words.get(skipped - branch.length..).filter(|rest| !rest.is_empty()) {
                Some(rest) => self.suffixes.narrow_past_key(&self.text, hits.runs(), skipped, rest),
                None => hits.clone(),
            };
            if hits.count().occurrences > 0 {
                found(number, Branch { hits, length: branch.length + words.len(), key });
            }
        };
        let mut searches = Vec::new();
        for (number, &(branch, words)) in steps.iter().enumerate() {
            if branch.length >= KEY_WORDS {
                finish(number, branch.key, &branch.hits);
            } else {
                let mut key = branch.key;
                key[branch.length..].iter_mut().zip(words).for_each(|(place, &word)| *place = word);
                searches.push((number, key, KEY_WORDS.min(branch.length + words.len())));
            }
        }
        if !searches.is_empty() {
            let phrases = searches.iter().map(|(_, key, length)| &key[..*length]);
            self.find_all_words(phrases, |search, hits| {
                finish(searches[search].0, searches[search].1, &hits)
            });
        }
    }

    /// Every so many hits of `stems`, which are equally long, in parts. They lie so close that a word which follows a
    /// stem `least` times must follow one of them.
    pub fn probes<'a>(&self, stems: &'a [Branch], least: u64) -> impl Iterator<Item = Probes> + use<'a> {
        const PART: usize = if cfg!(test) { 5 } else { 4 * GROUP };
        // Past the key, a phrase has a run of suffixes in each shard. The longest has at least its share of the hits.
        let is_past_key = stems.first().is_some_and(|stem| stem.length >= KEY_WORDS);
        let stride = least.div_ceil(if is_past_key { self.shards.len() as u64 } else { 1 }).max(1);
        let of_stem = move |(number, stem): (usize, &Branch)| {
            stem.hits.multiples_of(stride).map(move |rank| (number, rank))
        };
        let mut all = stems.iter().enumerate().flat_map(of_stem);
        std::iter::from_fn(move || {
            Some(Probes { ranks: all.by_ref().take(PART).collect(), stride })
                .filter(|part| !part.ranks.is_empty())
        })
    }

    /// The `stems`, each with a word that follows it at one of `probes` and that is `wanted` there. Each comes from
    /// just one part of the probes.
    pub fn continuations(
        &self,
        stems: &[Branch],
        probes: &Probes,
        wanted: impl Fn(Place) -> bool,
    ) -> Vec<Branch> {
        let next = |&(stem, rank): &(usize, u64)| {
            self.text.place(self.suffixes.position(rank)).moved(stems[stem].length as i32)
        };
        probes.ranks.iter().for_each(|&(_, rank)| self.suffixes.prefetch_position(rank));
        let places: Vec<Place> = probes.ranks.iter().map(next).collect();
        places.iter().for_each(|&place| self.text.prefetch(place, 1));
        places.iter().for_each(|&place| self.text.prefetch_piece(place));
        places.iter().for_each(|&place| self.text.prefetch_word(place));

        let read =
            |(&(stem, rank), place): (&(usize, u64), Place)| (stem, [self.text.word(place)], rank, place);
        let mut seen: Vec<_> = probes.ranks.iter().zip(places).map(read).collect();
        seen.dedup_by_key(|&mut (stem, word, ..)| (stem, word));
        seen.retain(|&(_, [word], _, place)| word > self.break_code() && wanted(place));
        let (steps, mut grown): (Vec<_>, _) =
            (seen.iter().map(|(stem, word, ..)| (&stems[*stem], &word[..])).collect(), Vec::new());
        self.grow(&steps, |number, branch| {
            if branch.hits.multiples_of(probes.stride).next() == Some(seen[number].2) {
                grown.push(branch);
            }
        });
        grown
    }
}
