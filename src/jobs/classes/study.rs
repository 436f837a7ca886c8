//! The experiments of Downey et al. 2004: several methods on the same classes, scored by gold lists.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::{Plan, lists, tables};
use crate::classes::paper::{self, Design, Model, Score, Yield};
use crate::classes::{self, Class, Findings, Gold, Settings};
use crate::crawl::typed;
use crate::index::BuildOptions;
use crate::jobs::experiment::{DataPath, ExperimentFile, Run};
use crate::progress::Progress;
use crate::query::Corpus;
use crate::report::RowSink;
use crate::{Error, Result};

/// The table `[study]` of an experiment file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StudyTable {
    /// By the name of a class. One that has no list only lends negative examples.
    gold: Spanned<BTreeMap<Spanned<String>, GoldTable>>,
    arms: Spanned<Vec<ArmTable>>,
    #[serde(default = "default_min_hits")]
    min_hits: u64,
    /// For each n, the study is repeated on one document in n.
    #[serde(default)]
    subsets: Vec<Spanned<u64>>,
    accuracy: Option<Spanned<Design>>,
}

fn default_min_hits() -> u64 {
    5
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GoldTable {
    list: DataPath,
    #[serde(default)]
    not: Vec<DataPath>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ArmTable {
    name: Spanned<String>,
    /// Where it differs from the file's own settings.
    settings: Spanned<toml::Table>,
    /// Whether its probabilities take the accuracy test too.
    #[serde(default)]
    accuracy: bool,
}

/// One method under comparison.
pub(super) struct Arm {
    pub name: String,
    pub settings: Settings,
    takes_accuracy_test: bool,
}

/// A study, checked and with its lists read.
pub(super) struct Study {
    pub plan: Plan,
    /// The classes that are scored, by number.
    pub golds: Vec<(usize, Gold)>,
    pub arms: Vec<Arm>,
    pub design: Design,
    subsets: BTreeSet<u64>,
}

/// What was measured on the corpus, or on a part of it.
pub(super) struct Measured {
    /// It had one document in so many.
    pub divisor: u64,
    pub words: u64,
    /// By class.
    pub models: Vec<Model>,
    /// By arm, and then by class.
    pub findings: Vec<Vec<Findings>>,
    /// By gold list.
    pub scores: Vec<Vec<Score>>,
}

/// By gold list, what [`Model::heuristics`] gives.
pub(super) type Heuristics = Vec<Vec<(u64, Vec<Yield>)>>;

impl Study {
    pub fn read(file: &ExperimentFile, table: StudyTable, plan: Plan) -> Result<Self> {
        let text = |path: &DataPath| typed::read_entities(&file.find(path)?);
        if table.gold.get_ref().is_empty() {
            let cause = "there is no gold list. Add one, as in gold.city = { list = \"cities.tsv\" }";
            return Err(file.fault(table.gold.span(), cause));
        }
        let mut golds = Vec::new();
        for (name, GoldTable { list, not }) in table.gold.get_ref() {
            let class = plan.classes.iter().position(|class| class.name() == name.get_ref());
            let class = class
                .ok_or_else(|| file.fault(name.span(), "no class has this name. Use its first label"))?;
            let wrong = not.iter().map(text).collect::<Result<Vec<_>>>()?;
            let gold = Gold::new(&text(list)?, &wrong, table.min_hits);
            if gold.is_empty() {
                let cause = "the gold list is empty, or all on a `not` list. Give it one entity a line";
                return Err(file.fault(list.span(), cause));
            }
            golds.push((class, gold));
        }
        golds.sort_by_key(|(class, _)| *class);
        if table.arms.get_ref().is_empty() {
            return Err(file.fault(table.arms.span(), "there is no arm. Add one, with a name and settings"));
        }
        let mut arms: Vec<Arm> = Vec::new();
        for ArmTable { name, settings, accuracy } in table.arms.into_inner() {
            let (span, name) = (name.span(), name.into_inner());
            let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "+-_".contains(c));
            if !is_plain || arms.iter().any(|arm| arm.name.eq_ignore_ascii_case(&name)) {
                return Err(
                    file.fault(span, "give each arm a name of its own, of letters, digits, +, - and _")
                );
            }
            let span = settings.span();
            let settings =
                changed(&plan.settings, settings.into_inner()).map_err(|cause| file.fault(span, &cause))?;
            arms.push(Arm { name, settings, takes_accuracy_test: accuracy });
        }
        if let Some(subset) = table.subsets.iter().find(|divisor| *divisor.get_ref() < 2) {
            return Err(file.fault(subset.span(), "a subset has one document in 2 or more"));
        }
        let (span, design) =
            table.accuracy.map_or_else(Default::default, |design| (design.span(), design.into_inner()));
        let Design { test, training, splits, budgets }: &Design = &design;
        if *test == 0 || *training == 0 || !(2..=1000).contains(splits) || budgets.is_empty() {
            return Err(
                file.fault(span, "give test and training 1 or more, splits from 2 to 1000, and a budget")
            );
        }
        Ok(Self {
            plan,
            golds,
            arms,
            design,
            subsets: table.subsets.into_iter().map(Spanned::into_inner).collect(),
        })
    }

    /// Writes the tables, each arm's whole rankings and the report in `out`, and gives `sink` the coverage.
    pub fn run(
        &self,
        file: &ExperimentFile,
        corpus: &Corpus,
        out: &Path,
        sink: &mut dyn RowSink,
        progress: &dyn Progress,
    ) -> Result<()> {
        let in_arm = |arm: &Arm, file: &str| format!("{}/{file}", arm.name);
        let of_arms: Vec<String> =
            (self.plan.classes.iter().map(lists::list_file).chain([lists::PATTERNS.to_owned()]))
                .flat_map(|file| self.arms.iter().map(move |arm| in_arm(arm, &file)))
                .collect();
        let files: Vec<&str> =
            of_arms.iter().map(String::as_str).chain(tables::FILES).chain([lists::REPORT]).collect();
        let run = Run::start(out, &files, progress)?.of(file);
        lists::warn_of_absent_seeds(corpus, &self.plan, progress)?;

        let whole = self.measure(&run, corpus, 1, progress)?;
        let inputs = (&whole.models, &self.golds, &self.plan.settings, corpus.index().totals().fingerprint);
        let heuristics: Heuristics = run.cached("Trying the heuristics", &inputs, || {
            self.golds
                .iter()
                .map(|(class, gold)| whole.models[*class].heuristics(corpus, gold, &self.plan.settings))
                .collect()
        })?;
        let parts = self.subsets.iter().rev().map(|&divisor| self.measure(&run, corpus, divisor, progress));
        let parts = parts.collect::<Result<Vec<_>>>()?;

        for (arm, findings) in self.arms.iter().zip(&whole.findings) {
            let results: Vec<(&Class, &Findings)> = self.plan.classes.iter().zip(findings).collect();
            for (class, found) in &results {
                run.write_table(&in_arm(arm, &lists::list_file(class)), |sink| {
                    lists::list(&found.instances, sink)
                })?;
                lists::warnings(class, found)
                    .for_each(|message| progress.warn(&format!("{}: {message}", arm.name)));
            }
            run.write_table(&in_arm(arm, lists::PATTERNS), |sink| lists::patterns(&results, sink))?;
        }
        for (class, gold) in &self.golds {
            let mut found = whole.findings.iter().flat_map(|of_arm| &of_arm[*class].instances);
            if !found.any(|found| gold.verdict(&found.name, found.documents) == Some(true)) {
                let name = self.plan.classes[*class].name();
                progress.warn(&format!(
                    "no judged name of {name} is on its gold list. Check that it has one entity of this class a line"
                ));
            }
        }
        for ((class, _), _) in self.golds.iter().zip(&whole.scores).filter(|(_, scores)| scores.is_empty()) {
            let name = self.plan.classes[*class].name();
            progress.warn(&format!(
                "{name} has too few extractions for the accuracy test, which takes {} judged ones from the paper's extractors. \
                 Index more text, or lower study.accuracy.test and study.accuracy.training with --set",
                self.design.training.saturating_add(self.design.test)
            ));
        }
        let tables = tables::Tables { study: self, whole: &whole, parts: &parts, heuristics: &heuristics };
        run.timed("Writing", || tables.write(&run, corpus))?;
        run.finish(Some(corpus))?;
        progress.note(&format!("open {} to read the results", out.join(lists::REPORT).display()));
        tables.coverage(sink)
    }

    /// Runs every arm and the accuracy test on one document in `divisor`.
    fn measure(&self, run: &Run, whole: &Corpus, divisor: u64, progress: &dyn Progress) -> Result<Measured> {
        let Plan { classes, settings, .. } = &self.plan;
        // A part is indexed only if some stage is not in the cache.
        let part = if divisor == 1 { OnceCell::from(whole.clone()) } else { OnceCell::new() };
        let corpus = || -> Result<&Corpus> {
            if let Some(part) = part.get() {
                return Ok(part);
            }
            let built = Corpus::temporary(BuildOptions::default(), |writer| {
                writer.add_subset(whole.index(), |hash| hash % divisor == 0, progress)
            });
            let built = built.map_err(|error| match error {
                Error::Input(_) => {
                    Error::input(format!("1/{divisor} of the corpus is empty. Take it off study.subsets"))
                }
                other => other,
            })?;
            Ok(part.get_or_init(|| built.with_engine(whole.engine())))
        };
        let stage =
            |name: &str| if divisor == 1 { name.to_owned() } else { format!("{name} on 1/{divisor}") };
        let given = (whole.index().totals().fingerprint, whole.engine(), classes);
        let learning = (&settings.paper, settings.random_seed);
        let (words, models): (u64, Vec<Model>) =
            run.cached(&stage("Learning patterns"), &(&given, learning), || {
                Ok((
                    corpus()?.index().totals().words,
                    paper::learn(corpus()?, classes, settings, true, progress)?,
                ))
            })?;
        let find = |Arm { name, settings, .. }: &Arm| {
            run.cached(&stage(&format!("Running {name}")), &(&given, settings), || {
                if settings.is_from_paper() && (&settings.paper, settings.random_seed) == learning {
                    return models.iter().map(|model| model.findings(corpus()?, settings)).collect();
                }
                classes::extract(
                    corpus()?,
                    classes,
                    &Settings { min_probability: 0.0, ..settings.clone() },
                    progress,
                )
            })
        };
        let findings: Vec<Vec<Findings>> = self.arms.iter().map(find).collect::<Result<_>>()?;
        let tested = || self.arms.iter().zip(&findings).filter(|(arm, _)| arm.takes_accuracy_test);
        let arms: Vec<_> = tested().map(|(arm, _)| (&arm.name, &arm.settings)).collect();
        let scores = run.cached(
            &stage("Testing accuracy"),
            &(&given, learning, arms, &self.golds, &self.design),
            || {
                let score = |(class, gold): &(usize, Gold)| {
                    let arms: Vec<_> = tested()
                        .map(|(arm, found)| (arm.name.as_str(), &found[*class].instances[..]))
                        .collect();
                    models[*class].accuracy(corpus()?, gold, &arms, &self.design, settings)
                };
                self.golds.iter().map(score).collect()
            },
        )?;
        Ok(Measured { divisor, words, models, findings, scores })
    }
}

/// `settings` with `changes` made, or why they cannot be.
fn changed(settings: &Settings, changes: toml::Table) -> Result<Settings, String> {
    let mut table = toml::Table::try_from(settings).map_err(|error| error.to_string())?;
    // A method is a preset of these two, so inherited ones would undo it.
    if let Some(method) = changes.get("method") {
        if method.as_str() == Some("full") {
            table.remove("budget");
        }
        table.remove("extractors");
        table.remove("assessment");
    }
    for (key, change) in changes {
        match (table.get_mut(&key), change) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(changes)) => inner.extend(changes),
            (_, change) => drop(table.insert(key, change)),
        }
    }
    let settings: Settings =
        table.try_into().map_err(|error| error.message().replace("unknown field", "unknown key"))?;
    settings.check().map(|()| settings).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classes::{Assessment, Extractors, Method};

    #[test]
    fn an_arm_with_a_method_inherits_no_extractors_or_assessment() {
        let (extractors, assessment) = (Some(Extractors::Learned), Some(Assessment::Learned));
        let top = Settings { method: Method::Paper, extractors, assessment, ..Settings::default() };
        let arm = |changes: &str| {
            let settings = changed(&top, changes.parse().unwrap()).unwrap();
            (settings.extractors, settings.assessment)
        };
        assert_eq!(arm("method = 'baseline'"), (None, None));
        assert_eq!(arm("method = 'paper'\nassessment = 'generic'"), (None, Some(Assessment::Generic)));
        assert_eq!(arm("random_seed = 1"), (extractors, assessment));
    }
}
