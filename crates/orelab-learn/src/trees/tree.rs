//! One fitted tree, as flat nodes that can be walked without branching.

use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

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

/// The right child follows the left. A leaf is its own left child, and its threshold is a NaN, so
/// that a walk stays there. The NaN's spare bits hold the leaf's number.
#[derive(Clone, Copy, Debug, Default)]
struct Node {
    threshold: f64,
    feature: u32,
    left: u32,
}

impl Node {
    fn leaf(at: usize, number: usize) -> Self {
        let threshold = f64::from_bits(f64::NAN.to_bits() | number as u64);
        Self { threshold, feature: 0, left: at as u32 }
    }

    fn leaf_number(self) -> usize {
        self.threshold.to_bits() as u32 as usize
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
                nodes[at] = Node { threshold, feature, left: left as u32 };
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
            nodes.push((left != at).then_some(Split { feature, threshold }));
            if left != at {
                waiting.extend([left + 1, left]);
            }
        }
        Preorder { nodes, values: self.values }
    }

    pub fn leaf_count(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub fn validate(&self, features: usize, outputs: usize) -> Result<()> {
        Error::require_intact(self.width <= features, "a tree reads a column that is not there")?;
        let complete = self.leaf_count().checked_mul(outputs) == Some(self.values.len());
        Error::require_intact(complete, "a tree has the wrong number of leaf values")
    }

    /// The leaf that each row reaches in its tree. The walks advance together, so that the
    /// processor overlaps their loads.
    #[inline(always)]
    fn leaves<const N: usize>(trees: [&Self; N], rows: [&[f64]; N]) -> [usize; N] {
        let depth = trees.iter().map(|tree| tree.depth).max().unwrap_or(0);
        let mut at = [0; N];
        let mut reached = 0;
        for _ in 0..depth {
            for lane in 0..N {
                let node = &trees[lane].nodes[at[lane]];
                let right = rows[lane][node.feature as usize] > node.threshold;
                at[lane] = node.left as usize + usize::from(right);
            }
            // Children come after their parents, so an unchanged sum means that no walk moved.
            if std::mem::replace(&mut reached, at.iter().sum()) == reached {
                break;
            }
        }
        std::array::from_fn(|lane| trees[lane].nodes[at[lane]].leaf_number())
    }

    /// Calls `visit` with the position and the leaf of each of `count` rows.
    #[inline(always)]
    pub fn for_each_leaf<'a>(
        &self,
        count: usize,
        row: impl Fn(usize) -> &'a [f64],
        mut visit: impl FnMut(usize, usize),
    ) {
        for first in (0..count).step_by(WALKS) {
            let rows = std::array::from_fn(|lane| row((first + lane).min(count - 1)));
            let leaves = Self::leaves([self; WALKS], rows);
            (first..count).zip(leaves).for_each(|(position, leaf)| visit(position, leaf));
        }
    }

    /// Calls `visit` with the position of each tree, and the leaf that `row` reaches in it.
    #[inline(always)]
    pub fn for_each_tree(trees: &[Self], row: &[f64], mut visit: impl FnMut(usize, usize)) {
        for first in (0..trees.len()).step_by(WALKS) {
            let group = std::array::from_fn(|lane| &trees[(first + lane).min(trees.len() - 1)]);
            let leaves = Self::leaves(group, [row; WALKS]);
            (first..trees.len()).zip(leaves).for_each(|(position, leaf)| visit(position, leaf));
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

/// How many walks advance together.
pub(super) const WALKS: usize = 8;

impl std::fmt::Debug for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Tree({} leaves, depth {})", self.leaf_count(), self.depth)
    }
}
