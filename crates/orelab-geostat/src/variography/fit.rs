//! A model of chosen shapes, fitted to experimental variograms.

use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::ellipsoid::dot;
use super::nelder_mead::{Vertex, minimise};
use super::sills::{Curve, Observation, Sills};
use super::{Bin, Ellipsoid, ExperimentalVariogram, Orientation, Shape, Variogram};

/// The most structures that one fit takes.
pub const MAX_FITTED_STRUCTURES: usize = 4;
/// A practical range stays within this factor of the shortest and longest distances.
const MARGIN: f64 = 10.0;

/// How much each bin counts in a fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LagWeights {
    /// Pairs over squared distance, which favours the short lags that kriging uses.
    #[default]
    PairsOverSquaredDistance,
    /// The number of pairs.
    Pairs,
    /// All alike.
    Equal,
}

/// Weighted least squares for a nugget and nested structures.
///
/// It needs no starting values: for any ranges the best non-negative sills are solved exactly, and
/// the ranges are searched from a grid.
///
/// ```
/// use ndarray::{Array1, Array2};
/// use orelab_geostat::variography::{Lags, LeastSquaresFit, Shape};
///
/// let line = Array2::from_shape_fn((400, 2), |(i, axis)| (i * axis) as f64);
/// let wave = Array1::from_shape_fn(400, |i| (i as f64 / 5.0).sin());
/// let experimental = Lags::new(1.0, 16).variogram(&line, &wave)?;
/// let fitted = LeastSquaresFit::new([Shape::Gaussian]).fit(&[experimental])?;
/// assert!(fitted.model.nugget() < 0.01 && fitted.sill_reached);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeastSquaresFit {
    shapes: Vec<Shape>,
    weights: LagWeights,
    nugget: Option<f64>,
    orientation: Option<Orientation>,
}

/// The result of a [`LeastSquaresFit`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FittedVariogram {
    /// The model. A structure whose best sill is 0 is left out.
    pub model: Variogram,
    /// The sum over the bins of weight times squared difference.
    pub weighted_error: f64,
    /// False if a range lies beyond twice the longest distance, where the bins cannot pin it down.
    pub sill_reached: bool,
}

impl LeastSquaresFit {
    /// A free nugget and an isotropic structure of each shape.
    pub fn new(shapes: impl IntoIterator<Item = Shape>) -> Self {
        let shapes = shapes.into_iter().collect();
        Self { shapes, weights: LagWeights::default(), nugget: None, orientation: None }
    }

    /// Replaces the weights.
    pub fn weights(self, weights: LagWeights) -> Self {
        Self { weights, ..self }
    }

    /// Fixes the nugget, as when it was read from a downhole variogram.
    pub fn nugget(self, nugget: f64) -> Self {
        Self { nugget: Some(nugget), ..self }
    }

    /// Gives each structure its own range along each axis of `orientation`. The variograms must be
    /// directional. An axis that none of them leans along takes the shortest of the other ranges.
    pub fn anisotropic(self, orientation: Orientation) -> Self {
        Self { orientation: Some(orientation), ..self }
    }

    /// Fits one model to the bins of all the variograms.
    ///
    /// # Errors
    /// [`Error::Parameter`] if a setting is out of bounds, the bins with pairs are fewer than the
    /// unknowns, or no semivariance is positive.
    pub fn fit(&self, variograms: &[ExperimentalVariogram]) -> Result<FittedVariogram> {
        let count = self.shapes.len();
        let (valid, limit) = (1..=MAX_FITTED_STRUCTURES, MAX_FITTED_STRUCTURES);
        let requirement = format_args!("1 to {limit}");
        Error::require(valid.contains(&count), "the number of shapes", count, requirement)?;
        self.shapes.iter().try_for_each(|shape| shape.check())?;
        self.orientation.map_or(Ok(()), Orientation::check)?;
        let observations = self.observations(variograms)?;
        let search = RangeSearch::new(&self.shapes, &observations, self.nugget);
        let axes = self.orientation.map(|orientation| Axes::new(orientation, &observations));

        let ranges = axes.as_ref().map_or(1, |axes| axes.seen.len());
        let unknowns = count * (ranges + 1) + usize::from(self.nugget.is_none());
        let (bins, requirement) = (observations.len(), format_args!("{unknowns} or more to fit"));
        Error::require(bins >= unknowns, "the number of bins with pairs", bins, requirement)?;
        let highest = observations.iter().map(|o| o.gamma).fold(f64::NEG_INFINITY, f64::max);
        Error::require(highest > 0.0, "the highest semivariance", highest, "above 0 to fit")?;

        let curves = match axes {
            Some(axes) => search.anisotropic(&axes)?,
            None => search.isotropic()?,
        };
        let solution = search.sills.solve(&curves)?;
        let model = solution.model(&curves)?;
        let mut ranges = model.structures().iter().map(|s| s.practical_range().longest_radius());
        let sill_reached = ranges.all(|range| range <= 2.0 * search.longest.exp());
        Ok(FittedVariogram { model, weighted_error: solution.weighted_error, sill_reached })
    }

