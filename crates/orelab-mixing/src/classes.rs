use std::ops::Range;

use ndarray::{Array2, ArrayRef2, ArrayView2, Axis, concatenate, s};
use serde::{Deserialize, Serialize};

use crate::error::check_size;
use crate::{MixingLaw, Result};

/// Endmembers in classes, such as several hematites and several goethites.
///
/// A *combination* is one member of each class. They are numbered with the last class changing
/// fastest.
///
/// ```
/// use orelab_mixing::{EndmemberClasses, MixingLaw, ndarray::array, simplex_grid};
///
/// let (dark, bright) = (array![[0.1, 0.2], [0.2, 0.1]], array![[0.8, 0.9]]);
/// let classes = EndmemberClasses::new(&[dark.view(), bright.view()], MixingLaw::Absorbance)?;
/// assert_eq!(classes.mix_all(&simplex_grid(2, 4)?)?.spectra.dim(), (2 * 5, 2));
/// # Ok::<(), orelab_mixing::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EndmemberClasses {
    law: MixingLaw,
    /// Every member, in the quantity that adds up.
    linear: Array2<f64>,
    rows: Vec<Range<usize>>,
}

/// Mixed spectra, and what made them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mixtures {
    /// A row of reflectance per mixture.
    pub spectra: Array2<f64>,
    /// A row per mixture, and a column per class.
    pub proportions: Array2<f64>,
}

impl EndmemberClasses {
    /// Each class has a row of reflectance per member.
    ///
    /// # Errors
    /// If a class is empty, the band counts differ, or a reflectance has no absorbance.
    pub fn new(classes: &[ArrayView2<'_, f64>], law: MixingLaw) -> Result<Self> {
        if classes.is_empty() || classes.iter().any(|class| class.is_empty()) {
            return Err(orelab_core::Error::Empty { what: "endmembers of a class" }.into());
        }
        let (mut rows, mut end) = (Vec::new(), 0);
        for class in classes {
            orelab_core::Error::require_columns("endmembers", classes[0].ncols(), class.ncols())?;
            rows.push(end..end + class.nrows());
            end += class.nrows();
        }
        let members = concatenate(Axis(0), classes).map_err(orelab_core::Error::other)?;
        Ok(Self { law, linear: law.linear_endmembers(&members)?, rows })
    }

    /// The number of combinations, or `usize::MAX` if there are more.
    pub fn combination_count(&self) -> usize {
        self.rows.iter().fold(1, |count, rows| count.saturating_mul(rows.len()))
    }

    /// The member of each class, counted within it, in a combination. Numbers past the last wrap.
    pub fn members(&self, mut combination: usize) -> Vec<usize> {
        let mut members = vec![0; self.rows.len()];
        for (member, rows) in members.iter_mut().zip(&self.rows).rev() {
            (combination, *member) = (combination / rows.len(), combination % rows.len());
        }
        members
    }

    /// Mixes one combination in each row of `proportions`, which has a column per class.
    ///
    /// # Errors
    /// As [`MixingLaw::mix`].
    pub fn mix(&self, combination: usize, proportions: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        let members = self.members(combination).into_iter().zip(&self.rows);
        let rows: Vec<usize> = members.map(|(member, rows)| rows.start + member).collect();
        self.law.mix_linear(&self.linear.select(Axis(0), &rows), proportions)
    }

    /// Mixes every combination, in turn, in each row of `proportions`.
    ///
    /// # Errors
    /// As [`mix`](Self::mix), or past [`MAX_VALUES`](crate::MAX_VALUES) values.
    pub fn mix_all(&self, proportions: &ArrayRef2<f64>) -> Result<Mixtures> {
        orelab_core::Error::require_columns("proportions", self.rows.len(), proportions.ncols())?;
        let (each, bands) = (proportions.nrows(), self.linear.ncols());
        let count = self.combination_count().saturating_mul(each);
        let size = count.saturating_mul(bands.max(self.rows.len()));
        check_size("the mixtures' size", size, "mix one combination at a time")?;
        let mut spectra = Array2::zeros((count, bands));
        for (combination, mut block) in
            spectra.axis_chunks_iter_mut(Axis(0), each.max(1)).enumerate()
        {
            block.assign(&self.mix(combination, proportions)?);
        }
        let repeated = |(row, class)| proportions[[row % each, class]];
        Ok(Mixtures {
            spectra,
            proportions: Array2::from_shape_fn((count, self.rows.len()), repeated),
        })
    }

    /// Adds up a column per member, as unmixing gives them, into a column per class.
    ///
    /// # Errors
    /// Unless there is one column per member.
    pub fn totals(&self, weights: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        orelab_core::Error::require_columns("weights", self.linear.nrows(), weights.ncols())?;
        let total =
            |(row, class): (usize, usize)| weights.slice(s![row, self.rows[class].clone()]).sum();
        Ok(Array2::from_shape_fn((weights.nrows(), self.rows.len()), total))
    }
}
