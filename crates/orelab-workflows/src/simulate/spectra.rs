//! Simulated spectra of iron ore.

use ndarray::{Array2, Axis};
use orelab_core::random::{Generator, stream};
use orelab_mixing::{EndmemberClasses, MixingLaw};
use orelab_spectra::{Column, Quantity, Spectra};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use crate::iron::{Endmembers, HYLOGGER_BANDS, Mineral, Result};

/// The most endmembers of one mineral.
const MAX_MEMBERS: usize = 1000;
/// The most values in one set of mixtures: 2 GB.
const MAX_VALUES: usize = orelab_mixing::MAX_VALUES;

/// The zones of the simulated core: where each ends, and its proportions.
const ZONES: [(f64, [f64; 3]); 7] = [
    (9.4, [0.3, 0.1, 0.6]),
    (15.0, [0.0, 0.0, 1.0]),
    (31.7, [0.15, 0.55, 0.3]),
    (38.2, [0.0, 1.0, 0.0]),
    (58.5, [0.6, 0.35, 0.05]),
    (66.0, [1.0, 0.0, 0.0]),
    (80.0, [0.75, 0.05, 0.2]),
];

/// A simulated core, and the truth about it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct IronCore {
    /// Spectra with depths, in the hole `SIMULATED`.
    pub spectra: Spectra,
    /// A row per spectrum, and a column for each of [`Mineral::ALL`].
    pub proportions: Array2<f64>,
    /// The depths at which one zone gives way to the next.
    pub boundaries: Vec<f64>,
}

/// A mineral's absorbance, ln(1 / R), as a sum of simple shapes. Wavelengths are in nm.
struct Recipe {
    /// What is absorbed at every wavelength.
    floor: f64,
    /// The charge-transfer edge that gives the colour: position, width and height.
    edge: [f64; 3],
    /// Bands that are Gaussian in energy: position, width and height.
    bands: &'static [[f64; 3]],
}

impl Recipe {
    fn of(mineral: Mineral) -> Self {
        match mineral {
            Mineral::Hematite => Self {
                floor: 0.55,
                edge: [578.0, 14.0, 2.3],
                bands: &[[660.0, 50.0, 0.75], [868.0, 85.0, 0.85]],
            },
            Mineral::Ochreous => Self {
                floor: 0.45,
                edge: [535.0, 18.0, 2.0],
                bands: &[[660.0, 48.0, 0.6], [940.0, 105.0, 0.7], [1935.0, 45.0, 0.06]],
            },
            Mineral::Vitreous => Self {
                floor: 1.2,
                edge: [590.0, 45.0, 1.5],
                bands: &[
                    [670.0, 55.0, 0.6],
                    [982.0, 140.0, 1.0],
                    [1780.0, 110.0, 0.22],
                    [1945.0, 70.0, 0.2],
                    [2700.0, 380.0, 0.6],
                ],
            },
        }
    }

    /// One specimen: the recipe with its bands shifted, widened and deepened a little.
    fn specimen(&self, wavelengths: &[f64], random: &mut Generator) -> Vec<f64> {
        let mut vary = |spread: f64| (spread * random.sample::<f64, _>(StandardNormal)).exp();
        let (floor, shift, widening, depth) =
            (self.floor * vary(0.12), vary(0.005), vary(0.03), vary(0.1));
        let reflectance = |nm: f64| {
            let band = |&[centre, width, height]: &[f64; 3]| {
                let offset = centre * (centre / nm - 1.0) / (width * widening);
                height * (-0.5 * offset * offset).exp()
            };
            let [position, width, height] = self.edge;
            let edge = height / (1.0 + ((nm - position) / width).exp());
            (-floor - depth * (edge + self.bands.iter().map(band).sum::<f64>())).exp()
        };
        wavelengths.iter().map(|nm| reflectance(nm * shift)).collect()
    }
}

/// Simulated hematite, ochreous goethite and vitreous goethite, and mixtures of them.
///
/// The curves have the minerals' colour edges and absorptions in about the right places. They are
/// for demonstrations and tests, and are no substitute for measured endmembers.
///
/// ```
/// let (spectra, proportions) = orelab_workflows::simulate::IronOre::new().seed(7).mixtures(20)?;
/// assert_eq!((spectra.values().dim(), proportions.dim()), ((20, 531), (20, 3)));
/// # Ok::<(), orelab_workflows::iron::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct IronOre {
    wavelengths: Vec<f64>,
    members: usize,
    noise: f64,
    seed: u64,
}

impl Default for IronOre {
    fn default() -> Self {
        Self { wavelengths: HYLOGGER_BANDS.clone(), members: 2, noise: 0.001, seed: 0 }
    }
}

impl IronOre {
    /// Two specimens of each mineral, from 380 to 2500 nm every 4 nm, and noise of 0.001.
    pub fn new() -> Self {
        Self::default()
    }

    /// The instrument's bands, in nm. One seed gives the same specimens and proportions on any.
    pub fn wavelengths(self, wavelengths: &[f64]) -> Self {
        Self { wavelengths: wavelengths.to_vec(), ..self }
    }

    /// The number of specimens of each mineral, from 1 to 1,000.
    pub fn members(self, members: usize) -> Self {
        Self { members, ..self }
    }

