//! Arrays of integers that take only as many bits as the largest needs.

use std::io::{self, Write};

use super::{Array, Kind, SectionFile, SectionWriter, prefetch};
use crate::Result;

/// An item is read by one load of eight bytes, from any bit.
const WIDEST: usize = 56;
/// The last eight bytes have the length, shifted up by this much, and the width.
const WIDTH_BITS: u32 = 8;
const BUFFER_BYTES: usize = 1 << 15;

/// A mapped array of integers, bit-packed.
#[derive(Clone)]
pub(in crate::index) struct Packed {
    bytes: Array<u8>,
    width: usize,
    len: u64,
}

impl Packed {
    /// Writes `items`, which are all below `bound`.
    pub fn write(
        file: &mut SectionWriter,
        kind: Kind,
        items: impl IntoIterator<Item = u64>,
        bound: u64,
    ) -> Result<()> {
        file.put_with(kind, |out| {
            let mut packer = Packer::new(out, bound);
            items.into_iter().try_for_each(|item| packer.push(item))?;
            packer.finish().map(drop)
        })
    }

    pub fn open(file: &SectionFile, kind: Kind) -> Result<Self> {
        let bytes: Array<u8> = file.array(kind)?;
        let trailer = bytes.last_chunk().map_or(0, |&trailer| u64::from_le_bytes(trailer));
        let (width, len) = (usize::from(trailer as u8), trailer >> WIDTH_BITS);
        if !(1..=WIDEST).contains(&width) || bytes.len() as u64 != (len * width as u64).div_ceil(8) + 8 {
            return Err(file.damaged(kind, "has the wrong length"));
        }
        Ok(Self { bytes, width, len })
    }

    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn bytes(&self) -> &Array<u8> {
        &self.bytes
    }

    /// Any index is harmless, but one past the end gives nothing of use.
    #[inline(always)]
    pub fn get(&self, index: u64) -> u64 {
        let bit = (index as usize).wrapping_mul(self.width);
        let Some(bytes) = self.bytes.get(bit / 8..bit / 8 + 8) else { return 0 };
        (bytemuck::pod_read_unaligned::<u64>(bytes) >> (bit % 8)) & ((1 << self.width) - 1)
    }

    /// Starts to load an item into the cache.
    #[inline(always)]
    pub fn prefetch(&self, index: u64) {
        let start = (index as usize).wrapping_mul(self.width) / 8;
        prefetch(&self.bytes, start);
        prefetch(&self.bytes, start + 7);
    }
}

/// Writes the bytes of a [`Packed`], item by item.
pub(in crate::index) struct Packer<W> {
    out: W,
    buffer: Box<[u8; BUFFER_BYTES + 8]>,
    /// The whole bytes in the buffer.
    filled: usize,
    /// The bits that follow them, and how many those are.
    pending: (u64, usize),
    width: usize,
    len: u64,
}

impl<W: Write> Packer<W> {
    /// For items below `bound`.
    pub fn new(out: W, bound: u64) -> Self {
        let width = bound.max(2).next_power_of_two().ilog2() as usize;
        assert!(width <= WIDEST, "no array of an index has items of {width} bits");
        Self { out, buffer: Box::new([0; _]), filled: 0, pending: (0, 0), width, len: 0 }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    #[inline(always)]
    pub fn push(&mut self, item: u64) -> io::Result<()> {
        debug_assert!(item >> self.width == 0);
        let (pending, bits) = (self.pending.0 | item << self.pending.1, self.pending.1 + self.width);
        self.buffer[self.filled..][..8].copy_from_slice(&pending.to_le_bytes());
        self.filled += bits / 8;
        self.pending = (pending >> (bits / 8 * 8), bits % 8);
        self.len += 1;
        if self.filled >= BUFFER_BYTES {
            self.out.write_all(&self.buffer[..std::mem::take(&mut self.filled)])?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.buffer[self.filled] = self.pending.0 as u8;
        self.out.write_all(&self.buffer[..self.filled + self.pending.1.div_ceil(8)])?;
        self.out.write_all(&(self.len << WIDTH_BITS | self.width as u64).to_le_bytes())?;
        Ok(self.out)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn items_of_any_width_come_back(width in 1..=WIDEST, count in 0..20_000u64) {
            let (folder, kind) = (tempfile::tempdir().unwrap(), Kind { name: "items", version: 0 });
            let (path, item) = (folder.path().join("file"), |n: u64| n.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - width));
            let mut file = SectionWriter::create(&path).unwrap();
            Packed::write(&mut file, kind, (0..count).map(item), 1 << width).and_then(|()| file.finish()).unwrap();
            let packed = Packed::open(&SectionFile::open(&path).unwrap(), kind).unwrap();
            prop_assert!((0..packed.len()).map(|index| packed.get(index)).eq((0..count).map(item)));
        }
    }
}
