use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use ndarray::{Array2, ArrayRef2, ArrayView2};

use crate::rows::on_finite_rows;
use crate::{Classification, Labels, Prediction, Result, Training};

/// The parameters of a method that learns to predict classes, numbered from 0.
///
/// One is written as a [`Regressor`](crate::Regressor) is.
pub trait Classifier: Debug + Send + Sync {
    /// What fitting gives: a [`FittedClassifier`], boxed or not.
    type Model: Into<Box<dyn FittedClassifier>>;

    /// Learns from checked samples, which may carry groups and a progress hook.
    ///
    /// # Errors
    /// A parameter out of range, data that the method cannot use, or cancellation.
    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<Self::Model>;

    /// Learns `classes` from `features`, a row per sample.
    ///
    /// # Errors
    /// Those of [`Training::labelled`] and of [`train`](Self::train).
    fn fit(&self, features: &ArrayRef2<f64>, classes: &[usize]) -> Result<Self::Model> {
        self.train(&Training::labelled(features, classes)?)
    }

    /// Hides the type, so that different classifiers can stand in one list.
    fn boxed(self) -> BoxedClassifier
    where
        Self: Sized + 'static,
    {
        BoxedClassifier(Arc::new(Erased(self)))
    }
}

/// A fitted classifier, registered and saved as a [`FittedRegressor`](crate::FittedRegressor) is.
#[typetag::serde]
pub trait FittedClassifier: Any + Debug + Send + Sync {
    /// The number of columns that the model reads.
    fn feature_count(&self) -> usize;

    /// One more than the highest class that it can predict.
    fn class_count(&self) -> usize;

    /// The method to implement; call [`classify`](Self::classify) instead. It gives each row a
    /// probability, or a share of the vote, for each class. There is at least one row, and the
    /// rows are finite, row-major and of the right width.
    ///
    /// # Errors
    /// Only what stops the whole batch.
    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>>;

    /// Classifies each row; a tie goes to the lowest class. A row that holds NaN or an infinity
    /// gets [`Status::MissingInput`](crate::Status::MissingInput), and the rest go on.
    ///
    /// # Errors
    /// [`Error::ColumnCount`](crate::Error::ColumnCount) if the width is not the training data's.
    fn classify(&self, features: &ArrayRef2<f64>) -> Result<Classification> {
        on_finite_rows(features, self.feature_count(), self.class_count(), |rows| {
            self.probabilities_checked(rows).map(Prediction::new)
        })
        .map(Classification::from)
    }

    /// What a user should hear about the fit, such as a solver that ran out of iterations.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Checks a model that was just loaded, so that classifying can neither panic nor loop.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged) if its parts contradict each other.
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

impl dyn FittedClassifier {
    /// The model under its own type, for reading its parameters; `None` if it is of another.
    pub fn downcast_ref<M: FittedClassifier>(&self) -> Option<&M> {
        (self as &dyn Any).downcast_ref()
    }
}

impl<M: FittedClassifier> From<M> for Box<dyn FittedClassifier> {
    fn from(model: M) -> Self {
        Box::new(model)
    }
}

/// Any [`Classifier`], as a trait object that is cheap to clone. Made by [`Classifier::boxed`].
#[derive(Clone, Debug)]
pub struct BoxedClassifier(Arc<dyn Classifier<Model = Box<dyn FittedClassifier>>>);

impl Classifier for BoxedClassifier {
    type Model = Box<dyn FittedClassifier>;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<Self::Model> {
        self.0.train(training)
    }

    fn boxed(self) -> Self {
        self
    }
}

#[derive(Debug)]
struct Erased<C>(C);

impl<C: Classifier> Classifier for Erased<C> {
    type Model = Box<dyn FittedClassifier>;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<Self::Model> {
        self.0.train(training).map(Into::into)
    }
}