    /// The standard deviation of the noise in mixtures, as reflectance.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// The seed of the specimens, the proportions and the noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The noiseless specimens of one mineral, named `simulated hematite 1` and so on.
    ///
    /// # Errors
    /// If the number of members is out of range, or a wavelength is not positive.
    pub fn specimens(&self, mineral: Mineral) -> Result<Spectra> {
        let (members, allowed) = (self.members, format_args!("from 1 to {MAX_MEMBERS}"));
        orelab_core::Error::require(
            (1..=MAX_MEMBERS).contains(&members),
            "members",
            members,
            allowed,
        )?;
        let (recipe, mut random) = (Recipe::of(mineral), stream(self.seed, mineral as u64));
        let rows: Vec<_> =
            (0..members).map(|_| recipe.specimen(&self.wavelengths, &mut random)).collect();
        let shape = (members, self.wavelengths.len());
        self.labelled(mineral.as_str(), Array2::from_shape_fn(shape, |(row, band)| rows[row][band]))
    }

    /// The specimens of all three minerals, ready to fit a model to.
    ///
    /// # Errors
    /// Those of [`specimens`](Self::specimens), or if the bands do not cover 740-1850 nm.
    pub fn endmembers(&self) -> Result<Endmembers> {
        let [hematite, ochreous, vitreous] = Mineral::ALL.map(|mineral| self.specimens(mineral));
        Endmembers::new(&[hematite?], &[ochreous?], &[vitreous?])
    }

    /// `count` spectra in uniformly random proportions, and those proportions.
    ///
    /// # Errors
    /// As [`mix`](Self::mix).
    pub fn mixtures(&self, count: usize) -> Result<(Spectra, Array2<f64>)> {
        self.check_count(count)?;
        let mut random = stream(self.seed, 3);
        let shares = Array2::from_shape_simple_fn((count, 3), || random.sample::<f64, _>(Exp1));
        let proportions = &shares / &shares.sum_axis(Axis(1)).insert_axis(Axis(1));
        Ok((self.mix(&proportions)?, proportions))
    }

    /// 80 m of core in seven zones, three of them pure, with `per_metre` spectra to the metre.
    ///
    /// # Errors
    /// As [`mix`](Self::mix).
    pub fn core(&self, per_metre: usize) -> Result<IronCore> {
        let count = per_metre.saturating_mul(ZONES[ZONES.len() - 1].0 as usize);
        self.check_count(count)?;
        let depths: Vec<f64> =
            (0..count).map(|row| (row as f64 + 0.5) / per_metre as f64).collect();
        let mut random = stream(self.seed, 3);
        let scattered = |&depth: &f64| {
            let (_, mean) = ZONES[ZONES.partition_point(|&(end, _)| end < depth)];
            let shares = mean.map(|share| share * random.random_range(0.7..1.3));
            shares.map(|share| share / shares.iter().sum::<f64>())
        };
        let proportions = Array2::from(depths.iter().map(scattered).collect::<Vec<_>>());
        let holes = Column::of_text("hole", vec!["SIMULATED".to_owned(); count]);
        let spectra = self.mix(&proportions)?.with_depths(depths)?.with_column(holes)?;
        let boundaries = ZONES[..ZONES.len() - 1].iter().map(|&(end, _)| end).collect();
        Ok(IronCore { spectra, proportions, boundaries })
    }

    /// A spectrum for each row of proportions: random specimens mixed in absorbance, under an
    /// illumination of 0.8 to 1.2, with noise.
    ///
    /// # Errors
    /// Those of [`specimens`](Self::specimens); if a row is not three shares of 1; or past 2 GB.
    pub fn mix(&self, proportions: &ndarray::ArrayRef2<f64>) -> Result<Spectra> {
        self.check_count(proportions.nrows())?;
        let noise = self.noise;
        orelab_core::Error::require((0.0..=1.0).contains(&noise), "noise", noise, "from 0 to 1")?;
        let [hematite, ochreous, vitreous] = Mineral::ALL.map(|mineral| self.specimens(mineral));
        let specimens = [hematite?, ochreous?, vitreous?];
        let views = specimens.each_ref().map(|set| set.values().view());
        let classes = EndmemberClasses::new(&views, MixingLaw::Absorbance)?;
        let mut values = Array2::zeros((proportions.nrows(), self.wavelengths.len()));
        let rows =
            values.axis_chunks_iter_mut(Axis(0), 1).zip(proportions.axis_chunks_iter(Axis(0), 1));
        for (row, (mut spectrum, shares)) in rows.enumerate() {
            let mut random = stream(self.seed, 4 + row as u64);
            let mixed = classes.mix(random.random_range(0..classes.combination_count()), &shares);
            let mixed = mixed.map_err(|error| match error {
                orelab_mixing::Error::NotProportions { .. } => {
                    orelab_mixing::Error::NotProportions { row }
                }
                error => error,
            })?;
            let gain = random.random_range(0.8..1.2);
            spectrum.zip_mut_with(&mixed, |value, clean| {
                *value = gain * clean + noise * random.sample::<f64, _>(StandardNormal);
            });
        }
        self.labelled("mixture", values)
    }

    fn check_count(&self, count: usize) -> orelab_core::Result<()> {
        let most = MAX_VALUES / self.wavelengths.len().max(3);
        orelab_core::Error::require(
            count <= most,
            "the number of mixtures",
            count,
            format_args!("at most {most}"),
        )
    }

    fn labelled(&self, kind: &str, values: Array2<f64>) -> Result<Spectra> {
        let names = (1..=values.nrows()).map(|number| format!("simulated {kind} {number}"));
        let spectra = Spectra::new(self.wavelengths.clone(), values)?;
        Ok(spectra.with_quantity(Quantity::Reflectance).with_names(names)?)
    }
}
