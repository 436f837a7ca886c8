//! One self-contained page of figures, charts and tables.
//!
//! Text reaches the page in two ways only: through [`Escaped`], or as JSON that `page.js` turns into text
//! nodes. Should either fail, the page's policy still allows no request, and no script or style but its own.

mod chart;
mod scale;
mod table;

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

pub use chart::{Axis, Chart, Point, Series};
pub use table::Table;

use super::inert;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// A report. Figures and warnings stand at its top, and the rest follows in the order of the calls.
/// [`Display`](fmt::Display) gives the HTML, which depends on nothing but those calls.
#[derive(Debug, Default)]
pub struct Page {
    title: String,
    // The parts of the page, as HTML.
    figures: String,
    warnings: String,
    contents: Vec<String>,
    body: String,
}

impl Page {
    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a figure to the summary, such as "documents" and "120,000".
    pub fn figure(&mut self, label: &str, value: impl fmt::Display) -> &mut Self {
        self.figures +=
            &format!("<div><dt>{}</dt><dd>{}</dd></div>", Escaped(label), Escaped(&value.to_string()));
        self
    }

    /// Adds something that bears on the results, such as input that was lost.
    pub fn warning(&mut self, text: &str) -> &mut Self {
        self.warnings += &format!("<p class=\"warning\"><b>Warning:</b> {}</p>\n", Escaped(text));
        self
    }

    /// Starts a section, and lists it in the contents.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        let (number, text) = (self.contents.len() + 1, Escaped(text));
        self.contents.push(format!("<a href=\"#section-{number}\">{text}</a>"));
        self.body += &format!("<h2 id=\"section-{number}\">{text}</h2>\n");
        self
    }

    /// Adds a paragraph of plain text.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.body += &format!("<p>{}</p>\n", Escaped(text));
        self
    }

    /// Adds a chart. Charts that follow one another stand side by side.
    pub fn chart(&mut self, chart: &Chart) -> &mut Self {
        self.body += &chart.to_string();
        self
    }

    /// Adds a table that has been filled.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.body += &table.to_string();
        self
    }
}

impl fmt::Display for Page {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Browsers hash an element after turning its line ends into LF, whatever a checkout made of them.
        let hash = |source: &str| BASE64_STANDARD.encode(Sha256::digest(source.replace("\r\n", "\n")));
        write!(
            out,
            include_str!("page.html"),
            style = STYLE,
            style_hash = hash(STYLE),
            script = SCRIPT,
            script_hash = hash(SCRIPT),
            title = Escaped(&self.title),
            figures = self.figures,
            warnings = self.warnings,
            contents = if self.contents.len() > 1 { self.contents.concat() } else { String::new() },
            body = self.body,
            version = env!("CARGO_PKG_VERSION"),
        )
    }
}

/// Text, for the content of an element or a quoted attribute.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        inert(self.0).chars().try_for_each(|c| match c {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            _ => fmt::Write::write_char(out, c),
        })
    }
}

#[cfg(all(test, unix))]
mod browser_tests;
#[cfg(test)]
mod tests;
