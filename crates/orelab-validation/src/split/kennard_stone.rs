use ndarray::ArrayRef2;
use orelab_core::{Error, Result};
use rayon::prelude::*;

use super::units::Units;

const MAX_UNITS: usize = 100_000;

/// Fold 0 for the units that Kennard and Stone's rule would choose last, and 1 for the rest.
pub(super) fn hold_out(units: &Units, rows: &ArrayRef2<f64>, share: f64) -> Result<Vec<usize>> {
    let size = units.count();
    if size > MAX_UNITS {
        let (what, advice) = ("the Kennard-Stone sample count", "use a random hold-out");
        return Err(Error::TooLarge { what, size, limit: MAX_UNITS, advice });
    }
    let values: Vec<f64> = units.means(rows).into_iter().collect();
    let points: Vec<&[f64]> = values.chunks(rows.ncols().max(1)).collect();
    let mut order = selection_order(&points);
    order.reverse();
    units.hold_out_first(order, share)
}

fn selection_order(points: &[&[f64]]) -> Vec<usize> {
    let distance = |a: usize, b: usize| squared_distance(points[a], points[b]);
    // On a tie the lower row wins, whichever thread saw it.
    let farther = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1));
    let reach = |a| ((a..points.len()).map(|b| distance(a, b)).fold(0.0, f64::max), a);
    let mut next = (0..points.len()).into_par_iter().map(reach).max_by(farther);

    let mut waiting: Vec<(f64, usize)> = (0..points.len()).map(|a| (f64::INFINITY, a)).collect();
    let mut order = Vec::with_capacity(points.len());
    while let Some((_, chosen)) = next {
        order.push(chosen);
        waiting.retain(|&(_, unit)| unit != chosen);
        let update = |(nearest, unit): &mut (f64, usize)| {
            *nearest = nearest.min(distance(*unit, chosen));
            (*nearest, *unit)
        };
        let per_task = (1 << 15) / points[chosen].len() + 1;
        next = waiting.par_iter_mut().with_min_len(per_task).map(update).max_by(farther);
    }
    order
}

/// Eight running sums, which the compiler keeps in vector registers.
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += (a[lane] - b[lane]).powi(2));
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2)).chain(sums).sum()
}
