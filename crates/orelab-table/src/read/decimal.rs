//! Finding the decimal mark from the numbers that can be read in only one way.

use std::ops::Range;

use rayon::prelude::*;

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
    let decimal = match evidence(table, 0..width) {
        (true, true) => {
            let own = |column| match evidence(table, column..column + 1) {
                (true, false) => Decimal::Point,
                (false, true) => Decimal::Comma,
                _ => Decimal::Unknown,
            };
            return (0..width).into_par_iter().map(own).collect();
        }
        (true, false) => Decimal::Point,
        (false, true) => Decimal::Comma,
        // Spreadsheets use semicolons where the comma is taken for decimals.
        (false, false) if separator == Separator::Semicolon && has_only_commas(table) => {
            Decimal::Comma
        }
        (false, false) => Decimal::Unknown,
    };
    vec![decimal; width]
}

/// Whether some number in `columns` needs a decimal point, and whether some needs a comma.
fn evidence(table: &Table, columns: Range<usize>) -> (bool, bool) {
    let numeric = Vec::from_iter(columns.clone().filter(|&column| !holds_remarks(table, column)));
    let proves = |mark| {
        let is_proof = |cell: &str| proves_mark(cell.trim_matches(['<', '>', ' ', '%']), mark);
        let in_segment = |segment: &Segment| {
            // A mark that is absent can be proved only by the other between millions, which is
            // read rightly in any case.
            let may_hold = if mark == ',' { segment.has_commas } else { segment.has_points };
            let in_row = |row| numeric.iter().any(|&at| is_proof(segment.cell(row, at)));
            may_hold && (0..segment.len()).any(in_row)
        };
        table.names[columns.clone()].iter().any(|name| is_proof(name))
            || table.segments.par_iter().any(in_segment)
    };
    (proves('.'), proves(','))
}

/// Whether a column starts with as many words as numbers, so that `3,4` in it may be no number.
fn holds_remarks(table: &Table, column: usize) -> bool {
    const SAMPLE: usize = 9;
    let cells = table.segments.iter().flat_map(|segment| cells(segment, column..column + 1));
    let kinds = cells.filter(|cell| !Reading::is_code(cell)).take(SAMPLE);
    kinds.map(|cell| if Reading::is_number_like(cell) { 1 } else { -1 }).sum::<i32>() <= 0
}

/// Whether commas, and never points, stand between the digits of the table's numbers.
fn has_only_commas(table: &Table) -> bool {
    let holds = |mark| {
        let is_marked = |cell: &str| cell.contains(mark) && Reading::is_number_like(cell);
        let in_column = |at| table.segments.iter().any(|s| cells(s, at..at + 1).any(is_marked));
        (0..table.column_count()).any(|at| in_column(at) && !holds_remarks(table, at))
    };
    holds(',') && !holds('.')
}

fn cells(segment: &Segment, columns: Range<usize>) -> impl Iterator<Item = &str> {
    (0..segment.len()).flat_map(move |row| columns.clone().map(move |at| segment.cell(row, at)))
}
