//! Which file is which: copies, moves, changes, `--forget` and `--dedup`.

use std::fs;
use std::io::Write;

use serde_json::Value;

use crate::support::{Sandbox, in_repository};

fn write(sandbox: &Sandbox, name: &str, texts: &[&str]) {
    let pages: Vec<_> = texts.iter().map(|text| (format!("https://{name}/"), text)).collect();
    sandbox.write_pages(name, &pages);
}

fn append(sandbox: &Sandbox, name: &str, text: &str) {
    let mut file = fs::File::options().append(true).open(sandbox.path(name)).unwrap();
    writeln!(file, "{}", serde_json::json!({"text": text})).unwrap();
}

fn compress(sandbox: &Sandbox, from: &str, to: &str) {
    sandbox.write(to, zstd::encode_all(fs::File::open(sandbox.path(from)).unwrap(), 1).unwrap());
}

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::create_dir_all(sandbox.path(to).parent().unwrap()).unwrap();
    fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
}

/// The documents of `count ARGUMENTS`.
#[track_caller]
fn documents(sandbox: &Sandbox, arguments: &[&str]) -> u64 {
    sandbox.ok(&[&["count"], arguments].concat()).rsplit('\t').nth(1).unwrap().parse().unwrap()
}

fn info(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.ok(&["info", "--format", "json"])).unwrap()
}

#[test]
fn forgetting_where_a_file_was_leaves_it_where_it_is() {
    for moved in ["e", "backup/d"] {
        let sandbox = Sandbox::new();
        write(&sandbox, "d/a.jsonl", &["red fox"]);
        write(&sandbox, "d/b.jsonl", &["grey fox"]);
        sandbox.ok(&["index", "d"]);
        rename(&sandbox, "d", moved);
        append(&sandbox, &format!("{moved}/b.jsonl"), "white fox");
        sandbox.ok(&["index", moved]);
        sandbox.says(&["index", "--forget", "d"], 0, "took out 0 documents");
        assert_eq!(documents(&sandbox, &["fox", "--source", moved]), 3);
        assert!(sandbox.ok(&["locate", "red"]).contains(&format!("{moved}/a.jsonl")));
        sandbox.says(&["index", "--forget", moved], 0, "took out 3 documents");
    }
}

#[test]
fn files_that_are_given_under_one_name_are_two_sources() {
    let sandbox = Sandbox::new();
    for (folder, text) in [("p", "red fox"), ("q", "grey fox")] {
        write(&sandbox, &format!("{folder}/a.jsonl"), &[text]);
        let mut index = sandbox.command(&["index", "a.jsonl", "--index", "../index"]);
        assert!(index.current_dir(sandbox.path(folder)).output().unwrap().status.success());
    }
    let counts = [("red", "p"), ("grey", "p"), ("red", "q"), ("grey", "q/a.jsonl")]
        .map(|(word, source)| documents(&sandbox, &[word, "--source", source]));
    assert_eq!(counts, [1, 0, 0, 1]);
    assert_eq!(sandbox.ok(&["count", "fox", "--by", "source"]).lines().count(), 3);
}

#[test]
fn an_end_that_two_names_have_is_not_forgotten() {
    let sandbox = Sandbox::new();
    write(&sandbox, "p/a.jsonl", &["red fox"]);
    write(&sandbox, "q/a.jsonl", &["grey fox"]);
    sandbox.ok(&["index", "p", "q"]);
    sandbox.says(&["index", "--forget", "a.jsonl"], 2, "Give more of its path");
    assert_eq!(documents(&sandbox, &["fox", "--source", "a.jsonl"]), 2);
}

#[test]
fn a_compressed_copy_counts_once_and_keeps_the_documents() {
    let sandbox = Sandbox::new();
    write(&sandbox, "d/a.jsonl", &["red fox"]);
    compress(&sandbox, "d/a.jsonl", "d/a.jsonl.zst");
    sandbox.says(&["index", "d"], 0, "skipped 1 file with the same content");
    sandbox.says(&["index", "--forget", "d/a.jsonl"], 0, "such as d/a.jsonl.zst");
    assert_eq!(documents(&sandbox, &["fox"]), 1);
}

