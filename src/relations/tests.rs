//! The method as a whole, on small corpora.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::ends::Domain;
use super::statement::Cue;
use super::*;
use crate::classes::Origin;
use crate::progress::Silent;
use crate::query::testing::corpus_of;
use crate::survey::{Survey, quote};

const FILMS: [&str; 12] = [
    "Amber Road",
    "Blue Harbour",
    "Cold Orchard",
    "Dry Season",
    "Empty Chair",
    "Far Signal",
    "Glass River",
    "High Meadow",
    "Iron Garden",
    "Jade Window",
    "Kind Stranger",
    "Late Harvest",
];
const FORENAMES: [&str; 12] =
    ["Ana", "Bo", "Cai", "Dan", "Eva", "Fay", "Gus", "Hal", "Ida", "Jo", "Kit", "Lev"];

fn person(surname: &str, number: usize) -> String {
    format!("{} {surname}", FORENAMES[number % FORENAMES.len()])
}

/// Each film has a director and three stars. Only the first eight have the word "directed".
fn pages() -> Vec<String> {
    let page = |(number, film): (usize, &&str)| {
        let director = person("Marsh", number);
        let [one, two, three] = ["Reed", "Stone", "Vale"].map(|surname| person(surname, number));
        let credit = if number < 8 { format!("{film} was directed by {director}. ") } else { String::new() };
        format!(
            "{credit}We saw {film}, a picture by {director}, last week. {film} stars {one}, {two} and {three}."
        )
    };
    FILMS.iter().enumerate().map(page).collect()
}

fn of_films(label: &str) -> Relation {
    Relation { of: End::Names(FILMS.map(|film| vec![film.to_owned()]).into()), ..label.parse().unwrap() }
}

fn found(texts: &[String], relation: &Relation) -> Facts {
    relate(&corpus_of(texts, 10_000), relation, &RelationSettings::default(), &Silent).unwrap()
}

fn pairs(facts: &Facts) -> BTreeSet<(String, String)> {
    facts.pairs.iter().map(|fact| (fact.subject.clone(), fact.object.clone())).collect()
}

fn credits(surnames: &[&str]) -> BTreeSet<(String, String)> {
    let credit = |(number, film): (usize, &str)| {
        surnames.iter().map(|surname| (film.to_owned(), person(surname, number))).collect::<Vec<_>>()
    };
    FILMS.into_iter().enumerate().flat_map(credit).collect()
}

/// Each statement in `text` about Jaws, as its object and its cue.
fn statements(relation: &str, value: End, text: &str) -> Vec<(String, Cue)> {
    let (label, pattern) =
        relation.split_once(": ").map_or((relation, None), |(label, pattern)| (label, Some(pattern)));
    let relation = Relation {
        of: End::Names(vec![vec!["Jaws".to_owned()]]),
        value,
        patterns: pattern.iter().map(|pattern| pattern.parse().unwrap()).collect(),
        ..label.parse().unwrap()
    };
    let corpus = corpus_of(&[text], 1000);
    let survey = Survey::of(&corpus, 0, &Silent).unwrap();
    let domains = Domain::both(&relation, &survey, &|_, _| Ok(Vec::new())).unwrap();
    let all = gather::statements(&corpus, &survey, &relation, &domains, 0).unwrap();
    let quotes = quote(&corpus, all.iter().map(|statement| (statement.places[1], false)).collect()).unwrap();
    let mut all: Vec<_> =
        quotes.into_iter().zip(all).map(|(quote, statement)| (quote.spelling, statement.cue())).collect();
    all.sort();
    all
}

#[test]
fn generic_patterns_are_read_in_their_direction() {
    for (text, cue) in [
        ("We met Ida Marsh, the director of Jaws.", Some(Cue::Noun)),
        ("So the director of Jaws is Ida Marsh.", Some(Cue::Noun)),
        ("We met Jaws's director, Ida Marsh.", Some(Cue::Noun)),
        ("We met Jaws Director Ida Marsh.", Some(Cue::Noun)),
        ("So Jaws (1975) was written and directed by Ida Marsh.", Some(Cue::Passive)),
        ("So Ida Marsh also directed the thriller Jaws.", Some(Cue::Active)),
        ("Jaws\nThe film was directed by Ida Marsh.", Some(Cue::Passive)),
        ("Jaws\nDirector: Ida Marsh", Some(Cue::Noun)),
        ("We met Ida Marsh, the assistant director of Jaws.", Some(Cue::Qualified)),
        ("We met Jaws, the director of Ida Marsh.", Some(Cue::Inverse)),
        ("So Jaws pleased Ida Marsh.", Some(Cue::Absent)),
        ("So Jaws was not directed by Ida Marsh.", None),
        ("So Ida Marsh didn't direct Jaws.", None),
        ("It is a myth that Ida Marsh directed Jaws.", None),
        ("It is not true, despite what many of the papers print, that Jaws was directed by Ida Marsh.", None),
        ("So Jaws would have been directed by Ida Marsh.", None),
        ("Although not a success, Jaws was directed by Ida Marsh.", Some(Cue::Passive)),
        ("So Jaws has a director of Ida Marsh.", Some(Cue::Noun)),
        ("So was Jaws directed by Ida Marsh?", None),
    ] {
        let expected: Vec<_> = cue.map(|cue| ("Ida Marsh".to_owned(), cue)).into_iter().collect();
        assert_eq!(statements("director", End::Any, text), expected, "{text}");
    }
}

