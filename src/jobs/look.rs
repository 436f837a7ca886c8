//! The tables that show what the text says: `fill`, `phrases`, `locate`, `overlap` and `search`.

use std::num::NonZeroUsize;

use indicatif::HumanCount;

use super::phrases::{warn_of_unknown_sites, warn_of_wordless};
use super::{Phrases, counted, hints};
use crate::Result;
use crate::names::{self, FillOptions};
use crate::progress::{Amount, Progress};
use crate::query::{Corpus, Hit, LocateOptions, PhraseCount, PhraseOptions, PhraseOrder};
use crate::report::Cell::{Decimal, Empty, Integer, Text};
use crate::report::RowSink;
use crate::text::{self, Pattern, Wildcards};

/// What stands in the slot of `pattern`, commonest first, in up to `limit` rows.
pub fn fill(
    corpus: &Corpus,
    pattern: &Pattern,
    options: &FillOptions,
    limit: Option<usize>,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    hints::for_pattern(pattern, options.filter.matching, progress);
    progress.stage("Reading the slot", Amount::Unknown);
    let fillers = names::fill(corpus, pattern, options)?;
    warn_of_unknown_sites(corpus, &options.filter, progress);
    let shown = fillers.len().min(limit.unwrap_or(usize::MAX));
    if shown < fillers.len() {
        progress
            .note(&format!("these are the commonest {shown} of {}", counted(fillers.len() as u64, "filler")));
    }
    sink.columns(&["instance", "documents", "occurrences"])?;
    sink.rows(shown, &|row, add| {
        let filler = &fillers[row];
        add(&[Text(&filler.instance), Integer(filler.count.documents), Integer(filler.count.occurrences)]);
    })
}

/// The phrases that fit `pattern`. With no `limit`, a person is shown a screenful, and a program as many as can be.
pub fn wildcard_phrases(
    corpus: &Corpus,
    pattern: &Wildcards,
    options: PhraseOptions,
    limit: Option<usize>,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    const SCREENFUL: usize = 40;
    hints::for_wildcards(pattern, progress);
    progress.stage("Listing phrases", Amount::Unknown);
    let default = if sink.is_for_reading() { SCREENFUL } else { PhraseOptions::MOST };
    let options = PhraseOptions { limit: limit.unwrap_or(default), ..options };
    let (rows, has_more) = corpus.phrases(pattern, &options)?;
    warn_of_unknown_sites(corpus, &options.filter, progress);
    let first = format!("the list stops after {}", counted(rows.len() as u64, "phrase"));
    match (has_more, limit) {
        (true, None) if default == PhraseOptions::MOST => {
            progress.warn(&format!("{first}, which is the most that can be listed"))
        }
        (true, _) => progress.note(&format!("{first}. A higher --limit lists more")),
        (false, _) if rows.is_empty() => progress.note("no phrase fits"),
        (false, _) => {}
    }
    let shown = if options.order == PhraseOrder::Pmi { 4 } else { 3 };
    sink.columns(&["phrase", "documents", "occurrences", "pmi"][..shown])?;
    sink.rows(rows.len(), &|row, add| {
        let PhraseCount { phrase, count, pmi } = &rows[row];
        let pmi = Decimal(pmi.unwrap_or_default(), 6);
        add(&[Text(phrase), Integer(count.documents), Integer(count.occurrences), pmi][..shown]);
    })
}

