//! Bayesian unmixing: every triple of endmembers, under every account of the misfit.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use fearless_simd::Level;
use ndarray::{Array1, Array2, ArrayRef2, Axis, concatenate};
use orelab_core::random::stream;
use orelab_numeric::failed;
use orelab_numeric::linalg::{Cholesky, gram, matmul};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Estimate;
use super::case::{Case, LANES, Triple};
use super::posterior::Posterior;
use super::variation::{Departure, Library, gaussian};
use crate::iron::Result;
use crate::iron::profile::{BINS, CENTRES, centred, width};

/// Simulated misfits behind each covariance.
const SAMPLES: usize = 1000;
/// The noises that are tried, as reflectance in a band of 4 nm.
const NOISES: [f64; 3] = [0.0005, 0.0012, 0.003];
/// Larger libraries are thinned to their most different members.
const MAX_TRIPLES: usize = 512;
const MIN_BINS: usize = 20;
const BLOCK_ROWS: usize = 128;

/// One account of what the endmembers leave unexplained.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Scenario {
    mean: Array1<f64>,
    covariance: Array2<f64>,
    /// The mean and standard deviation of the share of iron oxide.
    total: [f64; 2],
}

impl Scenario {
    /// `scale` shrinks the misfit of novel specimens.
    fn simulate(departure: Departure, scale: f64, library: &Library, seed: u64) -> Self {
        let (mut misfits, mut random) = (Array2::zeros((SAMPLES, BINS)), stream(seed, 0));
        for mut row in misfits.outer_iter_mut() {
            row.assign(&departure.sample(library, &mut random).misfit);
        }
        let novel = departure.novelty != [0.0; 3];
        let mean =
            if novel { Array1::zeros(BINS) } else { misfits.sum_axis(Axis(0)) / SAMPLES as f64 };
        let mut covariance = gram(&(misfits - &mean).t()) / SAMPLES as f64;
        for ((row, column), value) in covariance.indexed_iter_mut() {
            let (a, b) = (CENTRES[row], CENTRES[column]);
            let smooth = |sigma: f64, length| sigma * sigma * gaussian((a / b).ln(), length);
            if novel {
                // What no formula foresees: smooth curves, of which the finer fade in the infrared.
                let fade = |nm: f64| (nm * nm / (a * b)).powi(2);
                *value += smooth(0.07, 0.32)
                    + smooth(0.0175, 0.08) * (900.0 / a.max(900.0) * 900.0 / b.max(900.0)).powi(2)
                    + smooth(0.004, 0.02) * fade(700.0);
            }
            *value *= scale * scale;
            if departure.dilution > 0.0 {
                *value += smooth(0.001, 0.03);
            }
            // Any offset, a slight tilt, and the error of resampling.
            *value += 1.0 + 1e-10 * (a - 1200.0) * (b - 1200.0) + f64::from(row == column) * 1e-7;
        }
        let total = [1.0 - departure.dilution / 2.0, (0.3 * departure.dilution).hypot(0.01)];
        Self { mean, covariance, total }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BayesianUnmixer {
    members: [Array2<f64>; 3],
    /// The bins that every member has.
    known: Vec<bool>,
    /// An oxide without spectra of its own, whose amount is held at zero.
    absent: Option<usize>,
    scenarios: Vec<Scenario>,
}

impl BayesianUnmixer {
    pub fn fit(
        library: &Library,
        known: Vec<bool>,
        absent: Option<usize>,
        seed: u64,
    ) -> Result<Self> {
        let none = Departure::NONE;
        let new_hematite = Departure { novelty: [1.0, 0.0, 0.0], ..none };
        let all_new = Departure { novelty: [1.0; 3], dilution: 0.1, ..none };
        let mut plan = vec![
            (none, 0.0),
            (Departure { dilution: 0.2, ..none }, 1.0),
            (Departure { patchiness: 1.2, ..none }, 1.0),
            (new_hematite, 0.3),
            (new_hematite, 1.0),
            (all_new, 1.0),
        ];
        if !library.others.is_empty() {
            let diluted = |base| (Departure { dilution: 0.7, others: 1.0, ..base }, 1.0);
            plan.extend([diluted(none), diluted(all_new)]);
        }
        let simulate = |(departure, scale)| Scenario::simulate(departure, scale, library, seed);
        let scenarios = plan.into_par_iter().map(simulate).collect();

        let mut counts = library.oxides.each_ref().map(Array2::nrows);
        while counts.iter().fold(1, |all, &count| count.saturating_mul(all)) > MAX_TRIPLES {
            counts.iter_mut().max().into_iter().for_each(|largest| *largest -= 1);
        }
        let members = std::array::from_fn(|oxide| {
            let class = &library.oxides[oxide];
            class.select(
                Axis(0),
                &orelab_mixing::most_different(&centred(class.clone()), counts[oxide]),
            )
        });
        Ok(Self { members, known, absent, scenarios })
    }

    /// For each of `rows`: the estimate, and χ² per bin. Other rows, and those with too few bins,
    /// get `None`.
    pub fn unmix(
        &self,
        profiles: &ArrayRef2<f64>,
        rows: impl Iterator<Item = usize>,
    ) -> Result<Vec<Option<(Estimate, f64)>>> {
        let mut rows_by_mask: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
        for row in rows {
            let usable = (0..BINS).filter(|&at| self.known[at] && profiles[[row, at]].is_finite());
            rows_by_mask.entry(usable.map(|at| 1 << at).sum()).or_default().push(row);
        }
        rows_by_mask.retain(|mask, _| mask.count_ones() as usize >= MIN_BINS);
        let groups = rows_by_mask.par_iter().map(|(mask, rows)| {
            let bins: Vec<usize> = (0..BINS).filter(|at| mask >> at & 1 == 1).collect();
            let pairs = self.scenarios.par_iter().flat_map_iter(|s| NOISES.map(|noise| (s, noise)));
            let cases = pairs.map(|(scenario, noise)| self.case(scenario, noise, &bins));
            let cases = cases.collect::<Result<Vec<_>>>()?;
            let blocks = rows.par_chunks(BLOCK_ROWS).map(|rows| {
                let pick = |(row, at): (usize, usize)| profiles[[rows[row % rows.len()], bins[at]]];
                let padded = rows.len().next_multiple_of(LANES);
                let observed = centred(Array2::from_shape_fn((padded, bins.len()), pick));
                let mut posteriors = vec![Posterior::EMPTY; padded];
                cases
                    .iter()
                    .try_for_each(|case| case.weigh(Level::new(), &observed, &mut posteriors))?;
                let answer = |(&row, posterior): (&usize, Posterior)| {
                    let (proportions, deviations, chi_square) = posterior.summary();
                    (row, Estimate { proportions, deviations }, chi_square / bins.len() as f64)
                };
                Ok(rows.iter().zip(posteriors).map(answer).collect::<Vec<_>>())
            });
            blocks.collect::<Result<Vec<_>>>()
        });
        let mut found = vec![None; profiles.nrows()];
        let answers = groups.collect::<Result<Vec<_>>>()?.into_iter().flatten().flatten();
        for (row, estimate, misfit) in answers.filter(|(.., misfit)| misfit.is_finite()) {
            found[row] = Some((estimate, misfit));
        }
        Ok(found)
    }

    fn case(&self, scenario: &Scenario, noise: f64, bins: &[usize]) -> Result<Case> {
        let views = self.members.each_ref().map(|class| class.view());
        let members = concatenate(Axis(0), &views).map_err(orelab_core::Error::other)?;
        let members = members.select(Axis(1), bins);
        // Noise in reflectance is larger in absorbance where the ore is dark.
        let typical = |class: &Array2<f64>| class.sum_axis(Axis(0)) / class.nrows() as f64;
        let darkness = (self.members.iter().map(typical))
            .fold(Array1::<f64>::zeros(BINS), |sum, class| sum + class / 3.0)
            .exp();
        let covariance = Array2::from_shape_fn((bins.len(), bins.len()), |(row, column)| {
            let (a, b) = (bins[row], bins[column]);
            let sigma = width(CENTRES[a]).hypot(width(CENTRES[b])) / 2.355;
            let overlap = 4.0 * gaussian(CENTRES[a] - CENTRES[b], sigma) / (sigma * TAU.sqrt());
            scenario.covariance[[a, b]] + noise * noise * overlap * darkness[a] * darkness[b]
        });
        let cholesky = Cholesky::new(covariance).map_err(failed("unmixing"))?;
        let mut whitener = Array2::eye(bins.len());
        cholesky.solve_lower_in_place(&mut whitener).map_err(failed("unmixing"))?;
        let whitened = product(&centred(members), &whitener.t())?;
        let projector = product(&whitened, &whitener)?;

        // The total is one more observation, and each amount has a weak prior of 1/3 ± 1.
        let [total, spread] = scenario.total;
        let products = gram(&whitened) + spread.powi(-2);
        let log_scale = cholesky.lower().diag().ln().sum() + spread.ln();
        let [h, o, v] = self.members.each_ref().map(Array2::nrows);
        let prior = |oxide| if self.absent == Some(oxide) { 1e12 } else { 1.0 };
        let triple = |at: usize| {
            let members = [at / (o * v), h + at / v % o, h + o + at % v];
            let precision = [0, 1, 2].map(|row| {
                [0, 1, 2].map(|to| {
                    products[[members[row], members[to]]] + prior(row) * f64::from(row == to)
                })
            });
            let (covariance, determinant) = invert(precision);
            Triple { members, covariance, log_weight: -log_scale - 0.5 * determinant.ln() }
        };
        let map = concatenate![Axis(0), whitener, projector];
        let mean = centred(scenario.mean.select(Axis(0), bins).insert_axis(Axis(0)));
        Ok(Case {
            mapped_mean: product(&map, &mean.t())?.into_iter().collect(),
            map,
            prior_product: total / (spread * spread) + 1.0 / 3.0,
            prior_square: (total / spread).powi(2) + 1.0 / 3.0,
            triples: (0..h * o * v).map(triple).collect(),
        })
    }

    pub fn is_intact(&self) -> bool {
        let triples = self.members.iter().fold(1, |all, class| class.nrows().saturating_mul(all));
        (1..=MAX_TRIPLES).contains(&triples)
            && self.members.iter().all(|class| class.ncols() == BINS)
            && self.known.len() == BINS
            && (self.scenarios.iter())
                .all(|s| s.mean.len() == BINS && s.covariance.dim() == (BINS, BINS))
    }
}

pub(super) fn product(left: &ArrayRef2<f64>, right: &ArrayRef2<f64>) -> Result<Array2<f64>> {
    Ok(matmul(left, right).map_err(failed("unmixing"))?)
}

/// The inverse and the determinant of a symmetric matrix, by cofactors.
fn invert(m: [[f64; 3]; 3]) -> ([[f64; 3]; 3], f64) {
    let cofactor = |row: usize, column: usize| {
        let [a, b, c, d] = [row + 1, row + 2, column + 1, column + 2].map(|at| at % 3);
        m[a][c] * m[b][d] - m[a][d] * m[b][c]
    };
    let determinant: f64 = (0..3).map(|column| m[0][column] * cofactor(0, column)).sum();
    ([0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(row, column) / determinant)), determinant)
}
