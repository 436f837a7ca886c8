//! The experiment of Patwardhan & Riloff 2006: three methods, trained and scored on MUC-4.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use super::extract::write_rows;
use super::files::{pattern_table, read_labelled, read_patterns};
use crate::crawl::typed;
use crate::events::{
    Extraction, Extractor, Figures, Labelled, Learner, Matching, Model, Role, Rule, Scores, Settings,
    background_texts, domain_texts, read_muc, top,
};
use crate::jobs::experiment::{DataPath, ExperimentFile, Keys, Run};
use crate::progress::Progress;
use crate::query::Corpus;
use crate::report::Cell::{Decimal, Integer, Text};
use crate::report::html::{Axis, Chart, Page, Point, Series, Table};
use crate::report::{Both, RowSink};
use crate::{Error, Result};

const FILES: [&str; 9] = [
    "scores.tsv",
    "table3.tsv",
    "patterns/baseline.tsv",
    "patterns/web.tsv",
    "patterns/full.tsv",
    "predictions/baseline.json",
    "predictions/paper.json",
    "predictions/full.json",
    "report.html",
];

/// The table `[muc]` of an experiment file, which may also be called `[texts]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Muc {
    /// Folders of MUC-4, or files of labelled documents.
    train: Vec<DataPath>,
    test: Vec<DataPath>,
    /// The template slots of each role.
    #[serde(default)]
    slots: BTreeMap<String, Vec<u32>>,
    /// The roles that are predicted and averaged.
    scored: Vec<String>,
    /// The columns of Table 3, each with its role.
    table: BTreeMap<String, String>,
    /// How many web patterns each row of it adds.
    added: Vec<usize>,
    /// Patterns that a person has reviewed, in place of the review by rule.
    reviewed: Option<DataPath>,
    /// Other systems' predictions for the test texts, to score alike.
    #[serde(default)]
    published: BTreeMap<String, DataPath>,
}

/// Fillers by document id and role name, as the field's scorers read them.
type Predictions = BTreeMap<String, BTreeMap<String, Vec<String>>>;

