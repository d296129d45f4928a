use ndarray::{ArrayRef1, ArrayRef2};
use orelab_core::{Error, Result, Training};
use serde::{Deserialize, Serialize};

use crate::kriging::Block;
use crate::variography::Orientation;

/// The most blocks in a grid, counting those that are clipped away.
pub const MAX_BLOCKS: usize = 2_000_000_000;
const MAX_ALONG_AXIS: usize = 1_000_000;
/// Each column of blocks keeps the height of the surface.
const MAX_IN_PLAN: usize = 100_000_000;

/// Equal blocks in rows, columns and levels, which may be turned in plan.
///
/// Blocks are numbered with x running fastest, then y, then z upward, as in GSLIB and VTK.
///
/// ```
/// use orelab_geostat::blocks::BlockGrid;
///
/// // Turned a quarter clockwise, the grid's y axis points east and its x axis south.
/// let grid = BlockGrid::new(&[100.0, 200.0, 0.0], [10.0, 4.0, 2.0], [3, 3, 3], 90.0)?;
/// assert_eq!(grid.centre(0), [102.0, 195.0, 1.0]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct BlockGrid {
    origin: [f64; 3],
    dimensions: usize,
    size: [f64; 3],
    counts: [usize; 3],
    rotation: f64,
    /// Where the grid's y axis points, as east and north.
    ahead: [f64; 2],
}

pub(super) fn padded(point: &ArrayRef1<f64>) -> [f64; 3] {
    [0, 1, 2].map(|axis| point.get(axis).copied().unwrap_or(0.0))
}

impl BlockGrid {
    /// `origin` is the outer corner of the first block. With two coordinates the grid is 2-D: it has
    /// one level, and the third size is a thickness that counts only in volumes. `rotation` turns
    /// the grid clockwise about its origin, in degrees.
    ///
    /// # Errors
    /// If a size is not positive, a count is 0, or there are more than [`MAX_BLOCKS`].
    pub fn new(origin: &[f64], size: [f64; 3], counts: [usize; 3], rotation: f64) -> Result<Self> {
        let dimensions = origin.len();
        let is_point = matches!(dimensions, 2 | 3) && origin.iter().all(|at| at.is_finite());
        Error::require(is_point, "the origin", format_args!("{origin:?}"), "2 or 3 coordinates")?;
        Block::new(size).rotation(rotation).check()?;
        let counts = [counts[0], counts[1], if dimensions == 2 { 1 } else { counts[2] }];
        Error::require(!counts.contains(&0), "a count of blocks", 0, "at least 1")?;
        let in_plan = counts[0].saturating_mul(counts[1]);
        for (what, size, limit) in [
            ("the number of blocks", in_plan.saturating_mul(counts[2]), MAX_BLOCKS),
            ("the number of blocks in plan", in_plan, MAX_IN_PLAN),
            (
                "the number of blocks along an axis",
                counts.into_iter().fold(0, usize::max),
                MAX_ALONG_AXIS,
            ),
        ] {
            if size > limit {
                let advice = "use larger blocks, or look for a sample with a wrong coordinate";
                return Err(Error::TooLarge { what, size, limit, advice });
            }
        }
        let [east, north, _] = Orientation::from_azimuth(rotation).axes()[0];
        let origin = padded(&ndarray::aview1(origin));
        Ok(Self { origin, dimensions, size, counts, rotation, ahead: [east, north] })
    }

