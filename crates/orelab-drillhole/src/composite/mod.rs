//! Length-weighted composites.

mod average;
mod ground;
mod schema;

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::average::Output;
use self::ground::Ground;
use self::schema::Schema;
use crate::{Category, DEPTH_TOLERANCE, Drillholes, Error, Result};

/// The most numbers in a result: 4 GB, or 30 million composites of five assays.
const MAX_NUMBERS: f64 = 5e8;

/// The most composites in one hole: 2 km by the millimetre. More means a mistyped depth.
const MAX_IN_HOLE: f64 = 2e6;

/// What ground that was not sampled holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unsampled {
    /// Nothing is known of it, and it enters no average.
    #[default]
    Missing,
    /// This grade, as when barren core was not sent for assay. The ground then counts as sampled.
    /// A blank beside other assays of the same table stays missing.
    Grade(f64),
}

impl std::str::FromStr for Unsampled {
    type Err = Error;

    /// Reads `missing` or a number.
    fn from_str(text: &str) -> Result<Self> {
        match text.trim().parse::<f64>() {
            Ok(grade) if grade.is_finite() => Ok(Self::Grade(grade)),
            _ if text.trim().eq_ignore_ascii_case("missing") => Ok(Self::Missing),
            _ => Err(Error::parameter("the unsampled grade", text, "a number, or missing")),
        }
    }
}

/// The contacts that no composite crosses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Boundaries {
    /// Those of the first category with a usual name for rock type (`LITH`, `Rock`, `Domain` and
    /// the like), if there is one.
    #[default]
    RockType,
    /// Those of the category with this name, in any letter case.
    Category(String),
    /// None: composites run at a fixed length from the collar.
    None,
}

/// Cuts holes into composites of one length, and averages each assay over the sampled ground.
///
/// Cutting starts at the collar and again at each boundary, so the last composite above a boundary
/// or the end of a hole may be short. Where intervals overlap, the ground counts once, at the mean
/// of their values. With the defaults, grade times assayed length sums to the metal in the holes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compositor {
    length: f64,
    boundaries: Boundaries,
    min_coverage: f64,
    min_tail: f64,
    unsampled: Unsampled,
}

/// Composites, hole by hole and from the top down. They cover each hole from its collar to its
/// end, sampled or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Composites {
    /// The name of every hole.
    pub hole_names: Vec<String>,
    /// For each composite, an index into `hole_names`.
    pub hole: Vec<usize>,
    /// The depth of its top.
    pub from: Vec<f64>,
    /// The depth of its bottom.
    pub to: Vec<f64>,
    /// The x, y and z of its midpoint.
    pub positions: Array2<f64>,
    /// The names of the columns of `grades`.
    pub assay_names: Vec<String>,
    /// Each assay's mean over the ground that has it, or NaN.
    pub grades: Array2<f64>,
    /// The length that each grade stands for; 0 where it is NaN.
    pub assayed_lengths: Array2<f64>,
    /// The length that has any assay; 0 where every grade is NaN.
    pub sampled_length: Vec<f64>,
    /// For each category, the class that covers most of the composite.
    pub categories: Vec<Category>,
    /// The name of the category whose contacts were respected.
    pub boundaries: Option<String>,
    /// The grades that were blanked for too little coverage.
    pub below_coverage: usize,
    /// Whether the lengths are known to be in feet.
    pub in_feet: bool,
}

impl Composites {
    /// The number of composites.
    pub fn len(&self) -> usize {
        self.hole.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.hole.is_empty()
    }

    /// The grades of the assay with this name, in any letter case.
    pub fn grade(&self, name: &str) -> Option<ndarray::ArrayView1<'_, f64>> {
        schema::position(&self.assay_names, name).map(|column| self.grades.column(column))
    }
}

impl Compositor {
    /// Composites of `length`, in the unit of the depths.
    pub fn new(length: f64) -> Self {
        let (boundaries, unsampled) = Default::default();
        Self { length, boundaries, min_coverage: 0.0, min_tail: 0.0, unsampled }
    }

    /// The contacts that no composite crosses.
    #[must_use]
    pub fn boundaries(self, boundaries: Boundaries) -> Self {
        Self { boundaries, ..self }
    }

    /// Blanks a grade that stands for less than this share of the nominal length. The default, 0,
    /// loses no metal.
    #[must_use]
    pub fn min_coverage(self, min_coverage: f64) -> Self {
        Self { min_coverage, ..self }
    }

    /// Joins a last composite shorter than this share of the nominal length to the one above it,
    /// within one rock type. The default is 0.
    #[must_use]
    pub fn min_tail(self, min_tail: f64) -> Self {
        Self { min_tail, ..self }
    }

    /// What ground that was not sampled holds.
    #[must_use]
    pub fn unsampled(self, unsampled: Unsampled) -> Self {
        Self { unsampled, ..self }
    }

    /// Composites every hole.
    ///
    /// # Errors
    /// If an option is out of range or names no category, or the result would pass 4 GB, or two
    /// million composites in one hole.
    pub fn composite(&self, drillholes: &Drillholes) -> Result<Composites> {
        self.validate()?;
        let schema = Schema::new(drillholes.tables(), &self.boundaries)?;
        let ends: Vec<_> =
            (0..drillholes.holes().len()).map(|hole| drillholes.end_of(hole)).collect();
        self.check_size(drillholes, &schema, &ends)?;

        let composite_holes = |holes: Vec<usize>| {
            let (mut ground, mut output) = (Ground::new(&schema), Output::default());
            for hole in holes {
                ground.load(drillholes, hole, ends[hole], self.unsampled)?;
                output.add_hole(self, &ground, hole, &drillholes.holes()[hole].trajectory);
            }
            Ok(output)
        };
        let parts: Vec<_> =
            (0..ends.len()).into_par_iter().chunks(32).map(composite_holes).collect();
        let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(average::gather(&parts, schema, drillholes))
    }

    fn validate(&self) -> Result<()> {
        if !(self.length >= 100.0 * DEPTH_TOLERANCE && self.length.is_finite()) {
            return Err(Error::parameter("the composite length", self.length, "0.0001 or more"));
        }
        let shares =
            [("the minimum coverage", self.min_coverage), ("the minimum tail", self.min_tail)];
        if let Some((name, share)) = shares.into_iter().find(|(_, s)| !(0.0..=1.0).contains(s)) {
            return Err(Error::parameter(name, share, "a share from 0 to 1"));
        }
        match self.unsampled {
            Unsampled::Grade(grade) if !grade.is_finite() => {
                Err(Error::parameter("the unsampled grade", grade, "finite"))
            }
            _ => Ok(()),
        }
    }

    fn check_size(&self, drillholes: &Drillholes, schema: &Schema, ends: &[f64]) -> Result<()> {
        let count = ends.iter().sum::<f64>() / self.length;
        let limit = MAX_NUMBERS / (7 + 2 * schema.assays.len() + schema.categories.len()) as f64;
        let longest = drillholes.holes().iter().zip(ends).max_by(|a, b| a.1.total_cmp(b.1));
        let Some((hole, end)) = longest else { return Ok(()) };
        let (whose, count, limit) = match end / self.length {
            _ if count > limit => ("all holes make", count, limit),
            own if own > MAX_IN_HOLE => ("makes", own, MAX_IN_HOLE),
            _ => return Ok(()),
        };
        let problem = format!(
            "ends at {end:?}, and {whose} {count:.1e} composites, over the limit of \
             {limit:.0}: check that depth, or choose a longer composite"
        );
        Err(Error::TooLarge { hole: hole.name.clone(), problem })
    }
}
