//! Each kind of saved model, as the bands of a map.

use ndarray::{Array2, Axis, concatenate};
use orelab_core::Status;
use orelab_report::format_number;
use orelab_spectra::{Quantity, Spectra};

use crate::calibration::CalibratedModel;
use crate::iron::{IronModel, Mineral};
use crate::tabular::{Predictor, TableModel};

/// Each kind has an error type of its own.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A column per band of the map, and a status, for each row.
pub(super) type Answers = (Array2<f64>, Vec<&'static str>);

pub(super) struct PixelModel<'a> {
    /// The first is the estimate.
    pub bands: Vec<String>,
    /// The names that the first band's numbers stand for, if it holds classes.
    pub classes: Vec<String>,
    pub predict: Box<dyn Fn(Array2<f64>) -> Result<Answers, Failure> + Sync + 'a>,
}

impl<'a> PixelModel<'a> {
    pub fn of_iron(model: &'a IronModel, wavelengths: &'a [f64]) -> Self {
        let minerals = Mineral::ALL.map(Mineral::as_str);
        let deviations = minerals.map(|mineral| format!("{mineral}_sd"));
        let predict = move |rows: Array2<f64>| {
            let found = model.predict(wavelengths, &rows)?;
            let values = concatenate![Axis(1), found.proportions, found.deviations];
            Ok((values, found.statuses.iter().map(|status| status.as_str()).collect()))
        };
        let bands = minerals.map(String::from).into_iter().chain(deviations).collect();
        Self { bands, classes: Vec::new(), predict: Box::new(predict) }
    }

    pub fn of_calibration(
        model: &'a CalibratedModel,
        wavelengths: &[f64],
    ) -> Result<Self, Failure> {
        let plan = model.on_bands(wavelengths)?;
        let predict = move |rows: Array2<f64>| {
            let found = plan.predict(&rows)?;
            Ok((found.values, found.statuses.iter().map(|status| status.as_str()).collect()))
        };
        let classes = model
            .cut()
            .map(|cut| vec!["low".into(), format!("high, above {}", format_number(cut))]);
        Ok(Self {
            bands: model.columns(),
            classes: classes.unwrap_or_default(),
            predict: Box::new(predict),
        })
    }

    pub fn of_table(model: &'a TableModel, wavelengths: &'a [f64]) -> Self {
        let classes = match model.predictor() {
            Predictor::Classifier { classes, .. } => classes.clone(),
            Predictor::Regressors(_) => Vec::new(),
        };
        let probabilities = classes.iter().map(|class| format!("probability_{class}"));
        let bands = model.targets().iter().cloned().chain(probabilities);
        let bands = bands.chain([RESEMBLES.to_owned()]).collect();
        let names = classes.clone();
        let predict = move |rows: Array2<f64>| {
            let answers = if model.wavelengths().is_some() {
                let spectra = Spectra::new(wavelengths.to_vec(), rows)?;
                model.predict_spectra(spectra.with_quantity(Quantity::Reflectance))?
            } else {
                model.predict_rows(&rows)?
            };
            let (mut values, statuses) = (answers.prediction.values, answers.prediction.statuses);
            if let Some(chosen) = answers.classes {
                let number = |class| names.iter().position(|name| name == class);
                let numbers = chosen.iter().map(|c| number(c).map_or(f64::NAN, |n| n as f64));
                values = concatenate![Axis(1), column(numbers), values];
            }
            let resembles = statuses.iter().map(|&status| match status.is_estimated() {
                true => f64::from(status == Status::Ok),
                false => f64::NAN,
            });
            let values = concatenate![Axis(1), values, column(resembles)];
            Ok((values, statuses.iter().map(|status| status.as_str()).collect()))
        };
        Self { bands, classes, predict: Box::new(predict) }
    }
}

/// The band that is 1 where a pixel resembles the training data, and 0 where it does not.
const RESEMBLES: &str = "resembles_training";

fn column(values: impl Iterator<Item = f64>) -> Array2<f64> {
    ndarray::Array1::from_iter(values).insert_axis(Axis(1))
}
