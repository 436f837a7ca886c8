//! The candidates as one class sees them.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::{Form, Shape, Sighting};
use super::features::Vector;
use super::mentions::Mention;
use super::survey::Survey;
use super::{FullSettings, Step, templates};
use crate::classes::Class;
use crate::names::{mix, senses};

/// What the user has said of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Given {
    Seed,
    Reject,
}

/// A candidate, with what is known of it for one class.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    /// Its number in the survey.
    pub number: usize,
    pub key: u64,
    pub wordings: f64,
    /// Without the contexts of its sightings, from which a model would learn only the generic patterns.
    pub vector: &'a Vector,
    /// Those that count.
    pub sightings: &'a [Sighting],
    pub given: Option<Given>,
}

impl Entry<'_> {
    /// Whether `mention` of it is no sighting.
    pub fn shows(&self, mention: &Mention) -> bool {
        is_no_sighting(self.sightings, mention)
    }

    /// Its sightings in strong patterns.
    pub fn strong(&self) -> f64 {
        self.sightings.iter().filter(|sighting| sighting.shape.is_strong()).count() as f64
    }

    /// What a member's sightings are in proportion to: its wordings to the power 3/4.
    pub fn exposure(&self) -> f64 {
        (self.wordings * self.wordings.sqrt()).sqrt()
    }

    /// A number above 0 and up to 1, drawn by its key.
    pub fn lot(&self, seed: u64) -> f64 {
        ((mix(mix(seed, self.key), 0) >> 11) + 1) as f64 / (1u64 << 53) as f64
    }

    /// Whether it has a context to learn from.
    pub fn can_teach(&self) -> bool {
        self.wordings > self.sightings.len() as f64 || self.given.is_some()
    }
}

fn is_no_sighting(sightings: &[Sighting], mention: &Mention) -> bool {
    sightings.binary_search_by_key(&mention.wording, |sighting| sighting.wording).is_err()
}

/// How a candidate with sightings differs from what the survey has.
struct Sighted<'a> {
    sightings: Cow<'a, [Sighting]>,
    wordings: f64,
    vector: Vector,
}

impl<'a> Sighted<'a> {
    fn new(survey: &Survey, number: usize, sightings: &'a [Sighting], settings: &FullSettings) -> Self {
        let (mentions, wordings) = (survey.mentions(number), survey.candidates[number].wordings);
        let is_other = |mention: &Mention| is_no_sighting(sightings, mention);
        let vector =
            survey.dictionary.vector(mentions, |mention| !settings.has(Step::Hiding) || is_other(mention));
        let Some(counted) = templates::counted_once(sightings) else {
            return Self { sightings: sightings.into(), wordings, vector };
        };
        let others = wordings * mentions.iter().filter(|mention| is_other(mention)).count() as f64
            / mentions.len() as f64;
        Self { wordings: others + counted.len() as f64, sightings: counted.into(), vector }
    }
}

/// One class in a survey.
pub(super) struct Subject<'a> {
    pub survey: &'a Survey,
    pub class: &'a Class,
    pub forms: Vec<Form>,
    /// By candidate, for those that have any.
    sighted: FxHashMap<usize, Sighted<'a>>,
    given: FxHashMap<usize, Given>,
}

impl<'a> Subject<'a> {
    pub fn new(
        survey: &'a Survey,
        class: &'a Class,
        sightings: &'a [Sighting],
        settings: &FullSettings,
    ) -> Self {
        let sighted = sightings.par_chunk_by(|one, other| one.key == other.key).map(|sightings| {
            let number = survey.numbers[&sightings[0].key];
            (number, Sighted::new(survey, number, sightings, settings))
        });
        let number = |key: u64| survey.numbers.get(&key).copied();
        let mut given = FxHashMap::default();
        for seed in &class.seeds {
            // Of two senses, the seed is the one that the labels are seen with.
            let [plain, title] = senses(survey.kind.key_of(seed));
            let seen = |key| {
                sightings.partition_point(|s| s.key <= key) - sightings.partition_point(|s| s.key < key)
            };
            given.extend(
                number(if seen(title) > seen(plain) { title } else { plain }).map(|at| (at, Given::Seed)),
            );
        }
        let rejected = class.rejects.iter().flat_map(|name| senses(survey.kind.key_of(name)));
        given.extend(rejected.filter_map(number).map(|number| (number, Given::Reject)));
        Self { survey, class, forms: Form::all_of(class), sighted: sighted.collect(), given }
    }

    /// The shape of `sighting`, and whether its label is a plural.
    pub fn pattern(&self, sighting: &Sighting) -> (Shape, bool) {
        (sighting.shape, self.forms[sighting.form as usize].is_plural)
    }

    /// Every candidate that the corpus mentions, but for the labels themselves.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let survey = self.survey;
        let labels: FxHashSet<u64> = self.forms.iter().map(|form| survey.kind.key_of(&form.text)).collect();
        let entry = |number: usize| {
            let (candidate, sighted) = (&survey.candidates[number], self.sighted.get(&number));
            let given = self.given.get(&number).copied();
            let is_wanted = number < survey.shared || sighted.is_some() || given.is_some();
            (is_wanted && candidate.wordings > 0.0 && !labels.contains(&candidate.key)).then(|| Entry {
                number,
                key: candidate.key,
                wordings: sighted.map_or(candidate.wordings, |sighted| sighted.wordings),
                vector: sighted.map_or(&candidate.vector, |sighted| &sighted.vector),
                sightings: sighted.map_or(&[], |sighted| &sighted.sightings),
                given,
            })
        };
        (0..survey.candidates.len()).filter_map(entry).collect()
    }
}
