//! What users need from the method, on the sample and on pages that are made for each need.

use crate::classes::{self, Class, Findings, Origin, Settings};
use crate::progress::Silent;
use crate::query::Corpus;
use crate::query::testing::{corpus_of, corpus_of_pages};

fn class(labels: &str, seeds: &[&str], rejects: &[&str]) -> Class {
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    Class { seeds: owned(seeds), rejects: owned(rejects), ..labels.parse().unwrap() }
}

fn uncut() -> Settings {
    Settings { min_probability: 0.0, ..Settings::default() }
}

fn extract(corpus: &Corpus, class: Class) -> Findings {
    classes::extract(corpus, &[class], &uncut(), &Silent).unwrap().remove(0)
}

fn believed(findings: &Findings) -> Vec<&str> {
    findings.instances.iter().filter(|row| row.probability >= 0.5).map(|row| row.name.as_str()).collect()
}

fn probability(findings: &Findings, name: &str) -> f64 {
    findings.instances.iter().find(|row| row.name == name).map_or(0.0, |row| row.probability)
}

/// A made-up name.
fn name(number: usize) -> String {
    let syllable = |digit: usize| ["ka", "lo", "mi", "nu", "ro", "ta", "vo"][digit % 7];
    ["Z", syllable(number), syllable(number / 7), syllable(number / 49)].concat()
}

const SPOKEN: [&str; 3] =
    ["Farmers speak _ at home.", "The poem was translated into _ last year.", "She is fluent in _ now."];
const CODED: [&str; 3] =
    ["The server is programmed in _ today.", "We need a _ compiler soon.", "They debug _ code daily."];
const PEOPLE: [&str; 3] = ["Yesterday _ said nothing.", "We met _ for lunch.", "A letter from _ arrived."];

/// Names 0 to 19 are spoken languages, 20 to 39 programming languages, and the rest people. The first twelve
/// of each kind of language are called so.
fn language_pages() -> Vec<String> {
    let page = |number: usize| {
        let uses = [SPOKEN, CODED].get(number / 20).unwrap_or(&PEOPLE).join(" ");
        let label = if number < 40 && number % 20 < 12 { " He knows languages such as _." } else { "" };
        (uses + label).replace('_', &name(number))
    };
    (0..300).map(page).collect()
}

fn how_many_believed(findings: &Findings, numbers: std::ops::Range<usize>) -> usize {
    numbers.filter(|&number| probability(findings, &name(number)) >= 0.5).count()
}

#[test]
fn the_sample_gives_whole_names_with_their_sentences() {
    let classes = [class("city", &[], &[]), class("film", &[], &[])];
    let corpus = Corpus::sample().unwrap();
    let found = classes::extract(&corpus, &classes, &uncut(), &Silent).unwrap();
    let (cities, films) = (believed(&found[0]), believed(&found[1]));
    for city in ["Paris", "Rio de Janeiro", "St. Louis", "São Paulo"] {
        assert!(cities.contains(&city) && !films.contains(&city), "{city}");
    }
    for film in ["Psycho", "Gone with the Wind", "Back to the Future", "Schindler's List"] {
        assert!(films.contains(&film) && !cities.contains(&film), "{film}");
    }
    assert!(!cities.contains(&"France") && !cities.contains(&"Janeiro") && !films.contains(&"Wind"));
    assert!(found[0].instances.iter().all(|row| !row.evidence.is_empty() && row.documents > 0));
    assert!(found[0].patterns.iter().any(|row| row.pattern.ends_with("to <X>") && row.weight > Some(0.0)));
    assert_eq!(extract(&corpus, classes[1].clone()), found[1], "a class does not depend on the others");
}

#[test]
fn contexts_find_what_no_label_names_whatever_the_shards() {
    let found = extract(&corpus_of(&language_pages(), 100_000), class("language", &[], &[]));
    assert_eq!((how_many_believed(&found, 0..24), how_many_believed(&found, 40..300)), (24, 0));
    assert_eq!(extract(&corpus_of(&language_pages(), 900), class("language", &[], &[])), found);
}

