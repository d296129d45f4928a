//! The leading eigenvectors of a large symmetric matrix, by a restarted block Krylov method.

use ndarray::{Array2, ArrayRef2, Axis, concatenate, s};
use orelab_core::random::stream;
use orelab_core::{Error, Result};
use orelab_numeric::failed;
use orelab_numeric::linalg::{SymmetricEigen, gram};
use rand::RngExt;

use super::dissimilarity::product;

const MAX_ITERATIONS: usize = 60;
/// Vectors carried beyond those wanted, which speed the last of them.
const SPARE: usize = 2;
/// The basis is cut back when it holds this many blocks.
const MAX_BLOCKS: usize = 4;

pub struct Leading {
    /// A column per vector, from the largest eigenvalue down.
    pub vectors: Array2<f64>,
    /// Their eigenvalues.
    pub values: Vec<f64>,
    /// How many of them, from the first, met the tolerance.
    pub settled: usize,
}

/// `times` multiplies by a matrix of this `order`, whose norm is about 1.
pub fn leading(
    times: impl Fn(&ArrayRef2<f64>) -> Result<Array2<f64>>,
    order: usize,
    wanted: usize,
    tolerance: f64,
) -> Result<Leading> {
    let (block, mut random) = (order.min(wanted + SPARE), stream(0, 0));
    let start = Array2::from_shape_fn((order, block), |_| random.random_range(-1.0..1.0));
    let mut basis = orthonormal(start, &Array2::zeros((order, 0)))?;
    let mut images = times(&basis)?;
    let mut iteration = 0;
    loop {
        iteration += 1;
        let projected = product(&basis.t(), &images)?;
        let ritz = decompose(&((&projected + &projected.t()) / 2.0))?;
        let best = |count: usize| ritz.vectors.slice(s![.., ..count.min(ritz.values.len())]);
        let vectors = product(&basis, &best(block))?;
        let mut residuals = product(&images, &best(block))?;
        ndarray::Zip::indexed(&mut residuals)
            .and(&vectors)
            .for_each(|(_, j), r, x| *r -= ritz.values[j] * x);
        let sizes = gram(&residuals.t()).diag().sqrt();
        let settled = sizes.iter().take(wanted).take_while(|&&size| size <= tolerance).count();
        if settled == wanted.min(sizes.len()) || iteration == MAX_ITERATIONS {
            let vectors = vectors.slice(s![.., ..wanted.min(vectors.ncols())]).to_owned();
            let values = ritz.values.iter().copied().take(vectors.ncols()).collect();
            return Ok(Leading { vectors, values, settled });
        }
        drop(vectors);
        if basis.ncols() + block > MAX_BLOCKS * block {
            basis = product(&basis, &best(2 * block))?;
            images = product(&images, &best(2 * block))?;
        }
        let scales = sizes.mapv(|size| if size > tolerance / 10.0 { size.recip() } else { 0.0 });
        let fresh = orthonormal(residuals * scales, &basis)?;
        images = beside(&images, &times(&fresh)?)?;
        basis = beside(&basis, &fresh)?;
    }
}

fn decompose(symmetric: &ArrayRef2<f64>) -> Result<SymmetricEigen> {
    SymmetricEigen::new(symmetric).map_err(failed("spectral clustering"))
}

fn beside(left: &Array2<f64>, right: &Array2<f64>) -> Result<Array2<f64>> {
    concatenate(Axis(1), &[left.view(), right.view()]).map_err(Error::other)
}

/// An orthonormal basis for what the columns of `vectors` add to the orthonormal `basis`.
fn orthonormal(mut vectors: Array2<f64>, basis: &Array2<f64>) -> Result<Array2<f64>> {
    // The second pass removes the rounding error that the first one magnifies.
    for _ in 0..2 {
        if vectors.ncols() == 0 {
            break;
        }
        vectors -= &product(basis, &product(&basis.t(), &vectors)?)?;
        let SymmetricEigen { values, vectors: axes } = decompose(&gram(&vectors.t()))?;
        let rank = values.iter().filter(|&&value| value > 1e-10).count();
        vectors =
            product(&vectors, &(&axes.slice(s![.., ..rank]) / values.slice(s![..rank]).sqrt()))?;
    }
    Ok(vectors)
}
