//! Trains the ranker on classes whose members are known. `examples/train_ranker.rs` makes the lessons.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::inquiry::Inquiry;
use super::ranker::Ranker;
use super::round::Round;
use crate::classes::{Class, Gold};
use crate::model::{Case, Exercise, Signals, Trainer};
use crate::names::{Kind, mix};
use crate::progress::Progress;
use crate::query::Corpus;
use crate::survey::Survey;
use crate::{Error, Result};

/// A class as a user might ask for it, with the right answer.
#[derive(Clone)]
pub struct Lesson<'a> {
    /// Its index among the corpora.
    pub corpus: usize,
    /// The labels, seeds and rejects.
    pub class: Class,
    /// Its members.
    pub gold: &'a Gold,
    /// Names that may be members although `gold` lacks them.
    pub unknown: Option<&'a Gold>,
    /// The share of the members that its list has.
    pub completeness: f32,
    /// Related classes must be in one fold.
    pub fold: usize,
}

/// Trains a ranker for each of `held_out`, and gives it to `keep`: on all `lessons`, or on all but those of one fold.
pub fn train<E: From<Error>>(
    corpora: &[Corpus],
    lessons: &[Lesson],
    held_out: &[Option<usize>],
    progress: &dyn Progress,
    mut keep: impl FnMut(Option<usize>, Ranker) -> Result<(), E>,
) -> Result<(), E> {
    let surveys: Vec<Survey> =
        corpora.iter().map(|corpus| Survey::of(corpus, 0, progress)).collect::<Result<_>>()?;
    let prepare = |lesson| {
        let &Lesson { corpus, ref class, gold, .. } = lesson;
        let inquiry = Inquiry::new(&corpora[corpus], &surveys[corpus], class, 0)?;
        Ok(Prepared { lesson, inquiry, luck: Luck::of_list(&surveys[corpus], gold) })
    };
    progress.note("reading the lessons");
    let prepared: Vec<Prepared> = lessons.par_iter().with_max_len(1).map(prepare).collect::<Result<_>>()?;
    let trainer = Trainer::new(&prepared.iter().collect::<Vec<_>>());
    for &fold in held_out {
        progress
            .note(&fold.map_or("training on all".to_owned(), |fold| format!("training without fold {fold}")));
        keep(fold, Ranker(trainer.train(fold.as_slice())))?;
    }
    Ok(())
}

/// A lesson with what holds for it in every round.
struct Prepared<'a> {
    lesson: &'a Lesson<'a>,
    inquiry: Inquiry<'a>,
    luck: Luck,
}

impl<'a> Exercise for &'a Prepared<'a> {
    type Question = &'a Inquiry<'a>;

    fn question(&self) -> Self::Question {
        &self.inquiry
    }

    fn fold(&self) -> usize {
        self.lesson.fold
    }

    fn cases(&self, round: &Round, signals: &Signals) -> Vec<Case> {
        cases(self, round, signals)
    }
}

/// A sample of the names of `round` that the lesson can judge. Easy non-members are drawn seldom, and weigh the more.
fn cases(Prepared { lesson, luck, .. }: &Prepared, round: &Round, signals: &Signals) -> Vec<Case> {
    let verdicts = round.each(|index| {
        let spelling = round.inquiry.survey.spelling(round.name(index));
        let is_unknown = || lesson.unknown.is_some_and(|list| list.verdict(spelling, u64::MAX) == Some(true));
        let verdict = lesson.gold.verdict(spelling, round.profile(index).documents);
        verdict
            .filter(|&is_member| !round.inquiry.is_given(round.name(index)) && (is_member || !is_unknown()))
    });
    // A large class counts for more than a small one, but not in proportion.
    let members = verdicts.iter().filter(|&&verdict| verdict == Some(true)).count() as f32;
    let importance = libm::powf(100.0 / (members + 30.0), 0.6);
    let case = |(index, verdict): (usize, Option<bool>)| {
        let label = verdict?;
        let interest = if label {
            1.0
        } else {
            0.05 + round.memberships[index] + (members + 20.0) / (members + 20.0 + index as f32)
        };
        let chance = (2.0 * importance * interest).min(1.0);
        let lot = (mix(round.profile(index).key.hash(), round.len() as u64) >> 40) as f32 / (1 << 24) as f32;
        (lot < chance).then(|| Case {
            inputs: signals.row(index).collect(),
            label,
            weight: importance / chance,
            noise: [luck.of(round.inquiry.survey, round.name(index)), lesson.completeness],
        })
    };
    verdicts.into_iter().enumerate().filter_map(case).collect()
}

/// How often a name is on a gold list by chance. Long lists of bands or towns hold thousands of ordinary words, and a
/// ranker that took those for members would learn to list any common word.
struct Luck(FxHashMap<(Kind, bool, u32), [f32; 2]>);

impl Luck {
    /// So many names of each sort are tried.
    const TRIED: f32 = 1000.0;

    fn of_list(survey: &Survey, gold: &Gold) -> Self {
        let mut sorts = FxHashMap::<_, [f32; 2]>::default();
        for name in (0..survey.len() as u32).filter(|&name| survey.profiles[name as usize].documents > 4) {
            let [listed, tried] = sorts.entry(Self::sort(survey, name)).or_default();
            if *tried < Self::TRIED {
                *listed += f32::from(gold.verdict(survey.spelling(name), u64::MAX) == Some(true));
                *tried += 1.0;
            }
        }
        Self(sorts)
    }

    /// Its kind, whether it is one word, and about how common it is.
    fn sort(survey: &Survey, name: u32) -> (Kind, bool, u32) {
        let profile = &survey.profiles[name as usize];
        (
            profile.key.kind(),
            survey.spelling(name).trim_start_matches("The ").contains(' '),
            profile.documents.max(1).ilog(6).min(4),
        )
    }

    fn of(&self, survey: &Survey, name: u32) -> f32 {
        self.0
            .get(&Self::sort(survey, name))
            .map_or(0.0, |[listed, tried]| (listed / (tried + 100.0)).min(0.5))
    }
}
