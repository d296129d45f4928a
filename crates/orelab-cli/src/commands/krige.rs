mod blocks;
mod method;
mod model;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use orelab::geostat::blocks::{BlockGrid, top_cut};
use orelab::geostat::kriging::ByDomain;
use orelab::table::{AtomicFile, Reader, Table};
use orelab::workflows::block_model::{
    DomainColumn, NamedModel, kriging_notes, read_targets, status_notes, write_blocks, write_points,
};
use orelab::workflows::grade::{BlockAverage, Contender, Covariates, IntervalModel};
use orelab::workflows::samples::Samples;
use orelab::{FittedRegressor, Regressor};

use self::blocks::Blocks;
pub use self::blocks::{Sides, Tonnage, parse_sides};
use self::method::Method;
pub use self::model::CovariateColumns;
use self::model::Model;
use crate::context::{BadUsage, Context, protect_inputs};
use crate::samples_input::SamplesInput;

/// Estimate a grade at points, or in a block model
///
/// Writes x, y, z, estimate, variance and status. Blocks are kept where the drilling informs them
/// and below the surface, and their estimates are block averages. Another --model than kriging has
/// no variance, and adds lower and upper: a 90% interval for a sample taken there.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("targets").required(true).args(["at", "blocks"]))]
#[command(after_help = "Examples:
  orelab krige composites.csv --value CU --blocks 25,25,10 -o blocks.csv
  orelab krige composites.csv --value FE --blocks 25,25,10 --density 3.1 \\
      --cutoffs 50,55,60 --grade-tonnage tonnes.csv -o blocks.vtk
  orelab krige composites.csv --value FE --model auto --blocks 25,25,10 -o blocks.csv
  orelab krige soil.csv --value Zn --variogram 'nugget(1) + spherical(9, 300)' \\
      --neighbours 16 --at sites.csv -o estimates.csv")]
pub struct Args {
    /// The column of values
    #[arg(long, value_name = "COL")]
    value: String,
    /// A table of points to estimate, which keep their order
    #[arg(long, value_name = "POINTS", conflicts_with_all = blocks::FLAGS)]
    at: Option<PathBuf>,
    /// The sides of a block. In 2-D, DZ is a thickness, and 1 if left out
    #[arg(long, value_name = "DX,DY,DZ", value_parser = blocks::parse_sides)]
    blocks: Option<blocks::Sides>,
    /// The file to write: a table or, for blocks, .gslib or .vtk
    #[arg(long, short, value_name = "OUT.csv")]
    output: PathBuf,
    /// Lower every value above this one to it
    #[arg(long, value_name = "VALUE")]
    top_cut: Option<f64>,
    /// Estimate each domain from its own samples. A target takes the nearest sample's domain,
    /// unless POINTS has this column too
    #[arg(long, value_name = "COL")]
    domain_column: Option<String>,
    #[command(flatten)]
    model: Model,
    #[command(flatten)]
    input: SamplesInput,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    block_options: Blocks,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let contender = self.model.contender(&self.method, context)?;
        self.protect_files()?;
        let (table, mut samples) = self.input.read(context, &[&self.value])?;
        if let Some(cap) = self.top_cut {
            let cut = top_cut(&mut samples.values.column_mut(0), cap)?;
            let lost = 100.0 * cut.metal_lost;
            context.note(format_args!(
                "samples cut to {cap}: {}, losing {lost:.2}% of the metal",
                cut.capped
            ));
        }
        self.method.check_values(&table, &self.value, &samples)?;
        let domains =
            self.domain_column.as_ref().map(|name| DomainColumn::read(&table, &samples, name));
        let domains = domains.transpose()?;
        let covariates = match (&contender, &domains) {
            (Some(_), None) => {
                self.model.covariates.read(&self.input.reader(), &table, &samples, &[], context)?
            }
            _ => Covariates::new(),
        };
        let job = Job { args: &self, context, domains, samples, contender, covariates };
        match (&self.at, self.blocks) {
            (Some(points), _) => job.at_points(points),
            (None, Some(sides)) => job.in_blocks(table, sides),
            (None, None) => Err(BadUsage("give --at or --blocks".into()).into()),
        }
    }

    fn protect_files(&self) -> Result<()> {
        let tables =
            self.at.iter().chain(&self.block_options.topography).map(|it| Reader::file_of(it));
        let inputs: Vec<&Path> =
            tables.chain([self.input.file()]).chain(self.method.variogram.as_deref()).collect();
        let mut outputs = Vec::new();
        for output in std::iter::once(&self.output).chain(self.block_options.outputs()) {
            protect_inputs(output, &inputs)?;
            let absolute = std::path::absolute(output)?;
            if outputs.contains(&absolute) {
                return Err(
                    BadUsage(format!("{} is named as two outputs", output.display())).into()
                );
            }
            // Better to learn now than after an hour's kriging that a folder is missing.
            AtomicFile::create(output)
                .with_context(|| format!("cannot write {}", output.display()))?;
            outputs.push(absolute);
        }
        Ok(())
    }
}

