use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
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

    /// The mineral next to it in the boomerang.
    pub(super) fn neighbour(self) -> Self {
        if self == Self::Ochreous { Self::Vitreous } else { Self::Ochreous }
    }
}

impl fmt::Display for Mineral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Where a mineral's endmembers came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The user gave them.
    Library,
    /// They were [picked](super::CoreSample::pick) from the core.
    Core,
    /// There are none, so the mineral gets no proportion.
    Unresolved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Class {
    reflectance: Array2<f64>,
    names: Vec<String>,
    picked: bool,
}

/// Spectra of the pure minerals, interpolated to a HyLogger's bands: 380 to 2500 nm, every 4 nm.
///
/// The default has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endmembers {
    oxides: [Class; 3],
    others: Class,
    not_rock: usize,
}

impl Default for Endmembers {
    fn default() -> Self {
        let reflectance = Array2::zeros((0, HYLOGGER_BANDS.len()));
        let empty = Class { reflectance, names: Vec::new(), picked: false };
        Self { oxides: Mineral::ALL.map(|_| empty.clone()), others: empty, not_rock: 0 }
    }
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
        let mut all = Self::default();
        for (mineral, sets) in Mineral::ALL.into_iter().zip([hematite, ochreous, vitreous]) {
            all = all.with_mineral(mineral, sets)?;
            if all.names(mineral).is_empty() {
                return Err(Error::NoEndmember { mineral });
            }
        }
        Ok(all)
    }

    /// Adds spectra of one mineral.
    ///
    /// # Errors
    /// If one is not reflectance as a fraction, its own metrics cannot be taken, or it is
    /// already another mineral's.
    pub fn with_mineral(self, mineral: Mineral, sets: &[Spectra]) -> Result<Self> {
        sets.iter().try_fold(self, |all, set| all.add(Some(mineral), set))
    }

    /// Adds minerals that may be mixed in with the oxides, such as the site's clays or carbonates.
    /// The default method allows for them; proportions stay relative to iron oxide.
    ///
    /// # Errors
    /// If one is not reflectance as a fraction, or lacks 740-1360 or 1550-1850 nm.
    pub fn with_others(self, sets: &[Spectra]) -> Result<Self> {
        sets.iter().try_fold(self, |all, set| all.add(None, set))
    }

    fn add(mut self, mineral: Option<Mineral>, set: &Spectra) -> Result<Self> {
        let rock = set.filter(|row| set.usable().is_none_or(|usable| usable[row]));
        self.not_rock += set.len() - rock.len();
        let rock = rock.into_reflectance()?;
        let mut values = on_hylogger_bands(&rock)?;
        let metrics = boomerang_metrics(&HYLOGGER_BANDS, &values)?;
        for (metrics, name) in metrics.iter().zip(rock.names()) {
            // Any spectrum has some dip under its hull, even that of quartz.
            let is_faint = metrics.status == IronStatus::Ok && metrics.iron_oxide.depth < 0.02;
            let status = if is_faint { IronStatus::TooLittleIron } else { metrics.status };
            match (mineral, status) {
                (_, IronStatus::Ok) | (None, IronStatus::TooLittleIron) => {}
                (Some(mineral), _) => {
                    return Err(Error::BadEndmember { mineral, name: name.clone(), status });
                }
                (None, _) => return Err(Error::BadOther { name: name.clone(), status }),
            }
        }
        // Outside the two windows, a noisy end may dip below zero.
        values.mapv_inplace(|value| if value > 0.0 { value } else { f64::NAN });
        for earlier in Mineral::ALL.into_iter().filter(|&earlier| Some(earlier) != mineral) {
            let bits = |row: ArrayView1<'_, f64>| row.mapv(f64::to_bits);
            let taken: HashSet<_> = self.reflectance(earlier).outer_iter().map(bits).collect();
            if let Some(row) = values.outer_iter().position(|row| taken.contains(&bits(row))) {
                let name = rock.names()[row].clone();
                return Err(Error::SharedEndmember { mineral: earlier, name });
            }
        }
        let class = mineral.map_or(&mut self.others, |mineral| &mut self.oxides[mineral as usize]);
        class.reflectance.append(Axis(0), values.view()).map_err(orelab_core::Error::other)?;
        class.names.extend_from_slice(rock.names());
        Ok(self)
    }

    /// Replaces a mineral's spectra by some from the core.
    pub(super) fn set_picked(
        &mut self,
        mineral: Mineral,
        names: Vec<String>,
        reflectance: Array2<f64>,
    ) {
        self.oxides[mineral as usize] = Class { reflectance, names, picked: true };
    }

    /// The same, with only these of the hematites.
    pub(super) fn with_hematites(&self, rows: &[usize]) -> Self {
        let mut some = self.clone();
        let class = &mut some.oxides[Mineral::Hematite as usize];
        class.reflectance = class.reflectance.select(Axis(0), rows);
        class.names = rows.iter().map(|&row| class.names[row].clone()).collect();
        some
    }

    /// The bands of [`reflectance`](Self::reflectance), in nm.
    pub fn wavelengths(&self) -> &[f64] {
        &HYLOGGER_BANDS
    }

    /// A row for each of a mineral's spectra, with NaN where it has no positive value.
    pub fn reflectance(&self, mineral: Mineral) -> ArrayView2<'_, f64> {
        self.oxides[mineral as usize].reflectance.view()
    }

    /// The names of a mineral's spectra.
    pub fn names(&self, mineral: Mineral) -> &[String] {
        &self.oxides[mineral as usize].names
    }

    /// Where a mineral's spectra came from.
    pub fn origin(&self, mineral: Mineral) -> Origin {
        match &self.oxides[mineral as usize] {
            class if class.names.is_empty() => Origin::Unresolved,
            class if class.picked => Origin::Core,
            _ => Origin::Library,
        }
    }

    /// The minerals that have no spectra.
    pub fn unresolved(&self) -> Vec<Mineral> {
        Mineral::ALL.into_iter().filter(|&mineral| self.names(mineral).is_empty()).collect()
    }

    /// A line for the user on where each mineral's spectra came from, and on those that have none.
    pub fn origin_notes(&self) -> Vec<String> {
        let note = |mineral| match self.origin(mineral) {
            Origin::Core => {
                Some(format!("{mineral}: from the core, {}", self.names(mineral).join("; ")))
            }
            Origin::Library => Some(format!("{mineral}: from the library")),
            Origin::Unresolved => None,
        };
        Mineral::ALL.into_iter().filter_map(note).chain(self.unresolved_note()).collect()
    }

    /// A line for the user if the minerals seem to be swapped: hematite's iron band should lie at a
    /// shorter wavelength than either goethite's.
    pub fn order_note(&self) -> Option<String> {
        let band = |mineral| {
            let metrics = boomerang_metrics(&HYLOGGER_BANDS, &self.reflectance(mineral)).ok()?;
            let sum: f64 = metrics.iter().map(|it| it.iron_oxide.wavelength).sum();
            Some(sum / metrics.len() as f64)
        };
        let hematite = band(Mineral::Hematite)?;
        [Mineral::Vitreous, Mineral::Ochreous].into_iter().find_map(|goethite| {
            let own = band(goethite).filter(|&own| own < hematite)?;
            Some(format!(
                "hematite's iron band lies at {hematite:.0} nm, beyond the {own:.0} nm of {goethite} \
                 goethite: are they swapped?"
            ))
        })
    }

    pub(super) fn unresolved_note(&self) -> Option<String> {
        let missing: Vec<_> = self.unresolved().into_iter().map(Mineral::as_str).collect();
        let outcome = match missing.len() {
            0 => return None,
            1 => "the other two minerals share the whole",
            _ => "there are no proportions",
        };
        Some(format!(
            "No endmember was found for {}, which cannot be resolved, so {outcome}. Give library \
             spectra with --{}, or a model.",
            missing.join(" or "),
            missing.join(" and --"),
        ))
    }

    /// A row for each of the [other minerals](Self::with_others).
    pub fn others(&self) -> ArrayView2<'_, f64> {
        self.others.reflectance.view()
    }

    /// Their names.
    pub fn other_names(&self) -> &[String] {
        &self.others.names
    }

    /// How many spectra were left out because a core scanner masks them.
    pub fn not_rock(&self) -> usize {
        self.not_rock
    }

    /// The spectra that fill a mineral's place in a mixture. An unresolved mineral's place goes to
    /// its [neighbour](Mineral::neighbour), which then takes its share too.
    pub(super) fn mixed_as(&self, mineral: Mineral) -> ArrayView2<'_, f64> {
        self.reflectance(if self.names(mineral).is_empty() { mineral.neighbour() } else { mineral })
    }

    pub(super) fn is_intact(&self) -> bool {
        (self.oxides.iter().chain([&self.others]))
            .all(|class| class.reflectance.dim() == (class.names.len(), HYLOGGER_BANDS.len()))
    }
}

pub(crate) static HYLOGGER_BANDS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (380..=2500).step_by(4).map(f64::from).collect());

pub(super) fn on_hylogger_bands(spectra: &Spectra) -> Result<Array2<f64>> {
    Ok(Resampler::interpolating(spectra.wavelengths(), &HYLOGGER_BANDS)?.apply(spectra.values())?)
}
