//! Finding files, and other people's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::*;

#[test]
fn data_is_told_from_strays() {
    let folder = tempfile::tempdir().unwrap();
    let data =
        ["A.JSONL", "b/c/d.warc.wet.gz", "b/license-plates.txt", "e.json.gz", "f.parquet", "g.gz", "part-0"];
    let strays =
        [".git/a.txt", "LICENSE-MIT.txt", "README.md", "b/readme.txt", "h.wet.gz.part", "wet.paths.gz"];
    for name in data.iter().chain(&strays) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, if name.contains("part") { wet("one") } else { b"words".to_vec() }).unwrap();
    }
    let found = find(&[folder.path().into(), folder.path().join("g.gz")], &ReadOptions::default()).unwrap();
    assert_eq!(found.files, data.map(|name| folder.path().join(name)));
    assert_eq!(found.strays, strays.map(|name| folder.path().join(name.trim_end_matches("/a.txt"))));
}

#[test]
fn json_with_no_text_is_a_stray_unless_it_is_all_that_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let data = [
        ("array.json", r#"[{"text": "one"}]"#),
        ("cut.json", r#"{"id": 1, "te"#),
        ("indented.json", "{\n  \"text\": \"one\"\n}"),
        ("lines.json", "{\"id\": 1}\n{\"id\": 2}\n"),
        ("one.json", r#"{"text": "one"}"#),
    ];
    let strays = [
        ("dataset_dict.json", r#"{"splits": ["train"]}"#),
        ("dataset_info.json", "{\n  \"features\": {\"text\": {\"dtype\": \"string\"}}\n}\n"),
        ("prose.json", r#"{"prose": "one"}"#),
        ("shards.json", r#"["a.jsonl", "b.jsonl"]"#),
    ];
    let path = |(name, _): (&str, &str)| folder.path().join(name);
    data.iter().chain(&strays).for_each(|&file| fs::write(path(file), file.1).unwrap());
    let given = [folder.path().into(), path(strays[0])];
    let found = find(&given, &ReadOptions::default()).unwrap();
    assert_eq!((found.files, found.strays), (data.map(path).into(), strays.map(path).into()));

    assert_eq!(find(&given[1..], &ReadOptions::default()).unwrap().files, given[1..]);
    let options = ReadOptions { text_field: Some("prose".into()), ..ReadOptions::default() };
    assert!(find(&given, &options).unwrap().files.contains(&folder.path().join("prose.json")));
}

#[test]
fn a_missing_path_is_an_error() {
    let message = find(&["no/such/folder".into()], &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.starts_with("no/such/folder does not exist"), "{message}");
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(elsewhere.path().join("a.txt"), "one").unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), folder.path().join("out")).unwrap();
    std::os::unix::fs::symlink(folder.path(), elsewhere.path().join("back")).unwrap();
    assert_eq!(
        find(&[folder.path().into()], &ReadOptions::default()).unwrap().files,
        [folder.path().join("out/a.txt")]
    );
}

#[test]
fn a_text_file_is_one_document_without_a_url() {
    let utf16: Vec<u8> =
        "\u{feff}cities such\r\nas Zürich".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = [Document { text: "cities such as Zürich".into(), record: 1, ..Document::default() }];
    assert_eq!(read("a.txt", utf16).documents, expected);
    assert_eq!(read("a.txt.gz", gzip("cities such\nas Zürich\n".as_bytes())).documents, expected);
}

const BY_LINE: ReadOptions =
    ReadOptions { text_field: None, url_field: None, languages: Vec::new(), lines: true };

#[test]
fn each_line_of_a_text_file_can_be_a_document() {
    let text = "\u{feff}red fox\r\n\r\n Zürich \rlast\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for file in [text.into(), gzip(text.as_bytes()), utf16] {
        let outcome = read_with("a.txt", file, &BY_LINE);
        assert_eq!(outcome.clean_texts(), ["red fox", "Zürich", "last"]);
        assert!(outcome.documents.iter().map(|document| document.record).eq([1, 3, 4]));
    }
}

#[test]
fn a_line_that_is_garbled_or_cut_is_lost_alone() {
    let outcome = read_with("a.txt", b"one\nNestl\xe9\nthree", &BY_LINE);
    assert_eq!(outcome.texts(), ["one", "three"]);
    outcome.assert_one_loss(4, "line 2 is not UTF-8");
    let packed = gzip(b"one\ntwo wor");
    let outcome = read_with("a.txt.gz", &packed[..packed.len() - 8], &BY_LINE);
    assert_eq!(outcome.texts(), ["one"]);
    outcome.assert_one_loss(4, "cut short");
}

#[test]
fn options_that_an_earlier_release_stored_are_read() {
    let stored = r#"{"text_field": null, "url_field": null, "languages": []}"#;
    assert_eq!(serde_json::from_str::<ReadOptions>(stored).unwrap(), ReadOptions::default());
}

/// What warcio and Python's own HTML parser make of a file.
fn pages_of_warcio(path: &Path) -> Vec<(u64, String, bool, String)> {
    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    let output =
        Command::new(python).args(["-c", include_str!("warcio_pages.py")]).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs ../shared/data/formats, and warcio in python3 or in $PYTHON"]
fn other_peoples_files_give_the_pages_that_warcio_sees() {
    let files = find(&[PathBuf::from("../shared/data/formats")], &ReadOptions::default()).unwrap().files;
    assert_eq!(files.len(), 12);
    for path in files {
        let ours = Outcome::of(Reader::open(&path, &ReadOptions::default()).unwrap());
        let theirs = pages_of_warcio(&path);
        let cut = path.to_string_lossy().contains("incomplete");
        assert_eq!((ours.documents.len(), ours.losses.len()), (theirs.len(), cut.into()), "{path:?}");
        for (document, (record, url, is_html, text)) in ours.documents.iter().zip(theirs) {
            assert_eq!((document.record, &document.url), (record, &url), "{path:?}");
            let visible = |text: &str| text.replace(|letter: char| is_html && letter.is_whitespace(), "");
            let lacks_a_word =
                cut && text.strip_prefix(&document.text).is_some_and(|rest| !rest.contains(' '));
            assert!(lacks_a_word || visible(&document.text) == visible(&text), "{path:?}: {url}");
        }
    }
}
