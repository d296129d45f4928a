mod nearest;

use ndarray::{Array2, ArrayRef2, Axis};
use orelab_core::random::{Generator, stream};
use orelab_core::{Error, Result, Training};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::nearest::Points;

/// k-means clustering: Lloyd's iteration from several k-means++ starts, of which the best is kept.
///
/// The starts follow Arthur and Vassilvitskii (2007), taking the best of 2 + ln k draws for each
/// centre. Distance is Euclidean, so scale the columns first if their units differ. With fewer
/// distinct rows than clusters, the spare clusters stay empty.
///
/// ```
/// use orelab_numeric::KMeans;
///
/// let clusters = KMeans::new(2).fit(&ndarray::array![[0.0], [1.0], [10.0], [11.0]])?;
/// assert_eq!(clusters.labels, [0, 0, 1, 1]);
/// assert_eq!(clusters.inertia, 1.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct KMeans {
    clusters: usize,
    restarts: usize,
    max_iterations: usize,
    tolerance: f64,
    seed: u64,
}

/// The result of [`KMeans`]. Clusters are numbered in the order of their centres' first column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clusters {
    /// The parameters that found them.
    pub parameters: KMeans,
    /// A row per cluster.
    pub centres: Array2<f64>,
    /// Each sample's nearest centre.
    pub labels: Vec<usize>,
    /// The sum of squared distances from the samples to their centres.
    pub inertia: f64,
    /// Whether the best start settled before its iterations ran out.
    pub converged: bool,
}

impl KMeans {
    /// Ten starts of at most 300 iterations, with a tolerance of 1e-4 and seed 0.
    pub fn new(clusters: usize) -> Self {
        Self { clusters, restarts: 10, max_iterations: 300, tolerance: 1e-4, seed: 0 }
    }

    /// The number of starts.
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// The most iterations from each start.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Stops when the centres' squared moves sum to at most this share of the mean column variance.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The seed of the starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Clusters the rows of `samples`.
    ///
    /// # Errors
    /// If the samples are empty, not finite, or fewer than the clusters; or a parameter is 0.
    pub fn fit(&self, samples: &ArrayRef2<f64>) -> Result<Clusters> {
        self.train(&Training::from_features(samples)?)
    }

    /// [`fit`](Self::fit), with the progress hook that `training` may carry.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or cancellation.
    pub fn train(&self, training: &Training<'_, ()>) -> Result<Clusters> {
        Error::require(self.clusters > 0, "clusters", self.clusters, "at least 1")?;
        Error::require(self.restarts > 0, "restarts", self.restarts, "at least 1")?;
        Error::require(self.tolerance >= 0.0, "tolerance", self.tolerance, "0 or more")?;
        Error::require_enough("k-means", self.clusters, training.row_count())?;
        let points = Points::new(training.features());
        let spread = points.sweep(&points.rows.select(Axis(0), &[0]));
        let variance = points.sweep(&spread.means(&points)).inertia / points.rows.len() as f64;
        if !(spread.inertia * 4.0 * training.row_count() as f64).is_finite() {
            let reason = "the values are too large in magnitude".to_owned();
            return Err(Error::Numerical { what: "k-means", reason });
        }

        let task = training.monitor().task("k-means starts", self.restarts);
        let run = |restart| {
            let start = self.spread_out_start(&points, &mut stream(self.seed, restart as u64));
            let run = self.iterate(&points, start, self.tolerance * variance);
            task.advance(1).map(|()| run)
        };
        let runs: Vec<Run> =
            (0..self.restarts).into_par_iter().map(run).collect::<Result<_, _>>()?;
        let best = runs.iter().fold(&runs[0], |a, b| if b.inertia < a.inertia { b } else { a });

        let mut order: Vec<usize> = (0..self.clusters).collect();
        order.sort_by(|&a, &b| best.centres[[a, 0]].total_cmp(&best.centres[[b, 0]]));
        let centres = best.centres.select(Axis(0), &order);
        let labels = points.nearest(&centres).into_iter().map(|(label, _)| label).collect();
        let Run { inertia, converged, .. } = *best;
        Ok(Clusters { parameters: *self, centres, labels, inertia, converged })
    }

    fn spread_out_start(&self, points: &Points<'_>, random: &mut Generator) -> Array2<f64> {
        let distances_to = |row: usize| -> Vec<f64> {
            let nearest = points.nearest(&points.rows.select(Axis(0), &[row]));
            nearest.into_iter().map(|(_, distance)| distance).collect()
        };
        let mut chosen = vec![random.random_range(0..points.rows.nrows())];
        let mut closest = distances_to(chosen[0]);
        while chosen.len() < self.clusters {
            let total: f64 = closest.iter().sum();
            let draw = |_| {
                let mut left = random.random::<f64>() * total;
                let reaches = |distance: &f64| {
                    left -= distance;
                    left < 0.0
                };
                let row = closest.iter().position(reaches).unwrap_or(0);
                let mut distances = distances_to(row);
                distances.iter_mut().zip(&closest).for_each(|(new, old)| *new = new.min(*old));
                (distances.iter().sum::<f64>(), row, distances)
            };
            let draws = (0..2 + (self.clusters as f64).ln() as usize).map(draw);
            let Some((_, row, distances)) = draws.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            chosen.push(row);
            closest = distances;
        }
        points.rows.select(Axis(0), &chosen)
    }

    fn iterate(&self, points: &Points<'_>, mut centres: Array2<f64>, settled: f64) -> Run {
        let mut sweep = points.sweep(&centres);
        for _ in 0..self.max_iterations {
            let means = sweep.means(points);
            let moved = (&means - &centres).pow2().sum();
            centres = means;
            sweep.repeat(points, &centres);
            if moved <= settled {
                return Run { centres, inertia: sweep.inertia, converged: true };
            }
        }
        Run { centres, inertia: sweep.inertia, converged: false }
    }
}

struct Run {
    centres: Array2<f64>,
    inertia: f64,
    converged: bool,
}

impl Clusters {
    /// The nearest centre of each new row, the lowest on a tie; `None` if the row is not finite.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] if the rows are not as wide as the centres.
    pub fn assign(&self, rows: &ArrayRef2<f64>) -> Result<Vec<Option<usize>>> {
        let (expected, found) = (self.centres.ncols(), rows.ncols());
        if expected != found || found == 0 {
            return Err(Error::ColumnCount { what: "rows", expected, found });
        }

        let nearest = Points::new(rows.view()).nearest(&self.centres).into_iter();
        Ok(nearest.map(|(label, distance)| distance.is_finite().then_some(label)).collect())
    }
}
