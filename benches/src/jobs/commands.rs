//! The commands, from files to files. Reading an output back to score it is not timed.

use anyhow::{Context, Result};
use orelab::ndarray::Array2;
use orelab::table::Table;
use orelab::validation::metrics::adjusted_rand;

use super::{Job, Run, rmse};
use crate::command::orelab;
use crate::inputs::Inputs;
use crate::referee::{aside, show_array};

pub const JOBS: &[Job] = &[
    Job {
        name: "command_convert",
        prepare: |inputs| tabulate(inputs, "convert spectra.csv --grid 400:2500:7.5", "407.5"),
    },
    Job {
        name: "command_features",
        prepare: |inputs| tabulate(inputs, "features spectra.csv", "depth"),
    },
    Job { name: "command_iron_fit", prepare: |inputs| iron_fit(inputs, "default") },
    Job { name: "command_iron_paper", prepare: |inputs| iron_fit(inputs, "paper") },
    Job { name: "command_iron_log", prepare: iron_log },
    Job { name: "command_composite", prepare: |inputs| tabulate(inputs, COMPOSITE, "CU") },
    Job { name: "command_variogram", prepare: |inputs| tabulate(inputs, VARIOGRAM, "gamma") },
    Job { name: "command_krige", prepare: |inputs| tabulate(inputs, KRIGE, "estimate") },
    Job { name: "command_domain", prepare: |inputs| domain(inputs, "--domains 4") },
    Job { name: "command_domain_once", prepare: |inputs| domain(inputs, "--domains 4") },
    Job { name: "command_fit", prepare: |inputs| fit(inputs, FOREST.to_owned(), &["Fe"]) },
    Job { name: "command_predict", prepare: predict },
];

const COMPOSITE: &str =
    "composite --collar collar.csv --survey survey.csv --assay assay.csv --length 5";
const VARIOGRAM: &str = "variogram samples.csv --value Fe --lag 14.9 --lags 20";
const KRIGE: &str = "krige samples.csv --value Fe --at points.csv --neighbours 32 \
                     --variogram nugget(1)+spherical(9,300)";
const MINERALS: [&str; 3] = ["hematite", "ochreous", "vitreous"];
const IRON_FIT: &str =
    "iron fit --hematite hematite.csv --ochreous ochreous.csv --vitreous vitreous.csv";
const FOREST: &str = "fit samples.csv --target Fe --model forest --set max_depth=16";

/// Times `orelab WORDS`.
pub fn command(
    inputs: &Inputs,
    words: String,
    quality: impl Fn(&Inputs) -> Result<f64> + 'static,
) -> Result<Run> {
    let inputs = inputs.clone();
    Ok(Box::new(move || orelab(&inputs, &words).and_then(|()| aside(|| quality(&inputs)))))
}

fn columns(inputs: &Inputs, file: &str, names: &[&str]) -> Result<Array2<f64>> {
    let table = Table::read(inputs.path(file))?;
    let columns = names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()?;
    let values = table.matrix(&columns)?;
    show_array(&values);
    Ok(values)
}

/// A command that writes a table, whose quality is the mean of a column.
fn tabulate(inputs: &Inputs, words: &str, column: &'static str) -> Result<Run> {
    let mean = move |inputs: &Inputs| {
        columns(inputs, "out.csv", &[column])?.mean().context("the table is empty")
    };
    command(inputs, format!("{words} -o out.csv"), mean)
}

/// A command that writes a model, whose quality is its RMSE on `test.csv`.
fn fit(inputs: &Inputs, words: String, targets: &'static [&str]) -> Result<Run> {
    command(inputs, format!("{words} -o model.orelab"), |inputs| {
        orelab(inputs, "predict model.orelab test.csv -o out.csv")?;
        Ok(rmse(&columns(inputs, "out.csv", targets)?, &inputs.array("y_test")?))
    })
}

fn iron_fit(inputs: &Inputs, method: &str) -> Result<Run> {
    fit(inputs, format!("{IRON_FIT} --method {method}"), &MINERALS)
}

fn iron_log(inputs: &Inputs) -> Result<Run> {
    orelab(inputs, &format!("{IRON_FIT} -o model.orelab"))?;
    command(inputs, "iron log hole.tsg --model model.orelab -o out".to_owned(), |inputs| {
        Ok(rmse(&columns(inputs, "out/log.csv", &MINERALS)?, &inputs.array("y_test")?))
    })
}

pub fn domain(inputs: &Inputs, options: &str) -> Result<Run> {
    let values = Vec::from_iter((0..14).map(|number| format!("v{number}"))).join(",");
    command(inputs, format!("domain samples.csv --values {values} {options} -o out"), |inputs| {
        let found = columns(inputs, "out/domains.csv", &["domain"])?;
        let labels = Vec::from_iter(found.iter().map(|&label| label as usize));
        Ok(adjusted_rand(&labels, &inputs.labels("planted")?)?)
    })
}

fn predict(inputs: &Inputs) -> Result<Run> {
    orelab(inputs, &format!("{FOREST} -o model.orelab"))?;
    tabulate(inputs, "predict model.orelab points.csv", "Fe")
}
