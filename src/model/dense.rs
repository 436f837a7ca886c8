//! Dense vectors: a truncated SVD that makes them, and ridge regression over them.
//!
//! Sums are taken in a fixed order and without fused operations, so every processor gives the same bits.

use multiversion::multiversion;
use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::{Row, Rows};

/// Dimensions come in groups of this size.
pub const SLAB: usize = 32;
/// The length of a vector of bytes.
pub const UNIT: f32 = 400.0;
/// Of the subspace iteration.
const PASSES: usize = 3;
/// A sum over many rows is taken in parts of this size, whatever the number of threads.
const ROWS_IN_PART: usize = 2048;

/// The product of two vectors of small integers, which is exact.
#[inline(always)]
pub fn dot<A: Copy + Into<i32>, B: Copy + Into<i32>>(one: &[A], other: &[B]) -> i32 {
    one.iter().zip(other).map(|(&one, &other)| one.into() * other.into()).sum()
}

/// Replaces `products` with the [`dot`] of `query` and each of `vectors`.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn dots<const N: usize>(query: &[i16; N], vectors: &[[i8; N]], products: &mut Vec<i32>) {
    products.clear();
    for vector in vectors {
        products.push(dot(query, vector));
    }
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut [f32], scale: f32, more: &[f32]) {
    for (sum, more) in sum.iter_mut().zip(more) {
        *sum += scale * more;
    }
}

/// The sum of the rows of `matrix` that `weights` name, each times its weight. Its rows are as long as `sum`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn combine(matrix: &[f32], weights: &Row, sum: &mut [f32]) {
    let width = sum.len();
    for (slab, sum) in sum.as_chunks_mut::<SLAB>().0.iter_mut().enumerate() {
        let mut total = [0.0; SLAB];
        for &(row, weight) in weights {
            add_scaled(&mut total, weight, &matrix[row as usize * width + slab * SLAB..][..SLAB]);
        }
        *sum = total;
    }
}

/// `vector` times the square `matrix`.
fn transform(vector: &mut [f32], matrix: &[f32], scratch: &mut Vec<(u32, f32)>) {
    scratch.clear();
    scratch.extend((0..).zip(vector.iter().copied()).filter(|cell| cell.1 != 0.0));
    combine(matrix, scratch, vector);
}

/// `XᵀX`, for the rows of `matrix`.
fn gram(matrix: &[f32], width: usize) -> DMatrix<f64> {
    let part = |rows: &[f32]| {
        let (mut sums, mut column) = (vec![0.0; width * width], Vec::new());
        // The rows of a block stay in the cache while every column passes over them.
        for block in rows.chunks(128 * width) {
            let mut line = vec![0.0; width];
            for (index, sums) in sums.chunks_mut(width).enumerate() {
                column.clear();
                column.extend((0..).zip(block[index..].iter().step_by(width).copied()));
                combine(block, &column, &mut line);
                add_scaled(sums, 1.0, &line);
            }
        }
        sums
    };
    let parts: Vec<Vec<f32>> = matrix.par_chunks(ROWS_IN_PART * width).map(part).collect();
    DMatrix::from_fn(width, width, |row, column| {
        parts.iter().map(|sums| f64::from(sums[row * width + column])).sum()
    })
}

/// Adds `AᵀA · basis` to `product`, for the sparse matrix `A` with these `rows`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn multiply(rows: &Rows, basis: &[[f32; SLAB]], product: &mut [[f32; SLAB]]) {
    for row in rows.iter() {
        let mut image = [0.0; SLAB];
        for &(column, value) in row {
            add_scaled(&mut image, value, &basis[column as usize]);
        }
        for &(column, value) in row {
            add_scaled(&mut product[column as usize], value, &image);
        }
    }
}

/// Maps sparse rows to their coordinates on the main directions of a matrix, each divided by the square root of its
/// singular value. Those are found by randomised subspace iteration (Halko, Martinsson & Tropp 2011).
pub struct Projection {
    /// A row for each column of the matrix.
    directions: Vec<f32>,
}

