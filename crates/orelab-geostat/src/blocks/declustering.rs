//! Weights for samples that crowd together.

use std::collections::HashMap;

use ndarray::{Array1, ArrayRef2};
use orelab_core::{Error, Result, Training};

use super::grid::padded;

/// Grids of cells that are averaged, each shifted along the diagonal from the last.
const OFFSETS: usize = 5;

/// Weights that undo the crowding of samples into rich ground, and sum to 1.
///
/// Each occupied cell gets an equal share, which its samples divide. Five shifted grids are averaged
/// so that the result hardly depends on where the cells start (Deutsch, 1989, *DECLUS*). The spacing
/// of the sparser drilling makes a good `cell`.
///
/// # Errors
/// If the points are empty, not finite or have over three columns, or a side is not positive.
///
/// ```
/// let points = ndarray::array![[0.0, 0.0], [0.1, 0.0], [50.0, 0.0]];
/// let weights = orelab_geostat::blocks::cell_declustering(&points, [10.0; 3])?;
/// assert!(weights.abs_diff_eq(&ndarray::array![0.25, 0.25, 0.5], 1e-12));
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn cell_declustering(points: &ArrayRef2<f64>, cell: [f64; 3]) -> Result<Array1<f64>> {
    Training::from_features(points)?;
    Error::require(points.ncols() <= 3, "the number of coordinates", points.ncols(), "at most 3")?;
    for side in cell {
        Error::require(side > 0.0, "a side of the declustering cell", side, "above 0")?;
    }
    let least = padded(&points.fold_axis(ndarray::Axis(0), f64::MAX, |least, &at| least.min(at)));
    let mut weights = Array1::zeros(points.nrows());
    for offset in 0..OFFSETS {
        let shift = (offset as f64 + 0.5) / OFFSETS as f64;
        let (mut numbers, mut counts) = (HashMap::new(), Vec::new());
        let mut last = None;
        let mut enter = |point: [f64; 3]| {
            let key =
                [0, 1, 2].map(|axis| ((point[axis] - least[axis]) / cell[axis] + shift) as u64);
            // Down a hole most samples share the cell of the one before.
            let number = match last {
                Some((last_key, number)) if last_key == key => number,
                _ => *numbers.entry(key).or_insert(counts.len()),
            };
            counts.resize(numbers.len(), 0.0);
            counts[number] += 1.0;
            last = Some((key, number));
            number
        };
        let cells: Vec<usize> = points.outer_iter().map(|point| enter(padded(&point))).collect();
        let share = 1.0 / (OFFSETS * counts.len()) as f64;
        weights.iter_mut().zip(cells).for_each(|(weight, cell)| *weight += share / counts[cell]);
    }
    Ok(weights)
}
