//! One run of a job: its stages, its files and `run.json`.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::ExperimentFile;
use super::output::Output;
use crate::Result;
use crate::index::cache::PROGRAM;
use crate::index::codec;
use crate::jobs::Info;
use crate::progress::{Amount, Progress};
use crate::query::Corpus;
use crate::report::{Format, Printer, RowSink};

const RECORD: &str = "run.json";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A run that writes into one folder, and never over a file that it did not write.
pub struct Run<'a> {
    output: Output,
    progress: &'a dyn Progress,
    started: Instant,
    timings: Mutex<Vec<Timing>>,
    /// Those of its experiment file, if it has one.
    overrides: Option<Vec<String>>,
}

#[derive(Serialize)]
struct Timing {
    stage: String,
    seconds: f64,
    cached: bool,
}

impl<'a> Run<'a> {
    /// Checks first that `files`, which may lie in subfolders, can be written in `folder`.
    pub fn start(folder: &Path, files: &[&str], progress: &'a dyn Progress) -> Result<Self> {
        let output = Output::open(folder, &[files, &[RECORD]].concat())?;
        Ok(Self { output, progress, started: Instant::now(), timings: Mutex::default(), overrides: None })
    }

    /// Has `run.json` record the settings that override `file`.
    pub fn of(self, file: &ExperimentFile) -> Self {
        Self { overrides: Some(file.overrides()), ..self }
    }

    /// Does `work` as a stage called `name`.
    pub fn timed<T>(&self, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.progress.checkpoint()?;
        self.progress.stage(name, Amount::Unknown);
        let started = Instant::now();
        let result = work()?;
        self.record(name, started, false);
        Ok(result)
    }

    /// [`Self::timed`], unless this program last finished the stage `name` in this folder with the same `inputs`.
    /// They must hold all that `work` depends on, such as settings and the fingerprint of the documents.
    pub fn cached<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        inputs: &impl Serialize,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let started = Instant::now();
        let path = self.output.own_path(&format!("stage-{:016x}", xxh3_64(name.as_bytes())));
        let fingerprint = xxh3_128(&codec::encode(&(PROGRAM, inputs)));
        // One seal tells both a stale file and a damaged one.
        let seal = |body: &[u8]| (xxh3_128(body) ^ fingerprint).to_le_bytes();
        if let Ok(file) = fs::read(&path)
            && let Some((found, body)) = file.split_first_chunk()
            && *found == seal(body)
        {
            let result = codec::decode(body)?;
            self.record(name, started, true);
            return Ok(result);
        }
        let result = self.timed(name, work)?;
        let body = codec::encode(&result);
        self.output.replace(&path, &[&seal(&body), &body[..]].concat())?;
        Ok(result)
    }

    /// Writes the file `name`, whole or not at all.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.output.write(name, content.as_ref())
    }

    /// Writes the table that `fill` makes, as TSV.
    pub fn write_table(&self, name: &str, fill: impl FnOnce(&mut dyn RowSink) -> Result<()>) -> Result<()> {
        let mut printer = Printer::new(Vec::new(), name, Format::Tsv);
        fill(&mut printer)?;
        self.write(name, printer.finish()?)
    }

    /// Writes `run.json`: the version, the overrides, what `corpus` holds and what it lacks, and the time of each stage.
    pub fn finish(self, corpus: Option<&Corpus>) -> Result<()> {
        let info = corpus.map(|corpus| Info::of(corpus.index())).transpose()?;
        let mut record = serde_json::json!({
            "version": VERSION,
            "fingerprint": info.as_ref().map(|info| &info.totals.fingerprint),
            "documents": info.as_ref().map(|info| info.totals.documents),
            "words": info.as_ref().map(|info| info.totals.words),
            "complete": info.as_ref().is_none_or(|info| info.complete),
            "lost": info.as_ref().map(Info::problems).unwrap_or_default(),
            "engine": corpus.map(Corpus::engine),
            "threads": rayon::current_num_threads(),
            "seconds": seconds_since(self.started),
            "timings": *self.timings.lock().unwrap_or_else(PoisonError::into_inner),
        });
        if let Some(overrides) = &self.overrides {
            record["overrides"] = serde_json::json!(overrides);
        }
        self.write(RECORD, format!("{record:#}\n"))
    }

    fn record(&self, name: &str, started: Instant, cached: bool) {
        let timing = Timing { stage: name.to_owned(), seconds: seconds_since(started), cached };
        self.timings.lock().unwrap_or_else(PoisonError::into_inner).push(timing);
    }
}

fn seconds_since(start: Instant) -> f64 {
    start.elapsed().as_millis() as f64 / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Silent;

    #[test]
    fn a_stage_is_redone_only_if_it_is_stale_or_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let stage = |input: u32, result: u32| {
            Run::start(folder.path(), &[], &Silent).unwrap().cached("Adding", &input, || Ok(result)).unwrap()
        };
        assert_eq!([stage(1, 10), stage(1, 11), stage(2, 12), stage(2, 13)], [10, 10, 12, 12]);

        let path = fs::read_dir(folder.path().join(".suchas")).unwrap().next().unwrap().unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(path, bytes).unwrap();
        assert_eq!(stage(2, 14), 14);
    }
}
