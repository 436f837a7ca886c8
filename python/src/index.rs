//! The class `suchas.Index`.

#![expect(clippy::too_many_arguments, reason = "they are keyword arguments")]

use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyFileNotFoundError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{IntoPyDict, PyDict, PyString};
use suchas::internal::jobs::{self, CountOptions, ExperimentFile, Info, Phrases, Plan};
use suchas::{
    Corpus, Engine, FillOptions, Grouping, HitOrder, LocateOptions, Match, Method, PhraseOptions,
    PhraseOrder, Progress, RelationMethod, RelationSettings, Settings, Wildcards,
};

use crate::arguments::{Choice, Many, filter};
use crate::cluster::Dask;
use crate::experiments::{self, Mapping};
use crate::job::{Job, exception};
use crate::relations::Keywords;
use crate::results::{self, Columns};

/// Up to so many searches, each of one phrase in one table, are quicker than starting threads.
const FEW_SEARCHES: usize = 128;
/// So are only phrases up to this length.
const SHORT_PHRASE: usize = 1000;

/// An index, as it was when it was opened. Threads can share it.
///
/// With a `dask.distributed` client, its workers answer for the tables and the shards.
#[pyclass(frozen, module = "suchas")]
pub struct Index {
    pub(crate) corpus: Corpus,
    pub(crate) threads: Option<NonZeroU16>,
    client: Option<Py<PyAny>>,
    is_sample: bool,
}

impl Index {
    pub fn open(
        py: Python,
        path: &Path,
        threads: Option<NonZeroU16>,
        client: Option<Bound<PyAny>>,
    ) -> PyResult<Self> {
        let folder = std::path::absolute(path)?;
        // Opening checks any file that has changed, which takes threads and time.
        let opened = Job::reading(threads).run(py, |_| Ok(Corpus::open(folder)))?;
        let mut corpus = opened.map_err(|error| match path.try_exists() {
            Ok(false) => PyFileNotFoundError::new_err(error.to_string()),
            _ => exception(error),
        })?;
        if let Some(client) = &client {
            let cluster = Dask::cluster(client, corpus.index())?;
            corpus = corpus.with_cluster(Arc::new(cluster));
        }
        Ok(Self { corpus, threads, client: client.map(Bound::unbind), is_sample: false })
    }

    fn read<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(Corpus, &dyn Progress) -> suchas::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let corpus = self.corpus.clone();
        Job::reading(self.threads).run(py, move |progress| work(corpus, progress))
    }

    fn table(
        &self,
        py: Python,
        fill: impl FnOnce(Corpus, &mut Columns, &dyn Progress) -> suchas::Result<()> + Send + 'static,
    ) -> PyResult<Columns> {
        self.read(py, move |corpus, progress| {
            let mut columns = Columns::default();
            fill(corpus, &mut columns, progress).map(|()| columns)
        })
    }

    fn is_quick(&self, phrases: &[impl AsRef<str>]) -> bool {
        self.client.is_none()
            && phrases.len() * self.corpus.index().tables().len() <= FEW_SEARCHES
            && phrases.iter().all(|phrase| phrase.as_ref().len() <= SHORT_PHRASE)
    }

    /// The library counts a single phrase on the calling thread.
    fn count_one(&self, phrase: &str) -> PyResult<suchas::Count> {
        Ok(self.corpus.count(&[phrase]).map_err(exception)?[0])
    }
}

fn phrases_of(texts: &[PyBackedStr]) -> Phrases<'_> {
    Phrases { texts: texts.iter().map(|text| &**text).collect(), ids: None }
}

#[pymethods]
impl Index {
    #[new]
    #[pyo3(signature = (path, *, threads = None, client = None))]
    fn new(
        py: Python,
        path: PathBuf,
        threads: Option<NonZeroU16>,
        client: Option<Bound<PyAny>>,
    ) -> PyResult<Self> {
        let index = Self::open(py, &path, threads, client)?;
        index.read(py, |corpus, progress| {
            jobs::warn_if_incomplete(&corpus.index().totals(), progress);
            Ok(())
        })?;
        Ok(index)
    }

    /// The small corpus that is built into the package, in a temporary index.
    #[staticmethod]
    fn sample(py: Python) -> PyResult<Self> {
        Ok(Self {
            corpus: Job::reading(None).run(py, |_| Corpus::sample())?,
            threads: None,
            client: None,
            is_sample: true,
        })
    }

