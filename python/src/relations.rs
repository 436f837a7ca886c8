//! The arguments of `Index.relate`.

use std::path::PathBuf;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use suchas::internal::{jobs, read_names_with_aliases};
use suchas::{End, Relation};

use crate::arguments::Many;
use crate::job::exception;

/// The keywords that describe a relation.
pub struct Keywords<'py> {
    pub of: Option<String>,
    pub value: Option<String>,
    pub subjects: Option<Bound<'py, PyAny>>,
    pub seeds: Option<Bound<'py, PyAny>>,
    pub reject: Option<Bound<'py, PyAny>>,
    pub patterns: Option<Many<String>>,
}

impl Keywords<'_> {
    /// The relation with this `label`.
    pub fn relation(self, label: &str) -> PyResult<Relation> {
        let mut relation: Relation = label.parse().map_err(exception)?;
        relation.of = self.of.unwrap_or_default().parse().map_err(exception)?;
        relation.value = self.value.unwrap_or_default().parse().map_err(exception)?;
        for pattern in self.patterns.into_iter().flat_map(|patterns| patterns.0) {
            relation.patterns.push(pattern.parse().map_err(exception)?);
        }
        (relation.seeds, relation.rejects) = (pairs(self.seeds, &relation)?, pairs(self.reject, &relation)?);
        if let Some(subjects) = self.subjects {
            relation.of = End::Names(match subjects.extract::<PathBuf>() {
                Ok(path) => read_names_with_aliases(&path).map_err(exception)?,
                Err(_) => subjects.extract::<Many<String>>()?.0.into_iter().map(|name| vec![name]).collect(),
            });
        }
        Ok(relation)
    }
}

/// The pairs in a list or a dict, or in the file at a path. An object may be a number.
fn pairs(given: Option<Bound<PyAny>>, relation: &Relation) -> PyResult<Vec<[String; 2]>> {
    let Some(given) = given else { return Ok(Vec::new()) };
    if let Ok(path) = given.extract::<PathBuf>() {
        return jobs::read_given_pairs(&path, relation).map_err(exception);
    }
    let items = if given.hasattr("items")? { given.call_method0("items")? } else { given };
    let pair = |item: PyResult<Bound<PyAny>>| {
        let item = item?;
        match item.extract::<Vec<Bound<PyAny>>>().as_deref() {
            Ok([subject, object]) => Ok([subject.str()?.to_string(), object.str()?.to_string()]),
            _ => Err(PyTypeError::new_err(format!(
                "{} is not a pair of a subject and an object",
                item.repr()?
            ))),
        }
    };
    items.try_iter()?.map(pair).collect()
}
