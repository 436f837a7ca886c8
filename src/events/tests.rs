use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;

use super::settings::Web;
use super::syntax::normalise;
use super::*;
use crate::progress::Silent;
use crate::query::testing::{corpus_of, tiny_text};

fn small_wordnet() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/wordnet")
}

fn parser() -> Parser {
    Parser::new(WordNet::open(&small_wordnet()).unwrap())
}

fn settings(roles: &str) -> Settings {
    Settings { wordnet: small_wordnet(), ..toml::from_str(roles).unwrap() }
}

/// Each template, a sentence, the head that it extracts from it, and the pattern that does.
const TEMPLATES: [[&str; 4]; 17] = [
    ["<subj> PassVP", "The mayor of the city has been kidnapped.", "mayor", "<X> was kidnapped"],
    ["<subj> ActVP", "The police said the rebels fled.", "rebels", "<X> fled"],
    ["<subj> ActVP Dobj", "The rebels yesterday attacked two bridges.", "rebels", "<X> attacked bridge"],
    ["<subj> ActInfVP", "The man tried to kill the judge.", "man", "<X> tried to kill"],
    ["<subj> PassInfVP", "The man was ordered to kill the judge.", "man", "<X> was ordered to kill"],
    ["<subj> AuxVP Dobj", "The farmers were the victims.", "farmers", "<X> was victim"],
    ["<subj> AuxVP Adj", "The driver is dead.", "driver", "<X> was dead"],
    ["ActVP <dobj>", "They are kidnapping the mayor and a judge.", "judge", "kidnapped <X>"],
    ["InfVP <dobj>", "They had a plan to burn the house.", "house", "to burn <X>"],
    ["ActInfVP <dobj>", "The man tried to kill the judge.", "judge", "tried to kill <X>"],
    ["PassInfVP <dobj>", "The man was ordered to kill the judge.", "judge", "was ordered to kill <X>"],
    ["Subj AuxVP <dobj>", "The victims were two farmers.", "farmers", "victim was <X>"],
    ["NP Prep <np>", "They reported the murder of a judge by the rebels.", "rebels", "murder by <X>"],
    ["ActVP Prep <np>", "The rebels fired at the bank.", "bank", "fired at <X>"],
    [
        "PassVP Prep <np>",
        "A judge, who was old, was killed in the city by the rebels.",
        "rebels",
        "was killed by <X>",
    ],
    ["InfVP Prep <np>", "They want to flee from the city.", "city", "to flee from <X>"],
    ["<possessive> NP", "They burned the mayor's house.", "mayor", "<X>'s house"],
];

#[test]
fn every_template_is_found_with_and_without_letter_case() {
    let parser = parser();
    assert_eq!(TEMPLATES.iter().map(|case| case[0]).collect::<BTreeSet<_>>().len(), 17);
    for [template, text, head, pattern] in TEMPLATES {
        for text in [text.to_owned(), text.to_uppercase()] {
            let sentence = parser.parse(&text).next().unwrap();
            let found: Vec<_> = sentence
                .patterns()
                .map(|(group, found)| [found.template, &sentence.head(group).word, &found.pattern])
                .collect();
            assert!(found.contains(&[template, head, pattern]), "{text}: {found:?}");
        }
        assert_eq!(normalise(pattern, &parser.wordnet).unwrap(), pattern);
    }
}

#[test]
fn a_pattern_can_be_typed_in_any_tense() {
    let wordnet = parser().wordnet;
    for (typed, pattern) in [
        ("<x> have been  Kidnapped", "<X> was kidnapped"),
        ("kidnaps <X>", "kidnapped <X>"),
        ("will attack <X>", "attacked <X>"),
        ("has been firing at <X>", "fired at <X>"),
        ("attacks on <X>", "attack on <X>"),
        ("are attacked by <X>", "was attacked by <X>"),
        ("blows up <X>", "blew up <X>"),
        ("<X> burns the houses", "<X> burned house"),
        ("<X>’s houses", "<X>'s house"),
        ("the victims are <X>", "victim was <X>"),
        ("raped <X>", "raped <X>"),
        ("chief executive of <X>", "chief executive of <X>"),
        ("the bomb attacks on <X>", "bomb attack on <X>"),
    ] {
        assert_eq!(normalise(typed, &wordnet).unwrap(), pattern);
    }
    for typed in ["killed", "<X>", "the <X>", "killed <X> in"] {
        assert!(normalise(typed, &wordnet).is_err(), "{typed}");
    }
}

