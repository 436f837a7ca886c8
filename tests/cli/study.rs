//! `run` on an experiment with gold lists.

use std::fs;
use std::process::Command;

use crate::support::{Sandbox, in_repository};

const STUDY: &str = r#"sample = true
paper = { patterns = 20, background = ["country", "film"] }
classes = [{ labels = "city" }]
[study]
min_hits = 1
subsets = [2]
gold.city = { list = "cities.tsv" }
accuracy = { test = 6, training = 6, splits = 3, budgets = [12] }
arms = [
    { name = "baseline", settings = { method = "baseline" } },
    { name = "paper", settings = { method = "paper" }, accuracy = true },
]
"#;

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

#[test]
fn a_study_gives_the_same_tables_twice_and_redoes_only_what_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", STUDY);
    sandbox.write("cities.tsv", "Paris\nLondon\nLima\nPorto\nLyon\nMumbai\tBombay\nAthens\nSeville\n");
    sandbox.ok(&["run", "study.toml", "--out", "one", "--threads", "1"]);
    sandbox.ok(&["run", "study.toml", "--out", "two", "--threads", "2"]);
    for table in ["coverage", "accuracy", "bands", "extractors", "heuristics", "scale", "paper/city"] {
        let [one, two] = ["one", "two"].map(|folder| read(&sandbox, &format!("{folder}/{table}.tsv")));
        assert!(one == two && one.lines().count() > 3, "{table}: {one}");
    }

    sandbox.ok(&["run", "study.toml", "--out", "one", "--set", "study.accuracy.splits=4"]);
    let record: serde_json::Value = serde_json::from_str(&read(&sandbox, "one/run.json")).unwrap();
    let redone = record["timings"].as_array().unwrap().iter().filter(|timing| timing["cached"] == false);
    let redone: Vec<_> = redone.map(|timing| timing["stage"].as_str().unwrap()).collect();
    assert_eq!(redone, ["Testing accuracy", "Testing accuracy on 1/2", "Writing"]);
}

#[test]
fn a_fault_in_the_file_is_reported_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", STUDY);
    sandbox.says(&["run", "study.toml"], 2, "study.toml, line 7: there is no cities.tsv");
    sandbox.write("cities.tsv", "\n");
    sandbox.says(&["run", "study.toml"], 2, "study.toml, line 7: the gold list is empty");
    sandbox.write("study.toml", STUDY.replace("gold.city = { list = \"cities.tsv\" }", "gold = {}"));
    sandbox.says(&["run", "study.toml"], 2, "study.toml, line 7: there is no gold list");
    sandbox.write("cities.tsv", "Paris\n");
    for (right, wrong, line) in [("min_hits", "minhits", 5), ("method = \"paper\"", "metod = \"paper\"", 11)]
    {
        sandbox.write("study.toml", STUDY.replace(right, wrong));
        sandbox.says(&["run", "study.toml"], 2, &format!("study.toml, line {line}: unknown key"));
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_gold_list_that_matches_nothing_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", STUDY);
    sandbox.write("cities.tsv", "Atlantis\n");
    sandbox.says(&["run", "study.toml", "--set", "study.subsets=[]"], 0, "is on its gold list");
}

/// The rows of a table that start with `start`, without it.
fn rows<'a>(table: &'a str, start: &str) -> Vec<Vec<&'a str>> {
    table.lines().filter_map(|line| line.strip_prefix(start)).map(|rest| rest.split('\t').collect()).collect()
}

#[test]
fn the_small_form_pools_its_table_of_classes() {
    let (sandbox, file) = (Sandbox::new(), in_repository("experiments/downey-2004-sample.toml"));
    let claims = sandbox.ok(&["run", file.to_str().unwrap(), "--out", "out"]);
    assert_eq!(claims, read(&sandbox, "out/claims.tsv"));

    // The claim is the change in the mean of the rows for each class, and lies inside its interval.
    let coverage = read(&sandbox, "out/coverage.tsv");
    let mean = |arm: &str| {
        let of_arm = rows(&coverage, "").into_iter().filter(|row| row[1] == arm && row[2] == "0.80");
        of_arm.map(|row| row[3].parse::<f64>().unwrap()).sum::<f64>() / 5.0
    };
    let claim = &rows(&claims, "correct at 0.8\tpaper over baseline\t\t(table)\t5\t")[0];
    let [before, after, change, low, high] =
        [2, 3, 4, 5, 6].map(|column| claim[column].parse::<f64>().unwrap());
    assert_eq!((before, after), (mean("baseline"), mean("paper")));
    assert!((change - (after / before - 1.0)).abs() < 0.001 && low < change && change < high, "{claim:?}");
    // Four systems, each with no count and at four budgets.
    assert_eq!(rows(&read(&sandbox, "out/curve.tsv"), "all\t(table)\t").len(), 20);
}

