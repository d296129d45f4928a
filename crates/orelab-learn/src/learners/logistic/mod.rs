//! Multinomial logistic regression.

mod cross_entropy;
mod lbfgs;

use ndarray::{Array2, ArrayView1, ArrayView2};
use orelab_core::{Classifier, Error, FittedClassifier, Labels, MAX_CLASSES, Result, Training};
use orelab_numeric::ZScores;
use serde::{Deserialize, Serialize};

use self::cross_entropy::CrossEntropy;
use self::lbfgs::{MAX_ITERATIONS, minimise};
use crate::learners::affine::Affine;
use crate::learners::elementwise::softmax;
use crate::learners::parameters::{Convergence, builder, require_finite, require_positive};

/// The length of the scaled gradient at which a fit has converged. It is about the distance to the
/// best coefficients, in standard errors.
const TOLERANCE: f64 = 1e-5;

/// Logistic regression on z-scored features, multinomial for more than two classes.
///
/// It minimises `c` times the summed cross-entropy plus half the squared coefficients, as
/// scikit-learn does, by L-BFGS.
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
        let scores = ZScores::fit(&training.features())?;
        let mut classes = training.classes().to_vec();
        classes.sort_unstable();
        classes.dedup();
        let position = |class: &usize| classes.partition_point(|other| other < class);
        let labels: Vec<usize> = training.classes().iter().map(position).collect();

        let loss =
            CrossEntropy::new(&training.features(), &scores, &labels, classes.len(), self.c)?;
        let task = training.monitor().task("logistic regression", MAX_ITERATIONS);
        let start = Array2::zeros(loss.shape());
        // Entering the pool once saves waking it for every step.
        let (best, convergence) =
            rayon::scope(|_| minimise(start, |point| loss.at(point), TOLERANCE, &task))?;
        let map = loss.map(&best)?;
        require_finite("logistic regression", map.weights.iter().chain(&map.intercepts))?;
        Ok(LogisticRegressionModel {
            parameters: *self,
            map: map.on_raw_inputs(&scores),
            classes,
            class_count: training.class_count(),
            convergence,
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

    /// Whether the gap, about the distance to the best coefficients in standard errors, came within
    /// 0.00001 in 1,000 steps.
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
