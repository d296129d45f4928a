use std::ffi::OsString;
use std::path::PathBuf;

use orelab::features::{Absorption, Continuum, Fit, Window};
use orelab::raster;
use orelab::spectra::Unit;
use orelab::workflows::absorption::{Detail, FeatureTable, map_features};
use orelab::workflows::tally::Tally;

use crate::context::{BadUsage, Context, protect_inputs};
use crate::spectra_input::{SPECTRA_HELP, SpectraOptions};

/// Measure the deepest absorption in a window, for each spectrum or each pixel of a cube
///
/// Each spectrum is divided by its convex hull inside the window, so its scale does not matter. The
/// output gives the wavelength, depth, full width at half depth and asymmetry. A table also has a
/// status; in a map, what cannot be measured is no-data.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab features field/ -o iron.csv
  orelab features hole.tsg --window 776:1050 --fit polynomial:4 -o hematite_goethite.csv
  orelab features hole.tsg --window 2100:2400 --all -o clays.csv
  orelab features cube.hdr --window 2120:2250 -o white_mica.tif")]
pub struct Args {
    #[arg(required = true, value_name = "SPECTRA", help = format!("{SPECTRA_HELP}. Or one image"))]
    spectra: Vec<OsString>,
    /// A table (.csv, .tsv, .csv.gz) or, for an image, a map (.tif, .img)
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The wavelengths to search, in nm
    #[arg(long, value_name = "FROM:TO", default_value = "740:1360")]
    window: Window,
    /// How the minimum is found: band, parabola, local (a quartic through the deepest bands), or
    /// polynomial:N (through the whole window, as in TSG)
    #[arg(long, default_value = "local")]
    fit: Fit,
    /// Add the area and the shoulders
    #[arg(long)]
    shape: bool,
    /// Write a row for every feature in the window, deepest first, with area and shoulders
    #[arg(long)]
    all: bool,
    /// With --all, the rise on both sides that makes a minimum a feature [default: 0.01]
    #[arg(long, value_name = "DEPTH", requires = "all")]
    min_prominence: Option<f64>,
    /// The depth at or under which a window counts as flat [default: 0.0001]
    #[arg(long, value_name = "DEPTH")]
    min_depth: Option<f64>,
    /// The spectra are hull quotients already: measure depths from 1
    #[arg(long)]
    no_hull: bool,
    #[command(flatten)]
    options: SpectraOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let is_map = self.spectra.iter().any(raster::is_image);
        let tally = if is_map { self.map(context)? } else { self.table(context)? };
        context.note(format_args!("{}: {tally}", self.output.display()));
        Ok(())
    }

    fn table(&self, context: &Context) -> anyhow::Result<Tally> {
        let mut table = FeatureTable::create(&self.output, self.absorption(), self.detail())?;
        let files =
            self.options.for_each_chunk(&self.spectra, context, |set| Ok(table.add(set)?))?;
        protect_inputs(&self.output, files)?;
        Ok(table.finish()?)
    }

    fn map(&self, context: &Context) -> anyhow::Result<Tally> {
        let refuse = |reason: &str| Err(BadUsage(reason.to_owned()).into());
        let [path] = &self.spectra[..] else { return refuse("an image must be the only input") };
        if self.all {
            return refuse("a map holds one feature a pixel: leave out --all");
        }
        if matches!(self.options.unit, Some(Unit::Absorbance | Unit::Counts | Unit::Radiance)) {
            return refuse("an image must hold reflectance, on any scale");
        }
        let (image, absorption) = (raster::open(path)?, self.absorption());
        Ok(context.with_progress(|monitor| {
            map_features(&image, absorption, self.detail(), &self.output, monitor)
        })?)
    }

    fn absorption(&self) -> Absorption {
        let continuum = if self.no_hull { Continuum::AlreadyRemoved } else { Continuum::Hull };
        let absorption = Absorption::new(self.window).minimum_by(self.fit).continuum(continuum);
        let absorption = self.min_depth.map_or(absorption, |depth| absorption.min_depth(depth));
        self.min_prominence.map_or(absorption, |rise| absorption.min_prominence(rise))
    }

    fn detail(&self) -> Detail {
        match (self.all, self.shape) {
            (true, _) => Detail::EveryFeature,
            (false, true) => Detail::Shape,
            (false, false) => Detail::Basic,
        }
    }
}
