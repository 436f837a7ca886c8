//! The arguments and results of `Index.extract` and `Index.run`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use suchas::internal::{jobs, read_names};
use suchas::{Class, Findings};

use crate::arguments::Many;
use crate::job::exception;
use crate::results::Columns;

/// A value for each of some names.
pub type Mapping<'py> = BTreeMap<String, Bound<'py, PyAny>>;

/// Classes as they are typed, with the keywords `seeds` and `reject`. If none is typed, each key of `seeds` names one.
pub fn classes(
    typed: Option<Many<String>>,
    seeds: Option<Mapping>,
    reject: Option<Mapping>,
) -> PyResult<Vec<Class>> {
    let classes: Result<Vec<Class>, _> = match typed {
        Some(typed) => typed.0.iter().map(|class| class.parse()).collect(),
        None => seeds.iter().flatten().map(|(name, _)| Class::unlabelled(name)).collect(),
    };
    let mut classes = classes.map_err(exception)?;
    if classes.is_empty() {
        return Err(PyValueError::new_err("classes is empty. Name some, such as 'city'"));
    }
    for (label, value) in seeds.into_iter().flatten() {
        called(&mut classes, &label)?.seeds.extend(names(&value)?);
    }
    for (label, value) in reject.into_iter().flatten() {
        called(&mut classes, &label)?.rejects.extend(names(&value)?);
    }
    Ok(classes)
}

fn called<'a>(classes: &'a mut [Class], label: &str) -> PyResult<&'a mut Class> {
    let class = classes.iter_mut().find(|class| class.is_called(label));
    class.ok_or_else(|| {
        PyValueError::new_err(format!("'{label}' has seeds or rejects, but is not among the classes"))
    })
}

/// The names in a list, or in the file at a path.
fn names(value: &Bound<PyAny>) -> PyResult<Vec<String>> {
    match value.extract::<PathBuf>() {
        Ok(path) => read_names(&path).map_err(exception),
        Err(_) => Ok(value.extract::<Many<String>>()?.0),
    }
}

/// The keywords `random_seed` and `set`, as `KEY=VALUE`.
pub fn overrides(random_seed: Option<u64>, set: Option<Mapping>) -> PyResult<Vec<String>> {
    let setting = |(key, value): (String, Bound<PyAny>)| {
        Ok(format!("{key}={}", value.py().import("suchas._support")?.call_method1("to_toml", (value,))?))
    };
    let seed = random_seed.map(|seed| Ok(format!("random_seed={seed}")));
    seed.into_iter().chain(set.into_iter().flatten().map(setting)).collect()
}

/// All the lists, one after the other, with a column for their classes.
pub fn lists(classes: &[Class], findings: Vec<Findings>) -> suchas::Result<Columns> {
    let (mut names, mut instances, mut columns) = (Vec::new(), Vec::new(), Columns::default());
    for (class, found) in classes.iter().zip(findings) {
        instances.extend(found.instances);
        names.resize(instances.len(), Some(class.name().to_owned()));
    }
    jobs::list(&instances, &mut columns)?;
    Ok(columns.after("class", names))
}
