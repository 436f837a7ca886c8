//! Made-up pages, and the check that an index holds them.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::Sandbox;

pub fn pages(numbers: std::ops::Range<u32>) -> Vec<(String, String)> {
    numbers
        .map(|n| (format!("https://a.example/{n}"), format!("Page {n} says the same as page {}.", n % 7)))
        .collect()
}

pub fn info(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(&["info", "--format", "json"]).stdout).unwrap()
}

/// The index's files of one `kind`, such as "shard".
pub fn files_of(sandbox: &Sandbox, kind: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(sandbox.path("index")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == kind)).collect()
}

/// The index is complete and sound, and holds what a clean build of `pages` does.
#[track_caller]
pub fn assert_holds(sandbox: &Sandbox, pages: &[(String, String)]) {
    let clean = Sandbox::new();
    clean.write_pages("all.jsonl", pages);
    clean.ok(&["index", "all.jsonl"]);
    let count = ["count", "the same as page 3", "page"];
    assert_eq!(
        (&info(sandbox)["fingerprint"], sandbox.ok(&count)),
        (&info(&clean)["fingerprint"], clean.ok(&count))
    );
    assert_eq!(info(sandbox)["shards"], files_of(sandbox, "shard").len());
    assert_eq!(info(sandbox)["tables"], files_of(sandbox, "table").len());
    sandbox.ok(&["verify"]);
}
