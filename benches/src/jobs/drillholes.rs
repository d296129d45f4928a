use anyhow::Result;
use orelab::drillhole::{Compositor, Drillholes, Hole, Intervals, Station, Trajectory};
use orelab::ndarray::{Array2, Array3};
use rayon::prelude::*;

use super::{Job, Run};
use crate::inputs::Inputs;

pub const JOBS: &[Job] =
    &[Job { name: "desurvey", prepare: desurvey }, Job { name: "composite", prepare: composite }];

struct Surveys {
    collars: Array2<f64>,
    stations: Array3<f64>,
}

impl Surveys {
    fn load(inputs: &Inputs) -> Result<Self> {
        Ok(Self { collars: inputs.matrix("collars")?, stations: inputs.array("stations")? })
    }

    fn desurvey(&self) -> Result<Vec<Hole>> {
        let hole = |hole: usize| {
            let station = |at| {
                let [depth, azimuth, dip] = [0, 1, 2].map(|part| self.stations[[hole, at, part]]);
                Station { depth, azimuth, dip }
            };
            let stations: Vec<_> = (0..self.stations.dim().1).map(station).collect();
            let collar = [0, 1, 2].map(|axis| self.collars[[hole, axis]]);
            Ok(Hole::new(format!("DH{hole:05}"), Trajectory::from_survey(collar, &stations)?))
        };
        (0..self.collars.nrows()).into_par_iter().map(hole).collect()
    }
}

fn desurvey(inputs: &Inputs) -> Result<Run> {
    let (surveys, depths) = (Surveys::load(inputs)?, inputs.vector("depths")?);
    Ok(Box::new(move || {
        let locate = |hole: &Hole| depths.mapv(|depth| hole.trajectory.position(depth));
        let positions: Vec<_> = surveys.desurvey()?.par_iter().map(locate).collect();
        let total: f64 = positions.iter().flatten().map(|[_, _, z]| z).sum();
        Ok(total / (positions.len() * depths.len()) as f64)
    }))
}

fn composite(inputs: &Inputs) -> Result<Run> {
    let (surveys, grades) = (Surveys::load(inputs)?, inputs.matrix("grades")?);
    let (tops, bottoms) = (inputs.matrix("tops")?, inputs.matrix("bottoms")?);
    Ok(Box::new(move || {
        let rows =
            tops.indexed_iter().zip(&bottoms).map(|(((hole, _), &from), &to)| (hole, from, to));
        let mut table = Intervals::new("assays", rows);
        for (name, values) in ["CU", "NI", "S"].into_iter().zip(grades.columns()) {
            table = table.with_assay(name, values.iter().copied());
        }
        let drillholes = Drillholes::new(surveys.desurvey()?, vec![table])?;
        let composites = Compositor::new(5.0).composite(&drillholes)?;
        Ok(composites.grades.column(0).mean().unwrap_or(f64::NAN))
    }))
}