/// A row for each longest stretch of `passages` that the corpus has. A passage with no id has its number.
pub fn overlap(
    corpus: &Corpus,
    passages: &Phrases,
    min_words: NonZeroUsize,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    const AT_A_TIME: usize = 1 << 16;
    let (texts, mut copied) = (&passages.texts, 0);
    progress.stage("Looking for copies", Amount::Steps(texts.len() as u64));
    let all = ["id", "start", "words", "span", "documents", "url", "source", "record"];
    let shown = if sink.is_for_reading() { 6 } else { all.len() };
    text::check_lengths(texts)?;
    sink.columns(&all[..shown])?;
    for (step, some) in texts.chunks(AT_A_TIME).enumerate() {
        progress.checkpoint()?;
        let spans = corpus.spans(some, min_words)?;
        copied += spans.chunk_by(|one, other| one.passage == other.passage).count() as u64;
        sink.rows(spans.len(), &|row, add| {
            let (span, number) = (&spans[row], step * AT_A_TIME + spans[row].passage);
            add(&[
                passages.ids.map_or(Integer(number as u64 + 1), |ids| Text(&ids[number])),
                Integer(span.start as u64 + 1),
                Integer(span.words as u64),
                Text(span.text),
                Integer(span.documents),
                Text(&span.url),
                Text(&span.source),
                Integer(span.record),
            ][..shown]);
        })?;
        progress.advance(some.len() as u64);
    }
    let short =
        texts.iter().filter(|text| text::words(text).nth(min_words.get() - 1).is_none()).count() as u64;
    if short > 0 {
        let short = counted(short, "passage");
        progress.warn(&format!(
            "{short} with fewer than {min_words} words could not be checked. Lower --min-words"
        ));
    }
    let all = counted(texts.len() as u64, "passage");
    progress.note(&format!("the corpus has {min_words} words in a row from {} of {all}", HumanCount(copied)));
    Ok(())
}

/// A row for each hit of `phrases`, which may be patterns with `wildcards`. With a limit, the column `sample_of` marks
/// the rows that are a sample.
pub fn locate(
    corpus: &Corpus,
    phrases: &Phrases,
    wildcards: bool,
    options: &LocateOptions,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let patterns = phrases.texts.iter().filter(|_| wildcards).map(|pattern| pattern.parse());
    let patterns: Vec<Wildcards> = patterns.collect::<Result<_>>()?;
    patterns.iter().take(1).for_each(|pattern| hints::for_wildcards(pattern, progress));
    if !wildcards {
        warn_of_wordless(phrases.texts.iter().copied(), progress);
        hints::for_phrases(phrases, options.filter.matching, progress);
    }
    let all = ["id", "phrase", "url", "source", "record", "left", "match", "right", "sample_of"];
    let is_wanted =
        |&column: &usize| (column > 0 || phrases.ids.is_some()) && (column < 8 || options.limit.is_some());
    let shown: Vec<usize> = match sink.is_for_reading() {
        true => [0, 5, 6, 7, 2].into_iter().filter(is_wanted).collect(),
        false => (0..all.len()).filter(is_wanted).collect(),
    };
    sink.columns(&shown.iter().map(|&column| all[column]).collect::<Vec<_>>())?;
    let visit = |hit: Hit| {
        progress.checkpoint()?;
        let cells = [
            phrases.id(hit.phrase),
            Text(phrases.texts[hit.phrase]),
            Text(hit.url),
            Text(hit.source),
            Integer(hit.record),
            Text(&hit.left),
            Text(&hit.matched),
            Text(&hit.right),
            hit.sample_of.map_or(Empty, Integer),
        ];
        let mut row = cells;
        row.iter_mut().zip(&shown).for_each(|(cell, &column)| *cell = cells[column]);
        sink.row(&row[..shown.len()])
    };
    let located = match wildcards {
        true => corpus.locate_wildcards(&patterns, options, visit)?,
        false => corpus.locate(&phrases.texts, options, visit)?,
    };
    warn_of_unknown_sites(corpus, &options.filter, progress);
    if located.listed < located.total {
        progress.warn(&format!(
            "this is a random sample of {} from {}",
            located.listed,
            counted(located.total, "hit")
        ));
    }
    Ok(())
}

/// The best `limit` documents for `query`, each with its best passage.
pub fn search(
    corpus: &Corpus,
    query: &str,
    limit: usize,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let (passages, total) = corpus.search(query, limit)?;
    progress.note(&match total {
        0 => "no document matches".to_owned(),
        _ if total > passages.len() as u64 => {
            format!("these are the best {} of {}", passages.len(), counted(total, "document"))
        }
        _ => format!("found {}", counted(total, "document")),
    });
    let shown = if sink.is_for_reading() { 4 } else { 6 };
    sink.columns(&["rank", "score", "url", "passage", "source", "record"][..shown])?;
    sink.rows(passages.len(), &|row, add| {
        let found = &passages[row];
        let rank = Integer(row as u64 + 1);
        add(&[
            rank,
            Decimal(found.score, 3),
            Text(&found.url),
            Text(&found.text),
            Text(&found.source),
            Integer(found.record),
        ][..shown]);
    })
}
