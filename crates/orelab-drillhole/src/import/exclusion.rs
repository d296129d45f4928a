use std::str::FromStr;

use orelab_table::Table;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::{Error, Result};

/// Rows to leave out: those whose cell in one column fits a pattern.
///
/// The pattern must fit the whole cell, in any letter case. `*` stands for any text, and `?` for
/// any one character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exclusion {
    column: String,
    pattern: String,
}

impl Exclusion {
    /// Leaves out rows whose `column` fits `pattern`, such as `*-NS`.
    pub fn new(column: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self { column: column.into(), pattern: pattern.into() }
    }

    pub(super) fn column(&self) -> &str {
        &self.column
    }

    /// Sets `excluded` for the rows that fit, if the table has the column.
    pub(super) fn mark(&self, table: &Table, excluded: &mut [bool]) -> Result<()> {
        let Some(column) = table.find(&self.column) else { return Ok(()) };
        let (pattern, mut found) = (WildMatch::new_case_insensitive(&self.pattern), false);
        for (text, excluded) in column.texts().zip(excluded) {
            if pattern.matches(text) {
                (*excluded, found) = (true, true);
            }
        }
        // Going on would keep the very rows that the user meant to lose.
        let part =
            format!("*{}*", self.pattern.trim_start_matches(['^', '.']).trim_end_matches('$'));
        let loose = WildMatch::new_case_insensitive(&part);
        if !found && !self.pattern.is_empty() && column.texts().any(|text| loose.matches(text)) {
            let advice = format!("one that fits a whole cell of {}, such as {part}", column.name());
            return Err(Error::parameter("the pattern to exclude", &self.pattern, advice));
        }
        Ok(())
    }
}

impl FromStr for Exclusion {
    type Err = Error;

    /// Reads `COLUMN=PATTERN`.
    fn from_str(text: &str) -> Result<Self> {
        let refuse =
            || Error::parameter("the exclusion", text, "COLUMN=PATTERN, as in SAMPLE=*-NS");
        let (column, pattern) = text.split_once('=').ok_or_else(refuse)?;
        Ok(Self::new(column.trim(), pattern.trim()))
    }
}
