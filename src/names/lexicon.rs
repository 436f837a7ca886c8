//! Finds the names in a sentence, by what the whole corpus does with the same words.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::census::{Census, Counted, Tally};
use super::sentences::{Mark, Sentence};
use super::spans::{self, Kind, Run};
use super::words::{Role, word_key};
use crate::Result;
use crate::query::Corpus;
use crate::text::Case;

/// Only the commonest stretches are kept, so that a request has a bounded size.
const MOST_STRETCHES: usize = 3_000_000;
/// Marks the key of a title in quotes whose words mostly mean something else: the film "Chicago".
const TITLE_SENSE: u64 = 1;

/// A name in a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    pub words: Range<usize>,
    /// The same for all its spellings, in every shard.
    pub key: u64,
    pub is_quoted: bool,
}

/// The keys of both senses that the name with this key may have.
pub(crate) fn senses(key: u64) -> [u64; 2] {
    [key & !TITLE_SENSE, key | TITLE_SENSE]
}

/// The counts by which names are told from their fragments, and from two names side by side.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Lexicon {
    kind: Kind,
    tallies: FxHashMap<u64, Tally>,
    /// The words that are mostly written small.
    ordinary: FxHashSet<u64>,
}

/// What a corpus holds.
pub(crate) struct Inventory {
    pub lexicon: Lexicon,
    /// The key of each likely name, with a bound on its mentions, commonest first.
    pub names: Vec<(u64, u32)>,
    /// The key of each word, commonest first.
    pub words: Vec<u64>,
}

impl Inventory {
    /// Reads the whole corpus.
    pub fn of(corpus: &Corpus, kind: Kind) -> Result<Self> {
        let Counted { mut stretches, mut words } = corpus.ask(&Census(kind))?;
        // Words meet by chance more often than capitals do.
        let least = if kind == Kind::Proper { 2 } else { 3 };
        stretches.retain(|(_, tally)| tally.all >= least || tally.quoted > 0);
        stretches
            .par_sort_unstable_by_key(|&(key, tally)| (Reverse(tally.sentences()), Reverse(tally.all), key));
        stretches.truncate(MOST_STRETCHES);
        let mut names = Vec::new();
        for &(key, tally) in &stretches {
            names.push((key, tally.all));
            names.extend(has_title_sense(tally).then_some((key | TITLE_SENSE, tally.quoted)));
        }
        let mut lexicon = Lexicon { kind, tallies: FxHashMap::default(), ordinary: FxHashSet::default() };
        if kind == Kind::Proper {
            lexicon.tallies = stretches.into_iter().collect();
            lexicon.ordinary =
                words.iter().filter(|(_, cases)| cases.small > cases.capital).map(|word| word.0).collect();
        }
        words.par_sort_unstable_by_key(|&(key, cases)| (Reverse(cases.small + cases.capital), key));
        Ok(Self { lexicon, names, words: words.into_iter().map(|word| word.0).collect() })
    }
}

fn has_title_sense(tally: Tally) -> bool {
    tally.quoted > 0 && tally.quoted < tally.all / 4
}

impl Lexicon {
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Replaces `names` with those of `sentence`, in order. None overlaps another.
    pub fn find(&self, sentence: &Sentence, names: &mut Vec<Name>) {
        names.clear();
        let mut offer = |words: Range<usize>, is_quoted| {
            let key = self.kind.key(&sentence.words[words.clone()]);
            let is_apart = is_quoted && self.tallies.get(&key).is_some_and(|&tally| has_title_sense(tally));
            names.push(Name { words, key: if is_apart { key | TITLE_SENSE } else { key }, is_quoted });
        };
        if self.kind == Kind::Common {
            return spans::for_each_noun_phrase(sentence, |words| offer(words, false));
        }
        let mut runs = Vec::new();
        spans::find_runs(sentence, &mut runs);
        let mut next = 0;
        while let Some(run) = runs.get(next).cloned() {
            if run.is_quoted {
                offer(run.words, true);
                next += 1;
                continue;
            }
            let (taken, words) = self.longest(sentence, &runs[next..]);
            if self.has_false_start(sentence, words.clone()) {
                let rest = (run.words.start + 1..run.words.end).find(|&at| sentence.words[at].has_capital());
                match rest {
                    Some(start) => runs[next].words.start = start,
                    None => next += 1,
                }
                continue;
            }
            let first = &sentence.words[words.start];
            let is_small_word = !matches!(first.entry.role, Role::Content | Role::Modifier | Role::Number);
            let is_noise = match (first.case, first.entry.length()) {
                (_, 1) => true,
                // "US" is a name, but "THIS" and "BORING" are shouted.
                (Case::Upper, 2) => false,
                (Case::Upper, 4..) => is_small_word || self.ordinary.contains(&first.entry.key()),
                _ => is_small_word,
            };
            if words.len() > 1 || !is_noise {
                offer(words, false);
            }
            next += taken;
        }
    }

    fn tally(&self, sentence: &Sentence, words: Range<usize>) -> Tally {
        self.tallies.get(&self.kind.key(&sentence.words[words])).copied().unwrap_or(Tally::ONCE)
    }

    /// The longest name that starts with the first of `runs`, and how many of them it takes.
    fn longest(&self, sentence: &Sentence, runs: &[Run]) -> (usize, Range<usize>) {
        let Range { start, end } = runs[0].words;
        let mut lengths = (2..=spans::linked(sentence, runs)).rev();
        match lengths.find(|&length| self.are_one_name(sentence, &runs[..length])) {
            Some(length) => (length, start..runs[length - 1].words.end),
            None => (1, start..end + usize::from(self.keeps_tail(sentence, &runs[0]))),
        }
    }

