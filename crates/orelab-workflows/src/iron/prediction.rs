use std::fmt;

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::{BoomerangMetrics, Flags, Mineral};
use crate::status_table::{NOT_COVERED, NOT_REFLECTANCE};

/// Whether a spectrum got proportions, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IronStatus {
    /// It got proportions.
    Ok,
    /// One mineral has no endmember, and the other two share the whole.
    PartlyResolved,
    /// Two or three minerals have no endmember.
    Unresolved,
    /// The absorption near 900 nm is too shallow.
    TooLittleIron,
    /// The absorption is not that of hematite or goethite.
    OutsideMixingSpace,
    /// It absorbs over 2000-2500 nm, as clays, micas and carbonates do, and the paper masks it.
    SwirAbsorption,
    /// Too much of one of the two windows is masked.
    MaskedBands,
    /// A band in one of the two windows is zero or negative.
    NotPositive,
    /// The core scanner marks it as tray, block or gap.
    NotRock,
    /// In a table: the bands of its file miss one of the two windows.
    NotCovered,
    /// In a table: its file holds counts or radiance.
    NotReflectance,
}

impl IronStatus {
    /// The word written in a `status` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::PartlyResolved => "partly_resolved",
            Self::Unresolved => "unresolved",
            Self::TooLittleIron => "too_little_iron",
            Self::OutsideMixingSpace => "outside_mixing_space",
            Self::SwirAbsorption => "swir_absorption",
            Self::MaskedBands => "masked_bands",
            Self::NotPositive => "not_positive",
            Self::NotRock => "not_rock",
            Self::NotCovered => NOT_COVERED,
            Self::NotReflectance => NOT_REFLECTANCE,
        }
    }

    /// Whether the spectrum has proportions, of two minerals or three.
    pub fn is_estimated(self) -> bool {
        matches!(self, Self::Ok | Self::PartlyResolved)
    }
}

impl fmt::Display for IronStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// An iron model's answers, a row per spectrum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IronPrediction {
    /// A column for each of [`Mineral::ALL`]. Each row sums to 1, or is NaN; in a row that is
    /// [partly resolved](IronStatus::PartlyResolved), one is NaN and the other two sum to 1.
    pub proportions: Array2<f64>,
    /// The standard deviation of each proportion, given the endmembers. The forests give NaN.
    pub deviations: Array2<f64>,
    /// From 0 to 1: the weight of unmixing in the answer, the rest coming from the band's shape.
    /// It is low for rock that is unlike the endmembers. The forests give NaN.
    pub unmixed: Array1<f64>,
    /// Whether there are proportions, or why not.
    pub statuses: Vec<IronStatus>,
    /// The other minerals that show.
    pub flags: Vec<Flags>,
    /// The place in the boomerang.
    pub metrics: Vec<BoomerangMetrics>,
}

impl IronPrediction {
    /// No proportions yet, and the statuses of the metrics.
    pub(super) fn blank(metrics: Vec<BoomerangMetrics>) -> Self {
        let blanks = Array2::from_elem((metrics.len(), Mineral::ALL.len()), f64::NAN);
        Self {
            proportions: blanks.clone(),
            deviations: blanks,
            unmixed: Array1::from_elem(metrics.len(), f64::NAN),
            statuses: metrics.iter().map(|metrics| metrics.status).collect(),
            flags: vec![Flags::default(); metrics.len()],
            metrics,
        }
    }

    /// Takes the proportions from each row that has them and for which `applies` holds.
    pub(super) fn withhold(&mut self, reason: IronStatus, applies: impl Fn(usize) -> bool) {
        for row in 0..self.statuses.len() {
            if self.statuses[row] == IronStatus::Ok && applies(row) {
                self.withhold_row(row, reason);
            }
        }
    }

    pub(super) fn withhold_row(&mut self, row: usize, reason: IronStatus) {
        self.statuses[row] = reason;
        self.proportions.row_mut(row).fill(f64::NAN);
        self.deviations.row_mut(row).fill(f64::NAN);
        self.unmixed[row] = f64::NAN;
    }

    /// Hands a mineral's share to the neighbour whose spectra filled its place.
    pub(super) fn leave_out(&mut self, missing: Mineral) {
        let (from, to) = (missing as usize, missing.neighbour() as usize);
        for (row, status) in self.statuses.iter_mut().enumerate() {
            if *status == IronStatus::Ok {
                *status = IronStatus::PartlyResolved;
                let share = std::mem::replace(&mut self.proportions[[row, from]], f64::NAN);
                self.proportions[[row, to]] += share;
                // Two shares of 1 have the same spread.
                self.deviations[[row, to]] = self.deviations[[row, 3 - from - to]];
                self.deviations[[row, from]] = f64::NAN;
            }
        }
    }
}
