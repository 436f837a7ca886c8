//! `extract`, and `run` on what it writes.

use std::fs;
use std::process::Command;

use crate::support::{Sandbox, in_repository};

/// The paper's method, with less work than by default.
const QUICK: [&str; 6] =
    ["--method", "paper", "--set", "paper.patterns=20", "--set", "paper.background=['country']"];

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

/// The tables that a quick extraction of cities writes.
fn tables(sandbox: &Sandbox, options: &[&str]) -> [String; 2] {
    sandbox.ok(&[&["extract", "city", "--min-probability", "0"], &QUICK[..], options].concat());
    ["out/city/city.tsv", "out/city/patterns.tsv"].map(|name| read(sandbox, name))
}

#[test]
fn the_sample_gives_cities_and_films_and_run_repeats_them() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok(&["extract", "city", "film", "--sample", "--method", "paper"]).contains("\nfilm\t"));
    let [cities, films] = ["city", "film"].map(|class| read(&sandbox, &format!("out/city-film/{class}.tsv")));
    assert!(
        cities.starts_with("instance\tprobability\tdocuments\tpattern\tevidence\turl\torigin\taliases\n")
    );
    assert!(cities.contains("\nParis\t") && films.contains("\nPsycho\t") && !cities.contains("\nFrance\t"));
    for row in rows(&cities) {
        assert!(row[4].contains(row[0]) && row[5].starts_with("http") && row[1] >= "0.5", "{row:?}");
    }
    assert!(read(&sandbox, "out/city-film/report.html").contains("Psycho"));

    sandbox.ok(&["run", "out/city-film/experiment.toml", "--out", "again"]);
    assert_eq!(read(&sandbox, "again/city.tsv"), cities);
    sandbox.ok(&["run", "out/city-film/experiment.toml", "--out", "again", "--set", "min_probability=0"]);
    assert!(read(&sandbox, "again/run.json").contains("\"cached\": true"));
    assert!(read(&sandbox, "again/run.json").contains("\"min_probability=0\""));
    assert!(read(&sandbox, "again/city.tsv").len() > cities.len());
}

#[test]
fn tables_do_not_depend_on_shards_threads_or_engine() {
    let (one, seven) = (Sandbox::with_sample(&[]), Sandbox::with_sample(&["--shard-words", "2600"]));
    assert!(seven.ok(&["info", "--format", "json"]).contains("\"shards\":7"));
    let expected = tables(&one, &["--threads", "1"]);
    assert!(rows(&expected[0]).len() > 30 && expected[1].contains("\tlearned\t"));
    assert_eq!(tables(&seven, &["--threads", "2"]), expected);
    assert_eq!(tables(&one, &["--engine", "tantivy"]), expected);
}

#[test]
fn a_budget_bounds_how_many_names_are_assessed() {
    let [cities, _] = tables(&Sandbox::new(), &["--sample", "--budget", "12", "--set", "paper.prior=0.25"]);
    let assessed = rows(&cities).iter().filter(|row| row[1] != "0.2500").count();
    assert!((1..=12).contains(&assessed), "{assessed}");
}

#[test]
fn seeds_are_listed_and_rejects_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("good.txt", "Nowhereville\nlondon\n");
    sandbox.write("bad.txt", "PARIS\n");
    let [cities, _] = tables(&sandbox, &["--sample", "--seeds", "city=good.txt", "--reject", "bad.txt"]);
    let top: Vec<_> = rows(&cities).iter().take(2).map(|row| (row[0], row[6])).collect();
    assert_eq!(top, [("Nowhereville", "given"), ("London", "given")]);
    assert!(!cities.contains("\nParis\t"));
    sandbox.says(
        &["extract", "city", "--seeds", "bad.txt", "--reject", "bad.txt"],
        2,
        "both a seed and a reject",
    );
    sandbox.says(&["extract", "city", "--seeds", "town=good.txt"], 2, "CLASS is city");
    let seeded = [&["extract", "city", "--sample", "--seeds", "good.txt"], &QUICK[..]].concat();
    sandbox.says(&seeded, 0, "no hits for 1 seed of city: \"Nowhereville\".");
}