struct Job<'a> {
    args: &'a Args,
    context: &'a Context,
    samples: Samples,
    domains: Option<DomainColumn>,
    /// The model, unless it is kriging.
    contender: Option<Contender>,
    covariates: Covariates,
}

impl Job<'_> {
    fn at_points(&self, path: &Path) -> Result<()> {
        let Self { args, context, samples, .. } = self;
        let table = args.input.options.read(path, context)?;
        let mut targets = read_targets(&args.input.reader(), &table, samples)?;
        let appended = self.domains.as_ref().map(|domains| domains.append(&table, &mut targets));
        let model = self.fit(None, appended.transpose()? == Some(true))?;
        let statuses = context.with_progress(|monitor| {
            write_points(
                &args.output,
                &targets,
                samples.points.ncols(),
                self.estimator(&*model),
                monitor,
            )
        })?;
        status_notes(&statuses).iter().for_each(|note| context.note(note));
        Ok(())
    }

    fn in_blocks(&self, table: Table, sides: blocks::Sides) -> Result<()> {
        let Self { args, context, samples, .. } = self;
        let blocks = args.block_options.model(sides, &args.input, &table, samples, context)?;
        drop(table);
        let model = self.fit(Some(blocks.grid()), false)?;
        let summary = context.with_progress(|monitor| {
            let samples = samples.training()?.with_monitor(monitor);
            write_blocks(&args.output, &blocks, &samples, self.estimator(&*model))
        })?;
        args.block_options.report(&summary, context)
    }

    fn fit(
        &self,
        grid: Option<&BlockGrid>,
        targets_have_domains: bool,
    ) -> Result<Box<dyn FittedRegressor>> {
        let Self { args, context, samples, domains, contender, covariates } = self;
        let block = grid.map(|grid| args.block_options.support(grid, contender.is_none()));
        let regressor = match contender {
            Some(contender) => contender.clone().boxed(),
            None => args.method.regressor(block)?,
        };
        let model = context.with_progress(|monitor| match domains {
            None => {
                let training = samples.training()?.with_monitor(monitor);
                let Some(contender) = contender else { return Ok(regressor.train(&training)?) };
                Ok(contender.train_with(&training, covariates)?.into())
            }
            Some(domains) if targets_have_domains => {
                domains.fit(&ByDomain::new(regressor), samples, monitor)
            }
            Some(domains) => {
                domains.fit(&ByDomain::new(regressor).assign_by_nearest_sample(), samples, monitor)
            }
        })?;
        kriging_notes(&*model, domains.as_ref()).iter().for_each(|note| context.note(note));
        Ok(match block.filter(|_| contender.is_some()) {
            Some(block) => BlockAverage::new(model, block)?.into(),
            None => model,
        })
    }

    fn estimator<'m>(&self, model: &'m dyn FittedRegressor) -> NamedModel<'m> {
        NamedModel::new(model).further_columns(match self.contender {
            Some(_) => &IntervalModel::COLUMNS,
            None => self.args.method.further_columns(),
        })
    }
}
