//! A simulated copper-gold deposit, and a drilling campaign on it.

use std::path::Path;

use orelab_core::random::{Generator, stream};
use orelab_drillhole::{Drillholes, Hole, Intervals, Result, Station, Trajectory};
use orelab_table::{Cells, write_table};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::field::{Field, normal, rounded};

const HOLE_SPACING: f64 = 40.0;
const STATION_SPACING: f64 = 30.0;
const SAMPLE_LENGTH: f64 = 2.0;
const COVER_THICKNESS: f64 = 12.0;
/// The share of samples that are lost, and have no row.
const CORE_LOSS: f64 = 0.015;

/// A simulated deposit, whose true grade is known everywhere. Lengths are in metres.
///
/// A lens of ore strikes north and dips 25 degrees east, in a halo of weaker grade, under barren
/// cover. Holes on a 40 m grid are drilled steeply west and bend as they go. The cover is logged
/// but not assayed, some core is lost, and assays of `Cu` (%), `Au` (g/t) and `S` (%) are
/// correlated and carry laboratory error.
///
/// ```
/// use orelab_drillhole::Compositor;
/// use orelab_workflows::simulate::Deposit;
///
/// let drilling = Deposit::new().holes(9).seed(1).drill()?;
/// let composites = Compositor::new(4.0).composite(&drilling.drillholes)?;
/// assert_eq!(composites.assay_names, ["Cu", "Au", "S"]);
/// assert!(composites.grades[[0, 0]].is_nan(), "the cover is not assayed");
/// # Ok::<(), orelab_drillhole::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deposit {
    holes: u16,
    seed: u64,
}

/// The holes drilled into a [`Deposit`], and the truth that they sample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drilling {
    /// The holes, with one table of `Cu`, `Au`, `S` and `rock`.
    pub drillholes: Drillholes,
    /// The survey of each hole.
    pub surveys: Vec<Vec<Station>>,
    geology: Geology,
}

impl Default for Deposit {
    fn default() -> Self {
        Self { holes: 64, seed: 0 }
    }
}

impl Deposit {
    /// A deposit with 64 holes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of holes. The lens grows with the drilled area.
    #[must_use]
    pub fn holes(self, holes: u16) -> Self {
        Self { holes, ..self }
    }

    /// The seed of the geology and of the drilling.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Drills, surveys, logs and assays the holes.
    ///
    /// # Errors
    /// Those of [`Drillholes::new`], which simulated holes do not cause.
    pub fn drill(&self) -> Result<Drilling> {
        let per_line = f64::from(self.holes).sqrt().ceil();
        let geology = Geology::new(&mut stream(self.seed, 0), HOLE_SPACING * per_line);
        let (mut holes, mut surveys) = (Vec::new(), Vec::new());
        let (mut rows, mut assays, mut rocks) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..self.holes {
            let rng = &mut stream(self.seed, 1 + u64::from(index));
            let node = [f64::from(index) % per_line, (f64::from(index) / per_line).floor()];
            let [x, y] = node.map(|n| HOLE_SPACING * (n + rng.random_range(0.3..0.7)));
            let collar = [x, y, Geology::surface(x, y)].map(|c| rounded(c, 2));
            let samples = ((collar[2] - Geology::lens_elevation(x) + 50.0) / SAMPLE_LENGTH).ceil();
            let length = samples * SAMPLE_LENGTH;
            let stations = survey(rng, length);
            let trajectory = Trajectory::from_survey(collar, &stations)?;
            for from in (0..samples as u32).map(|sample| f64::from(sample) * SAMPLE_LENGTH) {
                let (rock, grades) = geology.at(trajectory.position(from + 0.5 * SAMPLE_LENGTH));
                if !rng.random_bool(CORE_LOSS) {
                    let assayed =
                        grades.map(|grade| rounded(grade * (0.15 * normal(rng)).exp(), 3));
                    assays.push(if rock == "cover" { [f64::NAN; 3] } else { assayed });
                    rows.push((usize::from(index), from, from + SAMPLE_LENGTH));
                    rocks.push(rock);
                }
            }
            let name = format!("SIM{:03}", u32::from(index) + 1);
            holes.push(Hole { name, trajectory, length: Some(length) });
            surveys.push(stations);
        }
        let mut table = Intervals::new("simulated assays", rows).with_category("rock", rocks);
        for (column, name) in ["Cu", "Au", "S"].into_iter().enumerate() {
            table = table.with_assay(name, assays.iter().map(|values| values[column]));
        }
        Ok(Drilling { drillholes: Drillholes::new(holes, vec![table])?, surveys, geology })
    }
}

impl Drilling {
    /// The true `Cu`, `Au` and `S` at a place, without laboratory error.
    pub fn true_grades(&self, place: [f64; 3]) -> [f64; 3] {
        self.geology.at(place).1
    }

    /// Writes `collar.csv`, `survey.csv` and `assay.csv` into a folder that exists.
    ///
    /// # Errors
    /// If a file cannot be written.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let (folder, holes) = (folder.as_ref(), self.drillholes.holes());
        let collars: Vec<_> = holes.iter().map(|hole| hole.trajectory.collar()).collect();
        let lengths: Vec<_> = holes.iter().map(|hole| hole.length.unwrap_or(f64::NAN)).collect();
        let names = Cells::from_fn(holes.len(), |hole| &holes[hole].name);
        let columns = [names, Cells::matrix(ndarray::aview2(&collars)), Cells::numbers(&lengths)];
        write_table(folder.join("collar.csv"), ["hole", "x", "y", "z", "depth"], &columns)?;

