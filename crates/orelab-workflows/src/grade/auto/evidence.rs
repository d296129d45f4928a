//! What the samples say about a place, as columns for a learner.

use ndarray::{Array2, ArrayRef2, ArrayView2, Axis, array, concatenate, s};
use orelab_core::{Error, FittedRegressor, Regressor, Result, Training};
use orelab_geostat::kriging::{Kriging, KrigingModel, SearchPass, Trend};
use orelab_geostat::variography::{AutomaticFit, Ellipsoid, Variogram};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
use orelab_numeric::order::{quantile, sorted};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::horizons::{Horizons, frames};

/// Where the grade is also kriged, above and below a target, in spacings of the samples.
const LEVELS: [f64; 4] = [-4.0, -1.5, 1.5, 4.0];
/// Trees cut across their columns, so they get the plan from these directions too, in degrees.
const BEARINGS: [f64; 4] = [30.0, 60.0, 120.0, 150.0];
/// The error that makes kriging a broad local mean, as a multiple of the sill.
const SMOOTHING: f64 = 3.0;
/// The least error of a sample, as a share of the sill, so that no system is singular.
const LEAST_ERROR: f64 = 1e-6;

/// What is fitted once, and then serves any subset of the samples. Their targets are the grade,
/// its rank, and the covariates' scores.
pub struct Continuity {
    horizons: Horizons,
    /// One for each frame.
    variograms: Vec<Variogram>,
    spacing: f64,
}

/// Krigings of some samples.
#[derive(Debug, Serialize, Deserialize)]
pub struct Evidence {
    surfaces: Vec<KrigingModel>,
    /// In each frame: ordinary kriging of the grade and its rank, and simple kriging of the grade.
    /// The first frame's ordinary kriging has the covariates too.
    krigings: Vec<[KrigingModel; 2]>,
    local_mean: KrigingModel,
    axes: Option<Ellipsoid>,
    spacing: f64,
}

/// Columns that describe some places.
pub struct Columns {
    /// The mean of the ordinary krigings.
    pub kriged: Array2<f64>,
    /// Every kriged value.
    pub estimates: Array2<f64>,
    /// Those, the kriging variance, and the position in every frame.
    pub all: Array2<f64>,
}

fn beside<'a>(parts: impl IntoIterator<Item = ArrayView2<'a, f64>>) -> Result<Array2<f64>> {
    concatenate(Axis(1), &parts.into_iter().collect::<Vec<_>>()).map_err(Error::other)
}

impl Continuity {
    pub fn new(training: &Training<'_>) -> Result<Self> {
        let (points, grades) =
            (training.features(), training.targets().index_axis_move(Axis(1), 0));
        let horizons = Horizons::new(training)?;
        let fit = |frame: &Array2<f64>| AutomaticFit::new().fit(frame, &grades, training.groups());
        let frames = frames(&horizons.through(training)?, &points)?;
        let variograms: Vec<Result<Variogram>> = frames.par_iter().map(fit).collect();
        let near =
            NeighbourIndex::new(&points, Metric::Euclidean)?.table(&points, Search::nearest(2))?;
        let gaps = sorted(near.rows().filter_map(|near| near.distances.last().copied()));
        let variograms = variograms.into_iter().collect::<Result<_>>()?;
        Ok(Self { horizons, variograms, spacing: quantile(&gaps, 0.5) })
    }

    pub fn evidence(&self, training: &Training<'_>) -> Result<Evidence> {
        let (surfaces, targets) = (self.horizons.through(training)?, training.targets());
        let frames = frames(&surfaces, &training.features())?;
        let fit = |kriging: Kriging, frame: usize, columns: usize, error: f64| {
            let own = training.with_targets(targets.slice(s![.., ..columns]).to_owned())?;
            let variogram = self.variograms[frame].clone();
            let kriging = kriging.measurement_error(error * variogram.total_sill());
            kriging.variogram(variogram).train(&own.with_features(frames[frame].clone())?)
        };
        let mean = Trend::Known(targets.column(0).mean().into_iter().collect());
        let both = |frame| {
            let columns = if frame == 0 { targets.ncols() } else { 2 };
            let ordinary = fit(Kriging::new(), frame, columns, LEAST_ERROR)?;
            Ok([ordinary, fit(Kriging::new().trend(mean.clone()), frame, 1, LEAST_ERROR)?])
        };
        let many_holes = Kriging::new().neighbourhood(SearchPass::default().per_hole(2));
        Ok(Evidence {
            krigings: (0..frames.len()).map(both).collect::<Result<_>>()?,
            local_mean: fit(many_holes, 0, 1, SMOOTHING)?,
            surfaces,
            axes: self.variograms[0].ellipsoid(),
            spacing: self.spacing,
        })
    }
}

impl Evidence {
    pub fn dimensions(&self) -> usize {
        self.local_mean.feature_count()
    }

    pub fn validate(&self) -> Result<()> {
        Error::require_intact((2..=3).contains(&self.dimensions()), "it is neither 2-D nor 3-D")?;
        Error::require_intact(!self.krigings.is_empty(), "it has no kriging")
    }

    /// Where points lie: in plan from several bearings, along the variogram's axes, and in height,
    /// also from the top of the drilling.
    pub fn geometry(&self, points: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        let top = &self.surfaces[..self.surfaces.len().min(1)];
        let positions = positions(&frames(top, points)?)?;
        let Some(axes) = self.axes else { return Ok(positions) };
        let (matrix, count) = (Array2::from(axes.matrix().to_vec()), points.ncols());
        beside([positions.view(), projected(points, &matrix.slice(s![..count, ..count])).view()])
    }

    pub fn columns(&self, points: &ArrayRef2<f64>) -> Result<Columns> {
        let frames = frames(&self.surfaces, points)?;
        let mut kriged = Array2::zeros((points.nrows(), 1));
        let (mut estimates, mut variances) = (vec![self.local_mean.predict(points)?.values], None);
        for ([ordinary, simple], frame) in self.krigings.iter().zip(&frames) {
            let found = ordinary.predict(frame)?;
            kriged.column_mut(0).scaled_add((frames.len() as f64).recip(), &found.estimates());
            variances = variances.or(found.variances);
            estimates.extend([found.values, simple.predict(frame)?.values]);
        }
        for level in LEVELS.into_iter().filter(|_| points.ncols() == 3) {
            let moved = &points.view() + &array![0.0, 0.0, level * self.spacing];
            estimates.push(self.krigings[0][1].predict(&moved)?.values);
        }
        let estimates = beside(estimates.iter().map(|part| part.view()))?;
        let (variance, positions) =
            (variances.iter().map(|it| it.slice(s![.., ..1])), positions(&frames)?);
        let all = beside([estimates.view(), positions.view()].into_iter().chain(variance))?;
        Ok(Columns { kriged, estimates, all })
    }
}

/// A matrix product would round differently from batch to batch, and a tree could tell.
fn projected(points: &ArrayRef2<f64>, axes: &ArrayRef2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((points.nrows(), axes.nrows()), |(row, axis)| {
        points.row(row).iter().zip(axes.row(axis)).map(|(a, b)| a * b).sum()
    })
}

fn positions(frames: &[Array2<f64>]) -> Result<Array2<f64>> {
    let bearings = BEARINGS.map(|degrees| degrees.to_radians().sin_cos().into());
    let turned = projected(&frames[0], &Array2::from(Vec::<[f64; 2]>::from(bearings)));
    let heights = frames.iter().map(|frame| frame.slice(s![.., 2..]));
    beside([frames[0].slice(s![.., ..2]), turned.view()].into_iter().chain(heights))
}
