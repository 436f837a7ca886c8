//! The stretches of a sentence that could be names, before any count is known.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::sentences::{Mark, Sentence, Word, typed_words};
use super::words::{Letters, Role, mix, word_key};
use crate::text::Case;

/// The most words in a proper name.
const MOST_WORDS: usize = 12;
/// The most words in a common noun phrase.
const MOST_COMMON_WORDS: usize = 4;
/// The most runs of capitals in one name: "Harry Potter and the Prisoner of Azkaban" has three.
const MOST_RUNS: usize = 4;
/// So many of the lowest bits of a key are zero, and free for other uses.
pub(super) const FREE_BITS: u32 = 8;

/// How the members of a class are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// With capitals: "Rio de Janeiro".
    Proper,
    /// Mostly without: "yellow fever".
    Common,
}

impl Kind {
    /// What the spellings of a name share: letter case, accents, spaces, punctuation, "and" for "&" and a leading
    /// article do not count, nor does the number of a common noun.
    pub(super) fn key(self, words: &[Word]) -> u64 {
        let has_article =
            words.len() > 1 && words[0].entry.role == Role::Article && words[1].gap.is(Mark::Space);
        let Some((last, others)) = words[usize::from(has_article)..].split_last() else { return 0 };
        let is_noun = self == Self::Common && last.case != Case::Upper;
        let others = others.iter().filter(|word| word.entry.key() != word_key("and"));
        let letters = others.fold(Letters::default(), |letters, word| letters.then(word.entry.letters));
        mix(0, letters.then(if is_noun { last.entry.singular } else { last.entry.letters }).hash) << FREE_BITS
    }

    /// The key of a name that is given as text.
    pub fn key_of(self, name: &str) -> u64 {
        self.key(&typed_words(name))
    }
}

/// A run of capitalised words, or a whole title in quotes.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub words: Range<usize>,
    pub is_quoted: bool,
}

/// Replaces `runs` with those of `sentence`.
pub(super) fn find_runs(sentence: &Sentence, runs: &mut Vec<Run>) {
    runs.clear();
    let mut start = 0;
    while let Some(word) = sentence.words.get(start) {
        let title = if word.gap.opens_quote { title_end(sentence, start) } else { None };
        match title.or_else(|| word.has_capital().then(|| run_end(&sentence.words, start))) {
            Some(end) => {
                if end - start <= MOST_WORDS {
                    runs.push(Run { words: start..end, is_quoted: title.is_some() });
                }
                start = end;
            }
            None => start += 1,
        }
    }
}

/// Where the quotation that opens at `start` ends, if it is written as titles are.
fn title_end(sentence: &Sentence, start: usize) -> Option<usize> {
    let end = (start + 1..=sentence.words.len().min(start + MOST_WORDS))
        .find(|&end| sentence.gap(end).closes_quote)?;
    let words = &sentence.words[start..end];
    let may_be_small =
        |word: &Word| !matches!(word.entry.role, Role::Content | Role::Modifier) || word.gap.is(Mark::Hyphen);
    let stands_out = |word: &Word| word.has_capital() || word.entry.role == Role::Number;
    let last = &words[words.len() - 1];
    (stands_out(&words[0])
        && (stands_out(last) || !last.gap.is(Mark::Space))
        && words.iter().any(Word::has_capital)
        && words.iter().all(|word| word.has_capital() || may_be_small(word)))
    .then_some(end)
}

fn run_end(words: &[Word], start: usize) -> usize {
    let mut end = start + 1;
    for (index, word) in words.iter().enumerate().skip(end) {
        let is_joined = [Mark::Space, Mark::Hyphen, Mark::Stop, Mark::Ampersand].iter().any(|&mark| word.gap.is(mark))
            // "O'Neill" and "d'Ivoire", but not "Rogers' Oklahoma".
            || word.gap.is(Mark::Apostrophe) && words[index - 1].entry.length() <= 2;
        let is_hyphenated =
            word.gap.is(Mark::Hyphen) && words.get(index + 1).is_some_and(|next| next.gap.is(Mark::Hyphen));
        if !is_joined || index > end + 2 {
            break;
        } else if word.has_capital() {
            end = index + 1;
        } else if !(word.entry.role == Role::Particle
            || is_hyphenated
            || word.entry.key() == word_key("upon"))
        {
            break;
        }
    }
    end
}

/// Whether the word at `index` would have a capital even if it were no name.
pub(super) fn is_opening(sentence: &Sentence, index: usize) -> bool {
    let gap = sentence.gap(index);
    index == 0 || gap.opens_quote || matches!(gap.mark, Mark::Colon | Mark::Other)
}

/// How many of `runs`, from the first on, have only small words between them, so that they could be one name.
pub(super) fn linked(sentence: &Sentence, runs: &[Run]) -> usize {
    let is_link = |word: &Word| match word.entry.role {
        Role::Article | Role::Preposition => is_spaced(word),
        Role::Conjunction => word.entry.key() == word_key("and") && is_spaced(word),
        _ => is_possessive(word),
    };
    let are_linked = |pair: &&[Run]| {
        let between = &sentence.words[pair[0].words.end..pair[1].words.start];
        !pair[0].is_quoted
            && !pair[1].is_quoted
            && (1..=2).contains(&between.len())
            && between.iter().all(is_link)
            && sentence.gap(pair[1].words.start).is(Mark::Space)
            && pair[1].words.end - runs[0].words.start <= MOST_WORDS
    };
    1 + runs.windows(2).take(MOST_RUNS - 1).take_while(are_linked).count()
}

fn is_spaced(word: &Word) -> bool {
    word.gap.is(Mark::Space) || word.gap.is(Mark::Apostrophe)
}

/// Whether `word` is the "s" of a possessive.
pub(crate) fn is_possessive(word: &Word) -> bool {
    word.entry.key() == word_key("s") && word.gap.mark == Mark::Apostrophe
}

/// Whether the word after `run` could be the end of its name: "Apollo 13", "Ban Ki-moon", "McDonald's".
pub(super) fn has_tail(sentence: &Sentence, run: &Run) -> bool {
    !run.is_quoted
        && sentence.words.get(run.words.end).is_some_and(|word| {
            word.gap.is(Mark::Hyphen)
                || is_possessive(word)
                || word.entry.role == Role::Number && word.gap.is(Mark::Space)
        })
}

/// Calls `visit` with each short stretch of nouns and adjectives that has other words or punctuation around it.
pub(super) fn for_each_noun_phrase(sentence: &Sentence, mut visit: impl FnMut(Range<usize>)) {
    let words = &sentence.words;
    let mut start = 0;
    while start < words.len() {
        if words[start].entry.role != Role::Content {
            start += 1;
            continue;
        }
        let mut end = start + 1;
        for (index, word) in words.iter().enumerate().skip(end) {
            let is_content = word.entry.role == Role::Content;
            if word.gap.is(Mark::Hyphen) || is_content && word.gap.is(Mark::Space) {
                end = index + 1;
            } else if !(is_possessive(word) && words[index - 1].has_capital()) {
                // The possessive of a name goes on: "Parkinson's disease".
                break;
            }
        }
        if end - start <= MOST_COMMON_WORDS && (end - start > 1 || words[start].entry.length() > 1) {
            visit(start..end);
        }
        start = end;
    }
}
