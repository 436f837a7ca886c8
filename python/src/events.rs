//! The class `suchas.EventModel`, and `suchas.learn_events`.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use suchas::internal::jobs::{self, ExperimentFile};
use suchas::{EventExtractor, EventMethod, EventSettings, Labelled, Material, Progress, ReadOptions, Role};

use crate::arguments::{Choice, Many};
use crate::experiments::{Mapping, overrides};
use crate::index::Index;
use crate::job::Job;
use crate::results::Columns;

/// A model of event roles, with all that it needs to extract. Threads can share it, and it can be pickled.
#[pyclass(frozen, module = "suchas")]
pub struct EventModel {
    extractor: Arc<EventExtractor>,
    threads: Option<NonZeroU16>,
}

/// The path of a file, or its content as Python objects.
#[derive(FromPyObject)]
pub enum Source<'py> {
    File(PathBuf),
    Objects(Bound<'py, PyAny>),
}

/// Labelled documents as JSON Lines, before the roles are known.
enum Labels {
    File(PathBuf),
    Lines(String),
}

impl Labels {
    fn new(source: Source) -> PyResult<Self> {
        let documents = match source {
            Source::File(path) => return Ok(Self::File(path)),
            Source::Objects(documents) => documents,
        };
        let json = documents.py().import("json")?;
        let lines = documents.try_iter()?.map(|document| json.call_method1("dumps", (document?,))?.extract());
        Ok(Self::Lines(lines.collect::<PyResult<Vec<String>>>()?.join("\n")))
    }

    fn read(&self, roles: &[Role], progress: &dyn Progress) -> suchas::Result<Vec<Labelled>> {
        match self {
            Self::File(path) => suchas::read_labelled(path, roles, progress),
            Self::Lines(lines) => jobs::parse_labelled(Path::new("labelled"), lines, roles, progress),
        }
    }
}

/// Learn a model of a domain's roles, from its seeds or from `labelled` documents, with `index` as the web.
///
/// `domain` is the path of a TOML file or a dict of its keys. `labelled` is the path of JSON Lines, or their dicts.
#[pyfunction]
#[pyo3(
    signature = (domain, index = None, *, labelled = None, patterns = None, method = Choice::default(), set = None, threads = None),
    text_signature = "(domain, index=None, *, labelled=None, patterns=None, method='full', set=None, threads=None)"
)]
#[expect(clippy::too_many_arguments, reason = "they are keyword arguments")]
pub fn learn_events(
    py: Python,
    domain: Source,
    index: Option<PyRef<Index>>,
    labelled: Option<Source>,
    patterns: Option<PathBuf>,
    method: Choice<EventMethod>,
    set: Option<Mapping>,
    threads: Option<NonZeroU16>,
) -> PyResult<EventModel> {
    let (path, keys) = match domain {
        Source::File(path) => (Some(path), None),
        Source::Objects(keys) => (None, Some(keys.extract()?)),
    };
    let typed = [overrides(None, keys)?, overrides(None, set)?].concat();
    let labels = labelled.map(Labels::new).transpose()?;
    let threads = threads.or(index.as_ref().and_then(|index| index.threads));
    let corpus = index.map(|index| index.corpus.clone());
    EventModel::make(py, threads, move |progress| {
        let file = match path {
            Some(path) => ExperimentFile::read(&path, None, &typed)?,
            None => ExperimentFile::new(Path::new("domain"), "", &typed)?,
        };
        let settings: EventSettings = file.keys()?.rest()?;
        let labelled = labels.map(|labels| labels.read(&settings.roles, progress)).transpose()?;
        let material = Material {
            labelled: labelled.as_deref().unwrap_or_default(),
            patterns: patterns.as_deref(),
            corpus: corpus.as_ref(),
        };
        suchas::learn_events(&settings, method.0, material, progress)
    })
}

