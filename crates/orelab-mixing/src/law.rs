use ndarray::{Array2, ArrayRef2};
use orelab_numeric::linalg::matmul;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Proportions typed to a few decimals, such as thirds, miss a sum of 1 by up to this.
const SUM_TOLERANCE: f64 = 1e-3;

/// The quantity in which minerals add up in proportion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MixingLaw {
    /// Pseudo-absorbance, ln(1 / R), for grains that are intimately mixed.
    #[default]
    Absorbance,
    /// Reflectance, for patches that lie side by side.
    Reflectance,
}

impl MixingLaw {
    /// The quantity that adds up, from reflectance. The absorbance of 0 or less is not finite.
    pub fn to_linear(self, reflectance: f64) -> f64 {
        match self {
            Self::Absorbance => -reflectance.ln(),
            Self::Reflectance => reflectance,
        }
    }

    /// The inverse of [`to_linear`](Self::to_linear).
    pub fn to_reflectance(self, linear: f64) -> f64 {
        match self {
            Self::Absorbance => (-linear).exp(),
            Self::Reflectance => linear,
        }
    }

    /// The reflectance of a mixture for each row of `proportions`, which has a column per
    /// endmember. A band that is masked in any endmember is masked in every mixture.
    ///
    /// # Errors
    /// If the shapes disagree, a row of proportions is negative or does not sum to 1, or a
    /// reflectance has no absorbance.
    ///
    /// ```
    /// use orelab_mixing::{MixingLaw, ndarray::array};
    ///
    /// let (endmembers, halves) = (array![[0.1], [0.9]], array![[0.5, 0.5]]);
    /// assert!((MixingLaw::Absorbance.mix(&endmembers, &halves)?[[0, 0]] - 0.3).abs() < 1e-12);
    /// assert!((MixingLaw::Reflectance.mix(&endmembers, &halves)?[[0, 0]] - 0.5).abs() < 1e-12);
    /// # Ok::<(), orelab_mixing::Error>(())
    /// ```
    pub fn mix(
        self,
        endmembers: &ArrayRef2<f64>,
        proportions: &ArrayRef2<f64>,
    ) -> Result<Array2<f64>> {
        self.mix_linear(&self.linear_endmembers(endmembers)?, proportions)
    }

    pub(crate) fn linear_endmembers(self, endmembers: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        if endmembers.is_empty() {
            return Err(orelab_core::Error::Empty { what: "endmembers" }.into());
        }
        let undefined = |&(_, &r): &(_, &f64)| r.is_finite() && !self.to_linear(r).is_finite();
        if let Some(((endmember, band), &value)) = endmembers.indexed_iter().find(undefined) {
            return Err(Error::NotPositive { endmember, band, value });
        }
        Ok(endmembers.mapv(|r| if r.is_finite() { self.to_linear(r) } else { f64::NAN }))
    }

    pub(crate) fn mix_linear(
        self,
        linear: &ArrayRef2<f64>,
        proportions: &ArrayRef2<f64>,
    ) -> Result<Array2<f64>> {
        orelab_core::Error::require_columns("proportions", linear.nrows(), proportions.ncols())?;
        let is_mixture = |row: ndarray::ArrayView1<'_, f64>| {
            row.iter().all(|&share| share >= 0.0) && (row.sum() - 1.0).abs() <= SUM_TOLERANCE
        };
        if let Some(row) = proportions.outer_iter().position(|row| !is_mixture(row)) {
            return Err(Error::NotProportions { row });
        }
        let mut mixed = matmul(proportions, linear).map_err(orelab_core::Error::other)?;
        mixed.par_mapv_inplace(|value| self.to_reflectance(value));
        Ok(mixed)
    }
}
