//! Adding trees one after another, for one target.

use fearless_simd::Level;
use ndarray::ArrayView1;
use orelab_core::Result;
use orelab_core::random::{Generator, stream};
use rand::RngExt;
use rand::seq::index;

use super::bins::Binned;
use super::branch::Branch;
use super::grow::Grower;
use super::histogram::Objective;
use super::rows::{Rows, Store};
use super::{Booster, GradientBoosting};
use crate::trees::ensemble::{magnitude, normalise};
use crate::trees::tree::{Preorder, Tree};

/// Boosting in progress. Residuals are in units of `scale`, to stay within an `f32`'s range.
pub(super) struct Rounds<'a> {
    parameters: &'a GradientBoosting,
    binned: &'a Binned,
    level: Level,
    random: Generator,
    scale: f64,
    mean: f64,
    training: Store,
    held_out: Store,
    /// Each tree and its weight.
    trees: Vec<(Branch, f64)>,
}

impl<'a> Rounds<'a> {
    pub fn new(
        parameters: &'a GradientBoosting,
        binned: &'a Binned,
        target: ArrayView1<'_, f64>,
        [training, held_out]: [&[usize]; 2],
        level: Level,
    ) -> Self {
        let scale = magnitude(target);
        let sum: f64 = training.iter().map(|&row| target[row] / scale).sum();
        let mean = sum / training.len() as f64;
        let store = |rows| Store::new(binned, rows, |row| (target[row] / scale - mean) as f32);
        let (training, held_out) = (store(training), store(held_out));
        let random = stream(parameters.seed, 1);
        Self { parameters, binned, level, random, scale, mean, training, held_out, trees: vec![] }
    }

    pub fn add_tree(&mut self) {
        let rate = self.parameters.learning_rate;
        let dropped = self.draw_dropped();
        if dropped.is_empty() {
            return self.grow(rate);
        }
        let count = dropped.len() as f64;
        dropped.iter().for_each(|&tree| self.apply(tree, -1.0));
        self.grow(rate / (count + rate));
        for tree in dropped {
            self.trees[tree].1 *= count / (count + rate);
            self.apply(tree, 1.0);
        }
    }

    pub fn held_out_error(&self) -> f64 {
        self.held_out.squared_error()
    }

    /// The starting value, the trees, and each feature's share of their gains.
    pub fn finish(self) -> Result<(f64, Vec<Tree>, Vec<f64>)> {
        let mut gains = vec![0.0; self.binned.edges.len()];
        let flatten = |(branch, weight): &(Branch, f64)| {
            let mut tree = Preorder::default();
            branch.write(&self.binned.edges, weight * self.scale, &mut tree, &mut gains);
            Tree::new(tree)
        };
        let trees = self.trees.iter().map(flatten).collect::<Result<_>>()?;
        normalise(&mut gains);
        Ok((self.mean * self.scale, trees, gains))
    }

    fn draw_dropped(&mut self) -> Vec<usize> {
        let GradientBoosting { booster, skip_drop, drop_rate, .. } = *self.parameters;
        if booster != Booster::Dart || self.random.random_bool(skip_drop) {
            return Vec::new();
        }
        (0..self.trees.len()).filter(|_| self.random.random_bool(drop_rate)).collect()
    }

    fn draw_features(&mut self) -> Vec<usize> {
        let all = self.binned.edges.len();
        let wanted = ((self.parameters.column_subsample * all as f64) as usize).max(1);
        let mut features = index::sample(&mut self.random, all, wanted).into_vec();
        features.sort_unstable();
        features
    }

    /// Adds a tree to the model, or with a `sign` of -1 takes it out.
    fn apply(&mut self, tree: usize, sign: f64) {
        let (branch, weight) = &self.trees[tree];
        for store in [&mut self.training, &mut self.held_out] {
            branch.subtract_from_all(store.shards(self.level), sign * weight);
        }
    }

    fn grow(&mut self, weight: f64) {
        let GradientBoosting { lambda, alpha, gamma, subsample, max_depth, .. } = *self.parameters;
        let objective = Objective {
            lambda,
            alpha: alpha / self.scale,
            gamma: gamma / self.scale / self.scale,
            min_child_weight: self.parameters.min_child_weight.max(1.0),
        };
        let features = &self.draw_features();
        let favourite = self.random.random_range(0..features.len());
        let grower = Grower { objective, features, favourite, weight };
        let shards = self.training.shards(self.level);
        let branch = if subsample < 1.0 {
            let sample = |rows| Rows::sample(rows, || self.random.random::<f64>() < subsample);
            let (drawn, others) = shards.into_iter().map(sample).unzip();
            let branch = grower.grow(drawn, max_depth);
            branch.subtract_from_all(others, weight);
            branch
        } else {
            grower.grow(shards, max_depth)
        };
        branch.subtract_from_all(self.held_out.shards(self.level), weight);
        self.trees.push((branch, weight));
    }
}
