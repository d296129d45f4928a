//! The units that files name in words: `Wavelength (micrometers)`, `Reflect. %`.

use crate::spectra::folded;
use crate::{AxisUnit, Quantity, Spectra};

fn words(label: &str) -> Vec<String> {
    let words = label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

pub fn axis_unit(label: &str) -> Option<AxisUnit> {
    words(label).iter().find_map(|word| match word.as_str() {
        "nm" => Some(AxisUnit::Nanometres),
        "um" | "µm" | "μm" => Some(AxisUnit::Micrometres),
        "cm" => Some(AxisUnit::Wavenumbers),
        word if word.starts_with("nanomet") => Some(AxisUnit::Nanometres),
        word if word.starts_with("micromet") || word.starts_with("micron") => {
            Some(AxisUnit::Micrometres)
        }
        word if word.starts_with("wavenumber") => Some(AxisUnit::Wavenumbers),
        _ => None,
    })
}

/// Whether a header says that band positions lie under it.
pub fn names_an_axis(label: &str) -> bool {
    const STARTS: [&str; 7] = ["wave", "wvl", "lambda", "λ", "wellenl", "longueur", "comprimento"];
    // `400 nm` and `wl_400` are single bands. The one digit of a label is in `cm-1`.
    if label.matches(|c: char| c.is_ascii_digit()).count()
        > usize::from(label.contains("cm") || label.contains("CM"))
    {
        return false;
    }
    match &words(label)[..] {
        [] => false,
        [first, ..] if first == "wl" || STARTS.iter().any(|start| first.starts_with(start)) => true,
        [only] => axis_unit(only).is_some() && (only != "cm" || label.contains('1')),
        _ => false,
    }
}

/// Whether a header is only a word for the values, such as `Reflectance (%)`, and names no sample.
pub fn names_only_values(label: &str) -> bool {
    const WORDS: &str = "r refl reflect reflectance reflectivity absorbance transmittance radiance \
        irradiance counts dn percent fraction value y in abs emissivity kubelka munk";
    ["log1r", "log101r"].contains(&folded(label).as_str())
        || is_percent_transmittance(label)
        || !label.contains(|c: char| c.is_ascii_digit())
            && words(label).iter().all(|word| WORDS.split(' ').any(|known| known == word))
}

fn is_percent_transmittance(label: &str) -> bool {
    label.contains('%') && folded(label) == "t"
}

/// What a label says of the values under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueLabel {
    pub quantity: Quantity,
    pub percent: bool,
}

impl From<Quantity> for ValueLabel {
    fn from(quantity: Quantity) -> Self {
        Self { quantity, percent: false }
    }
}

impl ValueLabel {
    pub const UNSTATED: Self = Self { quantity: Quantity::Unstated, percent: false };

    /// `Reflectance` alone is unstated, since it leaves the scale open.
    pub fn parse(label: &str) -> Self {
        let words = words(label);
        let says = |start: &str| words.iter().any(|word| word.starts_with(start));
        let is = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
        let percent = label.contains('%') || says("percent");
        let quantity = match () {
            () if says("absorbance") || is(&["log"]) && says("r") => Quantity::Absorbance,
            () if is(&["abs"]) && !says("r") && !percent => Quantity::Absorbance,
            () if says("transmi") || is_percent_transmittance(label) => Quantity::Transmittance,
            () if says("irrad") || is(&["irr"]) => Quantity::Irradiance,
            () if is(&["rad", "radiance"]) => Quantity::Radiance,
            () if is(&["dn", "counts"]) => Quantity::Counts,
            () if is(&["other"]) || says("emissi") || says("kubelka") || says("epsilon") => {
                Quantity::Other
            }
            () if percent || says("fraction") || label.contains("[1.0]") => Quantity::Reflectance,
            () => Quantity::Unstated,
        };
        let is_ratio = matches!(quantity, Quantity::Reflectance | Quantity::Transmittance);
        Self { quantity, percent: percent && is_ratio }
    }

    /// What a column's header says, in full or in closing brackets. A sample called `2% hematite`
    /// or `DN-12` says nothing.
    pub fn of_column(header: &str) -> Self {
        let bracketed = header.rfind(['(', '[']).map(|open| &header[open..]);
        let label = [Some(header), bracketed].into_iter().flatten().find(|l| names_only_values(l));
        // In `Radiance (W/m2/sr/nm)`, the words before the brackets say it.
        let stem = header.split(['(', '[']).next().filter(|stem| names_only_values(stem));
        label.or(stem).map_or(Self::UNSTATED, Self::parse)
    }

    pub fn apply(self, spectra: Spectra) -> Spectra {
        spectra.divided_by(if self.percent { 100.0 } else { 1.0 }).with_quantity(self.quantity)
    }
}
