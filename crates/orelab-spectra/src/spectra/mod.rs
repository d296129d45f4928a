//! A set of spectra on one axis.

mod rearrange;
mod reflectance;

use std::fmt;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::axis::require_positive;
use crate::{Column, Error, Quantity, Result, Unit};

/// Spectra on one wavelength axis: a row per spectrum, a column per band, NaN where missing.
///
/// Wavelengths are nanometres. They ascend, except where a file keeps detectors that overlap: see
/// [`merge_overlaps`](Self::merge_overlaps).
///
/// ```
/// use ndarray::array;
/// use orelab_spectra::{Spectra, Unit};
///
/// let spectra = Spectra::new(vec![900.0, 910.0], array![[45.0, 50.0]])?;
/// assert!(spectra.clone().into_reflectance().is_err());
/// assert_eq!(spectra.with_unit(Unit::Percent).into_reflectance()?.values(), array![[0.45, 0.5]]);
/// # Ok::<(), orelab_spectra::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Spectra {
    pub(crate) wavelengths: Vec<f64>,
    pub(crate) values: Array2<f64>,
    pub(crate) quantity: Quantity,
    pub(crate) names: Vec<String>,
    pub(crate) depths: Option<Vec<f64>>,
    pub(crate) usable: Option<Vec<bool>>,
    pub(crate) columns: Vec<Column>,
    pub(crate) fwhm: Option<Vec<f64>>,
    pub(crate) splices: Vec<f64>,
    pub(crate) raw_target: Option<Array2<f64>>,
    pub(crate) white_reference: Option<Array2<f64>>,
}

/// Building a set. Each call gives [`Error::Length`] for an array of the wrong length.
impl Spectra {
    /// Spectra of an unstated quantity, named `1`, `2` and so on.
    ///
    /// # Errors
    /// Unless there is one positive wavelength per column, and at least one.
    pub fn new(wavelengths: Vec<f64>, values: Array2<f64>) -> Result<Self> {
        let names = (1..=values.nrows()).map(|number| number.to_string()).collect();
        Self::named(wavelengths, values, names)
    }

    pub(crate) fn named(
        wavelengths: Vec<f64>,
        values: Array2<f64>,
        names: Vec<String>,
    ) -> Result<Self> {
        let spectra = Self {
            wavelengths,
            values: row_major(values),
            quantity: Quantity::Unstated,
            names,
            depths: None,
            usable: None,
            columns: Vec::new(),
            fwhm: None,
            splices: Vec::new(),
            raw_target: None,
            white_reference: None,
        };
        spectra.checked()
    }

    /// Names the spectra.
    ///
    /// # Errors
    /// Unless there is a name for each spectrum.
    pub fn with_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        Self { names: names.into_iter().map(Into::into).collect(), ..self }.checked()
    }

    /// Gives each spectrum a depth down its hole, in metres.
    ///
    /// # Errors
    /// Unless there is a depth for each spectrum.
    pub fn with_depths(self, depths: Vec<f64>) -> Result<Self> {
        Self { depths: Some(depths), ..self }.checked()
    }

    /// Adds a column of metadata, replacing one of the same name.
    ///
    /// # Errors
    /// Unless there is a cell for each spectrum.
    pub fn with_column(mut self, column: Column) -> Result<Self> {
        self.columns.retain(|earlier| earlier.name != column.name);
        self.columns.push(column);
        self.checked()
    }

    /// Gives each band's full width at half maximum, in nanometres.
    ///
    /// # Errors
    /// Unless there is a positive width for each band.
    pub fn with_fwhm(self, fwhm: Vec<f64>) -> Result<Self> {
        Self { fwhm: Some(fwhm), ..self }.checked()
    }

    /// Gives the wavelengths at which one detector ends and the next begins.
    ///
    /// ```
    /// let spectra = orelab_spectra::Spectra::new(vec![990.0, 1010.0], ndarray::array![[0.5, 0.52]])?;
    /// assert_eq!(spectra.with_splices(vec![1000.0]).splices(), [1000.0]);
    /// # Ok::<(), orelab_spectra::Error>(())
    /// ```
    pub fn with_splices(self, splices: Vec<f64>) -> Self {
        Self { splices, ..self }
    }

    /// Says what the values are, without changing them.
    pub fn with_quantity(self, quantity: Quantity) -> Self {
        Self { quantity, ..self }
    }

    /// Gives unstated values a unit, and scales them to fractions. Stated ones are left alone.
    pub fn with_unit(self, unit: Unit) -> Self {
        if self.quantity != Quantity::Unstated {
            return self;
        }
        let (quantity, divisor) = unit.quantity_and_divisor();
        self.divided_by(divisor).with_quantity(quantity)
    }

    /// The same samples with other bands or values, as after resampling or preprocessing.
    ///
    /// Band widths, splices and raw signals are dropped.
    ///
    /// # Errors
    /// Unless there is a row for each sample, and a column for each positive wavelength.
    pub fn with_values(self, wavelengths: Vec<f64>, values: Array2<f64>) -> Result<Self> {
        let Self { quantity, names, depths, usable, columns, .. } = self;
        Ok(Self { quantity, depths, usable, columns, ..Self::named(wavelengths, values, names)? })
    }

    pub(crate) fn divided_by(mut self, divisor: f64) -> Self {
        if divisor != 1.0 {
            self.values.mapv_inplace(|value| value / divisor);
        }
        self
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let (rows, bands) = self.values.dim();
        Error::require_length("bands", bands.max(1), bands)?;
        Error::require_length("wavelengths", bands, self.wavelengths.len())?;
        require_positive("wavelength", &self.wavelengths)?;
        Error::require_length("names", rows, self.names.len())?;
        Error::require_length("depths", rows, self.depths.as_ref().map_or(rows, Vec::len))?;
        Error::require_length("mask cells", rows, self.usable.as_ref().map_or(rows, Vec::len))?;
        for column in &self.columns {
            Error::require_length("metadata cells", rows, column.len())?;
        }
        if let Some(fwhm) = &self.fwhm {
            Error::require_length("band widths", bands, fwhm.len())?;
            require_positive("width", fwhm)?;
        }
        for signal in self.raw_target.iter().chain(&self.white_reference) {
            Error::require_length("raw spectra", rows, signal.nrows())?;
            Error::require_length("raw bands", bands, signal.ncols())?;
        }
        Ok(self)
    }
}

