//! Trains the assessor on relations whose pairs are known.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::assessor::Assessor;
use super::ends::{Domain, OBJECT, SUBJECT};
use super::gather;
use super::inquiry::Inquiry;
use super::relation::Relation;
use super::round::Round;
use super::statement::{Cue, Statement};
use crate::Result;
use crate::classes::{Class, Entity, Gold, Ranker, plain};
use crate::model::{self, Case, Signals, Trainer};
use crate::names::{Key, mix};
use crate::progress::Progress;
use crate::query::Corpus;
use crate::survey::{Survey, quote};

/// A lesson keeps the statements of the subjects that it can judge, and about so many others.
const UNJUDGED_STATEMENTS: usize = 120_000;
/// A lesson gives about so many cases.
const CASES: f32 = 4000.0;

/// The known objects of some subjects. It serves only to train.
#[derive(Default)]
pub struct GoldPairs(FxHashMap<String, FxHashSet<String>>);

impl GoldPairs {
    /// Each of `pairs` has all the names of a subject, and those of one of its objects, with `|` between them.
    pub fn new<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut gold = Self::default();
        for (subjects, objects) in pairs {
            for subject in subjects.split('|') {
                gold.0.entry(plain(subject)).or_default().extend(objects.split('|').map(plain));
            }
        }
        gold
    }
}

/// A relation as a user might ask for it, with the right answer.
#[derive(Clone)]
pub struct RelationLesson<'a> {
    /// Its index among the corpora.
    pub corpus: usize,
    /// The label, the classes and the seeds.
    pub relation: Relation,
    /// Each way in which it is asked: whether with its label, and whether with its seeds.
    pub hints: Vec<[bool; 2]>,
    /// Its pairs.
    pub gold: &'a GoldPairs,
    /// Whether `gold` has them the other way round.
    pub is_reversed: bool,
    /// The share of the true pairs of its subjects that `gold` has. Namesakes keep it below one.
    pub completeness: f32,
    /// Whether `gold` is of another relation between the same classes, so that its pairs are the ones that are wrong.
    pub is_contrast: bool,
    /// All that can be a subject, if that is known.
    pub subjects: Option<&'a Gold>,
    /// Lessons from one table must be in one fold.
    pub fold: usize,
}

/// Lessons that are ready to be learned.
pub struct Course<'a> {
    trainer: Trainer<&'a Exercise<'a>>,
}

/// One way of asking for a lesson's relation.
struct Exercise<'a> {
    inquiry: Inquiry<'a>,
    fold: usize,
    completeness: f32,
    /// By pair: whether it holds and what that counts for, if it can be judged.
    verdicts: Vec<Option<(bool, f32)>>,
}

impl<'a> Course<'a> {
    /// Reads the `corpora` for the statements of all `lessons`, and gives the course to `teach`.
    pub fn with<T>(
        corpora: &[Corpus],
        lessons: &[RelationLesson],
        progress: &dyn Progress,
        teach: impl FnOnce(&Course) -> T,
    ) -> Result<T> {
        let surveys: Vec<Survey> =
            corpora.iter().map(|corpus| Survey::of(corpus, 0, progress)).collect::<Result<_>>()?;
        let (classes, mut exercises) = (Mutex::new(FxHashMap::<_, Vec<Entity>>::default()), Vec::new());
        for lesson in lessons {
            let (corpus, survey, relation) =
                (&corpora[lesson.corpus], &surveys[lesson.corpus], &lesson.relation);
            progress.note(&format!("reading corpus {} for {}", lesson.corpus, relation.name()));
            let known = || classes.lock().unwrap_or_else(PoisonError::into_inner);
            let classify = |_, class: &Class| {
                let earlier = known().get(&(lesson.corpus, class.to_string())).cloned();
                let members = earlier
                    .map_or_else(|| Ranker::built_in().members(corpus, survey, class, 0, progress), Ok)?;
                known().insert((lesson.corpus, class.to_string()), members.clone());
                Ok(members)
            };
            let domains = Domain::both(relation, survey, &classify)?;
            let statements = gather::statements(corpus, survey, relation, &domains, 0)?;
            let names = plain_names(corpus, survey, &statements)?;
            let statements = lesson.thinned(statements, &names, &domains);
            for &[has_label, has_seeds] in &lesson.hints {
                let mut asked = Relation {
                    seeds: if has_seeds { relation.seeds.clone() } else { Vec::new() },
                    ..relation.clone()
                };
                let mut statements = statements.clone();
                if !has_label {
                    asked.label = "unnamed relation".parse()?;
                    statements.iter_mut().for_each(|statement| statement.cue = Cue::Absent as u8);
                }
                let inquiry = Inquiry::new(survey, &asked, &domains, statements);
                let verdicts = lesson.verdicts(&inquiry, &names);
                exercises.push(Exercise {
                    verdicts,
                    inquiry,
                    fold: lesson.fold,
                    completeness: lesson.completeness,
                });
            }
        }
        exercises.retain(|exercise| exercise.inquiry.has_examples());
        Ok(teach(&Course { trainer: Trainer::new(&exercises.iter().collect::<Vec<_>>()) }))
    }

