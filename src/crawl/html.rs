//! The visible text of an HTML page, one block a line, as in a WET record.

use encoding_rs::Encoding;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};

use super::entries::utf8;
use super::header::named_encoding;

/// How far into a page its encoding is looked for. The standard asks for 1,024 bytes, which many pages miss.
const DECLARATION_BYTES: usize = 32 << 10;

/// The encoding that the page itself declares.
pub(super) fn declared_encoding(page: &[u8]) -> Option<&'static Encoding> {
    let (mut in_meta, mut in_charset) = (false, false);
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
        match event {
            CallbackEvent::OpenStartTag { name } => in_meta = name == b"meta",
            CallbackEvent::AttributeName { name } => in_charset = name == b"charset",
            CallbackEvent::AttributeValue { value } if in_meta && in_charset => {
                return Encoding::for_label_no_replacement(value);
            }
            CallbackEvent::AttributeValue { value } if in_meta => return named_encoding(value, "charset"),
            CallbackEvent::Comment { value } if value.starts_with(b"?xml") => {
                return named_encoding(value, "encoding");
            }
            _ => {}
        }
        None
    });
    let Ok(encoding) =
        Tokenizer::new_with_emitter(&page[..page.len().min(DECLARATION_BYTES)], emitter).next()?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(encoding.output_encoding())
}

/// The title and what a browser shows.
pub(super) fn text(page: &str) -> String {
    let mut text = Text::default();
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| text.see(event));
    let mut tokenizer = Tokenizer::new_with_emitter(page, emitter);
    while let Some(Ok(state)) = tokenizer.next() {
        tokenizer.set_state(state);
    }
    drop(tokenizer);
    text.written
}

/// What is due before the next word.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Separator {
    #[default]
    Nothing,
    Space,
    Line,
}

#[derive(Default)]
struct Text {
    written: String,
    due: Separator,
    /// The name of the last start tag.
    tag: Vec<u8>,
    /// Inside a script or the like, which the next end tag closes.
    in_code: bool,
    open_templates: usize,
    open_preformatted: usize,
}

impl Text {
    /// Takes in one event, and gives the tokeniser's next state if that changes.
    fn see(&mut self, event: CallbackEvent) -> Option<State> {
        match event {
            CallbackEvent::OpenStartTag { name } => name.clone_into(&mut self.tag),
            CallbackEvent::CloseStartTag { self_closing } => {
                self.due = self.due.max(separator(&self.tag));
                // In XHTML and SVG, `<script/>` and `<title/>` are whole elements.
                if !self_closing {
                    return self.open();
                }
            }
            CallbackEvent::EndTag { name } => {
                self.due = self.due.max(separator(name));
                self.in_code = false;
                self.open_templates = self.open_templates.saturating_sub((name == b"template").into());
                self.open_preformatted = self.open_preformatted.saturating_sub((name == b"pre").into());
            }
            CallbackEvent::String { value } if !self.in_code && self.open_templates == 0 => {
                self.write(&utf8(value).0)
            }
            _ => {}
        }
        None
    }

    fn open(&mut self) -> Option<State> {
        self.open_templates += usize::from(self.tag == b"template");
        self.open_preformatted += usize::from(self.tag == b"pre");
        self.in_code = matches!(&self.tag[..], b"script" | b"style" | b"noscript" | b"iframe" | b"noembed");
        html5gum::naive_next_state(&self.tag)
    }

    fn write(&mut self, characters: &str) {
        for letter in characters.chars() {
            match letter {
                '\n' if self.open_preformatted > 0 => self.due = Separator::Line,
                ' ' | '\t' | '\n' | '\r' | '\x0c' | '\u{a0}' => self.due = self.due.max(Separator::Space),
                // A soft hyphen is not shown, and would split its word.
                '\u{ad}' => {}
                _ => {
                    match std::mem::take(&mut self.due) {
                        Separator::Space if !self.written.is_empty() => self.written.push(' '),
                        Separator::Line if !self.written.is_empty() => self.written.push('\n'),
                        _ => {}
                    }
                    self.written.push(letter);
                }
            }
        }
    }
}

/// What the start or end of an element puts between the words around it. An unknown element may be a block or
/// not, so it gets a space, which neither joins two words nor cuts a phrase.
fn separator(name: &[u8]) -> Separator {
    match name {
        b"a" | b"abbr" | b"acronym" | b"b" | b"bdi" | b"bdo" | b"big" | b"cite" | b"code" | b"data"
        | b"del" | b"dfn" | b"em" | b"font" | b"i" | b"ins" | b"kbd" | b"mark" | b"nobr" | b"s" | b"samp"
        | b"small" | b"span" | b"strike" | b"strong" | b"sub" | b"sup" | b"time" | b"tt" | b"u" | b"var"
        | b"wbr" => Separator::Nothing,
        b"address" | b"article" | b"aside" | b"blockquote" | b"body" | b"br" | b"button" | b"caption"
        | b"center" | b"dd" | b"details" | b"dialog" | b"dir" | b"div" | b"dl" | b"dt" | b"fieldset"
        | b"figcaption" | b"figure" | b"footer" | b"form" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6"
        | b"header" | b"hr" | b"legend" | b"li" | b"main" | b"menu" | b"nav" | b"ol" | b"option" | b"p"
        | b"pre" | b"section" | b"select" | b"summary" | b"table" | b"td" | b"textarea" | b"th"
        | b"title" | b"tr" | b"ul" => Separator::Line,
        _ => Separator::Space,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_lines_and_inline_elements_are_not() {
        for (page, expected) in [
            ("<title>A &amp; B</title><h1>One</h1><p>two<br>three<li>four", "A & B\nOne\ntwo\nthree\nfour"),
            ("<td>Paris</td><td>Rome</td>", "Paris\nRome"),
            (
                "cities\n  such&nbsp;as <a href='>'><B>P</B>aris</a>, Lis&shy;bon",
                "cities such as Paris, Lisbon",
            ),
            ("one<img src=x>two<my-card>three</my-card>four", "one two three four"),
            ("<pre>one\ntwo</pre>three\nfour", "one\ntwo\nthree four"),
        ] {
            assert_eq!(text(page), expected);
        }
    }

    #[test]
    fn what_a_browser_hides_is_left_out() {
        let page = "a<script>if (1<2) write('<p>x</p>')</script><!-- x --><style>p{}</style>b\
            <noscript><p>x</p></noscript><template><b>x</b><template>x</template>x</template>c\
            <script src=x /><svg><style/></svg>d";
        assert_eq!(text(page), "a b c d");
    }

    #[test]
    fn every_way_to_declare_an_encoding_is_read() {
        for page in [
            "<META CHARSET=KOI8-R>",
            "<!-- <meta charset=utf-8> --><meta http-equiv=Content-Type content='text/html; charset=koi8-r'>",
            "<?xml version='1.0' encoding='koi8-r'?><html>",
        ] {
            assert_eq!(declared_encoding(page.as_bytes()), Some(encoding_rs::KOI8_R), "{page}");
        }
        assert_eq!(declared_encoding(b"<script charset=koi8-r></script>"), None);
    }
}
