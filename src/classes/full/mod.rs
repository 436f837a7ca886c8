//! The method `full`: every context of every candidate counts. `docs/method.md` explains it.
//!
//! A [`Survey`] reads the corpus once for all classes of a kind. Then each class, as a [`Subject`], is learned
//! from it alone, and its best names are quoted.

mod calibration;
mod company;
mod evidence;
mod features;
mod kind;
mod learn;
mod listing;
mod lists;
mod mentions;
mod peers;
mod quotes;
mod regression;
mod sample;
mod senses;
mod start;
mod subject;
mod survey;
mod symbols;
mod tally;
mod templates;
#[cfg(test)]
mod tests;
mod variants;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Class, Findings, Settings};
use crate::Result;
use crate::names::Kind;
use crate::progress::{Amount, Progress};
use crate::query::{Corpus, Handler};
use subject::Subject;
use survey::Survey;

pub(super) const EVIDENCE: Handler = Handler::of::<evidence::FindEvidence>();
pub(super) const MENTIONS: Handler = Handler::of::<mentions::GatherMentions>();
pub(super) const QUOTES: Handler = Handler::of::<quotes::FetchQuotes>();

/// A part of the method `full` that can be left out, to see what it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Step {
    /// The words near a mention, as features.
    NearbyWords,
    /// The words that its page uses most, as features.
    Topics,
    /// A name's own words, ending and look, as features.
    Spelling,
    /// Hiding the mentions in generic patterns from the regressions.
    Hiding,
    /// The generic patterns that hold for some labels only.
    WeakPatterns,
    /// What is believed of a name's neighbours in lists.
    Lists,
    /// What is believed of the other names on its pages.
    Pages,
    /// What is believed of the names that end as it does.
    Endings,
    /// Whether members stand before it in addresses, as cities do before a region.
    Addresses,
    /// How often the names that are spelt like it are in generic patterns.
    Namesakes,
    /// Leaving out fragments and misspellings of other names.
    Variants,
    /// How often a name is in generic patterns, for how often it is mentioned.
    EvidenceRate,
    /// Learning again from what is believed.
    Rounds,
}

/// The settings of the method `full`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FullSettings {
    /// The steps that are left out.
    pub without: Vec<Step>,
}

impl FullSettings {
    fn has(&self, step: Step) -> bool {
        !self.without.contains(&step)
    }
}

/// What the corpus holds of each of `classes`, in their order. No class bears on another.
pub(super) fn extract(
    corpus: &Corpus,
    classes: &[Class],
    Settings { full: settings, random_seed, min_probability, .. }: &Settings,
    progress: &dyn Progress,
) -> Result<Vec<Findings>> {
    let seed = *random_seed;
    let kinds: Vec<Kind> = classes.iter().map(|class| kind::of(corpus, class)).collect::<Result<_>>()?;
    let mut findings = vec![Findings::default(); classes.len()];
    for (kind, stage) in [(Kind::Proper, "Reading names"), (Kind::Common, "Reading nouns")] {
        let places: Vec<usize> = (0..classes.len()).filter(|&place| kinds[place] == kind).collect();
        if places.is_empty() {
            continue;
        }
        let wanted: Vec<&Class> = places.iter().map(|&place| &classes[place]).collect();
        progress.stage(stage, Amount::Steps(Survey::STEPS));
        let survey = Survey::of(corpus, kind, &wanted, settings, seed, progress)?;
        progress.stage("Learning", Amount::Steps(places.len() as u64));
        let find = |(class, sightings): (&&Class, &Vec<_>)| {
            progress.checkpoint()?;
            let subject = Subject::new(&survey, class, sightings, settings);
            let found = listing::findings(
                corpus,
                &subject,
                &learn::learn(&subject, settings, seed),
                settings,
                *min_probability,
            );
            progress.advance(1);
            found
        };
        let found: Vec<Findings> =
            wanted.par_iter().zip(&survey.sightings).map(find).collect::<Result<_>>()?;
        places.into_iter().zip(found).for_each(|(place, found)| findings[place] = found);
    }
    Ok(findings)
}
