//! `index`, `info` and `verify`: what is added, what is lost, and what survives a crash.

use std::fs::{self, File};
use std::process::Stdio;

use crate::pages::{assert_holds, files_of, info, pages};
use crate::support::{Sandbox, in_repository};

#[test]
fn a_second_run_adds_only_what_is_new_and_merges_small_shards() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("corpus/a.jsonl", &pages(0..10));
    sandbox.write_pages("corpus/copy/a2.jsonl", &pages(0..10));
    sandbox.write("corpus/README.md", "notes");
    sandbox.write("corpus/sample.warc.wet", fs::read(in_repository("corpus/sample.warc.wet")).unwrap());
    sandbox.says(&["index"], 0, "README.md");
    sandbox.write_pages("corpus/b.jsonl", &pages(10..15));
    sandbox.says(&["index"], 0, "added 5 documents");
    sandbox.says(&["index", "corpus/b.jsonl", "./corpus/b.jsonl"], 0, "added 0 documents");
    assert_holds(&sandbox, &pages(0..15));
    assert_eq!(info(&sandbox)["shards"], 1);
}

#[test]
fn a_loss_is_named_and_kept_until_the_file_is_repaired() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("crawl/a.jsonl", &pages(0..10));
    sandbox.write_pages("crawl/b.jsonl", &pages(10..20));
    let whole = fs::read(sandbox.path("crawl/b.jsonl")).unwrap();
    sandbox.write("crawl/b.jsonl", &whole[..whole.len() / 2 + 9]);
    let index = ["index", "crawl", "--shard-words", "50"];
    sandbox.says(&index, 1, &format!("b.jsonl, at byte {}", whole.len() / 2));
    sandbox.says(&index, 1, "incomplete");
    assert!(sandbox.says(&["count", "says"], 1, "incomplete").stdout.ends_with("15\t15\n"));
    assert_eq!(info(&sandbox)["sources"][1]["losses"][0]["offset"], whole.len() / 2);

    sandbox.write("crawl/b.jsonl", &whole);
    sandbox.says(&index, 0, "has changed");
    assert_holds(&sandbox, &pages(0..20));
}

#[test]
fn a_file_that_goes_bad_does_not_take_its_documents_with_it() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("a.jsonl", &pages(0..10));
    sandbox.ok(&["index", "a.jsonl"]);
    sandbox.write("a.jsonl", "<html>503</html>");
    sandbox.says(&["index", "a.jsonl"], 1, "earlier documents were kept");
    assert_holds(&sandbox, &pages(0..10));
}

#[test]
fn content_stays_while_any_path_still_holds_it() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("crawl/today.jsonl", &pages(0..5));
    sandbox.ok(&["index", "crawl"]);
    fs::rename(sandbox.path("crawl/today.jsonl"), sandbox.path("crawl/yesterday.jsonl")).unwrap();
    sandbox.write_pages("crawl/today.jsonl", &pages(5..9));
    sandbox.ok(&["index", "crawl"]);
    assert_holds(&sandbox, &pages(0..9));
    assert!(sandbox.ok(&["locate", "page 2 says"]).contains("yesterday.jsonl"));
    assert!(sandbox.ok(&["count", "says", "--source", "today.jsonl"]).ends_with("4\t4\n"));
}

#[test]
fn a_file_is_still_known_after_it_has_moved_with_the_index_or_been_compressed() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("old/a.jsonl", &pages(0..5));
    sandbox.ok(&["index", "old/a.jsonl", "--index", "old/index"]);
    fs::rename(sandbox.path("old/index"), sandbox.path("index")).unwrap();
    fs::remove_dir_all(sandbox.path("old")).unwrap();
    sandbox.write_pages("a.jsonl", &pages(0..6));
    sandbox.ok(&["index", "a.jsonl"]);
    assert_holds(&sandbox, &pages(0..6));

    sandbox.write("a.jsonl.zst", zstd::encode_all(File::open(sandbox.path("a.jsonl")).unwrap(), 1).unwrap());
    fs::remove_file(sandbox.path("a.jsonl")).unwrap();
    sandbox.ok(&["index", "a.jsonl.zst"]);
    assert_holds(&sandbox, &pages(0..6));
}

