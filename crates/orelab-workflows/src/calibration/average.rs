//! A weighted mean of regressors, each on its own view, and its interval.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2, ArrayRef2, ArrayView1};
use orelab_core::{Error, FittedRegressor, Result};
use orelab_numeric::linalg::gram;
use serde::{Deserialize, Serialize};

use super::Learner;
use super::view::View;
use crate::grade::ErrorBands;

/// Draws in a greedy average, so that weights are multiples of 4%.
const PICKS: usize = 25;

/// The scale on which a target is modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Warp {
    Plain,
    /// The square root, which tames the long tail of a grade.
    Root,
}

impl Warp {
    /// Those that suit these values.
    pub fn candidates(values: ArrayView1<'_, f64>) -> &'static [Self] {
        if values.iter().all(|&it| it >= 0.0) { &[Self::Plain, Self::Root] } else { &[Self::Plain] }
    }

    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::Plain => value,
            Self::Root => value.abs().sqrt().copysign(value),
        }
    }

    pub fn undo(self, value: f64) -> f64 {
        match self {
            Self::Plain => value,
            Self::Root => value * value.abs(),
        }
    }
}

/// Weights for the rows of `errors`, by forward selection with replacement (Caruana and others,
/// 2004): each pick is the one that most lowers the mean's squared error. At most `most` are not 0.
pub(super) fn greedy_weights(errors: &Array2<f64>, most: usize) -> Vec<f64> {
    let products = gram(errors);
    let (mut counts, mut with_sum) = (vec![0_usize; errors.nrows()], Array1::zeros(errors.nrows()));
    for _ in 0..PICKS {
        let is_full = counts.iter().filter(|&&count| count > 0).count() >= most;
        let growth = |at: usize| -> f64 { 2.0 * with_sum[at] + products[[at, at]] };
        let open = (0..counts.len()).filter(|&at| !is_full || counts[at] > 0);
        let Some(best) = open.min_by(|&a, &b| growth(a).total_cmp(&growth(b))) else { break };
        counts[best] += 1;
        with_sum += &products.row(best);
    }
    counts.into_iter().map(|count| count as f64 / PICKS as f64).collect()
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub learner: Learner,
    pub view: View,
    pub warp: Warp,
    pub weight: f64,
    pub model: Box<dyn FittedRegressor>,
}

impl Member {
    pub fn description(&self) -> String {
        let scale = if self.warp == Warp::Root { " of the square root" } else { "" };
        format!("{}{scale}, on {}", self.learner, self.view.name)
    }
}

/// The delivered regression.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Average {
    /// The heaviest first.
    pub members: Vec<Member>,
    /// 0 for a target that is never negative.
    floor: f64,
    errors: ErrorBands,
    /// The scale of `errors`.
    error_warp: Warp,
}

/// The least estimate that makes sense for a target with these values.
pub(super) fn floor_of(values: ArrayView1<'_, f64>) -> f64 {
    if values.iter().all(|&value| value >= 0.0) { 0.0 } else { f64::MIN }
}

impl Average {
    /// The interval comes from held-out predictions, on the scale that makes it narrower.
    pub fn new(
        mut members: Vec<Member>,
        floor: f64,
        observed: ArrayView1<'_, f64>,
        held_out: ArrayView1<'_, f64>,
    ) -> Result<Self> {
        members.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut options = Vec::new();
        for &warp in Warp::candidates(observed) {
            let [observed, held_out] =
                [observed.view(), held_out.view()].map(|it| it.mapv(|it| warp.apply(it)));
            // A few dozen samples do not show how rich or lean a new one can be.
            let limits = [warp.apply(floor), f64::MAX];
            let errors = ErrorBands::within(limits, observed.view(), held_out.view(), false)?;
            let ends = held_out.iter().map(|&it| errors.around(it).map(|end| warp.undo(end)));
            options.push((ends.map(|[lower, upper]| upper - lower).sum::<f64>(), errors, warp));
        }
        let narrowest = options.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let (_, errors, error_warp) = narrowest.ok_or(Error::Empty { what: "scales" })?;
        Ok(Self { members, floor, errors, error_warp })
    }

    /// Its learners, as in `kernel-ridge+svr`.
    pub fn name(&self) -> String {
        let learners: BTreeSet<Learner> = self.members.iter().map(|it| it.learner).collect();
        Vec::from_iter(learners.iter().map(Learner::to_string)).join("+")
    }

    pub fn estimates(&self, spectra: &ArrayRef2<f64>) -> Result<Array1<f64>> {
        let mut sums = Array1::zeros(spectra.nrows());
        for Member { view, warp, weight, model, .. } in &self.members {
            let found = model.predict(&view.apply(spectra)?)?;
            sums.zip_mut_with(&found.estimates(), |sum, &it| *sum += weight * warp.undo(it));
        }
        Ok(sums.mapv_into(|sum: f64| if sum < self.floor { self.floor } else { sum }))
    }

    /// The ends of the 90% interval.
    pub fn around(&self, estimate: f64) -> [f64; 2] {
        let ends = self.errors.around(self.error_warp.apply(estimate));
        let [lower, upper] = ends.map(|end| self.error_warp.undo(end));
        [lower.min(estimate), upper.max(estimate)]
    }

    pub fn validate(&self, bands: usize) -> Result<()> {
        let total: f64 = self.members.iter().map(|member| member.weight).sum();
        Error::require_intact((total - 1.0).abs() < 1e-9, "its weights do not add up to 1")?;
        self.members.iter().try_for_each(|Member { view, model, .. }| {
            model.validate()?;
            Error::require_intact(model.target_count() == 1, "a member has several targets")?;
            view.validate(bands, model.feature_count())
        })
    }
}
