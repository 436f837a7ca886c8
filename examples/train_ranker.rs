//! Trains the weights of the method `full` on classes whose members are known, and cross-validates them.
//! `docs/method.md` explains it.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use suchas::internal::{Allocator, Gold, Lesson, Ranker, train};
use suchas::{Class, Corpus, FillOptions, Filter, Match, Pattern, Progress, Settings, Silent};

/// Its huge pages make the signals faster.
#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A name in fewer documents is not judged, since gold lists miss most of those.
const MIN_HITS: u64 = 5;
/// The share of the members that a partial list is taken to have.
const PARTIAL: f32 = 0.85;
const FOLDS: usize = 4;
/// Seeds are drawn from so many of a class's commonest names.
const FAMILIAR: usize = 400;

/// The classes of `lists/`, as rows of `classes/classes.tsv`.
const LARGE_CLASSES: &str = "\
    ../lists/city.tsv\tcity/town\t\tregion\tproper\tmost
    ../lists/country.tsv\tcountry/nation\t\tregion\tproper\tclosed
    ../lists/us_state.tsv\tUS state/American state\t\tregion\tproper\tclosed
    ../lists/film.tsv\tfilm/movie\t\twork\tproper\tmost
    ../lists/actor.tsv\tactor/actress\t\tperson\tproper\tpartial
    ../lists/disease.tsv\tdisease\t\tmatter\tcommon\tpartial";

/// Parts of classes, which show what a qualifier does: a class, a table of `relations/`, and labels, each with the
/// object that its members have in that table.
const PARTS: [(&str, &str, &str); 8] = [
    (
        "city",
        "city_in_country",
        "German city=Germany,French city=France,Brazilian city=Brazil,Swedish city=Sweden,Hungarian city=Hungary,\
        Turkish city=Turkey,city in Canada=Canada,Japanese city=Japan,Portuguese city=Portugal",
    ),
    (
        "composer",
        "birthplace_of_person",
        "German composer=Germany,Russian composer=Russia,French composer=France",
    ),
    ("painter", "birthplace_of_person", "Italian painter=Italy,Spanish painter=Spain"),
    ("philosopher", "birthplace_of_person", "German philosopher=Germany,French philosopher=France"),
    ("actor", "birthplace_of_person", "Canadian actor=Canada,Australian actor=Australia"),
    ("film", "director_of_film", "Hitchcock film=Alfred Hitchcock,Spielberg film=Steven Spielberg"),
    ("film", "release_year_of_film", "1994 film=1994"),
    ("company", "headquarters_of_company", "Japanese company=Japan,German company=Germany"),
];

#[derive(Parser)]
struct Arguments {
    /// The folder with classes/, lists/ and relations/
    data: PathBuf,
    /// The indexes to train on
    #[arg(required = true)]
    indexes: Vec<PathBuf>,
    /// Train on all classes, and write the weights to this file
    #[arg(long, required_unless_present = "lists")]
    weights: Option<PathBuf>,
    /// List each class with weights that were trained without its fold, in labels-N/ and seeds-N/ of this folder for
    /// index number N
    #[arg(long)]
    lists: Option<PathBuf>,
}

/// A class whose members are known.
struct Known {
    stem: String,
    class: Class,
    seeds: Vec<String>,
    group: String,
    is_common: bool,
    completeness: f32,
    gold: Gold,
    /// The first name of each entity.
    names: Vec<String>,
    /// The text of its gold list.
    list: String,
}

/// The members of a known class that a qualifier picks out.
struct Part<'a> {
    whole: &'a Known,
    class: Class,
    gold: Gold,
    /// The members of the whole of which the table says nothing.
    unknown: Gold,
}

struct Notes;

impl Progress for Notes {
    fn note(&self, message: &str) {
        eprintln!("{message}");
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let corpora = arguments.indexes.iter().map(Corpus::open).collect::<suchas::Result<Vec<_>>>()?;
    let table = fs::read_to_string(arguments.data.join("classes/classes.tsv"))?;
    let rows = table.lines().skip(1).chain(LARGE_CLASSES.lines());
    let classes =
        rows.map(|row| Known::read(row.trim_start(), &arguments.data)).collect::<Result<Vec<_>>>()?;
    // The groups are dealt out in the order of their names.
    let groups: BTreeSet<&str> = classes.iter().map(|known| known.group.as_str()).collect();
    let folds: BTreeMap<&str, usize> = groups.into_iter().zip((0..FOLDS).cycle()).collect();
    let in_fold =
        |fold: usize| classes.iter().filter(|known| folds[known.group.as_str()] == fold).collect::<Vec<_>>();

    let parts = Part::read_all(&classes, &arguments.data)?;
    let mut lessons = Vec::new();
    for (number, corpus) in corpora.iter().enumerate() {
        lessons.extend(parts.iter().map(|part| part.lesson(number, folds[part.whole.group.as_str()])));
        for fold in 0..FOLDS {
            lessons.extend(lessons_on(corpus, number, fold, &in_fold(fold))?);
        }
    }
    let in_turn = arguments.lists.iter().flat_map(|_| (0..FOLDS).map(Some));
    let held_out: Vec<Option<usize>> = arguments.weights.iter().map(|_| None).chain(in_turn).collect();
    train(&corpora, &lessons, &held_out, &Notes, |fold, ranker| {
        if let (None, Some(path)) = (fold, &arguments.weights) {
            fs::write(path, ranker.to_bytes())?;
        } else if let (Some(fold), Some(folder)) = (fold, &arguments.lists) {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(format!("without-fold-{fold}.json")), serde_json::to_vec(&ranker)?)?;
            write_lists(&ranker, &corpora, &in_fold(fold), folder)?;
        }
        Ok(())
    })
}

