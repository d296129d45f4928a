//! Finding endmembers among spectra. Points are rows, in a quantity that mixes linearly.

use ndarray::{Array2, ArrayRef2, Axis};
use orelab_core::Error;
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
use orelab_numeric::order::{quantile, sorted};

use crate::Result;

/// A point stands alone if its neighbours are this many times farther than is usual.
const ISOLATION: f64 = 5.0;

/// Up to `count` corners of a cloud, by successive projection (Araújo and others, 2001): the row
/// farthest from the mean, then always the farthest from the line, plane or flat through those
/// before. Each comes with that distance, which falls to the noise once the endmembers are used up.
///
/// ```
/// use orelab_mixing::{corners, ndarray::array};
///
/// let points = array![[0.3, 0.3, 0.4], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let found = corners(&points, 4);
/// assert!(found[..3].iter().all(|&(row, _)| row > 0) && found[3].1 < 1e-12);
/// ```
pub fn corners(points: &ArrayRef2<f64>, count: usize) -> Vec<(usize, f64)> {
    let Some(mean) = points.mean_axis(Axis(0)) else { return Vec::new() };
    let (mut offsets, mut found) = (points.to_owned() - &mean, Vec::new());
    while found.len() < count.min(points.nrows()) {
        let squares = offsets.map_axis(Axis(1), |offset| offset.dot(&offset));
        let row = (0..squares.len()).fold(0, |a, b| if squares[b] > squares[a] { b } else { a });
        let side = offsets.row(row).to_owned();
        for mut offset in offsets.outer_iter_mut() {
            // The first corner becomes the origin, and each later one takes out a direction.
            let along = offset.dot(&side) / squares[row].max(f64::MIN_POSITIVE);
            offset.scaled_add(if found.is_empty() { -1.0 } else { -along }, &side);
        }
        found.push((row, squares[row].sqrt()));
    }
    found
}

/// Up to `count` rows that span a cloud: the first, then always the farthest from those chosen.
///
/// ```
/// let points = ndarray::array![[0.0], [1.0], [10.0], [4.0]];
/// assert_eq!(orelab_mixing::most_different(&points, 3), [0, 2, 3]);
/// ```
pub fn most_different(points: &ArrayRef2<f64>, count: usize) -> Vec<usize> {
    let (mut chosen, mut nearest) = (Vec::new(), vec![f64::INFINITY; points.nrows()]);
    while chosen.len() < count.min(points.nrows()) {
        let next = (0..nearest.len()).fold(0, |a, b| if nearest[b] > nearest[a] { b } else { a });
        for (nearest, point) in nearest.iter_mut().zip(points.outer_iter()) {
            *nearest = nearest.min((&point - &points.row(next)).pow2().sum());
        }
        nearest[next] = f64::NEG_INFINITY;
        chosen.push(next);
    }
    chosen
}

/// Quietens a cloud before its corners are sought: the rows that do not stand alone, and for each
/// the mean of `values` over its `count` nearest such rows. The row itself is left out, so that
/// a stray that gets this far has no part in its own mean.
///
/// A row stands alone if the last of its neighbours is over five times as far as the median row's,
/// and farther than that of nine rows in ten.
///
/// # Errors
/// If `points` is empty or not finite, or `values` has other rows.
pub fn local_means(
    points: &ArrayRef2<f64>,
    values: &ArrayRef2<f64>,
    count: usize,
) -> Result<(Vec<usize>, Array2<f64>)> {
    Error::require_rows("values", points.nrows(), values.nrows())?;
    let neighbours = |points: &ArrayRef2<f64>| {
        NeighbourIndex::new(points, Metric::Euclidean)?
            .table(points, Search::nearest(count.saturating_add(1)))
    };
    let table = neighbours(points)?;
    let reach: Vec<f64> = table.rows().map(|near| *near.distances.last().unwrap_or(&0.0)).collect();
    let ascending = sorted(reach.iter().copied());
    let limit = (ISOLATION * quantile(&ascending, 0.5)).max(quantile(&ascending, 0.9));
    let dense: Vec<usize> = (0..reach.len()).filter(|&row| reach[row] <= limit).collect();

    let mut means = Array2::zeros((dense.len(), values.ncols()));
    let table = neighbours(&points.select(Axis(0), &dense))?;
    for (mut mean, near) in means.outer_iter_mut().zip(table.rows()) {
        let others = &near.samples[usize::from(near.samples.len() > 1)..];
        for &other in others {
            mean.scaled_add(1.0 / others.len() as f64, &values.row(dense[other as usize]));
        }
    }
    Ok((dense, means))
}
