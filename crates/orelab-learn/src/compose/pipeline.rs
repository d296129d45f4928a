use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use orelab_core::{BoxedTransform, Classifier, Error, FittedClassifier, FittedRegressor};
use orelab_core::{FittedTransform, Labels, Prediction, Regressor, Result, Training, Transform};
use serde::{Deserialize, Serialize};

/// Transforms, in order, and then a regressor or a classifier, fitted and saved as one.
///
/// Each step learns from the training rows alone, so a cross-validated pipeline leaks nothing.
///
/// ```
/// use ndarray::array;
/// use orelab_core::{FittedRegressor, Regressor, Transform, encoding};
/// use orelab_learn::{Pipeline, RandomForest, StandardScaler};
///
/// let (x, y) = (array![[0.0], [10.0], [20.0], [30.0]], array![1.0, 1.0, 5.0, 5.0]);
/// let model = Pipeline::new([StandardScaler.boxed()], RandomForest::new()).boxed().fit(&x, &y)?;
/// let loaded: Box<dyn FittedRegressor> = encoding::from_bytes(&encoding::to_bytes(&model)?)?;
/// assert_eq!(loaded.predict(&x)?, model.predict(&x)?);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pipeline<E> {
    steps: Vec<BoxedTransform>,
    estimator: E,
}

/// A fitted [`Pipeline`]. `M` is a boxed regressor or classifier.
#[derive(Debug, Serialize, Deserialize)]
pub struct PipelineModel<M> {
    steps: Vec<Box<dyn FittedTransform>>,
    model: M,
}

impl<E> Pipeline<E> {
    /// Runs `steps` before `estimator`.
    pub fn new(steps: impl IntoIterator<Item = BoxedTransform>, estimator: E) -> Self {
        Self { steps: steps.into_iter().collect(), estimator }
    }

    fn train_with<'a, Y: Clone, M>(
        &self,
        training: &Training<'a, Y>,
        finish: impl FnOnce(&Training<'a, Y>) -> Result<M>,
    ) -> Result<PipelineModel<M>> {
        let (mut training, mut steps) = (training.clone(), Vec::new());
        for step in &self.steps {
            let fitted = step.train(&training.unlabelled())?;
            let transformed = fitted.transform(&training.features())?;
            training = training.with_features(transformed)?;
            steps.push(fitted);
        }
        Ok(PipelineModel { steps, model: finish(&training)? })
    }
}

impl<M> PipelineModel<M> {
    /// The fitted transforms, in order.
    pub fn steps(&self) -> &[Box<dyn FittedTransform>] {
        &self.steps
    }

    /// The model at the end.
    pub fn model(&self) -> &M {
        &self.model
    }

    fn transformed<'a>(&self, rows: ArrayView2<'a, f64>) -> Result<CowArray<'a, f64, Ix2>> {
        self.steps.iter().try_fold(rows.into(), |rows: CowArray<'a, f64, Ix2>, step| {
            step.transform(&rows).map(Into::into)
        })
    }

    fn input_count(&self, model_inputs: usize) -> usize {
        self.steps.first().map_or(model_inputs, |step| step.feature_count())
    }

    fn validate_steps(&self, model_inputs: usize) -> Result<()> {
        self.steps.iter().try_for_each(|step| step.validate())?;
        let inputs = self.steps.iter().map(|step| step.feature_count()).chain([model_inputs]);
        let joined = self.steps.iter().map(|step| step.output_count()).eq(inputs.skip(1));
        Error::require_intact(joined, "a step's output does not fit the next")
    }
}

impl<E: Regressor> Regressor for Pipeline<E> {
    type Model = PipelineModel<Box<dyn FittedRegressor>>;

    fn train(&self, training: &Training<'_>) -> Result<Self::Model> {
        self.train_with(training, |training| self.estimator.train(training).map(Into::into))
    }
}

#[typetag::serde(name = "pipeline")]
impl FittedRegressor for PipelineModel<Box<dyn FittedRegressor>> {
    fn feature_count(&self) -> usize {
        self.input_count(self.model.feature_count())
    }

    fn target_count(&self) -> usize {
        self.model.target_count()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.model.predict(&self.transformed(rows)?)
    }

    fn warnings(&self) -> Vec<String> {
        self.model.warnings()
    }

    fn validate(&self) -> Result<()> {
        self.model.validate()?;
        self.validate_steps(self.model.feature_count())
    }
}

impl<E: Classifier> Classifier for Pipeline<E> {
    type Model = PipelineModel<Box<dyn FittedClassifier>>;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<Self::Model> {
        self.train_with(training, |training| self.estimator.train(training).map(Into::into))
    }
}

#[typetag::serde(name = "pipeline")]
impl FittedClassifier for PipelineModel<Box<dyn FittedClassifier>> {
    fn feature_count(&self) -> usize {
        self.input_count(self.model.feature_count())
    }

    fn class_count(&self) -> usize {
        self.model.class_count()
    }

    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        Ok(self.model.classify(&self.transformed(rows)?)?.probabilities)
    }

    fn warnings(&self) -> Vec<String> {
        self.model.warnings()
    }

    fn validate(&self) -> Result<()> {
        self.model.validate()?;
        self.validate_steps(self.model.feature_count())
    }
}
