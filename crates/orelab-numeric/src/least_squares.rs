//! Least squares with non-negative weights, which may also have to sum to 1.

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis};
use orelab_core::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::failed;
use crate::linalg::{gram, matmul};

/// What the weights must satisfy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Constraint {
    /// Each is 0 or more.
    NonNegative,
    /// Each is 0 or more, and they sum to 1: "fully constrained".
    Simplex,
}

/// Finds the weighted sum of fixed components that is nearest to an observation.
///
/// It is the active-set method of Lawson and Hanson (1974) on the components' dot products, as in
/// Bro and de Jong (1997), so each observation is read once. The sum constraint is exact, not a
/// penalty, and scaling all the numbers changes nothing. A component that the others already span
/// gets no weight.
///
/// ```
/// use ndarray::array;
/// use orelab_numeric::least_squares::{ConstrainedLeastSquares, Constraint};
///
/// let components = array![[0.2, 0.4, 0.6], [0.6, 0.4, 0.2]];
/// let solver = ConstrainedLeastSquares::new(&components, Constraint::Simplex)?;
/// let weights = solver.solve(&array![0.3, 0.4, 0.5])?;
/// assert!((weights[0] - 0.75).abs() < 1e-12);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ConstrainedLeastSquares {
    components: Array2<f64>,
    /// The components' dot products. On the simplex, a constant is added to all: that moves no
    /// minimum, and makes the matrix definite even if one component is a multiple of another.
    products: Array2<f64>,
    constraint: Constraint,
}

/// The share of a component's squared length below which it counts as spanned by the others.
const SPANNED: f64 = 1e-13;
/// The share of the largest term in a gradient below which it is rounding error.
const FLAT: f64 = 1e-13;

impl ConstrainedLeastSquares {
    /// Prepares for `components`, one per row.
    ///
    /// # Errors
    /// If they are empty or not finite.
    pub fn new(components: &ArrayRef2<f64>, constraint: Constraint) -> Result<Self> {
        let components = orelab_core::Training::from_features(components)?.features().to_owned();
        let mut products = gram(&components);
        if constraint == Constraint::Simplex {
            products += products.diag().mean().filter(|&mean| mean > 0.0).unwrap_or(1.0);
        }
        Ok(Self { components, products, constraint })
    }

    /// The weight of each component in one observation; NaN if the observation is not finite.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] unless the observation is as long as a component.
    pub fn solve(&self, observation: &ArrayRef1<f64>) -> Result<Array1<f64>> {
        Ok(self.solve_rows(&observation.view().insert_axis(Axis(0)))?.remove_axis(Axis(0)))
    }

    /// [`solve`](Self::solve) for each row, on all threads: a row of weights per observation.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] unless the observations are as long as a component.
    pub fn solve_rows(&self, observations: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        Error::require_columns("observations", self.components.ncols(), observations.ncols())?;
        let mut rows = matmul(observations, &self.components.t()).map_err(failed("unmixing"))?;
        rows.outer_iter_mut().into_par_iter().with_min_len(64).for_each_init(
            || ActiveSet::new(self),
            |set, mut row| {
                set.solve(&row);
                row.assign(&ndarray::aview1(&set.weights));
            },
        );
        Ok(rows)
    }
}

/// One thread's working memory.
struct ActiveSet<'a> {
    problem: &'a ConstrainedLeastSquares,
    weights: Vec<f64>,
    /// The components whose weights are free to move.
    free: Vec<usize>,
    /// The Cholesky factor of their products, a row at a time, since they enter one at a time.
    factor: Vec<f64>,
    /// Their best weights, signs aside.
    trial: Vec<f64>,
    ones: Vec<f64>,
    /// Components that failed to enter since the weights last moved.
    refused: Vec<usize>,
}

impl<'a> ActiveSet<'a> {
    fn new(problem: &'a ConstrainedLeastSquares) -> Self {
        let weights = vec![0.0; problem.products.nrows()];
        let (factor, trial, ones) = Default::default();
        Self { problem, weights, free: Vec::new(), factor, trial, ones, refused: Vec::new() }
    }

