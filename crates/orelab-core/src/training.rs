use std::borrow::Cow;

use ndarray::{Array2, ArrayRef, ArrayRef2, ArrayView1, ArrayView2, Axis, CowRepr};
use ndarray::{ArrayBase, Dimension, Ix2};

use crate::rows::all_finite;
use crate::{Error, Monitor, Result};

/// Classes are numbered from 0, and below this.
pub const MAX_CLASSES: usize = 4096;

/// `CowArray`, with its element type spelt out, which lets the lifetime shorten as a reference's does.
type Rows<'a> = ArrayBase<CowRepr<'a, f64>, Ix2, f64>;

/// What a regressor learns: a column of numbers per target.
#[derive(Clone, Debug)]
pub struct Targets<'a>(Rows<'a>);

/// What a classifier learns: a class number per sample.
#[derive(Clone, Debug)]
pub struct Labels<'a> {
    classes: Cow<'a, [usize]>,
    class_count: usize,
}

/// Samples to learn from, already checked: not empty, finite, of one length, and row-major.
///
/// `Y` is what is to be learnt: [`Targets`], [`Labels`], or `()` for a transform.
///
/// ```
/// use orelab_core::{Training, ndarray::array};
///
/// let (xyz, grade) = (array![[0.0, 0.0], [0.0, 1.0], [9.0, 0.0]], array![1.2, 1.4, 0.3]);
/// let training = Training::new(&xyz, &grade)?.with_groups(&[0, 0, 1])?;
/// let first_hole = training.select(&[0, 1])?;
/// assert_eq!(first_hole.single_target()?, array![1.2, 1.4]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Training<'a, Y = Targets<'a>> {
    features: Rows<'a>,
    answers: Y,
    groups: Option<Cow<'a, [usize]>>,
    monitor: Monitor<'a>,
}

impl<'a, Y> Training<'a, Y> {
    /// Says which samples belong together, as those of one drillhole do. An estimator that tunes
    /// itself then holds out whole groups.
    ///
    /// # Errors
    /// [`Error::RowCount`] unless there is one group number per sample.
    pub fn with_groups(self, groups: &'a [usize]) -> Result<Self> {
        Error::require_rows("groups", self.row_count(), groups.len())?;
        Ok(Self { groups: Some(Cow::Borrowed(groups)), ..self })
    }

    /// Reports the progress of fitting to `monitor`, which can also cancel it.
    pub fn with_monitor(self, monitor: Monitor<'a>) -> Self {
        Self { monitor, ..self }
    }

    /// The same samples under other features, as after a step of a pipeline.
    ///
    /// # Errors
    /// If the features are empty, not finite, or of another length.
    pub fn with_features(self, features: Array2<f64>) -> Result<Self> {
        Error::require_rows("features", self.row_count(), features.nrows())?;
        Ok(Self { features: checked("features", features.into())?, ..self })
    }

    /// A row per sample, in row-major order: `as_slice` succeeds on it.
    pub fn features(&self) -> ArrayView2<'_, f64> {
        self.features.view()
    }

    /// The number of samples.
    pub fn row_count(&self) -> usize {
        self.features.nrows()
    }

    /// Each sample's group, if groups were given.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// Where to report progress.
    pub fn monitor(&self) -> Monitor<'a> {
        self.monitor
    }

    /// The same samples with nothing to predict, as a transform takes them.
    pub fn unlabelled(&self) -> Training<'_, ()> {
        self.borrowed_with(())
    }

    fn borrowed_with<Z>(&self, answers: Z) -> Training<'_, Z> {
        let groups = self.groups().map(Cow::Borrowed);
        Training { features: self.features().into(), answers, groups, monitor: self.monitor }
    }

    fn from_parts(features: &'a ArrayRef2<f64>, answers: Y) -> Result<Self> {
        let features = checked("features", features.view().into())?;
        Ok(Self { features, answers, groups: None, monitor: Monitor::default() })
    }

    fn select_with(&self, rows: &[usize], answers: impl FnOnce(&Y) -> Y) -> Result<Self> {
        let last = rows.iter().max().ok_or(Error::Empty { what: "selected rows" })?;
        Error::require(
            *last < self.row_count(),
            "row",
            last,
            format_args!("below {}", self.row_count()),
        )?;
        Ok(Self {
            features: select_rows(&self.features, rows),
            answers: answers(&self.answers),
            groups: self.groups().map(|groups| rows.iter().map(|&row| groups[row]).collect()),
            monitor: Monitor::default(),
        })
    }
}

impl<'a> Training<'a, ()> {
    /// Samples for a transform.
    ///
    /// # Errors
    /// [`Error::Empty`] or [`Error::NotFinite`].
    pub fn from_features(features: &'a ArrayRef2<f64>) -> Result<Self> {
        Self::from_parts(features, ())
    }
}

