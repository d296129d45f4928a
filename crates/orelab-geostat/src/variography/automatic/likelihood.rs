//! The search for the most probable model, by Levenberg-Marquardt steps.

use fearless_simd::Level;
use ndarray::{Array1, Array2, Axis};
use orelab_core::Result;
use orelab_numeric::failed;
use orelab_numeric::linalg::{Cholesky, gram};
use rayon::prelude::*;

use super::candidate::Candidate;
use super::evidence::Evidence;
use super::trials::Trials;

/// Trials share holes and neighbours, so each counts as this much of an independent one.
const INDEPENDENCE: f64 = 0.5;
/// How far the total sill's logarithm is expected to lie from that of the samples' variance.
const SILL_DEVIATION: f64 = 0.2;
const MAX_STEPS: usize = 8;
const MAX_RETRIES: usize = 6;
/// A smaller fall in the cost is lost in its sampling error.
const SETTLED: f64 = 0.3;
const NUDGE: f64 = 1e-4;
/// Up to this many samples may lie farther apart than the prior's ranges. No small step from there
/// lowers the cost, however smooth the values, so the search also starts from longer ranges.
const FEW_SAMPLES: usize = 256;

/// A candidate, and how it fared.
pub struct Verdict {
    pub candidate: Candidate,
    /// The total sill at which the errors match their kriging variances.
    pub sill: f64,
    /// Standardised errors, times the geometric mean deviation. The least sum of their squares is
    /// then the greatest Gaussian likelihood, with the sill at its best.
    errors: Array1<f64>,
    /// The number of independent trials, over that sum.
    weight: f64,
    surprises: Vec<f64>,
    /// Minus twice the logarithm of the posterior density.
    cost: f64,
}

impl Verdict {
    fn residuals(&self, weight: f64) -> Array1<f64> {
        let errors = self.errors.iter().map(|error| error * weight.sqrt());
        errors.chain(self.surprises.iter().copied()).collect()
    }
}

pub struct Likelihood<'a> {
    pub evidence: &'a Evidence,
    pub trials: Trials,
    /// How many of the parameters may move.
    pub free: usize,
}

impl Likelihood<'_> {
    fn judge(&self, candidate: Candidate) -> Result<Verdict> {
        let model = candidate.model(1.0)?;
        let outcomes = self.trials.krige(Level::new(), &model);
        let count = outcomes.len() as f64;
        let standardised: Array1<f64> =
            outcomes.iter().map(|o| o.error / o.variance.sqrt()).collect();
        let sill = standardised.dot(&standardised) / count;
        // Eight variances of 1e-4 to 2 multiply safely, which saves most of the logarithms.
        let products =
            outcomes.chunks(8).map(|some| some.iter().map(|o| o.variance).product::<f64>());
        let errors = standardised * (products.map(f64::ln).sum::<f64>() / count / 2.0).exp();

        let off_nugget =
            |(nugget, deviation): (f64, f64)| (model.nugget() * sill - nugget) / deviation;
        let mut surprises: Vec<f64> = candidate.surprises().collect();
        surprises.push(sill.ln() / SILL_DEVIATION);
        surprises.extend(self.evidence.nugget.map(off_nugget));
        let independent = INDEPENDENCE * count.min(self.evidence.positions.len() as f64);
        let squares = errors.dot(&errors);
        let cost = independent * squares.ln() + surprises.iter().map(|s| s * s).sum::<f64>();
        Ok(Verdict { candidate, sill, errors, weight: independent / squares, surprises, cost })
    }

    /// `None` if the trials say nothing: there are none, or none has an error.
    pub fn improve(&self, start: Candidate) -> Result<Option<Verdict>> {
        let second = (self.evidence.positions.len() <= FEW_SAMPLES).then(|| start.lengthened());
        let mut verdicts = Vec::from_iter(self.descend(start)?);
        verdicts.extend(second.and_then(|start| self.descend(start).ok()?));
        Ok(verdicts.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost)))
    }

    fn descend(&self, start: Candidate) -> Result<Option<Verdict>> {
        let mut best = self.judge(start)?;
        if !best.cost.is_finite() {
            return Ok(None);
        }
        let mut damping = 1.0;
        for _ in 0..MAX_STEPS {
            let residuals = best.residuals(best.weight);
            let slopes = self.slopes(&best, &residuals)?;
            let (curvature, gradient) =
                (gram(&slopes), slopes.dot(&residuals).insert_axis(Axis(1)));
            let before = best.cost;
            for _ in 0..MAX_RETRIES {
                let damped = &curvature + Array2::<f64>::eye(self.free) * damping;
                let step = Cholesky::new(damped).and_then(|factor| factor.solve(&gradient));
                let step = step.map_err(failed("the automatic variogram"))?;
                let mut moved = best.candidate;
                moved.parameters.iter_mut().zip(step).for_each(|(p, step)| *p -= step);
                if let Some(better) = self.judge(moved).ok().filter(|new| new.cost < before) {
                    (best, damping) = (better, damping / 3.0);
                    break;
                }
                damping = 5.0 * damping + 1.0;
            }
            if before - best.cost < SETTLED {
                break;
            }
        }
        Ok(Some(best))
    }

    /// The derivative of each residual, in a row for each free parameter.
    fn slopes(&self, at: &Verdict, residuals: &Array1<f64>) -> Result<Array2<f64>> {
        let mut slopes = Array2::zeros((self.free, residuals.len()));
        let rows = slopes.outer_iter_mut().into_par_iter().enumerate();
        rows.try_for_each(|(parameter, mut row)| -> Result<()> {
            let mut nudged = at.candidate;
            nudged.parameters[parameter] += NUDGE;
            row.assign(&((self.judge(nudged)?.residuals(at.weight) - residuals) / NUDGE));
            Ok(())
        })?;
        Ok(slopes)
    }
}
