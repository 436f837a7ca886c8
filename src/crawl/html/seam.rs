//! Whether inline tags with no space around them stand inside a word or between two.

/// The inline tags that have come since the last character of text.
#[derive(Default)]
pub(super) struct Seam {
    item_opened: bool,
    item_closed: bool,
    span_opened: bool,
    span_closed: bool,
    superscript_opened: bool,
    subscript: bool,
    /// A superscript or a deletion has closed, which no word runs on from.
    aside_closed: bool,
}

/// Whether the element holds something whole, such as a link or a date. Style sheets set two of them apart.
fn is_item(name: &[u8]) -> bool {
    matches!(name, b"a" | b"abbr" | b"cite" | b"code" | b"data" | b"dfn" | b"kbd" | b"time")
}

impl Seam {
    pub fn open(&mut self, name: &[u8]) {
        match name {
            b"sup" => self.superscript_opened = true,
            b"sub" => self.subscript = true,
            b"span" => self.span_opened = true,
            _ => self.item_opened |= is_item(name),
        }
    }

    pub fn close(&mut self, name: &[u8]) {
        // An element that opened in this seam is empty, as an anchor is.
        match name {
            b"sup" | b"del" | b"s" | b"strike" => self.aside_closed = true,
            b"sub" => self.subscript = true,
            b"span" => self.span_closed |= !std::mem::take(&mut self.span_opened),
            _ if is_item(name) => self.item_closed |= !std::mem::take(&mut self.item_opened),
            _ => {}
        }
    }

    /// Whether a reader sees a gap here, between the characters `before` and `after`.
    pub fn separates(&self, before: char, after: char) -> bool {
        if self.superscript_opened {
            let is_ordinal = before.is_numeric() && after.is_alphabetic() && !self.item_opened;
            // A footnote's number must not hide the end of a sentence either, as "Lisbon.4" would.
            return !is_ordinal && (after.is_alphanumeric() || !before.is_alphanumeric());
        }
        // Spans also style single letters, so it takes a new capital to tell two of them apart.
        let is_between_elements =
            (self.span_closed || self.item_closed) && (self.span_opened || self.item_opened);
        (self.item_closed && self.item_opened && after.is_alphanumeric())
            || (self.aside_closed && after.is_alphanumeric())
            || (self.subscript && before.is_numeric() && after.is_numeric())
            || (is_between_elements && before.is_lowercase() && after.is_uppercase())
    }
}