impl Projection {
    /// `fill` replaces a vector with one of so many `rows`. `dimensions` is a multiple of [`SLAB`].
    pub fn fit(
        rows: usize,
        fill: impl Fn(usize, &mut Vec<(u32, f32)>),
        width: usize,
        dimensions: usize,
    ) -> Self {
        let (mut matrix, mut row, mut columns) = (Rows::default(), Vec::new(), vec![u32::MAX; width]);
        // Only the columns that are in use take part, so a small matrix costs little.
        let mut used = Vec::new();
        for index in 0..rows {
            fill(index, &mut row);
            matrix.push(row.iter().map(|&(column, value)| {
                if columns[column as usize] == u32::MAX {
                    columns[column as usize] = used.len() as u32;
                    used.push(column as usize);
                }
                (columns[column as usize], value)
            }));
        }
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut basis: Vec<f32> =
            (0..used.len() * dimensions).map(|_| random.random_range(-1.0..1.0)).collect();
        for pass in 1..=PASSES {
            basis = times_gram(&matrix, &basis, dimensions);
            // The eigenvalues of this are the singular values to the power 4.
            let eigen = gram(&basis, dimensions).symmetric_eigen();
            let (power, floor) = (if pass == PASSES { -0.625 } else { -0.5 }, eigen.eigenvalues.max() * 1e-9);
            let scale = |value: f64| if value > floor { libm::pow(value, power) } else { 0.0 };
            let cell = |at: usize| {
                eigen.eigenvectors[(at / dimensions, at % dimensions)]
                    * scale(eigen.eigenvalues[at % dimensions])
            };
            let rotation: Vec<f32> = (0..dimensions * dimensions).map(|at| cell(at) as f32).collect();
            basis
                .par_chunks_mut(dimensions)
                .for_each_init(Vec::new, |scratch, row| transform(row, &rotation, scratch));
        }
        let mut directions = vec![0.0; width * dimensions];
        for (&column, row) in used.iter().zip(basis.chunks(dimensions)) {
            directions[column * dimensions..][..dimensions].copy_from_slice(row);
        }
        Self { directions }
    }

    /// Writes the image of `row` to `vector`, at the length [`UNIT`].
    pub fn apply(&self, row: &Row, vector: &mut [i8]) {
        let mut image = vec![0.0; vector.len()];
        combine(&self.directions, row, &mut image);
        let scale =
            UNIT / image.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE.sqrt());
        vector
            .iter_mut()
            .zip(image)
            .for_each(|(byte, value)| *byte = (value * scale + 0.5f32.copysign(value)) as i8);
    }
}

/// `AᵀA · basis`, one slab to a thread.
fn times_gram(matrix: &Rows, basis: &[f32], dimensions: usize) -> Vec<f32> {
    let slabs = dimensions / SLAB;
    let slab = |slab: usize| {
        let basis: Vec<[f32; SLAB]> = basis.as_chunks().0.iter().skip(slab).step_by(slabs).copied().collect();
        let mut product = vec![[0.0; SLAB]; basis.len()];
        multiply(matrix, &basis, &mut product);
        product
    };
    let products: Vec<Vec<[f32; SLAB]>> = (0..slabs).into_par_iter().with_max_len(1).map(slab).collect();
    (0..basis.len() / SLAB).map(|at| products[at % slabs][at / slabs]).collect::<Vec<_>>().into_flattened()
}

/// Ridge regressions over one set of examples, in which no example bears on its own score.
pub struct Ridge<'a, const N: usize> {
    vectors: &'a [[i8; N]],
    /// The index of each example among `vectors`, with its weight.
    examples: &'a [(usize, f32)],
    mean: [f32; N],
    inverse: Vec<f32>,
    /// For each example, the share of its own target in its fitted value.
    leverages: Vec<f32>,
}

impl<'a, const N: usize> Ridge<'a, N> {
    /// `penalty` is that on the weights for vectors of unit length.
    pub fn new(vectors: &'a [[i8; N]], examples: &'a [(usize, f32)], penalty: f32) -> Self {
        let total = examples.iter().map(|example| example.1).sum::<f32>().max(f32::MIN_POSITIVE);
        let mut ridge =
            Self { vectors, examples, mean: [0.0; N], inverse: Vec::new(), leverages: Vec::new() };
        let mut mean = [0.0; N];
        examples
            .iter()
            .for_each(|&(index, weight)| add_scaled(&mut mean, weight / total, &ridge.centred(index)));
        ridge.mean = mean;
        let scaled =
            |&(index, weight): &(usize, f32)| ridge.centred(index).map(|value| value * weight.sqrt());
        let rows: Vec<[f32; N]> = examples.iter().map(scaled).collect();
        let covariance = gram(rows.as_flattened(), N) + DMatrix::identity(N, N) * f64::from(penalty);
        let inverse = covariance.cholesky().expect("the penalty makes it positive definite").inverse();
        ridge.inverse = inverse.iter().map(|&value| value as f32).collect();
        let leverage = |scratch: &mut Vec<(u32, f32)>, (row, example): (&[f32; N], &(usize, f32))| {
            let mut image = *row;
            transform(&mut image, &ridge.inverse, scratch);
            (image.iter().zip(row).map(|(one, other)| one * other).sum::<f32>() + example.1 / total).min(0.99)
        };
        ridge.leverages = rows.par_iter().zip(examples).map_init(Vec::new, leverage).collect();
        ridge
    }

