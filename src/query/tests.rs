use proptest::prelude::*;

use super::testing::{corpus_of, naive_count, tiny_text, url_of};
use super::*;
use crate::index::Selector;
use crate::text::{self, Pattern};

fn symbols_of(texts: &[String]) -> Vec<Vec<String>> {
    texts.iter().map(|text| text::symbols(text)).collect()
}

fn texts() -> impl Strategy<Value = Vec<String>> {
    (tiny_text(1..60), prop::collection::vec(tiny_text(0..60), 0..12), 1..4usize)
        .prop_map(|(first, rest, copies)| std::iter::repeat_n(first, copies).chain(rest).collect())
}

fn shard_words() -> impl Strategy<Value = u64> {
    prop_oneof![Just(100), Just(1_000_000)]
}

/// Runs of 1, 2, 3, 5, 8 ... words from every `step`th place in `text`.
fn runs_of(text: &str, step: usize) -> Vec<String> {
    let words: Vec<_> = text::words(text).collect();
    let runs =
        [1, 2, 3, 5, 8, 13, 21, 34, 55].into_iter().flat_map(|length| words.windows(length).step_by(step));
    runs.map(|run| text[run[0].start..run[run.len() - 1].end()].to_owned()).collect()
}

fn assert_counts(texts: &[String], phrases: &[String], corpus: &Corpus) {
    let documents = symbols_of(texts);
    for (phrase, count) in phrases.iter().zip(corpus.count(phrases).unwrap()) {
        assert_eq!(count, naive_count(&documents, phrase), "{phrase:?}");
    }
}

/// The (document, hit) of every hit that `filter` lets, found from the text alone.
fn naive_hits(texts: &[String], phrase: &str, filter: &Filter) -> Vec<(usize, String)> {
    let squeeze = |text: &str| text::nfc(text).replace('\n', " ");
    let (wanted, (before, after)) = (text::words(phrase).collect::<Vec<_>>(), text::edges(phrase.trim()));
    let mut hits = Vec::new();
    for (number, text) in texts.iter().enumerate() {
        let in_site = filter.sites.is_empty() || url_of(number).contains("a.example");
        let in_source = filter.sources.is_empty() || number < texts.len().div_ceil(2);
        let words: Vec<_> = text::words(text).collect();
        for run in words.windows(wanted.len()).filter(|_| in_site && in_source) {
            let (start, end) = (run[0].start, run[run.len() - 1].end());
            let same_case =
                run.iter().zip(&wanted).all(|(one, other)| text::nfc(one.text) == text::nfc(other.text));
            let whole = start.checked_sub(before.len()).and_then(|start| text.get(start..end + after.len()));
            hits.extend(
                match filter.matching {
                    _ if text::key(&text[start..end]) != text::key(phrase) => None,
                    Match::Words => Some(&text[start..end]),
                    Match::Case => same_case.then(|| &text[start..end]),
                    Match::Exact => whole.filter(|whole| squeeze(whole) == squeeze(phrase.trim())),
                }
                .map(|hit| (number, hit.to_owned())),
            );
        }
    }
    hits
}

fn located(corpus: &Corpus, phrase: &str, options: &LocateOptions) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    let visit = |hit: Hit| {
        rows.push([hit.url.to_owned(), hit.left, hit.matched, hit.right]);
        Ok(())
    };
    corpus.locate(&[phrase], options, visit).unwrap();
    rows
}

