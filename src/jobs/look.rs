//! The tables that show what the text says: `fill`, `locate` and `search`.

use super::phrases::{warn_of_unknown_sites, warn_of_wordless};
use super::{Phrases, counted, hints};
use crate::Result;
use crate::names::{self, FillOptions};
use crate::progress::{Amount, Progress};
use crate::query::{Corpus, LocateOptions};
use crate::report::Cell::{Decimal, Empty, Integer, Text};
use crate::report::RowSink;
use crate::text::Pattern;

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

/// A row for each hit of `phrases`. With a limit, the column `sample_of` marks the rows that are a sample.
pub fn locate(
    corpus: &Corpus,
    phrases: &Phrases,
    options: &LocateOptions,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    warn_of_wordless(phrases.texts.iter().copied(), progress);
    hints::for_phrases(phrases, options.filter.matching, progress);
    let all = ["id", "phrase", "url", "source", "record", "left", "match", "right", "sample_of"];
    let is_wanted =
        |&column: &usize| (column > 0 || phrases.ids.is_some()) && (column < 8 || options.limit.is_some());
    let shown: Vec<usize> = match sink.is_for_reading() {
        true => [0, 5, 6, 7, 2].into_iter().filter(is_wanted).collect(),
        false => (0..all.len()).filter(is_wanted).collect(),
    };
    sink.columns(&shown.iter().map(|&column| all[column]).collect::<Vec<_>>())?;
    let located = corpus.locate(&phrases.texts, options, |hit| {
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
    })?;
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
