//! Samples kriged from their neighbours, by which a candidate model is judged.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use ndarray::Array2;
use orelab_core::Result;
use orelab_core::random::stream;
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search, Searcher};
use rand::RngExt;
use rayon::prelude::*;

use super::evidence::Evidence;
use crate::variography::{Ellipsoid, Variogram};

const LANES: usize = 8;
const NEIGHBOURS: usize = 16;
const PER_HOLE: usize = 3;
const MAX_TRIALS: usize = 2048;
/// In a small set, each sample is the target of this many trials.
const REPEATS: usize = 4;
/// One trial in this many may use the target's own hole.
const WITH_OWN_HOLE: usize = 4;

/// Eight targets side by side, each at the origin.
#[derive(Default)]
struct Batch {
    neighbours: [Neighbour; NEIGHBOURS],
    len: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Neighbour {
    offset: [[f64; LANES]; 3],
    /// Its score less the target's.
    difference: [f64; LANES],
    /// 1, or 0 in a lane whose target has run out of neighbours.
    present: [f64; LANES],
}

/// The outcome of one trial.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub error: f64,
    pub variance: f64,
}

pub struct Trials(Vec<Batch>);

impl Trials {
    /// Each target sees a random share of the holes, so the trials span near and far lags. Its
    /// neighbours are the nearest of those, as `metric` measures distance.
    pub fn new(evidence: &Evidence, metric: &Ellipsoid) -> Result<Self> {
        let Evidence { positions, scores, holes, .. } = evidence;
        let scaled: Vec<[f64; 3]> = positions.iter().map(|&p| metric.transform(p)).collect();
        let index = NeighbourIndex::new(&Array2::from(scaled.clone()), Metric::Euclidean)?;
        let index = index.with_groups(holes)?;
        let tickets: Vec<f64> = stream(0, 0).random_iter().take(positions.len()).collect();
        let count = MAX_TRIALS.min(REPEATS * positions.len());

        let add = |batch: &mut Batch, searcher: &mut Searcher<'_>, trial: usize| -> Result<()> {
            let target = trial * positions.len() / count;
            let [shift, share]: [f64; 2] = stream(1, trial as u64).random();
            let share = share.sqrt();
            let is_drawn = |item: usize| {
                // Modulo 1, without the library call that `%` makes.
                let ticket = tickets[item] + shift;
                ticket - f64::from(ticket >= 1.0) < share
            };
            let eligible = |other: usize| match holes[other] == holes[target] {
                true => trial.is_multiple_of(WITH_OWN_HOLE) && other != target && is_drawn(other),
                false => is_drawn(holes[other]),
            };
            let found = searcher.find_among(&scaled[target], &eligible)?.samples;
            for (neighbour, &sample) in batch.neighbours.iter_mut().zip(found) {
                let (sample, lane) = (sample as usize, batch.len);
                for (axis, offset) in neighbour.offset.iter_mut().enumerate() {
                    offset[lane] = positions[sample][axis] - positions[target][axis];
                }
                neighbour.difference[lane] = scores[sample] - scores[target];
                neighbour.present[lane] = 1.0;
            }
            batch.len += usize::from(!found.is_empty());
            Ok(())
        };
        let batch = |first: usize| {
            let mut searcher = index.searcher(Search::nearest(NEIGHBOURS).per_group(PER_HOLE))?;
            let mut batch = Batch::default();
            for trial in first..count.min(first + LANES) {
                add(&mut batch, &mut searcher, trial)?;
            }
            Ok(batch)
        };
        (0..count).into_par_iter().step_by(LANES).map(batch).collect::<Result<_>>().map(Self)
    }

    pub fn krige(&self, level: Level, model: &Variogram) -> Vec<Outcome> {
        let outcomes = |batch: &Batch| {
            dispatch!(level, simd => krige(simd, batch, model)).into_iter().take(batch.len)
        };
        self.0.iter().flat_map(outcomes).collect()
    }
}

/// Ordinary kriging in each lane. With L the Cholesky factor of the neighbours' covariances, all
/// follows from dot products of L⁻¹ times the covariances with the target, ones, and the values.
///
/// The nugget lies on the diagonal alone, so coincident samples are told apart.
#[simd]
fn krige<S: Simd>(simd: S, batch: &Batch, model: &Variogram) -> [Outcome; LANES] {
    let zero = f64x8::splat(simd, 0.0);
    let sill = zero + model.total_sill();
    // The diagonal holds reciprocals.
    let mut factor = [[zero; NEIGHBOURS]; NEIGHBOURS];
    let mut solved = [[zero; 3]; NEIGHBOURS];
    let [mut cc, mut cu, mut cv, mut uu, mut uv] = [zero; 5];
    for (i, Neighbour { offset: [x, y, z], difference, present }) in
        batch.neighbours.iter().enumerate()
    {
        let load = |lanes| f64x8::load_array_ref(simd, lanes);
        let (x, y, z, present) = (load(x), load(y), load(z), load(present));
        let (above, row) = factor.split_at_mut(i);
        let row = &mut row[0];
        for (entry, Neighbour { offset: [p, q, r], .. }) in
            row[..i].iter_mut().zip(&batch.neighbours)
        {
            let lag = [x - load(p), y - load(q), z - load(r)];
            *entry = model.structured_covariance_lanes(lag) * present;
        }
        let mut c = model.structured_covariance_lanes([x, y, z]) * present;
        let (mut u, mut v, mut pivot) = (present, load(difference), sill);
        for j in 0..i {
            let mut entry = row[j];
            for k in 0..j {
                entry = (-row[k]).mul_add(above[j][k], entry);
            }
            row[j] = entry * above[j][j];
            pivot -= row[j] * row[j];
            c -= row[j] * solved[j][0];
            u -= row[j] * solved[j][1];
            v -= row[j] * solved[j][2];
        }
        row[i] = pivot.sqrt().recip();
        let [c, u, v] = [c * row[i], u * row[i], v * row[i]];
        solved[i] = [c, u, v];
        [cc, cu, cv, uu, uv] = [cc + c * c, cu + c * u, cv + c * v, uu + u * u, uv + u * v];
    }
    let weight_of_mean = -cu + 1.0;
    let errors = cv + weight_of_mean * uv / uu;
    let variances = sill - cc + weight_of_mean * weight_of_mean / uu;
    std::array::from_fn(|lane| Outcome { error: errors[lane], variance: variances[lane] })
}
