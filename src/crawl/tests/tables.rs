//! JSON Lines and Parquet.

use std::sync::Arc;

use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use proptest::prelude::*;

use super::*;

fn fields(text: &str, url: &str) -> ReadOptions {
    ReadOptions { text_field: Some(text.into()), url_field: Some(url.into()), ..ReadOptions::default() }
}

fn rows(outcome: &Outcome) -> Vec<(u64, &str, &str, &str)> {
    outcome.documents.iter().map(|found| (found.record, &*found.text, &*found.url, &*found.id)).collect()
}

#[test]
fn the_usual_fields_are_found_unaided() {
    let file = r#"{"text": "C4", "timestamp": 1.5, "url": "a"}
        {"id": 7, "content": {"text": "no"}, "text": "Dolma", "metadata": {"tags": [{"url": "no"}]}}

        {"url": "b", "raw_content": "RedPajama", "title": null}
        {"content": "OSCAR", "warc_headers": {"warc-record-id": "<1>", "warc-target-uri": "c"}}"#;
    let outcome = read("a.json.gz", gzip(format!("\u{feff}{}", file.replace('\n', "\r\n")).as_bytes()));
    assert_eq!(
        rows(&outcome),
        [(1, "C4", "a", ""), (2, "Dolma", "", "7"), (4, "RedPajama", "b", ""), (5, "OSCAR", "c", "<1>")]
    );
    assert_eq!(outcome.losses, []);
}

#[test]
fn a_url_is_found_in_a_field_that_may_hold_something_else() {
    let file = r#"{"text": "HPLT", "u": "http://a/", "id": "b8ff"}
        {"text": "Dolma", "id": "https://b/", "url": ""}
        {"text": "DCLM", "metadata": {"WARC-Target-URI": "http://c/"}}
        {"text": "none", "id": "<urn:1>", "u": "a user"}"#;
    let urls: Vec<_> = read("a.jsonl", file).documents.into_iter().map(|document| document.url).collect();
    assert_eq!(urls, ["http://a/", "https://b/", "http://c/", ""]);
}

#[test]
fn what_python_writes_for_json_is_read() {
    let file = r#"{"text": "NaN \"Infinity\" \\", "score": NaN, "range": [-Infinity, Infinity], "id": NaN}
        {"url": "a\udc00", "text": "\ud83d\ude00", "score": NaN}
        {"text": NaN}"#;
    let outcome = read("a.jsonl", file);
    assert_eq!(outcome.clean_texts(), ["NaN \"Infinity\" \\", "😀"]);
    assert_eq!(outcome.remarks, ["had invalid UTF-8 replaced", "left out for having no text"]);
}

fn language(code: &str) -> ReadOptions {
    ReadOptions { languages: vec![code.into()], ..ReadOptions::default() }
}

