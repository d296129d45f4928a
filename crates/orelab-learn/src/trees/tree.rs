//! One fitted tree, as flat nodes that can be walked without branching.

use std::hint::select_unpredictable;

use orelab_core::{Error, Result};

use super::columns::{from_sort_key, sort_key};

/// A question: rows whose `feature` is above `threshold` go right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Split {
    pub feature: u32,
    pub threshold: f64,
}

/// A tree as it is grown: each node, then its left subtree, then its right.
#[derive(Debug, Default)]
pub(super) struct Preorder {
    /// `None` is a leaf.
    pub nodes: Vec<Option<Split>>,
    /// The outputs of each leaf in turn.
    pub values: Vec<f64>,
}

/// The right child follows the left. A leaf is its own left child, and its threshold is above every
/// finite value, so that a walk stays there. The threshold's low bits hold the leaf's number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// A [`sort_key`].
    pub threshold: u64,
    pub feature: u32,
    pub left: u32,
}

impl Node {
    fn leaf(at: usize, number: usize) -> Self {
        Self { threshold: u64::MAX << 32 | number as u64, feature: 0, left: at as u32 }
    }

    fn leaf_number(self) -> usize {
        self.threshold as u32 as usize
    }
}

/// Every way of making one checks its shape, so a walk always ends at a leaf.
#[derive(Clone)]
pub(super) struct Tree {
    /// Level by level, from left to right.
    nodes: Vec<Node>,
    values: Vec<f64>,
    depth: usize,
    /// The least width of a row that the tree can read.
    width: usize,
}

impl Tree {
    pub fn new(Preorder { nodes, values }: Preorder) -> Result<Self> {
        let outputs = values.len() / nodes.len().div_ceil(2);
        // Preorder meets the nodes of each level from left to right, so a counting sort will do.
        let (mut waiting, mut starts) = (vec![0], vec![0, 1]);
        let mut levels = Vec::with_capacity(nodes.len());
        for node in &nodes {
            let level = waiting.pop().unwrap_or(0);
            levels.push(level);
            if node.is_some() {
                waiting.extend([level + 1; 2]);
                starts.resize(starts.len().max(level + 3), 0);
                starts[level + 2] += 2;
            }
        }
        (1..starts.len()).for_each(|level| starts[level] += starts[level - 1]);
        let (mut sorted, mut leaves) = (vec![(None, 0); nodes.len()], 0);
        for (node, level) in nodes.into_iter().zip(levels) {
            sorted[starts[level]] = (node, leaves);
            starts[level] += 1;
            leaves += usize::from(node.is_none());
        }

        let (mut thresholds, mut by_level) = (Vec::new(), Vec::with_capacity(values.len()));
        for &(node, leaf) in &sorted {
            match node {
                Some(Split { threshold, .. }) => thresholds.push(threshold),
                None => by_level.extend(values[leaf * outputs..][..outputs].iter().copied()),
            }
        }
        let codes = sorted.iter().map(|(node, _)| node.map_or(0, |split| split.feature + 1));
        Self::from_levels(&Vec::from_iter(codes), &thresholds, by_level)
    }

    /// The inverse of [`by_level`](Self::by_level).
    pub fn from_levels(codes: &[u32], thresholds: &[f64], values: Vec<f64>) -> Result<Self> {
        let intact = |holds| Error::require_intact(holds, "a tree's nodes do not form a tree");
        intact(codes.len() == 2 * thresholds.len() + 1 && u32::try_from(codes.len()).is_ok())?;
        let (mut forks, mut depth, mut level_end, mut connected) = (0, 0, 1, true);
        let node = |(at, &code): (usize, &u32)| {
            let left = 2 * forks + 1;
            connected &= at < left;
            if at == level_end {
                (depth, level_end) = (depth + 1, left);
            }
            let threshold = sort_key(thresholds.get(forks).copied().unwrap_or(0.0));
            let fork = Node { threshold, feature: code.wrapping_sub(1), left: left as u32 };
            let leaf = Node::leaf(at, at - forks);
            forks += usize::from(code > 0);
            select_unpredictable(code > 0, fork, leaf)
        };
        let nodes = codes.iter().enumerate().map(node).collect();
        intact(connected && forks == thresholds.len())?;
        let width = codes.iter().fold(1, |most, &code| code.max(most)) as usize;
        Ok(Self { nodes, values, depth, width })
    }

    /// Level by level: for each node 0 if it is a leaf, or one more than its feature; for each fork
    /// its threshold; and for each leaf its outputs.
    pub fn by_level(&self) -> (Vec<u32>, Vec<f64>, &[f64]) {
        let (mut thresholds, mut forks) = (vec![0.0; self.leaf_count()], 0);
        let code = |(at, node): (usize, &Node)| {
            let is_fork = node.left as usize != at;
            thresholds[forks] = from_sort_key(node.threshold);
            forks += usize::from(is_fork);
            node.feature + u32::from(is_fork)
        };
        let codes = self.nodes.iter().enumerate().map(code).collect();
        thresholds.truncate(forks);
        (codes, thresholds, &self.values)
    }

