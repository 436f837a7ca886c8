//! Runs the method that the settings name.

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
    if !settings.is_from_paper() {
        return full::extract(corpus, classes, &settings.full, settings.random_seed, progress);
    }
    let is_baseline =
        (settings.extractors(), settings.assessment()) == (Extractors::Generic, Assessment::Generic);
    let models = paper::learn(corpus, classes, settings, !is_baseline, progress)?;
    progress.stage("Assessing", Amount::Unknown);
    models.iter().map(|model| progress.checkpoint().and_then(|()| model.findings(corpus, settings))).collect()
}
