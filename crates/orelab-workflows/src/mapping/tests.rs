use std::path::{Path, PathBuf};

use ndarray::{Array2, array};
use orelab_core::Monitor;
use orelab_learn::{Pls, RandomForestClassifier};
use orelab_raster::{Band, Georeference, Output, Precision, open};
use orelab_spectra::{Sensor, Unit};
use orelab_table::Table;
use tempfile::TempDir;

use super::{Cover, Error, Ground, Masking, Result, companions_of};
use crate::model_file::Model;
use crate::tabular::TableFit;

const SOIL: [f64; 7] = [0.05, 0.07, 0.12, 0.18, 0.26, 0.38, 0.32];
/// Simulated pixels on Landsat's bands.
const SCENE: [(&str, [f64; 7]); 8] = [
    ("ok", SOIL),
    ("outside_training_range", [0.1, 0.14, 0.24, 0.36, 0.52, 0.76, 0.64]),
    ("vegetation", [0.02, 0.03, 0.06, 0.04, 0.4, 0.2, 0.09]),
    ("water", [0.04, 0.05, 0.06, 0.04, 0.02, 0.005, 0.004]),
    ("cloud", [0.6, 0.6, 0.6, 0.6, 0.62, 0.45, 0.35]),
    ("too_dark", [0.01; 7]),
    ("fill", [f64::NAN; 7]),
    ("fill", [0.0; 7]),
];

fn pixels(scale: f64) -> Array2<f64> {
    Array2::from(SCENE.map(|(_, pixel)| pixel).to_vec()) * scale
}

fn landsat_bands() -> Vec<Band> {
    Sensor::landsat8().centres().into_iter().map(Band::at).collect()
}

/// Two rows of 10 m pixels, from x = 100 and y = 900.
fn write(folder: &Path, bands: Vec<Band>, pixels: &Array2<f64>) -> Ground {
    let (path, place) = (folder.join("in.img"), Georeference::north_up([100.0, 900.0], 10.0, None));
    let cube = pixels.to_shape((2, pixels.nrows() / 2, pixels.ncols())).unwrap();
    Output::new(&path, bands).precision(Precision::Double).write(&cube, Some(&place)).unwrap();
    Ground::new(open(path).unwrap())
}

/// Soils whose `gain` is their brightness against [`SOIL`]'s.
fn soils(header: &str) -> Table {
    let row = |(gain, kind): (f64, &str)| {
        format!("{gain},{kind},{}\n", SOIL.map(|value| (value * gain).to_string()).join(","))
    };
    let rows = [(0.8, "dark"), (0.85, "dark"), (1.0, "pale"), (1.05, "pale"), (1.1, "pale")];
    Table::from_bytes("soils.csv", format!("gain,kind,{header}\n{}", rows.map(row).concat()))
        .unwrap()
}

const WAVELENGTHS: &str = "443,482,561.4,654.6,864.7,1608.9,2200.7";

fn gain_model(header: &str) -> Model {
    let fit = TableFit::new(["gain"]).features(header.split(','));
    Model::Table(fit.regress(&soils(header), &Pls::new().components(1)).unwrap().model.into())
}

fn mapped(ground: &Ground, model: &Model, folder: &TempDir) -> Result<Array2<f64>> {
    ground.map(model, map_in(folder), Monitor::default())?;
    let map = open(map_in(folder))?;
    Ok(map.read(map.window())?.values)
}

fn map_in(folder: &TempDir) -> PathBuf {
    folder.path().join("map.tif")
}

