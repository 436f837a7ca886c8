//! Counts and tables, as Python objects.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyDict, PyIterator, PyList, PyTuple};
use suchas::internal::{Cell, RowSink};

/// How often a phrase occurs. It unpacks, compares and hashes as the pair `(documents, occurrences)`.
#[pyclass(frozen, get_all, sequence, module = "suchas")]
pub struct Count {
    documents: u64,
    occurrences: u64,
}

#[pymethods]
impl Count {
    #[new]
    fn new(documents: u64, occurrences: u64) -> Self {
        Self { documents, occurrences }
    }

    #[pyo3(name = "__getnewargs__")]
    fn pair<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (self.documents, self.occurrences).into_pyobject(py)
    }

    fn __len__(&self) -> usize {
        2
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.pair(key.py())?.as_any().get_item(key)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.pair(py)?.try_iter()
    }

    fn __eq__(&self, other: &Bound<PyAny>) -> PyResult<bool> {
        self.pair(other.py())?.eq(other)
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        self.pair(py)?.hash()
    }

    fn __repr__(&self) -> String {
        format!("Count(documents={}, occurrences={})", self.documents, self.occurrences)
    }
}

/// Most counts are small, and those are shared as Python's small integers are. Making an object, and the garbage
/// collector's visits to it, would take a third of the time of a count.
pub fn count(py: Python, suchas::Count { documents, occurrences }: suchas::Count) -> PyResult<Bound<Count>> {
    const SMALL: u64 = 32;
    static SHARED: PyOnceLock<Vec<Py<Count>>> = PyOnceLock::new();
    if documents.max(occurrences) >= SMALL {
        return Bound::new(py, Count::new(documents, occurrences));
    }
    let all = || (0..SMALL * SMALL).map(|both| Py::new(py, Count::new(both / SMALL, both % SMALL))).collect();
    Ok(SHARED.get_or_try_init(py, all)?[(documents * SMALL + occurrences) as usize].bind(py).clone())
}

/// A record array with the fields of a [`Count`].
pub fn counts<'py>(py: Python<'py>, counts: &[suchas::Count]) -> PyResult<Bound<'py, PyAny>> {
    let fields = [("documents", "i8"), ("occurrences", "i8")];
    let records = array(py, counts, fields, |count| [count.documents, count.occurrences])?;
    records.call_method1("view", (py.import("numpy")?.getattr("recarray")?,))
}

/// A NumPy array of `items`, each of which is `bits` in the layout of `dtype`.
fn array<'py, T, const N: usize>(
    py: Python<'py>,
    items: &[T],
    dtype: impl IntoPyObject<'py>,
    bits: impl Fn(&T) -> [u64; N],
) -> PyResult<Bound<'py, PyAny>> {
    let buffer = PyByteArray::new_with(py, items.len() * N * 8, |bytes| {
        let places = bytes.as_chunks_mut().0.as_chunks_mut().0;
        places.iter_mut().zip(items).for_each(|(place, item)| *place = bits(item).map(u64::to_ne_bytes));
        Ok(())
    })?;
    py.import("numpy")?.call_method1("frombuffer", (buffer, dtype))
}

/// A table by columns, which becomes a dict of lists of strings and of NumPy arrays.
#[derive(Default)]
pub struct Columns(Vec<(String, Column)>);

enum Column {
    /// So many cells with no value.
    Blank(usize),
    Texts(Vec<Option<String>>),
    Integers(Vec<u64>),
    /// As in pandas, NaN is no value, and integers among which one is missing become floats.
    Floats(Vec<f64>),
}

/// Columns that are arrays even in a table with no rows.
const COUNTED: [&str; 2] = ["documents", "occurrences"];

impl Column {
    fn push(&mut self, cell: Cell) {
        match (&mut *self, cell) {
            (Self::Blank(blanks), Cell::Empty) => return *blanks += 1,
            (Self::Texts(texts), Cell::Empty) => return texts.push(None),
            (Self::Texts(texts), _) => return texts.push(Some(cell.to_string())),
            (Self::Integers(numbers), Cell::Integer(number)) => return numbers.push(number),
            (Self::Floats(numbers), _) => return numbers.push(cell.to_string().parse().unwrap_or(f64::NAN)),
            (Self::Blank(blanks), Cell::Text(_)) => *self = Self::Texts(vec![None; *blanks]),
            (Self::Blank(0), Cell::Integer(_)) => *self = Self::Integers(Vec::new()),
            (Self::Blank(blanks), _) => *self = Self::Floats(vec![f64::NAN; *blanks]),
            (Self::Integers(numbers), _) => *self = Self::Floats(numbers.iter().map(|&n| n as f64).collect()),
        }
        self.push(cell);
    }
}

impl Columns {
    /// With a column of `texts` before the others.
    pub fn after(mut self, name: &str, texts: Vec<Option<String>>) -> Self {
        self.0.insert(0, (name.to_owned(), Column::Texts(texts)));
        self
    }
}

impl RowSink for Columns {
    fn columns(&mut self, names: &[&str]) -> suchas::Result<()> {
        let empty =
            |name| if COUNTED.contains(name) { Column::Integers(Vec::new()) } else { Column::Blank(0) };
        self.0 = names.iter().map(|name| (name.to_string(), empty(name))).collect();
        Ok(())
    }

    fn row(&mut self, cells: &[Cell]) -> suchas::Result<()> {
        self.0.iter_mut().zip(cells).for_each(|((_, column), &cell)| column.push(cell));
        Ok(())
    }
}

impl<'py> IntoPyObject<'py> for Columns {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let table = PyDict::new(py);
        for (name, column) in self.0 {
            let values = match column {
                Column::Blank(blanks) => PyList::new(py, vec![None::<u8>; blanks])?.into_any(),
                Column::Texts(texts) => PyList::new(py, texts)?.into_any(),
                Column::Integers(numbers) => array(py, &numbers, "i8", |&number| [number])?,
                Column::Floats(numbers) => array(py, &numbers, "f8", |number| [number.to_bits()])?,
            };
            table.set_item(name, values)?;
            py.check_signals()?;
        }
        Ok(table)
    }
}
