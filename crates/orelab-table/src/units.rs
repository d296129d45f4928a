//! Units that a header states, or that cells carry.

use orelab_core::LengthUnit;

use crate::error::quote;
use crate::{Column, Result, parse_number};

/// The unit of length that is a word of `header`: `m`, `metres`, `meters`, `ft` or `feet`.
///
/// ```
/// use orelab_table::{LengthUnit, length_unit_in};
///
/// assert_eq!(length_unit_in("Depth (FT)"), Some(LengthUnit::Feet));
/// assert_eq!(length_unit_in("shaft"), None);
/// ```
pub fn length_unit_in(header: &str) -> Option<LengthUnit> {
    let feet = has_word(header, &["ft", "feet"]).then_some(LengthUnit::Feet);
    feet.or(has_word(header, &["m", "metres", "meters"]).then_some(LengthUnit::Metres))
}

fn has_word(header: &str, words: &[&str]) -> bool {
    let mut found = header.split(|c: char| !c.is_alphabetic() && c != '/');
    found.any(|found| words.iter().any(|word| word.eq_ignore_ascii_case(found)))
}

/// The number in `10%` or `10 %`.
pub(crate) fn without_percent(cell: &str) -> &str {
    cell.strip_suffix('%').filter(|number| !number.is_empty()).map_or(cell, str::trim_end)
}

impl<'t> Column<'t> {
    /// Its cell in the row of units under the header; or `%` if its numbers carry that sign.
    pub fn unit(self) -> &'t str {
        match self.stated_unit() {
            "" if self.starts_in_percent() => "%",
            stated => stated,
        }
    }

    /// The unit of length in its name, or in the row of units.
    pub fn length_unit(self) -> Option<LengthUnit> {
        length_unit_in(self.name()).or_else(|| length_unit_in(self.stated_unit()))
    }

    fn stated_unit(self) -> &'t str {
        self.table.captions.units.get(self.index).map_or("", String::as_str)
    }

    /// Zero and negative codes are the same in any unit.
    fn is_bare(self, cell: &str) -> bool {
        parse_number(cell, self.decimal()).is_some_and(|value| value > 0.0)
    }

    fn starts_in_percent(self) -> bool {
        const SAMPLE: usize = 1000;
        let mut cells = self.texts().take(SAMPLE);
        cells
            .find(|cell| cell.ends_with('%') || self.is_bare(cell))
            .is_some_and(|c| c.ends_with('%'))
    }

    /// Whether the header says per cent, or another unit. `None` if it says neither.
    pub(crate) fn is_headed_percent(self) -> Option<bool> {
        const OTHERS: [&str; 7] = ["ppm", "ppb", "gpt", "g/t", "opt", "oz/t", "mg/kg"];
        let header = [self.name(), self.stated_unit()];
        let says = |words: &[&str]| header.iter().any(|text| has_word(text, words));
        if header.iter().any(|text| text.contains('%')) || says(&["pct", "percent"]) {
            return Some(true);
        }
        says(&OTHERS).then_some(false)
    }

    /// Whether `10%` is 10 here: the header says per cent, or it names no other unit and every
    /// number has the sign.
    pub(crate) fn takes_percent_signs(self) -> Result<bool> {
        if let Some(stated) = self.is_headed_percent() {
            return Ok(stated);
        }
        if !self.starts_in_percent() {
            return Ok(false);
        }
        match self.texts().position(|cell| self.is_bare(cell)) {
            Some(row) => Err(self.mixes_units(row)),
            None => Ok(true),
        }
    }

    pub(crate) fn mixes_units(self, row: usize) -> crate::Error {
        let problem = format!(
            "{} mixes per cent with another unit: give the column one unit, or put % in its header \
             if all of it is in per cent",
            quote(self.text(row))
        );
        self.error(row, problem)
    }
}
