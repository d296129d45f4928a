use std::path::PathBuf;

use orelab::drillhole::{
    Boundaries, Composites, Compositor, Dips, Exclusion, Import, Imported, Unsampled,
    write_findings,
};
use orelab::table::{ColumnNames, Negatives, Reader};

use crate::context::{BadUsage, Context, protect_inputs};
use crate::table_input::{TableOptions, parse_share};

/// Findings of one kind that are printed. `--findings` writes them all.
const EXAMPLES: usize = 3;

/// Check drillhole tables, desurvey them, and average the assays over equal lengths
///
/// Writes hole, from, to, x, y, z, each assay and rock type, then sampled_length. Unsampled ground
/// has rows too, with empty grades and a sampled_length of 0.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  orelab composite --collar collar.csv --survey survey.csv \
    --assay assay.csv lithology.csv --length 5 -o composites.csv")]
pub struct Args {
    /// Tables of hole, from, to and what was assayed or logged. They may also carry the collars and
    /// surveys, or the coordinates of each interval
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    assay: Vec<PathBuf>,
    /// Table of hole, x, y, z
    #[arg(long, value_name = "FILE")]
    collar: Option<PathBuf>,
    /// Table of hole, depth, azimuth, dip [default: holes are vertical]
    #[arg(long, value_name = "FILE")]
    survey: Option<PathBuf>,
    /// Length of a composite, in the unit of the depths
    #[arg(long, value_name = "L", allow_negative_numbers = true)]
    length: f64,
    /// The table to write
    #[arg(long, short, value_name = "OUT.csv")]
    output: PathBuf,
    /// Also write every finding of the checks, with its hole and line
    #[arg(long, value_name = "FILE.csv")]
    findings: Option<PathBuf>,
    /// Treat matching rows as unsampled, as in 'SAMPLE=*-NS'. May be repeated
    #[arg(long, value_name = "COL=PATTERN")]
    exclude: Vec<Exclusion>,
    /// The grade of unsampled ground
    #[arg(long, value_name = "missing|VALUE", default_value = "missing")]
    unsampled: Unsampled,
    /// Which way dips point, where a table has both signs
    #[arg(long, value_name = "down|positive-down|negative-down")]
    dips: Option<Dips>,
    /// The column whose contacts no composite crosses [default: the rock type, if any]
    #[arg(long, value_name = "COL|none")]
    boundaries: Option<String>,
    /// Columns of numbers that are class codes, and must not be averaged
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    categories: Vec<String>,
    /// Blank a grade that stands for less than this share of the length
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = parse_share)]
    min_coverage: f64,
    /// Join a last composite shorter than this share of the length to the one above
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = parse_share)]
    min_tail: f64,
    /// Add a column NAME_length for each assay: the length that its grade stands for
    #[arg(long)]
    assay_lengths: bool,
    /// Unusual column names, as in x=East,hole=FURO
    #[arg(long, value_name = "ROLE=NAME,...")]
    columns: Option<ColumnNames>,
    #[command(flatten)]
    options: TableOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        self.check_usage()?;
        let read = |path: &PathBuf| self.options.read(path, context);
        let collars = self.collar.as_ref().map(read).transpose()?;
        let surveys = self.survey.as_ref().map(read).transpose()?;
        let intervals = self.assay.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let import = self.import().collars(&collars).surveys(&surveys);
        let import = intervals.iter().fold(import, Import::intervals);
        let imported = context.with_spinner("checking the holes", |_| import.read())?;
        self.describe_import(context, &imported);

        let boundaries = match self.boundary_column() {
            Some(name) => Boundaries::Category(name.to_owned()),
            None if self.boundaries.is_some() => Boundaries::None,
            None => Boundaries::RockType,
        };
        let composites = Compositor::new(self.length)
            .boundaries(boundaries)
            .min_coverage(self.min_coverage)
            .min_tail(self.min_tail)
            .unsampled(self.unsampled)
            .composite(&imported.drillholes)?;
        if let Some(path) = &self.findings {
            write_findings(path, &imported.findings)?;
        }
        if self.assay_lengths {
            composites.write_with_lengths(&self.output)?;
        } else {
            composites.write(&self.output)?;
        }
        self.describe_result(context, &composites);
        Ok(())
    }

    fn check_usage(&self) -> anyhow::Result<()> {
        let usage = |valid: bool, message: &str| {
            if valid { Ok(()) } else { Err(BadUsage(message.to_owned())) }
        };
        usage(self.length > 0.0 && self.length.is_finite(), "--length must be above 0")?;
        let findings = self.findings.as_ref().map(std::path::absolute).transpose()?;
        let is_apart = findings != Some(std::path::absolute(&self.output)?);
        usage(is_apart, "--findings needs a file of its own")?;
        let inputs = self.assay.iter().chain(&self.collar).chain(&self.survey);
        let files = inputs.map(|input| Reader::file_of(input));
        self.findings
            .iter()
            .chain([&self.output])
            .try_for_each(|out| protect_inputs(out, files.clone()))
    }

    fn boundary_column(&self) -> Option<&str> {
        self.boundaries.as_deref().filter(|name| !name.eq_ignore_ascii_case("none"))
    }

    fn import(&self) -> Import<'_> {
        let import = Import::new()
            .columns(self.columns.clone().unwrap_or_default())
            .dips(self.dips.unwrap_or_default())
            .assay_rules(self.options.rules(Negatives::UnlessSigned));
        let import = self.exclude.iter().cloned().fold(import, Import::exclude);
        let categories = self.categories.iter().map(String::as_str).chain(self.boundary_column());
        categories.fold(import, Import::category)
    }

    fn describe_import(&self, context: &Context, imported: &Imported) {
        let kinds = imported.findings.chunk_by(|a, b| a.fault == b.fault);
        for kind in kinds.clone() {
            context.note(format!(
                "{}: {} ({})",
                kind[0].fault,
                kind.len(),
                kind[0].fault.treatment()
            ));
            kind.iter().take(EXAMPLES).for_each(|finding| context.note(format!("  {finding}")));
        }
        if self.findings.is_none() && kinds.into_iter().any(|kind| kind.len() > EXAMPLES) {
            context.note("--findings FILE.csv lists every finding");
        }
        for (name, repairs) in &imported.repairs {
            if repairs.changed() + repairs.negatives_kept > 0 {
                context.note(format!("{name}: {repairs}"));
            }
        }
        if !self.exclude.is_empty() {
            context.note(format!("excluded rows: {}", imported.excluded));
        }
        if !imported.ignored.is_empty() {
            context.note(format!("not composited: {}", imported.ignored.join(", ")));
        }
    }

    fn describe_result(&self, context: &Context, composites: &Composites) {
        if let Some(name) = &composites.boundaries {
            context.note(format!("composites stop at changes of {name} (see --boundaries)"));
        }
        if composites.below_coverage > 0 {
            context
                .note(format!("grades below the minimum coverage: {}", composites.below_coverage));
        }
        let unsampled = composites.sampled_length.iter().filter(|length| **length == 0.0).count();
        let holes = composites.hole.chunk_by(|a, b| a == b).count();
        context.note(format!(
            "wrote {} composites ({unsampled} unsampled) of {holes} holes to {}",
            composites.len(),
            self.output.display()
        ));
    }
}