#[cfg(unix)]
#[test]
fn every_bad_file_is_named_and_can_be_forgotten() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("crawl/a.jsonl", &pages(0..5));
    sandbox.write_pages("crawl/sub/a.jsonl", &pages(5..7));
    ["crawl/b.wet.gz", "crawl/c.wet.gz"].iter().for_each(|name| sandbox.write(name, ""));
    std::os::unix::fs::symlink("nowhere", sandbox.path("crawl/d.jsonl")).unwrap();
    let ran = sandbox.says(&["index", "crawl"], 1, "added 7 documents");
    assert!(["b.wet.gz", "c.wet.gz", "d.jsonl"].iter().all(|name| ran.stderr.contains(name)), "{ran:?}");
    assert!(sandbox.run(&["count", "says", "--source", "./crawl/a.jsonl"]).stdout.ends_with("5\t5\n"));

    sandbox.says(
        &["index", "--forget", "crawl/sub", "--forget", "c.wet.gz", "--forget", "d.jsonl"],
        0,
        "took out 2 documents",
    );
    sandbox.says(&["index", "crawl/b.wet.gz"], 2, "no document was found");
    assert_holds(&sandbox, &pages(0..5));
}

#[test]
fn no_document_is_an_error_that_is_not_held_against_the_next_run() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.jsonl", "{\"prose\": \"Page one\"}\n");
    sandbox.says(&["index", "odd.jsonl"], 2, "no document was found");
    sandbox.says(&["count", "page"], 2, "there is no index");
    sandbox.ok(&["index", "odd.jsonl", "--text-field", "prose"]);
    sandbox.says(&["index", "odd.jsonl"], 2, "--text-field");
    assert_eq!(info(&sandbox)["documents"], 1);
}

#[test]
fn a_killed_build_answers_from_its_finished_shards_and_resumes() {
    let (sandbox, all) = (Sandbox::new(), pages(0..1500));
    sandbox.write_pages("a.jsonl", &all);
    let index = ["index", "a.jsonl", "--shard-words", "80"];
    let mut writer = sandbox.command(&index).stderr(Stdio::null()).spawn().unwrap();
    while !suchas::Corpus::open(sandbox.path("index")).is_ok_and(|corpus| corpus.totals().shards >= 2) {
        assert!(writer.try_wait().unwrap().is_none(), "the build ended before it could be killed");
    }
    writer.kill().unwrap();
    writer.wait().unwrap();

    let documents = info(&sandbox)["documents"].as_u64().unwrap();
    assert!(
        sandbox
            .says(&["count", "says"], 1, "resumes it")
            .stdout
            .ends_with(&format!("{documents}\t{documents}\n"))
    );
    sandbox.write("a.jsonl", "");
    sandbox.says(&["index", "a.jsonl"], 1, "earlier documents were kept");
    sandbox.write_pages("a.jsonl", &all);
    sandbox.ok(&["index", "a.jsonl"]);
    assert_holds(&sandbox, &all);
    assert_eq!(fs::read_dir(sandbox.path("index")).unwrap().count(), files_of(&sandbox, "shard").len() + 3);
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("a.jsonl", &pages(0..5));
    sandbox.ok(&["index", "a.jsonl"]);
    sandbox.write_pages("b.jsonl", &pages(5..2000));
    // A limit on the size of a file fails a write as a full disk does.
    let ran = sandbox.run_after("trap '' XFSZ; ulimit -f 100", "index b.jsonl");
    assert_eq!(ran.status, 2, "{ran:?}");
    assert!(sandbox.says(&["count", "says"], 1, "incomplete").stdout.ends_with("5\t5\n"));
    sandbox.ok(&["index", "b.jsonl"]);
    assert_holds(&sandbox, &pages(0..2000));
}

#[cfg(target_os = "linux")]
#[test]
fn a_build_fits_the_memory_that_is_allowed_and_running_out_loses_nothing() {
    const LIMIT: &str = "ulimit -d 100000";
    let sandbox = Sandbox::new();
    let words = |page: u32| (0..1000).map(|word| format!("w{page}x{word} ")).collect::<String>();
    sandbox.write_pages("a.jsonl", &(0..80).map(|page| ("", words(page))).collect::<Vec<_>>());
    let ran = sandbox.run_after(LIMIT, "index a.jsonl --threads 2");
    assert!(ran.status == 0 && files_of(&sandbox, "shard").len() > 1, "{ran:?}");

    // A document is held whole, several times over.
    sandbox.write("b.txt", "Ha ".repeat(15_000_000));
    for (limit, advice) in [(LIMIT, "allow suchas more memory"), ("ulimit -d 50000", "Raise the limit")] {
        let ran = sandbox.run_after(limit, "index b.txt --threads 2");
        assert!(ran.status == 2 && ran.stderr.contains(advice), "{ran:?}");
    }
    assert!(sandbox.says(&["count", "w79x999"], 1, "incomplete").stdout.ends_with("1\t1\n"));
}

#[test]
fn verify_asks_a_repeated_phrase_once() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "Ha ".repeat(5000));
    sandbox.ok(&["index", "a.txt"]);
    assert!(sandbox.ok(&["verify"]).ends_with("\t5\n"));
}

