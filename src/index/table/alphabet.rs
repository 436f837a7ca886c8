//! Gives the words of a new table their codes.

use std::ops::Range;

use rayon::prelude::*;

use super::code::{WORD_BITS, WordCode};

/// Words in the order of their bytes, with codes in the same order.
pub(super) struct Alphabet {
    /// The words' ids. The end and the break come first, being spelt "" and ".".
    pub order: Vec<u32>,
    /// By place in `order`.
    pub codes: Vec<WordCode>,
}

impl Alphabet {
    /// For the words that `word` gives by id, each of which occurs as often as `counts` says. There are at least two,
    /// and fewer than 2 to the power of [`WORD_BITS`].
    pub fn new<'a>(word: impl Fn(u32) -> &'a str + Sync, counts: &[u64]) -> Self {
        let start = |id: u32| {
            let mut start = [0; 8];
            start.iter_mut().zip(word(id).bytes()).for_each(|(place, byte)| *place = byte);
            (u64::from_be_bytes(start), id)
        };
        let mut starts: Vec<(u64, u32)> = (0..counts.len() as u32).into_par_iter().map(start).collect();
        starts.par_sort_unstable_by(|one, other| {
            one.0.cmp(&other.0).then_with(|| word(one.1).cmp(word(other.1)))
        });
        let order: Vec<u32> = starts.iter().map(|&(_, id)| id).collect();
        drop(starts);

        let mut sums = Vec::with_capacity(order.len() + 2);
        sums.push(0);
        order.iter().for_each(|&id| sums.push(sums[sums.len() - 1] + counts[id as usize] + 1));
        // The code of all ones goes to no word. So no phrase reaches the highest key, which marks the end of the tree.
        sums.push(sums[sums.len() - 1] + 1);
        let mut codes = vec![WordCode::END; order.len() + 1];
        assign(&mut codes, &sums, 0..order.len() + 1, (0, 0));
        codes.pop();
        codes[0] = WordCode::END;
        Self { order, codes }
    }

    /// For each id, what `of_place` makes of its place in the order.
    pub fn by_id<T: Clone + Default>(&self, of_place: impl Fn(usize) -> T) -> Vec<T> {
        let mut by_id = vec![T::default(); self.order.len()];
        self.order.iter().enumerate().for_each(|(place, &id)| by_id[id as usize] = of_place(place));
        by_id
    }
}

/// Gives `words` codes that start with `length` `bits`, by cutting them where their weight halves (Horibe 1977).
/// `sums` has the weight of the words before each.
fn assign(codes: &mut [WordCode], sums: &[u64], words: Range<usize>, (bits, length): (u32, u32)) {
    let Range { start, end } = words;
    if words.len() == 1 {
        codes[start] = WordCode::new(bits, length);
        return;
    }
    let half = sums[start].midpoint(sums[end]);
    let above = start + sums[words].partition_point(|&sum| sum <= half);
    let nearest = above - usize::from(half - sums[above - 1] < sums[above] - half);
    let room = 1usize << (WORD_BITS - length - 1);
    let cut = nearest.clamp((start + 1).max(end.saturating_sub(room)), (end - 1).min(start + room));
    assign(codes, sums, start..cut, (bits << 1, length + 1));
    assign(codes, sums, cut..end, (bits << 1 | 1, length + 1));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_ordered_and_prefix_free_however_uneven_the_counts() {
        let words: Vec<String> =
            ["", "."].map(String::from).into_iter().chain((10..70).map(|n| format!("w{n}"))).collect();
        for counts in
            [vec![1; 62], (0..62).map(|n| 1 << n).collect(), (0..62).rev().map(|n| 1 << n).collect()]
        {
            let Alphabet { order, codes } = Alphabet::new(|id| &words[id as usize], &counts);
            assert!(order.is_sorted() && codes.is_sorted());
            for pair in codes[1..].windows(2) {
                let shared = (pair[0].0 ^ pair[1].0).leading_zeros();
                assert!(shared < pair[0].length().min(pair[1].length()) && pair[1].length() <= WORD_BITS);
            }
        }
    }
}