#[test]
fn a_records_own_language_decides() {
    let file = r#"{"text": "1", "language": "is"}
        {"text": "2", "lang": ["isl_Latn", "eng_Latn"]}
        {"text": "3", "metadata": {"identification": {"label": "is-IS"}}}
        {"text": "4", "language": "Icelandic"}
        {"text": "5", "lang": ["eng_Latn", "isl_Latn"]}
        {"text": "Áin rennur í gegnum gamla bæinn", "language": "unknown"}"#;
    let outcome = read_with("a.jsonl", file, &language("isl"));
    assert_eq!(outcome.clean_texts(), ["1", "2", "3", "4"]);
    assert!(outcome.remarks[0].contains("another language") && outcome.remarks[1].contains("cannot be told"));
    assert_eq!(read_with("a.jsonl", r#"{"text": "1", "lang": "quy_Latn"}"#, &language("que")).texts(), ["1"]);
}

#[test]
fn other_fields_are_named_by_path() {
    let file = r#"{"text": "no", "page": {"prose": "one"}, "page.link": "a"}"#;
    assert_eq!(rows(&read_with("a.jsonl", file, &fields("page.prose", "page.link"))), [(1, "one", "a", "")]);
}

#[test]
fn a_file_without_the_field_is_one_loss_that_lists_its_fields() {
    let cause = r#"lines 1 to 500 cannot be read; the first has no text in a field "text" (its fields are ["prose"])"#;
    read("a.jsonl", "{\"prose\": \"one\"}\n".repeat(500)).assert_one_loss(0, cause);
}

#[test]
fn a_bad_line_costs_only_itself() {
    for (line, cause) in [
        ("{\"text\": \"tw", "line 2 is cut short"),
        ("{'text': 1}", "line 2 is not JSON"),
        ("[1]", "not a JSON object"),
    ] {
        let outcome = read("a.jsonl", format!("{{\"text\":\"one\"}}\n{line}\n{{\"text\":\"three\"}}"));
        assert_eq!(outcome.texts(), ["one", "three"]);
        outcome.assert_one_loss(15, cause);
    }
}

#[test]
fn broken_characters_are_mended_and_null_is_no_text() {
    let outcome = read("a.jsonl", b"{\"text\":\"caf\xe9\"}\n{\"text\":\"\\ud83d a\tb\"}\n{\"text\":null}");
    assert_eq!(outcome.clean_texts(), ["caf\u{fffd}", "\u{fffd} a\tb"]);
    assert_eq!(
        outcome.remarks,
        ["had invalid UTF-8 replaced", "had invalid UTF-8 replaced", "left out for having no text"]
    );
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn picking_fields_agrees_with_building_the_tree(
        object in prop::collection::btree_map("a|b|ab", prop::collection::btree_map("a|b|ab", ".{0,6}", 0..4), 0..4),
    ) {
        let tree = serde_json::json!(object);
        let outcome = read_with("a.jsonl", tree.to_string(), &fields("a.b", "ab.a"));
        let expected = tree["a"]["b"].as_str().map(|text| (1, text, tree["ab"]["a"].as_str().unwrap_or_default(), ""));
        prop_assert_eq!(rows(&outcome), Vec::from_iter(expected));
    }
}

/// A file of two row groups of 100 rows, in which every tenth text is null.
fn parquet() -> Vec<u8> {
    let schema =
        "message m { optional binary text (UTF8); required group meta { required binary url (UTF8); } }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    for rows in [1..=100, 101..=200] {
        let mut group = writer.next_row_group().unwrap();
        for (prefix, nulls) in [("text", true), ("url", false)] {
            let present = |row: &i32| !nulls || row % 10 != 0;
            let values: Vec<ByteArray> = rows
                .clone()
                .filter(present)
                .map(|row| format!("{prefix} {row}").into_bytes().into())
                .collect();
            let levels: Vec<_> = rows.clone().map(|row| i16::from(present(&row))).collect();
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<ByteArrayType>().write_batch(&values, nulls.then_some(&levels), None).unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

fn read_parquet(bytes: &[u8], options: &ReadOptions) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Outcome::of(Reader::open(file.path(), options).unwrap())
}

#[test]
fn parquet_rows_keep_their_columns_together() {
    let outcome = read_parquet(&parquet(), &ReadOptions::default());
    assert_eq!((outcome.clean_texts().len(), outcome.remarks.len()), (180, 20));
    for (row, text, url, _) in rows(&outcome) {
        assert_eq!((text, url), (&*format!("text {row}"), &*format!("url {row}")));
    }
    read_parquet(&parquet(), &fields("prose", "url"))
        .assert_one_loss(0, r#"its fields are ["text", "meta.url"]"#);
}

#[test]
fn damage_to_parquet_costs_its_row_group_and_a_cut_costs_the_file() {
    let mut file = parquet();
    read_parquet(&file[..file.len() - 1], &ReadOptions::default()).assert_one_loss(0, "cut short");
    file[4..24].fill(0xff);
    let outcome = read_parquet(&file, &ReadOptions::default());
    outcome.assert_one_loss(4, "rows 1 to 100");
    assert_eq!((outcome.documents.len(), rows(&outcome)[0]), (90, (101, "text 101", "url 101", "")));
}

/// Written by pyarrow with `write_page_checksum=True` and no compression or dictionary. Its columns are `text` (red fox,
/// blue heron, grey seal) and `lang` ([eng_Latn, isl_Latn], [], [isl_Latn]).
const CHECKSUMMED: &[u8] = include_bytes!("checksummed.parquet");

#[test]
fn a_changed_parquet_page_fails_its_checksum() {
    assert_eq!(read_parquet(CHECKSUMMED, &ReadOptions::default()).clean_texts().len(), 3);
    let mut changed = CHECKSUMMED.to_vec();
    changed[memchr::memmem::find(CHECKSUMMED, b"heron").unwrap()] = b'H';
    let outcome = read_parquet(&changed, &ReadOptions::default());
    outcome.assert_one_loss(4, "checksum");
    assert_eq!(outcome.documents, []);
}

#[test]
fn the_first_of_a_parquet_list_of_languages_decides() {
    assert_eq!(read_parquet(CHECKSUMMED, &language("isl")).clean_texts(), ["grey seal"]);
}
