//! The files of a block model.

use std::path::Path;

use ndarray::{Array1, ArrayRef2, ArrayView1, ArrayView2, Axis, s};
use orelab_core::{Error as Core, Monitor, Status, Training};
use orelab_geostat::blocks::{BlockModel, BlockStatus, Inventory, Piece, Summary};
use orelab_table::{Cells, TableWriter, write_table};

use super::NamedModel;
use super::grid_files::{GridFile, GridFormat};
use crate::{Error, Result};

/// Targets estimated between two reports of progress.
const POINTS_AT_A_TIME: usize = 1 << 18;
const LEADING: [&str; 6] = ["x", "y", "z", "estimate", "variance", "status"];

/// Writes the leading columns, then `further`. In 2-D, z is empty.
fn write_rows(
    writer: &mut TableWriter,
    points: ArrayView2<'_, f64>,
    (values, variances): (ArrayView2<'_, f64>, ArrayView1<'_, f64>),
    status: impl Fn(usize) -> &'static str + Sync,
    densities: Option<&[f64]>,
) -> Result<()> {
    let rows = points.nrows();
    let mut cells = vec![Cells::matrix(points)];
    cells.extend((points.ncols()..3).map(|_| Cells::from_fn(rows, |_| "")));
    cells.extend([Cells::numbers(values.column(0)), Cells::numbers(variances)]);
    cells.extend([Cells::from_fn(rows, status), Cells::matrix(values.slice(s![.., 1..]))]);
    cells.extend(densities.map(Cells::numbers));
    Ok(writer.write(&cells)?)
}

/// Fills a block model and streams it to `path`, which appears whole or not at all.
///
/// | Name ends in | Format | Blocks |
/// |---|---|---|
/// | `.gslib`, `.dat`, `.out` | GSLIB, with -999 for no value | All, x fastest |
/// | `.vtk` | Binary legacy VTK, with NaN for no value | All |
/// | Anything else | A table, as [`TableWriter`] writes it | Those not clipped |
///
/// The columns are `x, y, z, estimate, variance, status`, the estimator's further ones, and
/// `density` if there is one. GSLIB and VTK hold the status as a number: 0 ok, 1 estimated but
/// outside the training range, 2 near unassayed core, 3 too few neighbours, 4 ill-conditioned,
/// 5 any other failure, 8 above the surface and 9 beyond the drilling.
///
/// # Errors
/// Those of [`BlockModel::fill`]; if every block is clipped; or if the file cannot be written.
pub fn write_blocks(
    path: impl AsRef<Path>,
    blocks: &BlockModel,
    samples: &Training<'_>,
    estimator: NamedModel<'_>,
) -> Result<Summary> {
    estimator.check()?;
    let path = path.as_ref();
    let mut further = estimator.further.to_vec();
    further.extend(blocks.has_density().then_some("density"));
    let fill = |sink: &mut (dyn FnMut(&Piece) -> Result<()> + Send)| {
        let summary = blocks.fill(samples, estimator.model, sink)?;
        if summary.statuses.iter().all(|(status, _)| status.is_clipped()) {
            return Err(Error::Core(Core::other(
                "every block's centre is above the surface or beyond the drilling: \
                 check the block size, the origin, the topography and the maximum distance",
            )));
        }
        Ok(summary)
    };
    if let Some(format) = GridFormat::of(path) {
        let failure = |cause| {
            Error::Table(orelab_table::Error::Write { file: path.display().to_string(), cause })
        };
        let names = [&LEADING[3..], &further].concat();
        let mut file = GridFile::create(path, format, blocks.grid(), &names).map_err(failure)?;
        let summary = fill(&mut |piece| file.write(piece).map_err(failure))?;
        return file.finish().map(|()| summary).map_err(failure);
    }
    let mut writer = TableWriter::create(path, LEADING.iter().chain(&further))?;
    let summary = fill(&mut |piece| {
        let (answers, status) =
            ((piece.values.view(), piece.variances.view()), |row| piece.status(row).as_str());
        write_rows(&mut writer, piece.centres.view(), answers, status, piece.densities.as_deref())
    })?;
    writer.finish().map(|()| summary).map_err(Error::Table)
}

