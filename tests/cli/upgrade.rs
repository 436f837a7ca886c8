//! Indexes that releases have written.

use std::fs;

use crate::pages::{files_of, info, pages};
use crate::support::{Sandbox, in_repository};

/// The index answers as a new one of the fixtures' pages does, and can be added to.
#[track_caller]
fn assert_is_as_new(sandbox: &Sandbox) {
    let fresh = Sandbox::new();
    fresh.write("pages.jsonl", fs::read(in_repository("tests/fixtures/pages.jsonl")).unwrap());
    fresh.ok(&["index", "pages.jsonl"]);
    sandbox.ok(&["verify"]);
    for command in [
        &["locate", "the", "ZÜRICH", "C++", "北京", "ha ha", "incomprehensibilities", "st louis. it"][..],
        &["count", "the", "ha ha", &"ha ".repeat(12), "--by", "site"],
        &["count", "the", "ha ha", &"ha ".repeat(12), "such as", "the city", "river city"],
        &["fill", "such as <X>"],
        &["search", "river OR city site:one.example"],
    ] {
        assert!(fresh.ok(command).lines().count() > 2, "{command:?}");
        assert_eq!(sandbox.ok(command), fresh.ok(command), "{command:?}");
    }
    assert_eq!(info(sandbox)["sources"], info(&fresh)["sources"]);
    for sandbox in [sandbox, &fresh] {
        sandbox.write_pages("more.jsonl", &pages(0..3));
        sandbox.ok(&["index", "more.jsonl"]);
    }
    assert_eq!(info(sandbox)["fingerprint"], info(&fresh)["fingerprint"]);
}

#[test]
fn an_index_of_the_second_format_opens_whole() {
    assert_is_as_new(&Sandbox::with_fixture("index-2"));
}

#[test]
fn an_index_of_the_first_format_is_upgraded_from_itself() {
    let sandbox = Sandbox::with_first_release();
    let old = files_of(&sandbox, "shard");
    for command in [&["count", "city"][..], &["info"], &["verify"], &["extract", "city"]] {
        sandbox.says(command, 2, "suchas upgrade");
    }
    sandbox.says(&["index", "--forget", "nothing"], 2, "no file");
    sandbox.says(&["upgrade"], 0, "upgraded 1 shard");
    sandbox.says(&["upgrade"], 0, "already");
    assert!(!old[0].exists());
    assert_is_as_new(&sandbox);
}

#[test]
fn adding_and_forgetting_upgrade_first() {
    let sandbox = Sandbox::with_first_release();
    sandbox.write_pages("more.jsonl", &pages(0..3));
    sandbox.ok(&["index", "more.jsonl"]);
    assert_eq!(info(&sandbox)["documents"], 7);
    Sandbox::with_first_release().says(&["index", "--forget", "pages.jsonl"], 0, "took out 4 documents");
}

#[cfg(unix)]
#[test]
fn an_upgrade_that_fails_loses_nothing() {
    let sandbox = Sandbox::with_first_release();
    // A limit on the size of a file fails a write as a full disk does.
    assert_eq!(sandbox.run_after("trap '' XFSZ; ulimit -f 8", "upgrade").status, 2);
    sandbox.says(&["count", "city"], 2, "suchas upgrade");
    sandbox.ok(&["upgrade", "--shard-words", "20"]);
    assert_is_as_new(&sandbox);
}

#[test]
fn upgrading_starts_no_index() {
    let sandbox = Sandbox::new();
    sandbox.says(&["upgrade"], 2, "there is no index");
    assert!(!sandbox.path("index").exists());
}
