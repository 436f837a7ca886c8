use std::fs;

use crate::support::{Sandbox, in_repository};

/// A working folder with `attacks.toml`, which has a role with the given seeds, and `news.jsonl`.
fn sandbox(seeds: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let wordnet = toml::Value::from(in_repository("tests/fixtures/wordnet").to_str().unwrap());
    sandbox.write(
        "attacks.toml",
        format!("wordnet = {wordnet}\n[[roles]]\nname = 'victim'\nclasses = ['person']\nseeds = [{seeds}]"),
    );
    let pages = [
        ("https://a.example/", "They kidnapped the mayor. They burned a house."),
        ("", "The old judge was killed."),
    ];
    sandbox.write_pages("news.jsonl", &pages);
    sandbox
}

const LEARN: [&str; 5] = ["events", "learn", "attacks.toml", "--method", "baseline"];
const EXTRACT: [&str; 4] = ["events", "extract", "out/attacks", "news.jsonl"];
const HEADER: &str = "url\trole\tfiller\tprobability\tpattern\tevidence\tevent\n";
const MAYOR: &str = "https://a.example/\tvictim\tmayor\t0.900\tkidnapped <X>\tThey kidnapped the mayor.\t1\n";

#[test]
fn seeds_extract_alike_from_files_and_from_the_index() {
    let sandbox = sandbox("'kidnaps <X>', 'burned <X>'");
    assert!(sandbox.ok(&LEARN).contains("victim\tkidnapped <X>\t0.900\tgiven"));
    assert_eq!(sandbox.ok(&EXTRACT), [HEADER, MAYOR].concat());
    sandbox.ok(&["index", "news.jsonl"]);
    assert_eq!(
        sandbox.ok(&["events", "extract", "out/attacks", "--query", "house"]),
        [HEADER, MAYOR].concat()
    );
    assert_eq!(sandbox.ok(&["events", "extract", "out/attacks", "--query", "judge"]), HEADER);
    sandbox.says(&["events", "learn", "attacks.toml"], 0, "\"burned <X>\" extracts no victim");
}

#[test]
fn an_edited_list_of_patterns_counts_and_is_never_overwritten() {
    let sandbox = sandbox("'kidnapped <X>'");
    sandbox.ok(&LEARN);
    sandbox
        .write("out/attacks/patterns.tsv", "Pattern;Role;Probability\r\n<X> is killed;victim;0,5\r\n;;\r\n");
    let judge = "news.jsonl#2\tvictim\told judge\t0.500\t<X> was killed\tThe old judge was killed.\t1\n";
    assert_eq!(sandbox.ok(&EXTRACT), [HEADER, judge].concat());
    sandbox.says(&LEARN, 2, "would be overwritten");
    sandbox.ok(&[&LEARN[..], &["--patterns", "out/attacks/patterns.tsv", "--out", "both"]].concat());
    assert_eq!(sandbox.ok(&["events", "extract", "both", "news.jsonl"]), [HEADER, MAYOR, judge].concat());
}

#[test]
fn labelled_documents_teach_patterns_and_classifiers() {
    let sandbox = sandbox("");
    let line = |number: usize| {
        let person = ["judge", "farmer", "driver"][number % 3];
        let (verb, victims) =
            if number.is_multiple_of(2) { ("kidnapped", vec![person]) } else { ("visited", Vec::new()) };
        let text = format!("They {verb} the {person}. It was day {number}.");
        format!("{}\n", serde_json::json!({"text": text, "roles": {"victim": victims}}))
    };
    sandbox.write("key.jsonl", (0..120).map(line).collect::<String>());
    for method in ["baseline", "full"] {
        sandbox.ok(&["events", "learn", "attacks.toml", "--labelled", "key.jsonl", "--method", method]);
        let found = sandbox.ok(&EXTRACT);
        assert!(found.contains("victim\tmayor\t0.") && found.contains("kidnapped <X>"), "{method}: {found}");
    }
}

