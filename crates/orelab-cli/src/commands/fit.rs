use std::path::PathBuf;

use orelab::spectra::Unit;
use orelab::table::{ColumnNames, Negatives, Reader};
use orelab::workflows::model_file::Model;
use orelab::workflows::tabular::{Fitted, Preparation, Recipe, Setting, TableFit};

use crate::context::{BadUsage, Context, protect_inputs};
use crate::table_input::TableOptions;

/// Fit any estimator on the columns of a table, and save it for `predict`
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab fit composites.csv --target Fe --features x,y,z --model forest --set trees=200 -o fe.orelab
  orelab fit soils.csv --target clay --features 400:2450 --prepare snv --model pls -o pls.orelab
  orelab fit composites.csv --target Lito --classify --model forest -o rock.orelab")]
pub struct Args {
    /// A table with a row per sample
    table: PathBuf,
    /// The columns to predict
    #[arg(long, required = true, value_delimiter = ',', value_name = "A,B")]
    target: Vec<String>,
    /// The columns to learn from; FROM:TO is a window of wavelengths [default: every other numeric
    /// column, but for names, `from` and `to`; for kriging and auto, the coordinates]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    features: Vec<String>,
    #[arg(long, value_name = "NAME", help = model_help())]
    model: String,
    /// A parameter, by its library name; an unknown key lists them. bags=N bags any regressor
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Setting>,
    /// Steps before the estimator, saved with it: z-scores, normal-scores, pca:N; and for
    /// wavelengths absorbance, snv, msc, hull, smooth:N, derivative:N
    #[arg(long, value_delimiter = ',', value_name = "STEP,STEP")]
    prepare: Vec<Preparation>,
    /// Take the target as classes. A target of text always is
    #[arg(long)]
    classify: bool,
    /// The unit of features that are wavelengths: fraction, percent or absorbance
    #[arg(long)]
    unit: Option<Unit>,
    /// Columns whose names are unusual, as in x=East,hole=FURO. Tuning holds out whole holes
    #[arg(long, value_name = "ROLE=NAME,...")]
    columns: Option<ColumnNames>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    options: TableOptions,
}

fn model_help() -> String {
    let regressors = Recipe::regressor_names().collect::<Vec<_>>().join(", ");
    let classifiers = Recipe::classifier_names().collect::<Vec<_>>().join(", ");
    format!("The estimator: {regressors}. For classes: {classifiers}")
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        protect_inputs(&self.output, [Reader::file_of(&self.table)])?;
        let table = self.options.read(&self.table, context)?;
        let fit = TableFit::new(&self.target)
            .assay_rules(self.options.rules(Negatives::ByName))
            .prefer_coordinates(matches!(&*self.model.to_lowercase(), "kriging" | "auto"))
            .features(&self.features)
            .columns(self.columns.unwrap_or_default())
            .unit(self.unit);
        let wavelengths = fit.wavelengths(&table)?;
        let recipe =
            Recipe::new(self.model).settings(self.set).steps(self.prepare).seed(context.seed);
        let bad_usage = |error| BadUsage(format!("{error}"));

        let Fitted { model, rows_used, repairs, .. } = if self.classify
            || TableFit::holds_classes(table.column(&self.target[0])?)
        {
            let classifier = recipe.classifier(wavelengths.as_deref()).map_err(bad_usage)?;
            context.with_progress(|monitor| fit.monitor(monitor).classify(&table, &classifier))?
        } else {
            let regressor = recipe.regressor(wavelengths.as_deref()).map_err(bad_usage)?;
            context.with_progress(|monitor| fit.monitor(monitor).regress(&table, &regressor))?
        };

        repairs.iter().for_each(|(column, repairs)| context.note(format!("{column}: {repairs}")));
        let listed = if wavelengths.is_some() { 8 } else { 100 };
        let (names, more) = model.features().split_at(model.features().len().min(listed));
        let rest =
            if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        context.note(format!("features: {}{rest}", names.join(", ")));
        for (target, used) in model.targets().iter().zip(rows_used) {
            context.note(format!("{target}: fitted on {used} of {} rows", table.row_count()));
        }
        model.warnings().iter().for_each(|warning| context.note(warning));
        Ok(Model::Table(Box::new(model)).save(&self.output)?)
    }
}
