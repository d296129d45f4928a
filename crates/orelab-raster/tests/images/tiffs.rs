//! TIFFs from the `tiff` crate's encoder. GDAL's are tested with the real data.

use std::fs::File;
use std::path::Path;

use ndarray::{Array3, s};
use orelab_raster::{Quality, Scale, Window, is_image, open};
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, colortype};

use crate::{assert_refused, pattern, streamed, whole};

fn write_tiff<C>(path: &Path, values: &Array3<f64>, compression: Compression, predictor: Predictor)
where
    C: colortype::ColorType<Inner = u16>,
{
    let encoder = TiffEncoder::new(File::create(path).unwrap()).unwrap();
    let mut encoder = encoder.with_compression(compression).with_predictor(predictor);
    let mut image = encoder.new_image::<C>(values.dim().1 as u32, values.dim().0 as u32).unwrap();
    image.rows_per_strip(7).unwrap();
    image.write_data(&values.iter().map(|&value| value as u16).collect::<Vec<_>>()).unwrap();
}

#[test]
fn compressed_strips_read_whole_and_in_part() {
    let folder = tempfile::tempdir().unwrap();
    let (path, values) = (folder.path().join("a.TIF"), pattern((30, 41, 3)) * 250.0);
    for compression in [Compression::Lzw, Compression::Deflate(DeflateLevel::Fast)] {
        for predictor in [Predictor::None, Predictor::Horizontal] {
            write_tiff::<colortype::RGB16>(&path, &values, compression, predictor);
            let image = open(&path).unwrap();
            assert_eq!(streamed(&image), values);
            let part = image.read(Window { row: 5, column: 3, height: 11, width: 20 }).unwrap();
            assert!(part.values.iter().eq(values.slice(s![5..16, 3..23, ..])));
        }
    }
}

#[test]
fn a_damaged_tiff_never_panics_and_a_short_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tif");
    for compression in [
        Compression::Uncompressed,
        Compression::Packbits,
        Compression::Lzw,
        Compression::Deflate(DeflateLevel::Fast),
    ] {
        write_tiff::<colortype::Gray16>(&path, &pattern((9, 4, 1)), compression, Predictor::None);
        let sound = std::fs::read(&path).unwrap();
        for position in 0..sound.len() {
            std::fs::write(&path, &sound[..position]).unwrap();
            assert_refused(open(&path), "cut short");
            for byte in [0, 255] {
                std::fs::write(
                    &path,
                    [&sound[..position], &[byte], &sound[position + 1..]].concat(),
                )
                .unwrap();
                if let Err(error) = open(&path).and_then(|image| image.read(image.window())) {
                    assert!(error.to_string().contains("a.tif"), "{error}");
                }
            }
        }
    }
}

#[test]
fn a_scene_is_scaled_by_its_level_2_factors_and_classed_by_its_quality_band() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, counts: &[f64]| {
        let values = Array3::from_shape_vec((1, counts.len(), 1), counts.into()).unwrap();
        write_tiff::<colortype::Gray16>(
            &folder.path().join(name),
            &values,
            Compression::Lzw,
            Predictor::None,
        );
    };
    let per_band =
        |line: &str| (1..=7).map(|n| line.replace('#', &n.to_string())).collect::<String>();
    let scaling = |gain, offset| {
        per_band(&format!("REFLECTANCE_MULT_BAND_# = {gain}\nREFLECTANCE_ADD_BAND_# = {offset}\n"))
    };
    let metadata = format!(
        "GROUP = PRODUCT_CONTENTS\n{}FILE_NAME_QUALITY_L1_PIXEL = \"QA.TIF\"\n\
         GROUP = IMAGE_ATTRIBUTES\nSPACECRAFT_ID = \"LANDSAT_9\"\n\
         GROUP = LEVEL2_SURFACE_REFLECTANCE_PARAMETERS\n{}GROUP = LEVEL1_RADIOMETRIC_RESCALING\n{}",
        per_band("FILE_NAME_BAND_# = \"B#.TIF\"\n"),
        scaling(2.75e-5, -0.2),
        scaling(2e-5, -0.1),
    );
    std::fs::write(folder.path().join("scene_MTL.txt"), &metadata).unwrap();
    write("QA.TIF", &[1.0, 21824.0, 21952.0, 22280.0, 21826.0, 23888.0, 30048.0, 54596.0]);
    (1..=7)
        .for_each(|n| write(&format!("B{n}.TIF"), &[9.0, 20_000.0, 0.0, 9.0, 9.0, 9.0, 9.0, 9.0]));

    let scene = open(folder.path()).unwrap();
    assert!(is_image(folder.path()));
    assert_eq!(
        (scene.sensor(), scene.scale(), scene.files().len()),
        (Some("landsat9"), Scale::Reflectance, 9)
    );
    let values = whole(&scene);
    assert!(values.row(1).iter().all(|value| (value - 0.35).abs() < 1e-12));
    assert!(values.row(0).iter().chain(values.row(2)).all(|value| value.is_nan()));
    use Quality::*;
    let classes = scene.read(scene.window()).unwrap().quality.unwrap();
    assert_eq!(classes, [Fill, Clear, Water, Cloud, Cloud, Shadow, Snow, Cirrus]);

    for resaved in [metadata.replace('\n', "\r"), format!("\u{feff}{metadata}")] {
        std::fs::write(folder.path().join("scene_MTL.txt"), resaved).unwrap();
        assert_eq!(whole(&open(folder.path()).unwrap()).row(1), values.row(1));
    }
    write("B3.TIF", &[1.0]);
    assert_refused(open(folder.path()), "B3.TIF: its size or position differs");
    std::fs::write(folder.path().join("scene_MTL.txt"), metadata.replace("LEVEL2", "OTHER"))
        .unwrap();
    assert_refused(open(folder.path()), "Level-2");
}

