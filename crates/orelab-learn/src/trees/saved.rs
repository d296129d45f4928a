//! Trees in a file: each is three blocks of little-endian bytes, and no child pointers to trust.

use orelab_core::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::tree::Tree;

#[derive(Serialize, Deserialize)]
struct SavedTree {
    /// The bytes that each node takes in `nodes`.
    node_size: u8,
    /// Level by level: 0 for a leaf, or one more than the feature.
    nodes: ByteBuf,
    thresholds: ByteBuf,
    values: ByteBuf,
}

pub(super) fn serialize<S: Serializer>(trees: &[Tree], serializer: S) -> Result<S::Ok, S::Error> {
    trees.par_iter().map(encode).collect::<Vec<_>>().serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Tree>, D::Error> {
    let trees: Result<_> = Vec::deserialize(from)?.into_par_iter().map(decode).collect();
    // The decoder adds that the model is damaged.
    trees.map_err(|_| serde::de::Error::custom("a tree's nodes do not form a tree"))
}

fn encode(tree: &Tree) -> SavedTree {
    let (codes, thresholds, values) = tree.by_level();
    let size = codes.iter().max().and_then(|most| most.checked_ilog2()).unwrap_or(0) / 8 + 1;
    let nodes = match size {
        1 => to_bytes(&codes, |code| [code as u8]),
        2 => to_bytes(&codes, |code| (code as u16).to_le_bytes()),
        _ => to_bytes(&codes, u32::to_le_bytes),
    };
    SavedTree {
        node_size: size.next_power_of_two() as u8,
        nodes,
        thresholds: to_bytes(&thresholds, f64::to_le_bytes),
        values: to_bytes(values, f64::to_le_bytes),
    }
}

fn decode(saved: SavedTree) -> Result<Tree> {
    Error::require_intact(matches!(saved.node_size, 1 | 2 | 4), "a node has an unknown size")?;
    let codes = match saved.node_size {
        1 => from_bytes(&saved.nodes, |[byte]| byte.into()),
        2 => from_bytes(&saved.nodes, |bytes| u16::from_le_bytes(bytes).into()),
        _ => from_bytes(&saved.nodes, u32::from_le_bytes),
    };
    let thresholds = from_bytes(&saved.thresholds, f64::from_le_bytes);
    Tree::from_levels(&codes, &thresholds, from_bytes(&saved.values, f64::from_le_bytes))
}

fn to_bytes<T: Copy, const N: usize>(items: &[T], bytes: impl Fn(T) -> [u8; N]) -> ByteBuf {
    Vec::from_iter(items.iter().map(|&item| bytes(item))).into_flattened().into()
}

fn from_bytes<T, const N: usize>(bytes: &[u8], item: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().map(|&bytes| item(bytes)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trees::tree::{Preorder, Split};

    #[test]
    fn features_of_every_size_come_back() {
        for feature in [0, 254, 255, 65_534, 65_535, 1 << 24] {
            let nodes = vec![Some(Split { feature, threshold: 0.1 }), None, None];
            let tree = Tree::new(Preorder { nodes, values: vec![1.0, 2.0] }).unwrap();
            assert_eq!(decode(encode(&tree)).unwrap().by_level(), tree.by_level());
        }
    }

    #[test]
    fn nodes_that_form_no_tree_are_refused() {
        let read = |codes: &[u32], forks| Tree::from_levels(codes, &vec![0.0; forks], vec![]);
        assert!(read(&[1, 0, 1, 0, 0], 2).is_ok());
        for (codes, forks) in [
            (&[][..], 0),
            (&[1, 0], 1),
            (&[1, 0, 0], 0),
            (&[1, 1, 1], 1),
            (&[0, 0, 0], 1),
            (&[0, 1, 0], 1),
            (&[1, 0, 0, 0, 1], 2),
        ] {
            assert!(read(codes, forks).is_err(), "{codes:?}");
        }
    }
}
