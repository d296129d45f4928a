//! The samples that an automatic fit looks at.

use ndarray::{Array1, Array2, ArrayRef1};
use orelab_core::{Result, Training};
use orelab_numeric::neighbours::spatial_order;
use orelab_numeric::order::{quantile, sorted};

use crate::variography::Lags;
use crate::variography::ellipsoid::distance;
use crate::variography::leaves::{Bounds, positions};

/// A larger set is represented by this many compact patches of [`PATCH`] samples.
const PATCHES: usize = 8;
const PATCH: usize = 8192;
/// The share of values capped at each end, so that a few outliers do not set the ranges.
const TAIL: f64 = 0.005;
/// Fewer holes than this cannot be predicted from one another.
const MIN_HOLES: usize = 6;
const MIN_DOWNHOLE_PAIRS: u64 = 50;

/// Samples in spatial order.
pub struct Evidence {
    pub positions: Vec<[f64; 3]>,
    /// Capped values, over their standard deviation.
    pub scores: Array1<f64>,
    /// Numbered from 0. Without holes, or with very few, each sample is its own.
    pub holes: Vec<usize>,
    /// The nugget of the scores and its standard error, if pairs within holes show it.
    pub nugget: Option<(f64, f64)>,
    /// About the diagonal of the sampled ground, whatever strays lie outside it.
    pub extent: f64,
    pub is_flat: bool,
}

impl Evidence {
    pub fn new(samples: &Training<'_>) -> Result<Self> {
        let all = positions(&samples.features())?;
        let mut rows = spatial_order(&samples.features());
        if rows.len() > PATCHES * PATCH {
            let shares = rows.chunks(rows.len().div_ceil(PATCHES));
            rows = shares.flat_map(|share| share.iter().take(PATCH)).copied().collect();
        }
        let positions: Vec<[f64; 3]> = rows.iter().map(|&row| all[row]).collect();
        let scores = scores(&samples.single_target()?, &rows);
        let (mut holes, mut nugget): (Vec<usize>, _) = ((0..rows.len()).collect(), None);
        if let Some(groups) = samples.groups() {
            let given: Vec<usize> = rows.iter().map(|&row| groups[row]).collect();
            let mut distinct = given.clone();
            distinct.sort_unstable();
            distinct.dedup();
            nugget = downhole_nugget(&positions, &scores, &given);
            if distinct.len() >= MIN_HOLES {
                holes = given.iter().map(|hole| distinct.partition_point(|d| d < hole)).collect();
            }
        }
        let bounds = Bounds::around(positions.iter().copied());
        let centre = [0, 1, 2].map(|axis| median(positions.iter().map(|p| p[axis])));
        let radius = median(positions.iter().map(|&p| distance(p, centre)).filter(|&d| d > 0.0));
        let extent = if radius > 0.0 { 3.5 * radius } else { 1.0 };
        Ok(Self { positions, scores, holes, nugget, extent, is_flat: bounds.sides()[2] == 0.0 })
    }
}

fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    quantile(&sorted(numbers), 0.5)
}

fn scores(values: &ArrayRef1<f64>, rows: &[usize]) -> Array1<f64> {
    let mut scores: Array1<f64> = rows.iter().map(|&row| values[row]).collect();
    let ascending = sorted(scores.iter().copied());
    let (low, high) = (quantile(&ascending, TAIL), quantile(&ascending, 1.0 - TAIL));
    if low < high {
        scores.mapv_inplace(|value| value.clamp(low, high));
    }
    scores -= low;
    let deviation = scores.std(0.0);
    if deviation > 0.0 { scores / deviation } else { scores }
}

/// Where the line through the first two lags of the downhole variogram meets distance 0.
fn downhole_nugget(
    positions: &[[f64; 3]],
    scores: &Array1<f64>,
    holes: &[usize],
) -> Option<(f64, f64)> {
    let mut members: Vec<usize> = (0..positions.len()).collect();
    members.sort_by_key(|&sample| holes[sample]);
    let runs = members.chunk_by(|&a, &b| holes[a] == holes[b]).filter(|run| run.len() > 1);
    let gap = |run: &[usize]| {
        let middle = positions[run[run.len() / 2]];
        let distances = run.iter().map(|&sample| distance(positions[sample], middle));
        distances.filter(|&d| d > 0.0).reduce(f64::min)
    };
    // Short composites at contacts are no guide, so the spacing is taken high. A little more than
    // it puts its whole multiples inside their bins.
    let spacing = quantile(&sorted(runs.filter_map(gap)), 0.8);
    let lags = Lags::new(1.05 * spacing, 2).downhole();
    let points = Array2::from(positions.to_vec());
    let samples = Training::new(&points, scores).ok()?.with_groups(holes).ok()?;
    let [first, second] = lags.estimate(&samples).ok()?.bins[..] else { return None };
    let slope = (second.gamma - first.gamma).max(0.0) / (second.distance - first.distance);
    let nugget = (first.gamma - slope * first.distance).min(second.gamma).max(0.0);
    let pairs = first.pairs.min(second.pairs);
    let error = 0.005 + 2.0 * first.gamma / (pairs as f64).sqrt();
    (pairs >= MIN_DOWNHOLE_PAIRS).then_some((nugget, error))
}
