mod calibration;
mod domains;
mod image;
mod iron;
mod table;

use std::ffi::OsString;
use std::path::PathBuf;

use orelab::workflows::model_file::Model;

use crate::context::{Context, protect_inputs};
use crate::spectra_input::SpectraOptions;

/// Apply a saved model to tables, spectra or an image
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab predict iron.orelab hole.tsg -o proportions.csv
  orelab predict fe.orelab points.csv -o fe.csv
  orelab predict clay.orelab LC08_L2SP_098084_20210503_20210508_02_T1 -o clay.tif")]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// Tables that have the model's columns, files and folders of spectra, or one image: an ENVI
    /// cube, a GeoTIFF or the folder of a Landsat scene
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<OsString>,
    #[command(flatten)]
    spectra: SpectraOptions,
    /// For domains: coordinate columns with unusual names, as in x=East,y=North
    #[arg(long, value_name = "ROLE=NAME,...")]
    columns: Option<orelab::table::ColumnNames>,
    /// A table with a row per input row or, for an image, a map (.tif, .img) with OUT.png and
    /// OUT.html beside it
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The satellite of an image that gives no wavelengths: landsat8, landsat9, sentinel2 or aster
    #[arg(long, value_name = "NAME", help_heading = "Images")]
    sensor: Option<orelab::spectra::Sensor>,
    #[command(flatten)]
    image: crate::image_input::ImageOptions,
    #[command(flatten)]
    layout: crate::table_input::TableLayout,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        protect_inputs(&self.output, [&self.model])?;
        let model = Model::load(&self.model)?;
        if self.inputs.iter().any(orelab::raster::is_image) {
            return image::predict(&model, &self, context);
        }
        match model {
            Model::Table(model) => table::predict(&model, &self, context),
            Model::Domains(model) => domains::predict(&model, &self, context),
            Model::Calibration(model) => calibration::predict(&model, &self, context),
            Model::Iron(model) => iron::predict(&model, &self, context),
            _ => anyhow::bail!("this kind of model cannot be applied by `predict`"),
        }
    }
}
