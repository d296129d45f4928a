use ndarray::{Array2, ArrayRef2, ArrayView2, aview2, s};
use orelab_core::{
    Error, FittedRegressor, Monitor, Prediction, Regressor, Result, Status, Training,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

use super::dense::Dense;
use super::drift::Drift;
use super::estimates::Solution;
use super::moving::{Found, Moving};
use super::sites::{Place, Sites};
use super::system::{Moments, System};
use super::{Estimates, Kriging, MAX_SYSTEM, Neighbourhood, Weights};
use crate::variography::{AutomaticFit, Variogram};

/// Targets in one triangular solve. It is fixed, so that rounding does not depend on the threads.
const DENSE_BLOCK: usize = 128;
/// The most targets that one task puts in spatial order.
const MOVING_BLOCK: usize = 8192;

/// What is withheld when a sample is estimated from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeaveOut {
    /// The sample, and any at the same place.
    Sample,
    /// Its whole hole, or only itself if there are no groups.
    Hole,
}

impl LeaveOut {
    pub(super) fn removes(self, sites: &Sites, target: usize, site: usize) -> bool {
        let by_hole = self == Self::Hole && !sites.holes.is_empty();
        if by_hole { sites.holes[site] == sites.holes[target] } else { site == target }
    }
}

/// All that is saved. The rest of a model is rebuilt from it, through the same checks as in fitting.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Saved {
    parameters: Kriging,
    variograms: Vec<Variogram>,
    features: Array2<f64>,
    targets: Array2<f64>,
    groups: Option<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub(super) enum Solver {
    All(Vec<Dense>),
    Moving(Moving),
}

/// Samples and their variograms, ready to estimate. Made by fitting a [`Kriging`].
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Saved")]
pub struct KrigingModel {
    saved: Saved,
    sites: Sites,
    point_systems: Vec<System>,
    /// On the support asked for.
    systems: Vec<System>,
    pub(super) solver: Solver,
}

impl Regressor for Kriging {
    type Model = KrigingModel;

    fn train(&self, training: &Training<'_>) -> Result<KrigingModel> {
        let sites = checked_sites(self, training)?;
        let variograms = match self.variograms.is_empty() {
            true => fit_variograms(self, &sites, training.monitor())?,
            false => self.variograms.clone(),
        };
        let saved = Saved {
            parameters: self.clone(),
            variograms,
            features: training.features().to_owned(),
            targets: training.targets().to_owned(),
            groups: training.groups().map(<[usize]>::to_vec),
        };
        KrigingModel::assemble(saved, sites)
    }
}

fn checked_sites(parameters: &Kriging, training: &Training<'_>) -> Result<Sites> {
    let sites = Sites::new(parameters, training)?;
    // Each variogram keeps a matrix, and together they get the room of the largest single one.
    let matrices = if parameters.variograms.len() == 1 { 1 } else { sites.output_count };
    let limit = (MAX_SYSTEM.pow(2) / matrices).isqrt();
    if parameters.neighbourhood == Neighbourhood::All && sites.len() > limit {
        let (what, advice) = ("the number of samples in one system", "use a moving neighbourhood");
        return Err(Error::TooLarge { what, size: sites.len(), limit, advice });
    }
    Ok(sites)
}

fn fit_variograms(
    parameters: &Kriging,
    sites: &Sites,
    monitor: Monitor<'_>,
) -> Result<Vec<Variogram>> {
    let drift = Drift::new(parameters, sites.dimensions);
    let points = aview2(&sites.points).slice_move(s![.., ..sites.dimensions.max(2)]);
    let fit = |column| {
        let residuals = drift.residuals(sites, column);
        let training = Training::new(&points, &residuals)?.with_monitor(monitor);
        let has_holes = !sites.holes.is_empty();
        let training = if has_holes { training.with_groups(&sites.holes)? } else { training };
        AutomaticFit::new().train(&training)
    };
    (0..sites.output_count).map(fit).collect()
}