#[test]
fn faults_are_reported_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.says(&["extract", "city,film"], 2, "(city film)");
    sandbox.says(&["extract", "city", "City"], 2, "Give each class once");
    sandbox.says(&["extract", "city", "--set", "paper.windw=3"], 2, "--set paper.windw=3: unknown key");
    sandbox.says(&["extract", "city", "--min-probability", "50"], 2, "from 0 to 1");
    sandbox.says(&["extract", "city", "--method", "paper", "--budget", "0"], 2, "a budget of 0");
    sandbox.write("mine/city.tsv", "my notes");
    sandbox.says(&["extract", "city", "--sample", "--out", "mine"], 2, "did not write");
    assert_eq!(read(&sandbox, "mine/city.tsv"), "my notes");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_class_that_the_corpus_lacks_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.says(
        &[&["extract", "asteroid", "--sample"], &QUICK[..]].concat(),
        0,
        "too little about asteroid",
    );
    assert!(rows(&read(&sandbox, "out/asteroid/asteroid.tsv")).is_empty());
}

#[test]
fn the_default_method_shows_its_patterns_and_takes_no_budget() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["extract", "city", "fruit", "--sample"]);
    assert!(read(&sandbox, "out/city-fruit/experiment.toml").contains("method = \"full\""));
    assert!(read(&sandbox, "out/city-fruit/fruit.tsv").contains("\nbananas\t"));
    assert!(read(&sandbox, "out/city-fruit/patterns.tsv").contains("city\tto <X>\tlearned\t"));
    sandbox.says(&["extract", "city", "--sample", "--budget", "9"], 2, "Add --method paper");
}

#[test]
fn a_file_of_seeds_with_no_names_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("none.txt", "\n");
    sandbox.says(
        &["extract", "city", "--sample", "--seeds", "none.txt"],
        0,
        "none.txt: the file has no names",
    );
}

#[test]
fn a_file_of_seeds_is_a_class_and_run_repeats_it() {
    let sandbox = Sandbox::new();
    sandbox.write("my places.txt", "Paris\nTokyo\nLagos\n");
    sandbox.ok(&["extract", "--sample", "--seeds", "my places.txt"]);
    let list = read(&sandbox, "out/my_places/my_places.tsv");
    assert!(list.contains("\nLondon\t") && !list.contains("\nCasablanca\t"), "{list}");
    sandbox.ok(&["run", "out/my_places/experiment.toml", "--out", "again"]);
    assert_eq!(read(&sandbox, "again/my_places.tsv"), list);
}

#[test]
fn an_experiment_file_of_the_first_release_still_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("old.toml", fs::read(in_repository("tests/fixtures/experiment-0.1.toml")).unwrap());
    sandbox.says(&["run", "old.toml"], 0, "full.without has no effect");
    assert!(read(&sandbox, "out/old/city.tsv").contains("\nLondon\t"));
}

/// The built-in weights were trained on these classes, so this is a floor, and no measure of quality.
#[test]
#[ignore = "needs ../shared and Python"]
fn many_classes_keep_their_quality_on_web_pages() {
    let shared = |path: &str| in_repository("../shared").join(path).to_str().unwrap().to_owned();
    let (sandbox, classes) = (Sandbox::new(), shared("data/classes"));
    let judge = |arguments: &[&str]| {
        let mut judge = Command::new("python3");
        judge.arg(shared("tools/judge_classes.py")).args(arguments).current_dir(sandbox.path(""));
        String::from_utf8(judge.output().unwrap().stdout).unwrap()
    };
    sandbox.ok(&["index", &shared("data/web")]);
    for (out, how, floor) in [("labels", &[][..], 0.41), ("seeds", &["--seeds", "given"], 0.3)] {
        let typed = judge(&[&["--arguments", &classes], how].concat());
        let options = ["extract", "--min-probability", "0", "--out", out];
        sandbox.ok(&options.into_iter().chain(typed.lines()).collect::<Vec<_>>());
        let printed = judge(&[out, &classes, "--index", "index", "--suchas", env!("CARGO_BIN_EXE_suchas")]);
        let scores: serde_json::Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
        assert!(
            scores["r_precision"].as_f64() >= Some(floor) && scores["misleading"].as_u64() <= Some(2),
            "{printed}"
        );
    }
}

#[test]
fn a_lack_of_negative_examples_is_named() {
    let alone = ["extract", "city", "--sample", "--method", "paper", "--set", "paper.background=[]"];
    Sandbox::new().says(&alone, 0, "there are no negative examples");
}
