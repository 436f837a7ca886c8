//! The paper's claims, and the curve of accuracy against counts, over all classes of a table and for each other class.

use super::file::Study;
use super::measure::{Heuristics, Measured};
use crate::Result;
use crate::classes::Ordering;
use crate::classes::paper::{Score, Spending, System, Trial};
use crate::jobs::classes::lists::decimal;
use crate::model::bootstrap_interval;
use crate::report::Cell::{Empty, Integer, Text};
use crate::report::RowSink;
use crate::report::html::{Axis, Chart, Point, Series};

/// What stands for all classes of the table in the column `class`.
const POOLED: &str = "(table)";

/// The classes that one row is about.
struct Group<'a> {
    name: &'a str,
    /// The numbers of their gold lists.
    golds: Vec<usize>,
}

/// That something changes a measure.
struct Claim<'a> {
    measure: String,
    /// What is compared with what.
    contrast: String,
    condition: &'a str,
    /// By gold list: the measure before and after, if the class has both.
    pairs: Vec<Option<[f64; 2]>>,
}

pub(super) struct Claims<'a> {
    study: &'a Study,
    whole: &'a Measured,
    /// The table's classes together, and then each other class alone.
    groups: Vec<Group<'a>>,
    claims: Vec<Claim<'a>>,
}

impl<'a> Claims<'a> {
    pub fn new(study: &'a Study, whole: &'a Measured, heuristics: &Heuristics) -> Self {
        let (listed, own): (Vec<usize>, Vec<usize>) =
            (0..study.golds.len()).partition(|&gold| study.is_listed(&study.golds[gold]));
        let own =
            own.into_iter().map(|gold| Group { name: study.name(&study.golds[gold]), golds: vec![gold] });
        let pooled = study.has_table().then_some(Group { name: POOLED, golds: listed });
        let claims = [of_coverage(study, whole), of_errors(study, whole), of_heuristics(heuristics)];
        let claims = claims.into_iter().flatten().collect();
        Self { study, whole, groups: pooled.into_iter().chain(own).collect(), claims }
    }

    /// Each claim for each group.
    pub fn table(&self, sink: &mut dyn RowSink) -> Result<()> {
        self.rows(&self.groups, sink)
    }

    /// Each claim for the first group.
    pub fn summary(&self, sink: &mut dyn RowSink) -> Result<()> {
        self.rows(&self.groups[..1], sink)
    }

    fn rows(&self, groups: &[Group], sink: &mut dyn RowSink) -> Result<()> {
        let titles = ["classes", "rose", "fell", "before", "after", "change", "low", "high"];
        sink.columns(&[&["measure", "contrast", "condition", "class"][..], &titles].concat())?;
        for Claim { measure, contrast, condition, pairs } in &self.claims {
            for group in groups {
                let pairs: Vec<[f64; 2]> = group.golds.iter().filter_map(|&gold| pairs[gold]).collect();
                if pairs.is_empty() {
                    continue;
                }
                let count =
                    |holds: fn(&&[f64; 2]) -> bool| Integer(pairs.iter().filter(holds).count() as u64);
                let counts =
                    [count(|_| true), count(|pair| pair[1] > pair[0]), count(|pair| pair[1] < pair[0])];
                let means =
                    |pairs: &[&[f64; 2]]| [0, 1].map(|side| mean(pairs.iter().map(|pair| pair[side])));
                let change = |pairs: &[&[f64; 2]]| means(pairs)[1] / means(pairs)[0] - 1.0;
                let all = Vec::from_iter(&pairs);
                let [low, high] =
                    if pairs.len() > 1 { bootstrap_interval(&pairs, change) } else { [f64::NAN; 2] };
                let figures =
                    [means(&all)[0], means(&all)[1], change(&all), low, high].map(Some).map(decimal);
                let names = [measure, contrast, *condition, group.name].map(Text);
                sink.row(&[&names[..], &counts, &figures].concat())?;
            }
        }
        Ok(())
    }

    /// The mean accuracy of the systems of Figure 3, by the counts that they spend on an extraction.
    pub fn curve(&self, sink: &mut dyn RowSink) -> Result<()> {
        sink.columns(&["condition", "class", "classes", "system", "counts", "accuracy", "low", "high"])?;
        for (condition, group, classes, lines) in self.curves() {
            for (line, point) in
                lines.iter().flat_map(|line| line.points.iter().map(move |point| (line, point)))
            {
                let [low, high] =
                    point.interval.map_or([Empty; 2], |(low, high)| [Some(low), Some(high)].map(decimal));
                let names = [Text(condition), Text(group), Integer(classes as u64), Text(&line.name)];
                sink.row(
                    &[&names[..], &[decimal(Some(point.x)), decimal(Some(point.y)), low, high]].concat(),
                )?;
            }
        }
        Ok(())
    }

    /// The same as charts.
    pub fn charts(&self) -> impl Iterator<Item = Chart> {
        self.curves().map(|(condition, group, _, series)| Chart {
            title: format!("{group}, {condition}: accuracy against counts"),
            x: Axis::new("counts for each extraction").including(0.0),
            y: Axis::new("accuracy"),
            series,
        })
    }

