//! Laboratory values: missing codes and detection limits.

use std::fmt;
use std::ops::AddAssign;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::concentration::{is_concentration, is_signed};
use crate::reading::Reading;
use crate::units::without_percent;
use crate::{Column, Decimal, Error, Result};

/// A laboratory has a few detection limits. More negative values than this are measurements.
const MOST_DETECTION_LIMITS: usize = 10;

/// GSLIB marks a missing value by a magnitude from here up.
const GSLIB_MISSING: f64 = 1e21;

/// What a negative value means, once the missing codes are gone.
///
/// The first two keep the negatives of a column that has more than ten different ones: a
/// laboratory has a few detection limits, but a transformed grade has a continuum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Negatives {
    /// A detection limit if the column's name is a concentration's (`CU`, `Au_ppm`, `SiO2`,
    /// `zinc`), and a value otherwise. For tables that may hold anything.
    #[default]
    ByName,
    /// A detection limit unless the name is a signed quantity's (`LOI`, `log_Cu`, `temperature`).
    /// For assay tables.
    UnlessSigned,
    /// Always a detection limit.
    DetectionLimit,
    /// Always a value.
    Keep,
    /// Always missing.
    Missing,
}

impl FromStr for Negatives {
    type Err = Error;

    /// Reads `by-name`, `unless-signed`, `detection-limit`, `keep` or `missing`.
    fn from_str(text: &str) -> Result<Self> {
        Ok(match text {
            "by-name" => Self::ByName,
            "unless-signed" => Self::UnlessSigned,
            "detection-limit" => Self::DetectionLimit,
            "keep" => Self::Keep,
            "missing" => Self::Missing,
            _ => {
                let expected = "by-name, unless-signed, detection-limit, keep or missing";
                return Err(Error::Parameter { text: text.to_owned(), expected });
            }
        })
    }
}

/// How [`Column::assays`] reads codes and limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssayRules {
    missing_codes: Vec<f64>,
    missing_words: Vec<String>,
    below_detection_words: Vec<String>,
    detection_factor: f64,
    negatives: Negatives,
}

impl Default for AssayRules {
    fn default() -> Self {
        let missing_codes = vec![-99.0, -999.0, -9999.0, -99999.0, -999.25];
        Self {
            missing_codes,
            missing_words: Vec::new(),
            below_detection_words: Vec::new(),
            detection_factor: 0.5,
            negatives: Negatives::default(),
        }
    }
}

impl AssayRules {
    /// The numbers that mean missing. By default -99, -999, -9999, -99999 and -999.25. While there
    /// are any, so do GSLIB's magnitudes of 1e21 and more, and the codes that
    /// [`Column::assays`] recognises.
    #[must_use]
    pub fn missing_codes(self, codes: impl IntoIterator<Item = f64>) -> Self {
        Self { missing_codes: codes.into_iter().collect(), ..self }
    }

    /// Adds a number or a word, in any letter case, that means missing.
    ///
    /// ```
    /// use orelab_table::{AssayRules, Table};
    ///
    /// let table = Table::from_bytes("a.csv", "hole,Cu\nA,<0.02\nA,ND\nA,X\nA,-1\nA,-99\n")?;
    /// let rules = AssayRules::default().also_missing("x").also_missing("-1").also_below_detection("ND");
    /// let copper = table.column("Cu")?.assays(&rules)?;
    /// assert_eq!((copper.values[1], copper.repairs.missing_codes), (0.01, 3));
    /// # Ok::<(), orelab_table::Error>(())
    /// ```
    #[must_use]
    pub fn also_missing(mut self, code: &str) -> Self {
        match code.trim().parse() {
            Ok(number) => self.missing_codes.push(number),
            Err(_) => self.missing_words.push(code.trim().to_owned()),
        }
        self
    }

    /// Adds a word, in any letter case, that means what `BDL` does.
    #[must_use]
    pub fn also_below_detection(mut self, word: &str) -> Self {
        self.below_detection_words.push(word.trim().to_owned());
        self
    }

    /// The share of its limit that a value below detection takes. By default 0.5; NaN makes it
    /// missing.
    #[must_use]
    pub fn detection_factor(self, detection_factor: f64) -> Self {
        Self { detection_factor, ..self }
    }

    /// What a negative value means.
    #[must_use]
    pub fn negatives(self, negatives: Negatives) -> Self {
        Self { negatives, ..self }
    }

    /// What `text` means, if it is one of the user's words.
    fn declared(&self, text: &str) -> Option<Reading> {
        let is_among = |words: &[String]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let missing = is_among(&self.missing_words).then_some(Reading::Coded);
        missing.or(is_among(&self.below_detection_words).then_some(Reading::BelowUnstated))
    }

