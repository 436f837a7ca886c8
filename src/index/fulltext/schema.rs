//! The fields of the tantivy half, and how symbols become its terms.

use std::borrow::Cow;

use tantivy::Term;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::MAX_TOKEN_LEN;
use xxhash_rust::xxh3::xxh3_128;

/// The folded words and the breaks, with positions.
pub(super) const SYMBOLS: Field = Field::from_field_id(0);
/// The host and every domain above it.
pub(super) const DOMAINS: Field = Field::from_field_id(1);

pub(super) fn schema() -> Schema {
    let indexed = |option| {
        let indexing =
            TextFieldIndexing::default().set_tokenizer("raw").set_fieldnorms(false).set_index_option(option);
        TextOptions::default().set_indexing_options(indexing)
    };
    let mut schema = Schema::builder();
    schema.add_text_field("symbols", indexed(IndexRecordOption::WithFreqsAndPositions));
    schema.add_text_field("domains", indexed(IndexRecordOption::Basic));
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
