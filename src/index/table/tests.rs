//! Merged tables against a naive scan. In tests every table's positions cross 2³², and a merge takes many rounds.

use proptest::prelude::*;

use super::{Batch, Count, Table};
use crate::index::testing::{naive_count, tiny_text};
use crate::index::{BuildOptions, Index, Writer};
use crate::progress::Silent;
use crate::text;

/// An index of one table, to which each of `runs` has added its texts.
fn index_in_runs(folder: &std::path::Path, runs: &[Vec<String>], shard_words: u64) -> Index {
    for (number, texts) in runs.iter().enumerate() {
        let (path, line) = (
            folder.join(format!("{number}.jsonl")),
            |text| serde_json::json!({"url": number.to_string(), "text": text}),
        );
        std::fs::write(&path, texts.iter().map(|text| format!("{}\n", line(text))).collect::<String>())
            .unwrap();
        let mut writer =
            Writer::open(folder.join("index"), BuildOptions { shard_words, ..BuildOptions::default() })
                .unwrap();
        writer.add_files(&[path], &Silent).and_then(|()| writer.finish(&Silent)).unwrap();
    }
    Index::open(folder.join("index")).unwrap()
}

/// Texts that share long passages, within themselves and with each other.
fn runs() -> impl Strategy<Value = Vec<Vec<String>>> {
    prop::collection::vec(tiny_text(1..14), 4).prop_flat_map(|passages| {
        let text = prop::collection::vec(prop::sample::select(passages), 1..7)
            .prop_map(|passages| passages.concat());
        prop::collection::vec(prop::collection::vec(text, 1..7), 1..4)
    })
}

fn listed(table: &Table, phrase: &str) -> Count {
    let mut count = Count::default();
    for shard in table.members() {
        let (words, hits) = (shard.vocabulary.phrase(phrase), table.find(phrase));
        let document = |position| {
            assert!(shard.stream.matches(position, &words), "{phrase:?}");
            shard.documents.at(position)
        };
        let mut documents: Vec<_> = shard.positions(&hits).map(document).collect();
        let occurrences = documents.len() as u64;
        documents.sort_unstable();
        documents.dedup();
        count += Count { documents: documents.len() as u64, occurrences };
    }
    count
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn tables_merged_in_tiers_count_list_and_sweep_as_a_naive_scan(runs in runs(), shard_words in 1..90u64) {
        let folder = tempfile::tempdir().unwrap();
        let (index, texts) = (index_in_runs(folder.path(), &runs, shard_words), runs.concat());
        let [table] = index.tables() else { panic!("small tables become one") };
        prop_assert!(table.text.start(0).get() < 1 << 32);

        let mut phrases = std::collections::BTreeSet::new();
        for text in &texts {
            let words: Vec<_> = text::words(text).collect();
            for run in [1, 2, 4, 7, 8, 9, 12, 25].into_iter().flat_map(|length| words.windows(length).step_by(3)) {
                let phrase = &text[run[0].start..run[run.len() - 1].end()];
                phrases.extend([phrase.to_owned(), format!("{phrase} cd")]);
            }
        }
        let (phrases, documents) = (Vec::from_iter(phrases), Vec::from_iter(texts.iter().map(|text| text::symbols(text))));
        let swept = table.sweep(&phrases.chunks(50).map(Batch::new).collect::<Vec<_>>());
        for (phrase, swept) in phrases.iter().zip(swept) {
            let counts = [table.find(phrase).count(), listed(table, phrase), swept];
            prop_assert_eq!(counts, [naive_count(&documents, phrase); 3], "{:?}", phrase);
        }
    }
}

#[test]
fn positions_go_on_past_32_bits() {
    let folder = tempfile::tempdir().unwrap();
    let texts = (0..5).map(|number| format!("one two three four five six seven {number}")).collect();
    let index = index_in_runs(folder.path(), &[texts], 1);
    let table = &index.tables()[0];
    let positions = table.find("one two").runs().flatten().map(|rank| table.suffixes.position(rank).get());
    let above: Vec<bool> = positions.map(|position| position > u32::MAX.into()).collect();
    assert!(above.contains(&true) && above.contains(&false));
    assert_eq!(listed(table, "one two"), Count { documents: 5, occurrences: 5 });
}

#[test]
fn the_first_and_the_last_word_count_in_full_however_they_repeat() {
    let folder = tempfile::tempdir().unwrap();
    let others: String = (1..20_000).map(|number| format!("w{number} ")).collect();
    let index = index_in_runs(folder.path(), &[vec![others, "z ".repeat(200), "0 ".repeat(200)]], 100);
    for (word, length) in ["z ", "0 "].into_iter().flat_map(|word| (1..12).map(move |length| (word, length)))
    {
        let count = index.tables()[0].find(&word.repeat(length)).count();
        assert_eq!(count, Count { documents: 1, occurrences: 201 - length as u64 }, "{word} {length}");
    }
}
