use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::words::is_ignorable;
use super::*;

#[test]
fn splits_and_folds_as_documented() {
    for (text, expected) in [
        ("Cities, such as", "cities such as"),
        ("C++ and C# but a+b", "c++ and c# but a b"),
        ("don’t re-enter", "don t re enter"),
        ("tantivy是搜索engine", "tantivy 是 搜 索 engine"),
        ("Cafe\u{301} CAFÉ cafe", "café café cafe"),
        ("STRASSE Straße ΟΔΟΣ οδος", "strasse strasse οδοσ οδοσ"),
        ("It ended. Then\nmore", "it ended . then . more"),
        ("\"Go!\" she said", "go . she said"),
        ("St. Louis and J. K. Rowling", "st louis and j k rowling"),
        ("World War I. The end", "world war i . the end"),
        ("No. 5 said no. Then", "no 5 said no . then"),
        ("3.5 at example.org, etc., too", "3 5 at example org etc too"),
        ("你好。再见", "你 好 . 再 见"),
        ("Ams\u{AD}ter\u{200B}dam\u{200E}.\u{FEFF} St\u{2060}. Louis", "amsterdam . st louis"),
        ("İstanbul DİYARBAKIR Diyarbakır", "istanbul diyarbakir diyarbakir"),
        ("Issue#5, order# 7, F#m and C#/.NET", "issue 5 order 7 f# m and c# net"),
        ("新しいLinuxでラーメン", "新 し い linux で ラ ー メ ン"),
        ("รักกรุง๑๒ ខ្មែរ", "รั ก ก รุ ง ๑๒ ខ្ មែ រ"),
        ("القـــاهرة ـــ هـ", "القاهرة ه"),
        ("... \n ❤\u{FE0F}", ""),
    ] {
        assert_eq!(key(text), expected, "{text:?}");
    }
}

#[test]
fn sentences_keep_their_punctuation() {
    assert_eq!(sentences(" \"Go!\" (Mr. Li left.)\n\nEnd. "), ["\"Go!\"", "(Mr. Li left.)", "End."]);
    assert!(sentences("...").is_empty());
}

#[test]
fn a_pattern_has_exactly_one_slot() {
    assert_eq!("in <x>, too".parse::<Pattern>().unwrap().with("Rome"), "in Rome, too");
    assert!("in Rome".parse::<Pattern>().is_err());
    assert!("<X> and <X>".parse::<Pattern>().is_err());
}

#[test]
fn every_letter_folds_alike_in_any_case_and_form() {
    for c in (char::MIN..='\u{1FFFF}').filter(|&c| is_word_char(c) && !is_unspaced(c)) {
        let word = c.to_string();
        for variant in [word.to_uppercase(), word.to_lowercase(), word.nfd().collect()] {
            assert_eq!(key(&variant), key(&word), "{c:?}");
        }
    }
}

fn naive_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(is_word_char) {
        let mut chars = rest[start..].chars();
        let first = chars.next().unwrap();
        let continues =
            |&c: &char| is_combining_mark(c) || is_ignorable(c) || joins_words(first) && joins_words(c);
        let word: String = std::iter::once(first).chain(chars.take_while(continues)).collect();
        let mut word = word.trim_end_matches(is_ignorable).to_owned();
        let tail = &rest[start + word.len()..];
        let suffixes = if ["a", "Z"].contains(&&*word) { &["++", "#"][..] } else { &["++"] };
        word.extend(suffixes.iter().copied().find(|suffix| joins_words(first) && tail.starts_with(suffix)));
        rest = &rest[start + word.len()..];
        words.push(word);
    }
    words
}

fn awkward_text() -> impl Strategy<Value = String> {
    let parts = [
        "a",
        "Z",
        "09",
        "St",
        "no",
        "The",
        "longerthan8",
        "é",
        "\u{301}",
        "ß",
        "İ",
        "中",
        "が",
        "กุ",
        "\u{AD}",
        "\u{200B}",
        "\u{FE0F}",
        "ـ",
        " ",
        " ",
        ".",
        ". ",
        "!",
        "\n",
        "+",
        "#",
        "'",
        "@",
        "[",
        "`",
        "{",
        "/",
        ":",
        "。",
        "≠",
        "—",
    ];
    prop::collection::vec(prop::sample::select(parts.to_vec()), 0..24).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn words_equal_a_naive_scan(text in awkward_text()) {
        prop_assert_eq!(words(&text).map(|word| word.text).collect::<Vec<_>>(), naive_words(&text));
    }

    #[test]
    fn folding_letter_by_letter_equals_folding_in_full(word in "[a-c\u{C0}-\u{52F}中]{1,4}") {
        prop_assert_eq!(fold(&word), fold::fold_in_full(&word).collect::<String>());
    }

    #[test]
    fn plain_words_are_the_words(text in "[aZ09 ,'(@/:`{]{0,70}[ .!?#+\n\té]?[ b]{0,3}") {
        let padded = format!("{text}{:x<PLAIN_BYTES$}", "");
        match plain_words(padded.as_bytes(), text.len()) {
            Some(plain) => prop_assert_eq!(plain.map(|word| fold(&text[word])).collect::<Vec<_>>(), symbols(&text)),
            None => prop_assert!(text.len() >= PLAIN_BYTES || text.contains(|c| ".!?#+\n\té".contains(c))),
        }
    }

    #[test]
    fn copied_words_read_as_in_their_document(text in awkward_text(), from in 0..6usize, length in 1..6usize) {
        let copied: Vec<Word> = words(&text).skip(from).take(length).collect();
        if let (Some(first), Some(last)) = (copied.first(), copied.last()) {
            let copy = &text[first.start..last.end()];
            for variant in [copy.to_uppercase(), copy.to_lowercase(), copy.nfd().collect()] {
                let phrase = symbols(&variant);
                prop_assert!(symbols(&text).windows(phrase.len()).any(|run| run == phrase), "{variant:?}");
            }
        }
    }
}
