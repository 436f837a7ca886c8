//! What users need from the method, on the sample and on pages that are made for each need.

use std::collections::BTreeSet;

use super::inquiry::Inquiry;
use super::warnings;
use crate::classes::{self, Class, Findings, Origin, Settings};
use crate::progress::Silent;
use crate::query::testing::{corpus_of, corpus_of_pages};
use crate::query::{Corpus, Engine};
use crate::survey::Survey;

fn class(labels: &str, seeds: &[&str], rejects: &[&str]) -> Class {
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    Class { seeds: owned(seeds), rejects: owned(rejects), ..labels.parse().unwrap() }
}

fn unlabelled(seeds: &[&str]) -> Class {
    Class { seeds: seeds.iter().map(|&seed| seed.to_owned()).collect(), ..Class::unlabelled("mine").unwrap() }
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

const SPOKEN: &str = "Farmers speak _ at home. The poem was translated into _ last year. She is fluent in _ now. \
    Native _ speakers are few. A dialect of _ survives there. Its grammar resembles _ closely. \
    They taught _ at school. The word comes from _ originally.";
const CODED: &str = "The server is programmed in _ today. We need a _ compiler soon. They debug _ code daily. \
    This library wraps _ neatly. An interpreter for _ exists. He wrote _ scripts for years. \
    The syntax follows _ loosely. Our parser accepts _ files.";
const PEOPLE: &str = "Yesterday _ said nothing. We met _ for lunch. A letter from _ arrived. Her friend _ lives nearby. \
    Everyone thanked _ warmly. The prize went to _ again. Later _ moved away. Nobody asked _ about it.";

/// Names 0 to 19 are spoken languages, 20 to 39 programming languages, and the rest people. The first twelve
/// of each kind of language are called so.
fn language_pages() -> Vec<String> {
    let page = |number: usize| {
        let uses = [SPOKEN, CODED].get(number / 20).unwrap_or(&PEOPLE).to_string();
        let label = if number < 40 && number % 20 < 12 { " He knows languages such as _." } else { "" };
        (uses + label).replace('_', &name(number))
    };
    (0..300).map(page).collect()
}

fn first(findings: &Findings, count: usize) -> BTreeSet<String> {
    findings.instances.iter().take(count).map(|row| row.name.clone()).collect()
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
    assert_eq!(first(&found, 40), (0..40).map(name).collect());
    assert_eq!((how_many_believed(&found, 0..12), how_many_believed(&found, 40..300)), (12, 0));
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
fn an_unrelated_reject_keeps_the_list() {
    let corpus = corpus_of(&language_pages(), 100_000);
    let found = extract(&corpus, class("language", &[], &[&name(100)]));
    assert_eq!(first(&found, 40), (0..40).map(name).collect());
    assert_eq!([0..12, 20..32, 40..300].map(|numbers| how_many_believed(&found, numbers)), [12, 12, 0]);
}

#[test]
fn seeds_alone_are_enough() {
    let seeds: Vec<String> = (20..25).map(|number| name(number).to_lowercase()).collect();
    let seeds: Vec<&str> = seeds.iter().map(String::as_str).collect();
    let found = extract(&corpus_of(&language_pages(), 100_000), unlabelled(&seeds));
    assert_eq!(first(&found, 20), (20..40).map(name).collect());
    assert_eq!((how_many_believed(&found, 20..32), how_many_believed(&found, 40..300)), (12, 0));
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
    for (label, cause) in [("asteroid", "no example"), ("comet", "only 1 example")] {
        let found = extract(&corpus, class(label, &[], &[]));
        assert!(found.shortfall.as_ref().is_some_and(|text| text.contains(cause)), "{:?}", found.shortfall);
        assert!(believed(&found).is_empty(), "{label}: {:?}", found.instances[0]);
    }

    // The things have only their one sentence to set them apart from other people, which makes about even odds.
    let things = class("thing", &[], &[]);
    let found = extract(&corpus, things.clone());
    assert!(found.instances[0].probability < 0.55 && found.instances[12].probability < 0.3);
    let survey = Survey::of(&corpus, 0, &Silent).unwrap();
    let shortfall = warnings::shortfall(&Inquiry::new(&corpus, &survey, &things, 0).unwrap(), 0);
    assert!(shortfall.is_some_and(|text| text.contains("not used alike")));
}

#[test]
fn one_entity_is_one_row_and_a_reject_removes_it_whole() {
    let mut pages = language_pages();
    let uses = |name: &str| SPOKEN.replace('_', name);
    let named = |name: &str| format!("{} He knows languages such as {name}.", uses(name));
    pages.push(named("High Zorvan") + " " + &uses("Zorvan"));
    pages.push(named("Upper Quell Tongue") + " It is called Upper Quell Tongue (UQT). Few know UQT well.");
    pages.push(named("East Wumb") + " " + &named("Wumb") + " They speak Wumb and East Wumb.");
    let corpus = corpus_of(&pages, 100_000);
    let found = extract(&corpus, class("language", &[], &[]));
    let aliases = |name| found.instances.iter().find(|row| row.name == name).map(|row| row.aliases.join("|"));
    let rows = ["High Zorvan", "Upper Quell Tongue", "East Wumb", "Wumb", "Zorvan"].map(aliases);
    assert_eq!(
        rows,
        [Some("Zorvan"), Some("UQT"), Some(""), Some(""), None].map(|row| row.map(str::to_owned))
    );

    let found = extract(&corpus, class("language", &[], &["high zorvan", "Vienna,Austria"]));
    assert!(found.instances.iter().all(|row| !row.name.contains("Zorvan")));
    assert!(
        matches!(&found.warnings[..], [only] if only.contains("\"Vienna,Austria\"") && !only.contains("zorvan"))
    );
}

#[test]
fn odd_names_teach_as_seeds_and_go_as_rejects() {
    let odd = ["C", "R", "Go", "A.C. Milan", "A-ha"];
    let mut pages = language_pages();
    pages.extend(odd.map(|name| CODED.replace('_', name)));
    pages.push("The poem was once in middle Zembla.".into());
    let corpus = corpus_of(&pages, 100_000);
    let found = extract(&corpus, unlabelled(&["C", "R", "Go", "middle Zembla"]));
    let wanted = (20..40).map(name).chain(odd.into_iter().chain(["middle Zembla"]).map(str::to_owned));
    assert_eq!(first(&found, 26), wanted.collect());
    assert!(
        matches!(&found.warnings[..], [only] if only.ends_with(": \"middle Zembla\"")),
        "{:?}",
        found.warnings
    );

    let found = extract(
        &corpus,
        Class { rejects: odd[3..].iter().map(|&name| name.into()).collect(), ..unlabelled(&odd[..3]) },
    );
    assert!(found.instances.iter().all(|row| !row.name.contains("Milan") && !row.name.ends_with("ha")));
}

#[test]
fn a_qualifier_narrows_a_list() {
    let qualify = |(number, page): (usize, String)| {
        page.replace(
            "knows languages",
            if number < 20 { "knows spoken languages" } else { "knows computer languages" },
        )
    };
    let corpus =
        corpus_of(&language_pages().into_iter().enumerate().map(qualify).collect::<Vec<_>>(), 100_000);
    let found = extract(&corpus, class("computer language", &[], &[]));
    assert_eq!((how_many_believed(&found, 20..32), how_many_believed(&found, 0..20)), (12, 0));
}

#[test]
fn a_cached_survey_gives_the_same_list_and_so_does_tantivy() {
    let corpus = corpus_of(&language_pages(), 100_000);
    let first = extract(&corpus, class("language", &[], &[]));
    assert_eq!(corpus.index().folder().join("cache").read_dir().unwrap().count(), 1);
    assert_eq!(extract(&corpus.with_engine(Engine::Tantivy), class("language", &[], &[])), first);
}