impl KrigingModel {
    fn assemble(saved: Saved, sites: Sites) -> Result<Self> {
        let Saved { parameters, variograms, .. } = &saved;
        let is_whole = variograms.len() == 1 || variograms.len() == sites.output_count;
        Error::require_intact(is_whole, "the variograms do not match the variables")?;
        let (drift, width) =
            (Drift::new(parameters, sites.dimensions), sites.output_count / variograms.len());
        let system = |(at, variogram): (usize, &Variogram)| {
            let columns = at * width..(at + 1) * width;
            System::new(variogram.clone(), columns, drift, parameters.measurement_error)
        };
        let point_systems: Vec<System> = variograms.iter().enumerate().map(system).collect();
        let systems = match parameters.block.map(|block| block.offsets(sites.dimensions)) {
            Some(offsets) => point_systems.iter().map(|system| system.over(&offsets)).collect(),
            None => point_systems.clone(),
        };
        let solver = match &parameters.neighbourhood {
            Neighbourhood::All => {
                let dense = |system| Dense::new(system, &sites, (0..sites.len() as u32).collect());
                Solver::All(systems.iter().map(dense).collect::<Result<_>>()?)
            }
            Neighbourhood::Passes(passes) => {
                Solver::Moving(Moving::new(passes, &variograms[0], &sites)?)
            }
        };
        Ok(Self { saved, sites, point_systems, systems, solver })
    }

    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &Kriging {
        &self.saved.parameters
    }

    /// The variograms in use, whether given or fitted: one, or one for each predicted column.
    pub fn variograms(&self) -> &[Variogram] {
        &self.saved.variograms
    }

    /// How many samples were averaged into an earlier one at the same place.
    pub fn merged_samples(&self) -> usize {
        self.sites.site_of_row.len() - self.sites.len()
    }

    /// Predicts each row, and adds the slope of regression, the kriging efficiency, the number of
    /// samples and the search pass.
    ///
    /// # Errors
    /// A wrong width, or cancellation.
    pub fn estimate(&self, rows: &ArrayRef2<f64>, monitor: Monitor<'_>) -> Result<Estimates> {
        self.check_width(rows.ncols())?;
        let mut solution =
            self.solve(&self.systems, rows.as_standard_layout().view(), None, monitor)?;
        let is_missing = |&row: &usize| rows.row(row).iter().any(|value| !value.is_finite());
        let missing: Vec<usize> = (0..rows.nrows()).filter(is_missing).collect();
        missing.iter().for_each(|&row| solution.found[row] = None);
        let mut estimates = solution.estimates(self.parameters(), &self.systems);
        missing.iter().for_each(|&row| estimates.prediction.statuses[row] = Status::MissingInput);
        Ok(estimates)
    }

    /// Estimates each training row, as a point, without itself or without its hole.
    ///
    /// The variograms stay as they are. If they were fitted to these samples the scores flatter a
    /// little; cross-validating the [`Kriging`] itself refits them.
    ///
    /// # Errors
    /// Cancellation, or [`LeaveOut::Hole`] with [`Neighbourhood::All`].
    pub fn leave_out(&self, unit: LeaveOut, monitor: Monitor<'_>) -> Result<Estimates> {
        let Self { sites, point_systems: systems, .. } = self;
        let solution = if let Solver::All(solvers) = &self.solver {
            let by_sample = unit == LeaveOut::Sample || sites.holes.is_empty();
            Error::require(
                by_sample,
                "the neighbourhood",
                "all samples",
                "moving to leave holes out",
            )?;
            let mut moments = vec![Moments::UNSOLVED; sites.len() * sites.output_count];
            for (dense, system) in solvers.iter().zip(systems) {
                dense.leave_one_out(system, sites, &mut moments)?;
            }
            self.solution(
                moments,
                vec![Some(Found { pass: 0, sites: sites.len() - 1 }); sites.len()],
            )?
        } else {
            self.solve(systems, sites.features().view(), Some(unit), monitor)?
        };
        let rows: Vec<usize> = sites.site_of_row.iter().map(|&site| site as usize).collect();
        Ok(solution.select(&rows).estimates(self.parameters(), systems))
    }

