//! Header blocks, which WARC and HTTP write alike.

use super::encoding::utf8;

/// Where the first empty line starts.
pub(super) fn find_blank_line(bytes: &[u8]) -> Option<usize> {
    let mut line_starts = memchr::memchr_iter(b'\n', bytes).map(|at| at + 1);
    line_starts.find(|&at| matches!(bytes[at..], [b'\n', ..] | [b'\r', b'\n', ..]))
}

/// The values of the fields with these `names`, in any letter case, after the block's first line; a missing one is
/// empty. Also whether the block is whole: one that was cut short runs into the next, whose values then prevail.
pub(super) fn values<const N: usize>(block: &[u8], names: [&str; N]) -> ([String; N], bool) {
    let mut values = [const { String::new() }; N];
    let mut whole = true;
    let mut current: Option<usize> = None;
    for line in utf8(block).0.lines().skip(1) {
        if line.starts_with([' ', '\t']) {
            if let Some(field) = current {
                values[field].push_str(line.trim());
            }
        } else if let Some((name, value)) = line.split_once(':') {
            current = names.iter().position(|wanted| wanted.eq_ignore_ascii_case(name.trim_end()));
            if let Some(field) = current {
                let earlier = std::mem::replace(&mut values[field], value.trim().to_owned());
                whole &= earlier.is_empty() || earlier == values[field];
            }
        } else {
            whole = false;
        }
    }
    (values, whole)
}
