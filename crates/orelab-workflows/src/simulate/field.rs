//! What the simulated deposits are made of.

use std::f64::consts::TAU;

use orelab_core::random::Generator;
use rand::RngExt;
use rand_distr::StandardNormal;

/// A random field of variance 1 and unit scale: a sum of waves, each a wave vector and a phase.
#[derive(Clone, Debug)]
pub struct Field(Vec<([f64; 3], f64)>);

impl Field {
    const WAVES: usize = 96;

    pub fn new(rng: &mut Generator) -> Self {
        let wave = |_| {
            // Cauchy wave vectors give an exponential covariance, as rough as real grades are.
            let spread = normal(rng).abs().max(0.01);
            (std::array::from_fn(|_| normal(rng) / spread), rng.random_range(0.0..TAU))
        };
        Self((0..Self::WAVES).map(wave).collect())
    }

    pub fn at(&self, [u, v, w]: [f64; 3]) -> f64 {
        let waves = self.0.iter().map(|([a, b, c], phase)| (a * u + b * v + c * w + phase).cos());
        waves.sum::<f64>() * (2.0 / Self::WAVES as f64).sqrt()
    }
}

pub fn normal(rng: &mut Generator) -> f64 {
    rng.sample(StandardNormal)
}

pub fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}
