//! One suite of checks that any estimator, ours or yours, can be run through.
//!
//! | Check | Requirement |
//! |---|---|
//! | `fits` | Ordinary data fit, validate, and give every row a finite answer |
//! | `repeat fits` | A second fit gives identical answers |
//! | `threads` | So do fits on one thread and on two |
//! | `memory layout` | So do column-major inputs |
//! | `save and load` | So does the model after a round trip through bytes |
//! | `row order`, `single rows` | A row's answer does not depend on its batch, to 1e-9 |
//! | `wrong width` | An error |
//! | `no rows` | An empty answer |
//! | `missing input` | NaN and infinite rows get NaN, and the others are unchanged |
//! | `huge input` | Values near the largest `f64` do not panic, in fitting or predicting |
//! | `bad training data` | Empty, NaN or infinite training data give an error |
//! | `degenerate data` | One row, one column, constant columns, identical rows and a constant target each give an error or a model that works |
//! | `damaged bytes` | A model with altered bytes is refused, or predicts without a panic |
//!
//! The data are simulated: 60 samples of three features, which can also be read as x, y and z.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ndarray::{Array1, Array2, ArrayRef2, Axis, ShapeBuilder, concatenate, s};
use rand::RngExt;

use crate::encoding::{from_bytes, to_bytes};
use crate::random::stream;
use crate::{Classifier, FittedClassifier, FittedRegressor, FittedTransform};
use crate::{Error, Regressor, Result, Transform};

/// The checks that an estimator failed.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct Failures(
    /// Each failed check's name, and what went wrong.
    pub Vec<(&'static str, String)>,
);

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(check, reason)| writeln!(f, "{check}: {reason}"))
    }
}

// `unwrap` in a test prints this, so it should read as the message does.
impl fmt::Debug for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

/// Runs a regressor through [the suite](self). Variances, if it has them, are compared too.
///
/// # Errors
/// Every check that failed.
pub fn check_regressor(regressor: &impl Regressor) -> Result<(), Failures> {
    check(&|x, y| Ok(Model::Regressor(regressor.fit(x, y)?.into())))
}

/// Runs a classifier through [the suite](self), on three classes.
///
/// # Errors
/// Every check that failed.
pub fn check_classifier(classifier: &impl Classifier) -> Result<(), Failures> {
    check(&|x, y| {
        let classes: Vec<_> =
            y.iter().map(|&y| usize::from(y > 1.3) + usize::from(y > 1.9)).collect();
        Ok(Model::Classifier(classifier.fit(x, &classes)?.into()))
    })
}

/// Runs a transform through [the suite](self).
///
/// # Errors
/// Every check that failed.
pub fn check_transform(transform: &impl Transform) -> Result<(), Failures> {
    check(&|x, _| Ok(Model::Transform(transform.fit(x)?.into())))
}

/// A fitted estimator of any family, so that each check is written once.
#[derive(serde::Serialize, serde::Deserialize)]
enum Model {
    Regressor(Box<dyn FittedRegressor>),
    Classifier(Box<dyn FittedClassifier>),
    Transform(Box<dyn FittedTransform>),
}

impl Model {
    fn answers(&self, x: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        match self {
            Self::Regressor(model) => {
                let prediction = model.predict(x)?;
                let parts = std::iter::once(&prediction.values).chain(&prediction.variances);
                concatenate(Axis(1), &parts.map(|part| part.view()).collect::<Vec<_>>())
                    .map_err(Error::other)
            }
            Self::Classifier(model) => Ok(model.classify(x)?.probabilities),
            Self::Transform(model) => model.transform(x),
        }
    }

    fn validated(self) -> Result<Self> {
        match &self {
            Self::Regressor(model) => model.validate(),
            Self::Classifier(model) => model.validate(),
            Self::Transform(model) => model.validate(),
        }
        .map(|()| self)
    }
}

type Fit<'a> = &'a (dyn Fn(&Array2<f64>, &Array1<f64>) -> Result<Model> + Sync);

