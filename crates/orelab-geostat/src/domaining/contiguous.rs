//! The default method: k-means on local means, refined by iterated conditional modes.
//!
//! A sample's cost in a domain is its squared distance from the domain's mean, less a reward for
//! each link to a sample of that domain. Links run both ways.

use ndarray::{Array2, Axis, Zip};
use orelab_core::{Error, Result};
use orelab_numeric::failed;
use orelab_numeric::linalg::matmul;

use super::MAX_DOMAINS;
use super::field::Field;
use super::partition::{Scatter, domain_means, k_means, renumber};

/// Local means vary slowly, so few of them place the starting centres as well as all do.
const STARTING_ROWS: usize = 3000;
const MAX_SWEEPS: usize = 15;
/// Sweeps stop when no more than this share of the samples move.
const SETTLED: f64 = 5e-4;
/// The second start has this many clusters to merge away.
const SPARE_CLUSTERS: usize = 3;
/// Rewards are shares of the local variance, summed over the variables. Removing noise takes as
/// much with few variables as with this many.
const LEAST_VARIABLES: f64 = 14.0;
/// The reward that removes noise from clean domains and keeps their thin parts.
const DENOISING: f64 = 0.06;
/// What a broken link costs when results are compared: less, so that small domains still pay.
const BOUNDARY: f64 = DENOISING / 2.0;
const DEFAULT_CONTIGUITY: f64 = 0.88;
/// The bounds of the reward, by default and for a stated contiguity.
const DEFAULT_REWARDS: (f64, f64) = (DENOISING, 0.3);
const REWARDS: (f64, f64) = (0.002, 0.5);
/// Residuals that are less alike than this between neighbours are noise.
const NOISE_CORRELATION: f64 = 0.15;
const BISECTIONS: usize = 5;
/// Past the greatest reward, costs are averaged over the links this many times to start afresh.
const BLURS: [usize; 8] = [4, 8, 16, 32, 64, 128, 256, 512];

/// Domains smoothed just enough to remove noise.
pub struct Denoised {
    /// The labels from which each attempt was refined.
    starts: [Vec<u8>; 2],
    pub labels: Vec<u8>,
    pub cost: f64,
}

pub struct Refiner<'a> {
    field: &'a Field,
    /// The cost that a reward of 1 stands for.
    unit: f64,
    seed: u64,
    /// Where each sample's links start and end in `links`.
    starts: Vec<usize>,
    links: Vec<u32>,
}

impl<'a> Refiner<'a> {
    pub fn new(field: &'a Field, variables: usize, seed: u64) -> Self {
        let pairs = || {
            (0..field.count()).flat_map(|i| field.links(i).iter().map(move |&j| (i, j as usize)))
        };
        let mut starts = vec![0; field.count() + 1];
        pairs().for_each(|(i, j)| [i, j].into_iter().for_each(|end| starts[end] += 1));
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let mut links = vec![0; starts[field.count()]];
        pairs().for_each(|(i, j)| {
            for (from, to) in [(i, j), (j, i)] {
                starts[from] -= 1;
                links[starts[from]] = to as u32;
            }
        });
        let spread = field.spreads.iter().sum::<f64>() / field.count() as f64;
        let unit = spread.max(0.0) * (LEAST_VARIABLES / variables as f64).max(1.0);
        Self { field, unit, seed, starts, links }
    }

    fn links(&self, sample: usize) -> &[u32] {
        &self.links[self.starts[sample]..self.starts[sample + 1]]
    }

