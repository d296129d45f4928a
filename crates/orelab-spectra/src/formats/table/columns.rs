//! Tables with a column per spectrum.

use ndarray::Axis;
use orelab_table::{Role, is_missing};

use super::shape::{counts_rows, is_axis, repeats_bands};
use super::{Reading, TableColumn, full_name, is_blank, is_unnamed, labelled, value_label};
use crate::column::pick;
use crate::formats::{labels, malformed, name_of};
use crate::spectra::folded;
use crate::{AxisUnit, Column, Repair, Result, Spectra};

impl Reading<'_> {
    /// Each later column of wavelengths serves the spectra to its right.
    pub(super) fn columns(&mut self, axis: TableColumn) -> Result<Vec<Spectra>> {
        let is_index = |column: TableColumn| column.index() < axis.index() && counts_rows(column);
        let (remarks, columns): (Vec<_>, Vec<_>) = (self.table.columns())
            .filter(|&column| column != axis && !is_blank(column) && !is_index(column))
            .partition(|column| !column.is_numeric() && !column.texts().all(is_missing));
        let left_out =
            |column: &TableColumn| format!("left out {:?}, a column of text", column.name());
        self.repairs.extend(remarks.iter().map(left_out).map(Repair::Table));

        let mut groups = vec![(axis, Vec::new())];
        for column in columns {
            if is_axis(column) {
                groups.push((column, Vec::new()));
            } else if let Some((_, members)) = groups.last_mut() {
                members.push(column);
            }
        }
        // Side by side, as in wavenumber and wavelength, the last axis is enough.
        if groups.iter().any(|(_, members)| !members.is_empty()) {
            groups.retain(|(_, members)| !members.is_empty());
        }
        let is_shared = groups.len() > 1;
        let mut sets = Vec::new();
        for (axis, members) in groups {
            sets.extend(self.beside(axis, members, is_shared)?);
        }
        Ok(sets)
    }

    /// What the rows under the header say of the spectra in `columns`.
    fn descriptions(&self, columns: &[TableColumn]) -> Vec<Column> {
        let Some((whole, count)) = self.described else { return Vec::new() };
        let whole: Vec<_> = whole.columns().collect();
        let cells: Vec<_> =
            columns.iter().map(|column| whole[column.index()].respelled()).collect();
        let row = |row| cells.iter().map(|cell| cell(row).into()).collect();
        (0..count).map(|at| Column::of_text(whole[0].text(at), row(at))).collect()
    }

    /// The spectra of one axis. If it shares the table with others, it may end before they do.
    fn beside(
        &mut self,
        axis: TableColumn,
        columns: Vec<TableColumn>,
        is_shared: bool,
    ) -> Result<Vec<Spectra>> {
        let (widths, columns): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|column| folded(column.name()).starts_with("fwhm"));
        let numbers = |column: TableColumn| match is_shared {
            true => column.optional_numbers(),
            false => column.numbers(),
        };
        let positions = numbers(axis)?;
        let rows: Vec<_> = (0..positions.len()).filter(|&row| !positions[row].is_nan()).collect();
        let mut values = self.without_markers(self.table.matrix_transposed(&columns)?);
        if rows.len() < positions.len() {
            let is_stray = |row: &usize| {
                positions[*row].is_nan() && values.column(*row).iter().any(|value| !value.is_nan())
            };
            if let Some(row) = (0..positions.len()).find(is_stray) {
                return Err(axis.error(row, "a value beside it needs a wavelength").into());
            }
            values = values.select(Axis(1), &rows);
        }
        let positions = pick(&positions, &rows);
        if repeats_bands(&positions) {
            let reason = "its wavelengths repeat: add a column `name` that tells the spectra apart";
            return Err(malformed(self.path, reason));
        }
        let unit = self.unit(&full_name(axis), &positions)?;
        let to_nanometres = |positions: Vec<f64>| -> Vec<f64> {
            positions.into_iter().map(|position| unit.to_nanometres(position)).collect()
        };
        let fwhm = widths.first().filter(|_| unit != AxisUnit::Wavenumbers).map(|&c| numbers(c));
        let fwhm = fwhm.transpose()?.map(|widths| to_nanometres(pick(&widths, &rows)));

        let is_alone = columns.len() == 1 && !is_shared;
        let name = |column: &TableColumn| {
            let over_axis = if columns.len() == 1 { axis.heading() } else { "" };
            let heading = [column.heading(), over_axis].into_iter().find(|text| !text.is_empty());
            let is_generic = labels::names_only_values(column.name());
            match heading {
                _ if is_alone && (is_generic || is_unnamed(*column)) => name_of(self.path),
                _ if is_unnamed(*column) => format!("{} {}", name_of(self.path), column.index()),
                Some(heading) if is_generic => heading.to_owned(),
                _ => column.name().to_owned(),
            }
        };
        let names = columns.iter().map(name).collect();
        let spectra = self.spectra(to_nanometres(positions), values, names)?;
        let metadata = self.descriptions(&columns);
        let depth = metadata.iter().find(|column| Role::of(&column.name) == Some(Role::Depth));
        let depths = depth.map(|depth| {
            (0..columns.len()).map(|spectrum| depth.number(spectrum).unwrap_or(f64::NAN)).collect()
        });
        let spectra = Spectra { fwhm, depths, columns: metadata, ..spectra }.checked();
        let labels: Vec<_> = columns.iter().copied().map(value_label).collect();
        Ok(labelled(spectra.map_err(|error| malformed(self.path, error))?, &labels))
    }
}
