//! Marks that summarise values, or list them by name.

use super::{Kind, Mark};
use crate::Numbers;
use crate::numbers::{collect, quantiles, strings};
use crate::render::round_step;

impl Mark {
    /// Counts in up to about 50 bins of a round width.
    pub fn histogram(values: impl Numbers) -> Self {
        let values = collect(values);
        let [least, greatest] = quantiles(&values, [0.0, 1.0]);
        let bins = (3.0 * (values.len() as f64).cbrt()).clamp(8.0, 50.0);
        let mut width = round_step((greatest - least) / bins);
        if greatest == least || values.iter().all(|value| value.is_nan() || value.fract() == 0.0) {
            width = width.max(1.0);
        }
        let first = (least / width).floor();
        let count = ((greatest / width).floor() - first).min(100.0) as u32 + 1;
        Self::histogram_between(values, (0..=count).map(|edge| (first + f64::from(edge)) * width))
    }

    /// Counts between rising `edges`, for several histograms on one plot or a logarithmic axis.
    /// A bin holds its lower edge, and the last its upper edge too.
    pub fn histogram_between(values: impl Numbers, edges: impl Numbers) -> Self {
        let edges = collect(edges);
        let mut counts = vec![0.0; edges.len().saturating_sub(1)];
        let (lower, upper) = (&edges[..counts.len()], &edges[edges.len() - counts.len()..]);
        // An edge such as 3 × 0.1 lies a hair above the value 0.3 that belongs on it.
        let slack: Vec<_> = edges.iter().map(|edge| edge - edge.abs() * 1e-14).collect();
        for value in collect(values) {
            let bin = slack[..counts.len()].partition_point(|&edge| edge <= value).checked_sub(1);
            if let Some(bin) = bin.filter(|&bin| value <= upper[bin]) {
                counts[bin] += 1.0;
            }
        }
        Self::new(
            Kind::Columns,
            vec![lower.into(), upper.into()],
            vec![vec![0.0; counts.len()], counts],
        )
    }

    /// Draws a histogram as a stepped line, so that several on one plot can be told apart. Other
    /// marks stay as they are.
    pub fn outline(self) -> Self {
        if self.kind != Kind::Columns {
            return self;
        }
        let x = self.x[0].iter().zip(&self.x[1]).flat_map(|(&left, &right)| [left, right]);
        let y = self.y[1].iter().flat_map(|&count| [count; 2]);
        Self { kind: Kind::Line, x: vec![x.collect()], y: vec![y.collect()], ..self }
    }

    /// A level bar for each name, from the top down. Several such marks on a plot are grouped.
    pub fn bars(names: impl IntoIterator<Item: ToString>, values: impl Numbers) -> Self {
        let names = strings(names);
        Self::by_name(Kind::Bars, vec![vec![0.0; names.len()], collect(values)], names)
    }

    /// A level box for each named group: median, quartiles, and whiskers to the 5th and 95th
    /// percentiles.
    pub fn boxes(groups: impl IntoIterator<Item = (impl ToString, impl Numbers)>) -> Self {
        let (mut names, mut x) = (vec![], vec![vec![]; 5]);
        for (name, values) in groups {
            names.push(name.to_string());
            let summary = quantiles(values, [0.05, 0.25, 0.5, 0.75, 0.95]);
            x.iter_mut().zip(summary).for_each(|(list, quantile)| list.push(quantile));
        }
        Self::by_name(Kind::Boxes, x, names)
    }

    fn by_name(kind: Kind, x: Vec<Vec<f64>>, names: Vec<String>) -> Self {
        let places = (0..names.len()).map(|place| place as f64).collect();
        Self { names: [vec![], names], ..Self::new(kind, x, vec![places]) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_histogram_counts_every_finite_value_once() {
        for values in [vec![0.1, 0.3, 0.3, 0.7, f64::NAN], vec![7.5; 4], vec![-3e9, 1.0, 2.0, 5e9]]
        {
            assert_eq!(Mark::histogram(values).y[1].iter().sum::<f64>(), 4.0);
        }
        let edges = (0..5).map(|edge| f64::from(edge) * 0.1);
        assert_eq!(
            Mark::histogram_between([-1.0, 0.0, 0.3, 0.4, 0.5], edges).y[1],
            [1.0, 0.0, 0.0, 2.0]
        );
    }

    #[test]
    fn an_outline_steps_along_the_tops_of_the_bins() {
        let mark = Mark::histogram_between([0.5, 1.5, 1.6], [0.0, 1.0, 2.0]).outline();
        assert_eq!([&mark.x[0], &mark.y[0]], [&[0.0, 1.0, 1.0, 2.0], &[1.0, 1.0, 2.0, 2.0]]);
    }

    #[test]
    fn boxes_hold_the_percentiles() {
        let mark = Mark::boxes([("a", (0..=10).rev().map(f64::from))]);
        assert_eq!(mark.x.concat(), [0.5, 2.5, 5.0, 7.5, 9.5]);
    }
}
