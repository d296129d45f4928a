//! terrustrial, by the paths that its documentation gives for large data.

use anyhow::{Context, Result};
use ndarray::{Ix1, Ix2};
use terrustrial_core::data::{Group, Observation, Point3, Site, Target};
use terrustrial_core::estimation::{EstimationOptions, estimate_groups};
use terrustrial_core::execution::{Cancellation, ExecutionOptions, MemoryBudget};
use terrustrial_core::gaussian::{NumericalTolerance, Ordinary, Uncertainty};
use terrustrial_core::model::{Anisotropy, Coregionalization, Correlation, Lmc, Structure};
use terrustrial_core::spatial::{Neighborhood, SpatialIndex};
use terrustrial_core::variography::Sample;
use terrustrial_core::variography::indexed::{SampleIndex, Workspace};

use crate::{load, time};

const MEMORY: u64 = 8 << 30;

fn points(name: &str) -> Result<Vec<Point3>> {
    load::<Ix2>(name)?.outer_iter().map(|row| Ok(Point3::new([row[0], row[1], row[2]])?)).collect()
}

pub fn variogram(width: f64, lags: u32) -> Result<()> {
    let sample = |(point, grade)| Sample { point, values: vec![Some(grade)] };
    let samples = Vec::from_iter(points("xyz")?.into_iter().zip(load::<Ix1>("grade")?).map(sample));
    let edges = Vec::from_iter((1..=lags).map(|lag| f64::from(lag) * width));
    let (budget, cancellation) = (MemoryBudget::new(MEMORY), Cancellation::default());
    time(|| {
        let index = SampleIndex::new(&samples, &budget, &cancellation)?;
        let mut workspace = Workspace::new(edges.len(), 256, &budget)?;
        let found = index.experimental([0, 0], &edges, None, &mut workspace, &cancellation)?;
        found.bins[edges.len() - 1].semivariance.context("the last lag is empty")
    })
}

/// Each target is a group of its own, since a group's targets share one neighbourhood.
pub fn krige(nugget: f64, sill: f64, range: f64, neighbours: usize) -> Result<()> {
    let structure = |correlation, sill| -> Result<_> {
        let anisotropy = Anisotropy::isotropic(range)?;
        Ok(Structure {
            correlation,
            anisotropy,
            coregionalization: Coregionalization::scalar(sill)?,
        })
    };
    let structures =
        [structure(Correlation::Nugget, nugget)?, structure(Correlation::Spherical, sill)?];
    let model = Lmc::new(structures.into())?;
    let observation =
        |(id, (point, grade))| Observation::new(id, Site::point(point, 0), grade, 0.0);
    let samples = (0..).zip(points("xyz")?.into_iter().zip(load::<Ix1>("grade")?));
    let observations = samples.map(observation).collect::<Result<Vec<_>, _>>()?;
    let group =
        |(id, point)| Group { id, targets: vec![Target { id, site: Site::point(point, 0) }] };
    let groups = Vec::from_iter((observations.len() as u64..).zip(points("targets")?).map(group));
    let options = EstimationOptions {
        neighborhood: Neighborhood { maximum: neighbours, radius: 1e4 }.into(),
        mean: None,
        uncertainty: Uncertainty::Joint,
        tolerance: NumericalTolerance::default(),
        budget: &MemoryBudget::new(MEMORY),
        cancellation: &Cancellation::default(),
    };
    let execution = ExecutionOptions {
        batch_groups: 1024,
        maximum_targets_per_group: 1,
        bytes_per_group: 1 << 20,
    };
    time(|| {
        let (index, count, mut sum) = (SpatialIndex::new(observations)?, groups.len(), 0.0);
        let drift = Ordinary { variables: 1 };
        estimate_groups(&model, &index, groups, &drift, options, execution, |estimate| {
            sum += estimate.values[0];
            Ok(())
        })?;
        Ok(sum / count as f64)
    })
}
