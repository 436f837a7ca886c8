use std::num::NonZeroUsize;

use proptest::prelude::*;

use crate::query::testing::{corpus_of, tiny_text, url_of};
use crate::query::{Filter, Match};
use crate::text;

/// Texts, and passages that are made of the same pieces, with other gaps between them.
fn texts_and_passages() -> impl Strategy<Value = (Vec<String>, Vec<String>)> {
    prop::collection::vec(tiny_text(1..14), 5).prop_flat_map(|pieces| {
        let piece =
            (prop::sample::select(pieces), prop::sample::select(vec![" ", " ", " ", "\n", ". "]), 0..6usize);
        let rewrapped =
            piece.prop_map(|(piece, gap, times)| piece.replace('\n', " ").replacen(' ', gap, times));
        let text = prop::collection::vec(rewrapped, 1..6).prop_map(|pieces| pieces.concat());
        (
            prop::collection::vec(text.clone(), 1..10),
            prop::collection::vec(prop_oneof![4 => text, 1 => tiny_text(0..30)], 1..10),
        )
    })
}

fn words_of(text: &str, matching: Match) -> Vec<String> {
    let shown = |word: text::Word| {
        if matching == Match::Words { text::fold(word.text) } else { text::nfc(word.text).into_owned() }
    };
    text::words(text).map(shown).collect()
}

/// The numbers of the `texts` that have `run`.
fn holders(texts: &[Vec<String>], run: &[String]) -> Vec<usize> {
    (0..texts.len()).filter(|&number| texts[number].windows(run.len()).any(|own| own == run)).collect()
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn spans_equal_a_naive_scan((texts, passages) in texts_and_passages(), least in 1..16usize, shard_words in prop_oneof![Just(25), Just(1000)]) {
        let (documents, mut expected) = (Vec::from_iter(texts.iter().map(|text| words_of(text, Match::Words))), Vec::new());
        for (number, words) in passages.iter().map(|passage| words_of(passage, Match::Words)).enumerate() {
            let mut furthest = 0;
            for start in 0..words.len() {
                let end = (start + 1..=words.len()).take_while(|&end| !holders(&documents, &words[start..end]).is_empty()).last();
                if let Some(end) = end.filter(|&end| end > furthest && end - start >= least) {
                    let holders = holders(&documents, &words[start..end]);
                    expected.push((number, start, words[start..end].to_vec(), holders.len() as u64, url_of(holders[0])));
                    furthest = end;
                }
            }
        }
        let spans = corpus_of(&texts, shard_words).spans(&passages, NonZeroUsize::new(least).unwrap()).unwrap();
        let spans = spans.into_iter().map(|span| (span.passage, span.start, words_of(span.text, Match::Words), span.documents, span.url));
        prop_assert_eq!(spans.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn found_ngrams_equal_a_naive_scan((texts, passages) in texts_and_passages(), length in 1..16usize, shard_words in prop_oneof![Just(25), Just(1000)]) {
        let corpus = corpus_of(&texts, shard_words);
        for (matching, sites) in [(Match::Words, vec![]), (Match::Case, vec![]), (Match::Words, vec!["a.example".to_owned()])] {
            let lets = |&(number, _): &(usize, _)| sites.is_empty() || url_of(number).contains("a.example");
            let documents: Vec<_> = texts.iter().enumerate().filter(lets).map(|(_, text)| words_of(text, matching)).collect();
            let naive = |passage: &String| {
                let words = words_of(passage, matching);
                let runs = words.windows(length.min(words.len()).max(1));
                (runs.len() as u64, runs.filter(|run| !holders(&documents, run).is_empty()).count() as u64)
            };
            let filter = Filter { matching, sites: sites.clone(), ..Filter::default() };
            let overlaps = corpus.overlap(&passages, NonZeroUsize::new(length).unwrap(), &filter).unwrap();
            let overlaps: Vec<_> = overlaps.iter().map(|overlap| (overlap.ngrams, overlap.found)).collect();
            prop_assert_eq!(overlaps, passages.iter().map(naive).collect::<Vec<_>>(), "{:?}", filter);
        }
    }
}

#[test]
fn exact_ngrams_need_the_punctuation_but_not_the_wrapping() {
    let corpus = corpus_of(&["(One two,\nthree four.) Five six"], 100);
    let passages = ["(One\ntwo, three four.)", "One two three four", "[One two, three", "..."];
    let filter = Filter { matching: Match::Exact, ..Filter::default() };
    let overlaps = corpus.overlap(&passages, NonZeroUsize::new(3).unwrap(), &filter).unwrap();
    let overlaps: Vec<_> = overlaps.iter().map(|overlap| (overlap.found, overlap.ngrams)).collect();
    assert_eq!(overlaps, [(2, 2), (0, 2), (0, 1), (0, 0)]);
}