/// Runs the experiment that the `keys` of `file` describe, writes it to `out`, and gives `sink` the scores.
pub fn run_experiment(
    file: &ExperimentFile,
    mut keys: Keys,
    corpus: &Corpus,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let muc: Muc = keys.take("muc")?.or(keys.take("texts")?).ok_or_else(|| {
        file.fault(0..0, "there is no table [muc] or [texts]. Add one that names the texts")
    })?;
    let settings: Settings = keys.rest()?;
    let (learner, roles) = (Learner::new(&settings)?, &settings.roles[..]);
    let (train, test) =
        (muc.read(&muc.train, roles, file, progress)?, muc.read(&muc.test, roles, file, progress)?);
    let scored = muc.scored.iter().map(|name| Role::index(roles, name)).collect::<Result<_>>()?;
    let columns = muc
        .table
        .iter()
        .map(|(column, name)| Ok((column.as_str(), Role::index(roles, name)?)))
        .collect::<Result<Vec<_>>>()?;
    let judge = Judge { roles, scored, test };
    let published = muc
        .published
        .iter()
        .map(|(name, path)| Ok((name.as_str(), judge.read(&file.find(path)?)?)))
        .collect::<Result<Vec<_>>>()?;
    let run = Run::start(out, &FILES, progress)?.of(file);

    let baseline = run.timed("Running AutoSlog-TS", || match &muc.reviewed {
        Some(path) => read_patterns(&file.find(path)?, roles, learner.parser()),
        None => learner.autoslog(&train),
    })?;
    let texts = run.timed("Retrieving documents", || domain_texts(corpus, &settings.web, &baseline))?;
    let expansion = run.timed("Parsing documents", || learner.expand(&baseline, &texts))?;
    let ranked = expansion.by_affinity();
    let with_web = |added| Model::of_rules(&settings, [&baseline[..], &top(&ranked, added)].concat());
    let inputs = (&settings, &train, corpus.index().totals().fingerprint);
    let full = run.cached("Training classifiers", &inputs, || {
        Ok(learner.classify(&train, &background_texts(corpus, &settings.web)?, progress)?.0)
    })?;

    let methods = [("baseline", &with_web(0)), ("paper", &with_web(settings.web.patterns)), ("full", &full)];
    let found = run.timed("Extracting", || {
        methods.iter().map(|&(name, model)| Ok((name, judge.extract(model)?))).collect::<Result<Vec<_>>>()
    })?;
    let mut systems: Vec<_> = found.iter().map(|(name, found)| (*name, judge.fillers(found))).collect();
    systems.iter().try_for_each(|(name, fillers)| {
        run.write(&format!("predictions/{name}.json"), judge.json(fillers))
    })?;
    let steps = muc.added.iter().map(|&added| {
        Ok((added, judge.score(&judge.fillers(&judge.extract(&with_web(added))?), Matching::Head)))
    });
    let steps = steps.collect::<Result<Vec<_>>>()?;

    let mut page = Page::new(if muc.slots.is_empty() { "Event roles" } else { "Event roles on MUC-4" });
    for (name, fillers) in &systems {
        page.figure(
            &format!("head F, {name}"),
            format!("{:.1}", 100.0 * judge.score(fillers, Matching::Head).mean(&judge.scored).f()),
        );
    }
    page.figure("training texts", train.len()).figure("test texts", judge.test.len());
    page.figure("web documents", texts.len()).figure("web patterns", expansion.patterns());
    if !corpus.index().totals().is_complete() {
        page.warning("The index lacks some of its input. run.json says what was lost.");
    }
    systems.extend(published);
    page.heading("Scores").paragraph(
        "Percentages on the test texts. f_low and f_high bound a 95% bootstrap interval over the texts. \
         f_once counts a second name for an entity as an error.",
    );
    publish(&run, &mut page, "scores.tsv", |sink| judge.score_table(&systems, true, sink))?;
    page.heading("Table 3").paragraph("The baseline with the best web patterns added, by head noun.");
    columns.iter().for_each(|&(name, role)| _ = page.chart(&chart(name, role, &steps)));
    publish(&run, &mut page, "table3.tsv", |sink| table3(&columns, &steps, sink))?;
    page.heading("Patterns");
    let lists: [(_, &[Rule]); 3] = [("baseline", &baseline), ("web", &ranked), ("full", &full.rules)];
    for (name, rules) in lists {
        publish(&run, &mut page, &format!("patterns/{name}.tsv"), |sink| pattern_table(roles, rules, sink))?;
    }
    page.heading("Fillers").table(judge.filler_table(&found[found.len() - 1].1)?);
    run.write("report.html", page.to_string())?;
    run.finish(Some(corpus))?;
    judge.score_table(&systems, false, sink)
}

impl Muc {
    fn read(
        &self,
        paths: &[DataPath],
        roles: &[Role],
        file: &ExperimentFile,
        progress: &dyn Progress,
    ) -> Result<Vec<Labelled>> {
        let slots = |role: &Role| {
            let missing = || {
                Error::input(format!("the role {:?} has no template slots. Add it to [muc.slots]", role.name))
            };
            self.slots.get(&role.name).cloned().ok_or_else(missing)
        };
        let mut documents = Vec::new();
        for path in paths {
            let found = file.find(path)?;
            if found.is_dir() {
                documents.extend(read_muc(&found, &roles.iter().map(slots).collect::<Result<Vec<_>>>()?)?);
            } else {
                let id = |line: &str| format!("{}#{line}", path.get_ref().display());
                let read = read_labelled(&found, roles, progress)?.into_iter();
                documents.extend(read.map(|document| Labelled { id: id(&document.id), ..document }));
            }
        }
        Ok(documents)
    }
}

/// Writes a table both to a file and to the report.
fn publish(
    run: &Run,
    page: &mut Page,
    name: &str,
    fill: impl FnOnce(&mut dyn RowSink) -> Result<()>,
) -> Result<()> {
    let mut table = Table::new(name);
    run.write_table(name, |sink| fill(&mut Both(sink, &mut table)))?;
    page.table(table);
    Ok(())
}

