//! The method `full`: a learned model weighs every kind of evidence for every name. `docs/method.md` explains it.
//!
//! The [`Survey`] of the corpus is the same for every class. An [`Inquiry`] adds what one class's labels and seeds
//! say. The [`Ranker`] then goes a few rounds, in each of which it shortlists names, measures their signals and
//! gives them new probabilities. The listing joins aliases and finds evidence.

mod aliases;
mod inquiry;
mod labels;
mod listing;
mod ranker;
mod round;
mod sightings;
mod signals;
#[cfg(test)]
mod tests;
mod training;
mod warnings;

use rayon::prelude::*;

pub(crate) use aliases::Entity;
pub(crate) use listing::{BELIEVED, is_listed};
pub use ranker::Ranker;
pub use training::{Lesson, train};

use super::{Class, Findings, Settings};
use crate::Result;
use crate::progress::{Amount, Progress};
use crate::query::{Corpus, Handler};
use crate::survey::Survey;
use inquiry::Inquiry;

pub(super) const SIGHTINGS: Handler = Handler::of::<sightings::FindSightings>();

/// A less probable name is not worth trying as a member.
const LEAST_MEMBERSHIP: f32 = 0.004;
/// So many classes are ranked side by side, which bounds memory.
const CLASSES_AT_A_TIME: usize = 4;

/// What the corpus holds of each of `classes`, in their order.
pub(super) fn extract(
    corpus: &Corpus,
    classes: &[Class],
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Vec<Findings>> {
    Ranker::built_in().extract(corpus, classes, settings, progress)
}

impl Ranker {
    /// The entities of `survey` that may be members of `class`, the likeliest first.
    pub(crate) fn members(
        &self,
        corpus: &Corpus,
        survey: &Survey,
        class: &Class,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<Entity>> {
        let inquiry = Inquiry::new(corpus, survey, class, seed)?;
        let mut beliefs = self.rank(&inquiry, progress)?;
        beliefs.retain(|belief| belief.probability >= LEAST_MEMBERSHIP);
        Ok(aliases::entities(&inquiry, &beliefs))
    }

    /// The method `full` with these weights. No class bears on another.
    pub fn extract(
        &self,
        corpus: &Corpus,
        classes: &[Class],
        settings: &Settings,
        progress: &dyn Progress,
    ) -> Result<Vec<Findings>> {
        let survey = Survey::of(corpus, settings.random_seed, progress)?;
        if let Some(least) = survey.least_occurrences() {
            progress.warn(&format!(
                "the corpus has more names than there is room for, so a list may lack those that occur fewer than {least} times"
            ));
        }
        progress.stage("Ranking", Amount::Steps(classes.len() as u64));
        let find = |class| {
            let inquiry = Inquiry::new(corpus, &survey, class, settings.random_seed)?;
            let found = listing::findings(
                corpus,
                &inquiry,
                &self.rank(&inquiry, progress)?,
                settings.min_probability,
            );
            progress.advance(1);
            found
        };
        let mut findings = Vec::new();
        for classes in classes.chunks(CLASSES_AT_A_TIME) {
            findings.extend(classes.par_iter().map(find).collect::<Result<Vec<_>>>()?);
        }
        Ok(findings)
    }
}
