//! A k-d tree with eight children a node, so that one vector measures the way to all their boxes.
//!
//! The tree is implicit: node `j` of a level holds the boxes of nodes `8j..8j + 8` of the level
//! below, and the lowest level holds the boxes of the leaves.

use fearless_simd::{f64x8, prelude::*, u64x8};
use fearless_simd_macros::simd;

use super::candidates::{BURST, Candidates, LANES};
use super::searcher::Filter;

const LEAF: usize = BURST;
/// Rows below which a subtree is not worth a task of its own.
const PARALLEL_ROWS: usize = 4096;
/// Rows looked at to choose the column to split.
const PROBES: usize = 64;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

#[derive(Clone, Debug)]
pub(super) struct Tree {
    /// For each eight samples, a vector per column. Padding is infinite.
    coordinates: Vec<Lanes>,
    samples: Vec<[u64; LANES]>,
    /// From the leaves up. For each node and column, its children's lows and highs.
    levels: Vec<Vec<[Lanes; 2]>>,
}

/// A box that is waiting to be opened. Level 0 is a leaf.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    key: f64,
    level: u32,
    node: u32,
}

impl Tree {
    pub fn new(points: &[f64], columns: usize) -> Self {
        let rows = points.len() / columns;
        let mut order: Vec<(f64, u32)> = (0..rows).map(|row| (0.0, row as u32)).collect();
        arrange(&mut order, points, columns);

        let leaves = rows.div_ceil(LEAF);
        let mut samples = vec![[0; LANES]; leaves * LEAF / LANES];
        let mut coordinates = vec![Lanes([f64::INFINITY; LANES]); samples.len() * columns];
        let mut boxes = empty_level(leaves, columns);
        for (at, &(_, sample)) in order.iter().enumerate() {
            samples[at / LANES][at % LANES] = u64::from(sample);
            let point = &points[sample as usize * columns..][..columns];
            for (column, &value) in point.iter().enumerate() {
                coordinates[at / LANES * columns + column].0[at % LANES] = value;
                widen(&mut boxes, columns, at / LEAF, column, [value; 2]);
            }
        }
        let mut levels = Vec::new();
        while boxes.len() > columns {
            let mut above = empty_level(boxes.len() / columns, columns);
            for (at, [lows, highs]) in boxes.iter().enumerate() {
                for (&low, &high) in lows.0.iter().zip(&highs.0) {
                    widen(&mut above, columns, at / columns, at % columns, [low, high]);
                }
            }
            levels.push(std::mem::replace(&mut boxes, above));
        }
        levels.push(boxes);
        Self { coordinates, samples, levels }
    }
}

fn empty_level(children: usize, columns: usize) -> Vec<[Lanes; 2]> {
    let nothing = [Lanes([f64::INFINITY; LANES]), Lanes([f64::NEG_INFINITY; LANES])];
    vec![nothing; children.div_ceil(LANES) * columns]
}

fn widen(level: &mut [[Lanes; 2]], columns: usize, child: usize, column: usize, to: [f64; 2]) {
    let [lows, highs] = &mut level[child / LANES * columns + column];
    let lane = child % LANES;
    (lows.0[lane], highs.0[lane]) = (lows.0[lane].min(to[0]), highs.0[lane].max(to[1]));
}

/// Splits along the widest column, with a power of two of full leaves on the left.
fn arrange(order: &mut [(f64, u32)], points: &[f64], columns: usize) {
    if order.len() <= LEAF {
        return;
    }
    let value = |sample: u32, column: usize| points[sample as usize * columns + column];
    let spread = |column| {
        let probes = order.iter().step_by(order.len().div_ceil(PROBES));
        let (low, high) = probes.fold((f64::MAX, f64::MIN), |(low, high), &(_, sample)| {
            let value = value(sample, column);
            (if value < low { value } else { low }, if value > high { value } else { high })
        });
        (high - low, column)
    };
    let widest = (0..columns).map(spread).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |at| at.1);
    order.iter_mut().for_each(|entry| entry.0 = value(entry.1, widest));
    let middle = order.len().next_power_of_two() / 2;
    order.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    let (left, right) = order.split_at_mut(middle);
    if middle < PARALLEL_ROWS {
        arrange(left, points, columns);
        arrange(right, points, columns);
    } else {
        rayon::join(|| arrange(left, points, columns), || arrange(right, points, columns));
    }
}

