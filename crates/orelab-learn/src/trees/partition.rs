//! Moving a node's rows to its two children, without a branch that depends on the data.

use fearless_simd::{mask32x16, prelude::*, u32x16};

/// The rows that one word of sides describes.
pub(super) const GROUP: usize = 16;

/// Replaces `sides` with a bit per item, set for those that go right.
#[inline(always)]
pub(super) fn mark_sides(
    items: &[u32],
    sides: &mut Vec<u16>,
    mut goes_right: impl FnMut(u32) -> bool,
) {
    let (groups, rest) = items.as_chunks::<GROUP>();
    sides.resize(groups.len() + 1, 0);
    for (side, group) in sides.iter_mut().zip(groups) {
        *side = (0..GROUP).fold(0, |bits, lane| bits | u16::from(goes_right(group[lane])) << lane);
    }
    sides[groups.len()] = side_bits(rest, goes_right);
}

/// The same for no more than a group.
#[inline(always)]
pub(super) fn side_bits(items: &[u32], mut goes_right: impl FnMut(u32) -> bool) -> u16 {
    items.iter().rfold(0, |bits, &item| bits << 1 | u16::from(goes_right(item)))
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

/// As [`partition`] on the first `len` items of a group, all in registers.
#[inline(always)]
pub(super) fn partition_few<S: Simd>(
    simd: S,
    group: &mut [u32; GROUP],
    len: usize,
    sides: u16,
) -> usize {
    let mask = |bits| mask32x16::from_bitmask(simd, bits);
    let (all, left) = ((1 << len) - 1, len - sides.count_ones() as usize);
    let values = u32x16::simd_from(simd, *group);
    let kept = values.compress_merge(mask(all ^ u64::from(sides)), values);
    *group =
        values.compress(mask(sides.into())).expand_merge(mask(all >> left << left), kept).into();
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
            if items.len() < GROUP {
                let mut group = std::array::from_fn(|item| item as u32);
                let len = items.len();
                let few = dispatch!(level, simd => partition_few(simd, &mut group, len, sides[0]));
                items.extend(length..GROUP as u32);
                assert_eq!((few, &group[..]), (kept, &items[..]));
            }
        }
    }
}
