//! The fields of the tantivy half, and how symbols become its terms.

use std::borrow::Cow;

use tantivy::Term;
use tantivy::schema::{Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{MAX_TOKEN_LEN, Token, TokenStream, Tokenizer};
use xxhash_rust::xxh3::xxh3_128;

/// The folded words and the breaks, with positions.
pub(super) const SYMBOLS: Field = Field::from_field_id(0);
/// The host and every domain above it.
pub(super) const DOMAINS: Field = Field::from_field_id(1);
pub(super) const TEXT: Field = Field::from_field_id(2);
pub(super) const URL: Field = Field::from_field_id(3);
pub(super) const HOST: Field = Field::from_field_id(4);
pub(super) const SOURCE: Field = Field::from_field_id(5);
pub(super) const SOURCE_HASH: Field = Field::from_field_id(6);
pub(super) const RECORD: Field = Field::from_field_id(7);
pub(super) const ID: Field = Field::from_field_id(8);

pub(super) const TOKENIZER: &str = "symbols";

pub(super) fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_text_field("symbols", TextOptions::default().set_indexing_options(indexing));
    schema.add_text_field("domains", STRING);
    for name in ["text", "url", "host", "source", "source_hash"] {
        schema.add_text_field(name, STORED);
    }
    schema.add_u64_field("record", STORED);
    schema.add_text_field("id", STORED);
    schema.build()
}

pub(super) fn symbol_term(symbol: &str) -> Term {
    Term::from_field_text(SYMBOLS, &term_text(symbol))
}

/// tantivy drops a token that is too long, so a hash stands in for it. No word starts with `#`.
#[inline]
fn term_text(symbol: &str) -> Cow<'_, str> {
    if symbol.len() < MAX_TOKEN_LEN {
        symbol.into()
    } else {
        format!("#{:x}", xxh3_128(symbol.as_bytes())).into()
    }
}

/// Hands tantivy the symbols that the tokeniser has already made, each followed by a space.
#[derive(Clone, Default)]
pub(super) struct Symbols(Token);

pub(super) struct SymbolStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for Symbols {
    type TokenStream<'a> = SymbolStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> SymbolStream<'a> {
        self.0.reset();
        SymbolStream { rest: text, token: &mut self.0 }
    }
}

impl TokenStream for SymbolStream<'_> {
    #[inline]
    fn advance(&mut self) -> bool {
        let Some(length) = memchr::memchr(b' ', self.rest.as_bytes()) else { return false };
        self.token.text.clear();
        self.token.text.push_str(&term_text(&self.rest[..length]));
        self.token.position = self.token.position.wrapping_add(1);
        self.rest = &self.rest[length + 1..];
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
