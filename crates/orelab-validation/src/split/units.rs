use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ndarray::{Array2, ArrayRef2, Axis, aview1};
use orelab_core::random::Generator;
use orelab_core::{Error, Result};
use rand::seq::SliceRandom;

use crate::renumber;

/// The pieces that a split never divides: single rows, groups or squares of ground.
///
/// Each way of splitting them gives a fold number for every row.
pub(super) struct Units {
    unit_of_row: Vec<usize>,
    sizes: Vec<usize>,
    /// What they are, for messages.
    name: &'static str,
}

impl Units {
    pub fn new(rows: usize, groups: Option<&[usize]>) -> Self {
        match groups {
            Some(groups) => Self::from_labels(groups, "groups"),
            None => {
                Self { unit_of_row: (0..rows).collect(), sizes: vec![1; rows], name: "samples" }
            }
        }
    }

    pub fn from_labels<T: Ord + Copy>(labels: &[T], name: &'static str) -> Self {
        let (unit_of_row, count) = renumber(labels);
        let mut sizes = vec![0; count];
        unit_of_row.iter().for_each(|&unit| sizes[unit] += 1);
        Self { unit_of_row, sizes, name }
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// Spreads a value for each unit over its rows.
    pub fn by_row<T: Copy>(&self, by_unit: &[T]) -> Vec<T> {
        self.unit_of_row.iter().map(|&unit| by_unit[unit]).collect()
    }

    /// The mean of each unit's rows.
    pub fn means(&self, rows: &ArrayRef2<f64>) -> Array2<f64> {
        let mut means = Array2::zeros((self.count(), rows.ncols()));
        for (row, &unit) in rows.outer_iter().zip(&self.unit_of_row) {
            means.row_mut(unit).scaled_add((self.sizes[unit] as f64).recip(), &row);
        }
        means
    }

    pub fn hold_out(&self, test_share: f64, random: &mut Generator) -> Result<Vec<usize>> {
        self.hold_out_first(self.shuffled(random), test_share)
    }

    /// Puts the first units of `order` in fold 0, until it has its share; never all of them.
    pub fn hold_out_first(&self, order: Vec<usize>, test_share: f64) -> Result<Vec<usize>> {
        let valid = test_share > 0.0 && test_share < 1.0;
        Error::require(valid, "test_share", test_share, "between 0 and 1")?;
        Error::require_enough("a hold-out split", 2, self.count())?;
        // The allowance stops 0.07 × 100, which is a hair over 7, from being rounded up to 8.
        let wanted = test_share * self.unit_of_row.len() as f64 * (1.0 - 1e-12);
        let (mut fold_of_unit, mut held_out) = (vec![1; self.count()], 0);
        for &unit in &order[..order.len() - 1] {
            if held_out as f64 >= wanted {
                break;
            }
            fold_of_unit[unit] = 0;
            held_out += self.sizes[unit];
        }
        Ok(self.by_row(&fold_of_unit))
    }

    pub fn deal(&self, folds: usize, random: &mut Generator) -> Result<Vec<usize>> {
        self.deal_to_smallest(self.shuffled(random), folds)
    }

    /// Deals the units in the order of their mean stratum, so that each fold gets some of each.
    pub fn deal_in_order(
        &self,
        folds: usize,
        strata: &[f64],
        random: &mut Generator,
    ) -> Result<Vec<usize>> {
        Error::require_rows("strata", self.unit_of_row.len(), strata.len())?;
        let means = self.means(&aview1(strata).insert_axis(Axis(1)));
        let mut order = self.shuffled(random);
        order.sort_by(|&a, &b| means[[a, 0]].total_cmp(&means[[b, 0]]));
        // A continuous target has no ties for the first shuffle to break, so each round of the
        // deal is shuffled too. A round that spans two classes keeps its order.
        for round in order.chunks_mut(folds.max(1)) {
            if round.windows(2).all(|pair| means[[pair[0], 0]] != means[[pair[1], 0]]) {
                round.shuffle(random);
            }
        }
        self.deal_to_smallest(order, folds)
    }

    fn deal_to_smallest(&self, order: Vec<usize>, folds: usize) -> Result<Vec<usize>> {
        let allowed = format_args!("at least 2, and at most the {} {}", self.count(), self.name);
        Error::require((2..=self.count()).contains(&folds), "folds", folds, allowed)?;
        let mut smallest: BinaryHeap<_> = (0..folds).map(|fold| Reverse((0, fold))).collect();
        let mut fold_of_unit = vec![0; self.count()];
        for unit in order {
            if let Some(mut top) = smallest.peek_mut() {
                let Reverse((size, fold)) = &mut *top;
                *size += self.sizes[unit];
                fold_of_unit[unit] = *fold;
            }
        }
        Ok(self.by_row(&fold_of_unit))
    }

    fn shuffled(&self, random: &mut Generator) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.count()).collect();
        order.shuffle(random);
        order
    }
}
