//! The words that are most typical of a page.

use super::symbols::{NAME, NONE, Symbol};

/// Counts the words of one page.
pub(super) struct Topic {
    counts: Vec<u32>,
    /// The first `distinct` are the words, in the order in which they came.
    seen: Vec<Symbol>,
    distinct: usize,
}

impl Default for Topic {
    fn default() -> Self {
        Self { counts: vec![0; NAME.into()], seen: vec![NONE; NAME.into()], distinct: 0 }
    }
}

impl Topic {
    #[inline]
    pub fn add(&mut self, symbol: Symbol) {
        let count = &mut self.counts[usize::from(symbol)];
        // Whether a word is new is as likely as not, so it is written down without a branch.
        self.seen[self.distinct] = symbol;
        self.distinct += usize::from((*count == 0) & (symbol != NONE));
        *count = count.wrapping_add(1);
    }

    /// The best words since the last call by TF-IDF, for which a symbol's logarithm stands in; among equals, the
    /// earliest.
    pub fn take(&mut self) -> [Symbol; 3] {
        let mut best = [(0, NONE); 4];
        for &symbol in &self.seen[..std::mem::take(&mut self.distinct)] {
            let count = std::mem::take(&mut self.counts[usize::from(symbol)]);
            best[3] = (
                u64::from(count) * u64::from(symbol.ilog2() - 5).min(count.saturating_mul(3).into()),
                symbol,
            );
            if best[3].0 > best[2].0 {
                best.sort_by_key(|word| std::cmp::Reverse(word.0));
            }
        }
        [best[0].1, best[1].1, best[2].1]
    }
}
