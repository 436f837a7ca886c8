//! The visible text of an HTML page, one block a line, as in a WET record.

mod seam;

use encoding_rs::Encoding;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};

use super::encoding::{self, utf8};
use seam::Seam;

/// It is not shown, and would split its word.
const SOFT_HYPHEN: char = '\u{ad}';

/// How far into a page its encoding is looked for. The standard asks for 1,024 bytes, which many pages miss.
const DECLARATION_BYTES: usize = 32 << 10;

/// The encoding that the page itself declares, in an XML declaration or a `meta` element.
pub(super) fn declared_encoding(page: &[u8]) -> Option<&'static Encoding> {
    let page = &page[..page.len().min(DECLARATION_BYTES)];
    let xml = page
        .trim_ascii_start()
        .strip_prefix(b"<?xml")
        .and_then(|rest| rest.split(|&byte| byte == b'>').next());
    let declared = xml.and_then(|xml| encoding::named(xml, "encoding")).or_else(|| meta_encoding(page))?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(declared.output_encoding())
}

fn meta_encoding(page: &[u8]) -> Option<&'static Encoding> {
    let mut tag = StartTag::default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| tag.see(event));
    // A `meta` element in a script's text is none.
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(page, emitter).next()?.ok()
}

/// What the attributes of one start tag say about the encoding, in whichever order they come.
#[derive(Default)]
struct StartTag {
    is_meta: bool,
    attribute: Vec<u8>,
    charset: Option<&'static Encoding>,
    /// The encoding in `content`, which counts only beside `http-equiv="Content-Type"`.
    content: Option<&'static Encoding>,
    is_content_type: bool,
}

impl StartTag {
    /// Takes in one event, and gives the encoding if that ends a declaration.
    fn see(&mut self, event: CallbackEvent) -> Option<&'static Encoding> {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                *self = Self { is_meta: name == b"meta", ..Self::default() }
            }
            _ if !self.is_meta => {}
            CallbackEvent::AttributeName { name } => name.clone_into(&mut self.attribute),
            CallbackEvent::AttributeValue { value } => match &self.attribute[..] {
                b"charset" => self.charset = Encoding::for_label_no_replacement(value),
                b"content" => self.content = encoding::named(value, "charset"),
                b"http-equiv" => self.is_content_type = value.eq_ignore_ascii_case(b"content-type"),
                _ => {}
            },
            CallbackEvent::CloseStartTag { .. } => {
                return self.charset.or(self.content.filter(|_| self.is_content_type));
            }
            _ => {}
        }
        None
    }
}

/// The title and what a browser shows. If the page is `cut`, a space at the end shows that the last word is whole.
pub(super) fn text(page: &str, cut: bool) -> String {
    let mut text = Text::default();
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| text.see(event));
    let mut tokenizer = Tokenizer::new_with_emitter(page, emitter);
    while let Some(Ok(state)) = tokenizer.next() {
        tokenizer.set_state(state);
    }
    drop(tokenizer);
    if cut {
        text.separate();
    }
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
    seam: Seam,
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
                self.seam.open(&self.tag);
                // In XHTML and SVG, `<script/>` and `<title/>` are whole elements.
                if !self_closing {
                    return self.open();
                }
            }
            CallbackEvent::EndTag { name } => {
                self.due = self.due.max(separator(name));
                self.seam.close(name);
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
        if let Some(after) = characters.chars().find(|&letter| letter != SOFT_HYPHEN) {
            let seam = std::mem::take(&mut self.seam);
            if self.written.chars().next_back().is_some_and(|before| seam.separates(before, after)) {
                self.due = self.due.max(Separator::Space);
            }
        }
        for letter in characters.chars() {
            match letter {
                '\n' if self.open_preformatted > 0 => self.due = Separator::Line,
                ' ' | '\t' | '\n' | '\r' | '\x0c' | '\u{a0}' => self.due = self.due.max(Separator::Space),
                SOFT_HYPHEN => {}
                _ => {
                    self.separate();
                    self.written.push(letter);
                }
            }
        }
    }

    #[inline]
    fn separate(&mut self) {
        match std::mem::take(&mut self.due) {
            Separator::Space if !self.written.is_empty() => self.written.push(' '),
            Separator::Line if !self.written.is_empty() => self.written.push('\n'),
            _ => {}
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
            assert_eq!(text(page, false), expected);
        }
    }

    #[test]
    fn inline_elements_part_the_words_that_a_reader_sees_apart() {
        for (page, expected) in [
            ("Lisbon<sup><a>4</a></sup> and Porto<a><sup>b</sup></a>, too", "Lisbon 4 and Porto b, too"),
            ("in Lisbon.<sup>4</sup> Next", "in Lisbon. 4 Next"),
            (
                "30<sup>2</sup> 101<sub>2</sub> <sup>1</sup>See 1990<sup><a>a</a></sup>",
                "30 2 101 2 1 See 1990 a",
            ),
            ("Acme<sup>TM</sup> Zed<sup>®</sup>", "Acme TM Zed®"),
            ("<a>Home</a><a><b>shop</b></a><span><a>2</a></span>", "Home shop 2"),
            ("<span>Home</span><span>Shop</span> <kbd>Ctrl</kbd><kbd>c</kbd>", "Home Shop Ctrl c"),
            ("<del>30</del>20 <s>red</s><b>blue</b>", "30 20 red blue"),
        ] {
            assert_eq!(text(page, false), expected);
        }
    }

    #[test]
    fn inline_elements_leave_one_word_whole() {
        for (page, expected) in [
            ("the 4<sup>th</sup> H<sub>2</sub>O CO<sub>2</sub>", "the 4th H2O CO2"),
            ("<a>cat</a>s <span>T</span><span>he</span> <b>You</b>Tube", "cats The YouTube"),
            ("Lis<a name=a></a><a name=b></a>bon <span>N</span><span>ATO</span>", "Lisbon NATO"),
        ] {
            assert_eq!(text(page, false), expected);
        }
    }

    #[test]
    fn what_a_browser_hides_is_left_out() {
        let page = "a<script>if (1<2) write('<p>x</p>')</script><!-- x --><style>p{}</style>b\
            <noscript><p>x</p></noscript><template><b>x</b><template>x</template>x</template>c\
            <script src=x /><svg><style/></svg>d";
        assert_eq!(text(page, false), "a b c d");
    }

    #[test]
    fn every_way_to_declare_an_encoding_is_read() {
        for page in [
            "<META CHARSET=KOI8-R>",
            "<!-- <meta charset=utf-8> --><meta http-equiv=Content-Type content='text/html; charset=koi8-r'>",
            "<?xml version='1.0' encoding='koi8-r'?><html>",
            "<meta content='text/html; charset=koi8-r' http-equiv=content-type>",
            "<meta name=description content='on charset=big5'><meta charset=koi8-r>",
        ] {
            assert_eq!(declared_encoding(page.as_bytes()), Some(encoding_rs::KOI8_R), "{page}");
        }
    }

    #[test]
    fn what_only_mentions_an_encoding_declares_none() {
        for page in [
            "<script charset=koi8-r></script>",
            "<meta name=description content='how to set charset=koi8-r'>",
            "<meta http-equiv=refresh content='0; url=/?charset=koi8-r'>",
            "<script>write('<meta charset=koi8-r>')</script><title><meta charset=koi8-r></title>",
            "<p>Start with <?xml version='1.0' encoding='koi8-r'?>",
        ] {
            assert_eq!(declared_encoding(page.as_bytes()), None, "{page}");
        }
    }
}
