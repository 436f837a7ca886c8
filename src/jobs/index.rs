//! Indexes files and folders, and tells what became of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{SourceInfo, counted};
use crate::crawl::{Found, ReadOptions};
use crate::index::{BuildOptions, Builders, Index, Outcome, Totals, Writer};
use crate::progress::Progress;
use crate::{Error, Result, crawl};

/// Where `fetch` puts files, and `index` looks for them.
const DEFAULT_CORPUS: &str = "corpus";
const SAMPLE: &str = "sample.warc.wet";

/// Adds what is new in `paths` to the index in `folder`. With no path, that is `corpus/` less the sample.
///
/// Returns what the index then holds; input that was lost in this run shows there as incomplete, and is named
/// to [`Progress::warn`].
pub fn index(
    paths: &[impl AsRef<Path>],
    folder: impl AsRef<Path>,
    options: BuildOptions,
    progress: &dyn Progress,
) -> Result<Totals> {
    let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    index_on(None, &paths, folder.as_ref(), options, progress)
}

/// [`index`], where `builders` read the files, build the shards and merge the tables, if there are any.
pub fn index_on(
    builders: Option<&dyn Builders>,
    paths: &[PathBuf],
    folder: &Path,
    options: BuildOptions,
    progress: &dyn Progress,
) -> Result<Totals> {
    let Found { files, strays } = find_files(paths, folder, &options.read, progress)?;
    let dedup = options.dedup;
    let mut writer = Writer::open(folder, options)?;
    writer.forget_strays(&strays);
    match builders {
        Some(builders) => writer.add_files_on(builders, &files, progress)?,
        None => writer.add_files(&files, progress)?,
    }
    let outcome = writer.finish_on(builders, progress)?;
    tell(&outcome, progress);
    if outcome.found_nothing() {
        return Err(Error::input(format!(
            "no document was found in {}{}",
            counted(files.len() as u64, "file"),
            why_nothing(&outcome)
        )));
    }
    let mut totals = outcome.totals;
    progress.note(&format!(
        "added {}. {} holds {} and {} in {}",
        counted(outcome.added, "document"),
        folder.display(),
        counted(totals.documents, "document"),
        counted(totals.words, "word"),
        counted(totals.shards, "shard")
    ));
    tell_of_tables(outcome.merging_lacked_memory, &totals, progress);
    if dedup && outcome.known > 0 {
        warn_of_earlier_duplicates(folder, progress)?;
    }
    super::warn_if_incomplete(&totals, progress);
    totals.unfinished_files += outcome.refused.len() as u64;
    Ok(totals)
}

/// Takes the documents and the losses of some files, or folders of files, out of the index in `folder`. Those
/// that another of its files holds too stay.
pub fn forget(paths: &[String], folder: &Path, options: BuildOptions, progress: &dyn Progress) -> Result<()> {
    // A writer would start an index where there is none.
    Index::expect_in(folder)?;
    let mut writer = Writer::open(folder, options)?;
    let forgotten = writer.forget(paths, progress)?;
    writer.finish(progress)?;
    progress.note(&format!("took out {}", counted(forgotten.documents, "document")));
    if let Some(copy) = forgotten.copies.first() {
        let files = counted(forgotten.copies.len() as u64, "other file");
        progress.note(&format!("kept the documents that are also in {files}, such as {copy}"));
    }
    Ok(())
}

/// Rebuilds the index in `folder` in place, if an earlier release wrote it in another format. It needs no file of the
/// crawl. If it is stopped, calling it again resumes it. Returns what the index then holds.
pub fn upgrade(folder: impl AsRef<Path>, options: BuildOptions, progress: &dyn Progress) -> Result<Totals> {
    let folder = folder.as_ref();
    Index::expect_in(folder)?;
    let mut writer = Writer::open(folder, options)?;
    let shards = writer.upgrade(progress)?;
    let Outcome { totals, merging_lacked_memory, .. } = writer.finish(progress)?;
    progress.note(&match shards {
        0 => format!("{} is in this release's format already", folder.display()),
        _ => format!(
            "upgraded {}. {} holds {}",
            counted(shards as u64, "shard"),
            folder.display(),
            counted(totals.documents, "document")
        ),
    });
    tell_of_tables(merging_lacked_memory, &totals, progress);
    super::warn_if_incomplete(&totals, progress);
    Ok(totals)
}