#[test]
fn a_world_file_and_an_auxiliary_file_place_and_scale_a_plain_tiff() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    write_tiff::<colortype::Gray16>(
        &path("a.tif"),
        &pattern((2, 2, 1)),
        Compression::Packbits,
        Predictor::None,
    );
    std::fs::write(path("a.tfw"), "30,0\r\n0\r\n0\r\n-30\r\n1015\r\n4985\r\n").unwrap();
    let auxiliary = r#"<PAMDataset><SRS>PROJCS["x",AUTHORITY["EPSG","32650"]]</SRS>
        <PAMRasterBand band="1"><NoDataValue>7.0E+00</NoDataValue><Scale>0.5</Scale>
        <Metadata><MDI key="wavelength">900</MDI></Metadata></PAMRasterBand></PAMDataset>"#;
    std::fs::write(path("a.tif.aux.xml"), auxiliary).unwrap();
    let image = open(path("a.tif")).unwrap();
    let place = image.georeference().unwrap();
    assert_eq!(
        (place.transform(), place.epsg()),
        ([1000.0, 30.0, 0.0, 5000.0, 0.0, -30.0], Some(32650))
    );
    assert_eq!((image.wavelengths(), image.files().len()), (Some(vec![900.0]), 3));
    let values = whole(&image);
    assert!(values[[1, 0]].is_nan() && values[[2, 0]] == 15.5);

    std::fs::write(path("a.tfw"), "30\n0\n").unwrap();
    assert_refused(open(path("a.tif")), "a.tfw: expected six numbers");
}

#[test]
#[ignore = "needs GDAL"]
fn what_gdal_masks_is_no_data() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let values = pattern((45, 43, 2)).mapv(|value| value % 5.0);
    let header = "ENVI\nsamples = 43\nlines = 45\nbands = 2\ndata type = 1\ninterleave = bip\n\
                  map info = {UTM, 1, 1, 5e5, 7e6, 2, 2, 50, North, WGS-84}\n\
                  wavelength units = Nanometers\nwavelength = {800, 900}\n";
    std::fs::write(path("a.hdr"), header).unwrap();
    std::fs::write(path("a.img"), Vec::from_iter(values.iter().map(|&value| value as u8))).unwrap();
    let expected = Array3::from_shape_fn(values.dim(), |(row, column, band)| {
        if values[[row, column, 0]] == 0.0 { -1.0 } else { values[[row, column, band]] }
    });
    let internal = "gdal_translate -mask 1 --config GDAL_TIFF_INTERNAL_MASK YES";
    let translate = |line: &str, source, target| {
        let mut words = line.split(' ');
        let mut command = std::process::Command::new(words.next().unwrap());
        command.args(words).arg("-q").args([path(source), path(target)]);
        assert!(command.status().unwrap().success());
    };
    translate(internal, "a.img", "masked.tif");
    translate("gdal_translate -b 1 -b 2 -b mask -ot UInt16", "masked.tif", "three.tif");
    for (name, line) in [
        ("strips.tif", internal.to_owned()),
        ("tiles.tif", format!("{internal} -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16")),
        ("packed.tif", format!("{internal} -co COMPRESS=PACKBITS")),
        ("beside.tif", "gdal_translate -mask 1 --config GDAL_TIFF_INTERNAL_MASK NO".to_owned()),
        ("alpha.tif", "gdal_translate -colorinterp_3 alpha".to_owned()),
    ] {
        translate(&line, if name == "alpha.tif" { "three.tif" } else { "a.img" }, name);
        let image = open(path(name)).unwrap();
        assert_eq!(image.wavelengths(), Some(vec![800.0, 900.0]), "{name}");
        assert_eq!(
            streamed(&image).mapv(|v| if v.is_nan() { -1.0 } else { v }),
            expected,
            "{name}"
        );
        assert!(image.pixel(44, 42).is_ok() && whole(&image.stored()).iter().all(|v| !v.is_nan()));
    }
}