    /// The weights behind the estimate at `target`, or `None` if the search finds too few samples.
    /// In simple kriging, what they leave of 1 goes to the mean.
    ///
    /// # Errors
    /// A wrong width, a target that is not finite, or an ill-conditioned system.
    pub fn weights(&self, target: &[f64]) -> Result<Option<Weights>> {
        self.check_width(target.len())?;
        let is_finite = target.iter().all(|value| value.is_finite());
        Error::require(is_finite, "the target", format_args!("{target:?}"), "finite")?;
        let (sites, place) = (&self.sites, Place::from_row(target, self.sites.dimensions));
        let mut members = Vec::new();
        match &self.solver {
            Solver::All(_) => members.extend(0..sites.len() as u32),
            Solver::Moving(moving) => _ = moving.finder()?.find(place.point, None, &mut members)?,
        }
        if members.is_empty() {
            return Ok(None);
        }
        members.sort_unstable();
        let member = |(row, site)| Some((row, members.binary_search(site).ok()?));
        let (rows, positions): (Vec<usize>, Vec<usize>) =
            sites.site_of_row.iter().enumerate().filter_map(member).unzip();
        let mut weights = Array2::zeros((rows.len(), sites.output_count));
        for (at, system) in self.systems.iter().enumerate() {
            let of_sites = match &self.solver {
                Solver::All(solvers) => solvers[at].weights(system, sites, place),
                Solver::Moving(_) => {
                    Dense::new(system, sites, members.clone())?.weights(system, sites, place)
                }
            }?;
            for (row, &position) in positions.iter().enumerate() {
                let sharers = f64::from(sites.counts[members[position] as usize]);
                weights
                    .slice_mut(s![row, system.columns.clone()])
                    .fill(of_sites[position] / sharers);
            }
        }
        Ok(Some(Weights { rows, weights }))
    }

    fn check_width(&self, found: usize) -> Result<()> {
        Error::require_columns("features", self.feature_count(), found)
    }

    fn solve(
        &self,
        systems: &[System],
        rows: ArrayView2<'_, f64>,
        left_out: Option<LeaveOut>,
        monitor: Monitor<'_>,
    ) -> Result<Solution> {
        let (sites, count) = (&self.sites, rows.nrows());
        let mut moments = vec![Moments::UNSOLVED; count * sites.output_count];
        let mut found = vec![Some(Found { pass: 0, sites: sites.len() }); count];
        let block = match self.solver {
            Solver::All(_) => DENSE_BLOCK,
            Solver::Moving(_) => {
                count.div_ceil(4 * rayon::current_num_threads()).clamp(64, MOVING_BLOCK)
            }
        };
        let task = monitor.task("kriging", count);
        let blocks =
            moments.par_chunks_mut(block * sites.output_count).zip(found.par_chunks_mut(block));
        blocks.enumerate().try_for_each(|(number, (moments, found))| -> Result<()> {
            let first = number * block;
            let rows = rows.slice(s![first..first + found.len(), ..]);
            match &self.solver {
                Solver::Moving(moving) => {
                    let left_out = left_out.map(|unit| (unit, first));
                    moving.solve(systems, sites, rows, left_out, (moments, found))?;
                }
                Solver::All(solvers) => {
                    let values = rows.as_slice().unwrap_or_default().chunks_exact(rows.ncols());
                    let targets: Vec<_> =
                        values.map(|row| Place::from_row(row, sites.dimensions)).collect();
                    for (dense, system) in solvers.iter().zip(systems) {
                        dense.solve(system, sites, &targets, moments)?;
                    }
                }
            }
            Ok(task.advance(rows.nrows())?)
        })?;
        self.solution(moments, found)
    }

    fn solution(&self, moments: Vec<Moments>, found: Vec<Option<Found>>) -> Result<Solution> {
        let shape = (found.len(), self.sites.output_count);
        Ok(Solution {
            moments: Array2::from_shape_vec(shape, moments).map_err(Error::other)?,
            found,
        })
    }
}

#[typetag::serde(name = "kriging")]
impl FittedRegressor for KrigingModel {
    fn feature_count(&self) -> usize {
        self.saved.features.ncols()
    }

    fn target_count(&self) -> usize {
        self.sites.output_count
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let solution = self.solve(&self.systems, rows, None, Monitor::default())?;
        Ok(solution.prediction(self.parameters(), &self.systems))
    }

    // `validate` has nothing left to check: loading rebuilds the model as fitting does.
}

impl Serialize for KrigingModel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.saved.serialize(serializer)
    }
}

impl TryFrom<Saved> for KrigingModel {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let training = Training::new(&saved.features, &saved.targets)?;
        let training = match &saved.groups {
            Some(groups) => training.with_groups(groups)?,
            None => training,
        };
        let sites = checked_sites(&saved.parameters, &training)?;
        Self::assemble(saved, sites)
    }
}
