//! Arrays of integers of which most are small, in little more than 16 bits each.
//!
//! Each item has a 16-bit *unit*. A small item is its own unit. A large one is *escaped*: its unit points into a
//! list of the distinct large items of its chunk.

use std::hint::select_unpredictable;

use super::{Access, Array, Kind, Packed, Packer, SectionFile, SectionWriter, prefetch};
use crate::Result;

/// Even if all the items of a chunk are large and differ, there are units for them.
const CHUNK: usize = if cfg!(test) { 32 } else { 1 << 14 };
const SMALL: u32 = if cfg!(test) { 12 } else { (1 << 16) - CHUNK as u32 };

/// So many units can be read at once, from any item on.
pub(in crate::index) const WINDOW: usize = 8;

/// A mapped array of `u32`. Every item outside it is zero.
#[derive(Clone)]
pub(in crate::index) struct Skewed {
    /// The items' units, and a window of zeros.
    units: Array<u16>,
    /// Where each chunk's list starts in `large`.
    lists: Array<u32>,
    large: Packed,
}

impl Skewed {
    /// Writes `items`, which are all below `bound`.
    pub fn write(file: &mut SectionWriter, kind: Kind, items: &[u32], bound: usize) -> Result<()> {
        let (mut lists, mut large) = (Vec::new(), Packer::new(Vec::new(), bound as u64));
        // For each item, one more than its latest place in `large`.
        let mut places = vec![0u32; bound];
        let mut large_bytes = Vec::new();
        file.put_with(kind, |out| {
            let (mut units, mut escaped) = (Vec::new(), vec![0u16; CHUNK + 1]);
            for chunk in items.chunks(CHUNK) {
                let (list, mut count) = (large.len() as u32, 0);
                lists.push(list);
                units.clear();
                units.extend(chunk.iter().map(|&item| item as u16));
                for (offset, &item) in chunk.iter().enumerate() {
                    escaped[count] = offset as u16;
                    count += usize::from(item >= SMALL);
                }
                for offset in escaped[..count].iter().map(|&offset| usize::from(offset)) {
                    let place = &mut places[chunk[offset] as usize];
                    if *place <= list {
                        large.push(chunk[offset].into())?;
                        *place = large.len() as u32;
                    }
                    units[offset] = (SMALL + *place - 1 - list) as u16;
                }
                out.write_all(bytemuck::cast_slice(&units))?;
            }
            large_bytes = large.finish()?;
            out.write_all(bytemuck::cast_slice(&[0u16; WINDOW]))
        })?;
        file.put(Kind { name: &kind.part("lists"), ..kind }, &lists)?;
        file.put(Kind { name: &kind.part("large"), ..kind }, &large_bytes)
    }

    pub fn open(file: &SectionFile, kind: Kind) -> Result<Self> {
        Ok(Self {
            units: file.array(kind)?,
            lists: file.array(Kind { name: &kind.part("lists"), ..kind })?,
            large: Packed::open(file, Kind { name: &kind.part("large"), ..kind })?,
        })
    }

    pub fn len(&self) -> u32 {
        self.units.len().saturating_sub(WINDOW) as u32
    }

    /// The size of its sections.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.units) + self.large.bytes().len()) as u64
    }

    pub fn advise(&self, access: Access) {
        self.units.advise(access);
        self.large.bytes().advise(access);
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> u32 {
        let unit = self.unit(index);
        select_unpredictable(Self::is_small(unit), unit.into(), self.large(self.place(index, unit)))
    }

    #[inline(always)]
    pub fn unit(&self, index: u32) -> u16 {
        self.units.get(index as usize).copied().unwrap_or(0)
    }

    /// The units from `index` on.
    #[inline(always)]
    pub fn window(&self, index: u32) -> [u16; WINDOW] {
        self.units.get(index as usize..).and_then(<[u16]>::first_chunk).copied().unwrap_or_default()
    }

    /// Whether `unit` is its item.
    #[inline(always)]
    pub fn is_small(unit: u16) -> bool {
        u32::from(unit) < SMALL
    }

    /// What [`Self::large`] takes for the item at `index`, whose unit this is. For a small item it is 0, which stays
    /// in the cache.
    #[inline(always)]
    pub fn place(&self, index: u32, unit: u16) -> u32 {
        let list = self.lists.get(index as usize / CHUNK).copied().unwrap_or(0);
        select_unpredictable(Self::is_small(unit), 0, list.wrapping_add(unit.into()).wrapping_sub(SMALL))
    }

    #[inline(always)]
    pub fn large(&self, place: u32) -> u32 {
        self.large.get(place.into()) as u32
    }

    /// Starts to load the units of the first and the last of `count` items, up to 32, from `index` on.
    #[inline(always)]
    pub fn prefetch(&self, index: u32, count: u32) {
        prefetch(&self.units, index as usize);
        prefetch(&self.units, index as usize + count.clamp(1, 32) as usize - 1);
    }

    /// Starts to load what [`Self::large`] reads.
    #[inline(always)]
    pub fn prefetch_large(&self, place: u32) {
        self.large.prefetch(place.into());
    }

    /// Starts to load what [`Self::get`] needs beyond the item's unit.
    #[inline(always)]
    pub fn prefetch_item(&self, index: u32) {
        self.prefetch_large(self.place(index, self.unit(index)));
    }
}
