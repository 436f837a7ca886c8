//! `events learn`: from a domain's settings to a model.

use std::path::Path;

use super::files::read_patterns;
use super::saved::{FILES, write_model};
use crate::events::{
    Labelled, Learner, Method, Model, Origin, Rule, Settings, background_texts, domain_texts, top,
};
use crate::jobs::counted;
use crate::jobs::experiment::Run;
use crate::progress::{Amount, Progress};
use crate::query::Corpus;
use crate::{Error, Result};

/// What is learned from, beside the roles' seeds.
#[derive(Clone, Copy, Default)]
pub struct Material<'a> {
    /// Documents with their fillers.
    pub labelled: &'a [Labelled],
    /// A file of patterns, which count as seeds.
    pub patterns: Option<&'a Path>,
    /// The web. `baseline` does not read it, and `full` with labelled documents can do without.
    pub corpus: Option<&'a Corpus>,
}

/// Learns a model of the roles in `settings`.
pub fn learn(
    settings: &Settings,
    method: Method,
    material: Material,
    progress: &dyn Progress,
) -> Result<Model> {
    Job::new(settings, material, progress)?.learn(method)
}

/// As [`learn`], and saves the model in `out`, which is checked before the work begins.
pub fn learn_into(
    out: &Path,
    settings: &Settings,
    method: Method,
    material: Material,
    progress: &dyn Progress,
) -> Result<Model> {
    let job = Job::new(settings, material, progress)?;
    let run = Run::start(out, &FILES, progress)?;
    let model = Job { run: Some(&run), ..job }.learn(method)?;
    write_model(&model, &run)?;
    run.finish(material.corpus)?;
    let patterns = counted(model.rules.len() as u64, "pattern");
    progress.note(&format!("wrote a model with {patterns} to {}", out.display()));
    Ok(model)
}

fn without_repeats(mut rules: Vec<Rule>) -> Vec<Rule> {
    let mut seen = std::collections::BTreeSet::new();
    rules.retain(|rule| seen.insert((rule.role, rule.pattern.clone())));
    rules
}

struct Job<'a> {
    settings: &'a Settings,
    learner: Learner<'a>,
    material: Material<'a>,
    seeds: Vec<Rule>,
    /// It records how long the stages take.
    run: Option<&'a Run<'a>>,
    progress: &'a dyn Progress,
}

impl<'a> Job<'a> {
    fn new(settings: &'a Settings, material: Material<'a>, progress: &'a dyn Progress) -> Result<Self> {
        let learner = Learner::new(settings)?;
        let mut seeds = learner.seeds()?;
        if let Some(path) = material.patterns {
            seeds.extend(read_patterns(path, &settings.roles, learner.parser())?);
        }
        if seeds.is_empty() && material.labelled.is_empty() {
            return Err(Error::input(
                "there is nothing to learn from. Give each role a few `seeds`, or name labelled documents with --labelled",
            ));
        }
        if let Some(document) =
            material.labelled.iter().find(|document| document.key.len() != settings.roles.len())
        {
            return Err(Error::input(format!(
                "the key of the document {:?} needs one list for each role, even if that is empty",
                document.id
            )));
        }
        Ok(Self { settings, learner, material, seeds, run: None, progress })
    }

    fn learn(&self, method: Method) -> Result<Model> {
        let labelled = self.material.labelled;
        if method == Method::Full && !labelled.is_empty() {
            if !self.seeds.is_empty() {
                self.progress
                    .warn("with labelled documents, the method `full` does not use seeds or --patterns");
            }
            return self.classifiers(labelled);
        }
        let known = [self.seeds.clone(), self.learner.autoslog(labelled)?].concat();
        let model = self.patterns(method, without_repeats(known))?;
        for (index, role) in model.roles.iter().enumerate() {
            if model.rules.iter().all(|rule| rule.role != index) {
                self.progress.warn(&format!(
                    "the role {:?} has no pattern. Give it seeds, or label more documents",
                    role.name
                ));
            }
        }
        Ok(model)
    }

    fn stage<T>(&self, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.run {
            Some(run) => run.timed(name, work),
            None => {
                self.progress.stage(name, Amount::Unknown);
                self.progress.checkpoint().and_then(|()| work())
            }
        }
    }

    fn classifiers(&self, documents: &[Labelled]) -> Result<Model> {
        let background = match self.material.corpus {
            Some(corpus) => {
                self.stage("Reading the index", || background_texts(corpus, &self.settings.web))?
            }
            None => Vec::new(),
        };
        let (model, scores) = self
            .stage("Training classifiers", || self.learner.classify(documents, &background, self.progress))?;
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
        let corpus = self.material.corpus.ok_or_else(|| {
            Error::input("new patterns are learned from an index, and there is none. Name one with --index, or use --method baseline")
        })?;
        let texts = self.stage("Retrieving documents", || domain_texts(corpus, web, &known))?;
        let expansion = self.stage("Parsing documents", || self.learner.expand(&known, &texts))?;
        let (documents, patterns) =
            (counted(texts.len() as u64, "document"), counted(expansion.patterns() as u64, "pattern"));
        self.progress.note(&format!("read {documents} of the index, with {patterns}"));
        let mut rules = expansion.known();
        for rule in rules.iter().filter(|rule| rule.origin == Origin::Given && rule.extractions == 0) {
            self.progress.warn(&format!(
                "the pattern {:?} extracts no {} from those documents. Check its wording, and the role's classes",
                rule.pattern, roles[rule.role].name
            ));
        }
        rules.extend(top(
            &if method == Method::Paper { expansion.by_affinity() } else { expansion.by_agreement() },
            web.patterns,
        ));
        let mut model = Model::of_rules(self.settings, rules);
        if method == Method::Full {
            model.min_probability = *min_probability;
        }
        Ok(model)
    }
}
