//! Proportions from the shape of the iron band, for rock that the endmembers do not explain.
//!
//! Two logistic curves share out the oxides. Being monotone, they keep the order of band positions
//! even far from any training mixture, which forests and networks do not.

use ndarray::{Array1, Array2, Axis};
use orelab_core::random::stream;
use orelab_numeric::linalg::{Cholesky, matmul};
use orelab_numeric::{ZScores, failed};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Estimate;
use super::variation::{Departure, Library, gaussian, normal};
use crate::iron::Result;
use crate::iron::profile::{BINS, CENTRES};
use crate::iron::shape::{Shape, shapes};

/// Training mixtures of each kind.
const SAMPLES: usize = 2000;
const KINDS: [Departure; 3] = [
    Departure { novelty: [0.5; 3], dilution: 0.2, others: 0.5, patchiness: 1.2 },
    Departure { novelty: [1.0, 0.7, 0.7], dilution: 0.5, others: 0.5, patchiness: 1.0 },
    Departure { novelty: [1.0; 3], dilution: 0.9, others: 0.5, patchiness: 0.3 },
];
pub(super) const MIXTURES: usize = SAMPLES * KINDS.len();
const NEWTON_STEPS: usize = 6;
/// Measures are limited to this many standard deviations.
const REACH: f64 = 3.0;

/// The measures behind the share of hematite, and behind the vitreous share of the goethite.
fn measures(shape: &Shape, colour: Option<[f64; 2]>) -> [Vec<f64>; 2] {
    let Shape { peak, centroid, core, width, drop_off, .. } = *shape;
    [
        [core].into_iter().chain(colour.map(|[yellow, _]| yellow)).collect(),
        [peak, centroid, core, width, drop_off]
            .into_iter()
            .chain(colour.into_iter().flatten())
            .collect(),
    ]
}

/// A logistic curve fitted to shares, by quasi-likelihood.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Curve {
    /// The mean, scale and weight of each measure.
    terms: Vec<[f64; 3]>,
    intercept: f64,
    /// The variance of a share q, over q (1 - q).
    dispersion: f64,
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

impl Curve {
    fn fit(measures: &Array2<f64>, shares: &Array1<f64>, weights: &Array1<f64>) -> Result<Self> {
        let scores = ZScores::fit(measures)?;
        let limited = scores.apply(measures)?.clamp(-REACH, REACH);
        let design = ndarray::concatenate![Axis(1), limited, Array2::ones((shares.len(), 1))];
        let (mut beta, mut dispersion) = (Array1::zeros(design.ncols()), 0.0);
        for _ in 0..NEWTON_STEPS {
            let fitted = design.dot(&beta).mapv(logistic);
            let (errors, variances) = (shares - &fitted, weights * &fitted * (1.0 - &fitted));
            dispersion = weights.dot(&errors.pow2()) / variances.sum();
            let gradient = design.t().dot(&(weights * errors)) - &beta;
            let step = matmul(&(&design.t() * &variances), &design)
                .and_then(|hessian| Cholesky::new(hessian + Array2::<f64>::eye(beta.len())))
                .and_then(|cholesky| cholesky.solve(&gradient.insert_axis(Axis(1))));
            beta += &step.map_err(failed("the regression on band shape"))?.column(0);
        }
        let term = |at| [scores.means()[at], scores.scales()[at], beta[at]];
        let terms = (0..measures.ncols()).map(term).collect();
        Ok(Self { terms, intercept: beta[measures.ncols()], dispersion })
    }

    /// The share, and its variance.
    fn at(&self, measures: &[f64]) -> (f64, f64) {
        let term = |(value, [mean, scale, weight]): (&f64, &[f64; 3])| {
            weight * ((value - mean) / scale).clamp(-REACH, REACH)
        };
        let share =
            logistic(self.intercept + measures.iter().zip(&self.terms).map(term).sum::<f64>());
        (share, self.dispersion * share * (1.0 - share))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ShapeRegression {
    without_colour: [Curve; 2],
    /// Absent if an endmember lacks the visible bands.
    with_colour: Option<[Curve; 2]>,
}

impl ShapeRegression {
    pub fn fit(library: &Library, has_colour: bool, seed: u64) -> Result<Self> {
        let simulate = |at: usize| {
            let mut random = stream(seed, 1 + at as u64);
            let mut sample = KINDS[at / SAMPLES].sample(library, &mut random);
            let (tilt, bump) = (1e-4 * normal(&mut random), 0.03 * normal(&mut random));
            let place = random.random_range(480_f64.ln()..1960_f64.ln());
            for (value, nm) in sample.profile.iter_mut().zip(CENTRES.iter()) {
                let noise = 0.0004 * value.min(5.0).exp() * normal(&mut random);
                *value += tilt * (nm - 1200.0) + bump * gaussian(nm.ln() - place, 0.1) + noise;
            }
            sample
        };
        let samples: Vec<_> = (0..MIXTURES).into_par_iter().map(simulate).collect();
        let profile = |(row, at): (usize, usize)| samples[row].profile[at];
        let shapes = shapes(&Array2::from_shape_fn((MIXTURES, BINS), profile))?;
        let [hematite, ochreous, vitreous] =
            [0, 1, 2].map(|oxide| Array1::from_iter(samples.iter().map(|s| s.proportions[oxide])));
        let goethite = &ochreous + &vitreous;
        let curves = |with_colour: bool| -> Result<_> {
            let rows = shapes.iter().map(|s| measures(s, s.colour.filter(|_| with_colour)));
            let rows: Vec<_> = rows.collect();
            let [first, second] = [0, 1].map(|curve| {
                let shape = (rows.len(), rows[0][curve].len());
                Array2::from_shape_fn(shape, |(row, at)| rows[row][curve][at])
            });
            Ok([
                Curve::fit(&first, &hematite, &Array1::ones(rows.len()))?,
                Curve::fit(&second, &(&vitreous / &goethite), &goethite)?,
            ])
        };
        let with_colour = has_colour.then(|| curves(true)).transpose()?;
        Ok(Self { without_colour: curves(false)?, with_colour })
    }

    pub fn estimate(&self, shape: &Shape) -> Estimate {
        let (curves, colour) = match (&self.with_colour, shape.colour) {
            (Some(curves), Some(colour)) => (curves, Some(colour)),
            _ => (&self.without_colour, None),
        };
        let [first, second] = measures(shape, colour);
        let ((hematite, of_hematite), (split, of_split)) =
            (curves[0].at(&first), curves[1].at(&second));
        let goethite = 1.0 - hematite;
        let of_part = |part: f64| part * part * of_hematite + goethite * goethite * of_split;
        Estimate {
            proportions: [hematite, goethite * (1.0 - split), goethite * split],
            deviations: [of_hematite, of_part(1.0 - split), of_part(split)].map(f64::sqrt),
        }
    }
}
