//! Prediction by small trees that share their thresholds, as boosted trees do.
//!
//! If a feature has under 256 thresholds, a byte says where a value lies among them; and if a tree
//! has under 256 nodes, a byte says where a row is in it. Asking every question of 64 rows at once
//! is then several times quicker than walking each row down its own path.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::columns::sort_key;
use super::tree::Tree;

const LANES: usize = 64;
/// Vectors that go through a tree together, to hide the delay of each step.
const VECTORS: usize = 4;
const ROWS: usize = LANES * VECTORS;
/// The values of a byte.
const PLACES: usize = 256;
/// Converting the trees pays from about this many rows.
pub(super) const MIN_ROWS: usize = 2 * ROWS;

/// Rows at node `at` move to `left`, or to the next if their place in `feature` is above `place`.
struct Question {
    feature: u32,
    place: u8,
    at: u8,
    left: u8,
}

struct ShallowTree {
    /// Parents come before their children.
    questions: Vec<Question>,
    /// By node.
    values: [f64; PLACES],
}

pub(super) struct ShallowTrees {
    /// For each feature, the sort keys of its thresholds in order.
    thresholds: Vec<Vec<u64>>,
    trees: Vec<ShallowTree>,
}

impl ShallowTrees {
    /// `None` unless bytes suffice. The trees have one output.
    pub fn new(trees: &[Tree], width: usize) -> Option<Self> {
        if trees.iter().any(|tree| 2 * tree.leaf_count() > PLACES) {
            return None;
        }
        let mut thresholds = vec![Vec::new(); width];
        for (_, node) in trees.iter().flat_map(Tree::forks) {
            let known: &mut Vec<u64> = &mut thresholds[node.feature as usize];
            if let Err(place) = known.binary_search(&node.threshold) {
                known.insert(place, node.threshold);
            }
            if known.len() == PLACES {
                return None;
            }
        }
        let convert = |tree: &Tree| {
            let questions = tree.forks().map(|(at, node)| Question {
                feature: node.feature,
                place: place_among(&thresholds[node.feature as usize], node.threshold),
                at: at as u8,
                left: node.left as u8,
            });
            let values = std::array::from_fn(|at| tree.value_at(at).unwrap_or(0.0));
            ShallowTree { questions: questions.collect(), values }
        };
        let trees = trees.iter().map(convert).collect();
        Some(Self { thresholds, trees })
    }

    /// Sets each row's sum of leaves.
    pub fn sum_leaves(&self, level: Level, rows: &[f64], sums: &mut [f64]) {
        let width = self.thresholds.len();
        let mut places = vec![[[0; LANES]; VECTORS]; width];
        for (rows, sums) in rows.chunks(ROWS * width).zip(sums.chunks_mut(ROWS)) {
            for (feature, (places, thresholds)) in
                places.iter_mut().zip(&self.thresholds).enumerate()
            {
                for (place, row) in
                    places.as_flattened_mut().iter_mut().zip(rows.chunks_exact(width))
                {
                    *place = place_among(thresholds, sort_key(row[feature]));
                }
            }
            let totals = dispatch!(level, simd => totals(simd, &self.trees, &places));
            sums.copy_from_slice(&totals[..sums.len()]);
        }
    }
}

fn place_among(thresholds: &[u64], key: u64) -> u8 {
    thresholds.partition_point(|&threshold| threshold < key) as u8
}

#[simd]
fn totals<S: Simd>(
    simd: S,
    trees: &[ShallowTree],
    places: &[[[u8; LANES]; VECTORS]],
) -> [f64; ROWS] {
    let splat = |byte| u8x64::splat(simd, byte);
    let mut totals = [0.0; ROWS];
    for tree in trees {
        let mut nodes = [splat(0); VECTORS];
        for question in &tree.questions {
            let (left, right) = (splat(question.left), splat(question.left + 1));
            for (nodes, &places) in nodes.iter_mut().zip(&places[question.feature as usize]) {
                let next =
                    u8x64::simd_from(simd, places).simd_gt(question.place).select(right, left);
                *nodes = nodes.simd_eq(question.at).select(next, *nodes);
            }
        }
        let ends: [[u8; LANES]; VECTORS] = nodes.map(Into::into);
        for (total, &end) in totals.iter_mut().zip(ends.as_flattened()) {
            *total += tree.values[usize::from(end)];
        }
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trees::columns::sort_keys;
    use crate::trees::testing::uniform;
    use crate::trees::tree::{Preorder, Split};

    /// A chain of splits, at thresholds `first`, `first + 1` and so on.
    fn chain(feature: u32, first: usize, splits: usize) -> Tree {
        let split = |at| [Some(Split { feature, threshold: at as f64 }), None];
        let nodes = (first..first + splits).flat_map(split).chain([None]).collect();
        Tree::new(Preorder { nodes, values: uniform(first, splits + 1, 1).into_iter().collect() })
            .unwrap()
    }

    #[test]
    fn every_level_matches_the_walk_up_to_the_limits() {
        let trees = [
            chain(0, 0, 127),
            chain(0, 127, 127),
            chain(0, 254, 1),
            chain(2, 5, 9),
            chain(1, 0, 0),
        ];
        let rows = Vec::from_iter((0..3 * 300).map(|index| f64::from(index / 3) - 1.0));
        let walk = |row: &[f64]| {
            let mut sum = [0.0];
            Tree::for_each_tree(&trees, &sort_keys(row), |tree, leaf| {
                trees[tree].add_leaf(leaf, &mut sum)
            });
            sum[0]
        };
        for level in [Level::baseline(), Level::new()] {
            let mut sums = [0.0; 300];
            ShallowTrees::new(&trees, 3).unwrap().sum_leaves(level, &rows, &mut sums);
            assert_eq!(sums.to_vec(), Vec::from_iter(rows.chunks(3).map(walk)));
        }
        assert!(ShallowTrees::new(&[chain(0, 0, 128)], 1).is_none());
        assert!(ShallowTrees::new(&[&trees[..], &[chain(0, 255, 1)]].concat(), 3).is_none());
    }
}