/// The key of one sample. It rounds exactly as the vector code does: no fused multiply-add, and the
/// columns in order. A box's key is then never above the key of a sample inside it.
#[inline(always)]
fn key<const MANHATTAN: bool>(point: &[f64], query: &[f64]) -> f64 {
    let term = |gap: f64| if MANHATTAN { gap.abs() } else { gap * gap };
    point.iter().zip(query).fold(0.0, |sum, (value, at)| sum + term(value - at))
}

#[inline(always)]
fn term<S: Simd, const MANHATTAN: bool>(gap: f64x8<S>) -> f64x8<S> {
    if MANHATTAN { gap.abs() } else { gap * gap }
}

/// One query's walk through a tree.
pub(super) struct Walk<'a, 'b> {
    pub tree: &'a Tree,
    pub points: &'a [f64],
    pub query: &'a [f64],
    /// Distinct samples that are likely to be near: they give the first bound.
    pub hints: &'a [u32],
    pub filter: Option<&'a Filter<'a>>,
    pub candidates: &'a mut Candidates<'b>,
    pub stack: &'a mut Vec<Pending>,
}

/// Leaves the answer in `candidates`. `COLUMNS` is the width if it is known, and otherwise 0.
#[simd]
pub(super) fn walk<S: Simd, const COLUMNS: usize, const MANHATTAN: bool>(
    simd: S,
    walk: Walk<'_, '_>,
) {
    let Walk { tree, points, query, hints, filter, candidates, stack } = walk;
    let columns = if COLUMNS == 0 { query.len() } else { COLUMNS };
    let query = &query[..columns];
    let point = |sample: usize| &points[sample * columns..][..columns];
    let admits = |key, sample| filter.is_none_or(|it| it.admits(key, sample, point(sample), query));
    let is_filtered = filter.is_some() || candidates.quota.is_some();

    for &sample in hints {
        candidates.offer(key::<MANHATTAN>(point(sample as usize), query), sample as usize);
    }
    if is_filtered {
        candidates.retain_from(0, admits);
    }
    candidates.keep_bounds(simd);

    stack.push(Pending { key: 0.0, level: tree.levels.len() as u32, node: 0 });
    while let Some(Pending { key, level, node }) = stack.pop() {
        if key > candidates.bound {
            continue;
        }
        let node = node as usize;
        if level == 0 {
            let start = candidates.len;
            for half in [2 * node, 2 * node + 1] {
                let mut keys = f64x8::splat(simd, 0.0);
                for (values, &at) in tree.coordinates[half * columns..][..columns].iter().zip(query)
                {
                    keys += term::<S, MANHATTAN>(f64x8::load_array_ref(simd, &values.0) - at);
                }
                candidates.offer_lanes(keys, u64x8::load_array_ref(simd, &tree.samples[half]));
            }
            if is_filtered {
                candidates.retain_from(start, admits);
            }
            if candidates.is_due() {
                candidates.settle(simd);
            }
            continue;
        }

        let boxes = &tree.levels[level as usize - 1][node * columns..][..columns];
        let mut keys = f64x8::splat(simd, 0.0);
        for ([lows, highs], &at) in boxes.iter().zip(query) {
            let below = f64x8::load_array_ref(simd, &lows.0) - at;
            let above = f64x8::splat(simd, at) - f64x8::load_array_ref(simd, &highs.0);
            keys += term::<S, MANHATTAN>(below.max(above).max(0.0));
        }
        let mut open = keys.simd_le(candidates.bound).to_bitmask();
        let nearest = keys.simd_eq(keys.reduce_min()).to_bitmask() & open;
        let keys = keys.to_array();
        // The nearest box goes on last, to be opened first.
        open &= !nearest;
        for mut lanes in [open, nearest] {
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                lanes &= lanes - 1;
                let sides = boxes.iter().map(|[lows, highs]| [lows.0[lane], highs.0[lane]]);
                if filter.is_none_or(|filter| filter.reaches(keys[lane], sides, query)) {
                    let node = (node * LANES + lane) as u32;
                    stack.push(Pending { key: keys[lane], level: level - 1, node });
                }
            }
        }
    }
    candidates.settle(simd);
}