#[test]
fn long_files_that_start_alike_are_told_apart_and_a_cut_one_is_continued() {
    let (sandbox, opening) = (Sandbox::new(), "word ".repeat(2000));
    for (name, text) in [("a", "red fox"), ("b", "grey fox")] {
        sandbox.write_pages("plain", &[("", opening.as_str()), ("", text)]);
        compress(&sandbox, "plain", &format!("d/{name}.jsonl.zst"));
    }
    let whole = fs::read(sandbox.path("plain")).unwrap();
    sandbox.ok(&["index", "d"]);
    sandbox.write("cut.jsonl", &whole[..whole.len() - 5]);
    sandbox.says(&["index", "cut.jsonl"], 1, "added 1 document");
    sandbox.write("cut.jsonl", &whole);
    rename(&sandbox, "cut.jsonl", "whole.jsonl");
    append(&sandbox, "whole.jsonl", "white fox");
    sandbox.ok(&["index", "whole.jsonl"]);
    assert_eq!([documents(&sandbox, &["word"]), documents(&sandbox, &["fox"])], [3, 4]);
}

#[cfg(unix)]
#[test]
fn a_file_is_followed_when_its_folder_moves_and_it_is_rewritten() {
    let sandbox = Sandbox::new();
    write(&sandbox, "m/a.jsonl", &["red fox", "grey fox"]);
    sandbox.ok(&["index", "m"]);
    rename(&sandbox, "m", "n");
    write(&sandbox, "n/a.jsonl", &["blue fox", "grey fox"]);
    sandbox.ok(&["index", "n"]);
    let knows_folders = fs::metadata(sandbox.path("n")).unwrap().created().is_ok();
    assert_eq!(documents(&sandbox, &["fox"]), if knows_folders { 2 } else { 4 });
}

#[test]
fn a_copy_of_an_index_with_its_files_follows_the_copies() {
    let sandbox = Sandbox::new();
    write(&sandbox, "first/a.jsonl", &["red fox"]);
    write(&sandbox, "first/b.jsonl", &["grey fox"]);
    sandbox.ok(&["index", "first", "--index", "first/index"]);
    rename(&sandbox, "first/index", "index");
    fs::copy(sandbox.path("first/a.jsonl"), sandbox.path("a.jsonl")).unwrap();
    append(&sandbox, "a.jsonl", "white fox");
    write(&sandbox, "b.jsonl", &["blue fox"]);
    sandbox.ok(&["index", "a.jsonl", "b.jsonl"]);
    assert_eq!(["red", "grey", "fox"].map(|word| documents(&sandbox, &[word])), [1, 1, 4]);
}

#[test]
fn a_file_that_takes_the_name_of_a_deleted_one_elsewhere_does_not_replace_it() {
    let sandbox = Sandbox::new();
    for (folder, text) in [("january", "red fox"), ("february", "grey fox")] {
        write(&sandbox, &format!("{folder}/a.jsonl"), &[text]);
        sandbox.ok(&["index", folder]);
        fs::remove_dir_all(sandbox.path(folder)).unwrap();
    }
    assert_eq!(documents(&sandbox, &["fox"]), 2);
}

#[test]
fn a_file_that_could_not_be_read_is_read_under_a_better_name() {
    let sandbox = Sandbox::new();
    write(&sandbox, "d/a.jsonl", &["red fox"]);
    sandbox.write("plain", "grey fox");
    compress(&sandbox, "plain", "d/b.zst");
    sandbox.says(&["index", "d"], 1, "b.zst");
    rename(&sandbox, "d/b.zst", "d/b.txt.zst");
    sandbox.ok(&["index", "d"]);
    assert_eq!(documents(&sandbox, &["fox"]), 2);
}

#[test]
fn results_metadata_and_the_cache_are_not_input() {
    let sandbox = Sandbox::new();
    sandbox.write("sample.wet", fs::read(in_repository("corpus/sample.warc.wet")).unwrap());
    sandbox.write("dataset_info.json", "{\n  \"description\": ");
    sandbox.says(&["index", "."], 1, "dataset_info.json");
    sandbox.write("dataset_info.json", "{\n  \"description\": \"Pages\"\n}\n");
    sandbox.ok(&["index", "."]);
    sandbox.ok(&["extract", "city", "--method", "baseline"]);
    write(&sandbox, "index/cache/a.jsonl", &["red fox"]);
    let ran = sandbox.says(&["index", "."], 0, "added 0 documents");
    assert!(ran.stderr.contains("run.json") && !ran.stderr.contains("cache"), "{ran:?}");
    assert!(sandbox.path("index/cache/a.jsonl").exists());
}

