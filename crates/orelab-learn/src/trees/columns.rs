//! The features column by column, and where to cut one.

use ndarray::ArrayView2;
use rayon::prelude::*;

/// Columns copied together, so that each row's cache line is read once.
const COLUMNS_AT_ONCE: usize = 8;

pub(super) fn columns(features: ArrayView2<'_, f64>) -> Vec<Vec<f64>> {
    let groups = features.axis_chunks_iter(ndarray::Axis(1), COLUMNS_AT_ONCE).into_par_iter();
    let copy = |group: ArrayView2<'_, f64>| {
        let mut columns = vec![vec![0.0; group.nrows()]; group.ncols()];
        for (index, row) in group.outer_iter().enumerate() {
            columns.iter_mut().zip(row).for_each(|(column, &value)| column[index] = value);
        }
        columns
    };
    groups.flat_map_iter(copy).collect()
}

/// An integer that compares as `value` does, and faster.
#[inline(always)]
pub(super) fn sort_key(value: f64) -> u64 {
    // Adding zero turns -0 into 0.
    let bits = (value + 0.0).to_bits();
    if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
}

pub(super) fn sort_keys(values: &[f64]) -> Vec<u64> {
    values.iter().map(|&value| sort_key(value)).collect()
}

pub(super) fn from_sort_key(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 0 { !key } else { key ^ 1 << 63 })
}

/// A threshold that keeps `low` on the left and sends `high` right, even if they are adjacent.
pub(super) fn cut_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle < high { middle } else { low }
}
