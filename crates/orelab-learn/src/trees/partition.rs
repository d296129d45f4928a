//! Moving a node's rows to its two children, without a branch that depends on the data.

use fearless_simd::{mask32x16, prelude::*, u32x16};

/// The rows that one word of sides describes.
pub(super) const GROUP: usize = 16;

/// Replaces `sides` with a bit per item, set for those that go right.
#[inline(always)]
pub(super) fn mark_sides(items: &[u32], sides: &mut Vec<u16>, goes_right: impl Fn(u32) -> bool) {
    let (groups, rest) = items.as_chunks::<GROUP>();
    sides.resize(groups.len() + 1, 0);
    for (side, group) in sides.iter_mut().zip(groups) {
        *side = (0..GROUP).fold(0, |bits, lane| bits | u16::from(goes_right(group[lane])) << lane);
    }
    sides[groups.len()] =
        rest.iter().rev().fold(0, |bits, &item| bits << 1 | u16::from(goes_right(item)));
}

/// Moves the items marked in `sides` to the end, keeping both parts in order, and returns how many
/// stay on the left. `spare` must be as long as `items`.
#[inline(always)]
pub(super) fn partition<S: Simd>(
    simd: S,
    items: &mut [u32],
    sides: &[u16],
    spare: &mut [u32],
) -> usize {
    let groups = items.len() / GROUP;
    let (mut left, mut right) = (0, 0);
    for (group, &bits) in sides[..groups].iter().enumerate() {
        let values = u32x16::from_slice(simd, &items[group * GROUP..][..GROUP]);
        let goes_right = mask32x16::from_bitmask(simd, bits.into());
        // The unused lanes land on items that have been read already.
        values.compress(!goes_right).store_slice(&mut items[left..][..GROUP]);
        values.compress(goes_right).store_slice(&mut spare[right..][..GROUP]);
        let moved = bits.count_ones() as usize;
        (left, right) = (left + GROUP - moved, right + moved);
    }
    let mut bits = sides[groups];
    for index in groups * GROUP..items.len() {
        let (item, moved) = (items[index], usize::from(bits & 1));
        (items[left], spare[right]) = (item, item);
        (left, right, bits) = (left + 1 - moved, right + moved, bits >> 1);
    }
    items[left..].copy_from_slice(&spare[..right]);
    left
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn every_level_matches_the_standard_partition() {
        let goes_right = |item: u32| item.wrapping_mul(2_654_435_761) >> 30 == 1;
        for (length, level) in (0..70).flat_map(|n| [(n, Level::baseline()), (n, Level::new())]) {
            let (mut items, mut sides, mut spare) = (Vec::from_iter(0..length), vec![], [0; 70]);
            let (right, left): (Vec<u32>, Vec<u32>) = (0..length).partition(|&i| goes_right(i));
            mark_sides(&items, &mut sides, goes_right);
            let kept = dispatch!(level, simd => partition(simd, &mut items, &sides, &mut spare));
            assert_eq!(items.split_at(kept), (&left[..], &right[..]));
        }
    }
}
