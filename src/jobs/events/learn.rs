//! `events learn`: from a domain's settings to a saved model.

use std::path::Path;

use super::files::{MODEL, PATTERNS, encode_model, pattern_table, read_labelled, read_patterns};
use crate::events::{
    Labelled, Learner, Method, Model, Origin, Rule, Settings, background_texts, domain_texts, top,
};
use crate::jobs::counted;
use crate::jobs::experiment::Run;
use crate::progress::Progress;
use crate::query::Corpus;
use crate::report::RowSink;
use crate::{Error, Result};

/// What is learned from, beside the roles' seeds.
#[derive(Clone, Copy, Default)]
pub struct Material<'a> {
    /// A file of labelled documents.
    pub labelled: Option<&'a Path>,
    /// A file of patterns, which count as seeds.
    pub patterns: Option<&'a Path>,
    /// The web. `baseline` does not read it, and `full` with labelled documents can do without.
    pub corpus: Option<&'a Corpus>,
}

/// Learns a model, saves it in `out`, and gives `sink` its patterns.
pub fn learn(
    settings: &Settings,
    method: Method,
    material: Material,
    out: &Path,
    sink: &mut dyn RowSink,
    progress: &dyn Progress,
) -> Result<()> {
    let learner = Learner::new(settings)?;
    let mut known = learner.seeds()?;
    if let Some(path) = material.patterns {
        known.extend(read_patterns(path, &settings.roles, learner.parser())?);
    }
    let labelled =
        material.labelled.map(|path| read_labelled(path, &settings.roles, progress)).transpose()?;
    if known.is_empty() && labelled.is_none() {
        return Err(Error::input(
            "there is nothing to learn from. Give each role a few `seeds`, or name labelled documents with --labelled",
        ));
    }
    let job = Job {
        settings,
        learner,
        corpus: material.corpus,
        run: Run::start(out, &[MODEL, PATTERNS], progress)?,
        progress,
    };
    let model = match labelled {
        Some(documents) if method == Method::Full => {
            if !known.is_empty() {
                progress.warn("with labelled documents, the method `full` does not use seeds or --patterns");
            }
            job.classifiers(&documents)?
        }
        documents => {
            known.extend(job.learner.autoslog(&documents.unwrap_or_default())?);
            job.patterns(method, without_repeats(known))?
        }
    };
    let lacking = (0..model.roles.len())
        .filter(|&role| model.is_rules() && model.rules.iter().all(|rule| rule.role != role));
    lacking.for_each(|role| {
        progress.warn(&format!(
            "the role {:?} has no pattern. Give it seeds, or label more documents",
            model.roles[role].name
        ))
    });
    job.run.write(MODEL, encode_model(&model))?;
    job.run.write_table(PATTERNS, |sink| pattern_table(&model.roles, &model.rules, sink))?;
    job.run.finish(material.corpus)?;
    progress.note(&format!(
        "wrote a model with {} to {}",
        counted(model.rules.len() as u64, "pattern"),
        out.display()
    ));
    pattern_table(&model.roles, &model.rules, sink)
}

fn without_repeats(mut rules: Vec<Rule>) -> Vec<Rule> {
    let mut seen = std::collections::BTreeSet::new();
    rules.retain(|rule| seen.insert((rule.role, rule.pattern.clone())));
    rules
}

struct Job<'a> {
    settings: &'a Settings,
    learner: Learner<'a>,
    corpus: Option<&'a Corpus>,
    run: Run<'a>,
    progress: &'a dyn Progress,
}

impl Job<'_> {
    fn classifiers(&self, documents: &[Labelled]) -> Result<Model> {
        let background = match self.corpus {
            Some(corpus) => {
                self.run.timed("Reading the index", || background_texts(corpus, &self.settings.web))?
            }
            None => Vec::new(),
        };
        let (model, scores) = self
            .run
            .timed("Training classifiers", || self.learner.classify(documents, &background, self.progress))?;
        for (index, role) in model.roles.iter().enumerate() {
            let figures = scores.mean(&[index]);
            self.progress.note(&format!(
                "{}: precision {:.2}, recall {:.2} by head noun, cross-validated",
                role.name, figures.precision, figures.recall
            ));
        }
        Ok(model)
    }

    fn patterns(&self, method: Method, known: Vec<Rule>) -> Result<Model> {
        let Settings { roles, web, min_probability, .. } = self.settings;
        if method == Method::Baseline {
            return Ok(Model::of_rules(self.settings, known));
        }
        let corpus = self.corpus.ok_or_else(|| {
            Error::input("new patterns are learned from an index, and there is none. Name one with --index, or use --method baseline")
        })?;
        let texts = self.run.timed("Retrieving documents", || domain_texts(corpus, web, &known))?;
        let survey = self.run.timed("Parsing documents", || self.learner.survey(&known, &texts))?;
        let (documents, patterns) =
            (counted(texts.len() as u64, "document"), counted(survey.patterns() as u64, "pattern"));
        self.progress.note(&format!("read {documents} of the index, with {patterns}"));
        let mut rules = survey.known();
        for rule in rules.iter().filter(|rule| rule.origin == Origin::Given && rule.extractions == 0) {
            self.progress.warn(&format!(
                "the pattern {:?} extracts no {} from those documents. Check its wording, and the role's classes",
                rule.pattern, roles[rule.role].name
            ));
        }
        rules.extend(top(
            &if method == Method::Paper { survey.by_affinity() } else { survey.by_agreement() },
            web.patterns,
        ));
        let mut model = Model::of_rules(self.settings, rules);
        if method == Method::Full {
            model.min_probability = *min_probability;
        }
        Ok(model)
    }
}
