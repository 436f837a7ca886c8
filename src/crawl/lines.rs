//! The lines of a text, whether LF, CRLF or CR ends them.

/// The lines of `text` that are not blank, trimmed, each with its number from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    all_lines(text).map(|(number, line)| (number, trim(line))).filter(|(_, line)| !line.is_empty())
}

/// Every line of `text` with its number from 1. The CR of a CRLF stays at the end of its line.
pub(crate) fn all_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(move |&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
        .chain([text.len()]);
    let mut start = 0;
    (1..).zip(ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]))
}

/// `text` without the spaces around it, and the byte order marks of files that were joined end to end.
#[inline]
pub(super) fn trim(text: &str) -> &str {
    let is_kept = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_kept(text.as_bytes().first()) & is_kept(text.as_bytes().last()) {
        return text;
    }
    text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_trimmed_and_numbered_whatever_ends_them() {
        let found: Vec<_> = lines(" a \r\n\r\nb\u{a0}\r\t\n\u{feff}c d").collect();
        assert_eq!(found, [(1, "a"), (3, "b"), (5, "c d")]);
    }
}
