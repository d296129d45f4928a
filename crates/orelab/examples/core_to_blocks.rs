//! From the spectra of a simulated deposit's core to its grade-tonnage curves.
//!
//! `cargo run --release --example core_to_blocks -- FOLDER`

use std::error::Error;
use std::path::Path;

use orelab::Monitor;
use orelab::drillhole::{Compositor, Import};
use orelab::geostat::blocks::{BlockGrid, BlockModel, Density, LengthUnit, Summary};
use orelab::geostat::domaining::Domaining;
use orelab::geostat::kriging::{ByDomain, Kriging};
use orelab::table::Table;
use orelab::workflows::block_model::{
    DomainColumn, NamedModel, collar_surface, figures, write_blocks,
};
use orelab::workflows::{domaining, iron::IronLog, samples::SampleReader, simulate::IronDeposit};

fn core_to_blocks(folder: &Path) -> Result<Summary, Box<dyn Error>> {
    // With your own holes, these come from `spectra::read` and `Table::read`.
    let core = IronDeposit::new().drill()?;

    // Spectra to minerals, metre by metre.
    IronLog::of_core(core.spectra, folder.join("log"), "Simulated core")?;
    let minerals = Table::read(folder.join("log/metres.csv"))?;

    // Minerals and assays, on common intervals.
    let import = Import::new().collars(&core.collars).intervals(&core.assays).intervals(&minerals);
    let composites = folder.join("composites.csv");
    Compositor::new(2.0).composite(&import.read()?.drillholes)?.write(&composites)?;

    // Domains, from both.
    let (reader, composites) = (SampleReader::new(), Table::read(composites)?);
    let names = ["Fe", "hematite", "ochreous", "vitreous"];
    domaining::Study::new(Domaining::new()).run(&composites, &names, Monitor::default())?.write(
        &composites,
        "Simulated domains",
        folder.join("domains"),
    )?;

    // Each domain is kriged from its own samples, with its own variogram.
    let table = Table::read(folder.join("domains/domains.csv"))?;
    let iron = reader.read(&table, &["Fe"])?;
    let grid = BlockGrid::covering(&iron.points, [25.0, 25.0, 4.0], 0.0, None)?;
    let kriging = ByDomain::new(Kriging::new().block(grid.block())).assign_by_nearest_sample();
    let model =
        DomainColumn::read(&table, &iron, "domain")?.fit(&kriging, &iron, Monitor::default())?;

    let surface = collar_surface(&reader, &table)?;
    let blocks =
        BlockModel::new(grid).surface(surface).density(Density::constant(3.2)?, LengthUnit::Metres);
    Ok(write_blocks(
        folder.join("blocks.csv"),
        &blocks,
        &iron.training()?,
        NamedModel::new(&*model),
    )?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).unwrap_or_else(|| "orelab-example".into());
    let (folder, summary) = (Path::new(&folder), core_to_blocks(folder.as_ref())?);
    let curves = figures::grade_tonnage(&summary, "Fe (%)").to_svg()?;
    std::fs::write(folder.join("grade_tonnage.svg"), curves)?;
    for (cutoff, above) in &summary.grade_tonnage {
        if let Some((tonnes, grade)) = above.tonnes.zip(above.grade) {
            println!("above {cutoff:.1}% Fe: {:.2} Mt at {grade:.2}% (simulated)", tonnes / 1e6);
        }
    }
    Ok(())
}

#[test]
fn the_blocks_keep_the_grade_of_the_samples() {
    let summary = core_to_blocks(tempfile::tempdir().unwrap().path()).unwrap();
    // Level by level, since the lowest blocks reach below the holes, into the richest ore.
    let levels: Vec<_> = summary.swaths[2].iter().filter(|level| level.samples > 40).collect();
    assert!(levels.len() > 10);
    assert!(
        levels.iter().all(|it| (it.blocks.grade.unwrap() - it.sample_grade.unwrap()).abs() < 1.0)
    );
    assert!(summary.grade_tonnage.is_sorted_by_key(|(_, above)| usize::MAX - above.blocks));
}
