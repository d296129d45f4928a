//! The gradient of logistic regression's loss, in coordinates that make its curvature about 1.

use ndarray::{Array1, Array2, ArrayRef2, ArrayView2, Axis, concatenate, s};
use orelab_core::{Error, Result};
use orelab_numeric::linalg::{Svd, SymmetricEigen, gram, matmul};
use orelab_numeric::{ZScores, failed};
use rayon::prelude::*;

use crate::learners::affine::Affine;
use crate::learners::elementwise::{exp, map_in_place};

/// Samples whose scores stay in the cache together. It is fixed, so sums always round alike.
const BLOCK_ROWS: usize = 1024;
const WHAT: &str = "logistic regression";

/// The summed cross-entropy, plus the squared coefficients over twice `c`. A point has a column per
/// class, and a row for each principal axis of the z-scores and then one for the intercepts.
pub(super) struct CrossEntropy<'a> {
    /// The z-scores, with a column per sample.
    blocks: Vec<Array2<f64>>,
    labels: &'a [usize],
    classes: usize,
    c: f64,
    /// From a point to the coefficients of the z-scores.
    axes: Array2<f64>,
    intercept_scale: f64,
}

impl<'a> CrossEntropy<'a> {
    pub fn new(
        features: &ArrayRef2<f64>,
        scores: &ZScores,
        labels: &'a [usize],
        classes: usize,
        c: f64,
    ) -> Result<Self> {
        let by_sample = |rows: ArrayView2<'_, f64>| {
            Ok(scores.apply(&rows)?.t().as_standard_layout().into_owned())
        };
        let blocks = features.axis_chunks_iter(Axis(0), BLOCK_ROWS).into_par_iter().map(by_sample);
        let blocks: Vec<_> = blocks.collect::<Result<_>>()?;
        let (squares, axes) = if features.nrows() > features.ncols() {
            let eigen = SymmetricEigen::new(&summed(&blocks, 0, &|_, block| Ok(gram(block)))?);
            eigen.map(|SymmetricEigen { values, vectors }| (values, vectors))
        } else {
            Svd::new(&scores.apply(features)?).map(|svd| (svd.singular_values.pow2(), svd.v))
        }
        .map_err(failed(WHAT))?;
        let curvature = squares.mapv(|square| square.max(0.0) / classes as f64 + 1.0 / c);
        let intercept_scale = (classes as f64 / labels.len() as f64).sqrt();
        Ok(Self { blocks, labels, classes, c, axes: axes / curvature.sqrt(), intercept_scale })
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.axes.ncols() + 1, self.classes)
    }

    /// The scores of the classes that a point stands for.
    pub fn map(&self, point: &Array2<f64>) -> Result<Affine> {
        let weights = matmul(&self.axes, &point.slice(s![..-1, ..])).map_err(failed(WHAT))?;
        Ok(Affine { weights, intercepts: &point.slice(s![-1, ..]) * self.intercept_scale })
    }

    /// The gradient at a point.
    pub fn at(&self, point: &Array2<f64>) -> Result<Array2<f64>> {
        let map = self.map(point)?;
        let sums = summed(&self.blocks, 0, &|index, block| {
            let errors = errors(&map, block, &self.labels[index * BLOCK_ROWS..])?;
            let slopes = matmul(block, &errors.t()).map_err(failed(WHAT))?;
            with_row(&slopes, errors.sum_axis(Axis(1)))
        })?;
        let slopes = &sums.slice(s![..-1, ..]) + map.weights / self.c;
        let slopes = matmul(&self.axes.t(), &slopes).map_err(failed(WHAT))?;
        let mut gradient = with_row(&slopes, &sums.slice(s![-1, ..]) * self.intercept_scale)?;
        if self.classes == 2 {
            // There is one score, the second class's over the first's.
            gradient.column_mut(0).fill(0.0);
        }
        Ok(gradient)
    }
}

/// Each class's probability for each sample, less 1 for its own. Having a row per class lets every
/// loop run along the samples, in vectors.
fn errors(map: &Affine, block: &Array2<f64>, labels: &[usize]) -> Result<Array2<f64>> {
    let mut scores = matmul(&map.weights.t(), block).map_err(failed(WHAT))?;
    scores.outer_iter_mut().zip(&map.intercepts).for_each(|(mut row, &shift)| row += shift);
    scores -= &scores.fold_axis(Axis(0), f64::MIN, |&most, &it| if it > most { it } else { most });
    map_in_place(scores.as_slice_mut().expect("a product is row-major"), exp);
    scores *= &scores.sum_axis(Axis(0)).recip();
    (0..block.ncols()).for_each(|sample| scores[[labels[sample], sample]] -= 1.0);
    Ok(scores)
}

fn with_row(rows: &Array2<f64>, last: Array1<f64>) -> Result<Array2<f64>> {
    concatenate(Axis(0), &[rows.view(), last.insert_axis(Axis(0)).view()]).map_err(Error::other)
}

/// The sum of `term` over blocks numbered from `first`, by halves whatever the threads.
fn summed(
    blocks: &[Array2<f64>],
    first: usize,
    term: &(impl Fn(usize, &Array2<f64>) -> Result<Array2<f64>> + Sync),
) -> Result<Array2<f64>> {
    if let [block] = blocks {
        return term(first, block);
    }
    let (low, high) = blocks.split_at(blocks.len() / 2);
    let halves = rayon::join(|| summed(low, first, term), || summed(high, first + low.len(), term));
    Ok(halves.0? + halves.1?)
}
