use std::collections::BTreeMap;

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, ArrayViewMut1, ArrayViewMut2, Axis, s};
use orelab_core::{Error as Core, Status};
use orelab_numeric::least_squares::ConstrainedLeastSquares;
use orelab_numeric::linalg::{Svd, matmul};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Constraint, MixingLaw, Result};

/// Spectra that are solved together, while they are in the cache.
const BLOCK_ROWS: usize = 96;

/// Finds how much of each endmember is in a spectrum, by constrained least squares.
///
/// [`Constraint::Simplex`] is the fully constrained problem of Heinz and Chang (2001), solved
/// exactly. Each spectrum is fitted over the bands that it and every endmember have.
///
/// ```
/// use orelab_mixing::{Constraint, MixingLaw, Unmixer, ndarray::array};
///
/// let endmembers = array![[0.2, 0.4, 0.6], [0.6, 0.4, 0.2]];
/// let unmixer = Unmixer::new(&endmembers, MixingLaw::Reflectance, Constraint::Simplex)?;
/// let found = unmixer.unmix(&array![[0.3, 0.4, 0.5]])?;
/// assert!(found.weights.abs_diff_eq(&array![[0.75, 0.25]], 1e-12));
/// # Ok::<(), orelab_mixing::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Unmixer {
    law: MixingLaw,
    constraint: Constraint,
    linear: Array2<f64>,
    /// The bands that an endmember lacks, in order.
    masked: Vec<usize>,
    /// Shapes whose weights are free, and not reported.
    baseline: Array2<f64>,
}

/// What unmixing found. The rows of a spectrum that could not be unmixed hold NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unmixing {
    /// A row per spectrum, and a column per endmember.
    pub weights: Array2<f64>,
    /// Each spectrum less its fit, in the quantity that adds up; NaN in bands that were not fitted.
    pub residuals: Array2<f64>,
    /// The root mean square of each row of residuals.
    pub rmse: Array1<f64>,
    /// [`Status::MissingInput`] for a spectrum with fewer usable bands than free weights.
    pub statuses: Vec<Status>,
}

impl Unmixer {
    /// Prepares for `endmembers`, a row of reflectance each.
    ///
    /// # Errors
    /// If there are none, or a reflectance has no absorbance.
    pub fn new(
        endmembers: &ArrayRef2<f64>,
        law: MixingLaw,
        constraint: Constraint,
    ) -> Result<Self> {
        let linear = law.linear_endmembers(endmembers)?;
        let is_masked = |&band: &usize| linear.column(band).iter().any(|value| value.is_nan());
        let masked = (0..linear.ncols()).filter(is_masked).collect();
        Ok(Self { law, constraint, baseline: Array2::zeros((0, linear.ncols())), linear, masked })
    }

    /// Also fits a straight line of any height and slope over `wavelengths`. In absorbance, that
    /// takes up changes in illumination and grain size.
    ///
    /// # Errors
    /// Unless there is one finite wavelength per band.
    pub fn linear_baseline(self, wavelengths: &[f64]) -> Result<Self> {
        let powers = |(power, band): (usize, usize)| wavelengths[band].powi(power as i32);
        self.baseline(&Array2::from_shape_fn((2, wavelengths.len()), powers))
    }

    /// Also fits any multiple of each row of `shapes`, given in the quantity that adds up.
    ///
    /// # Errors
    /// Unless they are finite, with one column per band.
    pub fn baseline(self, shapes: &ArrayRef2<f64>) -> Result<Self> {
        orelab_core::Error::require_columns(
            "baseline's shapes",
            self.linear.ncols(),
            shapes.ncols(),
        )?;
        let baseline = orelab_core::Training::from_features(shapes)?.features().to_owned();
        Ok(Self { baseline, ..self })
    }

