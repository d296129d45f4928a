mod kennard_stone;
mod samples;
mod spatial;
mod units;

use orelab_core::random::stream;
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

pub use self::samples::Splittable;
use self::units::Units;
use crate::renumber;

/// The most row numbers that the folds of one split may hold between them.
const MAX_ENTRIES: usize = 1 << 30;

/// The rows to learn from, and the rows to score. Each list is ascending.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fold {
    /// Rows to fit on.
    pub train: Vec<usize>,
    /// Rows held out.
    pub test: Vec<usize>,
}

impl Fold {
    /// Checks the fold against samples of this many rows.
    ///
    /// # Errors
    /// If a part is empty, a row is past the end, or a held-out row is also trained on.
    pub fn check(&self, rows: usize) -> Result<()> {
        let Self { train, test } = self;
        if train.is_empty() || test.is_empty() {
            return Err(Error::Empty { what: "rows of a fold" });
        }
        let last = train.iter().chain(test).copied().max().unwrap_or(0);
        Error::require(last < rows, "a fold's row", last, format_args!("below {rows}"))?;
        let mut trained = vec![false; rows];
        train.iter().for_each(|&row| trained[row] = true);
        test.iter().find(|&&row| trained[row]).map_or(Ok(()), |row| {
            Error::require(false, "a held-out row", row, "absent from its fold's training rows")
        })
    }
}

