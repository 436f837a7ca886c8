//! Damaged files: what can be read is read, and the rest is told.

use proptest::prelude::*;

use super::*;

const TEXTS: [&str; 3] =
    ["cities such as Paris\n", "films such as Alien\nand Brazil\n", "Zürich and other cities\n"];

#[test]
fn a_cut_at_any_byte_is_told_unless_it_is_between_records() {
    let lines = TEXTS.map(|text| format!("{}\n", serde_json::json!({ "text": text })).into_bytes());
    let records = TEXTS.map(wet);
    // The last number is how many bytes at the end of each part hold nothing.
    for (name, parts, padding) in [
        ("a.wet.gz", records.iter().map(|record| gzip(record)).collect(), 0),
        ("a.gz", vec![gzip(&records.concat())], 0),
        ("a.wet.zst", records.iter().map(|record| zstd(record)).collect(), 0),
        ("a.wet", records.to_vec(), 4),
        ("a.jsonl.gz", vec![gzip(&lines.concat())], 0),
        ("a.jsonl", lines.to_vec(), 1),
    ] {
        let file = parts.concat();
        let ends: Vec<_> = (1..=parts.len()).map(|count| parts[..count].concat().len()).collect();
        for cut in 0..file.len() {
            let outcome = read(name, &file[..cut]);
            let between = ends.iter().any(|end| (end - padding..=*end).contains(&cut));
            assert_eq!(outcome.losses.len(), usize::from(!between), "{name} cut at {cut}: {outcome:?}");
            let whole = ends.iter().filter(|&end| end - padding <= cut).count();
            assert_eq!(outcome.texts()[..whole], TEXTS[..whole], "{name} cut at {cut}");
            for (text, original) in outcome.texts().into_iter().zip(TEXTS) {
                assert!(
                    original.starts_with(text) && text.ends_with([' ', '\n']),
                    "{name} cut at {cut}: {text}"
                );
            }
        }
    }
}

#[test]
fn a_flipped_bit_costs_at_most_its_own_member() {
    for (name, pack) in [("a.wet.gz", gzip as fn(&[u8]) -> Vec<u8>), ("a.wet.zst", zstd)] {
        let members = TEXTS.map(|text| pack(&wet(text)));
        for damaged in 0..members.len() {
            for at in 0..members[damaged].len() {
                let mut members = members.clone();
                members[damaged][at] ^= 1 << (at % 8);
                let outcome = read(name, members.concat());
                // Damage to the last member can look just like a cut, and then what precedes it is kept.
                if damaged == 2 && outcome.losses.iter().any(|loss| loss.cause.ends_with("is cut short")) {
                    assert_eq!(outcome.texts()[..2], TEXTS[..2]);
                    continue;
                }
                let mut expected = TEXTS.to_vec();
                if !outcome.losses.is_empty() {
                    expected.remove(damaged);
                }
                assert_eq!(outcome.texts(), expected, "byte {at} of member {damaged}: {:?}", outcome.losses);
            }
        }
    }
}

#[test]
fn a_member_that_lacks_its_end_does_not_swallow_the_next() {
    let [first, second, third] = TEXTS.map(|text| gzip(&wet(text)));
    for cut in 1..second.len() {
        let outcome = read("a.wet.gz", [&first, &second[..cut], &third].concat());
        let texts = outcome.texts();
        assert_eq!([texts[0], texts[texts.len() - 1]], [TEXTS[0], TEXTS[2]], "cut at {cut}");
        assert!(outcome.losses.iter().any(|loss| loss.cause.contains(&format!("at byte {}", first.len()))));
    }
}

#[test]
fn a_record_that_lacks_its_end_does_not_swallow_the_next() {
    let [first, second, third] = TEXTS.map(wet);
    for cut in 1..second.len() - 4 {
        let outcome = read("a.wet", [&first, &second[..cut], &third].concat());
        let texts = outcome.texts();
        assert_eq!([texts[0], texts[texts.len() - 1]], [TEXTS[0], TEXTS[2]], "cut at {cut}");
        assert!(!outcome.losses.is_empty(), "cut at {cut}");
    }
}

#[test]
fn stray_line_ends_are_no_loss() {
    let file = [
        record_of_length(CONVERSION, 4, b"one"),
        record_of_length(CONVERSION, 3, b"two\n"),
        vec![b'\n'; 500],
        wet("three"),
    ];
    assert_eq!(read("a.wet", file.concat()).clean_texts(), ["one\r", "two", "three"]);
}

