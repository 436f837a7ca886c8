//! Phrases, patterns and instances for benchmarks, drawn at random from an index.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::error::At;
use crate::index::{Index, Shard};
use crate::names::{Reader, Slots};
use crate::text::{Case, Pattern};
use crate::{Error, Result};

const PATTERNS: usize = 500;
const INSTANCES: usize = 20_000;

/// What a benchmark counts. Everything is drawn by place in the text, so common words are common in it.
#[derive(Clone, Debug)]
pub struct Workload {
    /// Runs of 2 to 6 words, as the text has them.
    pub present: Vec<String>,
    /// Cells of the grid, as phrases. Most have no hit.
    pub discriminators: Vec<String>,
    /// Up to 500 contexts of names: 1 to 3 words before or after one.
    pub patterns: Vec<Pattern>,
    /// Up to 20,000 names.
    pub instances: Vec<String>,
}

impl Workload {
    /// Draws `phrases` phrases of each kind, and a grid.
    pub fn draw(index: &Index, phrases: usize, seed: u64) -> Result<Self> {
        index.shards().for_each(Shard::expect_many_reads);
        let mut places = Places::new(index, seed);
        let present = places
            .collect(phrases, |shard, start, random| words(shard, start..start + random.random_range(2..=6)));
        let mut seen = HashSet::new();
        let mut instances = places.collect(INSTANCES, |shard, start, _| {
            words(shard, name_at(shard, start)?).filter(|name| seen.insert(name.clone()))
        });
        let mut patterns = places.collect(PATTERNS, |shard, start, random| {
            let (name, length) = (name_at(shard, start)?, random.random_range(1..=3));
            let pattern = match random.random() {
                true => Pattern {
                    left: words(shard, name.start.checked_sub(length)?..name.start)? + " ",
                    right: String::new(),
                },
                false => Pattern {
                    left: String::new(),
                    right: format!(" {}", words(shard, name.end..name.end + length)?),
                },
            };
            seen.insert(pattern.to_string()).then_some(pattern)
        });
        if present.is_empty() {
            return Err(Error::input(
                "the index has too little text to draw phrases from. Index more, and try again",
            ));
        } else if patterns.is_empty() || instances.is_empty() {
            // Text without capitals has no names.
            instances = present.iter().take(INSTANCES).cloned().collect();
            patterns = present
                .iter()
                .rev()
                .take(PATTERNS)
                .map(|left| Pattern { left: format!("{left} "), right: String::new() })
                .collect();
        }
        let mut below = |bound| places.random.random_range(0..bound);
        let discriminators = (0..phrases)
            .map(|_| patterns[below(patterns.len())].with(&instances[below(instances.len())]))
            .collect();
        Ok(Self { present, discriminators, patterns, instances })
    }

    /// Writes each list to a new file in `folder`, as `count` reads them.
    pub fn save(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).at(folder)?;
        let patterns: Vec<String> = self.patterns.iter().map(Pattern::to_string).collect();
        let lists = [
            ("present", &self.present),
            ("discriminators", &self.discriminators),
            ("patterns", &patterns),
            ("instances", &self.instances),
        ];
        lists.into_iter().try_for_each(|(name, lines)| {
            let path = folder.join(name).with_extension("txt");
            File::create_new(&path).and_then(|mut file| writeln!(file, "{}", lines.join("\n"))).at(&path)
        })
    }
}

/// The text of `range`, if it is all words.
fn words(shard: &Shard, range: Range<u32>) -> Option<String> {
    range.clone().all(|position| shard.stream.word(position).is_word()).then(|| shard.stream.text(range))
}

/// The run of capitalised words that starts at `start`, inside a sentence.
fn name_at(shard: &Shard, start: u32) -> Option<Range<u32>> {
    let before = shard.stream.token(start.wrapping_sub(1));
    let may_start = before.word().is_word()
        && before.case() == Case::Lower
        && shard.stream.token(start).case() != before.case();
    may_start.then(|| Slots::new(&Reader::new(shard, 0)).starting_at(start))?
}

/// Random places in an index.
struct Places<'a> {
    shards: Vec<&'a Shard>,
    /// The positions in the shards up to each.
    ends: Vec<u64>,
    random: ChaCha8Rng,
}

impl<'a> Places<'a> {
    fn new(index: &'a Index, seed: u64) -> Self {
        let lengths = index.shards().map(|shard| u64::from(shard.stream.len()));
        let ends = lengths.scan(0, |sum, length| Some(*sum + length).inspect(|&end| *sum = end)).collect();
        Self { shards: index.shards().collect(), ends, random: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// Up to `wanted` of what `pick` makes of random places; fewer if it fails for a long time.
    fn collect<T>(
        &mut self,
        wanted: usize,
        mut pick: impl FnMut(&Shard, u32, &mut ChaCha8Rng) -> Option<T>,
    ) -> Vec<T> {
        const PATIENCE: usize = 2000;
        let Some(&total) = self.ends.last() else { return Vec::new() };
        let mut attempt = |_| {
            let place = self.random.random_range(0..total);
            let shard = self.ends.partition_point(|&end| end <= place);
            pick(self.shards[shard], (self.ends[shard] - 1 - place) as u32, &mut self.random)
        };
        std::iter::from_fn(|| (0..PATIENCE).find_map(&mut attempt)).take(wanted).collect()
    }
}
