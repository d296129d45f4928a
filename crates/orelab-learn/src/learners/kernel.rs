//! Kernels, and the weighted sums of them that every kernel method predicts with.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, ArrayView1, ArrayView2, Axis, s};
use orelab_core::{Error, Result};
use orelab_numeric::failed;
use orelab_numeric::linalg::{gram, matmul};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::elementwise::{exp, positive_part, tanh};

/// Rows and centres in a tile of kernel values, which then fits in the second-level cache.
const TILE: (usize, usize) = (128, 384);

/// A kernel with its parameters settled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kernel {
    Linear,
    Polynomial { gamma: f64, coef0: f64, degree: i32 },
    Sigmoid { gamma: f64, coef0: f64 },
    Gaussian { gamma: f64 },
    Matern32 { length: f64 },
    Matern52 { length: f64 },
}

impl Kernel {
    /// The point from which to measure `rows`. Moving it to their mean keeps the digits of map
    /// coordinates, and changes no model whose kernel is radial, or linear with an intercept.
    pub fn origin(self, rows: &ArrayRef2<f64>) -> Array1<f64> {
        match self {
            Self::Polynomial { .. } | Self::Sigmoid { .. } => Array1::zeros(rows.ncols()),
            _ => column_means(rows),
        }
    }

    /// The kernel of every pair of `rows`.
    pub fn within(self, rows: &ArrayRef2<f64>) -> Array2<f64> {
        let mut products = gram(rows);
        let squares = products.diag().to_vec();
        self.of_products(&mut products, &squares, &squares);
        products
    }

    /// The kernel of each of `rows` with each of `centres`.
    pub fn between(self, rows: &ArrayRef2<f64>, centres: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        let mut products = matmul(rows, &centres.t()).map_err(failed("the kernel"))?;
        self.of_products(&mut products, &squared_lengths(rows), &squared_lengths(centres));
        Ok(products)
    }

    /// `between(rows - origin, centres) × weights`, a tile at a time on all threads.
    pub fn weighted_sums(
        self,
        rows: &ArrayRef2<f64>,
        origin: &ArrayRef1<f64>,
        centres: &ArrayRef2<f64>,
        weights: &ArrayRef2<f64>,
    ) -> Result<Array2<f64>> {
        let centre_squares = squared_lengths(centres);
        let mut sums = Array2::zeros((rows.nrows(), weights.ncols()));
        let blocks = sums.axis_chunks_iter_mut(Axis(0), TILE.0).into_par_iter();
        blocks
            .zip(rows.axis_chunks_iter(Axis(0), TILE.0))
            .try_for_each(|(mut sums, rows)| {
                let rows = &rows - &origin.view();
                let squares = squared_lengths(&rows);
                for (index, centre_squares) in centre_squares.chunks(TILE.1).enumerate() {
                    let part = s![index * TILE.1..index * TILE.1 + centre_squares.len(), ..];
                    let mut tile = matmul(&rows, &centres.slice(part).t())?;
                    self.of_products(&mut tile, &squares, centre_squares);
                    sums += &matmul(&tile, &weights.slice(part))?;
                }
                Ok(())
            })
            .map_err(failed("the kernel"))?;
        Ok(sums)
    }

    /// Turns row-major dot products into kernel values, given each side's squared lengths.
    fn of_products(self, products: &mut Array2<f64>, rows: &[f64], columns: &[f64]) {
        let products = products.as_slice_mut().expect("a product is row-major");
        dispatch!(Level::new(), simd => of_products(simd, self, products, rows, columns));
    }
}

