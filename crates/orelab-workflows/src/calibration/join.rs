//! Finding each spectrum's assays.

use std::collections::{BTreeSet, HashMap};

use ndarray::{Array2, Axis};
use orelab_spectra::Spectra;
use orelab_table::{AssayRules, Column, ColumnNames, Decimal, Header, Reader, Role, Separator};
use orelab_table::{Table, is_missing};

use super::{Assayed, Error, Result, some_of};
use crate::mapping::{Ground, Sampled};
use crate::samples::Categories;

/// The usual headers of a table's sample names, the likeliest first.
const NAME_HEADERS: [&str; 6] = ["name", "samplename", "sampleid", "sample", "id", "spectrum"];

/// How to pair spectra with assays. Detection limits and missing codes are read as
/// [`Column::assays`] reads them.
///
/// ```
/// use orelab_spectra::Spectra;
/// use orelab_table::Table;
/// use orelab_workflows::calibration::Join;
///
/// let spectra = Spectra::new(vec![900.0], ndarray::array![[0.2], [0.3], [0.4]])?;
/// let assays = Table::from_bytes("assays.csv", "Sample,Cu\nb,<0.1\nA,2\n")?;
/// let joined = Join::new(["Cu"]).by_name(spectra.with_names(["A", "B", "C"])?, &assays)?;
/// assert_eq!(joined.assays(), ndarray::array![[2.0], [0.05]]);
/// assert!(joined.notes().iter().any(|note| note.ends_with("left out: C")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Join {
    targets: Vec<String>,
    rules: AssayRules,
    name_column: Option<String>,
    sample_column: Option<String>,
    fold_column: Option<String>,
}

impl Join {
    /// Takes these columns as the targets.
    pub fn new(targets: impl IntoIterator<Item: Into<String>>) -> Self {
        let (targets, rules) =
            (targets.into_iter().map(Into::into).collect(), AssayRules::default());
        Self { targets, rules, name_column: None, sample_column: None, fold_column: None }
    }

    /// How to read codes and limits.
    pub fn assay_rules(self, rules: AssayRules) -> Self {
        Self { rules, ..self }
    }

    /// The table's column of spectrum names. By default it is `name`, `sample`, `id` or the like,
    /// or else the first.
    pub fn name_column(self, name_column: impl Into<Option<String>>) -> Self {
        Self { name_column: name_column.into(), ..self }
    }

    /// A column whose equal labels mark replicates of one sample, where their names differ.
    pub fn sample_column(self, sample_column: impl Into<Option<String>>) -> Self {
        Self { sample_column: sample_column.into(), ..self }
    }

    /// A column whose labels are the folds to hold out.
    pub fn fold_column(self, fold_column: impl Into<Option<String>>) -> Self {
        Self { fold_column: fold_column.into(), ..self }
    }

    /// Takes the assays from the spectra's own columns.
    ///
    /// # Errors
    /// If a column is absent or holds a bad cell, and as for [`Assayed::new`].
    pub fn own_columns(&self, spectra: Spectra) -> Result<Assayed> {
        let table = table_of(&spectra, &self.targets)?;
        let rows = (0..spectra.len()).map(|row| vec![row]).collect();
        self.assemble(spectra, &table, rows, Vec::new())
    }

