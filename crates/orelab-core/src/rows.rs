//! The checks that stand between a caller's rows and a fitted model.

use ndarray::{Array2, ArrayRef2, ArrayView2, Axis};

use crate::{Error, Prediction, Result, Status};

/// Whether no value is NaN or infinite. It never exits early, so that it vectorises.
pub(crate) fn all_finite(values: &ArrayRef2<f64>) -> bool {
    values.fold(true, |finite, value| finite & value.is_finite())
}

/// Gives `model` the finite rows, in row-major order, and marks the others as missing.
pub(crate) fn on_finite_rows(
    features: &ArrayRef2<f64>,
    feature_count: usize,
    output_count: usize,
    model: impl FnOnce(ArrayView2<'_, f64>) -> Result<Prediction>,
) -> Result<Prediction> {
    Error::require_columns("features", feature_count, features.ncols())?;
    let run = |rows: &ArrayRef2<f64>| {
        if rows.nrows() == 0 {
            return Ok(Prediction::new(Array2::zeros((0, output_count))));
        }
        let mut prediction = model(rows.as_standard_layout().view())?;
        check_shape(&prediction, rows.nrows(), output_count)?;
        mark_overflow(&mut prediction);
        Ok(prediction)
    };
    if all_finite(features) {
        return run(features);
    }

    let rows = features.nrows();
    let is_finite = |&row: &usize| features.row(row).iter().all(|value| value.is_finite());
    let finite: Vec<usize> = (0..rows).filter(is_finite).collect();
    let packed = run(&features.select(Axis(0), &finite))?;
    let spread = |packed: &Array2<f64>| {
        let mut all = Array2::from_elem((rows, output_count), f64::NAN);
        finite.iter().zip(packed.rows()).for_each(|(&row, from)| all.row_mut(row).assign(&from));
        all
    };
    let mut statuses = vec![Status::MissingInput; rows];
    finite.iter().zip(&packed.statuses).for_each(|(&row, &status)| statuses[row] = status);
    let variances = packed.variances.as_ref().map(spread);
    Ok(Prediction { values: spread(&packed.values), variances, statuses })
}

fn check_shape(prediction: &Prediction, rows: usize, columns: usize) -> Result<()> {
    for array in std::iter::once(&prediction.values).chain(&prediction.variances) {
        Error::require_rows("model's answers", rows, array.nrows())?;
        Error::require_columns("model's answers", columns, array.ncols())?;
    }
    Error::require_rows("model's statuses", rows, prediction.statuses.len())
}

/// Keeps the promise that an estimated row is finite, whatever the model did with a huge input.
fn mark_overflow(prediction: &mut Prediction) {
    if all_finite(&prediction.values) {
        return;
    }
    for (mut row, status) in prediction.values.outer_iter_mut().zip(&mut prediction.statuses) {
        if status.is_estimated() && row.iter().any(|value| !value.is_finite()) {
            row.fill(f64::NAN);
            *status = Status::Overflow;
        }
    }
}
