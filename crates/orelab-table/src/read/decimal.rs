//! Finding the decimal mark from the numbers that can be read in only one way.

use rayon::prelude::*;

use crate::concentration::is_concentration;
use crate::number::proves_mark;
use crate::reading::Reading;
use crate::segment::Segment;
use crate::{Decimal, Separator, Table};

/// The decimal mark of each column: the table's, or where the table has both, the column's own.
pub(super) fn find(table: &Table, separator: Separator) -> Vec<Decimal> {
    let width = table.column_count();
    let names_have_commas = table.names.iter().any(|name| name.contains(','));
    if !names_have_commas && !table.segments.iter().any(|segment| segment.has_commas) {
        return vec![Decimal::Point; width];
    }
    let (remarks, numeric): (Vec<_>, Vec<_>) = (0..width).partition(|&at| holds_remarks(table, at));
    let own = |column| match evidence(table, &[column]) {
        (true, false) => Decimal::Point,
        (false, true) => Decimal::Comma,
        _ => Decimal::Unknown,
    };
    let decimal = match evidence(table, &numeric) {
        (true, true) => return (0..width).into_par_iter().map(own).collect(),
        (true, false) => Decimal::Point,
        (false, true) => Decimal::Comma,
        // Spreadsheets use semicolons where the comma is taken for decimals.
        (false, false) if separator == Separator::Semicolon && has_only_commas(table, &numeric) => {
            Decimal::Comma
        }
        (false, false) => Decimal::Unknown,
    };
    let mut decimals = vec![decimal; width];
    // Their words may be codes, among numbers that are to be read after all.
    for (column, mark) in remarks.into_iter().map(|column| (column, own(column))) {
        decimals[column] = if mark == Decimal::Unknown { decimal } else { mark };
    }
    decimals
}

/// Whether some number in `columns` needs a decimal point, and whether some needs a comma.
fn evidence(table: &Table, columns: &[usize]) -> (bool, bool) {
    let proves = |mark| {
        let is_proof = |cell: &str| proves_mark(cell.trim_matches(['<', '>', ' ', '%']), mark);
        let in_segment = |segment: &Segment| {
            // A mark that is absent can be proved only by the other between millions, which is
            // read rightly in any case.
            let may_hold = if mark == ',' { segment.has_commas } else { segment.has_points };
            let in_row = |row| columns.iter().any(|&at| is_proof(segment.cell(row, at)));
            may_hold && (0..segment.len()).any(in_row)
        };
        columns.iter().any(|&at| is_proof(&table.names[at]))
            || table.segments.par_iter().any(in_segment)
    };
    (proves('.'), proves(','))
}

/// Whether a column has as many words as numbers, so that `3,4` in it may be no number.
fn holds_remarks(table: &Table, column: usize) -> bool {
    const SAMPLE: usize = 1000;
    const CLEAR_LEAD: i32 = 9;
    let mut lead = 0;
    for cell in cells(table, column).take(SAMPLE).filter(|cell| !Reading::is_code(cell)) {
        lead += if Reading::is_number_like(cell) { 1 } else { -1 };
        if lead == CLEAR_LEAD {
            break;
        }
    }
    let name = &table.names[column];
    lead <= 0 && !is_concentration(name) && !Reading::is_number_like(name)
}

/// Whether commas, and never points, stand between the digits of the numbers in `columns`.
fn has_only_commas(table: &Table, columns: &[usize]) -> bool {
    let holds = |mark| {
        let is_marked = |cell: &str| cell.contains(mark) && Reading::is_number_like(cell);
        columns.iter().any(|&column| cells(table, column).any(is_marked))
    };
    holds(',') && !holds('.')
}

fn cells(table: &Table, column: usize) -> impl Iterator<Item = &str> {
    table.segments.iter().flat_map(move |it| (0..it.len()).map(move |row| it.cell(row, column)))
}
