//! What a header says of its bands and their values.

use crate::{Decoder, Header, HeaderError};

const UNITS: &str = "wavelength units";

#[derive(Clone, Copy)]
enum Unit {
    /// Ten to this power of nanometres.
    Length(i32),
    Wavenumber,
}

impl Unit {
    fn to_nm(self, value: f64) -> f64 {
        match self {
            Self::Length(0) => value,
            // Moving the decimal point keeps 1.001 µm at 1001 nm, where a product is a hair off.
            Self::Length(power) => format!("{value}e{power}").parse().unwrap_or(value),
            Self::Wavenumber => 1e7 / value,
        }
    }
}

impl Header {
    /// Whether the file is a spectral library, whose wavelengths run along the samples.
    pub fn is_library(&self) -> bool {
        self.get("file type").is_some_and(|kind| kind.to_lowercase().contains("spectral library"))
    }

    /// A list of numbers with one for each band, or for each sample of a library.
    ///
    /// # Errors
    /// If the list holds another count, or something other than numbers.
    pub fn per_band(&self, key: &str) -> Result<Option<Vec<f64>>, HeaderError> {
        let Some(values) = self.numbers(key)? else { return Ok(None) };
        let layout = self.layout()?;
        let expected = if self.is_library() { layout.samples } else { layout.bands };
        if values.len() != expected {
            return Err(HeaderError::Count { key: key.to_owned(), found: values.len(), expected });
        }
        Ok(Some(values))
    }

    /// Band centres in nanometres, in the file's order; `None` if there are only band numbers.
    ///
    /// Where the unit is absent or `Unknown`, centres that all lie within 0.1 to 100 are
    /// micrometres, and within 100 to 100,000 nanometres.
    ///
    /// # Errors
    /// If the list is faulty, or its unit can be neither read nor inferred.
    pub fn wavelengths_nm(&self) -> Result<Option<Vec<f64>>, HeaderError> {
        let convert =
            |(centres, unit): (Vec<f64>, Unit)| centres.iter().map(|&c| unit.to_nm(c)).collect();
        Ok(self.centres()?.map(convert))
    }

    /// Band widths at half maximum, in nanometres.
    ///
    /// # Errors
    /// As [`wavelengths_nm`](Self::wavelengths_nm).
    pub fn fwhm_nm(&self) -> Result<Option<Vec<f64>>, HeaderError> {
        let Some((widths, (centres, unit))) = self.per_band("fwhm")?.zip(self.centres()?) else {
            return Ok(None);
        };
        let convert = |(width, centre): (f64, f64)| match unit {
            Unit::Length(_) => unit.to_nm(width),
            Unit::Wavenumber => unit.to_nm(centre) * width / centre,
        };
        Ok(Some(widths.into_iter().zip(centres).map(convert).collect()))
    }

    /// The bad-band list (`bbl`): `false` for a band that should not be used.
    ///
    /// # Errors
    /// As [`per_band`](Self::per_band).
    pub fn good_bands(&self) -> Result<Option<Vec<bool>>, HeaderError> {
        Ok(self.per_band("bbl")?.map(|flags| flags.iter().map(|&flag| flag != 0.0).collect()))
    }

    /// The stored value that marks missing data.
    ///
    /// # Errors
    /// If it is not a number.
    pub fn ignore_value(&self) -> Result<Option<f64>, HeaderError> {
        self.number("data ignore value")
    }

    /// What stored values are divided by to give reflectance as a fraction.
    ///
    /// # Errors
    /// If it is not a number above 0.
    pub fn scale_factor(&self) -> Result<Option<f64>, HeaderError> {
        let key = "reflectance scale factor";
        match self.number(key)? {
            Some(factor) if !(factor.is_finite() && factor > 0.0) => {
                Err(HeaderError::invalid(key, &factor.to_string(), "a number above 0"))
            }
            factor => Ok(factor),
        }
    }

    /// A decoder that applies the ignore value and the scale factor.
    ///
    /// # Errors
    /// If either of them, or the [`layout`](Self::layout), is faulty.
    pub fn decoder(&self) -> Result<Decoder, HeaderError> {
        let layout = self.layout()?;
        Ok(Decoder::new(layout.data_type, layout.byte_order)
            .no_data(self.ignore_value()?)
            .divide_by(self.scale_factor()?.unwrap_or(1.0)))
    }

    /// GDAL writes wavelengths only in band names: `450.5 Nanometers` or `Blue (450.5 Nanometers)`.
    fn centres_in_names(&self) -> Option<(Vec<f64>, &'static str)> {
        let layout = self.layout().ok().filter(|_| !self.is_library())?;
        let names = self.list("band names").filter(|names| names.len() == layout.bands)?;
        ["Nanometers", "Micrometers"].into_iter().find_map(|unit| {
            let centres = names.iter().map(|name| {
                name.trim_end_matches(')')
                    .strip_suffix(unit)?
                    .rsplit('(')
                    .next()?
                    .trim()
                    .parse()
                    .ok()
            });
            Some((centres.collect::<Option<_>>()?, unit))
        })
    }

    fn centres(&self) -> Result<Option<(Vec<f64>, Unit)>, HeaderError> {
        let listed =
            self.per_band("wavelength")?.map(|list| (list, self.get(UNITS).unwrap_or("Unknown")));
        let Some((centres, stated)) = listed.or_else(|| self.centres_in_names()) else {
            return Ok(None);
        };
        let name = stated.to_lowercase().replace("metre", "meter");
        let within = |low, high| centres.iter().all(|centre| (low..high).contains(centre));
        let counts_from = |first: u32| centres.iter().zip(first..).all(|(&c, n)| c == f64::from(n));
        let unit = match name.trim_end_matches('s') {
            "nanometer" | "nm" => Unit::Length(0),
            "micrometer" | "micron" | "um" | "µm" | "μm" => Unit::Length(3),
            "millimeter" | "mm" => Unit::Length(6),
            "centimeter" | "cm" => Unit::Length(7),
            "meter" | "m" => Unit::Length(9),
            "angstrom" => Unit::Length(-1),
            "wavenumber" | "cm-1" | "1/cm" => Unit::Wavenumber,
            "index" => return Ok(None),
            "unknown" | "<unspecified>" if counts_from(0) || counts_from(1) => return Ok(None),
            "unknown" | "<unspecified>" if within(0.1, 100.0) => Unit::Length(3),
            "unknown" | "<unspecified>" if within(100.0, 1e5) => Unit::Length(0),
            _ => {
                let expected = "Nanometers, Micrometers or Wavenumber";
                return Err(HeaderError::invalid(UNITS, stated, expected));
            }
        };
        match centres.iter().find(|&&centre| !unit.to_nm(centre).is_finite()) {
            Some(bad) => Err(HeaderError::invalid("wavelength", &bad.to_string(), "a wavelength")),
            None => Ok(Some((centres, unit))),
        }
    }
}
