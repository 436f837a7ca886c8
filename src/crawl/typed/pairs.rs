//! Takes pairs of names out of two columns, which may have been typed, cut from a result or saved by a spreadsheet.

use std::borrow::Cow;

use super::cells::{
    Fault, GUTTER, cells, is_digit_comma, is_divided, is_figure, is_prose_comma, rejoin, unguarded,
};
use super::header::{Header, TITLES, filled_lines};
use super::table::starts_json;
use crate::crawl::lines::trim;
use crate::text;

const JSON: &str = "this is JSON, where a pair is expected. Give a subject, a tab and an object on each line";
const NO_PAIR: &str = "this is no pair. Put a tab between a subject and an object, or remove the line";
const WHICH_COLUMNS: &str = "it is unclear which two cells are meant. Put a tab between a subject and an object and remove \
    the rest, or add a header with the columns `subject` and `object`";

const MAYBE_HEADER: &str = "this may be a header or a pair. Call the columns `subject` and `object`, or give the names their capitals";

/// Titles that a header may give the two columns, whatever the relation.
const USUAL_TITLES: [&[&str]; 2] =
    [&["subject", "name", "title", "instance", "entity"], &["object", "value"]];
/// What can stand between the two, the least likely to be part of a name first.
const SEPARATORS: [char; 7] = ['\t', '→', '>', ';', '|', ',', GUTTER];

/// The pairs in `text`. A header may call their columns `subject` and `object`, or by any of these `titles`.
pub(super) fn pairs(text: &str, titles: &[Vec<String>; 2]) -> Result<Vec<[String; 2]>, Fault> {
    let text = &text.replace("->", "→").replace("=>", "→");
    let lines: Vec<_> = filled_lines(text).filter(|(_, line)| !trim(line).starts_with("# ")).collect();
    if let Some(&(number, _)) = lines.first().filter(|(_, line)| starts_json(trim(line))) {
        return Err((number, JSON));
    }
    let uses = |separator: &char| lines.iter().filter(|(_, line)| is_divided(line, *separator)).count();
    let separator =
        SEPARATORS.into_iter().find(|separator| 2 * uses(separator) > lines.len()).unwrap_or('\t');
    let is_bulleted = lines.iter().all(|(_, line)| unbulleted(line).is_some());
    let rows: Vec<_> = lines
        .into_iter()
        .map(|(number, line)| {
            (number, cells(unbulleted(line).filter(|_| is_bulleted).unwrap_or(line), separator))
        })
        .collect();
    let (mut pairs, mut header) = (Vec::new(), None);
    for (number, row) in &rows[usize::from(has_other_titles(&rows, titles)?)..] {
        if let Some(columns) = titled_columns(row, titles) {
            header = Some((columns, row.len()));
            continue;
        }
        let found = match header {
            Some((columns, width)) if width == row.len() => pair(row, columns),
            _ => {
                let is_reversed = header.is_some_and(|([subject, object], _)| subject > object);
                pair(
                    &two_cells(row.clone(), separator).ok_or((*number, WHICH_COLUMNS))?,
                    if is_reversed { [1, 0] } else { [0, 1] },
                )
            }
        };
        pairs.push(found.ok_or((*number, NO_PAIR))?);
    }
    Ok(pairs)
}

/// `line` without the bullet or the number that it starts with.
fn unbulleted(line: &str) -> Option<&str> {
    let (mark, rest) = line.trim_start().split_once(' ')?;
    (["-", "*", "•"].contains(&mark) || mark.strip_suffix(['.', ')']).is_some_and(is_figure)).then_some(rest)
}

/// Whether the first of `rows` is a header with none of the `titles`, since it has a word above numbers.
fn has_other_titles(rows: &[(usize, Vec<Cow<str>>)], titles: &[Vec<String>; 2]) -> Result<bool, Fault> {
    let [(number, first), rest @ ..] = rows else { return Ok(false) };
    if first.len() != 2 || rest.is_empty() || titled_columns(first, titles).is_some() {
        return Ok(false);
    }
    let is_name = |cell: &Cow<str>| cell.contains(char::is_uppercase) || cell.contains(char::is_numeric);
    let has_number = |row: &[Cow<str>]| row.get(1).is_some_and(|cell| is_figure(trim(cell)));
    let heads_numbers = !has_number(first) && rest.iter().all(|(_, row)| has_number(row));
    let heads_names = !first.iter().any(is_name) && rest.iter().all(|(_, row)| row.iter().any(is_name));
    if heads_names && !heads_numbers { Err((*number, MAYBE_HEADER)) } else { Ok(heads_numbers) }
}

