//! `phrases`, `locate --wildcards` and `overlap`.

use crate::support::Sandbox;

fn weather() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_pages(
        "a.jsonl",
        &[
            ("https://one.example/1", "Heavy rain fell. Then heavy rain, and heavy rain again. Rain is wet"),
            (
                "https://two.example/2",
                "The rain in Spain stays\nmainly in the plain, they say, and the rain is warm",
            ),
            ("https://two.example/3", "In the rain, an unspeakable act. 北京の雨"),
        ],
    );
    sandbox.ok(&["index", "a.jsonl"]);
    sandbox
}

#[test]
fn phrases_come_commonest_first_and_cross_no_break() {
    let sandbox = weather();
    let rows = |arguments: &[&str]| sandbox.ok(&[&["phrases"], arguments].concat()).replace('\t', " ");
    assert_eq!(rows(&["* rain"]), "phrase documents occurrences\nthe rain 2 3\nheavy rain 1 3\n");
    assert!(
        rows(&["* rain", "--site", "one.example", "--match", "case"])
            .ends_with("heavy rain 1 2\nHeavy rain 1 1\n")
    );
    assert!(
        rows(&["* rain", "--sort", "pmi"]).ends_with("pmi\nthe rain 2 3 0.285714\nheavy rain 1 3 0.166667\n")
    );
    assert!(rows(&["(a|an) un*able (act|)"]).ends_with("an unspeakable 1 1\nan unspeakable act 1 1\n"));
    assert!(rows(&["北*"]).ends_with("\n北京 1 1\n"));
    assert_eq!(
        rows(&["--words", "2", "--limit", "2"]),
        "phrase documents occurrences\nthe rain 2 3\nin the 2 2\n"
    );
    sandbox.says(&["phrases", "--words", "1", "--limit", "1"], 0, "higher --limit");
    sandbox.says(&["phrases", "stays * in"], 0, "no phrase fits");
}

#[test]
fn a_pattern_or_a_limit_that_is_too_large_is_refused() {
    let sandbox = weather();
    sandbox.says(&["phrases", "--words", "99999999999"], 2, "128 words");
    sandbox.says(&["phrases", "*", "--limit", "1000001"], 2, "at most 1000000");
    assert_eq!(sandbox.says(&["locate", "--wildcards", "(a|b"], 2, "parentheses").stdout, "");
}

#[test]
fn only_with_wildcards_does_locate_read_a_pattern() {
    let sandbox = weather();
    let ran = sandbox.run(&["locate", "--wildcards", "* rain in *", "--context", "1"]);
    assert!(ran.stderr.is_empty() && ran.stdout.ends_with("\t2\t\tThe rain in Spain\t stays\n"), "{ran:?}");
    assert_eq!(sandbox.says(&["locate", "rain * Spain"], 0, "--wildcards").stdout.lines().count(), 1);
}

#[test]
fn a_copy_is_found_however_either_side_is_wrapped() {
    let sandbox = weather();
    let question = "Is it true that \\\"the rain in\\nSpain stays mainly in the plain\\\"?";
    sandbox.write(
        "q.jsonl",
        format!("{{\"id\": \"q1\", \"question\": \"{question}\"}}\n{{\"question\": \"Why?\"}}\n"),
    );
    let ran = sandbox.says(
        &["overlap", "q.jsonl", "--text-field", "question"],
        0,
        "1 passage with fewer than 8 words",
    );
    assert_eq!(
        ran.stdout,
        "id\tstart\twords\tspan\tdocuments\turl\tsource\trecord\n\
         q1\t5\t9\t\"the rain in\nSpain stays mainly in the plain\"\t1\thttps://two.example/2\ta.jsonl\t2\n"
    );
    let counted = sandbox.ok(&["count", "--phrases", "q.jsonl", "--text-field", "question", "--ngrams", "8"]);
    assert!(counted.contains("\t0\t0\t6\t2\t0.3333\n"), "{counted}");
}

#[test]
fn the_column_of_passages_is_never_guessed() {
    let sandbox = weather();
    let copy = "The rain in Spain stays mainly in the plain";
    for header in ["id,question,answer", "name,question,answer", "Type,Question,Answer"] {
        sandbox.write("q.csv", format!("{header}\nq7,{copy},4\nq9,Nothing here,5\n"));
        sandbox.says(&["overlap", "q.csv"], 2, "--text-field");
        sandbox.says(&["count", "--phrases", "q.csv", "--ngrams", "8"], 2, header);
        assert!(sandbox.ok(&["overlap", "q.csv", "--text-field", "question"]).contains(copy));
    }
    sandbox.write("q.csv", format!("name,text\nq7,{copy}\n"));
    assert!(sandbox.ok(&["overlap", "q.csv"]).contains(copy));
    sandbox.write("q.txt", format!("\n\nWell, {copy}\n"));
    assert!(sandbox.ok(&["overlap", "q.txt"]).contains("\n3\t2\t9\t"));
}
