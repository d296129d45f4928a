//! How real ore departs from clean mixtures of the endmembers. Every shape here is a formula.

use ndarray::{Array1, Array2, ArrayRef1, aview1};
use orelab_core::random::Generator;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use serde::{Deserialize, Serialize};

use crate::iron::profile::{BINS, CENTRES};

/// The endmembers' profiles, with their gaps bridged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Library {
    pub oxides: [Array2<f64>; 3],
    pub others: Array2<f64>,
}

/// One kind of departure.
#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    /// How far each oxide is from the library: 0 is a member, and 1 an unrelated specimen.
    pub novelty: [f64; 3],
    /// The largest share of minerals that are not iron oxides.
    pub dilution: f64,
    /// The chance that those are the user's other endmembers, instead of a clay.
    pub others: f64,
    /// The largest exponent t of a mixture that is linear in R^t: 0 is absorbance, 1 reflectance.
    pub patchiness: f64,
}

pub(super) struct Sample {
    pub profile: Array1<f64>,
    pub proportions: [f64; 3],
    /// The profile, less the library's members mixed in absorbance.
    pub misfit: Array1<f64>,
}

impl Departure {
    pub const NONE: Self = Self { novelty: [0.0; 3], dilution: 0.0, others: 0.0, patchiness: 0.0 };

    pub fn sample(&self, library: &Library, random: &mut Generator) -> Sample {
        let member = |class: &Array2<f64>, random: &mut Generator| {
            class.row(random.random_range(0..class.nrows())).to_owned()
        };
        let shares: [f64; 3] = std::array::from_fn(|_| random.sample(Exp1));
        let proportions = shares.map(|share| share / shares.iter().sum::<f64>());
        let diluted = self.dilution * random.random::<f64>();
        let exponent = 1e-4 + self.patchiness * random.random::<f64>();
        let diluent = if !library.others.is_empty() && random.random_bool(self.others) {
            member(&library.others, random)
        } else {
            clay(random)
        };

        let mut mixed = diluent.mapv(|value| diluted * (-exponent * value).exp());
        let mut expected = Array1::zeros(BINS);
        for ((class, novelty), share) in library.oxides.iter().zip(self.novelty).zip(proportions) {
            let (mut specimen, share) = (member(class, random), share * (1.0 - diluted));
            expected.scaled_add(share, &specimen);
            if novelty >= 1.0 {
                specimen = member(class, random);
            }
            if novelty > 0.0 {
                specimen = varied(&specimen, novelty, random);
            }
            mixed.zip_mut_with(&specimen, |sum, value| *sum += share * (-exponent * value).exp());
        }
        let profile = mixed.ln() / -exponent;
        Sample { misfit: &profile - &expected, profile, proportions }
    }
}

pub(super) fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

pub(super) fn gaussian(offset: f64, sigma: f64) -> f64 {
    (-0.5 * (offset / sigma).powi(2)).exp()
}

fn least(values: &ArrayRef1<f64>) -> f64 {
    values.fold(f64::INFINITY, |least, &value| least.min(value))
}

/// Another specimen of the same mineral.
fn varied(profile: &ArrayRef1<f64>, novelty: f64, random: &mut Generator) -> Array1<f64> {
    let mut draw = |spread: f64| novelty * spread * normal(random);
    let (grain, opaques, gloss) = (draw(0.5).exp(), draw(0.3).exp_m1(), draw(0.5).exp());
    let (tail, shift_nm, depth) = (draw(0.2), draw(6.0), draw(0.2).exp());

    // Grain size scales Kubelka and Munk's K/S, under a reflection from the surface.
    let reflectance = profile.mapv(|value| (-value.clamp(0.01, 10.0)).exp());
    let surface = 0.5 * least(&reflectance);
    let remission = (reflectance - surface).mapv(|r| (1.0 - r).powi(2) / (2.0 * r));
    let grey = opaques * least(&remission);
    let changed = Array1::from_shape_fn(BINS, |at| {
        let k = grain * (remission[at] + grey);
        let body = 1.0 / (1.0 + k + (k * k + 2.0 * k).sqrt());
        // Specimens differ most in how far they clear beyond the iron band.
        tail / (1.0 + ((CENTRES[at] - 1060.0) / 60.0).exp()) - (body + gloss * surface).ln()
    });
    let shifted = Array1::from_shape_fn(BINS, |at| {
        let (left, right) = (at.saturating_sub(1), (at + 1).min(BINS - 1));
        changed[at] + shift_nm * (changed[right] - changed[left]) / (CENTRES[right] - CENTRES[left])
    });
    let floor = least(&shifted);
    (shifted - floor) * depth + floor
}

/// A pale mineral with bands of hydroxyl and water, of any strength down to none.
fn clay(random: &mut Generator) -> Array1<f64> {
    let [floor, hydroxyl, wet, water, bound, stain, shoulder]: [f64; 7] = random.random();
    aview1(&CENTRES).mapv(|nm| {
        let band = |centre: f64, sigma| gaussian(nm - centre, sigma);
        (0.05 + 0.3 * floor)
            + hydroxyl * (0.5 * band(1405.0, 24.0) + 0.15 * wet * band(1460.0, 45.0))
            + water * (0.4 * band(1920.0, 30.0) + 0.3 * bound * band(1970.0, 70.0))
            + 0.3 * stain * ((480.0 - nm) / 200.0).exp()
            + 0.1 * shoulder * band(1820.0, 60.0)
    })
}
