//! The ways of preprocessing spectra among which a calibration chooses.
//!
//! A view works on one spectrum at a time and learns nothing, so all folds can share it.

use ndarray::{Array2, ArrayRef2};
use orelab_core::{Error, FittedTransform, Result};
use orelab_features::{Preprocessing, PreprocessingModel, SavitzkyGolay, Step};
use serde::{Deserialize, Serialize};

use super::bands::{stretch, usual_step};

/// With fewer bands than this, a spectrum has no curve to differentiate.
const FEWEST_FOR_FILTERS: usize = 30;

/// Whether these are a multispectral sensor's few bands.
pub(super) fn are_broad(wavelengths: &[f64]) -> bool {
    wavelengths.len() < FEWEST_FOR_FILTERS
}

#[derive(Clone, Copy, PartialEq)]
enum Base {
    Reflectance,
    Absorbance,
    /// The standard normal variate of absorbance.
    Snv,
}

#[derive(Clone, Copy, PartialEq)]
enum Finish {
    Whole,
    /// A signed square root, which lets weak absorptions count beside strong ones.
    Root,
    /// Only the first third of the bands: in soils and ores, colour and iron.
    Short,
    /// Only the last third: hydroxyl and carbonate.
    Long,
}

/// A base, the order of its derivative, the filter's window in nm, and a last step.
type Recipe = (Base, usize, f64, Finish);

/// Those that serve on their own come first.
const FINE: &[Recipe] = &[
    (Base::Absorbance, 1, 105.0, Finish::Whole),
    (Base::Absorbance, 0, 15.0, Finish::Whole),
    (Base::Snv, 0, 15.0, Finish::Whole),
    (Base::Snv, 1, 35.0, Finish::Whole),
    (Base::Snv, 1, 105.0, Finish::Whole),
    (Base::Snv, 2, 35.0, Finish::Whole),
    (Base::Reflectance, 1, 35.0, Finish::Whole),
    (Base::Absorbance, 1, 175.0, Finish::Whole),
    (Base::Absorbance, 1, 25.0, Finish::Root),
    (Base::Absorbance, 1, 105.0, Finish::Root),
    (Base::Absorbance, 2, 35.0, Finish::Short),
    (Base::Absorbance, 1, 25.0, Finish::Long),
    (Base::Absorbance, 2, 65.0, Finish::Long),
];

const BROAD: &[Recipe] = &[
    (Base::Absorbance, 0, 0.0, Finish::Whole),
    (Base::Reflectance, 0, 0.0, Finish::Whole),
    (Base::Snv, 0, 0.0, Finish::Whole),
];

/// One preprocessing of reflectance on a model's bands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct View {
    pub name: String,
    chain: PreprocessingModel,
    /// Those of the chain's bands to keep. Neighbours under one filter window say much the same.
    columns: Vec<usize>,
    root: bool,
}

impl View {
    /// The views that suit these bands.
    pub fn candidates(wavelengths: &[f64]) -> Result<Vec<Self>> {
        let recipes = if are_broad(wavelengths) { BROAD } else { FINE };
        let suits = |recipe: &&Recipe| recipe.0 != Base::Snv || wavelengths.len() > 2;
        recipes.iter().filter(suits).map(|&recipe| Self::of(recipe, wavelengths)).collect()
    }

    /// The tailings paper's two: smoothed reflectance, and its first derivative.
    pub fn of_paper(wavelengths: &[f64]) -> Result<Vec<Self>> {
        let mut smoothed = Preprocessing::new(wavelengths);
        if !are_broad(wavelengths) {
            smoothed = smoothed.then(SavitzkyGolay::new(11, 2));
        }
        let slope = smoothed.clone().then(SavitzkyGolay::new(3, 1).derivative(1));
        let all = || (0..wavelengths.len()).collect();
        Ok(vec![
            Self::new("reflectance".into(), smoothed, all(), false)?,
            Self::new("first derivative".into(), slope, all(), false)?,
        ])
    }

    fn of((base, order, window, finish): Recipe, wavelengths: &[f64]) -> Result<Self> {
        let chain = Preprocessing::new(wavelengths);
        let (mut chain, base) = match base {
            Base::Reflectance => (chain, "reflectance"),
            Base::Absorbance => (chain.then(Step::Absorbance), "absorbance"),
            Base::Snv => (chain.then(Step::Absorbance).then(Step::Snv), "SNV"),
        };
        let (count, window) = (wavelengths.len(), window * stretch(wavelengths));
        let width = ((window / usual_step(wavelengths)).round() as usize).min(count / 2) | 1;
        let (mut name, mut stride) = (base.to_owned(), width.div_ceil(2));
        if order > 0 {
            chain = chain
                .then(SavitzkyGolay::new(width.clamp(2 * order + 1, 999), 2).derivative(order));
            let ordinal = if order == 1 { "first" } else { "second" };
            (name, stride) =
                (format!("{ordinal} derivative of {base} over {window:.0} nm"), width / 5);
        }
        let bands = match finish {
            Finish::Whole | Finish::Root => 0..count,
            Finish::Short => 0..count / 3,
            Finish::Long => count - count / 3..count,
        };
        match finish {
            Finish::Whole => {}
            Finish::Root => name = format!("root of the {name}"),
            Finish::Short | Finish::Long => {
                let (from, to) = (wavelengths[bands.start], wavelengths[bands.end - 1]);
                name = format!("{name}, from {from:.0} to {to:.0} nm");
            }
        }
        Self::new(name, chain, bands.step_by(stride.max(1)).collect(), finish == Finish::Root)
    }

    fn new(name: String, chain: Preprocessing, columns: Vec<usize>, root: bool) -> Result<Self> {
        let chain = chain.learn(&Array2::zeros((0, chain.wavelengths().len())))?;
        Ok(Self { name, chain, columns, root })
    }

    /// The wavelength of each column that it writes.
    pub fn wavelengths(&self) -> Vec<f64> {
        self.columns.iter().map(|&band| self.chain.output_wavelengths()[band]).collect()
    }

    /// The features of positive, finite spectra.
    pub fn apply(&self, spectra: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        let prepared = self.chain.apply(spectra)?;
        let mut features = Vec::with_capacity(spectra.nrows() * self.columns.len());
        for row in prepared.outer_iter() {
            features.extend(self.columns.iter().map(|&band| match row[band] {
                // A flat spectrum has no shape, and a lone band no slope.
                value if !value.is_finite() => 0.0,
                value if self.root => value.abs().sqrt().copysign(value),
                value => value,
            }));
        }
        Array2::from_shape_vec((spectra.nrows(), self.columns.len()), features)
            .map_err(Error::other)
    }

    /// Checks a loaded view that should turn so many bands into so many features.
    pub fn validate(&self, bands: usize, features: usize) -> Result<()> {
        self.chain.validate()?;
        let intact = self.chain.feature_count() == bands
            && self.columns.len() == features
            && self.columns.iter().all(|&band| band < self.chain.output_count());
        Error::require_intact(intact, "its preprocessing does not fit its bands")
    }
}
