//! The one engine that grows every forest's trees.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{ArrayRef2, ArrayView2};
use orelab_core::random::{Generator, stream};
use orelab_core::{Monitor, Result};
use rand::RngExt;
use rayon::prelude::*;

use super::few_rows::{FEW_ROWS, FewRows, MANY_FEATURES};
use super::lists::{Lists, Orders};
use super::random_cut::RandomCuts;
use super::sample::{Sample, draw_counts};
use super::scan::Scan;
use super::{Forest, forest_kind::Kind};
use crate::trees::columns::{columns, cut_between};
use crate::trees::ensemble::{magnitude, normalise};
use crate::trees::tree::{Preorder, Split, Tree};

/// What all the trees share.
struct Plan<'a> {
    features: &'a ArrayRef2<f64>,
    columns: Vec<Vec<f64>>,
    orders: Orders,
    targets: &'a ArrayRef2<f64>,
    scale: f64,
    candidates: usize,
    /// Nodes of up to this many rows need no order.
    few_rows: usize,
    max_depth: usize,
    min_split: usize,
    min_leaf: usize,
    bootstrap: bool,
}

/// The trees, and each feature's share of their gains. Both arrays are row-major.
pub(super) fn grow_trees<K: Kind>(
    forest: &Forest<K>,
    features: ArrayView2<'_, f64>,
    targets: ArrayView2<'_, f64>,
    monitor: Monitor<'_>,
    level: Level,
) -> Result<(Vec<Tree>, Vec<f64>)> {
    let candidates = forest.max_features.out_of(features.ncols())?;
    let columns = columns(features);
    let orders =
        if K::RANDOM_THRESHOLDS { Orders::Unneeded } else { Orders::new(&columns, candidates) };
    let tries_many = !K::RANDOM_THRESHOLDS && candidates >= columns.len().max(MANY_FEATURES);
    let plan = Plan {
        features: &features,
        few_rows: if tries_many { FEW_ROWS } else { 0 },
        columns,
        orders,
        targets: &targets,
        scale: magnitude(targets),
        candidates,
        max_depth: forest.max_depth.unwrap_or(usize::MAX),
        min_split: forest.min_samples_split.max(forest.min_samples_leaf.saturating_mul(2)),
        min_leaf: forest.min_samples_leaf,
        bootstrap: forest.bootstrap,
    };
    plan.grow(forest.trees, forest.seed, monitor, level)
}

impl Plan<'_> {
    fn grow(
        &self,
        count: usize,
        seed: u64,
        monitor: Monitor<'_>,
        level: Level,
    ) -> Result<(Vec<Tree>, Vec<f64>)> {
        let task = monitor.task("trees", count);
        let grow = |grower: &mut Grower<'_>, index: usize| {
            let mut random = stream(seed, index as u64);
            let (tree, gains) = dispatch!(level, simd => grow_tree(simd, grower, &mut random));
            task.advance(1)?;
            Ok((Tree::new(tree)?, gains))
        };
        let grown = (0..count).into_par_iter().map_init(|| Grower::new(self), grow);
        let (trees, gains): (_, Vec<Vec<f64>>) = grown.collect::<Result<_>>()?;
        let total = |feature| gains.iter().map(|gains| gains[feature]).sum();
        let mut importances: Vec<f64> = (0..self.columns.len()).map(total).collect();
        normalise(&mut importances);
        Ok((trees, importances))
    }

    fn may_split(&self, len: usize, depth: usize) -> bool {
        len >= self.min_split && depth < self.max_depth
    }

    #[inline(always)]
    fn is_pure(&self, rows: &[u32]) -> bool {
        let first = self.targets.row(rows[0] as usize);
        let same = |&row: &u32| first.iter().enumerate().all(|(j, &y)| self.target(row, j) == y);
        rows[1..].iter().all(same)
    }

    #[inline(always)]
    fn target(&self, row: u32, column: usize) -> f64 {
        self.targets[[row as usize, column]]
    }
}

/// One thread's memory, reused from tree to tree.
struct Grower<'a> {
    plan: &'a Plan<'a>,
    sample: Sample,
    lists: Lists<'a>,
    scan: Scan,
    random_cuts: RandomCuts,
    few_rows: FewRows,
    features: Vec<u32>,
}

