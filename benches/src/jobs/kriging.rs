use anyhow::{Context, Result};
use orelab::geostat::kriging::Kriging;
use orelab::prelude::*;

use super::{Job, Run};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[Job { name: "krige", prepare: krige }];

fn krige(inputs: &Inputs) -> Result<Run> {
    let (xyz, grade, targets) =
        (inputs.matrix("xyz")?, inputs.vector("grade")?, inputs.matrix("targets")?);
    let kriging = Kriging::new().variogram("nugget(1) + spherical(9, 300)".parse()?).neighbours(32);
    Ok(Box::new(move || {
        kriging.fit(&xyz, &grade)?.predict(&targets)?.values.mean().context("no targets")
    }))
}
