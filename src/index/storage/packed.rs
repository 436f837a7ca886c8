//! Arrays of integers that take only as many bits as the largest needs.

use super::{Array, Kind, SectionFile, SectionWriter, prefetch};
use crate::Result;

/// The width and the length come first, each a `u32`.
const PREFIX_BYTES: usize = 8;

/// A mapped array of `u32`, bit-packed.
pub(in crate::index) struct Packed {
    bytes: Array<u8>,
    width: usize,
    len: u32,
}

impl Packed {
    /// Writes `items`, which are all below `bound`.
    pub fn write(file: &mut SectionWriter, kind: Kind, items: &[u32], bound: usize) -> Result<()> {
        let width = bound.max(2).next_power_of_two().ilog2() as usize;
        file.put_with(kind, |out| {
            out.write_all(bytemuck::cast_slice(&[width as u32, items.len() as u32]))?;
            let mut buffer = Vec::new();
            // A multiple of eight items fills whole bytes.
            for chunk in items.chunks(1 << 13) {
                let length = (chunk.len() * width).div_ceil(8);
                buffer.resize(length + 8, 0);
                let (mut pending, mut bits, mut written) = (0u64, 0, 0);
                for &item in chunk {
                    pending |= u64::from(item) << bits;
                    bits += width;
                    buffer[written..written + 8].copy_from_slice(&pending.to_le_bytes());
                    written += bits / 8;
                    pending >>= bits / 8 * 8;
                    bits %= 8;
                }
                out.write_all(&buffer[..length])?;
            }
            // The last item, too, is read by a load of eight bytes.
            out.write_all(&[0; 8])
        })
    }

    pub fn open(file: &SectionFile, kind: Kind) -> Result<Self> {
        let bytes: Array<u8> = file.array(kind)?;
        let [width, len]: [u32; 2] = bytes.get(..PREFIX_BYTES).map_or([0, 0], bytemuck::pod_read_unaligned);
        let width = width as usize;
        if !(1..=32).contains(&width) || bytes.len() != PREFIX_BYTES + (len as usize * width).div_ceil(8) + 8
        {
            return Err(file.damaged(kind, "has the wrong length"));
        }
        Ok(Self { bytes, width, len })
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Zero past the end.
    #[inline(always)]
    pub fn get(&self, index: u32) -> u32 {
        let bit = index as usize * self.width;
        let start = PREFIX_BYTES + bit / 8;
        let Some(bytes) = self.bytes.get(start..start + 8) else { return 0 };
        ((bytemuck::pod_read_unaligned::<u64>(bytes) >> (bit % 8)) & ((1 << self.width) - 1)) as u32
    }

    /// Starts to load the first and the last of `count` items from `index` on.
    #[inline(always)]
    pub fn prefetch(&self, index: u32, count: u32) {
        let start = PREFIX_BYTES + index as usize * self.width / 8;
        prefetch(&self.bytes, start);
        prefetch(&self.bytes, start + (count as usize * self.width / 8).min(56) + 7);
    }
}