    /// For each condition and group: their names, how many classes took the test, and a line for each system.
    fn curves(&self) -> impl Iterator<Item = (&str, &str, usize, Vec<Series>)> {
        let conditions = self.study.design.conditions.iter().enumerate();
        let cases = conditions.flat_map(|condition| self.groups.iter().map(move |group| (condition, group)));
        cases.filter_map(|((number, condition), group)| {
            let scores = group.golds.iter().map(|&gold| &self.whole.scores[gold][number][..]);
            let scores: Vec<&[Score]> = scores.filter(|scores| !scores.is_empty()).collect();
            (!scores.is_empty()).then(|| (&*condition.name, group.name, scores.len(), self.lines(&scores)))
        })
    }

    /// From the scores of some classes. With no count, every system answers as the majority does. The interval is over
    /// the classes, or for one class over its splits.
    fn lines(&self, scores: &[&[Score]]) -> Vec<Series> {
        let point = |system: &System, budget: u64| {
            let scores: Vec<&Score> = scores.iter().filter_map(|scores| score_of(system, scores)).collect();
            let accuracies: Vec<f64> = scores.iter().map(|score| score.accuracy()).collect();
            let interval = match scores[..] {
                [only] => only.interval(),
                _ => {
                    bootstrap_interval(&accuracies, |sample| mean(sample.iter().map(|&&value| value))).into()
                }
            };
            let x = budget as f64 / self.study.design.test as f64;
            Point { x, y: mean(accuracies.into_iter()), interval: Some(interval) }
        };
        let mut budgets = self.study.design.budgets.clone();
        budgets.sort_unstable();
        budgets.dedup();
        let line = |(learned, ordering)| {
            let system = |budget| in_figure(learned, ordering, budget);
            let points = budgets.iter().map(|&budget| point(&system(budget), budget));
            let points = [point(&System::Majority, 0)].into_iter().chain(points).collect();
            Series { name: system(0).to_string(), points }
        };
        let orderings = |learned| [(learned, Ordering::Precision), (learned, Ordering::Utility)];
        [false, true].into_iter().flat_map(orderings).map(line).collect()
    }
}

/// Figure 2: each arm against the first.
fn of_coverage<'a>(study: &Study, whole: &Measured) -> Vec<Claim<'a>> {
    let of_arm = |arm| Vec::from_iter(study.golds.iter().map(|scored| whole.verdicts(arm, scored)));
    let verdicts: Vec<_> = (0..study.arms.len()).map(of_arm).collect();
    let claim = |(precision, arm): (f64, usize)| Claim {
        measure: format!("correct at {precision}"),
        contrast: format!("{} over {}", study.arms[arm].name, study.arms[0].name),
        condition: "",
        pairs: (0..study.golds.len())
            .map(|gold| Some([0, arm].map(|arm| verdicts[arm][gold].coverage(precision) as f64)))
            .collect(),
    };
    [0.9, 0.8]
        .into_iter()
        .flat_map(|level| (1..study.arms.len()).map(move |arm| (level, arm)))
        .map(claim)
        .collect()
}

/// Figure 3, at the first budget.
fn of_errors<'a>(study: &'a Study, whole: &Measured) -> Vec<Claim<'a>> {
    let system = |learned, ordering| in_figure(learned, ordering, study.design.budgets[0]);
    let (baseline, learned, both) = (
        system(false, Ordering::Precision),
        system(true, Ordering::Precision),
        system(true, Ordering::Utility),
    );
    let contrasts = [
        ("baseline over majority", &System::Majority, &baseline),
        ("learned discriminators", &baseline, &learned),
        ("then marginal utility", &learned, &both),
        ("both over baseline", &baseline, &both),
    ];
    let mut claims = Vec::new();
    for (number, condition) in study.design.conditions.iter().enumerate() {
        claims.extend(contrasts.map(|(contrast, before, after)| {
            let pair = |scores: &Vec<Vec<Score>>| {
                let errors = |system| Some(1.0 - score_of(system, &scores[number])?.accuracy());
                Some([errors(before)?, errors(after)?])
            };
            let pairs = whole.scores.iter().map(pair).collect();
            Claim {
                measure: "errors".to_owned(),
                contrast: contrast.to_owned(),
                condition: &condition.name,
                pairs,
            }
        }));
    }
    claims
}

/// What H1 and then H2 do, in the classes that have patterns at both steps.
fn of_heuristics<'a>(heuristics: &Heuristics) -> Vec<Claim<'a>> {
    let claim = |measure: &str, step: usize, value: fn(&Trial) -> Option<f64>| Claim {
        measure: measure.to_owned(),
        contrast: format!("H{step}"),
        condition: "",
        pairs: heuristics
            .iter()
            .map(|steps| Some([value(&steps[step - 1])?, value(&steps[step])?]))
            .collect(),
    };
    vec![
        claim("patterns", 1, |trial| (trial.patterns > 0).then_some(trial.patterns as f64)),
        claim("efficiency", 1, Trial::efficiency),
        claim("efficiency", 2, Trial::efficiency),
        claim("pattern precision", 2, Trial::precision),
    ]
}

fn in_figure(learned: bool, ordering: Ordering, budget: u64) -> System {
    System::Pmi { learned, plan: Some(Spending::in_figure(ordering, budget)) }
}

fn score_of<'a>(system: &System, scores: &'a [Score]) -> Option<&'a Score> {
    scores.iter().find(|score| score.system == *system)
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