#[test]
fn a_wrong_length_is_told_and_reading_goes_on() {
    for (length, kept) in [
        ("6", "two "),
        ("40", "two and\r\n\r\n"),
        ("18446744073709551615", "two and\r\n\r\n"),
        ("-1", "two and\r\n\r\n"),
    ] {
        let outcome = read(
            "a.wet",
            [wet("one"), record_of_length(CONVERSION, length, b"two and"), wet("three")].concat(),
        );
        assert_eq!(outcome.texts(), ["one", kept, "three"]);
        outcome.assert_one_loss(wet("one").len(), "Content-Length");
    }
}

#[test]
fn junk_between_records_is_passed_over() {
    let outcome = read("a.wet", [b"junk".to_vec(), wet("one")].concat());
    assert_eq!(outcome.texts(), ["one"]);
    outcome.assert_one_loss(0, "4 bytes are not a WARC record");
    let outcome = read("a.wet", [wet("one"), b"junk".to_vec(), wet("two")].concat());
    assert_eq!(outcome.texts(), ["one", "two"]);
    outcome.assert_one_loss(wet("one").len(), "4 bytes are not a WARC record");
}

#[test]
fn a_familiar_mistake_is_named() {
    let error_page = b"<?xml version=\"1.0\"?>\n<Error><Code>SlowDown</Code></Error>";
    for (name, content, cause) in [
        ("a.warc.wet.gz", &error_page[..], "error page"),
        ("a.json.gz", error_page, "error page"),
        ("a.txt.gz", error_page, "error page"),
        ("a.parquet", error_page, "error page"),
        ("a.gz", error_page, "error page"),
        ("a.wet.gz", b"", "empty"),
        ("a.json", b"[\n {\n  \"text\": \"one\"\n }\n]", "JSON array"),
        ("a.jsonl.xz", b"\xfd7zXZ\0", "packed with xz"),
        ("a.txt", b"\x7fELF\0\0\0", "binary"),
        ("a.txt", b"Shares of\nNestl\xe9 rose", "line 2 is not UTF-8"),
        ("a.arrow", b"\xff\xff\xff\xff\x78\0\0\0", "convert it to Parquet"),
        ("a.arc.gz", &gzip(b"filedesc://a.arc 0.0.0.0 20050614070144 text/plain 76\n"), "warcio recompress"),
        ("wiki_00", b"<doc id=\"12\" url=\"a\" title=\"b\">\nb\n</doc>\n", "--json"),
        ("wiki_00.txt", b"<doc id=\"12\" url=\"a\" title=\"b\">\nb\n</doc>\n", "--json"),
        ("a.gz", &gzip(b"some notes"), "not WET"),
    ] {
        let outcome = read(name, content);
        outcome.assert_one_loss(0, cause);
        assert_eq!(outcome.documents, [], "{name}");
    }
}

#[test]
fn a_record_over_the_limit_is_passed_over() {
    let megabyte = zstd(&[b'w'; 1 << 20]);
    let huge =
        |before: &str, after: &[u8]| [zstd(before.as_bytes()), megabyte.repeat(65), zstd(after)].concat();
    let header = |kind| {
        format!(
            "WARC/1.0\r\nWARC-Type: resource\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n",
            65 << 20
        )
    };
    let next = [b"\r\n\r\n".to_vec(), wet("two")].concat();
    assert_eq!(read("a.warc.zst", huge(&header("video/mp4"), &next)).clean_texts(), ["two"]);
    for (name, file) in [
        ("a.warc.zst", huge(&header("text/plain"), &next)),
        ("a.jsonl.zst", huge("{\"text\": \"", b"\"}\n{\"text\": \"two\"}")),
    ] {
        let outcome = read(name, file);
        outcome.assert_one_loss(0, "limit of 64 MiB");
        assert_eq!(outcome.texts(), ["two"]);
    }
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn any_splice_is_read_to_the_end_with_rising_numbers(
        splices in prop::collection::vec((any::<prop::sample::Index>(), 0..200_usize, any::<u8>()), 1..8),
        compressed: bool,
    ) {
        let members = TEXTS.map(|text| if compressed { gzip(&wet(text)) } else { wet(text) }).concat();
        let mut file = members.clone();
        for (start, length, byte) in splices {
            file.extend(members.iter().skip(start.index(members.len())).take(length).chain([&byte]));
        }
        let outcome = read("a.wet", file);
        prop_assert_eq!(&outcome.texts()[..2], &TEXTS[..2]);
        prop_assert!(outcome.documents.is_sorted_by(|a, b| a.record < b.record));
    }
}
