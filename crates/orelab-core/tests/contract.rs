//! What the traits promise to every estimator, and that the conformance suite can fail.

use std::sync::atomic::{AtomicUsize, Ordering};

use orelab_core::conformance::check_regressor;
use orelab_core::ndarray::{Array2, ArrayView2, Axis, array};
use orelab_core::{Classification, Error, FittedRegressor, Prediction, Regressor, Result};
use orelab_core::{Status, Training};

/// Predicts a multiple of the first feature, with one fault of choice.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum Fault {
    None,
    Unseeded,
    ForgetsWhenSaved,
    LooksAtTheBatch,
    PanicsOnOneRow,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct Line {
    fault: Fault,
    features: usize,
    slope: f64,
    #[serde(skip)]
    offset: f64,
}

impl Regressor for Fault {
    type Model = Line;

    fn train(&self, training: &Training<'_>) -> Result<Line> {
        static FITS: AtomicUsize = AtomicUsize::new(0);
        assert!(*self != Fault::PanicsOnOneRow || training.row_count() > 1);
        let drift = if *self == Fault::Unseeded { FITS.fetch_add(1, Ordering::Relaxed) } else { 0 };
        let offset = f64::from(*self == Fault::ForgetsWhenSaved);
        let features = training.features().ncols();
        Ok(Line { fault: *self, features, slope: 2.0 + drift as f64, offset })
    }
}

#[typetag::serde]
impl FittedRegressor for Line {
    fn feature_count(&self) -> usize {
        self.features
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let leak = if self.fault == Fault::LooksAtTheBatch { rows[[0, 0]] } else { 0.0 };
        let values = rows.column(0).mapv(|x| self.slope * x + self.offset + leak);
        Ok(Prediction::new(values.insert_axis(Axis(1))))
    }
}

#[test]
fn the_suite_passes_a_sound_estimator_and_names_each_fault() {
    check_regressor(&Fault::None).unwrap();
    check_regressor(&Fault::None.boxed()).unwrap();
    for (fault, check) in [
        (Fault::Unseeded, "repeat fits"),
        (Fault::ForgetsWhenSaved, "save and load"),
        (Fault::LooksAtTheBatch, "single rows"),
        (Fault::PanicsOnOneRow, "degenerate data"),
    ] {
        let failures = check_regressor(&fault).unwrap_err();
        assert!(failures.0.iter().any(|failure| failure.0 == check), "{fault:?}: {failures}");
    }
}

#[test]
fn a_bad_row_gets_a_status_and_the_rest_go_on() {
    let model = Fault::None.fit(&array![[0.0]], &array![0.0]).unwrap();
    let prediction = model.predict(&array![[f64::NAN], [3.0], [f64::MAX]]).unwrap();
    assert_eq!(prediction.statuses, [Status::MissingInput, Status::Ok, Status::Overflow]);
    assert_eq!((prediction.estimates()[1], prediction.unestimated()), (6.0, 2));
}

#[test]
fn a_boxed_model_gives_back_its_own_type() {
    let model = Fault::None.boxed().fit(&array![[0.0]], &array![0.0]).unwrap();
    assert_eq!(model.downcast_ref::<Line>().unwrap().slope, 2.0);
}

#[test]
fn bad_training_data_is_named_by_row_and_column() {
    let x = array![[0.0, 1.0], [2.0, f64::NAN]];
    let error = Training::new(&x, &array![1.0, 2.0]).map(drop).unwrap_err();
    assert!(matches!(error, Error::NotFinite { row: 1, column: 1, .. }));
    let error = Training::new(&x, &array![1.0]).map(drop).unwrap_err();
    assert!(matches!(error, Error::RowCount { expected: 2, found: 1, .. }));
    let error = Training::labelled(&Array2::zeros((2, 1)), &[3, 3]).map(drop).unwrap_err();
    assert!(matches!(error, Error::SingleClass { class: 3 }));
}

#[test]
fn a_tied_vote_goes_to_the_lowest_class() {
    let votes = Prediction::new(array![[0.0, 0.5, 0.5], [0.2, 0.3, 0.5]]);
    assert_eq!(Classification::from(votes).classes, [Some(1), Some(2)]);
}
