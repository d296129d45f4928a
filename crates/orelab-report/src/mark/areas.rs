//! Marks made of rectangles.

use super::{Kind, Mark};
use crate::Numbers;
use crate::numbers::{collect, decimals_for, fixed, quantiles, strings};

impl Mark {
    /// Rectangles, each from its `left` to its `right` and its `bottom` to its `top`.
    pub fn rectangles(
        left: impl Numbers,
        right: impl Numbers,
        bottom: impl Numbers,
        top: impl Numbers,
    ) -> Self {
        Self::new(
            Kind::Rectangles,
            vec![collect(left), collect(right)],
            vec![collect(bottom), collect(top)],
        )
    }

    /// Rectangles of one width and height about these centres, such as the blocks of a slice.
    pub fn cells(x: impl Numbers, y: impl Numbers, [width, height]: [f64; 2]) -> Self {
        Self::new(Kind::Rectangles, edges(collect(x), width), edges(collect(y), height))
    }

    /// A full grid of `[rows, columns]`, to be coloured row after row. `x` holds the outer edges of
    /// the first and last columns, and `y` those of the first and last rows.
    pub fn grid(shape: [usize; 2], x: [f64; 2], y: [f64; 2]) -> Self {
        let lists = |edges: [f64; 2]| edges.map(|edge| vec![edge]).into();
        Self::new(Kind::Grid(shape), lists(x), lists(y))
    }

    /// A table of coloured cells, given row after row, with their values written where they fit.
    pub fn matrix(
        rows: impl IntoIterator<Item: ToString>,
        columns: impl IntoIterator<Item: ToString>,
        values: impl Numbers,
    ) -> Self {
        let (rows, columns, values) = (strings(rows), strings(columns), collect(values));
        let cells = 0..rows.len() * columns.len();
        let x = cells.clone().map(|cell| (cell % columns.len()) as f64);
        let y = cells.map(|cell| (cell / columns.len()) as f64);
        let [largest] = quantiles(values.iter().map(|value| value.abs()), [1.0]);
        let whole = values.iter().all(|value| !value.is_finite() || value.fract() == 0.0);
        let decimals =
            if whole { 0 } else { decimals_for(largest, if largest < 1.0 { 2 } else { 3 }) };
        let labels = values.iter().map(|&value| fixed(value, decimals));
        let cells = Self::cells(x, y, [1.0; 2]).labels(labels).colour_by_value(values);
        Self { names: [columns, rows], ..cells }
    }

    /// Spans of the y axis that fill the plot's width: one strip of a downhole log.
    pub fn intervals(from: impl Numbers, to: impl Numbers) -> Self {
        let from = collect(from);
        let across = edges(vec![0.0; from.len()], 1.0);
        let mark = Self::new(Kind::Rectangles, across, vec![from, collect(to)]);
        Self { names: [vec![String::new()], vec![]], ..mark }
    }

    /// Spans of the y axis, each with its named parts laid end to end from `x = 0`.
    pub fn stacked_intervals(
        from: impl Numbers,
        to: impl Numbers,
        parts: impl IntoIterator<Item = (impl ToString, impl Numbers)>,
    ) -> Self {
        let (from, to) = (collect(from), collect(to));
        let (mut left, mut right, mut names, mut mismatch) = (vec![], vec![], vec![], None);
        let mut totals = vec![0.0; from.len()];
        for (name, amounts) in parts {
            let amounts = collect(amounts);
            if amounts.len() != from.len() {
                mismatch = Some([from.len(), amounts.len()]);
            }
            left.extend(&totals);
            totals.iter_mut().zip(amounts).for_each(|(total, amount)| *total += amount.max(0.0));
            right.extend(&totals);
            names.push(name.to_string());
        }
        let y = vec![from.repeat(names.len()), to.repeat(names.len())];
        let indices = (0..left.len()).map(|item| item / from.len());
        let mark =
            Self::new(Kind::Rectangles, vec![left, right], y).colour_by_category(indices, names);
        Self { mismatch, ..mark }
    }

    /// Upright bars of one width, centred on each `x` and standing on zero.
    pub fn columns(x: impl Numbers, heights: impl Numbers, width: f64) -> Self {
        let heights = collect(heights);
        Self::new(Kind::Columns, edges(collect(x), width), vec![vec![0.0; heights.len()], heights])
    }
}

fn edges(centres: Vec<f64>, size: f64) -> Vec<Vec<f64>> {
    [-0.5, 0.5].map(|side| centres.iter().map(|centre| centre + side * size).collect()).into()
}
