//! The mean and spread of proportions over many Gaussian hypotheses.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// Hypotheses this much less likely than the best, in logarithms, are passed over.
const NEGLIGIBLE: f64 = 8.0;
/// Past this many standard deviations, a bound cuts off nothing that matters.
const CLEAR: f64 = 4.0;

/// A Gaussian belief about the three oxides' amounts.
pub(super) struct Hypothesis {
    pub log_weight: f64,
    pub chi_square: f64,
    pub mean: [f64; 3],
    pub covariance: [[f64; 3]; 3],
}

impl Hypothesis {
    /// Keeps one amount positive: the Gaussian with the moments of the truncated one.
    fn truncate(&mut self, oxide: usize) {
        let sigma = self.covariance[oxide][oxide].sqrt();
        let z = self.mean[oxide] / sigma;
        if z > CLEAR {
            return;
        }
        // The tail's mass underflows further out, where the hazard is -z.
        let near = z.max(-30.0);
        let mass = 0.5 * libm::erfc(-near * FRAC_1_SQRT_2);
        let hazard = (-0.5 * near * near).exp() / (TAU.sqrt() * mass) + (near - z);
        self.log_weight += mass.ln() - 0.5 * (z * z - near * near);
        self.chi_square += z.min(0.0).powi(2);
        let gain = self.covariance[oxide].map(|value| value / sigma);
        let shrink = (hazard * (hazard + z)).clamp(0.0, 0.999);
        for row in 0..3 {
            self.mean[row] += hazard * gain[row];
            for column in 0..3 {
                self.covariance[row][column] -= shrink * gain[row] * gain[column];
            }
        }
    }
}

/// Running sums, weighted relative to the best hypothesis so far.
#[derive(Clone)]
pub(super) struct Posterior {
    best: f64,
    weight: f64,
    chi_square: f64,
    shares: [f64; 3],
    squares: [f64; 3],
}

impl Posterior {
    pub const EMPTY: Self =
        Self { best: f64::MIN, weight: 0.0, chi_square: 0.0, shares: [0.0; 3], squares: [0.0; 3] };

    /// The logarithm of the weight that a hypothesis must exceed to count.
    pub fn floor(&self) -> f64 {
        self.best - NEGLIGIBLE
    }

    pub fn add(&mut self, mut hypothesis: Hypothesis) {
        for oxide in 0..3 {
            hypothesis.truncate(oxide);
            if hypothesis.log_weight <= self.floor() || hypothesis.log_weight.is_nan() {
                return;
            }
        }
        let Hypothesis { log_weight, chi_square, mean, covariance } = hypothesis;
        let lesser = (-(log_weight - self.best).abs()).exp();
        let (old, new) = if log_weight > self.best { (lesser, 1.0) } else { (1.0, lesser) };
        self.best = self.best.max(log_weight);
        self.weight = old * self.weight + new;
        self.chi_square = old * self.chi_square + new * chi_square;

        let amounts = mean.map(|amount| amount.max(1e-9));
        let total: f64 = amounts.iter().sum();
        let with_total = covariance.map(|row| row.iter().sum::<f64>());
        let of_total: f64 = with_total.iter().sum();
        for oxide in 0..3 {
            let share = amounts[oxide] / total;
            let variance =
                covariance[oxide][oxide] - share * (2.0 * with_total[oxide] - share * of_total);
            let square = share * share + variance / (total * total);
            self.shares[oxide] = old * self.shares[oxide] + new * share;
            self.squares[oxide] = old * self.squares[oxide] + new * square;
        }
    }

    /// The proportions, their standard deviations, and the mean χ².
    pub fn summary(&self) -> ([f64; 3], [f64; 3], f64) {
        let shares = self.shares.map(|sum| sum / self.weight);
        let spread = |at: usize| self.squares[at] / self.weight - shares[at] * shares[at];
        let deviations = std::array::from_fn(|at| spread(at).clamp(0.0, 0.25).sqrt());
        (shares, deviations, self.chi_square / self.weight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncating_at_the_mean_gives_the_half_normal() {
        let covariance = [[4.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let mut half = Hypothesis { log_weight: 0.0, chi_square: 0.0, mean: [0.0; 3], covariance };
        half.truncate(0);
        let found = [half.log_weight.exp(), half.mean[0], half.covariance[0][0]];
        let expected = [0.5, 2.0 * (4.0 / TAU).sqrt(), 4.0 * (1.0 - 4.0 / TAU)];
        approx::assert_abs_diff_eq!(found[..], expected[..], epsilon = 1e-12);
    }
}