#[simd]
fn of_products<S: Simd>(_: S, kernel: Kernel, products: &mut [f64], rows: &[f64], columns: &[f64]) {
    /// Gives `value` each dot product and squared distance.
    #[inline(always)]
    fn map(products: &mut [f64], square: f64, columns: &[f64], value: impl Fn(f64, f64) -> f64) {
        for (product, column) in products.iter_mut().zip(columns) {
            *product = value(*product, positive_part(square + column - 2.0 * *product));
        }
    }

    for (line, &square) in products.chunks_exact_mut(columns.len().max(1)).zip(rows) {
        match kernel {
            Kernel::Linear => {}
            Kernel::Polynomial { gamma, coef0, degree } => {
                let base = |dot| gamma * dot + coef0;
                // A power that is not a constant is a library call, which does not vectorise.
                match degree {
                    2 => map(line, square, columns, |dot, _| f64::powi(base(dot), 2)),
                    3 => map(line, square, columns, |dot, _| f64::powi(base(dot), 3)),
                    4 => map(line, square, columns, |dot, _| f64::powi(base(dot), 4)),
                    _ => map(line, square, columns, |dot, _| f64::powi(base(dot), degree)),
                }
            }
            Kernel::Sigmoid { gamma, coef0 } => {
                map(line, square, columns, |dot, _| tanh(gamma * dot + coef0));
            }
            Kernel::Gaussian { gamma } => map(line, square, columns, |_, d2| exp(-gamma * d2)),
            Kernel::Matern32 { length } => map(line, square, columns, |_, d2| {
                let r = d2.sqrt() * (3_f64.sqrt() / length);
                (1.0 + r) * exp(-r)
            }),
            Kernel::Matern52 { length } => map(line, square, columns, |_, d2| {
                let r = d2.sqrt() * (5_f64.sqrt() / length);
                (1.0 + r + r * r / 3.0) * exp(-r)
            }),
        }
    }
}

fn squared_lengths(rows: &ArrayRef2<f64>) -> Vec<f64> {
    rows.outer_iter().map(|row| row.dot(&row)).collect()
}

/// Each column's mean, exact for a constant column. There must be a row.
pub(super) fn column_means(rows: &ArrayRef2<f64>) -> Array1<f64> {
    let first = rows.row(0);
    let mut sums = Array1::zeros(rows.ncols());
    for row in rows.rows() {
        ndarray::azip!((sum in &mut sums, value in row, first in first) *sum += value - first);
    }
    sums / rows.nrows() as f64 + first
}

/// The root mean square distance between two different rows, which must be centred; 1 if it is 0.
pub(super) fn typical_distance(centred: &ArrayRef2<f64>) -> f64 {
    let squares: f64 = squared_lengths(centred).iter().sum();
    if squares == 0.0 { 1.0 } else { (2.0 * squares / (centred.nrows() - 1) as f64).sqrt() }
}

/// `Σ weightᵢ kernel(row - origin, centreᵢ) + intercept`, for each output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Expansion {
    pub kernel: Kernel,
    pub origin: Array1<f64>,
    /// Measured from the origin. There may be none.
    pub centres: Array2<f64>,
    /// A row per centre and a column per output.
    pub weights: Array2<f64>,
    pub intercepts: Array1<f64>,
}

impl Expansion {
    pub fn inputs(&self) -> usize {
        self.origin.len()
    }

    pub fn outputs(&self) -> usize {
        self.intercepts.len()
    }

    pub fn apply(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let sums = self.kernel.weighted_sums(&rows, &self.origin, &self.centres, &self.weights)?;
        Ok(sums + &self.intercepts)
    }

    pub fn first_weights(&self) -> ArrayView1<'_, f64> {
        self.weights.column(0)
    }

    pub fn validate(&self) -> Result<()> {
        let intact = self.centres.ncols() == self.inputs()
            && self.weights.dim() == (self.centres.nrows(), self.outputs())
            && self.inputs().min(self.outputs()) > 0;
        Error::require_intact(intact, "its centres and weights disagree")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_gives_the_same_values() {
        let squares: Vec<f64> = (0..37).map(|index| 1.0 + f64::from(index) / 9.0).collect();
        for kernel in [
            Kernel::Polynomial { gamma: 0.3, coef0: 1.0, degree: 3 },
            Kernel::Sigmoid { gamma: 0.3, coef0: -0.2 },
            Kernel::Gaussian { gamma: 0.3 },
            Kernel::Matern32 { length: 2.0 },
            Kernel::Matern52 { length: 2.0 },
        ] {
            let [native, baseline] = [Level::new(), Level::baseline()].map(|level| {
                let mut values: Vec<f64> = squares.iter().map(|square| square.sin()).collect();
                dispatch!(level, simd => of_products(simd, kernel, &mut values, &[1.5], &squares));
                values
            });
            assert_eq!(native, baseline);
        }
    }
}