    pub fn leaf_count(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// The nodes that are not leaves, with their positions, parents first.
    pub fn forks(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|&(at, node)| node.left as usize != at)
    }

    /// In a tree with one output, the value of the leaf at a position, if one is there.
    pub fn value_at(&self, at: usize) -> Option<f64> {
        let leaf = self.nodes.get(at).filter(|node| node.left as usize == at)?;
        Some(self.values[leaf.leaf_number()])
    }

    /// Reads the tree in order, if `rows` walks would read most of it anyway. Memory delivers it
    /// much sooner that way than one miss at a time.
    pub fn prefetch(&self, rows: usize) {
        const CACHE_LINE: usize = 64;
        if rows * CACHE_LINE >= size_of_val(&self.nodes[..]) / 4 {
            let nodes = self.nodes.iter().step_by(CACHE_LINE / size_of::<Node>());
            let values = self.values.iter().step_by(CACHE_LINE / size_of::<f64>());
            let bits = nodes.map(|node| node.threshold).chain(values.map(|value| value.to_bits()));
            std::hint::black_box(bits.fold(0, |all, bits| all ^ bits));
        }
    }

    pub fn validate(&self, features: usize, outputs: usize) -> Result<()> {
        Error::require_intact(self.width <= features, "a tree reads a column that is not there")?;
        let complete = self.leaf_count().checked_mul(outputs) == Some(self.values.len());
        Error::require_intact(complete, "a tree has the wrong number of leaf values")
    }

    /// The node after `at` for the row whose sort keys `key` gives by feature.
    #[inline(always)]
    fn step(&self, at: u32, key: impl Fn(usize) -> u64) -> u32 {
        let node = &self.nodes[at as usize];
        node.left + u32::from(key(node.feature as usize) > node.threshold)
    }

    /// The leaves of a group of finite rows, whose sort keys `key` gives by row and feature.
    #[inline(always)]
    pub fn leaves(&self, key: impl Fn(usize, usize) -> u64) -> [usize; AT_ONCE] {
        let ends = walk(self.depth, |row, at| self.step(at, |feature| key(row, feature)));
        let mut leaves = [0; AT_ONCE];
        for (leaf, end) in leaves.iter_mut().zip(ends) {
            *leaf = self.nodes[end as usize].leaf_number();
        }
        leaves
    }

    /// Calls `visit` with the position and the leaf of each of `count` finite rows, which begin at
    /// `start(position)` in `keys`.
    #[inline(always)]
    pub fn for_each_leaf(
        &self,
        keys: &[u64],
        count: usize,
        start: impl Fn(usize) -> usize,
        mut visit: impl FnMut(usize, usize),
    ) {
        for first in (0..count).step_by(AT_ONCE) {
            let starts: [_; AT_ONCE] =
                std::array::from_fn(|lane| start((first + lane).min(count - 1)));
            let leaves = self.leaves(|lane, feature| keys[starts[lane] + feature]);
            (first..count).zip(leaves).for_each(|(position, leaf)| visit(position, leaf));
        }
    }

    /// Calls `visit` with the position of each tree, and the leaf that one row reaches in it.
    #[inline(always)]
    pub fn for_each_tree(trees: &[Self], keys: &[u64], mut visit: impl FnMut(usize, usize)) {
        for first in (0..trees.len()).step_by(AT_ONCE) {
            let group: [_; AT_ONCE] =
                std::array::from_fn(|lane| &trees[(first + lane).min(trees.len() - 1)]);
            let depth = group.iter().fold(0, |depth, tree| tree.depth.max(depth));
            let ends = walk(depth, |lane, at| group[lane].step(at, |feature| keys[feature]));
            for (position, end) in (first..trees.len()).zip(ends) {
                visit(position, trees[position].nodes[end as usize].leaf_number());
            }
        }
    }

    /// Adds a leaf's outputs to `sums`.
    #[inline(always)]
    pub fn add_leaf(&self, leaf: usize, sums: &mut [f64]) {
        if let [sum] = sums {
            *sum += self.values[leaf];
        } else {
            let values = &self.values[leaf * sums.len()..][..sums.len()];
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
    }
}

/// Walks that advance together, so that their loads overlap.
pub(super) const AT_ONCE: usize = 16;
/// Only past this depth does it pay to check whether every walk has ended.
const USUAL_DEPTH: usize = 16;

/// Where the walks from the root end.
#[inline(always)]
fn walk(depth: usize, step: impl Fn(usize, u32) -> u32) -> [u32; AT_ONCE] {
    let mut at = [0; AT_ONCE];
    // Written out, the walks stay in registers. As a loop they take twice as long.
    macro_rules! step_each {
        ($($lane:literal)*) => { [$(step($lane, at[$lane])),*] };
    }
    for _ in 0..depth.min(USUAL_DEPTH) {
        at = step_each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
    for _ in USUAL_DEPTH..depth {
        let next = std::array::from_fn(|lane| step(lane, at[lane]));
        if std::mem::replace(&mut at, next) == next {
            break;
        }
    }
    at
}

impl std::fmt::Debug for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Tree({} leaves, depth {})", self.leaf_count(), self.depth)
    }
}
