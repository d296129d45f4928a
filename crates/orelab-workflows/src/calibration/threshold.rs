//! The R² at which a regression says more than "high or low".

use std::fmt;

use orelab_core::random::stream;
use orelab_core::{Error, Result};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// Points drawn in all, which settles a threshold to about 0.001.
const POINTS: usize = 1_000_000;
const MAX_SAMPLES: usize = 100_000_000;

/// Where the spectra were measured, which sets the R² that a regression must reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// Dried samples under a lamp.
    #[default]
    Laboratory,
    /// The ground, in sunlight.
    Field,
    /// Pixels of an image.
    Airborne,
}

impl Scale {
    /// The tailings paper's thresholds: 0.58, 0.40 and 0.31.
    pub fn threshold(self) -> f64 {
        match self {
            Self::Laboratory => 0.58,
            Self::Field => 0.40,
            Self::Airborne => 0.31,
        }
    }

    /// The share of samples that the paper takes to be misclassed: 0, 0.1 and 0.2.
    pub fn uncertainty(self) -> f64 {
        match self {
            Self::Laboratory => 0.0,
            Self::Field => 0.1,
            Self::Airborne => 0.2,
        }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Laboratory => "laboratory",
            Self::Field => "field",
            Self::Airborne => "airborne",
        })
    }
}

/// The mean squared correlation of predictions that only tell high from low.
///
/// `samples` points fall uniformly in the two quadrants of a square where prediction and truth
/// agree. The share `uncertainty` of them, rounded down to an even count, falls in the other two.
/// That rounding gives the paper's table, and makes the result jump with `samples`. For many
/// samples it tends to `(0.75 (1 - 2 uncertainty))²`.
///
/// # Errors
/// Unless there are 3 to 100 million samples, and the uncertainty is from 0 to 0.5.
///
/// ```
/// use orelab_workflows::calibration::{Scale, simulate_threshold};
///
/// let field = simulate_threshold(22, Scale::Field.uncertainty(), 0)?;
/// assert!((field - Scale::Field.threshold()).abs() < 0.01);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn simulate_threshold(samples: usize, uncertainty: f64, seed: u64) -> Result<f64> {
    let range = format_args!("from 3 to {MAX_SAMPLES}");
    Error::require((3..=MAX_SAMPLES).contains(&samples), "the sample count", samples, range)?;
    let is_share = (0.0..=0.5).contains(&uncertainty);
    Error::require(is_share, "the uncertainty", uncertainty, "from 0 to 0.5")?;
    let misclassed = (samples as f64 * uncertainty + 1e-9) as usize / 2 * 2;
    let (runs, mut random) = (POINTS.div_ceil(samples), stream(seed, 0));
    let squared_correlation = |_| {
        let mut sums = [0.0; 5];
        for point in 0..samples {
            let side = if point % 2 == 0 { 1.0 } else { -1.0 };
            let x = side * random.random::<f64>();
            let y = if point < misclassed { -side } else { side } * random.random::<f64>();
            sums.iter_mut().zip([x, y, x * x, y * y, x * y]).for_each(|(sum, term)| *sum += term);
        }
        let [x, y, xx, yy, xy] = sums.map(|sum| sum / samples as f64);
        (xy - x * y).powi(2) / ((xx - x * x) * (yy - y * y))
    };
    Ok((0..runs).map(squared_correlation).sum::<f64>() / runs as f64)
}