fn tell_of_tables(merging_lacked_memory: bool, totals: &Totals, progress: &dyn Progress) {
    if merging_lacked_memory {
        progress.note(&format!(
            "the index has {}, and each costs a count one search. To merge them, run it again with more --memory or on a larger machine",
            counted(totals.tables, "table")
        ));
    }
}

fn find_files(
    paths: &[PathBuf],
    folder: &Path,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<Found> {
    let nothing_yet = || {
        Error::input(
            "there is nothing to index in corpus/. Name files or folders, or download some with `suchas fetch latest --files 8`",
        )
    };
    let mut found = match paths {
        [] if !Path::new(DEFAULT_CORPUS).exists() => return Err(nothing_yet()),
        [] => crawl::find(&[DEFAULT_CORPUS.into()], options)?,
        _ => crawl::find(paths, options)?,
    };
    if paths.is_empty() {
        found.files.retain(|file| *file != Path::new(DEFAULT_CORPUS).join(SAMPLE));
        if found.files.is_empty() {
            return Err(nothing_yet());
        }
    }
    // An index may lie inside the folder that it is built from.
    if let Ok(folder) = folder.canonicalize() {
        let inside = |path: &PathBuf| Some(path.canonicalize().ok()?.strip_prefix(&folder).ok()?.to_owned());
        found.strays.retain(|stray| inside(stray).is_none());
        let is_cached = |file: &PathBuf| {
            file.iter().any(|part| part == crate::index::cache::FOLDER)
                && inside(file).is_some_and(|file| file.starts_with(crate::index::cache::FOLDER))
        };
        found.files.retain(|file| !is_cached(file));
    }
    found.strays.iter().for_each(|stray| crawl::tell_of_stray(stray, progress));
    if found.files.is_empty() {
        return Err(Error::input("no data file was found. `suchas index --help` lists the formats"));
    }
    Ok(found)
}

fn warn_of_earlier_duplicates(folder: &Path, progress: &dyn Progress) -> Result<()> {
    if let duplicates @ 1.. = Index::open(folder)?.duplicates() {
        progress.warn(&format!(
            "the index has {} from runs without --dedup. To leave them out, --forget their files and index those again",
            counted(duplicates, "duplicate")
        ));
    }
    Ok(())
}

fn tell(outcome: &Outcome, progress: &dyn Progress) {
    if outcome.copies > 0 {
        progress
            .note(&format!("skipped {} with the same content as another", counted(outcome.copies, "file")));
    }
    if outcome.known > 0 {
        progress.note(&format!(
            "skipped {} whose content is in the index already",
            counted(outcome.known, "file")
        ));
    }
    for path in &outcome.replaced {
        progress.warn(&format!("{} has changed, so its earlier documents were replaced", path.display()));
    }
    for path in &outcome.refused {
        progress.warn(&format!(
            "{} has changed, and is now damaged or empty, so its earlier documents were kept. Repair it, and index again",
            path.display()
        ));
    }
    for (reason, records) in remarks(outcome) {
        progress.note(&format!("{} {reason}", counted(records, "record")));
    }
    outcome
        .read
        .iter()
        .filter(|source| source.reading.lost > 0)
        .flat_map(|source| SourceInfo::of(source.clone()).describe_losses(10))
        .for_each(|loss| progress.warn(&loss));
}

fn remarks(outcome: &Outcome) -> BTreeMap<String, u64> {
    let mut remarks = BTreeMap::new();
    let remarked =
        outcome.read.iter().filter(|source| source.left_out > 0 || !source.reading.remarks.is_empty());
    for (reason, records) in remarked.flat_map(|source| SourceInfo::of(source.clone()).reading.remarks) {
        *remarks.entry(reason).or_default() += records;
    }
    remarks
}

fn why_nothing(outcome: &Outcome) -> String {
    let reasons: Vec<String> = remarks(outcome)
        .iter()
        .map(|(reason, &records)| format!("{} {reason}", counted(records, "record")))
        .collect();
    if reasons.is_empty() {
        ". `suchas index --help` lists the formats".to_owned()
    } else {
        format!(": {}", reasons.join(", "))
    }
}
