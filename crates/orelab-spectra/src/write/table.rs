use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use ndarray::Array2;
use orelab_table::{Cells, Decimal, parse_number};

use crate::{ColumnValues, Error, Quantity, Result, Spectra, require_ascending};

/// The most wavelengths that differing axes may add up to.
const MAX_JOINED_BANDS: usize = 100_000;

/// The columns that a table needs to hold some sets of spectra.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    wavelengths: Vec<f64>,
    joins_axes: bool,
    /// The name of each metadata column, and how many of that name come before it in its set.
    columns: Vec<(String, usize)>,
    has_depths: bool,
    has_mask: bool,
    /// Whether anything is other than reflectance, which a table is otherwise taken to hold.
    has_quantities: bool,
}

impl Outline {
    /// Makes room for a set.
    ///
    /// # Errors
    /// If its axis does not ascend, or differing axes add up to over 100,000 wavelengths.
    pub fn include(&mut self, spectra: &Spectra) -> Result<()> {
        require_ascending(&spectra.wavelengths)?;
        if self.wavelengths != spectra.wavelengths {
            self.joins_axes = !self.wavelengths.is_empty();
            self.wavelengths.extend(&spectra.wavelengths);
            self.wavelengths.sort_by(f64::total_cmp);
            self.wavelengths.dedup();
        }
        if self.joins_axes && self.wavelengths.len() > MAX_JOINED_BANDS {
            return Err(Error::TooLarge {
                what: "the count of different wavelengths".to_owned(),
                size: self.wavelengths.len() as u64,
                limit: MAX_JOINED_BANDS as u64,
                advice: "resample the spectra to one grid",
            });
        }
        for (index, column) in spectra.columns.iter().enumerate() {
            let repeats = spectra.columns[..index].iter().filter(|c| c.name == column.name).count();
            let key = (column.name.clone(), repeats);
            let repeats_depths = column.name == "depth" && repeats == 0 && spectra.depths.is_some();
            if !repeats_depths && !self.columns.contains(&key) {
                self.columns.push(key);
            }
        }
        self.has_depths |= spectra.depths.is_some();
        self.has_mask |= spectra.usable.is_some();
        self.has_quantities |=
            !matches!(spectra.quantity, Quantity::Reflectance | Quantity::Unstated);
        Ok(())
    }

    /// Whether the sets differ in their axes, so that some cells will be empty.
    pub fn joins_axes(&self) -> bool {
        self.joins_axes
    }

    fn headers(&self) -> Vec<String> {
        let own = [
            ("name", true),
            ("depth", self.has_depths),
            ("usable", self.has_mask),
            ("quantity", self.has_quantities),
        ];
        let mut headers: Vec<_> =
            own.iter().filter(|own| own.1).map(|own| own.0.to_owned()).collect();
        let mut taken: HashSet<_> = headers.iter().cloned().collect();
        for (name, _) in &self.columns {
            // A number would be read back as a wavelength.
            let mut header = match parse_number(name, Decimal::Point) {
                Some(_) => format!("{name} (metadata)"),
                None => name.clone(),
            };
            while !taken.insert(header.clone()) {
                header.push('_');
            }
            headers.push(header);
        }
        headers.extend(self.wavelengths.iter().map(f64::to_string));
        headers
    }
}

/// Writes a table a set at a time. The file appears only on [`finish`](Self::finish).
///
/// The columns are `name`; `depth`, `usable` and `quantity` where needed; the other metadata; and
/// one per wavelength, in nanometres.
#[derive(Debug)]
pub struct TableWriter {
    table: orelab_table::TableWriter,
    outline: Outline,
}

impl TableWriter {
    /// Starts a table with the columns of `outline`.
    ///
    /// # Errors
    /// If the file cannot be created.
    pub fn create(path: impl AsRef<Path>, outline: Outline) -> Result<Self> {
        Ok(Self { table: orelab_table::TableWriter::create(path, outline.headers())?, outline })
    }

    /// Adds a set that the outline includes.
    ///
    /// # Errors
    /// If it has a wavelength that the outline lacks, or the disk refuses it.
    pub fn write(&mut self, spectra: &Spectra) -> Result<()> {
        let (outline, rows) = (&self.outline, spectra.len());
        let values = spread(spectra, &outline.wavelengths)?;
        let blank = || Cells::from_fn(rows, |_| "");
        let mut cells = vec![Cells::text(&spectra.names)];
        if outline.has_depths {
            cells.push(spectra.depths.as_ref().map_or_else(blank, Cells::numbers));
        }
        if outline.has_mask {
            cells.push(Cells::from_fn(rows, |row| {
                spectra.usable().is_none_or(|usable| usable[row])
            }));
        }
        if outline.has_quantities {
            cells.push(Cells::from_fn(rows, |_| spectra.quantity));
        }
        for (name, repeats) in &outline.columns {
            let column = spectra.columns.iter().filter(|column| column.name == *name).nth(*repeats);
            cells.push(column.map_or_else(blank, |column| match &column.values {
                ColumnValues::Text(cells) => Cells::text(cells),
                ColumnValues::Numbers(cells) => Cells::numbers(cells),
            }));
        }
        cells.push(Cells::matrix(values.view()));
        Ok(self.table.write(&cells)?)
    }

    /// Puts the file in place.
    ///
    /// # Errors
    /// If it cannot replace an earlier one.
    pub fn finish(self) -> Result<()> {
        Ok(self.table.finish()?)
    }
}

/// The values under `wavelengths`, with NaN for the bands that the spectra lack.
fn spread<'a>(spectra: &'a Spectra, wavelengths: &[f64]) -> Result<Cow<'a, Array2<f64>>> {
    if spectra.wavelengths == wavelengths {
        return Ok(Cow::Borrowed(&spectra.values));
    }
    let mut values = Array2::from_elem((spectra.len(), wavelengths.len()), f64::NAN);
    for (band, wavelength) in spectra.values.columns().into_iter().zip(&spectra.wavelengths) {
        let place = (wavelengths.binary_search_by(|other| other.total_cmp(wavelength)))
            .map_err(|_| Error::parameter("a wavelength", wavelength, "in the table's outline"))?;
        values.column_mut(place).assign(&band);
    }
    Ok(Cow::Owned(values))
}
