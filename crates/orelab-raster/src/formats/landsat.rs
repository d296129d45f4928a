//! Landsat 8 and 9 Collection 2 Level-2 scenes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use orelab_envi::DataType;
use orelab_spectra::Sensor;

use super::{geotiff, read_text};
use crate::image::Channel;
use crate::plane::Plane;
use crate::{Band, Error, Image, Result, Scale};

const NAMES: [&str; 7] = ["Coastal", "Blue", "Green", "Red", "NIR", "SWIR 1", "SWIR 2"];

/// Each key appears again in a Level-1 group, whose values do not apply.
const CONTENTS: &str = "PRODUCT_CONTENTS";
const SCALING: &str = "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS";

pub fn is_metadata(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with("_mtl.txt") && !name.starts_with('.')
}

pub fn scenes_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().map_err(Error::io(folder))?;
    Ok(entries.flatten().map(|entry| entry.path()).filter(|path| is_metadata(path)).collect())
}

pub fn open_folder(folder: &Path) -> Result<Image> {
    match scenes_in(folder)?.as_slice() {
        [metadata] => open(metadata),
        [] => {
            Err(Error::unreadable(folder, "this folder holds no Landsat metadata file (*_MTL.txt)"))
        }
        _ => Err(Error::unreadable(
            folder,
            "this folder holds several scenes; name one's _MTL.txt file",
        )),
    }
}

pub fn open(path: &Path) -> Result<Image> {
    let text = read_text(path)?;
    let fields = fields_by_group(&text);
    let field = |group: &str, key: &str| {
        fields.get(&(group, key)).copied().ok_or_else(|| {
            let hint = "only Collection 2 Level-2 scenes, of surface reflectance, are read";
            Error::unreadable(path, format!("there is no {key} in group {group}; {hint}"))
        })
    };
    let number = |key: String| {
        let parsed = field(SCALING, &key)?.parse().ok().filter(|n: &f64| n.is_finite());
        parsed.ok_or_else(|| Error::unreadable(path, format!("{key} is not a number")))
    };
    let (name, sensor) = match field("IMAGE_ATTRIBUTES", "SPACECRAFT_ID")? {
        "LANDSAT_8" => ("landsat8", Sensor::landsat8()),
        "LANDSAT_9" => ("landsat9", Sensor::landsat9()),
        other => {
            return Err(Error::unreadable(
                path,
                format!("only Landsat 8 and 9 are read, not {other}"),
            ));
        }
    };
    let open_part = |key: &str| {
        let name = Path::new(field(CONTENTS, key)?).file_name().unwrap_or_default();
        geotiff::open(&path.with_file_name(name))
    };
    let channel = |plane: usize| {
        let gain = number(format!("REFLECTANCE_MULT_BAND_{}", plane + 1))?;
        let offset = number(format!("REFLECTANCE_ADD_BAND_{}", plane + 1))?;
        Ok(Channel { plane, index: 0, gain, offset })
    };
    let channels = (0..NAMES.len()).map(channel).collect::<Result<_>>()?;

    // The geometry is the files' own: the metadata of a clipped scene still describe the whole.
    let mask = open_part("FILE_NAME_QUALITY_L1_PIXEL")?;
    let grid =
        |image: &Image| (image.window(), image.georeference().map(|place| place.transform()));
    let counts = |part: &Image| {
        if part.bands.len() != 1 || part.planes[0].data_type != DataType::U16 {
            return Err(Error::unreadable(
                &part.path,
                "expected one band of unsigned 16-bit counts",
            ));
        }
        if grid(part) != grid(&mask) {
            let reason =
                format!("its size or position differs from that of {}", mask.path.display());
            return Err(Error::unreadable(&part.path, reason));
        }
        Ok(Plane { no_data: Some(0.0), divisor: 1.0, ..part.planes[0].clone() })
    };
    let plane = |number| counts(&open_part(&format!("FILE_NAME_BAND_{number}"))?);
    let planes: Vec<_> = (1..=NAMES.len()).map(plane).collect::<Result<_>>()?;
    let quality = Some(counts(&mask)?);

    let band = |index: usize| Band {
        wavelength: Some(sensor.bands[index].centre),
        fwhm: sensor.bands[index].fwhm(),
        ..NAMES[index].into()
    };
    let parts = planes.iter().chain(&quality).map(|plane| plane.source.path.clone());
    Ok(Image {
        path: path.into(),
        files: parts.chain([path.into()]).collect(),
        bands: (0..NAMES.len()).map(band).collect(),
        channels,
        planes,
        quality,
        scale: Scale::Reflectance,
        sensor: Some(name.into()),
        ..mask
    })
}

fn fields_by_group(text: &str) -> HashMap<(&str, &str), &str> {
    let (mut fields, mut group) = (HashMap::new(), "");
    for (key, value) in text.lines().filter_map(|line| line.split_once('=')) {
        match (key.trim(), value.trim().trim_matches('"')) {
            ("GROUP", name) => group = name,
            (key, value) => _ = fields.insert((group, key), value),
        }
    }
    fields
}
