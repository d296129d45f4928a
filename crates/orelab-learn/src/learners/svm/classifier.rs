use ndarray::{Array1, Array2, ArrayRef2, ArrayView2, Axis};
use orelab_core::{Classifier, Error, FittedClassifier, Labels, MAX_CLASSES, Result, Training};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pairs::Weight;
use super::solver::solve;
use super::{Gamma, SvmKernel};
use crate::learners::kernel::Expansion;
use crate::learners::parameters::{Convergence, builder};

/// The number of machines grows with the square of this.
const MAX_PRESENT_CLASSES: usize = 256;

/// The support vector classifier, on the solver of [`Svr`](super::Svr).
///
/// A machine is fitted to each pair of classes, and each casts a vote, as in LIBSVM. The
/// "probabilities" are shares of that vote, so with two classes they are 0 or 1; rank rows by
/// [`SvmClassifierModel::margins`]. Nothing is scaled. It takes up to 256 different classes.
///
/// ```
/// use orelab_core::{Classifier, FittedClassifier, ndarray::array};
///
/// let x = array![[0.0], [1.0], [5.0], [6.0], [10.0], [11.0]];
/// let model = orelab_learn::SvmClassifier::new().c(10.0).fit(&x, &[0, 0, 1, 1, 2, 2])?;
/// assert_eq!(model.classify(&array![[5.5], [12.0]])?.classes, [Some(1), Some(2)]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SvmClassifier {
    /// The cost of each unit by which a sample falls short of the margin. Default 1.
    pub c: f64,
    /// Default [`SvmKernel::Rbf`].
    pub kernel: SvmKernel,
    /// Default [`Gamma::Scale`], measured once over all classes.
    pub gamma: Gamma,
    /// The power of the polynomial kernel, from 1 to 32. Default 3.
    pub degree: usize,
    /// The constant of the polynomial and sigmoid kernels. Default 0.
    pub coef0: f64,
    /// The violation of optimality at which to stop. Default 0.001.
    pub tolerance: f64,
    /// The most steps to take for each pair of classes. Default 20 million.
    pub max_iterations: usize,
}

impl Default for SvmClassifier {
    fn default() -> Self {
        Self {
            c: 1.0,
            kernel: SvmKernel::Rbf,
            gamma: Gamma::Scale,
            degree: 3,
            coef0: 0.0,
            tolerance: 1e-3,
            max_iterations: 20_000_000,
        }
    }
}

builder!(SvmClassifier {
    c: f64,
    kernel: SvmKernel,
    gamma: impl Into<Gamma>,
    degree: usize,
    coef0: f64,
    tolerance: f64,
    max_iterations: usize,
});

impl Classifier for SvmClassifier {
    type Model = SvmClassifierModel;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<SvmClassifierModel> {
        let (features, classes) = (training.features(), training.classes());
        let (kernel, goal) = self.prepare(&features, 0.0)?;
        let mut members = vec![Vec::new(); training.class_count()];
        classes.iter().enumerate().for_each(|(row, &class)| members[class].push(row));
        let present: Vec<usize> = (0..members.len()).filter(|&c| !members[c].is_empty()).collect();
        let advice = "merge rare classes, or use another classifier";
        Error::require_within("the number of classes", present.len(), MAX_PRESENT_CLASSES, advice)?;

        let pairs: Vec<[usize; 2]> = (present.iter().enumerate())
            .flat_map(|(at, &lower)| present[at + 1..].iter().map(move |&higher| [lower, higher]))
            .collect();
        let steps = pairs.len().saturating_mul(self.max_iterations);
        let task = training.monitor().task("solver steps", steps);
        let fit_pair = |pair: [usize; 2]| {
            let rows = pair.map(|class| members[class].as_slice()).concat();
            let side = |&row: &usize| if classes[row] == pair[1] { 1.0 } else { -1.0 };
            let sides: Array1<f64> = rows.iter().map(side).collect();
            let weights = (sides.iter().map(|side| side * self.c))
                .map(|bound| Weight { value: 0.0, lowest: bound.min(0.0), highest: bound.max(0.0) })
                .collect();
            let features = features.select(Axis(0), &rows);
            let (margin, convergence) = solve(kernel, &features, sides, weights, goal, &task)?;
            Ok(Machine { classes: pair, margin, convergence })
        };
        let machines = pairs.into_par_iter().map(fit_pair).collect::<Result<_>>()?;
        Ok(SvmClassifierModel { parameters: *self, class_count: members.len(), machines })
    }
}

/// Tells two classes apart: its margin is positive for the second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Machine {
    classes: [usize; 2],
    margin: Expansion,
    convergence: Convergence,
}

/// A fitted [`SvmClassifier`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvmClassifierModel {
    parameters: SvmClassifier,
    class_count: usize,
    machines: Vec<Machine>,
}

impl SvmClassifierModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &SvmClassifier {
        &self.parameters
    }

    /// How the solver ended, over all pairs of classes: the total steps and the largest gap.
    pub fn convergence(&self) -> Convergence {
        self.machines.iter().fold(Convergence::NOTHING_TO_DO, |all, one| all.and(one.convergence))
    }

    /// Each row's decision values: a column per pair of classes met in training, in the order
    /// (0, 1), (0, 2), ... (1, 2), ..., positive for the higher class.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] if the width is not the training data's.
    pub fn margins(&self, features: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        Error::require_columns("features", self.feature_count(), features.ncols())?;
        let mut margins = Array2::zeros((features.nrows(), self.machines.len()));
        for (mut column, machine) in margins.columns_mut().into_iter().zip(&self.machines) {
            column.assign(&machine.margin.apply(features.view())?.column(0));
        }
        Ok(margins)
    }
}

#[typetag::serde(name = "svm_classifier")]
impl FittedClassifier for SvmClassifierModel {
    fn feature_count(&self) -> usize {
        self.machines.first().map_or(0, |machine| machine.margin.inputs())
    }

    fn class_count(&self) -> usize {
        self.class_count
    }

    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let mut votes = Array2::zeros((rows.nrows(), self.class_count));
        for machine in &self.machines {
            for (mut votes, margin) in votes.outer_iter_mut().zip(machine.margin.apply(rows)?) {
                let vote = if margin.is_finite() { 1.0 } else { f64::NAN };
                votes[machine.classes[usize::from(margin > 0.0)]] += vote;
            }
        }
        Ok(votes / self.machines.len() as f64)
    }

    fn warnings(&self) -> Vec<String> {
        self.convergence().warnings()
    }

    fn validate(&self) -> Result<()> {
        let sized = !self.machines.is_empty() && self.class_count <= MAX_CLASSES;
        Error::require_intact(sized, "it has no machines, or too many classes")?;
        self.machines.iter().try_for_each(|Machine { classes, margin, .. }| {
            let fits = classes.iter().all(|&class| class < self.class_count)
                && (margin.inputs(), margin.outputs()) == (self.feature_count(), 1);
            Error::require_intact(fits, "its machines disagree")?;
            margin.validate()
        })
    }
}
