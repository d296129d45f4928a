//! A calibration on Landsat's bands, mapped over a simulated scene.

use ndarray::{Array2, Axis, aview1};
use orelab_raster::{Band, Georeference, Output};
use orelab_spectra::Sensor;
use orelab_validation::metrics::Scores;

use super::{Stage, Step};
use crate::calibration::{Assayed, Study};
use crate::mapping::Ground;
use crate::model_file::Model;
use crate::simulate::IronOre;

const SHAPE: [usize; 2] = [72, 96];
/// What hides the ground: the row and column of a patch's centre, its radius, and its seven bands.
const PATCHES: [([f64; 3], [f64; 7]); 3] = [
    ([55.0, 22.0, 13.0], [0.02, 0.03, 0.06, 0.04, 0.38, 0.2, 0.09]),
    ([54.0, 24.0, 7.0], [0.04, 0.05, 0.06, 0.04, 0.02, 0.01, 0.01]),
    ([12.0, 80.0, 9.0], [0.6, 0.6, 0.6, 0.6, 0.62, 0.45, 0.35]),
];

pub(super) fn run(stage: &mut Stage<'_>) -> Step<()> {
    let (folder, ore) = (stage.subfolder("map")?, IronOre::new().members(1).seed(stage.seed));
    let (spectra, shares) = ore.mixtures(100)?;
    let assays = 100.0 * &shares.column(0).insert_axis(Axis(1));
    let samples = Assayed::new(spectra, ["hematite"], assays)?;
    super::calibration::write_samples(&samples, &folder)?;
    let calibration = Study::new().sensor(Sensor::landsat8()).seed(stage.seed);
    let findings = calibration.run(&samples, stage.monitor)?;
    let outcome = findings.outcomes.into_iter().next().ok_or("nothing was calibrated")?;
    let model = Model::Calibration(outcome.model.into());
    model.save(folder.join("hematite.orelab"))?;

    let (truth, scene) = (geology(), folder.join("simulated_scene.tif"));
    let mut pixels = ore.mix(&truth)?.resample(&Sensor::landsat8())?.into_values();
    for ([row, column], mut pixel) in places().zip(pixels.outer_iter_mut()) {
        for ([down, across, radius], bands) in &PATCHES {
            if (row - down).hypot(0.7 * (column - across)) < *radius {
                pixel.assign(&aview1(bands));
            }
        }
    }
    let place = Georeference::north_up([500_000.0, 7_500_000.0], 30.0, Some(32750));
    let output = Output::new(&scene, Sensor::landsat8().centres().into_iter().map(Band::at));
    output.reflectance().write(&pixels.to_shape([SHAPE[0], SHAPE[1], 7])?, Some(&place))?;

    let map = folder.join("hematite.tif");
    let summary = Ground::new(orelab_raster::open(scene)?).map(&model, &map, stage.monitor)?;
    let map = orelab_raster::open(map)?;
    let error =
        Scores::new(&(100.0 * &truth.column(0)), &map.read(map.window())?.values.column(0))?;
    let outcome = format!(
        "Hematite was calibrated on Landsat's bands and mapped over a simulated scene, with an RMSE \
         of {:.1} percentage points. Its pixels: {}.",
        error.rmse, summary.statuses
    );
    stage
        .report("A calibration to a map", outcome)
        .link("Report", "map/hematite.tif.html", "The estimate, and what was masked")
        .link("hematite.tif", "map/hematite.tif", "The map, for a GIS");
    Ok(())
}

/// The row and column of each pixel.
fn places() -> impl Iterator<Item = [f64; 2]> {
    (0..SHAPE[0]).flat_map(|row| (0..SHAPE[1]).map(move |column| [row as f64, column as f64]))
}

/// The minerals of each pixel: folded beds of hematite in goethite.
fn geology() -> Array2<f64> {
    let shares = |[row, column]: [f64; 2]| {
        let hematite = 0.5 + 0.45 * ((row + 12.0 * (column / 14.0).sin()) / 7.0).sin();
        let ochreous = (1.0 - hematite) * (0.5 + 0.4 * (column / 25.0).cos());
        [hematite, ochreous, 1.0 - hematite - ochreous]
    };
    places().map(shares).collect::<Vec<_>>().into()
}
