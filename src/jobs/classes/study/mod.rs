//! The experiments of Downey et al. 2004: several methods on the same classes, scored by gold lists.

mod claims;
mod class_table;
mod file;
mod measure;
mod report;
mod tables;

pub(super) use file::Study;

use std::path::Path;

use super::lists;
use crate::Result;
use crate::classes::{Class, Findings, quoted};
use crate::jobs::experiment::{self, ExperimentFile, Run};
use crate::progress::Progress;
use crate::query::Corpus;
use crate::report::RowSink;
use claims::Claims;
use file::{Arm, Scored};
use measure::Measured;
use tables::Tables;

impl Study {
    /// Writes the tables, each arm's whole rankings and the report in `out`. Gives `sink` the claims if there is a
    /// table of classes, and else the coverage.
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
            (self.plan.classes.iter().map(lists::list_file).chain([experiment::PATTERNS.to_owned()]))
                .flat_map(|file| self.arms.iter().map(move |arm| in_arm(arm, &file)))
                .collect();
        let files: Vec<&str> = of_arms.iter().map(String::as_str).chain(report::FILES).collect();
        let run = Run::start(out, &files, progress)?.of(file);
        lists::warn_of_absent_seeds(corpus, &self.plan, progress)?;

        let whole = self.measure(&run, corpus, 1, progress)?;
        let heuristics = self.try_heuristics(&run, corpus, &whole.models)?;
        let parts = self.subsets.iter().rev().map(|&divisor| self.measure(&run, corpus, divisor, progress));
        let parts = parts.collect::<Result<Vec<_>>>()?;

        for (arm, findings) in self.arms.iter().zip(&whole.findings) {
            let results: Vec<(&Class, &Findings)> = self.plan.classes.iter().zip(findings).collect();
            for (class, found) in &results {
                run.write_table(&in_arm(arm, &lists::list_file(class)), |sink| {
                    lists::list(&found.instances, sink)
                })?;
            }
            let warnings =
                results[..self.own_classes].iter().flat_map(|(class, found)| lists::warnings(class, found));
            warnings.for_each(|message| progress.warn(&format!("{}: {message}", arm.name)));
            run.write_table(&in_arm(arm, experiment::PATTERNS), |sink| lists::patterns(&results, sink))?;
        }
        self.warn_of_gaps(&whole, progress);
        let tables =
            Tables { study: self, golds: &self.golds, whole: &whole, parts: &parts, heuristics: &heuristics };
        let claims = Claims::new(self, &whole, &heuristics);
        run.timed("Writing", || report::write(&run, corpus, &tables, &claims))?;
        run.finish(Some(corpus))?;
        progress.note(&format!("open {} to read the results", out.join(experiment::REPORT).display()));
        if self.has_table() { claims.summary(sink) } else { tables.coverage(sink) }
    }

    /// Names the classes that add little or nothing to the results.
    fn warn_of_gaps(&self, whole: &Measured, progress: &dyn Progress) {
        let names = |is_meant: &dyn Fn(usize, &Scored) -> bool| {
            let meant = self.golds.iter().enumerate().filter(|(number, scored)| is_meant(*number, scored));
            quoted(meant.map(|(_, scored)| self.name(scored).to_owned()).collect::<Vec<_>>().iter())
        };
        let is_unlearned = |_, scored: &Scored| {
            self.is_listed(scored)
                && whole.findings.iter().all(|of_arm| of_arm[scored.class].shortfall.is_some())
        };
        let is_unmatched = |number, scored: &Scored| {
            !is_unlearned(number, scored)
                && (0..self.arms.len()).all(|arm| whole.verdicts(arm, scored).correct() == 0)
        };
        if let Some(names) = names(&is_unmatched) {
            progress.warn(&format!(
                "for {names}, no judged name is on its gold list. Check that it has one entity of this class a line"
            ));
        }
        if let Some(names) = names(&is_unlearned) {
            progress.warn(&format!(
                "too little was learned about {names}. They still count toward coverage. Add labels, or index more text"
            ));
        }
        if let Some(names) = names(&|number, _| whole.scores[number].iter().all(Vec::is_empty)) {
            progress.warn(&format!(
                "there are too few extractions of {names} for the accuracy test, which takes {} judged ones from the \
                 paper's extractors. Index more text, or lower study.accuracy.least with --set",
                self.design.fewest()
            ));
        }
    }
}
