//! The position, depth, width and shape of absorption features.

mod feature;
mod finder;
mod profile;

use std::str::FromStr;

use ndarray::{ArrayRef2, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use feature::{Feature, FeatureStatus};
pub use finder::FeatureFinder;

use crate::bands::{check_band_count, unreadable};
use crate::batch::for_each_row;
use crate::polynomial::MAX_DEGREE;
use crate::{Result, Window};

/// How the wavelength of a minimum is found. It parses from `band`, `parabola`, `local` or
/// `polynomial:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fit {
    /// The lowest band itself.
    Band,
    /// A parabola through the lowest band and its two neighbours. It follows noise on a broad
    /// feature.
    Parabola,
    /// A quartic through the run of bands deeper than 70% of the depth, or the parabola if that
    /// run is under five bands long.
    #[default]
    Local,
    /// A polynomial of this degree, from 2 to 12, through the whole window, as The Spectral
    /// Geologist fits one. Every metric is then read from the polynomial.
    Polynomial(usize),
}

impl Fit {
    fn check(self) -> orelab_core::Result<()> {
        let Self::Polynomial(degree) = self else { return Ok(()) };
        let allowed = format_args!("from 2 to {MAX_DEGREE}");
        orelab_core::Error::require(
            (2..=MAX_DEGREE).contains(&degree),
            "the degree",
            degree,
            allowed,
        )
    }

    fn bands_needed(self) -> usize {
        if let Self::Polynomial(degree) = self { degree + 1 } else { 3 }
    }
}

impl FromStr for Fit {
    type Err = orelab_core::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let fit = match text.to_ascii_lowercase().as_str() {
            "band" => Self::Band,
            "parabola" => Self::Parabola,
            "local" => Self::Local,
            other => (other.strip_prefix("polynomial:").and_then(|degree| degree.parse().ok()))
                .map(Self::Polynomial)
                .ok_or_else(|| {
                    unreadable("the fit", text, "band, parabola, local or polynomial:N")
                })?,
        };
        fit.check().map(|()| fit)
    }
}

/// What depths are measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Continuum {
    /// The upper convex hull of the bands inside the window.
    #[default]
    Hull,
    /// The level 1: the spectra are quotients already, as of a hull over their whole range. A
    /// value above 1 counts as 1.
    AlreadyRemoved,
}

/// The parameters for measuring absorption features in a window.
///
/// The metrics are those of Table 2 in *Deconstructing the Iron Boomerang*, with the area and
/// shoulders added. None depends on the scale of the spectrum.
///
/// ```
/// use orelab_features::{Absorption, Continuum, Fit, Window, ndarray::array};
///
/// let features = Absorption::new(Window::new(2190.0, 2210.0))
///     .continuum(Continuum::AlreadyRemoved)
///     .minimum_by(Fit::Parabola)
///     .measure(&[2190.0, 2200.0, 2210.0], &array![[0.90, 0.80, 0.85]])?;
/// assert!((features[0].wavelength - 2201.67).abs() < 0.005);
/// # Ok::<(), orelab_features::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absorption {
    window: Window,
    fit: Fit,
    continuum: Continuum,
    min_depth: f64,
    min_prominence: f64,
    max_gap_nm: f64,
}

impl Absorption {
    /// Measures in `window`, under its own hull, by [`Fit::Local`].
    pub fn new(window: Window) -> Self {
        Self {
            window,
            fit: Fit::default(),
            continuum: Continuum::default(),
            min_depth: 1e-4,
            min_prominence: 0.01,
            max_gap_nm: (window.to - window.from) / 10.0,
        }
    }

    /// How the wavelength of a minimum is found.
    pub fn minimum_by(self, fit: Fit) -> Self {
        Self { fit, ..self }
    }

    /// What depths are measured from.
    pub fn continuum(self, continuum: Continuum) -> Self {
        Self { continuum, ..self }
    }

    /// The depth at or under which a window is [flat](FeatureStatus::Flat). The default is 0.0001.
    pub fn min_depth(self, min_depth: f64) -> Self {
        Self { min_depth, ..self }
    }

    /// When every feature is sought, how far the quotient must rise on both sides of a minimum for
    /// it to count. The default is 0.01; set it above the noise.
    pub fn min_prominence(self, min_prominence: f64) -> Self {
        Self { min_prominence, ..self }
    }

    /// The widest stretch of the window that may be masked, or lie beyond the instrument's range.
    /// The default is a tenth of the window. A single masked band is always bridged.
    pub fn max_gap_nm(self, max_gap_nm: f64) -> Self {
        Self { max_gap_nm, ..self }
    }

    /// Whether values must be fractions. Dividing by the hull makes any scale do.
    pub fn depends_on_scale(&self) -> bool {
        self.continuum == Continuum::AlreadyRemoved
    }

    /// The window that is measured.
    pub fn window(&self) -> Window {
        self.window
    }

    /// A workspace for spectra at `wavelengths`.
    ///
    /// # Errors
    /// If a parameter is out of range, the wavelengths do not increase, they do not cover the
    /// window, or too few of them are inside it.
    pub fn finder(&self, wavelengths: &[f64]) -> Result<FeatureFinder> {
        self.window.check()?;
        self.fit.check()?;
        for (name, value) in [
            ("min_depth", self.min_depth),
            ("min_prominence", self.min_prominence),
            ("max_gap_nm", self.max_gap_nm),
        ] {
            orelab_core::Error::require(value >= 0.0, name, value, "at least 0")?;
        }
        FeatureFinder::new(*self, wavelengths)
    }

    /// The deepest feature of each row. A row without one has a status that says why.
    ///
    /// # Errors
    /// Those of [`finder`](Self::finder), or if there is not one wavelength per column.
    pub fn measure(&self, wavelengths: &[f64], spectra: &ArrayRef2<f64>) -> Result<Vec<Feature>> {
        self.each_row(wavelengths, spectra, Feature::none(FeatureStatus::Flat), |finder, window| {
            finder.deepest_in_window(window)
        })
    }

    /// Every feature of each row, as [`FeatureFinder::all`] lists them.
    ///
    /// # Errors
    /// Those of [`measure`](Self::measure).
    pub fn measure_all(
        &self,
        wavelengths: &[f64],
        spectra: &ArrayRef2<f64>,
    ) -> Result<Vec<Vec<Feature>>> {
        self.each_row(wavelengths, spectra, Vec::new(), FeatureFinder::all_in_window)
    }

    fn each_row<T: Clone + Send>(
        &self,
        wavelengths: &[f64],
        spectra: &ArrayRef2<f64>,
        blank: T,
        measure: fn(&mut FeatureFinder, &[f64]) -> T,
    ) -> Result<Vec<T>> {
        let finder = self.finder(wavelengths)?;
        check_band_count("spectra", wavelengths.len(), spectra.ncols())?;
        let windows = spectra.slice(s![.., self.window.bands(wavelengths)]);
        let mut results = vec![blank; spectra.nrows()];
        for_each_row(&windows, results.par_iter_mut(), &finder, |finder, window, result| {
            *result = measure(finder, window);
        });
        Ok(results)
    }
}
