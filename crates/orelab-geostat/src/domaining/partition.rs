//! What a set of labels does to a table of scores.

use ndarray::{Array1, Array2, ArrayRef2, Axis};
use orelab_core::Result;
use orelab_numeric::KMeans;

use super::encoding::thinned;

/// k-means finds its centres on at most this many rows.
const MAX_K_MEANS_ROWS: usize = 20_000;

/// The k-means label of each row, with centres found on at most `most` rows.
pub fn k_means(
    rows: &ArrayRef2<f64>,
    count: usize,
    most: Option<usize>,
    seed: u64,
) -> Result<Vec<u8>> {
    let some = thinned(rows.nrows(), most.unwrap_or(MAX_K_MEANS_ROWS), seed);
    let clusters = KMeans::new(count).seed(seed).fit(&rows.select(Axis(0), &some))?;
    Ok(clusters.assign(rows)?.into_iter().map(|label| label.unwrap_or(0) as u8).collect())
}

/// Each domain's means, and each column's sums of squares between and within the domains.
pub struct Scatter {
    /// NaN where a domain has no value.
    pub means: Array2<f64>,
    pub between: Array1<f64>,
    pub within: Array1<f64>,
    /// The values counted.
    pub count: f64,
}

impl Scatter {
    /// Counts only the cells that are `present`.
    pub fn new(rows: &ArrayRef2<f64>, labels: &[u8], present: impl Fn([usize; 2]) -> bool) -> Self {
        let (domains, width) = (label_count(labels), rows.ncols());
        let mut moments = vec![[0.0; 3]; domains * width];
        for (i, (row, &label)) in rows.outer_iter().zip(labels).enumerate() {
            let own = &mut moments[usize::from(label) * width..][..width];
            for (j, ([count, sum, squares], &x)) in own.iter_mut().zip(row).enumerate() {
                if present([i, j]) {
                    (*count, *sum, *squares) = (*count + 1.0, *sum + x, *squares + x * x);
                }
            }
        }
        let [counts, sums, squares] = [0, 1, 2]
            .map(|m| Array2::from_shape_fn((domains, width), |(k, j)| moments[k * width + j][m]));
        let means = &sums / &counts;
        let of_means =
            (&sums * &means).mapv(|x| if x.is_nan() { 0.0 } else { x }).sum_axis(Axis(0));
        let of_grand_mean = sums.sum_axis(Axis(0)).pow2() / counts.sum_axis(Axis(0));
        Self {
            means,
            between: (&of_means - of_grand_mean).mapv(|x| x.max(0.0)),
            within: (squares.sum_axis(Axis(0)) - of_means).mapv(|x| x.max(0.0)),
            count: counts.sum(),
        }
    }

    /// The share of the variance that lies between the domains.
    pub fn explained(&self) -> f64 {
        let between = self.between.sum();
        if between > 0.0 { between / (between + self.within.sum()) } else { 0.0 }
    }
}

/// Each domain's mean of complete rows, which must be in standard layout.
pub fn domain_means(rows: &Array2<f64>, labels: &[u8]) -> Array2<f64> {
    let (domains, width) = (label_count(labels), rows.ncols());
    let (mut sums, mut counts) = (vec![0.0; domains * width], vec![0.0; domains]);
    for (row, &label) in rows.as_slice().unwrap_or_default().chunks(width.max(1)).zip(labels) {
        let own = &mut sums[usize::from(label) * width..][..width];
        own.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        counts[usize::from(label)] += 1.0;
    }
    Array2::from_shape_fn((domains, width), |(k, j)| sums[k * width + j] / counts[k])
}

/// One more than the highest label.
pub fn label_count(labels: &[u8]) -> usize {
    labels.iter().max().map_or(0, |&highest| usize::from(highest) + 1)
}

/// Renumbers the labels that occur from 0, in ascending order of `key`.
pub fn renumber(labels: &mut [u8], key: impl Fn(usize) -> f64) {
    let mut occurs = [false; 256];
    labels.iter().for_each(|&label| occurs[usize::from(label)] = true);
    let mut order: Vec<usize> = (0..256).filter(|&label| occurs[label]).collect();
    order.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
    let mut places = [0; 256];
    order.iter().zip(0..=u8::MAX).for_each(|(&label, place)| places[label] = place);
    labels.iter_mut().for_each(|label| *label = places[usize::from(*label)]);
}
