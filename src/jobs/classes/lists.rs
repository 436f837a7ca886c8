//! Extracts classes, and writes their lists, their patterns and a report.

use std::path::Path;

use indicatif::HumanCount;

use super::Plan;
use crate::Result;
use crate::classes::{self, Class, Findings, Instance};
use crate::jobs::counted;
use crate::jobs::experiment::{
    EXPERIMENT, ExperimentFile, PATTERNS, REPORT, Run, TOP, report_page, report_table,
};
use crate::progress::Progress;
use crate::query::Corpus;
use crate::report::Cell::{self, Decimal, Empty, Integer, Text};
use crate::report::RowSink;
use crate::report::html::{Axis, Chart, Page, Point, Series, Table};

/// Carries out `plan`, writes the results in the folder `out`, and gives `sink` the top of each list. Returns
/// the findings for each class, cut at the least probability.
pub fn extract(
    corpus: &Corpus,
    plan: &Plan,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<Vec<Findings>> {
    plan.check()?;
    let (experiment, run) = (plan.to_toml()?, start(plan, out, &[EXPERIMENT], progress)?);
    warn_of_absent_seeds(corpus, plan, progress)?;
    let findings =
        run.timed("Extracting", || classes::extract(corpus, &plan.classes, &plan.settings, progress))?;
    run.write(EXPERIMENT, experiment)?;
    finish(run, corpus, plan, findings, out, sink, progress)
}

/// [`extract`] from an experiment file. The work is cached, and the file is not written again.
pub(super) fn repeat(
    file: &ExperimentFile,
    corpus: &Corpus,
    plan: &Plan,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let run = start(plan, out, &[], progress)?.of(file);
    warn_of_absent_seeds(corpus, plan, progress)?;
    let uncut = classes::Settings { min_probability: 0.0, ..plan.settings.clone() };
    let inputs = (corpus.index().totals().fingerprint, corpus.engine(), &plan.classes, &uncut);
    let mut findings: Vec<Findings> =
        run.cached("Extracting", &inputs, || classes::extract(corpus, &plan.classes, &uncut, progress))?;
    findings.iter_mut().for_each(|found| found.cut_below(plan.settings.min_probability));
    finish(run, corpus, plan, findings, out, sink, progress).map(drop)
}

fn start<'a>(plan: &Plan, out: &Path, more: &[&str], progress: &'a dyn Progress) -> Result<Run<'a>> {
    plan.settings.unused().inspect(|warning| progress.warn(warning));
    let lists: Vec<String> = plan.classes.iter().map(list_file).collect();
    let files: Vec<&str> = lists.iter().map(String::as_str).chain([PATTERNS, REPORT]).collect();
    Run::start(out, &[&files, more].concat(), progress)
}

fn finish(
    run: Run,
    corpus: &Corpus,
    plan: &Plan,
    findings: Vec<Findings>,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<Vec<Findings>> {
    let results: Vec<(&Class, &Findings)> = plan.classes.iter().zip(&findings).collect();
    run.timed("Writing", || {
        for (class, found) in &results {
            run.write_table(&list_file(class), |sink| list(&found.instances, sink))?;
        }
        run.write_table(PATTERNS, |sink| patterns(&results, sink))?;
        run.write(REPORT, report(corpus, &results)?.to_string())
    })?;
    run.finish(Some(corpus))?;

    sink.columns(&["class", "instance", "probability", "documents", "pattern"])?;
    for (class, found) in &results {
        for Instance { name, probability, documents, pattern, .. } in found.instances.iter().take(TOP) {
            sink.row(&[
                Text(class.name()),
                Text(name),
                Decimal(*probability, 4),
                Integer(*documents),
                Text(pattern),
            ])?;
        }
        warnings(class, found).for_each(|message| progress.warn(&message));
        let size = counted(found.instances.len() as u64, "instance");
        progress.note(&format!("{size} of {} in {}", class.name(), out.join(list_file(class)).display()));
    }
    progress.note(&format!("open {} to read them with their evidence", out.join(REPORT).display()));
    Ok(findings)
}

/// One warning for each class that has seeds with no hits.
pub(super) fn warn_of_absent_seeds(corpus: &Corpus, plan: &Plan, progress: &dyn Progress) -> Result<()> {
    for class in plan.classes.iter().filter(|class| !class.seeds.is_empty()) {
        if class.has_label(&class.seeds[0]) {
            progress
                .warn(&format!("the first seed is {:?}. If that is a header, take it out", class.seeds[0]));
        }
        let counts = class.seeds.iter().zip(corpus.count(&class.seeds)?);
        let absent: Vec<&String> =
            counts.filter(|(_, count)| count.documents == 0).map(|(seed, _)| seed).collect();
        if let Some(seeds) = classes::quoted(absent.iter().copied()) {
            progress.warn(&format!(
                "the corpus has no hits for {} of {}: {seeds}. Check the spelling, or index more text",
                counted(absent.len() as u64, "seed"),
                class.name(),
            ));
        }
    }
    Ok(())
}

pub(super) fn list_file(class: &Class) -> String {
    format!("{}.tsv", class.file_stem())
}

/// All that the user should be told of one list.
pub(super) fn warnings(class: &Class, findings: &Findings) -> impl Iterator<Item = String> {
    let shortfall = findings
        .shortfall
        .iter()
        .map(|cause| format!("the method learned too little about {}: {cause}", class.name()));
    shortfall.chain(findings.warnings.iter().cloned())
}

/// The table of a class's file.
pub fn list(instances: &[Instance], sink: &mut dyn RowSink) -> Result<()> {
    sink.columns(&[
        "instance",
        "probability",
        "documents",
        "pattern",
        "evidence",
        "url",
        "origin",
        "aliases",
    ])?;
    sink.rows(instances.len(), &|row, add| {
        let Instance { name, probability, documents, pattern, evidence, url, origin, aliases } =
            &instances[row];
        let (probability, origin) = (Decimal(*probability, 4), Text(origin.as_str()));
        add(&[
            Text(name),
            probability,
            Integer(*documents),
            Text(pattern),
            Text(evidence),
            Text(url),
            origin,
            Text(&aliases.join("|")),
        ]);
    })
}

/// A share or a weight, if there is one.
pub(super) fn decimal(number: Option<f64>) -> Cell<'static> {
    number.filter(|number| number.is_finite()).map_or(Empty, |number| Decimal(number, 3))
}