fn filters() -> Vec<Filter> {
    let mut filters = Vec::new();
    for matching in [Match::Words, Match::Case, Match::Exact] {
        for sites in [vec![], vec!["A.example".to_owned()]] {
            for sources in [vec![], vec!["one.jsonl".to_owned()]] {
                filters.push(Filter { matching, sites: sites.clone(), sources });
            }
        }
    }
    filters
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn counts_equal_a_naive_scan_on_either_engine(
        texts in texts(),
        mut phrases in prop::collection::vec(tiny_text(0..7), 60),
        shard_words in shard_words(),
    ) {
        phrases.extend(texts.iter().flat_map(|text| runs_of(text, 7)).chain(["ab unknown".to_owned()]));
        let corpus = corpus_of(&texts, shard_words);
        assert_counts(&texts, &phrases, &corpus);
        assert_counts(&texts, &phrases[..1], &corpus);
        assert_counts(&texts, &phrases[..100.min(phrases.len())], &corpus.with_engine(Engine::Tantivy));
    }

    #[test]
    fn a_shard_holds_each_text_to_the_byte(texts in prop::collection::vec("[aB1 .,\n\0é中$]{0,30}", 1..8)) {
        let texts: Vec<String> = texts.iter().map(|text| format!("{text}x{text}")).collect();
        let corpus = corpus_of(&texts, 1_000_000);
        let shard = corpus.index().shards().next().unwrap();
        for (number, text) in shard.documents.ids().zip(&texts) {
            let range = shard.documents.range(number);
            prop_assert_eq!(&shard.stream.text_with_gap(range.start..range.end + 1), text);
            prop_assert!(range.clone().all(|position| shard.documents.at(position) == number));
        }
    }

    #[test]
    fn grid_cells_equal_a_naive_scan(
        texts in texts(),
        sides in prop::collection::vec((tiny_text(0..3), prop::sample::select(vec![" ", ", ", ". ", ""]), tiny_text(0..3)), 1..30),
        instances in prop::collection::vec(tiny_text(0..4), 1..40),
        one_sided: bool,
        shard_words in shard_words(),
    ) {
        let pattern = |(left, gap, right): &(String, &str, String)| match left.is_empty() || !one_sided {
            true => Pattern { left: left.clone(), right: format!("{gap}{right}") },
            false => Pattern { left: left.clone(), right: String::new() },
        };
        let patterns: Vec<Pattern> = sides.iter().map(pattern).collect();
        let (documents, mut expected) = (symbols_of(&texts), Vec::new());
        for (row, pattern) in (0..).zip(&patterns) {
            for (column, instance) in (0..).zip(&instances).filter(|(_, instance)| text::has_words(instance)) {
                let count = naive_count(&documents, &pattern.with(instance));
                expected.extend((count.documents > 0).then_some(GridCell { pattern: row, instance: column, count }));
            }
        }
        prop_assert_eq!(corpus_of(&texts, shard_words).grid(&patterns, &instances).unwrap(), expected);
    }

    #[test]
    fn count_and_locate_equal_a_naive_scan_under_every_filter(
        texts in texts(),
        phrases in prop::collection::vec(("\\(?", tiny_text(1..3)).prop_map(|(edge, text)| edge + &text), 4),
        shard_words in shard_words(),
    ) {
        let corpus = corpus_of(&texts, shard_words);
        for (filter, phrase) in filters().iter().flat_map(|filter| phrases.iter().map(move |phrase| (filter, phrase))) {
            let expected = naive_hits(&texts, phrase, filter);
            let documents = expected.chunk_by(|one, other| one.0 == other.0).count() as u64;
            let count = Count { documents, occurrences: expected.len() as u64 };
            prop_assert_eq!(corpus.count_where(&[phrase], filter).unwrap(), [count], "{:?} {:?}", phrase, filter);

            for grouping in [Grouping::Site, Grouping::Source] {
                let mut sum = Count::default();
                corpus.count_by(&[phrase], grouping, filter).unwrap().iter().for_each(|row| sum += row.count);
                prop_assert_eq!(sum, count);
            }

            let options = LocateOptions { filter: filter.clone(), context: 2, ..LocateOptions::default() };
            let rows = located(&corpus, phrase, &options);
            prop_assert_eq!(rows.len(), expected.len());
            for ([url, left, matched, right], (number, hit)) in rows.iter().zip(&expected) {
                prop_assert_eq!((url, matched), (&url_of(*number), hit));
                prop_assert!(texts[*number].contains(&[left.as_str(), matched, right].concat()));
            }
            for (order, limit) in [(HitOrder::Left, None), (HitOrder::Right, Some(3))] {
                let some = located(&corpus, phrase, &LocateOptions { order, limit, ..options.clone() });
                prop_assert_eq!(some.len(), rows.len().min(limit.unwrap_or(usize::MAX)));
                prop_assert!(some.iter().all(|row| rows.contains(row)));
            }
        }
    }

    #[test]
    fn samples_and_rankings_do_not_depend_on_the_shards(texts in texts()) {
        let (one, many) = (corpus_of(&texts, 1_000_000), corpus_of(&texts, 40));
        let options = LocateOptions { order: HitOrder::Left, limit: Some(11), random_seed: 7, ..LocateOptions::default() };
        prop_assert_eq!(located(&one, "ab", &options), located(&many, "ab", &options));
        let ranked = |corpus: &Corpus| {
            let (passages, total) = corpus.search("cd OR \"ab ab\" OR é", 4).unwrap();
            (passages.into_iter().map(|passage| (passage.score, passage.url, passage.text)).collect::<Vec<_>>(), total)
        };
        prop_assert_eq!(ranked(&one), ranked(&many));
    }
}

