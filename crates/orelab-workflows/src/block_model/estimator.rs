use ndarray::{Array2, ArrayView2};
use orelab_core::{Error, FittedRegressor, Monitor, Prediction, Regressor, Result, Training};
use orelab_geostat::kriging::{Kriging, KrigingModel};
use serde::{Deserialize, Serialize};

/// A fitted regressor whose first column is a grade, and the names of any others.
#[derive(Clone, Copy, Debug)]
pub struct NamedModel<'a> {
    pub(super) model: &'a dyn FittedRegressor,
    pub(super) further: &'a [&'a str],
}

impl<'a> NamedModel<'a> {
    /// A model that predicts one column from coordinates.
    pub fn new(model: &'a dyn FittedRegressor) -> Self {
        Self { model, further: &[] }
    }

    /// Names the columns after the first, such as the ends of an interval. They are written after
    /// the status.
    pub fn further_columns(self, names: &'a [&'a str]) -> Self {
        Self { further: names, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let (named, predicted) = (1 + self.further.len(), self.model.target_count());
        let requirement = format_args!("{predicted}, as many as the model predicts");
        Error::require(named == predicted, "the number of named columns", named, requirement)?;
        let is_word = |name: &&str| name.chars().all(|it| it.is_alphanumeric() || it == '_');
        let bad = self.further.iter().find(|name| name.is_empty() || !is_word(name));
        Error::require(
            bad.is_none(),
            "a column's name",
            format_args!("{:?}", bad.unwrap_or(&"")),
            "one word",
        )
    }
}

/// Kriging of one variable whose diagnostics come as further predicted columns, so that they pass
/// through domains and block models as the estimate does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WithDiagnostics(pub Kriging);

impl WithDiagnostics {
    /// The columns after the estimate. Passes count from 1.
    pub const COLUMNS: [&str; 4] = ["slope", "efficiency", "samples", "pass"];
}

/// Made by fitting a [`WithDiagnostics`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WithDiagnosticsModel(pub KrigingModel);

impl Regressor for WithDiagnostics {
    type Model = WithDiagnosticsModel;

    fn train(&self, training: &Training<'_>) -> Result<WithDiagnosticsModel> {
        let model = self.0.train(training)?;
        let count = model.target_count();
        Error::require(count == 1, "the number of variables", count, "1 for diagnostics")?;
        Ok(WithDiagnosticsModel(model))
    }
}

#[typetag::serde(name = "kriging_with_diagnostics")]
impl FittedRegressor for WithDiagnosticsModel {
    fn feature_count(&self) -> usize {
        self.0.feature_count()
    }

    fn target_count(&self) -> usize {
        1 + WithDiagnostics::COLUMNS.len()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let found = self.0.estimate(&rows, Monitor::default())?;
        let Prediction { values, variances, statuses, .. } = found.prediction;
        let shape = (rows.nrows(), self.target_count());
        let columns =
            Array2::from_shape_fn(shape, |(row, column)| match (column, found.passes[row]) {
                _ if !statuses[row].is_estimated() => f64::NAN,
                (0, _) => values[[row, 0]],
                (1, _) => found.slopes[[row, 0]],
                (2, _) => found.efficiencies[[row, 0]],
                (3, _) => found.sample_counts[row] as f64,
                (_, pass) => pass.map_or(f64::NAN, |pass| pass as f64 + 1.0),
            });
        // The diagnostics are known exactly.
        let variances = Array2::from_shape_fn(shape, |(row, column)| match &variances {
            Some(variances) if column == 0 => variances[[row, 0]],
            _ => 0.0 * columns[[row, column]],
        });
        Ok(Prediction::new(columns).with_variances(variances).with_statuses(statuses))
    }
}
