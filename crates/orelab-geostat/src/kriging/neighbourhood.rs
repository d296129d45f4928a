//! Which samples inform a target.

use orelab_core::{Error, Result};
use orelab_numeric::neighbours::Search;
use serde::{Deserialize, Serialize};

use crate::variography::{Ellipsoid, Variogram};

/// The most samples in one kriging system, whose matrix then takes 800 MB.
pub const MAX_SYSTEM: usize = 10_000;
const MAX_PASSES: usize = 16;

/// Which samples inform a target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Neighbourhood {
    /// Every sample, up to [`MAX_SYSTEM`] over the square root of the number of variograms. Each
    /// system is factorised once.
    All,
    /// Those found by the first of these passes that finds its minimum.
    Passes(Vec<SearchPass>),
}

impl Default for Neighbourhood {
    fn default() -> Self {
        SearchPass::default().into()
    }
}

impl From<SearchPass> for Neighbourhood {
    fn from(pass: SearchPass) -> Self {
        Self::Passes(vec![pass])
    }
}

impl<const N: usize> From<[SearchPass; N]> for Neighbourhood {
    fn from(passes: [SearchPass; N]) -> Self {
        Self::Passes(passes.into())
    }
}

impl Neighbourhood {
    pub(super) fn check(&self) -> Result<()> {
        let Self::Passes(passes) = self else { return Ok(()) };
        let (count, limit) = (passes.len(), format_args!("from 1 to {MAX_PASSES}"));
        Error::require((1..=MAX_PASSES).contains(&count), "the number of passes", count, limit)?;
        passes.iter().try_for_each(|&SearchPass { most, least, .. }| {
            let limit = format_args!("from 1 to {MAX_SYSTEM}");
            Error::require((1..=MAX_SYSTEM).contains(&most), "neighbours", most, limit)?;
            let limit = format_args!("from 1 to the maximum, {most}");
            Error::require((1..=most).contains(&least), "the minimum of neighbours", least, limit)
        })
    }
}

/// How a search measures distance, and so the unit of its radius.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Distance {
    /// Straight-line distance, in the coordinates' unit.
    Plain,
    /// Multiples of [the variogram's range](Variogram::ellipsoid) in each direction. A pure nugget
    /// has none, and falls back on plain distance.
    Ranges,
    /// Multiples of this ellipsoid's radius in each direction.
    Ellipsoid(Ellipsoid),
}

/// One attempt to find a target's samples.
///
/// They are taken nearest first, the earlier row winning a tie, and any that would break a cap is
/// passed over. The default takes 32 by [`Distance::Ranges`], however far, and at most 4 from a hole.
///
/// ```
/// use orelab_geostat::kriging::{Distance, Kriging, Neighbourhood, SearchPass};
///
/// let wide = SearchPass::nearest(24).distance(Distance::Ranges).per_hole(4);
/// let kriging = Kriging::new().neighbourhood([wide.within(0.5).at_least(12), wide.within(2.0)]);
/// assert!(matches!(kriging.neighbourhood, Neighbourhood::Passes(passes) if passes.len() == 2));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchPass {
    most: usize,
    pub(super) least: usize,
    distance: Distance,
    radius: Option<f64>,
    per_hole: Option<usize>,
    per_octant: Option<usize>,
}

impl Default for SearchPass {
    fn default() -> Self {
        Self::nearest(32).distance(Distance::Ranges).per_hole(4)
    }
}

impl SearchPass {
    /// The `count` nearest by plain distance, with no other rule.
    pub fn nearest(count: usize) -> Self {
        let distance = Distance::Plain;
        Self { most: count, least: 1, distance, radius: None, per_hole: None, per_octant: None }
    }

    /// Changes the most samples taken, and keeps the other rules.
    pub fn at_most(self, count: usize) -> Self {
        Self { most: count, ..self }
    }

    /// Fails with fewer samples than this, leaving the target to the next pass.
    pub fn at_least(self, count: usize) -> Self {
        Self { least: count, ..self }
    }

    /// Sets the measure of distance.
    pub fn distance(self, distance: Distance) -> Self {
        Self { distance, ..self }
    }

    /// Takes nothing farther than `radius`, in the unit of the [`Distance`].
    pub fn within(self, radius: f64) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// Searches inside `ellipsoid`, and measures distance by it.
    pub fn inside(self, ellipsoid: Ellipsoid) -> Self {
        self.distance(Distance::Ellipsoid(ellipsoid)).within(1.0)
    }

    /// Takes at most `cap` from a hole. Without training groups it has no effect.
    pub fn per_hole(self, cap: usize) -> Self {
        Self { per_hole: Some(cap), ..self }
    }

    /// Takes at most `cap` from each octant of the search's axes, or quadrant in 2-D.
    pub fn per_octant(self, cap: usize) -> Self {
        Self { per_octant: Some(cap), ..self }
    }

    /// The ellipsoid that this pass maps onto the unit sphere, if any.
    pub(super) fn ellipsoid(&self, variogram: &Variogram) -> Option<Ellipsoid> {
        match self.distance {
            Distance::Plain => None,
            Distance::Ranges => variogram.ellipsoid(),
            Distance::Ellipsoid(ellipsoid) => Some(ellipsoid),
        }
    }

    pub(super) fn search(&self) -> Search {
        let search = Search::nearest(self.most);
        let search = self.radius.map_or(search, |radius| search.within(radius));
        let search = self.per_hole.map_or(search, |cap| search.per_group(cap));
        self.per_octant.map_or(search, |cap| search.per_octant(cap))
    }
}
