//! Hash tables from strings to ids, in which a short string is found with one cache miss.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Scratch, StringsBuilder, prefetch};

const INLINE_BYTES: usize = 12;
/// No UTF-8 has this byte.
const HASHED: u32 = 0xFF;

/// A string of up to 12 bytes, padded with zeros. Any other has a hash here, and must be compared in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C, packed(4))]
pub(in crate::index) struct Key {
    head: u64,
    tail: u32,
}

impl Key {
    pub fn of(string: &str) -> Self {
        let bytes = string.as_bytes();
        // Padding could not be told from a last byte of zero, nor an empty string from an empty slot.
        if bytes.len() > INLINE_BYTES || matches!(bytes, [] | [.., 0]) {
            return Self::hashed(bytes);
        }
        let mut padded = [0; INLINE_BYTES];
        padded[..bytes.len()].copy_from_slice(bytes);
        bytemuck::cast(padded)
    }

    /// [`Self::of`] `text[range]`, which ends with a word. Loading what follows too saves a branch on its length.
    #[inline(always)]
    pub fn within(text: &str, range: Range<usize>) -> Self {
        const MASKS: [u8; 2 * INLINE_BYTES] =
            *b"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0\0\0\0\0\0\0\0\0\0\0\0";
        let load = |bytes: &[u8], at: usize| {
            Some(bytemuck::pod_read_unaligned::<Self>(bytes.get(at..)?.get(..INLINE_BYTES)?))
        };
        match (load(text.as_bytes(), range.start), load(&MASKS, INLINE_BYTES.wrapping_sub(range.len()))) {
            (Some(loaded), Some(mask)) => {
                Self { head: loaded.head & mask.head, tail: loaded.tail & mask.tail }
            }
            _ => Self::of(&text[range]),
        }
    }

    /// The key of the same word in small letters, if it is short and ASCII.
    #[inline(always)]
    pub fn to_ascii_lowercase(self) -> Option<Self> {
        const EACH: u64 = u64::MAX / 255;
        // Of the ASCII characters that a word can have, only letters have bit 6 set.
        let lower = |bytes: u64| bytes | (bytes & (EACH * 0x40)) >> 1;
        ((self.head | u64::from(self.tail)) & (EACH * 0x80) == 0)
            .then(|| Self { head: lower(self.head), tail: lower(self.tail.into()) as u32 })
    }

    fn hashed(bytes: &[u8]) -> Self {
        Self { head: xxh3_64(bytes), tail: HASHED }
    }

    #[inline(always)]
    pub fn is_hashed(self) -> bool {
        self.tail == HASHED
    }

    /// The string, unless the key is a hash or that of an empty slot.
    #[inline(always)]
    pub fn inline(&self) -> Option<&[u8]> {
        let bits = u128::from(self.tail) << u64::BITS | u128::from(self.head);
        let length = (u128::BITS - bits.leading_zeros()).div_ceil(8) as usize;
        Some(&bytemuck::bytes_of(self)[..length]).filter(|_| (length > 0) & !self.is_hashed())
    }

    /// Where the search for this key starts in a table of `slots` slots.
    #[inline(always)]
    pub fn home(self, slots: usize) -> usize {
        let mixed = u128::from(self.head ^ 0x243F_6A88_85A3_08D3)
            * u128::from(u64::from(self.tail) ^ 0x9E37_79B9_7F4A_7C15);
        let hash = ((mixed >> 64) as u64 ^ mixed as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        (((hash >> 32) * slots as u64) >> 32) as usize
    }
}

/// A slot of a table with linear probing. An empty one is all zeros.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::index) struct Slot {
    pub key: Key,
    pub id: u32,
}

impl Slot {
    /// Its id if it has `key`, and else 0. It takes no branch.
    #[inline(always)]
    pub fn id_if(self, key: Key) -> u32 {
        let difference = (self.key.head ^ key.head) | u64::from(self.key.tail ^ key.tail);
        self.id & u32::from(difference == 0).wrapping_neg()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.key == Key::zeroed()
    }
}

/// Starts to load the slot that [`find`] will look at first.
#[inline(always)]
fn prefetch_slot(slots: &[Slot], key: Key) {
    prefetch(slots, key.home(slots.len()));
}

/// The id stored for `key`, or else the empty slot where it belongs. `confirms` is asked about hashed keys only.
#[inline(always)]
fn find(slots: &[Slot], key: Key, confirms: impl Fn(u32) -> bool) -> Result<u32, usize> {
    let mut index = key.home(slots.len());
    // Only a damaged table has no empty slot.
    for _ in 0..slots.len() {
        let slot = slots[index];
        if slot.key == key && (!key.is_hashed() || confirms(slot.id)) {
            return Ok(slot.id);
        } else if slot.is_empty() {
            break;
        }
        index = if index + 1 == slots.len() { 0 } else { index + 1 };
    }
    Err(index)
}

/// A table of `size` slots for `entries`, whose strings differ. Those that come first are the quickest to find.
fn table_of(mut entries: impl Iterator<Item = Slot>, size: usize) -> Scratch<Slot> {
    const AT_A_TIME: usize = 32;
    let (mut slots, mut some) = (Scratch::new(size), Vec::with_capacity(AT_A_TIME));
    loop {
        some.extend(entries.by_ref().take(AT_A_TIME).inspect(|entry| prefetch_slot(&slots, entry.key)));
        if some.is_empty() {
            return slots;
        }
        for entry in some.drain(..) {
            if let Err(index) = find(&slots, entry.key, |_| false) {
                slots[index] = entry;
            }
        }
    }
}

/// Numbers strings in the order in which they are first seen.
pub(in crate::index) struct Interner {
    slots: Scratch<Slot>,
    strings: StringsBuilder,
}

impl Default for Interner {
    fn default() -> Self {
        Self { slots: Scratch::new(1024), strings: StringsBuilder::default() }
    }
}

impl Interner {
    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        prefetch_slot(&self.slots, key);
    }

    /// The id of `string`, whose key is `key`. A new string gets the number of those before it.
    #[inline(always)]
    pub fn intern(&mut self, key: Key, string: &str) -> u32 {
        find(&self.slots, key, |id| self.strings.get(id) == string)
            .unwrap_or_else(|index| self.add(index, key, string))
    }

    fn add(&mut self, index: usize, key: Key, string: &str) -> u32 {
        let id = self.strings.len() as u32;
        self.strings.push(string);
        self.slots[index] = Slot { key, id };
        if self.strings.len() * 2 > self.slots.len() {
            let size = self.slots.len() * 2;
            // The old table goes first, so that the two are never held together.
            self.slots = Scratch::new(1);
            let entry = |(string, id)| Slot { key: Key::of(string), id };
            self.slots = table_of(self.strings.iter().zip(0..).map(entry), size);
        }
        id
    }

    pub fn strings(&self) -> &StringsBuilder {
        &self.strings
    }

    pub fn into_strings(self) -> StringsBuilder {
        self.strings
    }
}
