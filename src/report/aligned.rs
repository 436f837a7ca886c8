//! Lays a table out in columns for a terminal.

use console::{Alignment, Style, Term, measure_text_width, pad_str, truncate_str};

use super::Cell;

/// The widths of the columns are taken from so many rows. Later rows are written as they come.
const ROWS_MEASURED: usize = 1000;
/// One long cell does not make its column wider than this.
const WIDEST: usize = 80;
const GUTTER: &str = "  ";

#[derive(Default)]
pub(super) struct Aligned {
    columns: Vec<Column>,
    /// The header and the rows, until they have been measured.
    waiting: Vec<Vec<String>>,
    is_measured: bool,
    /// Each row of a concordance stays on one line, so that the matches stand under each other.
    is_concordance: bool,
}

struct Column {
    width: usize,
    alignment: Alignment,
    style: Style,
}

impl Aligned {
    /// The columns `left` and `match` are those of a concordance.
    pub fn columns(&mut self, names: &[&str]) {
        let column = |&name: &&str| Column {
            width: 0,
            alignment: if name == "left" { Alignment::Right } else { Alignment::Left },
            style: if name == "match" { Style::new().bold().cyan() } else { Style::new() },
        };
        self.is_concordance = names.contains(&"match");
        self.columns = names.iter().map(column).collect();
        self.waiting.push(names.iter().map(|&name| name.to_owned()).collect());
    }

    pub fn row(&mut self, cells: &[Cell], out: &mut Vec<u8>) {
        let row: Vec<String> = cells.iter().map(|cell| inert(&cell.to_string())).collect();
        if self.is_measured {
            return self.write(&row, None, out);
        }
        for (column, _) in self
            .columns
            .iter_mut()
            .zip(cells)
            .filter(|(_, cell)| matches!(cell, Cell::Integer(_) | Cell::Decimal(..)))
        {
            column.alignment = Alignment::Right;
        }
        self.waiting.push(row);
        if self.waiting.len() > ROWS_MEASURED {
            self.flush(out);
        }
    }

    pub fn flush(&mut self, out: &mut Vec<u8>) {
        let rows = std::mem::take(&mut self.waiting);
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            self.columns[column].width = self.columns[column].width.max(measure_text_width(cell).min(WIDEST));
        }
        self.is_measured = true;
        if let Some(room) = terminal_width().filter(|_| self.is_concordance) {
            self.fit(room);
        }
        let bold = Style::new().bold();
        rows.iter()
            .enumerate()
            .for_each(|(number, row)| self.write(row, (number == 0).then_some(&bold), out));
    }

    /// Narrows the widest columns, the last of them first, until a row has room.
    fn fit(&mut self, room: usize) {
        let width: usize = self.columns.iter().map(|column| column.width + GUTTER.len()).sum();
        for _ in room..width - GUTTER.len() {
            self.columns
                .iter_mut()
                .max_by_key(|column| column.width)
                .into_iter()
                .for_each(|widest| widest.width = widest.width.saturating_sub(1));
        }
    }

    fn write(&self, row: &[String], style: Option<&Style>, out: &mut Vec<u8>) {
        let mut line = String::new();
        for (index, (column, cell)) in self.columns.iter().zip(row).enumerate() {
            let cell = match column.alignment {
                Alignment::Right if self.is_concordance => {
                    pad_str(&last_of(cell, column.width), column.width, Alignment::Right, None).into_owned()
                }
                alignment if self.is_concordance => {
                    pad_str(cell, column.width, alignment, Some("…")).into_owned()
                }
                Alignment::Left if index + 1 == row.len() => wrap(cell, measure_text_width(&line)),
                alignment => pad_str(cell, column.width, alignment, None).into_owned(),
            };
            line += &style.unwrap_or(&column.style).apply_to(cell).to_string();
            line += GUTTER;
        }
        out.extend_from_slice(line.trim_end().as_bytes());
        out.push(b'\n');
    }
}

fn terminal_width() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, width)| width.into())
}

/// As much of the end of `text` as fits in `width`.
fn last_of(text: &str, width: usize) -> String {
    let reversed: String = text.chars().rev().collect();
    truncate_str(&reversed, width, "…").chars().rev().collect()
}

/// Breaks the last cell of a row between words, where the terminal has room for a column of it.
fn wrap(cell: &str, indent: usize) -> String {
    const NARROWEST: usize = 30;
    let room = terminal_width().map_or(0, |width| width.saturating_sub(indent));
    let (mut wrapped, mut used) = (String::new(), 0);
    for word in cell.split_inclusive(' ') {
        let width = measure_text_width(word);
        if room >= NARROWEST && used > 0 && used + width > room {
            wrapped += &format!("\n{:indent$}", "");
            used = 0;
        }
        wrapped += word;
        used += width;
    }
    wrapped
}

/// Whether a terminal acts on `c` rather than show it: a control character, or one that reorders the text after it.
pub(super) fn is_obeyed(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with nothing that a terminal would obey.
pub fn inert(text: &str) -> String {
    let inert = |c: char| match c {
        _ if c.is_whitespace() => ' ',
        _ if is_obeyed(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(inert).collect()
}