#[test]
fn info_counts_duplicates_and_dedup_leaves_them_out() {
    let (plain, deduplicated) = (Sandbox::new(), Sandbox::new());
    for (sandbox, options) in [(&plain, &[][..]), (&deduplicated, &["--dedup"])] {
        write(sandbox, "a.jsonl", &["red fox", "red fox", "Red fox", "grey fox"]);
        write(sandbox, "b.jsonl", &["grey fox"]);
        for file in ["a.jsonl", "b.jsonl"] {
            sandbox.ok(&[&["index", file], options].concat());
        }
    }
    let figures = |sandbox| {
        ["documents", "duplicates", "duplicates_left_out"].map(|field| info(sandbox)[field].clone())
    };
    assert_eq!([figures(&plain), figures(&deduplicated)], [[5, 2, 0], [3, 0, 2]]);
    plain.says(&["index", "a.jsonl", "--dedup"], 0, "2 duplicates from runs without --dedup");

    fs::remove_file(deduplicated.path("b.jsonl")).unwrap();
    deduplicated.says(&["index", "--forget", "a.jsonl"], 0, "took out 2 documents");
    assert_eq!(figures(&deduplicated), [1, 0, 0]);
    assert_eq!(documents(&deduplicated, &["grey fox", "--site", "b.jsonl", "--source", "b.jsonl"]), 1);
}

#[test]
fn the_sources_of_the_first_release_are_known_compressed_moved_and_extended() {
    let sandbox = Sandbox::with_first_release();
    let pages = fs::read_to_string(in_repository("tests/fixtures/pages.jsonl")).unwrap();
    sandbox.write("plain", &pages);
    compress(&sandbox, "plain", "d/pages.jsonl.zst");
    sandbox.says(&["index", "d"], 0, "added 0 documents");
    assert!(sandbox.ok(&["locate", "the"]).contains("d/pages.jsonl.zst"));

    fs::remove_dir_all(sandbox.path("d")).unwrap();
    sandbox.write("e/other.jsonl", &pages);
    append(&sandbox, "e/other.jsonl", "red fox");
    sandbox.says(&["index", "e"], 0, "were replaced");
    assert_eq!(info(&sandbox)["documents"], 5);
}

#[test]
fn dedup_knows_the_texts_of_the_first_release() {
    let sandbox = Sandbox::with_first_release();
    let pages = fs::read_to_string(in_repository("tests/fixtures/pages.jsonl")).unwrap();
    sandbox.write("more.jsonl", format!("{{\"text\": \"red fox\"}}\n{pages}"));
    sandbox.says(&["index", "more.jsonl", "--dedup"], 0, "4 records left out as duplicates");
}

#[cfg(target_os = "linux")]
#[test]
fn a_copy_that_once_lacked_the_memory_to_be_unpacked_is_still_a_copy() {
    let sandbox = Sandbox::new();
    write(&sandbox, "d/a.jsonl", &["red fox"]);
    // An empty frame that asks for a window of 2 GiB, and then the content.
    let content = zstd::encode_all(fs::File::open(sandbox.path("d/a.jsonl")).unwrap(), 1).unwrap();
    sandbox.write("d/b.jsonl.zst", [&b"\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00"[..], &content].concat());
    let ran = sandbox.run_after("ulimit -d 1000000", "index d --threads 2");
    assert!(ran.status == 2 && ran.stderr.contains("2048 MiB"), "{ran:?}");
    sandbox.ok(&["index", "d"]);
    assert!(sandbox.ok(&["count", "red fox"]).ends_with("\t1\t1\n"));
}

#[test]
fn lines_may_differ_for_the_files_that_it_does_not_affect() {
    let sandbox = Sandbox::new();
    write(&sandbox, "d/a.jsonl", &["red fox"]);
    sandbox.ok(&["index", "d"]);
    sandbox.write("d/b.txt", "grey fox\nblue fox\n");
    sandbox.ok(&["index", "d", "--lines"]);
    assert_eq!(info(&sandbox)["documents"], 3);
    sandbox.says(&["index", "d"], 2, "b.txt is in this index with other");
}
