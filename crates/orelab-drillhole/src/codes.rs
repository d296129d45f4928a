//! Numbers that stand for "no value", where the column must be seen to tell them from real ones.

use orelab_table::{AssayRules, Assays, Column, Negatives, Result};

/// A column of coordinates or bearings, with NaN where there is none.
///
/// -99 can be a place, so a missing code counts as one only if it lies well outside the other
/// values: by half its own size, and by a quarter of their range. `known` gives the least and
/// greatest to judge by, instead of the column's own.
///
/// # Errors
/// At the first cell that is neither a number nor missing.
///
/// ```
/// use orelab_drillhole::codes::coordinates;
/// use orelab_table::{AssayRules, Table};
///
/// let table = Table::from_bytes("a.csv", "x,z\n-120,310\n-99,-99\n-80,290\n")?;
/// let read = |name| coordinates(table.column(name)?, &AssayRules::default(), None);
/// assert!(read("x")?[1] == -99.0 && read("z")?[1].is_nan());
/// # Ok::<(), orelab_table::Error>(())
/// ```
pub fn coordinates(
    column: Column<'_>,
    rules: &AssayRules,
    known: Option<[f64; 2]>,
) -> Result<Vec<f64>> {
    let Ok(plain) = column.assays(&rules.clone().negatives(Negatives::Keep)) else {
        return column.optional_numbers();
    };
    if plain.repairs.changed() == 0 {
        return Ok(plain.values);
    }
    let widen = |[least, most]: [f64; 2], &at: &f64| [least.min(at), most.max(at)];
    let [least, most] =
        known.unwrap_or_else(|| plain.values.iter().fold([f64::MAX, f64::MIN], widen));
    let mut values = column.optional_numbers()?;
    for (value, _) in values.iter_mut().zip(plain.values).filter(|(_, plain)| plain.is_nan()) {
        if (least - *value).max(*value - most) > (value.abs() / 2.0).max((most - least) / 4.0) {
            *value = f64::NAN;
        }
    }
    Ok(values)
}

/// [`Column::assays`], except that a negative number which cannot be a detection limit is missing.
///
/// Databases mark unsampled core with codes of their own, which half a limit would turn into ore.
/// A code is all nines (-9, -99.9), repeats one digit three times or more (-5555), or would give a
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
        if written < 0.0 && !grade.is_nan() && (*grade > highest || repeats_a_digit(-written)) {
            *grade = f64::NAN;
            read.repairs.negatives_replaced -= 1;
            read.repairs.missing_codes += 1;
        }
    }
    Ok(read)
}

fn repeats_a_digit(number: f64) -> bool {
    let is_repeated = |digits: &[u8]| {
        (digits[0] == b'9' || digits.len() >= 3) && digits.iter().all(|&digit| digit == digits[0])
    };
    number >= 9.0 && is_repeated(number.to_string().replace('.', "").as_bytes())
}