#[test]
fn seeds_and_rejects_choose_a_sense() {
    let names: Vec<String> = (0..5).chain(20..25).map(name).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let found = extract(&corpus_of(&language_pages(), 100_000), class("language", &names[..5], &names[5..]));
    assert_eq!((how_many_believed(&found, 0..12), how_many_believed(&found, 20..300)), (12, 0));
    assert!(found.instances[..5].iter().all(|row| row.origin == Origin::Given));
    assert!(found.instances.iter().all(|row| !names[5..].contains(&row.name.as_str())));
}

#[test]
fn seeds_alone_are_enough() {
    let seeds: Vec<String> = (20..25).map(|number| name(number).to_lowercase()).collect();
    let seeds: Vec<&str> = seeds.iter().map(String::as_str).collect();
    let found = extract(&corpus_of(&language_pages(), 100_000), class("gizmo", &seeds, &[]));
    assert_eq!((how_many_believed(&found, 20..40), believed(&found).len()), (20, 20));
}

#[test]
fn boilerplate_counts_once() {
    let with_copies = |copies: usize, ending: fn(usize) -> String| {
        let lie = |copy| format!("We teach languages such as {} with {}.", name(100), ending(copy));
        let texts = language_pages().into_iter().chain((0..copies).map(lie));
        let pages: Vec<_> =
            texts.enumerate().map(|(number, text)| (format!("https://a.example/{number}"), text)).collect();
        probability(&extract(&corpus_of_pages(&pages, 100_000), class("language", &[], &[])), &name(100))
    };
    let [once, copied] = [1, 10_000].map(|copies| with_copies(copies, |_| "care".into()));
    let varied = with_copies(300, |copy| name(copy).to_lowercase());
    assert!(copied.max(varied) < 0.5 && (copied - once).abs() < 0.05, "{once} {copied} {varied}");
}

#[test]
fn common_nouns_need_no_flag() {
    let lower = language_pages()
        .into_iter()
        .map(|page| page.replace('Z', "z").replace("languages", "heads of state"));
    let found = extract(&corpus_of(&lower.collect::<Vec<_>>(), 100_000), class("head of state", &[], &[]));
    let believed = believed(&found);
    assert!((0..12).all(|number| believed.contains(&name(number).to_lowercase().as_str())), "{believed:?}");
    assert!((40..300).all(|number| !believed.contains(&name(number).to_lowercase().as_str())));
}

#[test]
fn too_little_is_said_to_be_too_little() {
    let mut pages = language_pages();
    pages.push(format!("We saw comets such as {}.", name(50)));
    pages.extend((60..300).step_by(20).map(|number| format!("We like things such as {}.", name(number))));
    let corpus = corpus_of(&pages, 100_000);
    for (label, cause) in [("asteroid", "gave 0"), ("comet", "gave 1"), ("thing", "not used alike")] {
        let found = extract(&corpus, class(label, &[], &[]));
        assert!(found.shortfall.as_ref().is_some_and(|text| text.contains(cause)), "{:?}", found.shortfall);
        assert!(believed(&found).is_empty());
    }
}

#[test]
fn a_fragment_is_left_out_unless_a_label_names_it() {
    let mut pages = language_pages();
    for (number, is_named) in [(300, false), (301, true)] {
        let (part, whole) = (name(number), format!("{} {}", name(number + 10), name(number)));
        let label = if is_named { format!(" He knows languages such as {part}.") } else { String::new() };
        let uses = [&whole, &part].map(|name| SPOKEN.join(" ").replace('_', name)).join(" ");
        pages.push(format!("{uses} He knows languages such as {whole}.{label}"));
    }
    let found = extract(&corpus_of(&pages, 100_000), class("language", &[], &[]));
    assert!(probability(&found, &format!("{} {}", name(310), name(300))) > 0.5);
    assert_eq!((probability(&found, &name(300)), probability(&found, &name(301)) > 0.5), (0.0, true));
}
