//! Tables, apart from how they are shown.

use std::fmt;

use crate::Result;

/// One value in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Text, which stays text wherever it is shown.
    Text(&'a str),
    /// A count.
    Integer(u64),
    /// A number, and how many decimals of it are shown.
    Decimal(f64, usize),
    /// No value.
    Empty,
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(text),
            Self::Integer(number) => write!(formatter, "{number}"),
            Self::Decimal(number, decimals) => write!(formatter, "{number:.decimals$}"),
            Self::Empty => Ok(()),
        }
    }
}

/// Given a row's number, calls back with its cells.
pub type RowSource<'a> = &'a (dyn Fn(usize, &mut dyn FnMut(&[Cell])) + Sync);

/// Takes one table: its columns, and then its rows.
pub trait RowSink {
    /// Names the columns, once, before any row.
    fn columns(&mut self, names: &[&str]) -> Result<()>;

    /// Adds a row, with a cell for each column.
    fn row(&mut self, cells: &[Cell]) -> Result<()>;

    /// Adds `count` rows, which a sink may fetch on several threads.
    fn rows(&mut self, count: usize, source: RowSource) -> Result<()> {
        one_by_one(self, count, source)
    }

    /// Whether a person reads the table as it comes, so that it may be laid out for them.
    fn is_for_reading(&self) -> bool {
        false
    }
}

/// Gives one table to two sinks, such as a TSV file and a table of a report.
pub struct Both<'a>(pub &'a mut dyn RowSink, pub &'a mut dyn RowSink);

impl RowSink for Both<'_> {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.0.columns(names)?;
        self.1.columns(names)
    }

    fn row(&mut self, cells: &[Cell]) -> Result<()> {
        self.0.row(cells)?;
        self.1.row(cells)
    }
}

pub(super) fn one_by_one(sink: &mut (impl RowSink + ?Sized), count: usize, source: RowSource) -> Result<()> {
    (0..count).try_for_each(|row| {
        let mut added = Ok(());
        source(row, &mut |cells| added = sink.row(cells));
        added
    })
}
