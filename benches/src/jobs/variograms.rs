use anyhow::Result;
use orelab::geostat::variography::Lags;

use super::{Job, Run};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[Job { name: "variogram", prepare: variogram }];

fn variogram(inputs: &Inputs) -> Result<Run> {
    let (xyz, grade) = (inputs.matrix("xyz")?, inputs.vector("grade")?);
    Ok(Box::new(move || Ok(Lags::new(15.0, 20).variogram(&xyz, &grade)?.bins[19].gamma)))
}
