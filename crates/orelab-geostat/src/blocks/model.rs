use std::ops::Range;

use ndarray::{Array1, Array2, Axis};
use orelab_core::{Error, FittedRegressor, Result, Status, Training};
use rayon::prelude::*;

use super::ground::Ground;
use super::summary::Tally;
use super::{BlockGrid, BlockStatus, Density, LengthUnit, Reach, Summary, Surface};

/// Blocks in memory at one time.
pub(super) const PIECE: usize = 1 << 18;

/// A grid, the rules that clip it, and how to count what it holds. See [the module](super).
#[derive(Clone, Debug)]
pub struct BlockModel {
    pub(super) grid: BlockGrid,
    reach: Reach,
    surface: Option<Surface>,
    unassayed: Option<Array2<f64>>,
    pub(super) density: Option<Density>,
    pub(super) length_unit: LengthUnit,
    pub(super) cutoffs: Option<Vec<f64>>,
    pub(super) declustering_cell: Option<[f64; 3]>,
}

/// A run of consecutive blocks. Only those that are not clipped have a row in the arrays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Piece {
    /// The blocks of the grid that this piece accounts for.
    pub range: Range<usize>,
    /// The status of each block in that range.
    pub statuses: Vec<BlockStatus>,
    /// The number in the grid of each row's block.
    pub numbers: Vec<usize>,
    /// Two or three coordinates a row.
    pub centres: Array2<f64>,
    /// The estimator's columns, of which the first is the grade; NaN where there is no estimate.
    pub values: Array2<f64>,
    /// The variance of the grade's error; NaN if the estimator has none.
    pub variances: Array1<f64>,
    /// In t/m³, if the model has a density.
    pub densities: Option<Vec<f64>>,
}

impl Piece {
    /// The status of a row.
    pub fn status(&self, row: usize) -> BlockStatus {
        self.statuses[self.numbers[row] - self.range.start]
    }
}

impl BlockModel {
    /// The blocks of `grid` that lie within [the spacing of the holes](Reach::HoleSpacing).
    pub fn new(grid: BlockGrid) -> Self {
        Self {
            grid,
            reach: Reach::default(),
            surface: None,
            unassayed: None,
            density: None,
            length_unit: LengthUnit::default(),
            cutoffs: None,
            declustering_cell: None,
        }
    }

