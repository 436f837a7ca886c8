//! Writes a table as TSV, as JSON Lines or for a terminal.

use std::io::{self, Write};
use std::path::PathBuf;

use rayon::prelude::*;

use super::aligned::{Aligned, is_obeyed};
use super::rows::{self, Cell, RowSink, RowSource};
use crate::Result;
use crate::error::At;
use crate::text::is_line_break;

/// Output is passed on in pieces of about this size.
const BUFFER_BYTES: usize = 1 << 16;

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns, for reading
    Table,
    /// Tab-separated with a header, quoted as CSV is
    Tsv,
    /// JSON Lines: one object a row
    Json,
}

/// Writes one table to a stream, in bounded memory. It must be [finished](Self::finish).
pub struct Printer<W> {
    out: W,
    /// What errors call `out`.
    name: PathBuf,
    buffer: Vec<u8>,
    encoder: Encoder,
}

enum Encoder {
    Aligned(Aligned),
    Lines(LineEncoder),
}

enum LineEncoder {
    Tsv,
    /// The text before each column's value.
    Json(Vec<String>),
}

impl<W: Write> Printer<W> {
    /// `name` is what errors call `out`.
    pub fn new(out: W, name: impl Into<PathBuf>, format: Format) -> Self {
        let encoder = match format {
            Format::Table => Encoder::Aligned(Aligned::default()),
            Format::Tsv => Encoder::Lines(LineEncoder::Tsv),
            Format::Json => Encoder::Lines(LineEncoder::Json(Vec::new())),
        };
        Self { out, name: name.into(), buffer: Vec::new(), encoder }
    }

    /// Writes what is left, and gives the stream back.
    pub fn finish(mut self) -> Result<W> {
        if let Encoder::Aligned(aligned) = &mut self.encoder {
            aligned.flush(&mut self.buffer);
        }
        self.pass_on().and_then(|()| self.out.flush()).at(&self.name)?;
        Ok(self.out)
    }

