use anyhow::Result;
use orelab::geostat::domaining::Domaining;
use orelab::geostat::variography::Lags;
use orelab::validation::metrics::adjusted_rand;

use super::{Job, Run};
use crate::inputs::Inputs;

pub const JOBS: &[Job] =
    &[Job { name: "variogram", prepare: variogram }, Job { name: "domain", prepare: domain }];

fn variogram(inputs: &Inputs) -> Result<Run> {
    let (xyz, grade) = (inputs.matrix("xyz")?, inputs.vector("grade")?);
    Ok(Box::new(move || Ok(Lags::new(15.0, 20).variogram(&xyz, &grade)?.bins[19].gamma)))
}

fn domain(inputs: &Inputs) -> Result<Run> {
    let (xyz, values) = (inputs.matrix("xyz")?, inputs.matrix("values")?);
    let planted: Vec<usize> = inputs.vector("planted")?.iter().map(|&k| k as usize).collect();
    Ok(Box::new(move || {
        let labels = Domaining::new().domains(4).fit(&xyz, &values)?.labels;
        Ok(adjusted_rand(&Vec::from_iter(labels.into_iter().flatten()), &planted)?)
    }))
}
