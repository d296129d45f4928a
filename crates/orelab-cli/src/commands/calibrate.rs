use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use orelab::features::Window;
use orelab::raster;
use orelab::spectra::Sensor;
use orelab::table::{ColumnNames, Negatives, Reader};
use orelab::workflows::calibration::{self, Assayed, Findings, Join, Learner, Study};
use orelab::workflows::mapping::Ground;

use crate::context::{BadUsage, Context, protect_inputs};
use crate::image_input::ImageOptions;
use crate::spectra_input::{SPECTRA_HELP, SpectraOptions};
use crate::table_input::TableOptions;

const JOINING: &str = "Joining spectra and assays";

/// Find what spectra can tell of each assay, and save a model of it
///
/// Each target's verdict is regression, classification (only high or low) or none. Writes
/// scores.csv, predictions.csv, report.html and TARGET.orelab, and prints the verdicts. Spectra of
/// one name are replicates, and are held out together.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab calibrate soils.csv --target clay,carbon -o soils
  orelab calibrate field/ --targets assays.csv --target Cu,Mo --sensor landsat8 -o copper
  orelab calibrate cube.hdr --targets assays.csv --target Cu -o airborne
  orelab predict copper/Cu.orelab new.csv -o cu.csv")]
pub struct Args {
    #[arg(required = true, value_name = "SPECTRA")]
    #[arg(help = format!("{SPECTRA_HELP}. Or one image, to be read at the x and y of --targets"))]
    spectra: Vec<OsString>,
    /// The columns to model
    #[arg(long, required = true, value_name = "A,B", value_delimiter = ',')]
    target: Vec<String>,
    /// A table of assays, joined on name [default: the spectra's own columns]
    #[arg(long, value_name = "TABLE")]
    targets: Option<PathBuf>,
    /// The folder to write into
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Where the spectra were measured [default: laboratory, or airborne for an image]
    #[arg(long)]
    scale: Option<Scale>,
    /// The held-out R² that a regression needs, instead of the scale's
    #[arg(long, value_name = "R2")]
    threshold: Option<f64>,
    /// Calibrate on the bands of landsat8, landsat9, sentinel2 or aster, or on an image's good bands
    #[arg(long, value_name = "NAME|IMAGE")]
    sensor: Option<PathBuf>,
    /// Noisy bands to leave out, in nm [default: outside the laboratory, 1350:1460,1790:1960]
    #[arg(long, value_name = "FROM:TO,...", value_delimiter = ',')]
    drop: Option<Vec<Window>>,
    /// Those to choose among and average; also elm, network and rbf-network
    /// [default: kernel-ridge,pls,forest,svr,bn-elm]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Option<Vec<String>>,
    /// The protocol
    #[arg(long, default_value = "nested")]
    method: Method,
    /// The number of folds [default: 10]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// Hold out each label of this column in turn
    #[arg(long, value_name = "COL", conflicts_with = "folds")]
    fold_column: Option<String>,
    /// Compare BN-ELM, ELM, back-propagation and RBF networks, as a named --sensor always does
    #[arg(long)]
    networks: bool,
    /// The column of --targets that names the spectra [default: name, sample, id, or the first]
    #[arg(long, value_name = "COL", requires = "targets", help_heading = JOINING)]
    name_column: Option<String>,
    /// A column whose equal labels mark replicates of one sample, where their names differ
    #[arg(long, value_name = "COL", help_heading = JOINING)]
    sample_column: Option<String>,
    #[command(flatten)]
    tables: TableOptions,
    #[command(flatten)]
    options: SpectraOptions,
    /// Coordinate columns of --targets with unusual names, as in x=East,y=North
    #[arg(long, value_name = "ROLE=NAME,...", help_heading = "Images")]
    columns: Option<ColumnNames>,
    #[command(flatten)]
    image: ImageOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scale {
    /// A regression needs an R² of 0.58
    Laboratory,
    /// 0.40
    Field,
    /// 0.31
    Airborne,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// Nested cross-validation
    Nested,
    /// The tailings paper's PLSR and forest, on one split of 80 to 20
    Paper,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut inputs = Vec::new();
        let (mut calibration, ground) = (self.calibration(context)?, self.ground()?);
        if let Some(ground) = &ground {
            calibration = calibration.sensor(ground.bands()?);
        }
        let calibration = self.on_sensor(calibration, &mut inputs)?;
        ensure!(!self.output.is_file(), "{} is a file: name a folder", self.output.display());
        let assayed = self.read(ground.as_ref(), context, &mut inputs)?;
        for output in Findings::files(&self.output, &self.target) {
            protect_inputs(&output, &inputs)?;
        }
        assayed.notes().iter().for_each(|note| context.note(note));
        let findings = context.with_progress(|monitor| calibration.run(&assayed, monitor))?;
        findings.notes.iter().skip(assayed.notes().len()).for_each(|note| context.note(note));
        let verdicts = findings.to_string();
        findings.write(&self.output)?;
        // The files are in place, so a reader that has gone away is no failure.
        _ = write!(std::io::stdout(), "{verdicts}");
        context.note(format_args!("wrote {}", self.output.join("report.html").display()));
        Ok(())
    }

