use ndarray::{Array2, ArrayRef1, ArrayRef2, Axis, Zip};
use orelab_core::{Error, Result, Training};

use crate::renumber;
use crate::statistics::mean;

/// Samples sorted into at least two clusters, numbered from 0.
pub(super) struct Partition {
    pub labels: Vec<usize>,
    pub sizes: Vec<usize>,
}

impl Partition {
    pub fn new(samples: &ArrayRef2<f64>, labels: &[usize]) -> Result<Self> {
        Training::from_features(samples)?;
        Error::require_rows("labels", samples.nrows(), labels.len())?;
        let (labels, count) = renumber(labels);
        let allowed = "at least 2, and fewer than the samples";
        Error::require((2..labels.len()).contains(&count), "the cluster count", count, allowed)?;
        Ok(Self { sizes: tally(&labels, count), labels })
    }

    fn centres(&self, samples: &ArrayRef2<f64>) -> Array2<f64> {
        let mut centres = Array2::zeros((self.sizes.len(), samples.ncols()));
        for (sample, &label) in samples.outer_iter().zip(&self.labels) {
            centres.row_mut(label).scaled_add((self.sizes[label] as f64).recip(), &sample);
        }
        centres
    }
}

fn tally(labels: &[usize], count: usize) -> Vec<usize> {
    let mut sizes = vec![0; count];
    labels.iter().for_each(|&label| sizes[label] += 1);
    sizes
}

fn squared_distance(a: &ArrayRef1<f64>, b: &ArrayRef1<f64>) -> f64 {
    Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + (a - b) * (a - b))
}

/// The variance between clusters over that within them (Caliński and Harabasz 1974). Higher is
/// better; it is infinite if every cluster is a single point.
///
/// # Errors
/// If the samples are not finite, or there is not one label each, in 2 to n - 1 clusters.
///
/// ```
/// let samples = ndarray::array![[0.0], [2.0], [10.0], [12.0]];
/// assert_eq!(orelab_validation::metrics::calinski_harabasz(&samples, &[0, 0, 1, 1])?, 50.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn calinski_harabasz(samples: &ArrayRef2<f64>, labels: &[usize]) -> Result<f64> {
    let partition = Partition::new(samples, labels)?;
    let (centres, count) = (partition.centres(samples), samples.nrows());
    let middle = samples.sum_axis(Axis(0)) / count as f64;
    let between: f64 = (centres.outer_iter().zip(&partition.sizes))
        .map(|(centre, &size)| size as f64 * squared_distance(&centre, &middle))
        .sum();
    let within: f64 = (samples.outer_iter().zip(&partition.labels))
        .map(|(sample, &label)| squared_distance(&sample, &centres.row(label)))
        .sum();
    Ok(between / within * (count - centres.nrows()) as f64 / (centres.nrows() - 1) as f64)
}

/// The mean, over clusters, of the worst ratio of two clusters' spreads to the distance between
/// them (Davies and Bouldin 1979). Lower is better. Clusters with one centre are not compared.
///
/// # Errors
/// As [`calinski_harabasz`].
///
/// ```
/// let samples = ndarray::array![[0.0], [2.0], [10.0], [12.0]];
/// assert_eq!(orelab_validation::metrics::davies_bouldin(&samples, &[0, 0, 1, 1])?, 0.2);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn davies_bouldin(samples: &ArrayRef2<f64>, labels: &[usize]) -> Result<f64> {
    let partition = Partition::new(samples, labels)?;
    let centres = partition.centres(samples);
    let mut spreads = vec![0.0; centres.nrows()];
    for (sample, &label) in samples.outer_iter().zip(&partition.labels) {
        let distance = squared_distance(&sample, &centres.row(label)).sqrt();
        spreads[label] += distance / partition.sizes[label] as f64;
    }
    let clusters = || centres.outer_iter().zip(&spreads);
    Ok(mean(clusters().map(|(centre, spread)| {
        let ratios = clusters().map(|(other, other_spread)| {
            (spread + other_spread) / squared_distance(&centre, &other).sqrt()
        });
        ratios.filter(|ratio| ratio.is_finite()).fold(0.0, f64::max)
    })))
}

/// The agreement of two clusterings, corrected for chance (Hubert and Arabie 1985): 1 if they are
/// the same but for their numbering, and about 0 if they are unrelated.
///
/// # Errors
/// If their lengths differ.
///
/// ```
/// assert_eq!(orelab_validation::metrics::adjusted_rand(&[0, 0, 1, 1], &[7, 7, 3, 3])?, 1.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn adjusted_rand(first: &[usize], second: &[usize]) -> Result<f64> {
    fn pairs_together<T: Ord + Copy>(labels: &[T]) -> f64 {
        let (labels, count) = renumber(labels);
        tally(&labels, count).into_iter().map(pairs_among).sum()
    }
    fn pairs_among(count: usize) -> f64 {
        count as f64 * (count as f64 - 1.0) / 2.0
    }
    Error::require_rows("labels", first.len(), second.len())?;
    let in_both = pairs_together(&first.iter().zip(second).collect::<Vec<_>>());
    let (in_first, in_second) = (pairs_together(first), pairs_together(second));
    if in_both == in_first && in_both == in_second {
        return Ok(1.0);
    }
    let by_chance = in_first * in_second / pairs_among(first.len());
    Ok((in_both - by_chance) / ((in_first + in_second) / 2.0 - by_chance))
}