    /// At most `count` domains, smoothed just enough to remove noise.
    ///
    /// k-means would rather halve a large domain than find a small one, so a second attempt starts
    /// from more clusters and merges them. The cheaper result is kept.
    pub fn denoised(&self, count: usize) -> Result<Denoised> {
        let attempt = |clusters: usize| {
            let mut start = k_means(&self.field.means, clusters, Some(STARTING_ROWS), self.seed)?;
            if clusters > count {
                let merged = self.merges(&start, count);
                start.iter_mut().for_each(|label| *label = merged[usize::from(*label)]);
            }
            let labels = self.refine(start.clone(), DENOISING)?;
            Ok::<_, Error>((start, self.cost(&labels), labels))
        };
        let more = (count + SPARE_CLUSTERS).min(self.field.count()).min(MAX_DOMAINS);
        let (plain, merged) = rayon::join(|| attempt(count), || attempt(more));
        let ((first, cost, labels), (second, other_cost, other)) = (plain?, merged?);
        let (cost, labels) = if other_cost < cost { (other_cost, other) } else { (cost, labels) };
        Ok(Denoised { starts: [first, second], labels, cost })
    }

    /// The label that each cluster takes, when the cheapest merges leave `count` of them.
    fn merges(&self, labels: &[u8], count: usize) -> Vec<u8> {
        let mut means = domain_means(&self.field.scores, labels);
        let clusters = means.nrows();
        let (mut sizes, mut shared) =
            (vec![0.0; clusters], Array2::<f64>::zeros((clusters, clusters)));
        for (sample, &label) in labels.iter().enumerate() {
            sizes[usize::from(label)] += 1.0;
            for &other in self.links(sample) {
                shared[[label.into(), labels[other as usize].into()]] += 1.0;
            }
        }
        let mut merged: Vec<u8> = (0..clusters as u8).collect();
        let mut left: Vec<usize> = (0..clusters).filter(|&k| sizes[k] > 0.0).collect();
        while left.len() > count {
            let cost = |&(a, b): &(usize, usize)| {
                let apart = (&means.row(a) - &means.row(b)).pow2().sum();
                apart * sizes[a] * sizes[b] / (sizes[a] + sizes[b])
                    - DENOISING * self.unit * shared[[a, b]]
            };
            let pairs =
                left.iter().flat_map(|&a| left.iter().map(move |&b| (a, b))).filter(|(a, b)| a < b);
            let Some((a, b)) = pairs.min_by(|p, q| cost(p).total_cmp(&cost(q))) else { break };
            let mean =
                (&means.row(a) * sizes[a] + &means.row(b) * sizes[b]) / (sizes[a] + sizes[b]);
            let links = &shared.row(a) + &shared.row(b);
            means.row_mut(a).assign(&mean);
            shared.row_mut(a).assign(&links);
            shared.column_mut(a).assign(&links);
            sizes[a] += sizes[b];
            left.retain(|&k| k != b);
            merged
                .iter_mut()
                .filter(|label| usize::from(**label) == b)
                .for_each(|label| *label = a as u8);
        }
        merged
    }

    fn scatter(&self, labels: &[u8]) -> Scatter {
        Scatter::new(&self.field.scores, labels, |_| true)
    }

    /// The squared distances from the domains' means, plus the cost of the broken links.
    pub fn cost(&self, labels: &[u8]) -> f64 {
        let broken = (1.0 - self.field.contiguity(labels)) * self.links.len() as f64 / 2.0;
        self.scatter(labels).within.sum() + BOUNDARY * self.unit * broken
    }

    /// The most homogeneous domains that are contiguous enough, or failing that the most contiguous.
    pub fn smoothed(&self, denoised: Denoised, wanted: Option<f64>) -> Result<Vec<u8>> {
        let target = wanted.unwrap_or(DEFAULT_CONTIGUITY);
        if wanted.is_none()
            && (self.field.contiguity(&denoised.labels) >= target
                || self.leave_only_noise(&denoised.labels))
        {
            return Ok(denoised.labels);
        }
        let [first, second] = denoised.starts.each_ref();
        let (first, second) =
            rayon::join(|| self.raise(first, wanted), || self.raise(second, wanted));
        let (first, second) = (first?, second?);
        let merit =
            |labels| (self.field.contiguity(labels).min(target), self.scatter(labels).explained());
        Ok(if merit(&second) > merit(&first) { second } else { first })
    }

