//! Pattern learning: every substring of the seeds' contexts, narrowed by the heuristics H1 and H2.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::sample::{merge_samples, shuffled};
use crate::Result;
use crate::classes::Settings;
use crate::index::{Member, Shard};
use crate::names::{Reader, Slots};
use crate::query::{Corpus, Engine, Request};
use crate::text::{self, Pattern};

/// For each seed, a sample of the contexts in which it stands as a whole name.
#[derive(Serialize, Deserialize)]
pub(super) struct Contexts {
    seeds: Vec<String>,
    window: u32,
    mentions: usize,
    random_seed: u64,
}

impl Request for Contexts {
    const NAME: &'static str = "contexts";
    type Part<'a> = Member<'a>;
    /// A context is folded words of the mention's own sentence.
    type Answer = Vec<Vec<(u64, Pattern)>>;

    fn answer(&self, shard: Member) -> Result<Self::Answer> {
        let Shard { stream, vocabulary, documents, .. } = shard.shard();
        let reader = Reader::new(&shard, 0);
        let words = |range: Range<u32>| range.map(|position| vocabulary.word(stream.word(position)));
        let context = |(hash, name): (u64, Range<u32>)| {
            let around = stream.sentence(name.clone(), self.window);
            let left = words(around.start..name.start).flat_map(|word| [word, " "]).collect();
            let right = words(name.end..around.end).flat_map(|word| [" ", word]).collect();
            (hash, Pattern { left, right })
        };
        let sample = |seed: &String| {
            let seed = vocabulary.phrase(seed);
            // "York" is not mentioned in "New York".
            let mut slots = Slots::new(&reader);
            let mut is_part = |name: &Range<u32>| {
                slots.starting_at(name.start).is_some_and(|whole| whole.end > name.end)
                    || slots.ending_at(name.end).is_some_and(|whole| whole.start < name.start)
            };
            let names = shard.positions(&shard.find(&seed)).map(|start| start..start + seed.len() as u32);
            let mut names: Vec<_> =
                names.map(|name| (documents.position_hash(name.start, self.random_seed), name)).collect();
            names.sort_unstable_by_key(|(hash, _)| *hash);
            names.dedup_by_key(|(hash, _)| *hash);
            names.into_iter().filter(|(_, name)| !is_part(name)).take(self.mentions).map(context).collect()
        };
        Ok(self.seeds.par_iter().map(sample).collect())
    }

    fn merge(&self, one: Self::Answer, other: Self::Answer) -> Self::Answer {
        merge_samples(one, other, self.mentions)
    }
}

/// A pattern that was learned, with what the seeds say of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Learned {
    pub pattern: Pattern,
    /// c(p): the class's seeds that it is found with.
    pub seeds: u64,
    /// n(p): the same for other classes.
    pub other_seeds: u64,
    /// Equation 1.
    pub precision: f64,
}

/// The patterns at one step of their selection.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Step {
    pub count: usize,
    /// A random sample, as large as the last step.
    pub sample: Vec<Pattern>,
}

/// What pattern learning gives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Selection {
    /// Every substring of a context.
    pub all: Step,
    /// H1: those found for more than one seed.
    pub repeated: Step,
    /// H2: the best of those by equation 1, best first.
    pub best: Vec<Learned>,
}

/// A pattern's left and right, within a context.
type Sides<'a> = (&'a str, &'a str);