    /// Trains on all lessons but those of the folds that are `held_out`.
    pub fn train(&self, held_out: &[usize]) -> Assessor {
        Assessor(self.trainer.train(held_out))
    }
}

/// Each subject and object of `statements`, as gold tables have it.
fn plain_names(corpus: &Corpus, survey: &Survey, statements: &[Statement]) -> Result<FxHashMap<Key, String>> {
    let places: FxHashMap<Key, _> =
        statements.iter().flat_map(|own| own.keys.into_iter().zip(own.places)).collect();
    let quotes = quote(corpus, places.values().map(|&place| (place, false)).collect())?;
    let name = |key: Key, quoted: &str| plain(survey.find(key).map_or(quoted, |name| survey.spelling(name)));
    Ok(places.keys().zip(quotes).map(|(&key, quote)| (key, name(key, &quote.spelling))).collect())
}

impl RelationLesson<'_> {
    fn thinned(
        &self,
        mut statements: Vec<Statement>,
        names: &FxHashMap<Key, String>,
        domains: &[Domain; 2],
    ) -> Vec<Statement> {
        let seeds: Vec<Key> =
            self.relation.seeds.iter().map(|seed| domains[SUBJECT].typed(&seed[SUBJECT])).collect();
        let is_judged = |own: &Statement| {
            self.is_reversed
                || self.gold.0.contains_key(&names[&own.keys[SUBJECT]])
                || seeds.contains(&own.keys[SUBJECT])
        };
        let step =
            statements.iter().filter(|own| !is_judged(own)).count().div_ceil(UNJUDGED_STATEMENTS).max(1);
        statements
            .retain(|own| is_judged(own) || (mix(own.keys[SUBJECT].hash(), 0) as usize).is_multiple_of(step));
        statements
    }

    fn verdicts(&self, inquiry: &Inquiry, names: &FxHashMap<Key, String>) -> Vec<Option<(bool, f32)>> {
        let (pairs, survey) = (&inquiry.pairs, inquiry.survey);
        let subjects = &pairs.arguments[SUBJECT];
        let objects: Vec<_> = subjects.iter().map(|subject| self.gold.0.get(&names[&subject.key])).collect();
        let is_subject = |index: usize| {
            let documents = subjects[index].name.map_or(0, |name| survey.profiles[name as usize].documents);
            self.subjects?.verdict(&names[&subjects[index].key], documents)
        };
        let fitting: Vec<Option<bool>> = (0..subjects.len()).map(is_subject).collect();
        // The table has only some of the subjects, so those that are none must count as much less.
        let count =
            |test: &dyn Fn(usize) -> bool| (0..subjects.len()).filter(|&index| test(index)).count() as f32;
        let coverage = count(&|index| fitting[index] == Some(true) && objects[index].is_some())
            / count(&|index| fitting[index] == Some(true)).max(1.0);
        pairs.each(|pair| {
            let (subject, object) = (pairs.index(pair, SUBJECT), &names[&pairs.end(pair, OBJECT).key]);
            let is_listed = match self.is_reversed {
                true => {
                    self.gold.0.get(object).map(|objects| objects.contains(&names[&subjects[subject].key]))
                }
                false => objects[subject].map(|objects| objects.contains(object)),
            };
            match is_listed {
                _ if inquiry.given.contains_key(&pair) => None,
                Some(is_listed) if self.is_contrast => is_listed.then_some((false, 1.0)),
                Some(is_listed) => Some((is_listed, 1.0)),
                None => (fitting[subject] == Some(false)).then_some((false, 0.5 * coverage)),
            }
        })
    }
}

impl<'a> model::Exercise for &'a Exercise<'a> {
    type Question = &'a Inquiry<'a>;

    fn question(&self) -> Self::Question {
        &self.inquiry
    }

    fn fold(&self) -> usize {
        self.fold
    }

    /// A sample of the pairs that can be judged. Those that nothing speaks for are drawn seldom, and weigh the more.
    fn cases(&self, _: &Round, signals: &Signals) -> Vec<Case> {
        let Inquiry { pairs, anchor_scores, discounts, .. } = &self.inquiry;
        let interest = pairs.each(|pair| match self.verdicts[pair] {
            None => 0.0,
            Some((true, _)) => 1.0,
            Some((false, weight)) => {
                let scores = pairs.range(pair).map(|index| anchor_scores[0][index]);
                weight * (0.05 + scores.map(super::signals::support).fold(0.0, f32::max))
            }
        });
        let total = interest.iter().sum::<f32>();
        // A large relation counts for more than a small one, but not in proportion.
        let (rate, importance) = (CASES / total, libm::powf(CASES / (total + 300.0), 0.7));
        let case = |pair: usize| {
            let (label, weight) = self.verdicts[pair]?;
            let keys = [SUBJECT, OBJECT].map(|end| pairs.end(pair, end).key.hash());
            let (chance, lot) =
                ((rate * interest[pair]).min(1.0), mix(mix(pairs.len() as u64, keys[0]), keys[1]));
            (((lot >> 40) as f32) < chance * (1 << 24) as f32).then(|| Case {
                inputs: signals.row(pair).collect(),
                label,
                weight: weight * importance / chance,
                noise: [0.0, self.completeness * discounts[pair]],
            })
        };
        (0..pairs.len()).filter_map(case).collect()
    }
}
