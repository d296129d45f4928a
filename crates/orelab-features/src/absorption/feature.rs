use std::fmt;

use serde::{Deserialize, Serialize};

/// What became of the search for a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FeatureStatus {
    /// Every metric was measured.
    Ok,
    /// Measured, except for the width and asymmetry: one side does not rise to half the depth.
    OpenFlank,
    /// Nothing in the window is deep enough. Only the depth is given.
    Flat,
    /// The lowest point is an end of the window, so the true minimum may lie outside it.
    EdgeMinimum,
    /// Too much of the window is masked.
    Masked,
    /// A band in the window is zero or negative, as no reflectance is.
    NotPositive,
}

impl FeatureStatus {
    /// The word written in a `status` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::OpenFlank => "open_flank",
            Self::Flat => "flat",
            Self::EdgeMinimum => "edge_minimum",
            Self::Masked => "masked",
            Self::NotPositive => "not_positive",
        }
    }
}

impl fmt::Display for FeatureStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// One absorption feature. What could not be measured is NaN, and the status says why.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// Where the minimum lies, in nm.
    pub wavelength: f64,
    /// One minus the lowest quotient of spectrum and continuum.
    pub depth: f64,
    /// The full width at half the depth, in nm: R - L, for the crossings nearest the minimum.
    pub fwhm: f64,
    /// 2 (R - wavelength) / (R - L) - 1: from -1 to 1, and positive if the long side is wider.
    pub asymmetry: f64,
    /// The integral of one minus the quotient from shoulder to shoulder, in nm.
    pub area: f64,
    /// Where the feature begins, in nm: at the continuum, or at the saddle shared with another.
    pub left_shoulder: f64,
    /// Where it ends.
    pub right_shoulder: f64,
    /// Whether it was measured.
    pub status: FeatureStatus,
}

impl Feature {
    /// No measurement, for the reason given.
    pub fn none(status: FeatureStatus) -> Self {
        let [wavelength, depth, fwhm, asymmetry, area, left_shoulder, right_shoulder] =
            [f64::NAN; 7];
        Self { wavelength, depth, fwhm, asymmetry, area, left_shoulder, right_shoulder, status }
    }
}
