//! The commands on their largest inputs, with default settings, and two of their parts. The quality
//! is the size of the output in bytes, the adjusted Rand index of domains, or a fitted sill.

use anyhow::Result;
use orelab::geostat::domaining::Domaining;
use orelab::geostat::variography::AutomaticFit;
use orelab::table::Table;
use orelab::workflows::domaining::Study;
use orelab::workflows::samples::SampleReader;

use super::commands::{command, domain};
use super::{Job, Run};
use crate::command::orelab;
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[
    Job {
        name: "scale_blocks",
        prepare: |inputs| write(inputs, "krige samples.csv --value Fe --blocks 5,5,5", "out.csv"),
    },
    Job { name: "scale_variogram_fit", prepare: variogram_fit },
    Job { name: "scale_report", prepare: report },
    Job { name: "scale_domain", prepare: |inputs| domain(inputs, "") },
    Job { name: "scale_domain_paper", prepare: |inputs| domain(inputs, "--method paper") },
    Job { name: "scale_domain_anchors", prepare: |inputs| domain(inputs, "--method paper") },
    Job {
        name: "scale_cube_features",
        prepare: |inputs| write(inputs, "features cube.hdr", "out.tif"),
    },
    Job {
        name: "scale_cube_model",
        prepare: |inputs| map(inputs, CUBE_MODEL, "model.orelab cube.hdr"),
    },
    Job {
        name: "scale_landsat_model",
        prepare: |inputs| map(inputs, BAND_MODEL, "models/share.orelab scene_MTL.txt"),
    },
    Job { name: "scale_iron_log", prepare: iron_log },
];

const CUBE_MODEL: &str = "fit samples.csv --target hematite --model pls -o model.orelab";
const BAND_MODEL: &str = "calibrate samples.csv --target share --sensor landsat8 -o models";

fn size(inputs: &Inputs, file: &str) -> Result<f64> {
    Ok(inputs.path(file).metadata()?.len() as f64)
}

fn write(inputs: &Inputs, words: &str, file: &'static str) -> Result<Run> {
    command(inputs, format!("{words} -o {file}"), |inputs| size(inputs, file))
}

fn map(inputs: &Inputs, fit: &str, model_and_image: &str) -> Result<Run> {
    orelab(inputs, fit)?;
    write(inputs, &format!("predict {model_and_image}"), "out.tif")
}

fn iron_log(inputs: &Inputs) -> Result<Run> {
    command(inputs, "iron log hole.tsg -o out".to_owned(), |inputs| size(inputs, "out/log.csv"))
}

fn variogram_fit(inputs: &Inputs) -> Result<Run> {
    let samples = SampleReader::new().read(&Table::read(inputs.path("samples.csv"))?, &["Fe"])?;
    Ok(Box::new(move || Ok(AutomaticFit::new().train(&samples.training()?)?.total_sill())))
}

fn report(inputs: &Inputs) -> Result<Run> {
    let table = Table::read(inputs.path("samples.csv"))?;
    let names = Vec::from_iter((0..14).map(|number| format!("v{number}")));
    let findings = Study::new(Domaining::new()).run(&table, &names, Default::default())?;
    Ok(Box::new(move || Ok(findings.report("Domains")?.to_html()?.len() as f64)))
}
