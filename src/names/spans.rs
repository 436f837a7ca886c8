//! The stretches of a sentence that could be names, before any count is known.

use std::ops::Range;

use super::sentences::{Mark, Sentence, Word};
use super::words::Role;

/// The most words in a proper name.
pub(crate) const MOST_WORDS: usize = 12;
/// The most words in a common noun.
pub(super) const MOST_COMMON_WORDS: usize = 4;
/// The most runs of capitals in one name: "Harry Potter and the Prisoner of Azkaban" has three.
const MOST_RUNS: usize = 4;
/// After an apostrophe, these are words of their own.
const CLITICS: [&str; 7] = ["s", "t", "ll", "ve", "re", "d", "m"];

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
        match title.or_else(|| starts_run(&sentence.words[start..]).then(|| run_end(&sentence.words, start)))
        {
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

/// A particle that is glued to a capital starts one too: "al-Qaeda", "d'Artagnan".
#[inline]
pub(super) fn starts_run(words: &[Word]) -> bool {
    words[0].stands_out()
        || words[0].lexeme.role == Role::Particle
            && words.get(1).is_some_and(|next| next.gap.glues() && next.has_capital())
}

/// Where the quotation that opens at `start` ends, if it is written as titles are.
fn title_end(sentence: &Sentence, start: usize) -> Option<usize> {
    let end = (start + 1..=sentence.words.len().min(start + MOST_WORDS))
        .find(|&end| sentence.gap(end).closes_quote)?;
    let words = &sentence.words[start..end];
    let may_be_small =
        |word: &Word| !matches!(word.lexeme.role, Role::Content | Role::Modifier) || word.gap.glues();
    let may_be_edge = |word: &Word| word.stands_out() || word.lexeme.role == Role::Number;
    let last = &words[words.len() - 1];
    (may_be_edge(&words[0])
        && (may_be_edge(last) || !last.gap.is(Mark::Space))
        && words.iter().any(Word::has_capital)
        && words.iter().all(|word| word.has_capital() || may_be_small(word)))
    .then_some(end)
}

fn run_end(words: &[Word], start: usize) -> usize {
    let mut end = start + 1;
    for (index, word) in words.iter().enumerate().skip(end) {
        if !joins(word) || index > end + 2 {
            break;
        } else if word.stands_out() || index == end && is_inseparable(&words[start..index], word) {
            end = index + 1;
        } else if !may_stand_inside(&words[index..]) {
            break;
        }
    }
    end
}

/// Whether the gap before `word` is one that names have inside.
fn joins(word: &Word) -> bool {
    word.gap.is(Mark::Space)
        || word.gap.glues()
        || word.gap.is(Mark::Ampersand)
        || word.gap.is(Mark::Stop) && !opens_after_abbreviation(word)
}

/// The stop of "F.C." is no break, but a small word after it has opened a sentence.
fn opens_after_abbreviation(word: &Word) -> bool {
    word.gap.mark == Mark::Stop
        && word.lexeme.length() > 1
        && matches!(word.lexeme.role, Role::Article | Role::Preposition | Role::Function)
}

/// Whether a small `word` belongs to the words `before` it whatever the corpus says: "Nyong’o", "A-ha".
fn is_inseparable(before: &[Word], word: &Word) -> bool {
    let is_letter = matches!(before, [only] if only.lexeme.length() == 1);
    word.gap.is(Mark::Apostrophe) && !CLITICS.iter().any(|clitic| word.is(clitic))
        || word.gap.is(Mark::Hyphen) && is_letter
}

/// Whether the first of `words`, which is small, can stand between capitals: "Rio de Janeiro", "Stoke-on-Trent".
fn may_stand_inside(words: &[Word]) -> bool {
    let is_hyphenated = words.len() > 1 && words[..2].iter().all(|word| word.gap.is(Mark::Hyphen));
    let is_particle = words[0].lexeme.role == Role::Particle && !words[0].gap.is(Mark::Apostrophe);
    is_particle || is_hyphenated || words[0].is("upon")
}

/// Whether the word at `index` would have a capital even if it were no name.
#[inline]
pub(crate) fn is_opening(sentence: &Sentence, index: usize) -> bool {
    let gap = sentence.gap(index);
    index == 0 && !sentence.is_continued
        || gap.opens_quote
        || matches!(gap.mark, Mark::Colon | Mark::Other)
        || sentence.words.get(index).is_some_and(opens_after_abbreviation)
}

/// How many of `runs`, from the first on, have only small words between them, so that they could be one name.
pub(super) fn linked(sentence: &Sentence, runs: &[Run]) -> usize {
    let is_link = |word: &Word| match word.lexeme.role {
        Role::Article | Role::Preposition => word.gap.is(Mark::Space) || word.gap.is(Mark::Quote),
        Role::Conjunction => word.is("and") && word.gap.is(Mark::Space),
        _ => word.is_possessive(),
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

/// Whether the word after `run` could be the end of its name: "Apollo 13", "Ban Ki-moon", "McDonald's".
pub(super) fn has_tail(sentence: &Sentence, run: &Run) -> bool {
    !run.is_quoted
        && sentence.words.get(run.words.end).is_some_and(|word| {
            word.gap.is(Mark::Hyphen)
                || word.is_possessive()
                || word.lexeme.role == Role::Number && word.gap.is(Mark::Space)
        })
}

/// Whether the word at `index` can be a noun or an adjective there.
#[inline]
pub(super) fn is_nominal(sentence: &Sentence, index: usize) -> bool {
    match sentence.role(index) {
        Some(Role::Content) => true,
        Some(Role::Verb | Role::Particle | Role::Modifier) => is_noun_by_place(sentence, index),
        _ => false,
    }
}

/// Whether the word at `index` ends a phrase that an article or a list has begun: "a van", "drills, saw and axe".
fn is_noun_by_place(sentence: &Sentence, index: usize) -> bool {
    let (word, next) = (&sentence.words[index], sentence.words.get(index + 1));
    let is_spaced = next.is_some_and(|next| next.gap.is(Mark::Space));
    let before = sentence.role(index.wrapping_sub(1)).filter(|_| word.gap.is(Mark::Space));
    let ends_item = !is_spaced || sentence.role(index + 1) == Some(Role::Conjunction);
    let is_item = word.gap.is(Mark::Comma) || sentence.is_any(index.wrapping_sub(1), &["as", "including"]);
    let goes_on = next.is_some_and(|next| next.gap.glues() || is_spaced && next.has_capital());
    let qualifies = is_spaced && matches!(sentence.role(index + 1), Some(Role::Content | Role::Modifier));
    let is_noun = match before {
        Some(Role::Article) => !qualifies || word.lexeme.role == Role::Particle,
        _ => {
            ends_item && word.lexeme.role != Role::Modifier && (is_item || before == Some(Role::Conjunction))
        }
    };
    is_noun && !goes_on && word.lexeme.length() > 2
}

/// Calls `visit` with each stretch of nouns and adjectives that has other words or punctuation around it. Its capitals
/// come first, but for a last letter: "Parkinson's disease", "vitamin C".
#[inline]
pub(super) fn for_each_noun_phrase(sentence: &Sentence, mut visit: impl FnMut(Range<usize>)) {
    let words = &sentence.words;
    let mut start = 0;
    while start < words.len() {
        if !is_nominal(sentence, start) && !sentence.gap(start + 1).is(Mark::Hyphen) {
            start += 1;
            continue;
        }
        let mut end = start + 1;
        for (index, word) in words.iter().enumerate().skip(end) {
            let is_next_name =
                word.has_capital() && !words[index - 1].has_capital() && word.lexeme.length() > 1;
            let is_content = word.lexeme.role == Role::Content && word.gap.is(Mark::Space);
            if word.gap.is(Mark::Hyphen) || is_content && !is_next_name {
                end = index + 1;
            } else if !(word.is_possessive() && words[index - 1].has_capital()) {
                break;
            }
        }
        if words[start].lexeme.role != Role::Number {
            visit(start..end);
        }
        start = end;
    }
}
