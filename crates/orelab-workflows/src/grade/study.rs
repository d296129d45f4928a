//! A comparison, with the variogram and the block model that a report shows beside it.

use orelab_core::Regressor;
use orelab_core::{Error, Monitor, Result, Training};
use orelab_geostat::blocks::{BlockGrid, BlockModel, Density, LengthUnit, Summary, Surface};
use orelab_geostat::kriging::KrigingModel;
use orelab_geostat::variography::{
    AutomaticFit, Direction, ExperimentalVariogram, Lags, Variogram,
};
use serde::{Deserialize, Serialize};

use super::folds::bounds;
use super::paper::PaperKriging;
use super::{Compare, Compared, Covariates, Holding};
use crate::samples::Samples;

const LAGS: usize = 16;
const PAPER_BLOCK: [f64; 3] = [25.0, 25.0, 10.0];

/// Compares models, then fills a block model with the best, at the blocks' centres.
#[derive(Clone, Debug)]
pub struct Study {
    compare: Compare,
    block_size: Option<[f64; 3]>,
    surface: Option<Surface>,
    density: Option<(Density, LengthUnit)>,
}

/// The result of a [`Study`], which can [`write`](Self::write) its tables and its report.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// The samples.
    pub samples: Samples,
    /// The scores.
    pub compared: Compared,
    /// The variogram that kriging fits to all the samples.
    pub variogram: Variogram,
    /// The samples' own, along each axis of that model, or in all directions if it has none.
    pub experimental: Vec<ExperimentalVariogram>,
    /// The block model of the best model.
    pub blocks: Summary,
    /// The covariates that were on offer.
    pub covariates: Vec<String>,
    /// A warning for the top of the report, such as that the data are simulated.
    pub notice: Option<String>,
}

impl Study {
    /// A study around this comparison.
    pub fn new(compare: Compare) -> Self {
        Self { compare, block_size: None, surface: None, density: None }
    }

    /// The sides of a block. By default about 60 span the deposit; the paper's are 25 × 25 × 10.
    pub fn block_size(self, sides: impl Into<Option<[f64; 3]>>) -> Self {
        Self { block_size: sides.into(), ..self }
    }

    /// Clips the blocks above this surface.
    pub fn surface(self, surface: impl Into<Option<Surface>>) -> Self {
        Self { surface: surface.into(), ..self }
    }

    /// Reports tonnes in place of volumes.
    pub fn density(self, density: Density, length_unit: LengthUnit) -> Self {
        Self { density: Some((density, length_unit)), ..self }
    }

    /// Runs the study.
    ///
    /// # Errors
    /// Those of [`Compare::run`], or a block size that gives too many blocks.
    pub fn run(
        &self,
        samples: &Samples,
        covariates: &Covariates,
        monitor: Monitor<'_>,
    ) -> Result<Findings> {
        let blocks = self.blocks(samples)?;
        let compared = self.compare.run(samples, covariates, monitor)?;
        let training = samples.training()?.with_monitor(monitor);
        let holding = if self.compare.is_paper() { Holding::Samples } else { Holding::Holes };
        let contenders = self.compare.contenders(samples.row_count())?;
        let best = contenders.into_iter().nth(compared.runs[0].comparison.best);
        let best = best.ok_or(Error::Empty { what: "models" })?.holding(holding);
        let model = best.train_with(&training, covariates)?;
        let variogram = match model.model().downcast_ref::<KrigingModel>() {
            Some(kriging) => kriging.variograms()[0].clone(),
            None if self.compare.is_paper() => {
                PaperKriging.train(&training)?.variograms()[0].clone()
            }
            None => AutomaticFit::new().train(&training)?,
        };
        Ok(Findings {
            samples: samples.clone(),
            compared,
            experimental: along_axes(&training, &variogram)?,
            variogram,
            blocks: blocks.summarise(&training, &model)?,
            covariates: covariates.names().map(str::to_owned).collect(),
            notice: None,
        })
    }

    fn blocks(&self, samples: &Samples) -> Result<BlockModel> {
        let covering = |size| BlockGrid::covering(&samples.points, size, 0.0, None);
        // The paper's blocks suit only a deposit of about its size, measured in metres.
        let suits = |grid: &BlockGrid| (1_000..2_000_000).contains(&grid.block_count());
        let paper = covering(PAPER_BLOCK).ok().filter(|it| self.compare.is_paper() && suits(it));
        let grid = match (self.block_size, paper) {
            (Some(size), _) => covering(size)?,
            (None, Some(grid)) => grid,
            (None, None) => covering(round_size(samples))?,
        };
        let blocks = BlockModel::new(grid)
            .surface(self.surface.clone())
            .unassayed(samples.unvalued_points.clone());
        Ok(self
            .density
            .iter()
            .fold(blocks, |it, (density, unit)| it.density(density.clone(), *unit)))
    }
}

/// Sides of 1, 2, 2.5 or 5 times a power of ten, for at most about 80 by 80 by 50 blocks.
fn round_size(samples: &Samples) -> [f64; 3] {
    let spans: Vec<f64> = bounds(&samples.points).iter().map(|[low, high]| high - low).collect();
    let round = |least: f64| {
        let power = 10_f64.powf(least.log10().floor());
        let mut sides = [1.0, 2.0, 2.5, 5.0, 10.0].into_iter().map(|step| step * power);
        sides.find(|&side| side >= least && side > 0.0).unwrap_or(1.0)
    };
    let across = round(spans.iter().take(2).fold(0.0, |most: f64, &span| most.max(span)) / 80.0);
    [across, across, spans.get(2).map_or(1.0, |span| round(span / 50.0))]
}

fn along_axes(training: &Training<'_>, model: &Variogram) -> Result<Vec<ExperimentalVariogram>> {
    let spanning = Lags::spanning(&training.features(), LAGS)?;
    let Some(ranges) = model.ellipsoid().filter(|ranges| !ranges.is_sphere()) else {
        return Ok(vec![spanning.estimate(training)?]);
    };
    let along = |(axis, range): ([f64; 3], f64)| {
        let width = spanning.width.min(1.2 * range / LAGS as f64);
        // A bandwidth keeps the short axis from swamping the long ones.
        let shortest =
            ranges.radii().into_iter().take(training.features().ncols()).fold(range, f64::min);
        let direction = Direction::along(axis).bandwidth((shortest / 8.0).max(width / 2.0));
        Lags::new(width, LAGS).direction(direction).estimate(training)
    };
    let axes = ranges.axes().into_iter().zip(ranges.radii());
    axes.take(training.features().ncols()).map(along).collect()
}
