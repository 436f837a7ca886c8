//! Sound WET and WARC files.

use proptest::prelude::*;

use super::*;

fn response(headers: &str, body: &[u8]) -> Vec<u8> {
    record(
        "WARC-Type: response",
        &[format!("HTTP/1.1 200 OK\r\n{headers}\r\n\r\n").as_bytes(), body].concat(),
    )
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn any_bodies_come_back_however_the_file_is_packed(
        bodies in prop::collection::vec(("(a|é|\r\n|\n|WARC/1\\.0\r\n|Content-Length: 3|\0){0,8}", 0..4_usize), 1..6),
    ) {
        // Some are long enough to cross the reader's window.
        let texts: Vec<_> = bodies.iter().map(|(text, size)| text.repeat(if *size == 0 { 9000 } else { 1 })).collect();
        let records: Vec<_> = texts.iter().map(|text| wet(text)).collect();
        let each = |pack: fn(&[u8]) -> Vec<u8>| records.iter().flat_map(|record| pack(record)).collect();
        let plain = records.concat();
        for file in [gzip(&plain), zstd(&plain), each(gzip), each(zstd), plain] {
            let length = file.len() as u64;
            let mut reader = Reader::from_bytes("unnamed", file, &ReadOptions::default());
            let outcome = Outcome::of(&mut reader);
            prop_assert!(outcome.clean_texts() == texts);
            prop_assert_eq!(reader.bytes_read(), length);
        }
    }
}

#[test]
fn fields_are_found_by_name_in_any_version() {
    let file = "WARC/0.18\nwarc-type: warcinfo\ncontent-length: 1\n\nx\n\n\
        WARC/1.1\nX-New: a: b\nwarc-record-id:<urn:1>\nCONTENT-LENGTH:  3\nWarc-Target-Uri: <http://a/\n b>\n\
        WARC-TYPE: Conversion\n\none\n\n";
    let expected = Document { url: "http://a/b".into(), text: "one".into(), id: "<urn:1>".into(), record: 2 };
    assert_eq!(read("a.wet", file), Outcome { documents: vec![expected], ..Outcome::default() });
}

#[test]
fn a_page_may_quote_a_record() {
    let quoting = format!("Like this:\r\n\r\n{}", String::from_utf8(wet("inner")).unwrap());
    assert_eq!(read("a.wet", [wet(&quoting), wet("two")].concat()).clean_texts(), [quoting.as_str(), "two"]);
}

#[test]
fn invalid_utf8_is_replaced_and_counted() {
    let outcome = read("a.wet", [record(CONVERSION, b"caf\xe9 au lait"), wet("two")].concat());
    assert_eq!(outcome.clean_texts(), ["caf\u{fffd} au lait", "two"]);
    assert_eq!(outcome.remarks, ["had invalid UTF-8 replaced"]);
}

#[test]
fn control_characters_and_huge_words_survive() {
    let text = format!("\0\x01\x1f {}", "w".repeat(3 << 20));
    assert!(read("a.wet.gz", gzip(&wet(&text))).clean_texts() == [&text]);
}