impl Known {
    fn read(row: &str, data: &Path) -> Result<Self> {
        let [file, labels, seeds, group, kind, complete, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("too few columns in {row:?}").into());
        };
        let read = |file: &str| fs::read_to_string(data.join("classes").join(file));
        let (list, stem) =
            (read(file)?, Path::new(file).file_stem().unwrap_or_default().display().to_string());
        // Mexico is also a town and a film, but no user means that.
        let regions = [read("../lists/country.tsv")?, read("../lists/us_state.tsv")?];
        let wrong = if ["city", "film"].contains(&stem.as_str()) { &regions[..] } else { &[] };
        Ok(Self {
            class: labels.parse()?,
            seeds: seeds.split_terminator('|').map(str::to_owned).collect(),
            group: group.to_owned(),
            is_common: kind == "common",
            completeness: if complete == "partial" { PARTIAL } else { 1.0 },
            gold: Gold::new(&list, wrong, MIN_HITS),
            names: list.lines().filter_map(|line| line.split('\t').next()).map(str::to_owned).collect(),
            stem,
            list,
        })
    }

    fn is_wrong(&self, name: &str) -> bool {
        self.gold.verdict(name, MIN_HITS) == Some(false)
    }

    /// Members that a user might think of: common ones, which the corpus lists beside other members.
    fn familiar(&self, corpus: &Corpus) -> Result<Vec<String>> {
        let small: Vec<String> = self.names.iter().map(|name| name.to_lowercase()).collect();
        let counts = corpus.count(&self.names)?;
        let mut common: Vec<usize> =
            (0..counts.len()).filter(|&at| (MIN_HITS..5000).contains(&counts[at].documents)).collect();
        common.sort_by_key(|&at| std::cmp::Reverse(counts[at].documents));
        let as_written = Filter { matching: Match::Case, ..Filter::default() };
        let in_small =
            corpus.count_where(&common.iter().map(|&at| &small[at]).collect::<Vec<_>>(), &as_written)?;
        let fitting = common
            .into_iter()
            .zip(in_small)
            .filter(|&(at, small)| (3 * small.documents > counts[at].documents) == self.is_common);
        let names: Vec<&String> = fitting.take(FAMILIAR).map(|(at, _)| &self.names[at]).collect();
        let patterns: Vec<Pattern> =
            names.iter().filter_map(|name| format!("{name} and <X>").parse().ok()).collect();
        let listed: BTreeSet<usize> =
            corpus.grid(&patterns, &names)?.iter().map(|cell| cell.instance as usize).collect();
        Ok((0..names.len())
            .filter(|at| listed.len() < 4 || listed.contains(at))
            .map(|at| names[at].clone())
            .collect())
    }

    /// Names that a user might reject: those that the corpus lists beside `members`, and that are none.
    fn near_misses(&self, corpus: &Corpus, members: &[String]) -> Result<Vec<String>> {
        let mut beside = BTreeMap::<String, usize>::new();
        for pattern in members.iter().take(40).filter_map(|name| format!("{name} and <X>").parse().ok()) {
            for filler in suchas::fill(corpus, &pattern, &FillOptions::default())? {
                *beside.entry(filler.instance).or_default() += 1;
            }
        }
        let is_miss =
            |name: &String| !self.is_common && name.starts_with(char::is_uppercase) && self.is_wrong(name);
        Ok(beside
            .into_iter()
            .filter(|(name, members)| *members > 1 && is_miss(name))
            .map(|found| found.0)
            .collect())
    }
}

