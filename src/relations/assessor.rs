//! The learned model that turns signals into probabilities. Its weights are the same for every relation.

use std::sync::LazyLock;

use super::ends::{Domain, SUBJECT};
use super::inquiry::{self, Inquiry};
use super::listing::{Assessment, Listing};
use super::pairs::Pairs;
use super::relation::{Relation, RelationMethod, RelationSettings};
use super::round::{Round, Verdict};
use super::signals;
use super::{Facts, gather, snowball};
use crate::Result;
use crate::classes::Ranker;
use crate::index::codec;
use crate::model::{Cascade, Question, Signals};
use crate::progress::{Amount, Progress};
use crate::query::Corpus;
use crate::survey::Survey;

/// The weights of the method `full` for relations.
pub struct Assessor(pub(super) Cascade);

impl Question for &Inquiry<'_> {
    const MODES: usize = signals::MODES;
    type Round = Round;
    type Beliefs = Verdict;

    fn round(&self, last: Option<&Verdict>) -> (Round, Signals) {
        let round = Round::new(self, last);
        let signals = signals::measure(self, &round);
        (round, signals)
    }

    fn conclude(&self, round: &Round, scores: &[f32]) -> Verdict {
        round.conclude(self, scores)
    }
}

impl Assessor {
    /// The one that `examples/train_assessor.rs` wrote into the sources.
    pub(super) fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Assessor> = LazyLock::new(|| {
            Assessor(codec::decode(include_bytes!("assessor.bin")).expect("the built-in weights are whole"))
        });
        &BUILT_IN
    }

    /// It as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        codec::encode(&self.0)
    }

    /// [`relate`](super::relate) with these weights, and with these `rankers` for the classes of the two ends.
    pub fn relate(
        &self,
        rankers: [&Ranker; 2],
        corpus: &Corpus,
        relation: &Relation,
        settings: &RelationSettings,
        progress: &dyn Progress,
    ) -> Result<Facts> {
        settings.check(relation)?;
        let (seed, survey) = (settings.random_seed, Survey::of(corpus, settings.random_seed, progress)?);
        progress.stage("Relating", Amount::Steps(4));
        let step = || {
            progress.advance(1);
            progress.checkpoint()
        };
        let classify = |end: usize, class: &_| rankers[end].members(corpus, &survey, class, seed, progress);
        let domains = Domain::both(relation, &survey, &classify)?;
        step()?;
        let statements = gather::statements(corpus, &survey, relation, &domains, seed)?;
        step()?;
        let (pairs, assessment) = match settings.method {
            RelationMethod::Full => {
                self.assess(Inquiry::new(&survey, relation, &domains, statements), progress)?
            }
            RelationMethod::Baseline => {
                let pairs = Pairs::new(statements, &domains, &survey);
                let assessment =
                    snowball::assess(&pairs, &domains, &inquiry::given(relation, &domains, &pairs));
                (pairs, assessment)
            }
        };
        step()?;
        let listing =
            Listing { survey: &survey, relation, domains: &domains, pairs: &pairs, assessment: &assessment };
        listing.facts(corpus, settings.min_probability).and_then(|facts| step().map(|()| facts))
    }

    fn assess(&self, inquiry: Inquiry, progress: &dyn Progress) -> Result<(Pairs, Assessment)> {
        let verdict = if inquiry.has_examples() { self.0.answer(&inquiry, progress)? } else { None };
        let is_held_back = verdict.as_ref().is_some_and(|verdict| verdict.is_held_back);
        let Round { beliefs, scores, functionality, .. } = Round::new(&inquiry, verdict.as_ref());
        Ok((
            inquiry.pairs,
            Assessment { beliefs, scores, functionality: Some(functionality[SUBJECT]), is_held_back },
        ))
    }
}
