//! Lists of strings that need no loading.

use super::{Array, Kind, SectionFile, SectionWriter, prefetch};
use crate::Result;

/// A list of strings in one buffer, while it grows. All of them together stay below 4 GiB.
pub(in crate::index) struct StringsBuilder {
    text: String,
    bounds: Vec<u32>,
}

impl Default for StringsBuilder {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0] }
    }
}

impl StringsBuilder {
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.bounds
            .push(u32::try_from(self.text.len()).expect("a shard is closed long before 4 GiB of strings"));
    }

    #[inline]
    pub fn get(&self, index: u32) -> &str {
        &self.text[self.bounds[index as usize] as usize..self.bounds[index as usize + 1] as usize]
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|index| self.get(index))
    }

    /// The length of all the strings together.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// The strings at `indices`, in that order.
    pub fn select(&self, indices: &[u32]) -> Self {
        let mut selected = Self::default();
        indices.iter().for_each(|&index| selected.push(self.get(index)));
        selected
    }

    pub fn write(&self, file: &mut SectionWriter, kind: Kind) -> Result<()> {
        file.put(Kind { name: &kind.part("bounds"), ..kind }, &self.bounds)?;
        file.put(kind, self.text.as_bytes())
    }
}

/// A mapped list of strings.
pub(in crate::index) struct Strings {
    text: Array<u8>,
    bounds: Array<u32>,
}

impl Strings {
    pub fn open(file: &SectionFile, kind: Kind) -> Result<Self> {
        Ok(Self { text: file.array(kind)?, bounds: file.array(Kind { name: &kind.part("bounds"), ..kind })? })
    }

    pub fn len(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    /// Empty past the end, or where the file is damaged.
    #[inline]
    pub fn bytes(&self, index: u32) -> &[u8] {
        match self.bounds.get(index as usize..index as usize + 2) {
            Some(&[start, end]) => self.text.get(start as usize..end as usize).unwrap_or_default(),
            _ => &[],
        }
    }

    /// Empty past the end, or where the file is damaged.
    #[inline]
    pub fn get(&self, index: u32) -> &str {
        str::from_utf8(self.bytes(index)).unwrap_or_default()
    }

    /// Starts to load where a string lies.
    #[inline]
    pub fn prefetch_bounds(&self, index: u32) {
        prefetch(&self.bounds, index as usize);
    }

    /// Starts to load the string itself.
    #[inline]
    pub fn prefetch(&self, index: u32) {
        prefetch(&self.text, self.bounds.get(index as usize).map_or(0, |&start| start as usize));
    }
}
