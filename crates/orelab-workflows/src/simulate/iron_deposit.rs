//! A simulated iron deposit, whose core is both scanned and assayed.

use ndarray::Array2;
use orelab_core::random::stream;
use orelab_spectra::{Column, Spectra};
use orelab_table::Table;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::IronOre;
use super::field::{Field, normal, rounded};
use crate::iron::Result;

const HOLE_SPACING: f64 = 50.0;
/// In metres, which is also the number of spectra from a hole.
const HOLE_LENGTH: u8 = 48;
const SAMPLE_LENGTH: u8 = 2;
/// From the top down: each unit's hematite, ochreous and vitreous goethite, and its share of gangue.
const UNITS: [([f64; 3], f64); 3] =
    [([0.06, 0.06, 0.88], 0.16), ([0.06, 0.88, 0.06], 0.09), ([0.88, 0.06, 0.06], 0.05)];
/// The iron in each pure mineral, in per cent.
const IRON: [f64; 3] = [69.9, 62.9, 62.9];

/// A simulated iron deposit: a hardcap of vitreous goethite, over ochreous goethite, over hematite.
///
/// The contacts are folded. Vertical holes of 48 m stand on a grid of 50 m. The core has a spectrum
/// for each metre, and assays of `Fe` and `SiO2` (%), with laboratory error, for every two.
///
/// ```
/// let drilling = orelab_workflows::simulate::IronDeposit::new().holes(4).drill()?;
/// assert_eq!((drilling.spectra.len(), drilling.assays.row_count()), (4 * 48, 4 * 24));
/// # Ok::<(), orelab_workflows::iron::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct IronDeposit {
    holes: u8,
    seed: u64,
}

/// The holes drilled into an [`IronDeposit`], and the truth that they sample.
#[derive(Debug)]
#[non_exhaustive]
pub struct IronDrilling {
    /// `hole, x, y, z`, in metres.
    pub collars: Table,
    /// `hole, from, to, Fe, SiO2`.
    pub assays: Table,
    /// Reflectance from 400 nm in steps of 8, with holes and depths.
    pub spectra: Spectra,
    geology: Geology,
}

impl Default for IronDeposit {
    fn default() -> Self {
        Self { holes: 49, seed: 0 }
    }
}

impl IronDeposit {
    /// A deposit with 49 holes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of holes.
    pub fn holes(self, holes: u8) -> Self {
        Self { holes, ..self }
    }

    /// The seed of the geology, the specimens and the drilling.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Drills, scans and assays the holes.
    ///
    /// # Errors
    /// If there are no holes.
    pub fn drill(&self) -> Result<IronDrilling> {
        orelab_core::Error::require(self.holes > 0, "holes", self.holes, "at least 1")?;
        let random = &mut stream(self.seed, 0);
        let geology = Geology(std::array::from_fn(|_| Field::new(random)));
        let per_line = f64::from(self.holes).sqrt().ceil();
        let (mut collars, mut assays) =
            ("hole,x,y,z\n".to_owned(), "hole,from,to,Fe,SiO2\n".to_owned());
        let (mut holes, mut depths, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        for index in (0..self.holes).map(f64::from) {
            let name = format!("SIM{:03}", index + 1.0);
            let node = [index % per_line, (index / per_line).floor()];
            let [x, y] = node.map(|n| (HOLE_SPACING * (n + random.random_range(0.3..0.7))).round());
            let top = Geology::surface(x, y);
            collars += &format!("{name},{x},{y},{top:.2}\n");
            for depth in (0..HOLE_LENGTH).map(|metre| f64::from(metre) + 0.5) {
                shares.push(geology.at([x, y, top - depth]).0);
                holes.push(name.clone());
                depths.push(depth);
            }
            for from in (0..HOLE_LENGTH).step_by(SAMPLE_LENGTH.into()) {
                let to = from + SAMPLE_LENGTH;
                let [iron, silica] = geology.at([x, y, top - f64::from(from + to) / 2.0]).1;
                let [iron, silica] =
                    [iron + 0.4 * normal(random), silica * (0.05 * normal(random)).exp()];
                assays += &format!("{name},{from},{to},{iron:.2},{silica:.2}\n");
            }
        }
        let bands: Vec<f64> = (400..=2496).step_by(8).map(f64::from).collect();
        let ore = IronOre::new().wavelengths(&bands).members(1).seed(self.seed);
        let spectra = ore.mix(&Array2::from(shares))?;
        let recorded = spectra.values().mapv(|value| rounded(value, 4));
        let spectra = spectra.with_values(bands, recorded)?;
        Ok(IronDrilling {
            collars: Table::from_bytes("simulated collars", collars)?,
            assays: Table::from_bytes("simulated assays", assays)?,
            spectra: spectra.with_depths(depths)?.with_column(Column::of_text("hole", holes))?,
            geology,
        })
    }
}

impl IronDrilling {
    /// The true `Fe` at a place, in per cent, without laboratory error.
    pub fn true_iron(&self, place: [f64; 3]) -> f64 {
        self.geology.at(place).1[0]
    }
}

/// The fields of the gangue, then of the three minerals.
#[derive(Clone, Debug)]
struct Geology([Field; 4]);

impl Geology {
    fn surface(x: f64, y: f64) -> f64 {
        600.0 + 3.0 * (x / 110.0).sin() + 2.0 * (y / 90.0).cos()
    }

    /// The minerals' shares, then `Fe` and `SiO2`.
    fn at(&self, [x, y, z]: [f64; 3]) -> ([f64; 3], [f64; 2]) {
        let contacts = [
            589.0 + 4.0 * (x / 70.0 + y / 150.0).sin(),
            573.0 + 8.0 * (x / 60.0 - y / 200.0).cos(),
        ];
        let (typical, gangue) = UNITS[contacts.iter().filter(|&&contact| z < contact).count()];
        let [dirt, varied @ ..] =
            self.0.each_ref().map(|it| it.at([x / 120.0, y / 120.0, z / 15.0]));
        let amounts = [0, 1, 2].map(|mineral| typical[mineral] * (0.7 * varied[mineral]).exp());
        let shares = amounts.map(|amount| amount / amounts.iter().sum::<f64>());
        let gangue = gangue * (0.2 * dirt).exp();
        let in_oxide: f64 = shares.iter().zip(IRON).map(|(share, iron)| share * iron).sum();
        (shares, [in_oxide * (1.0 - gangue), 60.0 * gangue])
    }
}
