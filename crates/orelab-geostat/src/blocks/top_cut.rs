//! Capping high grades.

use ndarray::ArrayRef1;
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// What a top cut did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TopCut {
    /// The samples that were lowered.
    pub capped: usize,
    /// The share of the sum of the values that was removed.
    pub metal_lost: f64,
}

/// Lowers every value above `cap` to it.
///
/// # Errors
/// If `cap` is not a finite number.
///
/// ```
/// let mut grades = ndarray::array![1.0, 2.0, 17.0];
/// let cut = orelab_geostat::blocks::top_cut(&mut grades, 7.0)?;
/// assert_eq!((grades[2], cut.capped, cut.metal_lost), (7.0, 1, 0.5));
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn top_cut(values: &mut ArrayRef1<f64>, cap: f64) -> Result<TopCut> {
    Error::require(cap.is_finite(), "the top cut", cap, "a number")?;
    let total: f64 = values.iter().filter(|value| !value.is_nan()).sum();
    let (mut capped, mut removed) = (0, 0.0);
    for value in values.iter_mut().filter(|value| **value > cap) {
        (capped, removed) = (capped + 1, removed + *value - cap);
        *value = cap;
    }
    Ok(TopCut { capped, metal_lost: if capped == 0 { 0.0 } else { removed / total } })
}