#[test]
fn every_coding_of_a_response_is_undone() {
    let page = b"<p>one</p><p>two</p>";
    let chunked = |body: &[u8]| {
        let chunks = body
            .chunks(11)
            .map(|chunk| [format!("{:X};x=y\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
        chunks.flatten().chain(*b"0\r\n\r\n").collect::<Vec<_>>()
    };
    let encode = |mut encoder: Box<dyn std::io::Read>| {
        let mut encoded = Vec::new();
        encoder.read_to_end(&mut encoded).unwrap();
        encoded
    };
    let level = flate2::Compression::default();
    for (headers, body) in [
        ("Transfer-Encoding: chunked", chunked(page)),
        ("Content-Encoding: GZIP\r\nTransfer-Encoding: chunked", chunked(&gzip(page))),
        ("Content-Encoding: zstd", zstd(page)),
        ("Content-Encoding: deflate", encode(Box::new(flate2::read::ZlibEncoder::new(&page[..], level)))),
        ("Content-Encoding: deflate", encode(Box::new(flate2::read::DeflateEncoder::new(&page[..], level)))),
        ("Content-Encoding: br", encode(Box::new(brotli::CompressorReader::new(&page[..], 4096, 5, 20)))),
        ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked", page.to_vec()),
    ] {
        let outcome = read("a.warc", response(&format!("Content-Type: text/html\r\n{headers}"), &body));
        assert_eq!((outcome.clean_texts(), &outcome.remarks), (vec!["one\ntwo"], &vec![]), "{headers}");
    }
}

#[test]
fn a_response_that_the_crawler_cut_keeps_its_whole_words() {
    let outcome =
        read("a.warc", response("Content-Type: text/html\r\nTransfer-Encoding: chunked", b"ff\r\n<p>one tw"));
    assert_eq!((outcome.clean_texts(), &outcome.remarks), (vec!["one "], &vec!["cut short by the crawler"]));
}

#[test]
fn a_body_that_is_already_decoded_is_read_under_any_stale_header() {
    let starts = (b' '..=b'~').map(|first| format!("{}he river runs through the town", first as char));
    let others = [
        "2024\r\nwas a good year",
        "1\r\nChapter one",
        "0\r\n\r\nis a number",
        "Face; the rest",
        "\u{feff}ok",
    ];
    for body in starts.chain(others.map(String::from)) {
        for coding in ["gzip", "deflate", "br", "zstd"] {
            let headers = format!(
                "Content-Type: text/plain\r\nContent-Encoding: {coding}\r\nTransfer-Encoding: chunked"
            );
            let outcome = read("a.warc", response(&headers, body.as_bytes()));
            let expected = vec![body.trim_start_matches('\u{feff}')];
            assert_eq!((outcome.clean_texts(), &outcome.remarks), (expected, &vec![]), "{coding}");
        }
    }
}

#[test]
fn a_trailer_does_not_cut_a_chunked_body() {
    let headers = "Content-Type: text/plain\r\nTransfer-Encoding: chunked";
    let outcome = read("a.warc", response(headers, b"7\r\none two\r\n0\r\nExpires: never\r\n\r\n"));
    assert_eq!((outcome.clean_texts(), &outcome.remarks), (vec!["one two"], &vec![]));
}

#[test]
fn a_record_that_says_it_is_cut_loses_only_its_last_word_and_is_counted() {
    let cut = |field: &str, media: &str, body: &[u8]| {
        let message = [format!("HTTP/1.1 200 OK\r\nContent-Type: {media}\r\n\r\n").as_bytes(), body].concat();
        record(&format!("WARC-Type: response\r\n{field}"), &message)
    };
    let file = [
        cut("WARC-Truncated: length", "text/html", b"<p>to Amster"),
        cut("WARC-Truncated: time", "text/html", b"<p>to Rome</p><di"),
        cut("WARC-Truncated: length", "text/plain", &"São Zü".as_bytes()[..7]),
        cut("WARC-Truncated: length", "text/plain", &"北京大学".as_bytes()[..10]),
        cut("WARC-Segment-Number: 1", "text/plain", b"to Lis"),
        record("WARC-Type: continuation\r\nWARC-Segment-Number: 2", b"bon"),
    ];
    let outcome = read("a.warc", file.concat());
    assert_eq!(outcome.clean_texts(), ["to ", "to Rome\n", "São ", "北京大", "to "]);
    assert_eq!(outcome.remarks[..5], ["cut short by the crawler"; 5]);
    assert_eq!(outcome.remarks[5..], ["left out for being a later segment of another record"]);
}

#[test]
fn a_page_that_declares_no_encoding_is_read_as_a_browser_reads_it() {
    use encoding_rs::{SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};
    for (encoding, text) in [
        (WINDOWS_1252, "São Paulo é a maior cidade do país"),
        (WINDOWS_1251, "Москва является столицей России"),
        (SHIFT_JIS, "東京は日本の首都です"),
        (UTF_8, "São Paulo, Москва, 東京"),
    ] {
        let page = encoding.encode(text).0;
        let file = [
            response(
                "Content-Type: text/html",
                &[b"<meta name=description content='charset=koi8-r'>", &*page].concat(),
            ),
            record("WARC-Type: resource\r\nWARC-Target-URI: odd://A.Org/\r\nContent-Type: text/plain", &page),
        ];
        let outcome = read("a.warc", file.concat());
        assert_eq!((outcome.clean_texts(), &outcome.remarks), (vec![text; 2], &vec![]));
    }
}

#[test]
fn a_zstd_file_may_bring_its_dictionary() {
    let file = |text: &str, pack_dictionary: bool| {
        let dictionary = wet(text);
        let frame =
            ::zstd::bulk::Compressor::with_dictionary(3, &dictionary).unwrap().compress(&wet(text)).unwrap();
        assert!(::zstd::decode_all(&frame[..]).is_err(), "the frame needs its dictionary");
        let stored = if pack_dictionary { zstd(&dictionary) } else { dictionary };
        [&0x184D_2A5D_u32.to_le_bytes()[..], &(stored.len() as u32).to_le_bytes(), &stored, &frame, &frame]
            .concat()
    };
    let joined = [file("one", false), file("two words", true)].concat();
    assert_eq!(read("a.warc.zst", joined).clean_texts(), ["one", "one", "two words", "two words"]);
}

#[test]
fn the_widest_zstd_window_is_read_if_memory_allows() {
    let mut packed = zstd(&wet("one"));
    // The byte after a frame's descriptor gives the window as a power of two, from 2^10.
    packed[5] = (31 - 10) << 3;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, packed).unwrap();
    let open = |memory| Reader::open_within(memory, file.path(), &ReadOptions::default());
    assert_eq!(Outcome::of(open(4 << 30).unwrap()).clean_texts(), ["one"]);
    let message = open(1 << 30).err().unwrap().to_string();
    assert!(message.contains("needs 2048 MiB of memory"), "{message}");
}

#[test]
fn the_declared_encoding_is_used() {
    let file = [
        response("Content-Type: text/html; Charset=\"ISO-8859-1\"", b"<meta charset=utf-8>caf\xe9"),
        response("Content-Type: text/html", b"<meta charset=Shift_JIS>\x93\x8c\x8b\x9e"),
        response("Content-Type: text/plain; charset=windows-1251", b"\xcc\xe8\xf0 <b>"),
        response("Content-Type: text/html; charset=latin1", "\u{feff}café".as_bytes()),
    ];
    assert_eq!(read("a.warc", file.concat()).clean_texts(), ["café", "東京", "Мир <b>", "café"]);
}

#[test]
fn records_without_a_page_are_counted_by_reason() {
    let file = [
        record("WARC-Type: request", b"GET / HTTP/1.1\r\n\r\n"),
        response("Content-Type: image/png", b"<not text"),
        record("WARC-Type: response", b"HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\n\r\nGone"),
        record("WARC-Type: response", b"HTTP/2 200\nbroken line\n\n<p>one"),
        record("WARC-Type: resource\r\nContent-Type: text/html", b"<p>two"),
    ];
    let outcome = read("a.warc", file.concat());
    assert_eq!(outcome.clean_texts(), ["one", "two"]);
    let reasons = [
        "left out for having a request, a revisit or metadata",
        "left out for having neither text nor HTML",
        "left out for having a redirect or an error status",
    ];
    assert_eq!(outcome.remarks, reasons);
}

#[test]
fn the_main_language_of_the_header_decides_or_else_the_text() {
    let stated = |codes, text: &str| {
        record(&format!("{CONVERSION}\r\nWARC-Identified-Content-Language: {codes}"), text.as_bytes())
    };
    let english = "The river runs through the old town, and people walk along it in the evening.";
    let chinese = "这条河穿过老城区，人们傍晚沿着河边散步。";
    let german = "Der Fluss fließt durch die Altstadt, und am Abend gehen die Leute dort spazieren.";
    let file = [
        stated("eng,isl", "one"),
        stated("isl,eng", english),
        wet(english),
        wet(german),
        wet(chinese),
        wet("12"),
    ];
    let options = ReadOptions { languages: vec!["ENG".into(), "zho".into()], ..ReadOptions::default() };
    let outcome = read_with("a.wet", file.concat(), &options);
    assert_eq!(outcome.clean_texts(), ["one", english, chinese]);
    assert_eq!(
        outcome.remarks,
        [
            "left out for being in another language",
            "left out for being in another language",
            "left out for being in a language that could not be told"
        ]
    );
}

#[test]
fn a_menu_in_the_middle_of_a_long_page_does_not_decide_its_language() {
    let prose = "The river runs through the old town, and people walk along it in the evening.\n".repeat(40);
    let menu = "Deutsch\nEspañol\nРусский язык\nFrançais\nУкраїнська мова\n".repeat(20);
    let page = [&*prose, &menu, &prose].concat();
    let options = ReadOptions { languages: vec!["eng".into()], ..ReadOptions::default() };
    assert!(read_with("a.wet", wet(&page), &options).clean_texts() == [&page]);
}

#[test]
fn a_language_code_is_checked() {
    let check = |code: &str| ReadOptions { languages: vec![code.into()], ..ReadOptions::default() }.check();
    assert!(["eng", "isl", "que", "bih", "zho", "cmn"].into_iter().all(|code| check(code).is_ok()));
    assert!(["en", "ger", ""].into_iter().all(|code| check(code).is_err()));
    assert!(check("Polish").unwrap_err().to_string().ends_with("such as pol"));
}
