//! Runs a study's arms and its accuracy test.

use std::cell::OnceCell;

use super::file::{Arm, Scored, Study};
use crate::classes::paper::{self, Condition, Model, Score, Trial};
use crate::classes::{self, Class, Findings, Settings, Verdicts};
use crate::index::BuildOptions;
use crate::jobs::experiment::Run;
use crate::progress::Progress;
use crate::query::Corpus;
use crate::{Error, Result};

/// What was measured on the corpus, or on a part of it.
pub(super) struct Measured {
    /// It had one document in so many.
    pub divisor: u64,
    pub words: u64,
    /// By class.
    pub models: Vec<Model>,
    /// By arm, and then by class.
    pub findings: Vec<Vec<Findings>>,
    /// By gold list, and then by condition. A class that does not take the test has none.
    pub scores: Vec<Vec<Vec<Score>>>,
}

/// By gold list, what [`Model::heuristics`] gives.
pub(super) type Heuristics = Vec<Vec<Trial>>;

impl Measured {
    /// The verdicts on one arm's ranking of one class.
    pub fn verdicts(&self, arm: usize, scored: &Scored) -> Verdicts {
        let instances = self.findings[arm][scored.class].instances.iter();
        scored.gold.judge(instances.map(|each| (each.name.as_str(), each.documents)))
    }
}

/// One document in `divisor`. They are indexed only if some stage is not in the cache.
struct Part<'a> {
    whole: &'a Corpus,
    divisor: u64,
    indexed: OnceCell<Corpus>,
    progress: &'a dyn Progress,
}

impl Part<'_> {
    fn corpus(&self) -> Result<&Corpus> {
        let Self { whole, divisor, indexed, progress } = self;
        if let Some(corpus) = indexed.get().or((*divisor == 1).then_some(*whole)) {
            return Ok(corpus);
        }
        let built = Corpus::temporary(BuildOptions::default(), |writer| {
            writer.add_subset(whole.index(), |hash| hash % divisor == 0, *progress)
        });
        let built = built.map_err(|error| match error {
            Error::Input(_) => {
                Error::input(format!("1/{divisor} of the corpus is empty. Take it off study.subsets"))
            }
            other => other,
        })?;
        Ok(indexed.get_or_init(|| built.with_engine(whole.engine())))
    }

    fn stage(&self, name: &str) -> String {
        if self.divisor == 1 { name.to_owned() } else { format!("{name} on 1/{}", self.divisor) }
    }
}

impl Study {
    /// Runs every arm and the accuracy test on one document in `divisor`.
    pub(super) fn measure(
        &self,
        run: &Run,
        whole: &Corpus,
        divisor: u64,
        progress: &dyn Progress,
    ) -> Result<Measured> {
        let (part, settings) =
            (Part { whole, divisor, indexed: OnceCell::new(), progress }, &self.plan.settings);
        let given =
            (whole.index().totals().fingerprint, whole.engine(), &self.plan.classes, self.own_classes);
        let learning = |settings: &Settings| (settings.paper.clone(), settings.random_seed);
        let learn = |stage: &str, settings: &Settings| -> Result<(u64, Vec<Model>)> {
            run.cached(&part.stage(stage), &(&given, learning(settings)), || {
                let corpus = part.corpus()?;
                let models =
                    self.by_group(|classes| paper::learn(corpus, classes, settings, true, progress))?;
                Ok((corpus.index().totals().words, models))
            })
        };
        let (words, models) = learn("Learning patterns", settings)?;

        // Arms that learn alike share their models.
        let mut learned = vec![(learning(settings), models)];
        let mut findings: Vec<Vec<Findings>> = Vec::new();
        for Arm { name, settings, .. } in &self.arms {
            if settings.is_from_paper() && learned.iter().all(|(how, _)| *how != learning(settings)) {
                learned
                    .push((learning(settings), learn(&format!("Learning patterns for {name}"), settings)?.1));
            }
            let models =
                learned.iter().find(|(how, _)| settings.is_from_paper() && *how == learning(settings));
            findings.push(run.cached(
                &part.stage(&format!("Running {name}")),
                &(&given, settings),
                || {
                    let (corpus, uncut) =
                        (part.corpus()?, Settings { min_probability: 0.0, ..settings.clone() });
                    match models {
                        Some((_, models)) => {
                            models.iter().map(|model| model.findings(corpus, settings)).collect()
                        }
                        None => self.by_group(|classes| classes::extract(corpus, classes, &uncut, progress)),
                    }
                },
            )?);
        }
        let models = learned.swap_remove(0).1;

        let tested = || self.arms.iter().zip(&findings).filter(|(arm, _)| arm.takes_accuracy_test);
        let score = |Scored { class, gold, is_partial }: &Scored, condition: &Condition| {
            progress.checkpoint()?;
            if condition.complete && *is_partial {
                return Ok(Vec::new());
            }
            let arms: Vec<_> =
                tested().map(|(arm, found)| (&*arm.name, &found[*class].instances[..])).collect();
            models[*class].accuracy(part.corpus()?, gold, &arms, (&self.design, condition), settings)
        };
        let arms: Vec<_> = tested().map(|(arm, _)| (&arm.name, &arm.settings)).collect();
        let inputs = (&given, learning(settings), arms, &self.golds, &self.design);
        let scores = run.cached(&part.stage("Testing accuracy"), &inputs, || {
            let of_class = |scored| self.design.conditions.iter().map(|each| score(scored, each)).collect();
            self.golds.iter().map(of_class).collect()
        })?;
        Ok(Measured { divisor, words, models, findings, scores })
    }

    /// Tries the patterns that each heuristic leaves.
    pub(super) fn try_heuristics(&self, run: &Run, corpus: &Corpus, models: &[Model]) -> Result<Heuristics> {
        let inputs = (models, &self.golds, &self.plan.settings, corpus.index().totals().fingerprint);
        let try_out =
            |scored: &Scored| models[scored.class].heuristics(corpus, &scored.gold, &self.plan.settings);
        run.cached("Trying the heuristics", &inputs, || self.golds.iter().map(try_out).collect())
    }

    /// Does `work` for the file's own classes, and apart for the table's. Classes that are learned together lend each
    /// other negative examples, and adding a table should not change the results of the others.
    fn by_group<T>(&self, work: impl Fn(&[Class]) -> Result<Vec<T>>) -> Result<Vec<T>> {
        let groups: [&[Class]; 2] = self.plan.classes.split_at(self.own_classes).into();
        let results = groups.into_iter().filter(|group| !group.is_empty()).map(work);
        Ok(results.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