impl<'a> Grower<'a> {
    fn new(plan: &'a Plan<'a>) -> Self {
        let (rows, targets) = plan.targets.dim();
        let sample = Sample::new(rows, targets);
        let scan = Scan::new(sample.pairs, plan.min_leaf);
        Self {
            plan,
            sample,
            lists: Lists::new(&plan.orders, rows),
            scan,
            random_cuts: RandomCuts::default(),
            few_rows: FewRows::default(),
            features: Vec::new(),
        }
    }

    /// Forgets the last tree, draws the next one's rows, and returns how many are distinct.
    fn reset(&mut self, random: &mut Generator) -> usize {
        if self.plan.bootstrap {
            draw_counts(random, &mut self.sample.counts);
        }
        self.sample.weigh(self.plan.targets.view(), self.plan.scale);
        self.features.clear();
        self.features.extend(0..self.plan.columns.len() as u32);
        self.lists.reset(&self.sample.counts)
    }

    /// Tries features in random order, so that ties favour none of them.
    #[inline(always)]
    fn best_split<S: Simd>(
        &mut self,
        simd: S,
        (start, len): (usize, usize),
        random: &mut Generator,
    ) -> Option<(Split, f64)> {
        let Self { plan, sample, lists, scan, random_cuts, few_rows, features } = self;
        if len <= plan.few_rows {
            let node = (&*sample, &*scan, lists.rows(start, len));
            let best = few_rows.best_split(simd, plan.features.view(), node, random);
            return best.map(|(split, gain)| (split, gain * scan.weight));
        }
        if let Orders::Unneeded = plan.orders {
            random_cuts.enter(sample, scan, lists.rows(start, len), plan.targets.ncols());
        }
        let (mut best, mut best_gain) = (None, -1.0);
        // Every way of parting two rows gains the same.
        let mut wanted = if len == 2 { 1 } else { plan.candidates };
        for tried in 0..features.len() {
            let drawn = random.random_range(tried as u32..features.len() as u32);
            features.swap(tried, drawn as usize);
            let feature = features[tried];
            let column = &plan.columns[feature as usize];
            let cut = if let Orders::Unneeded = plan.orders {
                let Some(cut) = random_cuts.draw(simd, scan, column, random) else { continue };
                (cut.0 > best_gain).then_some(cut)
            } else {
                let ordered = lists.ordered(feature as usize, start, len);
                if ordered.is_constant() {
                    continue;
                }
                let value = |position: usize| column[ordered.rows[position] as usize];
                let cut = scan.best_cut(simd, sample, &ordered, best_gain);
                cut.map(|(gain, last)| (gain, cut_between(value(last), value(last + 1))))
            };
            if let Some((gain, threshold)) = cut {
                (best, best_gain) = (Some(Split { feature, threshold }), gain);
            }
            wanted -= 1;
            if wanted == 0 {
                break;
            }
        }
        best.map(|split| (split, best_gain * scan.weight))
    }
}

/// A tree, and each feature's share of its gains.
#[simd]
fn grow_tree<S: Simd>(
    simd: S,
    grower: &mut Grower<'_>,
    random: &mut Generator,
) -> (Preorder, Vec<f64>) {
    let plan = grower.plan;
    let outputs = plan.targets.ncols();
    let (mut tree, mut gains) = (Preorder::default(), vec![0.0; plan.columns.len()]);
    let mut waiting = vec![(0, grower.reset(random), 0)];
    while let Some((start, len, depth)) = waiting.pop() {
        let rows = grower.lists.rows(start, len);
        if plan.is_pure(rows) {
            tree.nodes.push(None);
            tree.values.extend((0..outputs).map(|column| plan.target(rows[0], column)));
            continue;
        }
        grower.scan.enter(&grower.sample, rows);
        if plan.may_split(len, depth)
            && let Some((split, gain)) = grower.best_split(simd, (start, len), random)
        {
            tree.nodes.push(Some(split));
            gains[split.feature as usize] += gain;
            let cut = (&plan.columns[split.feature as usize][..], split.threshold);
            let needs_orders = |len| len > plan.few_rows && plan.may_split(len, depth + 1);
            let left = grower.lists.split(simd, (start, len), cut, needs_orders);
            waiting.extend([(start + left, len - left, depth + 1), (start, left, depth + 1)]);
        } else {
            tree.nodes.push(None);
            let means = &grower.scan.means.as_flattened()[1..=outputs];
            tree.values.extend(means.iter().map(|mean| mean * plan.scale));
        }
    }
    normalise(&mut gains);
    (tree, gains)
}
