//! The samples as the equations see them: one for each distinct place, transformed and centred.

use std::collections::HashMap;

use ndarray::Array2;
use orelab_core::{Error, Result, Training};

use super::{Duplicates, Kriging, Response, Trend};

/// Two samples lie at one place, under [`Duplicates::Reject`]. It arrives in [`Error::Other`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("rows {} and {} are both at {place:?}: drop one, or let them be averaged", rows[0], rows[1])]
#[non_exhaustive]
pub struct CoincidentSamples {
    /// Their rows, from 0.
    pub rows: [usize; 2],
    /// East, north and up.
    pub place: [f64; 3],
}

/// A place, and the external drifts there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place<'a> {
    pub point: [f64; 3],
    pub externals: &'a [f64],
}

impl<'a> Place<'a> {
    #[inline(always)]
    pub fn from_row(row: &'a [f64], dimensions: usize) -> Self {
        let (coordinates, externals) = row.split_at(dimensions);
        let point = [0, 1, 2].map(|axis| coordinates.get(axis).copied().unwrap_or(0.0));
        Self { point, externals }
    }

    #[inline(always)]
    pub fn lag_from(&self, origin: &Place<'_>) -> [f64; 3] {
        let ([x, y, z], [east, north, up]) = (self.point, origin.point);
        [x - east, y - north, z - up]
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sites {
    pub dimensions: usize,
    pub points: Vec<[f64; 3]>,
    /// How many training rows were averaged into each.
    pub counts: Vec<u32>,
    /// The hole of each site's first row; empty if there are no groups.
    pub holes: Vec<usize>,
    pub site_of_row: Vec<u32>,
    pub output_count: usize,
    external_count: usize,
    externals: Vec<f64>,
    values: Vec<f64>,
}

impl Sites {
    pub fn new(parameters: &Kriging, training: &Training<'_>) -> Result<Self> {
        let (features, targets) = (training.features(), training.targets());
        parameters.check(features.ncols(), targets.ncols())?;
        let external_count = parameters.external_drift;
        let dimensions = features.ncols() - external_count;
        let output_count = parameters.output_count(targets.ncols());
        let mut sites = Self { dimensions, external_count, output_count, ..Self::default() };

        let mut first_rows = HashMap::with_capacity(training.row_count());
        let rows = features.as_slice().unwrap_or_default().chunks_exact(features.ncols());
        let answers = targets.as_slice().unwrap_or_default().chunks_exact(targets.ncols());
        for (row, (features, values)) in rows.zip(answers).enumerate() {
            if parameters.response == Response::Lognormal {
                values.iter().try_for_each(|&value| check_positive(value, row))?;
            }
            let place = Place::from_row(features, dimensions);
            // Adding zero turns -0 into 0.
            let key = place.point.map(|coordinate| (coordinate + 0.0).to_bits());
            let first = *first_rows.entry(key).or_insert(row);
            if first == row {
                sites.push(place, values);
                sites.holes.extend(training.groups().map(|groups| groups[row]));
            } else if parameters.duplicates == Duplicates::Reject {
                let rows = [first, row];
                return Err(Error::other(CoincidentSamples { rows, place: place.point }));
            } else {
                sites.merge(sites.site_of_row[first], place, values);
            }
        }
        sites.transform(parameters);
        Ok(sites)
    }

    fn push(&mut self, place: Place<'_>, values: &[f64]) {
        self.site_of_row.push(self.points.len() as u32);
        self.points.push(place.point);
        self.counts.push(1);
        self.externals.extend(place.externals);
        self.values.extend(values);
    }

    fn merge(&mut self, site: u32, place: Place<'_>, values: &[f64]) {
        self.site_of_row.push(site);
        let site = site as usize;
        self.counts[site] += 1;
        let count = f64::from(self.counts[site]);
        for (means, new) in [(&mut self.externals, place.externals), (&mut self.values, values)] {
            let means = means[site * new.len()..].iter_mut();
            means.zip(new).for_each(|(mean, new)| *mean += (new - *mean) / count);
        }
    }

    fn transform(&mut self, parameters: &Kriging) {
        match &parameters.response {
            Response::Values => {}
            Response::Lognormal => self.values.iter_mut().for_each(|value| *value = value.ln()),
            Response::Indicators(cutoffs) => {
                let code = |&value| cutoffs.iter().map(move |&cutoff| f64::from(value <= cutoff));
                self.values = self.values.iter().flat_map(code).collect();
            }
        }
        if let Trend::Known(means) = &parameters.trend {
            self.values
                .iter_mut()
                .zip(means.iter().cycle())
                .for_each(|(value, mean)| *value -= mean);
        }
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    #[inline(always)]
    pub fn place(&self, site: usize) -> Place<'_> {
        let externals = &self.externals[site * self.external_count..][..self.external_count];
        Place { point: self.points[site], externals }
    }

    #[inline(always)]
    pub fn values(&self, site: usize) -> &[f64] {
        &self.values[site * self.output_count..][..self.output_count]
    }

    /// The sites as rows of features.
    pub fn features(&self) -> Array2<f64> {
        let shape = (self.len(), self.dimensions + self.external_count);
        Array2::from_shape_fn(shape, |(site, column)| match column.checked_sub(self.dimensions) {
            None => self.points[site][column],
            Some(external) => self.place(site).externals[external],
        })
    }
}

fn check_positive(value: f64, row: usize) -> Result<()> {
    let found = format_args!("{value} at row {row}");
    Error::require(value > 0.0, "a value", found, "above 0 for lognormal kriging")
}