    /// Whether the domains account for all that neighbours share. If so they are real, however
    /// thin, and more smoothing would only wear them away.
    fn leave_only_noise(&self, labels: &[u8]) -> bool {
        let (Scatter { means, within, .. }, scores) = (self.scatter(labels), &self.field.scores);
        let residual =
            |sample: usize, j: usize| scores[[sample, j]] - means[[labels[sample].into(), j]];
        let shared = |sample: usize| {
            let nearest = self.field.links(sample).first().map_or(sample, |&other| other as usize);
            (0..scores.ncols()).map(|j| residual(sample, j) * residual(nearest, j)).sum::<f64>()
        };
        (0..labels.len()).map(shared).sum::<f64>() <= NOISE_CORRELATION * within.sum()
    }

    /// Finds the least smoothing that is enough. Each trial begins at `start`, since sweeps under
    /// a weak reward leave islands that a stronger one cannot remove.
    fn raise(&self, start: &[u8], wanted: Option<f64>) -> Result<Vec<u8>> {
        let is_enough =
            |labels: &[u8]| self.field.contiguity(labels) >= wanted.unwrap_or(DEFAULT_CONTIGUITY);
        let (mut weak, mut strong) = if wanted.is_some() { REWARDS } else { DEFAULT_REWARDS };
        let mut labels = self.refine(start.to_vec(), strong)?;
        if is_enough(&labels) {
            for _ in 0..BISECTIONS {
                let middle = (weak * strong).sqrt();
                match self.refine(start.to_vec(), middle)? {
                    trial if is_enough(&trial) => (labels, strong) = (trial, middle),
                    _ => weak = middle,
                }
            }
        } else if wanted.is_some() {
            let (mut costs, mut done) = (self.costs(&mut labels)?, 0);
            for blurs in BLURS {
                (done..blurs).for_each(|_| costs = self.blurred(&costs));
                let start =
                    costs.outer_iter().map(|costs| cheapest(costs.iter().copied(), 0)).collect();
                (labels, done) = (self.refine(start, strong)?, blurs);
                if is_enough(&labels) {
                    break;
                }
            }
        }
        Ok(labels)
    }

    /// Each sample's squared distance from each domain's mean, less its own squared length.
    fn costs(&self, labels: &mut [u8]) -> Result<Array2<f64>> {
        renumber(labels, |label| label as f64);
        let means = domain_means(&self.field.scores, labels);
        let products =
            matmul(&self.field.scores, &(&means.t() * -2.0)).map_err(failed("domaining"))?;
        Ok(products + means.pow2().sum_axis(Axis(1)))
    }

    fn refine(&self, mut labels: Vec<u8>, reward: f64) -> Result<Vec<u8>> {
        let reward = reward * self.unit;
        for _ in 0..MAX_SWEEPS {
            let mut moved = 0;
            for (sample, costs) in self.costs(&mut labels)?.outer_iter().enumerate() {
                let mut links = [0u32; MAX_DOMAINS];
                for &other in self.links(sample) {
                    links[usize::from(labels[other as usize]) % MAX_DOMAINS] += 1;
                }
                let costs =
                    costs.iter().zip(&links).map(|(cost, &links)| cost - reward * f64::from(links));
                let label = cheapest(costs, labels[sample]);
                moved += usize::from(label != std::mem::replace(&mut labels[sample], label));
            }
            if moved as f64 <= SETTLED * labels.len() as f64 {
                break;
            }
        }
        Ok(labels)
    }

    fn blurred(&self, costs: &Array2<f64>) -> Array2<f64> {
        let mut blurred = costs.clone();
        Zip::indexed(blurred.rows_mut()).par_for_each(|sample, mut row| {
            self.links(sample).iter().for_each(|&other| row += &costs.row(other as usize));
            row /= (self.links(sample).len() + 1) as f64;
        });
        blurred
    }
}

/// The label of least cost. `current` wins a tie, so that sweeps end.
fn cheapest(costs: impl Iterator<Item = f64>, current: u8) -> u8 {
    let pick = |best: (f64, u8), (cost, label): (f64, u8)| {
        if cost < best.0 || cost == best.0 && label == current { (cost, label) } else { best }
    };
    costs.zip(0..).fold((f64::INFINITY, current), pick).1
}
