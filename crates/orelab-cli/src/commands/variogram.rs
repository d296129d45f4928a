use std::path::PathBuf;

use orelab::geostat::variography::{
    AutomaticFit, Direction, GammaEstimator, LagWeights, Lags, LeastSquaresFit, Orientation, Plane,
    Shape, Tolerance,
};
use orelab::workflows::variography::{Fitting, Study, save, write_map};

use crate::context::{BadUsage, Context, protect_inputs};
use crate::samples_input::SamplesInput;

/// Compute an experimental variogram, and fit a model
///
/// Writes lower, upper, distance, gamma and pairs for the bins (0, L], (L, 2L], ...
/// Angles are in degrees: azimuth clockwise from north, and dip positive downward.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab variogram composites.csv --value CU --lag 50 --lags 12 -o cu.csv
  orelab variogram composites.csv --value CU --save-model cu.txt -o cu.csv
  orelab variogram soil.csv --value Zn --direction 30 --direction 120 --fit spherical -o zn.csv")]
pub struct Args {
    /// The column of values
    #[arg(long, value_name = "COL")]
    value: String,
    /// The width of a bin [default: the bins reach a third of the way across the samples]
    #[arg(long, value_name = "L")]
    lag: Option<f64>,
    /// The number of bins
    #[arg(long, value_name = "N", default_value_t = 15)]
    lags: usize,
    /// The table to write
    #[arg(long, short, value_name = "OUT.csv")]
    output: PathBuf,
    /// A second column, for the cross-variogram
    #[arg(long, value_name = "COL", conflicts_with_all = ["cressie", "fit", "save_model"])]
    cross: Option<String>,
    /// Use Cressie and Hawkins's estimator, which outliers sway less
    #[arg(long)]
    cressie: bool,
    /// Pair samples only within their own hole
    #[arg(long, requires = "lag")]
    downhole: bool,
    /// Write a map of the semivariance instead: `plan`, or the azimuth of a vertical section
    #[arg(long, value_name = "PLANE", value_parser = parse_plane, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["direction", "fit", "save_model"])]
    map: Option<Plane>,
    #[command(flatten)]
    input: SamplesInput,
    #[command(flatten)]
    directions: Directions,
    #[command(flatten)]
    model: Model,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Directions")]
struct Directions {
    /// Keep the pairs along this direction. Repeat it for several
    #[arg(long, value_name = "AZIMUTH[/DIP]", value_parser = parse_direction)]
    #[arg(allow_hyphen_values = true)]
    direction: Vec<Direction>,
    /// The half-angle of the cone around each direction
    #[arg(long, value_name = "DEGREES", default_value_t = 22.5, requires = "direction")]
    tolerance: f64,
    /// A separate half-angle up and down, which makes the cone a wedge
    #[arg(long, value_name = "DEGREES", requires = "direction")]
    vertical_tolerance: Option<f64>,
    /// The greatest distance of a pair from the direction's line
    #[arg(long, value_name = "LENGTH", requires = "direction")]
    bandwidth: Option<f64>,
    /// The greatest distance of a pair above or below that line
    #[arg(long, value_name = "LENGTH", requires = "direction")]
    vertical_bandwidth: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Fitting a model")]
struct Model {
    /// Fit a nugget and these nested shapes to the bins: spherical, exponential, gaussian or
    /// matern. With several directions, the first is the major axis
    #[arg(long, value_name = "SHAPE,...", value_delimiter = ',')]
    fit: Vec<Shape>,
    /// Save the model, for `krige --variogram`. Without --fit, it is the automatic one
    #[arg(long, value_name = "FILE")]
    save_model: Option<PathBuf>,
    /// Fix the nugget
    #[arg(long, value_name = "VARIANCE", requires = "fit")]
    nugget: Option<f64>,
    /// What a bin counts for: pairs-over-squared-distance (the default), pairs or equal
    #[arg(long, value_name = "RULE", value_parser = parse_weights, requires = "fit")]
    weights: Option<LagWeights>,
    /// The turn of the other two axes about the major one
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_negative_numbers = true)]
    #[arg(requires_all = ["fit", "direction"])]
    roll: f64,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        for output in std::iter::once(&self.output).chain(&self.model.save_model) {
            protect_inputs(output, [self.input.file()])?;
        }
        if let Some(path) = &self.model.save_model
            && std::path::absolute(path)? == std::path::absolute(&self.output)?
        {
            return Err(BadUsage("--save-model and --output name the same file".into()).into());
        }
        let names: Vec<&String> = std::iter::once(&self.value).chain(&self.cross).collect();
        let (_, samples) = self.input.read(context, &names)?;
        let mut lags = match self.lag {
            Some(width) => Lags::new(width, self.lags),
            None => Lags::spanning(&samples.points, self.lags)?,
        };
        lags.downhole = self.downhole;
        lags.estimator =
            if self.cressie { GammaEstimator::Cressie } else { GammaEstimator::Matheron };
        if let Some(plane) = self.map {
            let training = samples.training()?;
            let map =
                context.with_progress(|monitor| lags.map(&training.with_monitor(monitor), plane));
            return Ok(write_map(&map?, &self.output)?);
        }

