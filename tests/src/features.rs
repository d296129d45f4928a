//! Absorption features, from files to tables and maps.

use orelab::features::{Absorption, Fit, Window};
use orelab::ndarray::{Array3, s};
use orelab::raster::{self, Band, Georeference, Output};
use orelab::table::Table;
use orelab::workflows::simulate::IronOre;

use crate::support::{Scratch, data};

const SPECTRA: &str = "name,2180,2190,2200,2210,2220
dip,50,45,40,45,50
flat,30,30,30,30,30
masked,50,,,,50
";

fn numbers(table: &Table, column: &str) -> Vec<f64> {
    table.column(column).unwrap().optional_numbers().unwrap().to_vec()
}

#[test]
fn each_spectrum_gets_a_row_and_a_status() {
    let scratch = Scratch::new();
    scratch.write("swir.csv", SPECTRA);
    scratch.write("vnir.csv", "name,400,500,600\nshort,0.1,0.2,0.3\n");
    scratch.run("features swir.csv vnir.csv --window 2180:2220 -o out.csv");
    let written = scratch.read("out.csv");
    let lines: Vec<&str> = written.lines().collect();
    assert_eq!(lines[0], "name,wavelength,depth,fwhm,asymmetry,status");
    assert!(lines[1].starts_with("dip,2200,") && lines[1].ends_with(",ok"), "{written}");
    assert_eq!(lines[2..], ["flat,,0,,,flat", "masked,,,,,masked", "short,,,,,not_covered"]);
}

#[test]
fn every_feature_gets_a_row() {
    let scratch = Scratch::new();
    scratch.write("clay.csv", "name,2140,2160,2180,2200,2220\ndoublet,1,0.8,1,0.6,1\n");
    scratch.run("features clay.csv --window 2140:2220 --all -o out.csv");
    let table = Table::read(scratch.path("out.csv")).unwrap();
    assert_eq!(numbers(&table, "wavelength"), [2200.0, 2160.0]);
    assert_eq!(numbers(&table, "left_shoulder"), [2180.0, 2140.0]);
}

#[test]
fn quotients_need_a_scale_and_a_table_is_not_named_as_a_map() {
    let scratch = Scratch::new();
    scratch.write("swir.csv", SPECTRA);
    let line = "features swir.csv --window 2180:2220 --no-hull";
    assert!(scratch.exits_with(1, &format!("{line} -o out.csv")).contains("--unit"));
    scratch.run(&format!("{line} --unit 50 -o out.csv"));
    assert!(scratch.read("out.csv").contains("dip,2200,"));
    assert!(scratch.exits_with(1, &format!("{line} --unit 50 -o out.tif")).contains(".csv"));

    let header = "ENVI\nsamples = 1\nlines = 1\nbands = 3\ndata type = 1\ninterleave = bip\n\
                  wavelength = {2180, 2200, 2220}\n";
    scratch.write("cube.hdr", header);
    scratch.write("cube.img", [100, 80, 100]);
    let line = "features cube.hdr --window 2180:2220 --fit band --no-hull -o out.tif";
    assert!(scratch.exits_with(1, line).contains("no hull quotients"));
}

#[test]
fn a_job_that_cannot_be_done_says_why_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("swir.csv", SPECTRA);
    assert!(
        scratch.exits_with(1, "features swir.csv -o out.csv").contains("does not cover 740-1360")
    );
    scratch.exits_with(2, "features swir.csv --window 2220:2180 -o out.csv");
    scratch.exits_with(2, "features swir.csv --fit polynomial:99 -o out.csv");
    scratch.exits_with(1, "features swir.csv --window 2180:2220 -o swir.csv");
    assert!(!scratch.path("out.csv").exists());
    assert_eq!(scratch.read("swir.csv"), SPECTRA);
}

