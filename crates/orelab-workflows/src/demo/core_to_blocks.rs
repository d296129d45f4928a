//! One deposit, from the spectra of its core to its grade-tonnage curves.

use std::path::Path;

use ndarray::Array1;
use orelab_drillhole::{Compositor, Import};
use orelab_geostat::blocks::{BlockGrid, BlockModel, Density, LengthUnit, Slice};
use orelab_geostat::domaining::Domaining;
use orelab_geostat::kriging::{ByDomain, Kriging};
use orelab_table::{Cells, Table, write_table};
use orelab_validation::metrics::Scores;

use super::{Stage, Step};
use crate::block_model::{DomainColumn, NamedModel, collar_surface, figures};
use crate::block_model::{write_blocks, write_grade_tonnage};
use crate::domaining::Study;
use crate::iron::IronLog;
use crate::samples::SampleReader;
use crate::simulate::{IronDeposit, IronDrilling};

const TITLE: &str = "Simulated iron deposit";
const GRADE: &str = "Fe (%)";

pub(super) fn run(stage: &mut Stage<'_>) -> Step<()> {
    let drilling = IronDeposit::new().seed(stage.seed).drill()?;
    let folder = stage.subfolder("deposit")?;
    log(stage, &drilling, &folder)?;
    domains(stage, &drilling, &folder)?;
    blocks(stage, &drilling, &folder)
}

fn log(stage: &mut Stage<'_>, drilling: &IronDrilling, folder: &Path) -> Step<()> {
    orelab_spectra::write_table(folder.join("core.csv"), std::slice::from_ref(&drilling.spectra))?;
    let log = IronLog::of_core(drilling.spectra.clone(), folder.join("log"), TITLE)?;
    let zones: usize = log.holes.iter().map(|hole| hole.zones.len()).sum();
    let outcome =
        format!("The core of {} simulated holes was logged as {zones} zones.", log.holes.len());
    stage
        .report("Core to a zoned log", outcome)
        .link("Report", "deposit/log/report.html", "The logs, boomerang and endmembers")
        .link("core.csv", "deposit/core.csv", "The spectra")
        .link("metres.csv", "deposit/log/metres.csv", "The minerals in each metre");
    Ok(())
}

fn domains(stage: &mut Stage<'_>, drilling: &IronDrilling, folder: &Path) -> Step<()> {
    for (name, table) in [("collar.csv", &drilling.collars), ("assay.csv", &drilling.assays)] {
        let columns: Vec<_> = table.columns().map(Cells::copy).collect();
        write_table(folder.join(name), table.names(), &columns)?;
    }
    let minerals = Table::read(folder.join("log/metres.csv"))?;
    let tables = Import::new().collars(&drilling.collars).intervals(&drilling.assays);
    let holes = tables.intervals(&minerals).read()?.drillholes;
    Compositor::new(2.0).composite(&holes)?.write(folder.join("composites.csv"))?;

    let table = Table::read(folder.join("composites.csv"))?;
    let (settings, names) =
        (Domaining::new().seed(stage.seed), ["Fe", "hematite", "ochreous", "vitreous"]);
    let study = Study::new(settings).run(&table, &names, stage.monitor)?;
    study.write(&table, TITLE, folder.join("domains"))?;
    let outcome = format!(
        "Joined to the assays, the minerals gave {} composites, which fell into {} domains.",
        study.samples.row_count(),
        study.domains.model.domain_count(),
    );
    stage
        .report("Minerals and assays to domains", outcome)
        .link("Report", "deposit/domains/report.html", "Plans, sections and statistics")
        .link("assay.csv", "deposit/assay.csv", "Beside it, collar.csv")
        .link("composites.csv", "deposit/composites.csv", "Assays and minerals, every 2 m");
    Ok(())
}

fn blocks(stage: &mut Stage<'_>, drilling: &IronDrilling, folder: &Path) -> Step<()> {
    let (reader, table) = (SampleReader::new(), Table::read(folder.join("domains/domains.csv"))?);
    let samples = reader.read(&table, &["Fe"])?;
    let grid = BlockGrid::covering(&samples.points, [12.5, 12.5, 2.0], 0.0, None)?;
    let by_domain = ByDomain::new(Kriging::new().block(grid.block())).assign_by_nearest_sample();
    let model =
        DomainColumn::read(&table, &samples, "domain")?.fit(&by_domain, &samples, stage.monitor)?;
    let blocks = BlockModel::new(grid)
        .surface(collar_surface(&reader, &table)?)
        .density(Density::constant(3.2)?, LengthUnit::Metres);
    let training = samples.training()?.with_monitor(stage.monitor);
    let summary =
        write_blocks(folder.join("blocks.csv"), &blocks, &training, NamedModel::new(&*model))?;
    write_grade_tonnage(folder.join("grade_tonnage.csv"), &summary)?;

    let section = summary.section.as_ref().ok_or("the blocks have no section")?;
    let outcome = format!(
        "Kriged by domain, they filled {} blocks. On the section shown, R² against the true grade \
         is {:.2}.",
        summary.total.blocks,
        Scores::new(&true_grades(drilling, section), &section.grades.flatten())?.r2,
    );
    stage
        .report("Domains to a block model", outcome)
        .figures(figures::slices(&summary, &samples, GRADE).pop())
        .figure(figures::grade_tonnage(&summary, GRADE))
        .link("blocks.csv", "deposit/blocks.csv", "Blocks of 12.5 by 12.5 by 2 m")
        .link("grade_tonnage.csv", "deposit/grade_tonnage.csv", "At 3.2 t/m³");
    Ok(())
}

fn true_grades(drilling: &IronDrilling, section: &Slice) -> Array1<f64> {
    let level = |&z: &f64| section.across.iter().map(move |&x| [x, section.position, z]);
    section.up.iter().flat_map(level).map(|centre| drilling.true_iron(centre)).collect()
}
