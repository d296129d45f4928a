//! Real images, and GDAL on both sides of our reader and writer.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use approx::assert_relative_eq;
use orelab::Monitor;
use orelab::raster::{Error, Image, Output, Precision, Quality, Scale, open};
use serde_json::Value;

use crate::support::{Scratch, data};

pub const AUSTRALIA: &str = "images/LC08_L2SP_098084_20210503_20210508_02_T1";
pub const COLOMBIA: &str = "images/LC08_L2SP_008059_20191201_20200825_02_T1";
pub const AVIRIS_NG: &str = "images/envi/aviris_ng_bip_float32_rotated.img";
const BERLIN: &str = "images/envi/berlin_bsq_int16_micrometres.img";
pub const JASPER_RIDGE: &str = "images/envi/jasper_ridge_bil_int16_big_endian.img";

/// Each row of a table of expected values: its image, and its numbers by column.
fn expectations(table: &str) -> Vec<(Image, HashMap<String, f64>)> {
    let text = std::fs::read_to_string(data(table)).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    let expectation = |row: &str| {
        let image = open(data("images").join(row.split(',').next().unwrap())).unwrap();
        let cells = header.trim().split(',').zip(row.split(','));
        (image, cells.filter_map(|(name, cell)| Some((name.into(), cell.parse().ok()?))).collect())
    };
    rows.lines().map(expectation).collect()
}

/// The bits of every value, so that NaN equals NaN.
fn bits(image: &Image) -> Vec<u64> {
    let values = image.read(image.window()).unwrap().values;
    values.iter().map(|value| if value.is_nan() { u64::MAX } else { value.to_bits() }).collect()
}

fn copy(image: &Image, path: &Path) -> Result<Vec<()>, Error> {
    let output = Output::new(path, image.bands().to_vec()).precision(Precision::Double);
    image.map_tiles(&output, Monitor::default(), |tile, mut mapped| {
        mapped.assign(&tile.values);
        Ok(())
    })
}