/// A way to split samples into [`Fold`]s.
///
/// If the samples have groups, no group is ever divided between training and testing, unless you
/// ask for [`ignore_groups`](Self::ignore_groups) or give the folds yourself.
///
/// ```
/// use orelab_core::{Training, ndarray::Array2};
/// use orelab_validation::Splitter;
///
/// let xyz = Array2::zeros((6, 3));
/// let samples = Training::from_features(&xyz)?.with_groups(&[0, 0, 0, 1, 1, 2])?;
/// let folds = Splitter::k_fold(3).split(&samples)?;
/// assert!(folds.iter().any(|fold| fold.test == [3, 4] && fold.train == [0, 1, 2, 5]));
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splitter {
    scheme: Scheme,
    repeats: usize,
    whole_groups: bool,
    seed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Scheme {
    HoldOut { test_share: f64 },
    KFold { folds: usize },
    UpToKFolds { folds: usize },
    ByGroup { folds: usize },
    Stratified { folds: usize },
    SpatialBlocks { folds: usize, side: f64, buffer: f64 },
    KennardStone { test_share: f64 },
    Given(Vec<usize>),
}

impl Splitter {
    fn new(scheme: Scheme) -> Self {
        Self { scheme, repeats: 1, whole_groups: true, seed: 0 }
    }

    /// One fold, which holds out a random share of the rows, rounded up to whole rows or groups.
    pub fn hold_out(test_share: f64) -> Self {
        Self::new(Scheme::HoldOut { test_share })
    }

    /// Random folds of nearly equal size, which between them hold out every row once.
    pub fn k_fold(folds: usize) -> Self {
        Self::new(Scheme::KFold { folds })
    }

    /// As [`k_fold`](Self::k_fold), but with fewer folds if there are fewer rows or groups.
    pub fn up_to_k_folds(folds: usize) -> Self {
        Self::new(Scheme::UpToKFolds { folds })
    }

    /// As [`k_fold`](Self::k_fold), but it is an error if the samples have no groups.
    pub fn by_group(folds: usize) -> Self {
        Self::new(Scheme::ByGroup { folds })
    }

    /// Folds that each get their share of every class, or of every part of the first target's range.
    pub fn stratified(folds: usize) -> Self {
        Self::new(Scheme::Stratified { folds })
    }

    /// Folds of whole squares in plan, of length `side`, taking the first two features as x and y.
    ///
    /// A training row within `buffer` of a held-out row, in plan, is dropped from that fold. A group
    /// belongs to the square that holds its mean position.
    pub fn spatial_blocks(folds: usize, side: f64, buffer: f64) -> Self {
        Self::new(Scheme::SpatialBlocks { folds, side, buffer })
    }

    /// One fold, whose training rows span the features (Kennard and Stone 1969): first the two
    /// farthest apart, then always the farthest from those chosen. Groups count as their means.
    ///
    /// The held-out rows lie inside the training rows, so their score is optimistic. Time is
    /// quadratic, and the limit is 100,000 rows or groups.
    pub fn kennard_stone(test_share: f64) -> Self {
        Self::new(Scheme::KennardStone { test_share })
    }

    /// Your own folds: a number for each row. Each distinct number is held out in turn, ascending.
    pub fn given(fold_of_row: impl Into<Vec<usize>>) -> Self {
        Self::new(Scheme::Given(fold_of_row.into()))
    }

    /// Splits this many times, shuffling afresh, and gives all the folds in one list.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Treats each row alone. Neighbours in one hole then test each other, which flatters a model.
    pub fn ignore_groups(self) -> Self {
        Self { whole_groups: false, ..self }
    }

    /// The seed of the shuffling; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes the folds.
    ///
    /// # Errors
    /// A parameter out of range; too few rows, groups or squares; a buffer that leaves a fold
    /// nothing to train on; or rows times folds above 2³⁰.
    pub fn split(&self, samples: &impl Splittable) -> Result<Vec<Fold>> {
        Error::require(self.repeats > 0, "repeats", self.repeats, "at least 1")?;
        let features = samples.features();
        let groups = samples.groups().filter(|_| self.whole_groups);
        let units = Units::new(features.nrows(), groups);
        let mut all = Vec::new();
        for repeat in 0..self.repeats {
            let random = &mut stream(self.seed, repeat as u64);
            // Each row's fold, and how many of those folds are to be held out.
            let (fold_of_row, count) = match self.scheme {
                Scheme::HoldOut { test_share } => (units.hold_out(test_share, random)?, 1),
                Scheme::KFold { folds } => (units.deal(folds, random)?, folds),
                Scheme::UpToKFolds { folds } => {
                    let folds = folds.min(units.count().max(2));
                    (units.deal(folds, random)?, folds)
                }
                Scheme::ByGroup { folds } => {
                    Error::require(
                        groups.is_some(),
                        "groups",
                        "absent",
                        "given, to split by group",
                    )?;
                    (units.deal(folds, random)?, folds)
                }
                Scheme::Stratified { folds } => {
                    (units.deal_in_order(folds, &samples.strata(), random)?, folds)
                }
                Scheme::SpatialBlocks { folds, side, .. } => {
                    (spatial::squares(&units, &features, side)?.deal(folds, random)?, folds)
                }
                Scheme::KennardStone { test_share } => {
                    (kennard_stone::hold_out(&units, &features, test_share)?, 1)
                }
                Scheme::Given(ref numbers) => {
                    Error::require_rows("given folds", features.nrows(), numbers.len())?;
                    let (numbers, count) = renumber(numbers);
                    Error::require(count >= 2, "the count of given folds", count, "at least 2")?;
                    (numbers, count)
                }
            };
            let size = count.saturating_mul(self.repeats).saturating_mul(features.nrows());
            if size > MAX_ENTRIES {
                let (what, advice) = ("rows times folds", "use fewer folds or repeats");
                return Err(Error::TooLarge { what, size, limit: MAX_ENTRIES, advice });
            }
            all.extend((0..count).map(|held_out| {
                let (test, train) =
                    (0..features.nrows()).partition(|&r| fold_of_row[r] == held_out);
                Fold { train, test }
            }));
        }
        if let Scheme::SpatialBlocks { buffer, .. } = self.scheme {
            all.iter_mut().try_for_each(|fold| spatial::clear_buffer(fold, &features, buffer))?;
        }
        Ok(all)
    }
}
