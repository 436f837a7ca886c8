//! `relate`, and `run` on what it writes.

use std::fs;

use crate::support::Sandbox;

const CAPITALS: [&str; 6] = ["relate", "capital", "--of", "country", "--value", "city"];

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

#[test]
fn the_sample_gives_capitals_and_run_repeats_them() {
    let sandbox = Sandbox::new();
    sandbox.write("seeds.csv", "country,capital\nAustria,Vienna\n");
    sandbox.write("wrong.tsv", "Brazil\tRio de Janeiro\n");
    sandbox.ok(&[&CAPITALS[..], &["--sample", "--seeds", "seeds.csv", "--reject", "wrong.tsv"]].concat());
    let table = read(&sandbox, "out/capital-of-country/capital.tsv");
    assert!(table.starts_with(
        "subject\tobject\tprobability\tdocuments\tpattern\tevidence\turl\torigin\nAustria\tVienna\t1.0000\t"
    ));
    assert!(
        table.contains("\nFrance\tParis\t")
            && !table.contains("\nFrance\tLyon\t")
            && !table.contains("\tRio de Janeiro\t")
    );
    assert!(
        read(&sandbox, "out/capital-of-country/patterns.tsv")
            .contains("<Y> is the capital of <X>\tgeneric\t")
    );
    assert!(read(&sandbox, "out/capital-of-country/report.html").contains("Vienna"));

    sandbox.ok(&["run", "out/capital-of-country/experiment.toml", "--out", "again"]);
    assert_eq!(read(&sandbox, "again/capital.tsv"), table);
}

#[test]
fn tables_do_not_depend_on_shards_or_threads() {
    let [one, seven] = [(&[][..], "1"), (&["--shard-words", "2600"], "2")].map(|(options, threads)| {
        let sandbox = Sandbox::with_sample(options);
        sandbox
            .ok(&[&CAPITALS[..], &["--min-probability", "0", "--out", "o", "--threads", threads]].concat());
        ["o/capital.tsv", "o/patterns.tsv"].map(|name| read(&sandbox, name))
    });
    assert!(one[0].lines().count() > 30);
    assert_eq!(one, seven);
}

#[test]
fn a_list_from_extract_gives_the_subjects() {
    let sandbox = Sandbox::with_sample(&[]);
    sandbox.ok(&["extract", "film"]);
    sandbox.ok(&[
        "relate",
        "release year",
        "--subjects",
        "out/film/film.tsv",
        "--pattern",
        "<X> is a <Y> film",
        "--out",
        "o",
    ]);
    let table = read(&sandbox, "o/release_year.tsv");
    assert!(table.contains("\nStar Wars\t1977\t") && table.contains("\t<X> is a <Y> film\t"), "{table}");
    sandbox.ok(&["run", "o/experiment.toml", "--out", "again"]);
    assert_eq!(read(&sandbox, "again/release_year.tsv"), table);
}

#[test]
fn too_little_evidence_and_bad_input_are_explained() {
    let sandbox = Sandbox::new();
    let relate = |more: &[&str], status, message| {
        sandbox.says(&[&["relate", "--sample"], more].concat(), status, message)
    };
    assert_eq!(relate(&["mascot", "--of", "city"], 0, "gave no example").stdout.lines().count(), 1);
    relate(&["director", "--pattern", "<X> by"], 2, "one <X> and one <Y>");
    relate(&["director", "--of", "year"], 2, "a numeral cannot be a subject");
    relate(&["director", "--method", "baseline"], 2, "--seeds");
    sandbox.write("names.txt", "Jaws\nAlien\n");
    relate(&["director", "--seeds", "names.txt"], 2, "names.txt, line 1: this is no pair");
}

/// The built-in weights were trained on these tables, so this is a floor against faults and no measure of quality.
#[test]
#[ignore = "needs ../shared"]
fn real_text_gives_capitals_and_directors() {
    let (sandbox, data) = (Sandbox::new(), crate::support::in_repository("../shared/data"));
    sandbox.ok(&["index", data.join("corpus").to_str().unwrap()]);
    for (arguments, gold, least) in [
        (&CAPITALS[..], "capital_of_country", 160),
        (
            &["relate", "director", "--of", "film/movie", "--value", "director/filmmaker"],
            "director_of_film",
            850,
        ),
    ] {
        sandbox.ok(&[arguments, &["--min-probability", "0", "--out", gold]].concat());
        let mut judge = std::process::Command::new("python3");
        judge
            .arg(data.join("../tools/judge_pairs.py"))
            .arg(sandbox.path(&format!("{gold}/{}.tsv", arguments[1])));
        let output = judge
            .arg(data.join(format!("relations/{gold}.tsv")))
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .output()
            .unwrap();
        let scores: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(scores["correct_at_0.8"].as_u64() >= Some(least), "{gold}: {scores}");
    }
}
