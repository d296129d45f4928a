//! Calibrations on real soils, mapped over real images. The images have no assays, so nothing here
//! judges a map's accuracy.

use approx::assert_relative_eq;
use orelab::raster::{Image, Output, Quality, open};
use orelab::table::Table;
use orelab::workflows::mapping::{Cover, Ground, Masking};

use crate::rasters::{AUSTRALIA, AVIRIS_NG, COLOMBIA, JASPER_RIDGE, gdal, gdal_info};
use crate::support::{Scratch, data};

const SOILS: &str = "data/calibration/soil_nsw_geeves_391_reflectance.csv.gz";
const EMIT: &str = "images/envi/emit_bil_float32_bbl.img";
const GAMSBERG: &str = "images/envi/gamsberg_bsq_float32.img";

/// A folder that holds `clay_pct.orelab`.
fn calibrated(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("calibrate {SOILS} --target clay_pct --folds 3 {options} -o ."));
    scratch
}

/// Maps an image into `map.tif`, and checks that each unmasked pixel holds what `predict` gives for
/// its spectrum. Returns their rows, columns and estimates.
fn map_and_check(scratch: &Scratch, image: &str) -> Vec<(usize, usize, f64)> {
    scratch.run(&format!("predict clay_pct.orelab data/{image} -o map.tif"));
    let (image, map) = (open(data(image)).unwrap(), open(scratch.path("map.tif")).unwrap());
    let [pixels, mapped] = [&image, &map].map(|it| it.read(it.window()).unwrap().values);
    let kept: Vec<usize> = (0..mapped.nrows()).filter(|&at| !mapped[[at, 0]].is_nan()).collect();

    let good: Vec<usize> = (0..pixels.ncols()).filter(|&band| image.bands()[band].good).collect();
    let line = |name: &str, cell: &dyn Fn(usize) -> f64| {
        good.iter().fold(name.to_owned(), |line, &band| format!("{line},{}", cell(band))) + "\n"
    };
    let header = line("name", &|band| image.bands()[band].wavelength.unwrap());
    let rows = kept.iter().map(|&at| line(&format!("p{at}"), &|band| pixels[[at, band]]));
    scratch.write("pixels.csv", header + &rows.collect::<String>());
    scratch.run("predict clay_pct.orelab pixels.csv -o predicted.csv");
    let table = Table::read(scratch.path("predicted.csv")).unwrap();
    let names: Vec<&str> = map.bands().iter().map(|band| band.name.as_str()).collect();
    assert_eq!(names, ["clay_pct", "lower", "upper", "resembles_training"]);
    for (name, band) in names.iter().zip(mapped.columns()) {
        let predicted = table.column(name).unwrap().numbers().unwrap();
        assert_eq!(predicted.len(), kept.len());
        kept.iter()
            .zip(predicted)
            .for_each(|(&at, value)| assert_eq!(band[at] as f32, value as f32));
    }
    kept.iter().map(|&at| (at / map.width(), at % map.width(), mapped[[at, 0]])).collect()
}

/// GDAL must place `map.tif` as it places `source`, and find each estimate at its pixel's centre.
fn check_with_gdal(scratch: &Scratch, source: &std::path::Path, pixels: &[(usize, usize, f64)]) {
    let (map, original) = (gdal_info(&scratch.path("map.tif")), gdal_info(source));
    assert_eq!(map["coordinateSystem"]["proj4"], original["coordinateSystem"]["proj4"]);
    assert_eq!(map["bands"][0]["noDataValue"], "NaN");
    let t: Vec<f64> = serde_json::from_value(original["geoTransform"].clone()).unwrap();
    for &(row, column, estimate) in [pixels[0], pixels[pixels.len() - 1]].iter() {
        let (row, column) = (row as f64 + 0.5, column as f64 + 0.5);
        let [x, y] = [0, 3].map(|at| t[at] + column * t[at + 1] + row * t[at + 2]);
        let place = format!("-valonly;-b;1;-geoloc;{};{x};{y}", scratch.path("map.tif").display());
        let found: f64 = gdal("gdallocationinfo", &place, &[]).trim().parse().unwrap();
        assert_relative_eq!(found, estimate, max_relative = 1e-9);
    }
}