/// Looking at a set.
impl Spectra {
    /// The number of spectra.
    pub fn len(&self) -> usize {
        self.values.nrows()
    }

    /// Whether there are no spectra.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The centre of each band, in nanometres.
    pub fn wavelengths(&self) -> &[f64] {
        &self.wavelengths
    }

    /// A row per spectrum and a column per band, with NaN where missing.
    pub fn values(&self) -> &Array2<f64> {
        &self.values
    }

    /// The values, without a copy.
    pub fn into_values(self) -> Array2<f64> {
        self.values
    }

    /// What the values are.
    pub fn quantity(&self) -> Quantity {
        self.quantity
    }

    /// The name of each spectrum. Names need not be unique.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The depth of each spectrum down its hole (metres for TSG), with NaN where unknown.
    pub fn depths(&self) -> Option<&[f64]> {
        self.depths.as_deref()
    }

    /// The hole of each spectrum: the column called `hole`, `hole_id`, `BHID` or the like.
    pub fn holes(&self) -> Option<&Column> {
        const NAMES: [&str; 6] = ["hole", "holeid", "holename", "bhid", "dhid", "drillhole"];
        self.columns.iter().find(|column| NAMES.contains(&folded(&column.name).as_str()))
    }

    /// The core scanner's mask: false for a spectrum of tray, block or gap instead of rock.
    ///
    /// Masked spectra keep their values.
    pub fn usable(&self) -> Option<&[bool]> {
        self.usable.as_deref()
    }

    /// The other metadata: a table's other columns, TSG's scalars, an instrument's header fields.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column of that name or, failing that, of that name in another letter case.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let exact = self.columns.iter().find(|column| column.name == name);
        exact.or_else(|| self.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name)))
    }

    /// Each band's full width at half maximum, in nanometres, if the file gives it.
    pub fn fwhm(&self) -> Option<&[f64]> {
        self.fwhm.as_deref()
    }

    /// Where detectors meet, in nanometres. A band at a splice belongs to the detector below it.
    pub fn splices(&self) -> &[f64] {
        &self.splices
    }

    /// The target's counts or radiance, if the file holds them beside the reflectance and the
    /// reader was asked for its `raw_signals`.
    pub fn raw_target(&self) -> Option<&Array2<f64>> {
        self.raw_target.as_ref()
    }

    /// The white reference of each spectrum, in counts or radiance, kept as the target is.
    pub fn white_reference(&self) -> Option<&Array2<f64>> {
        self.white_reference.as_ref()
    }

    fn first_name(&self) -> String {
        self.names.first().map_or("the set".to_owned(), |name| format!("{name:?}"))
    }
}

/// Describes the set by its first spectrum, its axis and its quantity.
impl fmt::Display for Spectra {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, bands, quantity) = (self.first_name(), self.wavelengths.len(), self.quantity);
        let (first, last) = (self.wavelengths[0], self.wavelengths[bands - 1]);
        write!(f, "{name} has {bands} bands from {first:.1} to {last:.1} nm ({quantity})")
    }
}

impl Serialize for Spectra {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Spectra {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spectra = Self::deserialize(deserializer)?;
        Self { values: row_major(spectra.values), ..spectra }
            .checked()
            .map_err(serde::de::Error::custom)
    }
}

fn row_major(array: Array2<f64>) -> Array2<f64> {
    if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() }
}

/// A name in lower case, with only its letters and digits.
pub(crate) fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
