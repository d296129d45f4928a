//! Samples packed into small compact leaves, so that distant pairs are skipped a leaf at a time.

use std::ops::Range;

use ndarray::ArrayRef2;
use orelab_core::{Error, Result};
use rayon::prelude::*;

use super::ellipsoid::{distance, dot};

/// The samples in a leaf.
pub const LEAF: usize = 16;
/// Beyond this, a square could overflow.
const LARGEST: f64 = 1e75;

/// The rows of two or three columns, as points in space.
pub fn positions(points: &ArrayRef2<f64>) -> Result<Vec<[f64; 3]>> {
    let columns = points.ncols();
    Error::require(matches!(columns, 2 | 3), "the number of coordinates", columns, "2 or 3")?;
    check_magnitude("the largest coordinate", points)?;
    let position = |row| [0, 1, 2].map(|axis| points.get([row, axis]).map_or(0.0, |&c| c));
    Ok((0..points.nrows()).map(position).collect())
}

pub fn check_magnitude(name: &'static str, numbers: &ArrayRef2<f64>) -> Result<()> {
    let largest = numbers.fold(0.0, |largest: f64, number| largest.max(number.abs()));
    Error::require(largest <= LARGEST, name, format_args!("{largest:e}"), "at most 1e75")
}

/// A box along the coordinate axes.
#[derive(Clone, Copy)]
pub struct Bounds {
    low: [f64; 3],
    high: [f64; 3],
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let empty = Self { low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };
        points.into_iter().fold(empty, |Self { low, high }, point| Self {
            low: [0, 1, 2].map(|i| low[i].min(point[i])),
            high: [0, 1, 2].map(|i| high[i].max(point[i])),
        })
    }

    pub fn sides(&self) -> [f64; 3] {
        [0, 1, 2].map(|i| self.high[i] - self.low[i])
    }

    pub fn diagonal(&self) -> f64 {
        distance(self.low, self.high)
    }

    /// How far rounding the coordinates can move a distance inside the box.
    pub fn rounding(&self) -> f64 {
        let largest = self.low.iter().chain(&self.high).fold(0.0, |a: f64, c| a.max(c.abs()));
        8.0 * f64::EPSILON * largest
    }

    fn squared_gap(&self, other: &Self) -> f64 {
        let gap = |i: usize| (self.low[i] - other.high[i]).max(other.low[i] - self.high[i]);
        let gaps = [gap(0).max(0.0), gap(1).max(0.0), gap(2).max(0.0)];
        dot(gaps, gaps)
    }
}

/// A sample's position and row.
type Placed = ([f64; 3], usize);

/// Where a run of samples divides: near its middle, and between leaves.
fn middle(count: usize) -> usize {
    count.div_ceil(LEAF) / 2 * LEAF
}

/// Sorts by halving along the widest side, so that samples near in order are near in space.
fn sort_in_space(samples: &mut [Placed]) {
    if samples.len() <= LEAF {
        return;
    }
    let sides = Bounds::around(samples.iter().map(|sample| sample.0)).sides();
    let axis = (1..3).fold(0, |widest, i| if sides[i] > sides[widest] { i } else { widest });
    let middle = middle(samples.len());
    samples.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = samples.split_at_mut(middle);
    if middle > 1024 {
        rayon::join(|| sort_in_space(low), || sort_in_space(high));
    } else {
        [low, high].into_iter().for_each(sort_in_space);
    }
}

/// Up to [`LEAF`] samples, padded with NaN.
#[repr(align(64))]
pub struct Leaf {
    pub coordinates: [[f64; LEAF]; 3],
    /// Two variables, which are the same one except in a cross-variogram.
    pub values: [[f64; LEAF]; 2],
    pub len: usize,
    bounds: Bounds,
    root: usize,
}

struct Node {
    bounds: Bounds,
    leaves: Range<usize>,
    /// The next node that is not below this one.
    after: usize,
}

/// A tree of leaves for each group of samples. Pairs form only within a group.
pub struct Leaves {
    pub leaves: Vec<Leaf>,
    /// Parents come before their children.
    nodes: Vec<Node>,
}

impl Leaves {
    /// `values` has one or two columns.
    pub fn new(positions: &[[f64; 3]], values: &ArrayRef2<f64>, groups: Option<&[usize]>) -> Self {
        let mut samples: Vec<Placed> = positions.iter().copied().zip(0..).collect();
        let group = |sample: &Placed| groups.map_or(0, |groups| groups[sample.1]);
        samples.sort_by_key(group);
        samples.par_chunk_by_mut(|a, b| group(a) == group(b)).for_each(sort_in_space);
        let mut forest = Self { leaves: Vec::new(), nodes: Vec::new() };
        for members in samples.chunk_by(|a, b| group(a) == group(b)) {
            forest.grow(members, values, forest.nodes.len());
        }
        forest
    }

    fn grow(&mut self, samples: &[Placed], values: &ArrayRef2<f64>, root: usize) {
        let bounds = Bounds::around(samples.iter().map(|sample| sample.0));
        let (node, first) = (self.nodes.len(), self.leaves.len());
        let leaves = first..first + samples.len().div_ceil(LEAF);
        self.nodes.push(Node { bounds, leaves, after: 0 });
        if samples.len() <= LEAF {
            let lanes = |number: &dyn Fn(&Placed) -> f64| {
                std::array::from_fn(|lane| samples.get(lane).map_or(f64::NAN, number))
            };
            let coordinates = [0, 1, 2].map(|axis| lanes(&|sample| sample.0[axis]));
            let values = [0, values.ncols() - 1].map(|j| lanes(&|sample| values[[sample.1, j]]));
            self.leaves.push(Leaf { coordinates, values, len: samples.len(), bounds, root });
        } else {
            let (low, high) = samples.split_at(middle(samples.len()));
            self.grow(low, values, root);
            self.grow(high, values, root);
        }
        self.nodes[node].after = self.nodes.len();
    }

    /// Lists the leaves of the same group, from `leaf` itself onward, that come within `reach`.
    pub fn partners(&self, leaf: usize, reach: f64, partners: &mut Vec<usize>) {
        let Leaf { bounds, root, .. } = &self.leaves[leaf];
        partners.clear();
        let mut at = *root;
        while at < self.nodes[*root].after {
            let node = &self.nodes[at];
            let near = node.leaves.end > leaf && node.bounds.squared_gap(bounds) <= reach * reach;
            if near && node.leaves.len() == 1 {
                partners.push(node.leaves.start);
            }
            at = if near { at + 1 } else { node.after };
        }
    }
}
