//! Cells to numbers, a segment to a thread.

use ndarray::{Array2, ArrayViewMut1, ArrayViewMut2, Axis};
use rayon::prelude::*;

use crate::error::quote;
use crate::number::{is_ambiguous, parse_plain};
use crate::reading::Reading;
use crate::segment::Segment;
use crate::units::without_percent;
use crate::{Column, Decimal, Error, Result, Table, is_missing, parse_number};

impl Column<'_> {
    /// A finite number for every row, as coordinates and depths need.
    ///
    /// # Errors
    /// At the first cell that is missing or is not a number.
    pub fn numbers(self) -> Result<Vec<f64>> {
        Ok(self.convert(|text, decimal, ()| parse_number(text, decimal))?.0)
    }

    /// A number for every row, or NaN where the cell [is missing](is_missing). `inf` is infinity.
    ///
    /// # Errors
    /// At the first cell that is neither.
    pub fn optional_numbers(self) -> Result<Vec<f64>> {
        Ok(self.convert(optional)?.0)
    }

    /// Converts the column as [`Table::fill`] does.
    pub(crate) fn convert<T: Default + Send>(
        self,
        unusual: impl Fn(&str, Decimal, &mut T) -> Option<f64> + Sync,
    ) -> Result<(Vec<f64>, Vec<T>)> {
        let mut values = orelab_memory::matrix(self.table.row_count(), 1);
        let tallies = self.table.fill(&[self], values.view_mut(), unusual)?;
        Ok((values.into_raw_vec_and_offset().0, tallies))
    }

    fn not_a_number(self, row: usize) -> Error {
        let (text, shown) = (self.text(row), quote(self.text(row)));
        let bare = without_percent(text).trim_start_matches(['<', '>', '=', ' ']);
        if text.ends_with('%')
            && parse_number(bare, self.decimal()).is_some()
            && matches!(self.takes_percent_signs(), Ok(false))
        {
            return self.mixes_units(row);
        }
        let problem = if text.is_empty() {
            "the cell is empty, but a number is needed".to_owned()
        } else if is_ambiguous(bare) {
            format!(
                "the comma in {shown} could mark decimals or thousands: \
                 save the table with decimal points and no thousands separators, or state the mark \
                 of samples and assays (--decimal)"
            )
        } else if Reading::is_undecided(text) {
            format!(
                "{shown} could mean not detected or not determined: \
                 write BDL for the first and nothing for the second, or declare it for assays \
                 (--below-detection {text}, or --missing {text})"
            )
        } else if self.is_concentration() {
            format!(
                "{shown} is not a number: if it is a code, declare it (--missing or --below-detection)"
            )
        } else {
            format!("{shown} is not a number")
        };
        self.error(row, problem)
    }
}

impl Table {
    /// The [optional numbers](Column::optional_numbers) of `columns`, with a row per table row.
    ///
    /// # Errors
    /// At the first cell that is neither a number nor missing.
    ///
    /// # Panics
    /// If a column belongs to another table.
    ///
    /// ```
    /// use ndarray::array;
    ///
    /// let table = orelab_table::Table::from_bytes("a.csv", "name,400,410\nA,1,2\nB,3,4\n")?;
    /// let bands: Vec<_> = table.columns().filter(|c| c.name_as_number().is_some()).collect();
    /// assert_eq!(table.matrix(&bands)?, array![[1.0, 2.0], [3.0, 4.0]]);
    /// assert_eq!(table.matrix_transposed(&bands)?, array![[1.0, 3.0], [2.0, 4.0]]);
    /// # Ok::<(), orelab_table::Error>(())
    /// ```
    pub fn matrix(&self, columns: &[Column<'_>]) -> Result<Array2<f64>> {
        let mut values = orelab_memory::matrix(self.row_count(), columns.len());
        self.fill(columns, values.view_mut(), optional)?;
        Ok(values)
    }

    /// As [`matrix`](Self::matrix), but with each column as one contiguous row.
    ///
    /// # Errors
    /// At the first cell that is neither a number nor missing.
    pub fn matrix_transposed(&self, columns: &[Column<'_>]) -> Result<Array2<f64>> {
        let mut values = orelab_memory::matrix(columns.len(), self.row_count());
        self.fill(columns, values.view_mut().reversed_axes(), optional)?;
        Ok(values)
    }

    /// As [`matrix`](Self::matrix), but every cell must hold a finite number.
    ///
    /// # Errors
    /// At the first cell that does not.
    pub fn complete_matrix(&self, columns: &[Column<'_>]) -> Result<Array2<f64>> {
        let mut values = orelab_memory::matrix(self.row_count(), columns.len());
        self.fill(columns, values.view_mut(), |text, decimal, ()| parse_number(text, decimal))?;
        Ok(values)
    }

    /// Parses `columns` into `values`. A cell that is not a plain number goes to `unusual`, with
    /// its segment's tally.
    fn fill<T: Default + Send>(
        &self,
        columns: &[Column<'_>],
        mut values: ArrayViewMut2<'_, f64>,
        unusual: impl Fn(&str, Decimal, &mut T) -> Option<f64> + Sync,
    ) -> Result<Vec<T>> {
        assert!(columns.iter().all(|c| std::ptr::eq(c.table, self)), "a column of another table");
        let in_percent = columns.iter().map(|column| column.takes_percent_signs());
        let columns: Vec<_> = columns.iter().zip(in_percent.collect::<Result<Vec<_>>>()?).collect();
        let mut parts = Vec::with_capacity(self.segments.len());
        for segment in &self.segments {
            let (part, rest) = values.split_at(Axis(0), segment.len());
            parts.push((segment, part));
            values = rest;
        }
        // Cells of one column are alike in length, so going down it keeps branches predictable.
        let convert = |(segment, mut part): (&Segment, ArrayViewMut2<'_, f64>)| {
            let mut tally = T::default();
            let convert_column = |(&(column, in_percent), mut values): (
                &(&Column<'_>, bool),
                ArrayViewMut1<'_, f64>,
            )| {
                let (index, decimal) = (column.index, column.decimal());
                for (row, bytes) in segment.column_bytes(index).enumerate() {
                    let spelled = || {
                        let cell = segment.cell(row, index);
                        unusual(
                            if in_percent { without_percent(cell) } else { cell },
                            decimal,
                            &mut tally,
                        )
                    };
                    match parse_plain(bytes, decimal).or_else(spelled) {
                        Some(value) => values[row] = value,
                        None => return Some((segment.first_row + row, index)),
                    }
                }
                None
            };
            match columns.iter().zip(part.columns_mut()).filter_map(convert_column).min() {
                Some((row, index)) => Err(Column { table: self, index }.not_a_number(row)),
                None => Ok(tally),
            }
        };
        // Gathering every outcome makes the error the file's first, on any number of threads.
        let outcomes: Vec<Result<T>> = parts.into_par_iter().map(convert).collect();
        outcomes.into_iter().collect()
    }
}

fn optional(text: &str, decimal: Decimal, (): &mut ()) -> Option<f64> {
    if is_missing(text) {
        return Some(f64::NAN);
    }
    parse_number(text, decimal).or_else(|| text.parse().ok().filter(|_| text.ends_with(['f', 'F'])))
}
