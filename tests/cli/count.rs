//! `count`, `fill`, `locate` and `search`.

use std::fs::File;

use crate::support::{Ran, Sandbox};

fn small() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_pages(
        "a.jsonl",
        &[("https://www.one.example/1", "Ha ha ha. We like cities, such as St. Louis.\nUS and us")],
    );
    sandbox.write_pages(
        "b.jsonl",
        &[("https://two.example/2", "Cities such as Zürich don't use .NET or a net")],
    );
    sandbox.ok(&["index", "a.jsonl", "b.jsonl"]);
    sandbox
}

#[test]
fn counts_come_in_input_order_as_typed() {
    let printed = small().ok(&["count", "ha ha", "CITIES SUCH AS", "ha we", "=us"]);
    assert_eq!(
        printed,
        "phrase\tdocuments\toccurrences\nha ha\t1\t2\nCITIES SUCH AS\t2\t2\nha we\t0\t0\n'=us\t1\t2\n"
    );
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    let sandbox = small();
    sandbox.write("phrases.txt", "\u{feff} Zu\u{308}rich don’t \r\n\r\n...\r\n");
    let ran = Ran::from(
        sandbox
            .command(&["count", "--phrases", "-"])
            .stdin(File::open(sandbox.path("phrases.txt")).unwrap())
            .output()
            .unwrap(),
    );
    assert_eq!(ran.stdout, "phrase\tdocuments\toccurrences\nZu\u{308}rich don’t\t1\t1\n...\t0\t0\n");
    assert!(ran.status == 0 && ran.stderr.contains("has no words"), "{ran:?}");
}

#[test]
fn a_grid_lists_the_cells_that_are_not_zero() {
    let sandbox = small();
    sandbox.write("patterns.txt", "cities such as <X>\n<X> don't\n");
    sandbox.write("instances.txt", "St. Louis\nZürich\nRome\n");
    let arguments = ["count", "--patterns", "patterns.txt", "--instances", "instances.txt"];
    let expected = "pattern\tinstance\tdocuments\toccurrences\ncities such as <X>\tSt. Louis\t1\t1\ncities such as <X>\tZürich\t1\t1\n<X> don't\tZürich\t1\t1\n";
    assert_eq!(sandbox.ok(&arguments), expected);
    assert_eq!(sandbox.ok(&[&arguments[..], &["--engine", "tantivy"]].concat()), expected);
    assert_eq!(sandbox.ok(&[&arguments[..], &["--site", "one.example"]].concat()).lines().count(), 2);
    sandbox.write("patterns.txt", "cities such as <X>\nno slot\n");
    sandbox.says(&arguments, 2, "patterns.txt, line 2");
}

#[test]
fn an_ignored_symbol_is_pointed_out_and_exact_keeps_it() {
    let sandbox = small();
    assert!(sandbox.says(&["count", ".NET"], 0, "is read as \"NET\"").stdout.ends_with("1\t2\n"));
    assert!(sandbox.ok(&["count", ".NET", "--match", "exact"]).ends_with("1\t1\n"));
}

#[test]
fn a_breakdown_has_sizes_and_rates() {
    assert_eq!(
        small().ok(&["count", "us", "--by", "site"]),
        "phrase\tsite\tdocuments\toccurrences\tgroup_documents\tgroup_words\tper_million_words\nus\twww.one.example\t1\t2\t1\t13\t153846.154\n"
    );
}

