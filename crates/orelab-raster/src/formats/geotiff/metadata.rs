//! GDAL's XML tag, which holds band names, scales and whatever it kept of an ENVI header.

use std::collections::HashMap;
use std::fmt::Write;

use orelab_envi::Header;

use crate::Output;

/// GDAL escapes a value, and then escapes it again as XML.
const ESCAPES: [(&str, &str); 4] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];

/// Values by lower-case name and band, or no band for the whole image.
pub struct Metadata(HashMap<(String, Option<usize>), String>);

impl Metadata {
    pub fn parse(xml: Option<&str>) -> Result<Self, roxmltree::Error> {
        let document = roxmltree::Document::parse(xml.unwrap_or("<GDALMetadata/>"))?;
        let item = |node: roxmltree::Node| {
            let name = node.attribute("name")?.to_lowercase();
            // Without their role, these are remarks that GDAL itself does not apply.
            if ["scale", "offset"].contains(&name.as_str()) && !node.has_attribute("role") {
                return None;
            }
            let band = node.attribute("sample").and_then(|band| band.parse().ok());
            let unescape =
                |text: String, (plain, escaped): &(&str, &str)| text.replace(escaped, plain);
            Some(((name, band), ESCAPES.iter().rev().fold(node.text()?.to_owned(), unescape)))
        };
        Ok(Self(document.root_element().children().filter_map(item).collect()))
    }

    /// Adds the items of an `.aux.xml` file, which overrule the tag's.
    pub fn add_auxiliary(&mut self, xml: &str) -> Result<(), roxmltree::Error> {
        const ELEMENTS: [&str; 6] =
            ["SRS", "GeoTransform", "NoDataValue", "Scale", "Offset", "Description"];
        let document = roxmltree::Document::parse(xml)?;
        let item = |node: roxmltree::Node| {
            let (parent, tag) = (node.parent_element()?, node.tag_name().name());
            let (name, owner) = match node.attribute("key") {
                Some(key) if !["scale", "offset"].contains(&&*key.to_lowercase()) => {
                    (key, parent.parent_element()?)
                }
                None if ELEMENTS.contains(&tag) => (tag, parent),
                _ => return None,
            };
            let band = match owner.tag_name().name() {
                "PAMDataset" => None,
                "PAMRasterBand" => {
                    Some(owner.attribute("band")?.parse::<usize>().ok()?.checked_sub(1)?)
                }
                _ => return None,
            };
            Some(((name.to_lowercase(), band), node.text()?.trim().to_owned()))
        };
        self.0.extend(document.descendants().filter_map(item));
        Ok(())
    }

    /// Whether the band has a wavelength.
    pub fn is_spectral(&self, band: usize) -> bool {
        ["wavelength", "central_wavelength_um"]
            .iter()
            .any(|name| self.get(name, Some(band)).is_some())
    }

    pub fn get(&self, name: &str, band: Option<usize>) -> Option<&str> {
        self.0.get(&(name.to_owned(), band)).map(String::as_str)
    }

    /// Restates the items under ENVI's keys, so that both formats are interpreted alike.
    /// The `alpha` band has none, and borrows the first's.
    pub fn add_to(&self, header: &mut Header, bands: usize, alpha: Option<usize>) {
        let mut list = |key, name, default: Option<&'static str>| {
            let items = (0..bands).map(|band| if Some(band) == alpha { 0 } else { band });
            let items = items.map(|band| self.get(name, Some(band)).or(default));
            items.collect::<Option<Vec<_>>>().map(|items| _ = header.set_list(key, items)).is_some()
        };
        list("data gain values", "scale", Some("1"));
        list("data offset values", "offset", Some("0"));
        list("bbl", "bbl", Some("1"));
        let unit = if list("wavelength", "wavelength", None) {
            list("fwhm", "fwhm", None);
            self.get("wavelength_units", Some(0)).or(self.get("wavelength_units", None))
        } else {
            list("wavelength", "central_wavelength_um", None);
            list("fwhm", "fwhm_um", None);
            Some("Micrometers")
        };
        header.set("wavelength units", unit.unwrap_or_default());
        let factor = self.get("reflectance_scale_factor", None);
        header.set("reflectance scale factor", factor.unwrap_or_default());
    }
}

/// The tag's text for an output, in ASCII.
pub fn to_xml(output: &Output) -> String {
    let mut xml = String::from("<GDALMetadata>");
    if output.reflectance {
        xml += r#"<Item name="reflectance_scale_factor">1</Item>"#;
    }
    for (index, band) in output.bands().iter().enumerate() {
        let mut item = |name: &str, role: &str, value: &str| {
            _ = write!(xml, r#"<Item name="{name}" sample="{index}"{role}>{value}</Item>"#);
        };
        item("DESCRIPTION", r#" role="description""#, &escape(&band.name));
        if let Some(centre) = band.wavelength {
            item("wavelength", "", &centre.to_string());
            item("wavelength_units", "", "Nanometers");
        }
        if let Some(width) = band.fwhm {
            item("fwhm", "", &width.to_string());
        }
        if !band.good {
            item("bbl", "", "0");
        }
    }
    xml + "</GDALMetadata>"
}

fn escape(text: &str) -> String {
    let twice = ESCAPES.iter().chain(&ESCAPES);
    let escaped =
        twice.fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped));
    let in_ascii = |c: char| match c {
        _ if c.is_control() => " ".to_owned(),
        _ if c.is_ascii() => c.to_string(),
        _ => format!("&#{};", u32::from(c)),
    };
    escaped.chars().map(in_ascii).collect()
}