impl EventModel {
    fn make(
        py: Python,
        threads: Option<NonZeroU16>,
        model: impl FnOnce(&dyn Progress) -> suchas::Result<suchas::EventModel> + Send + 'static,
    ) -> PyResult<Self> {
        let extractor = Job::reading(threads).run(py, |progress| EventExtractor::new(model(progress)?))?;
        Ok(Self { extractor: Arc::new(extractor), threads })
    }

    fn table(
        &self,
        py: Python,
        fill: impl FnOnce(&EventExtractor, &mut Columns, &dyn Progress) -> suchas::Result<()> + Send + 'static,
    ) -> PyResult<Columns> {
        let extractor = self.extractor.clone();
        Job::reading(self.threads).run(py, move |progress| {
            let mut columns = Columns::default();
            fill(&extractor, &mut columns, progress).map(|()| columns)
        })
    }
}

#[pymethods]
impl EventModel {
    #[new]
    #[pyo3(signature = (path, *, min_probability = None, wordnet = None, threads = None))]
    fn open(
        py: Python,
        path: PathBuf,
        min_probability: Option<f64>,
        wordnet: Option<PathBuf>,
        threads: Option<NonZeroU16>,
    ) -> PyResult<Self> {
        Self::make(py, threads, move |_| {
            let mut model = suchas::EventModel::open(path, wordnet.as_deref())?;
            model.min_probability = min_probability.unwrap_or(model.min_probability);
            Ok(model)
        })
    }

    /// Write the model in the folder `path`, as `suchas events learn` does.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let extractor = self.extractor.clone();
        Job::writing(self.threads).run(py, move |_| extractor.model().save(path))
    }

    /// The table of its patterns.
    fn patterns(&self, py: Python) -> PyResult<Columns> {
        self.table(py, |extractor, sink, _| {
            jobs::pattern_table(&extractor.model().roles, &extractor.model().rules, sink)
        })
    }

    /// List the fillers in one text or in many. A text's `id` is its number, counting from 1.
    fn extract(&self, py: Python, texts: Many<String>) -> PyResult<Columns> {
        self.table(py, move |extractor, sink, progress| {
            jobs::extract_texts(extractor, &texts.0, sink, progress)
        })
    }

    /// List the fillers in files and folders, in any format that `build` reads.
    #[pyo3(signature = (paths, *, text_field = None, url_field = None))]
    fn extract_files(
        &self,
        py: Python,
        paths: Many<PathBuf>,
        text_field: Option<String>,
        url_field: Option<String>,
    ) -> PyResult<Columns> {
        if paths.0.is_empty() {
            return Err(PyValueError::new_err("paths is empty. Name some files or folders"));
        }
        let options = ReadOptions { text_field, url_field, ..ReadOptions::default() };
        self.table(py, move |extractor, sink, progress| {
            jobs::extract_files(extractor, &paths.0, &options, sink, progress).map(drop)
        })
    }

    /// List the fillers in the documents of `index` that match `query`. If it has a cluster, the workers do that.
    fn extract_matching(&self, py: Python, index: PyRef<Index>, query: String) -> PyResult<Columns> {
        let corpus = index.corpus.clone();
        self.table(py, move |extractor, sink, progress| {
            jobs::extract_matching(extractor, &corpus, &query, sink, progress)
        })
    }

    #[staticmethod]
    fn _unpickle(py: Python, bytes: Vec<u8>, threads: Option<NonZeroU16>) -> PyResult<Self> {
        Self::make(py, threads, move |_| jobs::decode_model(&bytes, Path::new("the pickled model")))
    }

    /// A pickle holds the model and the path of WordNet.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let arguments = (jobs::encode_model(self.extractor.model()), self.threads);
        (py.get_type::<Self>().getattr("_unpickle")?, arguments).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        let roles: Vec<&str> = self.extractor.model().roles.iter().map(|role| role.name.as_str()).collect();
        format!("<suchas.EventModel of {}>", roles.join(", "))
    }
}
