use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis, Zip};
use orelab_numeric::linalg::matmul;

use crate::Result;

/// Under about 0.001 radians, an arc cosine has lost half its digits.
const NEARLY_PARALLEL: f64 = 1.0 - 1e-6;

/// The angle between two spectra in radians (Kruse and others, 1993), which ignores brightness.
///
/// It is taken over the bands that are masked in neither, and is NaN if either is zero there.
///
/// # Errors
/// If their lengths differ.
///
/// ```
/// use orelab_mixing::{ndarray::array, spectral_angle};
///
/// let angle = spectral_angle(&array![0.2, 0.0, 0.7], &array![0.4, 0.4, f64::NAN])?;
/// assert!((angle.to_degrees() - 45.0).abs() < 1e-12);
/// # Ok::<(), orelab_mixing::Error>(())
/// ```
pub fn spectral_angle(first: &ArrayRef1<f64>, second: &ArrayRef1<f64>) -> Result<f64> {
    orelab_core::Error::require_columns("spectra", first.len(), second.len())?;
    Ok(angle(first, second))
}

/// Kahan's formula, from the difference and sum of the unit vectors: accurate at any angle.
fn angle(first: &ArrayRef1<f64>, second: &ArrayRef1<f64>) -> f64 {
    let lengths = |pair: &dyn Fn(f64, f64) -> (f64, f64)| {
        let shared = first.iter().zip(second).filter(|(a, b)| a.is_finite() && b.is_finite());
        let squares = shared.map(|(&a, &b)| pair(a, b));
        let (a, b) = squares.fold((0.0, 0.0), |sums, (a, b)| (sums.0 + a * a, sums.1 + b * b));
        (f64::sqrt(a), f64::sqrt(b))
    };
    let (length_a, length_b) = lengths(&|a, b| (a, b));
    if !(length_a * length_b).is_normal() {
        return f64::NAN;
    }
    let (apart, together) =
        lengths(&|a, b| (a / length_a - b / length_b, a / length_a + b / length_b));
    2.0 * apart.atan2(together)
}

/// The [`spectral_angle`] of each spectrum (a row of the result) to each reference (a column).
///
/// # Errors
/// If their band counts differ.
pub fn spectral_angles(
    spectra: &ArrayRef2<f64>,
    references: &ArrayRef2<f64>,
) -> Result<Array2<f64>> {
    orelab_core::Error::require_columns("spectra", references.ncols(), spectra.ncols())?;
    let lengths = |rows: &ArrayRef2<f64>| -> Array1<f64> {
        Zip::from(rows.axis_iter(Axis(0))).par_map_collect(|row| row.dot(&row).sqrt())
    };
    let (spectrum_lengths, reference_lengths) = (lengths(spectra), lengths(references));
    let mut angles = matmul(spectra, &references.t()).map_err(orelab_core::Error::other)?;
    Zip::indexed(&mut angles).par_for_each(|(row, column), product| {
        let scale = spectrum_lengths[row] * reference_lengths[column];
        let cosine = *product / scale;
        // A masked band makes the scale NaN, and so also takes the careful path.
        *product = if scale.is_normal() && cosine.abs() < NEARLY_PARALLEL {
            cosine.acos()
        } else {
            angle(&spectra.row(row), &references.row(column))
        };
    });
    Ok(angles)
}