impl<'a> Training<'a> {
    /// Samples for a regressor. `targets` is a vector, or has a column per target.
    ///
    /// # Errors
    /// [`Error::Empty`], [`Error::NotFinite`] or [`Error::RowCount`].
    pub fn new<D: Dimension>(
        features: &'a ArrayRef2<f64>,
        targets: &'a ArrayRef<f64, D>,
    ) -> Result<Self> {
        let mut columns = targets.view().into_dyn();
        if columns.ndim() == 1 {
            columns.insert_axis_inplace(Axis(1));
        }
        Error::require(columns.ndim() == 2, "the targets' axis count", targets.ndim(), "1 or 2")?;
        let columns = columns.into_dimensionality::<Ix2>().map_err(Error::other)?;
        Error::require_rows("targets", features.nrows(), columns.nrows())?;
        Self::from_parts(features, Targets(checked("targets", columns.into())?))
    }

    /// A row per sample and a column per target, in row-major order.
    pub fn targets(&self) -> ArrayView2<'_, f64> {
        self.answers.0.view()
    }

    /// The target, for estimators that take only one.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] if there are several.
    pub fn single_target(&self) -> Result<ArrayView1<'_, f64>> {
        Error::require_columns("targets", 1, self.answers.0.ncols())?;
        Ok(self.answers.0.column(0))
    }

    /// The same samples with other targets, such as residuals or scaled values.
    ///
    /// # Errors
    /// If the targets are empty, not finite, or of another length.
    pub fn with_targets(&self, targets: Array2<f64>) -> Result<Training<'_>> {
        Error::require_rows("targets", self.row_count(), targets.nrows())?;
        Ok(self.borrowed_with(Targets(checked("targets", targets.into())?)))
    }

    /// Copies `rows`, which may repeat, with their groups. The copy reports no progress: the loop
    /// over folds or bags does.
    ///
    /// # Errors
    /// If `rows` is empty or names a row that is not there.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        self.select_with(rows, |targets| Targets(select_rows(&targets.0, rows)))
    }
}

impl<'a> Training<'a, Labels<'a>> {
    /// Samples for a classifier. Classes are numbered from 0.
    ///
    /// # Errors
    /// As [`Training::new`]; [`Error::SingleClass`]; or a class of [`MAX_CLASSES`] or more.
    pub fn labelled(features: &'a ArrayRef2<f64>, classes: &'a [usize]) -> Result<Self> {
        Error::require_rows("labels", features.nrows(), classes.len())?;
        let highest = classes.iter().copied().max().unwrap_or(0);
        let limit = format_args!("below {MAX_CLASSES}");
        Error::require(highest < MAX_CLASSES, "a class number", highest, limit)?;
        let labels = Labels { classes: classes.into(), class_count: highest + 1 };
        Self::from_parts(features, labels)?.with_two_classes()
    }

    /// Each sample's class.
    pub fn classes(&self) -> &[usize] {
        &self.answers.classes
    }

    /// One more than the highest class. A selection keeps the count, even if it lacks a class.
    pub fn class_count(&self) -> usize {
        self.answers.class_count
    }

    /// Copies `rows`, which may repeat, with their groups. The copy reports no progress.
    ///
    /// # Errors
    /// If `rows` is empty, names a row that is not there, or holds a single class.
    pub fn select_labelled(&self, rows: &[usize]) -> Result<Self> {
        let labels = |all: &Labels<'a>| Labels {
            classes: rows.iter().map(|&row| all.classes[row]).collect(),
            class_count: all.class_count,
        };
        self.select_with(rows, labels)?.with_two_classes()
    }

    fn with_two_classes(self) -> Result<Self> {
        let class = self.classes()[0];
        let varied = self.classes().iter().any(|&other| other != class);
        if varied { Ok(self) } else { Err(Error::SingleClass { class }) }
    }
}

fn select_rows<'a>(values: &ArrayRef2<f64>, rows: &[usize]) -> Rows<'a> {
    let mut selected = Array2::zeros((rows.len(), values.ncols()));
    selected.outer_iter_mut().zip(rows).for_each(|(mut to, &row)| to.assign(&values.row(row)));
    selected.into()
}

fn checked<'a>(what: &'static str, values: Rows<'a>) -> Result<Rows<'a>> {
    if values.is_empty() {
        return Err(Error::Empty { what });
    }
    if !all_finite(&values)
        && let Some(((row, column), &value)) = values.indexed_iter().find(|(_, v)| !v.is_finite())
    {
        return Err(Error::NotFinite { what, row, column, value });
    }
    Ok(if values.is_standard_layout() {
        values
    } else {
        values.as_standard_layout().into_owned().into()
    })
}