/// Estimates each row of `targets`, whose first `dimensions` columns are coordinates, and writes a
/// table in the same order. Returns how many rows have each status.
///
/// # Errors
/// Targets of the wrong width, a name that promises a grid, cancellation, or a failure to write.
pub fn write_points(
    path: impl AsRef<Path>,
    targets: &ArrayRef2<f64>,
    dimensions: usize,
    estimator: NamedModel<'_>,
    monitor: Monitor<'_>,
) -> Result<Vec<(BlockStatus, usize)>> {
    estimator.check()?;
    let (path, is_point) = (path.as_ref(), dimensions <= targets.ncols().min(3));
    Core::require(
        is_point,
        "the number of coordinates",
        dimensions,
        "at most 3, and among the columns",
    )?;
    let is_table = GridFormat::of(path).is_none();
    Core::require(
        is_table,
        "the output",
        path.display(),
        "a table such as a .csv: GSLIB and VTK are for blocks",
    )?;
    let mut writer = TableWriter::create(path, LEADING.iter().chain(estimator.further))?;
    let mut counts = std::collections::BTreeMap::<Status, usize>::new();
    let task = monitor.task("targets", targets.nrows());
    for rows in targets.axis_chunks_iter(Axis(0), POINTS_AT_A_TIME) {
        let found = estimator.model.predict(&rows)?;
        let none = || Array1::from_elem(rows.nrows(), f64::NAN);
        let variances = found.variances.as_ref().map_or_else(none, |all| all.column(0).to_owned());
        let (points, status) =
            (rows.slice(s![.., ..dimensions]), |row: usize| found.statuses[row].as_str());
        write_rows(&mut writer, points, (found.values.view(), variances.view()), status, None)?;
        found.statuses.iter().for_each(|&status| *counts.entry(status).or_default() += 1);
        task.advance(rows.nrows()).map_err(Core::from)?;
    }
    writer.finish()?;
    Ok(counts.into_iter().map(|(status, count)| (BlockStatus::Asked(status), count)).collect())
}

fn figures(of: &Inventory) -> [f64; 4] {
    [of.blocks as f64, of.volume, of.tonnes.unwrap_or(f64::NAN), of.grade.unwrap_or(f64::NAN)]
}

/// Writes `cutoff, blocks, volume, tonnes, grade`. Without a density, `tonnes` is empty.
///
/// # Errors
/// If the file cannot be written.
pub fn write_grade_tonnage(path: impl AsRef<Path>, summary: &Summary) -> Result<()> {
    let (cutoffs, rows): (Vec<f64>, Vec<[f64; 4]>) =
        summary.grade_tonnage.iter().map(|(cutoff, above)| (*cutoff, figures(above))).unzip();
    let cells = [Cells::numbers(&cutoffs), Cells::matrix(ndarray::aview2(&rows))];
    write_table(path, ["cutoff", "blocks", "volume", "tonnes", "grade"], &cells)
        .map_err(Error::Table)
}

/// Writes `axis, position, blocks, grade, samples, sample_grade`: a row for each slab of blocks.
///
/// # Errors
/// If the file cannot be written.
pub fn write_swaths(path: impl AsRef<Path>, summary: &Summary) -> Result<()> {
    let (mut axes, mut rows) = (Vec::new(), Vec::new());
    for (axis, bands) in LEADING.iter().zip(&summary.swaths) {
        for band in bands {
            let ([blocks, .., grade], sample_grade) =
                (figures(&band.blocks), band.sample_grade.unwrap_or(f64::NAN));
            axes.push(axis);
            rows.push([band.position, blocks, grade, band.samples as f64, sample_grade]);
        }
    }
    let names = ["axis", "position", "blocks", "grade", "samples", "sample_grade"];
    write_table(path, names, &[Cells::text(&axes), Cells::matrix(ndarray::aview2(&rows))])
        .map_err(Error::Table)
}