    /// Gives each spectrum the row of `table` that bears its name, in any letter case if none does
    /// exactly. Several such rows are averaged. Whatever finds no partner is left out, and listed in
    /// the [notes](Assayed::notes).
    ///
    /// # Errors
    /// If no name matches, and as for [`own_columns`](Self::own_columns).
    pub fn by_name(&self, spectra: Spectra, table: &Table) -> Result<Assayed> {
        let column = self.names_in(table)?.or(table.column_at(0));
        let labels = column.map(Column::labels).transpose()?.unwrap_or_default();
        let (mut exact, mut folded) = (HashMap::new(), HashMap::new());
        for (row, &label) in labels.iter().enumerate().filter(|(_, label)| !label.is_empty()) {
            exact.entry(label).or_insert_with(Vec::new).push(row);
            folded.entry(label.to_uppercase()).or_insert_with(Vec::new).push(row);
        }
        let rows_of = |name: &String| {
            let one_spelling = |rows: &&Vec<usize>| rows.len() == exact[labels[rows[0]]].len();
            let loosely = || folded.get(&name.trim().to_uppercase()).filter(one_spelling);
            exact.get(name.trim()).or_else(loosely).cloned().unwrap_or_default()
        };
        let mut rows: Vec<Vec<usize>> = spectra.names().iter().map(rows_of).collect();
        let (names, file) = (spectra.names(), table.file());
        let used: BTreeSet<usize> = rows.iter().flatten().copied().collect();
        if used.is_empty() {
            let spectra = some_of(names.iter().take(3));
            let rows =
                if labels.is_empty() { "none".into() } else { some_of(labels.iter().take(3)) };
            return Err(Error::NoMatch { file: file.to_owned(), spectra, rows });
        }

        let named = |wanted: fn(usize) -> bool| -> Vec<&str> {
            names
                .iter()
                .zip(&rows)
                .filter(|it| wanted(it.1.len()))
                .map(|it| it.0.as_str())
                .collect()
        };
        let unused = (0..labels.len()).filter(|row| !used.contains(row)).map(|row| labels[row]);
        let lists = [
            (named(|rows| rows == 0), format!("spectra with no row in {file} were left out")),
            (unused.collect(), format!("rows of {file} with no spectrum were left out")),
            (named(|rows| rows > 1), format!("spectra with several rows in {file} got their mean")),
        ];
        let notes = (lists.iter().filter(|(names, _)| !names.is_empty()))
            .map(|(names, what)| format!("{what}: {}", some_of(names)))
            .collect();
        let spectra = spectra.filter(|row| !rows[row].is_empty());
        rows.retain(|rows| !rows.is_empty());
        self.assemble(spectra, table, rows, notes)
    }

    /// Gives each row of `table` the spectrum of the pixel at its x and y, which must be in the
    /// image's own coordinate system. Rows outside the image or on masked pixels are left out, and
    /// listed in the [notes](Assayed::notes).
    ///
    /// # Errors
    /// If the table has no coordinates or none is on bare ground; those of [`Ground::spectra_at`];
    /// and as for [`own_columns`](Self::own_columns).
    pub fn on_image(
        &self,
        ground: &Ground,
        table: &Table,
        columns: &ColumnNames,
    ) -> Result<Assayed> {
        let points =
            table.matrix(&[columns.require(table, Role::X)?, columns.require(table, Role::Y)?])?;
        let names: Vec<String> = match self.names_in(table)? {
            Some(column) => column.labels()?.into_iter().map(Into::into).collect(),
            None => table.lines().map(|line| format!("line {line}")).collect(),
        };
        // Names may repeat, so the rows go by their numbers.
        let numbers: Vec<String> = (0..names.len()).map(|row| row.to_string()).collect();
        let Sampled { spectra, left_out, .. } = ground.spectra_at(&numbers, &points)?;
        let row_of = |number: &String| number.parse::<usize>().expect("a row's number");
        let rows: Vec<usize> = spectra.names().iter().map(row_of).collect();
        let lost =
            left_out.iter().map(|(number, why)| format!("{} ({why})", names[row_of(number)]));
        let (file, lost) = (table.file().to_owned(), some_of(lost));
        if rows.is_empty() {
            return Err(Error::OffImage { file, rows: lost });
        }
        let note = format!("rows of {file} that are not on bare ground were left out: {lost}");
        let notes = Vec::from_iter((!left_out.is_empty()).then_some(note));
        let spectra = spectra.with_names(rows.iter().map(|&row| &names[row]))?;
        self.assemble(spectra, table, rows.into_iter().map(|row| vec![row]).collect(), notes)
    }