    /// The smallest grid that holds `points`. Its faces lie on whole multiples of the block size,
    /// or it starts from `origin` and leaves out whatever is behind that.
    ///
    /// # Errors
    /// As [`new`](Self::new); if the points are empty or not finite; or if all lie behind the origin.
    pub fn covering(
        points: &ArrayRef2<f64>,
        size: [f64; 3],
        rotation: f64,
        origin: Option<&[f64]>,
    ) -> Result<Self> {
        Training::from_features(points)?;
        let zeros = vec![0.0; points.ncols()];
        let from = origin.unwrap_or(&zeros);
        let like_points = format_args!("{} coordinates, as the samples have", points.ncols());
        Error::require(
            from.len() == points.ncols(),
            "the origin",
            format_args!("{from:?}"),
            like_points,
        )?;
        let probe = Self::new(from, size, [1; 3], rotation)?;
        let (mut first, mut last) = ([f64::MAX; 3], [f64::MIN; 3]);
        for point in points.outer_iter() {
            for (axis, at) in probe.in_blocks(padded(&point)).into_iter().enumerate() {
                (first[axis], last[axis]) =
                    (first[axis].min(at.floor()), last[axis].max(at.floor()));
            }
        }
        if origin.is_some() {
            let is_ahead = last.iter().all(|&last| last >= 0.0);
            let corner = "the grid's lowest corner, with samples beyond it along each axis";
            Error::require(is_ahead, "the origin", format_args!("{from:?}"), corner)?;
            first = [0.0; 3];
        }
        let counts = [0, 1, 2].map(|axis| (last[axis] - first[axis] + 1.0) as usize);
        Self::new(&probe.position(first)[..points.ncols()], size, counts, rotation)
    }

    /// The outer corner of the first block: two or three coordinates.
    pub fn origin(&self) -> &[f64] {
        &self.origin[..self.dimensions]
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The sides of a block.
    pub fn size(&self) -> [f64; 3] {
        self.size
    }

    /// The blocks along each axis.
    pub fn counts(&self) -> [usize; 3] {
        self.counts
    }

    /// The turn in plan, in degrees clockwise.
    pub fn rotation(&self) -> f64 {
        self.rotation
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.counts.iter().product()
    }

    /// The shape of one block, as [`Kriging::block`](crate::kriging::Kriging::block) takes it.
    pub fn block(&self) -> Block {
        Block::new(self.size).rotation(self.rotation)
    }

    /// The place of a block along each axis.
    #[inline]
    pub fn cell(&self, number: usize) -> [usize; 3] {
        let [across, along, _] = self.counts;
        [number % across, number / across % along, number / across / along]
    }

    /// The centre of a block. In 2-D its z is 0.
    #[inline]
    pub fn centre(&self, number: usize) -> [f64; 3] {
        let [x, y, z] = self.position(self.cell(number).map(|at| at as f64 + 0.5));
        [x, y, if self.dimensions == 2 { 0.0 } else { z }]
    }

    /// The point that lies so many blocks from the origin along each axis.
    #[inline]
    pub fn position(&self, blocks: [f64; 3]) -> [f64; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| blocks[axis] * self.size[axis]);
        let ([east, north], origin) = (self.ahead, self.origin);
        [origin[0] + (x * north + y * east), origin[1] + (y * north - x * east), origin[2] + z]
    }

    /// The cell that holds `point`, if any does.
    pub fn locate(&self, point: [f64; 3]) -> Option<[usize; 3]> {
        let at = self.in_blocks(point);
        let is_inside = (0..3).all(|axis| (0.0..self.counts[axis] as f64).contains(&at[axis]));
        is_inside.then(|| at.map(|at| at as usize))
    }

    /// How far the middle of a slab of blocks lies along its axis, counted from the origin's
    /// coordinate. Without a rotation, this is its easting, northing or elevation.
    pub fn coordinate(&self, axis: usize, slab: usize) -> f64 {
        self.origin[axis] + (slab as f64 + 0.5) * self.size[axis]
    }

    fn in_blocks(&self, point: [f64; 3]) -> [f64; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - self.origin[axis]);
        let ([east, north], size) = (self.ahead, self.size);
        [(x * north - y * east) / size[0], (x * east + y * north) / size[1], z / size[2]]
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    origin: Vec<f64>,
    size: [f64; 3],
    counts: [usize; 3],
    rotation: f64,
}

impl From<BlockGrid> for Saved {
    fn from(grid: BlockGrid) -> Self {
        let BlockGrid { size, counts, rotation, .. } = grid;
        Self { origin: grid.origin().to_vec(), size, counts, rotation }
    }
}

impl TryFrom<Saved> for BlockGrid {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::new(&saved.origin, saved.size, saved.counts, saved.rotation)
    }
}
