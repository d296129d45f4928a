use anyhow::Result;
use orelab::report::{Mark, Plot};

use super::{Job, Run};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[Job { name: "figure", prepare: figure }];

fn figure(inputs: &Inputs) -> Result<Run> {
    let (xyz, grade, path) =
        (inputs.matrix("xyz")?, inputs.vector("grade")?, inputs.path("plan.svg"));
    Ok(Box::new(move || {
        let points = Mark::points(xyz.column(0), xyz.column(1)).colour_by_value(&grade);
        let svg = Plot::new("Plan").with(points).to_svg()?;
        std::fs::write(&path, &svg)?;
        Ok(svg.len() as f64 / 1e3)
    }))
}
