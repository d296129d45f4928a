//! Writes a small model of each kind, fitted on simulated data, with rows to try it on.
//!
//! `tests/fixtures/README.md` says when to run this. The folder must be new.

use std::error::Error;
use std::fs;
use std::path::Path;

use orelab::geostat::domaining::Domaining;
use orelab::geostat::kriging::{Block, ByDomain, Kriging};
use orelab::learn::{BaggedKnn, KnnClassifier, Pipeline, Ridge, ScaledTargets, StandardScaler};
use orelab::spectra::{Sensor, write_table};
use orelab::table::Table;
use orelab::validation::Search;
use orelab::workflows::calibration::Study;
use orelab::workflows::domaining;
use orelab::workflows::grade::ResidualKriging;
use orelab::workflows::iron::{IronBoomerang, Method};
use orelab::workflows::model_file::Model;
use orelab::workflows::simulate::{IronOre, Layout, Planted, assayed_spectra};
use orelab::workflows::tabular::{Recipe, TableFit};
use orelab::{Monitor, prelude::*};

type Written<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Written {
    let root = std::env::args_os().nth(1).ok_or("name a new folder")?;
    fs::create_dir(&root)?;
    let folders = ["samples", "spectra"].map(|name| Path::new(&root).join(name));
    folders.iter().try_for_each(fs::create_dir)?;
    of_samples(&folders[0])?;
    of_spectra(&folders[1])
}

fn samples(holes: usize, samples_per_hole: usize, seed: u64) -> String {
    let layout = Planted::new(Layout::Layers, 2, seed);
    let planted = Planted { holes, samples_per_hole, variables: 2, ..layout }.simulate();
    let line = |(row, &domain): (usize, &usize)| {
        let numbers = planted.points.row(row).into_iter().chain(planted.values.row(row));
        let numbers: String = numbers.map(|number| format!("{number:.2},")).collect();
        format!("SIM{},{numbers}{domain},{}\n", row / samples_per_hole, ["cap", "ore"][domain])
    };
    let lines: String = planted.domains.iter().enumerate().map(line).collect();
    format!("hole,x,y,z,Cu,Au,unit,rock\n{lines}")
}

/// The estimator of this name, with few trees or units if it has any.
fn small(name: &str) -> Written<Recipe> {
    let setting = match name {
        "auto" | "forest" | "extra-trees" | "boosting" => Some("trees=3"),
        "elm" | "bn-elm" | "network" => Some("hidden=5"),
        _ => None,
    };
    Ok(Recipe::new(name).settings(setting.map(str::parse).transpose()?))
}

fn of_samples(folder: &Path) -> Written {
    fs::write(folder.join("input.csv"), samples(2, 2, 1))?;
    let table = Table::from_bytes("simulated.csv", samples(9, 4, 0))?;
    let save = |name: &str, model| {
        Model::Table(Box::new(model)).save(folder.join(format!("{name}.orelab")))
    };
    let fit = |target| TableFit::new([target]).features(["x", "y", "z"]);

    let prepared = ["normal-scores".parse()?, "pca:2".parse()?];
    let mut regressors = vec![
        (
            "prepared-bags",
            small("idw")?.settings(["bags=2".parse()?]).steps(prepared).regressor(None)?,
        ),
        ("bagged-knn", BaggedKnn::new().bags(2).boxed()),
        ("search", Search::new(vec![ScaledTargets::new(Ridge::new())]).boxed()),
        ("residual-kriging", ResidualKriging::new(Ridge::new()).boxed()),
    ];
    for name in Recipe::regressor_names() {
        regressors.push((name, small(name)?.regressor(None)?));
    }
    for (name, regressor) in regressors {
        save(name, fit("Cu").regress(&table, &regressor)?.model)?;
    }
    let by_domain = ByDomain::new(Kriging::new().block(Block::new([10.0; 3])));
    save(
        "by-domain",
        fit("Cu").features(["x", "y", "z", "unit"]).regress(&table, &by_domain)?.model,
    )?;

    for name in Recipe::classifier_names() {
        let fitted = fit("rock").classify(&table, &small(name)?.classifier(None)?)?;
        save(&format!("{name}-classes"), fitted.model)?;
    }
    let search = Search::new(vec![Pipeline::new([StandardScaler.boxed()], KnnClassifier::new())]);
    save("search-classes", fit("rock").classify(&table, &search)?.model)?;

    let settings = Domaining::new().domains(2);
    let study = domaining::Study::new(settings).run(&table, &["Cu", "rock"], Monitor::default())?;
    Ok(Model::Domains(study.saved().into()).save(folder.join("domains.orelab"))?)
}

fn of_spectra(folder: &Path) -> Written {
    let bands: Vec<f64> = (400..=2500).step_by(10).map(f64::from).collect();
    let ore = IronOre::new().members(1).wavelengths(&bands);
    let (spectra, _) = ore.mixtures(3)?;
    let rounded = (spectra.values() * 1e4).round() / 1e4;
    write_table(folder.join("input.csv"), &[spectra.with_values(bands, rounded)?])?;
    let save = |name: &str, model: Model| model.save(folder.join(format!("{name}.orelab")));

    for (name, method) in [("iron", Method::default()), ("iron-paper", Method::Paper)] {
        let model = IronBoomerang::new().method(method).trees(2).fit(&ore.endmembers()?)?;
        save(name, Model::Iron(model.into()))?;
    }

    let calibration = Study::new().sensor(Sensor::landsat8());
    for outcome in calibration.run(&assayed_spectra(100, 0)?, Monitor::default())?.outcomes {
        if outcome.model.on_bands(&Sensor::landsat8().centres()).is_ok() {
            let name = format!("calibration-{}", outcome.model.verdict());
            save(&name, Model::Calibration(outcome.model.into()))?;
        }
    }

    let text = "clay,500,600,700,800\n1,.1,.2,.3,.3\n2,.1,.3,.3,.4\n4,.2,.3,.5,.4\n3,.1,.2,.4,.5\n";
    let (table, fit) = (Table::from_bytes("simulated.csv", text)?, TableFit::new(["clay"]));
    let steps = ["absorbance".parse()?, "msc".parse()?, "smooth:3".parse()?];
    let regressor =
        Recipe::new("ridge").steps(steps).regressor(fit.wavelengths(&table)?.as_deref())?;
    Ok(save("preprocessed", Model::Table(fit.regress(&table, &regressor)?.model.into()))?)
}