    /// Runs are one name if they are often quoted as one, or if at every link the two sides are seldom seen
    /// apart. That is measured by the product of the shares that the whole has in each side.
    fn are_one_name(&self, sentence: &Sentence, runs: &[Run]) -> bool {
        let (start, end) = (runs[0].words.start, runs[runs.len() - 1].words.end);
        let whole = self.tally(sentence, start..end);
        let holds = |pair: &[Run]| {
            let (least_sentences, least_cohesion) = match sentence.key(pair[0].words.end) {
                key if key == word_key("of") => (1, 0.002),
                key if key == word_key("and") => (3, 0.15),
                _ => (2, 0.1),
            };
            let share = |side| f64::from(whole.all) / f64::from(self.tally(sentence, side).all);
            whole.sentences() >= least_sentences
                && share(start..pair[0].words.end) * share(pair[1].words.start..end) >= least_cohesion
        };
        whole.quoted > whole.all / 10 || runs.windows(2).all(holds)
    }

    fn keeps_tail(&self, sentence: &Sentence, run: &Run) -> bool {
        if !spans::has_tail(sentence, run) {
            return false;
        }
        let whole = self.tally(sentence, run.words.start..run.words.end + 1);
        let is_number = sentence.role(run.words.end) == Some(Role::Number);
        let least_share = if is_number { 0.1 } else { 0.7 };
        is_number && whole.quoted > whole.all / 10
            || whole.sentences() >= 3
                && f64::from(whole.all)
                    >= least_share * f64::from(self.tally(sentence, run.words.clone()).all)
    }

    /// Whether the first of `words` has its capital only because it opens a sentence.
    fn has_false_start(&self, sentence: &Sentence, words: Range<usize>) -> bool {
        let first = &sentence.words[words.start];
        if !spans::is_opening(sentence, words.start) || first.case != Case::Title {
            return false;
        }
        let is_content = matches!(first.entry.role, Role::Content | Role::Modifier | Role::Particle);
        if first.entry.role == Role::Article {
            return sentence.gap(words.start + 1).is(Mark::Space);
        } else if is_content && !self.ordinary.contains(&first.entry.key()) {
            return false;
        }
        let is_defined = [word_key("is"), word_key("was")].contains(&sentence.key(words.end))
            && [word_key("a"), word_key("an")].contains(&sentence.key(words.end + 1));
        let is_known = words.len() > 1 && {
            let tally = self.tally(sentence, words);
            tally.inner > tally.all / 10
        };
        !(is_known || is_defined && is_content)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names::Reader;
    use crate::query::testing::corpus_of;

    /// The names in `text`, in a corpus that also has `others`.
    fn names(kind: Kind, text: &str, others: &str) -> String {
        let lexicon = Inventory::of(&corpus_of(&[text, others], 1000), kind).unwrap().lexicon;
        let alone = corpus_of(&[text], 1000);
        let (table, mut names, mut found) = (&alone.index().shards()[0].table, Vec::new(), Vec::new());
        Reader::new(table).for_each_sentence(0, &mut Sentence::default(), |sentence| {
            lexicon.find(sentence, &mut names);
            let at = |index: usize| sentence.start + index as u32;
            found
                .extend(names.iter().map(|name| table.stream.text(at(name.words.start)..at(name.words.end))));
        });
        found.join("|")
    }

    #[test]
    fn proper_names_are_whole() {
        let others = "We saw \"Gone with the Wind\" twice. He left Trinidad and Tobago. She flew to Trinidad and Tobago \
            at noon. Ships from Trinidad and Tobago came. Oil in Trinidad and Tobago is cheap. Many tourists came.";
        for (text, expected) in [
            (
                "Gone with the Wind ran in Rio de Janeiro and St. Louis.",
                "Gone with the Wind|Rio de Janeiro|St. Louis",
            ),
            ("In France and Spain, as in Trinidad and Tobago, I rest.", "France|Spain|Trinidad and Tobago"),
            ("Tourists like Aix-en-Provence. THIS is Oslo's US-made ferry.", "Aix-en-Provence|Oslo|US"),
            ("The Hague liked \"Up\", but not \"Stop the noise now\".", "Hague|Up|Stop"),
        ] {
            assert_eq!(names(Kind::Proper, text, others), expected);
        }
    }

    #[test]
    fn common_nouns_lie_between_small_words() {
        let text = "They treated yellow fever, Parkinson's disease and the child's cough.";
        assert_eq!(names(Kind::Common, text, "none"), "yellow fever|Parkinson's disease|child|cough");
    }

    #[test]
    fn spellings_share_a_key() {
        for (one, other) in [
            ("São Paulo", "SAO PAULO"),
            ("The Spider-Man", "Spiderman"),
            ("U.S.", "US"),
            ("Ma & Pa", "Ma and Pa"),
        ] {
            assert_eq!(Kind::Proper.key_of(one), Kind::Proper.key_of(other), "{one}");
        }
        assert_eq!(Kind::Common.key_of("sour cherries"), Kind::Common.key_of("sour cherry"));
        assert_ne!(Kind::Common.key_of("AIDS"), Kind::Common.key_of("aid"));
        assert_ne!(Kind::Proper.key_of("Aliens"), Kind::Proper.key_of("Alien"));
    }
}
