//! GSLIB and VTK, which hold every block of the grid whether it is clipped or not.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use ndarray::{Array2, ArrayView2, Axis};
use orelab_core::Status;
use orelab_geostat::blocks::{BlockGrid, BlockStatus, Piece};
use orelab_table::AtomicFile;
use rayon::prelude::*;

/// Below GSLIB's usual lower trimming limit for grades.
const GSLIB_NO_VALUE: f64 = -999.0;
const ROWS_PER_TASK: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GridFormat {
    Gslib,
    Vtk,
}

impl GridFormat {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "gslib" | "dat" | "out" => Some(Self::Gslib),
            "vtk" => Some(Self::Vtk),
            _ => None,
        }
    }
}

fn code(status: BlockStatus) -> f64 {
    match status {
        BlockStatus::Asked(Status::Ok) => 0.0,
        BlockStatus::Asked(Status::OutsideTrainingRange) => 1.0,
        BlockStatus::NearUnassayedCore => 2.0,
        BlockStatus::Asked(Status::TooFewNeighbours) => 3.0,
        BlockStatus::Asked(Status::IllConditioned) => 4.0,
        BlockStatus::AboveSurface => 8.0,
        BlockStatus::BeyondDrilling => 9.0,
        _ => 5.0,
    }
}

pub(super) struct GridFile {
    file: AtomicFile,
    format: GridFormat,
    grid: BlockGrid,
    columns: usize,
    /// Where each of VTK's arrays starts: they follow each other, so every piece is written to all.
    starts: Vec<u64>,
}

impl GridFile {
    /// `names` are the estimate, variance, status and any further columns.
    pub fn create(
        path: &Path,
        format: GridFormat,
        grid: &BlockGrid,
        names: &[&str],
    ) -> io::Result<Self> {
        let file = AtomicFile::create(path)?;
        let mut out = BufWriter::new(file.as_file());
        let starts = match format {
            GridFormat::Gslib => gslib_header(&mut out, grid, names).map(|()| Vec::new()),
            GridFormat::Vtk => vtk_skeleton(&mut out, grid, names),
        }?;
        out.into_inner()?;
        Ok(Self { file, format, grid: *grid, columns: names.len(), starts })
    }

    pub fn write(&mut self, piece: &Piece) -> io::Result<()> {
        let mut all = Array2::from_elem((piece.range.len(), self.columns), f64::NAN);
        all.column_mut(2)
            .iter_mut()
            .zip(&piece.statuses)
            .for_each(|(to, &status)| *to = code(status));
        for (row, number) in piece.numbers.iter().enumerate() {
            let mut to = all.row_mut(number - piece.range.start);
            (to[0], to[1]) = (piece.values[[row, 0]], piece.variances[row]);
            (1..piece.values.ncols())
                .for_each(|column| to[2 + column] = piece.values[[row, column]]);
            piece.densities.iter().for_each(|densities| to[self.columns - 1] = densities[row]);
        }
        if self.format == GridFormat::Gslib {
            let parts = all.axis_chunks_iter(Axis(0), ROWS_PER_TASK).into_par_iter().enumerate();
            let spell = |(part, rows)| {
                gslib_rows(&self.grid, piece.range.start + part * ROWS_PER_TASK, rows)
            };
            let texts: Vec<Vec<u8>> = parts.map(spell).collect();
            return texts.iter().try_for_each(|text| self.file.write_all(text));
        }
        let mut file = self.file.as_file();
        for (column, start) in all.columns().into_iter().zip(&self.starts) {
            let bytes: Vec<[u8; 8]> = column.iter().map(|value| value.to_be_bytes()).collect();
            file.seek(SeekFrom::Start(start + 8 * piece.range.start as u64))?;
            file.write_all(bytes.as_flattened())?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        self.file.commit()
    }
}

/// The title gives the grid as GSLIB's parameter files want it: count, first centre and size.
fn gslib_header(out: &mut impl Write, grid: &BlockGrid, names: &[&str]) -> io::Result<()> {
    write!(out, "orelab block model:")?;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (count, first, size) = (grid.counts()[axis], grid.centre(0)[axis], grid.size()[axis]);
        write!(out, " n{name}={count} {name}mn={first} {name}siz={size}")?;
    }
    writeln!(
        out,
        " rotation={}\n{}\nx\ny\nz\n{}",
        grid.rotation(),
        3 + names.len(),
        names.join("\n")
    )
}

fn gslib_rows(grid: &BlockGrid, first: usize, rows: ArrayView2<'_, f64>) -> Vec<u8> {
    let (mut text, mut digits) = (Vec::new(), zmij::Buffer::new());
    for (number, row) in (first..).zip(rows.outer_iter()) {
        for &value in grid.centre(number).iter().chain(row) {
            text.extend(
                digits.format(if value.is_nan() { GSLIB_NO_VALUE } else { value }).as_bytes(),
            );
            text.push(b' ');
        }
        text.pop();
        text.push(b'\n');
    }
    text
}

/// Writes all but the arrays, and returns where they go. A turned grid must list its corners.
fn vtk_skeleton(
    out: &mut (impl Write + Seek),
    grid: &BlockGrid,
    names: &[&str],
) -> io::Result<Vec<u64>> {
    let ([nx, ny, nz], blocks) = (grid.counts().map(|count| count + 1), grid.block_count());
    writeln!(out, "# vtk DataFile Version 3.0\norelab block model\nBINARY")?;
    if grid.rotation() == 0.0 {
        let ([x, y, z], [dx, dy, dz]) = (grid.position([0.0; 3]), grid.size());
        writeln!(out, "DATASET STRUCTURED_POINTS\nDIMENSIONS {nx} {ny} {nz}")?;
        write!(out, "ORIGIN {x} {y} {z}\nSPACING {dx} {dy} {dz}")?;
    } else {
        writeln!(out, "DATASET STRUCTURED_GRID\nDIMENSIONS {nx} {ny} {nz}")?;
        writeln!(out, "POINTS {} double", nx * ny * nz)?;
        for corner in 0..nx * ny * nz {
            let cell = [corner % nx, corner / nx % ny, corner / nx / ny].map(|at| at as f64);
            out.write_all(grid.position(cell).map(f64::to_be_bytes).as_flattened())?;
        }
    }
    writeln!(out, "\nCELL_DATA {blocks}\nFIELD blocks {}", names.len())?;
    let reserve = |name| {
        writeln!(out, "{name} 1 {blocks} double")?;
        let start = out.stream_position()?;
        out.seek(SeekFrom::Start(start + 8 * blocks as u64))?;
        writeln!(out).map(|()| start)
    };
    names.iter().map(reserve).collect()
}
