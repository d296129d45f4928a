//! What hides the ground in a pixel.

use std::str::FromStr;

use ndarray::aview1;
use orelab_raster::Quality;
use orelab_spectra::could_be_fractions;
use serde::{Deserialize, Serialize};

/// Landsat's blue, green, red, near-infrared and first short-wave bands, in nm.
const COLOURS: [[f64; 2]; 5] =
    [[450.0, 515.0], [525.0, 595.0], [630.0, 680.0], [800.0, 900.0], [1550.0, 1700.0]];
/// Cloud is brighter than this in blue, and its blue is at least this share of its red.
const CLOUD: (f64, f64) = (0.25, 0.8);
/// Water and snow are this many times as bright in green as in the infrared.
const WATER: f64 = 1.5;
/// Even coal and fresh basalt are brighter than this in some band.
const DARKEST_GROUND: f64 = 0.02;

/// What a pixel shows. Where several apply, the first holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cover {
    /// It has no value.
    Fill,
    /// Its values are too large to be reflectance.
    TooBright,
    /// It is under 2% in every band.
    TooDark,
    /// Cloud, thick or thin, or the margin around it.
    Cloud,
    /// A cloud's shadow.
    Shadow,
    /// Snow or ice. Without a quality band, they count as water.
    Snow,
    /// Open water.
    Water,
    /// Green plants.
    Vegetation,
    /// Bare rock or soil.
    Ground,
}

impl Cover {
    /// Those that [`Masking::keep`] can leave unmasked.
    const OPTIONAL: [Self; 5] =
        [Self::Cloud, Self::Shadow, Self::Snow, Self::Water, Self::Vegetation];

    /// The word used in counts and options.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fill => "fill",
            Self::TooBright => "too_bright",
            Self::TooDark => "too_dark",
            Self::Cloud => "cloud",
            Self::Shadow => "shadow",
            Self::Snow => "snow",
            Self::Water => "water",
            Self::Vegetation => "vegetation",
            Self::Ground => "ground",
        }
    }
}

impl FromStr for Cover {
    type Err = orelab_core::Error;

    fn from_str(name: &str) -> orelab_core::Result<Self> {
        let named = |cover: &Self| cover.as_str().eq_ignore_ascii_case(name);
        let choices = Self::OPTIONAL.map(Self::as_str).join(", ");
        let unknown = || orelab_core::Error::other(format!("{name:?} is not one of {choices}"));
        Self::OPTIONAL.into_iter().find(named).ok_or_else(unknown)
    }
}

/// Which pixels are masked. By default, all but [`Cover::Ground`].
///
/// A Landsat scene's quality band marks cloud, shadow, snow and water. Every image also gets each
/// of these tests for which it has the bands:
///
/// | Cover | Test |
/// |---|---|
/// | Cloud | Blue is over 0.25, and over 0.8 of red. This misses thin cloud, and takes white salt |
/// | Water | Green is over 1.5 times 1600 nm or, without that band, the near infrared |
/// | Vegetation | (near infrared - red) / (near infrared + red), the NDVI, is over 0.3 |
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Masking {
    kept: Vec<Cover>,
    max_ndvi: f64,
}

impl Default for Masking {
    fn default() -> Self {
        Self { kept: Vec::new(), max_ndvi: 0.3 }
    }
}

impl Masking {
    /// Masks all but bare ground.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes these covers for ground. Fill, and values that are not reflectance, stay masked.
    pub fn keep(self, covers: impl IntoIterator<Item = Cover>) -> Self {
        Self { kept: covers.into_iter().collect(), ..self }
    }

    /// The NDVI above which a pixel is vegetation, from -1 to 1.
    pub fn max_ndvi(self, max_ndvi: f64) -> Self {
        Self { max_ndvi, ..self }
    }
}

/// A [`Masking`] on one image's bands.
#[derive(Debug)]
pub(super) struct CoverTests<'a> {
    masking: &'a Masking,
    /// The band nearest the middle of each of [`COLOURS`], if one lies inside.
    colours: [Option<usize>; 5],
}

impl<'a> CoverTests<'a> {
    pub fn new(masking: &'a Masking, wavelengths: &[f64]) -> orelab_core::Result<Self> {
        let ndvi = masking.max_ndvi;
        orelab_core::Error::require(ndvi.abs() <= 1.0, "max_ndvi", ndvi, "from -1 to 1")?;
        let nearest = |[from, to]: [f64; 2]| {
            let offset = |band: usize| (wavelengths[band] - from.midpoint(to)).abs();
            (0..wavelengths.len())
                .filter(|&band| (from..=to).contains(&wavelengths[band]))
                .min_by(|&a, &b| offset(a).total_cmp(&offset(b)))
        };
        Ok(Self { masking, colours: COLOURS.map(nearest) })
    }

    /// The covers that are to be masked, but that these bands cannot show.
    pub fn untested(&self) -> Vec<Cover> {
        let [blue, green, red, near, short] = self.colours.map(|band| band.is_some());
        let tests = [
            (Cover::Cloud, blue && red),
            (Cover::Water, green && (near || short)),
            (Cover::Vegetation, red && near),
        ];
        let untested = tests.into_iter().filter(|&(cover, tested)| !tested && self.masks(cover));
        untested.map(|(cover, _)| cover).collect()
    }

    /// `pixel` is reflectance, as a fraction.
    pub fn cover_of(&self, pixel: &[f64], quality: Option<Quality>) -> Cover {
        if let Some(marked) = self.marked(quality) {
            return marked;
        }
        // `max` passes over NaN. Many cubes hold zeros outside their swath, with no ignore value.
        match pixel.iter().copied().fold(f64::NAN, f64::max) {
            brightest if brightest.is_nan() || brightest <= 0.0 => return Cover::Fill,
            brightest if brightest < DARKEST_GROUND => return Cover::TooDark,
            brightest if brightest > 1.0 && !could_be_fractions(aview1(pixel)) => {
                return Cover::TooBright;
            }
            _ => {}
        }
        // A comparison with NaN fails, so a test that lacks a band masks nothing.
        let [blue, green, red, near, short] =
            self.colours.map(|band| band.map_or(f64::NAN, |band| pixel[band]));
        let tests = [
            (Cover::Cloud, blue > CLOUD.0 && blue > CLOUD.1 * red),
            (Cover::Water, green > WATER * if short.is_nan() { near } else { short }),
            (Cover::Vegetation, near - red > self.masking.max_ndvi * (near + red)),
        ];
        let found = tests.into_iter().find(|&(cover, applies)| applies && self.masks(cover));
        found.map_or(Cover::Ground, |(cover, _)| cover)
    }

    /// The cover to be masked that a quality band states, if any.
    pub fn marked(&self, quality: Option<Quality>) -> Option<Cover> {
        let cover = match quality? {
            Quality::Fill => return Some(Cover::Fill),
            Quality::Cloud | Quality::Cirrus => Cover::Cloud,
            Quality::Shadow => Cover::Shadow,
            Quality::Snow => Cover::Snow,
            Quality::Water => Cover::Water,
            _ => return None,
        };
        self.masks(cover).then_some(cover)
    }

    fn masks(&self, cover: Cover) -> bool {
        !self.masking.kept.contains(&cover)
    }
}