/// An estimator fitted on the ordinary data, and its answers at some other rows.
struct Case<'a> {
    fit: Fit<'a>,
    x: Array2<f64>,
    y: Array1<f64>,
    queries: Array2<f64>,
    model: Model,
    expected: Array2<f64>,
}

type Check = fn(&Case<'_>) -> Result<()>;

const CHECKS: [(&str, Check); 13] = [
    ("repeat fits", |case| case.refit(&case.x)),
    ("threads", threads),
    ("memory layout", memory_layout),
    ("save and load", save_and_load),
    ("row order", row_order),
    ("single rows", single_rows),
    ("wrong width", wrong_width),
    ("no rows", no_rows),
    ("missing input", missing_input),
    ("huge input", huge_input),
    ("bad training data", bad_training_data),
    ("degenerate data", degenerate_data),
    ("damaged bytes", damaged_bytes),
];

/// Matrix products may round differently in batches of different sizes.
const BATCH_TOLERANCE: f64 = 1e-9;

fn check(fit: Fit<'_>) -> Result<(), Failures> {
    let case = caught(|| Case::new(fit)).map_err(|reason| Failures(vec![("fits", reason)]))?;
    let failure = |&(name, check): &(_, Check)| Some((name, caught(|| check(&case)).err()?));
    let failures: Vec<_> = CHECKS.iter().filter_map(failure).collect();
    if failures.is_empty() { Ok(()) } else { Err(Failures(failures)) }
}

fn caught<T>(run: impl FnOnce() -> Result<T>) -> Result<T, String> {
    let outcome = catch_unwind(AssertUnwindSafe(run)).map_err(|_| "it panicked".to_owned())?;
    outcome.map_err(|error| error.to_string())
}

fn ensure(holds: bool, complaint: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::other(complaint.into())) }
}

fn ensure_close(found: &ArrayRef2<f64>, expected: &ArrayRef2<f64>, tolerance: f64) -> Result<()> {
    ensure(found.dim() == expected.dim(), "the answers have another shape")?;
    found.iter().zip(expected).try_for_each(|(a, b)| {
        ensure(
            (a - b).abs() <= tolerance * b.abs().max(1.0),
            format!("an answer of {b} became {a}"),
        )
    })
}

impl<'a> Case<'a> {
    fn new(fit: Fit<'a>) -> Result<Self> {
        let mut random = stream(0, 0);
        let mut uniform = |rows| Array2::from_shape_simple_fn((rows, 3), || random.random::<f64>());
        let (x, queries, noise) = (uniform(60), uniform(21), uniform(60));
        let y = x.map_axis(Axis(1), |p| (3.0 * p[0]).sin() + p[1] + p[2]) + 0.1 * &noise.column(0);
        let model = fit(&x, &y)?.validated()?;
        let expected = model.answers(&queries)?;
        ensure(expected.iter().all(|value| value.is_finite()), "an ordinary row got no answer")?;
        Ok(Self { fit, x, y, queries, model, expected })
    }

    fn refit(&self, x: &Array2<f64>) -> Result<()> {
        ensure_close(&(self.fit)(x, &self.y)?.answers(&self.queries)?, &self.expected, 0.0)
    }
}

fn threads(case: &Case<'_>) -> Result<()> {
    [1, 2].into_iter().try_for_each(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(Error::other)?.install(|| case.refit(&case.x))
    })
}

fn memory_layout(case: &Case<'_>) -> Result<()> {
    let column_major = |a: &Array2<f64>| Array2::from_shape_fn(a.dim().f(), |index| a[index]);
    case.refit(&column_major(&case.x))?;
    ensure_close(&case.model.answers(&column_major(&case.queries))?, &case.expected, 0.0)
}

fn save_and_load(case: &Case<'_>) -> Result<()> {
    let loaded = from_bytes::<Model>(&to_bytes(&case.model)?)?.validated()?;
    ensure_close(&loaded.answers(&case.queries)?, &case.expected, 0.0)
}

fn row_order(case: &Case<'_>) -> Result<()> {
    let reversed = case.model.answers(&case.queries.slice(s![..;-1, ..]))?;
    ensure_close(&reversed, &case.expected.slice(s![..;-1, ..]), BATCH_TOLERANCE)
}

