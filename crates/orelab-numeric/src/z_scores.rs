use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, Zip};
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// The mean and standard deviation of each column, for scaling rows to z-scores and back.
///
/// The deviation divides by n, as scikit-learn's `StandardScaler` does. A column that is constant,
/// to within rounding, is centred but not scaled.
///
/// ```
/// use ndarray::array;
///
/// let x = array![[1.0, 7.0], [5.0, 7.0]];
/// let scores = orelab_numeric::ZScores::fit(&x)?;
/// assert_eq!(scores.apply(&x)?, array![[-1.0, 0.0], [1.0, 0.0]]);
/// assert_eq!(scores.invert(&scores.apply(&x)?)?, x);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ZScores {
    means: Array1<f64>,
    scales: Array1<f64>,
}

impl ZScores {
    /// Measures the columns of `values`.
    ///
    /// # Errors
    /// If `values` is empty, or a column is not finite or so large that its variance overflows.
    pub fn fit(values: &ArrayRef2<f64>) -> Result<Self> {
        if values.is_empty() {
            return Err(Error::Empty { what: "values" });
        }
        // Summing differences from the first row keeps the digits of large coordinates.
        let column_means = |about: ArrayView1<'_, f64>, squared: bool| {
            let term = |gap: f64| if squared { gap * gap } else { gap };
            let mut sums = Array1::<f64>::zeros(values.ncols());
            for row in values.rows() {
                Zip::from(&mut sums).and(row).and(about).for_each(|s, x, c| *s += term(x - c));
            }
            sums / values.nrows() as f64
        };
        let means = column_means(values.row(0), false) + values.row(0);
        let variances = column_means(means.view(), true);
        if let Some(column) = variances.iter().position(|variance| !variance.is_finite()) {
            let reason = format!("column {column} is not finite, or too large in magnitude");
            return Err(Error::Numerical { what: "scaling", reason });
        }
        let scales = Zip::from(&variances).and(&means).map_collect(|variance, mean| {
            let deviation = variance.sqrt();
            if deviation > 4.0 * f64::EPSILON * mean.abs() { deviation } else { 1.0 }
        });
        Ok(Self { means, scales })
    }

    /// Each column's mean.
    pub fn means(&self) -> ArrayView1<'_, f64> {
        self.means.view()
    }

    /// Each column's standard deviation, or 1 where it is constant.
    pub fn scales(&self) -> ArrayView1<'_, f64> {
        self.scales.view()
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.means.len()
    }

    /// The z-scores of `values`, row-major.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] for another number of columns.
    pub fn apply(&self, values: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        self.map(values, |value, mean, scale| (value - mean) / scale)
    }

    /// The values that have these z-scores, row-major.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] for another number of columns.
    pub fn invert(&self, scores: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        self.map(scores, |score, mean, scale| score * scale + mean)
    }

    /// Checks what was just loaded.
    ///
    /// # Errors
    /// [`Error::Damaged`] unless there are as many scales as means.
    pub fn validate(&self) -> Result<()> {
        Error::require_intact(self.means.len() == self.scales.len(), "means and scales differ")
    }

    fn map(&self, from: &ArrayRef2<f64>, f: impl Fn(f64, f64, f64) -> f64) -> Result<Array2<f64>> {
        self.validate()?;
        Error::require_columns("values", self.column_count(), from.ncols())?;
        let mut to = from.as_standard_layout().into_owned();
        Zip::from(&mut to)
            .and_broadcast(&self.means)
            .and_broadcast(&self.scales)
            .for_each(|value, &mean, &scale| *value = f(*value, mean, scale));
        Ok(to)
    }
}
