//! Writes a study's tables, and its report.

use super::claims::Claims;
use super::tables::Tables;
use crate::Result;
use crate::classes::Findings;
use crate::jobs::classes::lists;
use crate::jobs::experiment::{self, Run};
use crate::query::Corpus;
use crate::report::html::{Page, Table};
use crate::report::{Both, RowSink};

pub(super) const FILES: [&str; 9] = [
    "claims.tsv",
    "curve.tsv",
    "coverage.tsv",
    "accuracy.tsv",
    "bands.tsv",
    "extractors.tsv",
    "heuristics.tsv",
    "scale.tsv",
    experiment::REPORT,
];

/// Writes each of [`FILES`]. The report has the details of the file's own classes alone, since those of a whole table
/// would swamp it.
pub(super) fn write<'a>(run: &Run, corpus: &Corpus, tables: &Tables<'a>, claims: &Claims) -> Result<()> {
    let [claims_file, curve, coverage, accuracy, bands, extractors, heuristics, scale, report] = FILES;
    let (study, last_arm) = (tables.study, tables.study.arms.len() - 1);
    let mut last: Vec<Findings> = tables.whole.findings[last_arm].clone();
    last.iter_mut().for_each(|found| found.cut_below(study.arms[last_arm].settings.min_probability));
    let results: Vec<_> = study.plan.classes.iter().zip(&last).collect();
    let own = &results[..study.own_classes];
    let mut page = lists::page(corpus, if own.is_empty() { &results } else { own })?;

    page.heading("Claims").paragraph(
        "Gold lists stand in for the paper's labels, so their gaps count as errors. For the classes of a table, before \
         and after are means, and low and high bound a 95% bootstrap interval of the change, over the classes.",
    );
    let mut table = Table::new("What each step changes");
    run.write_table(claims_file, |sink| claims.table(&mut Both(sink, &mut table)))?;
    page.table(table).heading("Accuracy against counts");
    claims.charts().for_each(|chart| _ = page.chart(&chart));
    run.write_table(curve, |sink| claims.curve(sink))?;

    let shown = Tables {
        golds: &study.golds[..study.golds.partition_point(|each| !study.is_listed(each))],
        ..*tables
    };
    let add =
        |page: &mut Page, file, caption: &str, fill: fn(&Tables<'a>, &mut dyn RowSink) -> Result<()>| {
            let mut table = Table::new(caption);
            fill(&shown, &mut table)?;
            page.table(table);
            run.write_table(file, |sink| fill(tables, sink))
        };
    // With no class to show, the sections go on a page that is dropped.
    let mut unseen = Page::new("");
    let details = if shown.golds.is_empty() { &mut unseen } else { &mut page };
    details.heading("Coverage");
    shown.golds.iter().for_each(|scored| _ = details.chart(&shown.coverage_chart(scored)));
    add(details, coverage, "Correct instances at each precision (Figure 2)", Tables::coverage)?;
    details.heading("Accuracy");
    add(details, accuracy, "Extractions classified correctly (Figure 3)", Tables::accuracy)?;
    add(details, bands, "The same by an extraction's hits", Tables::bands)?;
    details.heading("Extractors");
    add(details, extractors, "The most productive extractors (Table 1)", Tables::extractors)?;
    add(details, heuristics, "What the heuristics H1 and H2 do", Tables::heuristics)?;
    details.heading("Scale");
    add(details, scale, "Coverage and accuracy on parts of the corpus", Tables::scale)?;
    details.paragraph(&format!(
        "The lists and patterns below are those of the arm {}.",
        study.arms[last_arm].name
    ));
    lists::add_findings(details, own)?;
    run.write(report, page.to_string())
}
