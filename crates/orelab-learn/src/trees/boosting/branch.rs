//! A tree over bins, as it is kept until boosting ends.

use rayon::prelude::*;

use super::rows::{Cut, Rows, both};
use crate::trees::tree::{Preorder, Split};

pub(super) enum Branch {
    Leaf(f64),
    Fork { cut: Cut, gain: f64, children: Box<[Branch; 2]> },
}

impl Branch {
    /// Takes `weight` times each row's leaf from its residual.
    pub fn subtract_from(&self, rows: Rows<'_>, weight: f64) {
        let step = |value: f64| (weight * value) as f32;
        match self {
            _ if rows.len() == 0 => {}
            &Self::Leaf(value) => rows.subtract(Cut { feature: 0, bin: 0 }, [step(value); 2]),
            Self::Fork { cut, children, .. } => match &**children {
                &[Self::Leaf(left), Self::Leaf(right)] => {
                    rows.subtract(*cut, [left, right].map(step))
                }
                [left, right] => {
                    let (work, (low, high)) = (rows.work(), rows.split(*cut));
                    both(
                        work,
                        || left.subtract_from(low, weight),
                        || right.subtract_from(high, weight),
                    );
                }
            },
        }
    }

    /// [`subtract_from`](Self::subtract_from) each shard.
    pub fn subtract_from_all(&self, shards: Vec<Rows<'_>>, weight: f64) {
        shards.into_par_iter().for_each(|rows| self.subtract_from(rows, weight));
    }

    /// Appends the tree over the features themselves, with leaves multiplied by `factor`, and adds
    /// up each feature's gains.
    pub fn write(&self, edges: &[Vec<f64>], factor: f64, tree: &mut Preorder, gains: &mut [f64]) {
        match self {
            Self::Leaf(value) => {
                tree.nodes.push(None);
                tree.values.push(value * factor);
            }
            &Self::Fork { cut: Cut { feature, bin }, gain, ref children } => {
                let threshold = edges[feature][usize::from(bin)];
                tree.nodes.push(Some(Split { feature: feature as u32, threshold }));
                gains[feature] += gain;
                children.iter().for_each(|child| child.write(edges, factor, tree, gains));
            }
        }
    }
}
