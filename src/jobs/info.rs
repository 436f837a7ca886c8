//! What an index holds, and what was lost on the way in.

use serde::Serialize;

use super::counted;
use crate::Result;
use crate::crawl::ReadOptions;
use crate::index::{Index, Reading, Source, Totals};
use crate::progress::Progress;
use crate::text;

/// All that is known about an index.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// What it holds.
    #[serde(flatten)]
    pub totals: Totals,
    /// Whether all the input is in it.
    pub complete: bool,
    /// How many of its documents are exact duplicates: all of them, less the distinct texts. Only
    /// [`Self::with_duplicates`] counts them.
    pub duplicates: Option<u64>,
    /// How many documents `--dedup` has left out.
    pub duplicates_left_out: u64,
    /// The version of the rules for words and breaks.
    pub tokeniser: u32,
    /// The versions of Unicode by which its shards were built.
    pub unicode: Vec<String>,
    /// The files that it was built from.
    pub sources: Vec<SourceInfo>,
}

/// One file of an index.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceInfo {
    /// Its path, as it was given.
    pub source: String,
    /// The other paths under which the same content was given.
    pub copies: Vec<String>,
    /// Its size.
    pub bytes: u64,
    /// How it was read.
    pub options: ReadOptions,
    /// What was found in it.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Info {
    /// Reads the manifest of `index`.
    pub fn of(index: &Index) -> Result<Self> {
        let versions: std::collections::BTreeSet<_> = index.shards().map(|shard| shard.unicode()).collect();
        let unicode =
            versions.into_iter().map(|(major, minor, patch)| format!("{major}.{minor}.{patch}")).collect();
        let (totals, sources) = (index.totals(), index.sources()?);
        Ok(Self {
            complete: totals.is_complete(),
            totals,
            duplicates: None,
            duplicates_left_out: sources.iter().map(|source| source.left_out).sum(),
            tokeniser: text::TOKENISER_VERSION,
            unicode,
            sources: sources.into_iter().map(SourceInfo::of).collect(),
        })
    }

    /// [`Self::of`] with its duplicates, which takes a look at each document.
    pub fn with_duplicates(index: &Index) -> Result<Self> {
        Ok(Self { duplicates: Some(index.duplicates()), ..Self::of(index)? })
    }

    /// A line for each loss and each unfinished file.
    pub fn problems(&self) -> Vec<String> {
        let problems = |source: &SourceInfo| match source.reading.finished {
            true => source.describe_losses(Reading::LISTED_LOSSES),
            false => vec![format!("{} is not finished", source.source)],
        };
        self.sources.iter().flat_map(problems).collect()
    }
}

impl SourceInfo {
    pub(super) fn of(mut source: Source) -> Self {
        if source.left_out > 0 {
            source.reading.documents = source.reading.documents.saturating_sub(source.left_out);
            source.reading.remarks.insert("left out as duplicates".to_owned(), source.left_out);
        }
        let copies = source.copies().map(str::to_owned).collect();
        Self {
            source: source.name,
            copies,
            bytes: source.bytes,
            options: source.options,
            reading: source.reading,
        }
    }

    /// A line for each of its first `most` losses, one for the rest, and one for each copy that has them too.
    pub(super) fn describe_losses(&self, most: usize) -> Vec<String> {
        let (name, losses) = (&self.source, self.reading.losses.iter().take(most));
        let mut lines: Vec<String> =
            losses.map(|loss| format!("{name}, at byte {}: {}", loss.offset, loss.cause)).collect();
        if let more @ 1.. = self.reading.lost.saturating_sub(lines.len() as u64) {
            lines.push(format!("{name} has {}", counted(more, "more damaged part")));
        }
        let copies = self.copies.iter().filter(|_| self.reading.lost > 0);
        lines
            .extend(copies.map(|copy| format!("{copy} has the same content as {name}, and the same damage")));
        lines
    }
}

/// Says so if answers from an index with these totals rest on incomplete input.
pub fn warn_if_incomplete(totals: &Totals, progress: &dyn Progress) {
    if totals.unfinished_files > 0 {
        progress.warn(&format!(
            "the index is incomplete: its build has not finished {}. The same `suchas index` command resumes it",
            counted(totals.unfinished_files, "file")
        ));
    }
    if totals.losses > 0 {
        progress.warn(&format!(
            "the index is incomplete: it lacks {} of its files, which `suchas info` lists. Repair them and index again, or take them out with `suchas index --forget FILE`",
            counted(totals.losses, "damaged part")
        ));
    }
}