#[test]
fn only_ground_gets_an_estimate_and_strange_ground_is_marked() {
    let (folder, model) = (tempfile::tempdir().unwrap(), gain_model(WAVELENGTHS));
    let ground = write(folder.path(), landsat_bands(), &pixels(1.0));
    let summary = ground.map(&model, map_in(&folder), Monitor::default()).unwrap();
    assert_eq!(summary.statuses, SCENE.iter().map(|(status, _)| *status).collect());
    assert_eq!(summary.bands, ["gain", "resembles_training"]);
    assert!(companions_of(&map_in(&folder)).iter().all(|path| path.is_file()));

    let values = mapped(&ground, &model, &folder).unwrap();
    assert_eq!(values.slice(ndarray::s![..2, ..]), array![[1.0, 1.0], [2.0, 0.0]]);
    assert!(values.iter().skip(4).all(|value| value.is_nan()));

    for masking in [Masking::new().keep([Cover::Vegetation]), Masking::new().max_ndvi(0.9)] {
        let values = mapped(&ground.clone().masking(masking), &model, &folder).unwrap();
        assert!(values[[2, 0]].is_finite() && values[[3, 0]].is_nan());
    }
}

#[test]
fn another_scale_gives_no_map_until_its_unit_is_stated() {
    let (folder, model) = (tempfile::tempdir().unwrap(), gain_model(WAVELENGTHS));
    for (scale, wrong) in [(100.0, None), (1e4, None), (1e4, Some(100.0)), (1.0, Some(100.0))] {
        let ground = write(folder.path(), landsat_bands(), &pixels(scale));
        std::fs::write(map_in(&folder), "earlier").unwrap();
        let refused = mapped(&ground.clone().unit(wrong.map(Unit::Scaled)), &model, &folder);
        assert!(refused.unwrap_err().to_string().contains("--unit"), "{scale} read as {wrong:?}");
        assert_eq!(std::fs::read(map_in(&folder)).unwrap(), b"earlier");
        assert_eq!(
            mapped(&ground.unit(Unit::Scaled(scale)), &model, &folder).unwrap()[[0, 0]],
            1.0
        );
    }
    let radiance = write(folder.path(), landsat_bands(), &pixels(1.0)).unit(Unit::Radiance);
    assert!(matches!(mapped(&radiance, &model, &folder), Err(Error::NotReflectance)));
}

#[test]
fn a_few_saturated_pixels_are_masked_and_the_rest_are_mapped() {
    let (folder, mut pixels) = (tempfile::tempdir().unwrap(), Array2::from(vec![SOIL; 40]));
    pixels.row_mut(3).fill(6.5535);
    let ground = write(folder.path(), landsat_bands(), &pixels);
    let values = mapped(&ground, &gain_model(WAVELENGTHS), &folder).unwrap();
    assert!(values[[3, 0]].is_nan() && values[[4, 0]] == 1.0);
}

#[test]
fn bands_that_miss_the_model_are_refused_even_if_every_pixel_is_masked() {
    let (folder, mut bands) = (tempfile::tempdir().unwrap(), landsat_bands());
    bands[6].good = false;
    let ground = write(folder.path(), bands, &pixels(f64::NAN));
    let error = mapped(&ground, &gain_model(WAVELENGTHS), &folder).unwrap_err();
    assert!(error.to_string().contains("2200.7"), "{error}");
    assert!(!map_in(&folder).exists());
}

#[test]
fn an_image_without_wavelengths_needs_a_sensor_or_a_model_of_its_band_names() {
    let (folder, names) = (tempfile::tempdir().unwrap(), "a,b,c,d,e,f,g");
    let ground = write(folder.path(), names.split(',').map(Band::from).collect(), &pixels(1.0));
    let map = |ground: &Ground, header| mapped(ground, &gain_model(header), &folder);
    assert!(matches!(map(&ground, WAVELENGTHS), Err(Error::NoWavelengths { .. })));
    let [landsat, aster] = [Sensor::landsat8(), Sensor::aster()].map(|s| ground.clone().sensor(s));
    assert_eq!(map(&landsat, WAVELENGTHS).unwrap()[[0, 0]], 1.0);
    assert!(matches!(map(&aster, WAVELENGTHS), Err(Error::OtherSensor { .. })));
    assert_eq!(map(&ground, "A,B,C,D,E,F,G").unwrap()[[1, 0]], 2.0);
    assert!(matches!(map(&ground, "a,b,c,d,e,f,h"), Err(Error::NoBand { .. })));
}

