//! Tables with a row per value.

use std::collections::HashMap;

use orelab_table::{Role, parse_number};

use super::shape::{NAME_HEADERS, repeats_bands};
use super::{Reading, TableColumn, full_name, value_label};
use crate::column::pick;
use crate::formats::{as_row, malformed};
use crate::spectra::folded;
use crate::{Column, Result, Spectra};

impl Reading<'_> {
    /// Rows that agree in all `keys` give a spectrum for each column of `values`.
    pub(super) fn long(
        &mut self,
        axis: TableColumn,
        keys: &[TableColumn],
        values: &[TableColumn],
    ) -> Result<Vec<Spectra>> {
        let positions = axis.numbers()?;
        let unit = self.unit(&full_name(axis), &positions)?;
        let numbers = self.without_markers(self.table.matrix_transposed(values)?);
        let called = |header: &str| keys.iter().copied().find(|key| folded(key.name()) == header);
        let name_column = NAME_HEADERS.into_iter().find_map(called).unwrap_or(keys[0]);
        let depth = keys.iter().find(|key| Role::of(key.name()) == Some(Role::Depth));
        let others = keys.iter().filter(|&&key| key != name_column);
        let others: Vec<_> = others.map(|key| (key.name(), key.respelled())).collect();

        let mut sets = Vec::new();
        for rows in groups(keys)? {
            let (first, positions) = (rows[0], pick(&positions, &rows));
            let name = name_column.text(first);
            if repeats_bands(&positions) {
                let reason =
                    format!("the wavelengths of {name:?} repeat: give each spectrum its own name");
                return Err(malformed(self.path, reason));
            }
            let wavelengths: Vec<_> = positions.iter().map(|&at| unit.to_nanometres(at)).collect();
            for (&value, numbers) in values.iter().zip(numbers.rows()) {
                let name = match values.len() {
                    1 => name.to_owned(),
                    _ => format!("{name} {}", value.name()),
                };
                let row = as_row(rows.iter().map(|&row| numbers[row]).collect());
                let mut spectrum = self.spectra(wavelengths.clone(), row, vec![name])?;
                let depth = depth.and_then(|key| parse_number(key.text(first), key.decimal()));
                spectrum.depths = depth.map(|depth| vec![depth]);
                for (name, cell) in &others {
                    spectrum.columns.push(Column::of_text(*name, vec![cell(first).into()]));
                }
                sets.push(value_label(value).apply(spectrum));
            }
        }
        Ok(sets)
    }
}

/// The rows of each combination of keys, in order of first appearance.
fn groups(keys: &[TableColumn]) -> Result<Vec<Vec<usize>>> {
    let mut group_of = vec![0; keys[0].table().row_count()];
    let mut count = 0;
    for key in keys {
        let mut seen = HashMap::new();
        for (group, label) in group_of.iter_mut().zip(key.labels()?) {
            let next = seen.len();
            *group = *seen.entry((*group, label)).or_insert(next);
        }
        count = seen.len();
    }
    let mut groups = vec![Vec::new(); count];
    group_of.into_iter().enumerate().for_each(|(row, group)| groups[group].push(row));
    Ok(groups)
}