    /// Unmixes each row of reflectance. In absorbance, a band that is not positive counts as masked.
    ///
    /// # Errors
    /// If the spectra have other bands than the endmembers.
    pub fn unmix(&self, spectra: &ArrayRef2<f64>) -> Result<Unmixing> {
        orelab_core::Error::require_columns("spectra", self.linear.ncols(), spectra.ncols())?;
        let mut weights = Array2::from_elem((spectra.nrows(), self.linear.nrows()), f64::NAN);
        let mut residuals = orelab_memory::matrix(spectra.nrows(), spectra.ncols());
        let mut rmse = Array1::from_elem(spectra.nrows(), f64::NAN);
        (spectra.axis_chunks_iter(Axis(0), BLOCK_ROWS).into_par_iter())
            .zip(weights.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS))
            .zip(residuals.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS))
            .zip(rmse.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS))
            .try_for_each(|(((spectra, weights), residuals), rmse)| {
                self.unmix_block(&spectra, weights, residuals, rmse)
            })?;
        let status = |rmse: &f64| match rmse.is_finite() {
            true => Status::Ok,
            false if rmse.is_nan() => Status::MissingInput,
            false => Status::Overflow,
        };
        let statuses: Vec<Status> = rmse.iter().map(status).collect();
        for row in (0..statuses.len()).filter(|&row| statuses[row] != Status::Ok) {
            weights.row_mut(row).fill(f64::NAN);
            residuals.row_mut(row).fill(f64::NAN);
            rmse[row] = f64::NAN;
        }
        Ok(Unmixing { weights, residuals, rmse, statuses })
    }

    fn unmix_block(
        &self,
        spectra: &ArrayRef2<f64>,
        mut weights: ArrayViewMut2<'_, f64>,
        mut residuals: ArrayViewMut2<'_, f64>,
        mut rmse: ArrayViewMut1<'_, f64>,
    ) -> Result<()> {
        residuals.zip_mut_with(spectra, |to, &reflectance| *to = self.law.to_linear(reflectance));
        let mut rows_by_gaps: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
        for (row, values) in residuals.outer_iter().enumerate() {
            rows_by_gaps.entry(self.gaps(&values)).or_default().push(row);
        }

        let fixed_by_sum = usize::from(self.constraint == Constraint::Simplex);
        let unknowns = self.linear.nrows() + self.baseline.nrows() - fixed_by_sum;
        for (gaps, rows) in rows_by_gaps {
            let bands = self.linear.ncols() - gaps.len();
            if bands < unknowns.max(1) {
                continue;
            }
            if rows.len() == residuals.nrows() {
                weights.assign(&self.solve(&mut residuals, &gaps)?);
            } else {
                let mut observed = residuals.select(Axis(0), &rows);
                let found = self.solve(&mut observed, &gaps)?;
                for ((&row, found), left) in rows.iter().zip(found.rows()).zip(observed.rows()) {
                    weights.row_mut(row).assign(&found);
                    residuals.row_mut(row).assign(&left);
                }
            }
            for row in rows {
                let mut left = residuals.row_mut(row);
                let root = (left.dot(&left) / bands as f64).sqrt();
                rmse[row] = if root.is_nan() { f64::INFINITY } else { root };
                gaps.iter().for_each(|&band| left[band] = f64::NAN);
            }
        }
        Ok(())
    }

    /// The bands that the observation or an endmember lacks.
    fn gaps(&self, observed: &ArrayRef1<f64>) -> Vec<usize> {
        // A sum is finite only if every value is, and is far quicker to take than to search.
        if observed.sum().is_finite() {
            return self.masked.clone();
        }
        let is_gap =
            |band: &usize| !observed[*band].is_finite() || self.masked.binary_search(band).is_ok();
        (0..observed.len()).filter(is_gap).collect()
    }

    /// Returns the weights, and leaves the residuals in `observed`, with 0 in the `gaps`.
    fn solve(&self, observed: &mut ArrayRef2<f64>, gaps: &[usize]) -> Result<Array2<f64>> {
        let product = |a: &ArrayRef2<f64>, b: &ArrayRef2<f64>| matmul(a, b).map_err(Core::other);
        let (mut endmembers, mut baseline) = (self.linear.clone(), self.baseline.clone());
        // A band that is 0 on both sides takes no part in the fit.
        for rows in [&mut *endmembers, &mut *baseline, &mut *observed] {
            gaps.iter().for_each(|&band| rows.column_mut(band).fill(0.0));
        }
        if !baseline.is_empty() {
            // What the baseline can fit is taken out of both sides.
            let Svd { v, singular_values, .. } = Svd::new(&baseline).map_err(Core::other)?;
            let rank = singular_values.iter().filter(|&&s| s > 1e-12 * singular_values[0]).count();
            let basis = v.slice(s![.., ..rank]);
            for rows in [&mut *endmembers, &mut *observed] {
                *rows -= &*product(&product(rows, &basis)?, &basis.t())?;
            }
        }
        let weights =
            ConstrainedLeastSquares::new(&endmembers, self.constraint)?.solve_rows(observed)?;
        *observed -= &*product(&weights, &endmembers)?;
        Ok(weights)
    }
}