        let surveys = holes.iter().zip(&self.surveys);
        let (names, angles): (Vec<_>, Vec<_>) = surveys
            .flat_map(|(hole, all)| all.iter().map(|s| (&hole.name, [s.depth, s.azimuth, s.dip])))
            .unzip();
        let columns = [Cells::text(&names), Cells::matrix(ndarray::aview2(&angles))];
        write_table(folder.join("survey.csv"), ["hole", "depth", "azimuth", "dip"], &columns)?;

        let table = &self.drillholes.tables()[0];
        let (names, depths): (Vec<_>, Vec<_>) =
            table.rows.iter().map(|row| (&holes[row.hole].name, [row.from, row.to])).unzip();
        let mut columns = vec![Cells::text(&names), Cells::matrix(ndarray::aview2(&depths))];
        columns.extend(table.assays.iter().map(|assay| Cells::numbers(&assay.values)));
        columns
            .push(Cells::from_fn(names.len(), |row| table.categories[0].label(row).unwrap_or("")));
        let header = ["hole", "from", "to", "Cu", "Au", "S", "rock"];
        Ok(write_table(folder.join("assay.csv"), header, &columns)?)
    }
}

/// Stations of a hole that flattens and drifts clockwise, as a rotating bit does.
fn survey(rng: &mut Generator, length: f64) -> Vec<Station> {
    let (mut azimuth, mut dip) = (270.0 + 4.0 * normal(rng), rng.random_range(68.0..78.0));
    let station = |count: u32| {
        azimuth += rng.random_range(-0.5..2.0);
        dip = f64::max(dip - rng.random_range(0.0..1.5), 45.0);
        let depth = f64::from(count) * STATION_SPACING;
        Station { depth, azimuth: rounded(azimuth % 360.0, 1), dip: rounded(dip, 1) }
    };
    (0..=(length / STATION_SPACING) as u32).map(station).collect()
}

#[derive(Clone, Debug)]
struct Geology {
    /// The side of the drilled square.
    width: f64,
    /// Of the lens's outline, then of copper, gold and sulphur.
    fields: [Field; 4],
}

impl Geology {
    /// The tangent of the lens's dip.
    const SLOPE: f64 = 0.466;

    fn new(rng: &mut Generator, width: f64) -> Self {
        Self { width, fields: std::array::from_fn(|_| Field::new(rng)) }
    }

    fn surface(x: f64, y: f64) -> f64 {
        500.0 + 6.0 * (x / 90.0).sin() + 4.0 * (y / 70.0).cos()
    }

    fn lens_elevation(x: f64) -> f64 {
        450.0 - Self::SLOPE * x
    }

    fn at(&self, [x, y, z]: [f64; 3]) -> (&'static str, [f64; 3]) {
        let across = z - Self::lens_elevation(x);
        let [outline, copper, gold, sulphur] =
            self.fields.each_ref().map(|field| field.at([x / 45.0, y / 70.0, across / 10.0]));
        let scaled = [(x / self.width - 0.4) / 0.4, (y / self.width - 0.5) / 0.45, across / 22.0];
        let radius = scaled.iter().map(|part| part * part).sum::<f64>().sqrt() + 0.12 * outline;
        let rock = match radius {
            _ if z > Self::surface(x, y) - COVER_THICKNESS => return ("cover", [0.0; 3]),
            ..1.0 => "ore",
            ..1.6 => "halo",
            _ => "host",
        };
        let cu = (0.04 + 1.3 * (-radius * radius).exp()) * (0.4 * copper).exp();
        (rock, [cu, 0.5 * cu * (0.4 * gold).exp(), (0.2 + 2.5 * cu) * (0.2 * sulphur).exp()])
    }
}

#[cfg(test)]
mod tests {
    use orelab_drillhole::{Compositor, Fault, Import};
    use orelab_table::Table;

    use super::*;

    #[test]
    fn the_written_tables_import_as_the_same_holes() {
        let (drilling, folder) =
            (Deposit::new().holes(9).drill().unwrap(), tempfile::tempdir().unwrap());
        drilling.write(&folder).unwrap();
        let [collars, surveys, assays] = ["collar.csv", "survey.csv", "assay.csv"]
            .map(|name| Table::read(folder.path().join(name)).unwrap());
        let imported =
            Import::new().collars(&collars).surveys(&surveys).intervals(&assays).read().unwrap();
        assert!(imported.findings.iter().any(|finding| finding.fault == Fault::Gap));
        let composites = |holes| {
            format!("{:?}", Compositor::new(5.0).composite(holes).unwrap().grades.as_slice())
        };
        assert_eq!(imported.drillholes.holes(), drilling.drillholes.holes());
        assert_eq!(composites(&imported.drillholes), composites(&drilling.drillholes));
    }

    #[test]
    fn the_seed_decides_everything_and_ore_is_rich() {
        let drill = |seed| Deposit::new().holes(16).seed(seed).drill().unwrap().drillholes;
        assert_eq!(format!("{:?}", drill(1)), format!("{:?}", drill(1)));
        assert_ne!(drill(1).holes(), drill(2).holes());
        let table = drill(1).tables()[0].clone();
        let mean_copper = |rock| {
            let rows =
                (0..table.rows.len()).filter(|&row| table.categories[0].label(row) == Some(rock));
            rows.clone().map(|row| table.assays[0].values[row]).sum::<f64>() / rows.count() as f64
        };
        assert!(mean_copper("ore") > 2.0 * mean_copper("halo"));
        assert!(mean_copper("halo") > 2.0 * mean_copper("host"));
    }
}
