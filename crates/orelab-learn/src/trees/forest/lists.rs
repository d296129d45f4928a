//! Each node's rows in the order of each feature.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::scan::Ordered;
use crate::trees::columns::sort_key;
use crate::trees::leader::LANES;
use crate::trees::partition::{GROUP, mark_sides, partition, partition_few, side_bits};

/// How the rows of a node come to be in a feature's order. Sorting is done once for the forest.
pub(super) enum Orders {
    /// Each split partitions a sorted list per feature.
    Kept(Vec<List>),
    /// A node sorts its rows by these ranks, which is cheaper if it tries few of the features.
    Ranks(Vec<Vec<u32>>),
    /// Random thresholds need no order.
    Unneeded,
}

/// Sorting a row costs about as much as partitioning it this many times.
const SORT_COST: usize = 8;

impl Orders {
    pub fn new(columns: &[Vec<f64>], candidates: usize) -> Self {
        let sorted = columns.par_iter().map(|column| List::sorted(column));
        if columns.len() > SORT_COST * candidates {
            Self::Ranks(sorted.map(|list| list.rank_of_each_row()).collect())
        } else {
            Self::Kept(sorted.collect())
        }
    }
}

/// Rows in ascending order of one feature. A tree's lists are padded, so that a vector can be read
/// from any position.
#[derive(Clone, Default)]
pub(super) struct List {
    rows: Vec<u32>,
    /// Equal where the values are equal. Empty if no two are.
    ranks: Vec<u32>,
}

impl List {
    fn sorted(column: &[f64]) -> Self {
        let mut keyed: Vec<_> = column.iter().map(|&value| sort_key(value)).zip(0..).collect();
        keyed.sort_unstable();
        let mut ranks = Vec::with_capacity(keyed.len());
        for (run, rank) in keyed.chunk_by(|a, b| a.0 == b.0).zip(0..) {
            ranks.extend(std::iter::repeat_n(rank, run.len()));
        }
        if ranks.last() == Some(&(keyed.len() as u32 - 1)) {
            ranks = Vec::new();
        }
        Self { rows: keyed.into_iter().map(|(_, row)| row).collect(), ranks }
    }

    fn rank_of_each_row(&self) -> Vec<u32> {
        let mut ranks = vec![0; self.rows.len()];
        for (position, &row) in self.rows.iter().enumerate() {
            ranks[row as usize] = self.ranks.get(position).copied().unwrap_or(position as u32);
        }
        ranks
    }

    /// Becomes the part of `all` that was drawn.
    fn keep_drawn(&mut self, all: &Self, counts: &[u32]) {
        for (to, from) in [(&mut self.rows, &all.rows), (&mut self.ranks, &all.ranks)] {
            if !from.is_empty() {
                to.resize(from.len() + GROUP, 0);
                let mut kept = 0;
                for (&item, &row) in from.iter().zip(&all.rows) {
                    to[kept] = item;
                    kept += usize::from(counts[row as usize] > 0);
                }
            }
        }
    }

    fn ordered(&self, start: usize, len: usize) -> Ordered<'_> {
        let padded = start..start + len + LANES;
        Ordered { rows: &self.rows[padded.clone()], ranks: self.ranks.get(padded), len }
    }
}

/// One tree's rows, arranged so that each node owns the same span of every list.
pub(super) struct Lists<'a> {
    orders: &'a Orders,
    /// One per feature if orders are kept. Otherwise one, in no order.
    lists: Vec<List>,
    sorted: List,
    keys: Vec<u64>,
    goes_right: Vec<bool>,
    sides: Vec<u16>,
    spare: Vec<u32>,
}

impl<'a> Lists<'a> {
    pub fn new(orders: &'a Orders, rows: usize) -> Self {
        let count = if let Orders::Kept(all) = orders { all.len() } else { 1 };
        Self {
            orders,
            lists: vec![List::default(); count],
            sorted: List { rows: vec![0; rows + LANES], ranks: vec![0; rows + LANES] },
            keys: Vec::new(),
            goes_right: vec![false; rows],
            sides: Vec::new(),
            spare: vec![0; rows],
        }
    }

    /// Starts a tree on the rows that were drawn, and returns their number.
    pub fn reset(&mut self, counts: &[u32]) -> usize {
        if let Orders::Kept(all) = self.orders {
            self.lists.iter_mut().zip(all).for_each(|(list, all)| list.keep_drawn(all, counts));
        } else {
            self.lists[0].rows.clear();
            self.lists[0].rows.extend((0..counts.len() as u32).filter(|&r| counts[r as usize] > 0));
            self.lists[0].rows.extend([0; GROUP]);
        }
        counts.iter().filter(|&&count| count > 0).count()
    }

    /// A node's rows, in no particular order.
    #[inline(always)]
    pub fn rows(&self, start: usize, len: usize) -> &[u32] {
        &self.lists[0].rows[start..][..len]
    }

    /// A node's rows in the order of `feature`.
    #[inline(always)]
    pub fn ordered(&mut self, feature: usize, start: usize, len: usize) -> Ordered<'_> {
        let Orders::Ranks(ranks) = self.orders else {
            return self.lists[feature].ordered(start, len);
        };
        self.sort(&ranks[feature], start, len);
        self.sorted.ordered(0, len)
    }

    fn sort(&mut self, ranks: &[u32], start: usize, len: usize) {
        let key = |&row: &u32| u64::from(ranks[row as usize]) << 32 | u64::from(row);
        self.keys.clear();
        self.keys.extend(self.lists[0].rows[start..][..len].iter().map(key));
        self.keys.sort_unstable();
        let List { rows, ranks } = &mut self.sorted;
        for ((row, rank), key) in rows.iter_mut().zip(ranks).zip(&self.keys) {
            (*row, *rank) = (*key as u32, (key >> 32) as u32);
        }
    }

    /// Divides a node's span between its children, and returns the left one's size. The orders are
    /// only carried along if the larger child's size `needs_orders`.
    #[inline(always)]
    pub fn split<S: Simd>(
        &mut self,
        simd: S,
        (start, len): (usize, usize),
        (column, threshold): (&[f64], f64),
        needs_orders: impl Fn(usize) -> bool,
    ) -> usize {
        let Self { lists, goes_right, sides, spare, .. } = self;
        for &row in &lists[0].rows[start..][..len] {
            goes_right[row as usize] = column[row as usize] > threshold;
        }
        let mut left = 0;
        for list in lists {
            let (rows, side) = (&list.rows[start..][..len], |row| goes_right[row as usize]);
            let few = (len <= GROUP).then(|| side_bits(rows, side));
            if few.is_none() {
                mark_sides(rows, sides, side);
            }
            for items in [&mut list.rows, &mut list.ranks] {
                left = match few {
                    _ if items.is_empty() => continue,
                    Some(bits) => {
                        let group = items[start..].first_chunk_mut().expect("lists are padded");
                        partition_few(simd, group, len, bits)
                    }
                    None => partition(simd, &mut items[start..][..len], sides, spare),
                };
            }
            if !needs_orders(left.max(len - left)) {
                break;
            }
        }
        left
    }
}
