//! Experimental variograms in several directions, and a model through them.

use std::path::Path;

use orelab_core::{Monitor, Result};
use orelab_geostat::variography::{
    AutomaticFit, Bin, Direction, ExperimentalVariogram, Lags, LeastSquaresFit, Plane, Variogram,
    VariogramMap,
};
use orelab_table::{Cells, write_table};
use serde::{Deserialize, Serialize};

use crate::samples::Samples;

/// How a [`Study`] finds its model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fitting {
    /// From the samples, whatever the lags.
    Automatic(AutomaticFit),
    /// Through the experimental variograms.
    LeastSquares(LeastSquaresFit),
}

/// Which variograms to compute, and whether to fit a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    lags: Lags,
    directions: Vec<Direction>,
    fitting: Option<Fitting>,
}

/// The result of a [`Study`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// One for each direction, or one in all.
    pub experimental: Vec<ExperimentalVariogram>,
    /// The model, if one was asked for.
    pub model: Option<Variogram>,
    /// What the user should hear of, a line each.
    pub notes: Vec<String>,
}

impl Study {
    /// One variogram with these lags, and no model.
    pub fn new(lags: Lags) -> Self {
        Self { lags, directions: Vec::new(), fitting: None }
    }

    /// A variogram in each of these directions, if there are any.
    pub fn directions(self, directions: impl IntoIterator<Item = Direction>) -> Self {
        Self { directions: directions.into_iter().collect(), ..self }
    }

    /// Also fits a model.
    pub fn fitting(self, fitting: impl Into<Option<Fitting>>) -> Self {
        Self { fitting: fitting.into(), ..self }
    }

    /// The variograms of one variable, or the cross-variograms of two.
    ///
    /// # Errors
    /// Those of [`Lags::estimate`] and of the fit.
    pub fn run(&self, samples: &Samples, monitor: Monitor<'_>) -> Result<Findings> {
        let training = samples.training()?.with_monitor(monitor);
        let mut each: Vec<Lags> = self.directions.iter().map(|&d| self.lags.direction(d)).collect();
        if each.is_empty() {
            each.push(self.lags);
        }
        let experimental: Vec<_> =
            each.iter().map(|lags| lags.estimate(&training)).collect::<Result<_>>()?;

        let mut notes = Vec::new();
        let coincident = experimental[0].coincident_pairs;
        if coincident > 0 {
            notes.push(format!("pairs of samples at one position, in no bin: {coincident}"));
        }
        if experimental.iter().flat_map(|variogram| &variogram.bins).all(|bin| bin.pairs == 0) {
            notes.push("no bin has a pair: try longer lags or a wider tolerance".to_owned());
        }
        let model = match &self.fitting {
            None => None,
            Some(Fitting::Automatic(fit)) => Some(fit.train(&training)?),
            Some(Fitting::LeastSquares(fit)) => {
                let fitted = fit.fit(&experimental)?;
                if !fitted.sill_reached {
                    notes.push(
                        "the sill lies beyond the lags, so the range is uncertain".to_owned(),
                    );
                }
                Some(fitted.model)
            }
        };
        notes.extend(model.iter().map(|model| format!("model: {model}")));
        Ok(Findings { experimental, model, notes })
    }
}

impl Findings {
    /// Writes a row per bin: `lower, upper, distance, gamma, pairs`; then `azimuth, dip` if there
    /// are directions; then `model`, unless it depends on a direction and there is none.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> orelab_table::Result<()> {
        let rows: Vec<(&Bin, Option<Direction>)> = (self.experimental.iter())
            .flat_map(|variogram| variogram.bins.iter().map(|bin| (bin, variogram.lags.direction)))
            .collect();
        let of_bins = |number: fn(&Bin) -> f64| rows.iter().map(|(bin, _)| number(bin)).collect();
        let mut columns: Vec<(&str, Vec<f64>)> = vec![
            ("lower", of_bins(|bin| bin.lower)),
            ("upper", of_bins(|bin| bin.upper)),
            ("distance", of_bins(|bin| bin.distance)),
            ("gamma", of_bins(|bin| bin.gamma)),
            ("pairs", of_bins(|bin| bin.pairs as f64)),
        ];
        let directions: Option<Vec<Direction>> = rows.iter().map(|row| row.1).collect();
        if let Some(directions) = &directions {
            columns.push(("azimuth", directions.iter().map(|d| d.azimuth).collect()));
            columns.push(("dip", directions.iter().map(|d| d.dip).collect()));
        }
        let is_isotropic =
            |model: &Variogram| model.structures().iter().all(|s| s.scale().is_sphere());
        if let Some(model) = self.model.as_ref().filter(|m| directions.is_some() || is_isotropic(m))
        {
            let gamma = |(bin, direction): &(&Bin, Option<Direction>)| {
                let axis = direction.map(|d| d.orientation()).unwrap_or_default().axes()[0];
                model.gamma(axis.map(|c| c * bin.distance))
            };
            columns.push(("model", rows.iter().map(gamma).collect()));
        }
        write_numbers(path.as_ref(), &columns)
    }
}

/// Writes a row per cell: `east, north` or `along, up`, then `gamma, pairs`.
///
/// # Errors
/// If the file cannot be written.
pub fn write_map(map: &VariogramMap, path: impl AsRef<Path>) -> orelab_table::Result<()> {
    let [across, upward] =
        if map.plane == Plane::Plan { ["east", "north"] } else { ["along", "up"] };
    let cells =
        map.gamma.indexed_iter().map(|((row, column), _)| (map.centres[column], map.centres[row]));
    let (columns, rows) = cells.unzip();
    let gamma = map.gamma.iter().copied().collect();
    let pairs = map.pairs.iter().map(|&pairs| pairs as f64).collect();
    write_numbers(
        path.as_ref(),
        &[(across, columns), (upward, rows), ("gamma", gamma), ("pairs", pairs)],
    )
}

fn write_numbers(path: &Path, columns: &[(&str, Vec<f64>)]) -> orelab_table::Result<()> {
    let cells: Vec<_> = columns.iter().map(|(_, numbers)| Cells::numbers(numbers)).collect();
    write_table(path, columns.iter().map(|(name, _)| name), &cells)
}
