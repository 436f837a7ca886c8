//! The tables of a study that have rows for each class.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::file::{Scored, Study};
use super::measure::{Heuristics, Measured};
use crate::Result;
use crate::classes::paper::{BANDS, Score, Spending, System, Yield};
use crate::classes::{Ordering, Verdicts};
use crate::jobs::classes::lists::{self, decimal};
use crate::report::Cell::{self, Decimal, Empty, Integer, Text};
use crate::report::RowSink;
use crate::report::html::{Axis, Chart, Point, Series};

const PRECISIONS: [f64; 4] = [0.8, 0.85, 0.9, 0.95];

/// The columns that name a [`System`].
const SYSTEM: [&str; 5] = ["class", "system", "ordering", "independence", "budget"];

pub(super) struct Tables<'a> {
    pub study: &'a Study,
    /// The study's, or the first few of them.
    pub golds: &'a [Scored],
    pub whole: &'a Measured,
    /// The smallest first.
    pub parts: &'a [Measured],
    pub heuristics: &'a Heuristics,
}

impl Tables<'_> {
    /// Each class: its name, its gold list and that list's number.
    fn scored(&self) -> impl Iterator<Item = (&str, &Scored, usize)> {
        self.golds.iter().enumerate().map(|(number, scored)| (self.study.name(scored), scored, number))
    }

    /// For each class and condition, their names and the scores.
    fn scores(&self) -> impl Iterator<Item = (&str, &str, &[Score])> {
        self.scored().flat_map(|(name, _, number)| {
            let conditions = self.study.design.conditions.iter().zip(&self.whole.scores[number]);
            conditions.map(move |(condition, scores)| (name, &*condition.name, &scores[..]))
        })
    }

    /// Each arm's name, and the verdicts on its ranking of one class.
    fn verdicts(&self, measured: &Measured, scored: &Scored) -> Vec<(&str, Verdicts)> {
        let arms = self.study.arms.iter().enumerate();
        arms.map(|(number, arm)| (arm.name.as_str(), measured.verdicts(number, scored))).collect()
    }

    pub fn coverage(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["class", "arm", "precision", "correct", "gain"])?;
        for (name, scored, _) in self.scored() {
            let arms = self.verdicts(self.whole, scored);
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

    pub fn coverage_chart(&self, scored: &Scored) -> Chart {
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
            title: format!("{}: precision against coverage", self.study.name(scored)),
            x: Axis::new("correct instances").including(0.0),
            y: Axis::new("precision").including(1.0),
            series: self.verdicts(self.whole, scored).into_iter().map(series).collect(),
        }
    }

    pub fn accuracy(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(
            &[&SYSTEM[..], &["accuracy", "low", "high", "errors_removed", "chi_square", "p", "condition"]]
                .concat(),
        )?;
        for (name, condition, scores) in self.scores() {
            for score in scores {
                let budget = score.system.plan().map_or(self.study.design.budgets[0], |plan| plan.budget);
                let baseline =
                    scores.iter().find(|other| other.system == System::baseline(budget)).unwrap_or(score);
                let (accuracy, (low, high), (statistic, p)) =
                    (score.accuracy(), score.interval(), score.chi_square(baseline));
                let removed = 1.0 - (1.0 - accuracy) / (1.0 - baseline.accuracy());
                let figures = [accuracy, low, high, removed, statistic, p];
                sink.row(
                    &[
                        &system_cells(name, &score.system)[..],
                        &figures.map(|figure| decimal(Some(figure))),
                        &[Text(condition)],
                    ]
                    .concat(),
                )?;
            }
        }
        Ok(())
    }

    pub fn bands(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&[&SYSTEM[..], &["least_hits", "share", "accuracy", "condition"]].concat())?;
        for (name, condition, scores) in self.scores() {
            for Score { system, bands, .. } in scores {
                let all: u64 = bands.iter().map(|band| band.1).sum();
                for (least, &(right, size)) in BANDS.into_iter().zip(bands) {
                    let [share, accuracy] = [(size, all), (right, size)]
                        .map(|(part, whole)| decimal(Some(part as f64 / whole as f64)));
                    sink.row(
                        &[
                            &system_cells(name, system)[..],
                            &[Integer(least), share, accuracy, Text(condition)],
                        ]
                        .concat(),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// The learned extractors; and for an arm that has no extractors, its list by each name's strongest pattern.
    pub fn extractors(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["class", "source", "pattern", "extractions", "judged", "correct", "precision"])?;
        for (name, &Scored { class, ref gold, .. }, _) in self.scored() {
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

    pub fn heuristics(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["class", "heuristics", "patterns", "tried", "efficiency", "precision"])?;
        for (name, _, number) in self.scored() {
            for (step, trial) in ["none", "H1", "H1+H2"].into_iter().zip(&self.heuristics[number]) {
                let counts = [trial.patterns, trial.tried.len() as u64].map(Integer);
                let means = [trial.efficiency(), trial.precision()].map(decimal);
                sink.row(&[[Text(name), Text(step)], counts, means].concat())?;
            }
        }
        Ok(())
    }

    /// For each part: every arm's coverage at precision 0.9, and the accuracy of the systems of Figure 3 under the
    /// first condition.
    pub fn scale(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["class", "fraction", "words", "measure", "system", "value"])?;
        let plans = [Ordering::Precision, Ordering::Utility]
            .map(|ordering| Spending::in_figure(ordering, self.study.design.budgets[0]));
        for (name, scored, number) in self.scored() {
            for measured in self.parts.iter().chain([self.whole]) {
                let start = [Text(name), Decimal(1.0 / measured.divisor as f64, 3), Integer(measured.words)];
                for (arm, verdicts) in self.verdicts(measured, scored) {
                    sink.row(
                        &[&start[..], &[Text("correct_at_0.9"), Text(arm), Integer(verdicts.coverage(0.9))]]
                            .concat(),
                    )?;
                }
                for score in &measured.scores[number][0] {
                    if score.system.plan().is_none_or(|plan| plans.contains(&plan)) {
                        let (system, accuracy) = (score.system.to_string(), Decimal(score.accuracy(), 3));
                        sink.row(&[&start[..], &[Text("accuracy"), Text(&system), accuracy]].concat())?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn system_cells<'a>(class: &'a str, system: &'a System) -> [Cell<'a>; 5] {
    let [ordering, independence, budget] = system.plan().map_or([Empty; 3], |plan| {
        [
            Text(plan.ordering.as_str()),
            Text(if plan.independence { "yes" } else { "no" }),
            Integer(plan.budget),
        ]
    });
    [Text(class), Text(system.name()), ordering, independence, budget]
}