#[test]
fn a_second_writer_is_refused_and_a_reader_is_not() {
    let sandbox = Sandbox::with_sample(&[]);
    let lock = File::open(sandbox.path("index/manifest.lock")).unwrap();
    lock.lock().unwrap();
    sandbox.says(&["index", "sample.wet"], 2, "another `suchas index`");
    sandbox.ok(&["search", "city"]);
}

#[test]
fn a_reader_keeps_the_shards_that_a_writer_replaces() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("crawl/a.jsonl", &pages(0..10));
    sandbox.ok(&["index", "crawl"]);
    let corpus = suchas::Corpus::open(sandbox.path("index")).unwrap();
    sandbox.write_pages("crawl/b.jsonl", &pages(10..20));
    sandbox.ok(&["index", "crawl"]);
    assert_eq!(
        (corpus.count(&["says"]).unwrap()[0].documents, corpus.search("says", 1).unwrap().1),
        (10, 10)
    );
}

#[test]
fn other_files_in_the_folder_are_left_alone() {
    let sandbox = Sandbox::new();
    let theirs = ["index/notes.tmp", "index/0123456789abcdef-0123456789abcdef.shard", "index/meta.json"];
    theirs.iter().for_each(|name| sandbox.write(name, "mine"));
    sandbox.write_pages("a.jsonl", &pages(0..3));
    sandbox.ok(&["index", "a.jsonl"]);
    sandbox.write("other/manifest.suchas", "mine");
    sandbox.says(&["index", "a.jsonl", "--index", "other"], 2, "manifest.suchas");
    for name in theirs.iter().chain(&["other/manifest.suchas"]) {
        assert_eq!(fs::read(sandbox.path(name)).unwrap(), b"mine");
    }
}

#[test]
fn a_moved_index_is_read_without_a_write() {
    let sandbox = Sandbox::with_sample(&[]);
    fs::rename(sandbox.path("index"), sandbox.path("moved")).unwrap();
    fs::remove_file(sandbox.path("moved/manifest.lock")).unwrap();
    let changed = || fs::metadata(sandbox.path("moved")).unwrap().modified().unwrap();
    let before = changed();
    sandbox.ok(&["search", "city", "--index", "moved"]);
    assert_eq!(changed(), before);
    // Others can read its files as they can any file of this user's.
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    let usual = permissions(sandbox.path("sample.wet"));
    assert!(
        fs::read_dir(sandbox.path("moved")).unwrap().all(|entry| permissions(entry.unwrap().path()) == usual)
    );
}

#[test]
fn a_short_or_missing_file_is_an_error_on_opening() {
    for kind in ["shard", "table"] {
        let sandbox = Sandbox::with_sample(&["--shard-words", "9000"]);
        let file = &files_of(&sandbox, kind)[0];
        File::options()
            .write(true)
            .open(file)
            .unwrap()
            .set_len(fs::metadata(file).unwrap().len() - 1)
            .unwrap();
        sandbox.says(&["count", "city"], 2, "bytes instead of");
        fs::remove_file(file).unwrap();
        sandbox.says(&["count", "city"], 2, "it is missing");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_shared_corpus_is_indexed_whole() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["index", in_repository("../shared/data/corpus").to_str().unwrap()]);
    let info = info(&sandbox);
    assert_eq!((&info["documents"], &info["shards"]), (&251_330.into(), &1.into()));
    assert!(info["index_bytes"].as_f64().unwrap() <= 1.8 * info["text_bytes"].as_f64().unwrap());
    sandbox.ok(&["verify"]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs ../shared"]
fn a_build_stays_within_its_memory() {
    const KILOBYTES: u64 = 150_000;
    let sandbox = Sandbox::new();
    let packed = File::open(in_repository("../shared/data/corpus/wikinews-0.jsonl.zst")).unwrap();
    zstd::stream::copy_decode(packed, File::create(sandbox.path("news.jsonl")).unwrap()).unwrap();
    // With the smaller shards, one is taken in while another is sorted.
    for words in ["128000000", "1500000"] {
        let memory = format!("{KILOBYTES}KiB");
        let arguments =
            ["index", "news.jsonl", "--index", words, "--shard-words", words, "--memory", &memory];
        let (mut build, mut peak) = (sandbox.command(&arguments).stderr(Stdio::null()).spawn().unwrap(), 0);
        while build.try_wait().unwrap().is_none() {
            let status = fs::read_to_string(format!("/proc/{}/status", build.id())).unwrap_or_default();
            let field =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
            peak = field.map_or(peak, |kilobytes| kilobytes.parse().unwrap());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert!(build.wait().unwrap().success() && (KILOBYTES / 3..=KILOBYTES).contains(&peak), "{peak} kB");
        assert!(sandbox.ok(&["info", "--index", words]).contains("tables\t1\n"));
    }
}
