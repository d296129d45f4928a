//! The paper's test on hematites that the forest has not seen.

use ndarray::{Array1, Axis};
use orelab_core::{FittedRegressor, Monitor, Regressor, Training};
use orelab_mixing::MixingLaw;
use serde::{Deserialize, Serialize};

use super::training_set::TrainingSet;
use super::{BoomerangMetrics, Endmembers, FoldErrors, IronBoomerang, Method, Mineral, Result};

/// Six need 62 forests, and make 602 cases.
const MAX_HEMATITES: usize = 6;

/// The errors of proportions in mixtures with unseen hematites.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HematiteCases {
    /// The law of both the training and the test mixtures.
    pub law: MixingLaw,
    /// For each case, the names of the hematites trained on, and of those tested on.
    pub cases: Vec<(Vec<String>, Vec<String>)>,
    /// A row per case.
    pub errors: FoldErrors,
}

impl IronBoomerang {
    /// The paper's Table 4: the published method, trained on some of the hematites and tested on
    /// clean mixtures with some of the rest, in every such way. Three hematites make 12 cases.
    ///
    /// # Errors
    /// Unless there are 2 to 6 hematites; otherwise as [`train`](Self::train).
    pub fn leave_hematites_out(
        &self,
        endmembers: &Endmembers,
        monitor: Monitor<'_>,
    ) -> Result<HematiteCases> {
        let names = endmembers.names(Mineral::Hematite);
        let (count, allowed) = (names.len(), format_args!("from 2 to {MAX_HEMATITES}"));
        let in_range = (2..=MAX_HEMATITES).contains(&count);
        orelab_core::Error::require(in_range, "the number of hematites", count, allowed)?;
        let members = |set: usize| (0..count).filter(move |member| set >> member & 1 == 1);
        let named = |set| members(set).map(|member| names[member].clone()).collect();
        let mixtures = |rows: &[usize]| {
            let paper = self.method(Method::Paper);
            let set =
                TrainingSet::new(&paper, &endmembers.with_hematites(rows), Monitor::default());
            set.map(|set| (BoomerangMetrics::table(&set.metrics), set.proportions))
        };
        let singles = (0..count).map(|member| mixtures(&[member])).collect::<Result<Vec<_>>>()?;

        let all = (1 << count) - 1;
        let (task, mut cases, mut rmse) = (monitor.task("forests", all - 1), vec![], vec![]);
        for trained in 1..all {
            let (inputs, proportions) = mixtures(&members(trained).collect::<Vec<_>>())?;
            let forest = self.forest().train(&Training::new(&inputs, &proportions)?)?;
            let squares = singles.iter().map(|(inputs, truth)| {
                Ok((forest.predict(inputs)?.values - truth).pow2().sum_axis(Axis(0)))
            });
            let squares = squares.collect::<Result<Vec<Array1<f64>>>>()?;
            for tested in (1..all).filter(|tested| tested & trained == 0) {
                let rows: usize = members(tested).map(|member| singles[member].1.nrows()).sum();
                let sum = |at| members(tested).map(|member| squares[member][at]).sum::<f64>();
                rmse.push([0, 1, 2].map(|at: usize| (sum(at) / rows as f64).sqrt()));
                cases.push((named(trained), named(tested)));
            }
            task.advance(1).map_err(orelab_core::Error::from)?;
        }
        Ok(HematiteCases { law: self.law, cases, errors: FoldErrors { rmse: rmse.into() } })
    }

    /// [`leave_hematites_out`](Self::leave_hematites_out) with mixing in absorbance, then in
    /// reflectance: the two figures in each cell of the paper's Table 4.
    ///
    /// # Errors
    /// As that call.
    pub fn compare_laws(
        &self,
        endmembers: &Endmembers,
        monitor: Monitor<'_>,
    ) -> Result<[HematiteCases; 2]> {
        let under = |law| self.law(law).leave_hematites_out(endmembers, monitor);
        Ok([under(MixingLaw::Absorbance)?, under(MixingLaw::Reflectance)?])
    }
}
