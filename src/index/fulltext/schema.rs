//! The fields of the tantivy half, and how symbols become its terms.

use std::borrow::Cow;

use tantivy::Term;
use tantivy::schema::{Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::MAX_TOKEN_LEN;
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

pub(super) fn schema() -> Schema {
    let indexed = |option| {
        let indexing =
            TextFieldIndexing::default().set_tokenizer("raw").set_fieldnorms(false).set_index_option(option);
        TextOptions::default().set_indexing_options(indexing)
    };
    let mut schema = Schema::builder();
    schema.add_text_field("symbols", indexed(IndexRecordOption::WithFreqsAndPositions));
    schema.add_text_field("domains", indexed(IndexRecordOption::Basic));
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

/// A hash stands in for a word that is too long for tantivy. No word starts with `#`.
pub(super) fn term_text(symbol: &str) -> Cow<'_, str> {
    if symbol.len() < MAX_TOKEN_LEN {
        symbol.into()
    } else {
        format!("#{:x}", xxh3_128(symbol.as_bytes())).into()
    }
}
