//! A model on disk: a folder with `model.bin` and `patterns.tsv`.

use std::fs;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::files::{pattern_table, read_patterns};
use crate::error::At;
use crate::events::{Model, Parser};
use crate::index::codec;
use crate::jobs::experiment::Run;
use crate::progress::Silent;
use crate::{Error, Result};

const MODEL: &str = "model.bin";
const PATTERNS: &str = "patterns.tsv";
pub(super) const FILES: [&str; 2] = [MODEL, PATTERNS];

/// A saved model starts with one of these. The first is written, and the number rises whenever an earlier release
/// would misread the model. All have one encoding, since features are only ever added.
const MAGICS: [&[u8]; 2] = [b"suchas events 2\n", b"suchas events 1\n"];

impl Model {
    /// Reads a folder that [`Self::save`] or `suchas events learn` wrote. A model that extracts by patterns takes them
    /// from its `patterns.tsv`, so that edits count. `wordnet` overrides the folder that it was learned with.
    pub fn open(folder: impl AsRef<Path>, wordnet: Option<&Path>) -> Result<Self> {
        let path = folder.as_ref().join(MODEL);
        if !path.exists() {
            return Err(Error::input(format!(
                "there is no {}. Name a folder that `suchas events learn` wrote",
                path.display()
            )));
        }
        let mut model = decode_model(&fs::read(&path).at(&path)?, &path)?;
        model.wordnet = wordnet.unwrap_or(&model.wordnet).to_owned();
        if model.is_rules() {
            let parser = Parser::open(&model.wordnet)?;
            model.rules = read_patterns(&folder.as_ref().join(PATTERNS), &model.roles, &parser)?;
        }
        Ok(model)
    }

    /// Writes it in `folder`. It never replaces a file that someone has edited.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let run = Run::start(folder.as_ref(), &FILES, &Silent)?;
        write_model(self, &run)?;
        run.finish(None)
    }
}

pub(super) fn write_model(model: &Model, run: &Run) -> Result<()> {
    run.write(MODEL, encode_model(model))?;
    run.write_table(PATTERNS, |sink| pattern_table(&model.roles, &model.rules, sink))
}

/// The magic, a checksum and the encoded model.
pub fn encode_model(model: &Model) -> Vec<u8> {
    let body = codec::encode(model);
    [MAGICS[0], &xxh3_64(&body).to_le_bytes(), &body].concat()
}

/// The reverse of [`encode_model`], for the `bytes` of the file at `path`.
pub fn decode_model(bytes: &[u8], path: &Path) -> Result<Model> {
    match MAGICS.iter().find_map(|magic| bytes.strip_prefix(*magic)).and_then(<[u8]>::split_first_chunk) {
        Some((checksum, body)) if *checksum == xxh3_64(body).to_le_bytes() => codec::decode(body),
        _ => Err(Error::input(format!(
            "{} is damaged, or from a later release. Run `suchas events learn` again",
            path.display()
        ))),
    }
}
