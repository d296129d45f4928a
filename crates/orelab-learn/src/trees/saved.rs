//! A tree in a file: three blocks of little-endian bytes, and no child pointers to trust.

use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::tree::{Preorder, Split, Tree};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedTree {
    /// The bytes that each node takes in `nodes`.
    node_size: u8,
    /// In preorder: 0 for a leaf, or one more than the feature.
    nodes: ByteBuf,
    thresholds: ByteBuf,
    values: ByteBuf,
}

impl From<Tree> for SavedTree {
    fn from(tree: Tree) -> Self {
        let Preorder { nodes, values } = tree.into_preorder();
        let codes = nodes.iter().map(|node| node.map_or(0, |split| split.feature + 1));
        let size = codes.clone().max().and_then(u32::checked_ilog2).unwrap_or(0) as usize / 8 + 1;
        Self {
            node_size: size as u8,
            nodes: Vec::from_iter(codes.flat_map(|code| code.to_le_bytes().into_iter().take(size)))
                .into(),
            thresholds: to_bytes(nodes.iter().flatten().map(|split| split.threshold)),
            values: to_bytes(values.into_iter()),
        }
    }
}

impl TryFrom<SavedTree> for Tree {
    type Error = &'static str;

    fn try_from(saved: SavedTree) -> Result<Self, Self::Error> {
        // The decoder adds that the model is damaged.
        decode(&saved).map_err(|_| "a tree's nodes do not form a tree")
    }
}

fn decode(saved: &SavedTree) -> Result<Tree> {
    Error::require_intact((1..=4).contains(&saved.node_size), "a node has an unknown size")?;
    let mut thresholds = from_bytes(&saved.thresholds);
    let splits = thresholds.len();
    let node = |bytes: &[u8]| {
        let code = bytes.iter().rev().fold(0, |code, &byte| code << 8 | u32::from(byte));
        Some(Split { feature: code.checked_sub(1)?, threshold: thresholds.next()? })
    };
    let nodes: Vec<_> = saved.nodes.chunks_exact(saved.node_size.into()).map(node).collect();
    Error::require_intact(nodes.len() == 2 * splits + 1, "a split has no threshold")?;
    Tree::new(Preorder { nodes, values: from_bytes(&saved.values).collect() })
}

fn to_bytes(numbers: impl Iterator<Item = f64>) -> ByteBuf {
    numbers.map(f64::to_le_bytes).collect::<Vec<_>>().into_flattened().into()
}

fn from_bytes(bytes: &[u8]) -> impl ExactSizeIterator<Item = f64> {
    bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes))
}