pub(super) fn patterns(results: &[(&Class, &Findings)], sink: &mut dyn RowSink) -> Result<()> {
    sink.columns(&[
        "class",
        "pattern",
        "kind",
        "weight",
        "seeds",
        "other_seeds",
        "estimated_precision",
        "estimated_recall",
        "extractions",
        "assessed_precision",
    ])?;
    let integer = |number: Option<u64>| number.map_or(Empty, Integer);
    for (class, row) in
        results.iter().flat_map(|(class, found)| found.patterns.iter().map(move |row| (class, row)))
    {
        sink.row(&[
            Text(class.name()),
            Text(&row.pattern),
            Text(row.kind.as_str()),
            decimal(row.weight),
            integer(row.seeds),
            integer(row.other_seeds),
            decimal(row.estimated_precision),
            decimal(row.estimated_recall),
            integer(row.extractions),
            decimal(row.assessed_precision),
        ])?;
    }
    Ok(())
}

/// A page with a title, the size of the corpus and what it lacks.
pub(super) fn page(corpus: &Corpus, results: &[(&Class, &Findings)]) -> Result<Page> {
    let title = results.iter().map(|(class, _)| class.name()).collect::<Vec<_>>().join(", ");
    report_page(&title, corpus, results.iter().flat_map(|(class, found)| warnings(class, found)))
}

/// Adds each list with its evidence, and then the patterns.
pub(super) fn add_findings(page: &mut Page, results: &[(&Class, &Findings)]) -> Result<()> {
    for (class, found) in results {
        let (shown, table) = report_table(&found.instances, "instance");
        let mut table = table.highlight("instance", "evidence");
        list(shown, &mut table)?;
        page.heading(class.name()).table(table);
    }
    let mut table = Table::new("The patterns that found and assessed them");
    patterns(results, &mut table)?;
    page.heading("Patterns").table(table);
    Ok(())
}

/// About a hundred of `points`, evenly spread, with the last.
pub(super) fn thinned(points: Vec<Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = points.iter().rev().step_by(points.len() / 100 + 1).copied().collect();
    kept.reverse();
    kept
}

fn report(corpus: &Corpus, results: &[(&Class, &Findings)]) -> Result<Page> {
    let mut page = page(corpus, results)?;
    let mut series = Vec::new();
    for (class, found) in results {
        page.figure(class.name(), HumanCount(found.instances.len() as u64));
        let mut correct = 0.0;
        let points = found.instances.iter().zip(1u32..).map(|(instance, rank)| {
            correct += instance.probability;
            Point::new(correct, correct / f64::from(rank))
        });
        series.push(Series { name: class.name().to_owned(), points: thinned(points.collect()) });
    }
    add_findings(&mut page, results)?;
    page.heading("Expected precision").paragraph(
        "The method's own probabilities, added up along each list. They are often too hopeful: an experiment with a gold list measures precision.",
    );
    page.chart(&Chart {
        title: "Precision against coverage".to_owned(),
        x: Axis::new("expected correct instances").including(0.0),
        y: Axis::new("expected precision").including(1.0),
        series,
    });
    Ok(page)
}
