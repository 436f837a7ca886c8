//! A sentence as patterns see it: words and punctuation, with one token for each mention.

use std::ops::Range;

use super::label::Form;
use super::mentions::{Manner, Mention};
use crate::names::{Gap, Mark, Role, Sentence, word_key};
use crate::survey::symbols::{self, EDGE, NAME, Symbol};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// Its key and its role.
    Word(u64, Role),
    Gap(Gap),
    /// Its index.
    Mention(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub content: Content,
    pub symbol: Symbol,
    /// How it belongs to the label.
    pub form: Option<Form>,
    /// Whether it is a likely subject, and a likely object.
    pub fits: [bool; 2],
}

impl Token {
    /// Whether it is one of `words`, which are given in small letters.
    #[inline]
    pub fn is_any(&self, words: &[&str]) -> bool {
        matches!(self.content, Content::Word(key, _) if words.iter().any(|word| word_key(word) == key))
    }

    pub fn role(&self) -> Option<Role> {
        if let Content::Word(_, role) = self.content { Some(role) } else { None }
    }

    pub fn gap(&self) -> Option<Gap> {
        if let Content::Gap(gap) = self.content { Some(gap) } else { None }
    }

    pub fn is_mention(&self) -> bool {
        matches!(self.content, Content::Mention(_))
    }

    fn of(content: Content, symbol: Symbol) -> Self {
        Self { content, symbol, form: None, fits: [false; 2] }
    }

    fn of_gap(gap: Gap) -> Option<Self> {
        Some(Self::of(Content::Gap(gap), symbols::of_gap(gap)?))
    }
}

/// The symbols of one shard.
pub(super) struct Alphabet {
    /// By word.
    pub symbols: Vec<Symbol>,
    /// That of the "s" of a possessive.
    pub possessive: Symbol,
}

#[derive(Default)]
pub(super) struct Tokens {
    /// The first and the last are the edges of the sentence.
    pub all: Vec<Token>,
    /// For each word, the index of its token.
    of_word: Vec<usize>,
    /// For each mention, the index of its token.
    pub of_mention: Vec<usize>,
}

impl Tokens {
    /// Replaces them with those of `sentence`.
    pub fn write(
        &mut self,
        sentence: &Sentence,
        forms: &[Option<Form>],
        mentions: &[Mention],
        alphabet: &Alphabet,
    ) {
        let edge = Token::of(Content::Gap(Gap::default()), EDGE);
        self.all.clear();
        self.of_word.clear();
        self.of_mention.clear();
        self.all.push(edge);
        while let Some(word) = sentence.words.get(self.of_word.len()) {
            let (at, number) = (self.of_word.len(), self.of_mention.len());
            self.all.extend(Token::of_gap(word.gap).filter(|_| at > 0));
            let symbol = symbols::of_word(word, &alphabet.symbols);
            let Some(mention) = mentions.get(number).filter(|mention| mention.words.start == at) else {
                self.of_word.push(self.all.len());
                let token = Token::of(Content::Word(word.lexeme.key(), word.lexeme.role), symbol);
                self.all.push(Token { form: forms.get(at).copied().flatten(), ..token });
                continue;
            };
            self.of_word.resize(mention.words.end, self.all.len());
            self.of_mention.push(self.all.len());
            let is_name = matches!(mention.manner, Manner::Name | Manner::Quoted);
            let token = Token::of(Content::Mention(number), if is_name { NAME } else { symbol });
            self.all.push(Token { fits: mention.referent.is_rival, ..token });
            // "Its capital" says what "Peru's capital" does, and so does a line that opens with "Capital".
            if mention.manner == Manner::Anaphor
                && (mention.words.is_empty() || sentence.is_any(at, &["its", "his", "her"]))
            {
                self.all.extend(Token::of_gap(Gap { mark: Mark::Apostrophe, ..Gap::default() }));
                self.all.push(Token::of(Content::Word(word_key("s"), Role::Function), alphabet.possessive));
            }
        }
        self.all.extend(Token::of_gap(Gap { mark: Mark::Space, ..sentence.gap(sentence.words.len()) }));
        self.all.push(edge);
    }

    /// The tokens of these `words`, of which there is at least one.
    pub fn of_words(&self, words: &Range<usize>) -> Range<usize> {
        self.of_word[words.start]..self.of_word[words.end - 1] + 1
    }
}

/// Replaces `between` with `tokens`, but for the asides that open and close among them.
pub(super) fn without_asides(tokens: &[Token], between: &mut Vec<Token>) {
    between.clear();
    let mut aside = None;
    for token in tokens {
        let mut gap = token.gap().unwrap_or_default();
        if let Some(start) = aside.take_if(|_| gap.closes_bracket) {
            between.truncate(start);
            gap.closes_bracket = false;
            between.extend(Token::of_gap(gap));
        } else {
            between.push(*token);
        }
        if gap.opens_bracket && !gap.closes_bracket {
            aside = Some(between.len() - 1);
        }
    }
}
