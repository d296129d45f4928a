use ndarray::{Array2, ArrayView2};
use orelab_core::{Error, MAX_CLASSES, Result};
use serde::{Deserialize, Serialize};

use crate::statistics::mean;

/// Counts of each observed class against each predicted one, and the scores that follow from them.
///
/// A ratio with nothing to divide by, such as the precision of a class never predicted, is 0.
///
/// ```
/// use orelab_validation::metrics::ConfusionMatrix;
///
/// let confusion = ConfusionMatrix::new(&[0, 0, 1, 1], &[0, 1, 1, 1])?;
/// assert_eq!((confusion.accuracy(), confusion.recall(0), confusion.f1(1)), (0.75, 0.5, 0.8));
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfusionMatrix {
    counts: Array2<usize>,
    unclassified: usize,
}

impl ConfusionMatrix {
    /// Tallies the pairs. A prediction of `None` is counted as unclassified and left out.
    ///
    /// # Errors
    /// If the lengths differ, or a class is not below [`MAX_CLASSES`].
    pub fn new<P: Copy + Into<Option<usize>>>(observed: &[usize], predicted: &[P]) -> Result<Self> {
        Error::require_rows("predictions", observed.len(), predicted.len())?;
        let pairs = observed.iter().zip(predicted).filter_map(|(&o, &p)| Some([o, p.into()?]));
        let highest = pairs.clone().flatten().max().unwrap_or(0);
        let limit = format_args!("below {MAX_CLASSES}");
        Error::require(highest < MAX_CLASSES, "a class number", highest, limit)?;
        let mut counts = Array2::zeros((highest + 1, highest + 1));
        pairs.for_each(|pair| counts[pair] += 1);
        Ok(Self { unclassified: observed.len() - counts.sum(), counts })
    }

    /// A row per observed class and a column per predicted class.
    pub fn counts(&self) -> ArrayView2<'_, usize> {
        self.counts.view()
    }

    /// Rows without a prediction.
    pub fn unclassified(&self) -> usize {
        self.unclassified
    }

    /// The share of classified rows that are right.
    pub fn accuracy(&self) -> f64 {
        ratio(self.counts.diag().sum(), self.counts.sum())
    }

    /// The share of the rows predicted as `class` that are of it.
    pub fn precision(&self, class: usize) -> f64 {
        let (right, _, predicted) = self.totals(class);
        ratio(right, predicted)
    }

    /// The share of the rows of `class` that were found.
    pub fn recall(&self, class: usize) -> f64 {
        let (right, observed, _) = self.totals(class);
        ratio(right, observed)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self, class: usize) -> f64 {
        let (right, observed, predicted) = self.totals(class);
        ratio(2 * right, observed + predicted)
    }

    /// The plain mean of a score, such as [`Self::f1`], over the classes observed or predicted.
    pub fn macro_average(&self, score: impl Fn(&Self, usize) -> f64) -> f64 {
        let present = (0..self.counts.nrows()).filter(|&class| self.totals(class) != (0, 0, 0));
        mean(present.map(|class| score(self, class)))
    }

    /// The rows of `class` that are right, observed and predicted.
    fn totals(&self, class: usize) -> (usize, usize, usize) {
        self.counts.get([class, class]).map_or((0, 0, 0), |&right| {
            (right, self.counts.row(class).sum(), self.counts.column(class).sum())
        })
    }
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
