use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use ndarray::{Array2, ArrayRef2, ArrayView2};

use crate::rows::on_finite_rows;
use crate::{Prediction, Result, Training};

/// The parameters of a step that learns to turn rows into other rows, such as scaling or PCA.
///
/// One is written as a [`Regressor`](crate::Regressor) is.
pub trait Transform: Debug + Send + Sync {
    /// What fitting gives: a [`FittedTransform`], boxed or not.
    type Model: Into<Box<dyn FittedTransform>>;

    /// Learns from checked samples.
    ///
    /// # Errors
    /// A parameter out of range, data that the method cannot use, or cancellation.
    fn train(&self, training: &Training<'_, ()>) -> Result<Self::Model>;

    /// Learns from `features`, a row per sample.
    ///
    /// # Errors
    /// Those of [`Training::from_features`] and of [`train`](Self::train).
    fn fit(&self, features: &ArrayRef2<f64>) -> Result<Self::Model> {
        self.train(&Training::from_features(features)?)
    }

    /// Hides the type, so that different steps can stand in one list.
    fn boxed(self) -> BoxedTransform
    where
        Self: Sized + 'static,
    {
        BoxedTransform(Arc::new(Erased(self)))
    }
}

/// A fitted transform, registered and saved as a [`FittedRegressor`](crate::FittedRegressor) is.
#[typetag::serde]
pub trait FittedTransform: Any + Debug + Send + Sync {
    /// The number of columns that the step reads.
    fn feature_count(&self) -> usize;

    /// The number of columns that it writes.
    fn output_count(&self) -> usize {
        self.feature_count()
    }

    /// The method to implement; call [`transform`](Self::transform) instead. There is at least one
    /// row, and the rows are finite, row-major and of the right width.
    ///
    /// # Errors
    /// Only what stops the whole batch. One bad row becomes NaN.
    fn transform_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>>;

    /// Transforms each row. One that holds NaN or an infinity becomes all NaN, and the rest go on.
    ///
    /// # Errors
    /// [`Error::ColumnCount`](crate::Error::ColumnCount) if the width is not the training data's.
    fn transform(&self, features: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        on_finite_rows(features, self.feature_count(), self.output_count(), |rows| {
            self.transform_checked(rows).map(Prediction::new)
        })
        .map(|rows| rows.values)
    }

    /// Checks a step that was just loaded, so that transforming can neither panic nor loop.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged) if its parts contradict each other.
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

impl dyn FittedTransform {
    /// The model under its own type, for reading its parameters; `None` if it is of another.
    pub fn downcast_ref<M: FittedTransform>(&self) -> Option<&M> {
        (self as &dyn Any).downcast_ref()
    }
}

impl<M: FittedTransform> From<M> for Box<dyn FittedTransform> {
    fn from(model: M) -> Self {
        Box::new(model)
    }
}

/// Any [`Transform`], as a trait object that is cheap to clone. Made by [`Transform::boxed`].
#[derive(Clone, Debug)]
pub struct BoxedTransform(Arc<dyn Transform<Model = Box<dyn FittedTransform>>>);

impl Transform for BoxedTransform {
    type Model = Box<dyn FittedTransform>;

    fn train(&self, training: &Training<'_, ()>) -> Result<Self::Model> {
        self.0.train(training)
    }

    fn boxed(self) -> Self {
        self
    }
}

#[derive(Debug)]
struct Erased<T>(T);

impl<T: Transform> Transform for Erased<T> {
    type Model = Box<dyn FittedTransform>;

    fn train(&self, training: &Training<'_, ()>) -> Result<Self::Model> {
        self.0.train(training).map(Into::into)
    }
}
