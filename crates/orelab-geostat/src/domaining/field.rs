//! The samples as every method sees them: scores, local means, and links to near neighbours.

use ndarray::{Array2, ArrayRef2, Axis};
use orelab_core::{Error, Monitor, Result};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Neighbours, Search};
use rayon::prelude::*;

/// The kernel reaches to this neighbour.
pub const KERNEL_NEIGHBOURS: usize = 35;
/// Contiguity looks at this many neighbours.
pub const LINKS: usize = 10;
/// In a small set, a neighbourhood holds at most one sample in this many.
const LOCAL_SHARE: usize = 4;
/// The neighbours of this many samples are held at a time.
const BLOCK: usize = 512;

/// The Epanechnikov weight of each neighbour, for a kernel that ends at the farthest of them.
pub fn kernel_weights(near: Neighbours<'_>) -> impl Iterator<Item = (usize, f64)> {
    let reach = near.distances.last().copied().unwrap_or(0.0);
    let weight =
        move |distance: f64| if reach > 0.0 { 1.0 - (distance / reach).powi(2) } else { 1.0 };
    near.samples.iter().zip(near.distances).map(move |(&sample, &d)| (sample as usize, weight(d)))
}

pub struct Field {
    pub index: NeighbourIndex,
    /// A row per sample, with local means in the place of missing values.
    pub scores: Array2<f64>,
    /// Whether each score was measured.
    pub measured: Array2<bool>,
    /// The kernel-weighted mean of the scores around each sample.
    pub means: Array2<f64>,
    /// The trace of their kernel-weighted covariance.
    pub spreads: Vec<f64>,
    /// Each sample's nearest others, `link_count` to a sample.
    links: Vec<u32>,
    link_count: usize,
}

impl Field {
    /// `scores` may hold NaN.
    pub fn new(
        points: &ArrayRef2<f64>,
        mut scores: Array2<f64>,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        let (count, width) = scores.dim();
        let local = (count / LOCAL_SHARE).max(1).min(count - 1);
        let (search, link_count) =
            (Search::nearest(1 + KERNEL_NEIGHBOURS.min(local)), LINKS.min(local));
        let index = NeighbourIndex::new(points, Metric::Euclidean)?;
        let measured = scores.mapv(f64::is_finite);
        // What a sample takes when none of its neighbours has the variable either.
        let mut overall = vec![(0.0, 0.0); width];
        for row in scores.outer_iter() {
            let present = overall.iter_mut().zip(row).filter(|(_, score)| score.is_finite());
            present.for_each(|((sum, count), score)| (*sum, *count) = (*sum + score, *count + 1.0));
        }

        let task = monitor.task("local means", count);
        let mut means = Array2::zeros((count, width));
        let flat = scores.as_slice().unwrap_or_default();
        let visit = |(block, mut means): (usize, ndarray::ArrayViewMut2<'_, f64>)| {
            let (mut searcher, mut spreads, mut links) = (index.searcher(search)?, vec![], vec![]);
            let mut moments = Moments::new(width);
            for (sample, mut mean) in (block * BLOCK..).zip(means.outer_iter_mut()) {
                let point = points.row(sample);
                let near = searcher.find(point.as_slice().unwrap_or_default())?;
                let others = near.samples.iter().filter(|&&other| other as usize != sample);
                links.extend(others.chain(std::iter::repeat(&(sample as u32))).take(link_count));
                moments.gather(flat, near);
                let mut spread = 0.0;
                for (j, (mean, (sum, count))) in mean.iter_mut().zip(&overall).enumerate() {
                    let (local, variance) = moments.of(j).unwrap_or((sum / count, 0.0));
                    (*mean, spread) = (local, spread + variance);
                }
                spreads.push(spread);
            }
            task.advance(spreads.len())?;
            Ok::<(Vec<f64>, Vec<u32>), Error>((spreads, links))
        };
        let blocks = means.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter().enumerate();
        let (spreads, links): (Vec<_>, Vec<_>) = blocks.map(visit).collect::<Result<_>>()?;
        scores.zip_mut_with(&means, |score, &mean| {
            *score = if score.is_nan() { mean } else { *score }
        });
        let (spreads, links) = (spreads.concat(), links.concat());
        Ok(Self { index, scores, measured, means, spreads, links, link_count })
    }

    pub fn count(&self) -> usize {
        self.scores.nrows()
    }

    pub fn links(&self, sample: usize) -> &[u32] {
        &self.links[sample * self.link_count..][..self.link_count]
    }

    /// The share of the links that stay within a domain.
    pub fn contiguity(&self, labels: &[u8]) -> f64 {
        let within = |sample: usize| {
            self.links(sample)
                .iter()
                .filter(|&&other| labels[other as usize] == labels[sample])
                .count()
        };
        let within: usize = (0..self.count()).into_par_iter().with_min_len(4096).map(within).sum();
        if self.links.is_empty() { 1.0 } else { within as f64 / self.links.len() as f64 }
    }
}

/// Weighted sums over one neighbourhood, for each column.
struct Moments {
    weights: Vec<f64>,
    sums: Vec<f64>,
    squares: Vec<f64>,
}

impl Moments {
    fn new(width: usize) -> Self {
        Self { weights: vec![0.0; width], sums: vec![0.0; width], squares: vec![0.0; width] }
    }

    fn gather(&mut self, scores: &[f64], near: Neighbours<'_>) {
        let width = self.sums.len();
        let [weights, sums, squares] =
            [&mut self.weights, &mut self.sums, &mut self.squares].map(|sums| {
                sums.fill(0.0);
                &mut sums[..width]
            });
        for (sample, weight) in kernel_weights(near) {
            for (j, &score) in scores[sample * width..][..width].iter().enumerate() {
                let (weight, score) = if score.is_nan() { (0.0, 0.0) } else { (weight, score) };
                weights[j] += weight;
                sums[j] += weight * score;
                squares[j] += weight * score * score;
            }
        }
    }

    /// The mean and variance of a column, if it was measured here.
    fn of(&self, j: usize) -> Option<(f64, f64)> {
        let mean = self.sums[j] / self.weights[j];
        (self.weights[j] > 0.0).then(|| (mean, self.squares[j] / self.weights[j] - mean * mean))
    }
}
