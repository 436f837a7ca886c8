//! Small corpora for tests.

use std::fs;
use std::path::PathBuf;

use super::Corpus;
use crate::index::BuildOptions;
pub(crate) use crate::index::testing::{naive_count, tiny_text};
use crate::progress::Silent;

/// The URL that [`corpus_of`] gives to text number `number`.
pub(crate) fn url_of(number: usize) -> String {
    format!("https://{}/{number}", ["a.example", "www.a.example", "b.example"][number % 3])
}

/// An index of `texts`, with a shard for about every `shard_words` words, and a table for every three or so of those.
pub(crate) fn corpus_of<S: AsRef<str>>(texts: &[S], shard_words: u64) -> Corpus {
    let pages: Vec<_> =
        texts.iter().enumerate().map(|(number, text)| (url_of(number), text.as_ref())).collect();
    corpus_of_pages(&pages, shard_words)
}

/// An index of (URL, text) pages. The first half are in the file `one.jsonl`, and the rest in `two.jsonl`.
pub(crate) fn corpus_of_pages(pages: &[(impl AsRef<str>, impl AsRef<str>)], shard_words: u64) -> Corpus {
    let folder = tempfile::tempdir().unwrap();
    let write = |(name, pages): (&str, &[(_, _)])| {
        let line = |(url, text): &(_, _)| {
            format!(
                "{}\n",
                serde_json::json!({"url": AsRef::<str>::as_ref(url), "text": AsRef::<str>::as_ref(text)})
            )
        };
        fs::write(folder.path().join(name), pages.iter().map(line).collect::<String>()).unwrap();
        folder.path().join(name)
    };
    let files: Vec<PathBuf> = ["one.jsonl", "two.jsonl"]
        .into_iter()
        .zip(pages.chunks(pages.len().div_ceil(2)))
        .map(write)
        .collect();
    let options =
        BuildOptions { shard_words, table_words: shard_words.saturating_mul(4), ..BuildOptions::default() };
    Corpus::temporary(options, |writer| writer.add_files(&files, &Silent)).unwrap()
}
