use anyhow::Result;
use orelab::geostat::kriging::{Block, Distance, Kriging, SearchPass};
use orelab::prelude::*;

use super::{Job, Run, mean_estimate};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[
    Job { name: "krige", prepare: |inputs| krige(inputs, isotropic()?) },
    Job { name: "krige_anisotropic", prepare: anisotropic },
    Job {
        name: "krige_octants",
        prepare: |inputs| krige(inputs, isotropic()?.neighbourhood(nearest().per_octant(4))),
    },
    Job {
        name: "krige_blocks",
        prepare: |inputs| krige(inputs, isotropic()?.block(Block::new([15.0, 15.0, 5.0]))),
    },
];

fn nearest() -> SearchPass {
    SearchPass::nearest(32)
}

fn isotropic() -> Result<Kriging> {
    Ok(Kriging::new().variogram("nugget(1) + spherical(9, 300)".parse()?).neighbourhood(nearest()))
}

fn anisotropic(inputs: &Inputs) -> Result<Run> {
    let variogram = "nugget(1) + spherical(9, 300/150/30, azimuth=30)".parse()?;
    let search = nearest().distance(Distance::Ranges);
    krige(inputs, Kriging::new().variogram(variogram).neighbourhood(search))
}

fn krige(inputs: &Inputs, kriging: Kriging) -> Result<Run> {
    let (xyz, grade, targets) =
        (inputs.matrix("xyz")?, inputs.vector("grade")?, inputs.matrix("targets")?);
    Ok(Box::new(move || mean_estimate(&kriging.fit(&xyz, &grade)?, &targets)))
}
