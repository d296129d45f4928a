use std::ffi::OsString;
use std::path::PathBuf;

use orelab::spectra::{Conversion, Response, RowWeight, Sensor, Source};

use crate::context::{BadUsage, Context, protect_inputs};
use crate::spectra_input::{SPECTRA_HELP, SpectraOptions};

/// Gather spectra of any format into one table or ENVI library
///
/// Reflectance is written as fractions, under wavelengths in nanometres. Counts, radiance and the
/// like are written as they are, and named in a column `quantity`. Nothing is resampled unless
/// --grid, --sensor or --response asks for it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab convert field/ -o field.csv
  orelab convert 'hole.tsg#20-35' --grid 400:2500:10 -o ore.sli
  orelab convert soils.csv --unit percent --sensor landsat8 -o bands.csv")]
pub struct Args {
    #[arg(required = true, value_name = "SPECTRA", help = SPECTRA_HELP)]
    spectra: Vec<OsString>,
    /// A table (.csv, .tsv, .csv.gz) or an ENVI library (.sli)
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: SpectraOptions,
    /// Interpolate to these wavelengths, in nm
    #[arg(long, value_name = "FIRST:LAST:STEP", group = "bands", value_parser = parse_grid)]
    grid: Option<[f64; 3]>,
    /// Give the grid Gaussian bands of this full width at half maximum, in nm
    #[arg(long, value_name = "NM", requires = "grid", conflicts_with_all = ["sensor", "response"])]
    fwhm: Option<f64>,
    /// Resample to a satellite's bands: landsat8, landsat9, sentinel2 or aster
    #[arg(long, value_name = "NAME", group = "bands")]
    sensor: Option<Sensor>,
    /// Resample by a table of response curves: a column per band, or band, wavelength, response
    #[arg(long, value_name = "TABLE", group = "bands")]
    response: Option<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let conversion = Conversion::new(self.options.reader()).sensor(self.bands()?);
        let sources = self.spectra.iter().map(Source::parse);
        let prepared = context.with_spinner("reading", |_| conversion.prepare(sources))?;
        for output in Conversion::outputs(&self.output) {
            let inputs = prepared.files().iter().map(PathBuf::as_path);
            protect_inputs(&output, inputs.chain(self.response.as_deref()))?;
        }
        prepared.notes().iter().for_each(|note| context.note(note));
        let written = context.with_spinner("writing", |_| prepared.write(&self.output))?;
        context.note(format_args!("{}: {written}", self.output.display()));
        Ok(())
    }

    fn bands(&self) -> anyhow::Result<Option<Sensor>> {
        if let Some(table) = &self.response {
            return Ok(Some(Sensor::read(table, RowWeight::default())?));
        }
        let Some([first, last, step]) = self.grid else { return Ok(self.sensor.clone()) };
        let response = self.fwhm.map_or(Response::Point, |fwhm| Response::Gaussian { fwhm });
        let grid = Sensor::grid(first, last, step, response);
        Ok(Some(grid.map_err(|error| BadUsage(error.to_string()))?))
    }
}

fn parse_grid(text: &str) -> Result<[f64; 3], &'static str> {
    let numbers: Option<Vec<f64>> = text.split(':').map(|part| part.parse().ok()).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or("expected three numbers, as in 400:2500:10")
}
