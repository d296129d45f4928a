//! Small drillhole tables with known answers, and the laws of desurveying and compositing.

mod compositing;
#[cfg(feature = "table")]
mod importing;
mod laws;

use orelab_drillhole::{Drillholes, Hole, Intervals, Trajectory};

/// One vertical hole at the origin.
fn vertical(tables: Vec<Intervals>) -> Drillholes {
    let hole = Hole::new("A", Trajectory::from_survey([0.0; 3], &[]).unwrap());
    Drillholes::new(vec![hole], tables).unwrap()
}

fn intervals(depths: &[(f64, f64)]) -> Intervals {
    Intervals::new("t", depths.iter().map(|&(from, to)| (0, from, to)))
}
