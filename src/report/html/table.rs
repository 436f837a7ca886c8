//! A table, carried in the page as JSON so that the browser lays out only the rows in view.

use std::fmt;
use std::ops::Range;

use serde_json::{Value, json};

use super::Escaped;
use crate::Result;
use crate::report::{Cell, RowSink, inert};
use crate::text::{fold, words};

/// A table that a reader can sort and search. Fill it as a [`RowSink`], and give it to a [`Page`](super::Page).
///
/// In a column named `url`, http and https addresses are links.
#[derive(Debug, Default)]
pub struct Table {
    caption: String,
    /// The columns that hold a phrase, and a text in which it is marked.
    highlight: Option<(String, String)>,
    columns: Vec<Column>,
    /// JSON arrays with commas between them. `page.js` describes their cells.
    rows: String,
}

#[derive(Debug, serde::Serialize)]
struct Column {
    name: String,
    numeric: bool,
}

impl Table {
    /// An empty table.
    pub fn new(caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..Self::default() }
    }

    /// In each row, marks the words of the column `phrase` where they stand in the column `within`.
    pub fn highlight(self, phrase: &str, within: &str) -> Self {
        Self { highlight: Some((phrase.to_owned(), within.to_owned())), ..self }
    }

    /// The number of the column to mark in, and its text before, in and after the mark.
    fn marked<'a>(&self, cells: &[Cell<'a>]) -> Option<(usize, [&'a str; 3])> {
        let number = |name: &String| self.columns.iter().position(|column| column.name == *name);
        let (phrase, within) = self.highlight.as_ref()?;
        let (phrase, within) = (number(phrase)?, number(within)?);
        let (Cell::Text(phrase), Cell::Text(text)) = (cells[phrase], cells[within]) else { return None };
        let Range { start, end } = find(phrase, text)?;
        Some((within, [&text[..start], &text[start..end], &text[end..]]))
    }
}

/// The first place where `text` has the words of `phrase`, with its very spelling if there is such a place.
fn find(phrase: &str, text: &str) -> Option<Range<usize>> {
    let wanted: Vec<_> = words(phrase).map(|word| word.text).collect();
    let all: Vec<_> = words(text).collect();
    let first = |same: fn(&str, &str) -> bool| {
        let mut runs = all.windows(wanted.len().max(1));
        let run = runs.find(|run| run.iter().zip(&wanted).all(|(word, wanted)| same(word.text, wanted)))?;
        Some(run[0].start..run[wanted.len().checked_sub(1)?].end())
    };
    first(|a, b| a == b).or_else(|| first(|a, b| fold(a) == fold(b)))
}

impl RowSink for Table {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.columns = names.iter().map(|name| Column { name: inert(name), numeric: false }).collect();
        Ok(())
    }

    fn row(&mut self, cells: &[Cell]) -> Result<()> {
        let mut row = Vec::with_capacity(cells.len());
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            column.numeric |= matches!(cell, Cell::Integer(_) | Cell::Decimal(..));
            row.push(match *cell {
                Cell::Integer(number) => json!(number),
                _ => json!(inert(&cell.to_string())),
            });
        }
        if let Some((column, parts)) = self.marked(cells) {
            row[column] = json!(parts.map(inert));
        }
        if !self.rows.is_empty() {
            self.rows += ",\n";
        }
        self.rows += &Value::Array(row).to_string();
        Ok(())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // With no "<" in it, nothing can end the element or start a comment.
        let data = format!("{{\"columns\":{},\"rows\":[\n{}]}}", json!(self.columns), self.rows);
        writeln!(
            out,
            "<section class=\"table\"><h3>{}</h3><script type=\"application/json\">{}</script></section>",
            Escaped(&self.caption),
            data.replace('<', "\\u003c")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn a_phrase_is_found_as_whole_words_and_best_as_it_is_spelt() {
        let found = |phrase, text: &'static str| find(phrase, text).map(|range| (range.start, &text[range]));
        assert_eq!(found("Nice", "Venice is nice, as is Nice."), Some((22, "Nice")));
        assert_eq!(found("st louis", "in ST. Louis"), Some((3, "ST. Louis")));
        assert_eq!(found("Zu\u{308}rich", "é ZÜRICH"), Some((3, "ZÜRICH")));
        assert_eq!(found("New York", "York"), None);
        assert_eq!(found("?", "why?"), None);
    }
}
