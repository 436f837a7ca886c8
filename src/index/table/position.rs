//! Where a symbol is, among all the shards of a table.

/// A symbol's number in a table, whose shards are counted end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position(u64);

impl Position {
    /// A table has fewer symbols than this, which is over a trillion.
    pub const BOUND: u64 = 1 << 40;
    /// Where a new table starts. Tests start just below 2³², so that every one of them crosses it.
    pub const FIRST: Self = Self(if cfg!(test) { (1 << 32) - 20 } else { 0 });

    /// One that was read from a table. Only damage gives a number beyond the bound, which then reads as an end.
    #[inline(always)]
    pub fn stored(number: u64) -> Self {
        Self(number.min(Self::BOUND))
    }

    /// `None` if a table cannot go so far.
    pub fn checked_add(self, symbols: u32) -> Option<Self> {
        Some(Self(self.0 + u64::from(symbols))).filter(|sum| sum.0 < Self::BOUND)
    }

    /// How far it lies after `start`, or `u32::MAX`, which is outside every shard.
    #[inline(always)]
    pub fn offset_from(self, start: Self) -> u32 {
        u32::try_from(self.0.wrapping_sub(start.0)).unwrap_or(u32::MAX)
    }

    #[inline(always)]
    pub fn get(self) -> u64 {
        self.0
    }
}

/// A symbol of one shard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Which of the table's shards it is in.
    pub shard: u32,
    /// Its position in that shard's [`crate::index::Stream`].
    pub offset: u32,
}

impl Place {
    /// The place so many `symbols` on, or back. One outside the shard reads as an end.
    #[inline(always)]
    pub fn moved(self, symbols: i32) -> Self {
        Self { offset: self.offset.wrapping_add_signed(symbols), ..self }
    }
}
