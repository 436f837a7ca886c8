//! How often a group of names is sighted, against how often it would be if all were members.
//!
//! One rare name that no sentence calls a city says little. A hundred names of one sort that none calls so are no
//! cities. Unlike beliefs, this evidence cannot feed on itself.

use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

use crate::classes::full::round::Round;

/// A name with this exposure is half as likely to be an example as the commonest are.
const HALF_EXPOSED: f32 = 20.0;

/// The examples among some names, and how many are to be expected.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    pub observed: f32,
    pub expected: f32,
}

impl Tally {
    /// That of one name, if every common member were an example.
    pub fn of(round: &Round, index: usize) -> Self {
        let exposure = round.exposures[index];
        Self { observed: round.strong[index].min(1.0), expected: exposure / (exposure + HALF_EXPOSED) }
    }

    /// That of each name, if it were sighted as often as the members are.
    pub fn against_members(round: &Round) -> Vec<Self> {
        let weighted = |index: usize| Self::of(round, index) * round.memberships[index].sqrt();
        let members: Self = (0..round.len()).map(weighted).sum();
        let rate = members.observed / members.expected.max(1e-6);
        round.each(|index| Self::of(round, index).at(rate))
    }

    /// With `rate` times as many expected.
    pub fn at(self, rate: f32) -> Self {
        Self { expected: rate * self.expected, ..self }
    }

    /// The observed over the expected, drawn towards zero if few are expected.
    pub fn rate(self) -> f32 {
        self.observed / (self.expected + 1.0)
    }

    /// From -1, for none where many are expected, to 1.
    #[inline]
    pub fn surprise(self) -> f32 {
        (self.observed - self.expected) / (self.observed + self.expected + 4.0)
    }
}

impl Add for Tally {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { observed: self.observed + other.observed, expected: self.expected + other.expected }
    }
}

/// Rounding does not take it below zero.
impl Sub for Tally {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self {
            observed: (self.observed - other.observed).max(0.0),
            expected: (self.expected - other.expected).max(0.0),
        }
    }
}

impl Mul<f32> for Tally {
    type Output = Self;

    #[inline]
    fn mul(self, weight: f32) -> Self {
        Self { observed: weight * self.observed, expected: weight * self.expected }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Self::add)
    }
}
