//! ENVI cubes.

use std::path::{Path, PathBuf};

use orelab_envi::{Dataset, Header, HeaderError, Interleave, Layout, find_data, find_header};

use super::{check_shape, has_extension};
use crate::image::Channel;
use crate::plane::{Plane, Source, Storage};
use crate::{Band, Error, Georeference, Image, Output, Result, Scale};

pub fn open(path: &Path) -> Result<Image> {
    let dataset = Dataset::open(path)?;
    let Dataset { header, layout, data_path, header_path, .. } = &dataset;
    if header.is_library() {
        return Err(Error::unreadable(path, "this is a spectral library, not an image"));
    }
    check_shape(path, layout.lines, layout.samples, layout.bands)?;
    let source = Source::open(data_path)?;
    let plane = |storage, bands| Plane {
        source: source.clone(),
        storage,
        width: layout.samples,
        bands,
        data_type: layout.data_type,
        byte_order: layout.byte_order,
        no_data: None,
        divisor: 1.0,
    };
    let start = |band| layout.position(0, 0, band);
    let planes = match layout.interleave {
        Interleave::Bsq => {
            (0..layout.bands).map(|band| plane(Storage::Rows(start(band)), 1)).collect()
        }
        Interleave::Bil => vec![plane(Storage::BandRows(start(0)), layout.bands)],
        Interleave::Bip => vec![plane(Storage::Rows(start(0)), layout.bands)],
    };
    let locate = |cause| dataset.locate(cause);
    let mut image = describe(header, layout.lines, planes).map_err(locate)?;
    image.georeference = Georeference::from_envi(header).map_err(locate)?;
    image.files.push(header_path.clone());
    Ok(image)
}

/// The image made of `planes`, with the bands, scale and no-data value that `header` gives.
pub fn describe(
    header: &Header,
    height: usize,
    mut planes: Vec<Plane>,
) -> Result<Image, HeaderError> {
    let at = |list: &Option<Vec<f64>>, band: usize| list.as_ref()?.get(band).copied();
    let rescaling = |gains, offsets| {
        let (gains, offsets) = (header.per_band(gains)?, header.per_band(offsets)?);
        let differs =
            |list: &Option<Vec<f64>>, neutral| list.iter().flatten().any(|&n| n != neutral);
        Ok((differs(&gains, 1.0) || differs(&offsets, 0.0)).then_some((gains, offsets)))
    };
    let to_reflectance =
        rescaling("data reflectance gain values", "data reflectance offset values")?;
    let to_other = rescaling("data gain values", "data offset values")?;
    // Writers that give both a factor and gains state one scale twice, so only one is applied.
    let (scale, divisor, (gains, offsets)) =
        match (to_reflectance, header.scale_factor()?, to_other) {
            (Some(rescaling), ..) => (Scale::Reflectance, 1.0, rescaling),
            (None, None | Some(1.0), Some(rescaling)) => (Scale::Calibrated, 1.0, rescaling),
            (None, Some(factor), _) => (Scale::Reflectance, factor, (None, None)),
            (None, None, None) => (Scale::Unstated, 1.0, (None, None)),
        };
    let no_data = header.ignore_value()?;
    planes.iter_mut().for_each(|plane| (plane.no_data, plane.divisor) = (no_data, divisor));

    let (centres, widths, good) =
        (header.wavelengths_nm()?, header.fwhm_nm()?, header.per_band("bbl")?);
    let per_plane = planes[0].bands;
    let count = planes.len() * per_plane;
    // Names that hold commas cannot be told apart, and are not worth refusing the image for.
    let names = header.list("band names").filter(|names| names.len() == count);
    let describe_band = |band: usize| {
        let name =
            names.as_ref().map_or_else(|| format!("Band {}", band + 1), |names| names[band].into());
        let good = at(&good, band) != Some(0.0);
        let channel = Channel {
            plane: band / per_plane,
            index: band % per_plane,
            gain: if good { at(&gains, band).unwrap_or(1.0) } else { f64::NAN },
            offset: at(&offsets, band).unwrap_or(0.0),
        };
        (Band { name, wavelength: at(&centres, band), fwhm: at(&widths, band), good }, channel)
    };
    let (bands, channels) = (0..count).map(describe_band).unzip();
    let sensor = header.get("sensor type").filter(|name| !name.eq_ignore_ascii_case("unknown"));
    Ok(Image {
        path: planes[0].source.path.clone(),
        files: vec![planes[0].source.path.clone()],
        height,
        width: planes[0].width,
        bands,
        channels,
        planes,
        quality: None,
        mask: None,
        scale,
        sensor: sensor.map(str::to_owned),
        georeference: None,
    })
}

/// The header of an output.
pub fn header(
    output: &Output,
    layout: &Layout,
    georeference: Option<&Georeference>,
) -> Result<Header, String> {
    let bands = output.bands();
    let mut header = Header::new(layout);
    if let Some(georeference) = georeference {
        for (key, value) in georeference.to_envi()?.entries() {
            header.set_text(key, value);
        }
    }
    header
        .set("data ignore value", "nan")
        .set_list("band names", bands.iter().map(|band| &band.name));
    if output.reflectance {
        header.set("reflectance scale factor", 1);
    }
    if let Some(centres) = bands.iter().map(|band| band.wavelength).collect::<Option<Vec<_>>>() {
        header.set("wavelength units", "Nanometers").set_list("wavelength", centres);
    }
    if let Some(widths) = bands.iter().map(|band| band.fwhm).collect::<Option<Vec<_>>>() {
        header.set_list("fwhm", widths);
    }
    if bands.iter().any(|band| !band.good) {
        header.set_list("bbl", bands.iter().map(|band| u8::from(band.good)));
    }
    Ok(header)
}

/// The data file and header that an output's path names.
pub fn output_paths(path: &Path) -> Result<(PathBuf, PathBuf), String> {
    let data = match has_extension(path, &["hdr"]) {
        true if has_extension(&path.with_extension(""), &["img", "dat", "bip"]) => {
            path.with_extension("")
        }
        true => path.with_extension("img"),
        false => path.to_owned(),
    };
    let Some(header) = find_header(&data) else {
        return Ok((data.clone(), data.with_extension("hdr")));
    };
    match find_data(&header) {
        Some(other) if !same_file::is_same_file(&other, &data).unwrap_or(false) => {
            Err(format!("{} describes {}; choose another name", header.display(), other.display()))
        }
        _ => Ok((data, header)),
    }
}
