//! Parquet: only the wanted columns are read, a few rows at a time.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::Type;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::MAX_TEXT_BYTES;
use super::encoding::utf8;
use super::entries::{Entries, INVALID_UTF8, NO_TEXT, too_large};
use super::fields::{Fields, Role};

const BATCH_ROWS: usize = 64;

/// A cell's text, and whether it was mended.
type Cell = Option<(String, bool)>;

pub(super) struct ParquetRows {
    file: SerializedFileReader<File>,
    file_bytes: u64,
    fields: Fields,
    /// For each field, its column.
    columns: Vec<Option<usize>>,
    next_group: usize,
    /// For each field, a reader in the current row group, which starts at `offset`.
    readers: Vec<Option<ColumnReader>>,
    offset: u64,
    /// How many rows have been read, and how many there are up to the end of the current row group.
    rows: u64,
    group_end: u64,
}

/// The library can panic on a damaged file, which must not end a build of thousands.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read))
        .map_err(|_| "invalid data".to_owned())?
        .map_err(|error| error.to_string())
}

impl ParquetRows {
    /// The reader, or why none of the file can be read.
    pub fn open(file: File, fields: Fields) -> Result<Self, String> {
        let file_bytes = file.metadata().map_err(|error| error.to_string())?.len();
        let file = guarded(|| SerializedFileReader::new(file))
            .map_err(|cause| format!("the Parquet file is cut short or damaged ({cause})"))?;
        let schema = file.metadata().file_metadata().schema_descr().columns();
        let paths: Vec<_> = schema.iter().map(|column| column.path().string()).collect();
        let find = |(wanted, role): &(String, Role)| {
            let may_be_list = *role == Role::Language;
            let is_wanted = |path: &String| match path.strip_prefix(wanted) {
                Some(".list.element" | ".list.item") => may_be_list,
                rest => rest == Some(""),
            };
            let at = paths.iter().position(is_wanted)?;
            let usable = match schema[at].physical_type() {
                Type::BYTE_ARRAY => true,
                Type::INT64 => *role == Role::Id,
                _ => false,
            };
            (usable && (may_be_list || schema[at].max_rep_level() == 0)).then_some(at)
        };
        let columns: Vec<_> = fields.0.iter().map(find).collect();
        if !fields.0.iter().zip(&columns).any(|((_, role), column)| *role == Role::Text && column.is_some()) {
            return Err(format!("the file {}", fields.no_text(paths.iter().map(String::as_str))));
        }
        let readers = Vec::new();
        Ok(Self {
            file,
            file_bytes,
            fields,
            columns,
            next_group: 0,
            readers,
            offset: 0,
            rows: 0,
            group_end: 0,
        })
    }

    /// The file's size in proportion to the rows that have been read.
    pub fn bytes_read(&self) -> u64 {
        let all = self.file.metadata().file_metadata().num_rows().max(1) as u128;
        (u128::from(self.file_bytes) * u128::from(self.rows).min(all) / all) as u64
    }

    /// Reads some rows, and says whether more may follow. Damage loses the rest of its row group.
    pub fn read(&mut self, entries: &mut Entries) -> bool {
        if self.rows == self.group_end && self.next_group == self.file.num_row_groups() {
            return false;
        }
        match guarded(|| self.next_batch()) {
            Ok((count, mut columns)) => {
                for row in 0..count {
                    self.add_row(columns.iter_mut().map(|cells| cells.get_mut(row)?.take()), entries);
                }
            }
            Err(cause) => {
                let (from, to) = (self.rows.saturating_add(1), self.group_end);
                entries
                    .loss(self.offset, format!("rows {from} to {to} are in a damaged row group ({cause})"));
                self.rows = self.group_end;
            }
        }
        true
    }

    fn add_row(&mut self, cells: impl Iterator<Item = Cell>, entries: &mut Entries) {
        self.rows += 1;
        let mut mended = false;
        let mut values: Vec<_> =
            cells.map(|cell| cell.inspect(|cell| mended |= cell.1).map(|cell| cell.0)).collect();
        match self.fields.document(&mut values, self.rows) {
            Some((document, _)) if document.text.len() > MAX_TEXT_BYTES => {
                entries.bad_record("row", self.rows, self.offset, too_large("holds a text that"));
            }
            Some((document, language)) => {
                entries.document(document, &language, mended.then_some(INVALID_UTF8))
            }
            None => entries.remark(NO_TEXT),
        }
    }

    /// How many rows were read, and their cells for each field; none for a field without a column.
    fn next_batch(&mut self) -> Result<(usize, Vec<Vec<Cell>>), ParquetError> {
        if self.rows == self.group_end {
            self.enter_group()?;
        }
        let count = (self.group_end - self.rows).min(BATCH_ROWS as u64) as usize;
        let schema = self.file.metadata().file_metadata().schema_descr();
        let columns = self.readers.iter_mut().zip(&self.columns).map(|(reader, column)| {
            let present = column.map_or(0, |column| schema.column(column).max_def_level());
            match reader {
                Some(ColumnReader::ByteArrayColumnReader(reader)) => cells(reader, count, present, |bytes| {
                    let (text, mended) = utf8(bytes.data());
                    (text.into_owned(), mended)
                }),
                Some(ColumnReader::Int64ColumnReader(reader)) => {
                    cells(reader, count, present, |id| (id.to_string(), false))
                }
                _ => Ok(Vec::new()),
            }
        });
        Ok((count, columns.collect::<Result<_, _>>()?))
    }

    fn enter_group(&mut self) -> Result<(), ParquetError> {
        let number = self.next_group;
        self.next_group += 1;
        let metadata = self.file.metadata().row_group(number);
        self.group_end = self.rows.saturating_add(metadata.num_rows().try_into()?);
        self.offset = metadata.columns().first().map_or(0, |column| column.byte_range().0);
        let group = self.file.get_row_group(number)?;
        let readers =
            self.columns.iter().map(|column| column.map(|at| group.get_column_reader(at)).transpose());
        self.readers = readers.collect::<Result<_, _>>()?;
        Ok(())
    }
}

/// The next `count` cells of a column in which the definition level `present` marks those that are not null. Of a
/// list, the cell is the first item.
fn cells<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    count: usize,
    present: i16,
    to_text: impl Fn(&T::T) -> (String, bool),
) -> Result<Vec<Cell>, ParquetError> {
    let (mut levels, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
    if reader.read_records(count, Some(&mut levels), Some(&mut repetitions), &mut values)?.0 != count {
        return Err(ParquetError::EOF("a column ends early".to_owned()));
    }
    levels.resize(levels.len().max(count), present);
    repetitions.resize(levels.len(), 0);
    let mut values = values.iter().map(to_text);
    let items = levels.iter().map(|&level| if level == present { values.next() } else { None });
    Ok(items.zip(repetitions).filter(|(_, repetition)| *repetition == 0).map(|(cell, _)| cell).collect())
}
