use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayRef2};
use orelab_core::Error as Core;
use rayon::prelude::*;

use crate::Result;
use crate::batch::contiguous;

/// The mean spectrum of each sample, where `samples` gives each row's sample, counted from 0.
///
/// A band is averaged over the replicates in which it is not masked. It is NaN if there are none.
///
/// # Errors
/// Unless there is one sample number per row, each below the number of rows.
///
/// ```
/// use orelab_features::{average_replicates, ndarray::array};
///
/// let replicates = array![[0.25, f64::NAN], [0.9, 0.9], [0.75, 0.4]];
/// assert_eq!(average_replicates(&replicates, &[0, 1, 0])?, array![[0.5, 0.4], [0.9, 0.9]]);
/// # Ok::<(), orelab_features::Error>(())
/// ```
pub fn average_replicates(spectra: &ArrayRef2<f64>, samples: &[usize]) -> Result<Array2<f64>> {
    let (rows, bands) = spectra.dim();
    Core::require_rows("sample numbers", rows, samples.len())?;
    let mut members: Vec<Vec<usize>> = Vec::new();
    for (row, &sample) in samples.iter().enumerate() {
        Core::require(sample < rows, "a sample number", sample, "below the number of rows")?;
        members.resize_with(members.len().max(sample + 1), Vec::new);
        members[sample].push(row);
    }
    let mut means = orelab_memory::matrix(members.len(), bands);
    let (level, values) = (Level::new(), means.as_slice_mut().unwrap_or_default());
    values.par_chunks_mut(bands.max(1)).zip(&members).for_each_init(
        || (vec![0.0; bands], Vec::new()),
        |(counts, buffer), (sums, members)| {
            sums.fill(0.0);
            counts.fill(0.0);
            for &row in members {
                let values = contiguous(spectra.row(row), buffer);
                dispatch!(level, simd => accumulate(simd, values, sums, counts));
            }
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= *count);
        },
    );
    Ok(means)
}

#[simd]
fn accumulate<S: Simd>(_: S, values: &[f64], sums: &mut [f64], counts: &mut [f64]) {
    for ((&value, sum), count) in values.iter().zip(sums).zip(counts) {
        let (value, weight) = if value.is_finite() { (value, 1.0) } else { (0.0, 0.0) };
        *sum += value;
        *count += weight;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_adds_and_counts_the_finite_values() {
        let values: Vec<f64> = [2.0, f64::NAN, f64::INFINITY].repeat(13);
        for level in [Level::new(), Level::baseline()] {
            let (mut sums, mut counts) = (vec![1.0; 39], vec![0.0; 39]);
            dispatch!(level, simd => accumulate(simd, &values, &mut sums, &mut counts));
            assert_eq!((sums, counts), ([3.0, 1.0, 1.0].repeat(13), [1.0, 0.0, 0.0].repeat(13)));
        }
    }
}