#[test]
fn passages_keep_their_ids() {
    let sandbox = small();
    sandbox.write("passages.jsonl", r#"{"id": 7, "text": "such as St. Louis\nUS or us"}"#);
    assert_eq!(
        sandbox.ok(&["count", "--phrases", "passages.jsonl", "--ngrams", "4", "--format", "json"]),
        r#"{"id":"7","phrase":"such as St. Louis\nUS or us","documents":0,"occurrences":0,"ngrams":4,"found":2,"share":0.5000}"#.to_owned() + "\n"
    );
}

#[test]
fn locate_gives_the_record_and_marks_a_sample() {
    let sandbox = small();
    assert_eq!(
        sandbox.ok(&["locate", "such as", "--context", "1", "--source", "b.jsonl"]),
        "phrase\turl\tsource\trecord\tleft\tmatch\tright\nsuch as\thttps://two.example/2\tb.jsonl\t1\tCities \tsuch as\t Zürich\n"
    );
    assert_eq!(
        sandbox
            .says(&["locate", "ha", "--limit", "2"], 0, "random sample of 2 from 3")
            .stdout
            .lines()
            .count(),
        3
    );
    sandbox.says(&["locate", "ha", "--source", "c.jsonl"], 2, "no file in the index is called");
}

#[test]
fn output_is_the_same_for_any_threads_and_shards() {
    let (one, seven) =
        (Sandbox::with_sample(&["--threads", "1"]), Sandbox::with_sample(&["--shard-words", "2600"]));
    assert!(seven.ok(&["info"]).contains("shards\t7\n"));
    for sandbox in [&one, &seven] {
        sandbox.write("patterns.txt", "in <X>\n<X> and other\nof <X> is\n");
        sandbox.write("instances.txt", "Paris\nRio de Janeiro\nthe\nJapan\n");
    }
    for command in [
        &["count", "the", "cities such as", "--by", "site"][..],
        &["count", "--patterns", "patterns.txt", "--instances", "instances.txt"],
        &["fill", "in <X>"],
        &["locate", "film", "--sort", "right", "--limit", "20"],
        &["search", "city OR film"],
    ] {
        let printed = one.ok(&[command, &["--threads", "1"]].concat());
        assert!(printed.lines().count() > 2, "{command:?}");
        assert_eq!(printed, seven.ok(&[command, &["--threads", "2"]].concat()), "{command:?}");
    }
}

#[test]
fn a_missing_index_says_what_to_do() {
    Sandbox::new().says(&["count", "x"], 2, "suchas index");
}

#[test]
fn phrases_are_read_from_any_field_and_through_compression() {
    let sandbox = small();
    let record = r#"{"id": "q1", "question": "cities such as", "score": NaN}"#;
    sandbox.write("q.jsonl.zst", zstd::encode_all(record.as_bytes(), 1).unwrap());
    sandbox.write("q.csv", "id,question\nq1,cities such as\n");
    for file in ["q.jsonl.zst", "q.csv"] {
        let printed = sandbox.ok(&["count", "--phrases", file, "--text-field", "question"]);
        assert_eq!(printed, "id\tphrase\tdocuments\toccurrences\nq1\tcities such as\t2\t2\n");
        sandbox.says(&["locate", "--phrases", file, "--text-field", "prompt"], 2, "\"prompt\"");
    }
    sandbox.says(&["count", "--phrases", "q.jsonl.zst"], 2, "--text-field");
}

#[test]
fn a_result_saved_as_csv_is_counted_again() {
    let sandbox = small();
    let printed = sandbox.ok(&["count", "cities such as", "=us"]);
    sandbox.write("saved.csv", printed.replace('\t', ","));
    assert_eq!(sandbox.ok(&["count", "--phrases", "saved.csv"]), printed);

    sandbox.write("patterns.txt", "cities such as <X>\n");
    sandbox.write("names.txt", "Zürich\n");
    let grid = sandbox.ok(&["count", "--patterns", "patterns.txt", "--instances", "names.txt"]);
    sandbox.write("grid.csv", grid.replace('\t', ","));
    assert_eq!(sandbox.ok(&["count", "--patterns", "grid.csv", "--instances", "grid.csv"]), grid);
}

#[test]
fn syntax_that_is_taken_literally_gets_a_note_with_the_command_for_it() {
    let sandbox = small();
    for (command, query, note) in [
        ("count", "as * as possible", "`suchas phrases \"as * as possible\"`"),
        ("count", "as <X> as", "`suchas fill \"as <X> as\"`"),
        ("locate", "such as <city>", "`suchas fill \"such as <X>\"`"),
        ("count", "<X> was born in <Y>", "`suchas phrases \"* was born in *\"`"),
        ("fill", "<X> was born in <Y>", "`suchas phrases \"* was born in *\"`"),
        ("count", "fox OR hen", "`suchas search`"),
        ("count", "(red|blue) fox", "`suchas phrases"),
        ("phrases", "as ? as <X>", "Write *"),
    ] {
        sandbox.says(&[command, query], 0, note);
    }
    assert_eq!(sandbox.run(&["count", "a < b > c", "to be or not"]).stderr, "");
    assert_eq!(sandbox.run(&["fill", "such as <x>"]).stderr, "");
}

#[test]
fn each_line_of_a_text_file_can_be_a_document() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "red fox\nred hen\n");
    sandbox.ok(&["index", "a.txt", "--lines"]);
    assert!(sandbox.ok(&["count", "red", "fox red"]).ends_with("red\t2\t2\nfox red\t0\t0\n"));
    sandbox.says(&["index", "a.txt"], 2, "--lines");
}

#[test]
fn a_minus_sign_excludes_with_or_without_quotes() {
    let sandbox = small();
    for query in [&["cities -ha"][..], &["cities", "-ha", "-q", "--limit", "5"], &["-ha cities"]] {
        let printed = sandbox.ok(&[&["search"], query].concat());
        assert!(printed.contains("two.example") && !printed.contains("one.example"), "{query:?}: {printed}");
    }
}

#[test]
fn a_format_that_is_not_read_is_skipped_with_advice() {
    let sandbox = Sandbox::new();
    sandbox.write("crawl/data.arrow", b"\xff\xff\xff\xff");
    sandbox.write("crawl/AA/wiki_00", "<doc id=\"1\" url=\"u\" title=\"t\">\nred fox\n</doc>\n");
    sandbox.says(&["index", "crawl"], 2, "convert it to Parquet");
    sandbox.write("crawl/a.txt", "red fox");
    sandbox.says(&["index", "crawl", "--quiet"], 0, "WikiExtractor again with --json");
}