/// Long runs of equal keys, a tree of several levels, large numbers of repeats and rare words' long codes.
#[test]
fn counts_equal_a_naive_scan_in_a_large_repetitive_corpus() {
    let word =
        |number: u64| format!("w{} ", number.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (63 - number % 12));
    let page = |numbers: std::ops::Range<u64>| numbers.map(word).collect::<String>();
    let mut texts =
        vec!["ha ".repeat(3000), page(0..2000), (0..70_000).map(|number| format!("u{number} ")).collect()];
    texts.extend((0..2200).map(|number| page(100..120) + &word(number % 5)));
    let mut phrases = [
        runs_of(&texts[0], 3000),
        runs_of(&texts[1], 400),
        runs_of(&texts[2], 34_990),
        runs_of(&texts[3], 10),
    ]
    .concat();
    phrases.extend(phrases.clone().iter().step_by(3).map(|phrase| format!("{phrase} w1")));
    phrases.extend(["ha ".repeat(2990), "u69999".to_owned()]);
    assert_counts(&texts, &phrases, &corpus_of(&texts, 1_000_000));
}

#[test]
fn a_word_too_long_for_tantivy_counts_on_either_engine() {
    let long = "x".repeat(70_000);
    let (texts, phrases) =
        ([format!("a {long} b"), format!("a {long}y b")], [format!("a {long} b"), "a b".to_owned(), long]);
    let corpus = corpus_of(&texts, 100);
    assert_counts(&texts, &phrases, &corpus);
    assert_counts(&texts, &phrases, &corpus.with_engine(Engine::Tantivy));
}

#[test]
fn context_is_the_pages_own_text_within_the_line() {
    let corpus = corpus_of(&["Menu\n\"We use (only) .NET, daily.\" Yes, we do.\nFooter"], 100);
    let around = |phrase, context, matching| {
        let filter = Filter { matching, ..Filter::default() };
        located(&corpus, phrase, &LocateOptions { context, filter, ..LocateOptions::default() })[0][1..]
            .join("|")
    };
    assert_eq!(around("net", 1, Match::Words), "(only) .|NET|, daily.\"");
    assert_eq!(around(".NET", 20, Match::Exact), "\"We use (only) |.NET|, daily.\" Yes, we do.");
    assert_eq!(around("use", 0, Match::Words), "|use|");
}

#[test]
fn search_operators_select_and_stray_punctuation_is_text() {
    let corpus =
        corpus_of(&["red fox or hen", "Title\nA red hen sat in the red barn all day.", "blue fox, C++"], 100);
    for (query, expected) in [
        ("red fox", vec![0]),
        ("\"red hen\"", vec![1]),
        ("fox red OR blue", vec![0, 2]),
        ("fox NOT red", vec![2]),
        ("NOT fox", vec![1]),
        ("(blue fox) OR (hen AND barn)", vec![1, 2]),
        ("hen OR fox site:a.example", vec![0, 1]),
        ("hen site:www.a.example", vec![1]),
        ("c++ ) \"fox ^ *(", vec![2]),
        ("fox OR", vec![0]),
    ] {
        let mut urls: Vec<String> =
            corpus.search(query, 10).unwrap().0.into_iter().map(|passage| passage.url).collect();
        urls.sort_by_key(|url| url.chars().last());
        assert_eq!(urls, expected.into_iter().map(url_of).collect::<Vec<_>>(), "{query}");
    }
    assert_eq!(corpus.search("barn", 1).unwrap().0[0].text, "A red hen sat in the red barn all day.");
    assert_eq!(parse_query("e-mail").unwrap(), Selector::Phrase(vec!["e".into(), "mail".into()]));
    for (typed, meant) in [
        ("pear -cider", "pear NOT cider"),
        (
            "-\"dry cider\" pear –(a OR b) -site:c.example",
            "NOT \"dry cider\" pear NOT (a OR b) NOT site:c.example",
        ),
        ("pear - cider --dry \"-40\" \"New York\"-based -()", "pear cider dry 40 \"New York\" based"),
        ("pear -\"\"", "pear"),
    ] {
        assert_eq!(parse_query(typed).unwrap(), parse_query(meant).unwrap(), "{typed}");
    }
    assert!(parse_query("?!").is_err());
    assert!(parse_query(&format!("{}x{}", "(".repeat(100_000), ")".repeat(100_000))).is_err());
}