#[test]
fn tokens_keep_compounds_whole() {
    let parser = parser();
    let sentence = parser.parse("O'Hara's U.S. car-bomb didn’t cost 1,500 [sic] -- ever.").next().unwrap();
    let words: Vec<_> = sentence.tokens.iter().map(|token| token.word.as_str()).collect();
    assert_eq!(words.join(" "), "o'hara 's u.s car-bomb did n't cost 1,500 ( sic ) -- ever .");
}

#[test]
fn any_text_is_parsed_into_ordered_spans() {
    let parser = parser();
    let pieces = [
        "the", "man", "was", "killed", "of", "to", "n", "t", "s", "É", "1", "'", "’", "-", ".", ",", "(",
        ")", "\"", " ", " ", " ", " ",
    ];
    let texts = prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..600)
        .prop_map(|pieces| pieces.concat());
    proptest!(crate::seeded(200), |(text in texts)| {
        for sentence in parser.parse(&text) {
            prop_assert!(sentence.tokens.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
            prop_assert!(sentence.groups.iter().all(|group| text.contains(sentence.filler(group.tokens.clone()))));
        }
    });
}

#[test]
fn classes_restrict_what_a_seed_extracts() {
    let settings = settings(
        "[[roles]]\nname = 'victim'\nclasses = ['person']\nseeds = ['attacked <X>']
         [[roles]]\nname = 'target'\nclasses = ['structure']\nseeds = ['attacked <X>']
         [[roles]]\nname = 'named'\nclasses = ['name']\nseeds = ['attacked <X>']",
    );
    let learner = Learner::new(&settings).unwrap();
    let model = Model::of_rules(&settings, learner.seeds().unwrap());
    let text = "They attacked the old mayor. They attacked him. They attacked a bridge and Lima. They attacked Ana S. Ruiz.";
    let found = Extractor::new(model).unwrap().extract(text);
    assert_eq!(Extraction::by_role(&found, 3), [["old mayor"], ["bridge"], ["Ana S. Ruiz"]]);
    assert_eq!(found[1].evidence, "They attacked a bridge and Lima.");
}

/// The events that the seeds of `roles` find in a text, as "Acme > Zed | Bolt > Yon".
fn events(roles: &str) -> impl Fn(&str) -> String + use<> {
    let settings = settings(roles);
    let seeds = Learner::new(&settings).unwrap().seeds().unwrap();
    let extractor = Extractor::new(Model::of_rules(&settings, seeds)).unwrap();
    move |text| {
        let found = extractor.extract(text);
        let event =
            |fillers: &[Extraction]| fillers.iter().map(|one| &*one.filler).collect::<Vec<_>>().join(" > ");
        found.chunk_by(|one, other| one.event == other.event).map(event).collect::<Vec<_>>().join(" | ")
    }
}

