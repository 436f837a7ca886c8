//! Which names of a sentence stand in one list: "Lyon, Nice (the largest) and Metz".

use std::ops::Range;

use super::finder::{Finder, Found, Name};
use super::key::Kind;
use super::lexicon::Lexicon;
use super::sentences::{Mark, Sentence};
use super::words::Role;

/// The most words in brackets that are skipped after a name.
pub(super) const LONGEST_ASIDE: usize = 24;
/// With no "and", fewer proper names than this are as likely an address: "Dayton, Montgomery County, Ohio".
const SHORTEST_BARE_LIST: usize = 5;

/// Names that follow one another with only a comma, a conjunction or the like between them.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// Their indices.
    pub names: Range<usize>,
    /// Whether they look like a list.
    pub is_list: bool,
}

/// The names of one sentence, and the lists that they form.
#[derive(Default)]
pub(crate) struct Names {
    found: Found,
    /// For each of [`Self::heads`], the series that it is in, which may have no other.
    series: Vec<Series>,
    /// For each, the index of the next in its series, which an aside may stand before.
    followers: Vec<Option<usize>>,
}

impl Names {
    /// Finds the proper names and the common nouns of `sentence`.
    pub fn read(&mut self, lexicon: &Lexicon, sentence: &Sentence) {
        Finder { lexicon, sentence }.find_all(&mut self.found);
        self.link(sentence);
    }

    /// Finds its proper names alone, by their capitals and quotes.
    pub fn read_proper(&mut self, sentence: &Sentence) {
        static EMPTY: std::sync::LazyLock<Lexicon> = std::sync::LazyLock::new(Lexicon::default);
        self.read_proper_in(&EMPTY, sentence);
    }

    /// Finds its proper names alone, by what `lexicon` knows too.
    pub fn read_proper_in(&mut self, lexicon: &Lexicon, sentence: &Sentence) {
        Finder { lexicon, sentence }.find_proper(&mut self.found);
        self.link(sentence);
    }

    /// The names that head a phrase, in order. None overlaps another.
    #[inline]
    pub fn heads(&self) -> &[Name] {
        &self.found.heads
    }

    /// The names that only qualify a common noun.
    pub fn modifiers(&self) -> &[Name] {
        &self.found.modifiers
    }

    fn link(&mut self, sentence: &Sentence) {
        let count = self.heads().len();
        self.series.clear();
        self.series.resize(count, Series { names: 0..0, is_list: false });
        self.followers.clear();
        self.followers.resize(count, None);
        for first in 0..count {
            if !self.series[first].names.is_empty() {
                continue;
            }
            let (mut last, mut length, mut is_closed, mut has_commas) = (first, 1, false, false);
            while let Some((next, has_conjunction)) = self.next_item(sentence, last) {
                if is_closed && !has_conjunction || !self.series[next].names.is_empty() {
                    break;
                }
                self.followers[last] = Some(next);
                has_commas |= sentence.gap(self.heads()[last].words.end).mark == Mark::Comma;
                (last, length, is_closed) = (next, length + 1, has_conjunction);
            }
            let name = &self.heads()[first];
            let is_no_address =
                (name.key.kind() == Kind::Common || !has_commas) && length > 2 || name.is_quoted;
            let is_list = length > 1 && (is_closed || is_no_address || length >= SHORTEST_BARE_LIST);
            let mut item = Some(first);
            while let Some(index) = item {
                self.series[index] = Series { names: first..last + 1, is_list };
                item = self.followers[index];
            }
        }
    }

    /// The name after a separator or a conjunction that follows name `index`, and whether it is a conjunction.
    fn next_item(&self, sentence: &Sentence, index: usize) -> Option<(usize, bool)> {
        let after = past_aside(sentence, self.heads()[index].words.end);
        let (mark, has_conjunction) = (sentence.gap(after).mark, sentence.role(after)? == Role::Conjunction);
        let is_separator = matches!(mark, Mark::Comma | Mark::Semicolon | Mark::Other | Mark::Ampersand);
        if !(is_separator || has_conjunction && matches!(mark, Mark::Space | Mark::Quote)) {
            return None;
        }
        let next = self.starting_at(sentence, after + usize::from(has_conjunction))?;
        Some((next, has_conjunction || mark == Mark::Ampersand))
    }

    /// The name whose phrase starts at word `start`, or after an article there.
    pub fn starting_at(&self, sentence: &Sentence, start: usize) -> Option<usize> {
        let index = self.heads().partition_point(|name| name.phrase_start < start);
        let name = self.heads().get(index)?;
        let has_article = || match name.key.kind() {
            Kind::Common => sentence.role(start) == Some(Role::Article),
            _ => sentence.is_any(start, &["the"]),
        };
        (name.phrase_start == start || name.phrase_start == start + 1 && has_article()).then_some(index)
    }

    /// The name that ends just before word `end`.
    pub fn ending_at(&self, end: usize) -> Option<usize> {
        self.heads().binary_search_by_key(&end, |name| name.words.end).ok()
    }

    /// The series that name `index` is in.
    #[inline]
    pub fn series(&self, index: usize) -> &Series {
        &self.series[index]
    }

    /// Name `index`, and those after it in its series.
    pub fn onwards(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.followers[index])
    }

    /// The name before name `index` in its series.
    pub fn before(&self, index: usize) -> Option<usize> {
        (self.series[index].names.start..index).rfind(|&other| self.followers[other] == Some(index))
    }

    /// The names before and after name `index` in its list.
    pub fn neighbours(&self, index: usize) -> [Option<usize>; 2] {
        if self.series[index].is_list { [self.before(index), self.followers[index]] } else { [None; 2] }
    }

    /// The name before name `index` in an address, with only a comma or "in" between: "Soho in London, England".
    pub fn inner(&self, sentence: &Sentence, index: usize) -> Option<usize> {
        let is_in_it = |&other: &usize| {
            let end = self.heads()[other].words.end;
            self.heads()[index].words.start == end + 1 && sentence.is_any(end, &["in"])
        };
        self.before(index).or(index.checked_sub(1).filter(is_in_it)).filter(|_| !self.series[index].is_list)
    }
}

/// The first word from `start` on that is not in an aside in brackets that opens there.
#[inline]
pub(crate) fn past_aside(sentence: &Sentence, start: usize) -> usize {
    let gap = sentence.gap(start);
    let last = sentence.words.len().min(start + LONGEST_ASIDE);
    let close = || (start + 1..=last).find(|&at| sentence.gap(at).closes_bracket);
    if gap.opens_bracket && !gap.closes_bracket { close().unwrap_or(start) } else { start }
}
