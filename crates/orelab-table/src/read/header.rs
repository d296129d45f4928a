//! Telling the header from the titles above it and the data below.

use super::layout::{Row, commonest};
use crate::reading::Reading;
use crate::table::simplified;
use crate::{Decimal, Header, Role, Separator, is_missing, parse_number};

pub(super) struct Found<'a> {
    /// The number of rows above the header.
    pub titles: usize,
    /// A name for each column, or an empty one.
    pub names: Vec<&'a str>,
    /// The first row of data.
    pub body: usize,
}

/// What the rows of data are like, judged from the lower half of the sample.
struct Body {
    extent: usize,
    filled: usize,
    /// Whether empty cells cannot be told, so that every row has the same width.
    exact: bool,
    numeric_columns: Vec<usize>,
}

impl Body {
    fn of(rows: &[Row<'_>], separator: Separator) -> Self {
        let rows = &rows[rows.len() / 2..];
        let extent = commonest(rows.iter().map(Row::extent)).unwrap_or(0);
        let filled = commonest(rows.iter().map(|row| row.filled().count())).unwrap_or(0);
        let is_numeric = |&column: &usize| {
            let cells = rows.iter().filter(|row| {
                row.cells
                    .get(column)
                    .is_some_and(|c| row.numbers[column] || !Reading::is_code(c.trim()))
            });
            cells.map(|row| if row.numbers[column] { 1 } else { -1 }).sum::<i32>() > 0
        };
        let numeric_columns = (0..extent).filter(is_numeric).collect();
        Self { extent, filled, exact: separator == Separator::Whitespace, numeric_columns }
    }

    fn is_spanned_by(&self, row: &Row<'_>) -> bool {
        if self.exact {
            return row.extent() == self.extent;
        }
        row.extent() >= self.extent && 2 * row.filled().count() >= self.filled
    }

    /// Whether `row` has words, and no number, where the data have numbers.
    fn is_named_by(&self, row: &Row<'_>) -> bool {
        let mut columns = self.numeric_columns.iter().filter(|&&column| column < row.cells.len());
        columns.clone().all(|&column| !row.numbers[column])
            && columns.any(|&column| !Reading::is_code(row.cells[column].trim()))
    }

    /// Whether `row` has a word in some column where the data have numbers.
    fn differs_from(&self, row: &Row<'_>) -> bool {
        let is_word =
            |at: usize| row.cells.get(at).is_some_and(|c| !row.numbers[at] && !is_missing(c));
        self.numeric_columns.iter().any(|&column| is_word(column))
    }
}

pub(super) fn find<'a>(rows: &'a [Row<'_>], separator: Separator, header: Header) -> Found<'a> {
    let body = Body::of(rows, separator);
    let is_comment = |row: &Row<'_>| row.text.starts_with('#');
    // A header is known by its names even where the rows below it have too many cells.
    let is_candidate = |row: &Row<'_>| {
        !is_comment(row) && (body.is_spanned_by(row) || (!body.exact && has_usual_names(row)))
    };
    let mut at = rows.iter().position(is_candidate).unwrap_or(0);
    // A title can be as wide as the table. The header is then the last row of words.
    while let Some(next) = (at + 1..rows.len()).find(|&next| is_candidate(&rows[next]))
        && body.differs_from(&rows[at])
        && (!has_usual_names(&rows[at]) || body.exact && has_usual_names(&rows[next]))
        && body.is_named_by(&rows[next])
        && !describes_columns(&rows[at], &rows[next])
        && (!names_wavelengths(&rows[at]) || names_wavelengths(&rows[next]))
    {
        at = next;
    }
    let cells = |row: &'a Row<'_>| row.cells[..row.extent()].iter().map(|cell| &**cell);
    let row = &rows[at];
    // As NumPy writes it, the header is the last comment.
    if header != Header::Absent
        && !body.differs_from(row)
        && let Some(above) = at.checked_sub(1).map(|above| &rows[above]).filter(|r| is_comment(r))
    {
        let mut names: Vec<_> = cells(above).collect();
        names[0] = names[0].trim_start_matches('#');
        if body.exact && names[0].is_empty() {
            names.remove(0);
        }
        if names.len() == row.cells.len() && names.len() > 1 {
            return Found { titles: at - 1, names, body: at };
        }
    }
    let is_header = match header {
        Header::Detect => !is_all_numbers(row) || runs_like_wavelengths(row),
        stated => stated == Header::Present,
    };
    let mut names: Vec<_> = if is_header { cells(row).collect() } else { Vec::new() };
    // Columns that the header leaves blank are kept if they hold anything.
    let widest = rows[at..].iter().map(Row::extent).max().unwrap_or(0);
    names.resize(widest.min(row.cells.len()), "");
    // Methods with no label are known only by the units or limits that follow them.
    let under = (at + 1..rows.len())
        .take_while(|&next| describes_columns(row, &rows[next]) || is_unlabelled_words(&rows[next]))
        .filter(|&next| describes_columns(row, &rows[next]));
    Found { titles: at, names, body: if is_header { under.last().unwrap_or(at) + 1 } else { at } }
}

/// Whether a row gives units, methods or detection limits, as a laboratory's certificate does.
fn describes_columns(header: &Row<'_>, row: &Row<'_>) -> bool {
    const WORDS: &str = "method methods methodcode scheme analysis unit units uom método unidade";
    const LIMITS: &str = "lod lor loq mdl lld ldl udl detection detectionlimit detectionlimits \
        ldetection udetection lowerlimit upperlimit lowerdetection upperdetection \
        lowerdetectionlimit upperdetectionlimit limitofdetection limitofreporting";
    let label = simplified(row.filled().next().unwrap_or_default()).replace([':', '.'], "");
    let is_in = |list: &str| list.split(' ').any(|word| word == label);
    // A hole may be called LOR, but then it has a place or a depth. `Y` may be yttrium.
    let is_place = |name: &str| name != "Y" && Role::of(name).is_some();
    let mut cells = header.cells.iter().zip(&row.numbers);
    is_units(row)
        || is_in(WORDS) && !row.numbers.contains(&true)
        || is_in(LIMITS) && !cells.any(|(name, &is_number)| is_number && is_place(name.trim()))
}

fn is_unlabelled_words(row: &Row<'_>) -> bool {
    row.cells[0].trim().is_empty() && !row.numbers.contains(&true)
}

/// Rows of words under such a header describe its spectra, and do not replace it.
fn names_wavelengths(row: &Row<'_>) -> bool {
    let name = simplified(&row.cells[0]);
    let unit = ["wavelength", "wavenumber", "wvl"].iter().find_map(|word| name.strip_prefix(word));
    unit.is_some_and(|unit| ["", "s", "nm", "um", "µm", "μm", "cm1"].contains(&unit))
}

fn has_usual_names(row: &Row<'_>) -> bool {
    let words = row.cells.iter().zip(&row.numbers).filter(|(_, is_number)| !**is_number);
    words.take(100).filter(|(cell, _)| Role::of(cell.trim()).is_some()).count() >= 2
}

fn is_all_numbers(row: &Row<'_>) -> bool {
    let mut cells = row.cells.iter().zip(&row.numbers);
    row.numbers[0] && cells.all(|(cell, &is_number)| is_number || is_missing(cell))
}

/// Whether the row rises or falls steadily, in steps that are small beside its span.
fn runs_like_wavelengths(row: &Row<'_>) -> bool {
    let values: Vec<_> = row.filled().filter_map(|c| parse_number(c, Decimal::Comma)).collect();
    let [first, _, _, _, .., last] = values[..] else { return false };
    let share = |pair: &[f64]| (pair[1] - pair[0]) / (last - first);
    let steady = values.windows(2).filter(|pair| share(pair) > 0.0 && share(pair) < 0.5).count();
    // Overlapping detectors step back a few times.
    steady + values.len() / 100 >= values.len() - 1
}

pub(super) fn is_units(row: &Row<'_>) -> bool {
    const UNITS: &str = "m cm mm ft nm um µm % wt% pct ppm ppb g/t gpt oz/t mg/kg kg g t/m3 g/cm3 \
        deg degrees ° metres meters feet percent unit units - -- – — cm-1 1/cm μm microns micrometers \
        micrometres nanometers nanometres %r %t fraction";
    let is_unit = |cell: &str| {
        (cell.starts_with(['(', '[']) && cell.ends_with([')', ']']))
            || UNITS.split(' ').any(|unit| unit.eq_ignore_ascii_case(cell))
    };
    // A named sample whose values are all `-` is data.
    let is_named = !row.cells[0].trim().is_empty() && !is_unit(row.cells[0].trim());
    let is_data = row.numbers.contains(&true) || (is_named && row.filled().skip(1).all(is_missing));
    !is_data && 2 * row.filled().filter(|cell| is_unit(cell)).count() > row.filled().count()
}
