//! The arguments that lay out a block model and report on it.

use std::path::PathBuf;

use anyhow::Result;
use orelab::geostat::blocks::{BlockGrid, BlockModel, Density, LengthUnit, Reach, Summary};
use orelab::geostat::kriging::Block;
use orelab::table::Table;
use orelab::workflows::block_model::{
    collar_surface, measured_density, read_surface, summary_notes, write_grade_tonnage,
    write_swaths,
};
use orelab::workflows::samples::{SampleReader, Samples};

use crate::context::{BadUsage, Context};
use crate::samples_input::SamplesInput;

/// Clap cannot gather the flags of a struct that flattens another.
pub const FLAGS: [&str; 11] = [
    "origin",
    "rotation",
    "topography",
    "max_distance",
    "ignore_unassayed",
    "discretisation",
    "Tonnage",
    "grade_tonnage",
    "cutoffs",
    "swaths",
    "declustering_cell",
];

#[derive(clap::Args)]
#[command(next_help_heading = "Block models")]
pub struct Blocks {
    /// The outer corner of the first block [default: a multiple of the block size]
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',', allow_hyphen_values = true)]
    origin: Option<Vec<f64>>,
    /// Turn the grid clockwise about its origin
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    rotation: Option<f64>,
    /// A table of x, y and z on the ground surface, or `none` [default: the collars]
    #[arg(long, value_name = "FILE")]
    pub topography: Option<PathBuf>,
    /// Keep blocks this near the drilling, or `none` for the whole grid [default: the hole spacing]
    #[arg(long, value_name = "LENGTH", value_parser = parse_reach)]
    max_distance: Option<Reach>,
    /// Estimate blocks that are nearer to unassayed core than to any sample
    #[arg(long)]
    ignore_unassayed: bool,
    /// The points that stand for a block, along each side [default: 4,4,2 to krige, else 2,2,2]
    #[arg(long, value_name = "NX,NY,NZ", value_parser = parse_points)]
    discretisation: Option<[usize; 3]>,
    #[command(flatten)]
    tonnage: Tonnage,
    /// Write the blocks, volume, tonnes and grade above each cut-off
    #[arg(long, value_name = "FILE")]
    grade_tonnage: Option<PathBuf>,
    /// Its cut-offs [default: from the samples' distribution]
    #[arg(long, value_name = "GRADE,...", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(requires = "grade_tonnage")]
    cutoffs: Option<Vec<f64>>,
    /// Write the mean of the blocks and of the declustered samples, slab by slab
    #[arg(long, value_name = "FILE")]
    swaths: Option<PathBuf>,
    /// The cell that declusters the samples [default: the hole spacing, one block high]
    #[arg(long, value_name = "DX,DY,DZ", value_parser = parse_sides)]
    declustering_cell: Option<Sides>,
}

#[derive(clap::Args)]
pub struct Tonnage {
    /// In t/m³: a number, or a column of SAMPLES. Without it there are volumes but no tonnes
    #[arg(long, value_name = "VALUE|COL")]
    density: Option<String>,
    /// The unit of the coordinates, for tonnes [default: as the table states, or m]
    #[arg(long, value_name = "UNIT")]
    length_unit: Option<Unit>,
}