    fn centred(&self, index: usize) -> [f32; N] {
        std::array::from_fn(|at| f32::from(self.vectors[index][at]) / UNIT - self.mean[at])
    }

    /// For each vector, what the other examples predict. `targets` has an item for each vector too.
    pub fn predict(&self, targets: &[f32]) -> Vec<f32> {
        let sum = |value: &dyn Fn(usize) -> f32| {
            self.examples.iter().map(|&(index, weight)| weight * value(index)).sum::<f32>()
        };
        let mean = sum(&|index| targets[index]) / sum(&|_| 1.0).max(f32::MIN_POSITIVE);
        let mut weights = [0.0; N];
        for &(index, weight) in self.examples {
            add_scaled(&mut weights, weight * (targets[index] - mean), &self.centred(index));
        }
        transform(&mut weights, &self.inverse, &mut Vec::new());
        let bias = mean - weights.iter().zip(self.mean).map(|(weight, mean)| weight * mean).sum::<f32>();
        let mut scores: Vec<f32> =
            project(&weights, self.vectors).into_iter().map(|score| score + bias).collect();
        for (&(index, _), leverage) in self.examples.iter().zip(&self.leverages) {
            scores[index] = (scores[index] - leverage * targets[index]) / (1.0 - leverage);
        }
        scores
    }
}

/// The sum of weighted vectors, which are taken at unit length.
pub fn sum_of<'a, const N: usize>(vectors: impl Iterator<Item = (&'a [i8; N], f32)>) -> [f32; N] {
    let mut sum = [0.0; N];
    for (vector, weight) in vectors.filter(|vector| vector.1 > 0.0) {
        add_scaled(&mut sum, weight / UNIT, &vector.map(f32::from));
    }
    sum
}

/// The product of `direction` and each of `vectors`, which are taken at unit length. It has about four digits.
pub fn project<const N: usize>(direction: &[f32; N], vectors: &[[i8; N]]) -> Vec<f32> {
    let step = direction.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 16_000.0;
    let query = direction.map(|value| (value / step) as i16);
    let part = |vectors: &[[i8; N]]| {
        let mut products = Vec::new();
        dots(&query, vectors, &mut products);
        products.into_iter().map(move |product| product as f32 * step / UNIT)
    };
    vectors.par_chunks(ROWS_IN_PART).flat_map_iter(part).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn rows_with_the_same_neighbours_come_out_alike() {
        // A row has columns of one group only, and there are as many groups as dimensions.
        const GROUP: usize = 12;
        let fill = |index: usize, row: &mut Vec<(u32, f32)>| {
            let column = |step: usize| (index % SLAB * GROUP + (index / SLAB + step) % GROUP) as u32;
            *row = (0..9).map(|step| (column(step), 1.0)).collect();
        };
        let projection = Projection::fit(SLAB * GROUP, fill, SLAB * GROUP, SLAB);
        let [first, second, other] = [0..3, 6..9, 12..15].map(|columns| {
            let mut vector = [0; SLAB];
            projection.apply(&columns.map(|column| (column, 1.0)).collect::<Vec<_>>(), &mut vector);
            vector.map(f32::from)
        });
        let dot =
            |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f32>();
        let square = dot(&first, &first);
        assert!(dot(&first, &second) > 0.9 * square && dot(&first, &other).abs() < 0.2 * square);
    }

    proptest! {
        #![proptest_config(crate::seeded(8))]

        #[test]
        fn an_example_scores_as_if_it_had_been_left_out(
            data in prop::collection::vec((any::<[i8; SLAB]>(), 0f32..1.0, 0.5f32..2.0), 12..20),
        ) {
            let (vectors, targets): (Vec<_>, Vec<_>) = data.iter().map(|item| (item.0, item.1)).unzip();
            let examples: Vec<(usize, f32)> = data.iter().map(|item| item.2).enumerate().collect();
            let scores = Ridge::new(&vectors, &examples, 1.0).predict(&targets);
            let without_first = Ridge::new(&vectors, &examples[1..], 1.0).predict(&targets);
            prop_assert!((scores[0] - without_first[0]).abs() < 0.01, "{} {}", scores[0], without_first[0]);
        }
    }
}