impl<'a> Part<'a> {
    fn read_all(classes: &'a [Known], data: &Path) -> Result<Vec<Self>> {
        let mut parts = Vec::new();
        for (stem, table, labels) in PARTS {
            let whole = classes.iter().find(|known| known.stem == stem).ok_or(format!("no class {stem}"))?;
            let table = fs::read_to_string(data.join(format!("relations/{table}.tsv")))?;
            let pairs = table.lines().filter_map(|line| line.split_once('\t'));
            let as_list = |subject: &str| subject.replace('|', "\t") + "\n";
            let subjects: String = pairs.clone().map(|pair| as_list(pair.0)).collect();
            for (label, object) in labels.split(',').filter_map(|both| both.split_once('=')) {
                let is_member = |(subject, objects): &(&str, &str)| {
                    objects.split('|').any(|name| name == object)
                        && !subject.split('|').all(|name| whole.is_wrong(name))
                };
                let members: String = pairs.clone().filter(is_member).map(|pair| as_list(pair.0)).collect();
                parts.push(Self {
                    whole,
                    class: label.parse()?,
                    gold: Gold::new(&members, &[] as &[String], MIN_HITS),
                    unknown: Gold::new(&whole.list, std::slice::from_ref(&subjects), MIN_HITS),
                });
            }
        }
        Ok(parts)
    }

    fn lesson(&self, corpus: usize, fold: usize) -> Lesson<'_> {
        let (class, unknown) = (self.class.clone(), Some(&self.unknown));
        Lesson { corpus, class, gold: &self.gold, unknown, completeness: PARTIAL, fold }
    }
}

/// Three lessons for each class: from its labels, from seeds alone, and from labels with seeds or rejects. Those labels
/// are mostly too wide, so that it is the seeds and rejects that say what is meant.
fn lessons_on<'a>(
    corpus: &Corpus,
    number: usize,
    fold: usize,
    classes: &[&'a Known],
) -> Result<Vec<Lesson<'a>>> {
    let (mut lessons, mut random) = (Vec::new(), ChaCha8Rng::seed_from_u64((number * FOLDS + fold) as u64));
    let familiar: Vec<Vec<String>> =
        classes.iter().map(|known| known.familiar(corpus)).collect::<Result<_>>()?;
    for (index, known) in classes.iter().enumerate() {
        let mut draw = |names: &[String], counts: &[usize]| -> Vec<String> {
            let count = *counts.choose(&mut random).unwrap_or(&0);
            names.sample(&mut random, count).cloned().collect()
        };
        let mut seeded = Class::unlabelled(&known.stem)?;
        seeded.seeds = if number == 0 && !known.seeds.is_empty() {
            known.seeds.clone()
        } else {
            draw(&familiar[index], &[2, 3, 3, 5, 8])
        };

        let other = (index + 1) % classes.len();
        // A reject or two, related or not, must not put the whole label in doubt.
        let (mut labelled, near_misses) = (known.class.clone(), known.near_misses(corpus, &familiar[index])?);
        let strangers: Vec<String> =
            familiar[other].iter().filter(|name| known.is_wrong(name)).cloned().collect();
        labelled.rejects = [draw(&near_misses, &[0, 0, 1, 2]), draw(&strangers, &[0, 0, 1])].concat();

        let head = known.class.name().rsplit(' ').next().unwrap_or_default();
        let (labels, misses) = match (index + number) % 3 {
            0 => (known.class.to_string(), near_misses),
            1 if head != known.class.name() => (head.to_owned(), Vec::new()),
            _ => (format!("{}/{head}", classes[other].class.name()), strangers),
        };
        let mut narrowed: Class = labels.parse()?;
        narrowed.rejects = draw(&misses, &[0, 3, 6]);
        narrowed.seeds =
            draw(&familiar[index], if narrowed.rejects.is_empty() { &[2, 3, 5] } else { &[0, 3, 5] });

        for class in [labelled, seeded, narrowed] {
            lessons.push(Lesson {
                corpus: number,
                class,
                gold: &known.gold,
                unknown: None,
                completeness: known.completeness,
                fold,
            });
        }
    }
    Ok(lessons)
}

/// Writes the whole ranking of each of `classes`, from its labels and from its seeds.
fn write_lists(ranker: &Ranker, corpora: &[Corpus], classes: &[&Known], folder: &Path) -> Result<()> {
    let settings = Settings { min_probability: 0.0, ..Settings::default() };
    let labelled: Vec<Class> = classes.iter().map(|known| known.class.clone()).collect();
    let mut seeded = Vec::new();
    for known in classes.iter().filter(|known| !known.seeds.is_empty()) {
        let mut class = Class::unlabelled(known.class.name())?;
        class.seeds.clone_from(&known.seeds);
        seeded.push(class);
    }
    for (number, corpus) in corpora.iter().enumerate() {
        for (kind, classes) in [("labels", &labelled), ("seeds", &seeded)] {
            let folder = folder.join(format!("{kind}-{number}"));
            fs::create_dir_all(&folder)?;
            for (class, found) in classes.iter().zip(ranker.extract(corpus, classes, &settings, &Silent)?) {
                let mut table = "instance\tprobability\tdocuments\n".to_owned();
                for row in found.instances {
                    writeln!(
                        table,
                        "{}\t{:.4}\t{}",
                        row.name.replace('"', ""),
                        row.probability,
                        row.documents
                    )?;
                }
                fs::write(folder.join(class.name().replace(' ', "_") + ".tsv"), table)?;
            }
        }
    }
    Ok(())
}
