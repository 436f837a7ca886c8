//! Python's arguments, as the library takes them.

use clap::ValueEnum;
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use suchas::Filter;

/// One value, or an iterable of them. A string is one value.
pub struct Many<T>(pub Vec<T>);

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Many<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let one = |item: &Bound<'py, PyAny>| item.extract().map_err(Into::into);
        let is_text = object.is_instance_of::<PyString>() || object.is_instance_of::<PyBytes>();
        let items = if is_text { None } else { object.try_iter().ok() };
        let Some(items) = items else { return Ok(Self(vec![one(&object)?])) };
        let mut values = Vec::with_capacity(object.len().unwrap_or(0));
        for item in items {
            values.push(one(&item?)?);
            if values.len().is_multiple_of(1 << 16) {
                object.py().check_signals()?;
            }
        }
        Ok(Self(values))
    }
}

/// A value that the command line takes by name.
#[derive(Default)]
pub struct Choice<T>(pub T);

impl<T: ValueEnum> FromPyObject<'_, '_> for Choice<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let name: &str = object.extract()?;
        T::from_str(name, false).map(Self).map_err(|_| {
            let values = T::value_variants().iter().filter_map(T::to_possible_value);
            let names: Vec<_> = values.map(|value| format!("'{}'", value.get_name())).collect();
            PyValueError::new_err(format!("'{name}' is not one of {}", names.join(", ")))
        })
    }
}

/// A number of bytes, or a string such as "2GB".
pub struct Size(pub u64);

impl FromPyObject<'_, '_> for Size {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let Ok(text) = object.extract::<&str>() else { return object.extract().map(Self) };
        let refuse = |_| PyValueError::new_err(format!("'{text}' is not a size. Give one such as '2GB'"));
        text.parse().map(|size: bytesize::ByteSize| Self(size.as_u64())).map_err(refuse)
    }
}

/// The keywords `match`, `site` and `source`.
pub fn filter(
    matching: Choice<suchas::Match>,
    site: Option<Many<String>>,
    source: Option<Many<std::path::PathBuf>>,
) -> Filter {
    let sources =
        source.unwrap_or_default().0.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    Filter { matching: matching.0, sites: site.unwrap_or_default().0, sources }
}
