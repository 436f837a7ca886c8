//! The files of a domain: labelled documents, and lists of patterns.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::crawl::typed::{self, at_line};
use crate::events::{Labelled, Origin, Parser, Role, Rule};
use crate::jobs::counted;
use crate::progress::Progress;
use crate::report::Cell::{Decimal, Integer, Text};
use crate::report::RowSink;
use crate::{Error, Result, text};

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
pub fn read_labelled(
    path: impl AsRef<Path>,
    roles: &[Role],
    progress: &dyn Progress,
) -> Result<Vec<Labelled>> {
    parse_labelled(path.as_ref(), &typed::read_text(path.as_ref())?, roles, progress)
}

/// As [`read_labelled`], given the `content` of the file.
pub fn parse_labelled(
    path: &Path,
    content: &str,
    roles: &[Role],
    progress: &dyn Progress,
) -> Result<Vec<Labelled>> {
    const EXAMPLE: &str = r#"{"text": "Acme bought Zed.", "roles": {"buyer": ["Acme"]}}"#;
    let (mut documents, mut absent) = (Vec::new(), Vec::new());
    for (number, line) in typed::lines(content) {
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
pub fn pattern_table(roles: &[Role], rules: &[Rule], sink: &mut dyn RowSink) -> Result<()> {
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
