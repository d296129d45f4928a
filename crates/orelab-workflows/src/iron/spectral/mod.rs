//! The default method: Bayesian unmixing as far as it fits, and a regression on shape beyond.

mod case;
mod posterior;
mod regression;
mod unmixing;
mod variation;

use ndarray::{Array2, ArrayRef2};
use serde::{Deserialize, Serialize};

use self::regression::ShapeRegression;
use self::unmixing::BayesianUnmixer;
use self::variation::Library;
use super::profile::{BINS, bin, bridged_rows, profiles};
use super::shape::shapes;
use super::{Endmembers, IronPrediction, IronStatus, Mineral, Result};

/// Unmixing loses its say as χ² per bin goes from the first of these to the second.
const MISFIT: [f64; 2] = [2.0, 4.0];
/// It has half the say when its own variance is this.
const EVEN_VARIANCE: f64 = 0.015;
/// With this much say, a spectrum is a mixture of the endmembers whatever its shape.
const CONCLUSIVE: f64 = 0.97;

#[derive(Clone, Copy, Debug)]
struct Estimate {
    proportions: [f64; 3],
    deviations: [f64; 3],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SpectralModel {
    unmixer: BayesianUnmixer,
    regression: ShapeRegression,
}

impl SpectralModel {
    pub const MIXTURES: usize = regression::MIXTURES;

    pub fn fit(endmembers: &Endmembers, seed: u64) -> Result<Self> {
        let profile = |spectra: &ArrayRef2<f64>| profiles(endmembers.wavelengths(), spectra);
        let [a, b, c] = Mineral::ALL.map(|mineral| profile(&endmembers.mixed_as(mineral)));
        let (oxides, others) = ([a?, b?, c?], profile(&endmembers.others())?);
        let has = |class: &Array2<f64>, at| class.column(at).iter().all(|value| value.is_finite());
        let known: Vec<bool> = (0..BINS)
            .map(|at| oxides.iter().chain([&others]).all(|class| has(class, at)))
            .collect();
        let has_colour = known[..=bin(580.0)].iter().all(|&known| known);
        let library = Library { oxides: oxides.map(bridged_rows), others: bridged_rows(others) };
        let absent = endmembers.unresolved().first().map(|&mineral| mineral as usize);
        Ok(Self {
            regression: ShapeRegression::fit(&library, has_colour, seed)?,
            unmixer: BayesianUnmixer::fit(&library, known, absent, seed)?,
        })
    }

    /// Fills in the rows of `prediction` whose status is still `Ok`.
    pub fn predict(
        &self,
        wavelengths: &[f64],
        spectra: &ArrayRef2<f64>,
        prediction: &mut IronPrediction,
    ) -> Result<()> {
        let profiles = profiles(wavelengths, spectra)?;
        let shapes = shapes(&profiles)?;
        for reason in [IronStatus::MaskedBands, IronStatus::TooLittleIron] {
            prediction.withhold(reason, |row| shapes[row].status() == reason);
        }
        let rows: Vec<usize> =
            (0..shapes.len()).filter(|&row| prediction.statuses[row] == IronStatus::Ok).collect();
        let unmixed = self.unmixer.unmix(&profiles, rows.iter().copied())?;
        for row in rows {
            let by_shape = self.regression.estimate(&shapes[row]);
            let (by_fit, misfit) = unmixed[row].unwrap_or((by_shape, f64::INFINITY));
            let variance = by_fit.deviations.iter().map(|d| d * d / 3.0).sum::<f64>();
            let say = ((MISFIT[1] - misfit) / (MISFIT[1] - MISFIT[0])).clamp(0.0, 1.0)
                * (EVEN_VARIANCE / (EVEN_VARIANCE + variance));
            let blend = |a: f64, b: f64| say * a + (1.0 - say) * b;
            for at in 0..3 {
                prediction.proportions[[row, at]] =
                    blend(by_fit.proportions[at], by_shape.proportions[at]);
                prediction.deviations[[row, at]] =
                    blend(by_fit.deviations[at], by_shape.deviations[at]);
            }
            prediction.unmixed[row] = say;
            if say < CONCLUSIVE && shapes[row].status() != IronStatus::Ok {
                prediction.withhold_row(row, shapes[row].status());
            }
        }
        Ok(())
    }

    pub fn is_intact(&self) -> bool {
        self.unmixer.is_intact()
    }
}
