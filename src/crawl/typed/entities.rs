//! Gold lists: finds what stands between the names of one entity.

use std::borrow::Cow;

use super::cells::{Fault, cells, is_digit_comma, is_prose_comma, rejoin};
use crate::crawl::lines::{all_lines, lines};

const AMBIGUOUS: &str = "a comma and a space may start an alias here, or be part of the name. Put a tab before each \
    alias, or quotes around each name that has a comma";

/// `list` with tabs before its aliases. Each line keeps its number.
pub(super) fn with_tabs(list: String) -> Result<String, Fault> {
    if lines(&list).any(|(_, line)| line.contains('\t')) {
        return Ok(list);
    }
    let count = |test: &dyn Fn(&str) -> bool| lines(&list).filter(|(_, line)| test(line)).count();
    let has_prose_comma = |line: &str| cells(line, ',').iter().skip(1).any(|cell| is_prose_comma("", cell));
    let (all, prose) = (count(&|_| true), count(&has_prose_comma));
    let divided = [',', ';', '|'].map(|mark| (count(&|line| names(line, mark).len() > 1), mark));
    // A long list of single names has a few such as "Steins;Gate", and more such as "Girl, Interrupted".
    if let Some((_, mark)) =
        divided.into_iter().max().filter(|&(divided, _)| divided > 0 && divided * 100 >= all)
    {
        return Ok(all_lines(&list).map(|(_, line)| names(line, mark).join("\t") + "\n").collect());
    }
    let doubtful = lines(&list).find(|(_, line)| has_prose_comma(line)).map(|(number, _)| number);
    doubtful.filter(|_| prose * 3 > all).map_or(Ok(list), |number| Err((number, AMBIGUOUS)))
}

fn names(line: &str, delimiter: char) -> Vec<Cow<'_, str>> {
    let is_inside = |before: &str, after: &str| {
        delimiter == ',' && (is_prose_comma(before, after) || is_digit_comma(before, after))
    };
    rejoin(cells(line.trim(), delimiter), is_inside)
}
