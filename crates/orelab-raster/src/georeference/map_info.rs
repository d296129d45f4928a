//! ENVI's `map info` and `coordinate system string`.

use std::ops::RangeInclusive;

use orelab_envi::{Header, HeaderError};

use super::{Georeference, Original, System};

const MAP_INFO: &str = "map info";
const WKT: &str = "coordinate system string";

/// ENVI's name for a datum, and its EPSG codes.
struct Datum {
    name: &'static str,
    geographic: u16,
    /// A hemisphere, the code of its UTM zone 0, and the zones that have codes.
    utm: &'static [(&'static str, u16, RangeInclusive<u16>)],
}

const DATUMS: [Datum; 5] = [
    Datum {
        name: "WGS-84",
        geographic: 4326,
        utm: &[("North", 32600, 1..=60), ("South", 32700, 1..=60)],
    },
    Datum { name: "North America 1983", geographic: 4269, utm: &[("North", 26900, 1..=23)] },
    Datum { name: "North America 1927", geographic: 4267, utm: &[("North", 26700, 1..=22)] },
    Datum { name: "European 1950", geographic: 4230, utm: &[("North", 23000, 28..=38)] },
    Datum {
        name: "Geocentric Datum of Australia 1994",
        geographic: 4283,
        utm: &[("South", 28300, 48..=58)],
    },
];

/// Each system that `map info` alone can name: its code, projection, and the fields after the numbers.
fn named_systems() -> impl Iterator<Item = (u16, &'static str, String)> {
    DATUMS.iter().flat_map(|Datum { name, geographic, utm }| {
        let zones = utm.iter().flat_map(move |(half, base, zones)| {
            zones.clone().map(move |zone| (base + zone, "UTM", format!("{zone}, {half}, {name}")))
        });
        zones.chain([(*geographic, "Geographic Lat/Lon", name.to_string())])
    })
}

impl Georeference {
    pub(crate) fn from_envi(header: &Header) -> Result<Option<Self>, HeaderError> {
        let Some(fields) = header.list(MAP_INFO) else { return Ok(None) };
        let invalid = || {
            let expected = "a projection, a reference pixel, its x and y, and the pixel size";
            HeaderError::invalid(MAP_INFO, &fields.join(", "), expected)
        };
        let number = |text: &str| {
            text.trim().parse().ok().filter(|n: &f64| n.is_finite()).ok_or_else(invalid)
        };
        let option = |name: &str| {
            let mut options = fields.iter().filter_map(|field| field.split_once('='));
            options
                .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
                .map(|(_, value)| value.trim())
        };
        let numbers = fields.iter().skip(1).take(6).map(|field| number(field));
        let [column, row, x, y, dx, dy] = numbers.collect::<Result<Vec<_>, _>>()?[..] else {
            return Err(invalid());
        };
        if dx == 0.0 || dy == 0.0 {
            return Err(invalid());
        }
        // As in GDAL: the reference pixel is not turned, and 180 degrees means rows that run north.
        let (x, y) = (x - (column - 1.0) * dx, y + (row - 1.0) * dy);
        let degrees = option("rotation").map_or(Ok(0.0), number)?;
        let (sin, cos) = degrees.to_radians().sin_cos();
        let transform = match degrees.abs() {
            180.0 => [x, dx, 0.0, y, 0.0, dy],
            _ => [x, cos * dx, sin * dx, y, sin * dy, -cos * dy],
        };

        let rest: Vec<_> =
            fields[7..].iter().copied().filter(|field| !field.contains('=')).collect();
        let rest = rest.join(", ");
        let usual_units = option("units").is_none_or(|units| {
            ["Meters", "Degrees"].iter().any(|usual| units.eq_ignore_ascii_case(usual))
        });
        let named = named_systems().find(|(_, projection, tail)| {
            usual_units
                && fields[0].eq_ignore_ascii_case(projection)
                && rest.eq_ignore_ascii_case(tail)
        });
        let system = match (header.get(WKT).map(|wkt| wkt.replace('\n', "")), named) {
            (Some(wkt), named) => {
                let plain = ["PROJCS[\"WGS_1984_UTM_Zone", "GEOGCS[\"GCS_WGS_1984\""];
                let agreed = named.filter(|_| plain.iter().any(|start| wkt.starts_with(start)));
                authority(&wkt)
                    .or(agreed.map(|named| named.0))
                    .map_or(System::Wkt(wkt), System::Epsg)
            }
            (None, Some((code, ..))) => System::Epsg(code),
            (None, None) if fields[0].eq_ignore_ascii_case("Arbitrary") => System::Arbitrary,
            (None, None) => System::Untranslatable,
        };
        let mut original = Header::default();
        for key in [MAP_INFO, "projection info", WKT] {
            original.set_text(key, header.get(key).unwrap_or_default());
        }
        Ok(Some(Self { transform, system, original: Original::Envi(original) }))
    }

    /// The entries to add to a header.
    pub(crate) fn to_envi(&self) -> Result<Header, String> {
        if let Original::Envi(entries) = &self.original {
            return Ok(entries.clone());
        }
        let refuse = |what| {
            Err(format!("ENVI cannot hold the input's {what}; write GeoTIFF (.tif) instead"))
        };
        let [x, a, b, y, d, e] = self.transform;
        let (angle, dx) = if self.is_axis_aligned() { (0.0, a) } else { (b.atan2(a), a.hypot(b)) };
        let (sin, cos) = f64::sin_cos(angle);
        let dy = d * sin - e * cos;
        if (d * cos + e * sin).abs() > 1e-10 * dy.abs() {
            return refuse("skewed or rotated oblong pixels");
        }
        let wkt = self.system.wkt();
        let named = named_systems().find(|named| self.epsg() == Some(named.0));
        let (projection, tail) = match (named, wkt) {
            (Some((_, projection, tail)), _) => (projection, format!(", {tail}")),
            (None, Some(_)) if self.system.is_geographic() => ("Geographic Lat/Lon", String::new()),
            (None, Some(wkt)) => (wkt.split('"').nth(1).unwrap_or("Unnamed"), String::new()),
            (None, None) if self.system == System::Arbitrary => ("Arbitrary", String::new()),
            (None, None) => return refuse("coordinate system"),
        };
        let projection = projection.replace([',', '='], " ");
        let rotation =
            if angle == 0.0 { String::new() } else { format!(", rotation={}", angle.to_degrees()) };
        let mut entries = Header::default();
        entries.set_text(
            MAP_INFO,
            format!("{projection}, 1, 1, {x}, {y}, {dx}, {dy}{tail}{rotation}"),
        );
        entries.set_text(WKT, wkt.unwrap_or_default());
        Ok(entries)
    }
}

/// The EPSG code with which well-known text ends, if it names one for the whole system.
pub(super) fn authority(wkt: &str) -> Option<u16> {
    wkt.rsplit_once("AUTHORITY[\"EPSG\",\"")?.1.strip_suffix("\"]]")?.parse().ok()
}