    fn calibration(&self, context: &Context) -> Result<Study, BadUsage> {
        let usage = |error: orelab::Error| BadUsage(error.to_string());
        let scale = match self.scale {
            None if self.spectra.iter().any(raster::is_image) => calibration::Scale::Airborne,
            Some(Scale::Laboratory) | None => calibration::Scale::Laboratory,
            Some(Scale::Field) => calibration::Scale::Field,
            Some(Scale::Airborne) => calibration::Scale::Airborne,
        };
        let mut calibration = Study::new().scale(scale).networks(self.networks).seed(context.seed);
        if self.method == Method::Paper {
            if self.folds.is_some() || self.fold_column.is_some() || self.models.is_some() {
                let reason = "--method paper has its own split and models, so it takes no \
                              --folds, --fold-column or --models";
                return Err(BadUsage(reason.into()));
            }
            calibration = calibration.method(calibration::Method::Paper);
        }
        if let Some(names) = self.models.as_ref().filter(|names| **names != ["auto"]) {
            let learners: Result<Vec<Learner>, _> = names.iter().map(|name| name.parse()).collect();
            calibration = calibration.learners(learners.map_err(usage)?);
        }
        calibration = self.threshold.into_iter().fold(calibration, Study::threshold);
        calibration = self.folds.into_iter().fold(calibration, Study::folds);
        calibration = self.drop.clone().into_iter().fold(calibration, Study::drop_bands);
        calibration.check().map_err(usage)?;
        Ok(calibration)
    }

    /// The image that holds the training spectra, if one does.
    fn ground(&self) -> Result<Option<Ground>> {
        if !self.spectra.iter().any(raster::is_image) {
            return Ok(None);
        }
        let ([path], Some(_)) = (&self.spectra[..], &self.targets) else {
            let reason = "an image must be the only input, and needs --targets with x and y";
            return Err(BadUsage(reason.into()).into());
        };
        Ok(Some(self.image.open(path, self.options.unit)?.sensor(self.named_sensor())))
    }

    fn named_sensor(&self) -> Option<Sensor> {
        self.sensor.as_ref()?.to_str()?.parse().ok()
    }

    fn on_sensor(&self, calibration: Study, inputs: &mut Vec<PathBuf>) -> Result<Study> {
        if let Some(sensor) = self.named_sensor() {
            return Ok(calibration.sensor(sensor).networks(true));
        }
        let Some(path) = &self.sensor else { return Ok(calibration) };
        if !path.exists() {
            let names = "landsat8, landsat9, sentinel2 or aster";
            return Err(
                BadUsage(format!("--sensor {} is no image, nor {names}", path.display())).into()
            );
        }
        let ground = Ground::new(raster::open(path)?);
        inputs.extend_from_slice(ground.image().files());
        Ok(calibration.sensor(ground.bands()?))
    }

    fn read(
        &self,
        ground: Option<&Ground>,
        context: &Context,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<Assayed> {
        let join = Join::new(&self.target)
            .assay_rules(self.tables.rules(Negatives::ByName))
            .name_column(self.name_column.clone())
            .sample_column(self.sample_column.clone())
            .fold_column(self.fold_column.clone());
        let table =
            self.targets.as_ref().map(|path| self.tables.read(path, context)).transpose()?;
        inputs.extend(self.targets.as_deref().map(|path| Reader::file_of(path).to_owned()));
        if let Some((ground, table)) = ground.zip(table.as_ref()) {
            inputs.extend_from_slice(ground.image().files());
            return Ok(join.on_image(ground, table, &self.columns.clone().unwrap_or_default())?);
        }
        let collection = self.options.read(&self.spectra, context)?;
        inputs.extend_from_slice(&collection.files);
        let spectra = collection.into_reflectance()?;
        Ok(match &table {
            Some(table) => join.by_name(spectra, table)?,
            None => join.own_columns(spectra)?,
        })
    }
}