    fn pass_on(&mut self) -> io::Result<()> {
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

impl<W: Write> RowSink for Printer<W> {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        match &mut self.encoder {
            Encoder::Aligned(aligned) => aligned.columns(names),
            Encoder::Lines(LineEncoder::Json(keys)) => {
                *keys = names.iter().map(|&name| format!("{}:", serde_json::Value::from(name))).collect();
            }
            Encoder::Lines(tsv) => {
                tsv.encode(&names.iter().map(|name| Cell::Text(name)).collect::<Vec<_>>(), &mut self.buffer)
            }
        }
        Ok(())
    }

    fn row(&mut self, cells: &[Cell]) -> Result<()> {
        match &mut self.encoder {
            Encoder::Aligned(aligned) => aligned.row(cells, &mut self.buffer),
            Encoder::Lines(lines) => lines.encode(cells, &mut self.buffer),
        }
        if self.buffer.len() < BUFFER_BYTES { Ok(()) } else { self.pass_on().at(&self.name) }
    }

    fn rows(&mut self, count: usize, source: RowSource) -> Result<()> {
        const ROWS_A_PIECE: usize = 4096;
        self.pass_on().at(&self.name)?;
        let lines = match &self.encoder {
            Encoder::Lines(lines) if count > ROWS_A_PIECE => lines,
            _ => return rows::one_by_one(self, count, source),
        };
        let mut pieces = vec![Vec::new(); 4 * rayon::current_num_threads()];
        for first in (0..count).step_by(pieces.len() * ROWS_A_PIECE) {
            pieces.par_iter_mut().enumerate().for_each(|(number, piece)| {
                piece.clear();
                let start = first + number * ROWS_A_PIECE;
                (start..count.min(start + ROWS_A_PIECE))
                    .for_each(|row| source(row, &mut |cells| lines.encode(cells, piece)));
            });
            pieces.iter().try_for_each(|piece| self.out.write_all(piece)).at(&self.name)?;
        }
        Ok(())
    }

    fn is_for_reading(&self) -> bool {
        matches!(self.encoder, Encoder::Aligned(_))
    }
}

impl LineEncoder {
    fn encode(&self, cells: &[Cell], out: &mut Vec<u8>) {
        match self {
            Self::Tsv => {
                for cell in cells {
                    match cell {
                        Cell::Text(text) => tsv_text(text, out),
                        _ => number(cell, out),
                    }
                    out.push(b'\t');
                }
                out.pop();
                out.push(b'\n');
            }
            Self::Json(keys) => {
                for (index, (key, cell)) in keys.iter().zip(cells).enumerate() {
                    out.push(if index == 0 { b'{' } else { b',' });
                    out.extend_from_slice(key.as_bytes());
                    match cell {
                        Cell::Text(text) => json_text(text, out),
                        Cell::Decimal(value, _) if !value.is_finite() => out.extend_from_slice(b"null"),
                        Cell::Empty => out.extend_from_slice(b"null"),
                        _ => number(cell, out),
                    }
                }
                out.extend_from_slice(b"}\n");
            }
        }
    }
}

#[inline]
fn number(cell: &Cell, out: &mut Vec<u8>) {
    match *cell {
        Cell::Integer(digit @ 0..10) => out.push(b'0' + digit as u8),
        Cell::Integer(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        _ => out.extend_from_slice(cell.to_string().as_bytes()),
    }
}

/// Whether `byte` can start a character that a terminal obeys. Few texts have one, and this test is vectorised.
#[inline]
fn may_start_control(byte: u8) -> bool {
    (byte < b' ') | matches!(byte, 0x7f | 0xc2 | 0xe2)
}

/// Whether `text` has no quote, and no byte that [may start a control](may_start_control).
#[inline]
fn is_plain(text: &str) -> bool {
    let all_plain = |bytes: &[u8]| {
        !bytes.iter().fold(false, |found, &byte| found | may_start_control(byte) | (byte == b'"'))
    };
    let bytes = text.as_bytes();
    // Most cells are short, and two stretches of a fixed length cover them with no loop.
    let ends_are_plain =
        |length: usize| all_plain(&bytes[..length]) & all_plain(&bytes[bytes.len() - length..][..length]);
    match bytes.len() {
        8..16 => ends_are_plain(8),
        16..32 => ends_are_plain(16),
        32..64 => ends_are_plain(32),
        _ => all_plain(bytes),
    }
}

/// Escapes every control character, where JSON asks only for those below the space.
fn json_text(text: &str, out: &mut Vec<u8>) {
    if !text.bytes().fold(false, |found, byte| found | may_start_control(byte)) {
        return serde_json::to_writer(out, text).expect("a Vec takes any write");
    }
    for c in serde_json::Value::from(text).to_string().chars() {
        match is_obeyed(c) {
            true => write!(out, "\\u{:04x}", u32::from(c)).expect("a Vec takes any write"),
            false => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
}

/// Leaves no control character but tabs and line feeds, so the text keeps its words and breaks.
fn without_controls(text: &str) -> String {
    let harmless = |c| match c {
        '\t' => c,
        _ if !is_obeyed(c) => c,
        _ if is_line_break(c) => '\n',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.replace("\r\n", "\n").chars().map(harmless).collect()
}

/// Quotes as CSV does, and puts an apostrophe before what a spreadsheet would take for a formula.
#[inline]
fn tsv_text(text: &str, out: &mut Vec<u8>) {
    let is_plain = is_plain(text);
    if is_plain && text.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) {
        return out.extend_from_slice(text.as_bytes());
    }
    let text = if is_plain { text } else { &without_controls(text) };
    let needs_quotes = !is_plain && text.contains(['"', '\t', '\n']);
    if needs_quotes {
        out.push(b'"');
    }
    if text.trim_ascii_start().starts_with(['=', '+', '-', '@']) {
        out.push(b'\'');
    }
    if needs_quotes {
        out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_odd_byte_is_found_at_any_place_of_any_length() {
        for length in 0..70 {
            assert!(is_plain(&"a".repeat(length)));
            for (place, odd) in (0..length).flat_map(|place| ["\"", "\t", "\u{9b}"].map(|odd| (place, odd))) {
                assert!(!is_plain(
                    &["a".repeat(place), odd.to_owned(), "a".repeat(length - place - 1)].concat()
                ));
            }
        }
    }

    fn print(format: Format, texts: &[&str]) -> String {
        let mut printer = Printer::new(Vec::new(), "memory", format);
        printer.columns(&["text", "n", "p"]).unwrap();
        printer
            .rows(texts.len(), &|row, add| {
                add(&[Cell::Text(texts[row]), Cell::Integer(row as u64), Cell::Decimal(-0.5, 2)])
            })
            .unwrap();
        String::from_utf8(printer.finish().unwrap()).unwrap()
    }

    #[test]
    fn tsv_keeps_rows_whole_and_formulas_inert() {
        let expected = "text\tn\tp\n'=1+1\t0\t-0.50\n\"a\t\"\"b\"\"\nc\"\t1\t-0.50\n\"'@\"\"\"\t2\t-0.50\n";
        assert_eq!(print(Format::Tsv, &["=1+1", "a\t\"b\"\nc", "@\""]), expected);
    }

    #[test]
    fn no_format_lets_a_control_character_out() {
        let text = "red \x1b]0;title\x07 \u{9b}2J\x7f\u{202e}’fox\r\na\rb";
        assert_eq!(print(Format::Tsv, &[text]), "text\tn\tp\n\"red �]0;title� �2J��’fox\na\nb\"\t0\t-0.50\n");
        let json = print(Format::Json, &[text]);
        assert!(!json.trim_end().contains(is_obeyed), "{json}");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["text"], text);
    }

    #[test]
    fn json_is_verbatim() {
        assert_eq!(print(Format::Json, &["=\"é\""]), "{\"text\":\"=\\\"é\\\"\",\"n\":0,\"p\":-0.50}\n");
    }

    #[test]
    fn a_terminal_gets_columns_and_no_control_characters() {
        assert_eq!(
            console::strip_ansi_codes(&print(Format::Table, &["北京", "a\x1b[2Jb"])),
            "text    n      p\n北京    0  -0.50\na�[2Jb  1  -0.50\n"
        );
    }

    #[test]
    fn rows_made_on_several_threads_stay_in_order() {
        let printed = print(Format::Tsv, &vec!["x"; 70_000]);
        assert!(printed.lines().skip(1).eq((0..70_000).map(|row| format!("x\t{row}\t-0.50"))));
    }
}
