//! The one training loop behind both back-propagation networks.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{Array1, Array2, ArrayRef2, Axis};
use orelab_core::random::{Generator, stream};
use orelab_core::{Error, Monitor, Result};
use orelab_numeric::linalg::matmul;
use orelab_numeric::{ZScores, failed};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::layers::{Activation, Layers};
use super::{NeuralNetwork, require_hidden};
use crate::learners::affine::Affine;
use crate::learners::elementwise::softmax;
use crate::learners::parameters::{
    Convergence, require_non_negative, require_positive, require_some, require_up_to,
};

const MAX_LAYERS: usize = 32;
/// Training has converged after more than this many epochs without progress.
const PATIENCE: usize = 10;
/// How much of Adam's running mean gradient, and mean squared gradient, survives a step.
const DECAY: (f64, f64) = (0.9, 0.999);

/// What the output layer is scored by.
#[derive(Clone, Copy)]
pub(super) enum Loss<'a> {
    /// Half the squared error against these targets.
    Squared(&'a ArrayRef2<f64>),
    /// The cross-entropy of a softmax over `count` classes.
    CrossEntropy { classes: &'a [usize], count: usize },
}

impl Loss<'_> {
    fn outputs(self) -> usize {
        match self {
            Self::Squared(targets) => targets.ncols(),
            Self::CrossEntropy { count, .. } => count,
        }
    }

    /// Two classes need one logit, so the first is held at 0. Training both would double the step.
    fn pin(self, output: &mut Affine) {
        if matches!(self, Self::CrossEntropy { count: 2, .. }) {
            output.weights.column_mut(0).fill(0.0);
            output.intercepts[0] = 0.0;
        }
    }

    /// Turns the outputs for the samples `batch` into their gradients, and returns the summed loss.
    fn differentiate(self, outputs: &mut Array2<f64>, batch: &[usize]) -> f64 {
        match self {
            Self::Squared(targets) => {
                *outputs -= &targets.select(Axis(0), batch);
                outputs.fold(0.0, |sum, error| sum + 0.5 * error * error) / targets.ncols() as f64
            }
            Self::CrossEntropy { classes, .. } => {
                softmax(outputs);
                let losses = outputs.outer_iter_mut().zip(batch).map(|(mut row, &sample)| {
                    let probability = row[classes[sample]];
                    row[classes[sample]] -= 1.0;
                    -(probability + f64::MIN_POSITIVE).ln()
                });
                losses.sum()
            }
        }
    }
}

/// Trains by Adam (Kingma and Ba, 2015) on shuffled batches of z-scored features.
pub(super) fn train(
    network: &NeuralNetwork,
    features: &ArrayRef2<f64>,
    loss: Loss<'_>,
    monitor: Monitor<'_>,
) -> Result<(Layers, Convergence)> {
    check(network, features, loss)?;
    let scores = ZScores::fit(features)?;
    let rows = scores.apply(features)?;
    let mut random = stream(network.seed, 0);
    let mut widths = vec![network.hidden; network.layers + 2];
    (widths[0], widths[network.layers + 1]) = (rows.ncols(), loss.outputs());
    let start = |sides: &[usize]| random_layer(sides[0], sides[1], network.activation, &mut random);
    let mut layers: Vec<Affine> = widths.windows(2).map(start).collect();
    loss.pin(&mut layers[network.layers]);
    let mut adam = Adam::new(&layers, network.learning_rate);

    let task = monitor.task("epochs", network.epochs);
    let mut order: Vec<usize> = (0..rows.nrows()).collect();
    let mut convergence = Convergence { converged: false, iterations: 0, gap: 0.0 };
    let (mut best, mut stalled) = (f64::MAX, 0);
    while convergence.iterations < network.epochs && !convergence.converged {
        order.shuffle(&mut random);
        let mut mean_loss = 0.0;
        for batch in order.chunks(network.batch_size) {
            let inputs = rows.select(Axis(0), batch);
            let (sum, gradients) = gradients(&layers, network.activation, inputs, loss, batch)?;
            mean_loss += sum / order.len() as f64;
            adam.step(&mut layers, &gradients, batch.len(), network.alpha);
            loss.pin(&mut layers[network.layers]);
        }
        if !mean_loss.is_finite() {
            let reason = "the loss overflowed: lower learning_rate".to_owned();
            return Err(Error::Numerical { what: "back-propagation", reason });
        }
        let gap = (best - mean_loss).max(0.0);
        stalled = if gap < network.tolerance { stalled + 1 } else { 0 };
        best = best.min(mean_loss);
        let iterations = convergence.iterations + 1;
        convergence = Convergence { converged: stalled > PATIENCE, iterations, gap };
        task.advance(1)?;
    }
    let output = layers.remove(network.layers);
    Ok((Layers { scores, hidden: layers, activation: network.activation, output }, convergence))
}

