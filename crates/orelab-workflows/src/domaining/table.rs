//! A table's own rows, with answers beside them.

use std::path::Path;

use orelab_table::{Cells, Result, Table, write_table};

/// Domains count from 1 in files and reports, and a row without one has an empty cell.
pub fn domain_cells(labels: &[Option<usize>]) -> Cells<'_> {
    Cells::from_fn(labels.len(), |row| labels[row].map_or(String::new(), |k| (k + 1).to_string()))
}

/// Writes every column of `table`, then the `added` ones. A column of the table that has the name
/// of an added one is kept as `previous_NAME`.
pub fn write_beside<'a>(
    table: &'a Table,
    added: Vec<(&str, Cells<'a>)>,
    path: &Path,
) -> Result<()> {
    let (new_names, new_cells): (Vec<&str>, Vec<_>) = added.into_iter().unzip();
    let is_added = |name: &str| new_names.iter().any(|new| new.eq_ignore_ascii_case(name));
    let renamed = |name: &String| {
        let mut earlier =
            std::iter::successors(Some(name.clone()), |name| Some(format!("previous_{name}")));
        let free = earlier
            .find(|other| !is_added(other) && (other == name || table.find(other).is_none()));
        free.unwrap_or_default()
    };
    let names =
        table.names().iter().map(renamed).chain(new_names.iter().map(|&name| name.to_owned()));
    write_table(path, names, &Vec::from_iter(table.columns().map(Cells::copy).chain(new_cells)))
}