const ATTACKS: &str = "
    [[roles]]
    name = 'attacker'
    classes = ['name']
    seeds = ['<X> attacked', 'was attacked by <X>', 'attack by <X>', \"<X>'s attack\"]
    [[roles]]
    name = 'target'
    classes = ['name']
    seeds = ['attacked <X>', '<X> was attacked', 'attack on <X>']";

#[test]
fn a_denied_or_planned_event_is_none() {
    let events = events(ATTACKS);
    for text in [
        "Acme never attacked Zed.",
        "Acme didn't attack Zed.",
        "Zed was not attacked by Acme.",
        "Neither Acme nor Bolt attacked Zed.",
        "No rebels attacked Zed.",
        "Acme denied that it attacked Zed.",
        "Acme denied attacking Zed.",
        "It is not true that Acme attacked Zed.",
        "Acme will attack Zed.",
        "Acme may have attacked Zed.",
        "Zed is to be attacked by Acme.",
        "If Acme attacked Zed, we would know.",
        "Has Acme attacked Zed?",
        "They reported Acme's planned attack on Zed.",
        "The attack on Zed failed.",
        "The attack on Zed by Acme fell through.",
    ] {
        assert_eq!(events(text), "", "{text}");
    }
    for text in [
        "Acme, which never fled, attacked Zed.",
        "Acme not only attacked Zed but burned it.",
        "Zed was not attacked by Acme until 1990.",
        "Acme attacked Zed, not Yon.",
        "Acme managed to attack Zed.",
        "They said that Acme attacked Zed.",
        "Acme attacked Zed to open a bridge.",
    ] {
        assert_eq!(events(text), "Acme > Zed", "{text}");
    }
}

#[test]
fn a_seed_with_an_infinitive_asks_for_plans() {
    let events = events("[[roles]]\nname = 'a'\nseeds = ['to kill <X>', 'failed to burn <X>']");
    assert_eq!(events("They tried to kill the judge. They failed to burn the bank."), "judge | bank");
    assert_eq!(events("They never tried to kill the judge. They failed to kill the mayor."), "");
}

#[test]
fn fillers_are_grouped_by_event() {
    let events = events(ATTACKS);
    for (text, expected) in [
        ("Acme attacked Zed, while Bolt attacked Yon.", "Acme > Zed | Bolt > Yon"),
        ("Acme attacked Zed. Acme attacked Yon and Wex.", "Acme > Zed | Acme > Yon > Wex"),
        ("Acme Inc attacked. Zed was attacked by Acme. We saw Acme's attack on Zed.", "Acme > Zed"),
        ("Acme attacked it after they attacked Zed.", "Acme | Zed"),
        ("Acme attacked Zed (ZD), a Bolt Company.", "Acme > Zed"),
    ] {
        assert_eq!(events(text), expected, "{text}");
    }
}

#[test]
fn names_are_whole_even_if_they_are_words() {
    let events = events(ATTACKS);
    for (text, expected) in [
        ("Bridge attacked Fire.", "Bridge > Fire"),
        ("House was attacked by Zed, Inc. in 1990.", "Zed, Inc > House"),
        ("Acme attacked Bank of Lima, City and Air Lima.", "Acme > Bank of Lima > City > Air Lima"),
    ] {
        assert_eq!(events(text), expected, "{text}");
    }
}

#[test]
fn a_class_can_be_ruled_out() {
    let events =
        events("[[roles]]\nname = 'a'\nclasses = ['name', 'person', 'not judge']\nseeds = ['killed <X>']");
    assert_eq!(
        events("They killed the judge, the farmer, the judge Ana Ruiz and the mayor Bo Ek."),
        "farmer > mayor Bo Ek"
    );
}

#[test]
fn fillers_keep_their_numbers_and_lists_their_ends() {
    let events =
        events("[[roles]]\nname = 'a'\nseeds = ['killed <X>', '<X> fled', 'chief executive of <X>']");
    assert_eq!(events("They killed at least 400 people."), "at least 400 people");
    assert_eq!(events("More than 20 farmers fled."), "More than 20 farmers");
    assert_eq!(events("We met the chief executive of Acme. We met an executive of Zed."), "Acme");
    let names: Vec<String> = (0..300).map(|number| format!("Ana Ruiz{number}")).collect();
    for text in [format!("They killed {}.", names.join(", ")), format!("{} fled.", names.join(", "))] {
        assert_eq!(events(&text), names.join(" > "));
    }
}

/// Stories in which someone is kidnapped, and as many in which someone is only visited.
fn stories(count: usize) -> Vec<Labelled> {
    let people = ["mayor", "judge", "farmer", "driver", "man"];
    let story = |number: usize| {
        let [one, other] = [number / 2, number / 2 + 1 + number % 3].map(|person| people[person % 5]);
        let verb = ["kidnapped", "visited"][number % 2];
        let text = format!("The rebels {verb} the old {one} on day {number}. The {other} said it.");
        let key = vec![if number.is_multiple_of(2) { vec![vec![format!("old {one}")]] } else { Vec::new() }];
        Labelled { id: number.to_string(), text, key }
    };
    (0..count).map(story).collect()
}

const VICTIM: &str = "[[roles]]\nname = 'victim'\nclasses = ['person']";

#[test]
fn autoslog_keeps_the_patterns_that_extract_the_key() {
    let rules = Learner::new(&settings(VICTIM)).unwrap().autoslog(&stories(16)).unwrap();
    let rules: Vec<_> =
        rules.iter().map(|rule| (rule.pattern.as_str(), rule.extractions, rule.score)).collect();
    assert_eq!(rules, [("kidnapped <X>", 8, 3.0)]);
}

#[test]
fn classifiers_find_fillers_whatever_the_order_of_their_documents() {
    let (settings, mut stories) = (settings(VICTIM), stories(120));
    let learner = Learner::new(&settings).unwrap();
    let background: Vec<String> = stories.iter().map(|story| story.text.clone()).collect();
    let (model, scores) = learner.classify(&stories, &background, &Silent).unwrap();
    assert!(scores.mean(&[0]).f() > 0.95, "{:?}", scores.mean(&[0]));
    let text = "The rebels kidnapped the old judge on day 7. The farmer said it.";
    let found = Extractor::new(model.clone()).unwrap().extract(text);
    assert_eq!(
        found.iter().map(|found| [&found.filler, &found.pattern]).collect::<Vec<_>>(),
        [["old judge", "kidnapped <X>"]]
    );
    assert_eq!(
        Extractor::new(model.clone()).unwrap().extract(&text.replace("kidnapped", "never kidnapped")),
        []
    );

    stories.reverse();
    let again = learner.classify(&stories, &background, &Silent).unwrap().0;
    assert!(crate::index::codec::encode(&model) == crate::index::codec::encode(&again));
    assert!(learner.classify(&stories[..10], &[], &Silent).is_err());
}

#[test]
fn the_web_step_ranks_by_affinity_and_by_agreement() {
    let mut settings = settings(&format!("{VICTIM}\nseeds = ['kidnapped <X>']"));
    settings.web.min_pmi = 0.5;
    let story = "They kidnapped the judge and then murdered the driver. They opened the bank. \
                 They visited the mayor. They said the judge was kidnapped. They kidnapped the judge.";
    let learner = Learner::new(&settings).unwrap();
    let seeds = learner.seeds().unwrap();
    let expansion = learner.expand(&seeds, &vec![story.to_owned(); 16]).unwrap();
    let ranked =
        |rules: Vec<Rule>| rules.into_iter().map(|rule| (rule.pattern, rule.score)).collect::<Vec<_>>();
    assert_eq!(ranked(expansion.by_affinity()), [("murdered <X>".to_owned(), 4.0)]);
    assert_eq!(
        expansion.by_agreement().iter().map(|rule| &rule.pattern).collect::<Vec<_>>(),
        ["<X> was kidnapped"]
    );
}

proptest! {
    #![proptest_config(crate::seeded(6))]

    #[test]
    fn a_sample_is_the_same_for_any_shards(texts in prop::collection::vec(tiny_text(1..12), 2..10), words in 1u64..60) {
        let web = Web { background_words: words, ..Web::default() };
        let sample = background_texts(&corpus_of(&texts, 1000), &web).unwrap();
        prop_assert_eq!(&sample, &background_texts(&corpus_of(&texts, 12), &web).unwrap());
        prop_assert!(sample.iter().all(|text| texts.iter().any(|whole| whole.trim() == text.trim())));
        let size = |texts: &[String]| texts.iter().map(|text| crate::text::words(text).count() as u64).sum::<u64>();
        prop_assert!(size(&sample[..sample.len() - 1]) < words && size(&sample) >= words.min(size(&texts)));
    }
}

#[test]
fn scores_count_heads_strings_and_aliases() {
    let strings = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
    let key = [vec![strings(&["THE RED FRONT", "RF"]), strings(&["HOUSE OF THE MAYOR"])]];
    let guesses = [strings(&["red front", "R.F.", "old house", "mayor"])];
    let scores = |matching| Scores::new([(&guesses[..], &key[..])], matching);
    assert_eq!(scores(Matching::Head).mean(&[0]), Figures { precision: 0.75, recall: 1.0 });
    assert_eq!(scores(Matching::Exact).mean(&[0]), Figures { precision: 0.5, recall: 0.5 });
    assert_eq!(scores(Matching::Head).mean_crediting_once(&[0]), Figures { precision: 0.5, recall: 1.0 });
    assert_eq!(scores(Matching::Exact).interval(&[0]), [0.5, 0.5]);
}

#[test]
fn muc_texts_are_unwrapped_and_their_keys_linked() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, content| fs::write(folder.path().join(name), content).unwrap();
    write("texts", "DEV-MUC3-0001 (SITE)\n\n   OSLO, 1 MAY 90 -- [REPORT] [TEXT] ONE\nLINE.\n\n   TWO.\n");
    let roles = [vec![9], vec![18, 19]];
    assert!(read_muc(folder.path(), &roles).unwrap_err().to_string().contains("no key for DEV-MUC3-0001"));
    write(
        "key-dev",
        r#"; a comment
0.  MESSAGE: ID            DEV-MUC3-0001 (SITE)
9.  PERP: INDIVIDUAL ID    ? "THE \"RED\" MEN" / "MEN"
                           REBELS
10. PERP: ORGANIZATION ID  -
18. HUM TGT: NAME          "ANA RUIZ"
19. HUM TGT: DESCRIPTION   "MAYOR": "ANA RUIZ"
                           "DRIVER"
"#,
    );
    let read = read_muc(folder.path(), &roles).unwrap();
    assert_eq!(read[0].text, "ONE LINE. \nTWO.");
    assert_eq!(
        read[0].key,
        [[vec!["THE \"RED\" MEN", "MEN"], vec!["REBELS"]], [vec!["ANA RUIZ", "MAYOR"], vec!["DRIVER"]]]
    );
}
