//! Fillers, and how those of one document are grouped into events.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::matching::Matching;
use super::rules::Rule;
use super::syntax::is_legal_form;
use crate::text::SLOT;

/// A filler that was found in a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extraction {
    /// The fillers of one event share this number. It counts from 1 in each document.
    pub event: usize,
    /// An index among the model's roles.
    pub role: usize,
    /// As the document writes it.
    pub filler: String,
    /// That it fills the role.
    pub probability: f64,
    /// The pattern that speaks for it most. The classifiers can find a filler that no pattern extracts.
    pub pattern: String,
    /// The sentence in which it has the role.
    pub evidence: String,
}

impl Extraction {
    /// The distinct fillers among `found` of each of so many `roles`.
    pub(crate) fn by_role(found: &[Self], roles: usize) -> Vec<Vec<String>> {
        let (mut fillers, mut seen) = (vec![Vec::new(); roles], FxHashSet::default());
        let distinct =
            found.iter().filter(|found| seen.insert((found.role, Matching::Exact.key(&found.filler))));
        distinct.for_each(|found| fillers[found.role].push(found.filler.clone()));
        fillers
    }

    /// What two mentions of one filler share: "Acme" is "Acme Inc".
    fn identity(&self) -> Identity {
        let key = Matching::Exact.key(&self.filler);
        let name =
            key.rsplit_once(' ').filter(|(_, last)| is_legal_form(last)).map_or(&*key, |(name, _)| name);
        (self.role, name.to_owned())
    }
}

type Identity = (usize, String);

/// A filler at one place in a document. Its event is not yet known.
pub(super) struct Argument {
    pub extraction: Extraction,
    pub sentence: usize,
    /// The tokens that name its event.
    pub trigger: [usize; 2],
}

/// The arguments that share a trigger, or of several triggers that tell of one event.
#[derive(Default)]
struct Event {
    sentence: usize,
    /// The roles that it has, and those that its triggers could have named.
    roles: BTreeSet<usize>,
    expected: BTreeSet<usize>,
    fillers: Vec<Extraction>,
}

/// Groups the arguments of a document into events.
pub(super) struct Grouper {
    /// For each word of a pattern, the roles of the patterns that have it.
    roles_by_word: FxHashMap<String, BTreeSet<usize>>,
    /// The most sentences between two triggers of one event.
    reach: usize,
}

impl Grouper {
    pub fn new(rules: &[Rule], reach: usize) -> Self {
        let mut roles_by_word = FxHashMap::<String, BTreeSet<usize>>::default();
        for rule in rules {
            for word in content_words(&rule.pattern) {
                roles_by_word.entry(word.into()).or_default().insert(rule.role);
            }
        }
        Self { roles_by_word, reach }
    }

    /// The fillers of each event, by role and then best first. An event that only repeats a part of another is left out.
    pub fn group(&self, mut arguments: Vec<Argument>) -> Vec<Extraction> {
        arguments.sort_by_key(|argument| (argument.sentence, argument.trigger));
        let events = self.join_complements(self.by_trigger(arguments));
        let events = without_repeats(events.into_iter().map(|event| distinct(event.fillers)).collect());
        let numbered = |(fillers, event): (Vec<Extraction>, usize)| {
            fillers.into_iter().map(move |filler| Extraction { event, ..filler })
        };
        events.into_iter().zip(1..).flat_map(numbered).collect()
    }

    fn by_trigger(&self, arguments: Vec<Argument>) -> Vec<Event> {
        let (mut events, mut owners) = (Vec::<Event>::new(), FxHashMap::default());
        for Argument { extraction, sentence, trigger } in arguments {
            let owner = trigger.iter().find_map(|&token| owners.get(&(sentence, token)).copied());
            let owner = owner.unwrap_or_else(|| {
                events.push(Event { sentence, ..Event::default() });
                events.len() - 1
            });
            owners.extend(trigger.map(|token| ((sentence, token), owner)));
            let event = &mut events[owner];
            let words = content_words(&extraction.pattern).filter_map(|word| self.roles_by_word.get(word));
            event.expected.extend(words.flatten().chain([&extraction.role]));
            event.roles.insert(extraction.role);
            event.fillers.push(extraction);
        }
        events
    }

    /// Joins neighbours such as "rebels attacked" and "killing the mayor". "It bought Zed" takes no buyer from
    /// elsewhere, since "bought" has a place for one.
    fn join_complements(&self, events: Vec<Event>) -> Vec<Event> {
        let mut joined: Vec<Event> = Vec::new();
        for event in events {
            match joined.last_mut() {
                Some(last)
                    if event.sentence - last.sentence <= self.reach
                        && last.expected.is_disjoint(&event.roles)
                        && event.expected.is_disjoint(&last.roles) =>
                {
                    last.sentence = event.sentence;
                    last.roles.extend(event.roles);
                    last.expected.extend(event.expected);
                    last.fillers.extend(event.fillers);
                }
                _ => joined.push(event),
            }
        }
        joined
    }
}

/// The nouns and verbs of a pattern. Its auxiliaries are left out, and most prepositions, which are short.
pub(super) fn content_words(pattern: &str) -> impl Iterator<Item = &str> {
    pattern
        .split(' ')
        .filter(|word| word.len() > 2 && !word.starts_with(SLOT) && !matches!(*word, "was" | "had"))
}

/// The likeliest mention of each filler, by role and then best first.
fn distinct(mut fillers: Vec<Extraction>) -> Vec<Extraction> {
    fillers
        .sort_by(|one, other| one.role.cmp(&other.role).then(other.probability.total_cmp(&one.probability)));
    let mut seen = FxHashSet::default();
    fillers.retain(|filler| seen.insert(filler.identity()));
    fillers
}

/// Leaves out each event all of whose fillers are in another. Of two with the same, the likelier stays.
fn without_repeats(events: Vec<Vec<Extraction>>) -> Vec<Vec<Extraction>> {
    let weight = |event: usize| events[event].iter().map(|filler| filler.probability).sum::<f64>();
    let mut order: Vec<usize> = (0..events.len()).collect();
    order.sort_by(|&a, &b| {
        events[b].len().cmp(&events[a].len()).then_with(|| weight(b).total_cmp(&weight(a)))
    });
    let mut holders = FxHashMap::<Identity, BTreeSet<usize>>::default();
    let mut is_kept = vec![false; events.len()];
    for event in order {
        let fillers: Vec<Identity> = events[event].iter().map(Extraction::identity).collect();
        let holding: Option<Vec<&BTreeSet<usize>>> =
            fillers.iter().map(|filler| holders.get(filler)).collect();
        let is_repeat = holding.is_some_and(|holding| {
            let fewest = holding.iter().min_by_key(|events| events.len());
            fewest
                .into_iter()
                .copied()
                .flatten()
                .any(|other| holding.iter().all(|events| events.contains(other)))
        });
        if !is_repeat {
            is_kept[event] = true;
            fillers.into_iter().for_each(|filler| _ = holders.entry(filler).or_default().insert(event));
        }
    }
    events.into_iter().zip(is_kept).filter_map(|(event, is_kept)| is_kept.then_some(event)).collect()
}
