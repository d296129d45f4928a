use anyhow::Result;
use orelab::geostat::domaining::Domaining;
use orelab::geostat::variography::Lags;
use orelab::validation::metrics;

use super::{Job, Run};
use crate::inputs::Inputs;
use crate::referee::show;

pub const JOBS: &[Job] = &[
    Job { name: "variogram", prepare: variogram },
    Job { name: "domain", prepare: domain },
    Job { name: "silhouette", prepare: silhouette },
];

fn variogram(inputs: &Inputs) -> Result<Run> {
    let (xyz, grade) = (inputs.matrix("xyz")?, inputs.vector("grade")?);
    Ok(Box::new(move || {
        let bins = Lags::new(15.0, 20).variogram(&xyz, &grade)?.bins;
        show(bins.iter().map(|bin| format!("{bin:?}")));
        Ok(bins[19].gamma)
    }))
}

fn domain(inputs: &Inputs) -> Result<Run> {
    let (xyz, values) = (inputs.matrix("xyz")?, inputs.matrix("values")?);
    let planted = inputs.labels("planted")?;
    Ok(Box::new(move || {
        let labels = Domaining::new().domains(4).fit(&xyz, &values)?.labels;
        show(&labels);
        Ok(metrics::adjusted_rand(&Vec::from_iter(labels.into_iter().flatten()), &planted)?)
    }))
}

fn silhouette(inputs: &Inputs) -> Result<Run> {
    let (values, planted) = (inputs.matrix("values")?, inputs.labels("planted")?);
    Ok(Box::new(move || Ok(metrics::silhouette(&values, &planted)?)))
}
