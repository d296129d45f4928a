//! Surfaces that the ore may follow, found from the holes.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, Axis, s};
use orelab_core::{FittedRegressor, Regressor, Result, Training};
use orelab_geostat::kriging::{Kriging, KrigingModel};
use orelab_geostat::variography::{AutomaticFit, Variogram};

/// With fewer holes, a surface through them is mostly guesswork.
const MIN_HOLES: usize = 8;
const NEIGHBOURS: usize = 16;
/// Ranks to this power weigh the middle of the ore towards its richest samples.
const RICHNESS_POWER: i32 = 3;
/// The least error in a hole's mark, as a share of the sill. It lets twinned holes disagree.
const LEAST_ERROR: f64 = 1e-4;

/// How to krige three surfaces: through each hole's highest sample, its lowest, and the middle of
/// its ore. Weathered deposits follow the first, and those on a footwall the second.
pub struct Horizons(Vec<Kriging>);

/// For each surface, a point per hole. The second target holds the grades' ranks.
fn marks(training: &Training<'_>) -> Vec<Array2<f64>> {
    let (points, targets) = (training.features(), training.targets());
    let mut holes = BTreeMap::<usize, Vec<usize>>::new();
    for (row, &hole) in training.groups().unwrap_or_default().iter().enumerate() {
        holes.entry(hole).or_default().push(row);
    }
    let mut marks = vec![Array2::zeros((holes.len(), 3)); 3];
    for (hole, mut rows) in holes.into_values().enumerate() {
        rows.sort_by(|&a, &b| points[[b, 2]].total_cmp(&points[[a, 2]]));
        let weights = targets.column(1).select(Axis(0), &rows).powi(RICHNESS_POWER);
        let middle = weights.dot(&points.select(Axis(0), &rows)) / weights.sum();
        let own = [points.row(rows[0]), points.row(rows[rows.len() - 1]), middle.view()];
        marks.iter_mut().zip(own).for_each(|(all, mark)| all.row_mut(hole).assign(&mark));
    }
    marks
}

fn plan_and_heights(marks: &Array2<f64>) -> (ndarray::ArrayView2<'_, f64>, ArrayView1<'_, f64>) {
    (marks.slice(s![.., ..2]), marks.column(2))
}

impl Horizons {
    /// There are none in 2-D, or with few holes.
    pub fn new(training: &Training<'_>) -> Result<Self> {
        if training.features().ncols() < 3 {
            return Ok(Self(Vec::new()));
        }
        let kriging = |marks: &Array2<f64>| {
            let (plan, heights) = plan_and_heights(marks);
            let fitted = AutomaticFit::new().isotropic().fit(&plan, &heights, None)?;
            // As a nugget, the scatter between holes would put a spike in the surface at each one.
            let error = fitted.nugget() + LEAST_ERROR * fitted.total_sill();
            let smooth = Variogram::new(0.0, fitted.structures().to_vec()).unwrap_or(fitted);
            Ok(Kriging::new().variogram(smooth).measurement_error(error).neighbours(NEIGHBOURS))
        };
        let marks = marks(training);
        let enough = marks.iter().filter(|marks| marks.nrows() >= MIN_HOLES);
        enough.map(kriging).collect::<Result<_>>().map(Self)
    }

    /// The surfaces through these holes.
    pub fn through(&self, training: &Training<'_>) -> Result<Vec<KrigingModel>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let fit = |(kriging, marks): (&Kriging, Array2<f64>)| {
            let (plan, heights) = plan_and_heights(&marks);
            kriging.fit(&plan, &heights)
        };
        self.0.iter().zip(marks(training)).map(fit).collect()
    }
}

/// The points as they are, and then with their heights measured from each surface.
pub fn frames(surfaces: &[KrigingModel], points: &ArrayRef2<f64>) -> Result<Vec<Array2<f64>>> {
    let flatten = |surface: &KrigingModel| {
        let heights: Array1<f64> =
            surface.predict(&points.slice(s![.., ..2]))?.estimates().to_owned();
        let mut flattened = points.to_owned();
        flattened.columns_mut().into_iter().skip(2).for_each(|mut z| z -= &heights);
        Ok(flattened)
    };
    std::iter::once(Ok(points.to_owned())).chain(surfaces.iter().map(flatten)).collect()
}
