//! The rows under a table that are not data.

use super::layout::Layout;
use crate::reading::Reading;
use crate::segment::Segment;

/// What a row at the end of a table is, if it is not data.
#[derive(Clone, Copy, PartialEq)]
enum Footer {
    TotalOrRemark,
    Statistic,
    /// Also the code of a rock or the name of a hole, so it counts only beside a statistic.
    Doubtful,
}

fn footer_kind(segment: &Segment, row: usize, is_short: bool) -> Option<Footer> {
    let label = segment.cell(row, 0).trim_end_matches(':');
    let is_among = |words: &str| words.split(',').any(|word| word.eq_ignore_ascii_case(label));
    // Words alone on a line, with no separator after them. A name that was cut short has digits.
    let is_remark = is_short
        && (1..segment.width).all(|column| segment.cell(row, column).is_empty())
        && (label.split(' ').count() > 2 || !label.contains(|c: char| c.is_ascii_digit()));
    if is_remark || is_among("total,totals,grand total,subtotal,sum") {
        Some(Footer::TotalOrRemark)
    } else if is_among("count,mean,average,median,minimum,maximum,stdev,std dev,variance") {
        Some(Footer::Statistic)
    } else {
        is_among("min,max,std").then_some(Footer::Doubtful)
    }
}

/// Removes totals, statistics and remarks from the end, and returns their lines.
pub(super) fn remove_footer(
    segments: &mut Vec<Segment>,
    short: &[usize],
    layout: &Layout,
) -> Vec<usize> {
    const MOST_LINES: usize = 20;
    // A mean spectrum is a spectrum.
    let has_bands = layout.names.iter().any(|name| Reading::is_number_like(name));
    let rows = segments.iter().rev().flat_map(|it| (0..it.len()).rev().map(move |row| (it, row)));
    let mut footer: Vec<(usize, Footer, &str)> = Vec::new();
    for (segment, row) in rows.take(MOST_LINES).filter(|(it, row)| it.first_row + row > 0) {
        let (line, label) =
            (segment.first_line + segment.lines[row] as usize, segment.cell(row, 0));
        let twin = footer.iter().position(|it| it.1 != Footer::TotalOrRemark && it.2 == label);
        match footer_kind(segment, row, short.binary_search(&line).is_ok()) {
            Some(kind) if kind == Footer::TotalOrRemark || !has_bands && twin.is_none() => {
                footer.push((line, kind, label));
            }
            _ => {
                footer.truncate(twin.unwrap_or(footer.len()));
                break;
            }
        }
    }
    let has_statistic = footer.iter().any(|it| it.1 == Footer::Statistic);
    let sure = footer.into_iter().take_while(|it| has_statistic || it.1 != Footer::Doubtful);
    let lines = Vec::from_iter(sure.map(|it| it.0));
    for _ in &lines {
        segments.last_mut().into_iter().for_each(Segment::pop);
        segments.pop_if(|last| last.len() == 0);
    }
    lines
}