    /// Count phrases exactly: the documents that hold each, and its occurrences.
    ///
    /// One string gives a `Count`, and an iterable a NumPy record array with the same two fields. With `by` or
    /// `ngrams` the result is a table.
    #[pyo3(
        signature = (phrases, *, r#match = Choice::default(), site = None, source = None, by = None, ngrams = None, engine = Choice::default()),
        text_signature = "($self, phrases, *, match='words', site=None, source=None, by=None, ngrams=None, engine='table')"
    )]
    fn count<'py>(
        &self,
        phrases: &Bound<'py, PyAny>,
        r#match: Choice<Match>,
        site: Option<Many<String>>,
        source: Option<Many<PathBuf>>,
        by: Option<Choice<Grouping>>,
        ngrams: Option<NonZeroUsize>,
        engine: Choice<Engine>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, filter) = (phrases.py(), filter(r#match, site, source));
        let is_plain = filter.is_open() && engine.0 == Engine::Table && by.is_none() && ngrams.is_none();
        let one = phrases.cast::<PyString>().ok().map(|phrase| phrase.to_str()).transpose()?;
        let as_one = |count| results::count(py, count).map(Bound::into_any);
        if let Some(phrase) = one.filter(|phrase| is_plain && self.is_quick(&[phrase])) {
            return as_one(py.detach(|| self.count_one(phrase))?);
        }
        let Many::<PyBackedStr>(texts) = phrases.extract()?;
        if by.is_some() || ngrams.is_some() {
            let options = CountOptions { filter, by: by.map(|by| by.0), ngrams };
            let table = self.table(py, move |corpus, sink, progress| {
                jobs::count(&corpus.with_engine(engine.0), &phrases_of(&texts), &options, sink, progress)
            });
            return table?.into_bound_py_any(py);
        }
        let counts = if is_plain && self.is_quick(&texts) {
            py.detach(|| texts.iter().map(|text| self.count_one(text)).collect::<PyResult<_>>())?
        } else {
            // The strings come back, since letting go of them needs the GIL.
            let counted = self.read(py, move |corpus, progress| {
                Ok((jobs::counts(&corpus.with_engine(engine.0), &texts, &filter, progress)?, texts))
            });
            counted?.0
        };
        if one.is_some() { as_one(counts[0]) } else { results::counts(py, &counts) }
    }

    /// Count every pattern with every instance in its slot, `<X>`. The table has the cells that are not zero.
    #[pyo3(
        signature = (patterns, instances, *, r#match = Choice::default(), site = None, source = None, engine = Choice::default()),
        text_signature = "($self, patterns, instances, *, match='words', site=None, source=None, engine='table')"
    )]
    fn grid(
        &self,
        py: Python,
        patterns: Many<String>,
        instances: Many<String>,
        r#match: Choice<Match>,
        site: Option<Many<String>>,
        source: Option<Many<PathBuf>>,
        engine: Choice<Engine>,
    ) -> PyResult<Columns> {
        let filter = filter(r#match, site, source);
        self.table(py, move |corpus, sink, progress| {
            let patterns: Vec<_> =
                patterns.0.iter().map(|pattern| pattern.parse()).collect::<Result<_, _>>()?;
            jobs::grid(&corpus.with_engine(engine.0), &patterns, &instances.0, &filter, sink, progress)
        })
    }

    /// List what stands in the slot of a pattern, commonest first.
    #[pyo3(
        signature = (pattern, *, words = None, limit = None, r#match = Choice::default(), site = None, source = None),
        text_signature = "($self, pattern, *, words=None, limit=None, match='words', site=None, source=None)"
    )]
    fn fill(
        &self,
        py: Python,
        pattern: String,
        words: Option<NonZeroU32>,
        limit: Option<usize>,
        r#match: Choice<Match>,
        site: Option<Many<String>>,
        source: Option<Many<PathBuf>>,
    ) -> PyResult<Columns> {
        let options = FillOptions { filter: filter(r#match, site, source), words };
        self.table(py, move |corpus, sink, progress| {
            jobs::fill(&corpus, &pattern.parse()?, &options, limit, sink, progress)
        })
    }

    /// List the phrases that fit a pattern with wildcards, commonest first. `words=N` stands for a pattern of N stars.
    #[pyo3(
        signature = (pattern = None, *, words = None, limit = None, sort = Choice::default(), r#match = Choice::default(), site = None, source = None),
        text_signature = "($self, pattern=None, *, words=None, limit=None, sort='documents', match='words', site=None, source=None)"
    )]
    fn phrases(
        &self,
        py: Python,
        pattern: Option<String>,
        words: Option<NonZeroUsize>,
        limit: Option<NonZeroUsize>,
        sort: Choice<PhraseOrder>,
        r#match: Choice<Match>,
        site: Option<Many<String>>,
        source: Option<Many<PathBuf>>,
    ) -> PyResult<Columns> {
        let pattern = match (pattern, words) {
            (Some(pattern), None) => pattern.parse().map_err(exception)?,
            (None, Some(words)) => Wildcards::any(words.get()).map_err(exception)?,
            _ => return Err(PyValueError::new_err("give either a pattern or a number of words")),
        };
        let options = PhraseOptions {
            filter: filter(r#match, site, source),
            order: sort.0,
            ..PhraseOptions::default()
        };
        self.table(py, move |corpus, sink, progress| {
            jobs::wildcard_phrases(&corpus, &pattern, options, limit.map(NonZeroUsize::get), sink, progress)
        })
    }

    /// List the longest stretches of passages that the corpus has. A passage's `id` is its number, counting from 1.
    #[pyo3(
        signature = (passages, *, min_words = NonZeroUsize::new(8).unwrap()),
        text_signature = "($self, passages, *, min_words=8)"
    )]
    fn overlap(&self, py: Python, passages: Many<PyBackedStr>, min_words: NonZeroUsize) -> PyResult<Columns> {
        self.table(py, move |corpus, sink, progress| {
            jobs::overlap(&corpus, &phrases_of(&passages.0), min_words, sink, progress)
        })
    }

    /// List every hit of phrases, or a random sample of `limit` for each, with `context` words on either side.
    #[pyo3(
        signature = (phrases, *, wildcards = false, context = LocateOptions::default().context, sort = Choice::default(), limit = None, random_seed = 0, r#match = Choice::default(), site = None, source = None),
        text_signature = "($self, phrases, *, wildcards=False, context=8, sort='source', limit=None, random_seed=0, match='words', site=None, source=None)"
    )]
    fn locate(
        &self,
        py: Python,
        phrases: Many<PyBackedStr>,
        wildcards: bool,
        context: usize,
        sort: Choice<HitOrder>,
        limit: Option<NonZeroUsize>,
        random_seed: u64,
        r#match: Choice<Match>,
        site: Option<Many<String>>,
        source: Option<Many<PathBuf>>,
    ) -> PyResult<Columns> {
        let (filter, limit) = (filter(r#match, site, source), limit.map(NonZeroUsize::get));
        let options = LocateOptions { filter, context, order: sort.0, limit, random_seed };
        self.table(py, move |corpus, sink, progress| {
            jobs::locate(&corpus, &phrases_of(&phrases.0), wildcards, &options, sink, progress)
        })
    }

    /// Find the documents that best match a query, each with its best passage.
    #[pyo3(
        signature = (query, *, limit = NonZeroUsize::new(10).unwrap()),
        text_signature = "($self, query, *, limit=10)"
    )]
    fn search(&self, py: Python, query: String, limit: NonZeroUsize) -> PyResult<Columns> {
        self.table(py, move |corpus, sink, progress| {
            jobs::search(&corpus, &query, limit.get(), sink, progress)
        })
    }

    /// List the instances of classes, such as "city" or "film/movie", and write them with a report in `out`.
    ///
    /// `seeds` and `reject` map a class to a list of names, or to the path of a file of them. `set` maps any key
    /// of an experiment file to its value. With no `classes`, each key of `seeds` names one. The table holds all the lists, each best first.
    #[pyo3(
        signature = (classes = None, out = None, *, method = None, seeds = None, reject = None, min_probability = Settings::default().min_probability, budget = None, random_seed = None, set = None, engine = Choice::default()),
        text_signature = "($self, classes=None, out=None, *, method=None, seeds=None, reject=None, min_probability=0.5, budget=None, random_seed=None, set=None, engine='table')"
    )]
    fn extract(
        &self,
        py: Python,
        classes: Option<Many<String>>,
        out: Option<PathBuf>,
        method: Option<Choice<Method>>,
        seeds: Option<Mapping>,
        reject: Option<Mapping>,
        min_probability: f64,
        budget: Option<u64>,
        random_seed: Option<u64>,
        set: Option<Mapping>,
        engine: Choice<Engine>,
    ) -> PyResult<Columns> {
        let settings =
            Settings { method: method.unwrap_or_default().0, min_probability, budget, ..Settings::default() };
        let plan =
            Plan { classes: experiments::classes(classes, seeds, reject)?, settings, sample: self.is_sample };
        let plan = plan.with(&experiments::overrides(random_seed, set)?).map_err(exception)?;
        let (corpus, out) =
            (self.corpus.clone().with_engine(engine.0), out.unwrap_or_else(|| plan.default_folder()));
        Job::writing(self.threads).run(py, move |progress| {
            let findings = jobs::extract(&corpus, &plan, &out, &mut Columns::default(), progress)?;
            experiments::lists(&plan.classes, findings)
        })
    }

    /// List the pairs in a relation, write the table with its patterns and a report in `out`, and return it.
    #[pyo3(
        signature = (label, out = None, *, of = None, value = None, subjects = None, seeds = None, reject = None, patterns = None, method = None, min_probability = RelationSettings::default().min_probability, random_seed = None, set = None),
        text_signature = "($self, label, out=None, *, of=None, value=None, subjects=None, seeds=None, reject=None, patterns=None, method=None, min_probability=0.5, random_seed=None, set=None)"
    )]
    fn relate<'py>(
        &self,
        py: Python<'py>,
        label: &str,
        out: Option<PathBuf>,
        of: Option<String>,
        value: Option<String>,
        subjects: Option<Bound<'py, PyAny>>,
        seeds: Option<Bound<'py, PyAny>>,
        reject: Option<Bound<'py, PyAny>>,
        patterns: Option<Many<String>>,
        method: Option<Choice<RelationMethod>>,
        min_probability: f64,
        random_seed: Option<u64>,
        set: Option<Mapping>,
    ) -> PyResult<Columns> {
        let relation = Keywords { of, value, subjects, seeds, reject, patterns }.relation(label)?;
        let settings = RelationSettings {
            method: method.unwrap_or_default().0,
            min_probability,
            ..RelationSettings::default()
        };
        let plan = jobs::RelationPlan { relation, settings, sample: self.is_sample };
        let plan = plan.with(&experiments::overrides(random_seed, set)?).map_err(exception)?;
        let (corpus, out) = (self.corpus.clone(), out.unwrap_or_else(|| plan.default_folder()));
        Job::writing(self.threads).run(py, move |progress| {
            let (facts, mut table) =
                (jobs::relate(&corpus, &plan, &out, &mut Columns::default(), progress)?, Columns::default());
            jobs::pairs(&facts.pairs, &mut table).map(|()| table)
        })
    }

    /// Run an experiment file, write its tables and its report in `out`, and return its main table.
    #[pyo3(
        signature = (experiment, out = None, *, data = None, random_seed = None, set = None, engine = Choice::default()),
        text_signature = "($self, experiment, out=None, *, data=None, random_seed=None, set=None, engine='table')"
    )]
    fn run(
        &self,
        py: Python,
        experiment: PathBuf,
        out: Option<PathBuf>,
        data: Option<PathBuf>,
        random_seed: Option<u64>,
        set: Option<Mapping>,
        engine: Choice<Engine>,
    ) -> PyResult<Columns> {
        let (corpus, overrides) = (self.corpus.clone(), experiments::overrides(random_seed, set)?);
        Job::writing(self.threads).run(py, move |progress| {
            let file = ExperimentFile::read(&experiment, data.as_deref(), &overrides)?;
            let (out, mut table) = (out.unwrap_or_else(|| file.default_folder()), Columns::default());
            jobs::run(&file, || Ok(corpus), engine.0, &out, &mut table, progress).map(|_| table)
        })
    }

    /// What the index holds, and what was lost on the way in.
    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let info = self.read(py, |corpus, _| {
            Ok(serde_json::json!(Info::with_duplicates(corpus.index())?).to_string())
        })?;
        py.import("json")?.call_method1("loads", (info,))
    }

    /// The index's folder.
    #[getter]
    fn path(&self) -> &Path {
        self.corpus.index().folder()
    }

    /// A pickle holds the path, so that another process can open the same index.
    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<((&Path,), Bound<'py, PyDict>)> {
        let keywords =
            [("threads", self.threads.into_py_any(py)?), ("client", self.client.as_ref().into_py_any(py)?)];
        Ok(((self.path(),), keywords.into_py_dict(py)?))
    }

    fn __repr__(&self) -> String {
        let totals = self.corpus.index().totals();
        format!("<suchas.Index {:?}: {} documents, {} words>", self.path(), totals.documents, totals.words)
    }
}
