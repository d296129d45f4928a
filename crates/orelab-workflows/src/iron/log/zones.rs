//! Intervals of a hole, and the change points between them.

use serde::{Deserialize, Serialize};

use orelab_numeric::order::{quantile, sorted};

/// Rock varies at least this much from metre to metre, however quiet the spectra.
const MIN_SCATTER: f64 = 0.01;
/// The search looks back over this many metres. Longer zones are joined afterwards.
const MAX_SEARCH: usize = 500;

/// The mean proportions over part of a hole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The depth at which it starts.
    pub from: f64,
    /// The depth at which it ends.
    pub to: f64,
    /// For each of [`Mineral::ALL`](crate::iron::Mineral::ALL); NaN where there is no estimate.
    pub proportions: [f64; 3],
    /// The spectra in it that have proportions.
    pub spectra: usize,
}

/// How a hole is divided into zones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zoning {
    /// The fewest estimated metres in a zone. The default is 2.
    pub min_metres: usize,
    /// The least difference in some proportion between neighbouring zones. The default is 0.08.
    pub min_contrast: f64,
}

impl Default for Zoning {
    fn default() -> Self {
        Self { min_metres: 2, min_contrast: 0.08 }
    }
}

/// A run of metres, by its end and its sums.
#[derive(Clone, Copy, Default)]
struct Run {
    end: usize,
    count: usize,
    sums: [f64; 3],
}

impl Run {
    fn contrast(&self, other: &Self) -> f64 {
        let gap =
            |at: usize| self.sums[at] / self.count as f64 - other.sums[at] / other.count as f64;
        (0..3).fold(0.0, |most, at| gap(at).abs().max(most))
    }

    fn absorb(&mut self, other: &Self) {
        (self.end, self.count) = (self.end.max(other.end), self.count + other.count);
        self.sums = [0, 1, 2].map(|at| self.sums[at] + other.sums[at]);
    }
}

impl Zoning {
    /// The zones of one hole's metres, which must be in order. A zone's proportions are the mean of
    /// its metres'. Metres without any are passed over, but `min_metres` of them in a row end a zone.
    ///
    /// Changes in the mean are found by PELT (Killick, Fearnhead and Eckley, 2012), at a penalty
    /// set by the scatter from metre to metre. Thin and faint zones then join a neighbour.
    pub fn zones(&self, metres: &[Interval]) -> Vec<Interval> {
        let mut barren = 0;
        let stretches = metres.split(|metre| {
            barren = if metre.spectra == 0 { barren + 1 } else { 0 };
            barren >= self.min_metres.max(1)
        });
        stretches.flat_map(|stretch| self.zones_of_stretch(stretch)).collect()
    }

    fn zones_of_stretch(&self, metres: &[Interval]) -> Vec<Interval> {
        let metres: Vec<_> = metres.iter().filter(|metre| metre.spectra > 0).collect();
        let known = |share: f64| if share.is_finite() { share } else { 0.0 };
        let values: Vec<_> = metres.iter().map(|metre| metre.proportions.map(known)).collect();
        let zone = |run: &Run| {
            let inside = &metres[run.end - run.count..run.end];
            let sum = |at: usize| inside.iter().map(|metre| metre.proportions[at]).sum::<f64>();
            Interval {
                from: inside[0].from,
                to: inside[run.count - 1].to,
                proportions: [0, 1, 2].map(|at| sum(at) / run.count as f64),
                spectra: inside.iter().map(|metre| metre.spectra).sum(),
            }
        };
        self.merged(partition(&values)).iter().map(zone).collect()
    }

    fn merged(&self, mut runs: Vec<Run>) -> Vec<Run> {
        let mut kept: Vec<Run> = Vec::new();
        for at in 0..runs.len() {
            let mut run = runs[at];
            let is_thin = run.count < self.min_metres;
            let above = kept.last().map_or(f64::INFINITY, |last| last.contrast(&run));
            if let Some(next) =
                runs.get_mut(at + 1).filter(|next| is_thin && next.contrast(&run) < above)
            {
                next.absorb(&run);
                continue;
            }
            while let Some(last) = kept.pop_if(|last| {
                run.count < self.min_metres || last.contrast(&run) < self.min_contrast
            }) {
                run.absorb(&last);
            }
            kept.push(run);
        }
        kept
    }
}

/// The runs with the least sum of squares about their means, plus a penalty for each.
fn partition(values: &[[f64; 3]]) -> Vec<Run> {
    let square = |a: [f64; 3], b: [f64; 3]| (0..3).map(|at| (a[at] - b[at]).powi(2)).sum::<f64>();
    // With two free proportions of variance v, the median squared step is 4 v ln 2.
    let steps = sorted(values.windows(2).map(|pair| square(pair[0], pair[1])));
    let variance = (quantile(&steps, 0.5) / (4.0 * 2_f64.ln())).max(MIN_SCATTER * MIN_SCATTER);
    let penalty = 8.0 * variance * (values.len() as f64).ln();

    let mut sums = vec![[0.0; 3]];
    for value in values {
        sums.push([0, 1, 2].map(|at| sums[sums.len() - 1][at] + value[at]));
    }
    let (mut costs, mut previous, mut starts) = (vec![0.0], vec![0], Vec::new());
    for end in 1..=values.len() {
        starts.push(end - 1);
        // The sum of the squared values is the same for every partition, and is left out.
        let cost =
            |start: usize| costs[start] - square(sums[end], sums[start]) / (end - start) as f64;
        let best = starts.iter().fold(end - 1, |a, &b| if cost(b) < cost(a) { b } else { a });
        let least = cost(best) + penalty;
        starts.retain(|&start| cost(start) <= least && end - start < MAX_SEARCH);
        costs.push(least);
        previous.push(best);
    }

    let (mut runs, mut end) = (Vec::new(), values.len());
    while end > 0 {
        let start = previous[end];
        let sums = [0, 1, 2].map(|at| sums[end][at] - sums[start][at]);
        runs.push(Run { end, count: end - start, sums });
        end = start;
    }
    runs.reverse();
    runs
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn tops(hematite: impl Iterator<Item = f64>) -> Vec<f64> {
        let metre = |(at, share): (usize, f64)| Interval {
            from: at as f64,
            to: at as f64 + 1.0,
            proportions: [share, 1.0 - share, f64::NAN],
            spectra: usize::from(share.is_finite()),
        };
        let metres: Vec<_> = hematite.enumerate().map(metre).collect();
        Zoning::default().zones(&metres).iter().map(|zone| zone.from).collect()
    }

    #[test]
    fn scatter_alone_makes_no_boundary_and_a_step_in_it_makes_one() {
        let mut random = orelab_core::random::stream(1, 0);
        let scatter: Vec<f64> = (0..1500).map(|_| random.random_range(0.1..0.4)).collect();
        assert_eq!(tops(scatter.iter().copied()), [0.0]);
        let stepped =
            scatter.iter().enumerate().map(|(at, share)| share + 0.4 * f64::from(at >= 700));
        assert_eq!(tops(stepped), [0.0, 700.0]);
    }

    #[test]
    fn a_metre_that_straddles_a_boundary_joins_the_side_that_it_is_like() {
        let log = |between| [1.0, 1.0, f64::NAN, 1.0, 1.0, between, 0.0, 0.0, 0.0, 0.0].into_iter();
        assert_eq!(tops(log(0.7)), [0.0, 6.0]);
        assert_eq!(tops(log(0.3)), [0.0, 5.0]);
        assert_eq!(tops([0.5].into_iter()), [0.0]);
        assert!(tops([f64::NAN].into_iter()).is_empty());
    }
}