#[test]
#[ignore = "needs the real data and GDAL"]
fn a_landsat_calibration_maps_both_scenes_in_the_right_place() {
    let scratch = calibrated("--sensor landsat8");
    for (scene, fewest) in [(AUSTRALIA, 20), (COLOMBIA, 1)] {
        let (pixels, image) = (map_and_check(&scratch, scene), open(data(scene)).unwrap());
        println!("{scene}: {} pixels unmasked", pixels.len());
        assert!(pixels.len() >= fewest);
        let quality = |&(row, column, _): &_| image.pixel(row, column).unwrap().quality.unwrap();
        assert!(pixels.iter().all(|pixel| quality(pixel) == [Quality::Clear]));
        check_with_gdal(&scratch, &image.files()[0], &pixels);
    }
    let refusal =
        scratch.exits_with(1, &format!("predict clay_pct.orelab data/{GAMSBERG} -o no.tif"));
    assert!(refusal.contains("--unit") && !scratch.path("no.tif").exists(), "{refusal}");
    scratch.run(&format!("predict clay_pct.orelab data/{GAMSBERG} --unit 10000 -o yes.img"));
}

#[test]
#[ignore = "needs the real data and GDAL"]
fn calibrations_on_a_cubes_own_bands_map_it_and_refuse_landsat() {
    for cube in [EMIT, AVIRIS_NG] {
        let scratch = calibrated(&format!("--sensor data/{cube}"));
        let pixels = map_and_check(&scratch, cube);
        println!("{cube}: {} pixels unmasked", pixels.len());
        assert!(pixels.len() >= 20);
        if cube == AVIRIS_NG {
            check_with_gdal(&scratch, &data(cube), &pixels);
        }
        let refusal =
            scratch.exits_with(1, &format!("predict clay_pct.orelab data/{COLOMBIA} -o no.tif"));
        assert!(refusal.contains(" nm"), "{refusal}");
    }
}

/// Whether the spectrum alone leaves each pixel unmasked.
fn is_ground(image: &Image, masking: Masking) -> Vec<bool> {
    let (scratch, values) = (Scratch::new(), image.read(image.window()).unwrap().values);
    let line = values.to_shape([1, values.nrows(), values.ncols()]).unwrap();
    let place = orelab::raster::Georeference::north_up([0.0, 1.0], 1.0, None);
    Output::new(scratch.path("a.img"), image.bands().to_vec()).write(&line, Some(&place)).unwrap();
    let names: Vec<String> = (0..values.nrows()).map(|at| at.to_string()).collect();
    let points: Vec<[f64; 2]> = (0..names.len()).map(|at| [at as f64 + 0.5, 0.5]).collect();
    let ground = Ground::new(open(scratch.path("a.img")).unwrap()).masking(masking);
    let sampled = ground.spectra_at(&names, &orelab::ndarray::aview2(&points)).unwrap();
    let mut unmasked = vec![false; names.len()];
    sampled.spectra.names().iter().for_each(|name| unmasked[name.parse::<usize>().unwrap()] = true);
    unmasked
}

#[test]
#[ignore = "needs the real data"]
fn the_spectral_masks_agree_with_landsats_quality_band_and_find_a_lake() {
    let scene = open(data(AUSTRALIA)).unwrap();
    let quality = scene.read(scene.window()).unwrap().quality.unwrap();
    let unmasked = is_ground(&scene, Masking::new().keep([Cover::Vegetation]));
    let share_masked = |class: Quality| {
        let of_class = || quality.iter().zip(&unmasked).filter(|(found, _)| **found == class);
        of_class().filter(|(_, unmasked)| !**unmasked).count() as f64 / of_class().count() as f64
    };
    let shares = [Quality::Cloud, Quality::Water, Quality::Clear].map(share_masked);
    println!("masked by the spectrum alone, of cloud, water and clear land: {shares:.2?}");
    assert!(shares[0] > 0.5 && shares[1] > 0.5 && shares[2] < 0.05, "{shares:?}");

    // A reservoir fills about a third of this image.
    let cube = open(data(JASPER_RIDGE)).unwrap();
    let water = is_ground(&cube, Masking::new().keep([Cover::Vegetation]))
        .iter()
        .filter(|it| !**it)
        .count();
    assert!((3000..3700).contains(&water), "{water}");
}