        let study = Study::new(lags).directions(self.directions.each());
        let study = study.fitting(self.model.fitting(&self.directions.direction));
        let variograms = context.with_progress(|monitor| study.run(&samples, monitor))?;
        variograms.notes.iter().for_each(|note| context.note(note));
        if let Some((model, path)) = variograms.model.as_ref().zip(self.model.save_model) {
            save(model, path)?;
        }
        Ok(variograms.write(&self.output)?)
    }
}

impl Directions {
    fn each(&self) -> impl Iterator<Item = Direction> {
        let wedge = |vertical| Tolerance::Wedge { horizontal: self.tolerance, vertical };
        let tolerance = self.vertical_tolerance.map_or(Tolerance::Cone(self.tolerance), wedge);
        self.direction.iter().map(move |direction| {
            let mut direction = direction.tolerance(tolerance);
            direction.bandwidth = self.bandwidth;
            direction.vertical_bandwidth = self.vertical_bandwidth;
            direction
        })
    }
}

impl Model {
    fn fitting(&self, directions: &[Direction]) -> Option<Fitting> {
        if self.fit.is_empty() {
            return self.save_model.is_some().then(|| Fitting::Automatic(AutomaticFit::new()));
        }
        let mut fit =
            LeastSquaresFit::new(self.fit.clone()).weights(self.weights.unwrap_or_default());
        if let Some(nugget) = self.nugget {
            fit = fit.nugget(nugget);
        }
        if let [major, _, ..] = directions {
            fit = fit.anisotropic(Orientation { roll: self.roll, ..major.orientation() });
        }
        Some(Fitting::LeastSquares(fit))
    }
}

fn parse_direction(text: &str) -> Result<Direction, &'static str> {
    let (azimuth, dip) = text.split_once('/').unwrap_or((text, "0"));
    let angles = azimuth.trim().parse().ok().zip(dip.trim().parse().ok());
    let (azimuth, dip) =
        angles.ok_or("expected an azimuth, or an azimuth and a dip as in 57/20")?;
    Ok(Direction::new(azimuth, dip))
}

fn parse_plane(text: &str) -> Result<Plane, &'static str> {
    if text.eq_ignore_ascii_case("plan") {
        return Ok(Plane::Plan);
    }
    text.parse().map(|azimuth| Plane::Section { azimuth }).or(Err("expected plan, or an azimuth"))
}

fn parse_weights(text: &str) -> Result<LagWeights, &'static str> {
    match text {
        "pairs-over-squared-distance" => Ok(LagWeights::PairsOverSquaredDistance),
        "pairs" => Ok(LagWeights::Pairs),
        "equal" => Ok(LagWeights::Equal),
        _ => Err("expected pairs-over-squared-distance, pairs or equal"),
    }
}
