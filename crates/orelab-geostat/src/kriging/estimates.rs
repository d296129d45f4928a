//! From solved equations to answers in the user's units.

use ndarray::{Array2, ArrayViewMut1, Axis};
use orelab_core::{Prediction, Status};
use serde::{Deserialize, Serialize};

use super::moving::Found;
use super::system::{Moments, System};
use super::{Kriging, Response, Trend};

/// A [`Prediction`], and how far each of its rows can be trusted. Arrays are shaped as its values
/// are, and hold NaN where there is no estimate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimates {
    /// Estimates, kriging variances and statuses.
    pub prediction: Prediction,
    /// The slope of the regression of the truth on the estimate, for the kriged quantity. Below 1,
    /// high estimates are too high and low ones too low.
    pub slopes: Array2<f64>,
    /// Kriging efficiency: 1 less the kriging variance over the variance of the point or block.
    pub efficiencies: Array2<f64>,
    /// How many samples informed each row.
    pub sample_counts: Vec<usize>,
    /// The search pass that found them, from 0.
    pub passes: Vec<Option<usize>>,
}

/// The samples behind one estimate, and their weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weights {
    /// Training rows, in rising order. Coincident samples share their weight equally.
    pub rows: Vec<usize>,
    /// A row for each of those, and a column for each predicted column.
    pub weights: Array2<f64>,
}

/// What the solvers leave: a row of moments and a search result for each target.
pub(super) struct Solution {
    pub moments: Array2<Moments>,
    pub found: Vec<Option<Found>>,
}

impl Solution {
    pub fn select(&self, rows: &[usize]) -> Self {
        let found = rows.iter().map(|&row| self.found[row]).collect();
        Self { moments: self.moments.select(Axis(0), rows), found }
    }

    /// A figure for each row and column, or NaN if the row has no estimate.
    fn map(
        &self,
        systems: &[System],
        statuses: &[Status],
        figure: impl Fn(&Moments, usize, &System) -> f64,
    ) -> Array2<f64> {
        let mut figures = Array2::from_elem(self.moments.dim(), f64::NAN);
        for system in systems {
            for column in system.columns.clone() {
                let rows = self.moments.column(column).into_iter().zip(statuses);
                for (to, (moments, status)) in figures.column_mut(column).into_iter().zip(rows) {
                    if status.is_estimated() {
                        *to = figure(moments, column, system);
                    }
                }
            }
        }
        figures
    }

    pub fn prediction(&self, parameters: &Kriging, systems: &[System]) -> Prediction {
        let is_solved = |moments: &Moments| moments.error_variance.is_finite();
        let rows = self.found.iter().zip(self.moments.outer_iter());
        let statuses: Vec<Status> = rows
            .map(|(found, row)| match found {
                None => Status::TooFewNeighbours,
                Some(_) if row.iter().all(is_solved) => Status::Ok,
                Some(_) => Status::IllConditioned,
            })
            .collect();

        let is_lognormal = parameters.response == Response::Lognormal;
        let estimate = |moments: &Moments, column: usize, system: &System| {
            let mean =
                if let Trend::Known(means) = &parameters.trend { means[column] } else { 0.0 };
            // Kriging smooths, and the variance that it loses would be missing from the mean.
            let lost = system.variogram.total_sill() - moments.spread;
            let value = mean + moments.estimate;
            if is_lognormal { (value + lost / 2.0).exp() } else { value }
        };
        let mut values = self.map(systems, &statuses, estimate);
        let variances = self.map(systems, &statuses, |moments, column, system| {
            let variance = moments.error_variance.max(0.0);
            if is_lognormal {
                return estimate(moments, column, system).powi(2) * variance.exp_m1();
            }
            variance
        });
        if matches!(parameters.response, Response::Indicators(_)) {
            values.outer_iter_mut().filter(|row| !row[0].is_nan()).for_each(put_in_order);
        }
        Prediction::new(values).with_variances(variances).with_statuses(statuses)
    }

    pub fn estimates(&self, parameters: &Kriging, systems: &[System]) -> Estimates {
        let prediction = self.prediction(parameters, systems);
        // Out of range of every sample, simple kriging gives the mean: both moments are then 0.
        let slope = |moments: &Moments, _, _: &System| {
            if moments.spread == 0.0 { 1.0 } else { moments.covariance / moments.spread }
        };
        let efficiency = |moments: &Moments, _, system: &System| {
            1.0 - moments.error_variance.max(0.0) / system.target_variance
        };
        Estimates {
            slopes: self.map(systems, &prediction.statuses, slope),
            efficiencies: self.map(systems, &prediction.statuses, efficiency),
            sample_counts: self.found.iter().map(|found| found.map_or(0, |it| it.sites)).collect(),
            passes: self.found.iter().map(|found| found.map(|it| it.pass)).collect(),
            prediction,
        }
    }
}

/// Makes kriged indicators a distribution function.
fn put_in_order(mut probabilities: ArrayViewMut1<'_, f64>) {
    probabilities.mapv_inplace(|probability| probability.clamp(0.0, 1.0));
    let mut downward = probabilities.to_vec();
    (1..downward.len()).rev().for_each(|at| downward[at - 1] = downward[at - 1].min(downward[at]));
    let mut upward = 0.0;
    for (probability, downward) in probabilities.iter_mut().zip(downward) {
        upward = probability.max(upward);
        *probability = upward.midpoint(downward);
    }
}