    fn observations(&self, variograms: &[ExperimentalVariogram]) -> Result<Vec<Observation>> {
        let mut observations = Vec::new();
        for ExperimentalVariogram { lags, bins, .. } in variograms {
            let usable = lags.direction.is_some() || self.orientation.is_none();
            Error::require(usable, "a variogram", "in all directions", "directional to fit axes")?;
            let axis = lags.direction.map(|d| d.orientation()).unwrap_or_default().axes()[0];
            for &Bin { distance, gamma, pairs, .. } in bins.iter().filter(|bin| bin.pairs > 0) {
                Error::require(distance > 0.0, "a bin's distance", distance, "above 0")?;
                Error::require(gamma.is_finite(), "a bin's semivariance", gamma, "a number")?;
                let weight = match self.weights {
                    LagWeights::PairsOverSquaredDistance => pairs as f64 / (distance * distance),
                    LagWeights::Pairs => pairs as f64,
                    LagWeights::Equal => 1.0,
                };
                observations.push(Observation { lag: axis.map(|c| c * distance), gamma, weight });
            }
        }
        Ok(observations)
    }
}

/// An orientation, and those of its axes that some lag lies within 60° of.
struct Axes {
    orientation: Orientation,
    seen: Vec<usize>,
}

impl Axes {
    fn new(orientation: Orientation, observations: &[Observation]) -> Self {
        let axes = orientation.axes();
        let leans =
            |o: &Observation, i: usize| 4.0 * dot(o.lag, axes[i]).powi(2) > dot(o.lag, o.lag);
        let seen = (0..3).filter(|&i| observations.iter().any(|o| leans(o, i))).collect();
        Self { orientation, seen }
    }
}

/// The search for practical ranges, which works on their logarithms.
struct RangeSearch {
    shapes: Vec<(Shape, f64)>,
    sills: Sills,
    shortest: f64,
    longest: f64,
}

impl RangeSearch {
    fn new(shapes: &[Shape], observations: &[Observation], nugget: Option<f64>) -> Self {
        let distances = observations.iter().map(|o| dot(o.lag, o.lag).sqrt().ln());
        Self {
            shapes: shapes
                .iter()
                .map(|&shape| (shape, shape.practical_range_per_scale()))
                .collect(),
            sills: Sills::new(observations, nugget),
            shortest: distances.clone().fold(f64::INFINITY, f64::min),
            longest: distances.fold(f64::NEG_INFINITY, f64::max),
        }
    }

    /// The curves with these logarithms of ranges, held within the limits.
    fn curves(
        &self,
        orientation: Orientation,
        log_ranges: impl Fn(usize) -> [f64; 3],
    ) -> Result<Vec<Curve>> {
        let bounded =
            |log: f64| log.max(self.shortest - MARGIN.ln()).min(self.longest + MARGIN.ln());
        let curve = |(index, &(shape, per_scale)): (usize, &(Shape, f64))| {
            let scales = log_ranges(index).map(|log| bounded(log).exp() / per_scale);
            Ok((shape, Ellipsoid::new(scales, orientation)?))
        };
        self.shapes.iter().enumerate().map(curve).collect()
    }

    fn spheres(&self, logs: &[f64]) -> Result<Vec<Curve>> {
        self.curves(Orientation::default(), |index| [logs[index]; 3])
    }

    /// The best few nodes of a grid with a range for each structure.
    fn starts(&self) -> Vec<Vertex> {
        let count = self.shapes.len() as u32;
        let nodes: usize = [64, 16, 8, 5][count as usize - 1];
        let step = (self.longest + 1.0 - self.shortest) / nodes as f64;
        let start = |index: usize| {
            let log = |i| self.shortest + (index / nodes.pow(i) % nodes + 1) as f64 * step;
            let logs: Vec<f64> = (0..count).map(log).collect();
            let error = self.sills.error(self.spheres(&logs));
            (logs, error)
        };
        let mut starts: Vec<Vertex> = (0..nodes.pow(count)).map(start).collect();
        starts.sort_by(|a, b| a.1.total_cmp(&b.1));
        starts.truncate(4 * count as usize);
        starts
    }

    fn descend(
        &self,
        starts: impl Iterator<Item = Vec<f64>>,
        curves: impl Fn(&[f64]) -> Result<Vec<Curve>>,
    ) -> Result<Vec<Curve>> {
        let error = |logs: &[f64]| self.sills.error(curves(logs));
        let ends = starts.map(|start| minimise(error, &start, 0.3, 1e-3));
        let (best, _) = ends.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        curves(&minimise(error, &best, 0.1, 1e-9).0)
    }

    fn isotropic(&self) -> Result<Vec<Curve>> {
        self.descend(self.starts().into_iter().map(|(logs, _)| logs), |logs| self.spheres(logs))
    }

    fn anisotropic(&self, axes: &Axes) -> Result<Vec<Curve>> {
        let width = axes.seen.len();
        let widened = |(logs, _): Vertex| logs.iter().flat_map(|&log| vec![log; width]).collect();
        self.descend(self.starts().into_iter().map(widened), |logs| {
            self.curves(axes.orientation, |index| {
                let own = &logs[index * width..][..width];
                let mut all = [own.iter().copied().fold(f64::INFINITY, f64::min); 3];
                axes.seen.iter().zip(own).for_each(|(&axis, &log)| all[axis] = log);
                all
            })
        })
    }
}
