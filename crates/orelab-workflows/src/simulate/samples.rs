//! The simulated copper deposit, as estimators take it.

use ndarray::{Axis, s};
use orelab_core::{Error, Result};
use orelab_drillhole::Compositor;

use super::Deposit;
use crate::grade::Covariates;
use crate::samples::{Categories, Samples};

impl Deposit {
    /// Drills the holes, and gives their copper in composites of `length` metres, with the other
    /// assays and the rock types.
    ///
    /// # Errors
    /// No holes, or a length that is not above 0.
    pub fn samples(&self, length: f64) -> Result<(Samples, Covariates)> {
        let drilling = self.drill().map_err(Error::other)?;
        let all = Compositor::new(length).composite(&drilling.drillholes).map_err(Error::other)?;
        let (rows, unassayed): (Vec<_>, Vec<_>) =
            (0..all.len()).partition(|&row| all.grades[[row, 0]].is_finite());
        let (points, grades) =
            (all.positions.select(Axis(0), &rows), all.grades.select(Axis(0), &rows));
        let copper = grades.slice(s![.., ..1]).to_owned();
        let mut samples = Samples::from_arrays(points, copper, &all.assay_names[..1])?;
        samples.holes =
            Some(Categories::new(rows.iter().map(|&row| &*all.hole_names[all.hole[row]])));
        samples.unvalued_points = all.positions.select(Axis(0), &unassayed);

        let mut covariates = Covariates::new();
        for (name, values) in all.assay_names.iter().zip(grades.columns()).skip(1) {
            covariates = covariates.with_assay(name, values.iter().copied());
        }
        for category in &all.categories {
            let classes = rows.iter().map(|&row| category.codes[row].map(|code| code as usize));
            covariates = covariates.with_category(&category.name, classes);
        }
        (samples.rows, samples.unvalued_rows) = (rows, unassayed);
        Ok((samples, covariates))
    }
}
