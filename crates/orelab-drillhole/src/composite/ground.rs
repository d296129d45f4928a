//! One hole, cut at every depth that any table names, so that each piece has one set of values.

use std::ops::Range;

use super::schema::Schema;
use crate::{Drillholes, Error, Result, Unsampled};

/// Intervals may cover this many pieces each, on average per table and piece, before the table is
/// taken to be something other than a log.
const MAX_LAYERS: usize = 1000;

/// The pieces of one hole. Its buffers serve one hole after another.
pub(super) struct Ground<'a> {
    pub schema: &'a Schema,
    /// The depths between pieces, from 0 to the end of the hole.
    pub depths: Vec<f64>,
    /// For each assay, its value in each piece, or NaN.
    pub values: Vec<Vec<f64>>,
    /// For each category, its class in each piece.
    pub codes: Vec<Vec<Option<u32>>>,
    /// Whether each piece has any assay.
    pub sampled: Vec<bool>,
    /// For each assay and piece, how many intervals gave it a value.
    counts: Vec<Vec<u32>>,
    /// For each assay and piece, whether a table with that assay has a sample there.
    visited: Vec<Vec<bool>>,
    spans: Vec<Range<usize>>,
}

fn reset<T: Clone>(columns: &mut [Vec<T>], pieces: usize, value: T) {
    for column in columns {
        column.clear();
        column.resize(pieces, value.clone());
    }
}

impl<'a> Ground<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        let assays = schema.assays.len();
        Self {
            schema,
            depths: Vec::new(),
            values: vec![Vec::new(); assays],
            codes: vec![Vec::new(); schema.categories.len()],
            sampled: Vec::new(),
            counts: vec![Vec::new(); assays],
            visited: vec![Vec::new(); assays],
            spans: Vec::new(),
        }
    }

    pub fn load(
        &mut self,
        all: &Drillholes,
        hole: usize,
        end: f64,
        unsampled: Unsampled,
    ) -> Result<()> {
        self.cut(all, hole, end);
        let pieces = self.depths.len() - 1;
        reset(&mut self.values, pieces, f64::NAN);
        reset(&mut self.codes, pieces, None);
        reset(&mut self.counts, pieces, 0);
        reset(&mut self.visited, pieces, false);

        for ((table, rows), mapping) in all.rows_in(hole).zip(&self.schema.tables) {
            self.find_spans(rows.iter().map(|&row| (table.rows[row].from, table.rows[row].to)));
            if self.spans.iter().map(Range::len).sum::<usize>() > MAX_LAYERS * pieces {
                let problem =
                    format!("has over {MAX_LAYERS} intervals at one depth in {}", table.name);
                return Err(Error::TooLarge { hole: all.holes()[hole].name.clone(), problem });
            }
            let spans = || rows.iter().copied().zip(self.spans.iter().cloned());
            for (assay, &at) in table.assays.iter().zip(&mapping.assays) {
                let (means, counts) = (&mut self.values[at], &mut self.counts[at]);
                for (row, span) in spans() {
                    let value = assay.values[row];
                    for piece in span.filter(|_| !value.is_nan()) {
                        counts[piece] += 1;
                        means[piece] = match counts[piece] {
                            1 => value,
                            count => means[piece] + (value - means[piece]) / f64::from(count),
                        };
                    }
                }
                if unsampled != Unsampled::Missing {
                    let samples = spans().filter(|(row, _)| table.is_assayed(*row));
                    samples.for_each(|(_, span)| self.visited[at][span].fill(true));
                }
            }
            // Where logs overlap, the one that starts deeper holds.
            for (category, (at, merged)) in table.categories.iter().zip(&mapping.categories) {
                for (row, span) in spans() {
                    if let Some(code) = category.codes[row] {
                        self.codes[*at][span].fill(merged[code as usize]);
                    }
                }
            }
        }

        reset(std::slice::from_mut(&mut self.sampled), pieces, false);
        for (values, visited) in self.values.iter_mut().zip(&self.visited) {
            if let Unsampled::Grade(grade) = unsampled {
                values
                    .iter_mut()
                    .zip(visited)
                    .filter(|(_, seen)| !**seen)
                    .for_each(|(v, _)| *v = grade);
            }
            self.sampled.iter_mut().zip(&*values).for_each(|(any, value)| *any |= !value.is_nan());
        }
        Ok(())
    }

    fn cut(&mut self, all: &Drillholes, hole: usize, end: f64) {
        self.depths.clear();
        self.depths.push(0.0);
        for (table, rows) in all.rows_in(hole) {
            self.depths
                .extend(rows.iter().flat_map(|&row| [table.rows[row].from, table.rows[row].to]));
        }
        self.depths.push(end);
        self.depths.dedup();
        self.depths.sort_by(f64::total_cmp);
        self.depths.dedup();
    }

    /// The pieces that each interval covers, for intervals in order of their tops.
    fn find_spans(&mut self, intervals: impl Iterator<Item = (f64, f64)>) {
        let (depths, mut first) = (&self.depths, 0);
        self.spans.clear();
        self.spans.extend(intervals.map(|(from, to)| {
            while depths[first] < from {
                first += 1;
            }
            let is_one_piece = depths[first + 1] == to;
            first..if is_one_piece {
                first + 1
            } else {
                depths.partition_point(|&depth| depth < to)
            }
        }));
    }

    /// The stretches of one rock type. An unlogged stretch shorter than `bridge` does not part two
    /// of the same type.
    pub fn runs(&self, bridge: f64) -> Vec<Range<f64>> {
        let end = self.depths[self.depths.len() - 1];
        let Some(boundary) = self.schema.boundary else { return Vec::from([0.0..end]) };
        let (mut runs, mut piece) = (Vec::<(Range<f64>, Option<u32>)>::new(), 0);
        for same in self.codes[boundary].chunk_by(|a, b| a == b) {
            let (mut top, bottom) = (self.depths[piece], self.depths[piece + same.len()]);
            piece += same.len();
            if let [.., (above, code), (gap, None)] = &runs[..]
                && *code == same[0]
                && gap.end - gap.start < bridge
            {
                top = above.start;
                runs.truncate(runs.len() - 2);
            }
            runs.push((top..bottom, same[0]));
        }
        runs.into_iter().map(|(run, _)| run).collect()
    }
}
