//! Mixtures of known proportions, reduced to their metrics.

use ndarray::{Array2, Axis, s};
use orelab_core::Monitor;
use orelab_core::random::stream;
use orelab_features::Window;
use orelab_mixing::{EndmemberClasses, simplex_grid};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::{BoomerangMetrics, Endmembers, IronBoomerang, IronStatus, Method, Mineral};
use super::{Result, boomerang_metrics};

/// Steps of 5%.
const DIVISIONS: usize = 20;
/// Above the 864 of the paper's library.
const MAX_TRIPLES: usize = 1024;
/// A smaller library is mixed again under fresh noise, so that the forest sees its spread.
const MIN_NOISY_TRIPLES: usize = 24;

pub(super) struct TrainingSet {
    /// Of the mixtures that could be measured.
    pub metrics: Vec<BoomerangMetrics>,
    pub proportions: Array2<f64>,
}

impl TrainingSet {
    pub fn new(
        parameters: &IronBoomerang,
        endmembers: &Endmembers,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        parameters.check()?;
        let measured = Window::new(Window::IRON_OXIDE.from, Window::SWIR_DROP_OFF.to);
        let bands = measured.bands(endmembers.wavelengths());
        let wavelengths = &endmembers.wavelengths()[bands.clone()];
        let members =
            Mineral::ALL.map(|m| endmembers.mixed_as(m).slice_move(s![.., bands.clone()]));
        let classes = EndmemberClasses::new(&members, parameters.law)?;
        let grid = simplex_grid(Mineral::ALL.len(), DIVISIONS)?;

        let (noisy, triples) = (parameters.method != Method::Paper, classes.combination_count());
        let rounds = if noisy { MIN_NOISY_TRIPLES.div_ceil(triples) } else { 1 };
        let batches = rounds * triples.min(MAX_TRIPLES);
        let task = monitor.task("endmember triples", batches);
        let measure = |batch: usize| -> Result<_> {
            // The forest's trees take the streams from 0 upward.
            let mut random = stream(parameters.seed, !(batch as u64));
            let triple =
                if triples > MAX_TRIPLES { random.random_range(0..triples) } else { batch };
            let mut spectra = classes.mix(triple, &grid)?;
            if noisy {
                spectra.mapv_inplace(|r| {
                    r + parameters.noise * random.sample::<f64, _>(StandardNormal)
                });
            }
            task.advance(1).map_err(orelab_core::Error::from)?;
            boomerang_metrics(wavelengths, &spectra)
        };
        let all = (0..batches).into_par_iter().map(measure).collect::<Result<Vec<_>>>()?.concat();

        let usable =
            all.into_iter().enumerate().filter(|(_, found)| found.status == IronStatus::Ok);
        let (rows, metrics): (Vec<_>, _) =
            usable.map(|(at, found)| (at % grid.nrows(), found)).unzip();
        Ok(Self { metrics, proportions: grid.select(Axis(0), &rows) })
    }
}