    fn read(&self, text: &str, decimal: Decimal) -> Option<Reading> {
        self.declared(text).or_else(|| Reading::parse(text, decimal))
    }

    fn is_missing_code(&self, value: f64) -> bool {
        let codes = &self.missing_codes;
        (value < 0.0 || codes.iter().any(|&code| code >= 0.0)) && codes.contains(&value)
            || (value.abs() >= GSLIB_MISSING && !codes.is_empty())
    }

    /// What each negative value of a column is multiplied by, or `None` to keep it.
    fn negative_factor(&self, name: &str, values: &[f64]) -> Option<f64> {
        let are_limits = match self.negatives {
            Negatives::ByName => is_concentration(name) && has_few_negatives(values),
            Negatives::UnlessSigned => !is_signed(name) && has_few_negatives(values),
            Negatives::DetectionLimit => true,
            Negatives::Keep => false,
            Negatives::Missing => return Some(f64::NAN),
        };
        are_limits.then_some(-self.detection_factor)
    }

    fn replace_negatives(&self, name: &str, values: &mut [f64], repairs: &mut Repairs) {
        let count = values.iter().filter(|&&value| value < 0.0).count();
        let knows_codes = !self.missing_codes.is_empty();
        let Some(factor) = (count > 0).then(|| self.negative_factor(name, values)).flatten() else {
            let has_codes = count > 0 && knows_codes && self.negatives != Negatives::Keep;
            let codes = if has_codes { remove_stray_nines(values) } else { 0 };
            repairs.missing_codes += codes;
            repairs.negatives_kept = count - codes;
            return;
        };
        let measured = values.iter().copied().filter(|&value| value > 0.0);
        let highest = measured.reduce(f64::max).unwrap_or(f64::INFINITY);
        let may_be_codes =
            knows_codes && self.negatives != Negatives::DetectionLimit && !factor.is_nan();
        for value in values.iter_mut().filter(|value| **value < 0.0) {
            let grade = *value * factor;
            if may_be_codes && *value <= -9.0 && (grade > highest || repeats_a_digit(-*value)) {
                (*value, repairs.missing_codes) = (f64::NAN, repairs.missing_codes + 1);
            } else {
                (*value, repairs.negatives_replaced) = (grade, repairs.negatives_replaced + 1);
            }
        }
    }
}

fn repeats_a_digit(number: f64) -> bool {
    let digits = number.to_string().replace('.', "").into_bytes();
    digits.len() >= 3 && digits.iter().all(|&digit| digit == digits[0])
}

/// Takes out the likes of -999.9 where they lie further below the other values than those spread.
fn remove_stray_nines(values: &mut [f64]) -> usize {
    let is_nines =
        |value: f64| value <= -99.0 && value.to_string().bytes().all(|byte| b"-9.".contains(&byte));
    let others = values.iter().filter(|&&value| !is_nines(value));
    let (least, most) = others.fold((0.0, 0.0), |(a, b): (f64, f64), &it| (a.min(it), b.max(it)));
    let strays = values.iter_mut().filter(|it| **it < 2.0 * least - most && is_nines(**it));
    strays.map(|value| *value = f64::NAN).count()
}

fn has_few_negatives(values: &[f64]) -> bool {
    let mut seen = Vec::new();
    values.iter().filter(|&&value| value < 0.0).all(|&value| {
        if !seen.contains(&value) {
            seen.push(value);
        }
        seen.len() <= MOST_DETECTION_LIMITS
    })
}

/// A column of laboratory values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assays {
    /// A value for each row, or NaN where there is none.
    pub values: Vec<f64>,
    /// The cells that did not hold a plain value.
    pub repairs: Repairs,
}

/// Counts of the cells that did not hold a plain value. It prints as a list of those above zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repairs {
    /// Blank, `-`, `NA`, `NS` and the like: missing.
    pub blank: usize,
    /// Codes such as -99: missing.
    pub missing_codes: usize,
    /// Such as `<0.01`: a share of the limit.
    pub below_detection: usize,
    /// `BDL` and the like: a share of the lowest limit that the column states, or else zero.
    pub below_unstated_limit: usize,
    /// Such as `>10`: the limit.
    pub above_limit: usize,
    /// Negative values read as below detection, or as missing.
    pub negatives_replaced: usize,
    /// Negative values left as they are.
    pub negatives_kept: usize,
}

impl Repairs {
    /// The cells whose number was changed, which a user should hear of.
    pub fn changed(&self) -> usize {
        self.missing_codes
            + self.below_detection
            + self.below_unstated_limit
            + self.above_limit
            + self.negatives_replaced
    }
}