/// The columns of the subject and the object, if `row` is a header that names them. One title will do for two columns.
fn titled_columns(row: &[Cow<str>], titles: &[Vec<String>; 2]) -> Option<[usize; 2]> {
    let find =
        |title: &str| row.iter().position(|cell| text::key(&cell.replace('_', " ")) == text::key(title));
    let column = |end: usize| {
        USUAL_TITLES[end].iter().copied().chain(titles[end].iter().map(String::as_str)).find_map(find)
    };
    match (column(0), column(1)) {
        (Some(subject), Some(object)) if subject != object => Some([subject, object]),
        (None, Some(1)) | (Some(0), None) if row.len() == 2 => Some([0, 1]),
        _ => None,
    }
}

/// `row` if its first two cells are surely the pair: nothing follows them, or a probability does, as in a result.
fn two_cells(mut row: Vec<Cow<str>>, separator: char) -> Option<Vec<Cow<str>>> {
    row.truncate(row.iter().rposition(|cell| !trim(cell).is_empty()).map_or(0, |last| last + 1));
    row.drain(..row.iter().take_while(|cell| trim(cell).is_empty()).count());
    let is_sure = |row: &[Cow<str>]| {
        row.get(2)
            .is_none_or(|cell| is_figure(cell) && cell.starts_with(['0', '1']) && cell.contains(['.', ',']))
    };
    if separator == ',' && !is_sure(&row) {
        row = rejoin(row, |before, after| is_prose_comma(before, after) || is_digit_comma(before, after));
        return (row.len() > 1 && is_sure(&row)).then_some(row);
    }
    is_sure(&row).then_some(row)
}

fn pair(row: &[Cow<str>], columns: [usize; 2]) -> Option<[String; 2]> {
    let [subject, object] =
        columns.map(|at| row.get(at).map(|cell| unguarded(trim(cell))).filter(|cell| !cell.is_empty()));
    Some([subject?, object?].map(|name| text::nfc(name).into_owned()))
}

/// Each name with its aliases, if `text` is a list that has a column of them.
pub(super) fn aliases(text: &str) -> Vec<(String, Vec<String>)> {
    let (Some(names), Some(aliases)) = (Header::titled(text, TITLES), Header::titled(text, &["aliases"]))
    else {
        return Vec::new();
    };
    let entity = |(_, line)| {
        let [name, aliases] = pair(&cells(line, names.delimiter), [names.column, aliases.column])?;
        Some((name, aliases.split('|').map(str::to_owned).collect()))
    };
    filled_lines(text).filter(|&(number, _)| number > names.line).filter_map(entity).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, Fault> {
        let titles = [vec!["film".to_owned()], vec!["director".to_owned()]];
        pairs(text, &titles)
            .map(|pairs| pairs.iter().map(|pair| pair.join(">")).collect::<Vec<_>>().join("|"))
    }

    #[test]
    fn pairs_are_read_as_people_write_them() {
        for text in [
            "Paris, Texas\tWim Wenders\n\n1941\tSteven Spielberg\n",
            "# mine\nParis, Texas -> Wim Wenders\n1941 -> Steven Spielberg",
            "Paris, Texas,Wim Wenders\r\n1941,Steven Spielberg",
            "Film;Director;Notes\nParis, Texas;Wim Wenders;seen\n1941;Steven Spielberg;",
            "1. Paris, Texas > Wim Wenders\n2. 1941 > Steven Spielberg",
            "Film\tDirected by\nParis, Texas\tWim Wenders\n1941\tSteven Spielberg",
            "director,film\nWim Wenders,\"Paris, Texas\"\nSteven Spielberg,1941",
            "title\tmaker\nParis, Texas\tWim Wenders\n1941\tSteven Spielberg",
            "Paris, Texas\tWim Wenders\t0.9000\t2\t<X> by <Y>\n1941\tSteven Spielberg",
            "subject       object       probability\nParis, Texas  Wim Wenders  0.9000\n1941          Steven Spielberg  0.8000",
        ] {
            assert_eq!(read(text).as_deref(), Ok("Paris, Texas>Wim Wenders|1941>Steven Spielberg"), "{text}");
        }
        assert_eq!(read("Jaws, Steven Spielberg").as_deref(), Ok("Jaws>Steven Spielberg"));
    }

    #[test]
    fn what_is_unclear_is_refused_with_its_line() {
        assert_eq!(read("Jaws\tSpielberg\nAlien\tScott\nPsycho"), Err((3, NO_PAIR)));
        assert_eq!(read("Jaws, Spielberg\nParis, Texas, Wenders"), Err((2, WHICH_COLUMNS)));
        assert_eq!(read("jaws\tspielberg\nAlien\tScott"), Err((1, MAYBE_HEADER)));
        assert_eq!(read("1\tJaws\tSpielberg"), Err((1, WHICH_COLUMNS)));
    }

    #[test]
    fn a_list_brings_its_aliases() {
        let list = "instance\tprobability\taliases\nKLM\t0.9\tRoyal Dutch|K.L.M.\nQantas\t0.8\t\n";
        assert_eq!(aliases(list), [("KLM".to_owned(), vec!["Royal Dutch".to_owned(), "K.L.M.".to_owned()])]);
    }
}
