use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use orelab_core::{Classifier, Error, FittedClassifier, Labels, MAX_CLASSES, Result, Training};
use orelab_numeric::ZScores;
use serde::{Deserialize, Serialize};
use smartcore::linear::logistic_regression::{self, LogisticRegressionParameters};

use super::{from_smartcore, guarded, principal_axes, to_smartcore};
use crate::learners::affine::Affine;
use crate::learners::elementwise::softmax;
use crate::learners::parameters::{Convergence, builder, require_finite, require_positive};

/// The largest entry of the mean loss's gradient in a fit that counts as converged.
const TOLERANCE: f64 = 1e-4;

/// Logistic regression on z-scored features, multinomial for more than two classes.
///
/// It minimises `c` times the summed cross-entropy plus half the squared coefficients, as
/// scikit-learn does, by smartcore's L-BFGS.
///
/// ```
/// use orelab_core::{Classifier, FittedClassifier, ndarray::array};
///
/// let x = array![[0.0], [1.0], [3.0], [4.0]];
/// let model = orelab_learn::LogisticRegression::new().fit(&x, &[0, 0, 1, 1])?;
/// assert!((model.classify(&array![[2.0]])?.probabilities[[0, 1]] - 0.5).abs() < 1e-6);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LogisticRegression {
    /// The inverse of the penalty, above 0. Default 1.
    pub c: f64,
}

impl Default for LogisticRegression {
    fn default() -> Self {
        Self { c: 1.0 }
    }
}

builder!(LogisticRegression { c: f64 });

impl Classifier for LogisticRegression {
    type Model = LogisticRegressionModel;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<Self::Model> {
        require_positive("c", self.c)?;
        let task = training.monitor().task("logistic regression", 2);
        let scores = ZScores::fit(&training.features())?;
        let (rotated, axes) = principal_axes(&scores.apply(&training.features())?)?;
        task.advance(1)?;

        let mut classes = training.classes().to_vec();
        classes.sort_unstable();
        classes.dedup();
        let position = |class: &usize| classes.partition_point(|other| other < class);
        let labels: Vec<usize> = training.classes().iter().map(position).collect();
        let solved = guarded(|| {
            let settings = LogisticRegressionParameters::default().with_alpha(1.0 / self.c);
            let x = to_smartcore(&rotated)?;
            let model = logistic_regression::LogisticRegression::fit(&x, &labels, settings)?;
            Ok((from_smartcore(model.coefficients()), from_smartcore(model.intercept())))
        })?;
        task.advance(1)?;

        // With two classes there is one score, the second's over the first's.
        let fixed = classes.len() - solved.0.nrows();
        let mut map = Affine {
            weights: Array2::zeros((axes.ncols(), classes.len())),
            intercepts: Array1::zeros(classes.len()),
        };
        map.weights.slice_mut(s![.., fixed..]).assign(&solved.0.t());
        map.intercepts.slice_mut(s![fixed..]).assign(&solved.1.column(0));
        require_finite("logistic regression", map.weights.iter().chain(&map.intercepts))?;

        let mut errors = map.apply(&rotated)?;
        softmax(&mut errors);
        labels.iter().enumerate().for_each(|(row, &label)| errors[[row, label]] -= 1.0);
        let slopes = rotated.t().dot(&errors) + &map.weights / self.c;
        let gap = (slopes.slice(s![.., fixed..]).iter().chain(&errors.sum_axis(Axis(0))))
            .fold(0.0, |most: f64, slope| most.max(slope.abs() / labels.len() as f64));
        Ok(LogisticRegressionModel {
            parameters: *self,
            map: Affine { weights: axes.dot(&map.weights), ..map }.on_raw_inputs(&scores),
            classes,
            class_count: training.class_count(),
            convergence: Convergence { converged: gap <= TOLERANCE, iterations: 1, gap },
        })
    }
}

/// A fitted [`LogisticRegression`]: the softmax of `rows × coefficients + intercepts`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticRegressionModel {
    parameters: LogisticRegression,
    map: Affine,
    classes: Vec<usize>,
    class_count: usize,
    convergence: Convergence,
}

impl LogisticRegressionModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &LogisticRegression {
        &self.parameters
    }

    /// The classes met in training, ascending. Any other has a probability of 0.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// A row per feature, in the units of the input, and a column for each of
    /// [`classes`](Self::classes). With two classes the first column is 0.
    pub fn coefficients(&self) -> ArrayView2<'_, f64> {
        self.map.weights.view()
    }

    /// One for each of [`classes`](Self::classes).
    pub fn intercepts(&self) -> ArrayView1<'_, f64> {
        self.map.intercepts.view()
    }

    /// Whether the gap, the steepest slope of the mean loss, is within 0.0001. smartcore does not
    /// tell its steps, of which it takes up to 1,000, so its whole run counts as one iteration.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}

#[typetag::serde(name = "logistic_regression")]
impl FittedClassifier for LogisticRegressionModel {
    fn feature_count(&self) -> usize {
        self.map.inputs()
    }

    fn class_count(&self) -> usize {
        self.class_count
    }

    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let mut met = self.map.apply(&rows)?;
        softmax(&mut met);
        let mut all = Array2::zeros((rows.nrows(), self.class_count));
        self.classes.iter().zip(met.columns()).for_each(|(&at, p)| all.column_mut(at).assign(&p));
        Ok(all)
    }

    fn warnings(&self) -> Vec<String> {
        self.convergence().warnings()
    }

    fn validate(&self) -> Result<()> {
        let intact = self.classes.len() == self.map.outputs()
            && self.class_count <= MAX_CLASSES
            && self.classes.iter().all(|&class| class < self.class_count);
        Error::require_intact(intact, "its classes and coefficients disagree")?;
        self.map.validate()
    }
}