impl AddAssign for Repairs {
    fn add_assign(&mut self, other: Self) {
        self.blank += other.blank;
        self.missing_codes += other.missing_codes;
        self.below_detection += other.below_detection;
        self.below_unstated_limit += other.below_unstated_limit;
        self.above_limit += other.above_limit;
        self.negatives_replaced += other.negatives_replaced;
        self.negatives_kept += other.negatives_kept;
    }
}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.blank, "blank"),
            (self.missing_codes, "coded as missing"),
            (self.below_detection, "below detection"),
            (self.below_unstated_limit, "below an unstated limit"),
            (self.above_limit, "above the upper limit"),
            (self.negatives_replaced, "negative and replaced"),
            (self.negatives_kept, "negative and kept"),
        ];
        let present = counts.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = present.map(|(count, what)| format!("{count} {what}")).collect();
        f.write_str(&parts.join(", "))
    }
}

impl Column<'_> {
    /// [`is_numeric`](Self::is_numeric), where the words that `rules` declare are codes too.
    pub fn is_numeric_under(self, rules: &AssayRules) -> bool {
        self.is_numeric_but_for(|text| rules.declared(text).is_some())
    }

    /// One cell as a laboratory value, by the rules that need no other cell: `BDL` is 0, `10%`
    /// is 10 unless the header names another unit, and a negative value is kept unless it is a
    /// missing code. NaN if it is missing; `None` if it is text.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn assay_alone(self, row: usize, rules: &AssayRules) -> Option<f64> {
        let text = self.text(row);
        let is_percent = text.ends_with('%') && self.is_headed_percent() != Some(false);
        let text = if is_percent { without_percent(text) } else { text };
        Some(match rules.read(text, self.decimal())? {
            Reading::Value(value) | Reading::Above(value) if !rules.is_missing_code(value) => value,
            Reading::Below(limit) => limit * rules.detection_factor,
            Reading::BelowUnstated => 0.0 * rules.detection_factor,
            _ => f64::NAN,
        })
    }

    /// The column as laboratory values, with a count of each kind of repair.
    ///
    /// Blank cells and missing codes are NaN, `<0.01` is 0.005 and `>10` is 10. [`Negatives`]
    /// says when -0.01 is 0.005 too. `BDL` is read as the lowest `<` cell of its column, or as zero
    /// if there is none. Never use it for coordinates, where -99 is a place.
    ///
    /// Databases also mark unsampled core with codes of their own, which half a limit would turn
    /// into ore. A negative number is such a code if it repeats one digit three times or more
    /// (-99.9, -5555), or is -9 or below and would give a higher grade than any that was measured.
    /// [`Negatives::DetectionLimit`] takes every negative number as a limit all the same. Where
    /// negative values are measurements, only a row of nines far below the rest is a code.
    ///
    /// # Errors
    /// At the first cell that is none of these.
    ///
    /// ```
    /// use orelab_table::{AssayRules, Table};
    ///
    /// let table = Table::from_bytes("a.csv", "hole,Cu\nA,0.3\nA,-0.01\nA,-9\n")?;
    /// let copper = table.column("Cu")?.assays(&AssayRules::default())?;
    /// assert!(copper.values[1] == 0.005 && copper.values[2].is_nan());
    /// # Ok::<(), orelab_table::Error>(())
    /// ```
    pub fn assays(self, rules: &AssayRules) -> Result<Assays> {
        let lowest_limit = std::sync::LazyLock::new(|| {
            let limits = self.texts().filter_map(|text| {
                match Reading::parse(without_percent(text), self.decimal())? {
                    Reading::Below(limit) => Some(limit),
                    _ => None,
                }
            });
            limits.reduce(f64::min).unwrap_or(0.0)
        });
        let (mut values, tallies) = self.convert(|text, decimal, repairs: &mut Repairs| {
            let (count, value) = match rules.read(text, decimal)? {
                Reading::Value(value) => return Some(value),
                Reading::Missing => (&mut repairs.blank, f64::NAN),
                Reading::Coded => (&mut repairs.missing_codes, f64::NAN),
                Reading::Below(at) => (&mut repairs.below_detection, at * rules.detection_factor),
                Reading::BelowUnstated => {
                    (&mut repairs.below_unstated_limit, *lowest_limit * rules.detection_factor)
                }
                Reading::Above(at) => (&mut repairs.above_limit, at),
            };
            *count += 1;
            Some(value)
        })?;
        let mut repairs = Repairs::default();
        tallies.into_iter().for_each(|tally| repairs += tally);
        for value in values.iter_mut().filter(|value| rules.is_missing_code(**value)) {
            *value = f64::NAN;
            repairs.missing_codes += 1;
        }
        rules.replace_negatives(self.name(), &mut values, &mut repairs);
        Ok(Assays { values, repairs })
    }
}