#[test]
fn a_table_changes_nothing_of_the_other_classes_and_its_faults_have_lines() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", STUDY.replace("subsets = [2]", ""));
    sandbox.write("cities.tsv", "Paris\nLondon\nLima\nPorto\nLyon\nMumbai\nAthens\nSeville\n");
    sandbox.write("more/river.tsv", "Nile\nThames\n");
    sandbox.write(
        "more/table.csv",
        "file,labels,kind,seeds\nriver.tsv,river,proper,Arno\nnone.tsv,fruit,common\n",
    );
    let with_table = ["run", "study.toml", "--out", "both", "--set", "study.classes.table=more/table.csv"];
    sandbox.ok(&["run", "study.toml", "--out", "alone"]);
    sandbox.ok(&with_table);
    assert_eq!(read(&sandbox, "alone/paper/city.tsv"), read(&sandbox, "both/paper/city.tsv"));
    assert!(!read(&sandbox, "both/paper/river.tsv").contains("\tgiven\t"));
    sandbox.ok(&[&with_table[..], &["--set", "study.classes.seeds=true"]].concat());
    assert!(read(&sandbox, "both/paper/river.tsv").contains("\tgiven\t"));

    for (row, cause) in [
        ("lake.tsv,lake", "line 3: there is no more/lake.tsv"),
        ("river.tsv,River", "line 3: River is already in the table"),
        ("river.tsv,stream,small", "line 3: `kind` is \"small\""),
    ] {
        sandbox.write("more/table.csv", format!("file,labels,kind\nriver.tsv,river\n{row}\n"));
        sandbox.says(&with_table, 2, cause);
    }
}

#[test]
fn an_experiment_whose_data_is_missing_names_the_command_that_gets_it() {
    for name in ["downey-2004", "downey-2004-classes"] {
        let file = in_repository(&format!("experiments/{name}.toml"));
        Sandbox::new().says(&["run", file.to_str().unwrap()], 2, "run `suchas fetch-data`");
    }
}

#[test]
#[ignore = "needs ../shared and Python"]
fn the_paper_finds_500_cities_and_its_scores_are_the_independent_judge_s() {
    let shared = |path: &str| in_repository("../shared").join(path).to_str().unwrap().to_owned();
    let (sandbox, file) = (Sandbox::new(), in_repository("experiments/downey-2004.toml"));
    sandbox.ok(&["index", &shared("data/corpus")]);
    let arms = "study.arms=[{ name = 'paper', settings = { method = 'paper' } }]";
    let options = ["--data", &shared("data"), "--out", "out", "--set", "study.subsets=[]", "--set", arms];
    let coverage = sandbox.ok(&[&["run", file.to_str().unwrap()], &options[..]].concat());
    for class in ["city", "film"] {
        let mut judge = Command::new("python3");
        judge.arg(shared("tools/judge_list.py")).arg(sandbox.path(&format!("out/paper/{class}.tsv")));
        judge.arg(shared(&format!("data/lists/{class}.tsv")));
        for wrong in ["country", "us_state"] {
            judge.arg("--not").arg(shared(&format!("data/lists/{wrong}.tsv")));
        }
        let scores: serde_json::Value = serde_json::from_slice(&judge.output().unwrap().stdout).unwrap();
        for precision in [0.8, 0.9, 0.95] {
            let row =
                format!("{class}\tpaper\t{precision:.2}\t{}\t", scores[format!("correct_at_{precision}")]);
            assert!(coverage.contains(&row), "{row} is not in {coverage}");
        }
        assert!(class != "city" || scores["correct_at_0.9"].as_u64() >= Some(500));
    }
}
