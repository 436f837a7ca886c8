//! A study's tables, and its report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::lists::{self, decimal};
use super::study::{Heuristics, Measured, Study};
use crate::Result;
use crate::classes::paper::{BANDS, Score, Spending, System, Yield};
use crate::classes::{Findings, Gold, Ordering, Verdicts};
use crate::jobs::experiment::Run;
use crate::query::Corpus;
use crate::report::Cell::{self, Decimal, Empty, Integer, Text};
use crate::report::html::{Axis, Chart, Page, Point, Series, Table};
use crate::report::{Both, RowSink};

pub(super) const FILES: [&str; 6] =
    ["coverage.tsv", "accuracy.tsv", "bands.tsv", "extractors.tsv", "heuristics.tsv", "scale.tsv"];

const PRECISIONS: [f64; 4] = [0.8, 0.85, 0.9, 0.95];

/// The columns that name a [`System`].
const SYSTEM: [&str; 5] = ["class", "system", "ordering", "independence", "budget"];

pub(super) struct Tables<'a> {
    pub study: &'a Study,
    pub whole: &'a Measured,
    /// The smallest first.
    pub parts: &'a [Measured],
    pub heuristics: &'a Heuristics,
}

impl Tables<'_> {
    /// Writes each table, and the report.
    pub fn write(&self, run: &Run, corpus: &Corpus) -> Result<()> {
        let (arm, last) =
            (&self.study.arms[self.study.arms.len() - 1], &self.whole.findings[self.study.arms.len() - 1]);
        let cut = |found: &Findings| {
            let likely = found
                .instances
                .iter()
                .filter(|instance| instance.probability >= arm.settings.min_probability);
            Findings {
                instances: likely.cloned().collect(),
                patterns: found.patterns.clone(),
                shortfall: found.shortfall.clone(),
                warnings: found.warnings.clone(),
            }
        };
        let last: Vec<Findings> = last.iter().map(cut).collect();
        let results: Vec<_> = self.study.plan.classes.iter().zip(&last).collect();
        let mut page = lists::page(corpus, &results)?;
        let add = |page: &mut Page, file, caption: &str, fill: fn(&Self, &mut dyn RowSink) -> Result<()>| {
            let mut table = Table::new(caption);
            run.write_table(file, |sink| fill(self, &mut Both(sink, &mut table)))?;
            page.table(table);
            Ok::<_, crate::Error>(())
        };
        let [coverage, accuracy, bands, extractors, heuristics, scale] = FILES;
        page.heading("Coverage")
            .paragraph("Gold lists stand in for the paper's labels, so their gaps count as errors.");
        for (name, class, gold, _) in self.scored() {
            page.chart(&self.coverage_chart(name, class, gold));
        }
        add(&mut page, coverage, "Correct instances at each precision (Figure 2)", Self::coverage)?;
        page.heading("Accuracy");
        for (name, _, _, number) in self.scored() {
            page.chart(&accuracy_chart(name, &self.whole.scores[number]));
        }
        add(&mut page, accuracy, "Extractions classified correctly (Figure 3)", Self::accuracy)?;
        add(&mut page, bands, "The same by an extraction's hits", Self::bands)?;
        page.heading("Extractors");
        add(&mut page, extractors, "The most productive extractors (Table 1)", Self::extractors)?;
        add(&mut page, heuristics, "What the heuristics H1 and H2 do", Self::heuristics)?;
        page.heading("Scale");
        add(&mut page, scale, "Coverage and accuracy on parts of the corpus", Self::scale)?;
        page.paragraph(&format!("The lists and patterns below are those of the arm {}.", arm.name));
        lists::add_findings(&mut page, &results)?;
        run.write(lists::REPORT, page.to_string())
    }

    /// Each class that has a gold list: its name, its number, the list and the list's number.
    fn scored(&self) -> impl Iterator<Item = (&str, usize, &Gold, usize)> {
        let golds = self.study.golds.iter().enumerate();
        golds.map(|(number, (class, gold))| (self.study.plan.classes[*class].name(), *class, gold, number))
    }

    /// Each arm's name, and the verdicts on its ranking of one class.
    fn verdicts(&self, measured: &Measured, class: usize, gold: &Gold) -> Vec<(&str, Verdicts)> {
        let judge = |found: &Findings| {
            gold.judge(found.instances.iter().map(|each| (each.name.as_str(), each.documents)))
        };
        self.study
            .arms
            .iter()
            .zip(&measured.findings)
            .map(|(arm, found)| (arm.name.as_str(), judge(&found[class])))
            .collect()
    }

    pub fn coverage(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["class", "arm", "precision", "correct", "gain"])?;
        for (name, class, gold, _) in self.scored() {
            let arms = self.verdicts(self.whole, class, gold);
            for ((arm, verdicts), precision) in
                arms.iter().flat_map(|arm| PRECISIONS.map(|precision| (arm, precision)))
            {
                let correct = verdicts.coverage(precision);
                let gain = correct as f64 / arms[0].1.coverage(precision) as f64 - 1.0;
                sink.row(&[
                    Text(name),
                    Text(arm),
                    Decimal(precision, 2),
                    Integer(correct),
                    decimal(Some(gain)),
                ])?;
            }
        }
        Ok(())
    }

    fn coverage_chart(&self, name: &str, class: usize, gold: &Gold) -> Chart {
        let series = |(arm, verdicts): (&str, Verdicts)| {
            let points = verdicts
                .curve()
                .map(|(correct, length)| Point::new(correct as f64, correct as f64 / length as f64));
            // Beyond this a ranking is of no use, and its long tail would squeeze the rest.
            let mut points: Vec<Point> = points.collect();
            points.truncate(points.iter().rposition(|point| point.y >= 0.6).map_or(0, |last| last + 1));
            Series { name: arm.to_owned(), points: lists::thinned(points) }
        };
        Chart {
            title: format!("{name}: precision against coverage"),
            x: Axis::new("correct instances").including(0.0),
            y: Axis::new("precision").including(1.0),
            series: self.verdicts(self.whole, class, gold).into_iter().map(series).collect(),
        }
    }

    fn accuracy(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(
            &[&SYSTEM[..], &["accuracy", "low", "high", "errors_removed", "chi_square", "p"]].concat(),
        )?;
        for (name, _, _, number) in self.scored() {
            let scores = &self.whole.scores[number];
            for score in scores {
                let budget = spending(&score.system).map_or(self.study.design.budgets[0], |plan| plan.budget);
                let baseline =
                    scores.iter().find(|other| other.system == System::baseline(budget)).unwrap_or(score);
                let (accuracy, (low, high), (statistic, p)) =
                    (score.accuracy(), score.interval(), score.chi_square(baseline));
                let removed = 1.0 - (1.0 - accuracy) / (1.0 - baseline.accuracy());
                let figures = [accuracy, low, high, removed, statistic, p];
                sink.row(
                    &[&system_cells(name, &score.system)[..], &figures.map(|figure| decimal(Some(figure)))]
                        .concat(),
                )?;
            }
        }
        Ok(())
    }

    fn bands(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&[&SYSTEM[..], &["least_hits", "share", "accuracy"]].concat())?;
        for (name, _, _, number) in self.scored() {
            for Score { system, bands, .. } in &self.whole.scores[number] {
                let all: u64 = bands.iter().map(|band| band.1).sum();
                for (least, &(right, size)) in BANDS.into_iter().zip(bands) {
                    let [share, accuracy] = [(size, all), (right, size)]
                        .map(|(part, whole)| decimal(Some(part as f64 / whole as f64)));
                    sink.row(
                        &[&system_cells(name, system)[..], &[Integer(least), share, accuracy]].concat(),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// The learned extractors; and for an arm that has no extractors, its list by each name's strongest pattern.
    fn extractors(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["class", "source", "pattern", "extractions", "judged", "correct", "precision"])?;
        for (name, class, gold, _) in self.scored() {
            let mut sources = vec![("learned", self.whole.models[class].yields(gold))];
            for (arm, findings) in self
                .study
                .arms
                .iter()
                .zip(&self.whole.findings)
                .filter(|(arm, _)| !arm.settings.is_from_paper())
            {
                let mut groups = BTreeMap::<&str, Vec<_>>::new();
                for found in findings[class]
                    .instances
                    .iter()
                    .filter(|found| found.probability >= arm.settings.min_probability)
                {
                    groups.entry(&found.pattern).or_default().push((found.name.as_str(), found.documents));
                }
                let yields =
                    groups.into_iter().map(|(pattern, names)| Yield::of(pattern.to_owned(), names, gold));
                sources.push((&arm.name, yields.collect()));
            }
            for (source, mut yields) in sources {
                yields.sort_by_key(|found| Reverse(found.correct));
                for found in yields.iter().take(self.study.plan.settings.paper.patterns) {
                    let [extractions, judged, correct] =
                        [found.extractions, found.judged, found.correct].map(Integer);
                    let precision = decimal(found.precision());
                    sink.row(&[
                        Text(name),
                        Text(source),
                        Text(&found.pattern),
                        extractions,
                        judged,
                        correct,
                        precision,
                    ])?;
                }
            }
        }
        Ok(())
    }

    fn heuristics(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["class", "heuristics", "patterns", "tried", "efficiency", "precision"])?;
        let mean = |values: Vec<f64>| decimal(Some(values.iter().sum::<f64>() / values.len() as f64));
        for (name, _, _, number) in self.scored() {
            for (step, (count, tried)) in ["none", "H1", "H1+H2"].into_iter().zip(&self.heuristics[number]) {
                let efficiency = mean(tried.iter().map(|found| found.extractions as f64).collect());
                let precision = mean(tried.iter().filter_map(Yield::precision).collect());
                sink.row(&[
                    Text(name),
                    Text(step),
                    Integer(*count),
                    Integer(tried.len() as u64),
                    efficiency,
                    precision,
                ])?;
            }
        }
        Ok(())
    }

    /// For each part: every arm's coverage at precision 0.9, and the accuracy of the systems of Figure 3.
    fn scale(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["class", "fraction", "words", "measure", "system", "value"])?;
        for (name, class, gold, number) in self.scored() {
            for measured in self.parts.iter().chain([self.whole]) {
                let start = [Text(name), Decimal(1.0 / measured.divisor as f64, 3), Integer(measured.words)];
                for (arm, verdicts) in self.verdicts(measured, class, gold) {
                    sink.row(
                        &[&start[..], &[Text("correct_at_0.9"), Text(arm), Integer(verdicts.coverage(0.9))]]
                            .concat(),
                    )?;
                }
                for score in &measured.scores[number] {
                    let is_first =
                        |plan: Spending| plan.budget == self.study.design.budgets[0] && is_in_figure(plan);
                    if spending(&score.system).is_none_or(is_first) {
                        let (system, accuracy) = (describe(&score.system), Decimal(score.accuracy(), 3));
                        sink.row(&[&start[..], &[Text("accuracy"), Text(&system), accuracy]].concat())?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn spending(system: &System) -> Option<Spending> {
    if let System::Pmi { plan, .. } = system { *plan } else { None }
}

/// The paper's Figure 3 has precision without the independence rules, and marginal utility with them.
fn is_in_figure(plan: Spending) -> bool {
    matches!((plan.ordering, plan.independence), (Ordering::Precision, false) | (Ordering::Utility, true))
}

fn system_name(system: &System) -> &str {
    match system {
        System::Majority => "majority class",
        System::Pmi { learned: false, .. } => "generic discriminators",
        System::Pmi { learned: true, .. } => "learned discriminators",
        System::Arm(name) => name,
    }
}

fn describe(system: &System) -> String {
    let ordering = spending(system).map(|plan| format!(" by {}", plan.ordering.as_str()));
    format!("{}{}", system_name(system), ordering.unwrap_or_default())
}

fn system_cells<'a>(class: &'a str, system: &'a System) -> [Cell<'a>; 5] {
    let [ordering, independence, budget] = spending(system).map_or([Empty; 3], |plan| {
        [
            Text(plan.ordering.as_str()),
            Text(if plan.independence { "yes" } else { "no" }),
            Integer(plan.budget),
        ]
    });
    [Text(class), Text(system_name(system)), ordering, independence, budget]
}

/// A line for each system of Figure 3, and a level one for each that is no PMI assessment.
fn accuracy_chart(name: &str, scores: &[Score]) -> Chart {
    let mut budgets: Vec<u64> =
        scores.iter().filter_map(|score| spending(&score.system)).map(|plan| plan.budget).collect();
    budgets.sort_unstable();
    budgets.dedup();
    let mut lines = BTreeMap::<String, Vec<Point>>::new();
    for (&budget, score) in budgets.iter().flat_map(|budget| scores.iter().map(move |score| (budget, score)))
    {
        let is_drawn = match &score.system {
            System::Pmi { plan, .. } => plan.is_some_and(|plan| plan.budget == budget && is_in_figure(plan)),
            _ => true,
        };
        if is_drawn {
            let point = Point { x: budget as f64, y: score.accuracy(), interval: Some(score.interval()) };
            lines.entry(describe(&score.system)).or_default().push(point);
        }
    }
    Chart {
        title: format!("{name}: accuracy against budget"),
        x: Axis::new("actions").including(0.0),
        y: Axis::new("accuracy"),
        series: lines.into_iter().map(|(name, points)| Series { name, points }).collect(),
    }
}
