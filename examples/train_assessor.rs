//! Trains the weights of `suchas relate` on relations whose pairs are known, and cross-validates them.
//! `docs/relations.md` explains it.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use suchas::internal::{Assessor, Course, Gold, GoldPairs, Ranker, RelationLesson};
use suchas::{Corpus, End, Progress, Relation, RelationMethod, RelationSettings, Silent};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A name in fewer documents is not judged by a list of names, since those miss most of them.
const MIN_HITS: u64 = 5;
/// The hints that a relation is asked with: its label, and its seeds.
const BOTH: [bool; 2] = [true, true];
const LABEL: [bool; 2] = [true, false];
const SEEDS: [bool; 2] = [false, true];

/// The share of its subjects' true pairs that a table is taken to have, and that these partial tables are. They have
/// only the leading cast, or a district for its city.
const COMPLETENESS: [f32; 2] = [0.9, 0.75];
const PARTIAL: [&str; 3] = ["actor_in_film", "birthplace_of_person", "headquarters_of_company"];

/// Tables that are also learned the other way round, with the label for that. They show a subject with many values.
const INVERSES: [(&str, &str); 3] =
    [("director_of_film", "film"), ("author_of_book", "book"), ("actor_in_film", "film")];
/// Tables that are also learned with no class for their objects, and with none for their subjects.
const OPEN_OBJECTS: [&str; 4] =
    ["director_of_film", "capital_of_country", "actor_in_film", "headquarters_of_company"];
const OPEN_SUBJECTS: [&str; 2] = ["director_of_film", "capital_of_country"];
/// Labels of other relations between the classes of a table, in which few of its pairs stand. They show that a
/// relation is not whichever one is commonest.
const CONTRASTS: [(&str, &str); 5] = [
    ("director_of_film", "cinematographer"),
    ("actor_in_film", "composer"),
    ("author_of_book", "translator"),
    ("birth_year_of_person", "death year"),
    ("city_in_country", "invader"),
];

#[derive(Parser)]
struct Arguments {
    /// The folder with relations/ and lists/
    data: PathBuf,
    /// The indexes to train on
    #[arg(required = true)]
    indexes: Vec<PathBuf>,
    /// Train on all relations, and write the weights to this file
    #[arg(long, required_unless_present = "tables")]
    weights: Option<PathBuf>,
    /// Extract each relation with weights that were trained without its fold, into seeds-N/, labels-N/ and baseline-N/
    /// of this folder for index number N
    #[arg(long)]
    tables: Option<PathBuf>,
    /// With --tables: rank a class with the weights in this file, from train_ranker --lists; can be repeated
    #[arg(long, value_name = "CLASS=FILE", requires = "tables")]
    ranker: Vec<String>,
    /// With --tables: deal the relations into so many folds
    #[arg(long, default_value_t = 9)]
    folds: usize,
}

/// A relation whose pairs are known.
struct Known {
    stem: String,
    relation: Relation,
    gold: GoldPairs,
    /// All that can be a subject, if there is a list of that.
    subjects: Option<Gold>,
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
    let table = fs::read_to_string(arguments.data.join("relations/relations.tsv"))?;
    let all =
        table.lines().skip(1).map(|row| Known::read(row, &arguments.data)).collect::<Result<Vec<_>>>()?;
    let mut lessons = Vec::new();
    for corpus in 0..corpora.len() {
        for (fold, known) in all.iter().enumerate() {
            lessons.extend(known.lessons(corpus, fold)?);
        }
    }
    Course::with(&corpora, &lessons, &Notes, |course| {
        if let Some(path) = &arguments.weights {
            fs::write(path, course.train(&[]).to_bytes())?;
        }
        let Some(folder) = &arguments.tables else { return Ok(()) };
        for fold in 0..arguments.folds {
            let left_out: Vec<usize> = (fold..all.len()).step_by(arguments.folds).collect();
            let assessor = course.train(&left_out);
            for known in left_out.iter().map(|&number| &all[number]) {
                known.write_tables(&assessor, &arguments.ranker, &corpora, folder)?;
            }
        }
        Ok(())
    })?
}

