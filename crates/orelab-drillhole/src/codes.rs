//! Numbers that stand for "no value", where the column must be seen to tell them from real ones.

use orelab_table::{AssayRules, Assays, Column, Negatives, Result};

/// [`Column::assays`], except that a negative number which cannot be a detection limit is missing.
///
/// Databases mark unsampled core with codes of their own, which half a limit would turn into ore.
/// A code repeats one digit three times or more (-99.9, -5555), or is -9 or below and would give a
/// higher grade than any that was measured.
/// [`Negatives::DetectionLimit`] takes every negative number as a limit all the same.
///
/// # Errors
/// As [`Column::assays`].
///
/// ```
/// use orelab_table::{AssayRules, Table};
///
/// let table = Table::from_bytes("a.csv", "hole,Cu\nA,0.3\nA,-0.01\nA,-9\n")?;
/// let copper = orelab_drillhole::codes::grades(table.column("Cu")?, &AssayRules::default())?;
/// assert!(copper.values[1] == 0.005 && copper.values[2].is_nan());
/// # Ok::<(), orelab_table::Error>(())
/// ```
pub fn grades(column: Column<'_>, rules: &AssayRules) -> Result<Assays> {
    let mut read = column.assays(rules)?;
    let with = |negatives| rules.clone().negatives(negatives);
    if read.repairs.negatives_replaced == 0 || *rules == with(Negatives::DetectionLimit) {
        return Ok(read);
    }
    let written = column.assays(&with(Negatives::Keep))?.values;
    let measured = written.iter().copied().filter(|&value| value > 0.0);
    let highest = measured.reduce(f64::max).unwrap_or(f64::INFINITY);
    for (grade, written) in read.values.iter_mut().zip(written) {
        if written <= -9.0 && !grade.is_nan() && (*grade > highest || repeats_a_digit(-written)) {
            *grade = f64::NAN;
            read.repairs.negatives_replaced -= 1;
            read.repairs.missing_codes += 1;
        }
    }
    Ok(read)
}

fn repeats_a_digit(number: f64) -> bool {
    let digits = number.to_string().replace('.', "").into_bytes();
    digits.len() >= 3 && digits.iter().all(|&digit| digit == digits[0])
}
