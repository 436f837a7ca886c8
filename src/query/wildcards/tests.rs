use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::*;
use crate::query::testing::{corpus_of, tiny_text, url_of};
use crate::query::{LocateOptions, Match};

/// Patterns, each with every way to read it.
const PATTERNS: &[(&str, &[&str])] = &[
    ("*", &["*"]),
    ("* * *", &["* * *"]),
    ("* * * * * * * * * *", &["* * * * * * * * * *"]),
    ("ab * cd", &["ab * cd"]),
    ("* * Cd", &["* * Cd"]),
    ("ab ab *", &["ab ab *"]),
    ("*e*e *", &["*e*e *"]),
    ("C* (ab|ab ab|)", &["C*", "C* ab", "C* ab ab"]),
    ("(ab|*) cd", &["ab cd", "* cd"]),
    ("*, ab", &["*, ab"]),
    ("*. ab *", &["*. ab *"]),
];

/// Whether `word` fits `glob`, by trying every length for each star.
fn fits(glob: &str, word: &str) -> bool {
    match glob.split_once('*') {
        None => glob == word,
        Some((start, rest)) => word
            .strip_prefix(start)
            .is_some_and(|word| (0..=word.len()).filter_map(|at| word.get(at..)).any(|end| fits(rest, end))),
    }
}

/// The document, the place and the phrase of each hit.
fn naive_hits(texts: &[String], ways: &[&str], filter: &Filter) -> BTreeSet<(usize, usize, usize, String)> {
    let shown = |word: &str| {
        if filter.matching == Match::Words { text::fold(word) } else { text::nfc(word).into_owned() }
    };
    let mut hits = BTreeSet::new();
    for (number, text) in texts
        .iter()
        .enumerate()
        .filter(|&(number, _)| filter.sites.is_empty() || url_of(number).contains("a.example"))
    {
        let words: Vec<_> = text::words(text).collect();
        for way in ways.iter().map(|way| way.split(' ').collect::<Vec<_>>()) {
            for run in words.windows(way.len()) {
                let (mut phrase, mut is_hit) = (shown(run[0].text), true);
                for (pair, glob) in run.windows(2).zip(&way) {
                    let gap = format!("{} ", glob.trim_start_matches(|c| !",.".contains(c)));
                    let is_break = text::break_in(pair[0].text, pair[1].gap, pair[1].text).is_some();
                    is_hit &=
                        is_break == (gap == ". ") && (filter.matching != Match::Exact || pair[1].gap == gap);
                    phrase += if filter.matching == Match::Exact {
                        &gap
                    } else if is_break {
                        " . "
                    } else {
                        " "
                    };
                    phrase += &shown(pair[1].text);
                }
                let globs = way.iter().map(|glob| glob.trim_end_matches([',', '.']));
                is_hit &= globs.zip(run).all(|(glob, word)| fits(&shown(glob), &shown(word.text)));
                hits.extend(is_hit.then(|| (number, run[0].start, run[run.len() - 1].end(), phrase)));
            }
        }
    }
    hits
}

fn filters() -> [Filter; 4] {
    let matching = |matching| Filter { matching, ..Filter::default() };
    [
        Filter::default(),
        matching(Match::Case),
        matching(Match::Exact),
        Filter { sites: vec!["a.example".into()], ..Filter::default() },
    ]
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn phrases_and_their_hits_equal_a_naive_scan(
        texts in prop::collection::vec(tiny_text(1..70), 1..9),
        copies in 1..4usize,
        shard_words in prop_oneof![Just(40), Just(150), Just(1_000_000)],
    ) {
        let texts = vec![texts; copies].concat();
        let corpus = corpus_of(&texts, shard_words);
        for ((typed, ways), filter) in PATTERNS.iter().flat_map(|pattern| filters().map(|filter| (pattern, filter))) {
            let (hits, pattern) = (naive_hits(&texts, ways, &filter), typed.parse().unwrap());
            let mut documents = BTreeMap::<&str, Vec<usize>>::new();
            hits.iter().for_each(|(number, .., phrase)| documents.entry(phrase).or_default().push(*number));
            let count = |numbers: &[usize]| Count { documents: numbers.chunk_by(usize::eq).count() as u64, occurrences: numbers.len() as u64 };
            let mut expected: Vec<(&str, Count)> = documents.iter().map(|(&phrase, numbers)| (phrase, count(numbers))).collect();

            for (order, limit) in [(PhraseOrder::Documents, 1), (PhraseOrder::Occurrences, 7), (PhraseOrder::Documents, 1000)] {
                let is_by_documents = order == PhraseOrder::Documents;
                expected.sort_by_key(|&(phrase, count)| (Reverse((is_by_documents.then_some(count), count.occurrences, count.documents)), phrase));
                let (rows, has_more) = corpus.phrases(&pattern, &PhraseOptions { filter: filter.clone(), order, limit }).unwrap();
                let rows: Vec<(&str, Count)> = rows.iter().map(|row| (&*row.phrase, row.count)).collect();
                prop_assert_eq!((&rows[..], has_more), (&expected[..limit.min(expected.len())], expected.len() > limit), "{} {:?}", typed, filter);
            }

            let mut located = Vec::new();
            let options = LocateOptions { filter, ..LocateOptions::default() };
            let visit = |hit: crate::Hit| {
                located.push((hit.url.to_owned(), hit.matched));
                Ok(())
            };
            corpus.locate_wildcards(&[pattern], &options, visit).unwrap();
            let expected: Vec<_> = hits.iter().map(|&(number, start, end, _)| (url_of(number), texts[number][start..end].to_owned())).collect();
            prop_assert_eq!(located, expected, "{}", typed);
        }
    }
}

#[test]
fn pmi_puts_a_word_that_belongs_with_the_pattern_first_in_any_layout() {
    let mut texts = vec!["the rain and the sun".to_owned(); 9];
    texts.extend((0..40).map(|number| format!("the odd{number} rain and the wind")));
    texts.extend(["torrential rain"; 4].map(String::from));
    for shard_words in [20, 1_000_000] {
        let options = PhraseOptions { order: PhraseOrder::Pmi, limit: 2, ..PhraseOptions::default() };
        let (rows, _) = corpus_of(&texts, shard_words).phrases(&"* rain".parse().unwrap(), &options).unwrap();
        let rows: Vec<_> = rows.iter().map(|row| (&*row.phrase, row.pmi)).collect();
        assert_eq!(rows, [("torrential rain", Some(4.0 / 9.0)), ("the rain", Some(9.0 / 54.0))]);
    }
}

#[test]
fn exact_rows_do_not_depend_on_the_layout_where_punctuation_reads_back_differently() {
    let mut texts: Vec<String> = (0..30).map(|number| format!("w{number}. Smith of #of")).collect();
    texts.extend(["J.\nSmith #go", "ended. Smith", "J.\nSmith #go"].repeat(6).into_iter().map(String::from));
    let filter = Filter { matching: Match::Exact, ..Filter::default() };
    for corpus in [5, 1_000_000].map(|shard_words| corpus_of(&texts, shard_words)) {
        for (pattern, order, expected) in
            [("*. Smith", PhraseOrder::Documents, "J.\nSmith"), ("#*", PhraseOrder::Pmi, "#of")]
        {
            let options = PhraseOptions { filter: filter.clone(), order, limit: 1 };
            assert_eq!(corpus.phrases(&pattern.parse().unwrap(), &options).unwrap().0[0].phrase, expected);
        }
    }
}