fn table3(columns: &[(&str, usize)], steps: &[(usize, Scores)], sink: &mut dyn RowSink) -> Result<()> {
    let names: Vec<String> = columns
        .iter()
        .flat_map(|(name, _)| ["precision", "recall", "f"].map(|figure| format!("{name}_{figure}")))
        .collect();
    sink.columns(&["added"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>())?;
    steps.iter().try_for_each(|(added, scores)| {
        let figures = columns.iter().map(|&(_, role)| scores.mean(&[role]));
        let cells = figures
            .flat_map(|figures| [figures.precision, figures.recall, figures.f()])
            .map(|figure| Decimal(figure, 3));
        sink.row(&[Integer(*added as u64)].into_iter().chain(cells).collect::<Vec<_>>())
    })
}

fn chart(title: &str, role: usize, steps: &[(usize, Scores)]) -> Chart {
    let series = |name: &str, figure: fn(&Figures) -> f64| Series {
        name: name.into(),
        points: steps
            .iter()
            .map(|(added, scores)| Point::new(*added as f64, figure(&scores.mean(&[role]))))
            .collect(),
    };
    Chart {
        title: title.into(),
        x: Axis::new("web patterns added"),
        y: Axis::new("score").including(0.0).including(1.0),
        series: vec![
            series("precision", |all| all.precision),
            series("recall", |all| all.recall),
            series("F", |all| all.f()),
        ],
    }
}

/// For each test text and each role, what a system found.
type Fillers = Vec<Vec<Vec<String>>>;

/// Holds the test texts, whose keys serve only to score.
struct Judge<'a> {
    roles: &'a [Role],
    scored: Vec<usize>,
    test: Vec<Labelled>,
}

impl Judge<'_> {
    fn extract(&self, model: &Model) -> Result<Vec<Vec<Extraction>>> {
        let extractor = Extractor::new(model.clone())?;
        Ok(self.test.par_iter().map(|document| extractor.extract(&document.text)).collect())
    }

    fn fillers(&self, found: &[Vec<Extraction>]) -> Fillers {
        found.iter().map(|found| Extraction::by_role(found, self.roles.len())).collect()
    }

    fn json(&self, fillers: &Fillers) -> String {
        let named = |fillers: &Vec<Vec<String>>| {
            self.scored.iter().map(|&role| (self.roles[role].name.clone(), fillers[role].clone())).collect()
        };
        let predictions: Predictions =
            self.test.iter().map(|document| document.id.clone()).zip(fillers.iter().map(named)).collect();
        format!("{:#}\n", serde_json::json!(predictions))
    }

    fn read(&self, path: &Path) -> Result<Fillers> {
        let predictions: Predictions = serde_json::from_str(&typed::read_text(path)?).map_err(|error| {
            Error::input(format!(
                "{}: {error}. Give JSON in the shape of predictions/full.json",
                path.display()
            ))
        })?;
        let of = |id: &String, role: &Role| {
            predictions.get(id).and_then(|roles| roles.get(&role.name)).cloned().unwrap_or_default()
        };
        Ok(self
            .test
            .iter()
            .map(|document| self.roles.iter().map(|role| of(&document.id, role)).collect())
            .collect())
    }

    fn score(&self, fillers: &Fillers, matching: Matching) -> Scores {
        Scores::new(
            fillers.iter().zip(&self.test).map(|(fillers, document)| (&fillers[..], &document.key[..])),
            matching,
        )
    }

    fn score_table(&self, systems: &[(&str, Fillers)], by_role: bool, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&[
            "method",
            "matching",
            "role",
            "precision",
            "recall",
            "f",
            "f_low",
            "f_high",
            "f_once",
        ])?;
        let each = self
            .scored
            .iter()
            .filter(|_| by_role)
            .map(|role| (self.roles[*role].name.as_str(), std::slice::from_ref(role)));
        for (name, roles) in [("macro", &self.scored[..])].into_iter().chain(each) {
            for (label, matching) in [("head", Matching::Head), ("exact", Matching::Exact)] {
                for (system, fillers) in systems {
                    let scores = self.score(fillers, matching);
                    let (all, [low, high]) = (scores.mean(roles), scores.interval(roles));
                    let figures = [
                        all.precision,
                        all.recall,
                        all.f(),
                        low,
                        high,
                        scores.mean_crediting_once(roles).f(),
                    ];
                    sink.row(
                        &[
                            &[Text(system), Text(label), Text(name)][..],
                            &figures.map(|figure| Decimal(100.0 * figure, 2)),
                        ]
                        .concat(),
                    )?;
                }
            }
        }
        Ok(())
    }

    fn filler_table(&self, found: &[Vec<Extraction>]) -> Result<Table> {
        let mut table = Table::new("What the method full extracts").highlight("filler", "evidence");
        table.columns(&["text", "role", "filler", "probability", "pattern", "evidence", "event"])?;
        for (document, found) in self.test.iter().zip(found) {
            write_rows(Text(&document.id), found, self.roles, &mut table)?;
        }
        Ok(table)
    }
}
