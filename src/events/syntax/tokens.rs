//! The parser's tokens: the words of [`text::words`], regrouped as the treebank has them, and punctuation.

use std::ops::Range;

use super::tags::Tag;
use crate::events::wordnet::{Sense, Supersense};
use crate::text::{self, Case};

/// A word, a clitic such as "'s", or a mark.
#[derive(Clone, Debug)]
pub(in crate::events) struct Token {
    /// Its bytes in the sentence.
    pub span: Range<usize>,
    /// Folded. All quotes are `"`, all brackets `(` or `)`, and all dashes `--`.
    pub word: String,
    /// `None` in a sentence that is all in capitals, where case says nothing.
    pub case: Option<Case>,
    pub tag: Tag,
    /// The base form of a noun or verb; otherwise the word.
    pub lemma: String,
    /// The commonest sense of a noun or verb, or of the compound noun that it ends.
    pub sense: Option<Sense>,
    /// The supersense of that sense.
    pub supersense: Option<Supersense>,
    /// Which of the sentence's runs of capitals it is in.
    pub run: Option<u32>,
}

impl Token {
    pub(super) fn new(span: Range<usize>, word: String, case: Option<Case>) -> Self {
        Self {
            span,
            word,
            case,
            tag: Tag::Other,
            lemma: String::new(),
            sense: None,
            supersense: None,
            run: None,
        }
    }

    /// Whether it is not a mark or a clitic.
    pub fn is_word(&self) -> bool {
        self.word.starts_with(text::is_word_char)
    }

    /// Whether it is a proper name, or a noun that WordNet lacks and whose case is unknown.
    pub fn is_name(&self) -> bool {
        self.tag == Tag::Name
            || self.tag == Tag::Noun && self.case.is_none() && self.sense.is_none() && self.is_word()
    }
}

/// The tokens of one sentence, not yet tagged. A hyphen between two words is the token `-`.
pub(super) fn tokens(sentence: &str) -> Vec<Token> {
    let cased = sentence.contains(char::is_lowercase);
    let mut tokens: Vec<Token> = Vec::with_capacity(sentence.len() / 4);
    let mut end = 0;
    for word in text::words(sentence) {
        let mut token =
            Token::new(word.start..word.end(), text::fold(word.text), cased.then(|| Case::of(word.text)));
        let is_digit = |c: char| c.is_ascii_digit();
        match (tokens.last_mut(), word.gap) {
            (_, " ") => {}
            (Some(_), "'" | "’") if matches!(token.word.as_str(), "s" | "re" | "ve" | "ll" | "d" | "m") => {
                token.word.insert(0, '\'');
                token.span.start = end;
            }
            (Some(last), "'" | "’")
                if token.word == "t" && last.word.len() > 1 && sentence[..end].ends_with(['n', 'N']) =>
            {
                last.word.pop();
                last.span.end -= 1;
                (token.word, token.span.start) = ("n't".into(), end - 1);
            }
            (Some(last), gap)
                if matches!(gap, "'" | "’" | "." | "&")
                    || matches!(gap, "," | ":")
                        && last.word.ends_with(is_digit)
                        && word.text.starts_with(is_digit) =>
            {
                last.word.extend([if gap == "’" { "'" } else { gap }, &token.word]);
                (last.span.end, end) = (word.end(), word.end());
                continue;
            }
            (Some(_), "-" | ".-") => tokens.push(Token::new(end..word.start, "-".into(), None)),
            // Inside a sentence, a full stop after a word only marks an abbreviation.
            (Some(_), gap) if gap.starts_with('.') => push_marks(sentence, end + 1..word.start, &mut tokens),
            _ => push_marks(sentence, end..word.start, &mut tokens),
        }
        tokens.push(token);
        end = word.end();
    }
    push_marks(sentence, end..sentence.len(), &mut tokens);
    tokens
}

/// Adds a token for each run of one mark.
fn push_marks(sentence: &str, gap: Range<usize>, tokens: &mut Vec<Token>) {
    for (offset, c) in sentence[gap.clone()].char_indices().filter(|(_, c)| !c.is_whitespace()) {
        let (start, word) = (gap.start + offset, mark(c));
        match tokens.last_mut() {
            Some(last) if last.span.end == start && last.word == word => last.span.end += c.len_utf8(),
            _ => tokens.push(Token::new(start..start + c.len_utf8(), word, None)),
        }
    }
}

/// The token for a run of the mark `c`.
pub(super) fn mark(c: char) -> String {
    match c {
        '“' | '”' | '«' | '»' | '`' | '‘' => "\"".into(),
        '’' => "'".into(),
        '[' | '{' => "(".into(),
        ']' | '}' => ")".into(),
        '-' | '–' | '—' => "--".into(),
        _ => c.into(),
    }
}

/// Makes one token of each hyphenated compound, once its parts are tagged.
pub(super) fn join_hyphenated(tokens: &mut Vec<Token>) {
    tokens.dedup_by(|next, last| {
        let joins = next.word == "-" || last.word.len() > 1 && last.word.ends_with('-') && last.is_word();
        if joins {
            last.word.push_str(&next.word);
            last.span.end = next.span.end;
            last.run = last.run.or(next.run);
            last.tag = match next.tag {
                _ if next.word == "-" => last.tag,
                Tag::Noun | Tag::Name => next.tag,
                Tag::Number if last.tag == Tag::Number => Tag::Number,
                Tag::Number => Tag::Name,
                Tag::Past | Tag::Participle => Tag::Participle,
                _ => Tag::Adjective,
            };
        }
        joins
    });
}
