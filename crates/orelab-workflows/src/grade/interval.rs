//! A 90% interval for any model, from the errors that it made on held-out samples.

use ndarray::{Array2, ArrayView1, ArrayView2};
use orelab_core::{Error, FittedRegressor, Prediction, Result};
use orelab_numeric::order::{quantile, sorted};
use serde::{Deserialize, Serialize};

const COVERAGE: f64 = 0.9;
/// The share of a band's errors cut from each end is tried in these steps.
const TAIL_STEP: f64 = 0.0025;
const TAIL_STEPS: u32 = 60;
const ERRORS_PER_BAND: usize = 300;
const MAX_BANDS: usize = 10;

/// How far samples lie below and above an estimate, band by band of the estimate, since errors in
/// rich and in lean ground differ in both size and direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ErrorBands {
    bands: Vec<Band>,
    /// The least and the greatest sample.
    limits: [f64; 2],
    /// Whether estimates are kept within those.
    is_bounded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Band {
    estimate: f64,
    offsets: [f64; 2],
}

impl ErrorBands {
    pub fn new(
        observed: ArrayView1<'_, f64>,
        estimates: ArrayView1<'_, f64>,
        is_bounded: bool,
    ) -> Result<Self> {
        let widen = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
        let limits = observed.fold([f64::INFINITY, f64::NEG_INFINITY], widen);
        Self::within(limits, observed, estimates, is_bounded)
    }

    /// With these limits in place of the samples' range.
    pub fn within(
        limits: [f64; 2],
        observed: ArrayView1<'_, f64>,
        estimates: ArrayView1<'_, f64>,
        is_bounded: bool,
    ) -> Result<Self> {
        let bare = Self { bands: Vec::new(), limits, is_bounded };
        let estimates = estimates.mapv(|estimate| bare.estimate(estimate));
        let errors =
            estimates.iter().zip(observed).map(|(&estimate, at)| (estimate, at - estimate));
        let mut errors: Vec<(f64, f64)> = errors.filter(|(_, error)| error.is_finite()).collect();
        if errors.is_empty() {
            return Err(Error::other("no held-out sample was estimated, so there is no interval"));
        }
        errors.sort_by(|a, b| a.0.total_cmp(&b.0));
        let count = (errors.len() / ERRORS_PER_BAND).clamp(1, MAX_BANDS);
        let group = |members: &[(f64, f64)]| {
            (members[members.len() / 2].0, sorted(members.iter().map(|member| member.1)))
        };
        let groups: Vec<_> = errors.chunks(errors.len().div_ceil(count)).map(group).collect();
        let cut_at = |step: u32| {
            let level = TAIL_STEP * f64::from(step);
            let band = |(estimate, ascending): &(f64, Vec<f64>)| Band {
                estimate: *estimate,
                offsets: [level, 1.0 - level].map(|level| quantile(ascending, level)),
            };
            Self { bands: groups.iter().map(band).collect(), ..bare }
        };
        // Tails of 5% would hold too many wherever a band reaches past the samples' range. Each
        // fitted end flatters the count by about one sample.
        let needed = COVERAGE * errors.len() as f64 + (2 * groups.len()) as f64;
        let holds_enough = |bands: &Self| {
            let inside = estimates.iter().zip(observed).filter(|&(&estimate, value)| {
                let [lower, upper] = bands.around(estimate);
                (lower..=upper).contains(value)
            });
            inside.count() as f64 >= needed
        };
        let narrowest = (1..=TAIL_STEPS).map(cut_at).take_while(holds_enough).last();
        Ok(narrowest.unwrap_or_else(|| cut_at(0)))
    }

    /// What is reported when the model says `value`.
    pub fn estimate(&self, value: f64) -> f64 {
        if self.is_bounded { self.within_samples(value) } else { value }
    }

    /// The nearest value in the samples' range. NaN stays NaN.
    fn within_samples(&self, value: f64) -> f64 {
        if value.is_nan() { value } else { value.max(self.limits[0]).min(self.limits[1]) }
    }

    /// The interval, which holds the estimate and otherwise keeps within the samples' range.
    pub fn around(&self, estimate: f64) -> [f64; 2] {
        let next = self.bands.partition_point(|band| band.estimate < estimate);
        let above = self.bands.get(next).or(self.bands.last());
        let Some(above) = above.filter(|_| !estimate.is_nan()) else { return [f64::NAN; 2] };
        let below = &self.bands[next.saturating_sub(1)];
        let span = above.estimate - below.estimate;
        let share = if span > 0.0 { (estimate - below.estimate) / span } else { 0.0 };
        let [low, high] = [0, 1]
            .map(|end| estimate + (1.0 - share) * below.offsets[end] + share * above.offsets[end]);
        [self.within_samples(low).min(estimate), self.within_samples(high).max(estimate)]
    }
}

/// A fitted [`Contender`](super::Contender). It predicts three columns: the estimate, then the lower
/// and upper ends of an interval that holds nine new samples in ten.
#[derive(Debug, Serialize, Deserialize)]
pub struct IntervalModel {
    pub(super) model: Box<dyn FittedRegressor>,
    pub(super) errors: ErrorBands,
    pub(super) choice: String,
}

impl IntervalModel {
    /// The columns after the estimate.
    pub const COLUMNS: [&str; 2] = ["lower", "upper"];

    /// The model behind the estimate, before that is kept within the samples' range.
    pub fn model(&self) -> &dyn FittedRegressor {
        &*self.model
    }

    /// What tuning chose, in words. Empty if there was no choice.
    pub fn choice(&self) -> &str {
        &self.choice
    }
}

#[typetag::serde(name = "with_interval")]
impl FittedRegressor for IntervalModel {
    fn feature_count(&self) -> usize {
        self.model.feature_count()
    }

    fn target_count(&self) -> usize {
        1 + Self::COLUMNS.len()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let mut prediction = self.model.predict(&rows)?;
        let with_ends = |&value: &f64| {
            let estimate = self.errors.estimate(value);
            let [lower, upper] = self.errors.around(estimate);
            [estimate, lower, upper]
        };
        let values: Vec<[f64; 3]> = prediction.estimates().iter().map(with_ends).collect();
        prediction.values = Array2::from(values);
        // Only the estimate has an error.
        prediction.variances = prediction.variances.map(|variances| {
            let padded = variances.column(0).into_iter().map(|&it| [it, 0.0 * it, 0.0 * it]);
            Array2::from(padded.collect::<Vec<_>>())
        });
        Ok(prediction)
    }

    fn warnings(&self) -> Vec<String> {
        self.model.warnings()
    }

    fn validate(&self) -> Result<()> {
        self.model.validate()?;
        Error::require_intact(self.model.target_count() == 1, "it has several targets")
    }
}