#[test]
fn a_map_agrees_with_its_pixels_spectra() {
    let (scratch, (spectra, _)) = (Scratch::new(), IronOre::new().mixtures(12).unwrap());
    let (nm, values) = (spectra.wavelengths(), spectra.values());
    // The bands are stored from long to short.
    let pixel = |(row, column, band)| values[[4 * row + column, nm.len() - 1 - band]];
    let mut cube = Array3::from_shape_fn((3, 4, nm.len()), pixel);
    cube.slice_mut(s![2, 3, ..]).fill(f64::NAN);
    let place = Georeference::north_up([500_000.0, 7_000_000.0], 30.0, Some(32750));
    let bands = nm.iter().rev().map(|&nm| Band::at(nm));
    Output::new(scratch.path("cube.img"), bands).write(&cube, Some(&place)).unwrap();

    assert!(scratch.run("features cube.hdr -o map.tif").contains("11 ok, 1 masked"));
    let map = raster::open(scratch.path("map.tif")).unwrap();
    let mapped = map.read(map.window()).unwrap().values;
    let expected = Absorption::new(Window::IRON_OXIDE).measure(nm, values).unwrap();
    for (pixel, feature) in mapped.outer_iter().zip(&expected[..11]) {
        assert!(
            (pixel[0] - feature.wavelength).abs() < 0.01 && (pixel[2] - feature.fwhm).abs() < 0.01
        );
    }
    assert!(mapped.row(11).iter().all(|value| value.is_nan()));
    assert_eq!(map.pixel_at(500_040.0, 6_999_960.0).unwrap().unwrap().values.row(0), mapped.row(5));
}

#[test]
#[ignore = "needs the real data"]
fn a_whole_window_quartic_matches_the_spectral_geologist() {
    let scratch = Scratch::new();
    let chips = "data/core/SWMB007d/SWMB007d_chips_tsg.tsg";
    scratch.run(&format!("features {chips} --window 776:1050 --fit polynomial:4 -o out.csv"));
    let ours = numbers(&Table::read(scratch.path("out.csv")).unwrap(), "wavelength");
    let scalars = Table::read(data("core/SWMB007d/SWMB007d_chips_scalars.csv")).unwrap();
    let theirs = numbers(&scalars, "Hematite-goethite_distr");
    let known = ours.iter().zip(&theirs).filter(|(_, theirs)| !theirs.is_nan());
    let errors: Vec<f64> = known.map(|(ours, theirs)| (ours - theirs).abs()).collect();
    assert_eq!(errors.len(), 61);
    assert!(errors.iter().all(|&error| error < 0.01), "{errors:?}");
}

#[test]
#[ignore = "needs the real data"]
fn depths_match_an_independent_hull_of_the_library() {
    let index = Table::read(data("endmembers/index.csv")).unwrap();
    let (minima, depths) =
        (numbers(&index, "hull_740_1360_min_nm"), numbers(&index, "hull_740_1360_depth"));
    let absorption = Absorption::new(Window::IRON_OXIDE).minimum_by(Fit::Band);
    let mut compared = 0;
    for row in (0..index.row_count()).filter(|&row| depths[row] > 0.01) {
        let file = index.column("source_file").unwrap().text(row);
        let spectra =
            orelab::spectra::read(data("endmembers").join(file)).unwrap().into_single().unwrap();
        let found = absorption.measure(spectra.wavelengths(), spectra.values()).unwrap()[0];
        assert!((found.depth - depths[row]).abs() < 1e-4, "{file}: {found:?}");
        assert!((found.wavelength - minima[row]).abs() < 0.1, "{file}: {found:?}");
        compared += 1;
    }
    assert!(compared >= 25);
}

#[test]
#[ignore = "needs the real data"]
fn a_cube_with_overlapping_detectors_and_bad_bands_is_mapped() {
    let cube = "data/images/envi/jasper_ridge_bil_int16_big_endian.hdr";
    let scratch = Scratch::new();
    scratch.run(&format!("features {cube} --window 1080:1290 --shape -o map.img"));
    let map = raster::open(scratch.path("map.img")).unwrap();
    let mapped = map.read(map.window()).unwrap().values;
    assert_eq!(mapped.dim(), (10_000, 7));
    // Most of the scene is vegetation, whose leaf water absorbs here.
    assert!(mapped.column(0).iter().filter(|nm| (1130.0..1230.0).contains(*nm)).count() > 5000);
}
