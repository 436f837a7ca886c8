//! Hands tantivy its postings ready made.
//!
//! Its own writer would hash every word again and grow a list for each, which takes longer than all the rest of
//! a build. Here the text is already word ids, so one counting sort gives the postings.

use std::collections::BTreeMap;
use std::io;

use rayon::prelude::*;
use tantivy::postings::InvertedIndexSerializer;

use super::schema;
use crate::index::content::Numbered;
use crate::index::site;

pub(super) fn write(text: &Numbered, mut serializer: InvertedIndexSerializer) -> io::Result<()> {
    write_symbols(text, &mut serializer)?;
    write_domains(text, &mut serializer)?;
    serializer.close()
}

fn write_symbols(text: &Numbered, serializer: &mut InvertedIndexSerializer) -> io::Result<()> {
    const AHEAD: usize = 8;
    let inverted = text.invert();
    let mut terms: Vec<_> = inverted.symbols().map(|(symbol, id)| (schema::term_text(symbol), id)).collect();
    terms.par_sort_unstable();
    let (mut field, mut gaps) =
        (serializer.new_field(schema::SYMBOLS, inverted.occurrences(), None)?, Vec::new());
    for (index, (term, id)) in terms.iter().enumerate() {
        terms.get(index + AHEAD).into_iter().for_each(|(_, later)| inverted.prefetch(*later));
        // The number of documents serves only tantivy's own ranking, which needs field norms, and there are none.
        field.new_term(term.as_bytes(), 0, true)?;
        inverted.for_each_document(*id, &mut gaps, |document, gaps| {
            field.write_doc(document, gaps.len() as u32, gaps)
        });
        field.close_term()?;
    }
    field.close()
}

fn write_domains(text: &Numbered, serializer: &mut InvertedIndexSerializer) -> io::Result<()> {
    let mut domains = BTreeMap::<&str, Vec<u32>>::new();
    for (document, host) in (0..).zip(text.hosts()) {
        site::domains(host).for_each(|domain| domains.entry(domain).or_default().push(document));
    }
    let mut field = serializer.new_field(
        schema::DOMAINS,
        domains.values().map(|documents| documents.len() as u64).sum(),
        None,
    )?;
    for (domain, documents) in domains {
        field.new_term_without_freq(domain.as_bytes())?;
        documents.into_iter().for_each(|document| field.write_doc(document, 0, &[]));
        field.close_term()?;
    }
    field.close()
}
