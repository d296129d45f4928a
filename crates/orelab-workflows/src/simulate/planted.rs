//! Simulated deposits whose domains are known.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2};
use orelab_core::random::{Generator, stream};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

const HOLE_SPACING: f64 = 50.0;
const WAVES: usize = 16;

/// How planted domains lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layout {
    /// Gently folded layers of equal thickness.
    Layers,
    /// A meandering channel, cut into layers.
    Channel,
    /// Lenses, each a domain, in one host rock.
    Pods,
}

/// A simulated deposit: metre samples in vertical holes, on a jittered grid of 50 m.
///
/// Each domain draws a mean for each variable, with standard deviation 0.5. About it lie noise of
/// standard deviation 1, and a smooth drift. Values are the exponentials, skewed as grades are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planted {
    /// How the domains lie.
    pub layout: Layout,
    /// How many there are.
    pub domains: usize,
    /// The number of holes.
    pub holes: usize,
    /// The samples in each.
    pub samples_per_hole: usize,
    /// The number of variables.
    pub variables: usize,
    /// The standard deviation of the drift.
    pub drift: f64,
    /// The seed.
    pub seed: u64,
}

/// The samples of a [`Planted`] deposit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlantedSamples {
    /// x, y and z, hole by hole.
    pub points: Array2<f64>,
    /// A column per variable.
    pub values: Array2<f64>,
    /// Each sample's true domain.
    pub domains: Vec<usize>,
}

impl Planted {
    /// 144 holes of 60 samples, with 14 variables and a drift of 0.2.
    pub fn new(layout: Layout, domains: usize, seed: u64) -> Self {
        Self { layout, domains, holes: 144, samples_per_hole: 60, variables: 14, drift: 0.2, seed }
    }

    /// Draws the samples.
    pub fn simulate(&self) -> PlantedSamples {
        let (mut random, side) = (stream(self.seed, 0), (self.holes as f64).sqrt().ceil());
        let mut units = Vec::new();
        for hole in 0..self.holes {
            let cell = [hole as f64 % side, (hole as f64 / side).floor()];
            let [x, y] = cell.map(|cell| (cell + random.random_range(0.2..0.8)) / side);
            let depth = |i: usize| (i as f64 + 0.5) / self.samples_per_hole as f64;
            units.extend((0..self.samples_per_hole).map(|i| [x, y, depth(i)]));
        }
        let phase = random.random_range(0.0..TAU);
        let domains: Vec<usize> = units.iter().map(|&unit| self.domain_at(unit, phase)).collect();

        let normal = |random: &mut Generator| random.sample::<f64, _>(StandardNormal);
        let mut table = |shape: (usize, usize), deviation: f64| {
            Array2::from_shape_fn(shape, |_| deviation * normal(&mut random))
        };
        let means = table((self.domains.max(1), self.variables), 0.5);
        let loadings = table((self.variables, WAVES), self.drift * (2.0 / WAVES as f64).sqrt());
        let waves = table((WAVES, 4), 8.0);
        let mut values = table((units.len(), self.variables), 1.0);
        for ((mut row, &[x, y, depth]), &domain) in
            values.outer_iter_mut().zip(&units).zip(&domains)
        {
            let heights = waves.dot(&Array1::from_iter([x, y, depth, 1.0])).cos();
            row += &(loadings.dot(&heights) + means.row(domain));
        }
        let sizes = [HOLE_SPACING * side, HOLE_SPACING * side, -(self.samples_per_hole as f64)];
        let points = Array2::from(units) * Array1::from_iter(sizes);
        PlantedSamples { points, values: values.exp(), domains }
    }

    /// The domain at a point of the unit cube.
    fn domain_at(&self, [x, y, depth]: [f64; 3], phase: f64) -> usize {
        let others = self.domains.saturating_sub(1);
        let layer = |count: usize| {
            let folded = depth + 0.05 * (4.0 * x + 2.0 * y + phase).sin();
            ((folded * count as f64) as usize).min(count.saturating_sub(1))
        };
        match self.layout {
            Layout::Layers => layer(self.domains),
            Layout::Channel => {
                let across = (x - 0.5 - 0.2 * (6.0 * y + phase).sin()) / 0.22;
                if across.hypot(depth / 0.6) < 1.0 { others } else { layer(others) }
            }
            Layout::Pods => {
                let holds = |&pod: &usize| {
                    let (north, east) = (phase + TAU * pod as f64 / others as f64).sin_cos();
                    let plan = (x - 0.5 - 0.32 * east).hypot(y - 0.5 - 0.32 * north);
                    (plan / 0.2).hypot((depth - 0.5) / 0.4) < 1.0
                };
                (1..=others).find(holds).unwrap_or(0)
            }
        }
    }
}
