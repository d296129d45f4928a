use std::fmt;

use ndarray::{Array2, ArrayView2, Axis};
use orelab_spectra::{Resampler, Spectra};
use serde::{Deserialize, Serialize};

use super::{Error, IronStatus, Result, boomerang_metrics};

/// One of the three iron oxides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mineral {
    /// Hematite, including martite.
    Hematite,
    /// Yellow, friable goethite.
    Ochreous,
    /// Dark, hard goethite.
    Vitreous,
}

impl Mineral {
    /// In the order of the columns of proportions.
    pub const ALL: [Self; 3] = [Self::Hematite, Self::Ochreous, Self::Vitreous];

    /// The name of its column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hematite => "hematite",
            Self::Ochreous => "ochreous",
            Self::Vitreous => "vitreous",
        }
    }
}

impl fmt::Display for Mineral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Spectra of the pure minerals, interpolated to a HyLogger's bands: 380 to 2500 nm, every 4 nm.
#[derive(Clone, Debug, PartialEq)]
pub struct Endmembers {
    wavelengths: Vec<f64>,
    reflectance: [Array2<f64>; 3],
    names: [Vec<String>; 3],
    not_rock: usize,
}

impl Endmembers {
    /// Gathers each mineral's spectra, whose sets may come from different instruments.
    ///
    /// Spectra that a core scanner masks are left out, and [counted](Self::not_rock).
    ///
    /// # Errors
    /// If a mineral has no spectrum, one is not reflectance as a fraction, or one's own
    /// [metrics](boomerang_metrics) cannot be taken.
    pub fn new(hematite: &[Spectra], ochreous: &[Spectra], vitreous: &[Spectra]) -> Result<Self> {
        let wavelengths = hylogger_bands();
        let reflectance = Mineral::ALL.map(|_| Array2::zeros((0, wavelengths.len())));
        let mut all = Self { wavelengths, reflectance, names: Default::default(), not_rock: 0 };
        for (mineral, sets) in Mineral::ALL.into_iter().zip([hematite, ochreous, vitreous]) {
            sets.iter().try_for_each(|set| all.add(mineral, set))?;
            if all.names(mineral).is_empty() {
                return Err(Error::NoEndmember { mineral });
            }
        }
        Ok(all)
    }

    fn add(&mut self, mineral: Mineral, set: &Spectra) -> Result<()> {
        let rock = set.filter(|row| set.usable().is_none_or(|usable| usable[row]));
        self.not_rock += set.len() - rock.len();
        let rock = rock.into_reflectance()?;
        let mut values = Resampler::interpolating(rock.wavelengths(), &self.wavelengths)?
            .apply(rock.values())?;
        for (metrics, name) in
            boomerang_metrics(&self.wavelengths, &values)?.iter().zip(rock.names())
        {
            if metrics.status != IronStatus::Ok {
                return Err(Error::BadEndmember {
                    mineral,
                    name: name.clone(),
                    status: metrics.status,
                });
            }
        }
        // Outside the two windows, a noisy end may dip below zero.
        values.mapv_inplace(|value| if value > 0.0 { value } else { f64::NAN });
        let members = &mut self.reflectance[mineral as usize];
        members.append(Axis(0), values.view()).map_err(orelab_core::Error::other)?;
        self.names[mineral as usize].extend_from_slice(rock.names());
        Ok(())
    }

    /// The bands of [`reflectance`](Self::reflectance), in nm.
    pub fn wavelengths(&self) -> &[f64] {
        &self.wavelengths
    }

    /// A row for each of a mineral's spectra, with NaN where it has no positive value.
    pub fn reflectance(&self, mineral: Mineral) -> ArrayView2<'_, f64> {
        self.reflectance[mineral as usize].view()
    }

    /// The names of a mineral's spectra.
    pub fn names(&self, mineral: Mineral) -> &[String] {
        &self.names[mineral as usize]
    }

    /// How many spectra were left out because a core scanner masks them.
    pub fn not_rock(&self) -> usize {
        self.not_rock
    }
}

pub(crate) fn hylogger_bands() -> Vec<f64> {
    (380..=2500).step_by(4).map(f64::from).collect()
}
