//! Sparse feature vectors.

/// One sparse vector: pairs of a feature and its value. No feature stands twice.
pub type Row = [(u32, f32)];

/// Sparse vectors that lie end to end in one array (compressed sparse rows).
#[derive(Clone, Debug, Default)]
pub struct Rows {
    entries: Vec<(u32, f32)>,
    ends: Vec<usize>,
    width: usize,
}

impl Rows {
    /// Adds a row, in which no feature stands twice.
    pub fn push(&mut self, row: impl IntoIterator<Item = (u32, f32)>) {
        let start = self.entries.len();
        self.entries.extend(row);
        self.width =
            self.entries[start..].iter().map(|entry| entry.0 as usize + 1).fold(self.width, usize::max);
        self.ends.push(self.entries.len());
    }

    /// The row at `index`.
    #[inline]
    pub fn row(&self, index: usize) -> &Row {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.entries[start..self.ends[index]]
    }

    /// Every row, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Row> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// One more than the largest feature of any row.
    pub fn width(&self) -> usize {
        self.width
    }
}

impl<R: IntoIterator<Item = (u32, f32)>> FromIterator<R> for Rows {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row));
        all
    }
}
