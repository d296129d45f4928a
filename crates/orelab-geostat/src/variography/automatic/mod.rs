//! A model from the samples alone.

mod candidate;
mod evidence;
mod likelihood;
#[cfg(test)]
mod tests;
mod trials;

use ndarray::{ArrayRef1, ArrayRef2};
use orelab_core::{Result, Training};
use serde::{Deserialize, Serialize};

use self::candidate::Candidate;
use self::evidence::Evidence;
use self::likelihood::Likelihood;
use self::trials::Trials;
use super::leaves::check_magnitude;
use super::{Ellipsoid, Orientation, Structure, Variogram};

/// Neighbours are chosen by plain distance, and then again along the anisotropy that was found.
const ROUNDS: usize = 2;
/// The sill of samples that are all equal, since a model must have one.
const NO_VARIANCE: f64 = 1e-100;

/// Fits a variogram with no settings: a nugget, an exponential and a spherical structure, with
/// their anisotropy.
///
/// The nugget comes from the first lags of the downhole variogram, where there are holes. The rest
/// is the model under which samples are best predicted from their neighbours, mostly with their
/// own hole left out and the others thinned at random, so that near and far lags both count. This
/// is a nearest-neighbour likelihood of the kind that Vecchia (1988) proposed, and needs no
/// choice of bins.
///
/// A weak prior holds the model near isotropy and the sill near the samples' variance, so a small
/// set gives a plain model and never a failure. The highest and lowest 0.5% of values are capped
/// while fitting, but count in the sill. At most 65,536 samples are used, in compact patches. The
/// result has four significant digits, and does not depend on the number of threads.
///
/// ```
/// use ndarray::{Array1, Array2};
/// use orelab_geostat::variography::AutomaticFit;
///
/// // Stripes that run north.
/// let grid = Array2::from_shape_fn((400, 2), |(i, axis)| [i % 20, i / 20][axis] as f64);
/// let grades: Array1<f64> = grid.outer_iter().map(|p| p[0].sin() + (p[1] / 9.0).sin()).collect();
/// let model = AutomaticFit::new().fit(&grid, &grades, None)?;
/// assert!(model.gamma([0.0, 2.0, 0.0]) < model.gamma([2.0, 0.0, 0.0]) / 2.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AutomaticFit {
    isotropic: bool,
}

impl AutomaticFit {
    /// Looks for anisotropy.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the same ranges in every direction.
    pub fn isotropic(self) -> Self {
        Self { isotropic: true }
    }

    /// Fits `values` at `points`. `holes` numbers each sample's drillhole.
    ///
    /// # Errors
    /// If the samples are fewer than 2, not finite or of unequal lengths, or the points have other than 2
    /// or 3 columns. Values that are all equal are no error: they get a sill of 1e-100.
    pub fn fit(
        &self,
        points: &ArrayRef2<f64>,
        values: &ArrayRef1<f64>,
        holes: Option<&[usize]>,
    ) -> Result<Variogram> {
        let samples = Training::new(points, values)?;
        self.train(&if let Some(holes) = holes { samples.with_groups(holes)? } else { samples })
    }

    /// [`fit`](Self::fit) for checked samples, whose groups are the holes.
    ///
    /// # Errors
    /// As [`fit`](Self::fit); if there are several targets; or cancellation.
    pub fn train(&self, samples: &Training<'_>) -> Result<Variogram> {
        if let found @ ..2 = samples.row_count() {
            return Err(orelab_core::Error::TooFewRows { what: "a variogram", needed: 2, found });
        }
        check_magnitude("the largest value", &samples.targets())?;
        let variance = samples.single_target()?.var(0.0).max(NO_VARIANCE);
        let task = samples.monitor().task("fitting the variogram", ROUNDS);
        let evidence = &Evidence::new(samples)?;
        let free = match (self.isotropic, evidence.is_flat) {
            (true, _) => candidate::ISOTROPIC,
            (false, true) => candidate::FLAT,
            (false, false) => candidate::SOLID,
        };
        let (mut best, mut sill) = (Candidate::new(evidence.extent, evidence.is_flat), 1.0);
        for _ in 0..ROUNDS {
            let Some(metric) = best.model(1.0)?.ellipsoid() else { break };
            let trials = Trials::new(evidence, &metric)?;
            if let Some(verdict) = (Likelihood { evidence, trials, free }).improve(best)? {
                (best, sill) = (verdict.candidate, verdict.sill);
            }
            task.advance(1)?;
        }
        rounded(&best.model(sill * variance)?)
    }
}

/// The model with numbers short enough to read.
fn rounded(model: &Variogram) -> Result<Variogram> {
    let short = |number: f64| format!("{number:.3e}").parse().unwrap_or(number);
    let structure = |structure: &Structure| {
        let range = structure.practical_range();
        let Orientation { azimuth, dip, roll } = range.orientation();
        let [azimuth, dip, roll] = [azimuth, dip, roll].map(|angle| (angle * 10.0).round() / 10.0);
        let range = Ellipsoid::new(range.radii().map(short), Orientation { azimuth, dip, roll })?;
        Structure::from_practical_range(structure.shape(), short(structure.partial_sill()), range)
    };
    let structures: Result<Vec<_>> = model.structures().iter().map(structure).collect();
    Variogram::new(short(model.nugget()), structures?)
}