impl Known {
    fn read(row: &str, data: &Path) -> Result<Self> {
        let [file, labels, of, value, seeds, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("too few columns in {row:?}").into());
        };
        let mut relation: Relation = labels.parse()?;
        (relation.of, relation.value) = (of.parse()?, value.parse()?);
        let seeds = seeds.split('|').filter_map(|seed| seed.split_once('>'));
        relation.seeds = seeds.map(|(subject, object)| [subject.to_owned(), object.to_owned()]).collect();
        let table = fs::read_to_string(data.join("relations").join(file))?;
        let pairs = table.lines().filter_map(|line| line.split_once('\t'));
        // A row that gives a country says nothing of the city.
        let countries = Gold::new(&fs::read_to_string(data.join("lists/country.tsv"))?, &[], 0);
        let is_country = |names: &str| names.split('|').any(|name| countries.verdict(name, 0) == Some(true));
        let is_at_level = |pair: &(&str, &str)| !value.starts_with("city") || !is_country(pair.1);
        let list = data.join(format!("lists/{}.tsv", of.split('/').next().unwrap_or_default()));
        Ok(Self {
            stem: file.trim_end_matches(".tsv").to_owned(),
            relation,
            gold: GoldPairs::new(pairs.filter(is_at_level)),
            subjects: list
                .exists()
                .then(|| fs::read_to_string(list))
                .transpose()?
                .map(|list| Gold::new(&list, &[], MIN_HITS)),
        })
    }

    /// The ways in which a user might ask for it. The first corpus gets the most.
    fn lessons(&self, corpus: usize, fold: usize) -> Result<Vec<RelationLesson<'_>>> {
        let (relation, subjects) = (self.relation.clone(), self.subjects.as_ref());
        let partial = PARTIAL.iter().any(|stem| *stem == self.stem);
        let completeness = COMPLETENESS[usize::from(partial)];
        let hints = if corpus == 0 { vec![BOTH, LABEL, SEEDS] } else { vec![BOTH, LABEL] };
        let usual = RelationLesson {
            corpus,
            relation,
            hints,
            gold: &self.gold,
            is_contrast: false,
            is_reversed: false,
            completeness,
            subjects,
            fold,
        };
        let mut lessons = vec![usual.clone()];
        let variant = |hints: [bool; 2]| RelationLesson { hints: vec![hints], ..usual.clone() };
        let [some, others] = if fold.is_multiple_of(2) { [BOTH, LABEL] } else { [LABEL, BOTH] };
        if corpus > 0 {
            return Ok(lessons);
        }
        for (_, label) in INVERSES.iter().filter(|inverse| inverse.0 == self.stem) {
            let mut lesson = RelationLesson { is_reversed: true, subjects: None, ..variant(others) };
            let Relation { of, value, seeds, .. } = &mut lesson.relation;
            std::mem::swap(of, value);
            seeds.iter_mut().for_each(|seed| seed.reverse());
            lesson.relation.label = label.parse()?;
            lessons.push(lesson);
        }
        if OPEN_OBJECTS.contains(&self.stem.as_str()) {
            lessons.push(variant(others));
            lessons.last_mut().into_iter().for_each(|lesson| lesson.relation.value = End::Any);
        }
        if OPEN_SUBJECTS.contains(&self.stem.as_str()) {
            lessons.push(variant(some));
            lessons.last_mut().into_iter().for_each(|lesson| lesson.relation.of = End::Any);
        }
        for (_, label) in CONTRASTS.iter().filter(|contrast| contrast.0 == self.stem) {
            let mut lesson = RelationLesson { is_contrast: true, ..variant(LABEL) };
            lesson.relation.label = label.parse()?;
            lessons.push(lesson);
        }
        Ok(lessons)
    }

    /// Writes its whole ranking from its seeds on each corpus. On the first, also from its label alone and by the baseline.
    fn write_tables(
        &self,
        assessor: &Assessor,
        rankers: &[String],
        corpora: &[Corpus],
        folder: &Path,
    ) -> Result<()> {
        let read = |end: &End| -> Result<Option<Ranker>> {
            let is_its = |both: &(&str, &str)| end.to_string().split('/').next() == Some(both.0);
            let file = rankers.iter().filter_map(|typed| typed.split_once('=')).find(is_its);
            file.map(|(_, file)| Ok(serde_json::from_slice(&fs::read(file)?)?)).transpose()
        };
        let rankers = [read(&self.relation.of)?, read(&self.relation.value)?];
        let rankers = rankers.each_ref().map(|ranker| ranker.as_ref().unwrap_or(Ranker::built_in()));
        let mut unseeded = self.relation.clone();
        unseeded.seeds.clear();
        let runs = [
            ("seeds", &self.relation, RelationMethod::Full),
            ("labels", &unseeded, RelationMethod::Full),
            ("baseline", &self.relation, RelationMethod::Baseline),
        ];
        for (number, corpus) in corpora.iter().enumerate() {
            for (name, relation, method) in runs.into_iter().filter(|run| number == 0 || run.0 == "seeds") {
                let settings =
                    RelationSettings { method, min_probability: 0.0, ..RelationSettings::default() };
                let mut table = "subject\tobject\tprobability\torigin\n".to_owned();
                for fact in assessor.relate(rankers, corpus, relation, &settings, &Silent)?.pairs {
                    let names = format!("{}\t{}", fact.subject, fact.object).replace('"', "");
                    writeln!(table, "{names}\t{:.4}\t{}", fact.probability, fact.origin.as_str())?;
                }
                let folder = folder.join(format!("{name}-{number}"));
                fs::create_dir_all(&folder)?;
                fs::write(folder.join(format!("{}.tsv", self.stem)), table)?;
            }
        }
        Ok(())
    }
}
