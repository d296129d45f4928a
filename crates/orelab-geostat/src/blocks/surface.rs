use std::collections::BTreeMap;

use ndarray::{Array1, Array2, ArrayRef2, Axis, aview2, s};
use orelab_core::{Error, FittedRegressor, Regressor, Result, Training};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
use serde::{Deserialize, Serialize};

use super::grid::padded;
use crate::kriging::{Kriging, KrigingModel};
use crate::variography::{Ellipsoid, Shape, Structure, Variogram};

const NEIGHBOURS: usize = 16;
/// The collars that each is compared with, to tell whether it lies underground.
const COMPARED: usize = 128;

/// The ground surface, interpolated through known points.
///
/// It is kriged with an almost linear variogram, which follows a slope between points where inverse
/// distance would terrace it.
///
/// ```
/// use ndarray::array;
/// use orelab_geostat::blocks::Surface;
///
/// let surface = Surface::through(&array![[0.0, 0.0, 100.0], [40.0, 0.0, 120.0]])?;
/// assert!((surface.heights(&array![[10.0, 0.0]])?[0] - 105.0).abs() < 0.01);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Surface(KrigingModel);

fn check_three(points: &ArrayRef2<f64>) -> Result<()> {
    let found = points.ncols();
    Error::require(found == 3, "the number of coordinates of a surface", found, "3: x, y and z")?;
    Training::from_features(points).map(drop)
}

impl Surface {
    /// Through rows of x, y and z.
    ///
    /// # Errors
    /// If they are empty, not finite, or of another width.
    pub fn through(points: &ArrayRef2<f64>) -> Result<Self> {
        check_three(points)?;
        let plan = points.slice(s![.., ..2]);
        let scale = Ellipsoid::sphere(100.0 * plan.std_axis(Axis(0), 0.0).sum() + 1.0)?;
        let variogram =
            Variogram::new(0.0, [Structure::from_scale(Shape::Exponential, 1.0, scale)?])?;
        // The trace of error keeps two points that all but coincide from spoiling a system.
        let kriging =
            Kriging::new().variogram(variogram).neighbours(NEIGHBOURS).measurement_error(1e-8);
        kriging.fit(&plan, &points.column(2)).map(Self)
    }

    /// Through the collars, found from points down the holes.
    ///
    /// With each point's depth, a hole is traced back to depth 0; without, its highest point
    /// serves. A collar that lies more than 45° below another is taken to be underground, and left
    /// out, so that it does not dent the surface.
    ///
    /// # Errors
    /// As [`through`](Self::through), or unless there is a hole and a depth for each point.
    pub fn through_collars(
        points: &ArrayRef2<f64>,
        holes: &[usize],
        depths: Option<&[f64]>,
    ) -> Result<Self> {
        check_three(points)?;
        Error::require_rows("holes", points.nrows(), holes.len())?;
        Error::require_rows("depths", points.nrows(), depths.map_or(holes.len(), <[_]>::len))?;
        let mut members: BTreeMap<usize, Vec<(f64, [f64; 3])>> = BTreeMap::new();
        for (row, point) in points.outer_iter().enumerate() {
            let depth = depths.map_or(f64::NAN, |depths| depths[row]);
            members.entry(holes[row]).or_default().push((depth, padded(&point)));
        }
        let tops: Vec<[f64; 3]> = members.into_values().map(top).collect();
        let tops = aview2(&tops);
        let plan = tops.slice(s![.., ..2]);
        let near = NeighbourIndex::new(&plan, Metric::Euclidean)?
            .table(&plan, Search::nearest(COMPARED))?;
        let is_outdoors = |&hole: &usize| {
            let mut others = near.row(hole).samples.iter().zip(near.row(hole).distances);
            others.all(|(&other, &apart)| tops[[other as usize, 2]] - tops[[hole, 2]] <= apart)
        };
        let outdoors: Vec<usize> = (0..tops.nrows()).filter(is_outdoors).collect();
        Self::through(&tops.select(Axis(0), &outdoors))
    }

    /// The elevation at each row of x and y.
    ///
    /// # Errors
    /// Unless there are two columns.
    pub fn heights(&self, plan: &ArrayRef2<f64>) -> Result<Array1<f64>> {
        Ok(self.0.predict(plan)?.estimates().to_owned())
    }

    /// The elevation over each of `count` places, worked out a piece at a time.
    pub(super) fn heights_of(
        &self,
        count: usize,
        place: impl Fn(usize) -> [f64; 3],
    ) -> Result<Vec<f64>> {
        let mut heights = Vec::with_capacity(count);
        while heights.len() < count {
            let (first, rows) = (heights.len(), (count - heights.len()).min(super::model::PIECE));
            heights.extend(self.heights(&Array2::from_shape_fn((rows, 2), |(row, axis)| {
                place(first + row)[axis]
            }))?);
        }
        Ok(heights)
    }
}

/// A hole's collar, or its highest point if that is higher.
fn top(mut hole: Vec<(f64, [f64; 3])>) -> [f64; 3] {
    let higher = |a: [f64; 3], b: [f64; 3]| if b[2] > a[2] { b } else { a };
    let highest = hole.iter().fold(hole[0].1, |best, &(_, point)| higher(best, point));
    hole.retain(|(depth, _)| depth.is_finite());
    hole.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(depth, first)) = hole.first() else { return highest };
    let upward = |&(_, next): &(f64, [f64; 3])| {
        let step = [0, 1, 2].map(|axis| first[axis] - next[axis]);
        let length = step[0].hypot(step[1]).hypot(step[2]);
        (length > 0.0).then(|| step.map(|part| part / length))
    };
    let upward = hole.iter().find_map(upward).unwrap_or([0.0, 0.0, 1.0]);
    higher(highest, [0, 1, 2].map(|axis| first[axis] + depth * upward[axis]))
}
