//! What the words beside a name tell of it. This is far cheaper than finding the names of its sentence.

use std::ops::Range;

use crate::index::Stream;
use crate::names::{Mark, Reader, Role};
use crate::text::Case;

pub(super) struct Edges<'a> {
    reader: &'a Reader<'a>,
    stream: &'a Stream,
}

impl<'a> Edges<'a> {
    pub fn new(reader: &'a Reader<'a>) -> Self {
        Self { reader, stream: &reader.shard.stream }
    }

    /// Whether the words at `name` are no part of a longer name.
    pub fn is_whole(&self, name: Range<u32>) -> bool {
        !self.starts_earlier(name.start) && !self.goes_on(name.end)
    }

    /// Whether punctuation parts the name at `start` from an ordinary word before it, as in "In the film, Shatner
    /// sings". Between two names a comma is usual, and so is one before a quoted title.
    pub fn is_set_apart(&self, start: u32) -> bool {
        !self.stream.token(start).is_plain() && !self.has_capital(start - 1) && {
            let gap = self.reader.word(start).gap;
            !gap.opens_quote && (gap.opens_bracket || !matches!(gap.mark, Mark::Space | Mark::Quote))
        }
    }

    pub fn has_capital(&self, position: u32) -> bool {
        let token = self.stream.token(position);
        token.word().is_word() && token.case() != Case::Lower
    }

    /// "New York" starts before "York", but "In York" does not.
    fn starts_earlier(&self, start: u32) -> bool {
        self.has_capital(start - 1)
            && self.is_joined(start)
            && !matches!(
                self.reader.word(start - 1).lexeme.role,
                Role::Article | Role::Preposition | Role::Conjunction | Role::Function
            )
    }

    /// A name goes on in a capital, at once or after a link: "Wizard of Oz", "Once Upon a Time", "Harry Potter and the
    /// Goblet of Fire". A bare "and" is no link, since it mostly joins two names.
    fn goes_on(&self, end: u32) -> bool {
        const LINKS: [&[&str]; 6] = [&[], &["of"], &["a"], &["the"], &["of", "the"], &["and", "the"]];
        let is_next = |(word, position): (&&str, u32)| {
            let token = self.stream.token(position);
            token.is_plain() && self.reader.shard.vocabulary.word(token.word()) == *word
        };
        // Nothing beyond the sentence is read.
        let reach = (end..end + 3).take_while(|&position| self.stream.word(position).is_word()).count();
        LINKS.iter().filter(|link| link.len() < reach).any(|link| {
            let next = end + link.len() as u32;
            self.has_capital(next) && link.iter().zip(end..).all(is_next) && self.is_joined(next)
        })
    }

    /// Whether the gap before the word at `position` is one that names have inside.
    fn is_joined(&self, position: u32) -> bool {
        self.stream.token(position).is_plain() || {
            let gap = self.reader.word(position).gap;
            gap.glues() || gap.is(Mark::Ampersand)
        }
    }
}
