//! What is held out, both to score a model and inside its training samples.

use std::collections::{HashMap, HashSet};
use std::fmt;

use ndarray::{ArrayRef2, Axis};
use orelab_core::Training;
use orelab_validation::Splitter;
use serde::{Deserialize, Serialize};

/// The squares of ground that spatial folds are dealt from, at the least.
const SQUARES: usize = 25;

/// The folds behind a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Folds {
    /// Whole drillholes.
    Holes,
    /// Single samples, whose neighbours in the same hole stay in training.
    Random,
    /// Squares of ground.
    Blocks,
    /// The user's own.
    Given,
}

impl Folds {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Holes => "Held-out holes",
            Self::Random => "Random samples",
            Self::Blocks => "Held-out blocks",
            Self::Given => "Given folds",
        }
    }
}

impl fmt::Display for Folds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Holes => "holes",
            Self::Random => "random",
            Self::Blocks => "blocks",
            Self::Given => "given",
        })
    }
}

/// What a model holds out of its training samples, to tune itself and to measure its errors. It
/// should resemble what the model will be asked.
///
/// With too few squares, single samples are held out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Holding {
    /// Whole holes, which are the training groups. Where there are not two, squares in plan.
    #[default]
    Holes,
    /// Single samples.
    Samples,
    /// Squares in plan, with this side.
    Squares(f64),
}

impl Holding {
    /// Up to `folds` folds.
    pub(super) fn splitter(self, training: &Training<'_>, folds: usize, seed: u64) -> Splitter {
        let singly = Splitter::up_to_k_folds(folds).ignore_groups();
        // Few, wide squares would tune a model to extrapolate, where blocks lie among the samples.
        let many = SQUARES.max(5 * training.row_count().isqrt());
        let holding = match (self, Self::strictest(training)) {
            (Self::Holes, Self::Squares(side)) => {
                Self::Squares(square_side(&training.features(), many).unwrap_or(side))
            }
            (Self::Holes, strictest) => strictest,
            _ => self,
        };
        let wanted = match holding {
            Self::Holes => Splitter::up_to_k_folds(folds),
            Self::Samples => return singly.seed(seed),
            Self::Squares(side) => Splitter::spatial_blocks(folds, side, 0.0).ignore_groups(),
        };
        if wanted.split(training).is_ok() { wanted } else { singly }.seed(seed)
    }

    /// Holes if there are two, else squares if the samples spread in plan, else samples.
    pub(super) fn strictest(training: &Training<'_>) -> Self {
        match several_holes(training) {
            Some(_) => Self::Holes,
            None => square_side(&training.features(), SQUARES).map_or(Self::Samples, Self::Squares),
        }
    }

    /// Holes if these folds keep them whole, else samples.
    pub(super) fn like(training: &Training<'_>, fold_of_row: &[usize]) -> Self {
        let mut fold_of_hole = HashMap::new();
        let mut placed = training.groups().unwrap_or_default().iter().zip(fold_of_row);
        let is_whole = placed.all(|(hole, fold)| *fold_of_hole.entry(hole).or_insert(fold) == fold);
        if is_whole { Self::Holes } else { Self::Samples }
    }
}

/// Each sample's hole, if there are two or more.
pub(super) fn several_holes<'t>(training: &'t Training<'_>) -> Option<&'t [usize]> {
    training.groups().filter(|holes| holes.iter().any(|&hole| hole != holes[0]))
}

/// The least and the greatest of each coordinate.
pub(super) fn bounds(points: &ArrayRef2<f64>) -> Vec<[f64; 2]> {
    let widen = |&[low, high]: &[f64; 2], &at: &f64| [low.min(at), high.max(at)];
    points.fold_axis(Axis(0), [f64::INFINITY, f64::NEG_INFINITY], widen).to_vec()
}

/// The longest side, in steps of a fifth, at which the samples occupy `wanted` squares.
fn square_side(points: &ArrayRef2<f64>, wanted: usize) -> Option<f64> {
    let [[west, east], [south, north], ..] = bounds(points)[..] else { return None };
    let longest = (east - west).max(north - south);
    let occupied = |side: f64| {
        let step = |at: f64, from: f64| ((at - from) / side) as u64;
        let squares = points.outer_iter().map(|at| (step(at[0], west), step(at[1], south)));
        squares.collect::<HashSet<_>>().len()
    };
    // Enough steps to reach a small survey when one stray sample lies at the map's origin.
    let mut sides = (0..80).map(|step| longest * 0.8_f64.powi(step));
    sides.find(|&side| occupied(side) >= wanted.min(points.nrows() / 2))
}