#[test]
fn bad_input_is_explained() {
    let sandbox = sandbox("");
    let with = |more: &[&'static str]| [&LEARN[..], more].concat();
    sandbox.says(&LEARN, 2, "nothing to learn from");
    sandbox.says(&with(&["--set", "wordnet=nowhere"]), 2, "apt-get install wordnet-base");
    sandbox.says(&with(&["--set", "roles=[{name='a', classes=['persn']}]"]), 2, "\"persn\"");
    sandbox.write("key.jsonl", "\n{\"text\": \"\", \"roles\": {\"target\": []}}");
    sandbox.says(&with(&["--labelled", "key.jsonl"]), 2, "key.jsonl, line 2: there is no role \"target\"");
    sandbox.write("list.csv", "role,pattern\nvictim,killed");
    sandbox.says(&with(&["--patterns", "list.csv"]), 2, "list.csv, line 2: ");
    sandbox.says(&EXTRACT, 2, "suchas events learn");

    sandbox.ok(&with(&["--set", "roles=[{name='a', seeds=['killed <X>']}]"]));
    sandbox.write("news.jsonl", "{\"text\": \"They killed a man.\"}\n{\"text\": \n");
    assert!(sandbox.says(&EXTRACT, 1, "news.jsonl, at byte").stdout.contains("a\tman"));
    let mut model = fs::read(sandbox.path("out/attacks/model.bin")).unwrap();
    model.pop();
    sandbox.write("out/attacks/model.bin", model);
    sandbox.says(&EXTRACT, 2, "is damaged");
}

/// The first release wrote these models. They are never learned again: they stand for those that users have.
#[test]
fn models_of_the_first_release_still_extract() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "news.txt",
        "The rebels kidnapped the old judge on day 7. The farmer said it. They burned the house.",
    );
    // Another version of WordNet has other offsets.
    for entry in fs::read_dir(in_repository("tests/fixtures/wordnet")).unwrap().map(Result::unwrap) {
        let content = fs::read_to_string(entry.path()).unwrap();
        sandbox.write(&format!("wordnet/{}", entry.file_name().display()), &content);
        sandbox.write(&format!("moved/{}", entry.file_name().display()), content.replace("000000", "000001"));
    }
    for (name, probability) in [("patterns", "0.900"), ("classifiers", "0.948")] {
        let model = in_repository("tests/fixtures/events-0.1").join(name);
        let extract = ["events", "extract", model.to_str().unwrap(), "news.txt"];
        let row = format!(
            "news.txt#1\tvictim\told judge\t{probability}\tkidnapped <X>\tThe rebels kidnapped the old judge on day 7.\t1\n"
        );
        assert_eq!(sandbox.ok(&extract), [HEADER, &row].concat());
        let moved = [&extract[..], &["--wordnet", "moved"]].concat();
        match name {
            "patterns" => assert_eq!(sandbox.ok(&moved), [HEADER, &row].concat()),
            _ => drop(sandbox.says(&moved, 2, "another version of WordNet")),
        }
    }
}

#[test]
fn the_small_experiment_needs_nothing_but_its_files() {
    let sandbox = Sandbox::new();
    let file = in_repository("experiments/patwardhan-riloff-sample.toml");
    let scores = sandbox.ok(&["run", file.to_str().unwrap(), "--out", "out"]);
    for method in ["baseline", "paper", "full"] {
        let line = scores.lines().find(|line| line.starts_with(method)).unwrap();
        assert!(line.split('\t').nth(5).unwrap().parse::<f64>().unwrap() > 50.0, "{line}");
    }
    assert!(
        fs::read_to_string(sandbox.path("out/patterns/web.tsv")).unwrap().contains("film\tsequel to <X>")
    );
}

/// On the development texts, so that routine runs never see the test texts.
#[test]
#[ignore = "needs WordNet, and MUC-4 in ../shared/data"]
fn the_experiment_holds_its_scores() {
    let sandbox = Sandbox::with_sample(&[]);
    let [file, data] = ["experiments/patwardhan-riloff-2006.toml", "../shared/data"].map(in_repository);
    let split = [r#"muc.train=["muc4/raw/dev"]"#, r#"muc.test=["muc4/raw/tst1", "muc4/raw/tst2"]"#];
    let [file, data] = [&file, &data].map(|path| path.to_str().unwrap());
    let scores =
        sandbox.ok(&["run", file, "--data", data, "--out", "out", "--set", split[0], "--set", split[1]]);
    for (row, least) in [("baseline\thead", 43.0), ("full\thead", 61.0), ("full\texact", 56.0)] {
        let line = scores.lines().find(|line| line.starts_with(row)).unwrap();
        assert!(line.split('\t').nth(5).unwrap().parse::<f64>().unwrap() > least, "{line}");
    }
    assert_eq!(fs::read_to_string(sandbox.path("out/table3.tsv")).unwrap().lines().count(), 8);
    let predictions = fs::read_to_string(sandbox.path("out/predictions/paper.json")).unwrap();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&predictions).unwrap().as_object().unwrap().len(),
        200
    );
}