/// Runs a GDAL tool, which must not warn. Options are parted by `;` if they hold one, or by spaces.
pub fn gdal(tool: &str, options: &str, files: &[&Path]) -> String {
    let options = options.split_terminator(if options.contains(';') { ';' } else { ' ' });
    let mut command = Command::new(tool);
    let output = command.env("GDAL_PAM_ENABLED", "NO").args(options).args(files).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{command:?}");
    assert!(output.status.success(), "{command:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn gdal_info(path: &Path) -> Value {
    serde_json::from_str(&gdal("gdalinfo", "-json -proj4", &[path])).unwrap()
}

#[test]
#[ignore = "needs the real data"]
fn cubes_hold_the_expected_values() {
    let cubes = expectations("images/expected_envi.csv");
    assert_eq!(cubes.len(), 5);
    for (cube, expected) in cubes {
        let centres = cube.wavelengths().unwrap();
        assert_eq!(centres.len() as f64, expected["bands"]);
        let to_nm = if expected["last_x"] < 100.0 { 1e3 } else { 1.0 };
        assert_relative_eq!(centres[0], expected["first_x"] * to_nm, max_relative = 1e-7);
        assert_relative_eq!(
            centres[centres.len() - 1],
            expected["last_x"] * to_nm,
            max_relative = 1e-7
        );
        let stored = cube.stored().pixel(3, 5).unwrap().values;
        for name in ["a", "b", "c"] {
            let value = stored[[0, expected[&format!("index_{name}")] as usize]];
            assert_relative_eq!(value, expected[&format!("value_{name}")], max_relative = 1e-9);
        }
    }
    let scaled = open(data(JASPER_RIDGE)).unwrap();
    let pixel = scaled.pixel(3, 5).unwrap().values;
    assert_eq!((scaled.scale(), pixel[[0, 56]]), (Scale::Reflectance, 0.2649));
    assert_eq!(pixel.iter().filter(|value| value.is_nan()).count(), 26);
    assert_eq!(open(data(BERLIN)).unwrap().scale(), Scale::Unstated);
}

#[test]
#[ignore = "needs the real data"]
fn landsat_bands_hold_the_expected_values() {
    let bands = expectations("images/expected_landsat.csv");
    assert_eq!(bands.len(), 16);
    for (band, expected) in bands {
        let place = band.georeference().unwrap();
        let [left, pixel_x, _, top, _, pixel_y] = place.transform();
        let counts = band.stored().read(band.window()).unwrap().values;
        let probed = band.pixel(expected["row"] as usize, expected["col"] as usize).unwrap();
        for (name, found) in [
            ("width", band.width() as f64),
            ("height", band.height() as f64),
            ("epsg", place.epsg().unwrap().into()),
            ("left", left),
            ("top", top),
            ("pixel_x", pixel_x),
            ("pixel_y", pixel_y),
            ("value", probed.values[[0, 0]]),
            ("zero_pixels", counts.iter().filter(|&&count| count == 0.0).count() as f64),
            ("sum", counts.sum()),
        ] {
            assert_eq!(found, expected[name], "{name} of {}", band.path().display());
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn scenes_give_reflectance_and_quality() {
    for (folder, [row, column], count, quality) in [
        (AUSTRALIA, [30.5, 20.5], 8662.0, Quality::Cloud),
        (COLOMBIA, [256.5, 170.5], 7973.0, Quality::Clear),
    ] {
        let scene = open(data(folder)).unwrap();
        let [x, y] = scene.georeference().unwrap().to_map(row, column);
        let pixel = scene.pixel_at(x, y).unwrap().unwrap();
        assert_eq!(pixel.values[[0, 0]], count * 2.75e-5 - 0.2);
        assert_eq!(pixel.quality, Some(vec![quality]));
        let classes = scene.read(scene.window()).unwrap().quality.unwrap();
        let fill = classes.iter().filter(|&&class| class == Quality::Fill).count();
        assert_relative_eq!(fill as f64 / classes.len() as f64, 1.0 / 3.0, epsilon = 0.03);
    }
}

#[test]
#[ignore = "needs GDAL and the real data"]
fn every_layout_that_gdal_writes_reads_as_its_source() {
    let scratch = Scratch::new();
    let source = data(JASPER_RIDGE);
    let expected = bits(&open(&source).unwrap().select_bands(&[30, 60, 0, 120]).unwrap().stored());
    let tiled = "-co TILED=YES -co BLOCKXSIZE=48 -co BLOCKYSIZE=32";
    for options in [
        "",
        "-co INTERLEAVE=BAND",
        "-co ENDIANNESS=BIG",
        "-co COMPRESS=PACKBITS",
        "-co COMPRESS=LZW -co PHOTOMETRIC=RGB",
        "-co COMPRESS=LZW -co PREDICTOR=2 -co ENDIANNESS=BIG -ot Int32",
        "-co COMPRESS=DEFLATE -co PREDICTOR=3 -co BIGTIFF=YES -ot Float64",
        "-co COMPRESS=DEFLATE -co PREDICTOR=2 -co BLOCKYSIZE=100 -ot Float32",
        "-of COG -co PREDICTOR=YES",
        tiled,
        &format!("{tiled} -co COMPRESS=DEFLATE -co PREDICTOR=2 -co INTERLEAVE=BAND"),
        &format!("{tiled} -co COMPRESS=LZW -co PREDICTOR=3 -ot Float32"),
        &format!(
            "{tiled} -co COMPRESS=LZW -co PREDICTOR=3 -co INTERLEAVE=BAND -co SPARSE_OK=YES -ot Float32"
        ),
    ] {
        let tiff = scratch.path("layout.tif");
        gdal("gdal_translate", &format!("-b 31 -b 61 -b 1 -b 121 {options}"), &[&source, &tiff]);
        let image = open(&tiff).unwrap();
        assert!(bits(&image.stored()) == expected, "{options}");
        assert!(image.pixel(70, 99).unwrap().values[[0, 2]].is_nan(), "{options}");
        assert_eq!(image.bands()[2].wavelength, Some(370.49));
        copy(&image.stored(), &scratch.path("streamed.img")).unwrap();
        assert!(bits(&open(scratch.path("streamed.img")).unwrap()) == expected, "{options}");
    }

    let tiff = scratch.path("all_bands.tif");
    gdal("gdal_translate", "-co COMPRESS=LZW -co PREDICTOR=2", &[&source, &tiff]);
    assert!(bits(&open(&tiff).unwrap().stored()) == bits(&open(&source).unwrap().stored()));

    let tiff = scratch.path("scaled.tif");
    gdal("gdal_translate", "-b 57 -a_scale 0.5 -a_offset 1", &[&source, &tiff]);
    assert_eq!(open(&tiff).unwrap().pixel(3, 5).unwrap().values[[0, 0]], 1325.5);
    gdal("gdal_translate", "-b 57 -co COMPRESS=ZSTD", &[&source, &tiff]);
    assert!(open(&tiff).unwrap_err().to_string().contains("gdal_translate"));
}

#[test]
#[ignore = "needs GDAL and the real data"]
fn gdal_finds_our_outputs_where_their_inputs_lie() {
    let scratch = Scratch::new();
    let mut inputs = [AUSTRALIA, COLOMBIA, AVIRIS_NG, BERLIN].map(data).to_vec();
    for (name, source, options) in [
        ("rotated_point.tif", AVIRIS_NG, "-mo AREA_OR_POINT=Point"),
        ("mga.tif", BERLIN, "-a_srs EPSG:7850"),
        ("mga.img", BERLIN, "-of ENVI -a_srs EPSG:28350"),
        ("feet.tif", BERLIN, "-a_srs EPSG:2223"),
        ("albers.img", BERLIN, "-of ENVI -a_srs EPSG:5070"),
        ("sirgas.tif", BERLIN, "-a_srs EPSG:4674 -a_ullr -44 -20 -43.9 -20.1"),
        ("degrees.img", BERLIN, "-of ENVI -a_srs EPSG:4326 -a_ullr 118 -22 118.1 -22.1"),
        ("sirgas.img", BERLIN, "-of ENVI -a_srs EPSG:4674 -a_ullr -44 -20 -43.9 -20.1"),
        ("south_up.img", BERLIN, "-of ENVI -a_ullr 384000 5818000 384300 5818140"),
    ] {
        let path = scratch.path(&name.replace('.', &format!("_{}.", inputs.len())));
        gdal("gdal_translate", &format!("-b 10 -b 20 {options}"), &[&data(source), &path]);
        inputs.push(path);
    }

    let numbers = |list: &Value| serde_json::from_value::<Vec<f64>>(list.clone()).unwrap();
    for input in inputs {
        let image = open(&input).unwrap();
        let expected = gdal_info(&image.files()[0]);
        let transform = numbers(&expected["geoTransform"]);
        assert_relative_eq!(
            &image.georeference().unwrap().transform()[..],
            &transform[..],
            epsilon = 1e-8
        );
        for name in ["out.tif", "out.img"] {
            let (output, case) = (scratch.path(name), format!("{} to {name}", input.display()));
            copy(&image, &output).unwrap();
            let found = gdal_info(&output);
            assert_relative_eq!(
                &numbers(&found["geoTransform"])[..],
                &transform[..],
                epsilon = 1e-8
            );
            assert!(expected["wgs84Extent"].is_object(), "{case}");
            assert_eq!(found["wgs84Extent"], expected["wgs84Extent"], "{case}");
            assert_eq!(found["bands"][0]["noDataValue"], "NaN", "{case}");

            let again = scratch.path("again.tif");
            gdal("gdal_translate", "-q", &[&output, &again]);
            assert!(bits(&open(&again).unwrap()) == bits(&image), "{case}");
        }
    }
}

#[test]
#[ignore = "needs GDAL and the real data"]
fn a_custom_projection_is_kept_or_refused_but_never_dropped() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.path("mine.tif"), scratch.path("out.tif"));
    let options = "-b;1;-a_srs;+proj=tmerc +lon_0=118.25 +k=0.9999 +x_0=50000 +ellps=GRS80";
    gdal("gdal_translate", options, &[&data(BERLIN), &input]);
    let image = open(&input).unwrap();
    copy(&image, &output).unwrap();
    assert_eq!(gdal_info(&output)["coordinateSystem"], gdal_info(&input)["coordinateSystem"]);
    assert!(
        copy(&image, &scratch.path("out.img")).unwrap_err().to_string().contains("write GeoTIFF")
    );
}
