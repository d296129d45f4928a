//! Spectra as logs of holes.

use std::path::Path;

use orelab_table::{LengthUnit, Role, length_unit_in};

use crate::{Column, Spectra, formats};

/// Gives spectra with depths, or intervals, a `hole` column and their depths in metres.
pub(super) fn place_in_holes(mut set: Spectra, path: &Path) -> Spectra {
    let with_role = |role| set.columns.iter().find(|column| Role::of(&column.name) == Some(role));
    let in_metres = |column: &Column| length_unit_in(&column.name).map_or(1.0, LengthUnit::metres);
    let depths: Vec<f64> = match (&set.depths, with_role(Role::From).zip(with_role(Role::To))) {
        (Some(depths), _) => {
            // A converted table repeats `depth_ft` under the plain name.
            let is_source = |it: &&Column| {
                Role::of(&it.name) == Some(Role::Depth)
                    && (0..set.len())
                        .all(|row| depths[row].is_nan() || it.number(row) == Some(depths[row]))
            };
            let scale = set.columns.iter().filter(is_source).map(in_metres).fold(1.0, f64::min);
            depths.iter().map(|depth| depth * scale).collect()
        }
        (None, Some((from, to))) => {
            let middle = |row| Some(from.number(row)?.midpoint(to.number(row)?) * in_metres(from));
            (0..set.len()).map(|row| middle(row).unwrap_or(f64::NAN)).collect()
        }
        (None, None) => return set,
    };
    if set.holes().is_none() {
        let named = with_role(Role::Hole).or_else(|| {
            set.columns.iter().find(|column| changes_as_depths_restart(column, &depths))
        });
        let hole = |row| named.map_or_else(|| formats::name_of(path), |it| it.text(row).into());
        let holes = Column::of_text("hole", (0..set.len()).map(hole).collect());
        set.columns.push(holes);
    }
    set.depths = Some(depths);
    set
}

/// Whether a column names holes, whatever it is called: it changes just where the depth steps back.
fn changes_as_depths_restart(column: &Column, depths: &[f64]) -> bool {
    let restarts = |row: usize| depths[row] < depths[row - 1];
    let count = (1..depths.len()).filter(|&row| restarts(row)).count();
    (1..depths.len() / 2).contains(&count)
        && (1..depths.len()).all(|row| restarts(row) == (column.text(row) != column.text(row - 1)))
}
