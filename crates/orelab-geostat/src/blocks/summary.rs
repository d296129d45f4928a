//! What a report needs of a block model, gathered as the blocks stream past.

use ndarray::{Array2, ArrayView1};
use orelab_core::{Error, Result, Training};
use orelab_numeric::order::{quantile, sorted};
use serde::{Deserialize, Serialize};

use super::grid::padded;
use super::ground::Ground;
use super::{BlockGrid, BlockModel, BlockStatus, Piece, cell_declustering};

/// A slice of a larger grid keeps only every second, third, ... block.
const MAX_SLICE_SIDE: usize = 400;
const DEFAULT_CUTOFFS: u8 = 20;

/// The size and grade of a set of estimated blocks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inventory {
    /// How many there are.
    pub blocks: usize,
    /// In the cube of the coordinates' unit.
    pub volume: f64,
    /// Metric tonnes, if there is a density.
    pub tonnes: Option<f64>,
    /// The mean grade, weighted by tonnes if there are any. `None` if there are no blocks.
    pub grade: Option<f64>,
}

/// One slab of blocks beside the samples in it. A model that is fair follows them, more smoothly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SwathBand {
    /// The slab's [coordinate](BlockGrid::coordinate).
    pub position: f64,
    /// Its estimated blocks.
    pub blocks: Inventory,
    /// The number of samples in it.
    pub samples: usize,
    /// Their declustered mean.
    pub sample_grade: Option<f64>,
}

/// The grades on one plane of blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slice {
    /// The grid's axis that the plane cuts: 2 for a plan, 1 for a section.
    pub axis: usize,
    /// The plane's [coordinate](BlockGrid::coordinate) on that axis.
    pub position: f64,
    /// The coordinate of each column, on the grid's x axis.
    pub across: Vec<f64>,
    /// The coordinate of each row, rising: on the grid's y axis in a plan, and z in a section.
    pub up: Vec<f64>,
    /// At most 400 by 400, and NaN where there is no estimate.
    pub grades: Array2<f64>,
}

/// What filling a [`BlockModel`] found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The grid.
    pub grid: BlockGrid,
    /// How far from the drilling blocks were kept, if there was a limit.
    pub reach: Option<f64>,
    /// How many blocks have each status that occurs.
    pub statuses: Vec<(BlockStatus, usize)>,
    /// All the estimated blocks.
    pub total: Inventory,
    /// How many estimates are below 0 though no sample is.
    pub negative_estimates: usize,
    /// Each cut-off, rising, and the blocks at or above it.
    pub grade_tonnage: Vec<(f64, Inventory)>,
    /// The plain mean of the samples.
    pub sample_mean: f64,
    /// Their mean under [`cell_declustering`], which the blocks' mean should be near.
    pub declustered_mean: f64,
    /// A band for each slab along the grid's x, y and, in 3-D, z.
    pub swaths: Vec<Vec<SwathBand>>,
    /// The level that holds the most samples.
    pub plan: Slice,
    /// In 3-D, the vertical plane along the grid's x axis that holds the most samples.
    pub section: Option<Slice>,
}

/// The running sums of a weighted mean.
#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    count: usize,
    weight: f64,
    metal: f64,
}

impl Sums {
    fn of(grade: f64, weight: f64) -> Self {
        Self { count: 1, weight, metal: weight * grade }
    }

    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.weight += other.weight;
        self.metal += other.metal;
    }

    fn mean(self) -> Option<f64> {
        (self.count > 0).then(|| self.metal / self.weight)
    }
}

struct Plane {
    slab: usize,
    strides: [usize; 2],
    slice: Slice,
}

impl Plane {
    fn new(grid: &BlockGrid, axis: usize, samples: &[Sums]) -> Self {
        let slab = (0..samples.len()).max_by_key(|&slab| samples[slab].count).unwrap_or(0);
        let axes = [0, 3 - axis];
        let strides = axes.map(|axis| grid.counts()[axis].div_ceil(MAX_SLICE_SIDE));
        let [across, up] = [0, 1].map(|side| {
            let kept = (0..grid.counts()[axes[side]]).step_by(strides[side]);
            kept.map(|slab| grid.coordinate(axes[side], slab)).collect::<Vec<_>>()
        });
        let grades = Array2::from_elem((up.len(), across.len()), f64::NAN);
        Self {
            slab,
            strides,
            slice: Slice { axis, position: grid.coordinate(axis, slab), across, up, grades },
        }
    }

    fn add(&mut self, cell: [usize; 3], grade: f64) {
        let (column, row, [wide, high]) = (cell[0], cell[3 - self.slice.axis], self.strides);
        if cell[self.slice.axis] == self.slab && column % wide == 0 && row % high == 0 {
            self.slice.grades[[row / high, column / wide]] = grade;
        }
    }
}

pub(super) struct Tally<'a> {
    model: &'a BlockModel,
    reach: Option<f64>,
    cutoffs: Vec<f64>,
    /// The blocks below the first cut-off, then between each and the next.
    classes: Vec<Sums>,
    statuses: Vec<(BlockStatus, usize)>,
    negatives: Option<usize>,
    block_slabs: [Vec<Sums>; 3],
    sample_slabs: [Vec<Sums>; 3],
    sample_means: (f64, f64),
    plan: Plane,
    section: Plane,
}

