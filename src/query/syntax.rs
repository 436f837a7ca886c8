//! Reads a search query. Whatever is not an operator in its place is text, so only a limit can refuse one.

use crate::index::{self, Selector};
use crate::{Error, Result, text};

/// How deeply parentheses and NOTs can be nested.
const MAX_DEPTH: usize = 64;
/// The most words that a query can have.
const MAX_WORDS: usize = 4096;

/// Parses `query`. Its parts must all match. `"..."` is a phrase, `OR` joins its two neighbours, `NOT` or a
/// minus sign negates the next part, `site:` keeps a host and its subdomains, and parentheses group.
pub fn parse_query(query: &str) -> Result<Selector> {
    text::check_lengths(&[query])?;
    if text::words(query).nth(MAX_WORDS).is_some() {
        return Err(Error::input(format!(
            "a query can have up to {MAX_WORDS} words. `suchas locate` finds long passages"
        )));
    }
    let mut parser = Parser { tokens: tokens(query), next: 0 };
    parser.all(0)?.ok_or_else(|| Error::input("the query has no words. Give at least one word to search for"))
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Open,
    Close,
    /// A minus sign, directly before a part.
    Minus,
    Bare(&'a str),
    Quoted(&'a str),
}

/// Leaves out what has no words, and parentheses that have no partner.
fn tokens(query: &str) -> Vec<Token<'_>> {
    let is_quote = |c| matches!(c, '"' | '“' | '”');
    let is_minus = |c| matches!(c, '-' | '–' | '−');
    let (mut tokens, mut open, mut rest) = (Vec::new(), Vec::new(), query);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = if let Some((phrase, after)) = is_quote(first).then(|| after.split_once(is_quote)).flatten() {
            tokens.push(text::has_words(phrase).then_some(Token::Quoted(phrase)));
            after
        } else if first == '(' {
            open.push(tokens.len());
            tokens.push(Some(Token::Open));
            after
        } else if first == ')' {
            tokens.push(open.pop().map(|_| Token::Close));
            after
        } else if is_minus(first) && after.starts_with(|c| text::is_word_char(c) || is_quote(c) || c == '(') {
            // After a phrase or a group, as in `"New York"-based`, it is a hyphen.
            let before = &query[..query.len() - rest.len()];
            tokens.push((!before.ends_with(|c| is_quote(c) || c == ')')).then_some(Token::Minus));
            after
        } else if first.is_whitespace() {
            after
        } else {
            let length =
                after.find(|c: char| c.is_whitespace() || c == '(' || c == ')').unwrap_or(after.len());
            let (bare, after) = rest.split_at(first.len_utf8() + length);
            tokens.push(text::has_words(bare).then_some(Token::Bare(bare)));
            after
        };
    }
    open.into_iter().for_each(|unclosed| tokens[unclosed] = None);
    tokens.into_iter().flatten().collect()
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl Parser<'_> {
    /// The parts up to a closing parenthesis or the end.
    fn all(&mut self, depth: usize) -> Result<Option<Selector>> {
        let mut parts = Vec::new();
        while self.has_part(self.next) {
            if !parts.is_empty() {
                self.take_operator("AND");
            }
            let mut choices = Vec::from_iter(self.part(depth)?);
            while self.take_operator("OR") {
                choices.extend(self.part(depth)?);
            }
            parts.extend(join(choices, Selector::Any));
        }
        self.next += 1;
        Ok(join(parts, Selector::All))
    }

    fn part(&mut self, depth: usize) -> Result<Option<Selector>> {
        if depth > MAX_DEPTH {
            return Err(Error::input(format!(
                "the query is nested more than {MAX_DEPTH} deep. Write it more simply"
            )));
        } else if self.take_operator("NOT") {
            return self.negated(depth);
        }
        self.next += 1;
        Ok(Some(match self.tokens[self.next - 1] {
            Token::Minus if self.has_part(self.next) => return self.negated(depth),
            Token::Minus => return Ok(None),
            Token::Open | Token::Close => return self.all(depth + 1),
            Token::Quoted(phrase) => Selector::Phrase(text::symbols(phrase)),
            Token::Bare(bare) => match bare.strip_prefix("site:").map(index::typed_host) {
                Some(host) if !host.is_empty() => Selector::Site(host),
                _ => Selector::Phrase(text::symbols(bare)),
            },
        }))
    }

    fn negated(&mut self, depth: usize) -> Result<Option<Selector>> {
        Ok(self.part(depth + 1)?.map(|part| Selector::Not(Box::new(part))))
    }

    fn has_part(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|&token| token != Token::Close)
    }

    /// An operator is one only if a part follows it.
    fn take_operator(&mut self, operator: &str) -> bool {
        let found =
            self.tokens.get(self.next) == Some(&Token::Bare(operator)) && self.has_part(self.next + 1);
        self.next += usize::from(found);
        found
    }
}

fn join(mut parts: Vec<Selector>, several: fn(Vec<Selector>) -> Selector) -> Option<Selector> {
    if parts.len() > 1 { Some(several(parts)) } else { parts.pop() }
}
