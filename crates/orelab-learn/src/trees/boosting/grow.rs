//! Growing one boosted tree.
//!
//! Many rows are held in shards, each with its own part of every node. A level of the tree is then
//! one task a shard, and only histograms pass between threads. Handing whole nodes to threads
//! instead would move the rows between their caches, which takes as long as the work.

use std::mem::take;

use super::bins::BINS;
use super::branch::Branch;
use super::histogram::{Choice, Histogram, Objective, Totals};
use super::rows::{Rows, both};

/// The nodes that are grown together, times their features. Each of those holds 4 kB a shard.
const MAX_LEVEL: usize = 512;

/// One shard's rows of each node in hand.
type Shard<'a> = Vec<Rows<'a>>;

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

/// What becomes of a node.
enum Fate {
    Finished(Branch),
    /// Its children are grown further.
    Split(Choice),
}

impl Grower<'_> {
    /// Fits a tree to the residuals of all the shards, and takes it from them.
    pub fn grow(&self, shards: Vec<Rows<'_>>, max_depth: usize) -> Branch {
        let mut shards = Vec::from_iter(shards.into_iter().map(|rows| vec![rows]));
        let root = sum_over(&mut shards, &|nodes| vec![Histogram::new(&nodes[0], self.features)]);
        self.branches(shards, root, max_depth).pop().expect("a branch for each node")
    }

    /// Grows the nodes, all of one depth, that have these histograms.
    fn branches(
        &self,
        mut shards: Vec<Shard<'_>>,
        mut histograms: Vec<Histogram>,
        depth_left: usize,
    ) -> Vec<Branch> {
        let (count, width) = (histograms.len(), self.features.len());
        if count == 0 {
            return Vec::new();
        }
        if count > 1 && (shards.len() == 1 || count * width > MAX_LEVEL) {
            let work = shards.iter().flatten().map(Rows::work).sum::<usize>() + width * BINS;
            let later = shards.iter_mut().map(|nodes| nodes.split_off(count / 2)).collect();
            let half = |shards, histograms| move || self.branches(shards, histograms, depth_left);
            let second = half(later, histograms.split_off(count / 2));
            let (mut first, second) = both(work, half(shards, histograms), second);
            first.extend(second);
            return first;
        }

        let fates = Vec::from_iter(histograms.iter().map(|node| self.fate(node, depth_left)));
        let smaller = sum_over(&mut shards, &|nodes| self.carry_out(&fates, nodes));
        let (mut smaller, mut children) = (smaller.into_iter(), Vec::new());
        for (mut parent, fate) in histograms.into_iter().zip(&fates) {
            let Fate::Split(choice) = fate else { continue };
            let read = smaller.next().expect("one for each split");
            // The larger child is what remains of the parent.
            parent.add(-1.0, &read);
            children.extend(if choice.left_is_smaller() { [read, parent] } else { [parent, read] });
        }
        let mut below = self.branches(shards, children, depth_left - 1).into_iter();
        let branch = |fate| match fate {
            Fate::Finished(branch) => branch,
            Fate::Split(Choice { cut, gain, .. }) => {
                let children = std::array::from_fn(|_| below.next().expect("two for each split"));
                Branch::Fork { cut, gain, children: Box::new(children) }
            }
        };
        fates.into_iter().map(branch).collect()
    }

    fn fate(&self, histogram: &Histogram, depth_left: usize) -> Fate {
        let leaf = |totals| Branch::Leaf(self.objective.leaf(totals));
        let may_split = |[_, count]: Totals| count >= 2.0 * self.objective.min_child_weight;
        let choice = may_split(histogram.totals())
            .then(|| histogram.best(self.features, self.favourite, &self.objective));
        match choice.flatten() {
            None => Fate::Finished(leaf(histogram.totals())),
            Some(it) if depth_left > 1 && it.children.into_iter().any(may_split) => Fate::Split(it),
            Some(Choice { cut, gain, children }) => {
                Fate::Finished(Branch::Fork { cut, gain, children: Box::new(children.map(leaf)) })
            }
        }
    }

    /// Replaces the nodes by their children, and returns the histogram of each smaller child.
    fn carry_out(&self, fates: &[Fate], nodes: &mut Shard<'_>) -> Vec<Histogram> {
        let mut smaller = Vec::new();
        for (rows, fate) in take(nodes).into_iter().zip(fates) {
            match fate {
                Fate::Finished(branch) => branch.subtract_from(rows, self.weight),
                Fate::Split(choice) => {
                    let (left, right) = rows.split(choice.cut);
                    let read = if choice.left_is_smaller() { &left } else { &right };
                    smaller.push(Histogram::new(read, self.features));
                    nodes.extend([left, right]);
                }
            }
        }
        smaller
    }
}

/// The sums of the histograms that `work` gives for each shard.
fn sum_over<'a>(
    shards: &mut [Shard<'a>],
    work: &(impl Fn(&mut Shard<'a>) -> Vec<Histogram> + Sync),
) -> Vec<Histogram> {
    if let [shard] = shards {
        return work(shard);
    }
    let (first, second) = shards.split_at_mut(shards.len() / 2);
    let (mut sums, others) = rayon::join(|| sum_over(first, work), || sum_over(second, work));
    sums.iter_mut().zip(&others).for_each(|(sum, other)| sum.add(1.0, other));
    sums
}