fn single_rows(case: &Case<'_>) -> Result<()> {
    (0..case.queries.nrows()).try_for_each(|row| {
        let only = s![row..=row, ..];
        let alone = case.model.answers(&case.queries.slice(only))?;
        ensure_close(&alone, &case.expected.slice(only), BATCH_TOLERANCE)
    })
}

fn wrong_width(case: &Case<'_>) -> Result<()> {
    [0, 2, 4].into_iter().try_for_each(|width| {
        let refused = case.model.answers(&Array2::zeros((2, width))).is_err();
        ensure(refused, format!("{width} columns were taken for 3"))
    })
}

fn no_rows(case: &Case<'_>) -> Result<()> {
    ensure(case.model.answers(&Array2::zeros((0, 3)))?.is_empty(), "no rows got an answer")
}

fn missing_input(case: &Case<'_>) -> Result<()> {
    let mut queries = case.queries.clone();
    (queries[[0, 1]], queries[[1, 2]]) = (f64::NAN, f64::INFINITY);
    let answers = case.model.answers(&queries)?;
    let (missing, others) = answers.view().split_at(Axis(0), 2);
    ensure(missing.iter().all(|value| value.is_nan()), "a row that is not finite got an answer")?;
    ensure_close(&others, &case.expected.slice(s![2.., ..]), BATCH_TOLERANCE)
}

fn huge_input(case: &Case<'_>) -> Result<()> {
    let huge = |rows: &Array2<f64>| rows.mapv(|value| (2.0 * value - 1.0) * f64::MAX);
    case.model.answers(&huge(&case.queries))?;
    for (x, y) in [(&huge(&case.x), &case.y), (&case.x, &(&case.y * 1e307))] {
        (case.fit)(x, y).map_or(Ok(()), |model| model.answers(&case.queries).map(drop))?;
    }
    Ok(())
}

fn bad_training_data(case: &Case<'_>) -> Result<()> {
    let empty = (case.fit)(&Array2::zeros((0, 3)), &Array1::zeros(0));
    ensure(empty.is_err(), "no samples gave a model")?;
    [f64::NAN, f64::INFINITY].into_iter().try_for_each(|value| {
        let mut x = case.x.clone();
        x[[7, 1]] = value;
        ensure((case.fit)(&x, &case.y).is_err(), format!("{value} in the features gave a model"))
    })
}

fn degenerate_data(case: &Case<'_>) -> Result<()> {
    let Case { x, y, .. } = case;
    let mut constant_column = x.clone();
    constant_column.column_mut(1).fill(0.3);
    let cases = [
        ("one row", x.slice(s![..1, ..]).to_owned(), y.slice(s![..1]).to_owned()),
        ("one column", x.slice(s![.., ..1]).to_owned(), y.clone()),
        ("a constant column", constant_column, y.clone()),
        ("identical rows", Array2::from_elem(x.dim(), 0.3), y.clone()),
        ("a constant target", x.clone(), Array1::from_elem(y.len(), 0.3)),
    ];
    cases.iter().try_for_each(|(name, x, y)| {
        let Ok(model) = (case.fit)(x, y) else { return Ok(()) };
        let finite = model.validated()?.answers(x)?.iter().all(|value| value.is_finite());
        ensure(finite, format!("{name} gave a model that cannot predict its own samples"))
    })
}

fn damaged_bytes(case: &Case<'_>) -> Result<()> {
    let bytes = to_bytes(&case.model)?;
    let mut random = stream(0, 1);
    for _ in 0..200 {
        let mut damaged = bytes.clone();
        // Counts and shapes are small integers, so those are the bytes to alter, and to write.
        let start = random.random_range(0..bytes.len());
        let at = (start..bytes.len()).find(|&at| bytes[at] < 0x20).unwrap_or(start);
        damaged[at] = random.random_range(0..0x80) >> random.random_range(0..7);
        // Being refused is as good as predicting: only a panic fails this check.
        let _ = from_bytes::<Model>(&damaged)
            .and_then(Model::validated)
            .and_then(|model| model.answers(&case.queries));
    }
    Ok(())
}
