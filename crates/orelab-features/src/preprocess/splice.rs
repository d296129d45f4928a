use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use orelab_core::Error as Core;
use serde::{Deserialize, Serialize};

use super::kernels::rescale;
use crate::Result;
use crate::bands::{ROUNDING_NM, check_increasing};

/// Bands on each side of a join through which a line is drawn.
const EDGE_BANDS: usize = 5;

/// How one detector is brought to the level of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SpliceCorrection {
    /// Multiplies, which keeps reflectance positive and band depths as they were. A detector that
    /// meets its neighbour at a level that is not positive becomes NaN.
    Ratio,
    /// Adds, which can take dark bands below zero.
    Offset,
}

/// Removes the steps where one detector hands over to the next.
///
/// A line through the last five bands of each detector is extended to the join, so a sloping
/// spectrum keeps its slope. A join that is masked on either side shows no step, and is left alone.
///
/// ```
/// use orelab_features::{Preprocessing, Splice, SpliceCorrection, ndarray::array};
///
/// let splice = Splice::new(&[1000.0], SpliceCorrection::Ratio);
/// let chain = Preprocessing::new(&[999.0, 1000.0, 1001.0, 1002.0]).then(splice);
/// assert_eq!(chain.apply(&array![[0.25, 0.25, 0.5, 0.5]])?, array![[0.5, 0.5, 0.5, 0.5]]);
/// # Ok::<(), orelab_features::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splice {
    joins_nm: Vec<f64>,
    correction: SpliceCorrection,
    anchor: usize,
}

impl Splice {
    /// Each join is the last wavelength of a detector. An ASD file states its own: 1000 nm, and
    /// 1800 or 1830 nm.
    pub fn new(joins_nm: &[f64], correction: SpliceCorrection) -> Self {
        Self { joins_nm: joins_nm.to_vec(), correction, anchor: joins_nm.len().min(1) }
    }

    /// The detector that stays as it is, counted from 0. The default is the second, which in a
    /// field spectrometer is cooled and drifts least.
    pub fn anchor(self, anchor: usize) -> Self {
        Self { anchor, ..self }
    }

    pub(super) fn prepare(&self, wavelengths: &[f64]) -> Result<Splicer> {
        check_increasing(wavelengths)?;
        let (mut detectors, mut start) = (Vec::new(), 0);
        for &join in &self.joins_nm {
            let end = wavelengths.partition_point(|&nm| nm <= join + ROUNDING_NM);
            let inside = start < end && end < wavelengths.len();
            Core::require(inside, "a join", join, "in order, with bands on both sides")?;
            detectors.push(start..end);
            start = end;
        }
        detectors.push(start..wavelengths.len());
        let allowed = format_args!("below {}", detectors.len());
        Core::require(self.anchor < detectors.len(), "anchor", self.anchor, allowed)?;
        Ok(Splicer {
            correction: self.correction,
            anchor: self.anchor,
            detectors,
            wavelengths: wavelengths.into(),
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Splicer {
    correction: SpliceCorrection,
    anchor: usize,
    detectors: Vec<Range<usize>>,
    wavelengths: Arc<[f64]>,
}

impl Splicer {
    pub fn run(&self, level: Level, input: &[f64], output: &mut [f64]) {
        let (anchor, count) = (self.anchor, self.detectors.len());
        for detector in (anchor..count).chain((0..anchor).rev()) {
            let bands = self.detectors[detector].clone();
            // The neighbour on the anchor's side has been corrected already.
            let (own, wanted) = match detector.cmp(&anchor) {
                std::cmp::Ordering::Equal => (None, None),
                std::cmp::Ordering::Less => {
                    (self.last_level(detector, input), self.first_level(detector + 1, output))
                }
                std::cmp::Ordering::Greater => {
                    (self.first_level(detector, input), self.last_level(detector - 1, output))
                }
            };
            let (shift, scale) = match (own.zip(wanted), self.correction) {
                (None, _) => (0.0, 1.0),
                (Some((own, wanted)), SpliceCorrection::Offset) => (own - wanted, 1.0),
                (Some((own, wanted)), SpliceCorrection::Ratio) => {
                    (0.0, if own.min(wanted) > 0.0 { wanted / own } else { f64::NAN })
                }
            };
            let (input, output) = (&input[bands.clone()], &mut output[bands]);
            dispatch!(level, simd => rescale(simd, input, shift, scale, output));
        }
    }

    fn first_level(&self, detector: usize, values: &[f64]) -> Option<f64> {
        let Range { start, end } = self.detectors[detector];
        self.level_at_join(start, start..end.min(start + EDGE_BANDS), values)
    }

    fn last_level(&self, detector: usize, values: &[f64]) -> Option<f64> {
        let Range { start, end } = self.detectors[detector];
        self.level_at_join(end, start.max(end.saturating_sub(EDGE_BANDS))..end, values)
    }

    /// The line through the unmasked bands of `edge`, midway between band `join` and the one before.
    fn level_at_join(&self, join: usize, edge: Range<usize>, values: &[f64]) -> Option<f64> {
        let at = self.wavelengths[join - 1].midpoint(self.wavelengths[join]);
        let [mut count, mut sum_x, mut sum_y, mut xx, mut xy] = [0.0; 5];
        for band in edge.filter(|&band| values[band].is_finite()) {
            let (x, y) = (self.wavelengths[band] - at, values[band]);
            (count, sum_x, sum_y) = (count + 1.0, sum_x + x, sum_y + y);
            (xx, xy) = (xx + x * x, xy + x * y);
        }
        if count < 2.0 {
            return (count > 0.0).then_some(sum_y);
        }
        Some((sum_y * xx - sum_x * xy) / (count * xx - sum_x * sum_x))
    }
}
