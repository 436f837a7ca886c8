//! Runs the method that the settings name.

use rayon::prelude::*;

use super::{Assessment, Class, Extractors, Findings, Settings, full, paper};
use crate::Result;
use crate::progress::{Amount, Progress};
use crate::query::Corpus;

/// What the corpus holds of each of `classes`, in their order.
pub fn extract(
    corpus: &Corpus,
    classes: &[Class],
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Vec<Findings>> {
    settings.check()?;
    let method = if settings.is_from_paper() { by_paper } else { full::extract };
    let mut findings = method(corpus, classes, settings, progress)?;
    findings.iter_mut().for_each(|found| found.cut_below(settings.min_probability));
    Ok(findings)
}

fn by_paper(
    corpus: &Corpus,
    classes: &[Class],
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Vec<Findings>> {
    let is_baseline =
        (settings.extractors(), settings.assessment()) == (Extractors::Generic, Assessment::Generic);
    let models = paper::learn(corpus, classes, settings, !is_baseline, progress)?;
    progress.stage("Assessing", Amount::Unknown);
    models
        .par_iter()
        .map(|model| progress.checkpoint().and_then(|()| model.findings(corpus, settings)))
        .collect()
}
