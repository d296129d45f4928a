//! Growing one boosted tree.

use super::bins::BINS;
use super::branch::Branch;
use super::histogram::{Choice, Histogram, Objective, Totals};
use super::rows::{Rows, both};

/// What holds for every node of one tree.
pub(super) struct Grower<'a> {
    pub objective: Objective,
    /// The features that it may use, in ascending order.
    pub features: &'a [usize],
    /// The position in `features` from which ties are settled. In small nodes of wide data many
    /// features part the rows alike, and always taking the lowest would lean on it alone.
    pub favourite: usize,
    /// The share of each leaf that is taken from its rows' residuals.
    pub weight: f64,
}

impl Grower<'_> {
    /// Fits a tree to the residuals of `rows`, and takes it from them.
    pub fn grow(&self, rows: Rows<'_>, max_depth: usize) -> Branch {
        let histogram = Histogram::new(&rows, self.features);
        self.branch(rows, histogram, max_depth)
    }

    fn branch(&self, rows: Rows<'_>, histogram: Histogram, depth_left: usize) -> Branch {
        let leaf = |totals| Branch::Leaf(self.objective.leaf(totals));
        let finish = |branch: Branch, rows| {
            branch.subtract_from(rows, self.weight);
            branch
        };
        let totals = histogram.totals();
        let choice = self
            .may_split(totals)
            .then(|| histogram.best(rows.level, self.features, self.favourite, &self.objective));
        let Some(Choice { cut, gain, children }) = choice.flatten() else {
            return finish(leaf(totals), rows);
        };
        if depth_left == 1 || !children.into_iter().any(|child| self.may_split(child)) {
            return finish(
                Branch::Fork { cut, gain, children: Box::new(children.map(leaf)) },
                rows,
            );
        }

        let work = rows.work() + self.features.len() * BINS;
        let (left, right) = rows.split(cut);
        let [low, high] = self.child_histograms(histogram, &left, &right);
        let child = |rows, histogram| move || self.branch(rows, histogram, depth_left - 1);
        let children = both(work, child(left, low), child(right, high));
        Branch::Fork { cut, gain, children: Box::new(children.into()) }
    }

    fn may_split(&self, [_, count]: Totals) -> bool {
        count >= 2.0 * self.objective.min_child_weight
    }

    /// Only the smaller child is read: the other is what remains of the parent.
    fn child_histograms(
        &self,
        mut parent: Histogram,
        left: &Rows<'_>,
        right: &Rows<'_>,
    ) -> [Histogram; 2] {
        let left_is_smaller = left.len() <= right.len();
        let smaller = Histogram::new(if left_is_smaller { left } else { right }, self.features);
        parent.add(left.level, -1.0, &smaller);
        if left_is_smaller { [smaller, parent] } else { [parent, smaller] }
    }
}
