use std::fmt;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// Whether a spectrum got proportions, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IronStatus {
    /// It got proportions.
    Ok,
    /// The absorption near 900 nm is too shallow.
    TooLittleIron,
    /// The deepest absorption lies far from that of any mixture of the endmembers.
    OutsideMixingSpace,
    /// It absorbs over 2000-2500 nm, as clays, micas and carbonates do, and the paper masks it.
    SwirAbsorption,
    /// Too much of one of the two windows is masked.
    MaskedBands,
    /// A band in one of the two windows is zero or negative.
    NotPositive,
    /// The core scanner marks it as tray, block or gap.
    NotRock,
}

impl IronStatus {
    /// The word written in a `status` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::TooLittleIron => "too_little_iron",
            Self::OutsideMixingSpace => "outside_mixing_space",
            Self::SwirAbsorption => "swir_absorption",
            Self::MaskedBands => "masked_bands",
            Self::NotPositive => "not_positive",
            Self::NotRock => "not_rock",
        }
    }
}

impl fmt::Display for IronStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// An iron model's answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IronPrediction {
    /// A row per spectrum, and a column for each of [`Mineral::ALL`](super::Mineral::ALL). Each row
    /// sums to 1, or is NaN.
    pub proportions: Array2<f64>,
    /// One per row.
    pub statuses: Vec<IronStatus>,
}

impl IronPrediction {
    /// Takes the proportions from each row that has them and for which `applies` holds.
    pub(super) fn withhold(&mut self, reason: IronStatus, applies: impl Fn(usize) -> bool) {
        for (row, status) in self.statuses.iter_mut().enumerate() {
            if *status == IronStatus::Ok && applies(row) {
                *status = reason;
                self.proportions.row_mut(row).fill(f64::NAN);
            }
        }
    }
}
