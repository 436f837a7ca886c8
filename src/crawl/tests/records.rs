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
fn a_language_code_is_checked() {
    let check = |code: &str| ReadOptions { languages: vec![code.into()], ..ReadOptions::default() }.check();
    assert!(["eng", "isl", "zho", "cmn"].into_iter().all(|code| check(code).is_ok()));
    assert!(["en", "ger", ""].into_iter().all(|code| check(code).is_err()));
    assert!(check("Polish").unwrap_err().to_string().ends_with("such as pol"));
}
