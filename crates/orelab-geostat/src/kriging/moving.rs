//! Kriging in a moving neighbourhood: search, then solve.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, aview2, s};
use orelab_core::Result;
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Searcher, spatial_order};

use super::dense::Dense;
use super::sites::{Place, Sites};
use super::system::{Moments, System};
use super::{LeaveOut, SearchPass, lanes};
use crate::variography::{Ellipsoid, Variogram};

/// Targets searched before their systems are solved, so that each stage keeps the cache a while.
const BATCH: usize = 512;

/// A target, and the sites found for it, nearest first.
pub(super) struct Target<'a> {
    pub row: usize,
    pub place: Place<'a>,
    pub sites: &'a [u32],
}

/// What the search gave one target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub pass: usize,
    pub sites: usize,
}

#[derive(Clone, Debug)]
struct Pass {
    rules: SearchPass,
    ellipsoid: Option<Ellipsoid>,
    index: Arc<NeighbourIndex>,
}

fn scaled(ellipsoid: Option<&Ellipsoid>, point: [f64; 3]) -> [f64; 3] {
    ellipsoid.map_or(point, |ellipsoid| ellipsoid.transform(point))
}

#[derive(Clone, Debug)]
pub(super) struct Moving {
    passes: Vec<Pass>,
    pub level: Level,
}

impl Moving {
    pub fn new(all_rules: &[SearchPass], variogram: &Variogram, sites: &Sites) -> Result<Self> {
        let mut passes: Vec<Pass> = Vec::new();
        for &rules in all_rules {
            let ellipsoid = rules.ellipsoid(variogram);
            let index = match passes.iter().find(|pass| pass.ellipsoid == ellipsoid) {
                Some(pass) => pass.index.clone(),
                None => Arc::new(index(sites, ellipsoid.as_ref())?),
            };
            index.searcher(rules.search())?;
            passes.push(Pass { rules, ellipsoid, index });
        }
        Ok(Self { passes, level: Level::new() })
    }

    pub fn finder(&self) -> Result<Finder<'_>> {
        let searchers = self.passes.iter().map(|pass| pass.index.searcher(pass.rules.search()));
        Ok(Finder { passes: &self.passes, searchers: searchers.collect::<Result<_>>()? })
    }

    /// Estimates `rows`. With `left_out`, they are the sites from that number on.
    pub fn solve(
        &self,
        systems: &[System],
        sites: &Sites,
        rows: ArrayView2<'_, f64>,
        left_out: Option<(LeaveOut, usize)>,
        (moments, found): (&mut [Moments], &mut [Option<Found>]),
    ) -> Result<()> {
        let (values, width) = (rows.to_slice().unwrap_or_default(), rows.ncols());
        let place = |row: usize| Place::from_row(&values[row * width..][..width], sites.dimensions);
        let mut finder = self.finder()?;
        let mut members = Vec::new();
        for batch in spatial_order(&rows.slice(s![.., ..sites.dimensions])).chunks(BATCH) {
            members.clear();
            for &row in batch {
                let point = place(row).point;
                found[row] = match left_out {
                    None => finder.find(point, None, &mut members),
                    Some((unit, first)) => {
                        let eligible = |site| !unit.removes(sites, first + row, site);
                        finder.find(point, Some(&eligible), &mut members)
                    }
                }?;
            }
            let mut rest = members.as_slice();
            let target = |&row: &usize| {
                let sites = rest.split_off(..found[row]?.sites)?;
                Some(Target { row, place: place(row), sites })
            };
            let (small, large): (Vec<_>, Vec<_>) =
                batch.iter().filter_map(target).partition(|it| it.sites.len() <= lanes::MAX_ORDER);
            for system in systems {
                dispatch!(self.level, simd => lanes::solve(simd, system, sites, &small, moments));
                for target in &large {
                    let Ok(dense) = Dense::new(system, sites, target.sites.to_vec()) else {
                        continue;
                    };
                    let row = &mut moments[target.row * sites.output_count..][..sites.output_count];
                    dense.solve(system, sites, &[target.place], row)?;
                }
            }
        }
        Ok(())
    }
}

fn index(sites: &Sites, ellipsoid: Option<&Ellipsoid>) -> Result<NeighbourIndex> {
    let points: Vec<[f64; 3]> =
        sites.points.iter().map(|&point| scaled(ellipsoid, point)).collect();
    let index = NeighbourIndex::new(&aview2(&points), Metric::Euclidean)?;
    if sites.holes.is_empty() { Ok(index) } else { index.with_groups(&sites.holes) }
}

/// One thread's searchers, one for each pass.
pub(super) struct Finder<'a> {
    passes: &'a [Pass],
    searchers: Vec<Searcher<'a>>,
}

impl Finder<'_> {
    /// Appends to `members` the sites of the first pass that finds enough.
    pub fn find(
        &mut self,
        point: [f64; 3],
        eligible: Option<&dyn Fn(usize) -> bool>,
        members: &mut Vec<u32>,
    ) -> Result<Option<Found>> {
        for (number, (pass, searcher)) in self.passes.iter().zip(&mut self.searchers).enumerate() {
            let query = scaled(pass.ellipsoid.as_ref(), point);
            let near = match eligible {
                None => searcher.find(&query)?,
                Some(eligible) => searcher.find_among(&query, eligible)?,
            };
            if near.samples.len() >= pass.rules.least {
                members.extend(near.samples);
                return Ok(Some(Found { pass: number, sites: near.samples.len() }));
            }
        }
        Ok(None)
    }
}