#[test]
fn a_classifier_maps_the_number_of_its_class() {
    let (folder, fit) = (tempfile::tempdir().unwrap(), TableFit::new(["kind"]));
    let fitted =
        fit.features(["400:2400"]).classify(&soils(WAVELENGTHS), &RandomForestClassifier::new());
    let soils = Array2::from(vec![SOIL; 2]) * array![[0.8], [1.1]];
    let ground = write(folder.path(), landsat_bands(), &soils);
    let values = mapped(&ground, &Model::Table(fitted.unwrap().model.into()), &folder).unwrap();
    assert_eq!(values.column(0), array![0.0, 1.0]);
    assert!(values[[0, 1]] > 0.5 && values[[1, 2]] > 0.5);
}

#[test]
fn a_cover_that_the_bands_cannot_show_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let swir = pixels(1.0).slice(ndarray::s![.., 5..]).to_owned();
    let ground = write(folder.path(), landsat_bands().split_off(5), &swir);
    let untested = ground.reflectance().unwrap().untested();
    assert_eq!(untested, [Cover::Cloud, Cover::Water, Cover::Vegetation]);
}

#[test]
fn samples_get_their_pixels_spectra_and_the_rest_are_listed() {
    let folder = tempfile::tempdir().unwrap();
    let ground = write(folder.path(), landsat_bands(), &pixels(100.0));
    let names = ["a", "b", "c", "in a tree", "far"].map(String::from);
    let points = array![[101., 899.], [115., 895.], [109., 891.], [125., 895.], [99., 895.]];
    assert!(matches!(ground.spectra_at(&names, &points), Err(Error::Scale { .. })));

    let sampled = ground.unit(Unit::Percent).spectra_at(&names, &points).unwrap();
    assert_eq!(sampled.spectra.names(), ["a", "b", "c"]);
    approx::assert_abs_diff_eq!(sampled.spectra.values().row(2), ndarray::aview1(&SOIL));
    assert_eq!(sampled.pixels, [0, 1, 0]);
    assert_eq!(sampled.left_out, [("in a tree".into(), "vegetation"), ("far".into(), "outside")]);
}

#[test]
fn a_model_of_fine_bands_is_not_interpolated_from_broad_ones() {
    let folder = tempfile::tempdir().unwrap();
    let ground = write(folder.path(), landsat_bands(), &pixels(1.0));
    let refusal = mapped(&ground, &gain_model("900,910,920,930,940,950,960"), &folder).unwrap_err();
    assert!(refusal.to_string().contains("too coarse"), "{refusal}");

    // Its own bands pass, though rounded and in another order.
    let fit = TableFit::new(["gain"]).features(["2201", "443", "865"]);
    let fitted = fit.regress(&soils("443,482,561,655,865,1609,2201"), &Pls::new().components(1));
    let values = mapped(&ground, &Model::Table(fitted.unwrap().model.into()), &folder).unwrap();
    assert_eq!(values.row(0), array![1.0, 1.0]);
}

#[test]
fn a_model_of_named_fractions_gets_no_scaled_integers() {
    let (folder, names) = (tempfile::tempdir().unwrap(), "a,b,c,d,e,f,g");
    let ground = write(folder.path(), names.split(',').map(Band::from).collect(), &pixels(1e4));
    let model = gain_model(names);
    assert!(matches!(mapped(&ground, &model, &folder), Err(Error::Scale { .. })));
    assert_eq!(mapped(&ground.unit(Unit::Scaled(1e4)), &model, &folder).unwrap()[[0, 0]], 1.0);
}

#[test]
fn a_map_of_mostly_strange_ground_says_so() {
    let (folder, model) = (tempfile::tempdir().unwrap(), gain_model(WAVELENGTHS));
    for (gain, is_strange) in [(1.0, false), (2.0, true)] {
        let ground = write(folder.path(), landsat_bands(), &(Array2::from(vec![SOIL; 2]) * gain));
        ground.map(&model, map_in(&folder), Monitor::default()).unwrap();
        let page = std::fs::read_to_string(&companions_of(&map_in(&folder))[1]).unwrap();
        assert_eq!(page.contains("unlike the training data"), is_strange);
    }
}
