//! Each feature reduced to a byte.

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::trees::columns::{columns, cut_between, from_sort_key, sort_keys};

/// The most bins that a feature can have.
pub(super) const BINS: usize = 256;
/// Features packed in one word, so that they are moved and read together.
pub(super) const PER_WORD: usize = 4;

pub(super) struct Binned {
    /// For each feature, the upper edge of each bin but the last.
    pub edges: Vec<Vec<f64>>,
    /// For each [`PER_WORD`] features, a word per row.
    pub words: Vec<Vec<u32>>,
}

impl Binned {
    pub fn new(features: ArrayView2<'_, f64>, max_bins: usize) -> Self {
        let bin = |column: Vec<f64>| {
            let edges = edges(&column, max_bins);
            let bins = column.iter().map(|value| edges.partition_point(|edge| edge < value) as u8);
            (bins.collect(), edges)
        };
        let (bins, edges): (Vec<Vec<u8>>, _) = columns(features).into_par_iter().map(bin).unzip();
        let pack = |group: &[Vec<u8>]| {
            let mut words = vec![0; features.nrows()];
            for bins in group.iter().rev() {
                words.iter_mut().zip(bins).for_each(|(w, &bin)| *w = *w << 8 | u32::from(bin));
            }
            words
        };
        Self { edges, words: bins.par_chunks(PER_WORD).map(pack).collect() }
    }
}

/// A bin for each distinct value if they fit, or else bins of about equal count.
fn edges(column: &[f64], max_bins: usize) -> Vec<f64> {
    let mut keys = sort_keys(column);
    keys.sort_unstable();
    let mut gaps_ahead = keys.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let (mut edges, rows) = (Vec::new(), keys.len() as f64);
    // Where the current bin would start if rows could be divided.
    let mut start = 0.0;
    for end in (1..keys.len()).filter(|&end| keys[end - 1] != keys[end]) {
        let bins_left = max_bins - edges.len();
        let share = (rows - start) / bins_left as f64;
        let excess = end as f64 - (start + share);
        // A value that would fill a bin alone starts its own, so that it is cut from both sides.
        let next_is_common = || keys.get(end + (share as usize).max(1)) == Some(&keys[end]);
        if bins_left > 1 && (excess >= 0.0 || gaps_ahead < bins_left || next_is_common()) {
            edges.push(cut_between(from_sort_key(keys[end - 1]), from_sort_key(keys[end])));
            start = if (0.0..1.0).contains(&excess) { start + share } else { end as f64 };
        }
        gaps_ahead -= 1;
    }
    edges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_hold_equal_counts() {
        let squares = Vec::from_iter((0..12).map(|i| f64::from(i * i)));
        assert_eq!(edges(&squares, 3), [12.5, 56.5]);
    }

    #[test]
    fn spare_rows_are_spread_over_the_range() {
        let column = Vec::from_iter((0..9).map(f64::from));
        assert_eq!(edges(&column, 6), [1.5, 2.5, 4.5, 5.5, 7.5]);
    }

    #[test]
    fn a_rare_value_gets_a_bin_if_there_is_room() {
        assert_eq!(edges(&[[-1.0, 0.0].as_slice(), &[5.0; 1000]].concat(), 3), [-0.5, 2.5]);
    }

    #[test]
    fn a_common_value_is_cut_from_both_sides() {
        let mut column = Vec::from_iter((0..20).map(f64::from));
        column.extend([3.0; 30]);
        assert_eq!(edges(&column, 4), [2.5, 3.5, 11.5]);
    }
}
