//! Finding separators in bulk. Cells are too short to start a search for each.

const BLOCK: usize = 64;

/// Visits, in order, the position of each `separator` and each line break.
#[inline]
pub(super) fn try_for_each_break<E>(
    bytes: &[u8],
    separator: u8,
    mut visit: impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    let (blocks, rest) = bytes.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    for index in 0..=blocks.len() {
        let mut breaks = mask(blocks.get(index).unwrap_or(&last), separator);
        while breaks != 0 {
            visit(BLOCK * index + breaks.trailing_zeros() as usize)?;
            breaks &= breaks - 1;
        }
    }
    Ok(())
}

/// A bit for each byte that is `separator` or a line break.
#[inline]
fn mask(block: &[u8; BLOCK], separator: u8) -> u64 {
    // The comparisons compile to vector instructions. Each product gathers eight flags in a byte.
    let flags: [u8; BLOCK] =
        std::array::from_fn(|at| u8::from((block[at] == separator) | (block[at] == b'\n')));
    let gather =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, flags| mask << 8 | gather(flags))
}
