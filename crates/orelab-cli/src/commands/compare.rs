use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use orelab::table::{Table, is_missing};
use orelab::workflows::block_model::collar_surface;
use orelab::workflows::grade::{self, Compare, Findings, Study};
use orelab::workflows::samples::{Categories, Samples};

use super::krige::{CovariateColumns, Sides, Tonnage, parse_sides};
use crate::context::{BadUsage, Context, protect_inputs};
use crate::samples_input::SamplesInput;

/// Tune grade models, score them on held-out holes, and write a report
///
/// Writes scores.csv, predictions.csv (with 90% intervals) and report.html, and prints the scores.
/// Where there are no holes, squares of ground are held out. Random folds are shown beside them.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab compare composites.csv --value FE -o study
  orelab compare composites.csv --value CU --models kriging,auto,forest+kriging -o study
  orelab compare composites.csv --value FE --method paper --min-grade 50 -o paper")]
pub struct Args {
    /// The column of values
    #[arg(long, value_name = "COL")]
    value: String,
    /// The folder to write into
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Any that `fit` knows, paper-kriging, or NAME+kriging to krige a learner's residuals
    /// [default: kriging,forest,boosting,knn,svr,auto]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Option<Vec<String>>,
    /// The protocol
    #[arg(long, default_value = "holes")]
    method: Method,
    /// The number of folds [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    folds: Option<u16>,
    /// Hold out each label of this column in turn, and score no other folds
    #[arg(long, value_name = "COL", conflicts_with = "folds")]
    fold_column: Option<String>,
    /// Leave out the random folds, which halves the time
    #[arg(long)]
    no_random_folds: bool,
    /// The settings that each search tries [default: 20, or the paper's 95% of them all]
    #[arg(long, value_name = "N")]
    candidates: Option<NonZeroUsize>,
    /// Drop the samples below this grade first, as the paper drops those under 50% Fe
    #[arg(long, value_name = "GRADE", allow_negative_numbers = true)]
    min_grade: Option<f64>,
    #[command(flatten)]
    covariates: CovariateColumns,
    /// The sides of the report's blocks [default: about 60 across the deposit]
    #[arg(long, value_name = "DX,DY,DZ", value_parser = parse_sides)]
    blocks: Option<Sides>,
    #[command(flatten)]
    tonnage: Tonnage,
    #[command(flatten)]
    input: SamplesInput,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// Folds of whole holes
    Holes,
    /// One random split of 85 to 15, with the paper's searches and tables
    Paper,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut compare = self.compare(context)?;
        ensure!(!self.output.is_file(), "{} is a file: name a folder", self.output.display());
        for name in Findings::FILES {
            protect_inputs(&self.output.join(name), [self.input.file()])?;
        }
        let (table, mut samples) = self.input.read(context, &[&self.value])?;
        let notice = self.min_grade.map(|least| {
            format!(
                "{} samples under {least} were dropped, so the block grades and tonnages \
                 overstate the deposit.",
                samples.drop_below(least)
            )
        });
        notice.iter().for_each(|notice| context.note(notice));
        if let Some(name) = &self.fold_column {
            compare = compare.given_folds(read_folds(&table, &samples, name)?);
        }
        let reader = self.input.reader();
        let covariates = self.covariates.read(
            &reader,
            &table,
            &samples,
            self.fold_column.as_slice(),
            context,
        )?;
        let sides = self.blocks.map(|sides| sides.for_samples(&samples, "--blocks")).transpose()?;
        let mut study =
            Study::new(compare).block_size(sides).surface(collar_surface(&reader, &table)?);
        if let Some((density, unit)) = self.tonnage.density(&reader, &table, context)? {
            study = study.density(density, unit);
        }
        let mut findings =
            context.with_progress(|monitor| study.run(&samples, &covariates, monitor))?;
        findings.notice = notice;
        findings.write(&self.output)?;
        findings.compared.notes.iter().for_each(|note| context.note(note));
        // The files are in place, so a reader that has gone away is no failure.
        _ = write!(std::io::stdout(), "{}", findings.compared);
        context.note(format_args!("wrote {}", self.output.join("report.html").display()));
        Ok(())
    }

    fn compare(&self, context: &Context) -> Result<Compare, BadUsage> {
        let mut compare = Compare::new().seed(context.seed);
        if self.no_random_folds {
            compare = compare.random_folds(false);
        }
        if self.method == Method::Paper {
            if self.folds.is_some() {
                return Err(BadUsage(
                    "--method paper has one split, so it takes no --folds".into(),
                ));
            }
            compare = compare.method(grade::Method::Paper);
        }
        compare = self.models.iter().fold(compare, Compare::models);
        compare = self.folds.into_iter().map(usize::from).fold(compare, Compare::folds);
        compare = self.candidates.into_iter().map(usize::from).fold(compare, Compare::candidates);
        compare.contenders(0).map_err(|error| BadUsage(error.to_string()))?;
        Ok(compare)
    }
}

fn read_folds(table: &Table, samples: &Samples, name: &str) -> Result<Vec<usize>> {
    let column = table.column(name)?;
    let labels = column.labels()?;
    if let Some(&row) = samples.rows.iter().find(|&&row| is_missing(labels[row])) {
        return Err(column.error(row, "the sample has no fold: give it one").into());
    }
    Ok(Categories::new(samples.rows.iter().map(|&row| labels[row])).numbers)
}
