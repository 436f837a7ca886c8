//! Small corpora for tests, and the naive scan that fast paths are held to.

use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;

use super::{Corpus, Count};
use crate::index::BuildOptions;
use crate::progress::Silent;
use crate::text;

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

/// Counts `phrase` by looking at every place in `documents`, which are [`text::symbols`].
pub(crate) fn naive_count(documents: &[Vec<String>], phrase: &str) -> Count {
    let phrase = text::symbols(phrase);
    let mut count = Count::default();
    for document in documents.iter().filter(|_| !phrase.is_empty()) {
        let occurrences = document.windows(phrase.len()).filter(|run| *run == phrase).count() as u64;
        count += Count { documents: occurrences.min(1), occurrences };
    }
    count
}

/// Text of so many words from a tiny alphabet, so that it repeats itself, with every kind of gap.
pub(crate) fn tiny_text(words: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    let word = prop::sample::select(vec![
        "ab",
        "ab",
        "ab",
        "Ab",
        "cd",
        "cd",
        "Cd",
        "CD",
        "é",
        "E\u{301}",
        "longerthantwelve",
    ]);
    let gap = prop::sample::select(vec![" ", " ", " ", " ", " ", " ", " ", " ", ", ", ". ", "\n", "-", " ("]);
    prop::collection::vec((word, gap), words)
        .prop_map(|parts| parts.into_iter().flat_map(|(word, gap)| [word, gap]).collect())
}