    /// Sets how far from the drilling blocks are kept.
    pub fn reach(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    /// Clips the blocks whose centres lie above `surface`. A 2-D grid ignores it.
    pub fn surface(self, surface: impl Into<Option<Surface>>) -> Self {
        Self { surface: surface.into(), ..self }
    }

    /// Points on core that was drilled but not assayed. See [`BlockStatus::NearUnassayedCore`].
    pub fn unassayed(self, points: Array2<f64>) -> Self {
        Self { unassayed: Some(points), ..self }
    }

    /// Counts tonnes as well as volumes, and weights mean grades by them.
    pub fn density(self, density: Density, length_unit: LengthUnit) -> Self {
        Self { density: Some(density), length_unit, ..self }
    }

    /// The cut-offs of the grade-tonnage table. By default they are every twentieth of the samples'
    /// distribution, rounded.
    pub fn cutoffs(self, cutoffs: impl IntoIterator<Item = f64>) -> Self {
        Self { cutoffs: Some(cutoffs.into_iter().collect()), ..self }
    }

    /// The cell that declusters the samples in the summary. By default it is as wide as the spacing
    /// of the holes, and as high as a block.
    pub fn declustering_cell(self, sides: [f64; 3]) -> Self {
        Self { declustering_cell: Some(sides), ..self }
    }

    /// The grid.
    pub fn grid(&self) -> &BlockGrid {
        &self.grid
    }

    /// Whether there is a density.
    pub fn has_density(&self) -> bool {
        self.density.is_some()
    }

    /// [`fill`](Self::fill), keeping only the summary.
    ///
    /// # Errors
    /// As [`fill`](Self::fill).
    pub fn summarise(
        &self,
        samples: &Training<'_>,
        estimator: &dyn FittedRegressor,
    ) -> Result<Summary> {
        self.fill(samples, estimator, &mut |_| Ok(()))
    }

    /// Asks `estimator` about each block's centre, and hands `sink` the pieces in order. To estimate
    /// block averages, give the estimator [the block's shape](BlockGrid::block).
    ///
    /// `samples` are the coordinates, grades and holes that the estimator learnt from: they set the
    /// clipping and the comparisons in the summary. Progress goes to their monitor.
    ///
    /// # Errors
    /// Samples or an estimator of another dimension than the grid, a parameter out of range,
    /// cancellation, or the sink's own.
    pub fn fill<E: From<Error> + Send>(
        &self,
        samples: &Training<'_>,
        estimator: &dyn FittedRegressor,
        sink: &mut (dyn FnMut(&Piece) -> Result<(), E> + Send),
    ) -> Result<Summary, E> {
        let Self { grid, .. } = self;
        Error::require_columns("samples", grid.dimensions(), samples.features().ncols())?;
        Error::require(
            estimator.target_count() > 0,
            "the number of predicted columns",
            0,
            "at least 1",
        )?;
        let ground = Ground::new(grid, self.reach, samples, self.unassayed.as_deref())?;
        let mut tally = Tally::new(self, samples, &ground)?;
        let surface = self.surface.as_ref().filter(|_| grid.dimensions() == 3);
        let in_plan = grid.counts()[0] * grid.counts()[1];
        let heights =
            surface.map(|surface| surface.heights_of(in_plan, |column| grid.centre(column)));
        let heights = heights.transpose()?;

        let task = samples.monitor().task("blocks", grid.block_count());
        let mut deliver = |piece: Option<Piece>| -> Result<(), E> {
            let Some(piece) = piece else { return Ok(()) };
            tally.add(&piece);
            sink(&piece)?;
            Ok(task.advance(piece.range.len()).map_err(Error::from)?)
        };
        // One piece is delivered while the next is estimated.
        let mut ready = None;
        for first in (0..grid.block_count()).step_by(PIECE) {
            let range = first..grid.block_count().min(first + PIECE);
            let estimate = || self.piece(range, &ground, heights.as_deref(), estimator);
            let (next, delivered) = rayon::join(estimate, || deliver(ready));
            delivered?;
            ready = Some(next?);
        }
        deliver(ready)?;
        Ok(tally.finish())
    }

    fn piece(
        &self,
        range: Range<usize>,
        ground: &Ground,
        heights: Option<&[f64]>,
        estimator: &dyn FittedRegressor,
    ) -> Result<Piece> {
        let is_below = |&number: &usize| {
            heights.is_none_or(|heights| {
                let (level, column) = (number / heights.len(), number % heights.len());
                self.grid.coordinate(2, level) <= heights[column]
            })
        };
        let mut numbers: Vec<usize> = range.clone().filter(is_below).collect();
        let mut statuses = vec![BlockStatus::AboveSurface; range.len()];
        for (number, status) in numbers.iter().zip(ground.classify(&self.centres(&numbers)?)?) {
            statuses[number - range.start] = status;
        }
        numbers.retain(|number| !statuses[number - range.start].is_clipped());
        let centres = self.centres(&numbers)?;

        let is_asked =
            |&row: &usize| statuses[numbers[row] - range.start] == BlockStatus::Asked(Status::Ok);
        let asked: Vec<usize> = (0..numbers.len()).filter(is_asked).collect();
        let asked_numbers: Vec<usize> = asked.iter().map(|&row| numbers[row]).collect();
        let prediction = estimator.predict(&self.centres(&asked_numbers)?)?;
        let mut values = Array2::from_elem((numbers.len(), estimator.target_count()), f64::NAN);
        let mut variances = Array1::from_elem(numbers.len(), f64::NAN);
        for (at, &row) in asked.iter().enumerate() {
            statuses[numbers[row] - range.start] = BlockStatus::Asked(prediction.statuses[at]);
            (0..values.len_of(Axis(1)))
                .for_each(|column| values[[row, column]] = prediction.values[[at, column]]);
            variances[row] = prediction.variances.as_ref().map_or(f64::NAN, |all| all[[at, 0]]);
        }
        let densities = self.density.as_ref().map(|density| density.at(&centres)).transpose()?;
        Ok(Piece { range, statuses, numbers, centres, values, variances, densities })
    }

    fn centres(&self, numbers: &[usize]) -> Result<Array2<f64>> {
        let dimensions = self.grid.dimensions();
        let mut centres = vec![0.0; numbers.len() * dimensions];
        centres.par_chunks_exact_mut(dimensions).zip(numbers).with_min_len(4096).for_each(
            |(to, &number)| {
                to.iter_mut().zip(self.grid.centre(number)).for_each(|(to, at)| *to = at);
            },
        );
        Array2::from_shape_vec((numbers.len(), dimensions), centres).map_err(Error::other)
    }
}