fn check(network: &NeuralNetwork, features: &ArrayRef2<f64>, loss: Loss<'_>) -> Result<()> {
    require_up_to("layers", network.layers, MAX_LAYERS)?;
    let between = network.hidden.saturating_mul(network.layers - 1);
    let weights_per_unit = between.saturating_add(features.ncols() + loss.outputs());
    let batch_outputs = network.batch_size.min(features.nrows()) * network.layers;
    require_hidden(network.hidden, weights_per_unit.max(batch_outputs))?;
    require_positive("learning_rate", network.learning_rate)?;
    require_non_negative("alpha", network.alpha)?;
    require_non_negative("tolerance", network.tolerance)?;
    require_some("epochs", network.epochs)?;
    require_some("batch_size", network.batch_size)
}

/// Uniform weights, of the spread that Glorot and Bengio (2010) give.
fn random_layer(from: usize, to: usize, activation: Activation, random: &mut Generator) -> Affine {
    let factor = if activation == Activation::Sigmoid { 2.0 } else { 6.0 };
    let bound = (factor / (from + to) as f64).sqrt();
    let mut draw = || random.random_range(-bound..bound);
    let weights = Array2::from_shape_simple_fn((from, to), &mut draw);
    Affine { weights, intercepts: Array1::from_shape_simple_fn(to, draw) }
}

/// The loss summed over a batch, and its gradient for each layer.
fn gradients(
    layers: &[Affine],
    activation: Activation,
    features: Array2<f64>,
    loss: Loss<'_>,
    batch: &[usize],
) -> Result<(f64, Vec<Affine>)> {
    let last = layers.len() - 1;
    let (mut inputs, mut sums) = (vec![features], Vec::new());
    for (index, layer) in layers[..last].iter().enumerate() {
        sums.push(layer.apply(&inputs[index])?);
        inputs.push(activation.apply(sums[index].clone()));
    }
    let mut slope = layers[last].apply(&inputs[last])?;
    let total = loss.differentiate(&mut slope, batch);

    let mut gradients = Vec::new();
    for (index, layer) in layers.iter().enumerate().rev() {
        let weights = matmul(&inputs[index].t(), &slope).map_err(failed("back-propagation"))?;
        gradients.push(Affine { weights, intercepts: slope.sum_axis(Axis(0)) });
        if index > 0 {
            slope = matmul(&slope, &layer.weights.t()).map_err(failed("back-propagation"))?;
            activation.chain(&mut slope, &sums[index - 1], &inputs[index]);
        }
    }
    gradients.reverse();
    Ok((total, gradients))
}

struct Adam {
    /// The running mean gradient and mean squared gradient of every weight and intercept.
    moments: (Vec<f64>, Vec<f64>),
    /// [`DECAY`] to the power of the steps taken.
    decayed: (f64, f64),
    learning_rate: f64,
}

/// The factors of one update. `penalty` and `share` turn a weight and a sum into a mean gradient.
#[derive(Clone, Copy)]
struct Step {
    rate: f64,
    penalty: f64,
    share: f64,
}

