use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use ndarray::{ArrayRef, ArrayRef2, ArrayView2, Dimension};

use crate::rows::on_finite_rows;
use crate::{Prediction, Result, Training};

/// The parameters of a method that learns to predict numbers.
///
/// Whatever learns from data, scaling and variogram fitting included, happens inside
/// [`train`](Self::train). That is what keeps cross-validation honest.
///
/// # Writing one
///
/// ```
/// use orelab_core::ndarray::{Array2, ArrayView2, array};
/// use orelab_core::{FittedRegressor, Prediction, Regressor, Result, Training, typetag};
///
/// #[derive(Debug)]
/// struct Mean;
///
/// #[derive(Debug, serde::Serialize, serde::Deserialize)]
/// struct MeanModel { features: usize, mean: f64 }
///
/// impl Regressor for Mean {
///     type Model = MeanModel;
///
///     fn train(&self, training: &Training<'_>) -> Result<MeanModel> {
///         let mean = training.single_target()?.sum() / training.row_count() as f64;
///         Ok(MeanModel { features: training.features().ncols(), mean })
///     }
/// }
///
/// #[typetag::serde(name = "mean")]
/// impl FittedRegressor for MeanModel {
///     fn feature_count(&self) -> usize { self.features }
///
///     fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
///         Ok(Prediction::new(Array2::from_elem((rows.nrows(), 1), self.mean)))
///     }
/// }
///
/// for regressor in [Mean.boxed()] {
///     let model = regressor.fit(&array![[0.0], [1.0]], &array![2.0, 4.0])?;
///     assert_eq!(model.predict(&array![[9.0]])?.estimates()[0], 3.0);
/// }
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub trait Regressor: Debug + Send + Sync {
    /// What fitting gives: a [`FittedRegressor`], boxed or not.
    type Model: Into<Box<dyn FittedRegressor>>;

    /// Learns from checked samples, which may carry groups and a progress hook.
    ///
    /// # Errors
    /// A parameter out of range, data that the method cannot use, or cancellation.
    fn train(&self, training: &Training<'_>) -> Result<Self::Model>;

    /// Learns `targets`, a vector or a column per target, from `features`, a row per sample.
    ///
    /// # Errors
    /// Those of [`Training::new`] and of [`train`](Self::train).
    fn fit<D: Dimension>(
        &self,
        features: &ArrayRef2<f64>,
        targets: &ArrayRef<f64, D>,
    ) -> Result<Self::Model>
    where
        Self: Sized,
    {
        self.train(&Training::new(features, targets)?)
    }

    /// Hides the type, so that different regressors can stand in one list.
    fn boxed(self) -> BoxedRegressor
    where
        Self: Sized + 'static,
    {
        BoxedRegressor(Arc::new(Erased(self)))
    }
}

/// A fitted regression model.
///
/// A `Box<dyn FittedRegressor>` is saved as a kind name and the model's fields. Register a kind by
/// putting `#[typetag::serde(name = "...")]` on its `impl`; the name is then part of users' files.
#[typetag::serde]
pub trait FittedRegressor: Any + Debug + Send + Sync {
    /// The number of columns that the model reads.
    fn feature_count(&self) -> usize;

    /// The number of columns that it predicts.
    fn target_count(&self) -> usize {
        1
    }

    /// The method to implement; call [`predict`](Self::predict) instead. There is at least one
    /// row, and the rows are finite, row-major and of the right width.
    ///
    /// # Errors
    /// Only what stops the whole batch. One bad row gets a [`Status`](crate::Status).
    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction>;

    /// Predicts each row. One that holds NaN or an infinity gets
    /// [`Status::MissingInput`](crate::Status::MissingInput), and the rest go on.
    ///
    /// # Errors
    /// [`Error::ColumnCount`](crate::Error::ColumnCount) if the width is not the training data's.
    fn predict(&self, features: &ArrayRef2<f64>) -> Result<Prediction> {
        let (inputs, outputs) = (self.feature_count(), self.target_count());
        on_finite_rows(features, inputs, outputs, |rows| self.predict_checked(rows))
    }

    /// What a user should hear about the fit, such as a solver that ran out of iterations.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Checks a model that was just loaded, so that predicting can neither panic nor loop.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged) if its parts contradict each other.
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

impl dyn FittedRegressor {
    /// The model under its own type, for reading its parameters; `None` if it is of another.
    pub fn downcast_ref<M: FittedRegressor>(&self) -> Option<&M> {
        (self as &dyn Any).downcast_ref()
    }
}

impl<M: FittedRegressor> From<M> for Box<dyn FittedRegressor> {
    fn from(model: M) -> Self {
        Box::new(model)
    }
}

/// Any [`Regressor`], as a trait object that is cheap to clone. Made by [`Regressor::boxed`].
#[derive(Clone, Debug)]
pub struct BoxedRegressor(Arc<dyn Regressor<Model = Box<dyn FittedRegressor>>>);

impl Regressor for BoxedRegressor {
    type Model = Box<dyn FittedRegressor>;

    fn train(&self, training: &Training<'_>) -> Result<Self::Model> {
        self.0.train(training)
    }

    fn boxed(self) -> Self {
        self
    }
}

#[derive(Debug)]
struct Erased<R>(R);

impl<R: Regressor> Regressor for Erased<R> {
    type Model = Box<dyn FittedRegressor>;

    fn train(&self, training: &Training<'_>) -> Result<Self::Model> {
        self.0.train(training).map(Into::into)
    }
}