impl<'a> Tally<'a> {
    pub fn new(model: &'a BlockModel, samples: &Training<'_>, ground: &Ground) -> Result<Self> {
        let (grid, points, targets) = (&model.grid, samples.features(), samples.targets());
        let grades = targets.column(0);
        let mut cutoffs = model.cutoffs.clone().unwrap_or_else(|| default_cutoffs(grades));
        cutoffs
            .iter()
            .try_for_each(|&it| Error::require(it.is_finite(), "a cut-off", it, "a number"))?;
        cutoffs.sort_by(f64::total_cmp);
        cutoffs.dedup();

        let cell =
            model.declustering_cell.unwrap_or([ground.spacing, ground.spacing, grid.size()[2]]);
        let weights = cell_declustering(&points, cell)?;
        let block_slabs = grid.counts().map(|count| vec![Sums::default(); count]);
        let mut sample_slabs = block_slabs.clone();
        for ((point, &grade), &weight) in points.outer_iter().zip(grades).zip(&weights) {
            for (slabs, slab) in
                sample_slabs.iter_mut().zip(grid.locate(padded(&point)).into_iter().flatten())
            {
                slabs[slab].add(Sums::of(grade, weight));
            }
        }
        Ok(Self {
            model,
            reach: ground.reach,
            classes: vec![Sums::default(); cutoffs.len() + 1],
            cutoffs,
            statuses: Vec::new(),
            negatives: grades.iter().all(|&grade| grade >= 0.0).then_some(0),
            plan: Plane::new(grid, 2, &sample_slabs[2]),
            section: Plane::new(grid, 1, &sample_slabs[1]),
            block_slabs,
            sample_slabs,
            sample_means: (grades.sum() / grades.len() as f64, weights.dot(&grades)),
        })
    }

    pub fn add(&mut self, piece: &Piece) {
        for run in piece.statuses.chunk_by(PartialEq::eq) {
            match self.statuses.binary_search_by_key(&run[0], |&(status, _)| status) {
                Ok(at) => self.statuses[at].1 += run.len(),
                Err(at) => self.statuses.insert(at, (run[0], run.len())),
            }
        }
        for row in (0..piece.numbers.len()).filter(|&row| piece.status(row).is_estimated()) {
            let (grade, cell) = (piece.values[[row, 0]], self.model.grid.cell(piece.numbers[row]));
            let block = Sums::of(grade, piece.densities.as_ref().map_or(1.0, |all| all[row]));
            self.classes[self.cutoffs.partition_point(|&cutoff| cutoff <= grade)].add(block);
            self.block_slabs.iter_mut().zip(cell).for_each(|(slabs, slab)| slabs[slab].add(block));
            self.negatives.iter_mut().for_each(|count| *count += usize::from(grade < 0.0));
            self.plan.add(cell, grade);
            self.section.add(cell, grade);
        }
    }

    pub fn finish(mut self) -> Summary {
        let BlockModel { grid, density, length_unit, .. } = self.model;
        let volume: f64 = grid.size().into_iter().product();
        let inventory = |sums: Sums| Inventory {
            blocks: sums.count,
            volume: sums.count as f64 * volume,
            tonnes: density.as_ref().map(|_| sums.weight * volume * length_unit.metres().powi(3)),
            grade: sums.mean(),
        };
        for class in (0..self.cutoffs.len()).rev() {
            let above = self.classes[class + 1];
            self.classes[class].add(above);
        }
        let swath = |axis: usize| {
            let band = |(slab, (&blocks, samples)): (usize, (&Sums, &Sums))| SwathBand {
                position: grid.coordinate(axis, slab),
                blocks: inventory(blocks),
                samples: samples.count,
                sample_grade: samples.mean(),
            };
            self.block_slabs[axis]
                .iter()
                .zip(&self.sample_slabs[axis])
                .enumerate()
                .map(band)
                .collect()
        };
        Summary {
            grid: *grid,
            reach: self.reach,
            total: inventory(self.classes[0]),
            negative_estimates: self.negatives.unwrap_or(0),
            grade_tonnage: self
                .cutoffs
                .iter()
                .zip(&self.classes[1..])
                .map(|(&at, &sums)| (at, inventory(sums)))
                .collect(),
            sample_mean: self.sample_means.0,
            declustered_mean: self.sample_means.1,
            swaths: (0..grid.dimensions()).map(swath).collect(),
            statuses: self.statuses,
            plan: self.plan.slice,
            section: (grid.dimensions() == 3).then_some(self.section.slice),
        }
    }
}

/// Quantiles of the samples, rounded to the second digit of their spread.
fn default_cutoffs(grades: ArrayView1<'_, f64>) -> Vec<f64> {
    let ascending = sorted(grades.iter().copied());
    let at = |step| quantile(&ascending, f64::from(step) / f64::from(DEFAULT_CUTOFFS));
    let spread = at(DEFAULT_CUTOFFS - 1) - at(0);
    let places = (1.5 - spread.log10()).ceil().clamp(0.0, 20.0) as usize;
    (0..DEFAULT_CUTOFFS).filter_map(|step| format!("{:.places$}", at(step)).parse().ok()).collect()
}
