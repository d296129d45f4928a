use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, Axis, stack};
use orelab_numeric::linalg::gram;
use orelab_numeric::order::ranks;
use rayon::prelude::*;

use super::mean;

/// Pearson's correlation of each pair of columns, over the rows in which both are finite.
///
/// It is NaN where one of the two is constant over those rows.
///
/// ```
/// let table = ndarray::array![[1.0, 6.0], [2.0, 4.0], [3.0, 2.0], [4.0, f64::NAN]];
/// assert!((orelab_validation::statistics::pearson(&table)[[0, 1]] + 1.0).abs() < 1e-12);
/// ```
pub fn pearson(table: &ArrayRef2<f64>) -> Array2<f64> {
    correlations(table, |values| values)
}

/// Spearman's rank correlation of each pair of columns, ranked over the rows in which both are
/// finite. Equal values share their mean rank.
///
/// ```
/// let table = ndarray::array![[1.0, 1.0], [2.0, 10.0], [3.0, 1000.0]];
/// assert!((orelab_validation::statistics::spearman(&table)[[0, 1]] - 1.0).abs() < 1e-12);
/// ```
pub fn spearman(table: &ArrayRef2<f64>) -> Array2<f64> {
    correlations(table, ranks)
}

fn correlations(table: &ArrayRef2<f64>, recode: fn(Vec<f64>) -> Vec<f64>) -> Array2<f64> {
    let unit_vector = |values: Vec<f64>| {
        let values = Array1::from(recode(values));
        let centred = &values - mean(values.iter().copied());
        &centred / centred.dot(&centred).sqrt()
    };
    let columns = table.axis_iter(Axis(1)).into_par_iter();
    let is_complete: Vec<bool> = columns.map(|c| c.iter().all(|x| x.is_finite())).collect();
    let columns = table.axis_iter(Axis(1)).into_par_iter();
    let units: Vec<_> = columns.map(|column| unit_vector(column.to_vec())).collect();
    let views: Vec<ArrayView1<'_, f64>> = units.iter().map(|unit| unit.view()).collect();
    let Ok(units) = stack(Axis(0), &views) else { return Array2::zeros((0, 0)) };

    // One product settles the complete columns; a pair with gaps is worked out on its own rows.
    let mut matrix = gram(&units);
    let with_gaps = (0..table.ncols())
        .flat_map(|i| (0..=i).map(move |j| (i, j)))
        .filter(|&(i, j)| !(is_complete[i] && is_complete[j]));
    let pair = |(i, j): (usize, usize)| {
        let rows = table.outer_iter().map(|row| (row[i], row[j]));
        let (a, b) = rows.filter(|(a, b)| a.is_finite() && b.is_finite()).unzip();
        let (a, b) = (unit_vector(a), unit_vector(b));
        (i, j, if a.is_empty() { f64::NAN } else { a.dot(&b) })
    };
    let pairs: Vec<_> = with_gaps.collect::<Vec<_>>().into_par_iter().map(pair).collect();
    for (i, j, correlation) in pairs {
        (matrix[[i, j]], matrix[[j, i]]) = (correlation, correlation);
    }
    matrix.mapv_into(|r| if table.nrows() == 0 { f64::NAN } else { r.clamp(-1.0, 1.0) })
}
