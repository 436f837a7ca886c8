//! Trains the part-of-speech tagger that is built into the crate, and prints its accuracy.
//!
//! ```text
//! cargo run --release --example train_tagger -- TRAIN.conllu.gz TEST.conllu.gz src/events/syntax/tagger.zst
//! ```

use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use clap::Parser;
use flate2::read::MultiGzDecoder;
use suchas::internal::{DEFAULT_WORDNET, Treebank, WordNet};

#[derive(Parser)]
struct Arguments {
    /// Sentences to learn from, as gzipped CoNLL-U with Penn tags
    train: PathBuf,
    /// Sentences to measure on, likewise
    test: PathBuf,
    /// Where to write the weights
    weights: PathBuf,
    /// The folder of WordNet's database
    #[arg(long, default_value = DEFAULT_WORDNET)]
    wordnet: PathBuf,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let wordnet = WordNet::open(&arguments.wordnet)?;
    let read = |path: &Path| -> Result<Treebank, Box<dyn Error>> {
        Ok(Treebank::parse(&io::read_to_string(MultiGzDecoder::new(File::open(path)?))?, &wordnet)?)
    };
    let (tagger, test) = (read(&arguments.train)?.train(), read(&arguments.test)?);
    fs::write(&arguments.weights, tagger.to_bytes()?)?;
    println!("accuracy as written: {:.2}%", 100.0 * test.accuracy(&tagger, true));
    println!("accuracy in capitals: {:.2}%", 100.0 * test.accuracy(&tagger, false));
    Ok(())
}