impl Adam {
    fn new(layers: &[Affine], learning_rate: f64) -> Self {
        let count = layers.iter().map(|layer| layer.weights.len() + layer.outputs()).sum();
        Self { moments: (vec![0.0; count], vec![0.0; count]), decayed: (1.0, 1.0), learning_rate }
    }

    fn step(&mut self, layers: &mut [Affine], gradients: &[Affine], batch: usize, alpha: f64) {
        self.decayed = (self.decayed.0 * DECAY.0, self.decayed.1 * DECAY.1);
        let rate = self.learning_rate * (1.0 - self.decayed.1).sqrt() / (1.0 - self.decayed.0);
        let mut at = 0;
        for (layer, gradient) in layers.iter_mut().zip(gradients) {
            let weights = (layer.weights.as_slice_mut(), gradient.weights.as_slice(), alpha);
            let intercepts = (layer.intercepts.as_slice_mut(), gradient.intercepts.as_slice(), 0.0);
            for (values, sums, penalty) in [weights, intercepts] {
                let (values, sums) = values.zip(sums).expect("layers are row-major");
                let moments = (&mut self.moments.0[at..], &mut self.moments.1[at..]);
                let step = Step { rate, penalty, share: 1.0 / batch as f64 };
                dispatch!(Level::new(), simd => update(simd, values, sums, moments, step));
                at += sums.len();
            }
        }
    }
}

#[simd]
fn update<S: Simd>(
    _: S,
    values: &mut [f64],
    sums: &[f64],
    moments: (&mut [f64], &mut [f64]),
    step: Step,
) {
    let moments = moments.0.iter_mut().zip(moments.1);
    for ((value, sum), (mean, square)) in values.iter_mut().zip(sums).zip(moments) {
        let gradient = (sum + step.penalty * *value) * step.share;
        *mean = DECAY.0 * *mean + (1.0 - DECAY.0) * gradient;
        *square = DECAY.1 * *square + (1.0 - DECAY.1) * gradient * gradient;
        *value -= step.rate * *mean / (square.sqrt() + 1e-8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = stream(1, 0);
        let features = Array2::from_shape_simple_fn((4, 3), || random.random_range(-1.0..1.0));
        let targets = features.slice(ndarray::s![.., ..1]).mapv(f64::cos);
        let losses =
            [Loss::Squared(&targets), Loss::CrossEntropy { classes: &[0, 2, 1, 2], count: 3 }];
        for activation in
            [Activation::Sigmoid, Activation::Tanh, Activation::Relu, Activation::Sine]
        {
            for loss in losses {
                let layers = [(3, 5), (5, 4), (4, loss.outputs())]
                    .map(|(from, to)| random_layer(from, to, activation, &mut random));
                let run = |layers: &[Affine]| {
                    gradients(layers, activation, features.clone(), loss, &[0, 1, 2, 3]).unwrap()
                };
                let (total, found) = run(&layers);
                for (layer, found) in found.iter().enumerate() {
                    for (index, &slope) in found.weights.indexed_iter() {
                        let mut nudged = layers.clone();
                        nudged[layer].weights[index] += 1e-7;
                        assert!(((run(&nudged).0 - total) / 1e-7 - slope).abs() < 1e-5);
                    }
                }
            }
        }
    }

    #[test]
    fn every_level_takes_the_same_step() {
        let sums: Vec<f64> = (0..37).map(|index| f64::from(index).sin()).collect();
        let [native, baseline] = [Level::new(), Level::baseline()].map(|level| {
            let (mut values, mut mean, mut square) = ([0.5; 37], [0.1; 37], [0.2; 37]);
            let step = Step { rate: 0.01, penalty: 0.1, share: 0.25 };
            dispatch!(level, simd => update(simd, &mut values, &sums, (&mut mean, &mut square), step));
            values
        });
        assert_eq!(native, baseline);
    }
}