    fn names_in<'t>(&self, table: &'t Table) -> Result<Option<Column<'t>>> {
        let given = self.name_column.as_ref().map(|name| table.column(name)).transpose()?;
        Ok(given.or_else(|| NAME_HEADERS.iter().find_map(|name| table.find(name))))
    }

    /// `rows` has, for each spectrum, one or more rows of `table`.
    fn assemble(
        &self,
        spectra: Spectra,
        table: &Table,
        rows: Vec<Vec<usize>>,
        mut notes: Vec<String>,
    ) -> Result<Assayed> {
        let mut assays = Array2::zeros((rows.len(), self.targets.len()));
        for (mut means, target) in assays.axis_iter_mut(Axis(1)).zip(&self.targets) {
            let read = table.column(target)?.assays(&self.rules)?;
            if read.repairs.changed() > 0 {
                notes.push(format!("{target}: {}", read.repairs));
            }
            for (mean, rows) in means.iter_mut().zip(&rows) {
                let present = || rows.iter().map(|&row| read.values[row]).filter(|it| !it.is_nan());
                *mean = present().sum::<f64>() / present().count() as f64;
            }
        }
        let labels = |name: &String| labels_of(name, &spectra, table, &rows);
        let samples = self.sample_column.as_ref().map(labels).transpose()?;
        let folds = self.fold_column.as_ref().map(labels).transpose()?;

        let first_rows: Vec<String> = rows.iter().map(|rows| rows[0].to_string()).collect();
        let mut assayed =
            Assayed::new(spectra, &self.targets, assays)?.with_samples(&first_rows)?;
        assayed.notes = notes;
        if let Some(samples) = samples {
            assayed = assayed.with_samples(&samples)?;
        }
        let Some(folds) = folds else { return Ok(assayed) };
        let is_assayed = |row: usize| assayed.assays.row(row).iter().any(|it| !it.is_nan());
        if let Some(row) = (0..folds.len()).find(|&row| folds[row].is_empty() && is_assayed(row)) {
            let sample = assayed.spectra.names()[row].clone();
            return Err(Error::Fold { sample, problem: "has no fold" });
        }
        assayed.with_folds(Categories::new(folds.iter().map(String::as_str)).numbers)
    }
}

/// Each spectrum's cell in a column of the table, or else of the spectra; empty where missing.
fn labels_of(
    name: &str,
    spectra: &Spectra,
    table: &Table,
    rows: &[Vec<usize>],
) -> Result<Vec<String>> {
    let present = |label: &str| if is_missing(label) { String::new() } else { label.to_owned() };
    if table.find(name).is_none() && (table.file() == OWN_TABLE || spectra.column(name).is_some()) {
        let column = own_column(spectra, name)?;
        return Ok((0..rows.len()).map(|row| present(&column.text(row))).collect());
    }
    let labels = table.column(name).and_then(Column::labels)?;
    Ok(rows.iter().map(|rows| present(labels[rows[0]])).collect())
}

fn own_column<'s>(spectra: &'s Spectra, name: &str) -> Result<&'s orelab_spectra::Column> {
    spectra.column(name).ok_or_else(|| {
        let names = some_of(spectra.columns().iter().map(|column| &column.name));
        let others = if names.is_empty() { names } else { format!(", only {names}") };
        let nearest =
            orelab_table::nearest_name(name, spectra.columns().iter().map(|it| &*it.name));
        let advice = match nearest {
            Some(nearest) => format!(": did you mean {nearest:?}?"),
            None => format!("{others}: if it is in another table, give that as --targets"),
        };
        Error::NoColumn { name: name.to_owned(), advice }
    })
}

const OWN_TABLE: &str = "the table of spectra";

/// The spectra's columns as a table, so that their cells are read as any other assays are.
fn table_of(spectra: &Spectra, names: &[String]) -> Result<Table> {
    let columns = names.iter().map(|name| own_column(spectra, name)).collect::<Result<Vec<_>>>()?;
    let quoted = |cell: &str| format!("\t\"{}\"", cell.replace('"', "\"\""));
    let mut text =
        format!("spectrum number{}\n", names.iter().map(|it| quoted(it)).collect::<String>());
    for row in 0..spectra.len() {
        let cells: String = columns.iter().map(|column| quoted(&column.text(row))).collect();
        text += &format!("{}{cells}\n", row + 1);
    }
    let reader = Reader::new().separator(Separator::Tab).decimal(Decimal::Point);
    Ok(reader.header(Header::Present).read_bytes(OWN_TABLE, text)?)
}
