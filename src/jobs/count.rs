//! The tables of `count`.

use std::num::NonZeroUsize;

use super::phrases::{warn_of_unknown_sites, warn_of_wordless};
use super::{Phrases, hints};
use crate::progress::{Amount, Progress};
use crate::query::{Corpus, Count, Engine, Filter, Grouping};
use crate::report::Cell::{Decimal, Integer, Text};
use crate::report::{Cell, RowSink};
use crate::text::Pattern;
use crate::{Error, Result};

/// What is counted, and what is added to each count.
#[derive(Clone, Debug, Default)]
pub struct CountOptions {
    /// Which hits count.
    pub filter: Filter,
    /// Break each count down.
    pub by: Option<Grouping>,
    /// Add the share of each phrase's runs of so many words that have a hit.
    pub ngrams: Option<NonZeroUsize>,
}

/// Counts `phrases`: a row for each, in order, or with [`CountOptions::by`] a row for each group that has it.
pub fn count(
    corpus: &Corpus,
    phrases: &Phrases,
    options: &CountOptions,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let (texts, filter) = (&phrases.texts, &options.filter);
    hints::for_phrases(phrases, filter.matching, progress);
    if let Some(grouping) = options.by {
        if options.ngrams.is_some() {
            return Err(Error::input(
                "--by and --ngrams cannot be used together. Run them one after the other",
            ));
        }
        return count_by(corpus, phrases, grouping, filter, sink, progress);
    }
    let counts = counts(corpus, texts, filter, progress)?;
    let overlaps = options.ngrams.map(|words| corpus.overlap(texts, words, filter)).transpose()?;
    warn_of_unknown_sites(corpus, filter, progress);
    warn_of_wordless(
        texts.iter().zip(&counts).filter(|(_, count)| count.documents == 0).map(|(&text, _)| text),
        progress,
    );

    let shown = usize::from(phrases.ids.is_none())..if overlaps.is_some() { 7 } else { 4 };
    sink.columns(&["id", "phrase", "documents", "occurrences", "ngrams", "found", "share"][shown.clone()])?;
    sink.rows(texts.len(), &|row, add| {
        let Count { documents, occurrences } = counts[row];
        let (id, text) = (phrases.id(row), Text(texts[row]));
        match overlaps.as_ref().map(|overlaps| overlaps[row]) {
            None => add(&[id, text, Integer(documents), Integer(occurrences)][shown.start..]),
            Some(runs) => add(&[
                id,
                text,
                Integer(documents),
                Integer(occurrences),
                Integer(runs.ngrams),
                Integer(runs.found),
                Decimal(runs.share(), 4),
            ][shown.start..]),
        }
    })
}

/// The counts of `texts`, taken in steps between which `progress` is told and can interrupt.
pub fn counts<S: AsRef<str> + Sync>(
    corpus: &Corpus,
    texts: &[S],
    filter: &Filter,
    progress: &dyn Progress,
) -> Result<Vec<Count>> {
    // Steps are as long as they can be while progress still shows, since each goes through every table.
    let step = if corpus.engine() == Engine::Tantivy { 1 << 8 } else { 1 << 22 };
    progress.stage(
        "Counting",
        if texts.len() > step { Amount::Steps(texts.len() as u64) } else { Amount::Unknown },
    );
    let mut counts = Vec::new();
    for some in texts.chunks(step) {
        progress.checkpoint()?;
        let more = corpus.count_where(some, filter)?;
        if counts.is_empty() {
            counts = more
        } else {
            counts.extend(more)
        }
        progress.advance(some.len() as u64);
    }
    Ok(counts)
}

fn count_by(
    corpus: &Corpus,
    phrases: &Phrases,
    grouping: Grouping,
    filter: &Filter,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    progress.stage("Counting", Amount::Unknown);
    let rows = corpus.count_by(&phrases.texts, grouping, filter)?;
    warn_of_unknown_sites(corpus, filter, progress);
    warn_of_wordless(phrases.texts.iter().copied(), progress);
    let (group, first) =
        (if grouping == Grouping::Site { "site" } else { "source" }, usize::from(phrases.ids.is_none()));
    sink.columns(
        &[
            "id",
            "phrase",
            group,
            "documents",
            "occurrences",
            "group_documents",
            "group_words",
            "per_million_words",
        ][first..],
    )?;
    sink.rows(rows.len(), &|row, add| {
        let row = &rows[row];
        add(&[
            phrases.id(row.phrase),
            Text(phrases.texts[row.phrase]),
            Text(&row.name),
            Integer(row.count.documents),
            Integer(row.count.occurrences),
            Integer(row.group.documents),
            Integer(row.group.words),
            Decimal(row.per_million_words(), 3),
        ][first..]);
    })
}

/// Counts every pattern with every instance: a row for each cell that is not zero.
pub fn grid(
    corpus: &Corpus,
    patterns: &[Pattern],
    instances: &[String],
    filter: &Filter,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    progress.stage("Counting", Amount::Unknown);
    let cells = corpus.grid_where(patterns, instances, filter)?;
    warn_of_unknown_sites(corpus, filter, progress);
    warn_of_wordless(instances.iter().map(String::as_str), progress);
    let patterns: Vec<String> = patterns.iter().map(Pattern::to_string).collect();
    sink.columns(&["pattern", "instance", "documents", "occurrences"])?;
    sink.rows(cells.len(), &|row, add| {
        let cell = cells[row];
        let (pattern, instance) = (&patterns[cell.pattern as usize], &instances[cell.instance as usize]);
        add(&[Text(pattern), Text(instance), Integer(cell.count.documents), Integer(cell.count.occurrences)]);
    })
}

impl Phrases<'_> {
    pub(super) fn id(&self, phrase: usize) -> Cell<'_> {
        self.ids.map_or(Cell::Empty, |ids| Text(&ids[phrase]))
    }
}
