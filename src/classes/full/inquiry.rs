//! What the user's labels, seeds and rejects come to in a survey.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::labels::{Labels, Phrase};
use super::sightings::{self, Cue, Fit, Sighting, Surroundings};
use crate::Result;
use crate::classes::Class;
use crate::names::Key;
use crate::query::Corpus;
use crate::survey::{Family, Survey};

/// The senses of a seed are compared with those of so many others.
const SEEDS_TO_COMPARE: usize = 50;

/// Names are given by their numbers in the survey.
pub(super) struct Inquiry<'a> {
    pub survey: &'a Survey,
    pub class: &'a Class,
    pub labels: Labels,
    /// By term.
    pub company: Vec<Company>,
    /// Sorted by name.
    sightings: Vec<Sighting>,
    sighted: FxHashMap<u32, Range<usize>>,
    /// For each of the class's seeds, the sense that is meant, if the survey has any.
    pub seeds: Vec<Option<u32>>,
    /// Every sense of every reject, sorted.
    pub rejects: Vec<u32>,
    /// The seeds and the rejects, each with whether it is a member.
    pub given: FxHashMap<u32, bool>,
}

/// The names and pages that one term is seen with.
pub(super) struct Company {
    /// In how many wordings each name is near it.
    pub near: FxHashMap<u32, f32>,
    /// The share of all words that are it.
    pub rate: f32,
    /// For each page of the survey: 1 if it has the term, and 2 if it opens with it.
    pub pages: Vec<u8>,
    /// The share of the names' pages that have it.
    pub page_rate: f32,
}

impl<'a> Inquiry<'a> {
    pub fn new(corpus: &Corpus, survey: &'a Survey, class: &'a Class, seed: u64) -> Result<Self> {
        let (labels, mut sightings, mut company) = (Labels::of(class), Vec::new(), Vec::new());
        for (mut found, share) in sightings::find(corpus, &survey.lexicon, &labels, seed)? {
            sightings.append(&mut found.sightings);
            company.push(Company::of(survey, &found, share, corpus.totals().words));
        }
        // A label with a word that the corpus lacks says nothing. Its head alone would give a wrong list.
        let is_known = |phrase: &Phrase| phrase.qualifiers.iter().all(|&term| company[term].rate > 0.0);
        sightings.retain(|sighting| is_known(&labels.phrases[usize::from(sighting.cue.label)]));
        sightings.sort_unstable();
        let (mut sighted, mut start) = (FxHashMap::default(), 0);
        for same in sightings.chunk_by(|one, other| one.slot == other.slot) {
            sighted.extend(survey.in_slot(same[0].slot).map(|name| (name, start..start + same.len())));
            start += same.len();
        }
        let mut rejects: Vec<u32> = class.rejects.iter().flat_map(|name| senses(survey, name)).collect();
        rejects.sort_unstable();
        rejects.dedup();
        let given = rejects.iter().map(|&name| (name, false)).collect();
        let mut inquiry =
            Self { survey, class, labels, company, sightings, sighted, seeds: Vec::new(), given, rejects };
        inquiry.seeds = inquiry.choose_senses();
        inquiry.given.extend(inquiry.seeds.iter().flatten().map(|&name| (name, true)));
        Ok(inquiry)
    }

    pub fn sightings(&self, name: u32) -> &[Sighting] {
        self.sighted.get(&name).map_or(&[], |range| &self.sightings[range.clone()])
    }

    /// The names that have sightings, in order.
    pub fn sighted(&self) -> impl Iterator<Item = u32> {
        let slots = self.sightings.chunk_by(|one, other| one.slot == other.slot).map(|same| same[0].slot);
        slots.filter_map(|slot| self.survey.in_slot(slot))
    }

    /// The different patterns that `name` is in, each with its number of sightings.
    pub fn cues(&self, name: u32) -> Vec<(Cue, f32)> {
        let mut cues: Vec<Cue> = self.sightings(name).iter().map(|seen| seen.cue).collect();
        cues.sort_unstable();
        cues.chunk_by(Cue::eq).map(|same| (same[0], same.len() as f32)).collect()
    }

    /// Whether there is anything to start from.
    pub fn has_examples(&self) -> bool {
        !self.sighted.is_empty() || self.seeds.iter().any(Option::is_some)
    }

