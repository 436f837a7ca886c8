//! Reads a table whose columns are known by their titles.

use super::cells::{DELIMITERS, cells, unguarded};
use super::header::{REACH, filled_lines};
use crate::crawl::lines::trim;

/// A row: the number of its line, and its cell under each title that was asked for.
pub(crate) type Record<const N: usize> = (usize, [String; N]);

/// The rows under the header that has the first `required` of `titles`, or the line of a fault and its cause. Cells
/// are empty under any other title that it lacks. What stands above the header, and lines that start with `#`, are
/// skipped.
pub(super) fn records<const N: usize>(
    text: &str,
    titles: [&str; N],
    required: usize,
) -> Result<Vec<Record<N>>, (usize, String)> {
    let lines =
        || filled_lines(text).filter(|(_, line)| !trim(line).trim_start_matches('"').starts_with('#'));
    let split = |line, delimiter| -> Vec<String> {
        // A space before an opening quote would hide it, and a tab can be a delimiter.
        let cells = cells(str::trim_start_matches(line, [' ', '\u{feff}']), delimiter);
        cells.iter().map(|cell| unguarded(trim(cell)).to_owned()).collect()
    };
    let as_header = |(number, line), delimiter| {
        let header = split(line, delimiter);
        let columns = titles.map(|title| header.iter().position(|cell| cell.eq_ignore_ascii_case(title)));
        columns[..required].iter().all(Option::is_some).then_some((number, delimiter, header, columns))
    };
    let found =
        lines().take(REACH).find_map(|line| DELIMITERS.into_iter().find_map(|each| as_header(line, each)));
    let Some((start, delimiter, header, columns)) = found else {
        let wanted = titles[..required].join("` and `");
        return Err((1, format!("there is no header with the columns `{wanted}`. Add one")));
    };
    let is_repeated =
        |title: &&&str| header.iter().filter(|cell| cell.eq_ignore_ascii_case(title)).count() > 1;
    if let Some(title) = titles.iter().find(is_repeated) {
        return Err((start, format!("two columns are called `{title}`. Rename one")));
    }
    let record = |(number, row): (usize, Vec<String>)| {
        if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            let cause = format!(
                "this row has more cells than the header. Put quotes around a cell with {delimiter:?}"
            );
            return Err((number, cause));
        }
        let cells = columns.map(|column| row.get(column?).cloned()).map(Option::unwrap_or_default);
        match cells[..required].iter().position(String::is_empty) {
            Some(empty) => {
                Err((number, format!("this row has no `{}`. Fill it in, or remove the row", titles[empty])))
            }
            None => Ok((number, cells)),
        }
    };
    let rows =
        lines().filter(|(number, _)| *number > start).map(|(number, line)| (number, split(line, delimiter)));
    // Tables that were joined end to end bring their headers.
    rows.filter(|(_, row)| *row != header && row.iter().any(|cell| !cell.is_empty())).map(record).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<[String; 3]>, (usize, String)> {
        Ok(records(text, ["file", "labels", "kind"], 2)?.into_iter().map(|(_, cells)| cells).collect())
    }

    #[test]
    fn a_table_reads_alike_however_it_was_saved() {
        for text in [
            "file\tlabels\tkind\na.tsv\tsea\tproper\nb.tsv\tlake",
            "My classes\r\n\r\nKind;Labels;Note;FILE\r\nproper;sea;\"x;y\";a.tsv\r\n;;;\r\n;lake;;b.tsv;\r\n",
            "sep=,\n# first\nfile, labels, kind\n\"a.tsv\", sea, proper\nfile, labels, kind\n#c.tsv,bay\nb.tsv,lake,",
        ] {
            assert_eq!(read(text).unwrap(), [["a.tsv", "sea", "proper"], ["b.tsv", "lake", ""]], "{text}");
        }
    }

    #[test]
    fn a_fault_has_its_line_and_its_cause() {
        for (text, line, cause) in [
            ("a.tsv\tsea", 1, "no header with the columns `file` and `labels`"),
            ("\nfile,labels,labels", 2, "two columns are called `labels`"),
            ("file,labels\na.tsv,sea,ocean", 2, "more cells"),
            ("file,labels\na.tsv,sea\nTotal", 3, "has no `labels`"),
        ] {
            let fault = read(text).unwrap_err();
            assert!(fault.0 == line && fault.1.contains(cause), "{fault:?}");
        }
    }
}
