//! The payload of a model file, under a header whose checksum holds. What loads must predict.
#![no_main]

use ndarray::Array2;
use orelab_core::Monitor;
use orelab_fuzz::Outcome;
use orelab_geostat::domaining::Domaining;
use orelab_spectra::Column;
use orelab_table::Table;
use orelab_workflows::calibration::{self, Join};
use orelab_workflows::domaining::Study;
use orelab_workflows::iron::{IronBoomerang, Method};
use orelab_workflows::model_file::{FORMAT_VERSION, Model};
use orelab_workflows::simulate::IronOre;
use orelab_workflows::tabular::{Recipe, TableFit};

orelab_fuzz::target!(seeds, attempt);

fn wavelengths() -> Vec<f64> {
    (9..=42).map(|step| f64::from(50 * step)).collect()
}

fn samples(count: usize) -> Outcome<Table> {
    let row = |i: usize| {
        let (grade, rock) = (1 + i / 6 + i * i % 5, ["ore", "waste", "cover"][i % 3]);
        let place = format!("H{0},{0},{1},{2}", i / 3, i * 7 % 5, i % 3);
        format!("{place},{grade},{rock},.{},.3,.1{},.5,.2\n", i + 1, i % 4 + 1)
    };
    let rows: String = (0..count).map(row).collect();
    Ok(Table::from_bytes("a.csv", format!("hole,x,y,z,Cu,rock,500,550,600,650,700\n{rows}"))?)
}

/// As many of the settings that shrink a model as the estimator has.
fn small(name: &str, builds: impl Fn(&Recipe) -> bool) -> Outcome<Recipe> {
    let mut settings = Vec::new();
    for setting in ["trees=2", "max_depth=2", "hidden=3", "epochs=3", "layers=2"] {
        settings.push(setting.parse()?);
        if !builds(&Recipe::new(name).settings(settings.clone())) {
            settings.pop();
        }
    }
    Ok(Recipe::new(name).settings(settings))
}

fn table_models(table: &Table) -> Outcome<Vec<Model>> {
    let from_places = |target| TableFit::new([target]).features(["x", "y", "z"]);
    let mut fitted = Vec::new();
    for name in Recipe::regressor_names() {
        let recipe = small(name, |recipe| recipe.regressor(None).is_ok())?;
        fitted.push(from_places("Cu").regress(table, &recipe.regressor(None)?)?);
    }
    for name in Recipe::classifier_names() {
        let recipe = small(name, |recipe| recipe.classifier(None).is_ok())?;
        fitted.push(from_places("rock").classify(table, &recipe.classifier(None)?)?);
    }
    let from_bands = TableFit::new(["Cu"]).features(["500:700"]);
    for steps in ["absorbance,smooth:3,msc,pca:1", "hull,snv,z-scores,normal-scores"] {
        let steps = steps.split(',').map(str::parse).collect::<Result<Vec<_>, _>>()?;
        let recipe = Recipe::new("ridge").steps(steps).settings(["bags=2".parse()?]);
        let regressor = recipe.regressor(from_bands.wavelengths(table)?.as_deref())?;
        fitted.push(from_bands.regress(table, &regressor)?);
    }
    Ok(fitted.into_iter().map(|fitted| Model::Table(fitted.model.into())).collect())
}

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let (table, monitor) = (samples(12)?, Monitor::default());
    let mut models = table_models(&table)?;

    let domaining = Domaining::new().domains(2);
    let study = Study::new(domaining).run(&table, &["Cu", "rock"], monitor)?;
    models.push(Model::Domains(study.saved().into()));

    let ore = IronOre::new().members(1).wavelengths(&wavelengths());
    for iron in [IronBoomerang::new(), IronBoomerang::new().method(Method::Paper)] {
        models.push(Model::Iron(iron.trees(1).fit(&ore.endmembers()?)?.into()));
    }

    let (spectra, shares) = ore.mixtures(40)?;
    let assays = Column::of_numbers("Fe", shares.column(0).to_vec());
    let assayed = Join::new(["Fe"]).own_columns(spectra.with_column(assays)?)?;
    let calibration = calibration::Study::new().folds(3).learners(["pls".parse()?]);
    // No regression meets the second threshold, which leaves a classifier.
    for threshold in [0.5, 0.9999] {
        let findings = calibration.clone().threshold(threshold).run(&assayed, monitor)?;
        models.extend(findings.outcomes.into_iter().map(|it| Model::Calibration(it.model.into())));
    }
    models.iter().map(|model| Ok(orelab_core::encoding::to_bytes(model)?)).collect()
}

fn attempt(payload: &[u8]) -> Outcome {
    let numbers = [FORMAT_VERSION, crc32fast::hash(payload)].map(u32::to_le_bytes);
    let model = Model::read(&[b"ORELAB\r\n", numbers.as_flattened(), payload].concat()[..])?;
    let spectrum = |(row, band): (usize, usize)| 0.2 + 0.1 * ((row + band) as f64 / 3.0).sin();
    let spectra = Array2::from_shape_fn((2, wavelengths().len()), spectrum);
    match model {
        Model::Table(model) => {
            _ = (model.warnings(), model.predict_table(&samples(3)?, None));
            let rows = Array2::from_shape_fn((3, model.features().len()), spectrum);
            model.column_names(&model.predict_rows(&rows)?);
        }
        Model::Domains(model) => _ = model.assign(&samples(3)?)?.notes(),
        Model::Iron(model) => _ = model.predict(&wavelengths(), &spectra)?,
        Model::Calibration(model) => {
            _ = (model.name(), model.columns(), model.cut());
            _ = model.on_bands(&wavelengths())?.predict(&spectra)?;
        }
        _ => unreachable!("a new kind of model needs an arm here"),
    }
    Ok(())
}
