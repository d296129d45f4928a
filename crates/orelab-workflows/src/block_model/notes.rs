//! What the user should be told about a run, a line each.

use orelab_core::{FittedRegressor, Status};
use orelab_geostat::blocks::{BlockStatus, Inventory, Summary};
use orelab_geostat::kriging::{ByDomainModel, KrigingModel};

use super::{DomainColumn, WithDiagnosticsModel};

/// A model's warnings and, for kriging, the variograms that were fitted and the samples that were
/// averaged, domain by domain.
pub fn kriging_notes(model: &dyn FittedRegressor, domains: Option<&DomainColumn>) -> Vec<String> {
    let mut notes = model.warnings();
    if let Some((model, domains)) = model.downcast_ref::<ByDomainModel>().zip(domains) {
        for (number, model) in model.models() {
            let own = kriging_notes(model, None).into_iter();
            notes.extend(own.map(|note| format!("domain {}: {note}", domains.name(number))));
        }
        let unfitted = model.unfitted().iter().map(|&number| domains.name(number));
        notes.extend(unfitted.map(|name| format!("domain {name}: too few samples to estimate")));
    }
    let diagnosed = model.downcast_ref::<WithDiagnosticsModel>().map(|model| &model.0);
    if let Some(model) = model.downcast_ref::<KrigingModel>().or(diagnosed) {
        if model.parameters().variograms.is_empty() {
            notes.extend(model.variograms().iter().map(|it| format!("fitted variogram: {it}")));
        }
        if let merged @ 1.. = model.merged_samples() {
            notes.push(format!("samples averaged with another at the same place: {merged}"));
        }
    }
    notes
}

/// How many targets have each status, and what to do about those that can be helped.
pub fn status_notes(statuses: &[(BlockStatus, usize)]) -> Vec<String> {
    let note = |&(status, count): &(BlockStatus, usize)| {
        let advice = match status {
            BlockStatus::Asked(Status::IllConditioned) => {
                " (give the variogram a nugget; or, under a drift, search more widely)"
            }
            BlockStatus::NearUnassayedCore => {
                " (not estimated; `composite --unsampled` can give such core a grade)"
            }
            _ if status.is_clipped() => " (clipped)",
            _ => "",
        };
        format!("{status}: {count}{advice}")
    };
    statuses.iter().map(note).collect()
}

/// The grid, the statuses, and the total beside the samples' mean.
pub fn summary_notes(summary: &Summary) -> Vec<String> {
    let Summary { grid, total, sample_mean, declustered_mean, .. } = summary;
    let counts: Vec<String> =
        grid.counts()[..grid.dimensions()].iter().map(usize::to_string).collect();
    let reach =
        summary.reach.map(|reach| format!(", kept within {} of the drilling", rounded(reach)));
    let mut notes = vec![format!(
        "grid: {} blocks from {:?}{}",
        counts.join(" x "),
        grid.origin(),
        reach.unwrap_or_default()
    )];
    notes.extend(status_notes(&summary.statuses));
    if summary.negative_estimates > 0 {
        notes.push(format!("estimates below 0, left as they are: {}", summary.negative_estimates));
    }
    notes.push(format!("estimated: {}", described(total)));
    notes.push(format!(
        "samples' mean: {}, declustered {}",
        rounded(*sample_mean),
        rounded(*declustered_mean)
    ));
    notes
}

fn described(inventory: &Inventory) -> String {
    let tonnes = inventory.tonnes.map(|tonnes| format!(", {} tonnes", rounded(tonnes)));
    let grade = inventory.grade.map(|grade| format!(", mean grade {}", rounded(grade)));
    format!(
        "volume {}{}{}",
        rounded(inventory.volume),
        tonnes.unwrap_or_default(),
        grade.unwrap_or_default()
    )
}

/// To four significant figures.
fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}
