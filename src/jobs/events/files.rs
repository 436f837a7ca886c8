//! The files of a domain: labelled documents, lists of patterns, and the saved model.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::crawl::typed::{self, at_line};
use crate::error::At;
use crate::events::{Labelled, Model, Origin, Parser, Role, Rule};
use crate::index::codec;
use crate::jobs::counted;
use crate::progress::Progress;
use crate::report::Cell::{Decimal, Integer, Text};
use crate::report::RowSink;
use crate::{Error, Result, text};

pub(super) const MODEL: &str = "model.bin";
pub(super) const PATTERNS: &str = "patterns.tsv";

/// Starts a saved model. Its number rises whenever the encoding, the tagger or a feature changes.
const MAGIC: &[u8] = b"suchas events 1\n";

/// The magic, a checksum and the encoded model.
pub(super) fn encode_model(model: &Model) -> Vec<u8> {
    let body = codec::encode(model);
    [MAGIC, &xxh3_64(&body).to_le_bytes(), &body].concat()
}

pub(super) fn read_model(folder: &Path) -> Result<Model> {
    let path = folder.join(MODEL);
    if !path.exists() {
        return Err(Error::input(format!(
            "there is no {}. Name a folder that `suchas events learn` wrote",
            path.display()
        )));
    }
    let bytes = fs::read(&path).at(&path)?;
    match bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) {
        Some((checksum, body)) if *checksum == xxh3_64(body).to_le_bytes() => codec::decode(body),
        _ => Err(Error::input(format!(
            "{} is damaged, or from another release. Run `suchas events learn` again",
            path.display()
        ))),
    }
}

#[derive(Deserialize)]
struct Record {
    text: String,
    roles: BTreeMap<String, OneOrMore<OneOrMore<String>>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a role's fillers are not a list of strings")]
enum OneOrMore<T> {
    More(Vec<T>),
    One(T),
}

impl<T> From<OneOrMore<T>> for Vec<T> {
    fn from(items: OneOrMore<T>) -> Self {
        match items {
            OneOrMore::More(items) => items,
            OneOrMore::One(item) => vec![item],
        }
    }
}

/// Reads JSON Lines of `text` and `roles`. A role has a list of fillers, each a string or a list of its names.
pub(super) fn read_labelled(path: &Path, roles: &[Role], progress: &dyn Progress) -> Result<Vec<Labelled>> {
    const EXAMPLE: &str = r#"{"text": "Acme bought Zed.", "roles": {"buyer": ["Acme"]}}"#;
    let (mut documents, mut absent) = (Vec::new(), Vec::new());
    for (number, line) in typed::lines(&typed::read_text(path)?) {
        let Record { text, roles: fillers } = serde_json::from_str(line).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            at_line(path, number, &format!("{cause}. Give one document a line, as in {EXAMPLE}"))
        })?;
        let mut key = vec![Vec::new(); roles.len()];
        for (name, entities) in fillers {
            let role =
                Role::index(roles, &name).map_err(|error| at_line(path, number, &error.to_string()))?;
            key[role] =
                Vec::from(entities).into_iter().map(Vec::from).filter(|names| !names.is_empty()).collect();
        }
        let words = text::key(&text);
        let is_absent = |names: &&Vec<String>| !names.iter().any(|name| words.contains(&text::key(name)));
        absent.extend(key.iter().flatten().filter(is_absent).map(|names| (number, names[0].clone())));
        documents.push(Labelled { id: number.to_string(), text, key });
    }
    if !documents.iter().any(Labelled::is_relevant) {
        return Err(Error::input(format!(
            "{} has no document with a filler. Give lines such as {EXAMPLE}",
            path.display()
        )));
    }
    if let Some((number, name)) = absent.first() {
        let count = counted(absent.len() as u64, "filler");
        progress.warn(&format!(
            "{count} cannot be learned from, not being in the text: the first is {name:?}, in line {number}"
        ));
    }
    Ok(documents)
}

/// The table of a model's patterns.
pub(super) fn pattern_table(roles: &[Role], rules: &[Rule], sink: &mut dyn RowSink) -> Result<()> {
    sink.columns(&["role", "pattern", "probability", "origin", "template", "extractions", "score"])?;
    let mut rules: Vec<&Rule> = rules.iter().collect();
    rules.sort_by_key(|rule| rule.role);
    rules.into_iter().try_for_each(|rule| {
        let origin = match rule.origin {
            Origin::Given => "given",
            Origin::Labelled => "labelled",
            Origin::Web => "web",
        };
        sink.row(&[
            Text(&roles[rule.role].name),
            Text(&rule.pattern),
            Decimal(rule.probability, 3),
            Text(origin),
            Text(&rule.template),
            Integer(rule.extractions),
            Decimal(rule.score, 3),
        ])
    })
}

/// Reads a [`pattern_table`] that may have been edited or saved as CSV. Only `role` and `pattern` are needed.
pub(super) fn read_patterns(path: &Path, roles: &[Role], parser: &Parser) -> Result<Vec<Rule>> {
    let text = typed::read_text(path)?;
    let mut lines = typed::all_lines(&text);
    let header = |(_, line): (usize, &str)| {
        typed::DELIMITERS.into_iter().find_map(|delimiter| {
            let names = typed::cells(line, delimiter);
            let column = |name| names.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
            Some((delimiter, [Some(column("role")?), Some(column("pattern")?), column("probability")]))
        })
    };
    let Some((delimiter, columns)) = lines.find_map(header) else {
        return Err(Error::input(format!(
            "{} has no header. Start it with the columns `role` and `pattern`",
            path.display()
        )));
    };
    let mut rules = Vec::new();
    for (number, line) in lines.filter(|&line| text::has_words(line.1) && header(line).is_none()) {
        let cells = typed::cells(line, delimiter);
        let [role, pattern, probability] =
            columns.map(|column| column.and_then(|at| cells.get(at)).map_or("", |cell| cell.trim()));
        let rule = || {
            Rule::given(
                Role::index(roles, role)?,
                typed::unguarded(pattern),
                parse_probability(probability)?,
                parser,
            )
        };
        rules.push(rule().map_err(|error| at_line(path, number, &error.to_string()))?);
    }
    Ok(rules)
}

/// A spreadsheet may write a decimal comma.
fn parse_probability(cell: &str) -> Result<Option<f64>> {
    match cell.replace(',', ".").parse() {
        _ if cell.is_empty() => Ok(None),
        Ok(probability @ 0.0..=1.0) => Ok(Some(probability)),
        _ => Err(Error::input(format!(
            "the probability {cell:?} is not a number from 0 to 1. Give one, or leave it empty"
        ))),
    }
}