#[test]
fn a_given_pattern_takes_every_item_of_a_list() {
    let text = "We saw Jaws (1975), by Ida Marsh and Bo Reed, with Cai Vale.";
    let cues: Vec<Cue> =
        statements("maker: <X>, by <Y>", End::Any, text).into_iter().map(|own| own.1).collect();
    assert_eq!(cues, [Cue::Given, Cue::Absent, Cue::Given]);
    for pattern in ["<X> by", "<X> by <Y> and <Y>", "<X>. By <Y>", "<X>s by <Y>"] {
        assert!(pattern.parse::<PairPattern>().is_err(), "{pattern}");
    }
}

#[test]
fn numerals_are_whole() {
    let text = "So Jaws took 470.7 million in 1975, 76 weeks at -12 degrees, 2.5m tickets and 1,200 towns of the 1970s.";
    let objects = |value| statements("income", value, text).into_iter().map(|own| own.0).collect::<Vec<_>>();
    assert_eq!(objects(End::Number), ["1,200", "470.7 million", "76"]);
    assert_eq!(objects(End::Year), ["1975"]);
    assert_eq!(numerals::typed_key("1,200"), numerals::typed_key("1200"));
    assert_ne!(numerals::typed_key("1.2"), numerals::typed_key("12"));
}

#[test]
fn the_label_teaches_a_pattern_that_finds_more_pairs() {
    let facts = found(&pages(), &of_films("director"));
    assert_eq!(pairs(&facts), credits(&["Marsh"]));
    assert!(
        facts
            .pairs
            .iter()
            .all(|fact| fact.evidence.contains(&fact.subject) && fact.evidence.contains(&fact.object))
    );
    assert!(facts.patterns.iter().any(|row| row.pattern == "<X>, a picture by <Y>"), "{:?}", facts.patterns);
}

#[test]
fn a_given_pattern_is_enough_with_no_class() {
    let patterns = vec!["<X>, a picture by <Y>".parse().unwrap()];
    let facts = found(&pages(), &Relation { patterns, .."maker".parse().unwrap() });
    assert_eq!(pairs(&facts), credits(&["Marsh"]));
    assert!(facts.warnings[0].starts_with("neither end has a class"));
}

#[test]
fn a_subject_may_have_several_values() {
    let (stars, directors) = (found(&pages(), &of_films("star")), found(&pages(), &of_films("director")));
    assert_eq!(pairs(&stars), credits(&["Reed", "Stone", "Vale"]));
    assert!(stars.functionality < Some(0.3) && directors.functionality > Some(0.7));
}

#[test]
fn a_relation_that_nothing_states_gives_no_pair_and_a_reason() {
    let facts = found(&pages(), &of_films("composer"));
    assert!(facts.pairs.is_empty() && facts.shortfall.unwrap().contains("gave no example"));
}

#[test]
fn seeds_come_first_and_rejects_never() {
    let pair = |film: usize, director: usize| [FILMS[film].to_owned(), person("Marsh", director)];
    let seeds = vec![pair(0, 0), pair(1, 1), pair(2, 2), pair(3, 4)];
    let relation = Relation { seeds, rejects: vec![pair(5, 5)], ..of_films("maker") };
    for method in [RelationMethod::Full, RelationMethod::Baseline] {
        let settings = RelationSettings { method, ..RelationSettings::default() };
        let facts = relate(&corpus_of(&pages(), 10_000), &relation, &settings, &Silent).unwrap();
        assert!(
            facts.pairs[..4].iter().all(|fact| fact.origin == Origin::Given)
                && facts.pairs[3].evidence.is_empty()
        );
        assert!(facts.warnings[0].contains("Dry Season → Eva Marsh"));
        let has = |film: usize| pairs(&facts).contains(&(FILMS[film].to_owned(), person("Marsh", film)));
        assert!(has(6) && !has(5), "{method:?}: {:?}", facts.pairs);
    }
}

#[test]
fn copies_of_a_page_are_documents_but_no_more_evidence() {
    let mut texts = pages();
    let once = found(&texts, &of_films("director"));
    texts.extend([texts[0].clone(), texts[0].clone()]);
    let thrice = found(&texts, &of_films("director"));
    let [once, thrice] =
        [once, thrice].map(|facts| facts.pairs.into_iter().find(|fact| fact.subject == FILMS[0]).unwrap());
    assert_eq!((once.documents, thrice.documents), (1, 3));
    assert!((once.probability - thrice.probability).abs() < 0.1);
}

proptest! {
    #![proptest_config(crate::seeded(4))]

    #[test]
    fn shards_and_order_change_nothing(
        more in prop::collection::vec("((Amber Road|Blue Harbour|Ana Marsh|Marsh|it|its|director|directed|by|not|1975|and)(, | \\(|\\) |\\. |\n| | | )){1,30}", 1..8),
        order in Just((0..12).collect::<Vec<usize>>()).prop_shuffle(),
    ) {
        let (pages, settings) = (pages(), RelationSettings { min_probability: 0.0, ..RelationSettings::default() });
        let table = |texts: Vec<String>, shard_words| {
            let pages: Vec<_> = texts.iter().map(|text| ("https://a.example/", text)).collect();
            relate(&crate::query::testing::corpus_of_pages(&pages, shard_words), &of_films("director"), &settings, &Silent).unwrap()
        };
        let shuffled = more.iter().cloned().chain(order.iter().map(|&page| pages[page].clone())).collect();
        prop_assert_eq!(table([pages.clone(), more].concat(), 100_000), table(shuffled, 60));
    }
}
