//! Extracts a relation, and writes its table, its patterns and a report.

use std::path::Path;

use indicatif::HumanCount;

use super::RelationPlan;
use crate::Result;
use crate::jobs::counted;
use crate::jobs::experiment::{
    EXPERIMENT, ExperimentFile, Keys, PATTERNS, REPORT, Run, TOP, report_page, report_table,
};
use crate::progress::Progress;
use crate::query::Corpus;
use crate::relations::{self, Fact, Facts};
use crate::report::Cell::{self, Decimal, Empty, Integer, Text};
use crate::report::RowSink;
use crate::report::html::{Page, Table};

/// From this functionality on, a subject is said to have one value.
const SINGLE_VALUED: f64 = 0.45;
const COLUMNS: [&str; 8] =
    ["subject", "object", "probability", "documents", "pattern", "evidence", "url", "origin"];
/// So many of them are shown in a terminal.
const BRIEF_COLUMNS: usize = 5;

/// Carries out `plan`, writes the results in the folder `out`, and gives `sink` the top of the table.
pub fn relate(
    corpus: &Corpus,
    plan: &RelationPlan,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<Facts> {
    plan.check()?;
    let (experiment, run) =
        (plan.to_toml()?, Run::start(out, &[&plan.table_file(), PATTERNS, REPORT, EXPERIMENT], progress)?);
    let facts =
        run.timed("Relating", || relations::relate(corpus, &plan.relation, &plan.settings, progress))?;
    run.write(EXPERIMENT, experiment)?;
    finish(run, corpus, plan, &facts, out, sink, progress).map(|()| facts)
}

/// [`relate`] from the `keys` of an experiment file, on the corpus that `open` gives, which is told whether the file
/// asks for the sample. The work is cached, and the file is not written again.
pub(in crate::jobs) fn run_experiment(
    file: &ExperimentFile,
    keys: Keys,
    open: impl FnOnce(bool) -> Result<Corpus>,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let plan = RelationPlan::read(file, keys)?;
    let (corpus, run) =
        (open(plan.sample)?, Run::start(out, &[&plan.table_file(), PATTERNS, REPORT], progress)?.of(file));
    let inputs = (corpus.totals().fingerprint, &plan.relation, &plan.settings);
    let facts = run.cached("Relating", &inputs, || {
        relations::relate(&corpus, &plan.relation, &plan.settings, progress)
    })?;
    finish(run, &corpus, &plan, &facts, out, sink, progress)
}

fn finish(
    run: Run,
    corpus: &Corpus,
    plan: &RelationPlan,
    facts: &Facts,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let name = plan.relation.name();
    run.timed("Writing", || {
        run.write_table(&plan.table_file(), |sink| pairs(&facts.pairs, sink))?;
        run.write_table(PATTERNS, |sink| patterns(facts, sink))?;
        run.write(REPORT, report(corpus, name, facts)?.to_string())
    })?;
    run.finish(Some(corpus))?;

    sink.columns(&COLUMNS[..BRIEF_COLUMNS])?;
    facts.pairs.iter().take(TOP).try_for_each(|fact| sink.row(&cells(fact)[..BRIEF_COLUMNS]))?;
    warnings(name, facts).for_each(|message| progress.warn(&message));
    let size = counted(facts.pairs.len() as u64, "pair");
    progress.note(&format!("{size} of {name} in {}", out.join(plan.table_file()).display()));
    progress.note(&format!("open {} to read them with their evidence", out.join(REPORT).display()));
    Ok(())
}

/// All that the user should be told of a table.
fn warnings(name: &str, facts: &Facts) -> impl Iterator<Item = String> {
    let shortfall = facts
        .shortfall
        .iter()
        .map(move |cause| format!("the method learned too little about {name}: {cause}"));
    shortfall.chain(facts.warnings.iter().cloned())
}

fn cells(fact: &Fact) -> [Cell<'_>; COLUMNS.len()] {
    let Fact { subject, object, probability, documents, pattern, evidence, url, origin } = fact;
    [
        Text(subject),
        Text(object),
        Decimal(*probability, 4),
        Integer(*documents),
        Text(pattern),
        Text(evidence),
        Text(url),
        Text(origin.as_str()),
    ]
}

/// The table of a relation's file.
pub fn pairs(facts: &[Fact], sink: &mut dyn RowSink) -> Result<()> {
    sink.columns(&COLUMNS)?;
    sink.rows(facts.len(), &|row, add| add(&cells(&facts[row])))
}

fn patterns(facts: &Facts, sink: &mut dyn RowSink) -> Result<()> {
    sink.columns(&["pattern", "kind", "weight", "extractions"])?;
    facts.patterns.iter().try_for_each(|row| {
        let weight = row.weight.map_or(Empty, |weight| Decimal(weight, 3));
        sink.row(&[
            Text(&row.pattern),
            Text(row.kind.as_str()),
            weight,
            row.extractions.map_or(Empty, Integer),
        ])
    })
}

fn report(corpus: &Corpus, name: &str, facts: &Facts) -> Result<Page> {
    let mut page = report_page(name, corpus, warnings(name, facts))?;
    page.figure("pairs", HumanCount(facts.pairs.len() as u64));
    if let Some(functionality) = facts.functionality.filter(|_| facts.shortfall.is_none()) {
        page.figure("values of a subject", if functionality >= SINGLE_VALUED { "one" } else { "several" });
    }
    let (shown, table) = report_table(&facts.pairs, "pair");
    let mut table = table.highlight("object", "evidence");
    pairs(shown, &mut table)?;
    page.heading(name).table(table);
    let mut table = Table::new("The patterns that state them");
    patterns(facts, &mut table)?;
    page.heading("Patterns").table(table);
    Ok(page)
}