pub(super) fn learn(
    corpus: &Corpus,
    [seeds, negatives]: [&[String]; 2],
    settings: &Settings,
) -> Result<Selection> {
    let (paper, random_seed) = (&settings.paper, settings.random_seed);
    let request =
        Contexts { seeds: seeds.to_vec(), window: paper.window, mentions: paper.mentions, random_seed };
    let contexts = corpus.ask(&request)?;
    // For each pattern, the first seed that has it, and whether another does.
    let mut found = FxHashMap::<Sides, (usize, bool)>::default();
    for (seed, contexts) in contexts.iter().enumerate() {
        for sides in contexts.iter().flat_map(|(_, context)| substrings(context)) {
            let (first, is_repeated) = found.entry(sides).or_insert((seed, false));
            *is_repeated |= *first != seed;
        }
    }
    let repeated: Vec<Sides> = found.iter().filter(|(_, found)| found.1).map(|(sides, _)| *sides).collect();
    let patterns: Vec<Pattern> = repeated.iter().map(pattern).collect();

    // This reads the text around every mention of a seed, which no engine of hit counts could offer.
    let cells = corpus.clone().with_engine(Engine::Table).grid(&patterns, &[seeds, negatives].concat())?;
    let mut learned: Vec<Learned> = (cells.chunk_by(|one, other| one.pattern == other.pattern))
        .map(|row| {
            let own = row.partition_point(|cell| (cell.instance as usize) < seeds.len());
            Learned {
                pattern: patterns[row[0].pattern as usize].clone(),
                seeds: own as u64,
                other_seeds: (row.len() - own) as u64,
                precision: (own as f64 + paper.k) / (row.len() as f64 + paper.m),
            }
        })
        .collect();
    learned.sort_by_cached_key(|learned| {
        let text = learned.pattern.to_string();
        (
            Reverse((learned.precision.to_bits(), text::words(&text).count())),
            shuffled(&text, random_seed),
            text,
        )
    });
    learned.truncate(paper.patterns);
    let step = |sides: Vec<Sides>| {
        let count = sides.len();
        let place = |sides: Sides<'_>| shuffled(sides.0, shuffled(sides.1, random_seed));
        let mut placed: Vec<(u64, Sides)> = sides.into_iter().map(|sides| (place(sides), sides)).collect();
        placed.sort_unstable();
        Step { count, sample: placed.iter().take(paper.patterns).map(|(_, sides)| pattern(sides)).collect() }
    };
    Ok(Selection { all: step(found.into_keys().collect()), repeated: step(repeated), best: learned })
}

fn pattern(&(left, right): &Sides) -> Pattern {
    Pattern { left: left.to_owned(), right: right.to_owned() }
}

/// Every part of `context` that has the slot and at least one word.
fn substrings(Pattern { left, right }: &Pattern) -> impl Iterator<Item = Sides<'_>> {
    let lefts = left.match_indices(' ').map(|(space, _)| &left[space + 1..]).chain([left.as_str()]);
    let with_rights = |left| {
        let rights = right.match_indices(' ').map(|(space, _)| &right[..space]).chain([right.as_str()]);
        rights.map(move |right| (left, right))
    };
    lefts.flat_map(with_rights).filter(|sides| *sides != ("", ""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::testing::corpus_of;

    #[test]
    fn patterns_need_two_seeds_and_rank_by_precision_and_then_length() {
        let texts =
            ["mayor of Oslo spoke", "mayor of Rome. He left", "king of Spain", "mayor of New Rome spoke"];
        let (seeds, negatives) = (["Oslo", "Rome"].map(String::from), ["Spain".to_owned()]);
        let mut settings = Settings::default();
        (settings.paper.k, settings.paper.m) = (1.0, 2.0);
        let selection = learn(&corpus_of(&texts, 100), [&seeds, &negatives], &settings).unwrap();
        assert_eq!((selection.all.count, selection.repeated.count), (5, 2));
        let row = |best: &Learned| (best.pattern.to_string(), best.seeds, best.other_seeds, best.precision);
        assert_eq!(
            selection.best.iter().map(row).collect::<Vec<_>>(),
            [("mayor of <X>".to_owned(), 2, 0, 0.75), ("of <X>".to_owned(), 2, 1, 0.6)]
        );

        let tied = learn(&corpus_of(&texts, 100), [&seeds, &[]], &settings).unwrap();
        assert_eq!(tied.best[0].precision, tied.best[1].precision);
        assert_eq!(tied.best[0].pattern.to_string(), "mayor of <X>");
    }
}