    /// For each term, so many names that are often near it, for how often they are mentioned.
    pub fn near(&self, most: usize) -> impl Iterator<Item = u32> {
        self.company.iter().flat_map(move |company| {
            let closeness = |(&name, near): (&u32, &f32)| {
                (near / (self.survey.profiles[name as usize].wordings + 30.0), name)
            };
            let mut names: Vec<(f32, u32)> = company.near.iter().map(closeness).collect();
            names.sort_unstable_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));
            names.into_iter().take(most).map(|name| name.1)
        })
    }

    /// Whether the page with `hash` has the head of a label.
    pub fn has_label_on(&self, hash: u64) -> bool {
        let pages = &self.survey.features.codes[self.survey.features.range(Family::Page)];
        let has_head =
            |page: usize| self.labels.phrases.iter().any(|phrase| self.company[phrase.head].pages[page] > 0);
        pages.binary_search(&hash).is_ok_and(has_head)
    }

    /// Whether `name` is a seed or a reject.
    pub fn is_given(&self, name: u32) -> bool {
        self.given.contains_key(&name)
    }

    /// How many sightings of `name` are in strong patterns, with all the words of a label.
    pub fn strong(&self, name: u32) -> usize {
        self.sightings(name)
            .iter()
            .filter(|seen| seen.cue.shape.is_strong() && seen.cue.fit < Fit::Head)
            .count()
    }

    /// The names that the labels themselves are. They are no members.
    pub fn own_names(&self) -> Vec<u32> {
        let forms = self.class.labels.iter().flat_map(|label| label.plurals.iter().chain([&label.singular]));
        forms.flat_map(|form| senses(self.survey, form)).collect()
    }

    /// Of a seed's senses, such as "Python" and "python", the one that is most like the other seeds, is sighted, and
    /// is common.
    fn choose_senses(&self) -> Vec<Option<u32>> {
        let survey = self.survey;
        let all: Vec<Vec<u32>> = self
            .class
            .seeds
            .iter()
            .map(|seed| senses(survey, seed).filter(|&name| !self.is_given(name)).collect())
            .collect();
        let merit = |seed: usize, name: u32| {
            let others =
                all.iter().enumerate().filter(|(other, senses)| *other != seed && !senses.is_empty());
            let likeness: Vec<f32> = (others.take(SEEDS_TO_COMPARE))
                .map(|(_, senses)| senses.iter().map(|&other| survey.cosine(name, other)).fold(0.0, f32::max))
                .collect();
            let wordings = survey.profiles[name as usize].wordings;
            likeness.iter().sum::<f32>() / likeness.len().max(1) as f32 * wordings / (wordings + 3.0)
                + 0.1 * libm::log1pf(self.strong(name) as f32)
                + 0.02 * libm::logf(wordings)
        };
        let best = |(seed, senses): (usize, &Vec<u32>)| {
            senses.iter().copied().max_by(|&one, &other| merit(seed, one).total_cmp(&merit(seed, other)))
        };
        all.iter().enumerate().map(best).collect()
    }
}

/// The names of `survey` that are written so.
pub(super) fn senses(survey: &Survey, name: &str) -> impl Iterator<Item = u32> {
    Key::senses(name).into_iter().filter_map(|key| survey.find(key))
}

impl Company {
    /// What was `found` is from this `share` of the term's hits, in a corpus of so many `words`.
    fn of(survey: &Survey, found: &Surroundings, share: f32, words: u64) -> Self {
        let near = found.near.chunk_by(|one, other| one.0 == other.0);
        let (features, range) = (&survey.features, survey.features.range(Family::Page));
        let mut pages = vec![0; range.len()];
        let (mut with_term, mut all, mut theirs) = (0, 1, found.pages.iter().peekable());
        for (page, feature) in pages.iter_mut().zip(range) {
            let hash = features.codes[feature];
            while theirs.next_if(|page| page.0 < hash).is_some() {}
            *page = theirs.peek().filter(|page| page.0 == hash).map_or(0, |page| 1 + u8::from(page.1));
            let names = u64::from(features.frequencies[feature].names);
            (with_term, all) = (with_term + names * u64::from(*page > 0), all + names);
        }
        Self {
            near: near
                .filter_map(|same| Some((survey.in_slot(same[0].0)?, same.len() as f32 / share)))
                .collect(),
            rate: found.hits as f32 / share / words.max(1) as f32,
            pages,
            page_rate: with_term as f32 / all as f32,
        }
    }
}
