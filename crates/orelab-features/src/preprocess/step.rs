use serde::{Deserialize, Serialize};

use super::{SavitzkyGolay, Splice, WhiteReference};
use crate::{Removal, Window};

/// One step of a [`Preprocessing`](super::Preprocessing) chain.
///
/// Every step passes over masked bands, and gives NaN where it has no answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Step {
    /// Replaces each run of this many rows by its mean. It must come first. For replicates that
    /// are scattered or uneven in number, call [`average_replicates`](super::average_replicates).
    AverageReplicates(usize),
    /// Turns counts or radiance into reflectance.
    WhiteReference(WhiteReference),
    /// Joins two sensors whose bands stand side by side in each row, VNIR first. VNIR bands are
    /// kept up to `at_nm`, and SWIR bands beyond it. A [`Splice`] there then levels the two.
    JoinSensors {
        /// The number of columns that belong to the first sensor.
        vnir_bands: usize,
        /// Where the second takes over.
        at_nm: f64,
    },
    /// Removes the steps between detectors.
    Splice(Splice),
    /// Sets the bands in these windows to NaN.
    Mask(Vec<Window>),
    /// Removes the bands in these windows, such as [`Window::WATER_VAPOUR`].
    Drop(Vec<Window>),
    /// Removes the bands outside this window, such as noisy ends.
    Keep(Window),
    /// Smooths or differentiates.
    SavitzkyGolay(SavitzkyGolay),
    /// log₁₀(1 / R), for reflectance as a fraction. A band that is not positive becomes NaN.
    Absorbance,
    /// The standard normal variate (Barnes, Dhanoa and Lister, 1989): each spectrum less its mean,
    /// over its sample standard deviation. A constant spectrum becomes NaN.
    Snv,
    /// Multiplicative scatter correction (Geladi, MacDougall and Martens, 1985): each spectrum is
    /// regressed on the mean training spectrum, and the intercept and slope are taken out.
    Msc,
    /// Removes the upper convex hull.
    Hull(Removal),
}

impl From<SavitzkyGolay> for Step {
    fn from(filter: SavitzkyGolay) -> Self {
        Self::SavitzkyGolay(filter)
    }
}

impl From<Splice> for Step {
    fn from(splice: Splice) -> Self {
        Self::Splice(splice)
    }
}

impl From<WhiteReference> for Step {
    fn from(reference: WhiteReference) -> Self {
        Self::WhiteReference(reference)
    }
}
