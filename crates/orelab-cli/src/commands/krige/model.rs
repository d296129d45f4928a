//! The arguments that choose another estimator than kriging.

use std::num::NonZeroUsize;

use anyhow::Result;
use orelab::table::Table;
use orelab::workflows::grade::{Contender, Covariates};
use orelab::workflows::samples::{SampleReader, Samples};

use super::method::Method;
use crate::context::{BadUsage, Context};

#[derive(clap::Args)]
pub struct Model {
    /// Any that `compare` knows, such as auto, forest or idw, tuned as it tunes them
    #[arg(long, value_name = "NAME", default_value = "kriging")]
    model: String,
    /// The settings that the search of forest, boosting, knn or svr tries [default: 20]
    #[arg(long, value_name = "N")]
    candidates: Option<NonZeroUsize>,
    #[command(flatten)]
    pub covariates: CovariateColumns,
}

#[derive(clap::Args)]
pub struct CovariateColumns {
    /// The other assays and rock types that auto learns from, or `none` [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    covariates: Option<Vec<String>>,
}

impl Model {
    /// `None` for kriging.
    pub fn contender(
        &self,
        kriging: &Method,
        context: &Context,
    ) -> Result<Option<Contender>, BadUsage> {
        if self.model.trim().eq_ignore_ascii_case("kriging") {
            return match self.candidates {
                Some(_) => Err(BadUsage("kriging has no search, so no --candidates".into())),
                None => Ok(None),
            };
        }
        if kriging.is_set() {
            let flags = "--variogram, --neighbours and the like apply only to kriging";
            return Err(BadUsage(format!("{flags}, not to --model {}", self.model)));
        }
        let candidates = self.candidates.map_or(Contender::CANDIDATES, usize::from);
        let contender = Contender::named(&self.model, candidates, context.seed);
        contender.map(Some).map_err(|error| BadUsage(error.to_string()))
    }
}

impl CovariateColumns {
    pub fn read(
        &self,
        reader: &SampleReader,
        table: &Table,
        samples: &Samples,
        except: &[String],
        context: &Context,
    ) -> Result<Covariates> {
        let covariates = match self.covariates.as_deref() {
            None => Covariates::read_others(reader, table, samples, except),
            Some([only]) if only.eq_ignore_ascii_case("none") => Covariates::new(),
            Some(names) => Covariates::read(reader, table, samples, names)?,
        };
        covariates.notes().for_each(|note| context.note(note));
        Ok(covariates)
    }
}