    /// `targets` holds the observation's dot product with each component.
    fn solve(&mut self, targets: &ArrayRef1<f64>) {
        if targets.iter().any(|target| !target.is_finite()) {
            return self.weights.fill(f64::NAN);
        }
        self.weights.fill(0.0);
        self.free.clear();
        self.factor.clear();
        self.refused.clear();
        // The method ends by itself; the bound only guards against a cycle made by rounding.
        for _ in 0..30 * self.weights.len() {
            let Some(entering) = self.steepest(targets) else { return };
            if self.admit(entering) {
                self.descend(targets);
            }
            if self.weights[entering] > 0.0 {
                self.refused.clear();
            } else {
                self.refused.push(entering);
            }
        }
    }

    /// The fixed component whose weight would lower the error fastest, if any would.
    fn steepest(&self, targets: &ArrayRef1<f64>) -> Option<usize> {
        let products = &self.problem.products;
        let pull = |j: usize| -> f64 {
            targets[j] - self.free.iter().map(|&k| products[[j, k]] * self.weights[k]).sum::<f64>()
        };
        let level = match (self.problem.constraint, self.free.first()) {
            (Constraint::NonNegative, _) => 0.0,
            (Constraint::Simplex, Some(&first)) => pull(first),
            (Constraint::Simplex, None) => f64::NEG_INFINITY,
        };
        let noise = FLAT * targets.fold(0.0_f64, |largest, target| largest.max(target.abs()));
        (0..targets.len())
            .filter(|j| self.weights[*j] == 0.0 && !self.refused.contains(j))
            .map(|j| (j, pull(j)))
            .filter(|&(_, pull)| pull > level + noise)
            .reduce(|best, other| if other.1 > best.1 { other } else { best })
            .map(|(j, _)| j)
    }

    /// Frees a component and extends the factor, unless the free ones already span it.
    fn admit(&mut self, component: usize) -> bool {
        let products = self.problem.products.row(component);
        let start = self.factor.len();
        self.factor.extend(self.free.iter().map(|&k| products[k]));
        let (factor, row) = self.factor.split_at_mut(start);
        solve_lower(factor, row);
        let pivot = products[component] - dot(row, row);
        let independent = pivot > SPANNED * products[component];
        if independent {
            self.factor.push(pivot.sqrt());
            self.free.push(component);
        } else {
            self.factor.truncate(start);
        }
        independent
    }

    /// Moves towards the free components' best weights, fixing at 0 each that gets there first.
    fn descend(&mut self, targets: &ArrayRef1<f64>) {
        loop {
            self.find_trial(targets);
            let moves = self.free.iter().zip(&self.trial);
            let blocked = moves.clone().filter(|(_, trial)| **trial <= 0.0).map(|(&k, trial)| {
                (self.weights[k] / (self.weights[k] - trial).max(f64::MIN_POSITIVE), k)
            });
            let Some((step, leaving)) = blocked.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return moves.for_each(|(&k, &trial)| self.weights[k] = trial);
            };
            moves.for_each(|(&k, trial)| self.weights[k] += step * (trial - self.weights[k]));
            self.weights[leaving] = 0.0;
            self.factor.clear();
            for k in std::mem::take(&mut self.free) {
                if !(self.weights[k] > 0.0 && self.admit(k)) {
                    self.weights[k] = 0.0;
                }
            }
        }
    }

    fn find_trial(&mut self, targets: &ArrayRef1<f64>) {
        self.trial.clear();
        self.trial.extend(self.free.iter().map(|&k| targets[k]));
        solve_lower(&self.factor, &mut self.trial);
        if self.problem.constraint == Constraint::Simplex {
            self.ones.clear();
            self.ones.resize(self.free.len(), 1.0);
            solve_lower(&self.factor, &mut self.ones);
            let multiplier = (dot(&self.ones, &self.trial) - 1.0) / dot(&self.ones, &self.ones);
            self.trial.iter_mut().zip(&self.ones).for_each(|(x, one)| *x -= multiplier * one);
        }
        for i in (0..self.trial.len()).rev() {
            let row = packed_row(&self.factor, i);
            let solved = self.trial[i] / row[i];
            self.trial[..i].iter_mut().zip(row).for_each(|(x, l)| *x -= l * solved);
            self.trial[i] = solved;
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn packed_row(factor: &[f64], i: usize) -> &[f64] {
    &factor[i * (i + 1) / 2..][..=i]
}

fn solve_lower(factor: &[f64], right: &mut [f64]) {
    for i in 0..right.len() {
        let row = packed_row(factor, i);
        right[i] = (right[i] - dot(&row[..i], right)) / row[i];
    }
}
