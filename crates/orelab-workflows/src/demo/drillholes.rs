use ndarray::Array1;
use orelab_core::{Error, Regressor};
use orelab_drillhole::Compositor;
use orelab_geostat::blocks::{BlockGrid, BlockModel, Density, LengthUnit, Slice};
use orelab_geostat::kriging::Kriging;
use orelab_geostat::variography::AutomaticFit;
use orelab_report::{Axis, Mark, Plot};
use orelab_table::Table;
use orelab_validation::metrics::Scores;

use super::{Stage, Step};
use crate::block_model::{Estimator, collar_surface, write_blocks, write_grade_tonnage};
use crate::samples::SampleReader;
use crate::simulate::Deposit;

const COMPOSITE_LENGTH: f64 = 4.0;
const BLOCK_SIZE: [f64; 3] = [10.0, 10.0, 5.0];

pub(super) fn to_blocks(stage: &mut Stage<'_>) -> Step<()> {
    let folder = stage.subfolder("simulated_drillholes")?;
    let drilling = Deposit::new().seed(stage.seed).drill()?;
    drilling.write(&folder)?;
    let composites = folder.join("composites.csv");
    Compositor::new(COMPOSITE_LENGTH).composite(&drilling.drillholes)?.write(&composites)?;

    let (reader, table) = (SampleReader::new(), Table::read(composites)?);
    let samples = reader.read(&table, &["Cu"])?;
    let training = samples.training()?.with_monitor(stage.monitor);
    let variogram = AutomaticFit::new().train(&training)?;
    let grid = BlockGrid::covering(&samples.points, BLOCK_SIZE, 0.0, None)?;
    let model = Kriging::new().variogram(variogram.clone()).block(grid.block()).train(&training)?;
    let blocks = BlockModel::new(grid)
        .surface(collar_surface(&reader, &table)?)
        .unassayed(samples.unvalued_points.clone())
        .density(Density::constant(2.8)?, LengthUnit::Metres);
    let summary =
        write_blocks(folder.join("blocks.csv"), &blocks, &training, Estimator::new(&model))?;
    write_grade_tonnage(folder.join("grade_tonnage.csv"), &summary)?;

    let section = summary.section.as_ref().ok_or(Error::Empty { what: "blocks" })?;
    let truth: Array1<f64> = (section.up.iter())
        .flat_map(|&z| section.across.iter().map(move |&x| [x, section.position, z]))
        .map(|centre| drilling.true_grades(centre)[0])
        .collect();
    let kriged = section.grades.flatten();
    let r2 = Scores::new(&truth, &kriged)?.r2;
    let outcome = format!(
        "{} simulated holes gave {} composites of copper, kriged into {} blocks; on the middle \
         section, R² against the true grade is {r2:.2}.",
        drilling.drillholes.holes().len(),
        samples.count(),
        summary.total.blocks,
    );
    // Adding 0 times the estimate blanks the truth where no block was estimated.
    let truth = truth + &kriged * 0.0;
    let highest = truth.fold(0.0, |highest: f64, &grade| highest.max(grade));
    let figures = [("Kriged", kriged.to_owned()), ("True", truth)]
        .map(|(title, grades)| draw(title, section, &grades, highest));
    stage
        .report("Drillholes to a block model", outcome)
        .figures(figures)
        .text(format!("The fitted variogram is {variogram}."))
        .link("assay.csv", "simulated_drillholes/assay.csv", "Beside it, collar.csv and survey.csv")
        .link("composites.csv", "simulated_drillholes/composites.csv", "4 m composites")
        .link("blocks.csv", "simulated_drillholes/blocks.csv", "Blocks of 10 by 10 by 5 m")
        .link("grade_tonnage.csv", "simulated_drillholes/grade_tonnage.csv", "At 2.8 t/m³");
    Ok(())
}

fn draw(title: &str, section: &Slice, grades: &Array1<f64>, highest: f64) -> Plot {
    let edges = |centres: &[f64], side: f64| {
        let span = centres.first().zip(centres.last());
        span.map_or([0.0, side], |(first, last)| [first - side / 2.0, last + side / 2.0])
    };
    let (across, up) = (edges(&section.across, BLOCK_SIZE[0]), edges(&section.up, BLOCK_SIZE[2]));
    Plot::new(format!("{title} copper, at northing {:.0} m", section.position))
        .x("Easting (m)")
        .y("Elevation (m)")
        .colour_bar(Axis::new("Cu (%)").range([0.0, highest]))
        .equal_aspect()
        .with(
            Mark::grid([section.up.len(), section.across.len()], across, up)
                .colour_by_value(grades),
        )
}
