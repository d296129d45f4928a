use anyhow::{Context, Result};
use orelab::mixing::{Constraint, MixingLaw, Unmixer};

use super::{Job, Run};
use crate::inputs::Inputs;
use crate::referee::show_array;

pub const JOBS: &[Job] = &[Job { name: "unmix", prepare: unmix }];

fn unmix(inputs: &Inputs) -> Result<Run> {
    let (endmembers, spectra) = (inputs.matrix("endmembers")?, inputs.matrix("spectra")?);
    Ok(Box::new(move || {
        let unmixer = Unmixer::new(&endmembers, MixingLaw::Reflectance, Constraint::NonNegative)?;
        let found = unmixer.unmix(&spectra)?;
        show_array(&found.weights);
        found.rmse.mean().context("no spectra")
    }))
}
