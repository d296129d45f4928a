//! Averaging the pieces of a hole over each composite.

use std::ops::Range;

use ndarray::Array2;

use super::ground::Ground;
use super::schema::Schema;
use crate::{Composites, Compositor, DEPTH_TOLERANCE, Trajectory};

/// The composites of some holes. Blocks of columns are stored row by row.
#[derive(Default)]
pub(super) struct Output {
    hole: Vec<usize>,
    from: Vec<f64>,
    to: Vec<f64>,
    positions: Vec<f64>,
    grades: Vec<f64>,
    assayed_lengths: Vec<f64>,
    sampled_length: Vec<f64>,
    codes: Vec<Option<u32>>,
    below_coverage: usize,
}

/// Removes the rounding that makes three times 0.1 differ from the 0.3 of a table.
fn tidy(depth: f64) -> f64 {
    if depth < 1e6 { (depth * 1e9 + 0.5) as i64 as f64 / 1e9 } else { depth }
}

impl Output {
    pub fn add_hole(
        &mut self,
        rules: &Compositor,
        ground: &Ground<'_>,
        hole: usize,
        path: &Trajectory,
    ) {
        let shortest_tail = (rules.min_tail * rules.length - DEPTH_TOLERANCE).max(DEPTH_TOLERANCE);
        let (depths, mut first, mut weights) = (&ground.depths, 0, Vec::new());
        for run in ground.runs(rules.length) {
            let (mut from, mut count) = (run.start, 0.0);
            while run.end - from > DEPTH_TOLERANCE {
                count += 1.0;
                let cut = tidy(run.start + count * rules.length);
                let to = if run.end - cut < shortest_tail { run.end } else { cut };
                while depths[first + 1] <= from {
                    first += 1;
                }
                let pieces = depths[first..].windows(2).take_while(|piece| piece[0] < to);
                weights.clear();
                weights.extend(pieces.map(|piece| piece[1].min(to) - piece[0].max(from)));

                self.hole.push(hole);
                self.from.push(from);
                self.to.push(to);
                self.positions.extend(path.position(0.5 * (from + to)));
                self.add_values(rules, ground, first..first + weights.len(), &weights);
                from = to;
            }
        }
    }

    fn add_values(
        &mut self,
        rules: &Compositor,
        ground: &Ground<'_>,
        pieces: Range<usize>,
        weights: &[f64],
    ) {
        let mut has_grade = false;
        for values in &ground.values {
            let (mut grade, mut length) = weighted_mean(&values[pieces.clone()], weights);
            if length <= DEPTH_TOLERANCE.max(rules.min_coverage * rules.length - DEPTH_TOLERANCE) {
                self.below_coverage += usize::from(length > DEPTH_TOLERANCE);
                (grade, length) = (f64::NAN, 0.0);
            }
            has_grade |= length > 0.0;
            self.grades.push(grade);
            self.assayed_lengths.push(tidy(length));
        }
        let sampled = ground.sampled[pieces.clone()].iter().zip(weights).filter(|(is, _)| **is);
        self.sampled_length.push(if has_grade { tidy(sampled.map(|(_, w)| w).sum()) } else { 0.0 });
        self.codes
            .extend(ground.codes.iter().map(|codes| majority(&codes[pieces.clone()], weights)));
    }
}

/// The mean of the values that are present, and their total weight.
fn weighted_mean(values: &[f64], weights: &[f64]) -> (f64, f64) {
    // Summing departures from the first value gives an even grade back exactly.
    let base = values.iter().copied().find(|value| !value.is_nan()).unwrap_or(f64::NAN);
    let present = values.iter().zip(weights).filter(|(value, _)| !value.is_nan());
    let (sum, total) =
        present.fold((0.0, 0.0), |(sum, total), (v, w)| (sum + w * (v - base), total + w));
    (base + sum / total, total)
}

/// The class with the most weight; of equals, the first in alphabetical order.
fn majority(codes: &[Option<u32>], weights: &[f64]) -> Option<u32> {
    if codes.iter().all(|code| *code == codes[0]) {
        return codes[0];
    }
    let mut logged: Vec<_> =
        codes.iter().zip(weights).filter_map(|(c, &w)| Some(((*c)?, w))).collect();
    logged.sort_by_key(|(code, _)| *code);
    let classes = logged.chunk_by(|a, b| a.0 == b.0);
    let totals = classes.map(|class| (class[0].0, tidy(class.iter().map(|(_, w)| w).sum())));
    totals.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(code, _)| code)
}

pub(super) fn gather(
    parts: &[Output],
    schema: Schema,
    drillholes: &crate::Drillholes,
) -> Composites {
    fn join<T: Copy>(parts: &[Output], field: fn(&Output) -> &[T]) -> Vec<T> {
        parts.iter().map(field).collect::<Vec<_>>().concat()
    }
    let hole = join(parts, |part| &part.hole);
    let block = |width, field| {
        Array2::from_shape_vec((hole.len(), width), join(parts, field))
            .expect("every composite adds one row to each block")
    };
    let Schema { assays, mut categories, boundary, .. } = schema;
    let (codes, stride) = (join(parts, |part| &part.codes), categories.len());
    for (at, category) in categories.iter_mut().enumerate() {
        category.codes = codes.iter().copied().skip(at).step_by(stride).collect();
    }
    Composites {
        hole_names: drillholes.holes().iter().map(|hole| hole.name.clone()).collect(),
        in_feet: drillholes.in_feet,
        from: join(parts, |part| &part.from),
        to: join(parts, |part| &part.to),
        positions: block(3, |part| &part.positions),
        grades: block(assays.len(), |part| &part.grades),
        assayed_lengths: block(assays.len(), |part| &part.assayed_lengths),
        sampled_length: join(parts, |part| &part.sampled_length),
        boundaries: boundary.map(|at| categories[at].name.clone()),
        below_coverage: parts.iter().map(|part| part.below_coverage).sum(),
        assay_names: assays,
        categories,
        hole,
    }
}
