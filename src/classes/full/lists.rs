//! Which names of a sentence stand in one list: "Lyon, Nice (the largest) and Metz".

use std::ops::Range;

use crate::names::{Kind, Lexicon, Mark, Name, Role, Sentence, mix, word_key};

/// The most words in brackets that are skipped after a name.
const LONGEST_ASIDE: usize = 24;
/// With no "and", fewer names than this are as likely an address: "Dayton, Montgomery County, Ohio".
const SHORTEST_BARE_LIST: usize = 5;
/// Two mentions of a name are copies if so many words on either side are the same.
const COPY_REACH: usize = 4;

/// The names of one sentence, and the lists that they form.
#[derive(Default)]
pub(super) struct Names {
    pub all: Vec<Name>,
    /// For each name, the one before it and the one after it, if only a comma or "and" stands between.
    beside: Vec<[Option<usize>; 2]>,
    /// For each name, whether it and those beside it look like a list.
    is_listed: Vec<bool>,
}

impl Names {
    pub fn read(&mut self, lexicon: &Lexicon, sentence: &Sentence) {
        lexicon.find(sentence, &mut self.all);
        self.beside.clear();
        self.beside.resize(self.all.len(), [None; 2]);
        self.is_listed.clear();
        self.is_listed.resize(self.all.len(), false);
        for first in 0..self.all.len() {
            if self.beside[first][0].is_some() {
                continue;
            }
            let (mut last, mut length, mut is_closed) = (first, 1, false);
            while let Some((next, has_conjunction)) = self.follower(sentence, last) {
                if is_closed && !has_conjunction || self.beside[next][0].is_some() {
                    break;
                }
                (self.beside[last][1], self.beside[next][0]) = (Some(next), Some(last));
                (last, length, is_closed) = (next, length + 1, has_conjunction);
            }
            let is_no_address = lexicon.kind() == Kind::Common && length > 2 || self.all[first].is_quoted;
            if is_closed || is_no_address || length >= SHORTEST_BARE_LIST {
                let mut item = Some(first);
                while let Some(index) = item {
                    self.is_listed[index] = true;
                    item = self.beside[index][1];
                }
            }
        }
    }

    /// The name after a comma or a conjunction that follows name `index`, and whether it is a conjunction.
    fn follower(&self, sentence: &Sentence, index: usize) -> Option<(usize, bool)> {
        let after = past_aside(sentence, self.all[index].words.end);
        let (mark, has_conjunction) = (sentence.gap(after).mark, sentence.role(after)? == Role::Conjunction);
        if !(mark == Mark::Comma || has_conjunction && mark == Mark::Space) {
            return None;
        }
        Some((self.starting_at(sentence, after + usize::from(has_conjunction))?, has_conjunction))
    }

    /// The name that starts at word `start`, or after a "the" there.
    pub fn starting_at(&self, sentence: &Sentence, start: usize) -> Option<usize> {
        let index = self.all.partition_point(|name| name.words.start < start);
        let skipped = self.all.get(index)?.words.start - start;
        (skipped == 0 || skipped == 1 && sentence.key(start) == word_key("the")).then_some(index)
    }

    /// The name that ends just before word `end`, or before an aside in brackets that ends there.
    pub fn ending_at(&self, sentence: &Sentence, end: usize) -> Option<usize> {
        let mut end = end;
        if sentence.gap(end).closes_bracket && !sentence.gap(end).opens_bracket {
            end = (end.saturating_sub(LONGEST_ASIDE)..end).rfind(|&at| sentence.gap(at).opens_bracket)?;
        }
        self.all.binary_search_by_key(&end, |name| name.words.end).ok()
    }

    /// The names before and after name `index` in its list.
    pub fn neighbours(&self, index: usize) -> [Option<usize>; 2] {
        if self.is_listed[index] { self.beside[index] } else { [None; 2] }
    }

    pub fn is_listed(&self, index: usize) -> bool {
        self.is_listed[index]
    }

    /// The name before name `index` in an address, with only a comma or "in" between: "Soho in London, England".
    pub fn inner(&self, sentence: &Sentence, index: usize) -> Option<usize> {
        let is_in_it = |&other: &usize| {
            let end = self.all[other].words.end;
            self.all[index].words.start == end + 1 && sentence.key(end) == word_key("in")
        };
        self.before(index).or(index.checked_sub(1).filter(is_in_it)).filter(|_| !self.is_listed[index])
    }

    /// The name before name `index` and a comma or a conjunction, be it a list or not.
    pub fn before(&self, index: usize) -> Option<usize> {
        self.beside[index][0]
    }
}

/// The first word from `start` on that is not in an aside in brackets that opens there.
pub(super) fn past_aside(sentence: &Sentence, start: usize) -> usize {
    let gap = sentence.gap(start);
    let last = sentence.words.len().min(start + LONGEST_ASIDE);
    let close = || (start + 1..=last).find(|&at| sentence.gap(at).closes_bracket);
    if gap.opens_bracket && !gap.closes_bracket { close().unwrap_or(start) } else { start }
}

/// A hash of a mention that its copies share. So boilerplate counts once, however many pages have it.
pub(super) fn wording(sentence: &Sentence, name: &Name, seed: u64) -> u32 {
    let before = sentence.wording(name.words.start.saturating_sub(COPY_REACH)..name.words.start, seed);
    sentence.wording(name.words.end..name.words.end + COPY_REACH, mix(before, name.key)) as u32
}

/// A hash of the words before a mention, and one of those after it, if there are enough to tell a template by.
pub(super) fn sides(sentence: &Sentence, name: &Name) -> [Option<u32>; 2] {
    let (Range { start, end }, hash) = (name.words.clone(), |words| sentence.wording(words, 0) as u32);
    [
        start.checked_sub(COPY_REACH).map(|first| hash(first..start)),
        (end + COPY_REACH <= sentence.words.len()).then(|| hash(end..end + COPY_REACH)),
    ]
}
