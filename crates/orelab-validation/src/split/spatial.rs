use ndarray::{ArrayRef2, Axis, s};
use orelab_core::{Error, Result};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};

use super::Fold;
use super::units::Units;

/// Gathers units into squares in plan, counted from the south-west corner of the samples.
pub(super) fn squares(units: &Units, features: &ArrayRef2<f64>, side: f64) -> Result<Units> {
    Error::require(side > 0.0, "side", side, "above 0")?;
    Error::require(features.ncols() >= 2, "the feature count", features.ncols(), "2 or more")?;
    let plan = features.slice(s![.., ..2]);
    let corner = plan.fold_axis(Axis(0), f64::INFINITY, |least, &value| least.min(value));
    let cells = ((units.means(&plan) - corner) / side).mapv(|steps| steps as u64);
    let square_of_unit: Vec<_> = cells.outer_iter().map(|cell| (cell[0], cell[1])).collect();
    Ok(Units::from_labels(&units.by_row(&square_of_unit), "squares that hold samples"))
}

/// Drops the training rows that lie within `buffer` of a held-out row, in plan.
pub(super) fn clear_buffer(fold: &mut Fold, features: &ArrayRef2<f64>, buffer: f64) -> Result<()> {
    Error::require(buffer >= 0.0, "buffer", buffer, "0 or more")?;
    if buffer == 0.0 {
        return Ok(());
    }
    let plan = features.slice(s![.., ..2]);
    let held_out = NeighbourIndex::new(&plan.select(Axis(0), &fold.test), Metric::Euclidean)?;
    let near =
        held_out.table(&plan.select(Axis(0), &fold.train), Search::nearest(1).within(buffer))?;
    let clear = fold.train.iter().zip(near.rows()).filter(|(_, near)| near.samples.is_empty());
    fold.train = clear.map(|(&row, _)| row).collect();
    Error::require(!fold.train.is_empty(), "buffer", buffer, "small enough to leave training rows")
}
