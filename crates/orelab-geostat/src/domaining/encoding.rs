//! Values and coordinates on common scales.

use ndarray::{Array2, ArrayRef1, ArrayRef2, Axis};
use orelab_core::random::stream;
use orelab_core::{Error, Result};
use orelab_numeric::NormalScores;
use orelab_numeric::order::{quantile, sorted};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Domaining, Method};

/// The most levels of one categorical variable.
pub const MAX_LEVELS: usize = 200;
/// The most variables, counting each level of a category as one.
pub const MAX_COLUMNS: usize = 1000;
/// Normal scores are read from a table of at most this many of the values.
const MAX_KNOTS: usize = 20_000;
/// A coordinate this many interquartile ranges outside the quartiles is a stray.
const FENCE: f64 = 3.0;

/// At most `most` of the numbers below `count`, ascending: one at random from each equal stretch.
pub fn thinned(count: usize, most: usize, seed: u64) -> Vec<usize> {
    let (picks, mut random) = (count.min(most), stream(seed, count as u64));
    (0..picks).map(|i| random.random_range(i * count / picks..(i + 1) * count / picks)).collect()
}

/// How one variable becomes columns of scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Coding {
    /// It does not vary, and has no column.
    Constant,
    Continuous(NormalScores),
    /// A column for each of these levels, holding `height` or 0.
    Indicators {
        levels: Vec<f64>,
        height: f64,
    },
}

impl Coding {
    fn fit(values: &ArrayRef1<f64>, is_category: bool, settings: &Domaining) -> Result<Self> {
        let present: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        if present.iter().all(|&value| value == present[0]) {
            return Ok(Self::Constant);
        }
        if !is_category {
            let some = thinned(present.len(), MAX_KNOTS, settings.seed);
            return NormalScores::fit(some.into_iter().map(|i| present[i])).map(Self::Continuous);
        }
        let ascending = sorted(present);
        let runs: Vec<&[f64]> = ascending.chunk_by(|a, b| a == b).collect();
        let (what, advice) = ("a category's number of levels", "merge some, or leave it out");
        Error::require_within(what, runs.len(), MAX_LEVELS, advice)?;
        let levels = runs.iter().map(|run| run[0]);
        if settings.method == Method::Paper {
            return Ok(Self::Indicators { levels: levels.skip(1).collect(), height: 1.0 });
        }
        // No level is singled out, and together they have the variance of one normal score.
        let shares = runs.iter().map(|run| run.len() as f64 / ascending.len() as f64);
        let variance: f64 = shares.map(|share| share * (1.0 - share)).sum();
        Ok(Self::Indicators { levels: levels.collect(), height: variance.sqrt().recip() })
    }

    fn width(&self) -> usize {
        match self {
            Self::Constant => 0,
            Self::Continuous(_) => 1,
            Self::Indicators { levels, .. } => levels.len(),
        }
    }

    fn score(&self, value: f64, column: usize) -> f64 {
        match self {
            Self::Continuous(scores) if value.is_finite() => scores.score(value),
            Self::Indicators { levels, height } if value.is_finite() => {
                height * f64::from(levels[column] == value)
            }
            _ => f64::NAN,
        }
    }
}

/// Turns variables into columns of scores. A missing value gives NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoder(Vec<Coding>);

impl Encoder {
    pub fn fit(values: &ArrayRef2<f64>, settings: &Domaining) -> Result<Self> {
        let fit = |j| Coding::fit(&values.column(j), settings.categorical.contains(&j), settings);
        let codings: Vec<Result<Coding>> = (0..values.ncols()).into_par_iter().map(fit).collect();
        let encoder = Self(codings.into_iter().collect::<Result<_>>()?);
        let (what, advice) = ("the number of variables and levels", "use fewer");
        Error::require_within(what, encoder.sources().len(), MAX_COLUMNS, advice)?;
        Ok(encoder)
    }

    pub fn variable_count(&self) -> usize {
        self.0.len()
    }

    /// The number of variables that vary, which is about the total variance of the scores.
    pub fn varying_count(&self) -> usize {
        self.0.iter().filter(|coding| coding.width() > 0).count()
    }

    /// The variable behind each column of scores.
    pub fn sources(&self) -> Vec<usize> {
        self.0.iter().enumerate().flat_map(|(j, coding)| vec![j; coding.width()]).collect()
    }

    /// The scores of these rows of `values`.
    pub fn scores(&self, values: &ArrayRef2<f64>, rows: &[usize]) -> Array2<f64> {
        let mut scores = Array2::zeros((rows.len(), self.sources().len()));
        let blocks = scores.axis_chunks_iter_mut(Axis(0), 4096).into_par_iter();
        blocks.zip(rows.par_chunks(4096)).for_each(|(mut block, rows)| {
            let codings = self.0.iter().enumerate();
            let parts = codings.flat_map(|(j, coding)| (0..coding.width()).map(move |c| (j, c)));
            for (mut column, (j, part)) in block.columns_mut().into_iter().zip(parts) {
                for (score, &row) in column.iter_mut().zip(rows) {
                    *score = self.0[j].score(values[[row, j]], part);
                }
            }
        });
        scores
    }
}

/// The least value and the range of each coordinate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame(Vec<(f64, f64)>);

impl Frame {
    /// Except in the paper's method, a stray hole does not count, and so squeezes no axis.
    pub fn fit(points: &ArrayRef2<f64>, method: Method) -> Self {
        let axis = |column: ndarray::ArrayView1<'_, f64>| {
            let mut inside = sorted(column.iter().copied());
            let (low, high) = (quantile(&inside, 0.25), quantile(&inside, 0.75));
            if method != Method::Paper && low < high {
                let margin = FENCE * (high - low);
                inside.retain(|coordinate| (low - margin..=high + margin).contains(coordinate));
            }
            let range = inside[inside.len() - 1] - inside[0];
            (inside[0], if range > 0.0 { range } else { 1.0 })
        };
        Self(points.columns().into_iter().map(axis).collect())
    }

    pub fn dimensions(&self) -> usize {
        self.0.len()
    }

    pub fn scaled(&self, points: &ArrayRef2<f64>) -> Array2<f64> {
        let scaled = |(row, axis): (usize, usize)| {
            let (least, range) = self.0[axis];
            (points[[row, axis]] - least) / range
        };
        Array2::from_shape_fn(points.dim(), scaled)
    }
}
