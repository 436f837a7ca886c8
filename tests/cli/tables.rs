//! Tables: when they are merged, and what survives a crash meanwhile.

use std::process::Stdio;

use crate::pages::{assert_holds, files_of, info, pages};
use crate::support::Sandbox;

/// Pages with over a million words together, below which tables are always merged.
fn long_pages(name: &str) -> Vec<(String, String)> {
    (0..11).map(|n| (format!("https://{name}.example/{n}"), "ha ".repeat(100_000))).collect()
}

#[test]
fn adding_a_small_file_leaves_a_large_table_alone_until_the_rest_has_caught_up() {
    let sandbox = Sandbox::new();
    let index = ["index", "crawl", "--shard-words", "300000"];
    sandbox.write_pages("crawl/a.jsonl", &long_pages("a"));
    sandbox.ok(&index);
    let large = files_of(&sandbox, "table");
    assert_eq!((large.len(), files_of(&sandbox, "shard").len()), (1, 4));

    // The second run replaces the file's documents.
    for count in [5, 9] {
        sandbox.write_pages("crawl/b.jsonl", &pages(0..count));
        sandbox.ok(&index);
        assert!(info(&sandbox)["tables"] == 2 && large[0].exists());
    }
    sandbox.write_pages("crawl/c.jsonl", &long_pages("c")[..6]);
    sandbox.ok(&index);
    assert_eq!(files_of(&sandbox, "table").len(), 1);
    let laugh = "ha ".repeat(20);
    assert!(sandbox.ok(&["count", &laugh]).ends_with(&format!("\t17\t{}\n", 17 * (100_000 - 19))));
}

#[test]
fn a_table_that_loses_a_shard_is_built_again_from_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("crawl/a.jsonl", &pages(0..40));
    sandbox.write_pages("crawl/b.jsonl", &pages(40..60));
    sandbox.ok(&["index", "crawl", "--shard-words", "80"]);
    sandbox.ok(&["index", "--forget", "b.jsonl"]);
    assert_holds(&sandbox, &pages(0..40));
    assert_eq!(info(&sandbox)["tables"], 1);
}

/// An index of `pages(0..count)` whose shards each have a table still.
fn unmerged(count: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_pages("a.jsonl", &pages(0..count));
    sandbox.ok(&["index", "a.jsonl", "--shard-words", "4000", "--table-words", "1"]);
    assert_eq!(info(&sandbox)["tables"], info(&sandbox)["shards"]);
    sandbox
}

#[test]
fn a_killed_merge_leaves_the_index_whole() {
    let sandbox = unmerged(20_000);
    let tables = files_of(&sandbox, "table").len();
    let mut writer = sandbox.command(&["index", "a.jsonl"]).stderr(Stdio::null()).spawn().unwrap();
    while files_of(&sandbox, "table").len() == tables {
        assert!(writer.try_wait().unwrap().is_none(), "the merge ended before it could be killed");
    }
    writer.kill().and_then(|()| writer.wait()).unwrap();
    assert!(sandbox.ok(&["count", "says"]).ends_with("\t20000\t20000\n"));
    sandbox.ok(&["index", "a.jsonl"]);
    assert_holds(&sandbox, &pages(0..20_000));
    assert_eq!(info(&sandbox)["tables"], 1);
}

#[cfg(unix)]
#[test]
fn a_full_disk_during_a_merge_leaves_the_index_whole() {
    let sandbox = unmerged(5000);
    // A limit on the size of a file fails a write as a full disk does.
    let ran = sandbox.run_after("trap '' XFSZ; ulimit -f 100", "index a.jsonl");
    assert!(ran.status == 2 && ran.stderr.contains(".table"), "{ran:?}");
    assert_holds(&sandbox, &pages(0..5000));
    sandbox.ok(&["index", "a.jsonl"]);
    assert_eq!(info(&sandbox)["tables"], 1);
}

#[test]
fn too_little_memory_leaves_several_tables_and_says_so() {
    let sandbox = Sandbox::new();
    let words = |page: u32| (0..1000).map(|word| format!("w{page}x{word} ")).collect::<String>();
    sandbox.write_pages("a.jsonl", &(0..150).map(|page| ("", words(page))).collect::<Vec<_>>());
    sandbox.says(&["index", "a.jsonl", "--memory", "64MB"], 0, "more --memory");
    assert!(!sandbox.run(&["index", "a.jsonl"]).stderr.contains("more --memory"));
    assert_eq!(info(&sandbox)["tables"], 1);
}

#[test]
fn a_shard_too_large_to_sort_again_is_rebuilt_as_smaller_ones() {
    let sandbox = Sandbox::new();
    sandbox.write_pages("crawl/a.jsonl", &long_pages("a")[..8]);
    sandbox.write_pages("crawl/b.jsonl", &pages(0..5));
    sandbox.ok(&["index", "crawl", "--shard-words", "800000"]);
    assert_eq!((&info(&sandbox)["shards"], &info(&sandbox)["tables"]), (&2.into(), &1.into()));
    sandbox.ok(&["index", "--forget", "b.jsonl", "--memory", "64MB"]);
    assert!(files_of(&sandbox, "shard").len() > 1 && sandbox.ok(&["count", "ha"]).ends_with("\t8\t800000\n"));
}
