use ndarray::{ArrayRef1, ArrayRef2};
use orelab_core::{Error, Monitor, Result, Training};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};

/// Denser than any ore, and far below any density given in kg/m³ or lb/ft³.
const MAX_DENSITY: f64 = 25.0;
const NEIGHBOURS: usize = 8;

/// The density of the rock in t/m³, whatever the unit of length.
#[derive(Clone, Debug)]
pub struct Density(Source);

#[derive(Clone, Debug)]
enum Source {
    Constant(f64),
    Measured(Box<NeighbourIndex>, Vec<f64>),
}

fn check(density: f64) -> Result<()> {
    let requirement = format_args!("in t/m³, above 0 and at most {MAX_DENSITY}");
    Error::require(density > 0.0 && density <= MAX_DENSITY, "a density", density, requirement)
}

impl Density {
    /// The same everywhere.
    ///
    /// # Errors
    /// Unless it is above 0 and at most 25, which catches other units.
    pub fn constant(density: f64) -> Result<Self> {
        check(density).map(|()| Self(Source::Constant(density)))
    }

    /// Each block takes the mean of the eight nearest measurements, which cannot leave their range.
    ///
    /// # Errors
    /// If they are empty, not finite, of unequal lengths, or out of range.
    pub fn measured(points: &ArrayRef2<f64>, densities: &ArrayRef1<f64>) -> Result<Self> {
        Training::new(points, densities)?;
        densities.iter().copied().try_for_each(check)?;
        let index = NeighbourIndex::new(points, Metric::Euclidean)?;
        Ok(Self(Source::Measured(Box::new(index), densities.to_vec())))
    }

    pub(super) fn at(&self, centres: &ArrayRef2<f64>) -> Result<Vec<f64>> {
        let (index, measured) = match &self.0 {
            Source::Constant(density) => return Ok(vec![*density; centres.nrows()]),
            Source::Measured(index, measured) => (index, measured),
        };
        let (search, mut means) = (Search::nearest(NEIGHBOURS), vec![0.0; centres.nrows()]);
        index.for_each(centres, search, Monitor::default(), &mut means, |_, near, mean| {
            let sum: f64 = near.samples.iter().map(|&sample| measured[sample as usize]).sum();
            mean[0] = sum / near.samples.len() as f64;
        })?;
        Ok(means)
    }
}
