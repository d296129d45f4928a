//! Measures `auto` against the paper's five models on three real deposits, and on Walker Lake.
//!
//! `cargo run --release -p orelab-workflows --example grade_accuracy -- DATA [SET]...`
//!
//! DATA is the folder of the real data. The sets are vale_iron, babbitt, phosphate and walker.

use std::path::Path;

use orelab_core::{FittedRegressor, Monitor, Regressor};
use orelab_drillhole::{Compositor, Dips, Import};
use orelab_table::Table;
use orelab_validation::metrics::{Scores, interval_coverage};
use orelab_workflows::grade::{Compare, Contender, Covariates};
use orelab_workflows::samples::SampleReader;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PAPER: [&str; 5] = ["paper-kriging", "forest", "boosting", "knn", "svr"];
const OURS: [&str; 2] = ["kriging", "auto"];
const NO_COLUMNS: &[&str] = &[];

/// The table that `orelab composite` would write, and the name of its grade.
fn composites(data: &Path, set: &str) -> Result<(Table, &'static str)> {
    let read = |name: &str| Table::read(data.join("drillholes").join(set).join(name));
    let (imported, length, grade) = match set {
        "vale_iron" => {
            let import = Import::new().dips(Dips::Down).exclude("AMOSTRA=*-NS".parse()?);
            (import.intervals(&read("assays.csv")?).read()?, 10.0, "FE")
        }
        "babbitt" => {
            let (collars, surveys) = (read("collar_BABBITT.csv")?, read("survey_BABBITT.csv")?);
            let import = Import::new().collars(&collars).surveys(&surveys);
            (import.intervals(&read("assay_BABBITT.csv")?).read()?, 40.0, "CU")
        }
        "phosphate" => (Import::new().intervals(&read("drillholes.csv")?).read()?, 5.0, "P2O5"),
        _ => return Err(format!("no set is named {set}").into()),
    };
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("composites.csv");
    Compositor::new(length).composite(&imported.drillholes)?.write(&path)?;
    Ok((Table::read(path)?, grade))
}

fn print_row(model: &str, scores: &Scores, coverage: f64) {
    println!("{model:14} R² {:6.3}  RMSE {:9.4}  coverage {coverage:.3}", scores.r2, scores.rmse);
}

/// Prints the scores, and returns the share by which `auto` is below the best of the paper's five.
fn deposit(data: &Path, set: &str) -> Result<f64> {
    let ((table, grade), reader) = (composites(data, set)?, SampleReader::new());
    let samples = reader.read(&table, &[grade])?;
    let covariates = Covariates::read_others(&reader, &table, &samples, NO_COLUMNS);
    let holes = samples.hole_numbers().ok_or("there are no holes")?;
    let folds: Vec<usize> = holes.iter().map(|hole| hole % 5).collect();
    let compare = Compare::new().models(PAPER.into_iter().chain(OURS)).given_folds(folds);
    let run = compare.run(&samples, &covariates, Monitor::default())?.runs.remove(0);

    println!("{set}, {}", samples.notes()[0]);
    let entries = &run.comparison.entries;
    for (entry, intervals) in entries.iter().zip(&run.intervals) {
        print_row(&entry.name, &entry.scores, intervals.coverage);
    }
    let errors: Vec<f64> = entries.iter().map(|entry| entry.scores.rmse).collect();
    let best = errors[..PAPER.len()].iter().copied().fold(f64::INFINITY, f64::min);
    let gain = 1.0 - errors[errors.len() - 1] / best;
    println!("auto is {:.2}% below the best of the paper's five\n", 100.0 * gain);
    Ok(gain)
}

/// Fits the 470 samples, and scores against every node of the exhaustive grid.
fn walker(data: &Path) -> Result<()> {
    let (table, reader) =
        (Table::read(data.join("classic/walker_sample.csv"))?, SampleReader::new());
    let samples = reader.read(&table, &["V"])?;
    let truth = reader.read(&Table::read(data.join("classic/walker_exhaustive.csv"))?, &["V"])?;
    println!("walker, against {} true values", truth.row_count());
    for name in PAPER.into_iter().chain(OURS) {
        let model =
            Contender::named(name, Contender::CANDIDATES, 0)?.train(&samples.training()?)?;
        let (found, truth) = (model.predict(&truth.points)?.values, truth.first_values());
        let coverage = interval_coverage(&truth, &found.column(1), &found.column(2))?;
        print_row(name, &Scores::new(&truth, &found.column(0))?, coverage);
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let data = arguments.next().ok_or("name the folder of the real data")?;
    let mut sets: Vec<String> = arguments.collect();
    if sets.is_empty() {
        sets = ["vale_iron", "babbitt", "phosphate", "walker"].map(String::from).into();
    }
    let mut gains = Vec::new();
    for set in &sets {
        match set.as_str() {
            "walker" => walker(Path::new(&data))?,
            _ => gains.push(deposit(Path::new(&data), set)?),
        }
    }
    if gains.len() > 1 {
        println!("mean gain: {:.2}%", 100.0 * gains.iter().sum::<f64>() / gains.len() as f64);
    }
    Ok(())
}
