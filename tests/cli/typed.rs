//! Seeds, rejects, settings and gold lists, as people hand them in.

use std::fs;

use crate::support::Sandbox;

const QUICK: [&str; 7] =
    ["extract", "city", "--sample", "--method", "baseline", "--set", "paper.background=['country']"];

#[test]
fn rows_that_extract_printed_are_rejected_by_name() {
    let sandbox = Sandbox::new();
    let printed = sandbox.ok(&QUICK);
    let rows: Vec<&str> = printed.lines().skip(1).take(2).collect();
    sandbox.write("wrong.txt", rows.join("\n"));
    sandbox.ok(&[&QUICK[..], &["--reject", "wrong.txt"]].concat());
    let list = fs::read_to_string(sandbox.path("out/city/city.tsv")).unwrap();
    let listed: Vec<&str> = list.lines().filter_map(|row| row.split('\t').next()).collect();
    assert!(listed.len() > 2 && rows.iter().all(|row| !listed.contains(&row.split('\t').nth(1).unwrap())));
}

#[test]
fn a_first_seed_that_names_the_class_is_warned_of() {
    let sandbox = Sandbox::new();
    sandbox.write("seeds.txt", "City\nParis\n");
    sandbox.says(&[&QUICK[..], &["--seeds", "seeds.txt"]].concat(), 0, "If that is a header");
}

#[test]
fn a_seed_is_the_same_however_its_accents_are_encoded() {
    let sandbox = Sandbox::new();
    let [composed, decomposed] = ["Bogotá", "Bogota\u{301}"].map(|seed| {
        sandbox.write("seeds.txt", seed);
        sandbox.ok(&[&QUICK[..], &["--seeds", "seeds.txt"]].concat())
    });
    assert_eq!(composed, decomposed);
}

#[test]
fn settings_of_another_method_are_warned_of() {
    let arguments = ["extract", "city", "--sample", "--set", "paper.patterns=5"];
    Sandbox::new().says(&arguments, 0, "warning: the settings paper.* have no effect");
}

#[test]
fn a_gold_list_with_commas_scores_as_with_tabs() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "study.toml",
        r#"sample = true
        paper = { patterns = 5, background = ["country"] }
        classes = [{ labels = "city" }]
        [study]
        min_hits = 1
        gold.city = { list = "gold.txt" }
        arms = [{ name = "baseline", settings = { method = "baseline" } }]"#,
    );
    let scores = |gold: &str| {
        sandbox.write("gold.txt", gold);
        sandbox.ok(&["run", "study.toml"])
    };
    let gold = "Saint Louis\tSt. Louis\nBogotá\tSanta Fe\nShanghai\tHu\nRoma\tRome\nParis\tParigi\n";
    assert_eq!(scores(&gold.replace('\t', ",")), scores(gold));
    assert_ne!(scores("Atlantis\n"), scores(gold));
}
