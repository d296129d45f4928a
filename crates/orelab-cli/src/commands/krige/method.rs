//! The arguments that choose the estimator and its search.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use orelab::geostat::kriging::{
    Block, Distance, Kriging, Neighbourhood, Response, SearchPass, Trend,
};
use orelab::table::Table;
use orelab::workflows::block_model::WithDiagnostics;
use orelab::workflows::samples::Samples;
use orelab::workflows::variography::load;
use orelab::{BoxedRegressor, Regressor};

use crate::context::BadUsage;

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Kriging")]
pub struct Method {
    /// A saved variogram, or text such as 'nugget(1) + spherical(9, 300)' [default: fit one]
    #[arg(long, value_name = "SPEC")]
    pub variogram: Option<PathBuf>,
    /// Simple kriging about this known mean
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, conflicts_with = "drift")]
    mean: Option<f64>,
    /// Universal kriging, with this drift in the coordinates
    #[arg(long)]
    drift: Option<Drift>,
    /// Krige logarithms, which --variogram and --mean then describe, and transform back
    #[arg(long)]
    lognormal: bool,
    /// The variance of the error in each sample, which smooths at the samples too
    #[arg(long, value_name = "VARIANCE", default_value_t = 0.0)]
    measurement_error: f64,
    /// Add the columns slope (of regression), efficiency, samples and pass
    #[arg(long)]
    diagnostics: bool,
    #[command(flatten)]
    search: Search,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Drift {
    Linear,
    Quadratic,
}

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "The search")]
struct Search {
    /// The N nearest by plain distance, or all samples
    /// [default: 32 by the variogram's ellipsoid, at most 4 from a hole]
    #[arg(long, value_name = "N|all", value_parser = parse_neighbours)]
    neighbours: Option<Neighbours>,
    /// Leave a target to the next pass, or unestimated, with fewer samples than this
    #[arg(long, value_name = "N")]
    min_neighbours: Option<usize>,
    /// Search within this plain distance. Several make passes
    #[arg(long, value_name = "LENGTH,...", value_delimiter = ',', conflicts_with = "ranges")]
    radius: Vec<f64>,
    /// Search within this multiple of the variogram's ellipsoid. Several make passes
    #[arg(long, value_name = "FACTOR,...", value_delimiter = ',')]
    ranges: Vec<f64>,
    /// The most samples from one hole
    #[arg(long, value_name = "N")]
    per_hole: Option<usize>,
    /// The most samples from one octant
    #[arg(long, value_name = "N")]
    per_octant: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Neighbours {
    All,
    Nearest(usize),
}

fn parse_neighbours(text: &str) -> Result<Neighbours, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(Neighbours::All);
    }
    let count: NonZeroUsize = text.parse().or(Err("expected a count of at least 1, or all"))?;
    Ok(Neighbours::Nearest(count.get()))
}

impl Method {
    pub fn regressor(&self, block: Option<Block>) -> Result<BoxedRegressor> {
        let mut kriging = Kriging::new()
            .variograms(self.variogram.as_ref().map(load).transpose()?)
            .neighbourhood(self.search.neighbourhood()?)
            .measurement_error(self.measurement_error)
            .response(if self.lognormal { Response::Lognormal } else { Response::Values })
            .trend(match (self.mean, self.drift) {
                (Some(mean), _) => Trend::Known(vec![mean]),
                (None, Some(Drift::Linear)) => Trend::Linear,
                (None, Some(Drift::Quadratic)) => Trend::Quadratic,
                (None, None) => Trend::Constant,
            });
        kriging.block = block;
        Ok(if self.diagnostics { WithDiagnostics(kriging).boxed() } else { kriging.boxed() })
    }

    /// Whether any of these flags was given.
    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }

    pub fn further_columns(&self) -> &'static [&'static str] {
        if self.diagnostics { &WithDiagnostics::COLUMNS } else { &[] }
    }

    /// Names the line of a value that the library could name only by its row.
    pub fn check_values(&self, table: &Table, column: &str, samples: &Samples) -> Result<()> {
        match samples.first_values().iter().position(|&value| self.lognormal && value <= 0.0) {
            Some(at) => Err(table
                .column(column)?
                .error(samples.rows[at], "--lognormal needs values above 0")
                .into()),
            None => Ok(()),
        }
    }
}

impl Search {
    fn neighbourhood(&self) -> Result<Neighbourhood, BadUsage> {
        let counts = [self.min_neighbours, self.per_hole, self.per_octant];
        let has_rules = counts != [None; 3] || !self.radius.is_empty() || !self.ranges.is_empty();
        let pass = match self.neighbours {
            Some(Neighbours::All) if has_rules => {
                return Err(BadUsage(
                    "--neighbours all takes no other rule of search: give a count".into(),
                ));
            }
            Some(Neighbours::All) => return Ok(Neighbourhood::All),
            Some(Neighbours::Nearest(count)) => SearchPass::nearest(count),
            None => SearchPass::default(),
        };
        let pass = self.min_neighbours.map_or(pass, |least| pass.at_least(least));
        let pass = self.per_hole.map_or(pass, |cap| pass.per_hole(cap));
        let pass = self.per_octant.map_or(pass, |cap| pass.per_octant(cap));
        let plain = self.radius.iter().map(|&radius| pass.distance(Distance::Plain).within(radius));
        let scaled =
            self.ranges.iter().map(|&factor| pass.distance(Distance::Ranges).within(factor));
        let passes: Vec<SearchPass> = plain.chain(scaled).collect();
        Ok(if passes.is_empty() { pass.into() } else { Neighbourhood::Passes(passes) })
    }
}