impl Tonnage {
    pub fn density(
        &self,
        reader: &SampleReader,
        table: &Table,
        context: &Context,
    ) -> Result<Option<(Density, LengthUnit)>> {
        let Some(text) = &self.density else { return Ok(None) };
        let density = match text.parse() {
            Ok(density) => Density::constant(density)?,
            Err(_) if text.replace(',', ".").parse::<f64>().is_ok() => {
                return Err(BadUsage("write --density with a decimal point".into()).into());
            }
            Err(_) => measured_density(reader, table, text)?,
        };
        let unit = match self.length_unit {
            Some(Unit::M) => LengthUnit::Metres,
            Some(Unit::Ft) => LengthUnit::Feet,
            None if let Some(stated) = reader.length_unit(table)? => {
                if stated == LengthUnit::Feet {
                    context.note("tonnes take the coordinates as feet, as the table states");
                }
                stated
            }
            None => {
                context.note(
                    "tonnes take the coordinates as metres: --length-unit ft if they are feet",
                );
                LengthUnit::Metres
            }
        };
        Ok(Some((density, unit)))
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Unit {
    M,
    Ft,
}

/// Two lengths in plan, and perhaps a height.
#[derive(Clone, Copy)]
pub struct Sides([f64; 2], Option<f64>);

impl Sides {
    pub fn for_samples(self, samples: &Samples, flag: &str) -> Result<[f64; 3], BadUsage> {
        match self {
            Self(_, None) if samples.points.ncols() == 3 => {
                Err(BadUsage(format!("the samples are 3-D, so {flag} needs DX,DY,DZ")))
            }
            Self([x, y], height) => Ok([x, y, height.unwrap_or(1.0)]),
        }
    }
}

pub fn parse_sides(text: &str) -> Result<Sides, &'static str> {
    let length =
        |part: &str| part.trim().parse().ok().filter(|&it: &f64| it > 0.0 && it.is_finite());
    match text.split(',').map(length).collect::<Vec<_>>()[..] {
        [Some(x), Some(y)] => Ok(Sides([x, y], None)),
        [Some(x), Some(y), Some(z)] => Ok(Sides([x, y], Some(z))),
        _ => Err("expected two or three lengths above 0, as in 25,25,10"),
    }
}

fn parse_points(text: &str) -> Result<[usize; 3], &'static str> {
    match text.split(',').map(|part| part.trim().parse().ok()).collect::<Vec<_>>()[..] {
        [Some(x), Some(y)] => Ok([x, y, 1]),
        [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
        _ => Err("expected two or three counts, as in 4,4,2"),
    }
}

fn parse_reach(text: &str) -> Result<Reach, &'static str> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(Reach::Unlimited);
    }
    let distance = text.parse().ok().filter(|&distance| distance > 0.0);
    distance.map(Reach::Within).ok_or("expected a length above 0, or none")
}

impl Blocks {
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.grade_tonnage.iter().chain(&self.swaths)
    }

    /// Other models than kriging pay for each point in full, so they get fewer.
    pub fn support(&self, grid: &BlockGrid, is_kriging: bool) -> Block {
        let points = self.discretisation.or((!is_kriging).then_some([2; 3]));
        points.map_or(grid.block(), |points| grid.block().points(points))
    }

    pub fn model(
        &self,
        sides: Sides,
        input: &SamplesInput,
        table: &Table,
        samples: &Samples,
        context: &Context,
    ) -> Result<BlockModel> {
        let reader = &input.reader();
        let (size, rotation) =
            (sides.for_samples(samples, "--blocks")?, self.rotation.unwrap_or(0.0));
        let grid = BlockGrid::covering(&samples.points, size, rotation, self.origin.as_deref())?;
        let surface = match &self.topography {
            None => collar_surface(reader, table)?,
            Some(path) if path.as_os_str() == "none" => None,
            Some(_) if grid.dimensions() == 2 => {
                return Err(BadUsage(
                    "the samples are 2-D, so --topography has nothing to clip".into(),
                )
                .into());
            }
            Some(path) => Some(read_surface(reader, &input.options.read(path, context)?)?),
        };
        let mut model =
            BlockModel::new(grid).surface(surface).reach(self.max_distance.unwrap_or_default());
        if !self.ignore_unassayed {
            model = model.unassayed(samples.unvalued_points.clone());
        }
        if let Some((density, unit)) = self.tonnage.density(reader, table, context)? {
            model = model.density(density, unit);
        }
        if let Some(cutoffs) = &self.cutoffs {
            model = model.cutoffs(cutoffs.iter().copied());
        }
        if let Some(cell) = self.declustering_cell {
            model = model.declustering_cell(cell.for_samples(samples, "--declustering-cell")?);
        }
        Ok(model)
    }

    pub fn report(&self, summary: &Summary, context: &Context) -> Result<()> {
        summary_notes(summary).iter().for_each(|note| context.note(note));
        self.grade_tonnage.iter().try_for_each(|path| write_grade_tonnage(path, summary))?;
        Ok(self.swaths.iter().try_for_each(|path| write_swaths(path, summary))?)
    }
}
