//! One fitted tree, as flat nodes that can be walked without branching.

use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::columns::{from_sort_key, sort_key};
use super::saved::SavedTree;

/// A question: rows whose `feature` is above `threshold` go right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Split {
    pub feature: u32,
    pub threshold: f64,
}

/// A tree as it is grown and saved: each node, then its left subtree, then its right.
#[derive(Debug, Default)]
pub(super) struct Preorder {
    /// `None` is a leaf.
    pub nodes: Vec<Option<Split>>,
    /// The outputs of each leaf in turn.
    pub values: Vec<f64>,
}

/// The right child follows the left. A leaf is its own left child, and its threshold is above every
/// finite value, so that a walk stays there. The threshold's low bits hold the leaf's number.
#[derive(Clone, Copy, Debug, Default)]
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
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "SavedTree", into = "SavedTree")]
pub(super) struct Tree {
    nodes: Vec<Node>,
    values: Vec<f64>,
    depth: usize,
    /// The least width of a row that the tree can read.
    width: usize,
}

impl Tree {
    pub fn new(Preorder { nodes: steps, mut values }: Preorder) -> Result<Self> {
        let intact = |holds| Error::require_intact(holds, "a tree's nodes do not form a tree");
        intact(u32::try_from(steps.len()).is_ok())?;
        let mut nodes = Vec::with_capacity(steps.len());
        nodes.push(Node::default());
        let mut waiting = vec![(0, 0)];
        let (mut leaves, mut depth, mut width) = (0, 0, 1);
        for step in &steps {
            let Some((at, level)) = waiting.pop() else { break };
            if let Some(Split { feature, threshold }) = *step {
                let left = nodes.len();
                nodes[at] = Node { threshold: sort_key(threshold), feature, left: left as u32 };
                nodes.extend([Node::default(); 2]);
                waiting.extend([(left + 1, level + 1), (left, level + 1)]);
                width = width.max((feature as usize).saturating_add(1));
            } else {
                nodes[at] = Node::leaf(at, leaves);
                leaves += 1;
                depth = depth.max(level);
            }
        }
        intact(waiting.is_empty() && nodes.len() == steps.len())?;
        values.shrink_to_fit();
        Ok(Self { nodes, values, depth, width })
    }

    pub fn into_preorder(self) -> Preorder {
        let mut nodes = Vec::with_capacity(self.nodes.len());
        let mut waiting = vec![0];
        while let Some(at) = waiting.pop() {
            let Node { threshold, feature, left } = self.nodes[at as usize];
            nodes.push(
                (left != at).then_some(Split { feature, threshold: from_sort_key(threshold) }),
            );
            if left != at {
                waiting.extend([left + 1, left]);
            }
        }
        Preorder { nodes, values: self.values }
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

    /// The node after `at` for the row of sort keys that begins at `start`.
    #[inline(always)]
    fn step(&self, at: u32, keys: &[u64], start: usize) -> u32 {
        let node = &self.nodes[at as usize];
        node.left + u32::from(keys[start + node.feature as usize] > node.threshold)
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
        for first in (0..count).step_by(ROWS_AT_ONCE) {
            let starts: [_; ROWS_AT_ONCE] =
                std::array::from_fn(|lane| start((first + lane).min(count - 1)));
            let ends: [_; ROWS_AT_ONCE] =
                walk(self.depth, |lane, at| self.step(at, keys, starts[lane]));
            for (position, end) in (first..count).zip(ends) {
                visit(position, self.nodes[end as usize].leaf_number());
            }
        }
    }

    /// Calls `visit` with the position of each tree, and the leaf that one row reaches in it.
    #[inline(always)]
    pub fn for_each_tree(trees: &[Self], keys: &[u64], mut visit: impl FnMut(usize, usize)) {
        for first in (0..trees.len()).step_by(TREES_AT_ONCE) {
            let group: [_; TREES_AT_ONCE] =
                std::array::from_fn(|lane| &trees[(first + lane).min(trees.len() - 1)]);
            let depth = group.iter().fold(0, |depth, tree| tree.depth.max(depth));
            let ends: [_; TREES_AT_ONCE] = walk(depth, |lane, at| group[lane].step(at, keys, 0));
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

pub(super) const ROWS_AT_ONCE: usize = 32;
const TREES_AT_ONCE: usize = 16;
/// Only past this depth does it pay to check whether every walk has ended.
const USUAL_DEPTH: usize = 16;

/// Where `N` walks from the root end. They advance together, so that their loads overlap.
#[inline(always)]
fn walk<const N: usize>(depth: usize, step: impl Fn(usize, u32) -> u32) -> [u32; N] {
    let mut at = [0; N];
    for level in 1..=depth {
        for (lane, at) in at.iter_mut().enumerate() {
            *at = step(lane, *at);
        }
        if level > USUAL_DEPTH && (0..N).all(|lane| step(lane, at[lane]) == at[lane]) {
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
