//! Finds the names in a sentence. It goes by capitals and quotes, and by what a [`Lexicon`] knows of the same words
//! elsewhere: so it can tell "Trinidad and Tobago" from "France and Spain".

use std::ops::Range;

use super::census::Usage;
use super::key::{Key, Kind};
use super::lexicon::Lexicon;
use super::sentences::{Mark, Sentence, Word};
use super::spans::{self, Run};
use super::words::Role;
use crate::text::Case;

/// A name in a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    pub words: Range<usize>,
    /// Where its phrase starts: at "fresh" in "fresh pears".
    pub phrase_start: usize,
    pub key: Key,
    pub is_quoted: bool,
}

/// The names of one sentence.
#[derive(Default)]
pub(crate) struct Found {
    /// Those that head a phrase, in order. None overlaps another.
    pub heads: Vec<Name>,
    /// Those that only qualify a common noun: "copper" in "copper deposits", "Swiss" in "Swiss cheese".
    pub modifiers: Vec<Name>,
    proper: Vec<Name>,
    runs: Vec<Run>,
}

pub(super) struct Finder<'a> {
    pub lexicon: &'a Lexicon,
    pub sentence: &'a Sentence,
}

impl Finder<'_> {
    /// Replaces what was `found` with the proper names alone.
    pub fn find_proper(&self, found: &mut Found) {
        let (sentence, Found { heads, runs, modifiers, .. }) = (self.sentence, found);
        heads.clear();
        modifiers.clear();
        spans::find_runs(sentence, runs);
        let mut next = 0;
        while let Some(run) = runs.get(next).cloned() {
            if run.is_quoted {
                heads.push(self.title(run.words));
                next += 1;
                continue;
            }
            let (taken, words) = self.longest(&runs[next..]);
            if self.is_common_in_capitals(words.clone()) {
                next += taken;
            } else if self.has_false_start(words.clone()) {
                match (run.words.start + 1..run.words.end).find(|&at| sentence.words[at].stands_out()) {
                    Some(start) => runs[next].words.start = start,
                    None => next += 1,
                }
            } else {
                if words.len() > 1 || self.is_name_alone(words.start) {
                    heads.push(self.name(words, Kind::Proper));
                }
                next += taken;
            }
        }
    }

    /// Replaces what was `found` with the proper names and the common nouns.
    pub fn find_all(&self, found: &mut Found) {
        self.find_proper(found);
        let Found { heads, modifiers, proper, .. } = found;
        std::mem::swap(heads, proper);
        heads.clear();
        let mut proper = &proper[..];
        spans::for_each_noun_phrase(self.sentence, |phrase| {
            let (mut start, mut phrase_start) = (phrase.start, phrase.start);
            while start < phrase.end {
                while let Some(name) = proper.first().filter(|name| name.words.start < start) {
                    heads.push(name.clone());
                    (start, proper) = (start.max(name.words.end), &proper[1..]);
                    phrase_start = start;
                }
                let inside = proper.first().filter(|name| name.words.start == start);
                let Some(end) = self.noun_end(start..phrase.end, inside) else {
                    start += 1;
                    continue;
                };
                let nested = proper.partition_point(|name| name.words.end <= end);
                modifiers.extend_from_slice(&proper[..nested]);
                let noun = Name { phrase_start, ..self.name(start..end, Kind::Common) };
                // After a plural, the next word is a verb more often than not.
                if end == phrase.end || self.sentence.words[end - 1].lexeme.is_plural {
                    heads.push(noun);
                    phrase_start = end;
                } else {
                    modifiers.push(noun);
                }
                (start, proper) = (end, &proper[nested..]);
            }
        });
        heads.extend_from_slice(proper);
    }

    /// Where the longest common noun at the start of `words` ends. If a `proper` name starts there, it must be longer.
    fn noun_end(&self, words: Range<usize>, proper: Option<&Name>) -> Option<usize> {
        let (sentence, start) = (self.sentence, words.start);
        let shortest = proper.map_or(start, |name| name.words.end) + 1;
        let is_edge = |&end: &usize| end == words.end || sentence.gap(end).is(Mark::Space);
        let mut ends = (shortest..=words.end.min(start + spans::MOST_COMMON_WORDS)).rev().filter(is_edge);
        ends.find(|&end| match &sentence.words[start..end] {
            [word] => word.lexeme.length() > 1 && spans::is_nominal(sentence, start) && !word.gap.glues(),
            several => self.lexicon.slot(Key::of_words(several, Kind::Common)).is_some(),
        })
    }

    fn name(&self, words: Range<usize>, kind: Kind) -> Name {
        let key = Key::of_words(&self.sentence.words[words.clone()], kind);
        Name { phrase_start: words.start, words, key, is_quoted: false }
    }

    fn title(&self, words: Range<usize>) -> Name {
        let name = self.name(words, Kind::Title);
        let key = if self.lexicon.slot(name.key).is_some() { name.key } else { name.key.with(Kind::Proper) };
        Name { key, is_quoted: true, ..name }
    }

    fn usage(&self, words: Range<usize>) -> Usage {
        let key = Key::of_words(&self.sentence.words[words], Kind::Proper);
        self.lexicon.get(key).unwrap_or(Usage::once(key))
    }

    /// Whether `word` is mostly written small.
    fn is_ordinary(&self, word: &Word) -> bool {
        self.lexicon
            .get(Key::of_hash(word.lexeme.key(), Kind::Word))
            .is_some_and(|usage| usage.all > 2 * usage.inner)
    }

    /// Whether the capitalised word at `index` is a name with no other beside it.
    fn is_name_alone(&self, index: usize) -> bool {
        let word = &self.sentence.words[index];
        let is_small_word = matches!(
            word.lexeme.role,
            Role::Article | Role::Preposition | Role::Conjunction | Role::Function
        );
        match (word.case, word.lexeme.length()) {
            (_, 1) => {
                !word.is("i") && !word.is("a") && !word.gap.glues() && !self.sentence.gap(index + 1).glues()
            }
            // "US" is a name, but "THIS" and "BORING" are shouted.
            (Case::Upper, 2) => true,
            (Case::Upper, 4..) => !is_small_word && !self.is_ordinary(word),
            _ => !is_small_word,
        }
    }

    /// The longest name that starts with the first of `runs`, and how many of them it takes.
    fn longest(&self, runs: &[Run]) -> (usize, Range<usize>) {
        let Range { start, end } = runs[0].words;
        let mut lengths = (2..=spans::linked(self.sentence, runs)).rev();
        match lengths.find(|&length| self.are_one_name(&runs[..length])) {
            Some(length) => (length, start..runs[length - 1].words.end),
            None => (1, start..end + usize::from(self.keeps_tail(&runs[0]))),
        }
    }

    /// Runs are one name if they are often quoted as one, or if at every link the two sides are seldom seen
    /// apart. That is measured by the product of the shares that the whole has in each side.
    fn are_one_name(&self, runs: &[Run]) -> bool {
        let (start, end) = (runs[0].words.start, runs[runs.len() - 1].words.end);
        let whole = self.usage(start..end);
        let holds = |pair: &[Run]| {
            let (least_sentences, least_cohesion) = match &self.sentence.words[pair[0].words.end] {
                link if link.is("of") => (1, 0.0005),
                link if link.is("and") => (3, 0.15),
                link if link.is_possessive() => (2, 0.02),
                _ => (2, 0.1),
            };
            let share = |side| f64::from(whole.all) / f64::from(self.usage(side).all);
            whole.sentences() >= least_sentences
                && share(start..pair[0].words.end) * share(pair[1].words.start..end) >= least_cohesion
        };
        whole.quoted > whole.all / 10 || runs.windows(2).all(holds)
    }

    fn keeps_tail(&self, run: &Run) -> bool {
        if !spans::has_tail(self.sentence, run) {
            return false;
        }
        let whole = self.usage(run.words.start..run.words.end + 1);
        let is_number = self.sentence.role(run.words.end) == Some(Role::Number);
        let least_share = if is_number { 0.1 } else { 0.7 };
        is_number && whole.quoted > whole.all / 10
            || whole.sentences() >= 3
                && f64::from(whole.all) >= least_share * f64::from(self.usage(run.words.clone()).all)
    }

    /// Whether `words` are a common noun that has its capitals as a heading or an item of a menu: "Sweet Potatoes".
    fn is_common_in_capitals(&self, words: Range<usize>) -> bool {
        let is_more_often_small = |common: Usage| common.all > self.usage(words.clone()).inner;
        words.len() > 1
            && spans::is_opening(self.sentence, words.start)
            && self.sentence.role(words.start) == Some(Role::Content)
            && (self.lexicon.get(Key::of_words(&self.sentence.words[words.clone()], Kind::Common)))
                .is_some_and(is_more_often_small)
    }

    /// Whether the first of `words` has its capital only because it opens a sentence.
    fn has_false_start(&self, words: Range<usize>) -> bool {
        let (sentence, first) = (self.sentence, &self.sentence.words[words.start]);
        let is_spelt_on = words.len() > 1 && !sentence.gap(words.start + 1).is(Mark::Space);
        if !spans::is_opening(sentence, words.start) || first.case != Case::Title || is_spelt_on {
            return false;
        }
        let is_content = matches!(first.lexeme.role, Role::Content | Role::Modifier | Role::Particle);
        if first.lexeme.role == Role::Article {
            return true;
        } else if is_content && !self.is_ordinary(first) {
            return false;
        }
        let usage = self.usage(words.clone());
        let is_line = words.len() == sentence.words.len();
        let is_defined =
            sentence.is_any(words.end, &["is", "was"]) && sentence.is_any(words.end + 1, &["a", "an"]);
        match words.len() {
            // "Iron is a metal" speaks of iron, and "Bath is a city" of Bath.
            1 => !(is_defined && is_content && usage.inner > self.as_noun(first) / 8),
            _ => !(usage.inner > usage.all / 10 || is_content && (is_defined || is_line)),
        }
    }

    fn as_noun(&self, word: &Word) -> u32 {
        self.lexicon.get(Key::of_hash(word.lexeme.stem_key(), Kind::Common)).map_or(0, |usage| usage.all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names::Reader;
    use crate::query::testing::corpus_of;

    /// The names of one kind in `text`, in a corpus that also has `others`.
    fn names(kind: Kind, text: &str, others: &str) -> String {
        let (lexicon, _) = Lexicon::of(&corpus_of(&[text, others], 1000)).unwrap();
        let alone = corpus_of(&[text], 1000);
        let (shard, mut found, mut names) =
            (&alone.index().tables()[0].member(0), Found::default(), Vec::new());
        Reader::of_all(shard).for_each_sentence(
            shard.documents.at(1),
            &mut Sentence::default(),
            |sentence| {
                Finder { lexicon: &lexicon, sentence }.find_all(&mut found);
                let wanted = found.heads.iter().filter(|name| name.key.kind() == kind);
                names.extend(
                    wanted.map(|name| crate::names::spelling(&shard.stream, sentence.positions(&name.words))),
                );
            },
        );
        names.join("|")
    }

    #[test]
    fn proper_names_are_whole() {
        let others = "We saw \"Gone with the Wind\" twice. He left Trinidad and Tobago. She flew to Trinidad and Tobago \
            at noon. Ships from Trinidad and Tobago came. Oil in Trinidad and Tobago is cheap. Many tourists came. \
            Few tourists swim in a lake, but we swam in Lake Victoria. The lake is warm.";
        for (text, expected) in [
            (
                "Gone with the Wind ran in Rio de Janeiro and St. Louis.",
                "Gone with the Wind|Rio de Janeiro|St. Louis",
            ),
            ("In France and Spain, as in Trinidad and Tobago, I rest.", "France|Spain|Trinidad and Tobago"),
            ("Tourists like Aix-en-Provence. THIS is Oslo's US-made ferry.", "Aix-en-Provence|Oslo|US"),
            ("The Hague liked \"Up\", but not \"Stop the noise now\".", "Hague|Up|Stop"),
            ("I write C, C++, Go and R for the San Francisco 49ers.", "C|C++|Go|R|San Francisco 49ers"),
            (
                "A-ha met Lupita Nyong’o at Arsenal F.C. In May they left.",
                "A-ha|Lupita Nyong’o|Arsenal F.C.|May",
            ),
            ("Lake Victoria is far from A.C. Milan.", "Lake Victoria|A.C. Milan"),
        ] {
            assert_eq!(names(Kind::Proper, text, others), expected);
        }
    }

    #[test]
    fn common_nouns_are_as_long_as_the_corpus_makes_them() {
        let others = "He has yellow fever or Parkinson's disease. Is it yellow fever, or Parkinson's disease? \
            Neither Parkinson's disease nor yellow fever is rare. We fear Parkinson's disease and yellow fever.";
        for (text, expected) in [
            (
                "They treated yellow fever, Parkinson's disease and a dry cough.",
                "yellow fever|Parkinson's disease|cough",
            ),
            ("He saw a van with the saw, and Vincent van Gogh.", "van|saw"),
            ("All cherries need it.", "cherries|need"),
        ] {
            assert_eq!(names(Kind::Common, text, others), expected);
        }
    }
}
